"""Which answers are correct, and which strategies they match."""

import pandas as pd
import pytest
from made_up import answers
from statsmodels.stats.proportion import proportion_confint

import baserate


def scored(typed, *rates, **options):
    return baserate.analyze(answers(typed, *rates), unit="percent", **options).answers


def test_the_default_rule_needs_a_point_and_a_factor_in_odds():
    # The posterior's odds are 0.02002, so a factor of 1.5 allows 1.317% to 2.915%.
    table = scored(["1", "1.31", "1.32", "2", "1/51", "2.91", "2.92", "0.02"])
    assert list(table.correct) == [False, False, True, True, True, True, False, False]
    assert list(table.bayes) == pytest.approx([0.001 / 0.05095] * 8, rel=1e-12)


def test_one_point_is_inclusive():
    table = scored(["26.99", "27", "29", "29.01"], (0.1, 0.7, 0.2))  # the posterior is 28%
    assert list(table.correct) == [False, True, True, False]


@pytest.mark.parametrize(("points", "right"), [(0, 0), (1, 2), (5, 4)])
def test_a_tolerance_is_the_plain_rule(points, right):
    assert scored(["0", "1", "2", "6.9", "7"], tolerance=points).correct.sum() == right


def test_ties_on_casscells_are_kept_whole():
    table = scored(["95", "0.1", "2", "100", "5", "50"])
    assert [set(names.split(" | ")) for names in table.strategies] == [
        {"false-alarm complement", "likelihood subtraction", "equal priors"},
        {"base rate only", "joint occurrence"},
        {"Bayes", "pre-Bayes"},
        {"hit rate"},
        {"evidence only"},
        {"unclassified"},
    ]
    assert list(table.neglect) == [True, False, False, True, False, False]


def test_every_strategy_where_they_all_differ():
    expected = {
        "28": "Bayes",
        "70": "hit rate",
        "80": "false-alarm complement",
        "50": "likelihood subtraction",
        "77.8": "equal priors",
        "10": "base rate only",
        "7": "joint occurrence",
        "25": "evidence only",
        "40": "pre-Bayes",
    }
    assert list(scored(list(expected), (0.1, 0.7, 0.2)).strategies) == list(expected.values())


@pytest.mark.parametrize(
    ("rates", "typed"), [((0, 0.8, 0.1), ["0", "0.5"]), ((0.1, 0.8, 0), ["100", "99.5"])]
)
def test_a_certain_posterior_is_matched_only_by_certainty(rates, typed):
    assert list(scored(typed, rates).correct) == [True, False]


def test_an_unreadable_answer_is_counted_apart_and_not_as_wrong():
    typed = ["2", "95", "95", "50", "2-5", "250", "no idea", ""]
    results = baserate.analyze(answers(typed), unit="percent")
    [row] = results.problems.itertuples()
    assert (row.n, row.n_correct, row.n_unreadable, row.n_neglect) == (4, 1, 4, 2)
    assert (row.median, row.commonest) == pytest.approx((0.725, 0.95))
    assert (row.ci_low, row.ci_high) == pytest.approx(proportion_confint(1, 4, method="wilson"))
    assert list(results.answers.answer) == typed
    assert list(results.strategies.share) == [0.5, 0.25, 0.25]


def test_a_problem_without_a_right_answer_is_no_part_of_accuracy():
    no_hit_rate = answers(["30", "70"], (0.3, None, None), problem="engineer")
    table = pd.concat([answers(["2", "95"], problem="test"), no_hit_rate])
    results = baserate.analyze(table, unit="percent")
    [overall] = results.accuracy.itertuples()
    assert (overall.n, overall.n_correct, overall.share_correct) == (2, 1, 0.5)
    engineer = results.problems.set_index("problem").loc["engineer"]
    assert (engineer.n, engineer["median"]) == (2, 0.5)
    assert pd.isna(engineer.share_correct)
