"""From pages to rows of text under our own column names. No other column is carried on."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import pandas as pd

from baserate.analysis.dataset import RATES
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cells.page import NoSuchColumn, Page, Rows
from baserate.analysis.readers.tables.cells.programs import OTHER_SCREEN
from baserate.analysis.readers.tables.cells.sources import Origin, from_file_name
from baserate.analysis.readers.tables.columns import (
    answer_layouts,
    missing_columns,
    participant_ids,
    selection,
    trial_layouts,
)
from baserate.analysis.readers.tables.columns.mapping import ROLES, Mapping
from baserate.analysis.readers.tables.columns.roles import Roles
from baserate.analysis.readers.tables.columns.summary_rows import without_summaries
from baserate.analysis.readers.tables.remarks import Remarks, doubts_about, notes_on
from baserate.analysis.readers.tables.tidy import factors
from baserate.analysis.readers.tables.tidy.factors import Declared
from baserate.analysis.readers.tables.tidy.left_out import LeftOut
from baserate.experiments.storage.journal import Mode
from baserate.stimuli.study import Study
from baserate.support.errors import BaserateError
from baserate.support.remark import Remark

Kind = Literal["answers", "trials", "session"]
Columns = dict[str, np.ndarray]

_SESSION = ["participant", *RATES, "answer", "phase", "symptoms", "response", "screen"]
# Our own tables of results say who counted. Elsewhere these names may mean anything.
_RESULTS = ["status", "included", "study", "mode"]
_OF_ANSWERS = ["correction", "confidence", "seen_before"]
_OF_SCREENS = ["task", "attempt", "screen", "item", "interrupted", "lost_focus"]
_OUR_OWN = [*_RESULTS, "version", *_OF_SCREENS, *_OF_ANSWERS]
_BLANK = "no answer, and no sign that a problem was shown"
HEADINGS = [*ROLES, *_OUR_OWN]


@dataclass
class Namer:
    """Reads page after page with one mapping, and gathers what is to be said about them all."""

    mapping: Mapping
    study: Study | None
    alone: bool  # there is only one page
    declared: Declared = field(default_factory=Declared)
    _left_out: LeftOut = field(default_factory=LeftOut)
    _notes: Remarks = field(default_factory=Remarks)
    _warnings: Remarks = field(default_factory=Remarks)
    _met: set[tuple[str, str]] = field(default_factory=set)

    def fits(self, origin: Origin) -> bool:
        """Whether a page has the columns to be read."""
        try:
            roles = self._roles(origin)
            self._find_columns(roles, self._kind(roles))
        except NoSuchColumn:
            return False
        return True

    def read(self, origin: Origin) -> Columns:
        """Those of `HEADINGS` that the page has, with the origin of each row."""
        page = origin.page
        roles = self._roles(origin)
        kind = self._kind(roles)
        ours = kind == "session" or _is_our_own(page)
        page.check_widths()
        try:
            rows = selection.chosen_rows(page, self.mapping, self._met)
            rows = selection.without_phantom(rows, roles, kind)
            if not (ours or page.program):
                selection.refuse_units(rows, self.mapping)
            if kind == "answers" and not (page.by_screen or ours):
                self._find_columns(roles, kind)
                selection.refuse_question_text(rows, roles)
                rows = without_summaries(rows, roles)
            found = self._responses(origin, rows, roles, kind)
        except NoSuchColumn as error:
            raise missing_columns.missing_column(page, str(error)) from None
        used = Rows(page, found.pop("row"))
        if kind == "answers" and self.study:
            answer_layouts.refuse_unread_rates(roles, self.study)
        found |= self._same_person(origin, used, roles, found, ours=ours)
        if not ours:
            self._left_out.add(roles, origin.short_name)
            for doubt in selection.refuse_mixed_modes(used, self.mapping):
                self._warnings.add(origin, doubt)
        unit = self.mapping.time_unit or ("ms" if page.program == "jsPsych" else "s")
        if unit == "ms" and kind != "session":
            read = (
                cell_values.in_milliseconds if page.by_screen else cell_values.in_typed_milliseconds
            )
            found["rt"] = used.each(found["rt"], read, roles.name("rt"))
        for note in notes_on(used, is_session=kind == "session"):
            self._notes.add(origin, note)
        for doubt in doubts_about(used):
            self._warnings.add(origin, doubt)
        headings = {name: name for name in HEADINGS if page.has(name)}
        headings |= {role: roles.name(role) for role, spec in self.mapping.columns.items() if spec}
        return found | {
            "headings": np.full(len(used), headings, dtype=object),
            "source": used.all_of(page.grid.name),
            "counted_in": used.all_of(page.grid.counted_in),
            "line": page.grid.lines[used.index],
        }

    def notes(self) -> list[str]:
        return [*self._notes.sentences()]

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

    def _same_person(
        self, origin: Origin, used: Rows, roles: Roles, found: Columns, *, ours: bool
    ) -> Columns:
        """What `identity` needs. Rows that share an ID and a `record` are surely one person."""
        page, in_column = origin.page, bool(participant_ids.id_columns(roles))
        self.declared = self.declared.updated(roles)
        own_ids = found["participant"]
        columns = {"ours": np.full(len(used), ours), "id_in_column": np.full(len(used), in_column)}
        if ours:  # the answers and the trials of one report
            folder = origin.path.parent if origin.path else ""
            return columns | {"record": used.all_of(f"our tables in {folder}")}
        for doubt in participant_ids.second_ids(used, roles, own_ids):
            self._warnings.add(origin, doubt)
        if len(set(own_ids)) == 1 and (page.by_screen or not in_column):
            return columns | {"record": used.all_of(page.grid.name)}
        # The answers in one row of a wide table.
        lines = pd.Series(page.grid.lines[used.index]).astype(str).to_numpy(object)
        columns["record"] = used.all_of(page.grid.name + " ") + lines
        return columns | factors.undeclared_levels(used, roles, found)

    def _roles(self, origin: Origin) -> Roles:
        origin.page.fields = from_file_name(origin, self.mapping)
        return Roles(origin.page, self.mapping)

    def _kind(self, roles: Roles) -> Kind:
        page = roles.page
        if all(map(page.has, _SESSION)):
            return "session"
        lacking: dict[Literal["answers", "trials"], list[str]] = {}
        if self.mapping.kind != "trials":
            lacking["answers"] = answer_layouts.lacking(roles, rates_known=bool(self.study))
        if self.mapping.kind != "answers":
            lacking["trials"] = trial_layouts.lacking(roles)
        whole = [kind for kind in lacking if not lacking[kind]]
        if len(whole) > 1 and not page.has("prior"):
            return "trials"
        if len(whole) > 1:
            raise BaserateError(
                f"{page.place(page.at)}: these are the columns of both an answers table and a "
                "trials table. Choose with --column answer=answer or --column response=response."
            )
        if whole:
            return whole[0]
        kind = self.mapping.kind or missing_columns.likelier_kind(page)
        raise missing_columns.missing_roles(page, kind, lacking[kind])

    def _find_columns(self, roles: Roles, kind: Kind) -> None:
        """Reading no rows marks the columns that are needed, or raises for one that is absent."""
        self._cells(Rows(roles.page, np.arange(0)), roles, kind, np.zeros(0, dtype=bool))

    def _cells(self, rows: Rows, roles: Roles, kind: Kind, unfinished: np.ndarray) -> Columns:
        """In the layout of a session's CSV, where `screen` says what a row is."""
        if kind == "session":
            found: Columns = {name: rows.column(name) for name in HEADINGS if rows.page.has(name)}
            screens = rows.each(found["screen"], cell_values.folded, "screen")
            screens[screens == "watch"] = "trial"
            return found | {"screen": screens, "row": rows.index}
        if kind == "trials":
            found = trial_layouts.trial_cells(rows, roles)
        else:
            found = answer_layouts.answer_cells(rows, roles, unfinished)
        used = Rows(rows.page, found["row"])
        if _is_our_own(rows.page):
            found |= {n: used.column(n) for n in [*_RESULTS, *_OF_ANSWERS] if rows.page.has(n)}
        return found | {"screen": used.all_of(kind.removesuffix("s"))}

    def _responses(self, origin: Origin, rows: Rows, roles: Roles, kind: Kind) -> Columns:
        page = rows.page
        unfinished = selection.unfinished(rows)
        found = self._cells(rows, roles, kind, unfinished)
        found |= factors.declared_levels(Rows(page, found["row"]), roles)
        if kind == "session":
            return found
        idle = (page.fates[rows.index] == "") & ~np.isin(rows.index, found["row"])
        rows.leave_out(idle, OTHER_SCREEN if page.by_screen else _BLANK)
        rows.leave_out(idle & unfinished, "unfinished in Qualtrics, with no answer")
        found["participant"] = self._ids(origin, roles, found)
        if unfinished.any():
            broke_off = np.isin(found["row"], rows.index[unfinished])
            found["status"] = np.where(broke_off, "incomplete", "").astype(object)
            # Someone who broke off and started again counts once, by the finished response.
            apart = [name for name in found if name.startswith((factors.BETWEEN, factors.WITHIN))]
            apart += ["condition"] if self.mapping.between or self.mapping.within else []
            who = pd.MultiIndex.from_arrays([found[name] for name in ("participant", *apart)])
            again = broke_off & (who.isin(who[~broke_off]) | (found["participant"] == ""))
            page.fates[found["row"][again]] = "unfinished in Qualtrics, and no ID of its own"
            found = {name: values[~again] for name, values in found.items()}
        return found

    def _ids(self, origin: Origin, roles: Roles, found: Columns) -> np.ndarray:
        used = Rows(origin.page, found["row"])
        if names := participant_ids.id_columns(roles):
            return roles.texts(used, "participant", names)
        if "participant" in roles.constants or not len(used):
            return used.all_of(roles.constants.get("participant", ""))
        wide = "answer" in found and answer_layouts.is_wide(roles)
        way = participant_ids.way_without_column(used, roles, found, wide=wide, alone=self.alone)
        said = self._notes if self.mapping.ids else self._warnings
        said.add(origin, Remark(f"With no column of IDs, each {way} was taken as one participant."))
        if way == "file":
            return used.all_of(origin.name)
        return participant_ids.from_rows(used, "" if self.alone else f"{origin.name} ")


def _is_our_own(page: Page) -> bool:
    if any(page.count(name) != 1 for name in _RESULTS):
        return False
    modes = pd.unique(page.grid.cells[page.rows.index, page.position("mode")])
    return set(map(cell_values.folded, modes)) <= set(get_args(Mode))
