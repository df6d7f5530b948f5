import getpass
import socket
from pathlib import Path

import pytest
from lab import DIAGNOSIS, PROBLEM, Scripted, sit, study_file

import baserate
from baserate.experiments.session.dry_run import always_correct, dry_run
from baserate.stimuli.checks.authoring import SCENARIO_WORDS
from baserate.stimuli.loading import load_study
from baserate.stimuli.wording import placeholders, stock_wording

ASKED = """
[consent]
pages = ["About the study."]
[demographics.age]
question = "Age?"
range = [18, 99]
[demographics.hand]
question = "Hand?"
options = ["left", "right"]
"""
CHECK = 'check = [{ question = "Two?", options = ["1", "2"], answer = "2" }]\ncheck_attempts = 2'


def answering(**replies):
    """Gives these replies in turn on the screens so named, and is otherwise correct."""
    return Scripted(lambda s: replies[s.name].pop(0) if replies.get(s.name) else always_correct(s))


def test_declining_consent_stores_no_answer_and_never_counts(tmp_path):
    study = study_file(tmp_path, PROBLEM + ASKED)
    journal = sit(tmp_path, study, person=answering(consent=["no"]))
    assert journal.status == "declined"
    assert [e.screen for e in journal.responses] == ["welcome", "information", "consent"]
    [person] = baserate.analyze(tmp_path / "mine", keep_all=True).participants.itertuples()
    assert (person.included, person.reason) == (False, "declined consent")


def test_demographics_are_checked_may_be_skipped_and_reach_the_table(tmp_path):
    study = study_file(tmp_path, PROBLEM + ASKED)
    person = answering(demographic=["7", "twenty", "20", "left"])
    sit(tmp_path, study, "a", person)
    sit(tmp_path, study, "b", answering(demographic=["", "right"]))
    assert person.saw("demographic")[1].hint == "Please type a whole number from 18 to 99."
    people = baserate.analyze(tmp_path / "mine").participants
    assert people[["demographic_age", "demographic_hand"]].values.tolist() == [
        ["20", "left"],
        ["", "right"],
    ]


@pytest.mark.parametrize(
    ("replies", "readings", "flags"),
    [(["2"], 1, ""), (["1", "2"], 2, ""), (["1", "1"], 2, "failed the instruction check")],
)
def test_a_failed_check_brings_the_instructions_back(tmp_path, replies, readings, flags):
    text = PROBLEM.replace('"questionnaire"', f'"questionnaire"\n{CHECK}')
    study = study_file(tmp_path, text + '[analysis]\nexclude = ["failed-check"]')
    person = answering(check=replies)
    assert sit(tmp_path, study, person=person).status == "complete"
    assert len(person.saw("instructions")) == readings
    [row] = baserate.analyze(tmp_path / "mine").participants.itertuples()
    assert (row.flags, row.included) == (flags, not flags)


def test_a_non_learner_still_does_the_next_task(tmp_path):
    text = DIAGNOSIS.replace("blocks = 2", "blocks = 2\ncriterion = 2") + PROBLEM
    journal = sit(tmp_path, study_file(tmp_path, text), person=answering(trial=["C1"] * 8))
    assert [e.screen for e in journal.responses][-3:] == ["non-learner", "instructions", "answer"]
    assert journal.status == "non-learner"


def test_nothing_stored_names_the_user_the_computer_or_a_path(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", "someone-at-the-desk")
    journal = sit(tmp_path / "data", study_file(tmp_path, PROBLEM + DIAGNOSIS))
    baserate.note("P001", "fine", data=tmp_path / "data")
    stored = "".join(path.read_text("utf-8") for path in journal.path.parent.glob("P001.*"))
    assert "cabs are blue" in stored
    for secret in (getpass.getuser(), f'"{socket.gethostname()}"', str(Path.home()), tmp_path.name):
        assert secret not in stored


@pytest.mark.parametrize("language", ["de", "es"])
def test_a_translation_has_every_word_with_its_placeholders(language):
    english, other = stock_wording("en"), stock_wording(language)
    assert list(other["text"]) == list(english["text"])
    for key, words in english["text"].items():
        needed = set(placeholders(words)) - SCENARIO_WORDS
        assert set(placeholders(other["text"][key])) - SCENARIO_WORDS == needed, key


@pytest.mark.parametrize("language", ["de", "es"])
@pytest.mark.parametrize("name", ["casscells", "medin-edelson"])
def test_no_english_screen_is_left_in_a_translated_study(name, language):
    def texts(study):
        screens = dry_run(study.design("all"))
        parts = ("heading", "text", "footer", "question", "hint")
        return {getattr(screen, part, "") for screen in screens for part in parts} - {"", "P001"}

    translated = load_study(name, language)
    assert translated.translation == "model-translated"
    assert not texts(translated) & texts(load_study(name))
