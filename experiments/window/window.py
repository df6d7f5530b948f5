"""A person at the window, as a participant."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Self

from baserate.experiments.figures.shapes import Frame
from baserate.experiments.screens import Blank, Choice, Entry, Page, Response, Screen, Stopped
from baserate.experiments.storage.journal import Facts
from baserate.experiments.window.display import Display
from baserate.experiments.window.drawing.layout import check_screen, lay_out
from baserate.experiments.window.input.answers import Draft, first_draft, react, unsent
from baserate.experiments.window.input.double_press import DoublePressFilter
from baserate.experiments.window.input.events import (
    ESCAPE,
    Click,
    Closed,
    Event,
    Exposed,
    Focus,
    Press,
)

# Ending the session unlocks once keys and mouse have rested this long, so that someone who hits
# Escape in a run of quick answers cannot end it with the next one.
QUIET_S = 1.0
MEASURED_FLIPS = 30


@dataclass
class _Showing:
    """A screen on its way to an answer. It outlasts a question about ending the session."""

    screen: Screen
    draft: Draft
    shown_s: float = 0.0  # how long it was up before the last interruption
    keys: str = ""  # still to be imitated
    pace_s: float = 0.0
    imitated: bool = False  # such keys never slip, and come faster than a person's


class Window:
    """Shows screens in a PsychoPy window and waits for their answers. Use it in a `with`.

    `confirm_stop` is shown on Escape, and has the options "continue" and "stop". While it is up,
    the clock of the screen behind it stands still, for its reaction time and its deadline.
    The same goes for the time in which another window has the focus, when only a button shows.
    `on_onset` is told of each screen as it starts to take answers, with its flip's time by
    `time.perf_counter`. `check_stop` is called between polls, and may raise `Stopped`.
    """

    def __init__(
        self,
        confirm_stop: Choice,
        windowed: bool = False,
        monitor: int = 1,
        font: Path | None = None,
        on_onset: Callable[[Screen, float], None] | None = None,
        check_stop: Callable[[], None] = lambda: None,
    ) -> None:
        self.restyle(confirm_stop, font)
        self.onset_s = 0.0  # of the screen shown last
        self.pauses = True  # while another window has the focus
        self._windowed, self._monitor = windowed, monitor
        self._focused, self._lost_focus = True, False
        self._on_onset = on_onset
        self._check_stop = check_stop
        self._carried: list[tuple[float, Event]] = []
        self._double_press = DoublePressFilter()
        self._flips_wanted = 0
        self._frames_s: list[float] = []

    def restyle(self, confirm_stop: Choice, font: Path | None) -> None:
        if sorted(option.value for option in confirm_stop.options) != ["continue", "stop"]:
            raise ValueError('confirm_stop needs the options "continue" and "stop"')
        check_screen(confirm_stop, font)
        self._confirm_stop, self._font = confirm_stop, font
        go_on = tuple(option for option in confirm_stop.options if option.value == "continue")
        self._paused = Choice(name="paused", options=go_on)

    def measure_refresh(self) -> None:
        """Time some flips while the next pages are being read, which keeps nobody waiting."""
        self._flips_wanted = MEASURED_FLIPS

    def __enter__(self) -> Self:
        self._display = Display(self._windowed, self._monitor)
        return self

    def __exit__(self, *exception: object) -> None:
        self._display.close()

    def describe(self) -> Facts:
        width, height = self._display.size_px
        facts: Facts = {"width_px": width, "height_px": height}
        facts["refresh_hz"] = self._display.refresh_hz
        if len(self._frames_s) >= MEASURED_FLIPS // 3:
            facts["measured_hz"] = round(1 / median(self._frames_s), 1)
        return facts

    def respond(self, screen: Screen, keys: str = "", pace_s: float = 0.0) -> Response:
        """Show the screen until it is answered or its deadline passes. May raise `Stopped`.

        `keys` are imitated, one every `pace_s`, as if someone typed them. "\\r" is Enter.
        """
        showing = _Showing(
            screen, first_draft(screen), keys=keys, pace_s=pace_s, imitated=bool(keys)
        )
        interrupted = False
        while not isinstance(outcome := self._wait(showing), Response):
            if isinstance(outcome, Focus):
                outcome = self._wait(_Showing(self._paused, Draft()))
            if outcome == ESCAPE:
                interrupted = True
                decision = self._wait(_Showing(self._confirm_stop, Draft()), guarded="stop")
                if isinstance(decision, Response) and decision.value == "stop":
                    raise Stopped("escape")
        if outcome.device == "key":
            self._display.hide_pointer()
        response = replace(outcome, interrupted=interrupted, lost_focus=self._lost_focus)
        if screen.recorded:  # a loss during feedback is recorded with the next response
            self._lost_focus = not self._focused
        return response

    def _wait(self, showing: _Showing, guarded: str | None = None) -> Response | Event:
        """The response, or what came between: Escape, or the focus going or coming back.

        A guarded option is locked until all is quiet.
        """
        display, screen = self._display, showing.screen
        display.allow_input_method(isinstance(screen, Entry) and screen.free_text)
        drawn = showing.draft = replace(showing.draft, locked=guarded)
        frame = self._lay_out(showing)
        flip = last_flip = last_input = self.onset_s = display.show(frame)
        start = flip - showing.shown_s
        # What came before the flip answers nothing, but a wish to leave is never dropped.
        events, self._carried = _not_answers(self._carried + display.poll()), []
        if self._on_onset is not None:
            self._on_onset(screen, flip)
        while True:
            exposed = False
            for index, (when, event) in enumerate(events):
                if isinstance(event, Closed):
                    raise Stopped("closed")
                exposed |= isinstance(event, Exposed)
                if isinstance(event, Press | Click):
                    # Not every system says when the focus is back, but only then do these come.
                    last_input, self._focused = when, True
                outcome: Draft | Response | Event
                if isinstance(event, Focus):
                    self._focused = event.gained
                    self._lost_focus |= not event.gained
                    if not self.pauses or guarded or event.gained != (screen is self._paused):
                        continue
                    outcome = event
                elif not showing.imitated and self._double_press.ignores(screen, flip, event, when):
                    continue
                else:
                    outcome = (
                        event if event == ESCAPE else react(screen, frame, showing.draft, event)
                    )
                if isinstance(outcome, Draft):
                    showing.draft = outcome
                    continue
                # This also keeps the click that brings the focus back from answering anything.
                self._double_press.answered(screen, event, when)
                self._carried = events[index + 1 :]
                showing.shown_s = max(when, flip) - start
                if isinstance(outcome, Response):
                    return replace(outcome, rt_s=showing.shown_s)
                return outcome
            self._check_stop()
            if display.now() - start >= _deadline_s(screen):
                return Response(unsent=unsent(showing.draft))
            if guarded is not None:
                quiet = display.now() - last_input >= QUIET_S
                showing.draft = replace(showing.draft, locked=None if quiet else guarded)
            # Drawing waits for a frame and would blur the time of a key, so only on a change.
            if exposed or showing.draft != drawn:
                drawn, frame = showing.draft, self._lay_out(showing)
                display.show(frame)
            elif isinstance(screen, Page) and len(self._frames_s) < self._flips_wanted:
                before, last_flip = last_flip, display.show(frame)
                self._frames_s.append(last_flip - before)
            else:
                display.rest()
            if showing.keys and display.now() - last_input >= showing.pace_s:
                display.imitate(showing.keys[0])
                showing.keys = showing.keys[1:]
            events = display.poll()

    def _lay_out(self, showing: _Showing) -> Frame:
        return lay_out(showing.screen, self._display.size_px, showing.draft, self._font)


def _not_answers(events: list[tuple[float, Event]]) -> list[tuple[float, Event]]:
    return [(at, e) for at, e in events if e == ESCAPE or isinstance(e, Closed | Exposed | Focus)]


def _deadline_s(screen: Screen) -> float:
    if screen.deadline_s is not None:
        return screen.deadline_s
    return 0.0 if isinstance(screen, Blank) else math.inf
