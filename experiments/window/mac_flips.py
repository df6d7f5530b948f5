"""Keeps a flip on macOS from waiting for ever.

After each flip, PsychoPy sets `frameLock` on a handler and waits, with no time limit, until macOS's
display link clears it. That never happens while the window is minimised or the display sleeps, nor
before macOS 14, which has no display link for a window.
"""

import sys
import time
from importlib import import_module
from typing import Any

LONGEST_WAIT_S = 0.1
POOR_TIMING = (
    "Warning: before macOS 14, PsychoPy cannot tell just when a screen appears, so reaction times "
    "can be off by a frame or more."
)


class _ExpiringLock:
    """Stands between PsychoPy and its handler, which macOS goes on calling."""

    def __init__(self, handler: Any) -> None:
        self._handler, self._expiry_s = handler, 0.0

    @property
    def frameLock(self) -> bool:
        return bool(self._handler.frameLock) and time.perf_counter() < self._expiry_s

    @frameLock.setter
    def frameLock(self, locked: bool) -> None:
        self._handler.frameLock = locked
        self._expiry_s = time.perf_counter() + LONGEST_WAIT_S


def limit_waiting(backend: Any) -> None:
    """Call it once PsychoPy's window is open, and before its first flip."""
    if not hasattr(backend, "refreshEventHandlerMacOS"):
        return
    window_class = import_module("AppKit").NSWindow
    if window_class.instancesRespondToSelector_("displayLinkWithTarget:selector:"):
        backend.refreshEventHandlerMacOS = _ExpiringLock(backend.refreshEventHandlerMacOS)
    else:
        del backend.refreshEventHandlerMacOS  # PsychoPy then does not wait
        print(POOR_TIMING, file=sys.stderr)
