"""Decides which sessions count in any collection of files, and says what became of the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple

from baserate.experiments.storage.file_search import Files, Priority, remark_listing
from baserate.experiments.storage.group_files import FileGrouper
from baserate.experiments.storage.ids import id_key
from baserate.experiments.storage.journal import Journal, read_journal
from baserate.experiments.storage.locks import LOCKS
from baserate.experiments.storage.notes import exclusion
from baserate.experiments.storage.session_files import Digest, SessionFiles, Stored
from baserate.experiments.storage.withdrawal_record import Withdrawal, hashed, read_withdrawals
from baserate.support.remark import Remark

StudyAndMode = tuple[str, str]


class StudyWarning(NamedTuple):
    """A warning for the findings on one study, or on all if it names none."""

    study_and_mode: StudyAndMode | None
    text: Remark


@dataclass
class Archive(Generic[Digest]):
    """The sessions in a collection of files, and what there is to say about those files."""

    files: Files
    found: list[SessionFiles[Digest]]  # every session of which any file was found
    sessions: list[Stored[Digest]] = field(default_factory=list)  # those that can be used
    lost: list[SessionFiles[Digest]] = field(default_factory=list)  # no whole journal or export
    withdrawn: dict[str, Withdrawal] = field(default_factory=dict)  # of those found, by their code
    # One hash for each withdrawal, whether or not any file of it is left.
    withdrawals: dict[StudyAndMode, set[str]] = field(default_factory=lambda: defaultdict(set))
    tables: list[Path] = field(default_factory=list)  # like a session's CSV, but not of one session
    unclear: list[Path] = field(default_factory=list)  # CSV files that fit several journals
    backups: set[Path] = field(default_factory=set)  # zips and exports that repeat other files
    remarks: list[Remark] = field(default_factory=list)
    warnings: list[StudyWarning] = field(default_factory=list)

    def warn(self, session: SessionFiles[Any], shareable: str, private: str) -> None:
        self.warnings.append(
            StudyWarning((session.study, session.mode), Remark(shareable, private))
        )


def load_sessions(
    files: Files, digest: Callable[[Journal], Digest], exported: Iterable[Stored[Digest]] = ()
) -> Archive[Digest]:
    """Read each session once, from its best copy. `digest` says what to keep of a journal."""
    grouper = FileGrouper(files, digest, exported)
    found = [session for session in grouper.found.values() if session.priority > Priority.BESIDE]
    archive = Archive(files, found, tables=grouper.tables, unclear=grouper.unclear)
    unidentified = _find_withdrawn(archive, grouper)
    archive.backups = _backups(archive)
    hidden, leftovers = [], []
    for session in found:
        if session.code in archive.withdrawn:
            leftovers += [path for path in session.paths if path not in files.replaced]
        elif session.priority == Priority.HIDDEN:
            hidden.append(session)
        elif (
            session.priority == Priority.PACKED
            and (session.study, session.mode) in unidentified
            and all(_container(files, path) in archive.backups for path in session.paths)
        ):
            archive.warn(
                session,
                "A session that is only in an older copy of this folder was not counted, since "
                "it may be one that was withdrawn.",
                f"It is {session.participant}, in {session.paths[0]}. To count it, name that zip "
                "or export beside the folder.",
            )
        else:
            _choose_copy(archive, session)
    for session in hidden:
        archive.warn(
            session,
            "A session that is only in hidden or renamed files was not counted.",
            f"It is {session.participant}, in {session.paths[0]}. To count it, name that file too.",
        )
    if leftovers:
        advice = "Make any export or zip among them again without it, and delete the old one."
        if not all(_container(files, path) for path in leftovers):
            advice += " To delete the other files, run `baserate withdraw` again."
        what = "Files and exports that still hold a withdrawn session, which was not counted"
        archive.remarks.append(remark_listing(what, list(dict.fromkeys(leftovers)), advice))
    archive.warnings += [
        StudyWarning(
            None, Remark("Some notes were not used. An exclusion may be among them.", fault)
        )
        for fault in grouper.note_faults.values()
    ]
    _remark_on_copies(archive)
    _remark_on_uncopied_notes(archive)
    archive.sessions.sort(key=lambda stored: stored.name)
    return archive


def _find_withdrawn(archive: Archive[Digest], grouper: FileGrouper[Digest]) -> set[StudyAndMode]:
    """Mark the withdrawn sessions in the archive.

    Returns the studies that had a withdrawal under 0.2.0, which did not record who withdrew.
    """
    by_hash: dict[str, Withdrawal] = {}
    unidentified = set()
    for record in archive.files.withdrawal_records:
        for line in read_withdrawals(record):
            by_hash |= dict.fromkeys(line.hashes, line)
            study = (line.study, line.mode) if line.study else grouper.study_in(record.parent)
            if not line.study:
                unidentified.add(study)
            # If the export has been made again since, it already counts this withdrawal.
            if record.parent not in archive.files.exports:
                archive.withdrawals[study].add(line.hashes[0])
    for session in archive.found if by_hash else ():
        own, *others = map(hashed, session.keys)
        # The other keys count only for a withdrawal that was made without the session code.
        known = [own, *(key for key in others if key in by_hash and by_hash[key].hashes[0] == key)]
        if withdrawal := next(filter(None, map(by_hash.get, known)), None):
            archive.withdrawn[session.code] = withdrawal
            archive.withdrawals[session.study, session.mode].add(withdrawal.hashes[0])
    return unidentified


def _container(files: Files, path: Path) -> Path | None:
    """The zip or export that this path is part of, if any."""
    return files.zip_of(path) or (path if path in files.exports else None)


def _backups(archive: Archive[Any]) -> set[Path]:
    files, backups = archive.files, set()
    for session in archive.found if files.zips or files.exports else ():
        if len(containers := {_container(files, path) for path in session.paths}) > 1:
            backups |= {container for container in containers if container}
    return backups


def _choose_copy(archive: Archive[Digest], session: SessionFiles[Digest]) -> None:
    """Take the session from its journal, or from an export if that has more of it."""
    kept = _distinct_copies(session, archive.files)
    exported = sorted(session.exported, key=lambda stored: stored.status == "incomplete")
    if exported and (not kept or kept[0].status == "incomplete" != exported[0].status):
        kept = exported[:1]
        kept[0].copies = [stored.path for stored in session.journals]
    if not kept:
        archive.lost.append(session)
        return
    used = kept[0]
    used.copies += [stored.path for stored in exported if stored is not used]
    notes = session.notes or (used.notes if used in exported else [])
    if not any(note.action != "note" for note in session.notes):
        for stored in exported:
            if exclusion(stored.notes) and not exclusion(notes):
                notes = [*notes, stored.notes[-1]]
                archive.warn(
                    session,
                    "An exclusion that only an export records was applied.",
                    f"It is that of {session.participant}, in {stored.path}.",
                )
    for stored in kept:
        stored.notes = notes
    archive.sessions += kept
    for fault in session.damaged.values():
        text = "A journal is damaged, and another copy of its session was used."
        archive.warn(session, text, f"{fault} The copy is {used.path}.")
    for difference in session.differences:
        archive.warn(
            session,
            "A journal differs from its CSV, so one of them was changed. The journal was used.",
            difference,
        )


def _distinct_copies(session: SessionFiles[Digest], files: Files) -> list[Stored[Digest]]:
    """The fullest copy of the journal, and any whose responses are not just the start of it."""
    if len(session.journals) < 2:
        return list(session.journals)
    responses = {copy.path: read_journal(copy.path).responses for copy in session.journals}

    def rank(copy: Stored[Digest]) -> tuple[bool, int, int, bool, bool]:
        size, priority = len(responses[copy.path]), files.journals[copy.path]
        renamed, moved = copy.path.stem != session.participant, session.study not in copy.path.parts
        return copy.status == "incomplete", -size, -priority, renamed, moved

    kept: list[Stored[Digest]] = []
    for copy in sorted(session.journals, key=rank):
        own = responses[copy.path]
        for stored in kept:
            if responses[stored.path][: len(own)] == own:
                stored.copies.append(copy.path)
                break
        else:
            if kept:
                copy.name += f" (copy {len(kept) + 1})"
                copy.fork_of = kept[0].path
            kept.append(copy)
    return kept


def _remark_on_copies(archive: Archive[Any]) -> None:
    copies = [path for stored in archive.sessions for path in stored.copies]
    copies = [path for path in copies if path not in archive.files.replaced]
    exports = archive.files.exports
    if journals := [path for path in copies if path not in exports]:
        what = "Files that are copies of another, and were counted once"
        archive.remarks.append(remark_listing(what, journals))
    for export, count in Counter(path for path in copies if path in exports).items():
        what = f"Sessions in an export that are also here otherwise, and counted once: {count}."
        archive.remarks.append(Remark(what, f"The export is {export}."))
    csv_files = [
        path
        for session in archive.found
        for path in session.csv_files
        if session.journals and path.name.partition(".")[0] != session.participant
    ]
    if csv_files := csv_files + archive.unclear:
        what = "CSV files that repeat a journal under another name, and were not counted again"
        archive.remarks.append(remark_listing(what, csv_files))
    if shared := _rename_shared_ids(archive):
        what = "Sessions that have the same ID as another, and were counted as different people"
        archive.remarks.append(remark_listing(what, shared))


def _rename_shared_ids(archive: Archive[Any]) -> list[str]:
    """Add the start of the session code to each ID that several have. Returns the new names."""
    sessions = archive.sessions
    keys = [(stored.study.name, stored.header.mode, id_key(stored.name)) for stored in sessions]
    holders = Counter(keys)
    sharing = [stored for stored, key in zip(sessions, keys, strict=True) if holders[key] > 1]
    codes = {
        stored: each.code for each in archive.found for stored in each.journals + each.exported
    }
    for stored in sharing:
        stored.name += f" ({codes[stored][:6]})"
    return sorted(stored.name for stored in sharing)


def _remark_on_uncopied_notes(archive: Archive[Any]) -> None:
    """A folder in which sessions ran has `.locks`, so one without it was copied in part."""
    folders = {
        stored.path.parent
        for stored in archive.sessions
        if stored.header.format == 1 and stored.header.mode == "real"
    }
    folders -= {path.parent for path in archive.files.notes}
    if copied := sorted(folder for folder in folders if not (folder / LOCKS).is_dir()):
        archive.remarks.append(
            remark_listing(
                "Copied folders of sessions from baserate 0.2.0 that have no .notes file, which is "
                "the only place where 0.2.0 kept an exclusion",
                copied,
                "If anyone was excluded there, copy the .notes files too.",
            )
        )


def describe_loss(session: SessionFiles[Any]) -> str:
    """For a session that cannot be used: whose it is, what is wrong, and what can be done."""
    csv_files = sorted(filter(None, session.csv_files.values()), key=lambda csv: not csv.finished)
    faults = " ".join(session.damaged.values()) or f"{csv_files[0].path} has no journal."
    remedy = "Restore the journal from a backup"
    if csv_files:
        remedy += (
            f', or use the CSV by naming it too: baserate analyze FOLDER "{csv_files[0].path}"'
        )
    return f"{session.participant} is missing. {faults} {remedy}."


def version_labels(sessions: Sequence[Stored[Any]]) -> dict[tuple[str, str], str]:
    """A label for each (study, version): its name alone unless the design was edited."""
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    for stored in sorted(sessions, key=lambda stored: stored.header.started):
        versions[stored.study.name].setdefault(stored.study.version, stored.study.language)
    labels = {}
    for name, languages in versions.items():
        for number, (version, language) in enumerate(languages.items(), 1):
            spoken = f", {language}" if len(set(languages.values())) > 1 else ""
            edited = f" (version {number}{spoken})" if len(languages) > 1 else ""
            labels[name, version] = name + edited
    return labels
