"""Files that Excel or a mail program has saved again are still their session's."""

import shutil

import pytest
from data_folders import RELEASE, answering, counted, read, told
from lab import sit

import baserate
from baserate.experiments.storage.folder import Folder


@pytest.fixture
def folder(tmp_path):
    """By 0.2.0. P001 answered 2, and P003 answered 95. P002 is excluded."""
    skip = shutil.ignore_patterns("P005*", "*.count")
    folder = shutil.copytree(RELEASE / "data" / "casscells", tmp_path / "casscells", ignore=skip)
    for name, time in {"P003.jsonl": b'"rt":%s,', "P003.csv": b",%s,"}.items():
        content = (folder / name).read_bytes()
        for seconds in (b"1.25", b"2.75"):  # a person's times differ, and a script's do not
            content = content.replace(time % b"0.5", time % seconds, 1)
        (folder / name).write_bytes(content)
    return folder


def save(folder, name, answer):
    content = (folder / "P003.csv").read_bytes()
    assert content.count(b",95,") == 1
    (folder / name).write_bytes(content.replace(b",95,", b",%s," % answer))
    return folder / name


def test_another_spelling_of_a_number_is_no_difference(folder):
    save(folder, "P003.csv", b"95.0")
    assert "differs" not in told(folder)


def test_an_edited_csv_that_is_read_is_not_said_to_be_passed_over(folder):
    edited = save(folder, "P003.csv", b"59")
    assert "The journal was used" in told(folder)
    assert counted(edited) == {"P003": "59"}
    assert "The journal was used" not in told(edited)


@pytest.mark.parametrize("answer", [b"95.0", b"09-May"])
def test_a_copy_with_a_changed_answer_is_no_second_person(folder, answer):
    copy = save(folder, "edited.csv", answer)
    assert counted([folder, copy]) == {"P001": "2", "P003": "95"}
    assert "missing" not in told(folder)
    assert copy in baserate.withdraw("P003", data=folder, confirm=True)


def test_line_ends_that_were_converted_twice(tmp_path):
    path = sit(tmp_path, "casscells", person=answering("2")).path
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\r\n"))
    assert counted(tmp_path) == {"P001": "2"}


def test_a_withdrawal_is_counted_where_there_are_only_csv_files(folder):
    for path in folder.glob("*.jsonl"):
        path.unlink()
    baserate.withdraw("P003", data=folder, confirm=True)
    [dataset], _ = read(folder)
    assert (list(dataset.participants["participant"]), dataset.withdrawn) == (["P001", "P002"], 1)


def test_an_export_that_is_made_again_says_nothing_of_the_one_it_replaces(folder):
    out = folder / "export"
    baserate.export(folder, out=out)
    baserate.withdraw("P003", data=folder, confirm=True)
    assert "still hold a withdrawn session" in told(folder)
    assert str(out) not in " ".join(baserate.export(folder, out=out).remarks)


def test_a_withdrawn_id_is_not_offered_again_wherever_the_numbers_began(tmp_path):
    for name in ("P101", "P102"):
        sit(tmp_path, "casscells", name)
    baserate.withdraw("P102", data=tmp_path, confirm=True)
    assert Folder(tmp_path, "casscells").next_id() == "P103"
    assert not told(tmp_path)


def test_the_backup_is_called_the_copy_and_not_the_studys_own_folder(tmp_path):
    path = sit(tmp_path, "casscells").path
    backup = shutil.copytree(path.parent, tmp_path / "backup")
    assert f"They are {backup / path.name}." in told(tmp_path)
