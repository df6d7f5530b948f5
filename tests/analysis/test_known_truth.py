"""Cohorts that reason in a known way are called what they are, as a group and one by one."""

import numpy as np
import pandas as pd
import pytest
from cohorts import GRID, RULES, reasoners, weighted
from made_up import answers, said

import baserate

NINE = GRID[[0, 1, 6, 9, 15, 16, 27, 28, 33]]


@pytest.fixture
def rng():
    return np.random.default_rng(1980)


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("name", RULES)
def test_each_persons_rule_is_recovered(name, noise, rng):
    accounts = baserate.analyze(reasoners(RULES[name], 40, rng, noise)).accounts
    assert (accounts.account == name).mean() >= (0.8 if noise else 1)
    assert (accounts.matches > accounts.chance_matches).mean() >= 0.8


@pytest.mark.parametrize(("grid", "least"), [(GRID, 0.95), (NINE, 0.75)], ids=["45", "9"])
def test_guessers_are_unclassified(grid, least, rng):
    accounts = baserate.analyze(reasoners(None, 100, rng, grid=grid)).accounts
    assert (accounts.account == "unclassified").mean() >= least


def test_a_fitted_rule_does_not_take_over_on_few_problems(rng):
    accounts = baserate.analyze(reasoners(RULES["Bayes"], 100, rng, 0.3, NINE)).accounts
    assert (accounts.account == "Bayes").mean() >= 0.7


def test_strategies_that_the_problems_cannot_tell_apart_are_tied(rng):
    grid = np.array([(b, h, 1 - h) for b in (0.1, 0.3, 0.7) for h in (0.6, 0.9)])
    accounts = baserate.analyze(reasoners(RULES["hit rate"], 2, rng, grid=grid)).accounts
    assert set(accounts.account) == {"hit rate | false-alarm complement | equal priors"}


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize(
    ("name", "weights", "sentence"),
    [
        ("Bayes", (1, 1), "People weighed the base rate as Bayes does"),
        ("equal priors", (0, 1), "People ignored the base rate"),
        ("weighted", (0.5, 1.4), "People gave the base rate less weight than Bayes does"),
    ],
)
def test_a_groups_weights_are_recovered(name, weights, sentence, noise, rng):
    results = baserate.analyze(reasoners(RULES[name], 20, rng, noise))
    assert list(results.weights.estimate[1:3]) == pytest.approx(weights, abs=0.04)
    assert sentence in said(results)


def test_bayesians_and_neglecters_are_counted_on_the_first_screen(rng):
    table = pd.concat(
        reasoners(RULES[name], people, rng, condition=name)
        for name, people in {"Bayes": 3, "hit rate": 4, "base rate only": 1}.items()
    )
    assert "3 of 8 were best described by Bayes alone, and 4 by" in said(baserate.analyze(table))


def test_identical_bayesians_are_described_though_no_test_can_be_made(rng):
    table = reasoners(RULES["Bayes"], 12, rng, condition="probability")
    results = baserate.analyze(table, study="stengard-grid")
    assert set(results.tests.query("planned").verdict) == {"cannot be estimated"}
    assert "weight on the prior was 1.00, where the claim puts it below 1.00" in said(results)
    assert "did not vary, so it was not tested" in results.paragraphs["stengard-grid"]


@pytest.mark.parametrize(
    ("typed", "verdict", "sentence"),
    [
        ("2%", "not replicated", "Most people followed the base rate"),
        ("95%", "replicated", "Most people ignored the base rate"),
    ],
)
def test_casscells_is_replicated_by_neglecters_only(typed, verdict, sentence):
    results = baserate.analyze(answers([typed] * 60), study="casscells")
    verdicts = results.tests.query("planned").verdict.str.replace("supported", "replicated")
    assert set(verdicts) == {verdict}
    assert sentence in said(results)


def test_cohorts_with_no_effect_are_seldom_said_to_neglect_the_base_rate(rng):
    """Each condition is a cohort that weighs both rates alike."""
    cautious = weighted(0.6, 0.6)
    cohorts = [reasoners(cautious, 10, rng, 0.5, NINE, f"cohort {n}") for n in range(30)]
    conclusions = baserate.analyze(pd.concat(cohorts)).neglect.conclusion
    assert len(conclusions) == 30
    assert (conclusions == "neglect").sum() <= 2  # 2.5% of 30 is 0.75
