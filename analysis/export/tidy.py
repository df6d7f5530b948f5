"""The three tables that every export is made of."""

from collections.abc import Sequence

import pandas as pd

from baserate.analysis.export.codebook import TABLES, Column, columns_of
from baserate.analysis.pipeline import Analysis

_TYPES = {"integer": "Int64", "number": float, "boolean": "boolean"}


def tidy_tables(analyses: Sequence[Analysis]) -> dict[str, pd.DataFrame]:
    """Everyone's rows, in the codebook's columns and no others. An empty table is left out."""
    tables = {}
    for name in TABLES:
        parts = [_of(analysis, name) for analysis in analyses if name in analysis.tables]
        if parts:
            table = pd.concat(parts, ignore_index=True)
            columns = definitions(name, table)
            types = {key: _TYPES[c.kind] for key, c in columns.items() if c.kind in _TYPES}
            texts = {key: "" for key in columns if key not in types}
            tables[name] = table[list(columns)].fillna(texts).astype(types)
    return tables


def definitions(name: str, table: pd.DataFrame) -> dict[str, Column]:
    return columns_of(name, list(table.columns))


def _of(analysis: Analysis, name: str) -> pd.DataFrame:
    dataset = analysis.dataset
    table = analysis.tables[name].assign(study=dataset.name, mode=dataset.mode)
    if name == "participants":
        table["excluded"] = dataset.participants["excluded"].to_numpy()
    return table
