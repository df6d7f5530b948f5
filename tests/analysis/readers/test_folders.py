"""Every file under a folder is used or named, and every session counts once or is named."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from data_folders import RELEASE, answering, counted, read, told, zipped
from lab import PROBLEM, Scripted, sit, study_file

import baserate
from baserate import BaserateError
from baserate.experiments.storage import notes
from baserate.experiments.storage.enrolment import enrol
from baserate.experiments.storage.folder import Folder
from baserate.stimuli.loading import load_study

BOTH = {"A1": "2", "B1": "95"}


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():  # Wine reports success, and makes nothing
        pytest.skip("Wine makes no symbolic links, and Windows needs special rights for them.")


@pytest.fixture
def data(tmp_path):
    sit(tmp_path / "data", "casscells", "A1", answering("2"))
    return tmp_path / "data"


@pytest.fixture
def lab_b(tmp_path):
    return sit(tmp_path / "b", "casscells", "B1", answering("95")).path.parent


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copytree(RELEASE / "data" / "casscells", tmp_path / "old" / "casscells"))


def seen_by_status(data):
    return sorted(baserate.status(data).sessions["participant"])


@pytest.mark.parametrize(
    "send",
    [
        lambda lab, data: shutil.copytree(lab, data / "__labB"),
        lambda lab, data: zipped(lab, data / "labB.zip"),
        lambda lab, data: baserate.export(lab, out=data / "deep" / "labB"),
        lambda lab, data: baserate.export(lab, out=data / "labB", format="xlsx"),
        lambda lab, data: link(data / "labB", lab),
    ],
    ids=["underscores", "zip", "export", "workbook", "link"],
)
def test_another_labs_sessions_count_however_they_come_and_only_once(data, lab_b, send):
    send(lab_b, data)
    assert counted(data) == BOTH and seen_by_status(data) == ["A1", "B1"]
    shutil.copytree(lab_b, data / "again")
    assert counted(data) == BOTH and seen_by_status(data) == ["A1", "B1"]


def test_old_exports_pool_with_old_and_new_journals(old):
    sit(old.parent, "casscells", "new", answering("50"))
    sources = [old, RELEASE / "export-csv", RELEASE / "export-xlsx"]
    people = counted(sources, study="casscells")
    assert sorted((name[:4], answer) for name, answer in people.items()) == [
        ("B1", "2"),
        ("P001", "2"),
        ("P001", "95"),
        ("P003", "95"),
        ("new", "50"),
    ]
    [casscells, _], _ = read(sources)
    assert casscells.withdrawn == 1 and casscells.participants["version"].nunique() == 1


def test_links_that_loop_or_lead_nowhere_are_no_trap(data, lab_b):
    for name, target in {"self": data, "up": data.parent, "gone": data / "no", "o": "o"}.items():
        link(data / name, target)
    assert counted(data) == {"A1": "2"}
    assert all(str(data / name) in told(data) for name in ("up", "gone", "o"))


@pytest.mark.parametrize("name", [".hidden/B1.jsonl", "B1.jsonl.bak", "B1.txt"])
def test_a_journal_that_was_put_aside_is_named_and_counts_on_request(data, lab_b, name):
    (data / name).parent.mkdir(exist_ok=True)
    shutil.copy(lab_b / "B1.jsonl", data / name)
    assert counted(data) == {"A1": "2"}
    assert str(data / name) in told(data) and str(data / name) in str(baserate.status(data))
    assert counted([data, data / name]) == BOTH


def test_every_other_file_is_named_and_only_in_private(data):
    files = {"paper.csv": "id,answer\n1,2\n", "x.sav": "?", "lab.notes": "Room 4", "z.zip": "PK"}
    for name, text in files.items():
        (data / "casscells" / name).write_text(text)
    [dataset], remarks = read(data)
    for name in files:
        assert name in told(data) and name in str(baserate.status(data))
        assert not any(name in remark.shareable for remark in (*dataset.warnings, *remarks))


def test_a_whole_folder_gives_nothing_to_remark(data):
    sit(data, "casscells", "left", Scripted(patience=0))
    sit(data, "casscells", "later", Scripted(patience=2))
    baserate.exclude("A1", "asleep", data=data)
    assert told(data) == ""


def test_a_zip_is_read_under_its_own_name_and_leaves_nothing_behind(data, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (data / "casscells" / "bad.jsonl").write_text("?\n")
    path = zipped(data, tmp_path / "data.zip")
    assert counted(path) == {"A1": "2"}
    assert str(path / "casscells" / "bad.jsonl") in told(path) and not list(scratch.iterdir())


HARMS = {
    "emptied": (lambda lines: [], 1),
    "a lost line": (lambda lines: lines[:3] + lines[4:], 4),
    "a lost end": (lambda lines: lines[:-1], 7),
    "swapped lines": (lambda lines: [*lines[:3], lines[4], lines[3], *lines[5:]], 4),
    "a repeated line": (lambda lines: lines[:4] + lines[3:], 5),
    "a prior": (lambda lines: [x.replace(b'"prior":0.001', b'"prior":1.001') for x in lines], 4),
    "a condition": (lambda lines: [x.replace(b'tion":"all"', b'tion":"alm"') for x in lines], 1),
    "a start": (lambda lines: [x.replace(b'"started":"2', b'"started":"x') for x in lines], 1),
    "a word": (lambda lines: [lines[0].replace(b"Welcome", b"Welcone"), *lines[1:]], 1),
}


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("who", ["P001", "new"])
def test_damage_is_placed_and_the_rest_is_analysed(old, harm, who):
    sit(old.parent, "casscells", "new", answering("2"))
    change, line = HARMS[harm]
    path = old / f"{who}.jsonl"
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))
    everyone = {"P001": "2", "P003": "95", "new": "2"}
    [dataset], _ = read(old)
    [warning] = dataset.warnings
    assert f"{who} is missing. {path}, line {line}:" in warning and f"{who}.csv" in warning
    assert dataset.unreadable_sessions == 1 and who not in {*dataset.participants["participant"]}
    if harm == "emptied":
        assert counted([old, path.with_suffix(".csv")]) == everyone


def test_a_changed_answer_in_an_old_journal_is_shown_by_its_csv(old):
    path = old / "P003.jsonl"
    path.write_bytes(path.read_bytes().replace(b'"response":"95"', b'"response":"85"'))
    assert f"{path}, line 4, is not as in P003.csv" in told(old)


def test_a_changed_choice_in_an_old_journal_needs_no_csv(tmp_path):
    path = Path(shutil.copy(RELEASE / "data" / "dome-wills-2025" / "P001.jsonl", tmp_path))
    assert len(read(path)[0][0].trials) == 88
    path.write_bytes(path.read_bytes().replace(b'"response":"R', b'"response":"C', 1))
    with pytest.raises(BaserateError, match=r"P001\.jsonl, line \d+: this line does not fit"):
        read(path)


@pytest.mark.parametrize("damage", [(b'"end",', b'"end";'), (b'"outcome":"co', b'"outcone":"co')])
def test_a_damaged_end_of_an_old_journal_is_not_taken_for_a_crash(old, damage):
    (old / "P001.csv").unlink()
    (old / "P001.jsonl").write_bytes((old / "P001.jsonl").read_bytes().replace(*damage))
    assert "P001.jsonl, line 7" in told(old)


def test_a_whole_copy_stands_in_for_a_damaged_journal(data):
    path = data / "casscells" / "A1.jsonl"
    shutil.copy(path, path.with_suffix(".jsonl.bak"))
    path.write_bytes(path.read_bytes().replace(b'"response":"2"', b'"response":"3"'))
    assert counted(data) == {"A1": "2"} and f"{path}, line 4" in told(data)


def test_a_csv_without_its_journal_is_missing_until_it_is_named(data, lab_b):
    sheet = shutil.copy(lab_b / "B1.csv", data)
    assert counted(data) == {"A1": "2"} and "B1 is missing" in told(data)
    assert counted([data, sheet]) == BOTH


def test_old_and_new_csv_files_of_one_design_are_one_data_set(old, tmp_path):
    sit(old.parent, "casscells", "new", answering("50"))
    shutil.copytree(old, tmp_path / "sent", ignore=shutil.ignore_patterns("*.jsonl"))
    assert counted(tmp_path / "sent") == {"P001": "2", "P003": "95", "new": "50"}


@pytest.mark.parametrize("who", ["P001", "new"])
def test_an_exclusion_travels_in_the_journal(old, tmp_path, who):
    sit(old.parent, "casscells", "new", answering("2"))
    baserate.exclude(who, "asleep", data=old)
    (old / f"{who}.notes").unlink()
    assert who not in counted(old) and len(counted(old)) == 2


def test_an_exclusion_during_the_session_reaches_the_journal_at_its_end(data):
    with enrol(Folder(data, "casscells"), load_study("casscells"), "A2") as session:
        baserate.exclude("A2", "used a phone", data=data)
        session.conduct(Scripted())
    (data / "casscells" / "A2.notes").unlink()
    assert counted(data) == {"A1": "2"} and "damaged" not in told(data)


def test_the_loss_of_notes_by_0_2_0_is_noticed(old):
    assert ".notes" not in told(old)
    for path in old.glob("*.notes"):
        path.unlink()
    assert "copy the .notes files too" in told(old)
    assert "P002" not in counted([old, RELEASE / "export-csv"])


@pytest.mark.parametrize("step", [0, -1], ids=["one second", "clock set back"])
def test_the_order_of_writing_decides(data, monkeypatch, step):
    for number, undo in enumerate([False, True, False, True]):
        monkeypatch.setattr(
            notes, "now", lambda n=number: f"20{50 + step * n}-01-01T00:00:00+00:00"
        )
        baserate.exclude("A1", "asleep", undo=undo, data=data)
        assert ("A1" in counted(data)) == undo
        shutil.copytree(data / "casscells", data / f"backup {number}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_notes_that_notepad_saved_again_still_hold(old, encoding):
    path = old / "P002.notes"
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert "P002" not in counted(old) and told(old) == ""
    baserate.exclude("P002", undo=True, data=old)
    assert "P002" in counted(old)


def test_different_plans_are_refused_until_one_is_named(tmp_path):
    data, strict = tmp_path / "data", PROBLEM + "[analysis]\ntolerance = 1\n"
    sit(data, study_file(tmp_path, strict), "P1")
    sit(tmp_path / "b", study_file(tmp_path, strict.replace("= 1\n", "= 40\n")), "P2")
    baserate.export(tmp_path / "b", out=tmp_path / "export")
    for other in ("b", "export"):
        with pytest.raises(BaserateError, match=r"= 1\.0 in P1; tolerance = 40\.0 in P2.*--study"):
            read([data, tmp_path / other])
        [dataset], _ = read([data, tmp_path / other], study=study_file(tmp_path, strict))
        assert (len(dataset.participants), dataset.plan.tolerance) == (2, 1)


def test_a_released_plan_becomes_todays_and_a_labs_own_does_not():
    today = load_study("mammography")
    [bundled], _ = read(RELEASE / "data" / "mammography")
    assert (bundled.study.claims, bundled.plan) == (today.claims, today.analysis)
    [own], _ = read(RELEASE / "data" / "own-problem")
    assert own.study.claims == load_study(RELEASE / "own-problem.toml").claims
