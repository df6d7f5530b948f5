"""The sentences that open a report say no more and no less than the numbers do."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from made_up import answers, block, choosers, person, said
from scipy import special

import baserate

VERDICTS = ["followed the base", "went against the base", "ignored the base", "cannot tell"]


def verdicts(results):
    return [verdict for verdict in VERDICTS if verdict in said(results)]


@pytest.mark.parametrize(
    ("rare_of_ten", "verdict"),
    [
        ([1, 2, 3, 4] * 3, "followed the base"),
        ([6, 7, 8, 9] * 3, "went against the base"),
        ([4, 5, 6] * 6, "ignored the base"),
        ([1, 5, 9] * 3, "cannot tell"),  # a mean of one half is not enough
        ([10], "cannot tell"),
        ([10] * 5, "cannot tell"),  # p is 1/16
        ([10] * 6, "went against the base"),
        ([5] * 3, "cannot tell"),
    ],
)
def test_what_is_said_of_conflicting_symptoms(rare_of_ten, verdict):
    assert verdicts(baserate.analyze(choosers(rare_of_ten))) == [verdict]


def test_a_rare_share_is_not_passed_off_as_a_share_of_all_choices():
    results = baserate.analyze(person("p", {"PC1+PR1": "R1 R1 R1 C1 C2 C2 R2 R2"}, block(2)))
    assert "took 75% of the choices between it and the common one" in said(results)
    assert "Bayes gives it 25%" in said(results)


def test_an_interval_that_seems_to_decide_is_explained():
    rare = [5, 6, 7, 8, 9]  # p is .047 alone, and one of two tests
    table = pd.concat(
        person(f"p{n}", {"PC1+PR1": "R1 " * k + "C1 " * (10 - k), "PC1": "C1 R1"})
        for n, k in enumerate(rare)
    )
    results = baserate.analyze(table)
    assert verdicts(results) == ["cannot tell"]
    assert "after adjustment for multiple tests" in said(results)


@pytest.mark.parametrize(
    "table",
    [choosers([9, 10] * 5, case="PR1"), choosers([9, 10] * 5, training=block(common=1))],
    ids=["a perfect predictor", "equal base rates"],
)
def test_nothing_is_said_of_a_base_rate_that_cannot_decide(table):
    assert verdicts(baserate.analyze(table)) == []


@pytest.mark.parametrize(
    ("typed", "sentence"),
    [
        (["2"] * 18 + ["95"] * 2, "Most people followed the base rate"),
        (["2"] * 2 + ["95"] * 18, "Most people ignored the base rate"),
        (["0.1"] * 18 + ["2"] * 2, "Most people missed the Bayesian answer"),
        (["95"] * 3, "cannot tell"),
    ],
)
def test_what_is_said_of_a_word_problem(typed, sentence):
    text = said(baserate.analyze(answers(typed), unit="percent"))
    assert sentence in text
    assert f"{typed.count('2')} of {len(typed)} gave Bayes' answer of 1.96%" in text


@pytest.mark.parametrize(
    ("weight", "sentence"),
    [
        (0, "ignored the base rate: its weight was 0.00"),
        (0.5, "less weight than Bayes does: its weight was 0.50"),
        (1, "weighed the base rate as Bayes does: its weight was 1.00"),
        (1.5, "more weight than Bayes does: its weight was 1.50"),
    ],
)
def test_what_is_said_of_the_weight_on_the_prior(weight, sentence):
    own = weight + np.linspace(-0.1, 0.1, 9)
    table = pd.concat(
        answers(special.expit(own * special.logit(b) + np.log(h / 0.2)), (b, h, 0.2))
        for b, h in product([0.1, 0.3, 0.7], [0.5, 0.9])
    )
    assert sentence in said(baserate.analyze(table, unit="proportion"))
