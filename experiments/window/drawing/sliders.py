"""The parts of a slider: question, line with its mark and value, and the words at its ends."""

from dataclasses import replace

from baserate.experiments.figures import shapes
from baserate.experiments.figures.shapes import Box, Placed, Shape, Tile
from baserate.experiments.figures.typesetting import Part, Style, Typesetter, overlay, stack
from baserate.experiments.screens import Slider
from baserate.experiments.window.drawing.entries import QUESTION
from baserate.experiments.window.input.answers import LINE, Draft, slider_value

VALUE = Style(size=28, colour=shapes.ACCENT, bold=True)
END = Style(size=19, colour=shapes.MUTED)
LENGTH = 700
OVERHANG = 110  # beyond each end: room for the value and the end's words, and for a near miss


def slider_parts(typesetter: Typesetter, screen: Slider, draft: Draft) -> list[Part]:
    length, overhang = typesetter.fixed(LENGTH), typesetter.fixed(OVERHANG)
    start = typesetter.centre_px - length // 2
    value = slider_value(draft)
    tile = _line(typesetter, value, length, overhang)
    line = Part(tile.height, (Placed(start - overhang, 0, tile, LINE, overhang),))
    ends = []
    for text, x in zip(screen.ends, (start, start + length), strict=True):
        split_word = typesetter.lines(text, END, 2 * overhang).split_word
        end = typesetter.text(text, END, 2 * overhang, x)
        ends.append(replace(end, cramped=text if split_word else ""))
    # The unit is spaced as at the line's end: "37%" in English, and "37 %" in German.
    unit = screen.unit if screen.ends[1] == f"100{screen.unit}" else f" {screen.unit}"
    reading = _reading(typesetter, unit, value, start + length * (value or 0) // 100)
    question = typesetter.balanced(screen.question, QUESTION)
    return [question, stack([reading, line, overlay(ends)], 0)]


def _reading(typesetter: Typesetter, unit: str, value: int | None, x: int) -> Part:
    """The value, above its mark. Its room is kept and checked while there is none."""
    width = 2 * typesetter.fixed(OVERHANG + 40)
    widest = typesetter.lines(f"100{unit}", VALUE, width)
    shown = Part() if value is None else typesetter.text(f"{value}{unit}", VALUE, width, x)
    return Part(widest.height_px, shown.tiles, unit if len(widest.rows) > 1 else "")


def _line(typesetter: Typesetter, value: int | None, length: int, overhang: int) -> Tile:
    # No ticks between the ends and no fill up to the mark: either would suggest an answer.
    half, thick, stop, radius = (
        typesetter.px(22),
        typesetter.px(3),
        typesetter.px(12),
        typesetter.px(14),
    )
    drawn: list[Shape] = [Box(overhang, half - thick, length, 2 * thick, shapes.EDGE)]
    for x in (overhang, overhang + length):
        drawn.append(Box(x - thick // 2, half - stop, thick, 2 * stop, shapes.EDGE))
    if value is not None:
        x = overhang + length * value // 100
        drawn.append(Box(x - radius, half - radius, 2 * radius, 2 * radius, shapes.ACCENT, radius))
    return Tile(length + 2 * overhang, 2 * half, tuple(drawn))
