"""The output folder is written whole or not at all, and only our own files are replaced."""

import os

import pytest
from made_up import answers, choosers

import baserate
from baserate.analysis.report import canvas

TABLE = answers(["2%", "95%"])


@pytest.fixture(autouse=True)
def blank_figures(monkeypatch):
    def save(figure, stem, mark):
        stem.parent.mkdir(exist_ok=True)
        stem.with_suffix(".svg").write_bytes(b"")
        return b""

    monkeypatch.setattr(canvas, "save", save)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", ["report.html", "tables/problems.csv", "tables", "figures"])
def test_a_users_file_in_the_way_stops_everything(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(baserate.BaserateError, match="another --out"):
        baserate.analyze(TABLE, out=tmp_path)
    assert contents(tmp_path) == before


def test_an_earlier_table_that_is_now_the_input_is_not_replaced(tmp_path):
    baserate.analyze(TABLE, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(baserate.BaserateError, match="part of the input"):
        baserate.analyze(tmp_path / "tables/answers.csv", out=tmp_path)
    assert contents(tmp_path) == before


def test_a_second_report_leaves_nothing_of_the_first_and_all_of_the_users(tmp_path):
    baserate.analyze(TABLE, out=tmp_path)
    (tmp_path / "tables/mine.csv").write_text("mine")
    second = baserate.analyze(choosers([3]), out=tmp_path)
    assert {path.stem for path in tmp_path.glob("tables/*.csv")} == {"mine", *second}
    assert not (tmp_path / "figures/answers.svg").exists()


@pytest.mark.parametrize("out", [".", "report"])
def test_results_inside_the_input_folder_are_not_read_as_data(tmp_path, out):
    TABLE.to_csv(tmp_path / "answers.csv", index=False)
    baserate.analyze(tmp_path, out=tmp_path / out)
    assert list(baserate.analyze(tmp_path, out=tmp_path / out).problems.n) == [2]


def test_results_written_among_sessions_do_not_hide_them(tmp_path):
    baserate.simulate("casscells", 2, seed=1, data=tmp_path / "room-1")
    baserate.simulate("casscells", 3, seed=2, data=tmp_path / "room-2")
    baserate.analyze(tmp_path / "room-1", out=tmp_path / "room-1")
    assert list(baserate.analyze(tmp_path).problems.n) == [5]


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(28, "No space"), baserate.BaserateError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_midway_changes_nothing(tmp_path, monkeypatch, fault, raised):
    baserate.analyze(TABLE, out=tmp_path / "old")
    before = contents(tmp_path)

    def fail(*_):
        raise fault

    monkeypatch.setattr(canvas, "save", fail)
    for out in ("old", "new"):
        with pytest.raises(raised):
            baserate.analyze(answers(["50%"]), out=tmp_path / out)
    assert contents(tmp_path) == before


def test_the_draft_of_a_killed_command_goes_once_it_is_old(tmp_path):
    old, recent, users = (tmp_path / f".draft-{end}" for end in ("0a1b2c3d", "4e5f6a7b", "thesis"))
    for folder in (old, recent, users):
        folder.mkdir()
    for folder in (old, users):
        os.utime(folder, (0, 0))
    baserate.analyze(TABLE, out=tmp_path)
    assert set(tmp_path.glob(".draft-*")) == {recent, users}
