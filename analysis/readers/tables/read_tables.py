"""Answers and trials tables, from files or DataFrames, as data sets.

Each source becomes a grid of text (`grid`, `workbook`), a page with a header (`page`), and then
rows under our column names (`columns`, by way of the `mapping`). The rows are joined and only then
read (`copies`, `people`, `tidy_answers`, `tidy_trials`), so checks span the files.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from baserate.analysis.dataset import ANSWER_COLUMNS, RATES, TRIAL_COLUMNS, Dataset
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cell_values import listed, place
from baserate.analysis.readers.tables.cells.sources import Origin, open_pages
from baserate.analysis.readers.tables.columns.mapping import Mapping
from baserate.analysis.readers.tables.columns.standard_columns import HEADINGS, Columns, Namer
from baserate.analysis.readers.tables.own_tables import (
    as_decided,
    journals_beside,
    own_study,
    with_current_versions,
    with_follow_ups,
)
from baserate.analysis.readers.tables.row_outcomes import ledger
from baserate.analysis.readers.tables.tidy.against_study import (
    check_cases,
    name_after_study,
    rates_from_study,
)
from baserate.analysis.readers.tables.tidy.answers import tidy_answers, unit_doubts, with_wholes
from baserate.analysis.readers.tables.tidy.copies import without_copies
from baserate.analysis.readers.tables.tidy.counterbalancing import refuse_mixed_training
from baserate.analysis.readers.tables.tidy.factors import Declared
from baserate.analysis.readers.tables.tidy.people import identify, participants
from baserate.analysis.readers.tables.tidy.trials import tidy_trials
from baserate.experiments.storage.journal import Mode
from baserate.stimuli.parse_probability import Unit
from baserate.stimuli.study import Study
from baserate.support.errors import BaserateError
from baserate.support.remark import Remark

_NUMBERS = dict.fromkeys([*RATES, "block", "rt", "confidence"], float)
# Median times in seconds beyond which milliseconds are far likelier.
_SLOWEST = {"answers": 1000, "trials": 100}


def read_tables(
    sources: Sequence[Path | pd.DataFrame],
    *,
    unit: Unit | None,
    study: Study | None,
    mapping: Mapping | None = None,
) -> list[Dataset]:
    """Join answers tables, trials tables and our own session CSVs.

    Our own files make a data set for each mode, study and version, and all others make one.
    A bare answer is in the unit of its row's `unit` cell, or else `unit`, or else the study's.
    """
    if not sources:
        raise BaserateError("There is no table to read.")
    mapping = mapping or Mapping()
    if unit and mapping.unit not in (None, unit):
        raise BaserateError(f"The unit is given as {unit}, but the mapping says {mapping.unit}.")
    unit = unit or mapping.unit
    warnings: list[str] = []
    namer = Namer(mapping, study, alone=False)
    origins = open_pages(sources, mapping, [*HEADINGS, *mapping.headings], namer.fits, warnings)
    namer.alone = len(origins) == 1
    rows = _joined([namer.read(origin) for origin in origins])
    if rows.empty:
        raise _nothing_left(origins)
    rows = without_copies(rows, origins, mapping, warnings)
    notes = namer.notes()
    warnings += namer.warnings()
    if mapping.missing:
        codes = listed(mapping.missing)
        notes.append(Remark("Some codes were read as no response.", f"They are: {codes}."))
    if study and unit and study.unit not in (None, unit):
        notes.append(
            Remark(f"The unit given ({unit}) was used in place of the study's ({study.unit}).")
        )
    if (mapping.between or mapping.within) and (rows["condition"] == "").all():
        warnings.append(
            Remark(
                "No column was named as the condition, so all rows are analysed as one.",
                "To compare the levels of a column, add --column condition=COLUMN.",
            )
        )

    rows["mode"] = _modes(rows)
    parts, aside = _split(with_current_versions(rows, study), study, warnings)
    # The rows that a file's reader left out are counted with the first data set that draws on it.
    owners = {name: i for i, (_, part) in [*enumerate(parts)][::-1] for name in {*part["source"]}}
    datasets = []
    within = tuple(dict.fromkeys([*mapping.within, *["condition"] * namer.declared.within]))
    for number, (name, part) in enumerate(parts):
        own = [origin for origin in origins if owners.get(origin.page.grid.name, 0) == number]
        drawn_on = {*part["source"].unique(), *(origin.page.grid.name for origin in own)}
        files = [origin.path for origin in origins if origin.page.grid.name in drawn_on]
        paths = tuple(dict.fromkeys(filter(None, files)))
        name = name or (paths[0].stem if len(paths) == len(sources) == 1 else "tables")
        dataset, taken = _dataset(
            name, part, namer.declared, unit, study, notes.copy(), warnings.copy()
        )
        if number == 0 and len(aside):
            taken = pd.concat([taken, aside])
        counted = ledger([origin.page for origin in own], taken)
        datasets.append(replace(dataset, sources=paths, rows=counted, within=within))
    return datasets


def _joined(tables: list[Columns]) -> pd.DataFrame:
    blank = np.array([""], dtype=object).repeat(max(len(table["line"]) for table in tables))

    def column(name: str) -> pd.Series:
        parts = [table.get(name, blank[: len(table["line"])]) for table in tables]
        kind = {"line": int, "ours": bool, "id_in_column": bool}.get(name, object)
        return pd.Series(np.concatenate(parts), dtype=kind, copy=False)

    names = dict.fromkeys([*HEADINGS, "own_rates", *(name for table in tables for name in table)])
    return pd.DataFrame({name: column(name) for name in names}, copy=False)


def _nothing_left(origins: list[Origin]) -> BaserateError:
    fates = Counter(fate for origin in origins for fate in origin.page.fates)
    name = origins[0].page.grid.name + (f" and {len(origins) - 1} more" if origins[1:] else "")
    if fates.keys() <= {"header", "above the header", "empty"}:
        return BaserateError(f"{name}: there are no rows below the header.")
    counts = "; ".join(f"{reason} ({n})" for reason, n in fates.most_common())
    return BaserateError(f"{name}: every row was left out: {counts}.")


def _modes(rows: pd.DataFrame) -> pd.Series:
    read = cell_values.one_of(get_args(Mode), "a mode")
    modes = cell_values.convert(rows, "mode", lambda text: read(text or "real"))
    if modes.nunique() > 1 and (
        clash := cell_values.first_clash(rows.assign(mode=modes), ["source"], ["mode"])
    ):
        first, later = clash
        cause = f"the data at {place(first)} are {first['mode']}, and are never pooled"
        raise cell_values.fault(
            later, "mode", f"{cause} with others. Give each mode a file of its own."
        )
    return modes


def _split(
    rows: pd.DataFrame, study: Study | None, warnings: list[str]
) -> tuple[list[tuple[str, pd.DataFrame]], pd.DataFrame]:
    """The rows that may be pooled, under their names, and those of studies not asked for."""
    aside = rows.head(0)
    named = set(rows["study"].unique()) - {""}
    if study and len(named) > 1:
        others = {name for name in named if name.partition(" (")[0] != study.name}
        if others == named:
            raise BaserateError(
                f"These tables are of several studies ({listed(sorted(named))}), and none is "
                f"{study.name}. Name one of them with --study, or leave it out."
            )
        foreign = rows["study"].isin(others)
        rows, aside = rows[~foreign], rows[foreign].assign(reason="of another study")
        if others:
            warnings.append(
                Remark(
                    f"Rows of other studies were set aside: {foreign.sum()}.",
                    f"They are of {listed(sorted(others))}.",
                )
            )
    keys = ["mode", "study", "version"]
    if all(rows[key].nunique() == 1 for key in keys):
        return [(study.name if study else rows["study"].iloc[0], rows)], aside
    groups = list(rows.groupby(keys, sort=False))
    versions = Counter((mode, name) for (mode, name, _), _ in groups)
    return [
        (f"{name} (version {version or 'unknown'})" if versions[mode, name] > 1 else name, part)
        for (mode, name, version), part in groups
    ], aside


def _dataset(
    name: str,
    rows: pd.DataFrame,
    declared: Declared,
    unit: Unit | None,
    study: Study | None,
    notes: list[str],
    warnings: list[str],
) -> tuple[Dataset, pd.DataFrame]:
    """The data set, and its rows with the `reason` for each that is not in it."""
    beside, named = journals_beside(rows), study is not None
    study = study or own_study(rows, beside)
    rows = identify(rows, declared, study, notes, warnings)
    # A session's CSV marks the times that have no meaning.
    if (disturbed := (rows["interrupted"] == "1") | (rows["lost_focus"] == "1")).any():
        rows = rows.assign(rt=rows["rt"].mask(disturbed, ""))
    answers, trials = (rows[rows["screen"] == screen] for screen in ("answer", "trial"))
    taken = rows[["source", "participant", "line"]].assign(reason="another screen")
    taken.loc[answers.index, "reason"] = "an earlier attempt at the problem"
    blank = answers["answer"].map(cell_values.is_missing).astype(bool) & (answers["attempt"] == "")
    taken.loc[answers.index[blank], "reason"] = "no answer, and the person has another row for it"
    if len(answers):
        answers = with_follow_ups(answers, rows)
        answers = with_wholes(answers, warnings)
        answers = rates_from_study(answers, study, notes) if study else answers
        answers = tidy_answers(answers, unit or (study.unit if study else None), notes)
        answers = name_after_study(answers, study, warnings) if study else answers
        warnings += unit_doubts(answers, declared=bool(unit) or (rows["unit"] != "").any())
    if len(trials):
        trials = tidy_trials(trials, study, notes)
        refuse_mixed_training(trials)
        if study:
            check_cases(trials, study, warnings)
    taken.loc[answers.index.append(trials.index), "reason"] = ""
    for kind, table in (("answers", answers), ("trials", trials)):
        if len(table) and table["rt"].notna().any() and table["rt"].median() > _SLOWEST[kind]:
            warnings.append(
                Remark(
                    f"The {kind}' times were read as seconds, but look like milliseconds. If they "
                    "are, add --time-unit ms."
                )
            )
    extras = [name for name in ("correction", "seen_before") if (answers[name] != "").any()]
    extras += ["confidence"] if answers["confidence"].notna().any() else []
    dataset = Dataset(
        name=name,
        study=study,
        mode=rows["mode"].iloc[0],
        participants=participants(rows),
        answers=_only(answers, [*ANSWER_COLUMNS, *extras]),
        trials=_only(trials, TRIAL_COLUMNS),
        input_order=trials.index.argsort(),
        notes=tuple(notes),
        warnings=tuple(warnings),
    )
    return as_decided(dataset, rows, beside, named=named), taken


def _only(rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    types = {name: int if name == "trial" else _NUMBERS.get(name, str) for name in columns}
    return rows[columns].astype(types).reset_index(drop=True)
