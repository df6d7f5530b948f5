"""Names the people and the conditions that are in the input but would be in no result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from baserate.analysis.dataset import DroppedPeople
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cell_values import listed
from baserate.analysis.readers.tables.cells.programs import NOT_RESPONDENTS
from baserate.analysis.readers.tables.cells.raw_table import NoSuchColumn, Rows, Texts
from baserate.analysis.readers.tables.columns import factors, participant_ids
from baserate.analysis.readers.tables.columns.mapped_table import MappedTable, finder, joined
from baserate.analysis.readers.tables.columns.summary_rows import SUMMARY
from baserate.support.remark import Remark

_NOBODY = {"header", "above the header", "empty", SUMMARY, *NOT_RESPONDENTS}


@dataclass
class LeftOut:
    """What became of the rows of each ID and each condition, over all pages. "" is used."""

    _people: dict[str, set[str]] = field(default_factory=dict)
    _conditions: dict[str, set[str]] = field(default_factory=dict)

    def add(self, mapped: MappedTable, file_name: str) -> None:
        table = mapped.table
        rows = Rows(
            table, np.flatnonzero([outcome not in _NOBODY for outcome in table.row_outcomes])
        )
        conditions = _conditions(rows, mapped)
        for row_outcomes, names in (
            (self._conditions, conditions),
            (self._people, _people(rows, mapped, conditions, file_name)),
        ):
            for name, outcome in dict.fromkeys(
                zip(names, table.row_outcomes[rows.index], strict=True)
            ):
                if name:
                    row_outcomes.setdefault(name, set()).add(outcome)

    def warnings(self) -> Iterator[Remark]:
        for remark, what, outcomes in (
            (DroppedPeople, "People in the input that are in no result", self._people),
            (Remark, "Conditions in the input that are in no result", self._conditions),
        ):
            lost = {name: min(reasons) for name, reasons in outcomes.items() if "" not in reasons}
            # What follows the colon in a reason quotes the user's data, so it is private.
            for reason, n in Counter(lost.values()).items():
                names = listed(name for name in lost if lost[name] == reason)
                why, _, rule = reason.partition(": ")
                yield remark(
                    f"{what}, because all their rows were left out ({why}): {n}.",
                    f"They are: {names}{f' ({rule})' if rule else ''}.",
                )


def _texts(rows: Rows, mapped: MappedTable, names: tuple[str, ...]) -> list[Texts]:
    """As written, since a row that is left out may hold what the mapping does not cover."""

    def read(text: str) -> str:
        return (
            ""
            if mapped.table.is_screen_log and mapped.is_nothing(text)
            else cell_values.level(text)
        )

    def column(name: str) -> Texts:
        return rows.given_once(lambda own: own.each(own.column(name), read, name))

    try:
        return list(map(column, names))
    except NoSuchColumn:  # such as `format{n}`
        return []


def _conditions(rows: Rows, mapped: MappedTable) -> Texts:
    spec = mapped.spec("condition")
    parts = _texts(rows, mapped, spec) if isinstance(spec, tuple) else []
    names = joined(parts, ", ") if parts else rows.all_of(mapped.constants.get("condition", ""))
    find = finder(mapped.mapping.labels.get("condition", {}))
    return rows.each(names, lambda name: find(name) or name, "condition")


def _people(rows: Rows, mapped: MappedTable, conditions: Texts, file_name: str) -> Texts:
    table = mapped.table
    if names := participant_ids.id_columns(mapped):
        who = joined(_texts(rows, mapped, names) or [rows.all_of("")], ", ")
    elif "participant" in mapped.constants or mapped.mapping.ids == "file" or table.is_screen_log:
        who = rows.all_of(mapped.constants.get("participant", file_name))
    elif mapped.mapping.ids == "row" or mapped.mapping.kind == "answers":
        return participant_ids.from_rows(rows, f"{file_name} ")
    else:
        return rows.all_of("")
    levels = []
    for name in () if table.is_screen_log else mapped.mapping.between:
        if factors.names_condition(mapped, name):
            levels.append(conditions)
        elif factors.names_file(table, name):
            levels.append(rows.all_of(file_name))
        else:
            levels += _texts(rows, mapped, (name,))
    return np.where(who == "", "", joined([who, *levels], " in "))
