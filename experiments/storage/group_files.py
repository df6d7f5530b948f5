"""Works out which session each file belongs to, from what the file holds."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Generic

from baserate.experiments.session.replay import replay
from baserate.experiments.storage import notes
from baserate.experiments.storage.damaged_journal import Clues
from baserate.experiments.storage.file_search import Files, Standing
from baserate.experiments.storage.journal import (
    Journal,
    journal_bytes,
    read_header,
    read_journal,
    session_name,
)
from baserate.experiments.storage.session_csv_check import (
    Sheet,
    begins,
    confirms,
    difference,
    is_of,
    loose_id,
    lost_end,
    read_session_csv,
)
from baserate.experiments.storage.session_files import Digest, Stored, Trace, place_of, start_key
from baserate.experiments.storage.withdrawal_record import hashed
from baserate.support.errors import BaserateError


class Tracer(Generic[Digest]):
    def __init__(
        self, files: Files, digest: Callable[[Journal], Digest], exported: Iterable[Stored[Digest]]
    ) -> None:
        self.files = files
        self.traces: dict[str, Trace[Digest]] = {}
        self.tables: list[Path] = []  # with the columns of a session's CSV, but not one session
        self.unclear: list[Path] = []  # CSV files that fit more than one journal
        self.note_faults: dict[Path, str] = {}
        self._sheets_at: dict[tuple[str, str], list[Path]] = defaultdict(list)
        self._notes = self._read_notes()
        for path in files.sheets:
            self._sheets_at[place_of(path)].append(path)
        damaged = {}
        for path in files.journals:
            try:
                self._add_journal(read_journal(path), digest)
            except BaserateError as fault:
                damaged[path] = str(fault)
        for path, text in damaged.items():
            self._add_damaged(path, text)
        self._add_other_sheets()
        self._add_exported(exported)
        self._add_notes()

    def _trace(self, code: str, standing: Standing, *known: str) -> Trace[Digest]:
        if code not in self.traces:
            participant, study, mode, started = known
            self.traces[code] = Trace(code, participant, study, mode, started)
        trace = self.traces[code]
        trace.standing = max(trace.standing, standing)
        return trace

    def _add_journal(self, journal: Journal, digest: Callable[[Journal], Digest]) -> None:
        header, path = journal.header, journal.path
        sheets: dict[Path, Sheet | None] = {}
        checked = header.format > 1
        finished = journal.status != "incomplete"
        for beside in self._sheets_at.get(place_of(path), ()):
            head = self.files.heads[beside]
            # Reading every CSV would take longer than reading the journals.
            has_code = finished and header.format > 1 and header.session.encode() in head
            if has_code or head.endswith((b"status\r\n", b"session\r\n")):  # or has no rows
                sheets[beside] = None
            elif finished and header.format == 1 and confirms(beside, journal):
                sheets[beside], checked = None, True
            elif (sheet := read_session_csv(beside)) and is_of(sheet, journal, beside=True):
                sheets[beside] = sheet
        if not checked:
            replay(journal)
        read = [sheet for sheet in sheets.values() if sheet]
        for fault in filter(None, (lost_end(sheet, journal) for sheet in read)):
            raise BaserateError(fault)
        trace = self._trace(
            header.session,
            self.files.journals[path],
            *(header.participant, journal.study.name, header.mode, header.started),
        )
        trace.journals.append(Stored.of(journal, digest))
        trace.notes += notes.decisions_in(journal)
        trace.differences += filter(None, (difference(sheet, journal) for sheet in read))
        for beside in sheets:
            self._claim(trace, beside, sheets[beside])

    def _claim(self, trace: Trace[Digest], path: Path, sheet: Sheet | None) -> None:
        trace.sheets[path] = sheet
        trace.standing = max(trace.standing, self.files.sheets[path])
        self._sheets_at[place_of(path)].remove(path)

    def _add_damaged(self, path: Path, fault: str) -> None:
        """Whose it is, from what is left of its first line, or else from the files beside it."""
        clues = Clues.of(path)
        beside = filter(None, map(read_session_csv, self._sheets_at.get(place_of(path), ())))
        sheets = [sheet for sheet in beside if clues.allow(sheet, session_name(path))]
        sheets = [sheet for sheet in sheets if sheet.session == sheets[0].session]
        if sheets and not clues.certain:
            first = sheets[0]
            clues = Clues(first.session or clues.code, first.participant, first.study, first.mode)
        if not clues.certain and clues.code not in self.traces:
            noted = {
                note.session
                for file, read in self._notes.items()
                for note in read.notes.values()
                if place_of(file) == place_of(path) and note.session not in self.traces
            }
            if len(noted) == 1 and not clues.code:
                clues.code = noted.pop()
            if not sheets and clues.study not in {trace.study for trace in self.traces.values()}:
                clues.study = ""
        code = clues.code or (sheets[0].key if sheets else _file_key(path))
        if not clues.code and sheets and len(same := self._journals_with(sheets[0])) == 1:
            code = same[0].code
        study, mode = self.study_in(path.parent)
        trace = self._trace(
            code,
            self.files.journals[path],
            clues.participant or session_name(path),
            *(clues.study or study, clues.mode or mode, clues.started),
        )
        trace.damaged[path] = fault
        for sheet in sheets:
            self._claim(trace, sheet.path, sheet)

    def study_in(self, folder: Path) -> tuple[str, str]:
        """The study and mode of the journals in a folder, or else those that it is named for."""
        for trace in self.traces.values():
            if any(stored.path.parent == folder for stored in trace.journals):
                return trace.study, trace.mode
        named = Path(self.files.shown(folder)).absolute()
        if named.name in ("pilot", "simulated"):
            return named.parent.name, named.name
        return named.name, "real"

    def _journals_with(self, sheet: Sheet) -> list[Trace[Digest]]:
        """The sessions whose journals have the very rows of a CSV by 0.2.0: those near it first."""
        fitting, near = {}, {}
        for trace in self.traces.values():
            if trace.study == sheet.study and trace.journals:
                if loose_id(trace.participant) != loose_id(sheet.participant):
                    continue
                for stored in trace.journals:
                    if is_of(sheet, read_journal(stored.path), beside=False):
                        fitting[trace.code] = trace
                        if stored.path.parent == sheet.path.parent:
                            near[trace.code] = trace
        return list((near or fitting).values())

    def _add_other_sheets(self) -> None:
        """Those that are not beside their journals. The longest first, as others may begin it."""
        read = {
            path: read_session_csv(path) for paths in self._sheets_at.values() for path in paths
        }
        self.tables = [path for path in read if not read[path]]
        without_journal = defaultdict(list)
        for trace in self.traces.values():
            for sheet in filter(None, () if trace.journals else trace.sheets.values()):
                without_journal[loose_id(sheet.participant), sheet.study].append((sheet, trace))
        for sheet in sorted(filter(None, read.values()), key=lambda sheet: -len(sheet.rows)):
            namesakes = without_journal[loose_id(sheet.participant), sheet.study]
            fitting = [] if sheet.session else self._journals_with(sheet)
            if len(fitting) > 1:
                self.unclear.append(sheet.path)
                continue
            if not (sheet.session or fitting):
                fitting = [trace for other, trace in namesakes if begins(sheet, other.rows)]
            code = fitting[0].code if fitting else sheet.key
            standing = self.files.sheets[sheet.path]
            trace = self._trace(code, standing, sheet.participant, sheet.study, sheet.mode, "")
            self._claim(trace, sheet.path, sheet)
            namesakes.append((sheet, trace))
            if trace.journals and all(stored.status == "incomplete" for stored in trace.journals):
                faults = {s.path: lost_end(sheet, read_journal(s.path)) for s in trace.journals}
                if all(faults.values()):
                    trace.damaged |= faults
                    trace.journals = []

    def _add_exported(self, exported: Iterable[Stored[Digest]]) -> None:
        by_start: dict[str, Trace[Digest]] | None = None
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
            trace = self._trace(
                code,
                self.files.exports[stored.path],
                *(header.participant, stored.study.name, header.mode, header.started),
            )
            trace.exported.append(stored)
            by_start.setdefault(start, trace)

    def _by_start(self) -> dict[str, Trace[Digest]]:
        found = {}
        for trace in self.traces.values():
            for stored in trace.journals:
                found[start_key(stored.header, stored.study)] = trace
            for path in trace.damaged:
                with suppress(BaserateError):
                    header = read_header(path, journal_bytes(path))
                    found[start_key(header, Journal(path, header, []).study)] = trace
        return found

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
            place_of(path): trace
            for trace in self.traces.values()
            for path, sheet in trace.sheets.items()
            if sheet and not sheet.session and not trace.journals
        }
        for path, read in self._notes.items():
            strays = list(read.unreadable)
            for line, note in read.notes.items():
                if trace := self.traces.get(note.session) or uncoded.get(place_of(path)):
                    trace.notes.append(note)
                    trace.note_files.append(path)
                else:
                    strays.append(line)
            if not read.notes and not read.unreadable:
                self.note_faults[path] = f"{path} is empty."
            elif strays:
                cause = (
                    "is damaged, or was not written by baserate"
                    if min(strays) in read.unreadable
                    else "is about a session that is not here"
                )
                self.note_faults[path] = f"{path}, line {min(strays)}, {cause}."
        for trace in self.traces.values():
            trace.notes = notes.in_order(trace.notes)


def _file_key(path: Path) -> str:
    """For a file that says nothing of itself."""
    with suppress(OSError):
        return hashed(f"{path.resolve()} {path.stat().st_mtime_ns}")
    return hashed(str(path))
