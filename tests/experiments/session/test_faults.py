"""Errors, signals and disks, including what Windows, macOS and shares are documented to refuse."""

import errno
import os
import signal
import stat
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from lab import lines
from stand_in import StandIn, account, fallible, start, substance, visit

from baserate import BaserateError
from baserate.experiments.screens import Stopped
from baserate.experiments.storage.journal import read_journal
from baserate.experiments.window import crashes
from baserate.support import disk

WINDOWS = sys.platform == "win32"


def doing(act, at=4):
    """A participant at whose nth screen something happens, just as they answer."""

    def manner(screen):
        if len(person.screens) == at:
            act()
        return fallible(screen)

    person = StandIn(manner)
    return person


def fail(data, person, message):
    with pytest.raises(BaserateError, match=message):
        visit("medin-edelson", "P1", person, data=data)
    return data / "medin-edelson" / "P1.jsonl"


def csv_rows(path):
    return len(path.with_suffix(".incomplete.csv").read_bytes().splitlines()) - 1


def test_an_error_leaves_a_log_with_no_home_path(tmp_path):
    person = doing((Path.home() / "no such folder" / "x").read_text)
    path = fail(tmp_path, person, r"crashed \(FileNotFoundError.*P1\.log.*--resume")
    log = path.with_suffix(".log").read_text(encoding="utf-8")
    assert "session.py" in log and "FileNotFoundError" in log and "'~" in log
    assert str(Path.home()) not in log and str(Path(__file__).parent) not in log
    assert len(read_journal(path).responses) == csv_rows(path) == 3
    assert lines(path)[-1]["cause"] == "FileNotFoundError"


@pytest.mark.parametrize("spelt", [r"C:\Users\Ann", r"C:\\Users\\Ann", "c:/users/ann"])
def test_a_windows_home_is_hidden_however_it_is_spelt(tmp_path, monkeypatch, spelt):
    monkeypatch.setattr(Path, "home", lambda: r"C:\Users\Ann")
    with pytest.raises(BaserateError), crashes.crash_logged(tmp_path / "log", ""):
        raise OSError(f"{spelt}/x")
    assert "OSError: ~/x" in (tmp_path / "log").read_text()


def test_a_signal_cannot_come_between_a_response_and_its_line(tmp_path):
    def twice():
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGINT)

    path = fail(tmp_path, doing(twice), r"stopped \(SIGTERM\)")
    assert len(read_journal(path).responses) == csv_rows(path) == 4


def test_a_second_ctrl_c_ends_a_session_that_hangs(monkeypatch):
    monkeypatch.setattr(crashes, "time", Mock(monotonic=Mock(side_effect=[0, 10])))
    with crashes.signals_stop_the_session():
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(Stopped):
            signal.raise_signal(signal.SIGINT)


@pytest.mark.skipif(WINDOWS, reason="Windows cannot limit the size of a process's files.")
def test_a_refused_write_stops_the_session_and_resume_loses_nothing(tmp_path):
    import resource

    whole = visit("medin-edelson", "P0", data=tmp_path, seed=1)
    most = whole.path.read_bytes().index(b"\n") + 3000
    process = start(
        *("medin-edelson", "--participant", "P1", "--data", tmp_path, "--seed", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
    )
    output, message = process.communicate()
    assert process.returncode == 1 and message.count("\n") == 1
    assert "could not write (File too large)" in message and "asked again" in message
    _, answered = account(output)
    assert len(read_journal(whole.path.with_stem("P1")).responses) >= answered - 1 > 5
    assert substance(visit("medin-edelson", "P1", data=tmp_path, resume=True)) == substance(whole)


def test_the_response_that_finds_the_disk_full_is_saved(tmp_path, monkeypatch):
    def used():
        return sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())

    capacity = []

    class Filling:
        def __init__(self, file):
            self.fileno, self.close, self.file = file.fileno, file.close, file

        def write(self, content):
            room = capacity[0] - used() if capacity else len(content)
            if not room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return self.file.write(content[:room])

    def opened(path, mode="r", *arguments, real=Path.open, **options):
        file = real(path, mode, *arguments, **options)
        return Filling(file) if mode == "xb" else file

    monkeypatch.setattr(Path, "open", opened)
    person = doing(lambda: capacity.append(used() + 30))
    path = fail(tmp_path, person, r"No space left.*Every response is saved\.")
    assert len(read_journal(path).responses) == csv_rows(path) == len(person.screens) == 4


def test_a_nearly_full_disk_is_refused_before_anyone_sits_down(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: Mock(free=10**6))
    assert not fail(tmp_path, StandIn(), r"only 1\.0 MB free").exists()


@pytest.mark.skipif(WINDOWS, reason="Windows lets nobody delete an open journal.")
def test_a_journal_deleted_in_mid_session_is_noticed_and_the_csv_has_it_all(tmp_path):
    person = doing((tmp_path / "medin-edelson" / "P1.jsonl").unlink)
    assert csv_rows(fail(tmp_path, person, "deleted or replaced")) == 4


def test_a_share_that_cannot_sync_a_folder_is_no_obstacle(tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    assert visit("casscells", data=tmp_path).status == "complete"


def test_a_share_that_cannot_lock_is_refused_before_the_window_opens(tmp_path, monkeypatch):
    locking = "filelock.WindowsFileLock._acquire" if WINDOWS else "fcntl.flock"
    monkeypatch.setattr(locking, Mock(side_effect=OSError(errno.ENOLCK, "No locks")))
    person = StandIn()
    fail(tmp_path, person, r"cannot store data here \(No locks\)")
    assert not hasattr(person, "words")


@pytest.mark.parametrize(("refusal", "fsyncs"), [(None, 0), (OSError(errno.ENOTSUP, ""), 1)])
def test_a_mac_empties_the_drives_cache_where_it_can(monkeypatch, refusal, fsyncs):
    fcntl = Mock(F_FULLFSYNC=51, fcntl=Mock(side_effect=refusal))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(disk, "sys", Mock(platform="darwin"))
    monkeypatch.setattr(os, "fsync", Mock())
    disk.sync_file(7)
    fcntl.fcntl.assert_called_once_with(7, 51)
    assert os.fsync.call_count == fsyncs


def test_a_csv_that_excel_holds_open_costs_nothing(tmp_path, monkeypatch):
    path = fail(tmp_path, StandIn(patience=3), "escape")

    def unless_held(real):
        def act(*paths, **options):
            if paths[-1].name == "P1.incomplete.csv":
                raise PermissionError(errno.EACCES, "Used by another process")
            return real(*paths, **options)

        return act

    for name in ("replace", "unlink"):
        monkeypatch.setattr(Path, name, unless_held(getattr(Path, name)))
    with pytest.raises(BaserateError, match=r"stopped \(escape\)"):
        visit("medin-edelson", "P1", StandIn(patience=3), data=tmp_path, resume=True)
    assert visit("medin-edelson", "P1", data=tmp_path, resume=True).status != "incomplete"
    assert path.with_suffix(".csv").exists() and not list(path.parent.glob(".*.part"))
