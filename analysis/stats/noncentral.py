"""The noncentral t interval, from which those of standardised effects come."""

import math

import numpy as np
from scipy import special

from baserate.analysis.stats.roots import root


def noncentrality_interval(t: float, df: float, alpha: float) -> tuple[float, float]:
    """The noncentralities under which t lies at either alpha/2 tail.

    They are quantiles of t * S + Z, with S^2 a chi-squared over its df and Z standard normal.
    SciPy's own noncentral t gives NaN far from 0 in some releases, so this sums over the
    narrower of the two terms, against which the other's distribution function is smooth.
    """
    if t < 0:
        low, high = noncentrality_interval(-t, df, alpha)
        return -high, -low
    z = np.linspace(-7, 7, 141)
    weights = np.exp(-(z**2) / 2)
    weights /= weights.sum()
    scaled = t * np.sqrt(special.chdtri(df, special.ndtr(-z)) / df)
    noise_dominates = t < 8 * math.sqrt(df)

    def share_below(nc: float) -> float:
        if noise_dominates:
            return float(weights @ special.ndtr(nc - scaled))
        return float(weights @ special.chdtr(df, df * (np.maximum(nc - z, 0) / t) ** 2))

    def quantile(level: float) -> float:
        return root(lambda nc: share_below(nc) - level, scaled[0] - 7, scaled[-1] + 7)

    return quantile(alpha / 2), quantile(1 - alpha / 2)
