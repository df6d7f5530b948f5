"""From the files, sheets and DataFrames that a user names to pages."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cells import workbook
from baserate.analysis.readers.tables.cells.grid import EmptyFile, file_grid, frame_grid
from baserate.analysis.readers.tables.cells.page import Page, heading
from baserate.analysis.readers.tables.cells.programs import SIGNS
from baserate.analysis.readers.tables.columns.mapping import WILDCARD, Mapping
from baserate.support.errors import BaserateError, suggest
from baserate.support.remark import Remark

EVERY_SHEET = "*"
OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".sav", ".dta", ".rds", ".mat", ".json")


@dataclass(frozen=True)
class Origin:
    page: Page
    path: Path | None
    name: str  # of the file or the sheet, which may have to serve as an ID

    @property
    def short_name(self) -> str:
        """The file with its folder, and its sheet."""
        name = self.page.grid.name
        if not self.path:
            return name
        return name.replace(str(self.path), "/".join(self.path.parts[-2:]), 1)


def open_pages(
    sources: Sequence[Path | pd.DataFrame],
    mapping: Mapping,
    headings: Collection[str],
    fits: Callable[[Origin], bool],
    warnings: list[str],
) -> list[Origin]:
    """`fits` says whether a sheet has the columns that are needed."""
    origins: list[Origin] = []
    seen: set[Path] = set()
    empty = []
    for number, source in enumerate(sources, start=1):
        if not isinstance(source, Path):
            grid = frame_grid(source, f"DataFrame {number}")
            origins.append(Origin(Page(grid, headings, mapping.header_rows), None, grid.name))
            continue
        if source.resolve() in seen:
            raise BaserateError(f"{source} is given twice, and would count twice.")
        seen.add(source.resolve())
        if source.suffix.lower() in OTHER_FORMATS:
            raise BaserateError(f"{source}: this format is not read. Save it as CSV or .xlsx.")
        if source.suffix.lower() in workbook.SUFFIXES:
            origins += _sheets(source, mapping, headings, fits, warnings)
            continue
        try:
            page = Page(
                file_grid(source, [*headings, *SIGNS], mapping.encoding),
                headings,
                mapping.header_rows,
            )
        except EmptyFile:  # as a session leaves it that was closed at once
            empty.append(source.name)
            if len(empty) == len(sources):
                raise
        else:
            origins.append(Origin(page, source, source.stem))
    if empty:
        warnings.append(
            Remark(f"Files that are empty: {len(empty)}.", f"They are: {', '.join(empty)}.")
        )
    logs = [origin.page for origin in origins if origin.page.by_screen]
    if len(logs) > 1:
        written = {heading(name) for page in logs for name in page.header}
        for page in logs:
            page.excused = written
    return origins


def _sheets(
    path: Path,
    mapping: Mapping,
    headings: Collection[str],
    fits: Callable[[Origin], bool],
    warnings: list[str],
) -> list[Origin]:
    hidden: list[str] = []
    grids = workbook.sheet_grids(path, hidden)
    if not grids:
        raise BaserateError(f"{path} is empty.")
    pages = {title: Page(grid, headings, mapping.header_rows) for title, grid in grids.items()}
    chosen = list(pages)
    if mapping.sheet and mapping.sheet != (EVERY_SHEET,):
        titles = {cell_values.folded(title): title for title in pages}
        for title in mapping.sheet:
            if cell_values.folded(title) not in titles:
                raise BaserateError(
                    f"{path} has no visible sheet '{title}' with data. {suggest(title, pages)}"
                )
        chosen = list(dict.fromkeys(titles[cell_values.folded(title)] for title in mapping.sheet))
    elif not mapping.sheet and len(pages) > 1:
        chosen = [title for title, page in pages.items() if fits(Origin(page, path, title))]
        if len(chosen) != 1:
            raise BaserateError(
                f"{path} has several sheets ({cell_values.listed(pages, 20)}), and "
                f"{'more than one' if chosen else 'none'} has the columns needed. Name each that "
                f'is to be read with --sheet NAME, or all with --sheet "{EVERY_SHEET}".'
            )
    others = [title for title in pages if title not in chosen]
    if others := others + [f"{title} (hidden)" for title in hidden]:
        warnings.append(
            Remark(
                f"Sheets of a workbook that were not read: {len(others)}.",
                f"Of {path.name}, only {cell_values.listed(map(repr, chosen))} was read, and not: "
                f"{', '.join(others)}.",
            )
        )
    return [Origin(pages[t], path, t if len(chosen) > 1 else path.stem) for t in chosen]


def from_file_name(origin: Origin, mapping: Mapping) -> dict[str, str]:
    """The parts of a name such as `p07_frequency_2024`, by a pattern like `{participant}_*`."""
    if not (pattern := mapping.file_name):
        return {}
    pieces = [
        "[^/]*" if piece == "*" else "([^/]+?)" if wild % 2 else re.escape(piece)
        for wild, piece in enumerate(WILDCARD.split(pattern))
    ]
    folders = origin.path.absolute().parent.parts if origin.path else ()
    name = "/".join([*folders, origin.name][-pattern.count("/") - 1 :])
    for text in (name, name + (origin.path.suffix if origin.path else "")):
        if match := re.fullmatch("".join(pieces), text, re.IGNORECASE):
            return dict(zip(mapping.name_fields, match.groups(), strict=True))
    raise BaserateError(
        f"{origin.page.grid.name}: '{name}' does not fit the mapping's file_name, '{pattern}'."
    )
