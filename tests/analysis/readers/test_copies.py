"""A copy of a file counts once and is named. People who merely answered alike all count."""

import pandas as pd
import pytest

from baserate import BaserateError
from baserate.analysis.readers.read import read_datasets


def session(choice="R1", n=6, start=0.0, timed=True):
    cases = ["training,I1+PC1,C1,C1"] * (n - 2) + ["training,I1+PR1,R1,R1"]
    cases += [f"transfer,PC1+PR1,,{choice}"]
    times = [f"{start + 1 + i / 8:.3f}" if timed else "" for i in range(n)]
    rows = (f"{i},{case},{rt}" for i, (case, rt) in enumerate(zip(cases, times, strict=True), 1))
    return "trial,phase,symptoms,disease,response,rt|" + "|".join(rows)


def people(dataset):
    return list(dataset.participants.participant)


@pytest.mark.parametrize(
    "name",
    [
        "p2 (1).csv",
        "p2 - Copy.csv",
        "p2 copy 2.csv",
        "Copy of p2.csv",
        "p2 - Kopie (2).csv",
        "p2_backup.csv",
        "backup/p2.csv",
        "p2.tsv",
        "p2 (A's conflicted copy 2024-05-01).csv",
    ],
)
def test_a_copy_is_known_by_its_name_and_its_responses(read_files, name):
    files = {name: session("C1"), "p1.csv": session(), "p2.csv": session("C1"), "p3.csv": session()}
    data = read_files(files, ids="file")
    assert sorted(people(data)) == ["p1", "p2", "p3"]
    copied, alike = data.warnings
    assert name in copied.private and "p2.csv" in copied.private and "p2" not in copied.shareable
    assert "p3.csv and p1.csv" in alike.private
    assert data.rows.query("reason == 'a copy of another file'").n.sum() == 6
    assert len(people(read_files(files, ids="file", copies="keep", between="file"))) == 4


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(",", ";").replace(".", ",").replace("000", ""),
        lambda text: "|".join([text.split("|")[0], *text.split("|")[:0:-1]]),
        lambda text: "|".join(text.split("|")[:-2]),
        lambda text: text.replace(",,", ",NA,").lower(),
    ],
    ids=["in German Excel", "sorted", "before the end", "by R"],
)
def test_many_equal_times_show_a_copy_under_any_name(read_files, saved):
    files = {"p1.csv": session(n=14), "p2.csv": session(n=14, start=0.01)}
    assert people(read_files(files | {"sent.csv": saved(files["p1.csv"])}, ids="file")) == [
        "p1",
        "p2",
    ]


def test_a_copy_as_a_workbook_whose_ids_lost_their_zeros(tmp_path):
    table = pd.DataFrame({"participant": ["007", "008"], "answer": ["7.50%", "80%"]})
    table = table.assign(prior=0.1, hit_rate=0.8, false_alarm_rate=0.2)
    table.to_csv(tmp_path / "all.csv", index=False)
    table.assign(participant=[7, 8]).to_excel(tmp_path / "all.xlsx", index=False)
    [data], _ = read_datasets(tmp_path)
    assert people(data) == ["007", "008"]


def test_the_mark_of_a_copy_makes_no_condition(read_files):
    files = {"1_a.csv": session(), "1_a (1).csv": session(), "2_b.csv": session("C1")}
    data = read_files(files, file_name="{participant}_{condition}")
    assert list(data.participants.condition) == ["a", "b"]


def test_people_who_give_the_same_answer_all_count(read_files):
    data = read_files({f"p{n}.csv": "answer|80" for n in range(5)}, ids="file")
    assert (len(people(data)), data.warnings) == (5, ())


@pytest.mark.parametrize(
    "files",
    [
        {"data.csv": "answer|80", "data (1).csv": "answer|80", "data (2).csv": "answer|8"},
        {"data.csv": "age,answer|20,80", "data (1).csv": "age,answer|31,80"},
        dict.fromkeys(["p1.csv", "p2.csv"], session(n=12, timed=False)),
    ],
    ids=["numbered downloads", "another age", "long, with no times"],
)
def test_where_it_cannot_be_told_the_user_says(read_files, files):
    with pytest.raises(BaserateError, match=r"may be a copy.*--copies drop.*--copies keep"):
        read_files(files, ids="file")
    assert len(people(read_files(files, ids="file", copies="keep"))) == len(files)
    assert len(people(read_files(files, ids="file", copies="drop"))) == len(files) - 1


@pytest.mark.parametrize(("name", "n"), [("p1 - Copy.csv", 6), ("mended.csv", 12)])
def test_an_edited_copy_is_refused(read_files, name, n):
    with pytest.raises(BaserateError, match=f"edited copy of p1.csv, which has {n - 1} of its {n}"):
        read_files({"p1.csv": session(n=n), name: session("C1", n)}, ids="file", copies="drop")


def test_so_is_one_whose_times_were_rounded_but_not_a_numbered_download(read_files):
    files = {"data.csv": session(), "data (1).csv": session(start=0.01)}
    with pytest.raises(BaserateError, match=r"edited copy of data\.csv"):
        read_files(files, ids="file")
    data = read_files(files | {"data (2).csv": session(start=0.02)}, ids="file")
    assert (len(people(data)), data.warnings) == (3, ())


def test_declaring_files_apart_does_not_double_an_earlier_export(read_files):
    rows = ["participant,answer", *(f"{n},{10 * n}" for n in range(8))]
    files = {"may.csv": "|".join(rows[:7]), "june.csv": "|".join(rows)}
    with pytest.raises(BaserateError, match=r"may\.csv may be a copy of june\.csv"):
        read_files(files, between="file")
    assert len(people(read_files(files, copies="drop"))) == 8


def test_nor_does_having_no_ids(read_files):
    rows = ["answer", *map(str, range(15))]
    with pytest.raises(BaserateError, match=r"may\.csv may be a copy of june\.csv"):
        read_files({"may.csv": "|".join(rows[:12]), "june.csv": "|".join(rows)}, ids="row")


def test_a_small_table_that_another_holds_whole_is_named(read_files):
    earlier = "answer|8|80|5|33|12"
    dataset = read_files({"jan.csv": earlier, "feb.csv": f"{earlier}|70|1"}, ids="row")
    assert "jan.csv and feb.csv" in " ".join(dataset.warnings)
