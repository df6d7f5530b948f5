"""Finds the participant ID of each row: in a column, in the file's name, or else the row's own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from baserate.analysis.dataset import RATES
from baserate.analysis.readers.tables.cell_values import quoted, shown
from baserate.analysis.readers.tables.cells.grid import plain
from baserate.analysis.readers.tables.cells.page import Rows, Texts
from baserate.analysis.readers.tables.columns import missing_columns
from baserate.analysis.readers.tables.columns.roles import Roles
from baserate.analysis.readers.tables.tidy.factors import PERSON_COLUMN
from baserate.support.errors import BaserateError
from baserate.support.remark import Remark


def id_columns(roles: Roles) -> tuple[str, ...]:
    if roles.mapping.ids or "participant" in roles.constants:
        return ()
    if not roles.given("participant") and roles.page.program == "Qualtrics":
        return ("ResponseId",) if roles.page.has("ResponseId") else ()
    return tuple(roles.spec("participant"))


def way_without_column(
    used: Rows, roles: Roles, found: dict[str, np.ndarray], *, wide: bool, alone: bool
) -> str:
    """`file` or `row`: what stands for a person in a page that has no column of IDs.

    It must be declared, unless a single table leaves nothing else possible.
    """
    page = roles.page
    if roles.mapping.ids:
        return roles.mapping.ids
    likely = [] if roles.given("participant") else missing_columns.candidates(page, "participant")
    if alone and not likely:
        if page.by_screen or "answer" not in found:
            return "file"
        problems = pd.DataFrame({name: found[name] for name in ("problem", *RATES)})
        one_row_each = wide or page.program == "Qualtrics" or len(problems.drop_duplicates()) == 1
        likely = _could_be_ids(used)
        numbered = not wide and (found["trial"] != "").any()
        if len(set(used.index)) == 1 or (one_row_each and not likely and not numbered):
            return "row"
    name = quoted(f"participant={likely[0] if len(likely) == 1 else 'COLUMN'}")
    perhaps = f" (perhaps {' or '.join(map(repr, likely[:4]))})" if likely else ""
    raise BaserateError(
        f"{page.place(page.at)}: no column is named 'participant'. If a column holds the IDs"
        f"{perhaps}, add --column {name}. If none does, add --ids file if each file is one "
        "person, or --ids row if each row is."
    )


def _could_be_ids(used: Rows) -> list[str]:
    """Unread columns whose values recur as IDs do: in adjacent rows, or mostly equally often."""
    page, index = used.page, np.unique(used.index)
    likely = []
    for position, name in enumerate(page.header):
        texts = page.grid.cells[index, position]
        codes, values = pd.factorize(texts[texts != ""])
        if name and position not in page.read and 1 < len(values) < len(codes):
            values_by_count = np.bincount(np.bincount(codes))
            if (np.diff(codes) >= 0).all() or 2 * values_by_count[2:].max() > len(values):
                likely.append(name)
    return likely


def second_ids(used: Rows, roles: Roles, own_ids: Texts) -> Iterator[Remark]:
    """A column such as `worker` may show that one person took part under several IDs."""
    page = used.page
    for position, name in enumerate(page.header):
        if position in page.read or not PERSON_COLUMN.fullmatch(plain(name)):
            continue
        pairs = pd.DataFrame({"id": own_ids, "other": page.grid.cells[used.index, position]})
        pairs = pairs[~used.test(pairs["other"].to_numpy(), roles.is_nothing)].drop_duplicates()
        again = pairs.index[pairs.duplicated("other")]
        if not len(again) or pairs["other"].nunique() == 1:
            continue
        if page.program == "Qualtrics" and not roles.given("participant"):
            raise BaserateError(
                f"{page.place(used.index[again[0]])}, column '{name}': an earlier response has "
                f"{shown(pairs['other'][again[0]])} too. If this column holds the IDs, add "
                f"--column {quoted(f'participant={name}')}. If each response is another "
                "person, add --column participant=ResponseId."
            )
        yield Remark(
            "Some IDs that were taken as different people agree in another column of IDs.",
            f"If '{name}' says who is who, add --column {quoted(f'participant={name}')}.",
        )


def from_rows(rows: Rows, prefix: str) -> Texts:
    grid = rows.page.grid
    return np.array([f"{prefix}row {line}" for line in grid.lines[rows.index]], dtype=object)
