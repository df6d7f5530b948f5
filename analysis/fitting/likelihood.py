"""The likelihood of a person's choices, also as residuals whose squares sum to the deviance."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from baserate.analysis.fitting.levenberg_marquardt import cost_of
from baserate.analysis.fitting.space import Space
from baserate.analysis.fitting.trial_arrays import Choices
from baserate.analysis.models.lockstep import GROUP_SIZE
from baserate.analysis.models.model import Model

LEAST_CHANCE = 1e-100  # so that a choice that a model rules out has a finite cost
_CELLS_AT_ONCE = 250_000  # so that the arrays in between stay in the cache
_PHIS, _LAPSES = (0.45, 0.6, 0.73, 0.86, 1.0), (0.1, 0.55)  # in the unit cube


def log_likelihood(counts: Any, p: Any) -> Any:
    """For each person, of their choices one by one: there is no multinomial coefficient."""
    return (counts * np.log(np.maximum(p, LEAST_CHANCE))).sum(axis=(1, 2))


@dataclass(frozen=True)
class Deviance:
    model: Model
    space: Space
    choices: Choices

    def __call__(self, points: Any, who: Any) -> Any:
        residuals = np.empty((len(who), self.choices.counts[0].size))
        size = GROUP_SIZE * max(1, _CELLS_AT_ONCE // residuals.shape[1] // GROUP_SIZE)
        for first in range(0, len(who), size):
            part = slice(first, first + size)
            residuals[part] = self._residuals(points[part], who[part])
        return residuals

    def _residuals(self, points: Any, who: Any) -> Any:
        p = self.choices.predict(self.model, self.space.values(points), who)
        counts = self.choices.counts[who]
        expected = np.maximum(p, LEAST_CHANCE) * np.einsum("rpd->rp", counts)[..., None]
        excess = counts - expected
        # log1p keeps its precision where a fit is nearly exact, as slopes need it to.
        surprise = counts * np.log1p(np.where(counts > 0, excess, 0) / (expected + 1e-300))
        residuals = np.copysign(np.sqrt(2 * np.maximum(surprise - excess, 0)), excess)
        return residuals.reshape(len(who), -1)

    def screen(self, points: Any, who: Any) -> tuple[Any, Any]:
        """Each point with the phi and lapse rate that suit it, and a cost by which to rank it.

        Neither affects learning, so one run serves a grid of them. This only proposes starts, so
        single precision will do, and a model whose phi means something else is still fitted truly.
        """
        names = self.space.names
        if len(names) < 5 or not {"phi", "lapse"} <= {*names}:  # too little else would vary
            return points, cost_of(self(points, who))
        rule = [names.index("phi"), names.index("lapse")]
        grid = np.zeros((len(_PHIS) * len(_LAPSES), len(names)))
        grid[:, rule] = list(product(_PHIS, _LAPSES))
        points = points.copy()
        points[:, rule] = 0
        p = self.choices.predict(self.model, self.space.values(points), who)
        # Diseases by places by points, since sums over a short last axis are slow.
        support = np.log(np.maximum(p, LEAST_CHANCE)).T.astype(np.float32, order="C")
        support = (support - support.max(axis=0)) / float(self.space.low[rule[0]])
        counts, costs = self.choices.counts[who].T.astype(np.float32, order="C"), []
        for phi, lapse in self.space.free(grid)[:, rule].tolist():
            odds = np.exp(np.maximum(phi * support, -50))
            chance = odds * ((1 - lapse) / odds.sum(axis=0)) + lapse / len(odds)
            costs.append(-(counts * np.log(chance)).sum(axis=(0, 1)))
        return points + grid[np.argmin(costs, axis=0)], np.min(costs, axis=0)
