"""A paper's transfer table, from a file of its own or from a study's published figures."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from baserate.analysis.readers.grid import file_grid, frame_grid, plain
from baserate.analysis.readers.inputs import Source
from baserate.stimuli.codes import spell
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.study import Study

_ROUNDING = 0.03  # by which a row of printed proportions may pass 1


@dataclass(frozen=True)
class Paper:
    source: str
    table: pd.DataFrame  # `probe`, and a column for each choice
    condition: str | None = None
    n: int | None = None


def published_papers(study: Study, condition: str) -> list[Paper]:
    choices = [
        entry
        for entry in study.published
        if entry.measure == "choice" and entry.condition in (None, condition)
    ]
    papers = []
    for source, n in {entry.source: entry.n for entry in choices}.items():
        columns: dict[str, dict[str, float]] = {}
        for entry in choices:
            if entry.source == source:
                shares = {probe: float(share) for probe, share in entry.values.items()}
                columns.setdefault(entry.of, {}).update(shares)
        table = pd.DataFrame(columns).rename_axis("probe").reset_index()
        papers.append(Paper(source, table, condition, n))
    return papers


def is_paper(source: Source) -> bool:
    """Whether a table is headed `probe` or `condition, probe`, and is no list of trials."""
    if isinstance(source, pd.DataFrame):
        headings = [str(name) for name in [*filter(None, source.index.names), *source.columns]]
    else:
        path = Path(source).expanduser()
        if path.suffix.lower() not in (".csv", ".tsv") or not os.access(path, os.R_OK):
            return False
        if not path.is_file():
            return False
        with path.open("rb") as file:
            headings = re.split("[,;\t]", file.readline(2000).decode("ascii", "ignore"))
    names = [name for name in map(plain, headings) if name != "condition"]
    return names[:1] == ["probe"] and not {"participant", "phase", "response"} & {*names}


def read_papers(source: Source) -> list[Paper]:
    """One for each condition that the table names."""
    if isinstance(source, pd.DataFrame):
        grid, name = frame_grid(source, "The transfer table"), "The given table"
    else:
        grid, name = file_grid(Path(source).expanduser(), ["probe"]), Path(source).name
    headings = [
        plain(text) if plain(text) in ("probe", "condition") else _choice(text)
        for text in grid.cells[0]
    ]
    if len({*headings} - {""}) < len([*filter(None, headings)]):
        raise BaserateError(f"{grid.name}: two columns have the same heading.")
    rows: dict[str | None, list[dict[str, object]]] = {}
    for line, cells in zip(grid.lines[1:], grid.cells[1:], strict=True):
        row = {key: text.strip() for key, text in zip(headings, cells, strict=True) if text.strip()}
        if not row:
            continue
        where = f"{grid.name}, {grid.counted_in} {line}"
        condition, probe = row.pop("condition", None), row.pop("probe", "")
        shares = {choice: _share(text, where) for choice, text in row.items()}
        if (total := sum(shares.values())) > 1 + _ROUNDING:
            raise BaserateError(f"{where}: the choices add up to {total:.3g}, which is over 1.")
        rows.setdefault(condition, []).append({"probe": probe, **shares})
    if not rows:
        raise BaserateError(f"{grid.name}: the table has no figures to fit.")
    return [Paper(name, pd.DataFrame(own), condition) for condition, own in rows.items()]


def _choice(heading: str) -> str:
    heading = heading.strip()
    return heading.capitalize() if heading.lower() in ("co", "ro") else spell(heading)


def _share(text: str, where: str) -> float:
    try:
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise BaserateError(f"{where}: '{text}' is no proportion. Write it as 0.746 or 74.6%.")
    return share
