"""The readable CSV beside a journal: one row for each response."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from pathlib import Path

import msgspec

from baserate.experiments.storage.journal import Event, Journal
from baserate.support.disk import write_whole
from baserate.support.errors import BaserateError

COLUMNS = [
    *("participant", "condition", "task", "screen", "phase", "block", "trial"),
    *("symptoms", "disease", "response", "correct", "rt", "problem", "answer", "attempt", "unit"),
    *("prior", "hit_rate", "false_alarm_rate", "item", "shown", "label", "key", "device"),
    *("unsent", "interrupted", "elapsed_s", "study", "version", "mode", "status"),
    *("session", "lost_focus"),
]
_FIRST_COLUMNS = COLUMNS[: COLUMNS.index("session")]  # those that every release has written
_OF_EVERY_EVENT = [name for name in COLUMNS if name in Event.__struct_fields__]
Columns = dict[str, list[object]]
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def formulas_as_text(cells: Iterable[object]) -> dict[object, str]:
    """Each of these that a spreadsheet would run as a formula, with an apostrophe put before it."""
    return {cell: f"'{cell}" for cell in cells if isinstance(cell, str) and _FORMULA.match(cell)}


def from_text(cell: str) -> str:
    """Take off the apostrophe that `formulas_as_text` put on."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def session_csv_path(journal: Path, *, finished: bool) -> Path:
    return journal.with_suffix(".csv" if finished else ".incomplete.csv")


def write_session_csv(journal: Journal) -> Path:
    """Write the CSV, whole or not at all. A finished session's CSV is never written again."""
    finished = journal.status != "incomplete"
    path = session_csv_path(journal.path, finished=finished)
    if not (finished and path.exists()):
        _write(journal, path)
    if finished:
        with suppress(OSError):  # Windows keeps a file that Excel has open
            session_csv_path(journal.path, finished=False).unlink()
    return path


def is_unedited(content: bytes, journal: Journal) -> bool:
    """Whether a CSV is byte for byte what this journal gives, in the columns that it has."""
    names = content.partition(b"\r\n")[0].decode("utf-8-sig", "replace").split(",")
    columns = _columns(journal)
    if not {*_FIRST_COLUMNS} <= {*names} <= columns.keys():
        return False
    return content == _content({name: columns[name] for name in names})


def _content(columns: Columns) -> bytes:
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    if changes := formulas_as_text(set(chain.from_iterable(rows))):
        rows = [tuple(changes.get(cell, cell) for cell in row) for row in rows]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte-order mark


def _write(journal: Journal, path: Path) -> None:
    try:
        write_whole(path, _content(_columns(journal)), sync=journal.header.mode != "simulated")
    except OSError as error:
        raise BaserateError(
            f"{path}: {error.strerror}. The journal holds every response. Once this is put right, "
            f"--resume --participant {journal.path.stem} writes the CSV."
        ) from None


def _columns(journal: Journal) -> Columns:
    """The usual columns, and after them the factors and whatever else the tasks recorded."""
    events, header = journal.responses, journal.header
    rows = [event.data for event in events]
    columns: Columns = {name: [None] * len(events) for name in COLUMNS}
    for name in dict.fromkeys(chain.from_iterable(rows)):
        cells = [row.get(name) for row in rows]
        columns[name] = cells if name in COLUMNS else [_plain(cell) for cell in cells]
    session = header.factors | {
        "participant": header.participant,
        "condition": header.condition,
        "study": journal.study.name,
        "version": header.version,
        "mode": header.mode,
        "status": journal.status,
        "session": header.session,
    }
    columns |= {name: [value] * len(events) for name, value in session.items()}
    columns |= {name: list(map(attrgetter(name), events)) for name in _OF_EVERY_EVENT}
    columns["correct"] = list(map(_correct, events))
    for flag in ("interrupted", "lost_focus"):
        columns[flag] = [int(getattr(event, flag)) for event in events]
    # A word problem's name and answer have columns of their own, as in an answers table.
    for index, event in enumerate(events):
        if event.screen == "answer":
            for own, general in (("problem", "item"), ("answer", "response")):
                columns[own][index], columns[general][index] = columns[general][index], None
    return columns


def _plain(cell: object) -> object:
    return msgspec.json.encode(cell).decode() if isinstance(cell, list | dict) else cell


def _correct(event: Event) -> int | None:
    right = event.data.get("disease") or event.data.get("expected")
    return int(event.response == right) if right and event.screen != "watch" else None
