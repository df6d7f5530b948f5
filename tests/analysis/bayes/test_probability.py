from decimal import Decimal
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baserate.analysis.bayes.probability import (
    bayes,
    conditional,
    exact,
    independent,
    joint,
    mutually_independent,
    pairwise_independent,
    total_probability,
    update,
)
from baserate.support.errors import BaserateError


def flips(n):
    return {"".join(sides): F(1, 2**n) for sides in product("HT", repeat=n)}


def test_casscells():
    assert total_probability([0.001, 0.999], [1, 0.05]) == F("0.05095")
    assert bayes([0.001, 0.999], [1, 0.05]) == (F(20, 1019), F(999, 1019))


def test_recall_of_words_numbers_and_pictures():
    priors, likelihoods = [0.5, 0.4, 0.1], [0.4, 0.2, 0.1]
    assert total_probability(priors, likelihoods) == F("0.29")
    assert bayes(priors, likelihoods)[2] == pytest.approx(0.0345, abs=5e-5)


def test_conditional_probability_depends_on_its_direction():
    assert conditional(0.72, given=0.80) == F("0.9")
    assert conditional(0.04, given=0.15) == pytest.approx(0.267, abs=5e-4)
    assert conditional(0.04, given=0.05) == F("0.8")


def test_multiplication_rule_draws_three_aces():
    assert joint(F(4, 52), F(3, 51), F(2, 50)) == F(1, 5525)


def test_three_fair_flips():
    space = flips(3)
    a = {flip for flip in space if flip.startswith("HH")}
    b = {flip for flip in space if flip.endswith("T")}
    c = {flip for flip in space if flip.count("T") == 2}
    assert pairwise_independent(space, a, b)
    assert not pairwise_independent(space, b, c)
    assert independent(1 / 4, 1 / 2, 1 / 8)
    assert not independent(1 / 2, 3 / 8, 1 / 4)


def test_pairwise_independence_is_not_mutual():
    events = {"HH", "HT"}, {"HH", "TH"}, {"HH", "TT"}
    assert pairwise_independent(flips(2), *events)
    assert not mutually_independent(flips(2), *events)


def test_mutual_independence_needs_more_than_the_product_of_all():
    space = dict.fromkeys(range(1, 9), F(1, 8))
    assert not mutually_independent(space, {1, 2, 3, 4}, {1, 2, 3, 5}, {1, 6, 7, 8})
    assert mutually_independent(space, {1, 2, 3, 4}, {1, 2, 5, 6}, {1, 3, 5, 7})


def test_a_second_positive_test():
    assert update([0.001, 0.999], [1, 0.05], [1, 0.05])[0] == F(400, 1399)


likelihoods = st.lists(st.fractions(F(1, 100), 1, max_denominator=100), min_size=3, max_size=3)


@given(likelihoods, likelihoods)
def test_updating_in_steps_equals_updating_at_once(first, second):
    priors = [0.5, 0.4, 0.1]
    at_once = bayes(priors, [a * b for a, b in zip(first, second, strict=True)])
    assert update(priors, first, second) == update(priors, second, first) == at_once
    assert sum(at_once) == 1


@pytest.mark.parametrize("tenth", [0.1, Decimal("0.1"), np.float64(0.1), np.float32(0.1)])
def test_a_number_is_taken_as_spelled(tenth):
    assert exact(tenth) == F(1, 10)


def test_float_error_is_forgiven_but_rare_events_are_not_lost_in_it():
    assert bayes([1 / 3] * 3, [1, 0.5, 0]) == (F(2, 3), F(1, 3), 0)
    assert conditional(0.1 + 0.2, given=0.3) == 1
    assert independent(1 / 3, 1 / 3, 1 / 9)
    assert not independent(1e-8, 1e-8, 2e-16)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bayes([0.33] * 3, [1, 1, 1]), "sum to 1, not 0.99"),
        (lambda: bayes([], []), "sum to 1, not 0"),
        (lambda: bayes([1, 0], [0, 1]), "evidence has probability 0"),
        (lambda: bayes([0.5, 0.5], [1]), "there are 2 and 1"),
        (lambda: bayes([1.5, -0.5], [1, 1]), "between 0 and 1, not 1.5"),
        (lambda: bayes([0.5, 0.5], [95, 5]), "likelihood must be between 0 and 1"),
        (lambda: bayes({0: 0.3, 1: 0.7}, [1, 0.5]), "as a list"),
        (lambda: bayes(0.5, 0.5), "as a list"),
        (lambda: update([0.5, 0.5], [1, 0], [0, 1]), "evidence has probability 0"),
        (lambda: exact(float("nan")), "must be a number"),
        (lambda: exact(True), "must be a number"),
        (lambda: conditional(0, given=0), r"P\(A\) is 0"),
        (lambda: conditional(0.8, given=0.72), "cannot be more than"),
        (lambda: independent(0.9, 0.9, 0.5), "between 0.8 and 0.9"),
        (lambda: pairwise_independent(flips(2), {"HH"}, {"HX"}), "'HX' is in an event"),
        (lambda: mutually_independent(flips(2), {"HH"}), "at least two"),
    ],
)
def test_impossible_input_is_an_error(call, message):
    with pytest.raises(BaserateError, match=message):
        call()
