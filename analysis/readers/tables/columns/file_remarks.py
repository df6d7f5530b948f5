"""What is to be said about the pages that were read: each thing once, with its files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cells.raw_table import RawTable, Rows
from baserate.support.remark import Remark

_NUMBER = re.compile(r"\s*\d+([.,]\d+)? ?%?\s*")
_DETAILS = 3  # of one remark, where they differ from file to file


@dataclass
class Remarks:
    _files: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by both parts

    def add(self, table: RawTable, remark: Remark) -> None:
        details = self._files.setdefault(remark.shareable, {})
        details.setdefault(remark.private, []).append(table.short_name)

    def sentences(self) -> list[Remark]:
        sentences = []
        for shareable, details in self._files.items():
            said = [
                f"{text} In: {cell_values.listed(files)}.".lstrip()
                for text, files in details.items()
            ]
            if others := [file for files in [*details.values()][_DETAILS:] for file in files]:
                said[_DETAILS:] = [f"Also in: {cell_values.listed(others)}."]
            sentences.append(Remark(shareable, " ".join(said)))
        return sentences


def notes_on(used: Rows, *, is_session: bool) -> Iterator[Remark]:
    table, grid = used.table, used.table.grid
    if table.program:
        yield Remark(f"The input was read as written by {table.program}.")
    if (unread := table.unread) and not is_session:
        yield Remark("Some columns were not read.", f"They are: {cell_values.listed(unread)}.")
    short = np.unique(used.index[grid.widths[used.index] <= max(table.read, default=-1)])
    if len(short):
        lines = cell_values.listed(map(str, grid.lines[short]))
        yield Remark(f"The last cells of line {lines} are missing, and were read as empty.")


def doubts_about(used: Rows) -> Iterator[Remark]:
    yield from used.table.grid.warnings
    if used.table.lacking:
        names = cell_values.listed(sorted(used.table.lacking))
        yield Remark("Some columns are absent, and were read as empty.", f"They are: {names}.")
    if not len(used):
        yield Remark("Some files have no row that is a response.")
    if lines := _numbers_passed_over(used.table):
        yield Remark(
            "Rows with numbers were passed over as a title or as part of the header.",
            f"Check that line {cell_values.listed(lines)} holds no response.",
        )


def _numbers_passed_over(table: RawTable) -> list[str]:
    """As when `header_rows` is right for one file but not the next, or a sheet has two tables."""
    grid = table.grid
    return [
        str(grid.lines[row])
        for row in np.flatnonzero(np.isin(table.row_outcomes, ["header", "above the header"]))
        if (grid.cells[row] != grid.cells[table.header_row]).any()
        and any(_NUMBER.fullmatch(grid.cells[row, position]) for position in table.read)
    ]
