"""The distinct sessions in any pile of files: folders merged, copied twice or renamed."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from baserate.experiments import notes
from baserate.experiments.ids import id_key
from baserate.experiments.journal import SUFFIX, Header, Journal, NeverStarted, Status, read_journal
from baserate.experiments.notes import Note
from baserate.experiments.progress import working
from baserate.experiments.sheet import is_sheet
from baserate.experiments.staging import MANIFEST, listed_in
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.study import Study

# What a caller takes from a journal's events. Keeping them all would take most of the time and
# memory of reading a folder.
Digest = TypeVar("Digest")


@dataclass
class Stored(Generic[Digest]):
    """One session, however many files hold it."""

    path: Path
    header: Header
    study: Study
    status: Status
    digest: Digest
    name: str  # the ID, with the start of the session's own code if another has that ID too
    notes: list[Note] = field(default_factory=list)
    copies: list[Path] = field(default_factory=list)
    fork_of: Path | None = None  # set if a copy was resumed too, and that one counts

    @classmethod
    def of(cls, journal: Journal, digest: Callable[[Journal], Digest]) -> "Stored[Digest]":
        study = journal.study
        header = msgspec.structs.replace(journal.header, study=msgspec.Raw(study.as_json))
        return cls(journal.path, header, study, journal.status, digest(journal), header.participant)


@dataclass(frozen=True)
class Archive(Generic[Digest]):
    sessions: list[Stored[Digest]]
    remarks: list[str]
    damaged: dict[Path, str]  # each session's file that cannot be used, and why


def files_under(folder: Path) -> Iterator[Path]:
    """Every visible file, but for results that we wrote ourselves, which are never input."""

    def refuse(error: OSError) -> None:
        raise BaserateError(f"{error.filename} cannot be read: {error.strerror}.")

    results: set[Path] = set()
    for here, subfolders, names in os.walk(folder, onerror=refuse):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        parent = Path(here)
        for name in names:
            if name.startswith(MANIFEST):
                results |= {parent / written for written in listed_in(parent / name)}
        visible = (parent / name for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in visible if not (results and path in results))


@working("Reading")
def read_folder(data: Path, digest: Callable[[Journal], Digest]) -> Archive[Digest]:
    if not data.is_dir():
        raise BaserateError(f"{data}: there is no such data folder.")
    files = list(files_under(data))
    journals = [path for path in files if path.suffix.lower() == SUFFIX]
    archive = read_archive(journals, [p for p in files if p.suffix == notes.SUFFIX], digest)
    for path in without_journal(files, journals):
        if is_sheet(path):
            archive.damaged[path] = f"{path}: this session's journal is missing."
    return archive


def without_journal(files: Iterable[Path], journals: Iterable[Path]) -> list[Path]:
    """The files that are not named for a journal beside them, as its CSV is."""

    def session(path: Path) -> tuple[str, str]:
        folder, name = os.path.split(os.path.abspath(path))  # noqa: PTH100 (far quicker)
        return folder, name.partition(".")[0]

    sessions = set(map(session, journals))
    return [path for path in files if session(path) not in sessions]


def read_archive(
    journals: Iterable[Path], note_files: Iterable[Path], digest: Callable[[Journal], Digest]
) -> Archive[Digest]:
    remarks: list[str] = []
    damaged = {}
    copies: dict[str, list[Stored[Digest]]] = defaultdict(list)
    for path in journals:
        try:
            stored = Stored.of(read_journal(path), digest)
        except NeverStarted:
            remarks.append(f"{path.name} holds no responses: its session never started.")
        except BaserateError as fault:
            damaged[path] = str(fault)
        else:
            copies[stored.header.session].append(stored)
    written = dict.fromkeys(note for path in note_files for note in notes.read_notes(path))
    for note in sorted(written, key=lambda note: note.at):
        for stored in copies.get(note.session, ()):
            stored.notes.append(note)

    sessions = [stored for own in copies.values() for stored in _distinct(own)]
    if twice := sum(len(stored.copies) for stored in sessions):
        remarks.append(f"Files that are copies of another, and were counted once: {twice}.")
    if shared := _tell_apart(sessions):
        remarks.append(
            "Different sessions share an ID, and are kept apart by a code in brackets: "
            f"{', '.join(shared)}."
        )
    return Archive(sorted(sessions, key=lambda stored: stored.name), remarks, damaged)


def _distinct(copies: list[Stored[Digest]]) -> list[Stored[Digest]]:
    """The fullest copy, and any that went its own way: one taken earlier is only its beginning."""
    if len(copies) == 1:
        return copies
    journals = {copy.path: read_journal(copy.path) for copy in copies}
    copies.sort(key=lambda copy: (copy.status == "incomplete", -len(journals[copy.path].events)))
    kept: list[Stored[Digest]] = []
    for copy in copies:
        responses = journals[copy.path].responses
        for stored in kept:
            if journals[stored.path].responses[: len(responses)] == responses:
                stored.copies.append(copy.path)
                break
        else:
            if kept:
                copy.name += f" (copy {len(kept) + 1})"
                copy.fork_of = kept[0].path
            kept.append(copy)
    return kept


def _tell_apart(sessions: Sequence[Stored[Any]]) -> list[str]:
    keys = [(stored.study.name, stored.header.mode, id_key(stored.name)) for stored in sessions]
    holders = Counter(keys)
    sharing = [stored for stored, key in zip(sessions, keys, strict=True) if holders[key] > 1]
    for stored in sharing:
        stored.name += f" ({stored.header.session[:6]})"
    return sorted(stored.name for stored in sharing)


def version_labels(sessions: Iterable[Stored[Any]]) -> dict[tuple[str, str], str]:
    """A label for each (study, version): its name alone unless the design was edited."""
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    for stored in sorted(sessions, key=lambda stored: stored.header.started):
        versions[stored.study.name].setdefault(stored.header.version, stored.study.language)
    labels = {}
    for name, languages in versions.items():
        for number, (version, language) in enumerate(languages.items(), 1):
            spoken = f", {language}" if len(set(languages.values())) > 1 else ""
            edited = f" (version {number}{spoken})" if len(languages) > 1 else ""
            labels[name, version] = name + edited
    return labels
