"""Editing one line of text: its caret, its selection, and what the usual keys do to them."""

import re
import unicodedata
from dataclasses import dataclass, replace

from baserate.experiments.window.input.events import (
    Erased,
    Event,
    Motion,
    Moved,
    SelectedAll,
    Typed,
)

# A number with its decimal mark is one word, as is a word with an apostrophe.
_WORD = re.compile(r"\w+(?:(?:['’]|(?<=\d)[.,٫٬](?=\d))\w+)*|[^\w\s]+")


@dataclass(frozen=True)
class Line:
    """Positions count the characters before them. The selection runs from anchor to caret."""

    text: str = ""
    caret: int = 0
    anchor: int = 0

    @property
    def selection(self) -> range:
        return range(min(self.caret, self.anchor), max(self.caret, self.anchor))


def edit(line: Line, event: Event, max_length: int) -> Line:
    match event:
        case Typed(text):
            # What does not fit is refused: the text after the caret is never pushed out.
            room = max_length - len(line.text) + len(line.selection)
            return _replace_selection(line, text[: max(0, room)])
        case Erased(to):
            erased = line if line.selection else replace(line, anchor=_target(line, to))
            return _replace_selection(erased, "")
        case Moved("left" | "right" as to, selecting=False) if line.selection:
            return placed(line, line.selection.start if to == "left" else line.selection.stop)
        case Moved(to, selecting):
            return placed(line, _target(line, to), selecting)
        case SelectedAll():
            return Line(line.text, caret=len(line.text), anchor=0)
    return line


def placed(line: Line, position: int, selecting: bool = False) -> Line:
    """The line with its caret put here."""
    position = min(position, len(line.text))
    return Line(line.text, position, line.anchor if selecting else position)


def with_word_selected(line: Line) -> Line:
    around = [(start, end) for start, end in _words(line.text) if start <= line.caret <= end]
    return Line(line.text, around[-1][1], around[-1][0]) if around else line


def caret_positions(text: str) -> list[int]:
    """Everywhere but between a letter and its accent."""
    return [i for i in range(len(text) + 1) if i in (0, len(text)) or not _is_accent(text[i])]


def _replace_selection(line: Line, text: str) -> Line:
    before = line.text[: line.selection.start] + text
    return Line(before + line.text[line.selection.stop :], len(before), len(before))


def _target(line: Line, to: Motion) -> int:
    positions = {
        "left": caret_positions(line.text),
        "right": caret_positions(line.text),
        "word left": [start for start, _ in _words(line.text)],
        "word right": [end for _, end in _words(line.text)],
    }.get(to, [])
    if to in ("left", "word left", "start", "up"):
        return max((position for position in positions if position < line.caret), default=0)
    return min((p for p in positions if p > line.caret), default=len(line.text))


def _words(text: str) -> list[tuple[int, int]]:
    letters = "".join("a" if _is_accent(character) else character for character in text)
    return [word.span() for word in _WORD.finditer(letters)]


def _is_accent(character: str) -> bool:
    return unicodedata.category(character).startswith("M")
