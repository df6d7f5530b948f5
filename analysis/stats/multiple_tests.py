"""Adjustment of p values for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike

from baserate.analysis.stats.arrays import Floats


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down adjusted p values, in the order given. A NaN stays, and is not counted."""
    p = np.array(p_values, dtype=float)
    tests = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p)[:tests]  # NaN sorts last.
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)), 1)
    return p
