"""Which parameters the data pin down, from the shape of the fit around its optimum."""

from typing import Any

import numpy as np

from baserate.analysis.fitting.levenberg_marquardt import Descents, Residuals, descend, slopes

PINNED, AT_BOUND, FLAT, TRADED_OFF = STATUSES = ("pinned down", "at a bound", "flat", "traded off")

_NUDGE = _EDGE = 1e-3
_FAR = 0.25  # of a parameter's range
_NO_WORSE = 3.84  # in deviance: the edge of a 95% interval
_RANGE_PRECISION = 12.0  # what the bounds alone say: one over a uniform's variance


def statuses(residuals: Residuals, optimum: Descents, noise: float = 1, steps: int = 6) -> Any:
    """Rows by parameters. `noise` is the SD of a residual.

    A parameter is flat if it can move far by itself and fit no worse, and traded off if it can
    with the others' help. Curvature misses plateaus and bent ridges, so the moves are also made,
    and the others get so many `steps` to make up for them.
    """
    jacobian = slopes(residuals, optimum, _NUDGE) / noise
    identity = np.eye(optimum.points.shape[1])
    information = np.einsum("rpm,rqm->rpq", jacobian, jacobian)
    covariance = np.linalg.inv(information * (1 + 1e-12 * identity) + _RANGE_PRECISION * identity)
    variance = np.diagonal(covariance, axis1=1, axis2=2)
    status = np.full(optimum.points.shape, PINNED, object)
    status[np.abs(optimum.points - 0.5) > 0.5 - _EDGE] = AT_BOUND

    def can_move(directions: Any, steps: int) -> Any:
        """The rows and parameters, of those still thought pinned down, that can."""
        moved = optimum.points[:, None] + np.stack([directions, -directions]) * _FAR
        inside = np.abs(np.diagonal(moved, axis1=2, axis2=3) - 0.5) <= 0.5
        side, row, parameter = np.nonzero(inside & (status == PINNED))
        if len(row):
            points = moved[side, row, parameter].clip(0, 1)
            cost = _profile(residuals, points, optimum.who[row], identity[parameter] > 0, steps)
            no_worse = cost - optimum.cost[row] < _NO_WORSE * noise**2
            return row[no_worse], parameter[no_worse]
        return row, parameter

    status[can_move(np.broadcast_to(identity, covariance.shape), 0)] = FLAT
    status[(status == PINNED) & (variance * _NO_WORSE > _FAR**2)] = TRADED_OFF
    status[can_move(covariance / variance[..., None], steps)] = TRADED_OFF
    return status


def _profile(residuals: Residuals, starts: Any, who: Any, held: Any, steps: int) -> Any:
    """The cost that each start reaches while one of its parameters stays where it is."""

    def holding(points: Any, rows: Any) -> Any:
        return residuals(np.where(held[rows], starts[rows], points), who[rows])

    descents = Descents.at(holding, starts, np.arange(len(starts)))
    descend(holding, descents, steps, 0)
    return descents.cost
