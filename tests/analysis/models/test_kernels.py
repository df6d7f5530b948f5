"""What holds for every kernel, whatever its parameters and however its runs are grouped."""

import math

import numpy as np
import pandas as pd
import pytest

from baserate.analysis.models.arithmetic import exp, log
from baserate.analysis.models.registry import bundled_models
from baserate.analysis.models.world import Runs, blank_memory

every_model = pytest.mark.parametrize("model", bundled_models().values(), ids=bundled_models())


def anywhere(model, structure, n):
    """Rows within the bounds: corners, then faces, then inner points on scales down to 1e-300."""
    rng = np.random.default_rng(0)
    low, high = np.array([(p.low, p.high) for p in model.parameters(structure)]).T
    shares = rng.random((n, len(low))) ** rng.choice([1, 1, 1, 4, 300], (n, len(low)))
    at_bound = rng.random(shares.shape) < np.linspace(1.5, -0.5, n)[:, None]
    return low + (high - low) * np.where(at_bound, rng.integers(2, size=shares.shape), shares)


def copies(cases, outcomes, lengths):
    """Runs that each take the last so many trials."""
    trials = np.concatenate([np.arange(len(cases) - n, len(cases)) for n in lengths])
    return Runs(cases[trials], outcomes[trials], np.cumsum([0, *lengths]))


@every_model
@pytest.mark.parametrize(("passes", "draws"), [(1, 1000), (60, 32)])
def test_there_are_probabilities_everywhere_within_the_bounds(model, design, passes, draws):
    table, encoding = design
    cases, outcomes = (np.tile(part, passes) for part in encoding.runs(table)[:2])
    runs = copies(cases, outcomes, [len(cases)] * draws)
    p = model.predict(anywhere(model, encoding.structure, draws), encoding.world, runs)
    assert (p >= 0).all()
    assert abs(p.sum(axis=1) - 1).max() < 1e-12


@every_model
def test_a_run_is_the_same_to_the_last_bit_alone_and_in_company(model, design):
    table, encoding = design
    cases, outcomes, _ = encoding.runs(table)
    lengths = np.random.default_rng(0).integers(len(table), size=75)
    values = anywhere(model, encoding.structure, len(lengths))
    alone = [
        model.predict(row, encoding.world, copies(cases, outcomes, [n]))
        for row, n in zip(values, lengths, strict=True)
    ]
    together = model.predict(values, encoding.world, copies(cases, outcomes, lengths))
    assert np.array_equal(together, np.concatenate(alone))


@every_model
def test_only_the_first_run_goes_on_from_memory(model, design):
    table, encoding = design
    world, values = encoding.world, model.values(encoding.structure, {})
    cases, outcomes, _ = whole = encoding.runs(table)
    memory, rest = blank_memory(world), len(table) - 10
    model.predict(values, world, copies(cases[:10], outcomes[:10], [10]), memory)
    p = model.predict(values, world, copies(cases, outcomes, [rest, rest]), memory)
    assert np.array_equal(p[:rest], model.predict(values, world, whole)[10:])
    assert np.array_equal(p[rest:], model.predict(values, world, copies(cases, outcomes, [rest])))


def test_trials_that_a_kernel_would_misread_are_refused(design):
    table, encoding = design
    for wrong in (
        pd.concat([table, table.assign(participant="q"), table]),
        table.assign(symptoms="z"),
    ):
        with pytest.raises(ValueError, match="in adjacent rows"):
            encoding.runs(wrong)


def test_our_exp_and_log_are_the_c_librarys_to_the_last_digits():
    rng = np.random.default_rng(0)
    for x in [0.0, *rng.uniform(-700, 700, 2000), *rng.normal(0, 0.3, 2000)]:
        y = math.exp(x)
        assert abs(exp(x) - y) <= 1e-15 * y
        assert abs(log(y) - math.log(y)) <= 1e-15 * abs(math.log(y))
