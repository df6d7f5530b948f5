"""pyglet's events, translated and timed.

Every handler returns True, which keeps the event from PsychoPy's own buffers (they would grow all
session) and from pyglet's default of closing the window.
"""

import time
from dataclasses import replace
from typing import Any

from baserate.experiments.window.input.events import (
    DOUBLE_CLICK_S,
    ESCAPE,
    Click,
    Closed,
    Dragged,
    Erased,
    Event,
    Exposed,
    Focus,
    Motion,
    Moved,
    Press,
    SelectedAll,
    Typed,
)
from baserate.experiments.window.input.keyboards import Keyboard

# pyglet uses X11's key symbols on every system. Its own list cannot be imported without a display.
_NAMES = {0x20: "space", 0xFF0D: "enter", 0xFF8D: "enter", 0xFF09: "tab", 0xFF1B: "escape"}
_DIGITS = {zero + digit: str(digit) for zero in (0x30, 0xFFB0) for digit in range(10)}
_DELETE = {0xFFFF, 0xFF9F}
_BACKSPACE, _RETURN, _LEFT, _RIGHT = 0xFF08, 0xFF0D, 0xFF51, 0xFF53
# Its text motions: a key's symbol, or 1 to 6 for words, and for the ends of a line and of a file.
_MOTIONS: dict[int, Motion] = {
    _LEFT: "left",
    _RIGHT: "right",
    0xFF52: "up",
    0xFF54: "down",
    1: "word right",
    2: "word left",
    3: "start",
    4: "end",
    5: "start",
    6: "end",
}
_ERASURES = {_BACKSPACE: Erased("left"), 0xFFFF: Erased("right")}
_COMMANDS: dict[str, Event] = {"a": SelectedAll(), "q": ESCAPE}  # Cmd+A and Cmd+Q on a Mac
_NOT_LATIN_A = 38 << 32  # on X11 a key with a Cyrillic or Arabic letter is named by its code
_SHIFT, _CTRL, _ALT, _COMMAND, _OPTION = 1, 2, 4, 64, 128
_LEFT_BUTTON = 1


class Listener:
    def __init__(self, handle: Any, keyboard: Keyboard) -> None:
        self._handle = handle
        self._keyboard = keyboard
        self._events: list[tuple[float, Event]] = []
        self._half_character = ""
        self._last_click: tuple[float, Click] | None = None
        self._pointer_visible = True
        self.show_pointer(False)
        handle.push_handlers(self)

    def poll(self) -> list[tuple[float, Event]]:
        """What happened since the last call, in order, with times from `time.perf_counter`."""
        self._handle.dispatch_events()
        events, self._events = self._events, []
        return events

    def imitate(self, character: str) -> None:
        """Send the window's handlers what pyglet sends them for this character's key."""
        from pyglet.event import EventDispatcher

        # The system knows nothing of this key, and would describe the last real one.
        keyboard, self._keyboard = self._keyboard, Keyboard()
        try:
            symbol = _RETURN if character == "\r" else ord(character.lower()[0])
            EventDispatcher.dispatch_event(self._handle, "on_key_press", symbol, 0)
            EventDispatcher.dispatch_event(self._handle, "on_text", character)
        finally:
            self._keyboard = keyboard

    def allow_input_method(self, allowed: bool) -> None:
        self._keyboard.allow_input_method(allowed)

    def show_pointer(self, visible: bool) -> None:
        if visible != self._pointer_visible:
            self._pointer_visible = visible
            self._handle.set_mouse_visible(visible)

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        keystroke = self._keyboard.current()
        symbol = symbol or 0
        if keystroke.composing:
            return True
        shortcut = _COMMANDS.get(keystroke.command) or _shortcut(symbol, modifiers)
        if shortcut and not keystroke.numpad and not keystroke.alt:
            return self._add(shortcut)
        if keystroke.repeat:
            return True
        by_place = keystroke.cap if keystroke.cap not in ("", ".") else "other"
        self._add(Press(_NAMES.get(symbol) or _DIGITS.get(symbol) or by_place))
        # With NumLock off, the system types nothing for the numpad.
        untyped = symbol in _DELETE if keystroke.cap == "." else symbol not in _DIGITS
        if keystroke.numpad and untyped:
            self._add(Typed(keystroke.cap))
        return True

    def on_text(self, text: str) -> bool:
        if self._keyboard.current().repeat or text in ("\r", "\n", ""):
            return True
        # Windows sends a rare character in two halves, and half of one cannot be saved as UTF-8.
        text, self._half_character = self._half_character + text, ""
        if "\ud800" <= text[-1] <= "\udbff":
            self._half_character = text[-1]
        elif whole := text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore"):
            self._add(Typed(whole))
        return True

    def on_text_motion(self, motion: int, selecting: bool = False) -> bool:
        # With NumLock off, Windows sends a motion for a numpad key that was taken as a digit.
        if self._keyboard.current().numpad:
            return True
        if motion in _MOTIONS:
            return self._add(Moved(_MOTIONS[motion], selecting))
        # Backspace erases with Shift still down too, as after a digit on AZERTY.
        return self._add(_ERASURES[motion]) if motion in _ERASURES else True

    def on_text_motion_select(self, motion: int) -> bool:
        return self.on_text_motion(motion, selecting=True)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> bool:
        if button != _LEFT_BUTTON:
            return True
        click = Click(*self._in_pixels(x, y), selecting=bool(modifiers & _SHIFT))
        if self._last_click is not None:
            at_s, last = self._last_click
            if time.perf_counter() - at_s < DOUBLE_CLICK_S and click.is_near(last):
                click = replace(click, count=last.count + 1)
        self._last_click = time.perf_counter(), click
        return self._add(click)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> bool:
        self.on_mouse_motion(x, y, dx, dy)
        return self._add(Dragged(*self._in_pixels(x, y))) if buttons & _LEFT_BUTTON else True

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> bool:
        if dx or dy:
            self.show_pointer(True)
        return True

    def on_activate(self) -> bool:
        return self._add(Focus(gained=True))

    def on_deactivate(self) -> bool:
        self._keyboard.forget()
        self.show_pointer(True)
        return self._add(Focus(gained=False))

    def on_expose(self) -> bool:
        return self._add(Exposed())

    def on_resize(self, width: int, height: int) -> bool:
        return self._add(Exposed())

    def on_close(self) -> bool:
        return self._add(Closed())

    def _in_pixels(self, x: int, y: int) -> tuple[float, float]:
        # The mouse is in points from the bottom left; a Retina point is several pixels.
        width, height = self._handle.get_size()
        width_px, height_px = self._handle.get_framebuffer_size()
        return x * width_px / width, (height - y) * height_px / height

    def _add(self, event: Event) -> bool:
        # Not `time.monotonic`, which moves in steps of 16 ms on Windows.
        self._events.append((time.perf_counter(), event))
        return True


def _shortcut(symbol: int, modifiers: int) -> Event | None:
    """The editing keys for which pyglet has no text motion."""
    backwards = symbol in (_BACKSPACE, _LEFT)
    if modifiers & _COMMAND:
        if symbol in (_LEFT, _RIGHT):
            return Moved("start" if backwards else "end", bool(modifiers & _SHIFT))
        return Erased("start") if symbol == _BACKSPACE else None
    ctrl = modifiers & (_CTRL | _ALT) == _CTRL
    if symbol in _ERASURES and (ctrl or modifiers & _OPTION):
        return Erased("word left" if backwards else "word right")
    return SelectedAll() if ctrl and symbol in (ord("a"), _NOT_LATIN_A) else None
