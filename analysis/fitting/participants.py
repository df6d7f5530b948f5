"""Fits one model to each participant's choices, by maximum likelihood."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.fitting.identification import statuses
from baserate.analysis.fitting.likelihood import Deviance, log_likelihood
from baserate.analysis.fitting.search import search
from baserate.analysis.fitting.space import Space
from baserate.analysis.fitting.trial_arrays import Choices, Scored
from baserate.analysis.fitting.workers import count_workers, portable, spread
from baserate.analysis.models.model import Model
from baserate.analysis.models.registry import ModelSource, find_model
from baserate.analysis.models.world import Encoding
from baserate.support.errors import BaserateError

CHUNK = 32  # people whose fits advance together: enough that Python's own time is lost in it
_FEW_STARTS = 8  # with which it takes more people
_MOST_SLOPES = 4_000_000  # in a chunk, which bounds its memory on long sessions
_TOLERANCE = 2e-3  # in deviance


class Wanted(NamedTuple):
    model: Model
    on: Scored
    held: Mapping[str, float]


@dataclass(frozen=True)
class ParticipantFits:
    fits: pd.DataFrame  # a row for each person
    parameters: pd.DataFrame  # a row for each person and free parameter
    values: Any  # a row for each person, as `Model.predict` takes it


def encode(trials: pd.DataFrame, structure: Structure) -> Encoding:
    return Encoding(structure, sorted(trials["symptoms"].unique()))


def fit_together(
    wanted: Sequence[Wanted],
    trials: pd.DataFrame,
    structure: Structure,
    starts: int | None,
    jobs: int | None,
) -> list[ParticipantFits]:
    """Several fits to one condition's trials, which are tidy and in the order shown.

    A model learns from all of a person's training, and is judged on the choices that `on` names.
    Someone who made none of those has no row. `starts` is each model's own unless it is given.
    """
    encoding, workers = encode(trials, structure), count_workers(jobs)
    choices = {on: _choosers(trials, encoding, on) for on in {each.on for each in wanted}}
    counts = [each.model.starts if starts is None else starts for each in wanted]
    spaces = [Space(model, structure, held) for model, _, held in wanted]
    chunks = [
        _split(choices[each.on], workers, n, len(space.names))
        for each, n, space in zip(wanted, counts, spaces, strict=True)
    ]
    tasks = [
        (portable(model), space, chunk, n)
        for (model, _, _), space, own, n in zip(wanted, spaces, chunks, counts, strict=True)
        for chunk in own
    ]
    done = iter(spread(_fit_chunk, tasks, jobs, "Fitting participants"))
    return [
        _tabled(model, space, choices[on], [next(done) for _ in own])
        for (model, on, _), space, own in zip(wanted, spaces, chunks, strict=True)
    ]


def _choosers(trials: pd.DataFrame, encoding: Encoding, on: Scored) -> Choices:
    choices = Choices.of(trials, encoding, on)
    if not choices.trials.any():
        raise BaserateError(f"Nobody made a choice on {on.replace('all', 'any')} trials.")
    return choices.only(choices.trials > 0)


def _split(choices: Choices, workers: int, starts: int, parameters: int) -> list[Choices]:
    n, size = len(choices.people), CHUNK * (3 if starts <= _FEW_STARTS else 1)
    size = max(1, min(size, _MOST_SLOPES // (starts * max(parameters, 1) * choices.counts[0].size)))
    chunks = min(n, workers * math.ceil(n / size / workers))
    return [choices.only(who) for who in np.array_split(np.arange(n), chunks)]


def _tabled(
    model: Model, space: Space, choices: Choices, parts: Sequence[tuple[Any, Any, Any]]
) -> ParticipantFits:
    points, converged, status = map(np.concatenate, zip(*parts, strict=True))
    people, n = choices.people, choices.trials
    values, k = space.values(points), len(space.names)
    fit = log_likelihood(choices.counts, choices.predict(model, values, np.arange(len(people))))
    if not np.isfinite(fit).all():
        raise BaserateError(f"The model {model.name} gives no probabilities within its bounds.")
    fits = {
        "participant": people,
        "model": model.name,
        "trials": n,
        "free_parameters": k,
        "log_likelihood": fit,
        "log_likelihood_guessing": -n * np.log(choices.counts.shape[2]),
        "aic": 2 * k - 2 * fit,
        "bic": k * np.log(n) - 2 * fit,
        "converged": converged,
    }
    parameters = {
        "participant": people.repeat(k),
        "model": model.name,
        "parameter": np.tile(space.names, len(people)),
        "estimate": space.free(points).ravel(),
        "status": status.ravel(),
    }
    return ParticipantFits(pd.DataFrame(fits), pd.DataFrame(parameters), values)


def _fit_chunk(
    model: ModelSource, space: Space, choices: Choices, starts: int
) -> tuple[Any, Any, Any]:
    deviance = Deviance(find_model(model), space, choices)
    best = search(deviance, len(choices.people), space.default, starts, _TOLERANCE, deviance.screen)
    return best.points, best.converged, statuses(deviance, best)
