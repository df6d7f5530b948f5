"""Fits one model to a pooled transfer table, by least squares over a set of trial orders."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from baserate.analysis.diagnosis.structure import Structure, find_structure
from baserate.analysis.fitting.identification import statuses
from baserate.analysis.fitting.levenberg_marquardt import Descents
from baserate.analysis.fitting.papers import cells_and_cases
from baserate.analysis.fitting.participants import encode
from baserate.analysis.fitting.pooling import Pooling
from baserate.analysis.fitting.search import STARTS, finish, promising, race
from baserate.analysis.fitting.space import Space
from baserate.analysis.fitting.trial_arrays import Choices
from baserate.analysis.models.model import Model
from baserate.analysis.models.registry import ModelSource, find_model
from baserate.support.errors import BaserateError

_SCOUTS = 4  # trial orders on which the starts are first compared
_ENOUGH_ORDERS = 56  # to show how the fit changes around its optimum
_SCOUTING, _FINALS = ((8, 1),), ((0, 4), (4, 12))
_TOLERANCE = 5e-7  # in the mean squared error: at an RMSE of .025, one in its fifth decimal
_REFIT_STEPS = 12
_LEAST_NOISE = 0.01  # no table's proportions are surer than this, however well they are fitted


@dataclass(frozen=True)
class TableFit:
    model: str
    rmse: float
    converged: bool
    orders: int
    parameters: pd.DataFrame  # a row for each free parameter
    cells: pd.DataFrame  # `probe`, `choice`, `observed`, `predicted` and `bayes`


class _Misfit:
    """Residuals whose squares sum to the mean squared error."""

    def __init__(
        self,
        model: Model,
        space: Space,
        trials: pd.DataFrame,
        structure: Structure,
        observed: pd.Series,
    ) -> None:
        encoding = encode(trials, structure)
        self._model, self._space, self._observed = model, space, observed.to_numpy()
        self._choices = Choices.of(trials, encoding, "transfer")
        self._pooling = Pooling(self._choices, encoding)
        self._cells = self._pooling.cells.get_indexer(observed.index)
        self.bayes = self._pooling.bayes.to_numpy()[self._cells]
        self.complete = bool((self._cells >= 0).all())

    def predicted(self, points: Any) -> Any:
        orders = len(self._choices.people)
        values = self._space.values(points).repeat(orders, axis=0)
        p = self._choices.predict(self._model, values, np.tile(np.arange(orders), len(points)))
        return self._pooling(p).take(self._cells, axis=1)

    def agreeing_with(self, optimum: Descents) -> Self:
        """Moved to give the residuals that all orders give there."""
        moved = copy(self)
        residuals = optimum.residuals[0] * np.sqrt(len(self._observed))
        moved._observed = self.predicted(optimum.points)[0] - residuals
        return moved

    def __call__(self, points: Any, who: Any) -> Any:
        return (self.predicted(points) - self._observed) / np.sqrt(len(self._observed))


def fit_table(
    model: ModelSource,
    table: pd.DataFrame | None,
    trials: pd.DataFrame,
    structure: Structure | None = None,
    *,
    held: Mapping[str, float] | None = None,
    starts: int | None = None,
    diagnose: bool = False,
) -> TableFit:
    """`table` has a `probe` column and one for each choice; None is the trials' own table.

    `trials` are tidy, and give the orders of training over which the model is averaged. As in the
    papers, the lapse rate is 0 unless it is held elsewhere. `diagnose` adds whether each
    parameter is pinned down, which takes longer than the fit.
    """
    found, starts = find_model(model), STARTS if starts is None else starts
    structure = structure or find_structure(trials, None, "The trials")
    space = Space(found, structure, {"lapse": 0, **(held or {})})
    if table is None:
        answered = trials["response"].isin(structure.diseases) & (trials["phase"] == "transfer")
        if not answered.any():
            raise BaserateError("Nobody made a choice on transfer trials.")
        trials = trials[trials["participant"].isin(trials["participant"][answered])]
        encoding = encode(trials, structure)
        observed = Pooling(Choices.of(trials, encoding, "transfer"), encoding).observed
    else:
        observed, cases = cells_and_cases(table, trials, structure)
        trials = _probed(trials, cases, structure)

    people = trials["participant"].unique()
    misfit = _Misfit(found, space, trials, structure, observed)

    def on_some_orders(n: int) -> _Misfit:
        some = people[:: -(-len(people) // n)]
        own = _Misfit(found, space, trials[trials["participant"].isin(some)], structure, observed)
        return own if own.complete else misfit

    scout = on_some_orders(_SCOUTS)
    # A few orders show which starts are worth the cost of all.
    scouted = promising(scout, 1, space.default, starts)
    scouted = race(scout, scouted, starts, _SCOUTING, _TOLERANCE)
    points = np.vstack([scouted.points, space.default])
    best = Descents.at(misfit, points, np.zeros(len(points), int))
    best = finish(misfit, race(misfit, best, starts, _FINALS, _TOLERANCE), _TOLERANCE)
    rmse = float(np.sqrt(best.cost[0]))
    if not np.isfinite(rmse):
        raise BaserateError(f"The model {found.name} gives no probabilities within its bounds.")

    parameters = {"parameter": space.names, "estimate": space.free(best.points)[0]}
    if diagnose:
        whole_rows = int((observed.groupby("probe").sum() > 0.98).sum())  # each has an idle cell
        spare = max(1, len(observed) - whole_rows - len(space.names))
        noise = max(rmse / np.sqrt(spare), _LEAST_NOISE / np.sqrt(len(observed)))
        near = misfit
        if len(people) > _ENOUGH_ORDERS:
            near = on_some_orders(_ENOUGH_ORDERS).agreeing_with(best)
        parameters["status"] = statuses(near, best, noise, _REFIT_STEPS)[0]
    cells = observed.to_frame("observed").assign(
        predicted=misfit.predicted(best.points)[0], bayes=misfit.bayes
    )
    converged = bool(best.converged[0])
    return TableFit(
        found.name, rmse, converged, len(people), pd.DataFrame(parameters), cells.reset_index()
    )


def _probed(trials: pd.DataFrame, cases: list[str], structure: Structure) -> pd.DataFrame:
    """Each order's training, and then each case once. A response only marks it as counting."""
    people = trials[["participant"]].drop_duplicates()
    probes = people.merge(pd.DataFrame({"symptoms": cases}), how="cross")
    probes = probes.assign(phase="transfer", disease="", response=structure.diseases[0])
    return pd.concat([trials.loc[trials["phase"] == "training", list(probes)], probes])
