"""Bayes factors against a null, which stay finite however strong the evidence."""

import math

import numpy as np
from scipy import special

BF_CAP = 1e300
UNIFORM_PRIOR = "uniform Beta(1, 1)"


def jzs(t: float, n: float, df: float, scale: float) -> float:
    """The JZS Bayes factor for a t test (Rouder et al., 2009, equation 1).

    The integral is a sum over log g, so that no t or n overflows.
    """
    step = 0.1
    start = 2 * math.log(scale)
    log_g = np.arange(start - 10, max(start, math.log1p(t * t / n)) + 40, step)
    spread = 1 + n * np.exp(log_g)
    log_ratio = (df + 1) / 2 * (math.log1p(t * t / df) - np.log1p(t * t / df / spread))
    log_prior = (start - log_g - np.exp(start - log_g) - math.log(2 * math.pi)) / 2
    return capped(special.logsumexp(log_ratio - np.log(spread) / 2 + log_prior) + math.log(step))


def log_marginal(k: int, n: int) -> float:
    """The log probability of one sequence with k successes in n, under a uniform prior."""
    return float(special.betaln(k + 1, n - k + 1))


def capped(log_bf: float) -> float:
    """The Bayes factor from its logarithm, but at most `BF_CAP`."""
    return BF_CAP if log_bf >= math.log(BF_CAP) else math.exp(log_bf)
