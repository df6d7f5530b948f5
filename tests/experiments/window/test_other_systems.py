"""Windows and macOS, imitated from their documented events and the order pyglet sends them in."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from baserate.experiments.window.events import Click, Erased, Moved, Press, SelectedAll, Typed
from baserate.experiments.window.keyboards import MacKeyboard, WindowsKeyboard
from baserate.experiments.window.listener import Listener
from baserate.experiments.window.refresh import refresh_hz

WM_KEYDOWN, LEFT = 0x100, 0xFF51
END, DELETE, NUM_1, NUM_DECIMAL = 0xFF57, 0xFFFF, 0xFFB1, 0xFFAE
SHIFT, CTRL, ALT, COMMAND, OPTION = 1, 2, 4, 64, 128
BACKSPACE, REPEAT = 0xFF08, 1 << 30


def heard(listener):
    return [event for _, event in listener.poll()]


def windows(modifiers=0):
    """A listener, and a function that sends it a key: WM_KEYDOWN's lParam and pyglet's symbol."""

    def pyglet_handler(message, symbol, details):
        if not details & REPEAT:
            listener.on_key_press(symbol, modifiers)

    handle = Mock(_event_handlers={WM_KEYDOWN: pyglet_handler}, _view_event_handlers={})
    handle._get_modifiers.return_value = modifiers
    listener = Listener(handle, WindowsKeyboard(handle))
    return listener, lambda details, symbol: handle._event_handlers[WM_KEYDOWN](
        WM_KEYDOWN, symbol, details
    )


def on_windows(key, modifiers=0):
    """The key is WM_KEYDOWN's lParam, pyglet's symbol, and the WM_CHARs that follow."""
    details, symbol, text = key
    listener, key_down = windows(modifiers)
    key_down(details, symbol)
    for character in text:
        listener.on_text(character)
    return heard(listener)


@pytest.mark.parametrize(
    ("key", "events"),
    [
        ((0x004F0001, NUM_1, "1"), [Press("1"), Typed("1")]),
        ((0x004F0001, END, ""), [Press("1"), Typed("1")]),
        ((0x014F0001, END, ""), [Press("other")]),
        ((0x00530001, NUM_DECIMAL, ","), [Press("other"), Typed(",")]),
        ((0x00530001, DELETE, ""), [Press("other"), Typed(".")]),
        ((0x011C0001, 0xFF0D, "\r"), [Press("enter")]),
        ((0x00030001, 0x32, "é"), [Press("2"), Typed("é")]),
        ((0x40390001, 0x20, " "), []),
        ((0x00000001, 1 << 40, "\ud842\udfb7"), [Press("other"), Typed("𠮷")]),
    ],
    ids=[
        "numpad",
        "numpad without NumLock",
        "the End key is no digit",
        "decimal comma",
        "decimal without NumLock",
        "numpad Enter",
        "AZERTY",
        "held Space",
        "a character in two halves",
    ],
)
def test_windows_keys(key, events):
    assert on_windows(key) == events


@pytest.mark.parametrize(
    ("scan_code", "motion", "event"),
    [(0x4B, LEFT, Moved("left")), (0x47, 3, Moved("start")), (0x53, DELETE, Erased("right"))],
)
def test_on_windows_the_numpad_without_numlock_does_not_edit(scan_code, motion, event):
    for extended in (0, 1):
        listener, key_down = windows()
        key_down(extended << 24 | scan_code << 16 | REPEAT, motion)
        listener.on_text_motion(motion)
        assert heard(listener) == [event] * extended


@pytest.mark.parametrize(
    ("key", "modifiers", "events"),
    [
        ((0x001E0001, ord("a"), ""), CTRL, [SelectedAll()]),
        ((0x001E0001, ord("a"), "ą"), CTRL | ALT, [Press("other"), Typed("ą")]),
        ((0x400E0001, BACKSPACE, ""), CTRL, [Erased("word left")]),
        ((0x01530001, DELETE, ""), CTRL, [Erased("word right")]),
    ],
    ids=["Ctrl+A", "Polish AltGr+A", "held Ctrl+Backspace", "Ctrl+Delete"],
)
def test_windows_shortcuts(key, modifiers, events):
    assert on_windows(key, modifiers) == events


@pytest.mark.parametrize(
    ("symbol", "modifiers", "event"),
    [
        (ord("a"), COMMAND, SelectedAll()),
        (BACKSPACE, ALT | OPTION, Erased("word left")),
        (BACKSPACE, COMMAND, Erased("start")),
        (LEFT, COMMAND | SHIFT, Moved("start", selecting=True)),
    ],
)
def test_mac_shortcuts(symbol, modifiers, event):
    key = SimpleNamespace(type=lambda: 10, keyCode=lambda: 0, isARepeat=lambda: False)
    listener = Listener(Mock(), MacKeyboard(Mock(currentEvent=lambda: key)))
    listener.on_key_press(symbol, modifiers)
    assert heard(listener) == [event]


@pytest.mark.parametrize(("repeat", "events"), [(False, [Typed("é"), Press("2")]), (True, [])])
def test_a_french_mac_has_no_symbol_for_its_2(repeat, events):
    event = SimpleNamespace(type=lambda: 10, keyCode=lambda: 0x13, isARepeat=lambda: repeat)
    listener = Listener(Mock(), MacKeyboard(Mock(currentEvent=lambda: event)))
    listener.on_text("é")
    if not repeat:
        listener.on_key_press(None, 0)
    assert heard(listener) == events


def test_a_mac_can_insert_text_during_a_mouse_event():
    click = SimpleNamespace(type=lambda: 1)
    listener = Listener(Mock(), MacKeyboard(Mock(currentEvent=lambda: click)))
    listener.on_text("ü")
    assert heard(listener) == [Typed("ü")]


def test_a_click_on_a_retina_screen_lands_in_framebuffer_pixels():
    handle = Mock(get_size=lambda: (1440, 900), get_framebuffer_size=lambda: (2880, 1800))
    listener = Listener(handle, Mock())
    listener.on_mouse_press(100, 200, 1, 0)
    assert heard(listener) == [Click(200, 1400)]


@pytest.mark.parametrize(("reported", "rate"), [(144, 144), (1, None), (0, None), (None, None)])
def test_a_placeholder_is_not_recorded_as_the_refresh_rate(monkeypatch, reported, rate):
    handle = Mock()
    handle.screen.get_mode.return_value.rate = reported
    monkeypatch.setattr("baserate.experiments.window.refresh.sys", Mock(platform="win32"))
    assert refresh_hz(handle) == rate
