"""Fast exp, log and power for the learning models, accurate to about 15 digits.

The models spend most of their time in these functions. Written as plain arithmetic, they can be
vectorised by the compiler, which it cannot do with calls into the C library.
"""

import math

import numpy as np

from baserate.analysis.models.compiling import formula
from baserate.analysis.stats.arrays import Floats

# ln 2 is split in two, so that a whole number times the first part has no rounding error.
_LN2_HIGH = math.floor(math.log(2) * 2**32) / 2**32
_LN2_LOW = 1.9082149292705877e-10
_EXP_SERIES = np.array([1 / math.factorial(n) for n in range(1, 13)])
_ATANH_SERIES = np.array([1 / n for n in range(1, 25, 2)])
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_MAX_EXPONENT = 700.0


@formula
def _cubic(c: Floats, first: int, x: float) -> float:
    return float((c[first] + c[first + 1] * x) + (c[first + 2] + c[first + 3] * x) * (x * x))


@formula
def _polynomial(c: Floats, x: float) -> float:
    """A polynomial with 12 coefficients. A loop here would stop the compiler from vectorising."""
    x4 = (x * x) * (x * x)
    return _cubic(c, 0, x) + x4 * (_cubic(c, 4, x) + x4 * _cubic(c, 8, x))


@formula
def exp(x: float) -> float:
    """Computed as 2^n e^r, with r small. x is clipped to ±700, so it never gives 0 or inf."""
    x = min(max(x, -_MAX_EXPONENT), _MAX_EXPONENT)
    n = np.rint(x * (1 / math.log(2)))
    two_to_n = np.int64((np.int32(n) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(np.float64)
    r = x - n * _LN2_HIGH - n * _LN2_LOW
    return float(two_to_n * (1 + r * _polynomial(_EXP_SERIES, r)))


@formula
def log(x: float) -> float:
    """Computed as n ln 2 + ln m, with m near 1. x must not be negative, and 0 gives about -709."""
    bits = np.float64(x).view(np.int64)
    n = (bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    m = np.int64(bits - (n << _MANTISSA_BITS)).view(np.float64)
    s = (m - 1) / (m + 1)
    return float(np.int32(n) * math.log(2) + 2 * s * _polynomial(_ATANH_SERIES, s * s))


@formula
def power(base: float, exponent: float) -> float:
    return exp(exponent * log(base))
