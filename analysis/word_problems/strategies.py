"""The ways in which people answer a word problem, and when an answer counts as one of them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Each takes the prior b, the hit rate h and the false-alarm rate f, as numbers or arrays.
STRATEGIES: dict[str, Callable[[Any, Any, Any], Any]] = {
    "Bayes": lambda b, h, f: b * h / (b * h + (1 - b) * f),
    "hit rate": lambda b, h, f: h,
    "false-alarm complement": lambda b, h, f: 1 - f,
    "likelihood subtraction": lambda b, h, f: h - f,
    "equal priors": lambda b, h, f: h / (h + f),
    "base rate only": lambda b, h, f: b,
    "joint occurrence": lambda b, h, f: b * h,
    "evidence only": lambda b, h, f: b * h + (1 - b) * f,
    "pre-Bayes": lambda b, h, f: b / (b * h + (1 - b) * f),
}
# These make no use of b.
NEGLECTING = ("hit rate", "false-alarm complement", "likelihood subtraction", "equal priors")
UNCLASSIFIED = "unclassified"
TIE = " | "

DEFAULT_POINTS = 1.0
ODDS_FACTOR = 1.5
_FLOAT_ERROR = 1e-9


def predictions(prior: ArrayLike, hit_rate: ArrayLike, false_alarm_rate: ArrayLike) -> Any:
    """Each strategy's answer, along the last axis. NaN where it has none."""
    rates = np.broadcast_arrays(
        *(np.asarray(r, float) for r in (prior, hit_rate, false_alarm_rate))
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        answers = np.stack([strategy(*rates) for strategy in STRATEGIES.values()], axis=-1)
    return np.where(np.isfinite(answers), answers, np.nan)


def matches(estimate: Any, target: Any, tolerance: float | None = None) -> NDArray[np.bool_]:
    """Whether an estimate lies within `tolerance` percentage points of a target.

    The default rule is 1 point and also a factor of 1.5 in odds, since near 0 and 1 a point is a
    lot: 1% is no right answer where the key is 0.03%.
    """
    points = DEFAULT_POINTS if tolerance is None else tolerance
    close: NDArray[np.bool_] = np.abs(estimate - target) <= points / 100 + _FLOAT_ERROR
    if tolerance is None:
        # The odds, multiplied out so that 0 and 1 need no special case.
        above, below = estimate * (1 - target), target * (1 - estimate)
        limit = ODDS_FACTOR * (1 + _FLOAT_ERROR)
        close &= np.maximum(above, below) <= limit * np.minimum(above, below) + 1e-15
    return close
