"""The columns that say whether two rows with one ID are one person: `--between` and `--within`.

This reads their levels from a page. `identity.py` then applies them to the rows of all pages.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from baserate.analysis.dataset import RATES
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cell_values import shown
from baserate.analysis.readers.tables.cells.grid import plain
from baserate.analysis.readers.tables.cells.raw_table import (
    NoSuchColumn,
    RawTable,
    Rows,
    Texts,
    heading,
)
from baserate.analysis.readers.tables.columns.mapped_table import MappedTable, joined
from baserate.support.errors import BaserateError, suggest

CONDITION = "condition"
# The file or sheet that a row is in. The second name is for tables with a column of the first.
FILE_NAMES = ("file", "files")
# Prefixes of the columns that are carried on, before the table's own name for each.
BETWEEN, WITHIN, UNDECLARED = "between:", "within:", "undeclared:"

# A guess by these names leads only to a question, never to a result.
PERSON_COLUMN = re.compile(
    r"(participant|subject|subj|ppt|worker|prolificp?|mturk|respondent|person|proband)"
    r"(id|nr|no|num|number|code)?"
)
_GROUPING_COLUMN = re.compile(
    r"(session|sitzung|sesi[oó]n|lab|labor|laboratory|site|cent(re|er)|country|school|university"
    r"|wave|visit|day|study|exp|experiment|cohort|batch|group|grp|gruppe|grupo|cond|condition"
    r"|bedingung|treat|treatment|arm|format|age|sex|gender)(id|nr|no|num|number|code|name)?"
)


@dataclass(frozen=True)
class Declared:
    """What was said of the condition, which may be named by its role or by its columns."""

    between: bool = False
    within: bool = False
    parts: tuple[str, ...] = ()  # the columns that are joined to give it, if there are several
    file_name: str = FILE_NAMES[0]  # what to call a row's file in an option

    def updated(self, mapped: MappedTable) -> "Declared":
        """With what one more page shows."""
        mapping, parts = mapped.mapping, condition_parts(mapped)
        between = any(names_condition(mapped, name) for name in mapping.between)
        within = any(names_condition(mapped, n) or heading(n) in parts for n in mapping.within)
        if between and within:
            raise BaserateError(
                "The condition is declared both --between and --within people, once by the name "
                "of its column. Keep one."
            )
        return Declared(
            self.between or between,
            self.within or within,
            self.parts or tuple(name for name in mapped.table.header if heading(name) in parts),
            FILE_NAMES[1] if mapped.table.has(FILE_NAMES[0]) else self.file_name,
        )


def names_file(table: RawTable, name: str) -> bool:
    return (
        name.lower() in FILE_NAMES and not table.has(name) and name.lower() not in table.name_fields
    )


def names_condition(mapped: MappedTable, name: str) -> bool:
    """Whether it is `condition`, or the one column that gives the condition."""
    return heading(name) == CONDITION or [heading(name)] == [*map(heading, _of_condition(mapped))]


def condition_parts(mapped: MappedTable) -> set[str]:
    """The headings of the columns that are joined to give the condition, if there are several."""
    names = _of_condition(mapped)
    return set(map(heading, names)) if len(names) > 1 else set()


def _of_condition(mapped: MappedTable) -> tuple[str, ...]:
    spec = mapped.spec(CONDITION)
    return spec if isinstance(spec, tuple) else ()


def declared_levels(used: Rows, mapped: MappedTable) -> dict[str, Texts]:
    """Each row's level of every declared column, but for the condition, which is known later."""
    mapping, found = mapped.mapping, {}
    for prefix, names in ((BETWEEN, mapping.between), (WITHIN, mapping.within)):
        for name in names:
            if names_file(used.table, name):
                found[prefix + FILE_NAMES[0]] = used.all_of(used.table.grid.name)
            elif not names_condition(mapped, name):
                found[prefix + name] = levels = _levels(used, name, prefix.rstrip(":"))
                cause = f"it is empty, but --{prefix[:-1]} needs it. Fill it in, or leave such "
                used.refuse(levels == "", name, cause + f'rows out with --drop "{name}=".')
    return found


def _levels(used: Rows, name: str, option: str) -> Texts:
    table = used.table
    if name.lower() in table.name_fields:
        return used.all_of(table.name_fields[name.lower()])
    try:
        return used.given_once(lambda rows: rows.each(rows.column(name), cell_values.level, name))
    except NoSuchColumn:
        known = [CONDITION, FILE_NAMES[0], *table.name_fields, *filter(None, table.header)]
        raise BaserateError(
            f"{table.header_place}: --{option} names the column {shown(name)}, which is "
            f"not here. {suggest(name, dict.fromkeys(known[:40]))}"
        ) from None


def undeclared_levels(used: Rows, mapped: MappedTable, found: dict[str, Texts]) -> dict[str, Texts]:
    """The same for each column that is not declared, but may tell two people with one ID apart."""
    table, mapping = used.table, mapped.mapping
    declared = set(map(heading, (*mapping.between, *mapping.within)))
    parts = condition_parts(mapped) if CONDITION not in declared else set()
    stacking = set(_stacking_columns(used, mapped, found))
    levels = {}
    for position, name in enumerate(table.header):
        key = plain(name)
        named = _GROUPING_COLUMN.fullmatch(key) or PERSON_COLUMN.fullmatch(key)
        doubtful = position in stacking or (named and position not in table.read)
        if (doubtful or heading(name) in parts) and heading(name) not in declared:
            texts = table.grid.cells[used.index, position]
            own = name if table.count(name) == 1 else f"{name}#{table.nth(position)}"
            if heading(own) not in declared:
                levels[UNDECLARED + own] = used.each(texts, _comparable, name)
    return levels


def _comparable(text: str) -> str:
    return "" if cell_values.is_missing(text) else cell_values.code(text)


def _stacking_columns(used: Rows, mapped: MappedTable, found: dict[str, Texts]) -> Iterator[int]:
    """Columns that mark whole tables set under each other, in which the IDs start again."""
    table, who = used.table, pd.factorize(found["participant"])[0]
    if not len(who) or is_in_runs(who):
        return

    def codes(*names: str) -> NDArray[np.intp]:
        return np.asarray(pd.factorize(joined([found[name] for name in names], ","))[0])

    steps = [codes(role) for role in ("trial", "block", "phase") if role in found]
    problems = [codes("problem"), codes(*RATES)] if "problem" in found else []
    naming = [name for role in ("problem", *RATES) for name in mapped.spec(role) if problems]
    read = table.read - {table.position(name) for name in naming}
    for position in (at for at, name in enumerate(table.header) if name and at not in read):
        level = pd.factorize(table.grid.cells[used.index, position])[0]
        pairs = pd.factorize(level * len(who) + who)[0]
        if not (level.max() and is_in_runs(level) and is_in_runs(pairs)):
            continue
        people_in_each = np.bincount(level[np.unique(pairs, return_index=True)[1]])
        # A table that is sorted by phase is stacked too, and so is one that is sorted by problem,
        # which has the same people under each.
        only_sorted = any(np.array_equal(level, step) for step in steps)
        if position in table.read or any(np.array_equal(level, own) for own in problems):
            only_sorted |= people_in_each.min() > who.max()
        if people_in_each.min() > 1 and not only_sorted:
            yield position


def is_in_runs(codes: NDArray[np.intp]) -> bool:
    """Whether equal values stand together. The codes number them in the order met."""
    return bool((np.diff(codes) >= 0).all())
