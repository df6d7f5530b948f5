"""Contrasts between conditions that the same people were in."""

import numpy as np
import pandas as pd
import pytest
from made_up import answers, page_text, said
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as reference

import baserate
from baserate.analysis.stats.means import paired_means
from baserate.analysis.stats.proportions import mcnemar

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RIGHT, WRONG = "2%", "95%"


def twice(before, after, **options):
    table = pd.concat([before.assign(condition="before"), after.assign(condition="after")])
    return baserate.analyze(table, mapping={"within": ["condition"]}, **options)


def share_correct(results):
    [found] = results.tests.query("measure == 'correct'").itertuples()
    return found


@pytest.mark.parametrize("n", [1, 7, 20])
def test_the_test_is_mcnemars_and_agrees_with_its_interval(n):
    for gained in range(n + 1):
        for lost in range(0, n - gained + 1, 2):
            found = mcnemar(gained, lost, n)
            assert found.p == pytest.approx(reference([[0, gained], [lost, 0]]).pvalue)
            assert (found.p < 0.05) == (not found.ci_low <= 0 <= found.ci_high)
            assert -1 <= found.ci_low <= found.estimate <= found.ci_high <= 1


@pytest.mark.parametrize(("gained", "lost", "n"), [(1, 13, 30), (6, 5, 49), (30, 2, 400)])
def test_the_interval_is_fay_and_lumbards(gained, lost, n):
    rng, changed = np.random.default_rng(1), gained + lost

    def lower(x, y):
        sign = 2 * rng.beta(x, y + 1, 200_000) - 1
        few = np.quantile(sign, 0.025) > 0
        return np.quantile(
            sign * rng.beta(changed + (not few), n - changed + few, len(sign)), 0.025
        )

    found = mcnemar(gained, lost, n)
    expected = lower(gained, lost), -lower(lost, gained)
    assert (found.ci_low, found.ci_high) == pytest.approx(expected, abs=0.003)


def test_four_of_twenty_who_improve_are_not_significant():
    results = twice(answers([WRONG] * 20), answers([RIGHT] * 4 + [WRONG] * 16))
    found = share_correct(results)
    assert (found.test, found.p, abs(found.estimate)) == (
        "exact McNemar test",
        pytest.approx(0.125),
        0.2,
    )
    [text] = results.paragraphs.values()
    assert "exact McNemar test (0 against 4 discordant pairs)" in text
    assert "Fay, M. P., & Lumbard, K. (2021)" in text


def test_twenty_of_twenty_who_improve_are_estimated():
    results = twice(answers([WRONG] * 20), answers([RIGHT] * 20))
    assert share_correct(results).p == pytest.approx(2 / 2**20)
    assert "share correct was higher in after than in before" in said(results)


def test_paired_scores_get_the_t_test_and_d_z():
    first, second = np.array([0.4, 0.6, 0.5, 0.7, 0.45]), np.array([0.3, 0.55, 0.3, 0.5, 0.5])
    found, expected = paired_means(first, second, 0, (0, 1)), stats.ttest_rel(first, second)
    assert (found.statistic, found.p) == pytest.approx(expected)
    assert found.effect_name == "Cohen's d_z"
    assert found.effect_size == pytest.approx(expected.statistic / 5**0.5)


def test_people_who_lack_one_of_the_pair_are_counted(tmp_path):
    before, after = answers([WRONG] * 14), answers([RIGHT] * 17).iloc[2:]
    results = twice(before, after, out=tmp_path)
    found = share_correct(results)
    assert (found.paired, found.n, found.n_left_out) == (True, 12, 5)
    sentence = "used the 12 participants with both scores, and left out 5 with only one"
    assert sentence in said(results)
    assert sentence in next(iter(results.paragraphs.values()))
    assert "12 paired (5 left out)" in page_text(results)


def test_a_contrast_does_not_rest_on_the_few_who_are_in_both_conditions():
    before, after = answers([WRONG] * 40), answers([WRONG] * 40 + [RIGHT] * 37).iloc[37:]
    results = twice(before, after)
    found = share_correct(results)
    assert (found.paired, found.n, found.n_left_out, abs(found.estimate)) == (False, 74, 3, 1)
    assert "left out 3 with a score in both" in said(results)


def test_reani(shared):
    table = pd.read_csv(shared / "data/format-within-reani.csv")
    tree, venn = (
        answers(np.where(rows.Correct, RIGHT, WRONG)).assign(participant=rows.Ps.to_numpy())
        for _, rows in table.groupby("Format")
    )
    found = share_correct(twice(tree, venn))
    assert (found.n, found.statistic, found.p) == (49, 6, pytest.approx(1))
