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
    def __init__(
        self, files: Files, digest: Callable[[Journal], Digest], exported: Iterable[Stored[Digest]]
    ) -> None:
        self.files = files
        self.found: dict[str, SessionFiles[Digest]] = {}
        self.tables: list[Path] = []  # with the columns of a session's CSV, but not one session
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
        if code not in self.found:
            participant, study, mode, started = known
            self.found[code] = SessionFiles(code, participant, study, mode, started)
        session = self.found[code]
        session.priority = max(session.priority, priority)
        return session

    def _add_journal(self, journal: Journal, digest: Callable[[Journal], Digest]) -> None:
        header, path = journal.header, journal.path
        csv_files: dict[Path, SessionCsv | None] = {}
        checked = header.format > 1
        finished = journal.status != "incomplete"
        for beside in self._unmatched_csvs.get(folder_and_name(path), ()):
            head = self.files.heads[beside]
            # Reading every CSV would take longer than reading the journals.
            has_code = finished and header.format > 1 and header.session.encode() in head
            has_no_rows = head.endswith(b"\r\n") and head.count(b"\n") == 1
            if has_code or has_no_rows:
                csv_files[beside] = None
            elif finished and header.format == 1 and confirms_journal(beside, journal):
                csv_files[beside], checked = None, True
            elif (csv_file := read_session_csv(beside)) and belongs_to(
                csv_file, journal, beside=True
            ):
                csv_files[beside] = csv_file
        if not checked:
            replay(journal)
        read = [csv_file for csv_file in csv_files.values() if csv_file]
        for fault in filter(None, (lost_end_fault(csv_file, journal) for csv_file in read)):
            raise BaserateError(fault)
        session = self._session(
            header.session,
            self.files.journals[path],
            *(header.participant, journal.study.name, header.mode, header.started),
        )
        session.journals.append(Stored.of(journal, digest))
        session.notes += notes.decisions_in(journal)
        session.differences += filter(None, (difference(csv_file, journal) for csv_file in read))
        for beside in csv_files:
            self._attach_csv(session, beside, csv_files[beside])

    def _attach_csv(
        self, session: SessionFiles[Digest], path: Path, csv_file: SessionCsv | None
    ) -> None:
        session.csv_files[path] = csv_file
        session.priority = max(session.priority, self.files.csv_files[path])
        self._unmatched_csvs[folder_and_name(path)].remove(path)

    def _add_damaged(self, path: Path, fault: str) -> None:
        """Whose it is, from what is left of its first line, or else from the files beside it."""
        clues = HeaderClues.of(path)
        beside = filter(
            None, map(read_session_csv, self._unmatched_csvs.get(folder_and_name(path), ()))
        )
        csv_files = [
            csv_file for csv_file in beside if clues.could_match(csv_file, session_name(path))
        ]
        csv_files = [csv_file for csv_file in csv_files if csv_file.session == csv_files[0].session]
        if csv_files and not clues.certain:
            first = csv_files[0]
            clues = HeaderClues(
                first.session or clues.code, first.participant, first.study, first.mode
            )
        if not clues.certain and clues.code not in self.found:
            noted = {
                note.session
                for file, read in self._notes.items()
                for note in read.notes.values()
                if folder_and_name(file) == folder_and_name(path) and note.session not in self.found
            }
            if len(noted) == 1 and not clues.code:
                clues.code = noted.pop()
            if not csv_files and clues.study not in {
                session.study for session in self.found.values()
            }:
                clues.study = ""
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
        for csv_file in csv_files:
            self._attach_csv(session, csv_file.path, csv_file)

    def study_in(self, folder: Path) -> tuple[str, str]:
        """The study and mode of the journals in a folder, or else those that it is named for."""
        for session in self.found.values():
            if any(stored.path.parent == folder for stored in session.journals):
                return session.study, session.mode
        named = Path(self.files.shown(folder)).absolute()
        if named.name in ("pilot", "simulated"):
            return named.parent.name, named.name
        return named.name, "real"

    def _journals_with(self, csv_file: SessionCsv) -> list[SessionFiles[Digest]]:
        """The sessions whose journals have the very rows of a CSV by 0.2.0: those near it first."""
        fitting, near = {}, {}
        for session in self.found.values():
            if session.study == csv_file.study and session.journals:
                if loose_id(session.participant) != loose_id(csv_file.participant):
                    continue
                for stored in session.journals:
                    if belongs_to(csv_file, read_journal(stored.path), beside=False):
                        fitting[session.code] = session
                        if stored.path.parent == csv_file.path.parent:
                            near[session.code] = session
        return list((near or fitting).values())

    def _add_other_csvs(self) -> None:
        """Those that are not beside their journals. The longest first, as others may begin it."""
        read = {
            path: read_session_csv(path)
            for paths in self._unmatched_csvs.values()
            for path in paths
        }
        self.tables = [path for path in read if not read[path]]
        without_journal = defaultdict(list)
        for session in self.found.values():
            for csv_file in filter(None, () if session.journals else session.csv_files.values()):
                without_journal[loose_id(csv_file.participant), csv_file.study].append(
                    (csv_file, session)
                )
        for csv_file in sorted(
            filter(None, read.values()), key=lambda csv_file: -len(csv_file.rows)
        ):
            namesakes = without_journal[loose_id(csv_file.participant), csv_file.study]
            fitting = [] if csv_file.session else self._journals_with(csv_file)
            if len(fitting) > 1:
                self.unclear.append(csv_file.path)
                continue
            if not (csv_file.session or fitting):
                fitting = [
                    session for other, session in namesakes if matches_rows(csv_file, other.rows)
                ]
            code = fitting[0].code if fitting else csv_file.key
            priority = self.files.csv_files[csv_file.path]
            session = self._session(
                code, priority, csv_file.participant, csv_file.study, csv_file.mode, ""
            )
            self._attach_csv(session, csv_file.path, csv_file)
            namesakes.append((csv_file, session))
            if session.journals and all(
                stored.status == "incomplete" for stored in session.journals
            ):
                faults = {
                    s.path: lost_end_fault(csv_file, read_journal(s.path)) for s in session.journals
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
            # A row and a trace that both have a code of their own are one only if that agrees.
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
        # A CSV by 0.2.0 has no code, so without its journal only the file's name ties notes to it.
        uncoded = {
            folder_and_name(path): session
            for session in self.found.values()
            for path, csv_file in session.csv_files.items()
            if csv_file and not csv_file.session and not session.journals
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
    """For a file that says nothing of itself."""
    with suppress(OSError):
        return hashed(f"{path.resolve()} {path.stat().st_mtime_ns}")
    return hashed(str(path))
