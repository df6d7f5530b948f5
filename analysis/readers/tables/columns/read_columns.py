"""From pages to rows of text under our own column names. No other column is carried on."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import pandas as pd

from baserate.analysis.dataset import RATES
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cells.programs import OTHER_SCREEN
from baserate.analysis.readers.tables.cells.raw_table import (
    Columns,
    Mask,
    NoSuchColumn,
    RawTable,
    Rows,
    Texts,
)
from baserate.analysis.readers.tables.columns import (
    answer_layouts,
    factors,
    missing_columns,
    participant_ids,
    selection,
    trial_layouts,
)
from baserate.analysis.readers.tables.columns.factors import Declared
from baserate.analysis.readers.tables.columns.file_remarks import Remarks, doubts_about, notes_on
from baserate.analysis.readers.tables.columns.left_out import LeftOut
from baserate.analysis.readers.tables.columns.mapped_table import MappedTable
from baserate.analysis.readers.tables.columns.summary_rows import without_summaries
from baserate.analysis.readers.tables.mapping import ROLES, Mapping
from baserate.experiments.storage.journal import Mode
from baserate.stimuli.study import Study
from baserate.support.errors import BaserateError
from baserate.support.remark import Remark

Kind = Literal["answers", "trials", "session"]

_SESSION = ["participant", *RATES, "answer", "phase", "symptoms", "response", "screen"]
# Our own tables of results say who counted. Elsewhere these names may mean anything.
_RESULTS = ["status", "included", "study", "mode"]
_OF_ANSWERS = ["correction", "confidence", "seen_before"]
_OF_SCREENS = ["task", "attempt", "screen", "item", "interrupted", "lost_focus"]
_OUR_OWN = [*_RESULTS, "version", *_OF_SCREENS, *_OF_ANSWERS]
_BLANK = "no answer, and no sign that a problem was shown"
HEADINGS = [*ROLES, *_OUR_OWN]


@dataclass(frozen=True)
class StandardRows:
    """The responses of all tables, still as text, and what is to be reported about them."""

    rows: pd.DataFrame
    tables: list[RawTable]
    declared: Declared
    notes: list[str]
    warnings: list[str]


def read_columns(tables: list[RawTable], mapping: Mapping, study: Study | None) -> StandardRows:
    """Read every table with the one mapping, and join their rows."""
    reader = _Reader(mapping, study, only_table=len(tables) == 1)
    rows = _joined([reader.read(table) for table in tables])
    if rows.empty:
        raise _nothing_left(tables)
    return StandardRows(rows, tables, reader.declared, reader.notes(), reader.warnings())


def has_needed_columns(table: RawTable, mapping: Mapping, study: Study | None) -> bool:
    """Whether a table could be read. This picks the sheet with the data out of a workbook."""
    try:
        mapped = MappedTable(table, mapping)
        _find_columns(mapped, _kind(mapped, study))
    except NoSuchColumn:
        return False
    return True


@dataclass
class _Reader:
    """Reads one table after another, and collects the notes and warnings about all of them."""

    mapping: Mapping
    study: Study | None
    only_table: bool
    declared: Declared = field(default_factory=Declared)
    _left_out: LeftOut = field(default_factory=LeftOut)
    _notes: Remarks = field(default_factory=Remarks)
    _warnings: Remarks = field(default_factory=Remarks)
    _met: set[tuple[str, str]] = field(default_factory=set)  # values of `keep` and `drop`

    def read(self, table: RawTable) -> Columns:
        """Those of `HEADINGS` that the page has, with the origin of each row."""
        mapped = MappedTable(table, self.mapping)
        kind = _kind(mapped, self.study)
        ours = kind == "session" or _is_our_own(table)
        table.check_widths()
        try:
            rows = selection.chosen_rows(table, self.mapping, self._met)
            rows = selection.without_phantom(rows, mapped, kind)
            if not (ours or table.program):
                selection.refuse_units(rows, self.mapping)
            if kind == "answers" and not (table.is_screen_log or ours):
                _find_columns(mapped, kind)
                selection.refuse_question_text(rows, mapped)
                rows = without_summaries(rows, mapped)
            found = self._responses(rows, mapped, kind)
        except NoSuchColumn as error:
            raise missing_columns.missing_column(table, str(error)) from None
        used = Rows(table, found.pop("row"))
        if kind == "answers" and self.study:
            answer_layouts.refuse_unread_rates(mapped, self.study)
        found |= self._identifying_columns(used, mapped, found, ours=ours)
        if not ours:
            self._left_out.add(mapped, table.short_name)
            for doubt in selection.refuse_mixed_modes(used, self.mapping):
                self._warnings.add(table, doubt)
        unit = self.mapping.time_unit or ("ms" if table.program == "jsPsych" else "s")
        if unit == "ms" and kind != "session":
            read = (
                cell_values.in_milliseconds
                if table.is_screen_log
                else cell_values.in_typed_milliseconds
            )
            found["rt"] = used.each(found["rt"], read, mapped.name("rt"))
        for note in notes_on(used, is_session=kind == "session"):
            self._notes.add(table, note)
        for doubt in doubts_about(used):
            self._warnings.add(table, doubt)
        headings = {name: name for name in HEADINGS if table.has(name)}
        headings |= {role: mapped.name(role) for role, spec in self.mapping.columns.items() if spec}
        return found | {
            "headings": np.full(len(used), headings, dtype=object),
            "source": used.all_of(table.grid.name),
            "counted_in": used.all_of(table.grid.counted_in),
            "line": table.grid.lines[used.index],
        }

    def notes(self) -> list[str]:
        notes: list[str] = [*self._notes.sentences()]
        if self.mapping.missing:
            codes = cell_values.listed(self.mapping.missing)
            notes.append(Remark("Some codes were read as no response.", f"They are: {codes}."))
        return notes

    def warnings(self) -> list[str]:
        said = [*self.mapping.keep.items(), *self.mapping.drop.items()]
        return [
            *self._warnings.sentences(),
            *self._left_out.warnings(),
            *(
                Remark(
                    "A value by which rows were to be kept or dropped is in no row.",
                    f"Check the spelling of {cell_values.shown(value)} in the column '{name}'.",
                )
                for name, values in said
                for value in values
                if (name, value) not in self._met
            ),
        ]

    def _identifying_columns(
        self, used: Rows, mapped: MappedTable, found: Columns, *, ours: bool
    ) -> Columns:
        """What `identity` needs. Rows that share an ID and a `record` are surely one person."""
        table, in_column = used.table, bool(participant_ids.id_columns(mapped))
        self.declared = self.declared.updated(mapped)
        own_ids = found["participant"]
        columns = {"ours": np.full(len(used), ours), "id_in_column": np.full(len(used), in_column)}
        if ours:  # the answers and the trials of one report
            folder = table.path.parent if table.path else ""
            return columns | {"record": used.all_of(f"our tables in {folder}")}
        for doubt in participant_ids.second_ids(used, mapped, own_ids):
            self._warnings.add(table, doubt)
        if len(set(own_ids)) == 1 and (table.is_screen_log or not in_column):
            return columns | {"record": used.all_of(table.grid.name)}
        # The answers in one row of a wide table.
        lines = pd.Series(table.grid.lines[used.index]).astype(str).to_numpy(object)
        columns["record"] = used.all_of(table.grid.name + " ") + lines
        return columns | factors.undeclared_levels(used, mapped, found)

    def _responses(self, rows: Rows, mapped: MappedTable, kind: Kind) -> Columns:
        table = rows.table
        unfinished = selection.unfinished(rows)
        found = _cells(rows, mapped, kind, unfinished)
        found |= factors.declared_levels(Rows(table, found["row"]), mapped)
        if kind == "session":
            return found
        idle = (table.row_outcomes[rows.index] == "") & ~np.isin(rows.index, found["row"])
        rows.leave_out(idle, OTHER_SCREEN if table.is_screen_log else _BLANK)
        rows.leave_out(idle & unfinished, "unfinished in Qualtrics, with no answer")
        found["participant"] = self._ids(mapped, found)
        if unfinished.any():
            found = selection.without_restarts(found, mapped, rows.index[unfinished])
        return found

    def _ids(self, mapped: MappedTable, found: Columns) -> Texts:
        table = mapped.table
        used = Rows(table, found["row"])
        if names := participant_ids.id_columns(mapped):
            return mapped.texts(used, "participant", names)
        if "participant" in mapped.constants or not len(used):
            return used.all_of(mapped.constants.get("participant", ""))
        wide = "answer" in found and answer_layouts.is_wide(mapped)
        way = participant_ids.way_without_column(
            used, mapped, found, wide=wide, alone=self.only_table
        )
        said = self._notes if self.mapping.ids else self._warnings
        said.add(table, Remark(f"With no column of IDs, each {way} was taken as one participant."))
        if way == "file":
            return used.all_of(table.stem)
        return participant_ids.from_rows(used, "" if self.only_table else f"{table.stem} ")


def _kind(mapped: MappedTable, study: Study | None) -> Kind:
    table = mapped.table
    if all(map(table.has, _SESSION)):
        return "session"
    lacking: dict[Literal["answers", "trials"], list[str]] = {}
    if mapped.mapping.kind != "trials":
        lacking["answers"] = answer_layouts.lacking(mapped, rates_known=bool(study))
    if mapped.mapping.kind != "answers":
        lacking["trials"] = trial_layouts.lacking(mapped)
    whole = [kind for kind in lacking if not lacking[kind]]
    if len(whole) > 1 and not table.has("prior"):
        return "trials"
    if len(whole) > 1:
        raise BaserateError(
            f"{table.header_place}: these are the columns of both an answers table and a "
            "trials table. Choose with --column answer=answer or --column response=response."
        )
    if whole:
        return whole[0]
    kind = mapped.mapping.kind or missing_columns.likelier_kind(table)
    raise missing_columns.missing_roles(table, kind, lacking[kind])


def _find_columns(mapped: MappedTable, kind: Kind) -> None:
    """Reading no rows marks the columns that are needed, or raises for one that is absent."""
    _cells(Rows(mapped.table, np.arange(0)), mapped, kind, np.zeros(0, dtype=bool))


def _cells(rows: Rows, mapped: MappedTable, kind: Kind, unfinished: Mask) -> Columns:
    """In the layout of a session's CSV, where `screen` says what a row is."""
    if kind == "session":
        found: Columns = {name: rows.column(name) for name in HEADINGS if rows.table.has(name)}
        screens = rows.each(found["screen"], cell_values.folded, "screen")
        screens[screens == "watch"] = "trial"
        return found | {"screen": screens, "row": rows.index}
    if kind == "trials":
        found = trial_layouts.trial_cells(rows, mapped)
    else:
        found = answer_layouts.answer_cells(rows, mapped, unfinished)
    used = Rows(rows.table, found["row"])
    if _is_our_own(rows.table):
        found |= {n: used.column(n) for n in [*_RESULTS, *_OF_ANSWERS] if rows.table.has(n)}
    return found | {"screen": used.all_of(kind.removesuffix("s"))}


def _is_our_own(table: RawTable) -> bool:
    if any(table.count(name) != 1 for name in _RESULTS):
        return False
    modes = pd.unique(table.grid.cells[table.rows.index, table.position("mode")])
    return set(map(cell_values.folded, modes)) <= set(get_args(Mode))


def _joined(tables: list[Columns]) -> pd.DataFrame:
    blank = np.array([""], dtype=object).repeat(max(len(table["line"]) for table in tables))

    def column(name: str) -> pd.Series:
        parts = [table.get(name, blank[: len(table["line"])]) for table in tables]
        kind = {"line": int, "ours": bool, "id_in_column": bool}.get(name, object)
        return pd.Series(np.concatenate(parts), dtype=kind, copy=False)

    names = dict.fromkeys([*HEADINGS, "own_rates", *(name for table in tables for name in table)])
    return pd.DataFrame({name: column(name) for name in names}, copy=False)


def _nothing_left(tables: list[RawTable]) -> BaserateError:
    row_outcomes = Counter(outcome for table in tables for outcome in table.row_outcomes)
    name = tables[0].grid.name + (f" and {len(tables) - 1} more" if tables[1:] else "")
    if row_outcomes.keys() <= {"header", "above the header", "empty"}:
        return BaserateError(f"{name}: there are no rows below the header.")
    counts = "; ".join(f"{reason} ({n})" for reason, n in row_outcomes.most_common())
    return BaserateError(f"{name}: every row was left out: {counts}.")
