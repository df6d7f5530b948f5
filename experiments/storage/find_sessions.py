"""Decides which sessions count in any pile of files, and says what became of all the others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple

from baserate.experiments.storage.file_search import Files, Standing, naming
from baserate.experiments.storage.group_files import Tracer
from baserate.experiments.storage.ids import id_key
from baserate.experiments.storage.journal import Journal, read_journal
from baserate.experiments.storage.locks import LOCKS
from baserate.experiments.storage.notes import exclusion
from baserate.experiments.storage.session_files import Digest, Stored, Trace
from baserate.experiments.storage.withdrawal_record import Withdrawal, hashed, read_withdrawals
from baserate.support.remark import Remark

StudyAndMode = tuple[str, str]


class Doubt(NamedTuple):
    """A warning for the findings on one study, or on all if it names none."""

    of: StudyAndMode | None
    text: Remark


@dataclass
class Archive(Generic[Digest]):
    files: Files
    traces: list[Trace[Digest]]  # every session of which anything was found
    sessions: list[Stored[Digest]] = field(default_factory=list)  # those that can be used
    lost: list[Trace[Digest]] = field(default_factory=list)  # with no whole journal or export
    withdrawn: dict[str, Withdrawal] = field(default_factory=dict)  # by the code of what remains
    withdrawals: dict[StudyAndMode, set[str]] = field(default_factory=lambda: defaultdict(set))
    tables: list[Path] = field(default_factory=list)  # like a session's CSV, but not one session
    unclear: list[Path] = field(default_factory=list)  # CSV files that fit several journals
    backups: set[Path] = field(default_factory=set)  # zips and exports that repeat other files
    remarks: list[Remark] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def warn(self, trace: Trace[Any], shareable: str, private: str) -> None:
        self.doubts.append(Doubt((trace.study, trace.mode), Remark(shareable, private)))


def read_archive(
    files: Files, digest: Callable[[Journal], Digest], exported: Iterable[Stored[Digest]] = ()
) -> Archive[Digest]:
    tracer = Tracer(files, digest, exported)
    traces = [trace for trace in tracer.traces.values() if trace.standing > Standing.BESIDE]
    archive = Archive(files, traces, tables=tracer.tables, unclear=tracer.unclear)
    unidentified = _find_withdrawn(archive, tracer)
    archive.backups = _backups(archive)
    hidden, remains = [], []
    for trace in traces:
        if trace.code in archive.withdrawn:
            remains += [path for path in trace.paths if path not in files.replaced]
        elif trace.standing == Standing.SET_ASIDE:
            hidden.append(trace)
        elif (
            trace.standing == Standing.PACKED
            and (trace.study, trace.mode) in unidentified
            and all(_container(files, path) in archive.backups for path in trace.paths)
        ):
            archive.warn(
                trace,
                "A session that is only in an older copy of this folder was not counted, since "
                "it may be one that was withdrawn.",
                f"It is {trace.participant}, in {trace.paths[0]}. To count it, name that zip or "
                "export beside the folder.",
            )
        else:
            _choose(archive, trace)
    for trace in hidden:
        archive.warn(
            trace,
            "A session that is only in hidden or renamed files was not counted.",
            f"It is {trace.participant}, in {trace.paths[0]}. To count it, name that file too.",
        )
    if remains:
        advice = "Make any export or zip among them again without it, and delete the old one."
        if not all(_container(files, path) for path in remains):
            advice += " To delete the other files, run `baserate withdraw` again."
        what = "Files and exports that still hold a withdrawn session, which was not counted"
        archive.remarks.append(naming(what, list(dict.fromkeys(remains)), advice))
    archive.doubts += [
        Doubt(None, Remark("Some notes were not used. An exclusion may be among them.", fault))
        for fault in tracer.note_faults.values()
    ]
    _remark_on_copies(archive)
    _remark_on_uncopied_notes(archive)
    archive.sessions.sort(key=lambda stored: stored.name)
    return archive


def _find_withdrawn(archive: Archive[Digest], tracer: Tracer[Digest]) -> set[StudyAndMode]:
    """Returns the studies with a withdrawal by 0.2.0, which did not record whose it was."""
    by_hash: dict[str, Withdrawal] = {}
    unidentified = set()
    for tally in archive.files.tallies:
        for line in read_withdrawals(tally):
            by_hash |= dict.fromkeys(line.hashes, line)
            of = (line.study, line.mode) if line.study else tracer.study_in(tally.parent)
            if not line.study:
                unidentified.add(of)
            # An export that was made again since has this withdrawal in its own count.
            if tally.parent not in archive.files.exports:
                archive.withdrawals[of].add(line.hashes[0])
    for trace in archive.traces if by_hash else ():
        own, *others = map(hashed, trace.keys)
        # Other keys decide only for a withdrawal that was made without knowing the code.
        known = [own, *(key for key in others if key in by_hash and by_hash[key].hashes[0] == key)]
        if withdrawal := next(filter(None, map(by_hash.get, known)), None):
            archive.withdrawn[trace.code] = withdrawal
            archive.withdrawals[trace.study, trace.mode].add(withdrawal.hashes[0])
    return unidentified


def _container(files: Files, path: Path) -> Path | None:
    return files.zip_of(path) or (path if path in files.exports else None)


def _backups(archive: Archive[Any]) -> set[Path]:
    files, found = archive.files, set()
    for trace in archive.traces if files.zips or files.exports else ():
        if len(containers := {_container(files, path) for path in trace.paths}) > 1:
            found |= {container for container in containers if container}
    return found


def _choose(archive: Archive[Digest], trace: Trace[Digest]) -> None:
    """Take the session from its journal, or from an export if that has more of it."""
    kept = _distinct(trace, archive.files)
    exported = sorted(trace.exported, key=lambda stored: stored.status == "incomplete")
    if exported and (not kept or kept[0].status == "incomplete" != exported[0].status):
        kept = exported[:1]
        kept[0].copies = [stored.path for stored in trace.journals]
    if not kept:
        archive.lost.append(trace)
        return
    used = kept[0]
    used.copies += [stored.path for stored in exported if stored is not used]
    notes = trace.notes or (used.notes if used in exported else [])
    if not any(note.action != "note" for note in trace.notes):
        for stored in exported:
            if exclusion(stored.notes) and not exclusion(notes):
                notes = [*notes, stored.notes[-1]]
                archive.warn(
                    trace,
                    "An exclusion that only an export records was applied.",
                    f"It is that of {trace.participant}, in {stored.path}.",
                )
    for stored in kept:
        stored.notes = notes
    archive.sessions += kept
    for fault in trace.damaged.values():
        text = "A journal is damaged, and another copy of its session was used."
        archive.warn(trace, text, f"{fault} The copy is {used.path}.")
    for difference in trace.differences:
        archive.warn(
            trace,
            "A journal differs from its CSV, so one of them was changed. The journal was used.",
            difference,
        )


def _distinct(trace: Trace[Digest], files: Files) -> list[Stored[Digest]]:
    """The fullest copy, and any that went its own way: one taken earlier is only its beginning."""
    if len(trace.journals) < 2:
        return list(trace.journals)
    responses = {copy.path: read_journal(copy.path).responses for copy in trace.journals}

    def rank(copy: Stored[Digest]) -> tuple[bool, int, int, bool, bool]:
        size, standing = len(responses[copy.path]), files.journals[copy.path]
        renamed, moved = copy.path.stem != trace.participant, trace.study not in copy.path.parts
        return copy.status == "incomplete", -size, -standing, renamed, moved

    kept: list[Stored[Digest]] = []
    for copy in sorted(trace.journals, key=rank):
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
        archive.remarks.append(naming(what, journals))
    for export, count in Counter(path for path in copies if path in exports).items():
        what = f"Sessions in an export that are also here otherwise, and counted once: {count}."
        archive.remarks.append(Remark(what, f"The export is {export}."))
    sheets = [
        path
        for trace in archive.traces
        for path in trace.sheets
        if trace.journals and path.name.partition(".")[0] != trace.participant
    ]
    if sheets := sheets + archive.unclear:
        what = "CSV files that repeat a journal under another name, and were not counted again"
        archive.remarks.append(naming(what, sheets))
    if shared := _tell_apart(archive):
        what = "Sessions that have the same ID as another, and were counted as different people"
        archive.remarks.append(naming(what, shared))


def _tell_apart(archive: Archive[Any]) -> list[str]:
    sessions = archive.sessions
    keys = [(stored.study.name, stored.header.mode, id_key(stored.name)) for stored in sessions]
    holders = Counter(keys)
    sharing = [stored for stored, key in zip(sessions, keys, strict=True) if holders[key] > 1]
    codes = {id(s): trace.code for trace in archive.traces for s in trace.journals + trace.exported}
    for stored in sharing:
        stored.name += f" ({codes[id(stored)][:6]})"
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
            naming(
                "Copied folders of sessions by baserate 0.2.0 that have no .notes file, which is "
                "the only place where 0.2.0 kept an exclusion",
                copied,
                "If anyone was excluded there, copy the .notes files too.",
            )
        )


def loss_of(trace: Trace[Any]) -> str:
    """Who it is, what is wrong and what can be done, for a session that cannot be used."""
    sheets = sorted(filter(None, trace.sheets.values()), key=lambda sheet: not sheet.finished)
    faults = " ".join(trace.damaged.values()) or f"{sheets[0].path} has no journal."
    remedy = "Restore the journal from a backup"
    if sheets:
        remedy += f', or use the CSV by naming it too: baserate analyze FOLDER "{sheets[0].path}"'
    return f"{trace.participant} is missing. {faults} {remedy}."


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
