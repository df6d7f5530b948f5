"""Which columns may reach a report's page, its figures, the paper's paragraphs and BIDS.

A column that is not listed here is private. `sharing.py` applies the list.
"""

import pandas as pd
from pandas.api.types import infer_dtype

# Tables with a row for each participant, answer or trial of the input. Even a number in them can be
# private, as a seed is, so each column is listed.
_OF_EVERYONE = {"study", "mode", "condition", "included", "status"}
INPUT_COLUMNS = {
    "participants": {
        *_OF_EVERYONE,
        *("reason", "excluded_as", "task_order", "duration_s", "resumed", "gap_s", "failed_check"),
        *("version", "baserate", "psychopy", "fitted"),
    },
    "answers": {
        *_OF_EVERYONE,
        *("problem", "prior", "hit_rate", "false_alarm_rate", "answer", "unit", "estimate"),
        *("unreadable", "bayes", "correct", "neglect", "strategies", "rt", "attempts"),
        *("confidence", "seen_before"),
    },
    "trials": {
        *_OF_EVERYONE,
        *("phase", "block", "trial", "symptoms", "disease", "response", "correct", "rt"),
    },
}

# Every other table is computed. Its numbers are results, and may be shared. Its text may be shared
# if it is listed here: our own words, and the names that a design gives to its parts.
_LABELS = {"study", "mode", "condition", "problem", "probe", "choice", "model", "parameter"}
RESULT_TEXT = {
    "accounts": {"account"},
    "cases": {"symptoms", "disease"},
    "learners": {"status"},
    "learning": {"diseases"},
    "neglect": {"conclusion"},
    "probes": {"common", "rare", "base_rate_use"},
    "published": {"source", "measure", "item", "of"},
    "seen_before": {"seen_before"},
    "strategies": {"strategies"},
    "tests": {
        *("family", "claim", "measure", "item", "versus", "correlate", "correlate_item", "test"),
        *("effect_name", "why_not", "bf_prior", "direction", "source", "caveat", "result"),
        "verdict",
    },
    "unreadable": {"why"},
    "weights": {"term"},
    # Those of `fit`. `label` stands in for `table`, which may be a file's name.
    "fits": {"by_aic", "by_bic"},
    "parameters": {"status"},
    "predictions": {"standing"},
    "table_cells": {"label"},
    "table_fits": {"label"},
    "table_parameters": {"label", "status"},
}
_NUMBERS = ("boolean", "integer", "floating", "mixed-integer-float", "empty")


def is_allowed(table: str, column: pd.Series) -> bool:
    if table in INPUT_COLUMNS:
        return column.name in INPUT_COLUMNS[table]
    listed = column.name in _LABELS or column.name in RESULT_TEXT.get(table, ())
    return listed or infer_dtype(column) in _NUMBERS
