"""Accounts for every row of the input: it was used, or left out for a reason."""

import numpy as np
import pandas as pd

from baserate.analysis.dataset import ROW_COLUMNS
from baserate.analysis.readers.tables.cell_values import listed
from baserate.analysis.readers.tables.cells.raw_table import RawTable

_OUTCOME = ["source", "participant", "reason"]


def runs_of_rows(tables: list[RawTable], rows: pd.DataFrame) -> pd.DataFrame:
    """`Dataset.rows`: runs of consecutive lines with the same participant and outcome.

    It covers the `rows` that reached step 3, and those that the `tables` left out before.
    """
    entries = []
    for table in tables:
        grid, out = table.grid, table.row_outcomes != ""
        row_outcomes = [*zip(table.row_outcomes[out], grid.lines[out], strict=True)]
        if grid.counted_in == "row":  # a sheet's grid skips its empty rows
            row_outcomes += [
                ("empty", n) for n in np.setdiff1d(np.arange(1, grid.lines[-1]), grid.lines)
            ]
        entries += [(grid.name, "", reason, line) for reason, line in row_outcomes]
    # A row of a wide table is in use if any of its answers is.
    rows = rows[[*_OUTCOME, "line"]]
    rows = pd.concat([rows[rows["reason"] == ""], rows[rows["reason"] != ""]])
    rows = rows.drop_duplicates(["source", "line"])
    rows = rows.assign(participant=rows["participant"].where(rows["reason"] == "", ""))
    if entries:
        rows = pd.concat([rows, pd.DataFrame(entries, columns=rows.columns)])
    goes_on = (rows[_OUTCOME] == rows[_OUTCOME].shift()).all(axis=1) & (rows["line"].diff() == 1)
    starts = np.flatnonzero(~goes_on)
    runs = rows.iloc[starts].assign(n=np.diff(starts, append=len(rows)))
    return runs[ROW_COLUMNS].reset_index(drop=True)


def account_for_rows(rows: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """For each file, how many of its rows were used, and how many left out for each reason."""
    excluded = rows["participant"].map(people.set_index("participant")["reason"]).fillna("")
    reason = rows["reason"].mask(excluded != "", "participant left out: " + excluded)
    files = pd.Categorical(rows["source"], rows["source"].unique())
    groups = rows.assign(source=files, used=reason == "", reason=reason).groupby(
        ["source", "reason", "used"], observed=True
    )
    table = groups["n"].sum().reset_index()
    lines = ["" if used else _spans(runs) for (_, _, used), runs in groups]
    table = table[["source", "used", "reason", "n"]].assign(lines=lines)
    return table.astype({"source": str, "n": int})


def _spans(runs: pd.DataFrame) -> str:
    """Lines such as `1 to 3, 7`. A spreadsheet would take `1-3` for a date."""
    firsts, lasts = np.sort(runs["line"]), np.sort(runs["line"] + runs["n"] - 1)
    breaks = np.flatnonzero(firsts[1:] != lasts[:-1] + 1)
    spans = zip(firsts[np.r_[0, breaks + 1]], lasts[np.r_[breaks, -1]], strict=True)
    return listed((f"{a}" if a == b else f"{a} to {b}" for a, b in spans), 20)
