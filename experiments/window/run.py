"""A session at the window, from the checks before it to the debrief."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from baserate.experiments.screens import Entry, Stopped
from baserate.experiments.session.assignment import checked_condition
from baserate.experiments.session.replay import replay
from baserate.experiments.session.session import Session
from baserate.experiments.session.timeline import (
    farewell,
    participant_question,
    resume_question,
    stop_question,
    welcome_back,
)
from baserate.experiments.storage.enrolment import (
    enrol,
    find_journal,
    readmit,
    resumable,
    unfinished,
)
from baserate.experiments.storage.folder import Folder
from baserate.experiments.storage.ids import BadId, IdTaken, at_station, checked_id
from baserate.experiments.storage.journal import Journal
from baserate.experiments.storage.journal_writer import JournalWriter
from baserate.experiments.storage.session_csv import session_csv_path, write_session_csv
from baserate.experiments.window.autopilot import Autopilot, Simulator
from baserate.experiments.window.crashes import crash_logged, signals_stop_the_session
from baserate.experiments.window.preflight import check_screens, font_path
from baserate.experiments.window.window import Window
from baserate.stimuli.study import Design, Study
from baserate.support.errors import BaserateError, EndedEarly

Seat = tuple[Session, JournalWriter]


@contextmanager
def visit(
    study_file: Path, folder: Folder, station: str, windowed: bool, monitor: int
) -> Iterator["Visit"]:
    try:
        with signals_stop_the_session() as check_stop, ExitStack() as stack:
            yield Visit(stack, check_stop, study_file, folder, station, windowed, monitor)
    except Stopped:
        raise EndedEarly("Stopped before the session began. Nothing was stored.") from None


@dataclass(frozen=True)
class Visit:
    stack: ExitStack  # holds the window, the journal and its lock until the visit is over
    check_stop: Callable[[], None]
    study_file: Path
    folder: Folder
    station: str
    windowed: bool
    monitor: int

    def begin(
        self,
        study: Study,
        participant: str | None,
        condition: str | None,
        seed: int | None,
        simulator: Simulator | None,
    ) -> Journal:
        design = study.design(checked_condition(study, condition) or next(iter(study.conditions)))
        if participant:
            self.folder.refuse_used(participant)
        check_screens(study, self.study_file, condition)
        self.folder.prepare()
        window = self._open(design)

        def seat(name: str | None) -> Seat:
            return self.stack.enter_context(
                enrol(
                    self.folder, study, name,
                    station=self.station, condition=condition, seed=seed,
                    display=window.describe(), simulator=simulator.settings if simulator else None,
                )
            )  # fmt: skip

        def question(typed: str, refusal: BadId | None) -> Entry:
            cause = "participant_used" if isinstance(refusal, IdTaken) else "participant_bad"
            hint = design.say(cause, id=typed) if refusal else ""
            return participant_question(design, self.folder.next_id(self.station), hint)

        if participant or simulator:
            return self._sit(window, *seat(participant), simulator=simulator)
        return self._sit(window, *self._ask_id(window, question, seat))

    def resume(self, participant: str | None) -> Journal:
        journal = resumable(self.folder, participant, self.station)
        if journal.status != "incomplete":
            written = session_csv_path(journal.path, finished=True).exists()
            if not written:
                replay(journal)  # a CSV would vouch for an old journal, whatever was wrong with it
            write_session_csv(
                journal
            )  # a crash may have come between the journal's end and the CSV
            if written:
                raise BaserateError(f"{journal.path}: this session has already finished.")
            return journal
        check_screens(journal.study, self.study_file, journal.header.condition)
        self.folder.prepare()
        design = journal.study.design(journal.header.condition)

        def seat(name: str) -> Seat:
            return self.stack.enter_context(readmit(find_journal(self.folder, name)))

        def question(typed: str, refusal: BadId | None) -> Entry:
            waiting = unfinished(self.folder)
            if refusal:  # with no offer, or one more Enter would resume someone else
                return resume_question(
                    design, waiting, "", f"{typed} is not waiting to be resumed."
                )
            return resume_question(design, waiting, journal.path.stem)

        taken = seat(participant) if participant else None
        window = self._open(design)
        session, writer = taken or self._ask_id(window, question, seat)
        if (chosen := session.journal).path != journal.path:
            check_screens(chosen.study, self.study_file, chosen.header.condition)
        return self._sit(window, session, writer, resumed=True)

    def _open(self, design: Design) -> Window:
        log = self.folder.path / "_window.log"
        self.stack.enter_context(crash_logged(log, "No response was lost."))
        window = Window(
            confirm_stop=stop_question(design),
            windowed=self.windowed,
            monitor=self.monitor,
            font=font_path(design, self.study_file),
            check_stop=self.check_stop,
        )
        self.stack.enter_context(window)
        self.check_stop()  # before an ID is used up
        return window

    def _ask_id(
        self,
        window: Window,
        question: Callable[[str, BadId | None], Entry],
        seat: Callable[[str], Seat],
    ) -> Seat:
        """`question` is given what was typed last, and why that was refused."""
        typed, refusal = "", None
        while True:
            typed = (window.respond(question(typed, refusal)).value or "").strip()
            try:
                return seat(at_station(checked_id(typed), self.station))
            except BadId as error:
                refusal = error

    def _sit(
        self,
        window: Window,
        session: Session,
        writer: JournalWriter,
        *,
        resumed: bool = False,
        simulator: Simulator | None = None,
    ) -> Journal:
        journal, design = session.journal, session.design
        advice = f"Every response is saved in {journal.path}."
        if not simulator:
            options = f"{'--pilot ' if self.folder.mode == 'pilot' else ''}--resume"
            advice += f" To go on, run again with {options} --participant {journal.path.stem}."
        # The window opened before the condition was known, which may have its own font and words.
        window.restyle(stop_question(design), font_path(design, self.study_file))
        window.measure_refresh()
        person = (
            Autopilot(window, simulator.person(journal.study, journal.header.condition))
            if simulator
            else window
        )
        try:
            with crash_logged(journal.path.with_suffix(".log"), advice):
                if resumed:
                    window.respond(welcome_back(design, journal.path.stem))
                    session.note_resume(writer, window.describe())
                outcome = session.conduct(person, writer, person.describe)
        except BaseException as error:
            with suppress(BaserateError):  # the first fault is the one to report
                write_session_csv(journal)
            if isinstance(error, Stopped):
                raise EndedEarly(f"The session was stopped ({error}). {advice}") from None
            raise
        try:
            write_session_csv(journal)
        finally:
            with suppress(Stopped):
                person.respond(farewell(design, outcome))
        return journal
