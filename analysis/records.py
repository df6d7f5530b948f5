"""What an experimenter does to a stored session: a note, an exclusion or a withdrawal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from baserate.analysis.readers.sessions.find import sessions_in
from baserate.experiments.storage import notes
from baserate.experiments.storage.enrolment import store_decisions
from baserate.experiments.storage.file_search import is_zip
from baserate.experiments.storage.find_sessions import Archive, describe_loss
from baserate.experiments.storage.ids import checked_id, id_key
from baserate.experiments.storage.journal import SUFFIX, session_name
from baserate.experiments.storage.session_files import SessionFiles
from baserate.experiments.storage.withdrawal import Erasure, erase, plan_erasure, refuse_if_running
from baserate.stimuli.loading import study_name
from baserate.support.errors import BaserateError, suggest

MAX_NOTE = 2_000


def note(
    participant: str,
    text: str,
    *,
    data: str | Path = "data",
    study: str | None = None,
    session: str | None = None,
) -> Path:
    """Attach a note, which `status` and the report's tables show. Returns the session's journal."""
    with _found(Path(data), participant, study, session) as (archive, trace):
        return _add(archive, trace, "note", text)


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
    with _found(Path(data), participant, study, session) as (archive, trace):
        if undo:
            return _add(archive, trace, "include", reason or "undone")
        return _add(archive, trace, "exclude", reason)


def withdraw(
    participant: str,
    *,
    confirm: bool | Callable[[Erasure], bool] = False,
    data: str | Path = "data",
    study: str | None = None,
    session: str | None = None,
) -> Erasure:
    """Delete every copy of a participant's session under `data`, and return the files deleted.

    This cannot be undone, so it needs `confirm`: True, or a function that is shown the files.
    Exports, zips and reports hold other people too. They are kept, and named in the list's `left`.
    """
    with _found(Path(data), participant, study, session) as (archive, trace):
        refuse_if_running(trace)
        erasure = plan_erasure(archive, trace)
        if not (confirm(erasure) if callable(confirm) else confirm):
            raise BaserateError("The withdrawal was not confirmed, so nothing was deleted.")
        refuse_if_running(trace)  # it may have been resumed while the question stood
        erase(archive, trace, erasure)
    return erasure


def _add(archive: Archive[Any], trace: SessionFiles[Any], action: notes.Action, text: str) -> Path:
    if not 0 < len(text.strip()) <= MAX_NOTE:
        raise BaserateError(f"Give a note or a reason, in quotes, of 1 to {MAX_NOTE:,} characters.")
    if trace.code in archive.withdrawn:
        raise BaserateError(f"{trace.paths[0]}: the session of {trace.participant} is withdrawn.")
    copies = [stored.path for stored in trace.journals if not archive.files.zip_of(stored.path)]
    if not copies:
        if trace in archive.lost:
            raise BaserateError(describe_loss(trace))
        remedy = (
            "Unzip it first."
            if archive.files.zip_of(trace.paths[0])
            else "Write it in the column `notes` or `excluded` of the export's participants."
        )
        raise BaserateError(f"{trace.participant} is only in {trace.paths[0]}. {remedy}")
    added = notes.next_note(trace.notes, trace.code, action, " ".join(text.split()))
    # Any of the folders that hold the session may later be analysed alone.
    journals = [path for path in copies if path.name == trace.participant + SUFFIX] or copies[:1]
    for path in journals:
        notes.add_note(path, added)
    for path in journals if action != "note" else ():
        store_decisions(path)
    return journals[0]


@contextmanager
def _found(
    data: Path, participant: str, study: str | None, session: str | None
) -> Iterator[tuple[Archive[Any], SessionFiles[Any]]]:
    if is_zip(data):
        raise BaserateError(f"{data}: a zip cannot be changed. Unzip it first.")
    with sessions_in(data, lambda journal: None) as archive:
        yield archive, _find(archive, data, participant, study, session)


def _find(
    archive: Archive[Any], data: Path, participant: str, study: str | None, session: str | None
) -> SessionFiles[Any]:
    """The one session meant, whole or damaged. A real one comes before a pilot."""
    key = id_key(checked_id(participant))
    name = study and study_name(study)
    candidates = [trace for trace in archive.found if not name or trace.study == name]
    found = [
        trace for trace in candidates if key in _ids(trace) and trace.code.startswith(session or "")
    ]
    found = [trace for trace in found if trace.mode not in ("pilot", "simulated")] or found
    if not found:
        if name and not candidates:
            remedy = suggest(name, sorted({trace.study for trace in archive.found}))
            raise BaserateError(f"{data}: no session is of the study {name}. {remedy}")
        ids = sorted({trace.participant for trace in candidates})
        remedy = suggest(participant, ids) if len(ids) <= 20 else "`baserate status` lists them."
        unread = "".join(
            f" {path} was not searched: {reason.rstrip('.')}."
            for path, reason in archive.files.unsearched.items()
        )
        files = archive.files
        if named := [
            p
            for p in (*files.notes, *files.csv_files, *files.others)
            if id_key(session_name(p)) == key
        ]:
            unread += f" Files that are named for it: {', '.join(map(str, named))}."
        raise BaserateError(f"{data}: no session fits the ID {participant}. {remedy}{unread}")
    options = "; ".join(map(_option, found))
    if len(found) > 1:
        raise BaserateError(
            f"{data}: {len(found)} sessions have the ID {participant}, and may be different "
            f"people. Choose with one of: {options}."
        )
    if len(_ids(found[0])) > 1 and not session:
        raise BaserateError(
            f"{found[0].paths[0]} holds the ID {found[0].participant}, which is not its name and "
            f"may be damaged. If this is the session that you mean, add {options}."
        )
    return found[0]


def _ids(trace: SessionFiles[Any]) -> set[str]:
    """Where no check and no second file confirms the ID in a journal, its name is a rival."""
    own = id_key(trace.participant)
    if trace.csv_files or trace.exported or any(each.header.format > 1 for each in trace.journals):
        return {own}
    names = {id_key(session_name(path)) for path in trace.paths}
    return {own} if own in names else {own, *names}


def _option(trace: SessionFiles[Any]) -> str:
    begun = f", begun {trace.started}" if trace.started else ""
    return f"--session {trace.code[:6]} ({trace.study}, {trace.mode}{begun}, in {trace.paths[0]})"
