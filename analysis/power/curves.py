"""Power at each sample size, by carrying out the analysis's own test on simulated samples."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from baserate.analysis.claims.verdicts import estimate_from_arrays, sides
from baserate.analysis.power.pools import Pool
from baserate.analysis.stats.arrays import Floats, Indices
from baserate.stimuli.analysis_plan import Plan

# The sizes that are tried, per condition. A curve ends once its power size_for_power ENOUGH_POWER.
SIZES = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
ENOUGH_POWER = 0.995
_Z_95 = 1.96


def curve(
    pool: Pool,
    plan: Plan,
    repeats: int,
    rng: np.random.Generator,
    sizes: Sequence[int] | None = None,
) -> pd.DataFrame:
    """A row for each sample size.

    `power` is the share of simulated studies that are significant. `as_claimed` is the share that
    are significant in the claimed direction.
    """
    return pd.DataFrame(_points(pool, plan, repeats, rng, sizes))


def _points(
    pool: Pool, plan: Plan, repeats: int, rng: np.random.Generator, sizes: Sequence[int] | None
) -> Iterator[dict[str, float]]:
    hypothesis = pool.hypothesis
    for n in sizes or SIZES:
        results = []
        for _ in range(repeats):
            first, second = pool.recruit(rng, n)
            found = estimate_from_arrays(
                hypothesis, first, second, plan, same_people=pool.same_people, effects=False
            )
            results.append((found.p, found.ci_low, found.ci_high))
        p, low, high = np.array(results).T
        above, below = sides(p < plan.alpha, low, high, hypothesis.null)
        power = float((above | below).mean())
        claims_above = hypothesis.claim and hypothesis.claim.direction == "above"
        claimed = float((above if claims_above else below).mean())
        error = math.sqrt(power * (1 - power) / repeats)
        band = _band(claimed, repeats, n / pool.size)
        yield {
            "per_condition": n,
            "power": power,
            "simulation_error": error,
            "as_claimed": claimed,
            **band,
        }
        if sizes is None and power >= ENOUGH_POWER:
            return


def _band(power: float, repeats: int, share_of_pool: float) -> dict[str, float]:
    """A 95% interval for power, which allows for the finite repeats and the finite pool.

    On the probit scale, power is the effect in standard errors, minus a constant. A pool of N
    people estimates the effect in a sample of n with an SD of sqrt(n / N) standard errors.
    """
    power = min(max(power, 0.5 / repeats), 1 - 0.5 / repeats)
    z = float(ndtri(power))
    simulation_variance = power * (1 - power) / repeats * 2 * math.pi * math.exp(z * z)
    margin = _Z_95 * math.sqrt(min(simulation_variance, 0.1) + share_of_pool)
    return {"low": float(ndtr(z - margin)), "high": float(ndtr(z + margin))}


def size_for_power(sizes: Indices, powers: Floats, target: float) -> float:
    """The size from which power stays at the target, or NaN if the curve ends below it."""
    below_target = np.flatnonzero(powers < target)
    if len(below_target) == 0:
        return float(sizes[0])
    if (last := below_target[-1]) == len(sizes) - 1:
        return math.nan
    # Probit power is close to a straight line in the square root of the size.
    probits = ndtri(np.clip(powers[last : last + 2], 1e-4, 1 - 1e-4))
    root = float(np.interp(ndtri(target), probits, np.sqrt(sizes[last : last + 2])))
    return math.ceil(root**2 - 1e-9)
