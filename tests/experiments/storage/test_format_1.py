"""Simulated journals of format 1. Never edit them: every later release must open them."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
from checkout import ROOT
from lab import Scripted

import baserate
from baserate.experiments.storage.enrolment import readmit
from baserate.experiments.storage.journal import read_journal

FIXTURE = ROOT / "tests" / "fixtures" / "format-1"


def test_they_are_analysed_whole():
    results = baserate.analyze(FIXTURE)
    people = results.participants.set_index("participant")
    assert people["reason"].to_dict() == {"unfinished": "incomplete session", "whole": ""}
    whole = people.loc["whole", ["resumed", "notes", "demographic_age", "mode"]]
    assert list(whole) == [True, "Resumed after a torn line.", "30", "simulated"]

    answers = results.answers.query("included").set_index("problem")
    assert answers["answer"].to_dict() == {"cab": "41,4 %", "met": "1 out of 2", "I1": "50"}
    assert answers["bayes"].to_dict() == pytest.approx({"cab": 12 / 29, "met": 2 / 3, "I1": 0.25})
    assert list(answers.loc["cab", ["correct", "attempts"]]) == [True, 2]
    assert results.trials.query("included")["phase"].value_counts().to_dict() == {
        "training": 8,
        "transfer": 4,
    }
    assert results.probes.set_index("probe").loc["PC+PR", "rare_share"] == 1
    assert results.published["observed"].item() == 1


def test_the_unfinished_one_resumes(tmp_path):
    path = Path(shutil.copy(FIXTURE / "unfinished.jsonl", tmp_path))
    with readmit(path) as session:
        assert session.conduct(Scripted()) == "complete"
    assert path.read_bytes().startswith((FIXTURE / "unfinished.jsonl").read_bytes())
    assert len(baserate.analyze(path).trials) == 12


def test_the_migration_keeps_every_field_of_every_whole_line():
    path = FIXTURE / "whole.jsonl"
    written = [json.loads(line) for line in path.read_bytes().splitlines()[1:] if b"}" in line]
    read = msgspec.to_builtins(read_journal(path).events)
    assert [{"elapsed_s": 0} | line.pop("data", {}) | line for line in read] == written


def test_an_answer_that_0_2_0_asked_for_again_but_is_now_a_number_still_resumes(tmp_path):
    path = tmp_path / "unfinished.jsonl"
    written = (FIXTURE / path.name).read_text("utf-8")
    assert "weiß nicht" in written
    path.write_text(written.replace("weiß nicht", "١٢٫٥"), "utf-8")
    with readmit(path) as session:
        assert session.conduct(Scripted()) == "complete"
