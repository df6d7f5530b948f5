"""The experimenter's notes and exclusions.

They are kept in a file beside the journal. An exclusion, and its undoing, is also appended to the
journal itself, so that it goes wherever the journal is copied.
"""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple, cast

import msgspec

from baserate.experiments.storage.checksums import numbered_lines, passes_check, with_check
from baserate.experiments.storage.journal import (
    UNDECODABLE,
    Decision,
    Event,
    Journal,
    now,
    read_journal,
    session_file,
)
from baserate.experiments.storage.journal_writer import JournalWriter
from baserate.support.disk import write_whole
from baserate.support.errors import BaserateError
from baserate.support.textfile import read_text

SUFFIX = ".notes"
MAX_BYTES = 10_000_000
Action = Literal["note", Decision]


class Note(msgspec.Struct, frozen=True):
    session: str  # not the ID, which two sessions may share once folders are merged
    action: Action
    text: str
    at: str
    number: int = 0  # orders the session's notes, since computers' clocks can be wrong


class NoteFile(NamedTuple):
    notes: dict[int, Note]  # by line
    unreadable: dict[int, bytes]


def read_notes(path: Path) -> NoteFile:
    content = read_text(path, MAX_BYTES).encode()
    read = NoteFile({}, {})
    latest: dict[str, int] = {}
    for number, line in numbered_lines(content):
        try:
            note = msgspec.json.decode(line, type=Note)
        except UNDECODABLE:
            read.unreadable[number] = line
            continue
        if note.number and not passes_check(line):
            read.unreadable[number] = line
            continue
        # 0.2.0 wrote neither a number nor a check, so its notes are numbered by position.
        latest[note.session] = note.number or latest.get(note.session, 0) + 1
        read.notes[number] = msgspec.structs.replace(note, number=latest[note.session])
    return read


def next_note(earlier: Iterable[Note], session: str, action: Action, text: str) -> Note:
    return Note(session, action, text, now(), 1 + max((n.number for n in earlier), default=0))


def add_note(journal: Path, note: Note) -> None:
    path = session_file(journal, SUFFIX)
    try:
        before = read_text(path, MAX_BYTES).encode().rstrip() if path.exists() else b""
        write_whole(path, (before + b"\n" + with_check(msgspec.json.encode(note))).lstrip())
    except OSError as error:
        raise BaserateError(f"{path}: {error.strerror}.") from None


def drop_notes(path: Path, codes: set[str]) -> None:
    """Delete one session's lines. After a merge, the file may hold another's too."""
    lines = numbered_lines(read_text(path, MAX_BYTES).encode())
    own = [code.encode() for code in codes if code]
    if kept := [line + b"\n" for _, line in lines if not any(code in line for code in own)]:
        write_whole(path, b"".join(kept))
    else:
        path.unlink()


def decisions_in(journal: Journal) -> list[Note]:
    session = journal.header.session
    return [
        Note(session, cast(Decision, line.event), line.data["reason"], line.at, line.data["number"])
        for line in journal.decisions
    ]


def copy_decisions_to_journal(path: Path) -> None:
    """Append the decisions that only its .notes file has. The caller holds the session's lock."""
    beside = session_file(path, SUFFIX)
    if not beside.exists():
        return
    journal = read_journal(path)
    known = decisions_in(journal)
    for note in read_notes(beside).notes.values():
        if note.action != "note" and note.session == journal.header.session and note not in known:
            data = {"number": note.number, "reason": note.text}
            with closing(JournalWriter.reopen(path)) as writer:
                writer.append(Event(event=note.action, data=data, at=note.at))


def in_order(notes: Iterable[Note]) -> list[Note]:
    """In the order written. If two computers gave the same number, an exclusion comes last."""
    return sorted(dict.fromkeys(notes), key=lambda note: (note.number, note.action == "exclude"))


def exclusion(notes: list[Note]) -> str:
    """The reason for which the session is excluded, or "". The last decision holds."""
    decisions = [note for note in notes if note.action != "note"]
    return decisions[-1].text if decisions and decisions[-1].action == "exclude" else ""


def remarks(notes: list[Note]) -> str:
    return "; ".join(note.text for note in notes if note.action == "note")
