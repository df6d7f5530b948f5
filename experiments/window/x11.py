"""Mends two things that pyglet does to a full-screen window on Linux."""

import ctypes
from typing import Any


def fill_monitor(handle: Any) -> None:
    """A window manager fills the monitor on which it placed the window, and not pyglet's choice.

    It moves no full-screen window either, so this leaves full screen for the move.
    """
    from pyglet.libs.x11 import xlib

    display, window = handle._x_display, handle._window

    def set_full_screen(on: bool) -> None:
        event = xlib.XEvent()
        message = event.xclient
        message.type, message.window, message.format = xlib.ClientMessage, window, 32
        message.message_type = xlib.XInternAtom(display, b"_NET_WM_STATE", False)
        message.data.l[:2] = [on, xlib.XInternAtom(display, b"_NET_WM_STATE_FULLSCREEN", False)]
        to_manager = xlib.SubstructureRedirectMask | xlib.SubstructureNotifyMask
        xlib.XSendEvent(display, handle._get_root(), False, to_manager, ctypes.byref(event))

    if len(handle.display.get_screens()) > 1:
        set_full_screen(False)
        xlib.XMoveWindow(display, window, handle.screen.x, handle.screen.y)
        set_full_screen(True)


def release_pointer(handle: Any) -> None:
    """With one monitor pyglet grabs the pointer, and then no click could bring the focus back."""
    handle.screen._xinerama = True  # as with several monitors, where it does not grab
    handle._applied_mouse_exclusive = None
    handle._update_exclusivity()
