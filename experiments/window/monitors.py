"""Numbers the monitors for `--screen`: 1 is the primary one, and the others go left to right."""

import sys
from collections.abc import Sequence
from typing import Any

from baserate.support.errors import BaserateError


def index_of_monitor(screens: Sequence[Any], number: int) -> int:
    """Where this monitor stands in pyglet's list of screens, which is how PsychoPy names it."""
    # X11 and macOS list the primary monitor first. Windows keeps no order, but puts it at (0, 0).
    at_origin = [i for i, screen in enumerate(screens) if (screen.x, screen.y) == (0, 0)]
    primary = at_origin[0] if sys.platform == "win32" and at_origin else 0
    order = sorted(range(len(screens)), key=lambda i: (i != primary, screens[i].x, screens[i].y))
    if not 1 <= number <= len(order):
        listed = ", ".join(
            f"{n} ({'primary, ' * (n == 1)}{screens[i].width} x {screens[i].height})"
            for n, i in enumerate(order, 1)
        )
        raise BaserateError(f"--screen {number}: there is no such monitor. Choose from {listed}.")
    return order[number - 1]
