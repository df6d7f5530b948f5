"""What a session's CSV, or one of our tables of results, needs to count the same people again.

Neither holds its study's plan, and a session's CSV does not hold the experimenter's exclusions.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from baserate.analysis.dataset import Dataset
from baserate.analysis.readers import cells
from baserate.analysis.readers.responses import FOLLOW_UPS
from baserate.experiments import journal, notes
from baserate.experiments.archive import Stored, read_archive
from baserate.stimuli.library import bundled_studies
from baserate.stimuli.loading import languages, load_study, study_path
from baserate.stimuli.plan import USUAL_EXCLUSIONS, Plan
from baserate.stimuli.study import Study

Beside = dict[str, Stored[None]]  # by participant
_WITHOUT_STUDY = (
    "A table of results holds no study, so it was analysed with no claims, the default scoring "
    "rule and base rates counted in its trials. To get the same results again, add --study."
)


def _files_beside(rows: pd.DataFrame, suffix: str) -> list[Path]:
    """Only a session's CSV has a version."""
    sheets = map(Path, rows["source"].unique()) if rows["version"].iloc[0] else ()
    paths = (journal.session_file(path, suffix) for path in sheets)
    return list(filter(Path.exists, paths))


def journals_beside(rows: pd.DataFrame) -> Beside:
    """`rows` are of one study and version."""
    journals, noted = _files_beside(rows, journal.SUFFIX), _files_beside(rows, notes.SUFFIX)
    sessions = read_archive(journals, noted, lambda _: None).sessions
    return {s.name: s for s in sessions if s.header.version == rows["version"].iloc[0]}


def own_study(rows: pd.DataFrame, beside: Beside) -> Study | None:
    """That of the latest journal beside them, or else the bundled study of their very version."""
    if beside:
        return max(beside.values(), key=lambda stored: stored.header.started).study
    name, version = rows[["study", "version"]].iloc[0]
    if not version or name not in bundled_studies():
        return None
    studies = (load_study(name, language) for language in languages(study_path(name)))
    return next((study for study in studies if study.version == version), None)


def with_follow_ups(answers: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """In a session's CSV, confidence and "seen before" are rows of their own."""
    for screen, column in FOLLOW_UPS.items():
        if len(own := rows[rows["screen"] == screen]):
            keys = zip(own["participant"], own["item"], strict=True)
            given = dict(zip(keys, own["response"], strict=True))
            asked = zip(answers["participant"], answers["problem"], strict=True)
            answers = answers.assign(**{column: [given.get(key, "") for key in asked]})
    return answers.assign(
        confidence=cells.convert(answers, "confidence", cells.whole_number, float),
        seen_before=cells.convert(answers, "seen_before", cells.folded),
    )


def as_decided(dataset: Dataset, rows: pd.DataFrame, beside: Beside, *, named: bool) -> Dataset:
    """Keep to a table's column `included`, and to what lies beside a session's CSV.

    `named` says that the user named the study.
    """
    dataset = _as_included(dataset, rows)
    if not rows["version"].iloc[0]:
        if named or (rows["included"] == "").all():
            return dataset
        return replace(dataset, warnings=(*dataset.warnings, _WITHOUT_STUDY))
    people, names = dataset.participants, dataset.participants["participant"].tolist()
    noted = {path.stem: notes.read_notes(path) for path in _files_beside(rows, notes.SUFFIX)}
    noted |= {name: stored.notes for name, stored in beside.items()}
    people = people.assign(excluded=[notes.exclusion(noted.get(name, [])) for name in names])
    warnings = dataset.warnings
    if missing := [name for name in names if name not in beside]:
        doubt = (
            f"No journal lies beside the CSV of {cells.listed(missing, 3)}. An exclusion by the "
            "experimenter is known only from a .notes file beside it."
        )
        if not (named or beside):
            plan = "bundled study's" if dataset.study else "default"
            doubt += f" The {plan} analysis plan was used. If yours differs, give it with --study."
        warnings += (doubt,)
    return replace(dataset, participants=people, warnings=warnings)


def _as_included(dataset: Dataset, rows: pd.DataFrame) -> Dataset:
    people, marks = dataset.participants, cells.convert(rows, "included", cells.folded)
    counted, left_out = (
        people["participant"].isin(rows["participant"][marks == mark]) for mark in ("true", "false")
    )
    exclude = tuple(kind for kind in USUAL_EXCLUSIONS if kind not in {*people["status"][counted]})
    # A study's own plan decides on non-learners and incomplete sessions.
    explained = people["status"].isin(
        [*(USUAL_EXCLUSIONS if dataset.study else exclude), "declined"]
    )
    excluded = people["excluded"].mask(
        left_out & ~explained, "left out when this table was written"
    )
    plan = Plan.model_construct(exclude=exclude)
    return replace(dataset, participants=people.assign(excluded=excluded), own_plan=plan)
