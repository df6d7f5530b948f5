"""The foot of a screen: the hint on how to answer, and the button for a mouse or a finger."""

from collections.abc import Mapping
from dataclasses import replace

from baserate.experiments.figures import shapes
from baserate.experiments.figures.shapes import Box, Placed, Run, Tile
from baserate.experiments.figures.typesetting import (
    FULL_WIDTH,
    Part,
    Style,
    Typesetter,
    middle_baseline_px,
    overlay,
)
from baserate.experiments.screens import Screen
from baserate.experiments.window.input.answers import BUTTON, Draft
from baserate.experiments.window.screen_kinds import footer_texts, kind_of

HINT = Style(size=18, colour=shapes.MUTED)
LABEL = Style(size=20, bold=True)
HEIGHT = 54
NARROWEST_BUTTON, WIDEST_BUTTON, GAP = 140, 400, 24


def footer(typesetter: Typesetter, screen: Screen, draft: Draft, words: Mapping[str, str]) -> Part:
    text, label = footer_texts(screen, words)
    if not (submits := kind_of(screen).button):
        return typesetter.slot(text, HINT, HEIGHT)
    button = _button(typesetter, label, ready=submits(screen, draft, "mouse") is not None)
    gap = typesetter.fixed(GAP)
    room = max(typesetter.fixed(FULL_WIDTH) - button.width - gap, typesetter.fixed(WIDEST_BUTTON))
    hint = typesetter.slot(text, HINT, HEIGHT, width_px=room)
    # The button is in the same place on every screen, and the hint ends just before it.
    left = typesetter.centre_px + typesetter.fixed(FULL_WIDTH) // 2 - button.width
    hint_end = max((placed.x + placed.tile.width for placed in hint.tiles), default=0)
    placed = Placed(left, (hint.height_px - button.height) // 2, button, BUTTON)
    whole = overlay([hint.shifted(left - gap - hint_end), Part(hint.height_px, (placed,))])
    too_wide = button.width > typesetter.fixed(WIDEST_BUTTON)
    return replace(whole, unreadable=label) if too_wide else whole


def _button(typesetter: Typesetter, label: str, ready: bool) -> Tile:
    """It is grey until there is something to submit."""
    font, text = typesetter.font(LABEL), " ".join(typesetter.face.drawable(label).split())
    width = max(
        typesetter.fixed(NARROWEST_BUTTON), round(font.width(text)) + 2 * typesetter.fixed(GAP)
    )
    height = typesetter.fixed(HEIGHT - 4)
    fill, ink = (shapes.ACCENT, shapes.CARD) if ready else (shapes.PANEL, shapes.MUTED)
    left = round((width - font.width(text)) / 2)
    run = Run(left, middle_baseline_px(font, height / 2), text, font, ink)
    return Tile(width, height, (Box(0, 0, width, height, fill, typesetter.fixed(12)), run))
