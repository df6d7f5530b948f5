"""Looks for each problem's lowest point: many starts, of which the better ones go on."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from baserate.analysis.fitting.levenberg_marquardt import Descents, Residuals, cost_of, descend
from baserate.support.errors import BaserateError

STARTS, THOROUGH_STARTS, MAX_STARTS = 24, 200, 1000
Rounds = Sequence[tuple[int, int]]  # so many steps, after which one start in so many goes on
# screen(points, who): the points, bettered where that is cheap, and costs by which to rank them.
Screen = Callable[[Any, Any], tuple[Any, Any]]

_ROUNDS: Rounds = ((2, 2), (3, 4), (3, 8))
_SCREENED = 4  # points looked at, for each start and parameter
_OVERHANG = 1.1  # optima often lie on a bound, so some of those points do too
_LAST_STEPS = 100
_HOPS, _HOPPERS, _HOP_STEPS = 3, 3, 3
_LANDINGS = np.array([0.02, 0.35, 0.65, 0.98])


def checked_starts(starts: int) -> int:
    if not 1 <= starts <= MAX_STARTS:
        raise BaserateError(f"--starts must be 1 to {MAX_STARTS:,}, not {starts}.")
    return starts


def search(
    residuals: Residuals,
    problems: int,
    default: Any,
    starts: int,
    tolerance: float,
    screen: Screen | None = None,
) -> Descents:
    """A row for each problem."""
    descents = promising(residuals, problems, default, starts, screen)
    return finish(residuals, race(residuals, descents, starts, _ROUNDS, tolerance), tolerance)


def promising(
    residuals: Residuals, problems: int, default: Any, starts: int, screen: Screen | None = None
) -> Descents:
    """For each problem, the model's defaults and the best of many other points."""
    kept = [np.tile(default, (problems, 1))]
    who = np.arange(problems)
    if checked_starts(starts) > 1 and len(default):
        points = _scattered(_SCREENED * starts * len(default), len(default))
        for problem in range(problems):
            own = np.full(len(points), problem)
            found, cost = (
                screen(points, own) if screen else (points, cost_of(residuals(points, own)))
            )
            kept.append(found[np.argsort(cost, kind="stable")[: starts - 1]])
        who = np.append(who, who.repeat(starts - 1))
    return Descents.at(residuals, np.concatenate(kept), who)


def race(
    residuals: Residuals, descents: Descents, starts: int, rounds: Rounds, tolerance: float
) -> Descents:
    for steps, one_in in rounds:
        descend(residuals, descents, steps, tolerance)
        descents = descents.checked(residuals).best(max(1, starts // one_in))
    return descents


def finish(residuals: Residuals, descents: Descents, tolerance: float) -> Descents:
    """Go all the way down. Then move one parameter far, which gets a fit off a plateau."""
    descend(residuals, descents, _LAST_STEPS, tolerance, wary=True)
    best = descents.best(1)
    size = best.points.shape[1]
    moved, landings = np.eye(size, dtype=bool).repeat(len(_LANDINGS), 0), np.tile(_LANDINGS, size)
    unsettled = best.rows((best.cost > tolerance) | best.chaotic)
    for _ in range(_HOPS if size else 0):
        if not len(unsettled.who):
            break
        points = np.where(moved, landings[:, None], unsettled.points[:, None]).reshape(-1, size)
        hop = Descents.at(residuals, points, unsettled.who.repeat(len(moved)))
        # A move that changes nothing is still on the plateau.
        hop = hop.rows(np.abs(hop.cost - unsettled.cost.repeat(len(moved))) > 5 * tolerance)
        hop = hop.best(_HOPPERS)
        descend(residuals, hop, _HOP_STEPS, tolerance)
        hop = hop.checked(residuals).best(1)
        to_beat = np.where(best.chaotic, np.inf, best.cost - tolerance)
        hop = hop.rows(hop.cost < to_beat[hop.who])
        descend(residuals, hop, _LAST_STEPS, tolerance, wary=True)
        best = best.beside(hop).best(1)
        unsettled = hop.rows(
            hop.cost > tolerance
        )  # the others would only make the same moves again
    return best


@cache
def _scattered(n: int, size: int) -> Any:
    """Points spread evenly over the unit cube, always the same: Roberts' R sequence."""
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / (size + 1))
    points = (0.5 + np.arange(n)[:, None] / ratio ** np.arange(1, size + 1)) % 1
    return (0.5 + (points - 0.5) * _OVERHANG).clip(0, 1)
