"""Tables as the sheets of a workbook. Cells are typed, so any locale's Excel reads them alike."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from baserate.support.errors import BaserateError
from baserate.support.progress import progress

MAX_ROWS = 1_048_575  # the most that an Excel sheet holds below its header
_WIDEST = 60  # characters


def write_workbook(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    for name, table in tables.items():
        if len(table) > MAX_ROWS:
            raise BaserateError(
                f"The {name} have {len(table):,} rows, and a sheet holds {MAX_ROWS:,}. "
                "Use --format csv."
            )
    try:
        with Workbook(path, {"constant_memory": True}) as book:
            for name, table in tables.items():
                _write_sheet(book, name, table)
    except FileCreateError as error:
        raise error.args[0] from None


def _write_sheet(book: Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    writers = []
    for index, (heading, column) in enumerate(table.items()):
        # Never the general `write`, which makes a formula of =1+1 and a link of an address.
        by_kind = {"b": sheet.write_boolean, "i": sheet.write_number, "f": sheet.write_number}
        writers.append(by_kind.get(column.dtype.kind, sheet.write_string))
        is_text = column.dtype.kind not in by_kind
        longest = column.head(200).str.len().max() if is_text else 8
        # A text column stays text when a cell in it is edited, too.
        width = min(max(len(heading) + 2, longest), _WIDEST) + 2
        sheet.set_column(index, index, width, text if is_text else None)
        sheet.write_string(0, index, heading, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(writers) - 1)
    cells = [
        column.astype(object).where(column.notna(), "").tolist() for _, column in table.items()
    ]
    rows = progress(zip(*cells, strict=True), len(table), f"Writing {name}")
    for number, row in enumerate(rows, 1):
        for index, value in enumerate(row):
            if value != "":
                writers[index](number, index, value)
