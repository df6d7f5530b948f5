"""One session, with all the files that hold it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from baserate.experiments.storage.file_search import Priority
from baserate.experiments.storage.journal import Header, Journal, Status
from baserate.experiments.storage.notes import Note
from baserate.experiments.storage.session_csv_check import SessionCsv
from baserate.experiments.storage.withdrawal_record import hashed
from baserate.stimuli.study import Study

# The summary that a caller makes of a journal's events, such as its table of responses. Keeping
# every event would take most of the time and memory that reading a folder needs.
Digest = TypeVar("Digest")


@dataclass(eq=False)
class Stored(Generic[Digest]):
    """A session as it is stored in one journal or one export."""

    path: Path  # the journal, or the export's folder
    header: Header
    study: Study
    status: Status
    digest: Digest
    name: str  # the ID, with the start of the session code if another session has that ID too
    notes: list[Note] = field(default_factory=list)
    copies: list[Path] = field(default_factory=list)
    fork_of: Path | None = None  # the copy that counts instead, if the two have other responses

    @classmethod
    def of(cls, journal: Journal, digest: Callable[[Journal], Digest]) -> "Stored[Digest]":
        study = journal.study
        header = msgspec.structs.replace(journal.header, study=msgspec.Raw(study.as_json))
        return cls(journal.path, header, study, journal.status, digest(journal), header.participant)


@dataclass(eq=False)
class SessionFiles(Generic[Digest]):
    """Every file that was found of one session. A text that is not known is empty."""

    code: str  # the random session code or, if no file has it, a hash that stands in for it
    participant: str = ""
    study: str = ""
    mode: str = ""
    started: str = ""
    priority: Priority = Priority.BESIDE  # the highest among its files
    journals: list[Stored[Digest]] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)  # journals, each with its error message
    csv_files: dict[Path, SessionCsv | None] = field(default_factory=dict)  # None if not read
    exported: list[Stored[Digest]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    note_files: list[Path] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)  # between a journal and its CSV

    @property
    def keys(self) -> list[str]:
        """All that identifies its files, since CSV files and exports from 0.2.0 have no code."""
        starts = [start_key(s.header, s.study) for s in (*self.journals, *self.exported)]
        csv_files = [csv.key for csv in self.csv_files.values() if csv]
        return list(dict.fromkeys([self.code, *starts, *csv_files]))

    @property
    def paths(self) -> list[Path]:
        whole = [stored.path for stored in (*self.journals, *self.exported)]
        return list(dict.fromkeys([*whole, *self.damaged, *self.csv_files, *self.note_files]))


def start_key(header: Header, study: Study) -> str:
    """Identifies a session in an export from 0.2.0, by who began it and when."""
    return hashed(f"{study.name} {header.participant} {header.started} {header.seed}")


def folder_and_name(path: Path) -> tuple[str, str]:
    """The folder, and the name without suffixes, which all of a session's own files share."""
    folder, name = os.path.split(path)
    return folder, name.partition(".")[0] or name
