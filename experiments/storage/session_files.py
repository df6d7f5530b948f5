"""One session, with all the files that hold it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from baserate.experiments.storage.file_search import Priority
from baserate.experiments.storage.journal import (
    Header,
    Journal,
    Status,
)
from baserate.experiments.storage.notes import Note
from baserate.experiments.storage.session_csv_check import (
    SessionCsv,
)
from baserate.experiments.storage.withdrawal_record import hashed
from baserate.stimuli.study import Study

# What a caller takes from a journal's events. Keeping them all would take most of the time and
# memory of reading a folder.
Digest = TypeVar("Digest")


@dataclass(eq=False)
class Stored(Generic[Digest]):
    """A session as one journal or one export has it."""

    path: Path  # the journal, or the export's folder
    header: Header
    study: Study
    status: Status
    digest: Digest
    name: str  # the ID, with the start of the session's own code if another has that ID too
    notes: list[Note] = field(default_factory=list)
    copies: list[Path] = field(default_factory=list)
    fork_of: Path | None = None  # set if a copy with other responses counts instead

    @classmethod
    def of(cls, journal: Journal, digest: Callable[[Journal], Digest]) -> "Stored[Digest]":
        study = journal.study
        header = msgspec.structs.replace(journal.header, study=msgspec.Raw(study.as_json))
        return cls(journal.path, header, study, journal.status, digest(journal), header.participant)


@dataclass(eq=False)
class SessionFiles(Generic[Digest]):
    """All that the files hold of one session. What is not known is ""."""

    code: str  # the session's own, or else a hash of what is left of it
    participant: str = ""
    study: str = ""
    mode: str = ""
    started: str = ""
    priority: Priority = Priority.BESIDE  # the best among its files
    journals: list[Stored[Digest]] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)  # journals, each with its fault
    csv_files: dict[Path, SessionCsv | None] = field(
        default_factory=dict
    )  # None if it was not needed
    exported: list[Stored[Digest]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    note_files: list[Path] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)  # between a journal and its CSV

    @property
    def keys(self) -> list[str]:
        """What its files are known by. Those written by 0.2.0 do not all hold its code."""
        starts = [start_key(s.header, s.study) for s in (*self.journals, *self.exported)]
        csv_files = [csv_file.key for csv_file in self.csv_files.values() if csv_file]
        return list(dict.fromkeys([self.code, *starts, *csv_files]))

    @property
    def paths(self) -> list[Path]:
        whole = [stored.path for stored in (*self.journals, *self.exported)]
        return list(dict.fromkeys([*whole, *self.damaged, *self.csv_files, *self.note_files]))


def start_key(header: Header, study: Study) -> str:
    """Identifies a session in an export by 0.2.0."""
    return hashed(f"{study.name} {header.participant} {header.started} {header.seed}")


def folder_and_name(path: Path) -> tuple[str, str]:
    """The same for the files that baserate writes for one session."""
    folder, name = os.path.split(path)
    return folder, name.partition(".")[0] or name
