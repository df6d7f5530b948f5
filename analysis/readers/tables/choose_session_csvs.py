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

    Their sessions leave the archive's `sessions` and `lost`. A CSV is not needed if its journal or
    an export of it was asked for too. If all the others are as they were written, beside their
    journals, then those journals are read, since they hold more.
    """
    standings, chosen = archive.files.journals, {}
    for trace in archive.found if asked else ():
        own = [path for path in trace.csv_files if path in asked]
        repeated = trace.exported or any(
            standings[s.path] >= Priority.PACKED for s in trace.journals
        )
        if own and not repeated and trace.code not in archive.withdrawn:
            chosen[trace.code] = own
    traces = [trace for trace in archive.found if trace.code in chosen]
    if not as_tables and all(_as_written(path, t) for t in traces for path in chosen[t.code]):
        return {}
    sheets: dict[Path, SessionFiles[Any]] = {}
    for trace in traces:
        read = {
            path: trace.csv_files[path] or read_session_csv(path) for path in chosen[trace.code]
        }
        trace.csv_files |= read
        # The reader of tables compares finished ones. An unfinished one only begins another.
        finished = [path for path, sheet in read.items() if not sheet or sheet.finished]
        sizes = {path: len(sheet.rows) for path, sheet in read.items() if sheet}
        used = finished or [max(sizes, key=sizes.__getitem__)]
        sheets |= dict.fromkeys(used, trace)
        if earlier := [path for path in read if path not in used]:
            what = "CSV files of a session before it went on, which were not read"
            archive.remarks.append(remark_listing(what, earlier))
        for fault in trace.damaged.values():
            archive.warn(trace, "A journal is damaged, and its CSV was used, as asked.", fault)
    taken = {stored.path for trace in traces for stored in trace.journals}
    archive.sessions = [stored for stored in archive.sessions if stored.path not in taken]
    # "The journal was used" is no longer true of these.
    edits = {difference for trace in traces for difference in trace.differences}
    archive.warnings = [doubt for doubt in archive.warnings if doubt.text.private not in edits]
    archive.lost = [trace for trace in archive.lost if trace.code not in chosen]
    return {path: sheets[path] for path in asked if path in sheets}


def _as_written(path: Path, trace: SessionFiles[Any]) -> bool:
    if not trace.journals:
        return False
    if (sheet := trace.csv_files[path]) and not sheet.finished:  # the session may have gone on
        return True
    return is_unedited(path.read_bytes(), read_journal(trace.journals[0].path))
