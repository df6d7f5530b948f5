"""A lab desk for tests: a private X display, a user who is not root, and real keys and clicks.

with Desk() as desk:
    program = desk.start([sys.executable, "-m", "baserate", "run", "casscells"])
    desk.wait_for_screen()
    desk.press("space")

The program starts in `desk.home`, the only folder that it can write to.
"""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import ImageGrab

from baserate.experiments.window.input.double_press import PAUSE_S

NOBODY = 65534
PATIENCE_S = 60  # only ever spent on a failure
PACKAGES = (
    "xvfb xdotool x11-xkb-utils x11-utils x11-xserver-utils openbox "
    "libglu1-mesa libgl1-mesa-dri libfontconfig1 libxinerama1 util-linux"
)


def unavailable(reason):
    """Skip, except in CI on Linux, where a skipped window test would hide a broken window."""
    if sys.platform == "linux" and os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@cache
def as_plain_user():
    """What to put before a command so that it does not run as root, who hides input faults."""
    if os.geteuid() != 0:
        return []
    plain = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    # Where Python or the checkout is in root's home, the user keeps the right to read, no more.
    reading = [*plain, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    for prefix in (plain, reading):
        probe = [*prefix, sys.executable, "-c", "import baserate.experiments.screens, PIL.Image"]
        if subprocess.run(probe, capture_output=True, cwd="/").returncode == 0:
            return prefix
    return unavailable(f"A user who is not root cannot run {sys.executable}.")


class Program:
    """A running command. Its output goes to files, so that it can never block on a pipe."""

    def __init__(self, command, home, environment):
        folder = Path(tempfile.mkdtemp(prefix=".output-", dir=home))
        self._stdout, self._stderr = folder / "stdout", folder / "stderr"
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                command,
                cwd=home,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=self._outlet(stdout),
                stderr=self._outlet(stderr),
            )

    def _outlet(self, file):
        return file

    @property
    def stdout(self):
        return self._stdout.read_text(encoding="utf-8", errors="replace")

    @property
    def stderr(self):
        return self._stderr.read_text(encoding="utf-8", errors="replace")

    @property
    def running(self):
        return self.process.poll() is None

    def wait(self):
        """Its exit status."""
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()


class Desk:
    program_type = Program

    def __init__(self, size_px=(1024, 768), tools=()):
        self.size_px, self._tools = size_px, tools
        self._programs = []

    def __enter__(self):
        tools = ["Xvfb", "xdotool", "setxkbmap", *self._tools]
        if sys.platform == "linux" and os.geteuid() == 0:
            tools.append("setpriv")
        missing = [tool for tool in tools if not shutil.which(tool)]
        if missing or sys.platform != "linux":
            unavailable(f"Needs Linux with {', '.join(missing or tools)}: apt install {PACKAGES}")
        if find_spec("psychopy") is None:
            unavailable("Needs PsychoPy, which installs on Python 3.11 and 3.12.")
        self._prefix = as_plain_user()
        self._start_server()
        self.home = Path(tempfile.mkdtemp(prefix="baserate-desk-"))
        if self._prefix:
            os.chown(self.home, NOBODY, NOBODY)
        inherited = {name: value for name, value in os.environ.items() if "XDG_" not in name}
        self.environment = inherited | {
            "DISPLAY": self.display,
            "HOME": str(self.home),
            "LC_ALL": "C.UTF-8",
        }
        return self

    def __exit__(self, *exception):
        for program in self._programs:
            program.kill()
        self._server.terminate()
        self._server.wait()
        shutil.rmtree(self.home)

    def _start_server(self):
        reading, writing = os.pipe()
        width, height = self.size_px
        # Without -noreset the server forgets the keyboard layout whenever its last client leaves.
        options = f"-displayfd {writing} -screen 0 {width}x{height}x24 -nolisten tcp -noreset"
        self._server = subprocess.Popen(
            ["Xvfb", *options.split()], pass_fds=[writing], stderr=subprocess.DEVNULL
        )
        os.close(writing)
        with os.fdopen(reading) as pipe:
            number = pipe.readline().strip()
        assert number, f"Xvfb did not start (status {self._server.wait()})"
        self.display = f":{number}"

    def start(self, command, **environment):
        command = [*self._prefix, *map(str, command)]
        self._programs.append(self.program_type(command, self.home, self.environment | environment))
        return self._programs[-1]

    def start_window_manager(self):
        self.start(["openbox"])
        self.wait_for(lambda: "window id" in self.run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK"))

    def xdotool(self, *arguments):
        return self.run("xdotool", *arguments)

    def press(self, *keys):
        """Tap keys, named as in X11 ("Return", "KP_1") or by their key codes (10 and above)."""
        self.xdotool("key", "--delay", 2, *keys)

    def type(self, text):
        self.xdotool("type", "--delay", 2, "--", text)

    def click(self, x, y, button=1):
        self.xdotool("mousemove", x, y, "click", button)

    def use_layout(self, layout):
        self.press("Shift_L")  # the server takes on xdotool's keyboard, and its map, at first use
        self.run("setxkbmap", layout)

    def close_window(self):
        """Send the focused window what a window manager sends for its close button."""
        window = int(self.xdotool("getwindowfocus", "-f"))
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        x11.XInternAtom.restype = ctypes.c_ulong
        display = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        protocols, delete = (
            x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW")
        )
        # XClientMessageEvent: type, serial, sent, display, window, message type, format, data.
        event = (ctypes.c_long * 24)(33, 0, 1, 0, window, protocols, 32, delete)
        x11.XSendEvent(display, ctypes.c_ulong(window), 0, ctypes.c_long(0), event)
        x11.XCloseDisplay(display)

    def screenshot(self):
        return ImageGrab.grab(xdisplay=self.display)

    def wait_for(self, condition, what="the condition", patience_s=PATIENCE_S):
        """The condition's first true value. Fails at once if the last program started has ended."""
        give_up = time.monotonic() + patience_s
        while True:
            ended = bool(self._programs) and not self._programs[-1].running
            if value := condition():
                return value
            if ended or time.monotonic() > give_up:
                output = "".join(program.stderr for program in self._programs[-1:])
                cause = "The program ended" if ended else "Time ran out"
                raise TimeoutError(f"{cause} while waiting for {what}.\n{output}")
            time.sleep(0.005)

    def wait_for_picture(self, expected=None):
        """Wait until the display shows exactly this image or, without one, anything with text."""

        def shown():
            image = self.screenshot()
            if expected is None:
                return image if image.getcolors(16) is None else None
            return image if image.tobytes() == expected.tobytes() else None

        return self.wait_for(shown, "a picture")

    def wait_for_screen(self, expected=None, pause_s=PAUSE_S):
        """Wait until a picture is up and the last program started takes keys for it.

        The window drops keys until just after its flip, and then sleeps between polls: a run of
        sleeps shows that it is listening, however busy the machine. It also takes a key that
        comes too soon after an answer for a double press, so this waits `pause_s` as well.
        """
        image = self.wait_for_picture(expected)
        seen_s = time.monotonic()
        status = Path(f"/proc/{self._programs[-1].process.pid}/status")

        def sleeps():
            return int(re.search(r"^voluntary_ctxt_switches:\s*(\d+)", status.read_text(), re.M)[1])

        enough = sleeps() + 25
        self.wait_for(lambda: sleeps() >= enough, "the window to listen")
        time.sleep(max(0, seen_s + pause_s - time.monotonic()))
        return image

    def run(self, *command):
        return subprocess.run(
            list(map(str, command)),
            env=self.environment,
            check=True,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        ).stdout
