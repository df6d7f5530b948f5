"""Reads our own CSV or XLSX export back as the data sets that it was made from."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from pydantic import ValidationError

from baserate.analysis.codebook import TABLES, Column, columns_of
from baserate.analysis.dataset import ANSWER_COLUMNS, PARTICIPANT_COLUMNS, TRIAL_COLUMNS, Dataset
from baserate.analysis.readers.cells import yes_or_no
from baserate.analysis.readers.grid import MAX_BYTES, Grid, file_grid
from baserate.analysis.readers.workbook import sheet_grids
from baserate.experiments.journal import Mode
from baserate.experiments.sheet import from_text
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.plan import USUAL_EXCLUSIONS, Exclusion, Plan
from baserate.stimuli.study import Study
from baserate.stimuli.textfile import read_bytes

FORMAT = 1
INDEX = "baserate-export.json"
WORKBOOK = "data.xlsx"
BIDS_DESCRIPTION = "dataset_description.json"
_NEEDED = {"participants": PARTICIPANT_COLUMNS, "answers": ANSWER_COLUMNS, "trials": TRIAL_COLUMNS}


class _Described(msgspec.Struct):
    name: str
    mode: Mode
    columns: dict[str, list[str]]  # for each table that it has rows in
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    study: msgspec.Raw
    withdrawn: int = 0
    # The plan of a data set that has no study.
    tolerance: float | None = None
    exclude: tuple[Exclusion, ...] = USUAL_EXCLUSIONS


class _Index(msgspec.Struct):
    """What tables cannot hold: each data set's design and plan."""

    format: int
    workbook: bool
    datasets: list[_Described]


def write_index(folder: Path, datasets: Sequence[Dataset], *, workbook: bool) -> None:
    described = [
        _Described(
            dataset.name,
            dataset.mode,
            {name: list(rows) for name in TABLES if len(rows := getattr(dataset, name))},
            dataset.notes,
            dataset.warnings,
            msgspec.Raw(dataset.study.model_dump_json() if dataset.study else "null"),
            dataset.withdrawn,
            dataset.own_plan.tolerance,
            dataset.own_plan.exclude,
        )
        for dataset in datasets
    ]
    index = msgspec.json.encode(_Index(FORMAT, workbook, described))
    (folder / INDEX).write_bytes(msgspec.json.format(index) + b"\n")


def is_export(path: Path) -> bool:
    """An export's folder, or its index or workbook."""
    return ((path.parent if path.name in (INDEX, WORKBOOK) else path) / INDEX).is_file()


def is_bids_export(folder: Path) -> bool:
    """Not another lab's BIDS, whose tables a mapping can read."""
    described = folder / BIDS_DESCRIPTION
    return described.is_file() and b'"Name": "baserate"' in read_bytes(described, MAX_BYTES)


def read_export(path: Path) -> list[Dataset]:
    folder = path if path.is_dir() else path.parent
    try:
        index = msgspec.json.decode(read_bytes(folder / INDEX, MAX_BYTES), type=_Index)
        studies = [
            None if bytes(d.study) == b"null" else Study.model_validate_json(bytes(d.study))
            for d in index.datasets
        ]
    except (msgspec.DecodeError, ValidationError):
        index = None
    if index is None or index.format > FORMAT:
        raise BaserateError(f"{folder / INDEX} is damaged, or comes from a newer baserate.")

    names = {name: None for described in index.datasets for name in described.columns}
    if index.workbook:
        files, grids = [folder / WORKBOOK], sheet_grids(folder / WORKBOOK)
        for name in names.keys() - grids.keys():
            raise BaserateError(f"{files[0]}: the sheet '{name}' is missing.")
    else:
        files = [folder / f"{name}.csv" for name in names]
        grids = {file.stem: file_grid(file, TABLES[file.stem]) for file in files}
    tables = {name: _typed(name, grids[name], guarded=not index.workbook) for name in names}
    _refuse_strangers(tables, grids, [described.name for described in index.datasets])

    def rows(name: str, described: _Described) -> pd.DataFrame:
        if name not in described.columns:
            return pd.DataFrame(columns=_NEEDED[name])
        own = tables[name][tables[name]["study"] == described.name].reset_index(drop=True)
        return own[[key for key in described.columns[name] if key in own]].infer_objects()

    return [
        Dataset(
            name=described.name,
            study=study,
            mode=described.mode,
            participants=rows("participants", described),
            answers=rows("answers", described),
            trials=rows("trials", described),
            sources=(*files, folder / INDEX),
            notes=described.notes,
            warnings=described.warnings,
            withdrawn=described.withdrawn,
            statuses_known=True,
            own_plan=Plan.model_construct(tolerance=described.tolerance, exclude=described.exclude),
        )
        for described, study in zip(index.datasets, studies, strict=True)
    ]


def _typed(name: str, grid: Grid, *, guarded: bool) -> pd.DataFrame:
    """The columns that are not derived, indexed by line."""
    header = grid.cells[0].tolist()
    if missing := [key for key in ["study", *_NEEDED[name]] if key not in header]:
        raise BaserateError(f"{grid.name}: the export's columns are missing: {', '.join(missing)}.")
    filled = np.flatnonzero((grid.cells[1:] != "").any(axis=1)) + 1
    table = {}
    for key, column in columns_of(name, header).items():
        if column.derived:
            continue
        kinds, texts = pd.factorize(grid.cells[filled, header.index(key)])
        values = []
        for kind, text in enumerate(texts):
            try:
                values.append(_value(from_text(text) if guarded else text, column))
            except (ValueError, BaserateError):
                line = grid.lines[filled[kinds == kind][0]]
                raise BaserateError(
                    f"{grid.name}, {grid.counted_in} {line}, column '{key}': {text!r} is not "
                    f"{' or '.join(column.levels) or f'a {column.kind}'}."
                ) from None
        table[key] = pd.Series(values).take(kinds).set_axis(grid.lines[filled])
    return pd.DataFrame(table)


def _value(text: str, column: Column) -> object:
    if column.kind == "text":
        if text and column.levels and text not in column.levels:
            raise ValueError(text)
        return text
    if not text:
        return np.nan
    if column.kind == "boolean":
        return yes_or_no(text)
    number = float(text.replace(",", "."))
    if column.unit == "proportion" and not 0 <= number <= 1:
        raise ValueError(text)
    return int(number) if column.kind == "integer" else number


def _refuse_strangers(
    tables: dict[str, pd.DataFrame], grids: dict[str, Grid], studies: list[str]
) -> None:
    """After an edit, rows could drop out of the analysis, or count twice, without a word."""
    people = pd.MultiIndex.from_frame(tables["participants"][["study", "participant"]])
    for name, table in tables.items():
        who = pd.MultiIndex.from_frame(table[["study", "participant"]])
        faults = {
            f"its study is not one of {', '.join(studies)}": ~table["study"]
            .isin(studies)
            .to_numpy(),
            "its participant is not among the participants": ~who.isin(people),
            "its participant is listed twice": who.duplicated() & (name == "participants"),
        }
        for cause, rows in faults.items():
            if rows.any():
                grid = grids[name]
                raise BaserateError(
                    f"{grid.name}, {grid.counted_in} {table.index[rows][0]}: {cause}."
                )
