"""What pyglet leaves out of a key event: where the key is, and whether it is only repeating.

Its symbols depend on the layout (AZERTY's 2 is "é"), it cannot tell Windows' numpad without
NumLock from the arrow keys, and its text events repeat unmarked. Each system's own event knows.
The hooks fit pyglet 1.4.11 and 1.5.27, the versions that PsychoPy pins.
"""

import ctypes
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Keystroke:
    cap: str = ""  # the digit, "." or "tab" at this place on a US keyboard, if any
    numpad: bool = False
    repeat: bool = False
    alt: bool = False  # Windows reports AltGr as Ctrl with Alt, and it makes no shortcut
    composing: bool = False  # an input method has taken this key, and will send the finished text
    command: str = ""  # the letter that was typed with a Mac's Cmd key, in the layout in use


class Keyboard:
    """One that knows nothing, as behind keys that are only imitated. Each system adds to it."""

    def current(self) -> Keystroke:
        """The keystroke behind the pyglet event that is being handled."""
        return Keystroke()

    def forget(self) -> None:
        """The window lost the focus, and will not hear of keys being let go."""

    def allow_input_method(self, allowed: bool) -> None:
        """Whether keys may go to an input method, which composes Chinese, Japanese or Korean."""


# PC scan codes, which Windows reports as they are and X11 plus 8.
_PC_ROW = dict(zip(range(2, 12), "1234567890", strict=True))
_PC_ROW[15] = "tab"  # X11 has another symbol for it with Shift
_PC_NUMPAD = dict(zip((82, 79, 80, 81, 75, 76, 77, 71, 72, 73, 83), "0123456789.", strict=True))
_VIRTUAL_KEYS = {57: 0x20, 28: 0x0D, 1: 0x1B, 14: 0x08}  # Windows' Space, Enter, Escape, Backspace
_MAC_ROW = dict(zip((18, 19, 20, 21, 23, 22, 26, 28, 25, 29), "1234567890", strict=True))


def _pc_keystroke(scan_code: int, repeat: bool) -> Keystroke:
    cap = _PC_ROW.get(scan_code) or _PC_NUMPAD.get(scan_code, "")
    return Keystroke(cap, scan_code in _PC_NUMPAD, repeat)


def _listen(handle: Any, message: int, listener: Callable[..., Any]) -> None:
    """Let the listener see a native event just before pyglet does, and return another for it."""

    def before(handler: Callable[..., Any]) -> Callable[..., Any]:
        def both(*arguments: Any) -> Any:
            return handler(*(listener(*arguments) or arguments))

        return both

    for handlers in (handle._event_handlers, handle._view_event_handlers):
        if message in handlers:
            handlers[message] = before(handlers[message])


class X11Keyboard(Keyboard):
    def __init__(self, handle: Any) -> None:
        from pyglet.libs.x11 import xlib
        from pyglet.window.xlib import XkbSetDetectableAutoRepeat

        self._handle = handle
        self._keystroke = Keystroke()
        # Otherwise a held key is a stream of releases and presses, like very fast taps. pyglet
        # asks for this too, but only on its first connection, which is not the window's.
        XkbSetDetectableAutoRepeat(handle._x_display, 1, ctypes.byref(ctypes.c_int()))
        keymap = ctypes.create_string_buffer(32)
        xlib.XQueryKeymap(handle._x_display, keymap)
        self._held = {code for code in range(256) if keymap.raw[code // 8] >> code % 8 & 1}
        _listen(handle, xlib.KeyPress, self._pressed)
        _listen(handle, xlib.KeyRelease, lambda event: self._held.discard(event.xkey.keycode))

    def current(self) -> Keystroke:
        return self._keystroke

    def forget(self) -> None:
        self._held.clear()

    def _pressed(self, event: Any) -> None:
        code = event.xkey.keycode
        self._keystroke = _pc_keystroke(code - 8, repeat=code in self._held)
        if code:  # 0 carries the result of a dead key, and is never released
            self._held.add(code)
        # pyglet remembers held keys by symbol. If Shift is let go first the symbol changes, and
        # it would swallow that key's next press.
        self._handle.pressed_keys = set()
        # Keys arrive at the inner view, but dead accents are composed only for the outer window.
        event.xkey.window = self._handle._window


class WindowsKeyboard(Keyboard):
    _KEY_DOWN, _SYSTEM_KEY_DOWN = 0x0100, 0x0104
    _REPEAT, _ALT = 1 << 30, 4
    _PROCESS_KEY = 0xE5  # stands for any key that an input method has seen first
    _DEFAULT_INPUT_METHOD = 0x10

    def __init__(self, handle: Any, input_methods: Any) -> None:
        """`input_methods` is Windows' library imm32."""
        self._handle, self._input_methods = handle, input_methods
        self._keystroke = Keystroke()
        self._composes = False
        for message in (self._KEY_DOWN, self._SYSTEM_KEY_DOWN):
            _listen(handle, message, self._pressed)

    def current(self) -> Keystroke:
        return self._keystroke

    def allow_input_method(self, allowed: bool) -> None:
        # An input method that is on keeps Space, Enter and the digits for itself.
        self._composes = allowed
        which = self._DEFAULT_INPUT_METHOD if allowed else 0
        self._input_methods.ImmAssociateContextEx(ctypes.c_void_p(self._handle._hwnd), None, which)

    def _pressed(self, message: int, virtual_key: int, details: int) -> tuple[int, int, int]:
        place = details >> 16 & 0xFF
        # The arrow and Home block has the numpad's scan codes, with the "extended" bit set.
        keystroke = _pc_keystroke(0 if details >> 24 & 1 else place, bool(details & self._REPEAT))
        self._keystroke = replace(keystroke, alt=bool(self._handle._get_modifiers() & self._ALT))
        if virtual_key == self._PROCESS_KEY:
            # Any character of this key comes in a message of its own, so the numpad adds none.
            self._keystroke = replace(self._keystroke, numpad=False, composing=self._composes)
            virtual_key = virtual_key if self._composes else _VIRTUAL_KEYS.get(place, virtual_key)
        # pyglet would send nothing for a held Ctrl+Backspace, so it is not told of repeats.
        return message, virtual_key, details & ~self._REPEAT


class MacKeyboard(Keyboard):
    _KEY_DOWN, _COMMAND = 10, 1 << 20

    def __init__(self, handle: Any, cocoa: Any) -> None:
        """`cocoa` is pyglet's module cocoapy."""
        self._application = cocoa.ObjCClass("NSApplication").sharedApplication()
        self._as_text = cocoa.cfstring_to_string
        # Cmd+Q would end the process with no stop in the journal, and no CSV. pyglet disables the
        # menu's Quit while this is set. Its `set_exclusive_keyboard` would take Cmd+Tab away too.
        handle._is_keyboard_exclusive = True

    def current(self) -> Keystroke:
        event = self._application.currentEvent()
        # Asking any other kind of event about repeats would abort the process.
        if event is None or event.type() != self._KEY_DOWN:
            return Keystroke()
        # pyglet names a Mac's keys by their place, and AZERTY has its A where others have Q.
        command = self._as_text(event.characters()) if event.modifierFlags() & self._COMMAND else ""
        # A Mac has no NumLock, so its numpad needs nothing from here.
        cap = _MAC_ROW.get(event.keyCode(), "")
        return Keystroke(cap, repeat=bool(event.isARepeat()), command=(command or "").lower())


def native_keyboard(handle: Any) -> Keyboard:
    if sys.platform == "win32":
        return WindowsKeyboard(handle, ctypes.WinDLL("imm32"))
    if sys.platform == "darwin":
        from pyglet.libs.darwin import cocoapy

        return MacKeyboard(handle, cocoapy)
    return X11Keyboard(handle)
