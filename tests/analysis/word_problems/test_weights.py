"""Grether's weights, with answers at the ends of the scale and rates that do not vary."""

import numpy as np
import pandas as pd
import pytest
from cohorts import GRID, reasoners, weighted
from made_up import said
from scipy import optimize, special, stats

import baserate


def rounded(table, points):
    return table.assign(answer=((table.answer * 100 / points).round() * points / 100).round(6))


def estimates(results):
    return results.weights.set_index("term").estimate


def predictors(table):
    evidence = np.log(table.hit_rate / table.false_alarm_rate)
    return np.column_stack([np.ones(len(table)), special.logit(table.prior), evidence])


@pytest.mark.parametrize("noise", [0, 0.4])
@pytest.mark.parametrize("truth", [(0.9, 1), (0.5, 1.4), (0.8, 0.2), (0, 1)])
def test_rounding_leaves_both_weights_near_the_truth(truth, noise):
    exact = reasoners(weighted(*truth), 30, np.random.default_rng(1980), noise)
    table = pd.concat(
        rounded(exact, n).assign(condition=f"step {n}", participant=exact.participant + f"/{n}")
        for n in (1, 5, 10)
    )
    found = baserate.analyze(table).weights.pivot(
        index="condition", columns="term", values="estimate"
    )
    assert np.abs(found[["prior", "likelihood"]] - np.array(truth)).max(axis=None) < 0.08
    assert list(found.prior_minus_likelihood) == pytest.approx(list(found.prior - found.likelihood))


@pytest.fixture(scope="module")
def in_tens():
    return rounded(reasoners(weighted(1, 1), 6, np.random.default_rng(5), 0.6), 10)


def test_answers_at_an_end_give_the_maximum_of_the_censored_likelihood(in_tens):
    assert in_tens.answer.isin([0, 1]).groupby(in_tens.participant).any().all()
    x = predictors(in_tens)
    low, high = (special.logit((in_tens.answer + half).clip(0, 1)) for half in (-0.05, 0.05))

    def deviance(parameters):
        errors = stats.norm(x @ parameters[:3], np.exp(parameters[3]))
        return -np.log(errors.cdf(high) - errors.cdf(low)).sum()

    expected = optimize.minimize(deviance, [0, 1, 1, 0], method="Nelder-Mead", tol=1e-7).x[:3]
    results = baserate.analyze(in_tens)
    assert list(estimates(results)[:3]) == pytest.approx(expected, abs=1e-3)
    at_an_end = in_tens.answer.isin([0, 1]).sum()
    assert set(results.weights.n_at_bound) == {at_an_end}
    assert f"{at_an_end} answers of 0% or 100% as censored" in " ".join(results.paragraphs.values())


def test_clipping_gives_a_papers_least_squares(in_tens):
    y = special.logit(in_tens.answer.clip(0.01, 0.99))
    expected, *_ = np.linalg.lstsq(predictors(in_tens), y)
    results = baserate.analyze(in_tens, clip=0.01)
    assert list(estimates(results)[:3]) == pytest.approx(expected)
    assert "clipped to [0.01, 0.99]" in " ".join(results.paragraphs.values())
    with pytest.raises(baserate.BaserateError, match=r"such as 0\.01, not 1"):
        baserate.analyze(in_tens, clip=1)


def test_someone_who_only_says_0_or_100_has_no_weights_of_their_own(in_tens):
    extreme = in_tens.participant == "all0"
    table = in_tens.assign(answer=in_tens.answer.mask(extreme, in_tens.answer.round()))
    people = baserate.analyze(table).person_weights
    assert list(people.prior.isna()) == [True, *[False] * 5]
    assert "weights" not in baserate.analyze(in_tens.assign(answer=in_tens.answer.round()))


def test_an_even_prior_leaves_the_evidences_weight():
    grid, rng = GRID[GRID[:, 0] == 0.5], np.random.default_rng(1)
    people = [
        reasoners(weighted(1, weight), 1, rng, grid=grid).assign(participant=f"p{n}")
        for n, weight in enumerate([1, 1, 1, 0.3])
    ]
    results = baserate.analyze(pd.concat(people))
    assert list(results.person_weights.likelihood) == pytest.approx([1, 1, 1, 0.3], abs=0.02)
    assert dict(estimates(results)) == pytest.approx(
        {"intercept": 0, "likelihood": 0.825}, abs=0.02
    )
    assert "3 of 4 were best described by Bayes." in said(results)
    assert "The base rate did not vary" in said(results)


def test_a_constant_prior_is_not_passed_off_as_an_intercept():
    table = reasoners(weighted(1, 1), 3, np.random.default_rng(1), grid=GRID[GRID[:, 0] == 0.1])
    assert list(baserate.analyze(table).weights.term) == ["likelihood"]
