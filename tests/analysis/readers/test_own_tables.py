"""Our own CSV files, read as tables, count the same people as the journals do."""

import shutil
from pathlib import Path

import pytest
from lab import DIAGNOSIS, Scripted, sit, study_file
from made_up import said

import baserate
from baserate.experiments.rehearsal import blundering

KEEPS_NON_LEARNERS = (
    DIAGNOSIS.replace("blocks = 2", "blocks = 2\ncriterion = 1").replace(
        "pairs = 1", 'pairs = 1\nnon_learners = "continue"'
    )
    + '[analysis]\nexclude = ["incomplete"]\n'
)


def two_sessions(data, study):
    """The CSV files of a learner and a non-learner."""
    journals = [sit(data, study, "good"), sit(data, study, "poor", Scripted(blundering))]
    assert [journal.status for journal in journals] == ["complete", "non-learner"]
    return [journal.path.with_suffix(".csv") for journal in journals]


def alone(sheets, folder):
    folder.mkdir()
    return [Path(shutil.copy(sheet, folder)) for sheet in sheets]


@pytest.fixture
def sheets(tmp_path):
    return two_sessions(tmp_path / "data", study_file(tmp_path, KEEPS_NON_LEARNERS))


def counted(results):
    return list(results.participants.participant[results.participants.included])


def test_a_sessions_csv_follows_the_plan_in_the_journal_beside_it(sheets):
    assert counted(baserate.analyze(sheets)) == ["good", "poor"]


@pytest.mark.parametrize("named", [False, True])
def test_a_sessions_csv_follows_the_experimenters_exclusion(sheets, tmp_path, named):
    baserate.exclude("good", "used a phone", data=tmp_path / "data")
    results = baserate.analyze(sheets, study=tmp_path / "mine.toml" if named else None)
    assert list(results.participants.reason) == ["excluded: used a phone", ""]


def test_csv_files_of_a_bundled_study_need_no_journals(tmp_path):
    sheets = alone(two_sessions(tmp_path / "data", "dome-wills-2025"), tmp_path / "sent")
    results = baserate.analyze(sheets)
    assert counted(results) == ["good", "poor"] and results.tests.planned.any()


def test_csv_files_of_an_unknown_study_say_that_its_plan_is_missing(sheets, tmp_path):
    results = baserate.analyze(alone(sheets, tmp_path / "sent"))
    assert counted(results) == ["good"] and "Name the study's file with --study" in said(results)


def test_a_table_of_results_counts_those_who_counted_also_once_exported(sheets, tmp_path):
    trials = baserate.analyze(tmp_path / "data").trials
    assert counted(baserate.analyze(trials)) == ["good", "poor"]
    baserate.export(trials, out=tmp_path / "export")
    assert counted(baserate.analyze(tmp_path / "export")) == ["good", "poor"]
