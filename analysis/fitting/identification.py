"""Judges whether the data identify each parameter, from the shape of the fit near its optimum."""

import numpy as np
from numpy.typing import NDArray

from baserate.analysis.models.world import Ints
from baserate.analysis.stats.arrays import Bools, Floats
from baserate.analysis.stats.levenberg_marquardt import Descents, Residuals, descend, jacobian

PINNED_DOWN, AT_BOUND, FLAT, TRADED_OFF = STATUSES = (
    "pinned down",
    "at a bound",
    "flat",
    "traded off",
)

# The first three are in the scaled units of `ParameterSpace`, where a parameter's range is 1.
_FINITE_DIFFERENCE_STEP = 1e-3
_NEAR_BOUND = 1e-3
_LARGE_MOVE = 0.25
_CRITICAL_DEVIANCE = 3.84  # chi-square with 1 degree of freedom, at p = .05
_PRIOR_PRECISION = 12.0  # what is known from the bounds alone: 1 over a uniform's variance

Statuses = NDArray[np.object_]


def statuses(residuals: Residuals, optimum: Descents, noise: float = 1, steps: int = 6) -> Statuses:
    """One of `STATUSES` for each problem and parameter. `noise` is the SD of a residual.

    A parameter is flat if it can move far by itself without the fit getting reliably worse. It is
    traded off if it can do so when the others move too. The curvature at the optimum misses
    plateaus and bent ridges, so each move is also tried, and the others are refitted for `steps`.
    """
    slopes = jacobian(residuals, optimum, _FINITE_DIFFERENCE_STEP) / noise
    identity = np.eye(optimum.points.shape[1])
    information = np.einsum("rpm,rqm->rpq", slopes, slopes)
    covariance = np.linalg.inv(information * (1 + 1e-12 * identity) + _PRIOR_PRECISION * identity)
    variance = np.diagonal(covariance, axis1=1, axis2=2)
    status = np.full(optimum.points.shape, PINNED_DOWN, object)
    status[np.abs(optimum.points - 0.5) > 0.5 - _NEAR_BOUND] = AT_BOUND

    def can_move(directions: Floats, steps: int) -> tuple[Ints, Ints]:
        """The problems and parameters, of those not yet marked, that can move far at no cost."""
        moved = optimum.points[:, None] + np.stack([directions, -directions]) * _LARGE_MOVE
        inside = np.abs(np.diagonal(moved, axis1=2, axis2=3) - 0.5) <= 0.5
        side, row, parameter = np.nonzero(inside & (status == PINNED_DOWN))
        if len(row):
            points = moved[side, row, parameter].clip(0, 1)
            cost = _profile(residuals, points, optimum.problem[row], identity[parameter] > 0, steps)
            no_worse = cost - optimum.cost[row] < _CRITICAL_DEVIANCE * noise**2
            return row[no_worse], parameter[no_worse]
        return row, parameter

    status[can_move(np.broadcast_to(identity, covariance.shape), 0)] = FLAT
    status[(status == PINNED_DOWN) & (variance * _CRITICAL_DEVIANCE > _LARGE_MOVE**2)] = TRADED_OFF
    status[can_move(covariance / variance[..., None], steps)] = TRADED_OFF
    return status


def _profile(
    residuals: Residuals, starts: Floats, problem: Ints, held: Bools, steps: int
) -> Floats:
    """The cost that each start reaches while one of its parameters stays where it is."""

    def holding(points: Floats, rows: Ints) -> Floats:
        return residuals(np.where(held[rows], starts[rows], points), problem[rows])

    descents = Descents.start(holding, starts, np.arange(len(starts)))
    descend(holding, descents, steps, 0)
    return descents.cost
