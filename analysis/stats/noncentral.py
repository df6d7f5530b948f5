"""The noncentral t interval, from which the intervals of Cohen's d and Hedges' g* come."""

import math

import numpy as np
from scipy import special

from baserate.analysis.stats.roots import root


def noncentrality_interval(t: float, df: float, alpha: float) -> tuple[float, float]:
    """The confidence interval for the noncentrality parameter, given an observed t.

    Its limits are quantiles of t * S + Z, where S^2 is a chi-squared variable divided by its df and
    Z is standard normal. SciPy's noncentral t gives NaN far from 0 in some releases, so the
    distribution is integrated here. The sum runs over the narrower of the two terms, because the
    other's distribution function is smooth on that grid.
    """
    if t < 0:
        low, high = noncentrality_interval(-t, df, alpha)
        return -high, -low
    z = np.linspace(-7, 7, 141)
    weights = np.exp(-(z**2) / 2)
    weights /= weights.sum()
    scaled = t * np.sqrt(special.chdtri(df, special.ndtr(-z)) / df)
    sum_over_s = t < 8 * math.sqrt(df)

    def cdf(nc: float) -> float:
        if sum_over_s:
            return float(weights @ special.ndtr(nc - scaled))
        return float(weights @ special.chdtr(df, df * (np.maximum(nc - z, 0) / t) ** 2))

    def quantile(level: float) -> float:
        return root(lambda nc: cdf(nc) - level, scaled[0] - 7, scaled[-1] + 7)

    return quantile(alpha / 2), quantile(1 - alpha / 2)
