"""What 0.2.0 stored still opens, resumes and pools. The fixture's README says what it holds."""

import shutil
from pathlib import Path

import pytest
from data_folders import RELEASE
from lab import sit
from stand_in import StandIn, visit

import baserate
from baserate.experiments.session.dry_run import always_correct

UNFINISHED = {
    "casscells": "P005",
    "description-experience": "P001",
    "dome-wills-2025": "P002",
    "mammography": "P002",
    "own-diagnosis": "P002",
    "own-problem": "P002",
}
CASSCELLS = {"P001": "", "P002": "excluded: used a phone", "P003": "", "P005": "incomplete session"}


@pytest.fixture
def data(tmp_path):
    return Path(shutil.copytree(RELEASE / "data", tmp_path / "data"))


def study_of(name):
    return RELEASE / f"{name}.toml" if name.startswith("own-") else name


def reasons(results):
    return dict(results.participants[["participant", "reason"]].values)


def test_a_checkout_keeps_the_bytes():
    assert (RELEASE / "data" / "casscells" / "P001.csv").read_bytes().count(b"\r\n") == 6


@pytest.mark.parametrize("source", ["data/casscells", "export-csv"])
def test_answers_notes_exclusions_and_the_withdrawal_are_read(source):
    results = baserate.analyze(RELEASE / source)
    assert reasons(results) == CASSCELLS
    assert list(results.answers["answer"]) == ["2", "95", "95"]
    assert results.participants["notes"][0] == "The fire alarm rang"
    assert "1 withdrew" in results.findings["casscells"][0]


def test_the_workbook_is_read():
    results = baserate.analyze(RELEASE / "export-xlsx")
    assert dict(results.answers[["participant", "answer"]].values) == {"B1": "2", "P001": "95"}
    assert set(results.trials["participant"]) == {"B2"} and len(results.trials) == 88


@pytest.mark.parametrize("name", UNFINISHED)
def test_a_session_resumes_and_pools_with_a_new_one(data, name):
    path = data / name / f"{UNFINISHED[name]}.jsonl"
    before, known = path.read_bytes(), len(list(path.parent.glob("*.jsonl")))
    resumed = visit(study_of(name), path.stem, StandIn(always_correct), data=data, resume=True)
    assert resumed.status == "complete" and path.read_bytes().startswith(before)
    sit(data, study_of(name), "new")
    results = baserate.analyze(path.parent)
    assert list(results.findings) == [name]
    assert list(results.participants["status"]) == ["complete"] * (known + 1)


@pytest.mark.parametrize("name", ["mammography", "own-problem"])
def test_new_sessions_are_balanced_with_the_old(data, name):
    visit(study_of(name), "P002", StandIn(always_correct), data=data, resume=True)
    headers = [sit(data, study_of(name)).header for _ in range(2)]
    assert [(header.participant, header.condition) for header in headers] == [
        ("P003", "frequencies"),
        ("P004", "frequencies"),
    ]
