"""What is to be said about the pages that were read: each thing once, with its files."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from baserate.analysis.readers import cells
from baserate.analysis.readers.page import Rows
from baserate.analysis.readers.sources import Origin
from baserate.experiments.remark import Remark


@dataclass
class Remarks:
    _files: dict[Remark, list[str]] = field(default_factory=dict)

    def add(self, origin: Origin, remark: Remark) -> None:
        self._files.setdefault(remark, []).append(origin.short_name)

    def sentences(self) -> list[Remark]:
        return [
            Remark(remark.shareable, f"{remark.private} In: {cells.listed(files)}.".lstrip())
            for remark, files in self._files.items()
        ]


def notes_on(used: Rows, *, is_session: bool) -> Iterator[Remark]:
    page, grid = used.page, used.page.grid
    if page.program:
        yield Remark(f"The input was read as written by {page.program}.")
    if (unread := page.unread) and not is_session:
        yield Remark("Some columns were not read.", f"They are: {cells.listed(unread)}.")
    short = np.unique(used.index[grid.widths[used.index] <= max(page.read, default=-1)])
    if len(short):
        lines = cells.listed(map(str, grid.lines[short]))
        yield Remark(f"The last cells of line {lines} are missing, and were read as empty.")


def doubts_about(used: Rows) -> Iterator[Remark]:
    yield from used.page.grid.warnings
    if used.page.lacking:
        names = cells.listed(sorted(used.page.lacking))
        yield Remark("Some columns are absent, and were read as empty.", f"They are: {names}.")
    if not len(used):
        yield Remark("Some files have no row that is a response.")
