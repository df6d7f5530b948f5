"""Bounded Levenberg-Marquardt, on many least-squares problems at once.

SciPy's optimisers take one problem at a time, and spend longer on a step than a model takes to
run. No sum here crosses from one row to another, so a row's result does not depend on the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

# residuals(points, who): a row for each point of the unit cube, in the problem that `who` names.
Residuals = Callable[[Any, Any], Any]

_NUDGE = 1e-6
_DAMPINGS = np.array([0.03, 0.3, 3])  # slopes are dear, so each set is tried at several strides
_PATIENCE = 3  # steps in a row that gain nothing
_LAST_DIGITS, _TREMOR = 1e-12, 1e-6  # a point is chaotic if the one moves a residual by the other


@dataclass
class Descents:
    """A row for each descent."""

    who: Any
    points: Any
    residuals: Any
    cost: Any
    damping: Any
    stalls: Any
    chaotic: Any  # as far as is known

    @classmethod
    def at(cls, residuals: Residuals, points: Any, who: Any) -> Self:
        found = residuals(points, who)
        cost = cost_of(found)
        damping = np.where(np.isfinite(cost), cost, 0) + 1e-9
        stalls, chaotic = np.zeros(len(who), int), np.zeros(len(who), bool)
        return cls(who, points.copy(), found, cost, damping, stalls, chaotic)

    def checked(self, residuals: Residuals) -> Self:
        return replace(self, chaotic=_chaotic(residuals, self.points, self.who, self.residuals))

    def rows(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def beside(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(np.concatenate(pair) for pair in pairs))

    def best(self, n: int) -> Self:
        """The n lowest of each problem, in the problems' order. Chaotic ones come last."""
        order = np.lexsort((self.cost, self.chaotic, self.who))
        who = self.who[order]
        return self.rows(order[np.arange(len(who)) - np.searchsorted(who, who) < n])

    @property
    def converged(self) -> Any:
        return ((self.stalls >= _PATIENCE) | (self.points.shape[1] == 0)) & ~self.chaotic


def _chaotic(residuals: Residuals, points: Any, who: Any, found: Any) -> Any:
    """Large learning rates can magnify rounding until a good fit is mere luck."""
    if not len(who):
        return np.zeros(0, bool)
    return (np.abs(residuals(points * (1 - _LAST_DIGITS), who) - found) > _TREMOR).any(axis=1)


def cost_of(residuals: Any) -> Any:
    cost = (residuals * residuals).sum(axis=-1)
    return np.where(np.isnan(cost), np.inf, cost)


def slopes(residuals: Residuals, at: Descents, nudge: float = _NUDGE) -> Any:
    """Rows by parameters by residuals, from differences that point into the cube."""
    rows, size = at.points.shape
    nudges = np.where(at.points > 0.5, -nudge, nudge)[..., None]
    nudged = (at.points[:, None] + nudges * np.eye(size)).reshape(rows * size, size)
    found = residuals(nudged, at.who.repeat(size)).reshape(rows, size, at.residuals.shape[1])
    found -= at.residuals[:, None]
    found /= nudges
    found[~np.isfinite(found)] = 0
    return found


def descend(
    residuals: Residuals, descents: Descents, steps: int, tolerance: float, *, wary: bool = False
) -> None:
    """Take up to so many steps. A descent ends once they gain less than the tolerance.

    A wary one takes no step into chaos, at the price of one more run for each.
    """
    jacobians = np.empty((*descents.points.shape, descents.residuals.shape[1]))
    known = np.zeros(len(jacobians), bool)  # after a step that fails, the slopes still hold
    for _ in range(steps):
        sound = ~descents.chaotic & np.isfinite(descents.cost)
        exact = sound & (descents.cost < tolerance)  # which its rivals cannot beat
        beaten = np.isin(descents.who, descents.who[exact]) & ~exact
        rows = np.flatnonzero(sound & ~beaten & ~descents.converged)
        if not len(rows):
            return
        now = descents.rows(rows)
        if len(new := rows[~known[rows]]):
            jacobians[new], known[new] = slopes(residuals, descents.rows(new)), True
        dampings = now.damping[:, None] * _DAMPINGS
        tried = _strides(now, jacobians[rows], dampings).reshape(dampings.size, -1)
        found = residuals(tried, now.who.repeat(len(_DAMPINGS)))
        cost = cost_of(found)
        best = cost.reshape(dampings.shape).argmin(axis=1) + np.arange(len(rows)) * len(_DAMPINGS)
        gain = now.cost - cost[best]
        if wary:
            to = best[gain > 0]
            gain[gain > 0] *= ~_chaotic(residuals, tried[to], now.who[gain > 0], found[to])
        moved, to = rows[gain > 0], best[gain > 0]
        descents.points[moved], descents.residuals[moved] = tried[to], found[to]
        descents.cost[moved], known[moved] = cost[to], False
        descents.damping[rows] = np.where(gain > 0, dampings.ravel()[best], now.damping * 100)
        descents.stalls[rows] = np.where(gain > tolerance, 0, now.stalls + 1)


def _strides(now: Descents, jacobian: Any, dampings: Any) -> Any:
    """Rows by dampings by parameters: where to go next."""
    points, identity = now.points[:, None], np.eye(now.points.shape[1])
    gradient = np.einsum("rpm,rm->rp", jacobian, now.residuals)[:, None]
    curvature = np.einsum("rpm,rqm->rpq", jacobian, jacobian)[:, None]
    # The second term keeps a system solvable where its slopes dwarf the damping.
    system = curvature + identity * (dampings[..., None, None] + 1e-10 * curvature + 1e-12)
    pinned = ((points <= 0) & (gradient > 0)) | ((points >= 1) & (gradient < 0))
    pinned = pinned.repeat(dampings.shape[1], axis=1)
    target = points.repeat(dampings.shape[1], axis=1)
    # A parameter that would cross a bound stops there, and the others are solved for again.
    for _ in range(2):
        forced = np.where(pinned, target - points, 0)
        pull = np.where(pinned, 0, -gradient - (system * forced[..., None, :]).sum(axis=-1))
        loose = np.where(pinned[..., None] | pinned[..., None, :], identity, system)
        free = points + np.linalg.solve(loose, pull[..., None])[..., 0]
        target = np.where(pinned, target, free.clip(0, 1))
        pinned |= (free < 0) | (free > 1)
    return target
