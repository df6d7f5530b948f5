"""PsychoPy's window: opening it quietly, showing a frame, and closing it."""

import ctypes
import gc
import io
import os
import sys
import time
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib.util import find_spec
from typing import Any

from baserate.experiments.figures.shapes import PAPER, Frame, Size
from baserate.experiments.screens import Stopped
from baserate.experiments.window import mac_flips, x11
from baserate.experiments.window.drawing.textures import Textures
from baserate.experiments.window.input.events import Event
from baserate.experiments.window.input.keyboards import native_keyboard
from baserate.experiments.window.input.listener import Listener
from baserate.experiments.window.monitors import index_of_monitor
from baserate.experiments.window.refresh import refresh_hz
from baserate.support.errors import BaserateError

_NO_DISPLAY = (
    "There is no display to open the window on{}. Run the session at a computer with a screen; "
    "`baserate demo` and `baserate simulate` need none."
)


class Display:
    def __init__(self, windowed: bool, monitor: int) -> None:
        self._window = _open(windowed, monitor)
        self._handle = self._window.winHandle
        self._textures = Textures(self._window.backend.GL)
        self._listener = Listener(self._handle, native_keyboard(self._handle))
        # Without a window manager, or started from a terminal, it may not get the keys otherwise.
        self.take_focus()

    def take_focus(self) -> None:
        self._handle.activate()

    @property
    def size_px(self) -> Size:
        width, height = self._handle.get_framebuffer_size()
        return max(1, int(width)), max(1, int(height))

    @property
    def refresh_hz(self) -> float | None:
        return refresh_hz(self._handle)

    def now(self) -> float:
        return time.perf_counter()

    def show(self, frame: Frame) -> float:
        """Draw the frame, and return the time of the flip that showed it."""
        self._textures.draw(frame)
        self._window.flip(clearBuffer=False)
        return self.now()

    def poll(self) -> list[tuple[float, Event]]:
        return self._listener.poll()

    def imitate(self, character: str) -> None:
        self._listener.imitate(character)

    def allow_input_method(self, allowed: bool) -> None:
        self._listener.allow_input_method(allowed)

    def rest(self) -> None:
        # From Python 3.11 this uses a high-resolution timer on Windows 10 and later too.
        time.sleep(0.001)

    def hide_pointer(self) -> None:
        """Until the mouse next moves."""
        self._listener.show_pointer(False)

    def close(self) -> None:
        self._listener.show_pointer(True)
        self._window.close()
        gc.unfreeze()


def _open(windowed: bool, monitor: int) -> Any:
    if find_spec("psychopy") is None:
        raise BaserateError(
            "Running a session needs PsychoPy, which is not installed. It needs Python 3.11, or "
            f"3.12 outside Windows, and this is {sys.version_info.major}.{sys.version_info.minor}. "
            "Install baserate with Python 3.11: the README has a line that fetches it."
        )
    if sys.platform not in ("win32", "darwin") and not os.environ.get("DISPLAY"):
        raise BaserateError(_NO_DISPLAY.format(" (DISPLAY is not set)"))
    _ask_for_real_pixels()
    noise, collecting = io.StringIO(), gc.isenabled()
    gc.disable()
    try:
        with redirect_stdout(noise), redirect_stderr(noise), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            window = _psychopy_window(windowed, monitor)
        # Searching PsychoPy's objects for garbage takes long enough to spoil a reaction time.
        gc.freeze()
    except (Stopped, BaserateError):
        raise
    except Exception as error:
        if type(error).__name__ == "NoSuchDisplayException":
            raise BaserateError(_NO_DISPLAY.format(f" ({error})")) from error
        raise BaserateError(
            f"PsychoPy could not open its window: {type(error).__name__}: {error}. It needs a "
            f"home folder that it can write to, and a display with OpenGL 2. {_advice()}"
        ) from error
    finally:
        if collecting:
            gc.enable()
    if sys.platform == "darwin":
        mac_flips.limit_waiting(window.backend)
    elif sys.platform != "win32" and not windowed:
        x11.fill_monitor(window.winHandle)
        x11.release_pointer(window.winHandle)
    return window


def _advice() -> str:
    return {
        "win32": "Install the graphics card's own driver, and do not use Remote Desktop.",
        "darwin": "Start it from Terminal at the Mac itself, not over a remote login.",
    }.get(sys.platform, "On Debian or Ubuntu, install libglu1-mesa and libfontconfig1.")


def _ask_for_real_pixels() -> None:
    """On a scaled laptop screen, Windows would report too small a size and blur the window."""
    if sys.platform == "win32":
        with suppress(AttributeError, OSError):
            ctypes.windll.shcore.SetProcessDpiAwareness(2)


def _psychopy_window(windowed: bool, monitor: int) -> Any:
    import pyglet
    from psychopy import logging

    pyglet.options["debug_gl"] = False
    logging.console.setLevel(logging.CRITICAL)
    from psychopy.visual import Window

    screens = pyglet.canvas.get_display().get_screens()
    index = index_of_monitor(screens, monitor)
    screen = screens[index]
    size = (screen.width, screen.height)
    if windowed:
        height = int(0.8 * min(screen.height, screen.width * 3 / 4))
        size = (height * 4 // 3, height)
    return Window(
        size=size,
        screen=index,
        fullscr=not windowed,
        allowGUI=True,
        color=PAPER,
        colorSpace="rgb255",
        units="pix",
        winType="pyglet",
        title="baserate",
        checkTiming=False,
        autoLog=False,
        gammaErrorPolicy="ignore",
    )
