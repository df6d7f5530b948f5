"""The experimenter's notes and exclusions, kept beside a journal so that it is never touched."""

from pathlib import Path
from typing import Literal

import msgspec

from baserate.experiments.disk import write_whole
from baserate.experiments.journal import now
from baserate.stimuli.errors import BaserateError

SUFFIX = ".notes"
Action = Literal["note", "exclude", "include"]


class Note(msgspec.Struct, frozen=True):
    session: str  # not the ID, which two sessions may share once folders are merged
    action: Action
    text: str
    at: str


def add_note(journal: Path, session: str, action: Action, text: str) -> None:
    path = journal.with_suffix(SUFFIX)
    line = msgspec.json.encode(Note(session, action, text, now())) + b"\n"
    try:
        write_whole(path, (path.read_bytes() if path.exists() else b"") + line)
    except OSError as error:
        raise BaserateError(f"{path}: {error.strerror}.") from None


def drop_notes(path: Path, session: str) -> None:
    """Delete one session's notes. After a merge, the file may hold another's too."""
    written = read_notes(path)
    kept = [note for note in written if note.session != session]
    if not kept:
        path.unlink()
    elif kept != written:
        write_whole(path, msgspec.json.Encoder().encode_lines(kept))


def read_notes(path: Path) -> list[Note]:
    try:
        return msgspec.json.Decoder(Note).decode_lines(path.read_bytes())
    except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BaserateError(f"{path}: these notes cannot be read ({error}).") from None


def exclusion(notes: list[Note]) -> str:
    """The reason for which the session stands excluded, or "". The latest word holds."""
    decisions = [note for note in notes if note.action != "note"]
    return decisions[-1].text if decisions and decisions[-1].action == "exclude" else ""


def remarks(notes: list[Note]) -> str:
    return "; ".join(note.text for note in notes if note.action == "note")
