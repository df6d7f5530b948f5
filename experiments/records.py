"""What an experimenter does to a stored session: a note, an exclusion or a withdrawal."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from baserate.experiments import notes
from baserate.experiments.archive import Archive, Stored, files_under, read_folder
from baserate.experiments.disk import drafts_of
from baserate.experiments.folder import WITHDRAWN, is_running, running_lock
from baserate.experiments.ids import checked_id, id_key
from baserate.experiments.journal import SUFFIX, session_file, session_name
from baserate.stimuli.errors import BaserateError, suggest
from baserate.stimuli.loading import study_name

MAX_NOTE = 2_000
_SESSION_FILES = (SUFFIX, ".csv", ".incomplete.csv", ".log")


def note(
    participant: str,
    text: str,
    *,
    data: str | Path = "data",
    study: str | None = None,
    session: str | None = None,
) -> Path:
    """Attach a note, which `status` and the report show. Returns the session's journal."""
    return _add("note", text, Path(data), participant, study, session)


def exclude(
    participant: str,
    reason: str = "",
    *,
    undo: bool = False,
    data: str | Path = "data",
    study: str | None = None,
    session: str | None = None,
) -> Path:
    """Leave a session out of analyses, or with `undo` count it again. Returns its journal."""
    if undo:
        return _add("include", reason or "undone", Path(data), participant, study, session)
    return _add("exclude", reason, Path(data), participant, study, session)


def withdraw(
    participant: str,
    *,
    confirm: bool | Callable[[Sequence[Path]], bool] = False,
    data: str | Path = "data",
    study: str | None = None,
    session: str | None = None,
) -> list[Path]:
    """Delete every copy of a participant's session under `data`, and return the files deleted.

    This cannot be undone, so it needs `confirm`: True, or a function that is shown the files.
    """
    archive = _read(Path(data))
    # A session that cannot be read is known only by its files' names, and must go all the same.
    remains = [
        path
        for path in archive.damaged
        if id_key(session_name(path)) == id_key(checked_id(participant))
        and (study is None or study_name(study) in path.parts)
    ]
    found = _find(archive, Path(data), participant, study, session, or_none=bool(remains))
    journals = [path for stored in found for path in (stored.path, *stored.copies)]
    journals += map(session_file, remains)
    if any(map(is_running, journals)):
        raise BaserateError(f"{journals[0]}: this session is still running. End it first.")
    beside = [journal.with_suffix(suffix) for journal in journals for suffix in _SESSION_FILES]
    beside += [journal.with_suffix(notes.SUFFIX) for journal in journals if not found]
    beside += drafts_of(beside)
    files = [path for path in dict.fromkeys(beside) if path.exists()]
    if not (confirm(files) if callable(confirm) else confirm):
        raise BaserateError("The withdrawal was not confirmed, so nothing was deleted.")
    try:
        # The journals go last, so that a withdrawal that fails halfway can be made again.
        for path in files_under(Path(data)):
            if found and path.suffix == notes.SUFFIX:
                notes.drop_notes(path, found[0].header.session)
        for path in sorted(files, key=lambda path: path in journals):
            path.unlink()
        mark = secrets.token_hex(8)  # the same beside each copy, so that it counts once
        for folder in {journal.parent for journal in journals}:
            with (folder / WITHDRAWN).open("a", encoding="utf-8") as tally:
                print(mark, file=tally)
    except OSError as error:
        raise BaserateError(
            f"{error.filename}: {error.strerror}. Close it if it is open, and withdraw again."
        ) from None
    for journal in journals:
        with suppress(OSError):
            Path(running_lock(journal).lock_file).unlink()  # its name holds the ID
    return files


def _read(data: Path) -> Archive[None]:
    return read_folder(data, lambda journal: None)


def _add(
    action: notes.Action,
    text: str,
    data: Path,
    participant: str,
    study: str | None,
    session: str | None,
) -> Path:
    if not 0 < len(text.strip()) <= MAX_NOTE:
        raise BaserateError(f"Give a note or a reason, in quotes, of 1 to {MAX_NOTE:,} characters.")
    [stored, *_] = _find(_read(data), data, participant, study, session)
    notes.add_note(stored.path, stored.header.session, action, " ".join(text.split()))
    return stored.path


def _find(
    archive: Archive[None],
    data: Path,
    participant: str,
    study: str | None,
    session: str | None,
    *,
    or_none: bool = False,
) -> list[Stored[None]]:
    """One session, with any copies of it that were resumed separately. A real one comes first."""
    key = id_key(checked_id(participant))
    name = study and study_name(study)
    candidates = [stored for stored in archive.sessions if not name or stored.study.name == name]
    found = [
        stored
        for stored in candidates
        if id_key(stored.header.participant) == key
        and stored.header.session.startswith(session or "")
    ]
    found = [stored for stored in found if stored.header.mode == "real"] or found
    if not found and or_none:
        return []
    if not found:
        for path, fault in archive.damaged.items():
            if id_key(path.stem) == key:
                raise BaserateError(fault)
        if name and not candidates:
            remedy = suggest(name, sorted({stored.study.name for stored in archive.sessions}))
            raise BaserateError(f"{data}: no session is of the study {name}. {remedy}")
        ids = sorted({stored.header.participant for stored in candidates})
        remedy = suggest(participant, ids) if len(ids) <= 20 else "`baserate status` lists them."
        raise BaserateError(f"{data}: no session fits the ID {participant}. {remedy}")
    distinct = {stored.header.session: stored for stored in found}
    if len(distinct) > 1:
        options = "; ".join(
            (
                f"--session {code[:6]} ({one.study.name}, {one.header.mode}, begun "
                f"{one.header.started})"
            )
            for code, one in distinct.items()
        )
        raise BaserateError(
            f"{data}: {len(distinct)} sessions have the ID {participant}, and may be different "
            f"people. Choose with one of: {options}."
        )
    return found
