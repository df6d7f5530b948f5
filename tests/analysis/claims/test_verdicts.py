"""Claims, contrasts and published figures, against SciPy and sums done by hand."""

import numpy as np
import pandas as pd
import pytest
from cohorts import reasoners, weighted
from made_up import answers, block, choosers, page_text, person, said
from scipy import special, stats

import baserate
from baserate.analysis.stats.correlation import correlation

EIGHT = block(common=6, rare=2)


def dome(rare_of_ten, study="dome-wills-2025"):
    table = pd.concat(
        person(
            f"p{n}",
            {"PC1+PR1": "R1 " * k + "C1 " * (10 - k), "PC1": "C1 C1 " + ["C1", "R1"][n % 2]}
            | {"PR1": "R1 R1 " + ["C1", "R1"][n % 3 > 0]},
            EIGHT * 2,
        )
        for n, k in enumerate(rare_of_ten)
    )
    return baserate.analyze(table, study=study)


@pytest.mark.parametrize(
    ("rare_of_ten", "verdict", "size_agrees"),
    [
        ([6, 7, 8, 9] * 3, "replicated", True),
        ([9, 10] * 10, "replicated", False),
        ([1, 2, 3, 4] * 3, "not replicated", False),
        ([4, 5, 6] * 4, "not replicated", False),
        ([1, 5, 10] * 2, "inconclusive", True),
        ([9], "cannot be estimated", None),
    ],
)
def test_each_verdict(rare_of_ten, verdict, size_agrees):
    results = dome(rare_of_ten)
    claim = results.tests.iloc[0]
    assert (claim["item"], claim.verdict) == ("PC+PR", verdict)
    assert (None if pd.isna(claim.size_agrees) else claim.size_agrees) == size_agrees
    assert f"{verdict.capitalize()}: “Given one symptom of the common" in said(results)


def test_a_significant_effect_within_the_margin_is_called_small():
    results = dome([5, 6] * 10)
    assert results.tests.verdict[0] == "replicated"
    assert "small enough to count as none" in said(results)
    assert "lay within the equivalence margin" in results.paragraphs["dome-wills-2025"]
    assert "count as none" not in said(dome([7, 8] * 10))


def test_only_unplanned_tests_are_adjusted():
    rare = [5, 6, 7, 8, 9, 6]
    tests = dome(rare).tests
    assert tests.p_adjusted[0] == pytest.approx(stats.ttest_1samp(rare, 5).pvalue)
    directions = tests.query("family == 'direction'")
    assert set(directions["item"]) == {"PC", "PR"}
    low, high = sorted(directions.p)
    assert sorted(directions.p_adjusted) == pytest.approx([2 * low, max(2 * low, high)])


@pytest.mark.parametrize("paired", [False, True])
def test_a_contrast_agrees_with_scipy(paired):
    first, second = np.array([2, 4, 3, 7, 5, 1]), np.array([9, 6, 8, 10, 7, 7])
    table = pd.concat(
        answers(typed / 20, (0.1, 0.7, 0.2), "p" if paired else name, condition=name)
        for name, typed in {"a": first, "b": second}.items()
    )
    mapping = {"within": "condition"} if paired else None
    tests = baserate.analyze(table, unit="proportion", mapping=mapping).tests
    [found] = tests.query("measure == 'error'").itertuples()
    errors = abs(second / 20 - 0.28), abs(first / 20 - 0.28)
    due = stats.ttest_rel(*errors) if paired else stats.ttest_ind(*errors, equal_var=False)
    assert (found.condition, found.versus) == ("b", "a")
    assert (found.statistic, found.p, found.df) == pytest.approx((*due, due.df))
    assert (found.ci_low, found.ci_high) == pytest.approx(due.confidence_interval())


def test_conditions_that_differ_are_named_without_a_plan():
    table = pd.concat(
        choosers(rare, prefix=name, condition=name)
        for name, rare in {"a": [1, 2, 3] * 3, "b": [7, 8, 9] * 3}.items()
    )
    text = said(baserate.analyze(table))
    assert "the conditions differed: rare share on PC+PR was higher in b than in a." in text
    assert "against the base rate on conflicting symptoms (PC+PR)" in text
    assert "was 80% in the b condition" in text


def test_a_caveat_follows_its_verdict_wherever_that_is_printed(tmp_path):
    guesses = answers([f"{n}%" for n in range(1, 100, 2)])
    results = baserate.analyze(guesses, study="casscells", out=tmp_path)
    caveat = results.tests.caveat[0]
    assert "guessing" in caveat
    assert f"No verdict: “Fewer than half of people give the right answer”. {caveat}" in said(
        results
    )
    assert f"No verdict was reached. {caveat}" in results.paragraphs["casscells"]
    assert f"no verdict. {caveat}" in page_text(results)


def test_a_condition_that_cannot_be_compared_is_named(tmp_path):
    table = pd.concat(
        choosers(rare, prefix=name, condition=name)
        for name, rare in {"a": [7, 8, 9] * 3, "b": [1, 2, 3] * 3, "c": [5], "d": [1, 9, 5]}.items()
    )
    results = baserate.analyze(table, out=tmp_path)
    assert "was higher in a than in b." in said(results)
    assert "No difference that involved d was significant" in said(results)
    assert "too few comparable scores to compare c with the others" in said(results)
    assert "Adjusted p (Holm)" in page_text(results)


def test_published_figures_stand_beside_the_same_quantity():
    typed = ["2%"] * 5 + ["95%"] * 9 + ["50%"] * 4 + ["80%"] * 2
    rows = baserate.analyze(answers(typed), study="casscells").published
    manrai = rows[rows.source.str.startswith("Manrai")].set_index("measure")
    assert manrai.published.to_dict() == pytest.approx(
        {"correct": 14 / 61, "answered": 27 / 61, "median": 0.66}, abs=1e-3
    )
    assert list(manrai.observed) == pytest.approx([5 / 20, 9 / 20, 0.8])
    wilson = stats.binomtest(9, 20).proportion_ci(method="wilson")
    assert tuple(manrai.loc["answered", ["ci_low", "ci_high"]]) == pytest.approx(wilson)
    # Of 20 values, the 6th and the 15th bound the median.
    assert tuple(manrai.loc["median", ["ci_low", "ci_high"]]) == (0.5, 0.95)
    assert manrai.agrees.all()


@pytest.mark.parametrize(
    ("weight", "verdict", "sentence"),
    [
        (0, "replicated", "People ignored the base rate"),
        (0.3, "replicated", "less weight than Bayes does"),
        (1, "not replicated", "People weighed the base rate as Bayes does"),
    ],
)
def test_lawyers_and_engineers_are_scored_between_groups(weight, verdict, sentence):
    own = np.linspace(-0.1, 0.1, 10)
    table = pd.concat(
        answers(
            special.expit(weight * special.logit(prior) + worth + own),
            (prior, None, None),
            name,
            condition=name,
            problem=sketch,
        )
        for name, prior in {"few-engineers": 0.3, "many-engineers": 0.7}.items()
        for sketch, worth in {"builder": 2, "neutral": 0}.items()
    )
    results = baserate.analyze(table, study="lawyers-engineers", unit="proportion")
    assert list(results.tests.query("planned").verdict) == [verdict] * 2
    assert sentence in said(results)
    assert f"were {(49 / 9) ** weight:.2f} times those in few-engineers" in said(results)


def test_the_battery_relates_the_two_tasks():
    on_prior, rare = np.linspace(0, 1, 12), [10, 9, 10, 8, 7, 8, 5, 6, 3, 4, 1, 2]
    evidence = [(0.5, 0.3), (0.9, 0.3), (0.9, 0.1)]
    grid = np.array([(prior, *rates) for prior in (0.1, 0.3, 0.7) for rates in evidence])
    asked = reasoners(weighted(on_prior.repeat(9), 1), 12, np.random.default_rng(1), grid=grid)
    chosen = pd.concat(
        person(f"all{n}", {"PC1+PR1": "R1 " * k + "C1 " * (10 - k)}, block(2) * 15)
        for n, k in enumerate(rare)
    )
    tests = baserate.analyze([asked, chosen], study="battery").tests
    [found] = tests.query("planned and correlate != ''").itertuples()
    assert (found.estimate, found.p) == pytest.approx(stats.spearmanr(on_prior, rare))
    assert found.verdict == "supported"


def test_scores_that_differ_by_rounding_alone_are_tied():
    exact, other = np.array([0, 0, 0, 1, 1, 0.5]), [3, 1, 2, 6, 4, 5]
    blurred = exact + np.array([1, -2, 0, 3, -1, 0]) * 1e-15
    assert correlation(blurred, other).estimate == pytest.approx(stats.spearmanr(exact, other)[0])


def test_reversed_base_rates_give_both_norms():
    training = block(2, 4, 0) * 3 + block(2) * 15 + block(2, 1, 3) * 5
    results = baserate.analyze(
        choosers([2, 3], case="I1", training=training), study="kruschke-2001"
    )
    [probe] = results.probes.itertuples()
    assert (probe.bayes, probe.bayes_last_phase) == pytest.approx((30 / 92, 3 / 4))
    assert "The base rates changed in training" in said(results)


def test_each_trained_case_must_be_known_at_transfer():
    transfers = {"just": "R1 R1 R1 C1", "under": "R1 R1 C1 C1", "slow": "R1 R1 - -"}
    table = pd.concat(
        person(name, {"I1+PC1": "C1 " * 4, "I1+PR1": rare}) for name, rare in transfers.items()
    )
    results = baserate.analyze(table, study="dome-wills-2023")
    people = results.participants.merge(results.learners[["participant", "trained_accuracy"]])
    people = people.set_index("participant").loc[list(transfers)]
    assert list(people.trained_accuracy) == [0.75, 0.5, 0.5]
    assert list(people.included) == [True, False, False]
