"""Works out which session each file belongs to, from what the file holds."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Generic

from baserate.experiments.session.replay import replay
from baserate.experiments.storage import notes
from baserate.experiments.storage.damaged_journal import HeaderClues
from baserate.experiments.storage.file_search import Files, Priority
from baserate.experiments.storage.journal import (
    Journal,
    journal_bytes,
    read_header,
    read_journal,
    session_name,
)
from baserate.experiments.storage.session_csv_check import (
    SessionCsv,
    belongs_to,
    confirms_journal,
    difference,
    loose_id,
    lost_end_fault,
    matches_rows,
    read_session_csv,
)
from baserate.experiments.storage.session_files import (
    Digest,
    SessionFiles,
    Stored,
    folder_and_name,
    start_key,
)
from baserate.experiments.storage.withdrawal_record import hashed
from baserate.support.errors import BaserateError


class FileGrouper(Generic[Digest]):
    """Sorts files into sessions: whole journals first, as they are the surest evidence."""

    def __init__(
        self, files: Files, digest: Callable[[Journal], Digest], exported: Iterable[Stored[Digest]]
    ) -> None:
        self.files = files
        self.found: dict[str, SessionFiles[Digest]] = {}  # by session code
        self.tables: list[Path] = []  # laid out like a session's CSV, but not of one session
        self.unclear: list[Path] = []  # CSV files that fit more than one journal
        self.note_faults: dict[Path, str] = {}
        self._unmatched_csvs: dict[tuple[str, str], list[Path]] = defaultdict(list)
        self._notes = self._read_notes()
        for path in files.csv_files:
            self._unmatched_csvs[folder_and_name(path)].append(path)
        damaged = {}
        for path in files.journals:
            try:
                self._add_journal(read_journal(path), digest)
            except BaserateError as fault:
                damaged[path] = str(fault)
        for path, text in damaged.items():
            self._add_damaged(path, text)
        self._add_other_csvs()
        self._add_exported(exported)
        self._add_notes()

    def _session(self, code: str, priority: Priority, *known: str) -> SessionFiles[Digest]:
        """Find or add a session. `known` is its participant, study, mode and starting time."""
        if code not in self.found:
            participant, study, mode, started = known
            self.found[code] = SessionFiles(code, participant, study, mode, started)
        session = self.found[code]
        session.priority = max(session.priority, priority)
        return session

    def _add_journal(self, journal: Journal, digest: Callable[[Journal], Digest]) -> None:
        header, path = journal.header, journal.path
        csv_files: dict[Path, SessionCsv | None] = {}
        checked = header.format > 1  # format 1 has no checks, so it needs its CSV or a replay
        finished = journal.status != "incomplete"
        for beside in self._unmatched_csvs.get(folder_and_name(path), ()):
            head = self.files.heads[beside]
            # Reading every CSV in full would take longer than reading the journals.
            has_code = finished and header.format > 1 and header.session.encode() in head
            has_no_rows = head.endswith(b"\r\n") and head.count(b"\n") == 1
            if has_code or has_no_rows:
                csv_files[beside] = None
            elif finished and header.format == 1 and confirms_journal(beside, journal):
                csv_files[beside], checked = None, True
            elif (csv := read_session_csv(beside)) and belongs_to(csv, journal, beside=True):
                csv_files[beside] = csv
        if not checked:
            replay(journal)
        read = [csv for csv in csv_files.values() if csv]
        for fault in filter(None, (lost_end_fault(csv, journal) for csv in read)):
            raise BaserateError(fault)
        session = self._session(
            header.session,
            self.files.journals[path],
            *(header.participant, journal.study.name, header.mode, header.started),
        )
        session.journals.append(Stored.of(journal, digest))
        session.notes += notes.decisions_in(journal)
        session.differences += filter(None, (difference(csv, journal) for csv in read))
        for beside in csv_files:
            self._attach_csv(session, beside, csv_files[beside])

    def _attach_csv(
        self, session: SessionFiles[Digest], path: Path, csv: SessionCsv | None
    ) -> None:
        session.csv_files[path] = csv
        session.priority = max(session.priority, self.files.csv_files[path])
        self._unmatched_csvs[folder_and_name(path)].remove(path)

    def _add_damaged(self, path: Path, fault: str) -> None:
        """Identify a damaged journal by its first line, or else by the files beside it."""
        clues = HeaderClues.of(path)
        beside = map(read_session_csv, self._unmatched_csvs.get(folder_and_name(path), ()))
        csv_files = [csv for csv in beside if csv and clues.could_match(csv, session_name(path))]
        csv_files = [csv for csv in csv_files if csv.session == csv_files[0].session]
        if csv_files and not clues.intact:
            first = csv_files[0]
            clues = HeaderClues(
                first.session or clues.code, first.participant, first.study, first.mode
            )
        if not clues.intact and clues.code not in self.found:
            noted = {
                note.session
                for file, read in self._notes.items()
                for note in read.notes.values()
                if folder_and_name(file) == folder_and_name(path) and note.session not in self.found
            }
            if len(noted) == 1 and not clues.code:
                clues.code = noted.pop()
            if not csv_files and clues.study not in {each.study for each in self.found.values()}:
                clues.study = ""  # no other file confirms it, so it may be the damaged part
        code = clues.code or (csv_files[0].key if csv_files else _file_key(path))
        if not clues.code and csv_files and len(same := self._journals_with(csv_files[0])) == 1:
            code = same[0].code
        study, mode = self.study_in(path.parent)
        session = self._session(
            code,
            self.files.journals[path],
            clues.participant or session_name(path),
            *(clues.study or study, clues.mode or mode, clues.started),
        )
        session.damaged[path] = fault
        for csv in csv_files:
            self._attach_csv(session, csv.path, csv)

    def study_in(self, folder: Path) -> tuple[str, str]:
        """The study and mode of the journals in a folder, or else those in the folder's name."""
        for session in self.found.values():
            if any(stored.path.parent == folder for stored in session.journals):
                return session.study, session.mode
        named = Path(self.files.shown(folder)).absolute()
        if named.name in ("pilot", "simulated"):
            return named.parent.name, named.name
        return named.name, "real"

    def _journals_with(self, csv: SessionCsv) -> list[SessionFiles[Digest]]:
        """The sessions with the same rows as a CSV from 0.2.0. Any in its own folder win."""
        fitting, near = {}, {}
        for session in self.found.values():
            if session.study == csv.study and session.journals:
                if loose_id(session.participant) != loose_id(csv.participant):
                    continue
                for stored in session.journals:
                    if belongs_to(csv, read_journal(stored.path), beside=False):
                        fitting[session.code] = session
                        if stored.path.parent == csv.path.parent:
                            near[session.code] = session
        return list((near or fitting).values())

    def _add_other_csvs(self) -> None:
        """Add the CSV files that are not beside their journals.

        The longest come first, since a shorter one may be an earlier copy of the same session.
        """
        read = {
            path: read_session_csv(path)
            for paths in self._unmatched_csvs.values()
            for path in paths
        }
        self.tables = [path for path in read if not read[path]]
        without_journal = defaultdict(list)
        for session in self.found.values():
            for csv in filter(None, () if session.journals else session.csv_files.values()):
                without_journal[loose_id(csv.participant), csv.study].append((csv, session))
        for csv in sorted(filter(None, read.values()), key=lambda csv: -len(csv.rows)):
            namesakes = without_journal[loose_id(csv.participant), csv.study]
            fitting = [] if csv.session else self._journals_with(csv)
            if len(fitting) > 1:
                self.unclear.append(csv.path)
                continue
            if not (csv.session or fitting):
                fitting = [session for other, session in namesakes if matches_rows(csv, other.rows)]
            code = fitting[0].code if fitting else csv.key
            priority = self.files.csv_files[csv.path]
            session = self._session(code, priority, csv.participant, csv.study, csv.mode, "")
            self._attach_csv(session, csv.path, csv)
            namesakes.append((csv, session))
            if session.journals and all(
                stored.status == "incomplete" for stored in session.journals
            ):
                faults = {
                    s.path: lost_end_fault(csv, read_journal(s.path)) for s in session.journals
                }
                if all(faults.values()):
                    session.damaged |= faults
                    session.journals = []

    def _add_exported(self, exported: Iterable[Stored[Digest]]) -> None:
        by_start: dict[str, SessionFiles[Digest]] | None = None
        for stored in exported:
            header = stored.header
            if by_start is None:
                by_start = self._by_start()
            start = start_key(header, stored.study)
            known = by_start.get(start)
            # The start identifies a session only if the export or the other files lack a code.
            if known and (not header.session or known.code == start):
                code = known.code
            else:
                code = header.session or start
            session = self._session(
                code,
                self.files.exports[stored.path],
                *(header.participant, stored.study.name, header.mode, header.started),
            )
            session.exported.append(stored)
            by_start.setdefault(start, session)

    def _by_start(self) -> dict[str, SessionFiles[Digest]]:
        by_start = {}
        for session in self.found.values():
            for stored in session.journals:
                by_start[start_key(stored.header, stored.study)] = session
            for path in session.damaged:
                with suppress(BaserateError):
                    header = read_header(path, journal_bytes(path))
                    by_start[start_key(header, Journal(path, header, []).study)] = session
        return by_start

    def _read_notes(self) -> dict[Path, notes.NoteFile]:
        read = {}
        for path in self.files.notes:
            try:
                read[path] = notes.read_notes(path)
            except BaserateError as fault:
                self.note_faults[path] = str(fault)
        return read

    def _add_notes(self) -> None:
        # A CSV from 0.2.0 has no session code, so without a journal its notes go by file name.
        uncoded = {
            folder_and_name(path): session
            for session in self.found.values()
            for path, csv in session.csv_files.items()
            if csv and not csv.session and not session.journals
        }
        for path, read in self._notes.items():
            unused_lines = list(read.unreadable)
            for line, note in read.notes.items():
                if session := self.found.get(note.session) or uncoded.get(folder_and_name(path)):
                    session.notes.append(note)
                    session.note_files.append(path)
                else:
                    unused_lines.append(line)
            if not read.notes and not read.unreadable:
                self.note_faults[path] = f"{path} is empty."
            elif unused_lines:
                cause = (
                    "is damaged, or was not written by baserate"
                    if min(unused_lines) in read.unreadable
                    else "is about a session that is not here"
                )
                self.note_faults[path] = f"{path}, line {min(unused_lines)}, {cause}."
        for session in self.found.values():
            session.notes = notes.in_order(session.notes)


def _file_key(path: Path) -> str:
    """Stands in for the session code of a file in which nothing can be read."""
    with suppress(OSError):
        return hashed(f"{path.resolve()} {path.stat().st_mtime_ns}")
    return hashed(str(path))
