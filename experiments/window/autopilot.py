"""Has a simulated participant work the real window, and times the computer meanwhile."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import median

from baserate.experiments.screens import Page, Response
from baserate.experiments.storage.journal import Facts
from baserate.experiments.trial import Participant, Trial
from baserate.experiments.window.screen_kinds import kind_of
from baserate.experiments.window.window import Window
from baserate.stimuli.study import Study

TIMED_S = 0.1  # feedback, gaps and missed deadlines are cut to this
KEY_S = 0.1
PAGE_S = 1.0  # long enough to be seen, and for the window to count its flips


@dataclass(frozen=True)
class Simulator:
    settings: Facts
    person: Callable[[Study, str], Participant]  # for a study and its condition


class Autopilot:
    def __init__(self, window: Window, person: Participant) -> None:
        self._window, self._person = window, person
        window.pauses = False  # its keys need no focus, and whoever watches may do other things
        self._late_s: list[float] = []
        self._saving_s: list[float] = []
        self._due: float | None = None
        self._answered: float | None = None

    def respond(self, trial: Trial) -> Response:
        if self._answered is not None:
            self._saving_s.append(time.perf_counter() - self._answered)
        screen, meant = trial.screen, self._person.respond(trial)
        waits = screen.deadline_s is not None and meant.rt_s is None
        deadline_s = min(screen.deadline_s or 0, TIMED_S) if waits else None
        response = self._window.respond(
            replace(screen, deadline_s=deadline_s),
            keys="" if waits else kind_of(screen).keys(screen, meant.value or ""),
            pace_s=PAGE_S if isinstance(screen, Page) else KEY_S,
        )
        self._answered = time.perf_counter() if trial.recorded else None
        # A timed screen ends when the next one appears.
        if self._due is not None and not response.interrupted:
            self._late_s.append(self._window.onset_s - self._due)
        timed = deadline_s is not None and not response.interrupted
        self._due = self._window.onset_s + (deadline_s or 0) if timed else None
        return response

    def describe(self) -> Facts:
        facts = self._window.describe()
        for name, seconds in (("late", self._late_s), ("saving", self._saving_s)):
            if seconds:
                facts[f"{name}_median_ms"] = round(1000 * median(seconds), 1)
                facts[f"{name}_worst_ms"] = round(1000 * max(seconds), 1)
        return facts


def timing_summary(facts: Facts) -> str:
    """What `Autopilot.describe` found, for someone who is trying a lab computer."""

    def rate(name: str, otherwise: str) -> str:
        return f"{facts[name]:.1f} Hz" if facts.get(name) else otherwise

    def times(name: str) -> str:
        if f"{name}_median_ms" not in facts:
            return "this study has none"
        return f"median {facts[f'{name}_median_ms']} ms, worst {facts[f'{name}_worst_ms']} ms"

    lines = [
        f"Window:                 {facts['width_px']} x {facts['height_px']} pixels",
        f"Refresh rate:           {rate('measured_hz', 'not')} measured from flips, "
        f"{rate('refresh_hz', 'none')} reported by the system",
        f"Timed screens overran:  {times('late')}",
        f"Saving a response:      {times('saving')}",
    ]
    measured, reported = (float(facts.get(name) or 0) for name in ("measured_hz", "refresh_hz"))
    if not reported or abs(measured - reported) > 0.05 * reported:
        lines.append(
            "If the measured rate is not the monitor's, flips do not keep time with it, and "
            "reaction times can be off by a frame. Turn on vertical sync in the graphics settings."
        )
    return "\n".join(lines)
