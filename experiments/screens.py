"""What a task shows and what comes back: plain data, with no window in sight.

In every text, a blank line starts a paragraph and a single line break is kept. Nothing is markup.
"""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

Row = Mapping[str, str | int | float | None]


@dataclass(frozen=True)
class Icons:
    """The cases in an icon array that are alike, with their line in its legend."""

    count: int
    label: str
    hypothesis: int  # from 0, which is the one that the problem asks about
    marked: bool  # they have the evidence


@dataclass(frozen=True)
class IconArray:
    groups: tuple[Icons, ...]  # up to 1,000 icons, under up to four hypotheses


@dataclass(frozen=True)
class Node:
    """A frequency tree: the population, then each hypothesis, then with and without evidence."""

    count: int
    label: str
    children: tuple["Node", ...] = ()


Figure = IconArray | Node


@dataclass(frozen=True, kw_only=True)
class Screen:
    """The parts that all screens share. Empty texts take no room."""

    name: str  # the step's name in the journal: "instructions", "trial", "answer", ...
    row: Row = field(default_factory=dict)  # journal columns; never shown
    recorded: bool = True  # False where nothing is asked, so a resumed session need not replay it
    heading: str = ""
    text: str = ""
    figure: Figure | None = None  # stands below the text
    footer: str = ""  # how to answer
    button: str = ""  # the label of a button that takes the place of Space or Enter
    deadline_s: float | None = None  # then the screen ends by itself, with no value


@dataclass(frozen=True, kw_only=True)
class Page(Screen):
    """Text to read. Space goes on."""


@dataclass(frozen=True, kw_only=True)
class Blank(Screen):
    """The gap between trials. Only its deadline ends it."""


@dataclass(frozen=True)
class Option:
    """One thing to choose. The nth option is chosen by the digit n, or by a click."""

    value: str  # what is recorded, such as the role code "C1"
    label: str  # what is shown, such as "Torvatis"


@dataclass(frozen=True, kw_only=True)
class Choice(Screen):
    """A question with two to nine options. The response is the chosen option's value."""

    cues: tuple[str, ...] = ()  # a patient's symptoms, from top to bottom
    question: str = ""
    options: tuple[Option, ...]
    scale: bool = False  # the options are ordered steps, so they stand in one row


@dataclass(frozen=True, kw_only=True)
class Feedback(Choice):
    """A choice shown again with its answer, in the same places; `question` holds the verdict.

    It lasts until its deadline or, if it has none, until Space.
    """

    correct: str | None  # None shows no answer, as after a missed deadline at transfer
    chosen: str | None = None


@dataclass(frozen=True, kw_only=True)
class Entry(Screen):
    """A typed answer, submitted with Enter. The response is the text exactly as typed."""

    question: str = ""
    unit: str = ""  # stands after the box
    hint: str = ""  # why the question is asked again
    offered: str = ""  # already in the box; the first character typed replaces it
    optional: bool = False  # Enter also submits an empty box
    max_length: int = 40
    free_text: bool = False  # words are expected, so an input method, as for Japanese, may be used
    # The words between two boxes. In any language the response is then "8 out of 103".
    out_of: str = ""


@dataclass(frozen=True, kw_only=True)
class Slider(Screen):
    """A line from 0 to 100 that has no mark until one is set. The response is a whole number."""

    question: str = ""
    ends: tuple[str, str]
    unit: str = ""  # stands after the number that is set


@dataclass(frozen=True)
class Response:
    value: str | None = None  # None where nothing is asked, and after a missed deadline
    rt_s: float | None = None  # from the flip that showed the screen; None if it timed out
    device: str | None = None  # "key" or "mouse"
    unsent: str = ""  # what had been typed or set when the deadline passed
    interrupted: bool = False  # the question about ending the session came in between
    lost_focus: bool = False  # another window was in front at some time since the last response


class Stopped(Exception):
    """The session was ended early on purpose. The message says how: "escape", "closed", ..."""


class Participant(Protocol):
    """Whatever answers screens: a person at the window, or a simulated one."""

    def respond(self, screen: Screen) -> Response: ...


Result = TypeVar("Result")
Procedure = Generator[Screen, Response, Result]
