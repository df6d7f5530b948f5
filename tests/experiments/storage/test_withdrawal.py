"""A withdrawal removes all of one person and nothing of anyone else, however it is interrupted."""

import errno
import shutil
from pathlib import Path

import pytest
from data_folders import RELEASE, answering, contents, counted, read, zipped
from lab import Scripted, sit
from stand_in import visit

import baserate
from baserate import BaserateError
from baserate.commands import records
from baserate.experiments.storage import withdrawal


@pytest.fixture(params=["0.2.0", "today"])
def folder(request, tmp_path):
    """P001 answered 2, and P002 and P003 answered 95. P002 is excluded."""
    folder = tmp_path / "data" / "casscells"
    if request.param == "0.2.0":
        skip = shutil.ignore_patterns("P005*", "*.count")
        return Path(shutil.copytree(RELEASE / "data" / "casscells", folder, ignore=skip))
    for answer in ("2", "95", "95"):
        sit(folder.parent, "casscells", person=answering(answer))
    baserate.exclude("P002", "used a phone", data=folder)
    return folder


def names(paths):
    return {path.name for path in paths}


def test_copies_go_whatever_their_names_and_what_holds_others_too_is_named(folder):
    data = folder.parent
    baserate.export(data, out=data / "export")
    zipped(folder, data / "monday.zip")
    (data / ".trash").mkdir()
    (data / "payments.txt").write_text("P001 5 EUR\nP003 5 EUR\n", encoding="utf-16")
    (data / "rota.txt").write_text("P0031 on Monday")
    copies = {"P003 - Copy.csv": "csv", "P003.jsonl.bak": "jsonl", "../.trash/x": "csv"}
    for name, suffix in copies.items():
        shutil.copy(folder / f"P003.{suffix}", folder / name)
    others = {path: content for path, content in contents(data).items() if b"P003" not in content}

    deleted = baserate.withdraw("P003", data=data, confirm=True)
    assert names(deleted) >= {"P003.jsonl", "P003.csv", "P003 - Copy.csv", "P003.jsonl.bak", "x"}
    assert names(deleted.left) == {"export", "monday.zip", "payments.txt"}
    assert not any(map(Path.exists, deleted))
    changed = {path.name for path in others if contents(data).get(path) != others[path]}
    assert changed <= {"P003.notes", "p003.lock", ".assignments"}
    for source in (data, data / "export", data / "monday.zip"):
        [dataset], _ = read(source)
        assert (list(dataset.participants["participant"]), dataset.withdrawn) == (
            ["P001", "P002"],
            1,
        )
    status = baserate.status(data)
    assert (list(status.sessions["participant"]), status.withdrawn) == (["P001", "P002"], 1)


def test_a_damaged_namesake_is_someone_else(folder):
    other = sit(folder.parent, "cab", "P001").path
    other.write_bytes(other.read_bytes().replace(b'"welcome","rt', b'"welcome"; rt'))
    before = contents(folder.parent)
    with pytest.raises(BaserateError, match="2 sessions have the ID P001"):
        baserate.withdraw("P001", data=folder.parent, confirm=True)
    assert contents(folder.parent) == before
    deleted = baserate.withdraw("P001", data=folder.parent, study="cab", confirm=True)
    assert {*deleted} == {other, other.with_suffix(".csv")}


@pytest.mark.parametrize("place", ["labB", "casscells"])
def test_another_labs_csv_with_the_same_name_stays(folder, tmp_path, place):
    theirs = sit(tmp_path / "b", "casscells", "P001", answering("50")).path.with_suffix(".csv")
    (folder.parent / place).mkdir(exist_ok=True)
    copy = Path(shutil.copy(theirs, folder.parent / place))
    code = baserate.status(folder).sessions["journal"][0]
    code = Path(code).read_text("utf-8").split('"session":"')[1][:6]
    deleted = baserate.withdraw("P001", data=folder.parent, session=code, confirm=True)
    assert copy.read_bytes() == theirs.read_bytes() and copy in deleted.left
    assert not (folder / "P001.jsonl").exists()


def test_a_file_with_two_people_in_it_is_kept_and_named(folder):
    for suffix in (".csv", ".jsonl"):
        with (folder / f"P001{suffix}").open("ab") as file:
            file.write((folder / f"P003{suffix}").read_bytes())
        (folder / f"P003{suffix}").unlink()
    deleted = baserate.withdraw("P001", data=folder, confirm=True)
    assert names(deleted.left) >= {"P001.csv", "P001.jsonl"} and all(map(Path.exists, deleted.left))


def test_a_journal_under_someone_elses_name_stays(folder):
    (folder / "P003.jsonl").replace(folder / "P001.jsonl")
    baserate.withdraw("P001", data=folder, confirm=True)
    assert counted(folder) == {"P003": "95"}


def test_shared_notes_lose_only_this_persons_lines(folder):
    baserate.note("P001", "came late", data=folder)
    joined = (folder / "P001.notes").read_bytes() + (folder / "P002.notes").read_bytes()
    (folder / "all.notes").write_bytes(joined)
    baserate.withdraw("P001", data=folder, confirm=True)
    assert (folder / "all.notes").read_bytes() == (folder / "P002.notes").read_bytes()


def test_an_emptied_journal_is_withdrawn_with_its_csv_and_notes(folder):
    (folder / "P002.jsonl").write_bytes(b"")
    deleted = baserate.withdraw("P002", data=folder, confirm=True)
    assert names(deleted) == {"P002.jsonl", "P002.csv", "P002.notes"}
    assert baserate.status(folder).withdrawn == 1


@pytest.mark.parametrize("emptied", [False, True])
@pytest.mark.parametrize("fault", [KeyboardInterrupt, PermissionError(errno.EACCES, "In use")])
def test_stopped_at_any_file_the_person_is_out_and_a_second_run_finishes(
    folder, tmp_path, monkeypatch, fault, emptied
):
    shutil.copy(folder / "P002.csv", folder / "for Ann.csv")
    if emptied:
        (folder / "P002.jsonl").write_bytes(b"")
    delete = withdrawal._delete
    for held in ("P002.notes", "P002.csv", "for Ann.csv", "P002.jsonl"):
        data = Path(shutil.copytree(folder, tmp_path / f"at {held}"))

        def unless_held(path, trace, held=held):
            if path.name == held:
                raise fault
            delete(path, trace)

        with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, BaserateError)):
            patch.setattr(withdrawal, "_delete", unless_held)
            baserate.withdraw("P002", data=data, confirm=True)
        assert (data / held).exists()
        assert counted(data) == {"P001": "2", "P003": "95"}
        if held.endswith(".csv"):
            with pytest.raises(BaserateError, match="withdrawn session"):
                read(data / held)
        baserate.withdraw("P002", data=data, confirm=True)
        assert not [path for path, content in contents(data).items() if b"P002" in content]
        assert not list(data.glob("P002*")) and baserate.status(data).withdrawn == 1


def test_a_half_deleted_session_is_neither_resumed_nor_given_a_place(tmp_path):
    path = sit(tmp_path, "casscells", "P1", Scripted(patience=2)).path
    kept = path.read_bytes()
    baserate.withdraw("P1", data=tmp_path, confirm=True)
    path.write_bytes(kept)  # as a synchronised folder brings it back
    with pytest.raises(BaserateError, match="is withdrawn"):
        visit("casscells", "P1", data=tmp_path, resume=True)
    with pytest.raises(BaserateError, match="no unfinished session"):
        visit("casscells", data=tmp_path, resume=True)


def test_someone_who_is_only_in_an_export_can_withdraw(tmp_path):
    export = Path(shutil.copytree(RELEASE / "export-xlsx", tmp_path / "labB"))
    deleted = baserate.withdraw("B1", data=tmp_path, confirm=True)
    assert (deleted, list(deleted.left)) == ([], [export])
    datasets, _ = read(export)
    assert [(list(d.participants["participant"]), d.withdrawn) for d in datasets] == [
        (["P001"], 1),
        (["B2"], 0),
    ]


def test_an_old_export_does_not_bring_back_someone_withdrawn_with_0_2_0(tmp_path):
    """Its withdrawals name nobody, so here P003 may be the one."""
    skip = shutil.ignore_patterns("P003*")
    shutil.copytree(RELEASE / "data" / "casscells", tmp_path / "casscells", ignore=skip)
    shutil.copytree(RELEASE / "export-csv", tmp_path / "export")
    [dataset], _ = read(tmp_path)
    assert "P003" not in {*dataset.participants["participant"]}
    assert any("P003" in warning and "withdrawn" in warning for warning in dataset.warnings)
    assert counted([tmp_path, tmp_path / "export"]) == {"P001": "2", "P003": "95"}


def test_a_zip_that_will_keep_the_session_is_named_before_the_question(folder, monkeypatch, capsys):
    zipped(folder, folder.parent / "monday.zip")
    shutil.rmtree(folder)
    shown = []
    monkeypatch.setattr(
        records, "prompt", lambda *_, **__: shown.append(capsys.readouterr()) or "y"
    )
    records.withdraw("P003", data=folder.parent)
    assert "monday.zip holds the session" in shown[0].out
    assert "baserate withdraw" not in repr(baserate.status(folder.parent))
