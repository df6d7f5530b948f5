"""The search for each problem's best fit: from many starts, of which the worse are soon dropped.

A problem is one person, or one table. A point is a row of parameters, each scaled to run from 0
to 1 by `parameter_space.py`.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from baserate.analysis.stats.arrays import Floats, Indices
from baserate.analysis.stats.levenberg_marquardt import Descents, Residuals, descend, sum_of_squares
from baserate.support.errors import BaserateError

TABLE_STARTS, THOROUGH_STARTS, MAX_STARTS = 24, 200, 1000
# Each round is (steps, n): take that many steps, and then keep 1 in n of the original starts.
Rounds = Sequence[tuple[int, int]]
# screen(points, problem) returns the points, improved where that is cheap, and the cost of each.
Screen = Callable[[Floats, Indices], tuple[Floats, Floats]]

_ROUNDS: Rounds = ((2, 2), (3, 4), (3, 8))
_CANDIDATES = 4  # points that are screened, for each start and each parameter
_STRETCH = 1.1  # optima often lie on a bound, so candidates are spread past it and then clipped
_FINAL_STEPS = 100
# A jump sets one parameter to one of these values. The best few jumps get a few steps each.
_JUMP_TARGETS = np.array([0.02, 0.35, 0.65, 0.98])
_JUMP_ROUNDS, _JUMPS_KEPT, _STEPS_AFTER_JUMP = 3, 3, 3


def checked_starts(starts: int) -> int:
    if not 1 <= starts <= MAX_STARTS:
        raise BaserateError(f"--starts must be 1 to {MAX_STARTS:,}, not {starts}.")
    return starts


def search(
    residuals: Residuals,
    problems: int,
    default: Floats,
    starts: int,
    tolerance: float,
    screen: Screen | None = None,
) -> Descents:
    """The best fit that was found, with a row for each problem."""
    descents = choose_starts(residuals, problems, default, starts, screen)
    descents = drop_worse_starts(residuals, descents, starts, _ROUNDS, tolerance)
    return refine(residuals, descents, tolerance)


def choose_starts(
    residuals: Residuals, problems: int, default: Floats, starts: int, screen: Screen | None = None
) -> Descents:
    """For each problem, the model's defaults and the best of many evenly spread candidates."""
    kept = [np.tile(default, (problems, 1))]
    problem = np.arange(problems)
    if checked_starts(starts) > 1 and len(default):
        candidates = _quasi_random_points(_CANDIDATES * starts * len(default), len(default))
        for number in range(problems):
            this_problem = np.full(len(candidates), number)
            if screen:
                points, cost = screen(candidates, this_problem)
            else:
                points, cost = candidates, sum_of_squares(residuals(candidates, this_problem))
            kept.append(points[np.argsort(cost, kind="stable")[: starts - 1]])
        problem = np.append(problem, problem.repeat(starts - 1))
    return Descents.start(residuals, np.concatenate(kept), problem)


def drop_worse_starts(
    residuals: Residuals, descents: Descents, starts: int, rounds: Rounds, tolerance: float
) -> Descents:
    for steps, one_in in rounds:
        descend(residuals, descents, steps, tolerance)
        descents = descents.with_chaos_checked(residuals).best(max(1, starts // one_in))
    return descents


def refine(residuals: Residuals, descents: Descents, tolerance: float) -> Descents:
    """Descend until convergence. Then try a large jump in each parameter, to escape a plateau."""
    descend(residuals, descents, _FINAL_STEPS, tolerance, avoid_chaos=True)
    best = descents.best(1)
    size = best.points.shape[1]
    moved = np.eye(size, dtype=bool).repeat(len(_JUMP_TARGETS), 0)
    targets = np.tile(_JUMP_TARGETS, size)
    origins = best.rows((best.cost > tolerance) | best.chaotic)
    for _ in range(_JUMP_ROUNDS if size else 0):
        if not len(origins.problem):
            break
        points = np.where(moved, targets[:, None], origins.points[:, None]).reshape(-1, size)
        jumps = Descents.start(residuals, points, origins.problem.repeat(len(moved)))
        # A jump that leaves the cost as it was is still on the plateau.
        jumps = jumps.rows(np.abs(jumps.cost - origins.cost.repeat(len(moved))) > 5 * tolerance)
        jumps = jumps.best(_JUMPS_KEPT)
        descend(residuals, jumps, _STEPS_AFTER_JUMP, tolerance)
        jumps = jumps.with_chaos_checked(residuals).best(1)
        to_beat = np.where(best.chaotic, np.inf, best.cost - tolerance)
        jumps = jumps.rows(jumps.cost < to_beat[jumps.problem])
        descend(residuals, jumps, _FINAL_STEPS, tolerance, avoid_chaos=True)
        best = best.joined(jumps).best(1)
        # A problem that did not improve would only make the same jumps again.
        origins = jumps.rows(jumps.cost > tolerance)
    return best


@cache
def _quasi_random_points(n: int, size: int) -> Floats:
    """Roberts' R sequence. Importing scipy.stats.qmc would add half a second to every fit."""
    ratio = 2.0
    for _ in range(60):  # converges on the root of x^(size + 1) = x + 1
        ratio = (1 + ratio) ** (1 / (size + 1))
    points = (0.5 + np.arange(n)[:, None] / ratio ** np.arange(1, size + 1)) % 1
    return np.asarray((0.5 + (points - 0.5) * _STRETCH).clip(0, 1))
