"""A paper's transfer table, from a file of its own or from a study's published figures."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from baserate.analysis.diagnosis.probes import read_probe
from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.readers.inputs import TABLE_SUFFIXES, Source
from baserate.analysis.readers.tables.cell_values import is_missing, shown
from baserate.analysis.readers.tables.cells.grid import plain
from baserate.analysis.readers.tables.cells.raw_table import RawTable
from baserate.analysis.readers.tables.cells.read_cells import read_cells
from baserate.analysis.readers.tables.mapping import Mapping
from baserate.stimuli.parse_probability import read_answer
from baserate.stimuli.study import Study
from baserate.stimuli.tasks.diagnosis.role_codes import spell
from baserate.support.errors import BaserateError, suggest
from baserate.support.paths import expand_home

GIVEN_TABLE = "Given table"
_ROUNDING = 0.03  # how far rounding may take a row of printed proportions over 1
_MIN_SUM = 0.9  # a row may add up to under 1, if the paper counted timeouts
_MAX_ROWS, _MAX_BYTES = 5_000, 500_000  # anything larger is taken for raw data, unopened


@dataclass(frozen=True)
class Paper:
    source: str
    table: pd.DataFrame  # `probe`, and a column for each choice
    condition: str | None = None
    n: int | None = None  # the paper's sample size
    label: str = ""  # its name in the report, since `source` may be a private file name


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


def read_if_paper(source: Source) -> RawTable | None:
    """The source's cells if it is a paper's table of probes and choices, and otherwise None."""
    table = source if isinstance(source, pd.DataFrame) else expand_home(source)
    if isinstance(table, Path):
        is_table = table.suffix.lower() in TABLE_SUFFIXES and table.is_file()
        if not is_table or table.stat().st_size > _MAX_BYTES:
            return None
    elif len(table) > _MAX_ROWS:
        return None
    try:
        [raw] = read_cells([table], Mapping(), ["probe"], _is_paper, [])
    except BaserateError:  # it will be read as data next, which reports the error
        return None
    return raw if _is_paper(raw) else None


def _is_paper(raw: RawTable) -> bool:
    names = [name for name in map(plain, raw.header) if name not in ("", "condition")]
    if "probe" not in names or {"participant", "phase", "response"} & {*names}:
        return False
    return names[0] == "probe" or {*names} <= {"probe", "c", "r", "co", "ro"}


def read_papers(raw: RawTable, name: str, label: str) -> list[Paper]:
    """Split a paper's table into one `Paper` for each condition that it names."""
    grid = raw.grid
    headings = [
        plain(text) if plain(text) in ("probe", "condition") else _choice_code(text)
        for text in raw.header
    ]
    if len({*headings} - {""}) < len([*filter(None, headings)]):
        raise BaserateError(f"{grid.name}: two columns have the same heading.")
    raw.check_widths()
    rows: dict[str | None, list[dict[str, object]]] = {}
    for index in raw.rows.index:
        texts = zip(headings, map(str.strip, grid.cells[index]), strict=True)
        row, where = {key: text for key, text in texts if not is_missing(text)}, raw.place(index)
        condition, probe = row.pop("condition", None), row.pop("probe", "")
        shares = {
            choice: _share(text, f"{where}, column '{choice}'") for choice, text in row.items()
        }
        if (total := sum(shares.values())) > 1 + _ROUNDING:
            raise BaserateError(f"{where}: the choices add up to {total:.3g}, which is over 1.")
        rows.setdefault(condition, []).append({"probe": probe, **shares})
    if not rows:
        raise BaserateError(f"{grid.name}: the table has no figures to fit.")
    return [
        Paper(name, pd.DataFrame(own), condition, label=label) for condition, own in rows.items()
    ]


def _choice_code(heading: str) -> str:
    heading = heading.strip()
    return heading.capitalize() if heading.lower() in ("co", "ro") else spell(heading)


def _share(text: str, where: str) -> float:
    if (share := read_answer(text, "proportion").value) is None:
        raise BaserateError(
            f"{where}: {shown(text)} is not a proportion. Write it as 0.746 or 74.6%."
        )
    return share


def cells_and_cases(
    table: pd.DataFrame, trials: pd.DataFrame, structure: Structure
) -> tuple[pd.Series, list[str]]:
    """The table's proportions by probe and choice, and the cases that belong to those probes."""
    planned = structure.task.transfer_cases if structure.task else ()
    cases = dict.fromkeys([*planned, *trials["symptoms"].unique(), *structure.outcomes])
    probes = {case: read_probe(structure, case) for case in cases}
    by_symptoms = {_sorted_symptoms(probe.name): probe for probe in probes.values()}
    cells = {}
    for name, row in table.set_index("probe").iterrows():
        if (probe := by_symptoms.get(_sorted_symptoms(name))) is None:
            remedy = suggest(name, [probe.name for probe in by_symptoms.values()])
            raise BaserateError(f"The table's probe '{name}' is not in this design. {remedy}")
        if {*probe.choices} <= {*row.dropna().index} and round(row.sum(), 9) < _MIN_SUM:
            raise BaserateError(
                f"The table gives every choice on {name}, but they add up to only {row.sum():.3g}. "
                "Check them. If the rest were timeouts, divide them by that sum."
            )
        for choice, share in row.dropna().items():
            if choice not in probe.choices:
                remedy = suggest(choice, dict.fromkeys(probe.choices))
                raise BaserateError(
                    f"'{choice}' is not a choice on {name} in this design. {remedy}"
                )
            if (probe.name, choice) in cells:
                raise BaserateError(f"The table has the probe {probe.name} twice.")
            cells[probe.name, choice] = float(share)
    if not cells:
        raise BaserateError("The table has no figures to fit.")
    observed = pd.Series(cells).rename_axis(["probe", "choice"])
    wanted = {name for name, _ in cells}
    return observed, [case for case, probe in probes.items() if probe.name in wanted]


def _sorted_symptoms(probe: str) -> tuple[str, ...]:
    return tuple(sorted(map(spell, probe.split("+"))))
