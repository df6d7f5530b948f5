"""Tests of the difference between two conditions that the same people were in."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import special

from baserate.analysis.stats.bayes_factors import capped, log_marginal
from baserate.analysis.stats.estimates import MOVER, UNIFORM_PRIOR, Estimate, one_sample
from baserate.analysis.stats.intervals import (
    Bounds,
    Floats,
    Gaffke,
    Interval,
    inverted_z,
    limits_for,
    mover,
    varies,
    z_p,
)
from baserate.analysis.stats.roots import root

MCNEMAR = "exact McNemar test"
D_Z = "Cohen's d_z"
# Gauss-Legendre quadrature over probabilities from 0 to 1.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(96)
_NODES, _WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2


def paired_means(
    first: Floats,
    second: Floats,
    null: float = 0,
    bounds: Bounds | None = None,
    *,
    alpha: float = 0.05,
    bf_scale: float = 0.707,
    effects: bool = True,
) -> Estimate:
    """The paired t test of first - second, for complete pairs. The effect is Cohen's d_z.

    If either mean is near a bound of the scale, the interval is MOVER's wherever that is wider than
    t's, and the test inverts it. Identical differences on a bounded scale get a sign test.
    """
    differences = first - second
    if bounds and differences.size > 1 and not varies(differences):
        span = bounds[1] - bounds[0]
        return one_sample(differences, null, (-span, span), alpha=alpha)
    found = one_sample(differences, null, alpha=alpha, bf_scale=bf_scale, effects=effects)
    if found.why_not:
        return found
    found = replace(found, test="paired t test", effect_name=D_Z if effects else "")
    a, b = limits_for(first, bounds), limits_for(second, bounds)
    if not (isinstance(a, Gaffke) or isinstance(b, Gaffke)):
        return found
    r = float(np.corrcoef(first, second)[0, 1]) if varies(first) and varies(second) else 0.0
    by_t = limits_for(differences, None)

    def interval(level: float) -> Interval:
        # With a high r, MOVER's terms can cancel by chance, since only one may be a t limit.
        difference, low, high = mover(a.interval(level), b.interval(level), r)
        _, t_low, t_high = by_t.interval(level)
        return difference, min(low, t_low), max(high, t_high)

    return Estimate(
        found.n,
        *interval(alpha),
        null,
        p=z_p(inverted_z(interval, null, alpha)),
        effect_size=found.effect_size,
        test=f"paired {MOVER}",
        effect_name=found.effect_name,
    )


@lru_cache(maxsize=4096)  # resampling meets the same counts again and again
def mcnemar(gained: int, lost: int, n: int, null: float = 0, *, alpha: float = 0.05) -> Estimate:
    """The difference in the share right between two conditions that n people were in.

    `gained` people were right in the first condition alone, and `lost` in the second alone.
    The interval is Fay and Lumbard's (2021), and the test that inverts it is, against 0, McNemar's
    exact test. `statistic` is `gained`. The effect is Cohen's g: the share of those who changed
    who gained, less one half. The Bayes factor gives that share a uniform prior.
    """
    if n == 0:
        return Estimate(0, null=null, why_not="no participants")
    below, above = _LowerLimit(gained, lost, n), _LowerLimit(lost, gained, n)

    def quantile(limit: _LowerLimit) -> float:
        if limit.chance_up_to(-1) >= alpha / 2:
            return -1.0
        return root(lambda value: limit.chance_up_to(value) - alpha / 2, -1, 1)

    found = Estimate(
        n,
        (gained - lost) / n,
        quantile(below),
        -quantile(above),
        null,
        statistic=float(gained),
        p=min(2 * below.chance_up_to(null), 2 * above.chance_up_to(-null), 1.0),
        test=MCNEMAR,
    )
    changed = gained + lost
    if null or not changed:
        return found
    _, low, high = Gaffke(np.repeat([1.0, 0.0], [gained, lost]), (0, 1)).interval(alpha)
    return replace(
        found,
        effect_size=gained / changed - 0.5,
        effect_low=low - 0.5,
        effect_high=high - 0.5,
        bf10=capped(log_marginal(gained, changed) + changed * math.log(2)),
        effect_name="Cohen's g",
        bf_prior=UNIFORM_PRIOR,
    )


class _LowerLimit:
    """The distribution whose quantile is Fay and Lumbard's lower limit.

    The difference is T (2B - 1), where T is the share who change and B the share of those who gain.
    B has its lower Clopper-Pearson distribution. T has its lower one where the difference is
    positive, and its upper one where it is negative.
    """

    def __init__(self, gained: int, lost: int, n: int) -> None:
        changed = gained + lost
        self._gained, self._lost, self._stayed = gained, lost, n - changed
        self._few = _beta_quantiles(changed, self._stayed + 1)
        self._many = _beta_quantiles(changed + 1, self._stayed)

    def chance_up_to(self, difference: float) -> float:
        if not self._gained:  # B is 0, so the difference is -T
            if difference >= 0 or not self._stayed:
                return 1.0
            return float(special.betainc(self._stayed, self._lost + 1, max(1 + difference, 0)))
        if difference == 0:  # only B sets the sign, which makes this McNemar's binomial tail
            return float(special.betainc(self._gained, self._lost + 1, 0.5))
        changing = self._few if difference > 0 else self._many
        share = ((1 + difference / changing) / 2).clip(0, 1)
        return float(_WEIGHTS @ special.betainc(self._gained, self._lost + 1, share))


def _beta_quantiles(a: int, b: int) -> Floats:
    """At the quadrature's nodes. A shape of 0 puts everything at 0 or 1."""
    if not (a and b):
        return np.full(_NODES.size, float(a > 0))
    return np.asarray(special.betaincinv(a, b, _NODES))
