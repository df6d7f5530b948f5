"""Power at each sample size, by carrying out the analysis's own test on imagined samples."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from baserate.analysis.claims.verdicts import estimate_from_arrays, sides
from baserate.analysis.power.pools import Pool
from baserate.stimuli.analysis_plan import Plan

# Recruits to each condition. A curve ends once its power is all but 1.
SIZES = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
SATURATED = 0.995
_Z = 1.96


def curve(
    pool: Pool, plan: Plan, repeats: int, rng: np.random.Generator, sizes: Any = None
) -> pd.DataFrame:
    """`power` is the share of studies that are significant, and `as_claimed` in that direction."""
    return pd.DataFrame(_points(pool, plan, repeats, rng, sizes))


def _points(
    pool: Pool, plan: Plan, repeats: int, rng: np.random.Generator, sizes: Any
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
        claimed = float(
            (above if hypothesis.claim and hypothesis.claim.direction == "above" else below).mean()
        )
        error = math.sqrt(power * (1 - power) / repeats)
        band = _band(claimed, repeats, n / pool.size)
        yield {
            "per_condition": n,
            "power": power,
            "simulation_error": error,
            "as_claimed": claimed,
            **band,
        }
        if sizes is None and power >= SATURATED:
            return


def _band(power: float, repeats: int, share_of_pool: float) -> dict[str, float]:
    """A 95% band for two errors: of repeating so often, and of knowing the effect from a pool.

    On the probit scale, power is the effect in standard errors less a constant. A pool of N people
    gives the effect in a sample of n to within sqrt(n / N) of those.
    """
    power = min(max(power, 0.5 / repeats), 1 - 0.5 / repeats)
    z = float(ndtri(power))
    repeating = power * (1 - power) / repeats * 2 * math.pi * math.exp(z * z)
    margin = _Z * math.sqrt(min(repeating, 0.1) + share_of_pool)
    return {"low": float(ndtr(z - margin)), "high": float(ndtr(z + margin))}


def reaches(sizes: Any, powers: Any, target: float) -> float:
    """The size from which power stays at the target, or NaN if the curve ends below it."""
    short = np.flatnonzero(powers < target)
    if len(short) == 0:
        return float(sizes[0])
    if (last := short[-1]) == len(sizes) - 1:
        return math.nan
    # Probit power is close to a straight line in the square root of the size.
    probits = ndtri(np.clip(powers[last : last + 2], 1e-4, 1 - 1e-4))
    root = float(np.interp(ndtri(target), probits, np.sqrt(sizes[last : last + 2])))
    return math.ceil(root**2 - 1e-9)
