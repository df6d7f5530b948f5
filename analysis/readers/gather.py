"""Reads journals, exports and tables as data sets that are all of one mode."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import get_args

from baserate.analysis.dataset import Dataset
from baserate.analysis.readers.cells import listed
from baserate.analysis.readers.inputs import Inputs
from baserate.analysis.readers.journals import journal_datasets
from baserate.analysis.readers.mapping import Mapping
from baserate.analysis.readers.own_exports import read_export
from baserate.analysis.readers.responses import Responses
from baserate.analysis.readers.tables import read_tables
from baserate.experiments.archive import read_archive
from baserate.experiments.folder import Folder, count_withdrawn
from baserate.experiments.journal import Mode
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.study import Study
from baserate.stimuli.typed import Unit


def gather(
    inputs: Inputs, *, study: Study | None, unit: Unit | None, mapping: Mapping, pool_versions: bool
) -> tuple[list[Dataset], list[str]]:
    """The data sets, and remarks on the input as a whole."""
    if not mapping.says_anything:
        inputs.prefer_journals()
    elif inputs.journals or inputs.exports:
        # Otherwise a --keep or a --drop would seem to have held for them too.
        raise BaserateError(
            "A mapping, and options such as --keep and --column, are for other labs' tables, not "
            "for journals or exports. To leave a session out, use `baserate exclude`."
        )
    archive = read_archive(inputs.journals, inputs.note_files, Responses.of)
    for fault in archive.damaged.values():
        raise BaserateError(fault)
    remarks = inputs.remarks + archive.remarks
    tables = _exported(inputs.exports.values(), study, remarks)
    if inputs.tables:
        tables += read_tables(inputs.tables, unit=unit, study=study, mapping=mapping)
        if pool_versions and len(tables) > 1:
            remarks.append(
                "--pool-versions joins only journals, and not tables or edited CSV files."
            )

    sessions = archive.sessions
    if study and sessions:
        found = Counter(stored.study.name for stored in sessions)
        sessions = [stored for stored in sessions if stored.study.name == study.name]
        if not sessions:
            raise BaserateError(
                f"No session is of the study {study.name}; they are of {', '.join(found)}. "
                "Name their study, or none: journals hold their own."
            )
        del found[study.name]
        remarks += [f"Sessions of {name} were set aside: {n}." for name, n in found.items()]

    modes: Counter[Mode] = Counter(stored.header.mode for stored in sessions)
    for table in tables:
        modes[table.mode] += len(table.participants)
    if not modes:
        raise BaserateError(" ".join(["There is no session to analyse.", *remarks]))
    mode, *others = [mode for mode in get_args(Mode) if mode in modes]
    remarks += [
        f"{other.capitalize()} sessions were set aside, as they are never pooled with {mode} "
        f"ones: {modes[other]}. To analyse them, name their own folder, such as data/STUDY/{other}."
        for other in others
    ]
    sessions = [stored for stored in sessions if stored.header.mode == mode]
    datasets = journal_datasets(sessions, pool_versions=pool_versions)
    datasets = _with_withdrawals(datasets, inputs.tallies, remarks)
    datasets += [table for table in tables if table.mode == mode]
    return _named_apart(datasets), remarks


def _with_withdrawals(
    datasets: list[Dataset], tallies: list[Path], remarks: list[str]
) -> list[Dataset]:
    """A withdrawal leaves only a mark in its folder, which may have no session left."""
    versions = defaultdict(list)
    for dataset in datasets:
        assert dataset.study
        versions[dataset.study.name].append(dataset)
    withdrawn = {}
    for study, own in versions.items():
        ending = Folder(Path(), study, own[0].mode).path.parts
        folders = {path.parent for dataset in own for path in dataset.sources}
        folders |= {
            t.parent for t in tallies if t.absolute().parent.parts[-len(ending) :] == ending
        }
        if len(own) == 1:
            withdrawn[own[0].name] = count_withdrawn(*folders)
        elif n := count_withdrawn(*folders):
            remarks.append(f"Withdrew their data from one version or another of {study}: {n}.")
    return [replace(dataset, withdrawn=withdrawn.get(dataset.name, 0)) for dataset in datasets]


def _exported(paths: Iterable[Path], study: Study | None, remarks: list[str]) -> list[Dataset]:
    """Like journals, an export's data sets hold their own study, and `study` picks among them."""
    datasets = [dataset for path in paths for dataset in read_export(path)]
    if not (study and datasets):
        return datasets
    chosen = [d for d in datasets if d.study and d.study.name == study.name]
    others = [d.name for d in datasets if not (d.study and d.study.name == study.name)]
    if not chosen:
        raise BaserateError(
            f"Nothing in the export is of the study {study.name}; it holds {listed(others)}. "
            "An export holds its own study, so leave --study out, or export again with it."
        )
    remarks += [f"The exported data of {name} were set aside." for name in others]
    return chosen


def _named_apart(datasets: list[Dataset]) -> list[Dataset]:
    """Results are keyed by name, and a study may come as journals, as tables and as an export."""
    seen: Counter[str] = Counter()
    apart = []
    for dataset in datasets:
        seen[dataset.name] += 1
        again = seen[dataset.name]
        apart.append(replace(dataset, name=f"{dataset.name} ({again})") if again > 1 else dataset)
    return apart
