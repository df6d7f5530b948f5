"""Windows and macOS, imitated from their documented events and the order pyglet sends them in."""

import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from baserate import BaserateError
from baserate.experiments.window import mac_flips
from baserate.experiments.window.input.events import (
    ESCAPE,
    Click,
    Erased,
    Moved,
    Press,
    SelectedAll,
    Typed,
)
from baserate.experiments.window.input.keyboards import MacKeyboard, WindowsKeyboard
from baserate.experiments.window.input.listener import Listener
from baserate.experiments.window.monitors import index_of_monitor
from baserate.experiments.window.refresh import refresh_hz

WM_KEYDOWN, LEFT = 0x100, 0xFF51
END, DELETE, NUM_1, NUM_DECIMAL = 0xFF57, 0xFFFF, 0xFFB1, 0xFFAE
SHIFT, CTRL, ALT, COMMAND, OPTION = 1, 2, 4, 64, 128
BACKSPACE, REPEAT = 0xFF08, 1 << 30
PROCESS_KEY = 0xE5
SYMBOLS = {0x0D: 0xFF0D, 0x1B: 0xFF1B, PROCESS_KEY: PROCESS_KEY << 32}  # pyglet's, for virtual keys


def heard(listener):
    return [event for _, event in listener.poll()]


def windows(modifiers=0, composing=False):
    """A listener, and a function that sends it a key: WM_KEYDOWN's lParam and pyglet's symbol."""

    def pyglet_handler(message, symbol, details):
        if not details & REPEAT:
            listener.on_key_press(SYMBOLS.get(symbol, symbol), modifiers)

    handle = Mock(_event_handlers={WM_KEYDOWN: pyglet_handler}, _view_event_handlers={})
    handle._get_modifiers.return_value = modifiers
    handle._hwnd = 1
    listener = Listener(handle, WindowsKeyboard(handle, Mock()))
    listener.allow_input_method(composing)
    return listener, lambda details, symbol: handle._event_handlers[WM_KEYDOWN](
        WM_KEYDOWN, symbol, details
    )


def on_windows(key, modifiers=0, composing=False):
    """The key is WM_KEYDOWN's lParam, pyglet's symbol, and the WM_CHARs that follow."""
    details, symbol, text = key
    listener, key_down = windows(modifiers, composing)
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
    ("details", "text", "events"),
    [
        (0x00390001, "", [Press("space")]),
        (0x001C0001, "", [Press("enter")]),
        (0x011C0001, "", [Press("enter")]),
        (0x00010001, "", [ESCAPE]),
        (0x004F0001, "1", [Press("1"), Typed("1")]),
    ],
    ids=["Space", "Enter", "numpad Enter", "Escape", "numpad"],
)
def test_keys_that_an_input_method_saw_first_count_once(details, text, events):
    assert on_windows((details, PROCESS_KEY, text)) == events


def test_in_free_text_the_enter_that_ends_a_composition_submits_nothing():
    assert on_windows((0x001C0001, PROCESS_KEY, "東京"), composing=True) == [
        Typed("東"),
        Typed("京"),
    ]


@pytest.mark.parametrize(("allowed", "flags"), [(False, 0), (True, 0x10)])  # IACE_DEFAULT
def test_windows_input_method_is_taken_from_the_window_and_given_back(allowed, flags):
    handle, imm32 = Mock(_hwnd=77, _event_handlers={}, _view_event_handlers={}), Mock()
    WindowsKeyboard(handle, imm32).allow_input_method(allowed)
    window, context, given = imm32.ImmAssociateContextEx.call_args.args
    assert (window.value, context, given) == (77, None, flags)


def mac(event_type=10, key_code=0, repeat=False, with_command="", handle=None):
    """A listener during this NSEvent."""
    event = SimpleNamespace(type=lambda: event_type)
    if event_type == 10:
        event.keyCode, event.isARepeat = lambda: key_code, lambda: repeat
        event.characters = lambda: with_command
        event.modifierFlags = lambda: bool(with_command) << 20
    cocoa = Mock(cfstring_to_string=str)
    cocoa.ObjCClass().sharedApplication().currentEvent.return_value = event
    return Listener(Mock(), MacKeyboard(handle or Mock(), cocoa))


@pytest.mark.parametrize(
    ("symbol", "letter", "modifiers", "event"),
    [
        (ord("a"), "a", COMMAND, SelectedAll()),
        (ord("q"), "a", COMMAND, SelectedAll()),  # AZERTY
        (ord("q"), "q", COMMAND, ESCAPE),
        (ord("a"), "q", COMMAND, ESCAPE),  # AZERTY
        (BACKSPACE, "", ALT | OPTION, Erased("word left")),
        (BACKSPACE, "\x7f", COMMAND, Erased("start")),
        (LEFT, "\uf702", COMMAND | SHIFT, Moved("start", selecting=True)),
    ],
)
def test_mac_shortcuts(symbol, letter, modifiers, event):
    listener = mac(with_command=letter)
    listener.on_key_press(symbol, modifiers)
    assert heard(listener) == [event]


def test_a_macs_menu_cannot_quit_past_the_journal():
    handle = SimpleNamespace(_is_keyboard_exclusive=False)
    mac(handle=handle)
    assert handle._is_keyboard_exclusive  # what pyglet's validateMenuItem_ reads for "terminate:"


@pytest.mark.parametrize(("repeat", "events"), [(False, [Typed("é"), Press("2")]), (True, [])])
def test_a_french_mac_has_no_symbol_for_its_2(repeat, events):
    listener = mac(key_code=0x13, repeat=repeat)
    listener.on_text("é")
    if not repeat:
        listener.on_key_press(None, 0)
    assert heard(listener) == events


def test_a_mac_can_insert_text_during_a_mouse_event():
    listener = mac(event_type=1)
    listener.on_text("ü")
    assert heard(listener) == [Typed("ü")]


@pytest.mark.parametrize(
    ("has_link", "refreshes_after", "polls"), [(True, 3, 3), (True, None, 10), (False, None, 0)]
)
def test_a_macs_flip_ends_even_if_the_display_never_calls_back(
    monkeypatch, capsys, has_link, refreshes_after, polls
):
    appkit, handler, polled = Mock(), SimpleNamespace(frameLock=None), 0
    appkit.NSWindow.instancesRespondToSelector_.return_value = has_link
    monkeypatch.setitem(sys.modules, "AppKit", appkit)
    monkeypatch.setattr(mac_flips, "time", Mock(perf_counter=lambda: polled / 100))
    backend = SimpleNamespace(refreshEventHandlerMacOS=handler)
    mac_flips.limit_waiting(backend)
    if waited_for := getattr(backend, "refreshEventHandlerMacOS", None):  # as PsychoPy waits
        waited_for.frameLock = True
        while waited_for.frameLock and polled < 1000:
            polled += 1
            handler.frameLock = polled != refreshes_after
    assert polled == polls
    assert ("before macOS 14" in capsys.readouterr().err) != has_link


def monitors(*places):
    return [SimpleNamespace(x=x, y=0, width=width, height=1080) for x, width in places]


@pytest.mark.parametrize(
    ("system", "screens", "order"),
    [
        ("win32", monitors((1920, 1280), (0, 1920), (-1600, 1600)), [1, 2, 0]),
        ("darwin", monitors((0, 1440), (1440, 1920)), [0, 1]),
        ("linux", monitors((1280, 1920), (3200, 1600), (0, 1280)), [0, 2, 1]),
    ],
)
def test_the_primary_monitor_is_first_and_the_others_go_left_to_right(
    monkeypatch, system, screens, order
):
    monkeypatch.setattr("baserate.experiments.window.monitors.sys", Mock(platform=system))
    assert [index_of_monitor(screens, n + 1) for n in range(len(screens))] == order


@pytest.mark.parametrize("number", [0, 3])
def test_a_monitor_that_is_not_there_is_refused_with_those_that_are(number):
    with pytest.raises(BaserateError, match=r"1 \(primary, 1920 x 1080\), 2 \(1280 x 1080\)"):
        index_of_monitor(monitors((0, 1920), (1920, 1280)), number)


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
