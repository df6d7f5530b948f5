"""Reads journals, exports and tables, and groups them into data sets of a single mode."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from baserate.analysis.dataset import Dataset
from baserate.analysis.readers.inputs import Inputs, account_for_files
from baserate.analysis.readers.sessions.find import opened, read_sessions
from baserate.analysis.readers.sessions.journals import journal_datasets, with_session_csvs
from baserate.analysis.readers.sessions.missing_people import (
    name_of_study,
    with_missing_people,
    with_warnings,
)
from baserate.analysis.readers.sessions.responses import Responses
from baserate.analysis.readers.tables.cell_values import listed
from baserate.analysis.readers.tables.choose_session_csvs import sheets_to_read
from baserate.analysis.readers.tables.mapping import Mapping
from baserate.analysis.readers.tables.read_tables import read_tables
from baserate.experiments.storage.file_search import Files, Priority, remark_listing
from baserate.experiments.storage.find_sessions import Archive, StudyWarning, describe_loss
from baserate.experiments.storage.journal import Mode
from baserate.experiments.storage.session_files import SessionFiles, Stored, folder_and_name
from baserate.stimuli.parse_probability import Unit
from baserate.stimuli.study import Study
from baserate.support.errors import BaserateError
from baserate.support.remark import Remark


def gather(
    inputs: Inputs, *, study: Study | None, unit: Unit | None, mapping: Mapping, pool_versions: bool
) -> tuple[list[Dataset], list[str]]:
    """The data sets, and remarks on the input as a whole."""
    with opened(inputs.files) as files:
        datasets, remarks = _gather(inputs, study, unit, mapping, pool_versions)
        if files.zips:
            datasets = [_with_zips_named(dataset, files) for dataset in datasets]
        return _with_unique_names(datasets), list(map(files.shown, remarks))


def _gather(
    inputs: Inputs, study: Study | None, unit: Unit | None, mapping: Mapping, pool_versions: bool
) -> tuple[list[Dataset], list[str]]:
    files = inputs.files
    archive, exported = read_sessions(files, Responses.of)
    # A journal's own CSV would count its session twice, however much it has been edited.
    journal_names = {
        folder_and_name(path)
        for path, priority in files.journals.items()
        if priority == Priority.NORMAL
    }
    other_tables = [
        table
        for table in (
            *inputs.tables,
            *(path for path in archive.tables if path in inputs.session_csvs),
        )
        if not (isinstance(table, Path) and folder_and_name(table) in journal_names)
    ]
    session_csvs = sheets_to_read(
        archive, inputs.session_csvs, as_tables=mapping.says_anything or bool(other_tables)
    )
    if other_tables or session_csvs or archive.sessions:
        exported = _without_exports_of_tables(archive, exported)
    own = [*(stored.path for stored in archive.sessions), *(folder for folder, _ in exported)]
    if mapping.says_anything and own:
        # Otherwise the user would think that --keep or --drop had applied to them too.
        raise BaserateError(
            "A mapping, and options such as --keep and --column, are for other labs' tables, not "
            f"for journals or exports such as {own[0]}. Name only the tables. To leave a session "
            "out, use `baserate exclude`."
        )
    account_for_files(archive, {path for path in other_tables if isinstance(path, Path)})
    remarks: list[str] = [*archive.remarks]
    sessions, tables = _of_study(archive.sessions, [part for _, part in exported], study, remarks)

    read = partial(read_tables, unit=unit, mapping=mapping)
    poolable = _poolable_csvs(session_csvs, sessions, study)
    other_tables += [
        path for path in session_csvs if not any(path in paths for paths in poolable.values())
    ]
    if other_tables:
        tables += read(other_tables, study=study)
        if pool_versions and len(tables) > 1:
            remarks.append(
                Remark("--pool-versions joins only journals, and not tables or edited CSV files.")
            )
    if not sessions and not tables:
        faults = [
            *map(describe_loss, archive.lost),
            *(warning.text for warning in archive.warnings),
        ]
        raise BaserateError(" ".join(["There is no session to analyse.", *faults, *remarks]))

    mode = _choose_mode(sessions, tables, remarks)
    sessions = [stored for stored in sessions if stored.header.mode == mode]
    datasets = journal_datasets(sessions, pool_versions=pool_versions, plan_named=bool(study))
    for (name, version, own_mode), paths in poolable.items():
        for index, dataset in enumerate(datasets):
            if own_mode == mode and version in dataset.versions and name_of_study(dataset) == name:
                parts = read(paths, study=dataset.versions[version])
                datasets[index] = with_session_csvs(
                    dataset, parts, {str(p): session_csvs[p] for p in paths}
                )
    tables = [table for table in tables if table.mode == mode]
    if session_csvs and not (sessions or exported):  # the sessions' CSV files are all that there is
        datasets, tables = tables, []
    datasets = with_missing_people(datasets, sessions, archive, remarks) + tables
    return with_warnings(datasets, archive, remarks), remarks


def _without_exports_of_tables(
    archive: Archive[Any], exported: list[tuple[Path, Dataset]]
) -> list[tuple[Path, Dataset]]:
    """Skip an export of tables unless the user named it, since it may repeat the other data."""
    priorities = archive.files.exports
    if found := sorted({folder for folder, _ in exported if priorities[folder] < Priority.NORMAL}):
        what = "Exports that were made from tables, may repeat the other data, and were not read"
        archive.warnings.append(
            StudyWarning(None, remark_listing(what, found, "To read one, name it too."))
        )
    return [(folder, dataset) for folder, dataset in exported if folder not in found]


def _of_study(
    sessions: list[Stored[Any]], exported: list[Dataset], study: Study | None, remarks: list[str]
) -> tuple[list[Stored[Any]], list[Dataset]]:
    """If the user named a study, keep only the journals and exports that are of that study."""
    if not (study and (sessions or exported)):
        return sessions, exported
    found = Counter(stored.study.name for stored in sessions)
    for dataset in exported:
        found[dataset.study.name if dataset.study else "no study"] += len(dataset.participants)
    if not found.pop(study.name, 0):
        raise BaserateError(
            f"No session is of the study {study.name}; they are of {listed(list(found))}. Name "
            "their study, or leave --study out: journals and exports hold their own."
        )
    remarks += [Remark(f"Sessions of {name} were set aside: {n}.") for name, n in found.items()]
    return (
        [stored for stored in sessions if stored.study.name == study.name],
        [dataset for dataset in exported if dataset.study and dataset.study.name == study.name],
    )


def _poolable_csvs(
    session_csvs: dict[Path, SessionFiles[Any]], sessions: list[Stored[Any]], study: Study | None
) -> dict[tuple[str, str, str], list[Path]]:
    """The sessions' CSV files that can be pooled with journals, by study, version and mode.

    Reading a CSV does not show whether its session was resumed, or failed the instruction check. So
    if the plan excludes people for either, the CSV is analysed as a separate table.
    """
    designs: dict[tuple[str, str, str], Study] = {
        (stored.study.name, version, stored.header.mode): stored.study
        for stored in sessions
        for version in (stored.header.version, stored.study.version)
    }
    poolable = defaultdict(list)
    for path, found in session_csvs.items():
        csv = found.csv_files[path]
        own = csv and designs.get((csv.study, csv.version, csv.mode))
        if own and {"resumed", "failed-check"}.isdisjoint((study or own).analysis.exclude):
            poolable[own.name, own.version, found.mode].append(path)
    return poolable


def _choose_mode(sessions: list[Stored[Any]], tables: list[Dataset], remarks: list[str]) -> Mode:
    """Choose real data over pilot data, and pilot data over simulated data."""
    modes: Counter[Mode] = Counter(stored.header.mode for stored in sessions)
    for table in tables:
        modes[table.mode] += len(table.participants)
    found: list[Mode] = [mode for mode in get_args(Mode) if mode in modes]
    remarks += [
        Remark(
            f"{other.capitalize()} sessions were set aside, as they are never pooled with "
            f"{found[0]} ones: {modes[other]}. To analyse them, name their own folder, such as "
            f"data/STUDY/{other}."
        )
        for other in found[1:]
    ]
    return found[0]


def _with_zips_named(dataset: Dataset, files: Files) -> Dataset:
    """Name each zip in place of the temporary folder that it was unzipped into."""
    people, rows = dataset.participants, dataset.rows
    return replace(
        dataset,
        participants=people.assign(source=people["source"].map(files.shown)),
        rows=rows.assign(source=rows["source"].map(files.shown)),
        sources=tuple(dict.fromkeys(files.zip_of(path) or path for path in dataset.sources)),
        notes=tuple(map(files.shown, dataset.notes)),
        warnings=tuple(map(files.shown, dataset.warnings)),
    )


def _with_unique_names(datasets: list[Dataset]) -> list[Dataset]:
    """Number any repeated name, since one study may come both as sessions and as tables."""
    seen: Counter[str] = Counter()
    renamed = []
    for dataset in datasets:
        seen[dataset.name] += 1
        again = seen[dataset.name]
        renamed.append(replace(dataset, name=f"{dataset.name} ({again})") if again > 1 else dataset)
    return renamed
