"""Tells each data set who is missing from it, and what is doubtful about its files."""

from collections import Counter
from dataclasses import replace
from typing import Any

from baserate.analysis.dataset import Dataset
from baserate.analysis.readers.sessions.exports import ExportedSession
from baserate.experiments.storage.find_sessions import Archive, StudyWarning, describe_loss
from baserate.experiments.storage.session_files import Stored
from baserate.support.remark import Remark


def name_of_study(dataset: Dataset) -> str:
    return dataset.study.name if dataset.study else dataset.name


def with_absentees(
    datasets: list[Dataset], sessions: list[Stored[Any]], archive: Archive[Any], remarks: list[str]
) -> list[Dataset]:
    """Count those who withdrew, and those whose sessions cannot be read."""
    lost = Counter((trace.study, trace.mode) for trace in archive.lost)
    versions = Counter((name_of_study(dataset), dataset.mode) for dataset in datasets)
    for study in (study for study in versions if versions[study] > 1):
        if n := len(archive.withdrawals[study]):
            remarks.append(
                Remark(f"Withdrew their data from one version or another of {study[0]}: {n}.")
            )
    counted = []
    for dataset in datasets:
        study = name_of_study(dataset), dataset.mode
        # Of several versions, nothing shows which they did. Each lost session has its warning.
        known = versions[study] == 1
        withdrawn, unreadable = (len(archive.withdrawals[study]), lost[study]) if known else (0, 0)
        exports = {
            id(stored.digest.dataset): (stored.path, stored.digest.dataset)
            for stored in sessions
            if isinstance(stored.digest, ExportedSession)
            and stored.study.name == study[0]
            and stored.study.version in dataset.versions
        }
        for folder, exported in exports.values():
            # An export that repeats other files repeats their counts too.
            join = max if (archive.files.zip_of(folder) or folder) in archive.backups else sum
            withdrawn = join([withdrawn, exported.withdrawn])
            unreadable = join([unreadable, exported.unreadable_sessions])
        counted.append(replace(dataset, withdrawn=withdrawn, unreadable_sessions=unreadable))
    return counted


def with_doubts(
    datasets: list[Dataset], archive: Archive[Any], remarks: list[str]
) -> list[Dataset]:
    """Put each beside its study's findings. One about no study that was analysed is a remark."""
    losses = [
        StudyWarning(
            (trace.study, trace.mode),
            Remark(
                "A session was left out, as its journal is damaged or missing.",
                describe_loss(trace),
            ),
        )
        for trace in archive.lost
    ]
    doubts = [*losses, *archive.warnings]
    analysed = [(name_of_study(dataset), dataset.mode) for dataset in datasets]
    remarks += [doubt.text for doubt in doubts if doubt.study_and_mode not in (None, *analysed)]
    return [
        replace(
            dataset,
            warnings=(
                *dataset.warnings,
                *(d.text for d in doubts if d.study_and_mode in (None, own)),
            ),
        )
        for dataset, own in zip(datasets, analysed, strict=True)
    ]
