"""What is to be said about the pages that were read: each thing once, with its files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from baserate.analysis.readers import cells
from baserate.analysis.readers.page import Rows
from baserate.analysis.readers.sources import Origin
from baserate.experiments.journal import Mode


@dataclass
class Remarks:
    _files: dict[str, list[str]] = field(default_factory=dict)

    def add(self, origin: Origin, text: str) -> None:
        name = origin.page.grid.name
        short = name.replace(str(origin.path), origin.path.name, 1) if origin.path else name
        self._files.setdefault(text, []).append(short)

    def sentences(self) -> list[str]:
        return [f"{cells.listed(files, 3)}: {text}" for text, files in self._files.items()]


def notes_on(used: Rows, *, is_session: bool) -> Iterator[str]:
    page, grid = used.page, used.page.grid
    if page.program:
        yield f"read as written by {page.program}."
    unused = [name for i, name in enumerate(page.header) if name and i not in page.read]
    if unused and not is_session:
        yield f"these columns were not read: {cells.listed(unused)}."
    short = np.unique(used.index[grid.widths[used.index] <= max(page.read, default=-1)])
    if len(short):
        lines = cells.listed(map(str, grid.lines[short]))
        yield f"the last cells are missing, and were read as empty, on line {lines}."


def doubts_about(used: Rows, *, is_ours: bool) -> Iterator[str]:
    if used.page.lacking:
        names = cells.listed(sorted(used.page.lacking))
        yield f"these columns are absent, and were read as empty: {names}."
    unreal = [mode for mode in get_args(Mode) if mode != "real"]
    if not len(used):
        yield "no row is a response."
    elif not is_ours and used.page.count("mode") == 1 and used.among("mode", unreal).any():
        yield (
            "the column 'mode' calls some rows pilot or simulated, but all were taken as real. "
            "To leave them out, add --keep mode=real."
        )
