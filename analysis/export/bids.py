"""A behavioural data set in the Brain Imaging Data Structure, which is meant for sharing."""

import json
import re
import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from baserate.analysis.codebook import DEMOGRAPHIC, Column, codebook
from baserate.analysis.dataset import Dataset
from baserate.analysis.export.tidy import definitions
from baserate.analysis.output import inert
from baserate.analysis.readers.own_exports import BIDS_DESCRIPTION
from baserate.analysis.results import MODE_WARNINGS
from baserate.experiments.progress import progress
from baserate.stimuli.errors import BaserateError

BIDS_VERSION = "1.10.0"
MISSING = "n/a"
_TASKS = {
    "answers": ("questionnaire", "Judgements of a probability, one row for each problem."),
    "trials": ("diagnosis", "Diagnoses of diseases from symptoms, one row for each trial."),
}
_WHO = ["study", "participant"]


def write_bids(
    out: Path,
    tables: Mapping[str, pd.DataFrame],
    datasets: Sequence[Dataset],
    *,
    identifiable: bool,
) -> dict[str, pd.DataFrame]:
    """Write the data set, and return its tables as they were shared."""
    people = tables["participants"]
    people = people[people["status"] != "declined"]
    if people.empty:
        raise BaserateError("Everyone declined to take part, so there is nothing to share.")
    labels = people[_WHO].assign(
        participant_id=_own_labels(people) if identifiable else _new_labels(len(people))
    )
    shared = {}
    for name, table in tables.items():
        table = table if identifiable else _without_private(name, table, datasets)
        table = labels.merge(table, on=_WHO).drop(columns="participant")
        # Sorted, or the order of the rows would give the old IDs away.
        table = table.sort_values("participant_id", kind="stable")
        shared[name] = table[["participant_id", *table.columns.drop("participant_id")]]

    columns = {name: definitions(name, table) for name, table in shared.items()}
    _write(out / "participants.tsv", _tsv(shared["participants"]))
    _write_json(out / "participants.json", _sidecar(columns["participants"]))
    for name, (task, description) in _TASKS.items():
        if name in shared:
            about = {"TaskName": task, "TaskDescription": description}
            _write_json(out / f"task-{task}_beh.json", about | _sidecar(columns[name]))
            _write_subjects(out, task, shared[name])
    _write(out / "code" / "codebook.tsv", _tsv(codebook(columns)))
    for number, dataset in enumerate(datasets, 1):
        if dataset.study:
            study = {
                "study": dataset.name,
                "definition": json.loads(dataset.study.model_dump_json()),
            }
            _write_json(out / "code" / f"study-{number}.json", study)
    _describe(out, datasets, identifiable=identifiable)
    return shared


def _new_labels(n: int) -> list[str]:
    """In an order that nobody can work out again."""
    numbers = secrets.SystemRandom().sample(range(1, n + 1), n)
    return [f"sub-{number:0{max(2, len(str(n)))}}" for number in numbers]


def _own_labels(people: pd.DataFrame) -> pd.Series:
    """A label holds only ASCII letters and digits."""
    ids = people["participant"]
    labels = ids.map(lambda name: re.sub("[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", name)))
    if (clashing := labels.str.lower().duplicated(keep=False) | (labels == "")).any():
        raise BaserateError(
            "A BIDS label holds only letters and digits, which would not tell these IDs apart: "
            f"{', '.join(ids[clashing].head(6))}. Leave --identifiable out, or export each "
            "study alone."
        )
    return "sub-" + labels


def _without_private(name: str, table: pd.DataFrame, datasets: Sequence[Dataset]) -> pd.DataFrame:
    """Leave out clock times and whatever anyone wrote in their own words."""
    table = table.drop(columns=[key for key, c in definitions(name, table).items() if c.private])
    if name == "answers":
        prose = table["unreadable"] != ""
        if "correction" in table:
            prose |= table["correction"] != ""
        return table.assign(answer=table["answer"].mask(prose, ""))
    if name != "participants":
        return table
    designs = [design for d in datasets if d.study for design in d.study.conditions.values()]
    questions = [
        (DEMOGRAPHIC + key, asked) for d in designs for key, asked in d.demographics.items()
    ]
    table = table.drop(
        columns=[key for key, q in questions if not (q.options or q.range)], errors="ignore"
    )
    for key, asked in questions:
        if asked.range and key in table:  # a session can end on an attempt that was refused
            table[key] = table[key].where(table[key].str.fullmatch(r"\s*-?\d{1,4}\s*"), "")
    excluded = table["reason"].str.startswith("excluded: ")
    return table.assign(reason=table["reason"].mask(excluded, "excluded by the experimenter"))


def _tsv(table: pd.DataFrame) -> list[str]:
    """The header and each row. A cell can hold no tab or line break, and is never empty."""
    cells = []
    for _, column in inert(table).items():
        kinds, values = pd.factorize(column)
        texts = [
            str(value).lower()
            if column.dtype.kind == "b"
            else re.sub(r"\s", " ", str(value)).strip()
            for value in values
        ]
        texts = ['"' + text.replace('"', '""') + '"' if '"' in text else text for text in texts]
        cells.append(
            pd.array([*(text or MISSING for text in texts), MISSING], dtype=object)[kinds].tolist()
        )
    return ["\t".join(table.columns), *map("\t".join, zip(*cells, strict=True))]


def _write_subjects(out: Path, task: str, table: pd.DataFrame) -> None:
    header, *rows = _tsv(table.drop(columns="participant_id"))
    subjects = table.groupby("participant_id").indices
    for subject, own in progress(subjects.items(), len(subjects), f"Writing {task}"):
        path = out / subject / "beh" / f"{subject}_task-{task}_beh.tsv"
        _write(path, [header, *(rows[index] for index in own)])


def _sidecar(columns: Mapping[str, Column]) -> dict[str, Any]:
    return {
        name: {"Description": column.description}
        | ({"Units": column.unit} if column.unit else {})
        | ({"Levels": dict(column.levels)} if column.levels else {})
        for name, column in columns.items()
    }


def _describe(out: Path, datasets: Sequence[Dataset], *, identifiable: bool) -> None:
    mode, studies = datasets[0].mode, [dataset.study for dataset in datasets if dataset.study]
    name = ", ".join(dataset.name for dataset in datasets)
    if mode != "real":
        name += f" ({mode} data)"
    description = {
        "Name": name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "baserate", "Version": version("baserate")}],
        "ReferencesAndLinks": list({study.citation: None for study in studies if study.citation}),
    }
    _write_json(out / BIDS_DESCRIPTION, description)
    privacy = "IDs were replaced at random. Clock times, notes and free text were left out."
    paragraphs = [
        f"Responses from a study of base-rate neglect: {name}.",
        MODE_WARNINGS.get(mode, ""),
        "Everyone who took part is here, so filter on the column `included`. code/codebook.tsv "
        "describes each column, and code/study-N.json holds a study's design and wording.",
        *(
            f"In {dataset.name}, an answer within {points:g} percentage points counts as correct."
            for dataset in datasets
            if (points := dataset.own_plan.tolerance) is not None
        ),
        "It holds the original IDs, clock times and free text." if identifiable else privacy,
    ]
    _write(out / "README", ["\n\n".join(filter(None, paragraphs))])


def _write(path: Path, lines: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8", newline="")


def _write_json(path: Path, content: Mapping[str, Any]) -> None:
    _write(path, [json.dumps(content, indent=2, ensure_ascii=False)])
