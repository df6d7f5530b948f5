"""A desk whose Python is a Windows program under Wine, as .ci/wine-setup makes it."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from desk import NOBODY, PATIENCE_S, Desk, Program
from PIL import Image

SETUP = Path(os.environ["BASERATE_WINE"])
# Without a handler, X11 would end the tests when a window closes just as it is read.
IGNORE_ERROR = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 0)


class WineProgram(Program):
    """Python does not start under Wine if its output is a file, so `cat` stands in between."""

    def __init__(self, *arguments):
        self._copiers = []
        super().__init__(*arguments)
        for copier in self._copiers:
            copier.stdin.close()

    def _outlet(self, file):
        self._copiers.append(subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file))
        return self._copiers[-1].stdin

    def wait(self, patience_s=PATIENCE_S):
        status = self.process.wait(patience_s)
        for copier in self._copiers:
            copier.wait(PATIENCE_S)
        return status


class WineDesk(Desk):
    program_type = WineProgram

    def __enter__(self):
        super().__enter__()
        # A prefix serves one user and one display. Only its large system folder is shared.
        prefix = self.home / ".wine"
        shutil.copytree(
            SETUP / "prefix", prefix, symlinks=True, ignore=lambda *_: ["windows", "wineserver"]
        )
        (prefix / "drive_c/windows").symlink_to(SETUP / "prefix/drive_c/windows")
        self.hand_over(prefix)
        self.environment["WINEPREFIX"] = str(prefix)
        # A program that had to start Wine's services would hand them its pipes, for good.
        self._quietly("wineserver", "-p")
        self._quietly("wine", "wineboot")
        return self

    def __exit__(self, *exception):
        try:
            self._quietly("wineserver", "-k")
            self._quietly("wineserver", "-w")
        finally:
            super().__exit__(*exception)

    def _quietly(self, *command):
        subprocess.run(
            [*self._prefix, *command],
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=PATIENCE_S,
        )

    def hand_over(self, folder):
        """Make a folder the user's own."""
        if os.geteuid() == 0:
            self.run("chown", "-R", f"{NOBODY}:{NOBODY}", folder)

    def start(self, command, **environment):
        self._focused = False
        # Given only a name, Wine would start it as a child, which a kill would miss.
        program = SETUP / "python/python.exe" if command[0] == sys.executable else command[0]
        return super().start(["wine", program, *command[1:]], **environment)

    def focus(self, title):
        super().xdotool("search", "--onlyvisible", "--name", title, "windowfocus")
        self._focused = True

    def xdotool(self, *arguments):
        if not self._focused:  # Wine leaves that to a window manager, and there is none
            with suppress(subprocess.CalledProcessError):  # the window is not up yet
                self.focus("^baserate$")
        return super().xdotool(*arguments)

    def screenshot(self):
        """Wine draws OpenGL into a nameless window off the screen, which Xvfb never shows."""
        width, height = self.size_px
        windows = self.run("xwininfo", "-root", "-tree")
        found = re.search(rf"(0x\w+) \(has no name\): \(\) +{width}x{height}\+", windows)
        pixels = found and _pixels(self.display, int(found[1], 16), width, height)
        return Image.frombytes(
            "RGB", self.size_px, pixels or bytes(4 * width * height), "raw", "BGRX"
        )


def _pixels(display_name, window, width, height):
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    x11.XGetImage.restype = ctypes.POINTER(ctypes.c_void_p)
    x11.XSetErrorHandler(IGNORE_ERROR)
    display = ctypes.c_void_p(x11.XOpenDisplay(display_name.encode()))
    all_planes, z_pixmap = ctypes.c_ulong(-1), 2
    image = x11.XGetImage(
        display, ctypes.c_ulong(window), 0, 0, width, height, all_planes, z_pixmap
    )
    x11.XCloseDisplay(display)
    if not image:
        return None
    pixels = ctypes.string_at(image[2], 4 * width * height)  # XImage: four integers, then the data
    x11.XDestroyImage(image)
    return pixels
