"""Sorts whatever a user points at into journals, exports and tables."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from baserate.analysis.codebook import TABLES
from baserate.analysis.readers import workbook
from baserate.analysis.readers.cells import listed
from baserate.analysis.readers.own_exports import WORKBOOK, is_bids_export, is_export
from baserate.analysis.readers.sources import OTHER_FORMATS
from baserate.experiments import journal, notes
from baserate.experiments.archive import files_under, without_journal
from baserate.experiments.folder import WITHDRAWN
from baserate.experiments.sheet import journal_of
from baserate.experiments.staging import MANIFEST
from baserate.stimuli.errors import BaserateError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Sources: TypeAlias = Source | Iterable[Source]
TABLE_SUFFIXES = (".csv", ".tsv", *workbook.SUFFIXES)
_BESIDE_JOURNALS = (notes.SUFFIX, ".log", ".count", ".psydat")
_EXPORTED = {*TABLES, "codebook", Path(WORKBOOK).stem}


@dataclass
class Inputs:
    journals: list[Path] = field(default_factory=list)
    note_files: list[Path] = field(default_factory=list)
    tallies: list[Path] = field(default_factory=list)  # of withdrawals
    tables: list[Path | pd.DataFrame] = field(default_factory=list)
    exports: dict[Path, Path] = field(default_factory=dict)  # by their resolved folders
    remarks: list[str] = field(default_factory=list)

    def add_journal(self, path: Path) -> None:
        self.journals.append(path)
        self.note_files += filter(Path.exists, [path.with_suffix(notes.SUFFIX)])

    def prefer_journals(self) -> None:
        """If every table is a session's CSV as it was written, read its journal, which has more."""
        journals = []
        for table in self.tables:
            if not (isinstance(table, Path) and (path := journal_of(table))):
                return
            journals.append(path)
        self.tables = []
        for path in dict.fromkeys(journals):
            self.add_journal(path)


def each_source(sources: Sources) -> list[Source]:
    return [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)


def sort_inputs(sources: Sources, aids: Collection[Path] = ()) -> Inputs:
    """`aids` are files that may lie among the data but are none, such as the corrections."""
    inputs = Inputs()
    named: list[Path] = []
    for source in each_source(sources):
        if isinstance(source, pd.DataFrame):
            inputs.tables.append(source)
            continue
        for path in _expand(Path(source).expanduser()):
            if is_export(path):
                inputs.exports[(path if path.is_dir() else path.parent).resolve()] = path
            elif path.is_dir():
                _add_folder(path, inputs)
            elif path.suffix.lower() == journal.SUFFIX:
                inputs.add_journal(path)
            elif path.suffix not in _BESIDE_JOURNALS:
                named.append(path)
    for path in filter(_of_an_export, named):
        if path.parent.resolve() not in inputs.exports:
            raise BaserateError(f"{path} is part of an export. Name its folder, {path.parent}.")
    named = [path for path in named if not _of_an_export(path)]
    # A journal's own CSV would count its session twice.
    inputs.tables += without_journal(named, inputs.journals) if named else []
    if resolved := {path.resolve() for path in aids}:
        inputs.tables = [
            t for t in inputs.tables if not (isinstance(t, Path) and t.resolve() in resolved)
        ]
    return inputs


def _of_an_export(path: Path) -> bool:
    return path.stem in _EXPORTED and is_export(path.parent)


def _expand(path: Path) -> list[Path]:
    if path.exists():
        return [path]
    # A Windows shell, and Python, pass wildcards on as they are.
    found = sorted(path.parent.glob(path.name)) if "*" in path.name else []
    if matches := [match for match in found if not match.name.startswith((".", "~$"))]:
        return matches
    raise BaserateError(f"{path}: there is no such file or folder.")


def _add_folder(folder: Path, inputs: Inputs) -> None:
    if is_bids_export(folder):
        raise BaserateError(
            f"{folder} is a BIDS export, which is for sharing and is not read back. Analyse the "
            "data that it was made from, or an export with --format csv or xlsx."
        )
    if folder.name == "tables" and (folder.parent / f"{MANIFEST}analyze").exists():
        raise BaserateError(
            f"{folder} holds a report's results. To analyse its responses again, name its "
            "answers.csv, its trials.csv or both."
        )
    files = defaultdict(list)
    for path in files_under(folder):
        if not _of_an_export(path):
            suffix = path.suffix.lower()
            files["table" if suffix in TABLE_SUFFIXES else suffix].append(path)
    journals, tables = files[journal.SUFFIX], files["table"]
    inputs.journals += journals
    inputs.note_files += files[notes.SUFFIX]
    inputs.tallies += files[Path(WITHDRAWN).suffix]
    if journals:
        if strays := [path.name for path in without_journal(tables, journals)]:
            inputs.remarks.append(
                "In a folder with journals only they are read. Tables that belong to no journal, "
                f"and were not read: {listed(strays, 10)}."
            )
    elif tables:
        inputs.tables += tables
        if unread := sorted(path.name for kind in (*OTHER_FORMATS, ".txt") for path in files[kind]):
            inputs.remarks.append(
                f"Files that are not CSV, TSV or XLSX were not read: {listed(unread)}."
            )
    else:
        raise BaserateError(
            f"{folder}: this folder holds no journal and no table ({', '.join(TABLE_SUFFIXES)})."
        )
