"""Editing in a text box, and what the box shows of it."""

from dataclasses import replace
from pathlib import Path

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_screens import ENTRY, RATIO, SCREENS, SIZES, SMALL, assert_nothing_cut_or_covered, runs

from baserate.experiments.figures.shapes import ACCENT, Box, Run
from baserate.experiments.window.drawing.layout import lay_out
from baserate.experiments.window.input.answers import Draft, first_draft
from baserate.experiments.window.input.editing import Line, edit
from baserate.experiments.window.input.events import (
    Click,
    Dragged,
    Erased,
    Moved,
    SelectedAll,
    Typed,
)
from baserate.experiments.window.screen_kinds import react

LONG = replace(ENTRY, max_length=200)
MOTIONS = st.sampled_from(["left", "right", "word left", "word right", "start", "end"])


def line(marked):
    """`|` is the caret, and `^` the other end of a selection."""
    caret = marked.replace("^", "").index("|")
    anchor = marked.replace("|", "").index("^") if "^" in marked else caret
    return Line(marked.replace("|", "").replace("^", ""), caret, anchor)


def after(screen, *events):
    draft = first_draft(screen)
    for event in events:
        draft = react(screen, lay_out(screen, SMALL, draft), draft, event)
    return draft


def box(screen, draft, font=None):
    return lay_out(screen, SMALL, draft, font).tile_of(draft.box)


def shown(placed):
    parts = [shape for shape in placed.tile.shapes if isinstance(shape, Run)]
    return "".join(run.text for run in sorted(parts, key=lambda run: run.x))


def caret_x(placed):
    caret = placed.tile.shapes[-1]
    assert isinstance(caret, Box) and caret.colour == ACCENT
    return caret.x


@pytest.mark.parametrize(
    ("before", "event", "result"),
    [
        ("1|5", Typed("."), "1.|5"),
        ("a^bc|d", Typed("x"), "ax|d"),
        ("|ab", Erased(), "|ab"),
        ("ab|", Erased("right"), "ab|"),
        ("a|bc^d", Erased("word left"), "a|d"),
        ("it is 12.5 |%", Erased("word left"), "it is |%"),
        ("|  don't go", Erased("word right"), "| go"),
        ("a, b|", Erased("start"), "|"),
        ("a^bc|d", Moved("left"), "a|bcd"),
        ("a|bc^d", Moved("right"), "abc|d"),
        ("a^b|c", Moved("left", selecting=True), "a|bc"),
        ("ab c|d", Moved("start", selecting=True), "|ab c^d"),
        ("a|b", Moved("down"), "ab|"),
        ("ae\u0301|", Moved("left"), "a|e\u0301"),
        ("a|b", SelectedAll(), "^ab|"),
        ("123456|789012", Typed("x"), "123456|789012"),
        ("12345^6|789012", Typed("xy"), "12345x|789012"),
    ],
)
def test_editing(before, event, result):
    assert edit(line(before), event, max_length=12) == line(result)


def test_an_offered_id_can_be_corrected():
    offer = SCREENS["offered entry"]
    assert after(offer, Moved("right"), Erased(), Typed("9")).text == "P009"
    assert after(offer, Moved("start"), Typed("x")).text == "xP007"


@given(
    st.lists(
        st.builds(Typed, st.text("Wi 1.٣שب发\u0301\u200c", min_size=1, max_size=25))
        | st.builds(Erased, MOTIONS)
        | st.builds(Moved, MOTIONS, st.booleans())
        | st.builds(Click, st.integers(250, 750), st.integers(400, 460), st.integers(1, 3))
        | st.builds(Dragged, st.integers(0, 1024), st.just(0)),
        max_size=12,
    ),
    st.sampled_from([ENTRY, RATIO]),
)
def test_whatever_is_done_the_caret_is_in_the_box_and_the_limit_holds(events, screen):
    draft = after(screen, *events)
    placed = box(screen, draft)
    assert 16 <= caret_x(placed) <= placed.tile.width - 16
    assert max(len(draft.text), len(draft.second)) <= screen.max_length


def test_the_caret_stands_between_the_characters_as_they_are_drawn():
    placed = box(ENTRY, Draft("AVATAR To 15", caret=11))
    [run] = [shape for shape in placed.tile.shapes if isinstance(shape, Run)]
    assert caret_x(placed) == pytest.approx(run.x + run.font.load().getlength("AVATAR To 1"), abs=1)


def test_long_text_scrolls_only_when_the_caret_would_leave_the_box():
    typed = Typed("start " + "m" * 40 + " end")
    at_end = box(LONG, after(LONG, typed))
    assert shown(at_end).startswith("…m") and shown(at_end).endswith("m end")
    assert shown(box(LONG, after(LONG, typed, Moved("word left")))) == shown(at_end)
    at_start = shown(box(LONG, after(LONG, typed, Moved("start"))))
    assert at_start.startswith("start m") and at_start.endswith("m…")


def test_a_click_lands_in_scrolled_text_and_does_not_move_it():
    typed = Typed("m" * 40 + "12345")
    before = box(LONG, after(LONG, typed))
    click = Click(before.x + caret_x(before) - 2 * 18, before.y + 30)  # a digit is 18 wide
    assert shown(box(LONG, after(LONG, typed, click))) == shown(before)
    assert after(LONG, typed, click, Typed(".")).text.endswith("123.45")
    assert after(LONG, typed, replace(click, selecting=True), Erased()).text.endswith("m123")
    assert after(LONG, typed, replace(click, count=3), Typed("7")).text == "7"


@pytest.mark.parametrize(("length", "counts"), [(159, []), (160, ["160/200"]), (200, ["200/200"])])
def test_the_limit_is_shown_as_it_comes_near(length, counts):
    frame = lay_out(LONG, SMALL, Draft("a" * length))
    assert [run.text for run in runs(frame) if run.text.endswith("/200")] == counts


@pytest.mark.parametrize("name", ["entry", "offered entry", "fullest icons", "widest tree"])
def test_the_count_moves_and_covers_nothing(name):
    screen = SCREENS[name]
    full = "8" * screen.max_length
    for size in SIZES[:3]:
        empty, frame = lay_out(screen, size), lay_out(screen, size, Draft(full, full))
        assert_nothing_cut_or_covered(frame)
        assert {(p.x, p.y) for p in empty.tiles} < {(p.x, p.y) for p in frame.tiles}


@pytest.mark.parametrize(
    ("typed", "left_to_right"),
    [
        ("١٢٫٥٪", "١٢٫٥٪"),
        ("۱۲۴", "۱۲۴"),
        ("１２．５％", "12.5%"),
        ("१२ ๕", "12 5"),
        ("ℊ", "ℊ"),
        ("in תל 12% אב!", "in בא 12% לת!"),
        ("باب", "\ufe8f\ufe8e\ufe91"),  # beh alone, alef joined to the right, beh starting
        ("发", "\ufffd"),
    ],
)
def test_what_is_typed_is_shown(typed, left_to_right):
    assert shown(box(LONG, Draft(typed))) == left_to_right


def test_what_a_labs_font_lacks_comes_from_the_bundled_one():
    stix = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "STIXGeneral.ttf"
    drawn = box(ENTRY, Draft("a٣"), stix).tile.shapes
    fonts = {run.text: run.font.path.name for run in drawn if isinstance(run, Run)}
    assert fonts == {"a": "STIXGeneral.ttf", "٣": "DejaVuSans.ttf"}


def test_a_hint_can_quote_typed_digits():
    hinted = lay_out(replace(ENTRY, hint="P٣ and P３ are taken."), SMALL)
    assert "P٣ and P3 are taken." in [run.text for run in runs(hinted)]
