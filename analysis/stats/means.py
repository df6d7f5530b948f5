"""Tests of one mean, and of the difference between two.

Each value is one participant's score, and NaN marks a participant who has none. Effect sizes and
Bayes factors take most of a t test's time, and `effects=False` leaves them out.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from baserate.analysis.stats.arrays import Floats, finite_values, mean_of, varies
from baserate.analysis.stats.bayes_factors import BF_CAP, UNIFORM_PRIOR, capped, jzs, log_marginal
from baserate.analysis.stats.estimates import Estimate, too_few
from baserate.analysis.stats.intervals import (
    Bounds,
    Gaffke,
    Interval,
    inverted_z,
    limits_for,
    mover,
    t_critical,
    t_p,
    z_p,
)
from baserate.analysis.stats.noncentral import noncentrality_interval

GAFFKE = "Gaffke's test"
MOVER = "MOVER test"
D_Z = "Cohen's d_z"


def one_sample(
    values: ArrayLike,
    null: float,
    bounds: Bounds | None = None,
    *,
    alpha: float = 0.05,
    bf_scale: float = 0.707,
    effects: bool = True,
) -> Estimate:
    """Student's t test of the hypothesis that the mean is `null`.

    The effect is Cohen's d (any real number) with its noncentral-t interval. The Bayes factor
    is JZS: a Cauchy prior of scale `bf_scale` on d. Near a bound of the scale the test is Gaffke's,
    and d has no interval and no Bayes factor, since both assume normal scores. For identical
    values, Gaffke's test is an exact sign test.
    """
    x = finite_values(values)
    n, mean = x.size, mean_of(x)
    if n < 2:
        return Estimate(n, mean, null=float(null), why_not=too_few(n))
    if not (bounds or varies(x)):
        why_not = "everyone has the same value"
        return Estimate(n, mean, null=float(null), why_not=why_not, uniform=True)
    limits = limits_for(x, bounds)
    result = Estimate(n, *limits.interval(alpha), float(null))
    if bounds and isinstance(limits, Gaffke) and not varies(x):
        return _sign_test(replace(result, uniform=True), bounds)
    d = (mean - null) / float(x.std(ddof=1))
    if isinstance(limits, Gaffke):
        return replace(
            result, p=limits.p(null), effect_size=d, test=GAFFKE, effect_name="Cohen's d"
        )
    t = d * math.sqrt(n)
    result = replace(
        result, statistic=t, df=float(n - 1), p=t_p(t, n - 1), test="one-sample t test"
    )
    if not effects:
        return result
    nc_low, nc_high = noncentrality_interval(t, n - 1, alpha)
    return replace(
        result,
        effect_size=d,
        effect_low=nc_low / math.sqrt(n),
        effect_high=nc_high / math.sqrt(n),
        bf10=jzs(t, n, n - 1, bf_scale),
        effect_name="Cohen's d",
        bf_prior=f"JZS, Cauchy scale {bf_scale:g}",
    )


def two_sample(
    a: ArrayLike,
    b: ArrayLike,
    null: float = 0,
    bounds: Bounds | None = None,
    *,
    alpha: float = 0.05,
    bf_scale: float = 0.707,
    effects: bool = True,
) -> Estimate:
    """Welch's t test of the hypothesis that the means of two groups, a - b, differ by `null`.

    Nothing pools the variances. The effect is Hedges' g* (any real number; Delacre et al., 2021),
    in units of the root of the mean of the two variances. Its noncentral-t interval and the JZS
    Bayes factor (a Cauchy prior of scale `bf_scale` on the effect) come from Welch's t and df.

    If either mean is near a bound of the scale, the interval is MOVER's and the test inverts it.
    Then g* has no interval and no Bayes factor, since both assume normal scores.
    """
    x, y = finite_values(a), finite_values(b)
    difference = mean_of(x) - mean_of(y)
    result = Estimate(x.size + y.size, difference, null=float(null))
    if (smaller := min(x.size, y.size)) < 2:
        return replace(result, why_not=f"{too_few(smaller)} in a group")
    if not (varies(x) or varies(y)):
        result = replace(result, uniform=True)
        if bounds is None:
            return replace(result, why_not="everyone in a group has the same value")

    sizes = np.array([x.size, y.size])
    variances = np.array([x.var(ddof=1), y.var(ddof=1)])
    if effects and not result.uniform:
        g = (difference - null) * _hedges_factor(variances, sizes)
        result = replace(result, effect_size=g, effect_name="Hedges' g*")
    first, second = limits_for(x, bounds), limits_for(y, bounds)
    if isinstance(first, Gaffke) or isinstance(second, Gaffke):

        def interval(level: float) -> Interval:
            return mover(first.interval(level), second.interval(level))

        _, low, high = interval(alpha)
        p = z_p(inverted_z(interval, null, alpha))
        return replace(result, ci_low=low, ci_high=high, p=p, test=MOVER)

    error = math.sqrt((variances / sizes).sum())
    t, df = (difference - null) / error, _satterthwaite(variances / sizes, sizes)
    margin = t_critical(df, alpha) * error
    result = replace(
        result,
        ci_low=difference - margin,
        ci_high=difference + margin,
        statistic=t,
        df=df,
        p=t_p(t, df),
        test="Welch's t test",
    )
    if not effects:
        return result
    nc_low, nc_high = noncentrality_interval(t, df, alpha)
    to_g = error * _hedges_factor(variances, sizes)
    return replace(
        result,
        effect_low=nc_low * to_g,
        effect_high=nc_high * to_g,
        bf10=jzs(t, float(variances.mean()) / error**2, df, bf_scale),
        bf_prior=f"JZS, Cauchy scale {bf_scale:g}",
    )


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
    the t interval, and the test inverts it. If everyone has the same difference on a bounded scale,
    the test is a sign test.
    """
    differences = first - second
    if bounds and differences.size > 1 and not varies(differences):
        span = bounds[1] - bounds[0]
        return one_sample(differences, null, (-span, span), alpha=alpha)
    result = one_sample(differences, null, alpha=alpha, bf_scale=bf_scale, effects=effects)
    if result.why_not:
        return result
    result = replace(result, test="paired t test", effect_name=D_Z if effects else "")
    a, b = limits_for(first, bounds), limits_for(second, bounds)
    if not (isinstance(a, Gaffke) or isinstance(b, Gaffke)):
        return result
    r = float(np.corrcoef(first, second)[0, 1]) if varies(first) and varies(second) else 0.0
    by_t = limits_for(differences, None)

    def interval(level: float) -> Interval:
        # With a high r, MOVER's interval can be too narrow, because its two terms nearly cancel.
        difference, low, high = mover(a.interval(level), b.interval(level), r)
        _, t_low, t_high = by_t.interval(level)
        return difference, min(low, t_low), max(high, t_high)

    return Estimate(
        result.n,
        *interval(alpha),
        null,
        p=z_p(inverted_z(interval, null, alpha)),
        effect_size=result.effect_size,
        test=f"paired {MOVER}",
        effect_name=result.effect_name,
    )


def _sign_test(result: Estimate, bounds: Bounds) -> Estimate:
    """The exact test for n identical values, which inverts the interval of `mean_interval`.

    `chance` is the largest share of people who could give this value if the mean were the null.
    For a value at a bound and a null midway it is 1/2: the textbook sign test. Elsewhere 1/2
    would test the median, and reject a true mean far too often.
    """
    n, value, null = result.n, result.estimate, result.null
    if math.isclose(value, null, abs_tol=1e-12):
        return replace(result, statistic=0.0, p=1.0, test="exact sign test")
    far_bound = bounds[0] if value > null else bounds[1]
    chance = max((null - far_bound) / (value - far_bound), 0.0)
    return replace(
        result,
        statistic=float(n if value > null else 0),
        p=min(2 * chance**n, 1.0),
        bf10=capped(log_marginal(n, n) - n * math.log(chance)) if chance else BF_CAP,
        test="exact sign test" if math.isclose(chance, 0.5) else "generalised exact sign test",
        bf_prior=UNIFORM_PRIOR,
    )


def _satterthwaite(terms: Floats, sizes: ArrayLike) -> float:
    """The degrees of freedom of a sum of terms, each a multiple of one group's variance."""
    return float(1 / ((terms / terms.sum()) ** 2 / np.subtract(sizes, 1)).sum())


def _hedges_factor(variances: Floats, sizes: ArrayLike) -> float:
    """The factor that turns a difference into g*, with Hedges' correction for small samples."""
    df = _satterthwaite(variances, sizes)
    correction = float(special.poch((df - 1) / 2, 0.5)) / math.sqrt(df / 2)
    return correction / math.sqrt(variances.mean())
