"""The types of NumPy arrays, and summaries of an array that allow for rounding error."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Bools = NDArray[np.bool_]


def finite_values(values: ArrayLike) -> Floats:
    x = np.asarray(values, dtype=float)
    finite: Floats = x[np.isfinite(x)]
    return finite


def varies(x: Floats) -> bool:
    """Whether the values differ by more than rounding error, which alone would give a t of 1e16."""
    return bool(np.ptp(x) > 1e-12 * max(np.abs(x).max(), 1))


def mean_of(x: Floats) -> float:
    # Rounding can put the mean of identical values just beside them.
    return float(min(max(x.mean(), x.min()), x.max())) if x.size else math.nan
