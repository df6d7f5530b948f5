"""Puts a session's screens to a participant, and each response into the journal."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from baserate.experiments.journal import Event, Facts, Journal, Outcome, now
from baserate.experiments.journal_writer import JournalWriter, WriteFailed
from baserate.experiments.procedure import Script
from baserate.experiments.screens import Choice, Participant, Response, Screen, Stopped
from baserate.stimuli.errors import BaserateError


class Session:
    """A session at its next unanswered screen: the start, or wherever its journal ends."""

    def __init__(self, journal: Journal, clock: Callable[[], float] = time.monotonic) -> None:
        header = journal.header
        self.journal = Journal(journal.path, header, list(journal.events))
        self.design = journal.study.design(header.condition)
        self._script = Script(self.design, header.task_order, header.seed)
        self._clock = clock
        self._replay(journal.responses)

    def _replay(self, responses: list[Event]) -> None:
        script = self._script
        for number, recorded in enumerate(responses, 1):
            while not script.outcome and not script.screen.recorded:
                script.advance(Response())
            screen = script.screen
            expected = {"screen": screen.name, **screen.row, **_shown(screen, recorded.response)}
            if script.outcome or any(getattr(recorded, k) != v for k, v in expected.items()):
                raise BaserateError(
                    f"{self.journal.path}: response {number} does not fit the study stored with "
                    "it, so the session cannot go on. Use the baserate version that began it."
                )
            script.advance(Response(recorded.response))

    def note_resume(self, writer: JournalWriter, display: Facts) -> None:
        """Record the gap since the journal's last line."""
        resumes = [event for event in self.journal.events if event.event == "resume"]
        began = resumes[-1] if resumes else Event(at=self.journal.header.started)
        at, elapsed_s = now(), self.journal.elapsed_s
        since_s = (datetime.fromisoformat(at) - datetime.fromisoformat(began.at)).total_seconds()
        gap_s = max(0, round(since_s - (elapsed_s - began.elapsed_s)))
        self._record(
            writer, Event(event="resume", at=at, gap_s=gap_s, display=display, elapsed_s=elapsed_s)
        )

    def conduct(
        self,
        participant: Participant,
        writer: JournalWriter | None,
        display: Callable[[], Facts | None] = lambda: None,
    ) -> Outcome:
        """Go on to the end. Whatever stops it early is recorded, and raised again.

        `display` tells what has been measured by the end, which the header could not wait for.
        """
        script = self._script
        zero = self._clock() - self.journal.elapsed_s

        def record(**fields: Any) -> None:
            self._record(writer, Event(**fields, elapsed_s=round(self._clock() - zero, 3)))

        try:
            for screen, response in script.put_to(participant.respond):
                if screen.recorded:
                    record(
                        screen=screen.name,
                        **{"task": script.task, **screen.row},
                        **_shown(screen, response.value),
                        response=response.value,
                        rt=None if response.rt_s is None else round(response.rt_s, 5),
                        device=response.device,
                        unsent=response.unsent,
                        interrupted=response.interrupted,
                    )
        except WriteFailed:
            raise
        except BaseException as error:
            cause = str(error) if isinstance(error, Stopped) else type(error).__name__
            record(event="stop", cause=cause, at=now())
            raise
        assert script.outcome
        record(event="end", outcome=script.outcome, at=now(), display=display())
        return script.outcome

    def _record(self, writer: JournalWriter | None, event: Event) -> None:
        try:
            if writer:  # a simulated session may stay in memory
                writer.append(event)
        except WriteFailed:
            if event.event == "response":  # the CSV may still take it
                self.journal.events.append(event)
            raise
        self.journal.events.append(event)


def _shown(screen: Screen, value: str | None) -> dict[str, str | int]:
    """The names and the key behind a choice's codes."""
    if not isinstance(screen, Choice):
        return {}
    shown: dict[str, str | int] = {"shown": " + ".join(screen.cues)}
    for key, option in enumerate(screen.options, 1):
        if option.value == value:
            shown |= {"label": option.label, "key": key}
    return shown
