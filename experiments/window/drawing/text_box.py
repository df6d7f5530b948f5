"""A box with one line of typed text, its selection and its caret. Long text scrolls."""

from dataclasses import dataclass
from itertools import accumulate, groupby

from baserate.experiments.figures import shapes
from baserate.experiments.figures.shapes import Box, Placed, Run, Shape, Tile
from baserate.experiments.figures.typeface import Font
from baserate.experiments.figures.typesetting import Style, Typesetter, middle_baseline_px
from baserate.experiments.window.drawing.right_to_left import joined, visual_order
from baserate.experiments.window.input.editing import Line, caret_positions

TYPED = Style(size=28)
MORE = "…"  # stands at an edge beyond which there is more text


@dataclass(frozen=True)
class _Cell:
    """One character in its place."""

    index: int
    shown: str
    font: Font
    left: float
    right: float
    backwards: bool


def text_box(
    typesetter: Typesetter,
    name: str,
    line: Line,
    size_px: shapes.Size,
    scroll: int = 0,
    active: bool = True,
) -> Placed:
    """`scroll` is the first character that was in view. It changes only to show the caret."""
    width, height = size_px
    font, inset, edge, radius = (
        typesetter.font(TYPED),
        typesetter.px(16),
        typesetter.fixed(2),
        typesetter.px(10),
    )
    top, baseline = typesetter.px(13), middle_baseline_px(font, height / 2)
    glyphs = [_glyph(typesetter, character) for character in joined(line.text)]
    more, more_font = _glyph(typesetter, MORE)
    widths = [own_font.width(shown) for shown, own_font in glyphs]
    view = _in_view(widths, line.caret, scroll, width - 2 * inset, more_font.width(more))

    cells, x = [], inset + (more_font.width(more) if view.start else 0.0)
    for offset, backwards in visual_order(line.text[view.start : view.stop]):
        index = view.start + offset
        cells.append(_Cell(index, *glyphs[index], x, x + widths[index], backwards))
        x += widths[index]
    # The caret stands after the character before it, which is to the left in Hebrew and Arabic.
    carets = {view.start: float(inset)}
    carets |= {cell.index: cell.right if cell.backwards else cell.left for cell in cells}
    carets |= {cell.index + 1: cell.left if cell.backwards else cell.right for cell in cells}

    drawn: list[Shape] = [
        Box(0, 0, width, height, shapes.ACCENT if active else shapes.EDGE, radius),
        Box(edge, edge, width - 2 * edge, height - 2 * edge, shapes.CARD, max(0, radius - edge)),
    ]
    for cell in cells:
        if cell.index in line.selection:
            left, right = round(cell.left), round(cell.right)
            drawn.append(Box(left, top, right - left, height - 2 * top, shapes.SELECTION))
    for own_font, group in groupby(cells, lambda cell: cell.font):
        run = list(group)
        text = "".join(cell.shown for cell in run)
        drawn.append(Run(round(run[0].left), baseline, text, own_font, TYPED.colour))
    clickable = dict(carets)
    if view.start:
        drawn.append(Run(inset, baseline, more, more_font, shapes.MUTED))
        clickable[view.start - 1] = inset
    if view.stop < len(line.text):
        drawn.append(Run(round(x), baseline, more, more_font, shapes.MUTED))
        clickable[view.stop + 1] = x + more_font.width(more)
    # The caret does not blink: every redraw would hold up the reading of keys for a frame.
    if active:
        drawn.append(Box(round(carets[line.caret]), top, edge, height - 2 * top, shapes.ACCENT))
    allowed = set(caret_positions(line.text)) | {line.caret}
    stops = tuple((index, round(at)) for index, at in clickable.items() if index in allowed)
    tile = Tile(width, height, tuple(drawn))
    return Placed(0, 0, tile, name, carets=stops, scroll=view.start)


def _glyph(typesetter: Typesetter, character: str) -> tuple[str, Font]:
    shown, path = typesetter.face.typed(character)
    return shown, Font(path, typesetter.font(TYPED).size_px)


def _in_view(widths: list[float], caret: int, scroll: int, room: float, more: float) -> range:
    """As many characters as fit, starting from `scroll` if that keeps the caret in view."""
    count, ends = len(widths), [0.0, *accumulate(widths)]

    def fits(start: int, stop: int) -> bool:
        return ends[stop] - ends[start] + more * ((start > 0) + (stop < count)) <= room

    # A character before the caret stays in view, so that Backspace never erases unseen.
    start = min(scroll, max(0, caret - 1))
    while start < caret and not (fits(start, caret) or fits(start, count)):
        start += 1
    start = next((earlier for earlier in range(start) if fits(earlier, count)), start)
    return range(start, next((s for s in range(count, caret, -1) if fits(start, s)), caret))
