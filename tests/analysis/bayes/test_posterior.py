from dataclasses import astuple
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baserate.analysis.bayes.posterior import posterior
from baserate.support.errors import BaserateError


@pytest.mark.parametrize(
    ("problem", "key", "counts"),
    [
        (("1/1000", 1, "5%"), "0.01963", (100_000, 100, 100, 4995)),
        (("1%", "80%", "9.6%"), "0.0776", (100_000, 1000, 800, 9504)),
        (("10/1000", "8 out of 10", "95/990"), "0.0777", (1000, 10, 8, 95)),
        ((0.15, 0.8, 0.2), "0.414", (100, 15, 12, 17)),
        ((0.1, 0.7, 0.2), "0.28", (100, 10, 7, 18)),
        (("1/3", "1/2", "1/4"), "0.5", (300, 100, 50, 50)),
    ],
)
def test_the_key_and_its_natural_frequencies(problem, key, counts):
    result = posterior(*problem)
    assert f"{float(result):.{len(key) - 2}f}" == key
    assert astuple(result.frequencies) == (*counts, False)


rates = st.fractions(Fraction(1, 10**6), 1, max_denominator=10**6)


@given(rates, rates, rates)
def test_counts_give_the_posterior_or_say_that_they_are_rounded(b, h, f):
    counts = posterior(b, h, f).frequencies
    key, counted = b * h / (b * h + (1 - b) * f), Fraction(counts.true_positives, counts.positives)
    assert counted == (pytest.approx(key, rel=0.011) if counts.rounded else key)
    assert counts.true_positives <= counts.with_condition
    assert counts.false_positives <= counts.without_condition


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ((0.001, 1, "5"), "false-alarm rate .* write 5%"),
        ((0.001, 80, 0.05), "hit rate must be between 0 and 1"),
        (("rare", 1, 0.05), "prior .* not a probability"),
        ((0, 1, 0), "probability 0"),
    ],
)
def test_an_error_names_the_input(problem, message):
    with pytest.raises(BaserateError, match=message):
        posterior(*problem)
