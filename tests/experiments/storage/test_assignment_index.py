"""The index of assignments always gives what reading every journal would give."""

import errno
import os
import shutil
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from random import Random

import pytest
from data_folders import contents, told
from lab import PROBLEM, Scripted, sit, study_file
from stand_in import StandIn, visit

import baserate
from baserate import BaserateError
from baserate.experiments.screens import Stopped
from baserate.experiments.session.assignment import Assignment
from baserate.experiments.session.dry_run import always_correct
from baserate.experiments.session.session import Session
from baserate.experiments.storage import assignment_index
from baserate.experiments.storage.assignment_index import index_path, read_index
from baserate.experiments.storage.enrolment import enrol, readmit, unfinished
from baserate.experiments.storage.folder import Folder, new_header
from baserate.experiments.storage.ids import IdTaken, id_key
from baserate.experiments.storage.journal import Event, read_journal
from baserate.experiments.storage.journal_writer import JournalWriter
from baserate.experiments.storage.locks import running_lock
from baserate.experiments.storage.withdrawal_record import (
    Withdrawal,
    hashed,
    record_withdrawal,
    withdrawn_hashes,
)
from baserate.stimuli.loading import load_study

STUDY = 'consent = { pages = ["Hello."] }\n' + PROBLEM + "[conditions.a]\n[conditions.b]\n"
STATIONS = ["", "A", "a"]


def declining(screen):
    return "no" if screen.name == "consent" else always_correct(screen)


def counted(folder, study, station=""):
    with folder.locked():
        return folder.places_taken(study, station)


class Lab:
    """Each method named in EVENTS does one thing that can happen to a shared folder."""

    EVENTS = (
        *("start", "start_with_0_2_0", "end", "end", "resume", "resume_with_0_2_0") * 2,
        *("withdraw", "withdraw_with_0_2_0", "exclude", "copy", "copy_in", "rename", "delete"),
        *("truncate", "spoil_index", "restore_old_index"),
    )

    def __init__(self, home, rng):
        self.home, self.rng = home, rng
        self.studies = [load_study(study_file(home, STUDY.replace("blue", c))) for c in "xy"]
        self.folder = Folder(home / "data", "mine")
        self.folder.prepare()
        self.index = index_path(self.folder.path)
        self.running, self.old_indexes = {}, [b""]

    def recount(self, study, station):
        """With neither the index nor the locks."""
        sessions, withdrawn = {}, withdrawn_hashes(self.folder.path)
        for path in self.folder.path.glob("*.jsonl"):
            with suppress(BaserateError):
                journal = read_journal(path)
                header = journal.header
                if (
                    (journal.status == "complete" or path in self.running)
                    and (journal.study.version, header.station.lower()) == (study.version, station)
                    and hashed(header.session) not in withdrawn
                ):
                    sessions[header.session] = Assignment(header.condition, header.task_order)
        return Counter(sessions.values())

    def any_journal(self):
        idle = sorted({*self.folder.path.glob("*.jsonl")} - {*self.running})
        if not idle:
            raise BaserateError("There is none yet.")
        return self.rng.choice(idle)

    def new_path(self):
        return self.folder.journal_path(f"x{self.rng.getrandbits(40)}")

    def hold(self, enrolment):
        stack = ExitStack()
        session = stack.enter_context(enrolment)
        self.running[session.journal.path] = stack, session

    @contextmanager
    def without_index(self, path):
        with running_lock(path), closing(JournalWriter.reopen(path)) as writer:
            yield Session(read_journal(path), writer)

    def start(self):
        before = {path: path.read_bytes() for path in self.folder.path.glob("*.*l")}
        study, station = self.rng.choice(self.studies), self.rng.choice(STATIONS)
        self.hold(enrol(self.folder, study, None, station=station))
        assert all(path.read_bytes() == content for path, content in before.items())
        assert id_key([*self.running][-1].stem) not in {id_key(path.stem) for path in before}

    def start_with_0_2_0(self):
        path, assignment = self.new_path(), Assignment(self.rng.choice("ab"), ("q",))
        header = new_header(self.studies[0], "real", path.stem, assignment, 1)
        JournalWriter.create(path, header, sync=False).close()
        self.hold(self.without_index(path))

    def end(self):
        if self.running:
            stack, session = self.running.pop(self.rng.choice(sorted(self.running)))
            people = [Scripted(), Scripted(), Scripted(declining), Scripted(patience=0), None]
            with stack, suppress(Stopped):
                if person := self.rng.choice(people):  # None is a kill, which writes nothing
                    session.conduct(person)

    def resume(self):
        if waiting := sorted(journal.path for journal in unfinished(self.folder)):
            self.hold(readmit(self.rng.choice(waiting)))

    def resume_with_0_2_0(self):
        if waiting := sorted(journal.path for journal in unfinished(self.folder)):
            path = self.rng.choice(waiting)
            self.hold(self.without_index(path))
            self.running[path][1].note_resume({})

    def withdraw(self):
        header = read_journal(self.any_journal()).header
        baserate.withdraw(
            header.participant, data=self.folder.data, session=header.session, confirm=True
        )
        assert not self.index.exists() or hashed(header.session) not in self.index.read_text()

    def withdraw_with_0_2_0(self):
        """Also as when a withdrawal is recorded and then interrupted."""
        path = self.any_journal()
        session = hashed(read_journal(path).header.session)
        record_withdrawal(self.folder.path, Withdrawal("mine", "real", (session,)))
        if self.rng.random() < 0.5:
            path.unlink()

    def exclude(self):
        path = self.any_journal()
        if read_journal(path).status != "incomplete":
            with closing(JournalWriter.reopen(path)) as writer:
                writer.append(Event(event="exclude", data={"number": 1, "reason": "asleep"}))

    def copy(self):
        shutil.copy2(self.any_journal(), self.new_path())

    def copy_in(self):
        """Another lab's journal, under a new name or over one of ours."""
        target = self.rng.choice([self.new_path, self.any_journal])()
        theirs = sit(self.home / "other lab", self.studies[0], condition=self.rng.choice("ab"))
        content = theirs.path.read_bytes()
        if not target.exists() or len(content) != target.stat().st_size:
            target.write_bytes(content)

    def rename(self):
        self.any_journal().rename(self.new_path())

    def delete(self):
        self.any_journal().unlink()

    def truncate(self):
        path = self.any_journal()
        path.write_bytes(path.read_bytes()[: self.rng.choice([0, 500])])

    def spoil_index(self):
        if self.index.exists() and (content := bytearray(self.index.read_bytes())):
            position = self.rng.randrange(len(content))
            content[position] ^= 1
            self.index.write_bytes(self.rng.choice([content, content[:position]]))
            if self.rng.random() < 0.3:
                self.index.unlink()

    def restore_old_index(self):
        if not self.running:  # a session that has just been resumed has not yet written a line
            self.index.write_bytes(self.rng.choice(self.old_indexes))


@pytest.mark.parametrize("times", ["exact", "never change"])
@pytest.mark.parametrize("seed", range(4))
def test_the_index_agrees_with_a_recount_whatever_happens(tmp_path, monkeypatch, seed, times):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    rng = Random(seed)
    lab, history, done = Lab(tmp_path, rng), [], set()
    for _ in range(120):
        history.append(rng.choice(Lab.EVENTS))
        with suppress(BaserateError):  # there may be no journal that it can happen to
            getattr(lab, history[-1])()
            done.add(history[-1])
        if times == "never change":  # the worst that FAT or a network drive's cache can do
            for path in (lab.folder.path, *lab.folder.path.glob("*.jsonl")):
                os.utime(path, (10**9, 10**9))
        if rng.random() < 0.6:  # so that changes also pile up between two enrolments
            for study, station in zip([*lab.studies, lab.studies[0]], ["", "", "a"], strict=True):
                assert counted(lab.folder, study, station) == lab.recount(study, station), history
            if lab.index.exists():
                lab.old_indexes.append(lab.index.read_bytes())
    for stack, _ in lab.running.values():
        stack.close()
    assert len(done) >= len({*Lab.EVENTS}) - 2


@pytest.fixture
def study(tmp_path):
    return study_file(tmp_path, STUDY)


@pytest.fixture
def folder(tmp_path, study):
    """With three finished sessions, all in the index."""
    for _ in range(3):
        sit(tmp_path / "data", study)
    folder = Folder(tmp_path / "data", "mine")
    counted(folder, load_study(study))
    assert len(read_index(folder.path)) == 3
    return folder


@pytest.mark.parametrize("participant", [None, "anna"])
def test_a_run_opens_as_many_files_after_60_sessions_as_after_6(
    tmp_path, study, monkeypatch, participant
):
    monkeypatch.setattr(os, "fsync", lambda _: None)

    def files_opened(sessions):
        data, opened = tmp_path / str(sessions), []
        for _ in range(sessions // 3):
            for person in (Scripted(patience=1), Scripted(declining), Scripted()):
                sit(data, study, person=person)

        def counting(real):
            return lambda path, *more, **options: (
                opened.append(path) or real(path, *more, **options)
            )

        with monkeypatch.context() as patch:
            for owner, name in [(Path, "open"), (os, "open"), (os, "scandir"), (os, "listdir")]:
                patch.setattr(owner, name, counting(getattr(owner, name)))
            visit(study, participant, StandIn(always_correct), data=data)
        return sum(str(data) in str(path) for path in opened)

    assert 0 < files_opened(6) == files_opened(60)


def test_a_used_id_is_refused_and_not_offered_whatever_the_index_says(folder, study):
    before = index_path(folder.path).read_bytes()
    sit(folder.data, study, "P004")
    index_path(folder.path).write_bytes(before)
    assert folder.next_id() == "P005"
    with pytest.raises(IdTaken):
        sit(folder.data, study, "p004")


def test_a_journal_that_a_stale_listing_leaves_out_is_not_overwritten(folder, study, monkeypatch):
    before = folder.journal_path("P001").read_bytes()
    monkeypatch.setattr(os, "listdir", lambda _: [])
    with pytest.raises(IdTaken):
        sit(folder.data, study)
    assert folder.journal_path("P001").read_bytes() == before


def test_a_session_resumed_by_0_2_0_counts_though_windows_lists_its_old_size(
    folder, study, monkeypatch
):
    path = sit(folder.data, study, person=Scripted(patience=1)).path
    assert counted(folder, load_study(study)).total() == 3
    listed = list(assignment_index.list_journals(folder.path))
    monkeypatch.setattr("baserate.experiments.storage.folder.list_journals", lambda _: listed)
    with running_lock(path), closing(JournalWriter.reopen(path)) as writer:
        writer.append(Event(event="resume"))
        assert counted(folder, load_study(study)).total() == 4


@pytest.mark.parametrize("name", ["P004.jsonl", ".assignments"])
def test_a_file_that_another_program_has_locked_does_no_lasting_harm(
    folder, study, monkeypatch, name
):
    def unless_locked(real):
        def refusing(path, *more, **options):
            if path.name == name:
                raise PermissionError(errno.EACCES, "In use")
            return real(path, *more, **options)

        return refusing

    sit(folder.data, study)
    with monkeypatch.context() as patch:
        for method in ("open", "unlink"):
            patch.setattr(Path, method, unless_locked(getattr(Path, method)))
        assert sit(folder.data, study).header.participant == "P005"
    assert counted(folder, load_study(study)).total() == 5


def test_another_releases_index_is_not_trusted(folder, monkeypatch):
    monkeypatch.setattr(assignment_index, "_release", lambda: "99")
    assert read_index(folder.path) is None


@pytest.mark.parametrize("state", ["whole", "torn", "moved", "damaged"])
def test_a_withdrawal_leaves_nothing_of_the_person_in_any_index(folder, state):
    path = folder.journal_path("P002")
    code = read_journal(path).header.session
    backup = shutil.copytree(folder.path, folder.data / "backup")
    if state == "torn":
        index_path(folder.path).write_bytes(index_path(folder.path).read_bytes()[:-5])
    elif state == "moved":
        for own in folder.path.glob("P002.*"):
            own.unlink()
    elif state == "damaged":
        path.write_bytes(b"")
    baserate.withdraw("P002", data=folder.data, confirm=True)
    for file, content in contents(folder.data).items():
        if file.name != "withdrawn.count":
            assert not any(word.encode() in content for word in ("P002", code, hashed(code)))
    assert len(read_index(backup)) == 2


def test_a_withdrawal_on_a_drive_without_locks_deletes_the_index(folder, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(assignment_index, "folder_lock", refuse)
    baserate.withdraw("P002", data=folder.data, confirm=True)
    assert not index_path(folder.path).exists() and not folder.journal_path("P002").exists()


def test_the_index_holds_no_id_and_is_neither_reported_nor_exported(folder, tmp_path):
    assert b"p00" not in index_path(folder.path).read_bytes().lower()
    assert not told(folder.data)
    baserate.export(folder.data, out=tmp_path / "export")
    assert ".assignments" not in {path.name for path in (tmp_path / "export").rglob("*")}
