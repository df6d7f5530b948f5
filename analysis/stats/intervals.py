"""Confidence intervals for a mean, a median, a share and a difference, at any level.

A mean usually gets Student's t interval. That fails near the floor or ceiling of a scale. If most
people score almost nothing and a few score almost everything, a small sample often has none of the
high scorers, and then looks far more precise than it is. Such samples get Gaffke's interval.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from baserate.analysis.stats.arrays import Floats, finite_values, mean_of, varies
from baserate.analysis.stats.roots import root

Bounds = tuple[float, float]
Interval = tuple[float, float, float]  # an estimate and its lower and upper limit

# A mean is near a bound if it is within this share of the scale, or this many SDs, of it.
NEAR_SHARE, NEAR_SDS = 0.1, 0.8
# With this many successes and as many failures, the normal approximation holds for a share.
ENOUGH_SUCCESSES = 15
_MAX_Z = 12.0  # so an inverted interval gives no p below 4e-33


def t_critical(df: float, alpha: float) -> float:
    return -float(special.stdtrit(df, alpha / 2))


def z_critical(alpha: float) -> float:
    return -float(special.ndtri(alpha / 2))


def z_p(z: float) -> float:
    """The two-sided p value of a z statistic."""
    return float(2 * special.ndtr(-abs(z)))


def t_p(t: float, df: float) -> float:
    """The two-sided p value of a t statistic."""
    return float(2 * special.stdtr(df, -abs(t)))


def mean_interval(
    values: ArrayLike, bounds: Bounds | None = None, *, alpha: float = 0.05
) -> Interval:
    """The mean and its interval: Student's, or Gaffke's near a bound of the scale.

    The limits are NaN with fewer than two values, and for identical values with no bounds.
    """
    x = finite_values(values)
    if x.size < 2 or not (bounds or varies(x)):
        return mean_of(x), math.nan, math.nan
    return limits_for(x, bounds).interval(alpha)


def median_interval(values: Floats, alpha: float) -> Interval:
    """The median, with the distribution-free interval between two order statistics."""
    ordered, n = np.sort(values), len(values)
    rank = int((special.bdtr(np.arange(n), n, 0.5) <= alpha / 2).sum())
    low, high = (ordered[rank - 1], ordered[-rank]) if rank else (math.nan, math.nan)
    return float(np.median(ordered)), low, high


@dataclass(frozen=True)
class Student:
    """Student's t limits for a mean, clipped to the bounds of the scale."""

    n: int
    mean: float
    sd: float
    bounds: Bounds

    def interval(self, alpha: float) -> Interval:
        margin = t_critical(self.n - 1, alpha) * self.sd / math.sqrt(self.n)
        floor, ceiling = self.bounds
        return self.mean, max(self.mean - margin, floor), min(self.mean + margin, ceiling)


class Gaffke:
    """Gaffke's (2005) limits for the mean of bounded scores, which assume no distribution.

    They are Clopper and Pearson's where every score is at one bound or the other.
    """

    def __init__(self, x: Floats, bounds: Bounds) -> None:
        self.mean = mean_of(x)
        # The lower limit is the upper limit of the mirrored scores.
        self._upper, self._mirrored = _UpperLimit(x, bounds[1]), _UpperLimit(-x, -bounds[0])

    def interval(self, alpha: float) -> Interval:
        low, high = (
            0.0 - self._mirrored.exceeded_with(alpha / 2),
            self._upper.exceeded_with(alpha / 2),
        )
        return self.mean, min(low, self.mean), max(high, self.mean)

    def p(self, null: float) -> float:
        """The two-sided level at which the interval just reaches `null`."""
        if math.isclose(self.mean, null, abs_tol=1e-12):
            return 1.0
        limit, value = (self._upper, null) if null > self.mean else (self._mirrored, -null)
        return min(2 * limit.chance_above(value), 1.0)


class _UpperLimit:
    """The mean of the scores and one more at the ceiling, under uniform Dirichlet weights.

    Gaffke's upper limit is a quantile of this mean. Its distribution is taken as the beta with the
    same range, mean and variance, which is exact for identical scores and for right-or-wrong ones.
    """

    def __init__(self, x: Floats, ceiling: float) -> None:
        self._ceiling, self._span = ceiling, ceiling - float(x.min())
        self._shape = (1.0, 1.0)
        if self._span > 1e-12:
            shortfalls = np.append((ceiling - x) / self._span, 0)
            mean = float(shortfalls.mean())
            size = mean * (1 - mean) * (x.size + 2) / float(shortfalls.var()) - 1
            self._shape = mean * size, (1 - mean) * size

    def exceeded_with(self, chance: float) -> float:
        return self._ceiling - self._span * float(special.betaincinv(*self._shape, chance))

    def chance_above(self, value: float) -> float:
        if value >= self._ceiling:
            return 0.0
        shortfall = (self._ceiling - value) / max(self._span, self._ceiling - value)
        return float(special.betainc(*self._shape, shortfall))


def limits_for(x: Floats, bounds: Bounds | None) -> Student | Gaffke:
    """Student's limits, or Gaffke's if the mean is near a bound or all the scores are equal."""
    mean, sd = mean_of(x), float(x.std(ddof=1))
    if bounds is None:
        return Student(x.size, mean, sd, (-math.inf, math.inf))
    floor, ceiling = bounds
    if x.min() < floor - 1e-9 or x.max() > ceiling + 1e-9:
        raise ValueError(f"Values from {x.min()} to {x.max()} do not lie within {bounds}.")
    # Rounded, so that a mean of .9 is as near to the ceiling as .1 is to the floor.
    distance, span = round(min(mean - floor, ceiling - mean), 12), ceiling - floor
    near = distance < max(NEAR_SHARE * span, NEAR_SDS * sd)
    if (near and x.size * distance / span < ENOUGH_SUCCESSES) or not varies(x):
        return Gaffke(x.clip(floor, ceiling), bounds)
    return Student(x.size, mean, sd, bounds)


def wilson_interval(k: int, n: int, alpha: float) -> Interval:
    z = z_critical(alpha)
    centre = (k + z * z / 2) / (n + z * z)
    margin = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return k / n, 0.0 if k == 0 else centre - margin, 1.0 if k == n else centre + margin


def mover(first: Interval, second: Interval, r: float = 0) -> Interval:
    """The interval of a difference from those of its two terms, which are correlated by `r`.

    This is Zou and Donner's (2008) method of variance estimates recovery (MOVER). With Wilson's
    intervals and no correlation it is Newcombe's (1998).
    """

    def combined(u: float, v: float) -> float:
        return math.sqrt(max(u * u + v * v - 2 * r * u * v, 0))

    (a, a_low, a_high), (b, b_low, b_high) = first, second
    down, up = combined(a - a_low, b_high - b), combined(a_high - a, b - b_low)
    return a - b, a - b - down, a - b + up


def inverted_z(interval: Callable[[float], Interval], null: float, alpha: float) -> float:
    """The z statistic of the test that rejects exactly when `interval` excludes `null`.

    It is the critical value at which the interval just reaches `null`, signed like the effect.
    `interval` takes an alpha.
    """
    estimate = interval(alpha)[0]
    if math.isclose(estimate, null, abs_tol=1e-12):
        return 0.0

    def gap_to_null(z: float) -> float:
        _, low, high = interval(z_p(z))
        return low - null if estimate > null else null - high

    # The search starts at the critical value, so rounding cannot make test and interval disagree.
    critical = z_critical(alpha)
    significant = gap_to_null(critical) > 0
    end = _MAX_Z if significant else 0.0
    if (gap_to_null(end) > 0) != significant:
        end = root(gap_to_null, critical, end)
    return math.copysign(end, estimate - null)
