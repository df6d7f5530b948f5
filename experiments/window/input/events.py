"""What a person can do at the window, in terms that are the same on every system."""

import math
from dataclasses import dataclass
from typing import Literal

Motion = Literal["left", "right", "up", "down", "word left", "word right", "start", "end"]

DOUBLE_CLICK_S = 0.55  # the usual setting is 0.5, and a click is timed only when it is polled
SAME_SPOT_PX = 24  # far more than systems allow, since a hand shakes


@dataclass(frozen=True)
class Press:
    """A key went down. Never the repeat of a held key."""

    key: str  # "0" to "9", "space", "enter", "tab", "escape" or "other"


@dataclass(frozen=True)
class Typed:
    text: str


@dataclass(frozen=True)
class Erased:
    """Backspace or Delete, which repeat while they are held."""

    to: Motion = "left"


@dataclass(frozen=True)
class Moved:
    """An arrow key, Home or End, which repeat while they are held."""

    to: Motion
    selecting: bool = False  # Shift is down


@dataclass(frozen=True)
class SelectedAll:
    pass


@dataclass(frozen=True)
class Click:
    """In pixels of the framebuffer, from its top left corner."""

    x: float
    y: float
    count: int = 1  # 2 for the second click of a double click
    selecting: bool = False  # Shift is down

    def is_near(self, other: "Event") -> bool:
        return (
            isinstance(other, Click)
            and math.dist((self.x, self.y), (other.x, other.y)) <= SAME_SPOT_PX
        )


@dataclass(frozen=True)
class Dragged:
    """The mouse moved with its left button still down since a click."""

    x: float
    y: float


@dataclass(frozen=True)
class Exposed:
    """The window was uncovered or resized, and has to be drawn again."""


@dataclass(frozen=True)
class Focus:
    """The keys go to another window from now on or, if `gained`, to this one again."""

    gained: bool


@dataclass(frozen=True)
class Closed:
    pass


Event = Press | Typed | Erased | Moved | SelectedAll | Click | Dragged | Exposed | Focus | Closed
ESCAPE = Press("escape")
