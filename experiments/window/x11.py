"""Mends two things that pyglet does to a full-screen window on Linux."""

import ctypes
from typing import Any


def fill_monitor(handle: Any, index: int) -> None:
    """Have the window manager use this monitor. It ignores where pyglet puts the window."""
    from pyglet.libs.x11 import xlib

    display, event = handle._x_display, xlib.XEvent()
    message = event.xclient
    message.type, message.window, message.format = xlib.ClientMessage, handle._window, 32
    message.message_type = xlib.XInternAtom(display, b"_NET_WM_FULLSCREEN_MONITORS", False)
    message.data.l[:] = [index] * 4 + [1]  # the monitor of each edge, and "a normal application"
    to_manager = xlib.SubstructureRedirectMask | xlib.SubstructureNotifyMask
    xlib.XSendEvent(display, handle._get_root(), False, to_manager, ctypes.byref(event))


def release_pointer(handle: Any) -> None:
    """With one monitor pyglet grabs the pointer, and then no click could bring the focus back."""
    handle.screen._xinerama = True  # as with several monitors, where it does not grab
    handle._applied_mouse_exclusive = None
    handle._update_exclusivity()
