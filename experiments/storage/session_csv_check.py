"""Matches a session's CSV to its journal, and uses it to notice that the journal has changed."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from baserate.experiments.storage.ids import id_key
from baserate.experiments.storage.journal import MAX_JOURNAL_BYTES, Journal
from baserate.experiments.storage.session_csv import from_text, is_unedited
from baserate.experiments.storage.withdrawal_record import hashed
from baserate.support.errors import BaserateError
from baserate.support.textfile import read_text

# This many different response times are enough to tell apart two people who have the same ID.
MIN_DISTINCT_RTS = 3
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")


class Row(NamedTuple):
    """The parts of a response that can be compared even after Excel has saved the CSV again."""

    screen: str
    response: float | str
    rt: float | str
    elapsed_s: float | str


@dataclass(frozen=True)
class SessionCsv:
    path: Path
    session: str  # the session code; empty in a CSV from 0.2.0, which is identified by its rows
    participant: str
    study: str
    version: str
    mode: str
    finished: bool
    rows: list[Row]

    @cached_property
    def key(self) -> str:
        return self.session or rows_key(self.participant, self.study, self.rows)


def rows_key(participant: str, study: str, rows: list[Row]) -> str:
    return hashed(repr((loose_id(participant), study, [tuple(row) for row in _identifying(rows)])))


def _identifying(rows: list[Row]) -> list[Row]:
    """The rows without their responses, if the times alone identify the session.

    Responses are less reliable: Excel turns 1/2 into a date, and experimenters correct answers.
    """
    if len({row.rt for row in rows} - {""}) < MIN_DISTINCT_RTS:
        return rows
    return [row._replace(response="") for row in rows]


def matches_rows(csv_file: SessionCsv, rows: list[Row]) -> bool:
    """Whether a CSV has these rows or, if it is unfinished, the first of them."""
    expected = rows if csv_file.finished else rows[: len(csv_file.rows)]
    return _identifying(csv_file.rows) == _identifying(expected)


def loose_id(participant: str) -> str:
    return id_key(participant).lstrip("0")  # Excel turns 007 into 7


def rows_of(journal: Journal) -> list[Row]:
    return [
        Row(e.screen, _number(e.response or ""), "" if e.rt is None else e.rt, float(e.elapsed_s))
        for e in journal.responses
    ]


def read_session_csv(path: Path) -> SessionCsv | None:
    """None unless it holds just one session, from its first screen on. People join these files."""
    try:
        text = read_text(path, MAX_JOURNAL_BYTES)
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        _, *headings = next(csv.reader(io.StringIO(text), delimiter=delimiter), None) or [""]
        # One damaged byte makes the byte-order mark read as letters before the first heading.
        lines = io.StringIO(text.partition("\n")[2])
        names = ["participant", *headings]
        table = list(csv.DictReader(lines, names, delimiter=delimiter, restval=""))
    except (BaserateError, csv.Error):
        return None
    table = [row for row in table if row.get("screen")]

    def commonest(column: str) -> str:
        """Every row has the same value in such a column, so one damaged cell does no harm."""
        return str(Counter(row.get(column, "") for row in table).most_common(1)[0][0])

    if [row["screen"] for row in table].count("welcome") != 1:
        return None
    for column in ("participant", "session"):
        if sum(row.get(column, "") not in ("", commonest(column)) for row in table) > 1:
            return None
    rows = [
        Row(
            row["screen"],
            _number(from_text(row.get("answer") or row.get("response", ""))),
            *(_number(row.get(column, "")) for column in ("rt", "elapsed_s")),
        )
        for row in table
    ]
    session, participant, study, version, mode, status = map(
        commonest, ("session", "participant", "study", "version", "mode", "status")
    )
    finished = status not in ("incomplete", "")
    return SessionCsv(path, session, participant, study, version, mode, finished, rows)


def _number(cell: str) -> float | str:
    """A spreadsheet saves 0.80 as 0.8 or 0,8."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else cell


def belongs_to(csv_file: SessionCsv, journal: Journal, *, beside: bool) -> bool:
    """Whether a CSV is of this journal's session.

    A CSV from 0.2.0 has no session code, so its responses and their times must be the journal's.
    If it lies `beside` the journal, under the same name, then half of them are enough, since either
    file may have been changed.
    """
    header = journal.header
    if csv_file.session or header.format > 1:
        return csv_file.session == header.session
    same_id = loose_id(csv_file.participant) == loose_id(header.participant)
    if not same_id or csv_file.study != journal.study.name:
        return False
    rows = rows_of(journal)
    if beside:
        return 2 * len({*rows} & {*csv_file.rows}) >= min(len({*rows}), len({*csv_file.rows}))
    return matches_rows(csv_file, rows)


def confirms_journal(path: Path, journal: Journal) -> bool:
    """Whether the CSV has the same responses as a journal of format 1, which has no checks.

    For speed, the many diagnosis trials are only searched for their main cells, in the order in
    which 0.2.0 wrote them. After False, the caller reads the CSV in full.
    """
    try:
        heading, *lines = path.read_bytes().decode().removesuffix("\r\n").split("\r\n")
    except (OSError, UnicodeDecodeError):
        return False
    responses = journal.responses
    if len(lines) != len(responses):
        return False
    other_lines, others = [heading], []
    for line, event in zip(lines, responses, strict=True):
        cell = event.data.get
        if event.screen not in ("trial", "watch"):
            other_lines.append(line)
            others.append(event)
        elif (
            f",{event.task},{event.screen},{cell('phase')},{cell('block', '')},{cell('trial')},"
            f"{cell('symptoms')},{cell('disease', '')},{event.response or ''},"
        ) not in line or f",{'' if event.rt is None else event.rt},,,,,,,,," not in line:
            return False
    ending = [event for event in journal.events[-1:] if event.event == "end"]
    content = "\r\n".join([*other_lines, ""]).encode()
    return is_unedited(content, replace(journal, events=others + ending))


def difference(csv_file: SessionCsv, journal: Journal) -> str:
    """A message that names the line at which a journal differs from its CSV, or ""."""
    rows, line = rows_of(journal), None
    if journal.header.format == 1 and csv_file.finished:  # later formats have their own checks
        pairs = zip(journal.numbered_responses, rows, csv_file.rows, strict=False)
        line = next((line for (line, _), own, other in pairs if own != other), None)
    # An unfinished CSV may have one more response, if writing that to the journal failed.
    elif journal.status == "incomplete" and len(csv_file.rows) > len(rows) + 1:
        line = _next_line(journal)
    return f"{journal.path}, line {line}, is not as in {csv_file.path.name}." if line else ""


def lost_end_fault(csv_file: SessionCsv, journal: Journal) -> str:
    """An error message if the journal is unfinished although its CSV is finished, or ""."""
    if journal.status != "incomplete" or not csv_file.finished:
        return ""
    return (
        f"{journal.path}, line {_next_line(journal)}: the journal's end is lost. "
        f"{csv_file.path.name} shows that the session was finished."
    )


def _next_line(journal: Journal) -> int:
    return (journal.lines[-1] if journal.lines else 1) + 1
