"""Faults that show on Windows alone, with its behaviour imitated. tests/wine has the real thing."""

import errno
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from lab import sit
from made_up import answers

import baserate
from baserate import cli
from baserate.experiments.storage.folder import Folder
from baserate.support.output_folder import output_folder
from baserate.support.paths import expand_wildcards


def test_an_unwritable_folder_is_refused_without_tempfiles_endless_retries(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("It would hang."))
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(baserate.BaserateError, match=r"cannot store data here \(Access is denied"):
        Folder(tmp_path, "casscells").prepare()


@pytest.mark.parametrize("cache_is_usable", [True, False])
def test_a_model_is_compiled_without_trying_to_write_beside_its_source(tmp_path, cache_is_usable):
    source, cache = tmp_path / "read-only", tmp_path / "cache"
    source.mkdir()
    if not cache_is_usable:
        cache.touch()
    (source / "mine.py").write_text(
        "import platformdirs\n"
        f"platformdirs.user_cache_dir = lambda *_, **__: {str(cache)!r}\n"
        "from baserate.analysis.models.compiling import kernel\n"
        "print(kernel(lambda x: x + 1)(2))\n"
    )
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    done = subprocess.run(
        [sys.executable, source / "mine.py"], capture_output=True, env=environment
    )
    assert done.stdout.strip() == b"3", done.stderr
    assert [path.name for path in source.iterdir()] == ["mine.py"]
    assert any(tmp_path.rglob("*.nbi")) == cache_is_usable


def test_a_report_stays_whole_while_one_of_its_tables_is_open_for_reading(tmp_path, monkeypatch):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def unless_open(move):
        def refusing(source, target):
            if tmp_path / "tables/problems.csv" in (source, target):
                raise PermissionError(errno.EACCES, "In use", str(source), None, str(target))
            return move(source, target)

        return refusing

    baserate.analyze(answers(["2%", "95%"]), out=tmp_path)
    before = contents()
    for name in ("rename", "replace"):
        monkeypatch.setattr(Path, name, unless_open(getattr(Path, name)))
    with pytest.raises(baserate.BaserateError, match=r"problems\.csv: cannot write.*Close it"):
        baserate.analyze(answers(["50%"]), out=tmp_path)
    assert contents() == before


def test_a_note_is_stored_as_typed_and_a_folder_may_begin_with_a_tilde(tmp_path, monkeypatch):
    sit(tmp_path / "lab", "casscells", "P1")
    note = "~/5 min late, $HOME %USERPROFILE% *"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["baserate", "note", "P1", note, "--data", "~/lab"])
    as_windows = SimpleNamespace(**vars(os) | {"name": "nt"})
    monkeypatch.setattr("typer.core.os", as_windows)
    monkeypatch.setattr(cli, "gc", Mock())
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert note in (tmp_path / "lab/casscells/P1.notes").read_text(encoding="utf-8")


def test_wildcards_work_in_any_part_of_a_path_though_no_shell_expands_them(tmp_path):
    for number, room in enumerate(["room 1", "room 2", "hall"]):
        sit(tmp_path / "[2027]" / room, "casscells", f"P{number}")
    results = baserate.analyze(tmp_path / "[2027]" / "room ?" / "*" / "*.jsonl", out=None)
    assert list(results.participants.participant) == ["P0", "P1"]


def test_two_stars_reach_every_level_and_no_wildcard_enters_a_hidden_folder(tmp_path):
    for number, place in enumerate([".", "a", "a/b", ".trash"]):
        (tmp_path / place).mkdir(exist_ok=True)
        (tmp_path / place / f"{number}.csv").touch()
    assert {path.stem for path in expand_wildcards(tmp_path / "**/*.csv")} == {"0", "1", "2"}
    assert {path.stem for path in expand_wildcards(tmp_path / "*/*.csv")} == {"1"}
    assert expand_wildcards(tmp_path / "a/**") == [tmp_path / "a"]


def test_a_name_that_begins_with_a_tilde_is_not_a_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("~draft.csv").write_text(answers(["2%", "95%"]).to_csv(index=False), encoding="utf-8")
    assert list(baserate.analyze("~draft.csv").problems.n) == [2]


def test_an_old_report_comes_back_if_a_new_file_cannot_be_put_in_place(tmp_path, monkeypatch):
    def write(*names):
        with output_folder(tmp_path, "analyze") as stage:
            for name in names:
                (stage / name).parent.mkdir(exist_ok=True)
                (stage / name).write_text(" ".join(names))

    def scanned(source, target, rename=Path.rename):  # as when a virus scanner holds a new file
        if source.name == "z.csv":
            raise PermissionError(errno.EACCES, "In use", str(source), None, str(target))
        return rename(source, target)

    write("a.csv", "figures/b.svg")
    monkeypatch.setattr(Path, "rename", scanned)
    with pytest.raises(baserate.BaserateError, match=r"z\.csv: cannot write"):
        write("a.csv", "c.csv", "z.csv")
    left = {path.name: path.read_text() for path in tmp_path.rglob("*.[cs][sv][vg]")}
    assert left == dict.fromkeys(["a.csv", "b.svg"], "a.csv figures/b.svg")
