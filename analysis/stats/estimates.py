"""Estimates, intervals and tests over participants.

Each value is one participant's; NaN marks one who has none and is left out of `n`. Tests are
two-sided and intervals cover 1 - alpha. A sample too small or too uniform to test gives an
`Estimate` that says why, never an exception. Effect sizes and Bayes factors take most of a t
test's time, and `effects=False` leaves them out.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from baserate.analysis.stats.bayes_factors import BF_CAP, capped, jzs, log_marginal
from baserate.analysis.stats.intervals import (
    Bounds,
    Floats,
    Gaffke,
    Interval,
    inverted_z,
    limits_for,
    mean_of,
    mover,
    t_critical,
    varies,
    wilson_interval,
    z_critical,
    z_p,
)
from baserate.analysis.stats.noncentral import noncentrality_interval

NAN = math.nan
UNIFORM_PRIOR = "uniform Beta(1, 1)"
GAFFKE = "Gaffke's test"
MOVER = "MOVER test"


@dataclass(frozen=True)
class Estimate:
    """A quantity with its interval, its test against `null` and a standardised effect.

    Numbers that do not apply or cannot be estimated are NaN. `why_not` is empty exactly when
    both the interval and `p` are there. `bf10` above 1 speaks against the null, under the prior
    that `bf_prior` names, and stops at `BF_CAP`. `uniform` says that several people, or those of
    each group, all had one value. `n_left_out` counts the people who had a score that the test
    could not use, such as those with only one of a pair.
    """

    n: int
    estimate: float = NAN
    ci_low: float = NAN
    ci_high: float = NAN
    null: float = NAN
    statistic: float = NAN
    df: float = NAN
    p: float = NAN
    effect_size: float = NAN
    effect_low: float = NAN
    effect_high: float = NAN
    bf10: float = NAN
    test: str = ""
    effect_name: str = ""
    why_not: str = ""
    bf_prior: str = ""
    uniform: bool = False
    paired: bool = False
    n_left_out: int = 0


def mean_interval(
    values: ArrayLike, bounds: Bounds | None = None, *, alpha: float = 0.05
) -> tuple[float, float, float]:
    """The mean and its interval: t's, or Gaffke's near a bound of the scale (see `intervals`).

    The limits are NaN with fewer than two values, and for identical values with no bounds.
    """
    x = _present(values)
    if x.size < 2 or not (bounds or varies(x)):
        return mean_of(x), NAN, NAN
    return limits_for(x, bounds).interval(alpha)


def wilson(k: int, n: int, *, alpha: float = 0.05) -> tuple[float, float]:
    """Wilson's score interval for k of n, inside [0, 1]. NaN when n is 0."""
    _check_count(k, n)
    return wilson_interval(k, n, alpha)[1:] if n else (NAN, NAN)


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
    x = _present(values)
    n, mean = x.size, mean_of(x)
    if n < 2:
        return Estimate(n, mean, null=float(null), why_not=_too_few(n))
    if not (bounds or varies(x)):
        why_not = "everyone has the same value"
        return Estimate(n, mean, null=float(null), why_not=why_not, uniform=True)
    limits = limits_for(x, bounds)
    found = Estimate(n, *limits.interval(alpha), float(null))
    if bounds and isinstance(limits, Gaffke) and not varies(x):
        return _sign_test(replace(found, uniform=True), bounds)
    d = (mean - null) / float(x.std(ddof=1))
    if isinstance(limits, Gaffke):
        return replace(found, p=limits.p(null), effect_size=d, test=GAFFKE, effect_name="Cohen's d")
    t = d * math.sqrt(n)
    found = replace(found, statistic=t, df=float(n - 1), p=_t_p(t, n - 1), test="one-sample t test")
    if not effects:
        return found
    nc_low, nc_high = noncentrality_interval(t, n - 1, alpha)
    return replace(
        found,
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
    x, y = _present(a), _present(b)
    difference = mean_of(x) - mean_of(y)
    found = Estimate(x.size + y.size, difference, null=float(null))
    if (smaller := min(x.size, y.size)) < 2:
        return replace(found, why_not=f"{_too_few(smaller)} in a group")
    if not (varies(x) or varies(y)):
        found = replace(found, uniform=True)
        if bounds is None:
            return replace(found, why_not="everyone in a group has the same value")

    sizes = np.array([x.size, y.size])
    variances = np.array([x.var(ddof=1), y.var(ddof=1)])
    if effects and not found.uniform:
        g = (difference - null) * _hedges_unit(variances, sizes)
        found = replace(found, effect_size=g, effect_name="Hedges' g*")
    first, second = limits_for(x, bounds), limits_for(y, bounds)
    if isinstance(first, Gaffke) or isinstance(second, Gaffke):

        def interval(level: float) -> Interval:
            return mover(first.interval(level), second.interval(level))

        _, low, high = interval(alpha)
        p = z_p(inverted_z(interval, null, alpha))
        return replace(found, ci_low=low, ci_high=high, p=p, test=MOVER)

    error = math.sqrt((variances / sizes).sum())
    t, df = (difference - null) / error, _satterthwaite(variances / sizes, sizes)
    margin = t_critical(df, alpha) * error
    found = replace(
        found,
        ci_low=difference - margin,
        ci_high=difference + margin,
        statistic=t,
        df=df,
        p=_t_p(t, df),
        test="Welch's t test",
    )
    if not effects:
        return found
    nc_low, nc_high = noncentrality_interval(t, df, alpha)
    to_g = error * _hedges_unit(variances, sizes)
    return replace(
        found,
        effect_low=nc_low * to_g,
        effect_high=nc_high * to_g,
        bf10=jzs(t, float(variances.mean()) / error**2, df, bf_scale),
        bf_prior=f"JZS, Cauchy scale {bf_scale:g}",
    )


def proportion(k: int, n: int, null: float, *, alpha: float = 0.05) -> Estimate:
    """The score test of the hypothesis that k of n people come from a share of `null`.

    It rejects exactly when Wilson's interval excludes `null`. The effect is Cohen's h (-pi to
    pi). The Bayes factor sets a uniform prior on the share against the point `null`.
    """
    low, high = wilson(k, n, alpha=alpha)
    found = Estimate(int(n), k / n if n else NAN, low, high, float(null))
    if n == 0:
        return replace(found, why_not=_too_few(0))
    if not 0 < null < 1:
        return replace(found, why_not="the share to test against is not between 0 and 1")
    z = (k / n - null) / math.sqrt(null * (1 - null) / n)
    return replace(
        found,
        statistic=z,
        p=z_p(z),
        effect_size=_arcsine(k / n) - _arcsine(null),
        effect_low=_arcsine(low) - _arcsine(null),
        effect_high=_arcsine(high) - _arcsine(null),
        bf10=capped(log_marginal(k, n) - k * math.log(null) - (n - k) * math.log1p(-null)),
        test="score test",
        effect_name="Cohen's h",
        bf_prior=UNIFORM_PRIOR,
    )


@lru_cache(maxsize=4096)  # resampling meets the same counts again and again
def two_proportions(
    k1: int, n1: int, k2: int, n2: int, null: float = 0, *, alpha: float = 0.05
) -> Estimate:
    """Newcombe's (1998) hybrid score interval for k1/n1 - k2/n2, and the test that inverts it.

    z is the critical value at which the interval just reaches `null`, so the two never disagree.
    Against 0, the effect is Cohen's h (-pi to pi), whose interval is built in the same way, and the
    Bayes factor sets two independent uniform priors against one uniform prior on a common share.
    """
    _check_count(k1, n1)
    _check_count(k2, n2)
    k, n = k1 + k2, int(n1 + n2)
    if not (n1 and n2):
        return Estimate(n, null=float(null), why_not=f"{_too_few(0)} in a group")

    def each(level: float) -> tuple[Interval, Interval]:
        return wilson_interval(k1, n1, level), wilson_interval(k2, n2, level)

    z = inverted_z(lambda level: mover(*each(level)), null, alpha)
    found = Estimate(
        n, *mover(*each(alpha)), float(null), z, p=z_p(z), test="Newcombe's hybrid score test"
    )
    if null:
        return found
    angles = [(_arcsine(share), _arcsine(low), _arcsine(high)) for share, low, high in each(alpha)]
    h, h_low, h_high = mover(angles[0], angles[1])
    return replace(
        found,
        effect_size=h,
        effect_low=h_low,
        effect_high=h_high,
        bf10=capped(log_marginal(k1, n1) + log_marginal(k2, n2) - log_marginal(k, n)),
        effect_name="Cohen's h",
        bf_prior=UNIFORM_PRIOR,
    )


def correlation(x: ArrayLike, y: ArrayLike, *, alpha: float = 0.05) -> Estimate:
    """Spearman's rho (-1 to 1) over complete pairs, tested against 0 by the t approximation.

    The interval is Fisher's z with Bonett and Wright's variance, (1 + rho^2 / 2) / (n - 3).
    There is no Bayes factor.
    """
    pairs = np.array([x, y], dtype=float)
    first, second = pairs[:, np.isfinite(pairs).all(axis=0)]
    n = first.size
    found = Estimate(n, null=0.0)
    if n < 4:
        return replace(found, why_not=_too_few(n) if n < 2 else "fewer than four participants")
    if not (varies(first) and varies(second)):
        return replace(found, why_not="everyone has the same value")
    rho = float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])
    if abs(rho) > 1 - 1e-14:
        perfect = math.copysign(1, rho)
        return replace(found, estimate=perfect, why_not="one order fixes the other exactly")
    margin = z_critical(alpha) * math.sqrt((1 + rho**2 / 2) / (n - 3))
    low, high = math.tanh(math.atanh(rho) - margin), math.tanh(math.atanh(rho) + margin)
    t = rho * math.sqrt((n - 2) / (1 - rho**2))
    return replace(
        found,
        estimate=rho,
        ci_low=low,
        ci_high=high,
        statistic=t,
        df=float(n - 2),
        p=_t_p(t, n - 2),
        effect_size=rho,
        effect_low=low,
        effect_high=high,
        test="Spearman's rank correlation",
        effect_name="Spearman's rho",
    )


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down adjusted p values, in the order given. A NaN stays, and is not counted."""
    p = np.array(p_values, dtype=float)
    tests = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p)[:tests]  # NaN sorts last.
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)), 1)
    return p


def _sign_test(found: Estimate, bounds: Bounds) -> Estimate:
    """The exact test for n identical values, which inverts the interval of `mean_interval`.

    `chance` is the largest share of people who could give this value if the mean were the null.
    For a value at a bound and a null midway it is 1/2: the textbook sign test. Elsewhere 1/2
    would test the median, and reject a true mean far too often.
    """
    n, value, null = found.n, found.estimate, found.null
    if math.isclose(value, null, abs_tol=1e-12):
        return replace(found, statistic=0.0, p=1.0, test="exact sign test")
    far_bound = bounds[0] if value > null else bounds[1]
    chance = max((null - far_bound) / (value - far_bound), 0.0)
    return replace(
        found,
        statistic=float(n if value > null else 0),
        p=min(2 * chance**n, 1.0),
        bf10=capped(log_marginal(n, n) - n * math.log(chance)) if chance else BF_CAP,
        test="exact sign test" if math.isclose(chance, 0.5) else "generalised exact sign test",
        bf_prior=UNIFORM_PRIOR,
    )


def _satterthwaite(terms: Floats, sizes: ArrayLike) -> float:
    """The degrees of freedom of a sum of terms, each a multiple of one group's variance."""
    return float(1 / ((terms / terms.sum()) ** 2 / np.subtract(sizes, 1)).sum())


def _hedges_unit(variances: Floats, sizes: ArrayLike) -> float:
    """What a difference of 1 is as g*, with Hedges' correction for small samples."""
    df = _satterthwaite(variances, sizes)
    unbias = float(special.poch((df - 1) / 2, 0.5)) / math.sqrt(df / 2)
    return unbias / math.sqrt(variances.mean())


def _present(values: ArrayLike) -> Floats:
    x = np.asarray(values, dtype=float)
    present: Floats = x[np.isfinite(x)]
    return present


def _ranks(x: Floats) -> Floats:
    # Scores that differ only by rounding are tied, or the order of the rows would move rho.
    order = np.argsort(x)
    steps = np.diff(x[order], prepend=x[order[0]]) > 1e-10 * max(np.abs(x).max(), 1)
    levels = steps.cumsum()[np.argsort(order)]
    _, group, ties = np.unique(levels, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(ties) - (ties - 1) / 2)[group], dtype=float)


def _check_count(k: int, n: int) -> None:
    if not 0 <= k <= n:
        raise ValueError(f"{k} of {n} is not a possible count.")


def _too_few(n: int) -> str:
    return "only one participant" if n else "no participants"


def _arcsine(share: float) -> float:
    return 2 * math.asin(math.sqrt(share))


def _t_p(t: float, df: float) -> float:
    return float(2 * special.stdtr(df, -abs(t)))
