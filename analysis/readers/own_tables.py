"""Who counts, when a session's CSV or one of our tables of results is read as a table.

Neither holds its study's plan, and the default one could leave out other people than the study did.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from baserate.analysis.dataset import Dataset
from baserate.analysis.readers import cells
from baserate.experiments import journal, notes
from baserate.experiments.archive import Stored, read_archive
from baserate.stimuli.library import bundled_studies
from baserate.stimuli.loading import languages, load_study, study_path
from baserate.stimuli.plan import USUAL_EXCLUSIONS, Plan
from baserate.stimuli.study import Study

Beside = dict[str, Stored[None]]  # by participant


def journals_beside(rows: pd.DataFrame) -> Beside:
    """`rows` are of one study and version."""
    version = rows["version"].iloc[0]
    sheets = map(Path, rows["source"].unique()) if version else ()
    paths = [path.with_name(path.name.partition(".")[0] + journal.SUFFIX) for path in sheets]
    noted = filter(Path.exists, (path.with_suffix(notes.SUFFIX) for path in paths))
    archive = read_archive(filter(Path.exists, paths), noted, lambda _: None)
    return {stored.name: stored for stored in archive.sessions if stored.header.version == version}


def own_study(rows: pd.DataFrame, beside: Beside) -> Study | None:
    """That of the latest journal beside them, or else the bundled study of their very version."""
    if beside:
        return max(beside.values(), key=lambda stored: stored.header.started).study
    name, version = rows[["study", "version"]].iloc[0]
    if not version or name not in bundled_studies():
        return None
    studies = (load_study(name, language) for language in languages(study_path(name)))
    return next((study for study in studies if study.version == version), None)


def as_decided(dataset: Dataset, rows: pd.DataFrame, beside: Beside) -> Dataset:
    """Keep to the experimenter's exclusions, and to a table's column `included`."""
    people = dataset.participants
    marks = cells.convert(rows, "included", cells.folded)
    counted, left_out = (
        people["participant"].isin(rows["participant"][marks == mark]) for mark in ("true", "false")
    )
    exclude = tuple(kind for kind in USUAL_EXCLUSIONS if kind not in {*people["status"][counted]})
    plan = Plan.model_construct(exclude=exclude)
    unexplained = left_out & ~people["status"].isin([*exclude, "declined"])
    if dataset.study:  # whose plan decides on non-learners and incomplete sessions
        unexplained = left_out & (people["status"] == "complete")
    reasons = {name: notes.exclusion(stored.notes) for name, stored in beside.items()}
    excluded = people["participant"].map(lambda name: reasons.get(name, ""))
    excluded = excluded.mask(unexplained, "left out when this table was written")

    warnings = dataset.warnings
    if rows["version"].iloc[0] and not dataset.study:
        warnings += (
            "The journals of these sessions were not found, and a CSV holds no analysis plan, so "
            "the default exclusions were used. Name the study's file with --study.",
        )
    people = people.assign(excluded=excluded)
    return replace(dataset, participants=people, own_plan=plan, warnings=warnings)
