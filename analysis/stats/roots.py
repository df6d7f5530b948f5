"""Root finding for intervals that have no closed form.

Nearly every analysis needs it, and importing scipy.optimize for `brentq` would add about a quarter
of a second to each.
"""

from collections.abc import Callable

_TOLERANCE = 1e-11
_MAX_STEPS = 200


def root(f: Callable[[float], float], a: float, b: float) -> float:
    """A root between two points at which `f` has opposite signs, by the Illinois method."""
    fa, fb = f(a), f(b)
    for _ in range(_MAX_STEPS):
        if fb == 0 or abs(b - a) <= _TOLERANCE * max(abs(b), 1):
            break
        c = b - fb * (b - a) / (fb - fa)
        fc = f(c)
        a, fa = (a, fa / 2) if (fc > 0) == (fb > 0) else (b, fb)
        b, fb = c, fc
    return float(b)
