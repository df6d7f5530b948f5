"""Adds to each data set who is missing from it, and the warnings about its files."""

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


def with_missing_people(
    datasets: list[Dataset], sessions: list[Stored[Any]], archive: Archive[Any], remarks: list[str]
) -> list[Dataset]:
    """Count those who withdrew, and those whose sessions cannot be read."""
    lost = Counter((found.study, found.mode) for found in archive.lost)
    versions = Counter((name_of_study(dataset), dataset.mode) for dataset in datasets)
    for study in (study for study in versions if versions[study] > 1):
        if n := len(archive.withdrawals[study]):
            remarks.append(
                Remark(f"Withdrew their data from one version or another of {study[0]}: {n}.")
            )
    counted = []
    for dataset in datasets:
        study = name_of_study(dataset), dataset.mode
        # If a study has several versions, we cannot tell which of them these people did.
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
            combine = max if (archive.files.zip_of(folder) or folder) in archive.backups else sum
            withdrawn = combine([withdrawn, exported.withdrawn])
            unreadable = combine([unreadable, exported.unreadable_sessions])
        counted.append(replace(dataset, withdrawn=withdrawn, unreadable_sessions=unreadable))
    return counted


def with_warnings(
    datasets: list[Dataset], archive: Archive[Any], remarks: list[str]
) -> list[Dataset]:
    """Give each warning to its study's data set. If that is not analysed, it becomes a remark."""
    losses = [
        StudyWarning(
            (found.study, found.mode),
            Remark(
                "A session was left out, as its journal is damaged or missing.",
                describe_loss(found),
            ),
        )
        for found in archive.lost
    ]
    warnings = [*losses, *archive.warnings]
    analysed = [(name_of_study(dataset), dataset.mode) for dataset in datasets]
    remarks += [
        warning.text for warning in warnings if warning.study_and_mode not in (None, *analysed)
    ]
    return [
        replace(
            dataset,
            warnings=(
                *dataset.warnings,
                *(each.text for each in warnings if each.study_and_mode in (None, own)),
            ),
        )
        for dataset, own in zip(datasets, analysed, strict=True)
    ]
