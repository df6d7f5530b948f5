import csv

import pytest
from lab import PROBLEM, Scripted, sit, study_file

import baserate
from baserate.experiments.screens import Response
from baserate.experiments.session.dry_run import always_correct, times_out


def typing(*answers):
    left = list(answers)
    return Scripted(
        lambda screen: left.pop(0) if screen.name == "answer" else always_correct(screen)
    )


def test_casscells_states_its_facts_in_order_and_leaves_the_hit_rate_out(tmp_path):
    person = Scripted()
    sit(tmp_path, "casscells", person=person)
    names = [screen.name for screen in person.screens]
    assert names == ["welcome", "instructions", "answer", "confidence", "seen-before"]
    [problem] = person.saw("answer")
    places = [
        problem.text.index(fact) for fact in ("1/1000", "false positive rate", "5%", "symptoms")
    ]
    assert places == sorted(places) and "100%" not in problem.text
    assert problem.unit == "%"


def test_every_attempt_is_kept_as_typed_and_the_hint_is_always_the_same(tmp_path):
    attempts = ["no idea", "150", "2-5", '=1+1 "x"', " 1,96 % "]
    person = typing(*attempts)
    journal = sit(tmp_path, "casscells", person=person)
    kept = [(e.data["attempt"], e.response) for e in journal.responses if e.screen == "answer"]
    assert kept == list(enumerate(attempts, 1))
    first, *hints = [screen.hint for screen in person.saw("answer")]
    assert (first, set(hints)) == ("", {"Please type one number from 0 to 100."})

    with journal.path.with_suffix(".csv").open(encoding="utf-8-sig", newline="") as file:
        typed = [row["answer"] for row in csv.DictReader(file) if row["screen"] == "answer"]
    assert typed == ["no idea", "150", "2-5", '\'=1+1 "x"', " 1,96 % "]


@pytest.mark.parametrize(("unit", "attempts"), [("percent", 1), ("proportion", 2)])
def test_a_bare_number_is_in_the_declared_unit(tmp_path, unit, attempts):
    text = PROBLEM.replace('"questionnaire"', f'"questionnaire"\nunit = "{unit}"')
    person = typing("41", "0.41")
    sit(tmp_path, study_file(tmp_path, text), person=person)
    assert len(person.saw("answer")) == attempts


def test_a_missed_deadline_is_recorded_and_not_asked_again(tmp_path):
    text = PROBLEM.replace('"questionnaire"', '"questionnaire"\ndeadline_s = 30\nconfidence = true')
    person = Scripted(times_out)
    journal = sit(tmp_path, study_file(tmp_path, text), person=person)
    assert [screen.name for screen in person.screens][2:] == ["answer", "too-slow"]
    assert "30 seconds" in person.saw("instructions")[0].text
    assert (journal.responses[-1].response, journal.status) == (None, "complete")


def test_own_instructions_announce_the_deadline_and_what_was_typed_by_then_is_kept(tmp_path):
    class Late(Scripted):
        def respond(self, screen):
            response = super().respond(screen)
            return Response(unsent="4") if screen.name == "answer" else response

    settings = '"questionnaire"\ndeadline_s = 9\ninstructions = ["One.", "Two."]'
    person = Late()
    journal = sit(
        tmp_path, study_file(tmp_path, PROBLEM.replace('"questionnaire"', settings)), person=person
    )
    pages = [screen.text for screen in person.saw("instructions")]
    assert pages == ["One.", "Two.\n\nYou have 9 seconds for each answer."]
    assert (journal.responses[-1].response, journal.responses[-1].unsent) == (None, "4")
    assert baserate.analyze(journal.path).answers["unreadable"].item() == "timed out"
