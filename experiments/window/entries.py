"""The parts of a typed answer: question, a box with its unit or two boxes, and hint."""

import math
from dataclasses import replace

from baserate.experiments.screens import Entry
from baserate.experiments.window import shapes
from baserate.experiments.window.answers import BOXES, Draft
from baserate.experiments.window.shapes import Box, Placed, Run, Shape, Tile
from baserate.experiments.window.sheet import (
    COLUMN,
    Part,
    Sheet,
    Style,
    middle_baseline_px,
    overlay,
    stack,
)

QUESTION = Style(size=22, bold=True)
TYPED = Style(size=28)
UNIT = Style(size=26, align="left")
HINT = Style(size=19, colour=shapes.HINT)


def entry_parts(sheet: Sheet, screen: Entry, draft: Draft) -> list[Part]:
    question = sheet.balanced(screen.question, QUESTION)
    # The hint's room is always kept, so the box stays put when the question is asked again.
    room, gap = (48, 6) if screen.figure else (94, 14)
    hint = sheet.slot(screen.hint, replace(HINT, align=sheet.align), room, anchor=0)
    field = (_two_boxes if screen.out_of else _field)(sheet, screen, draft)
    return [question, stack([field, hint], sheet.px(gap))]


def _field(sheet: Sheet, screen: Entry, draft: Draft) -> Part:
    width = sheet.fixed(280 if screen.unit else 420 if screen.max_length <= 64 else COLUMN)
    height, gap = sheet.px(62), sheet.px(16)
    unit = sheet.lines(screen.unit, UNIT, max(gap, sheet.column_px - width - gap))
    together = width + (gap + unit.width_px if unit.rows else 0)
    left = sheet.centre_px - (sheet.column_px if sheet.align == "left" else together) // 2
    box = Part(height, (Placed(left, 0, _box(sheet, draft, width, height)),))
    room = unit.width_px + gap
    label = sheet.text(screen.unit, UNIT, room, left + width + gap + room // 2)
    label = label.lowered(max(0, (height - label.height_px) // 2))
    return replace(overlay([box, label]), cramped=screen.unit if unit.split_word else "")


def _two_boxes(sheet: Sheet, screen: Entry, draft: Draft) -> Part:
    width, height, gap = sheet.fixed(170), sheet.px(62), sheet.px(18)
    room = sheet.column_px - 2 * (width + gap)
    words = sheet.lines(screen.out_of, UNIT, room)
    step = width + words.width_px + 2 * gap
    left = sheet.centre_px - (sheet.column_px if sheet.align == "left" else step + width) // 2
    first = _box(sheet, draft, width, height, active=not draft.in_second)
    second = _box(sheet, Draft(draft.second), width, height, active=draft.in_second)
    boxes = (Placed(left, 0, first, BOXES[0]), Placed(left + step, 0, second, BOXES[1]))
    label = sheet.text(screen.out_of, UNIT, room, left + width + gap + room // 2)
    label = label.lowered(max(0, (height - label.height_px) // 2))
    return overlay([Part(height, boxes, screen.out_of if words.split_word else ""), label])


def _box(sheet: Sheet, draft: Draft, width: int, height: int, active: bool = True) -> Tile:
    font, inset, edge, radius = sheet.font(TYPED), sheet.px(16), sheet.fixed(2), sheet.px(10)
    text = shown = sheet.face.drawable(draft.text)
    # A long answer scrolls: its end, where the typing goes on, stays in view.
    text = text[-200:]
    while text and font.load().getlength(shown) > width - 2 * inset:
        text = text[1:]
        shown = "..." + text
    extent, top = math.ceil(font.load().getlength(shown)), sheet.px(13)
    drawn: list[Shape] = [
        Box(0, 0, width, height, shapes.ACCENT if active else shapes.EDGE, radius),
        Box(edge, edge, width - 2 * edge, height - 2 * edge, shapes.CARD, max(0, radius - edge)),
    ]
    if draft.selected:
        drawn.append(Box(inset - edge, top, extent + 2 * edge, height - 2 * top, shapes.SELECTION))
    drawn.append(Run(inset, middle_baseline_px(font, height / 2), shown, font, TYPED.colour))
    # The caret does not blink: every redraw would hold up the reading of keys for a frame.
    if active:
        drawn.append(Box(inset + extent + edge, top, edge, height - 2 * top, shapes.ACCENT))
    return Tile(width, height, tuple(drawn))
