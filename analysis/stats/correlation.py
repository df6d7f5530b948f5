"""Rank correlation between two scores of the same participants."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from baserate.analysis.stats.arrays import Floats, varies
from baserate.analysis.stats.estimates import Estimate, too_few
from baserate.analysis.stats.intervals import (
    t_p,
    z_critical,
)


def correlation(x: ArrayLike, y: ArrayLike, *, alpha: float = 0.05) -> Estimate:
    """Spearman's rho (-1 to 1) over complete pairs, tested against 0 by the t approximation.

    The interval is Fisher's z with Bonett and Wright's variance, (1 + rho^2 / 2) / (n - 3).
    There is no Bayes factor.
    """
    pairs = np.array([x, y], dtype=float)
    first, second = pairs[:, np.isfinite(pairs).all(axis=0)]
    n = first.size
    result = Estimate(n, null=0.0)
    if n < 4:
        return replace(result, why_not=too_few(n) if n < 2 else "fewer than four participants")
    if not (varies(first) and varies(second)):
        return replace(result, why_not="everyone has the same value")
    rho = float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])
    if abs(rho) > 1 - 1e-14:
        perfect = math.copysign(1, rho)
        return replace(result, estimate=perfect, why_not="one order fixes the other exactly")
    margin = z_critical(alpha) * math.sqrt((1 + rho**2 / 2) / (n - 3))
    low, high = math.tanh(math.atanh(rho) - margin), math.tanh(math.atanh(rho) + margin)
    t = rho * math.sqrt((n - 2) / (1 - rho**2))
    return replace(
        result,
        estimate=rho,
        ci_low=low,
        ci_high=high,
        statistic=t,
        df=float(n - 2),
        p=t_p(t, n - 2),
        effect_size=rho,
        effect_low=low,
        effect_high=high,
        test="Spearman's rank correlation",
        effect_name="Spearman's rho",
    )


def _ranks(x: Floats) -> Floats:
    # Unlike in SciPy, scores that differ only by rounding error are tied. Otherwise rho would
    # depend on the order of the rows from which the scores were summed.
    order = np.argsort(x)
    steps = np.diff(x[order], prepend=x[order[0]]) > 1e-10 * max(np.abs(x).max(), 1)
    levels = steps.cumsum()[np.argsort(order)]
    _, group, ties = np.unique(levels, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(ties) - (ties - 1) / 2)[group], dtype=float)
