"""Reaction-time error, start-up and memory of `baserate run`, beside a plain PsychoPy script.

python benchmarks/window.py [reaction] [start] [memory] [1920x1080]

Needs Linux with Xvfb. Both programs have their flips paced at 60 Hz, as a monitor would.
"""

import ctypes
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median, quantiles
from uuid import uuid4

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests" / "helpers"))

from desk import Desk, as_plain_user  # noqa: E402

from baserate.experiments.window.input.double_press import FASTEST_CHOICE_S, PAUSE_S  # noqa: E402
from baserate.stimuli.loading import study_path  # noqa: E402

KEYS, STARTS, TRIALS = 150, 7, 2000
SPACE, ONE = 65, 10  # X11 key codes


class Keyboard:
    """Real key events from this process: starting xdotool would blur when each was sent."""

    def __init__(self, desk: Desk) -> None:
        self._x11, self._xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self._x11.XOpenDisplay.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(self._x11.XOpenDisplay(desk.display.encode()))

    def tap(self, code: int) -> float:
        for down in (1, 0):
            self._xtest.XTestFakeKeyEvent(self._display, code, down, ctypes.c_ulong(0))
        sent = time.perf_counter()
        self._x11.XFlush(self._display)
        return sent


@contextmanager
def started(desk: Desk, *arguments: object) -> Iterator[tuple[int, Iterator[tuple[str, float]]]]:
    """A script's process ID, and each name and time that it prints."""
    command = [*as_plain_user(), sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=desk.home, env=desk.environment, stdout=subprocess.PIPE, text=True
    ) as process:
        lines = (re.fullmatch(r"([\w-]+) ([\d.]+)\n", line) for line in process.stdout or ())
        try:
            yield process.pid, ((line[1], float(line[2])) for line in lines if line)
        finally:
            process.kill()


def plain(trials: int) -> list[object]:
    return [HERE / "plain.py", trials]


def ours(study: object, participant: str) -> list[object]:
    return [HERE / "watched.py", "run", study, "--participant", participant]


def long_study(desk: Desk) -> Path:
    """Medin and Edelson's design with no criterion, and with feedback and gaps of one frame."""
    text = study_path("medin-edelson").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^((error_)?feedback_s|blank_s) = .*", r"\1 = 0.001", text)
    text = re.sub(r"(?m)^criterion = .*", "", text)
    path = desk.home / "long.toml"
    path.write_text(re.sub(r"(?m)^blocks = .*", "blocks = 170", text), encoding="utf-8")
    return path


def trials(keyboard: Keyboard, onsets: Iterator[tuple[str, float]]) -> Iterator[float]:
    for name, onset in onsets:
        if name == "trial":
            yield onset
        elif name in ("welcome", "instructions"):
            time.sleep(PAUSE_S)
            keyboard.tap(SPACE)


def reaction(desk: Desk, keyboard: Keyboard) -> None:
    rng = Random(1)

    def answer(onset: float) -> float:
        time.sleep(rng.uniform(0.15, 0.2))  # three whole frames, so any phase is as likely
        return keyboard.tap(ONE) - onset

    errors: dict[str, list[float]] = {"plain": []}
    with started(desk, *plain(KEYS)) as (_, said):
        for _, onset in said:
            true_s = answer(onset)
            errors["plain"].append(abs(next(said)[1] - true_s))
    with started(desk, *ours(long_study(desk), "rt")) as (_, said):
        onsets = trials(keyboard, said)
        truth = [answer(next(onsets)) for _ in range(KEYS)]
        next(onsets)
    [journal] = desk.home.glob("data/*/rt.jsonl")
    events = map(json.loads, journal.read_bytes().splitlines())
    recorded = [event["rt"] for event in events if event.get("screen") == "trial"]
    errors["baserate"] = [abs(a - b) for a, b in zip(recorded, truth, strict=True)]
    for name, values in errors.items():
        middle, high = 1000 * median(values), 1000 * quantiles(values, n=20)[-1]
        print(f"RT error, {name}: median {middle:.2f} ms, 95th percentile {high:.2f} ms")
    print(f"  ratio {median(errors['baserate']) / median(errors['plain']):.2f} (target 0.25)")


def start(desk: Desk, _: Keyboard) -> None:
    seconds: dict[str, list[float]] = {"plain": [], "casscells": [], "medin-edelson": []}
    for _round in range(1 + STARTS):  # in turns, so that other load falls on all alike
        for name, times in seconds.items():
            arguments = plain(1) if name == "plain" else ours(name, uuid4().hex)
            began = time.perf_counter()
            with started(desk, *arguments) as (_pid, said):
                times.append(next(said)[1] - began)
    medians = {name: median(times[1:]) for name, times in seconds.items()}  # the first fills caches
    for name, middle in medians.items():
        print(f"First screen, {name}: {middle:.2f} s, ratio {middle / medians['plain']:.2f}")
    print("  (target 1.25)")


def memory(desk: Desk, keyboard: Keyboard) -> None:
    resident_mb = []
    with started(desk, *ours(long_study(desk), "memory")) as (pid, said):
        onsets = trials(keyboard, said)
        for _ in range(TRIALS + 1):
            next(onsets)
            pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            resident_mb.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
            time.sleep(FASTEST_CHOICE_S)
            keyboard.tap(ONE)
    first = resident_mb[0]
    steps = ", ".join(f"{resident_mb[n] - first:+.1f} after {n}" for n in (20, TRIALS // 2, TRIALS))
    print(f"Resident memory: {first:.0f} MB at the first trial; {steps}")
    print(f"  most growth {max(resident_mb) - first:.1f} MB (target 5)")


def main() -> None:
    parts = {part.__name__: part for part in (reaction, start, memory)}
    chosen = [word for word in sys.argv[1:] if not word[0].isdigit()]
    sizes = [tuple(map(int, word.split("x"))) for word in sys.argv[1:] if word[0].isdigit()]
    with Desk(*sizes) as desk:
        keyboard = Keyboard(desk)
        for name in chosen or parts:
            parts[name](desk, keyboard)
            print(f"  load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)


if __name__ == "__main__":
    main()
