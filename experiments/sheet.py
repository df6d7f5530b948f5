"""The readable CSV beside a journal: one row for each response."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from baserate.experiments.disk import write_whole
from baserate.experiments.journal import Event, Journal, read_journal, session_file
from baserate.stimuli.errors import BaserateError

COLUMNS = [
    *("participant", "condition", "task", "screen", "phase", "block", "trial"),
    *("symptoms", "disease", "response", "correct", "rt", "problem", "answer", "attempt", "unit"),
    *("prior", "hit_rate", "false_alarm_rate", "item", "shown", "label", "key", "device"),
    *("unsent", "interrupted", "elapsed_s", "study", "version", "mode", "status"),
]
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def formulas_as_text(cells: Iterable[object]) -> dict[object, str]:
    """Each of these that a spreadsheet would run as a formula, with an apostrophe put before it."""
    return {cell: f"'{cell}" for cell in cells if isinstance(cell, str) and _FORMULA.match(cell)}


def from_text(cell: str) -> str:
    """Take off the apostrophe that `formulas_as_text` put on."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def sheet_path(journal: Path, *, finished: bool) -> Path:
    return journal.with_suffix(".csv" if finished else ".incomplete.csv")


def is_sheet(path: Path) -> bool:
    if path.suffix != ".csv":
        return False
    with suppress(OSError), path.open("rb") as file:
        return ",".join(COLUMNS[:4]).encode() in file.read(50)
    return False


def write_sheet(journal: Journal) -> Path:
    """Write the CSV, whole or not at all. A finished session's CSV is never written again."""
    finished = journal.status != "incomplete"
    path = sheet_path(journal.path, finished=finished)
    if not (finished and path.exists()):
        _write(journal, path)
    if finished:
        with suppress(OSError):  # Windows keeps a file that Excel has open
            sheet_path(journal.path, finished=False).unlink()
    return path


def journal_of(sheet: Path) -> Path | None:
    """The journal beside a session's CSV, unless the CSV has been edited since."""
    path = session_file(sheet)
    if sheet.suffix != ".csv" or not path.is_file():
        return None
    with suppress(BaserateError, OSError):
        journal = read_journal(path)
        outdated = sheet == sheet_path(path, finished=False)  # the session may have gone on
        if outdated or sheet.read_bytes() == _content(journal):
            return path
    return None


def _content(journal: Journal) -> bytes:
    columns = _columns(journal)
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(COLUMNS)
    rows.writerows(zip(*(_inert(columns[name]) for name in COLUMNS), strict=True))
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte-order mark


def _write(journal: Journal, path: Path) -> None:
    try:
        write_whole(path, _content(journal), sync=journal.header.mode != "simulated")
    except OSError as error:
        raise BaserateError(
            f"{path}: {error.strerror}. The journal holds every response. Once this is put right, "
            f"--resume --participant {journal.path.stem} writes the CSV."
        ) from None


def _columns(journal: Journal) -> dict[str, list[object]]:
    events, header = journal.responses, journal.header
    session = {
        "participant": header.participant,
        "condition": header.condition,
        "study": journal.study.name,
        "version": header.version,
        "mode": header.mode,
        "status": journal.status,
    }
    columns: dict[str, list[object]] = {
        **{name: [value] * len(events) for name, value in session.items()},
        "correct": list(map(_correct, events)),
        "interrupted": [int(event.interrupted) for event in events],
    }
    # A word problem's name and answer have columns of their own, as in an answers table.
    for own, general in (("problem", "item"), ("answer", "response")):
        columns[own] = [getattr(e, general) if e.screen == "answer" else None for e in events]
        columns[general] = [None if e.screen == "answer" else getattr(e, general) for e in events]
    return columns | {n: list(map(attrgetter(n), events)) for n in COLUMNS if n not in columns}


def _correct(event: Event) -> int | None:
    right = event.disease or event.expected
    return int(event.response == right) if right and event.screen != "watch" else None


def _inert(cells: list[object]) -> list[object]:
    changes = formulas_as_text(set(cells))
    return [changes.get(cell, cell) for cell in cells] if changes else cells
