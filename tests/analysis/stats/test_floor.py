"""Near the floor and ceiling intervals cover, and elsewhere they are hardly wider than t's."""

import floor
import numpy as np
import pandas as pd
import pytest
from cohorts import GRID, RULES, reasoners
from made_up import answers, choosers
from scipy import stats

import baserate
from baserate.analysis.stats.intervals import mean_interval
from baserate.analysis.stats.means import one_sample, two_sample

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TENTH = floor.FLOOR["a tenth at .95, the rest at .04"]


@pytest.mark.parametrize("n", [10, 25, 60])
@pytest.mark.parametrize("name", floor.FLOOR)
def test_intervals_cover_at_the_floor_and_at_the_ceiling(name, n):
    for population in (floor.FLOOR[name], floor.FLOOR[name].mirrored):
        covers, rejects = floor.rates(floor.one_group, population, n, 300)
        assert covers >= 0.93
        assert rejects == pytest.approx(1 - covers)


@pytest.mark.parametrize("design", floor.DESIGNS[1:])
def test_contrasts_hold_their_level_at_the_floor(design):
    for n in (10, 25):
        covers, rejects = floor.rates(design, TENTH, n, 200)
        assert rejects <= 0.07
        assert rejects == pytest.approx(1 - covers)


def test_the_t_tests_would_fail_on_these_cohorts():
    rng = np.random.default_rng(1)
    few, many = TENTH.draw(rng, (1000, 10)), TENTH.draw(rng, (1000, 40))
    assert (stats.ttest_1samp(few, TENTH.mean, axis=1).pvalue < 0.05).mean() > 0.3
    assert (stats.ttest_ind(few, many, axis=1, equal_var=False).pvalue < 0.05).mean() > 0.14


def test_a_real_difference_from_the_floor_is_still_found():
    rng, better = np.random.default_rng(2), floor.beta(2, 2, 45)
    found = [floor.outcome(better.draw(rng, 20), TENTH.draw(rng, 20)) for _ in range(100)]
    assert np.mean([each.ci_low > 0 for each in found]) > 0.85


@pytest.mark.parametrize("name", floor.ORDINARY)
def test_ordinary_intervals_are_at_most_a_fifth_wider_than_ts(name):
    assert 0.95 < floor.width_beside_t(floor.ORDINARY[name], 10, 300) < 1.2


def test_a_large_sample_near_the_floor_gets_the_t_interval():
    scores = TENTH.draw(np.random.default_rng(3), 350)
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert mean_interval(scores, (0, 1))[1:] == pytest.approx(expected)


@pytest.mark.parametrize("scores", [[0.02, 0.04, 0.07, 0, 0.04] * 2, [0.03] * 17 + [0.2, 0.6, 0.9]])
def test_gaffkes_limits_are_the_quantiles_of_his_dirichlet_mean(scores):
    weights = np.random.default_rng(4).dirichlet(np.ones(len(scores) + 1), 100_000)
    low, high = (
        np.quantile(weights @ [*scores, 0], 0.025),
        np.quantile(weights @ [*scores, 1], 0.975),
    )
    assert mean_interval(scores, (0, 1))[1:] == pytest.approx((low, high), abs=0.015)


def test_near_a_bound_nothing_that_assumes_normal_scores_is_given():
    low = np.array([0.02, 0.04, 0.07, 0, 0.04] * 2)
    for found in (one_sample(low, 0.1, (0, 1)), two_sample(low, low + 0.05, 0, (0, 1))):
        assert found.p > 0.05
        assert np.isnan([found.bf10, found.effect_low, found.statistic]).all()


def test_every_table_allows_for_the_people_whom_a_small_sample_missed():
    """Ten people near 4% cannot rule out that one in ten is near 95%, which makes a mean of 13%."""
    right = np.tile(np.arange(45), 10) < np.repeat([1, 2, 3, 2, 1] * 2, 45)
    table = reasoners(RULES["Bayes"], 10, np.random.default_rng(5), grid=GRID)
    table["answer"] = table["answer"].where(right, (table["answer"] + 0.5) % 1)
    words = baserate.analyze(table)
    chosen = baserate.analyze(choosers([0, 1, 0, 1, 0] * 2), study="dome-wills-2025")
    rows = [
        *(words.accuracy, words.tolerance, words.problems),
        *(chosen.transfer, chosen.probes, chosen.tests.query("planned and item == 'PC+PR'")),
        chosen.published.query("item == 'PC+PR'"),
    ]
    assert words.accuracy.share_correct.item() == pytest.approx(0.04)
    assert [each.ci_high.min(skipna=False) > 0.131 for each in rows] == [True] * len(rows)
    assert "Gaffke, N. (2005)" in chosen.paragraphs["dome-wills-2025"]


def test_the_floor_of_a_deviation_from_bayes_is_an_answer_of_nothing():
    typed = ["1%", "2%", "5%", "0.1%", "2%"] * 2
    tests = baserate.analyze(answers(typed), study="casscells").tests
    [bias] = tests.query("measure == 'bias'").itertuples()
    assert bias.ci_low > -1 / 51
    assert bias.ci_high > 0.1


@pytest.mark.parametrize("n", [10, 30])
def test_intervals_cover_when_real_people_are_resampled(shared, n):
    scored = baserate.analyze(shared / "data/stengard-2022-part.csv", unit="proportion").answers
    shares = scored.query("condition == 'probability'").groupby("participant").correct.mean()
    estimates = pd.read_csv(shared / "data/micallef-2012.csv").answer
    for levels in (shares, estimates):
        population = floor.Population(levels.to_numpy(float))
        assert floor.rates(floor.one_group, population, n, 300)[0] >= 0.93
