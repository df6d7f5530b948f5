"""Our own CSV files, read as tables, count the same people as the journals do."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from data_folders import read
from lab import DIAGNOSIS, Scripted, sit, study_file
from made_up import said

import baserate
from baserate.experiments.session.dry_run import always_wrong

KEEPS_NON_LEARNERS = (
    DIAGNOSIS.replace("blocks = 2", "blocks = 2\ncriterion = 1").replace(
        "pairs = 1", 'pairs = 1\nnon_learners = "continue"'
    )
    + '[analysis]\nexclude = ["incomplete"]\n'
)


def two_sessions(data, study):
    """The CSV files of a learner and a non-learner."""
    journals = [sit(data, study, "good"), sit(data, study, "poor", Scripted(always_wrong))]
    assert [journal.status for journal in journals] == ["complete", "non-learner"]
    return [journal.path.with_suffix(".csv") for journal in journals]


def alone(sheets, folder):
    folder.mkdir()
    return [Path(shutil.copy(sheet, folder)) for sheet in sheets]


@pytest.fixture
def sheets(tmp_path):
    """One has been saved again, so they are read as tables although their journals are there."""
    sheets = two_sessions(tmp_path / "data", study_file(tmp_path, KEEPS_NON_LEARNERS))
    sheets[0].write_bytes(sheets[0].read_bytes().replace(b",0.5,", b",0.50,"))
    return sheets


def counted(results):
    return list(results.participants.participant[results.participants.included])


def test_a_sessions_csv_follows_the_plan_in_the_journal_beside_it(sheets):
    results = baserate.analyze(sheets)
    assert counted(results) == ["good", "poor"] and "rows" in results


@pytest.mark.parametrize("named", [False, True])
def test_a_sessions_csv_follows_the_experimenters_exclusion(sheets, tmp_path, named):
    baserate.exclude("good", "used a phone", data=tmp_path / "data")
    results = baserate.analyze(sheets, study=tmp_path / "mine.toml" if named else None)
    assert list(results.participants.reason) == ["excluded: used a phone", ""]


def test_csv_files_of_a_bundled_study_need_no_journals(tmp_path):
    sheets = alone(two_sessions(tmp_path / "data", "dome-wills-2025"), tmp_path / "sent")
    results = baserate.analyze(sheets)
    assert counted(results) == ["good", "poor"] and results.tests.planned.any()
    assert "bundled study's analysis plan was used" in said(results)


def test_csv_files_of_an_unknown_study_say_that_its_plan_is_missing(sheets, tmp_path):
    results = baserate.analyze(alone(sheets, tmp_path / "sent"))
    assert counted(results) == ["good"] and "default analysis plan was used" in said(results)


def test_a_table_of_results_counts_those_who_counted_also_once_exported(sheets, tmp_path):
    trials = baserate.analyze(tmp_path / "data").trials
    again = baserate.analyze(trials)
    assert counted(again) == ["good", "poor"] and "add --study" in said(again)
    baserate.export(trials, out=tmp_path / "export")
    assert counted(baserate.analyze(tmp_path / "export")) == ["good", "poor"]


def test_notes_that_travel_with_the_csv_files_still_exclude(sheets, tmp_path):
    baserate.exclude("good", "used a phone", data=tmp_path / "data")
    alone([*sheets, sheets[0].with_suffix(".notes")], tmp_path / "sent")
    results = baserate.analyze(tmp_path / "sent", study=tmp_path / "mine.toml")
    assert counted(results) == ["poor"] and "No journal lies beside" in said(results)


def test_unedited_csv_files_stand_for_their_journals_as_in_merged_folders(tmp_path):
    for computer in "ab":
        sit(tmp_path / computer, "casscells", "P001")
    shutil.copytree(tmp_path / "a", tmp_path / "backup")
    by_sheets = baserate.analyze(list(tmp_path.rglob("*.csv")))
    assert len(counted(by_sheets)) == 2 and counted(by_sheets) == counted(
        baserate.analyze(tmp_path)
    )


def test_an_edit_to_a_csv_is_not_passed_over_for_its_journal(tmp_path):
    sheet = sit(tmp_path, "casscells", "P001").path.with_suffix(".csv")
    sheet.write_bytes(sheet.read_bytes().replace(b"1 out of 2", b"95"))
    assert baserate.analyze(sheet).answers.estimate.item() == 0.95


def test_a_reports_answers_keep_their_ratings_and_its_folder_names_them(tmp_path):
    baserate.simulate("casscells", 30, seed=1, data=tmp_path / "data")
    first = baserate.analyze(tmp_path / "data", out=tmp_path / "report")
    again = baserate.analyze(tmp_path / "report" / "tables" / "answers.csv")
    columns = ["seen_before", "n", "median_confidence"]
    assert again.seen_before[columns].equals(first.seen_before[columns])
    with pytest.raises(baserate.BaserateError, match=r"name its answers\.csv"):
        baserate.analyze(tmp_path / "report" / "tables")


def test_times_are_those_of_the_journal_after_a_retyped_answer_or_an_escape(tmp_path):
    class Escaping(Scripted):
        def respond(self, screen):
            return replace(super().respond(screen), interrupted=True)

    people = {"escaped": Escaping(), "once": Scripted(), "twice": Scripted(always_wrong)}
    journals = [sit(tmp_path / "data", "casscells", *each) for each in people.items()]
    sheets = alone([journal.path.with_suffix(".csv") for journal in journals], tmp_path / "sent")
    for source in (tmp_path / "data", sheets):
        assert list(baserate.analyze(source).answers.rt.fillna(-1)) == [-1, 0.5, 1]


@pytest.mark.parametrize("edit", [lambda rows: rows.iloc[:, ::-1], lambda rows: rows.iloc[2:]])
def test_a_rearranged_csv_keeps_its_exclusion_and_is_not_counted_beside_its_journal(tmp_path, edit):
    journal = sit(tmp_path, "casscells", "P1").path
    sheet = journal.with_suffix(".csv")
    baserate.exclude("P1", "asleep", data=tmp_path)
    edit(pd.read_csv(sheet, dtype=str)).to_csv(sheet, index=False)

    def exclusions(source):
        return [why for each in read(source)[0] for why in each.participants["excluded"]]

    assert exclusions(sheet) == exclusions([journal, sheet]) == ["asleep"]
    journal.unlink()
    assert exclusions(sheet) == ["asleep"]
