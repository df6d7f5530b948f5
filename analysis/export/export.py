"""From sessions or tables to files that others can use."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import pandas as pd

from baserate.analysis.codebook import codebook
from baserate.analysis.export.bids import write_bids
from baserate.analysis.export.tidy import definitions, tidy_tables
from baserate.analysis.export.workbook import write_workbook
from baserate.analysis.output import write_tables
from baserate.analysis.pipeline import analyse
from baserate.analysis.readers.inputs import Source, Sources
from baserate.analysis.readers.mapping_layers import MappingSource
from baserate.analysis.readers.own_exports import WORKBOOK, write_index
from baserate.analysis.readers.reading import read_datasets
from baserate.experiments.progress import working
from baserate.experiments.staging import staged
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.loading import StudySource
from baserate.stimuli.typed import Unit

Format = Literal["csv", "xlsx", "bids"]


@working("Exporting")
def export(
    paths: Sources,
    *,
    format: Format = "csv",
    out: str | Path = "export",
    identifiable: bool = False,
    study: StudySource | None = None,
    unit: Unit | None = None,
    mapping: MappingSource | None = None,
    corrections: Source | None = None,
    tolerance: float | None = None,
    pool_versions: bool = False,
) -> dict[str, pd.DataFrame]:
    """Write the participants, answers and trials with a codebook, and return them as written.

    BIDS is for sharing: unless `identifiable`, it gets new IDs, and no clock times or free text.
    The input is read as by `analyze`, which describes the other arguments.
    """
    if format not in get_args(Format):
        raise BaserateError(f"The format must be csv, xlsx or bids, not {format!r}.")
    datasets, remarks = read_datasets(
        paths,
        study=study,
        unit=unit,
        mapping=mapping,
        corrections=corrections,
        tolerance=tolerance,
        pool_versions=pool_versions,
    )
    if format == "bids" and not identifiable:
        # A table with no study is named after its file.
        datasets = [
            dataset if dataset.study else replace(dataset, name=f"study-{number}")
            for number, dataset in enumerate(datasets, 1)
        ]
    tables = tidy_tables([analyse(dataset) for dataset in datasets])
    inputs = [path for dataset in datasets for path in dataset.files]
    with staged(Path(out), "export", protect=inputs) as stage:
        if format == "bids":
            return write_bids(stage, tables, datasets, identifiable=identifiable)
        tables["codebook"] = codebook({name: definitions(name, tables[name]) for name in tables})
        if format == "xlsx":
            write_workbook(tables, stage / WORKBOOK)
        else:
            write_tables(tables, stage)
        noted = [replace(dataset, notes=(*dataset.notes, *remarks)) for dataset in datasets]
        write_index(stage, noted, workbook=format == "xlsx")
    return tables
