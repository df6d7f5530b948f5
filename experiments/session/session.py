"""Puts a session's screens to a participant, and each response into the journal."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from baserate.experiments.screens import Participant, Stopped
from baserate.experiments.session.replay import recorded_fields, replay
from baserate.experiments.storage.journal import Event, Facts, Journal, Outcome, now
from baserate.experiments.storage.journal_writer import JournalWriter, WriteFailed
from baserate.support.errors import BaserateError


class Session:
    """A session at its next unanswered screen: the start, or wherever its journal ends."""

    def __init__(self, journal: Journal, clock: Callable[[], float] = time.monotonic) -> None:
        header = journal.header
        self.journal = replace(journal, events=list(journal.events))
        self.design = journal.study.design(header.condition)
        self._script = replay(journal)
        self._clock = clock

    def note_resume(self, writer: JournalWriter, display: Facts) -> None:
        """Record the gap since the journal's last line."""
        resumes = [event for event in self.journal.events if event.event == "resume"]
        began = resumes[-1] if resumes else Event(at=self.journal.header.started)
        at, elapsed_s = now(), self.journal.elapsed_s
        try:
            since_s = (
                datetime.fromisoformat(at) - datetime.fromisoformat(began.at)
            ).total_seconds()
        except (ValueError, TypeError):  # format 1 has no check that would have shown it
            raise BaserateError(
                f"{self.journal.path}: the time of an earlier resume, {began.at}, is damaged."
            ) from None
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
                        **recorded_fields(script, screen, response.value),
                        response=response.value,
                        rt=None if response.rt_s is None else round(response.rt_s, 5),
                        device=response.device,
                        unsent=response.unsent,
                        interrupted=response.interrupted,
                        lost_focus=response.lost_focus,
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
