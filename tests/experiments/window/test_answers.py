"""What keys and the mouse do to two boxes and to a slider."""

from dataclasses import replace

import pytest
from sample_screens import RATIO, SLIDER, SMALL, runs

from baserate.experiments.screens import Response
from baserate.experiments.window.drawing.layout import lay_out
from baserate.experiments.window.input.answers import LINE, Draft, first_draft
from baserate.experiments.window.input.events import Click, Dragged, Erased, Moved, Press, Typed
from baserate.experiments.window.screen_kinds import react

KEYS = {"\r": Press("enter"), "\t": Press("tab"), "\b": Erased()}
KEYS |= {"<": Moved("left"), ">": Moved("right")}


def outcome(screen, *actions):
    """The first response, or None. A string stands for its keys."""
    draft = first_draft(screen)
    for action in actions:
        keys = isinstance(action, str)
        for event in [KEYS.get(key, Typed(key)) for key in action] if keys else [action]:
            draft = react(screen, lay_out(screen, SMALL, draft), draft, event)
            if isinstance(draft, Response):
                return draft
    return None


def on_line(percent):
    [line] = [placed for placed in lay_out(SLIDER, SMALL).tiles if placed.option == LINE]
    bar = line.tile.shapes[0]
    return line.x + bar.x + bar.width * percent / 100, line.y + bar.y


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ("8\t103\r", "8 out of 103"),
        ("0,5\r1.000\r", "0,5 out of 1.000"),
        ("\r\r8\r\r\r9\r", "8 out of 9"),
        ("81\t5\b\b\b\r9\r", "8 out of 9"),
        ("15<.\t10<0\r", "1.5 out of 100"),
        ("1\t23<<\b4\r", "1 out of 423"),
        ("\t9\r8\r\r", "8 out of 9"),
        ("8\t9\t1\t\r", "81 out of 9"),
        ("1" * 20 + "\t" + "2" * 20 + "\r", "1" * 12 + " out of " + "2" * 12),
    ],
)
def test_two_boxes(keys, value):
    assert outcome(RATIO, keys[:-1]) is None
    assert outcome(RATIO, keys) == Response(value, device="key")


def test_two_optional_boxes_are_left_empty_together_or_not_at_all():
    optional = replace(RATIO, optional=True)
    assert outcome(optional, "\r").value == ""
    assert outcome(optional, "8\r\r") is None


@pytest.mark.parametrize(
    ("actions", "value", "device"),
    [
        (["\r<>x \r0"], "0", "key"),
        (["100>"], "100", "key"),
        (["0<"], "0", "key"),
        (["07%"], "7", "key"),
        (["4560"], "60", "key"),
        (["٤٢٫٧٪"], "43", "key"),
        ([Typed("４２％")], "42", "key"),
        (["7.8"], "8", "key"),
        (["33,333"], "33", "key"),
        (["45\b\b\r3"], "3", "key"),
        (["4>2"], "2", "key"),
        ([Click(*on_line(37))], "37", "mouse"),
        ([Click(*on_line(-5))], "0", "mouse"),
        (["9", Click(*on_line(20)), Dragged(5000, 0)], "100", "mouse"),
        ([Click(*on_line(20)), Click(5, 5), Dragged(*on_line(70))], "20", "mouse"),
        ([Click(*on_line(20)), ">>"], "22", "key"),
        ([Click(*on_line(2)), "5"], "5", "key"),
    ],
)
def test_a_slider(actions, value, device):
    assert outcome(SLIDER, *actions) is None
    assert outcome(SLIDER, *actions, "\r") == Response(value, device=device)


def test_a_drag_left_over_from_the_screen_before_sets_nothing():
    assert outcome(SLIDER, Dragged(*on_line(50)), "\r") is None


def test_a_slider_shows_a_mark_and_a_value_only_once_it_is_set():
    unset, at_37 = lay_out(SLIDER, SMALL), lay_out(SLIDER, SMALL, Draft("37"))
    assert {run.text for run in runs(at_37)} - {run.text for run in runs(unset)} == {"37%"}
    before, after = (next(p for p in f.tiles if p.option == LINE) for f in (unset, at_37))
    assert (before.x, before.y) == (after.x, after.y)
    [mark] = set(after.tile.shapes) - set(before.tile.shapes)
    assert after.x + mark.x + mark.width / 2 == on_line(37)[0]
