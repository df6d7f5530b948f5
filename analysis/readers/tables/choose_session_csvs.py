"""Decides whether a session is read from its CSV file or from its journal."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from baserate.experiments.storage.file_search import Priority, remark_listing
from baserate.experiments.storage.find_sessions import Archive
from baserate.experiments.storage.journal import read_journal
from baserate.experiments.storage.session_csv import is_unedited
from baserate.experiments.storage.session_csv_check import read_session_csv
from baserate.experiments.storage.session_files import SessionFiles


def sheets_to_read(
    archive: Archive[Any], asked: Collection[Path], *, as_tables: bool
) -> dict[Path, SessionFiles[Any]]:
    """Of the sessions' CSV files that were `asked` for, those that must be read as tables.

    A CSV is not needed if its journal or an export of it was asked for too. If every CSV is
    unedited and lies beside its journal, the journals are read instead, since they hold more;
    `as_tables` turns that off. The sessions of the chosen files are removed from the archive's
    `sessions` and `lost`, so that they do not count twice.
    """
    priorities, chosen = archive.files.journals, {}
    for session in archive.found if asked else ():
        own = [path for path in session.csv_files if path in asked]
        repeated = session.exported or any(
            priorities[s.path] >= Priority.PACKED for s in session.journals
        )
        if own and not repeated and session.code not in archive.withdrawn:
            chosen[session.code] = own
    found_sessions = [session for session in archive.found if session.code in chosen]
    if not as_tables and all(
        _as_written(path, t) for t in found_sessions for path in chosen[t.code]
    ):
        return {}
    csvs: dict[Path, SessionFiles[Any]] = {}
    for session in found_sessions:
        read = {
            path: session.csv_files[path] or read_session_csv(path) for path in chosen[session.code]
        }
        session.csv_files |= read
        # Finished CSVs are all read, and checked for copies. An unfinished one is the start of a
        # longer one, so only the longest is needed.
        finished = [path for path, csv in read.items() if not csv or csv.finished]
        sizes = {path: len(csv.rows) for path, csv in read.items() if csv}
        used = finished or [max(sizes, key=sizes.__getitem__)]
        csvs |= dict.fromkeys(used, session)
        if earlier := [path for path in read if path not in used]:
            what = "CSV files that were written before their session was resumed, and were not read"
            archive.remarks.append(remark_listing(what, earlier))
        for fault in session.damaged.values():
            archive.warn(session, "A journal is damaged, and its CSV was used, as asked.", fault)
    taken = {stored.path for session in found_sessions for stored in session.journals}
    archive.sessions = [stored for stored in archive.sessions if stored.path not in taken]
    # "The journal was used" is no longer true of these.
    edits = {difference for session in found_sessions for difference in session.differences}
    archive.warnings = [
        warning for warning in archive.warnings if warning.text.private not in edits
    ]
    archive.lost = [session for session in archive.lost if session.code not in chosen]
    return {path: csvs[path] for path in asked if path in csvs}


def _as_written(path: Path, session: SessionFiles[Any]) -> bool:
    """Whether the CSV says nothing that its journal does not."""
    if not session.journals:
        return False
    if (csv := session.csv_files[path]) and not csv.finished:  # the session may have gone on
        return True
    return is_unedited(path.read_bytes(), read_journal(session.journals[0].path))
