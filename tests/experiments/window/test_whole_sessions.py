"""Both tasks from the command line to the journal, by real keys in the real window."""

import json
import sys

import pytest
from checkout import ROOT
from desk import Desk

from baserate.experiments.session.timeline import Timeline
from baserate.experiments.window.drawing.layout import lay_out
from baserate.experiments.window.drawing.picture import picture
from baserate.experiments.window.input.double_press import FASTEST_CHOICE_S, PAUSE_S
from baserate.experiments.window.lab_screens import (
    participant_question,
    stop_question,
)
from baserate.stimuli.loading import load_study, study_path

RUN = [sys.executable, "-m", "baserate", "run"]
SCRIPTS = ROOT / "experiments"


class Person:
    """Follows the session with a copy of its timeline, to know which screen to wait for."""

    def __init__(self, desk, study):
        self.desk = desk
        [self.design] = load_study(study_path(study), None).conditions.values()

    def begin(self):
        def started():
            paths = list(self.desk.home.glob("data/**/*.jsonl"))
            return paths and paths[0].read_bytes().endswith(b"\n") and paths[0]

        self.path = self.desk.wait_for(started, "the journal")
        self.header = json.loads(self.path.read_text(encoding="utf-8"))
        self.timeline = Timeline(self.design, self.header["task_order"], self.header["seed"])

    def see(self, screen):
        pause_s = FASTEST_CHOICE_S if screen.name == "trial" else PAUSE_S
        self.desk.wait_for_screen(picture(screen, self.desk.size_px), pause_s)

    def do(self, *keys, meaning=None):
        self.see(self.timeline.trial.screen)
        self.desk.press(*keys)
        self.timeline.advance(meaning)
        while not self.timeline.outcome and not self.timeline.trial.recorded:
            self.timeline.advance(None)

    def choose(self, value):
        values = self.timeline.trial.codes
        self.do(str(values.index(value) + 1), meaning=value)

    def read_on(self):
        while self.timeline.trial.screen.name in ("welcome", "instructions"):
            self.do("space")

    def leave(self):
        self.see(self.timeline.trial.screen)
        self.desk.press("space")

    def lines(self, **wanted):
        lines = map(json.loads, self.path.read_text(encoding="utf-8").splitlines()[1:])
        return [line for line in lines if wanted.items() <= (line | line.get("data", {})).items()]


@pytest.fixture
def desk():
    with Desk() as desk:
        yield desk


def test_casscells(desk):
    program = desk.start([*RUN, "casscells", "--participant", "P01"])
    person = Person(desk, "casscells")
    person.begin()
    person.read_on()
    person.do(*"150", "Return", meaning="150")
    person.do("1", "comma", "9", "7", "BackSpace", "6", "KP_Enter", meaning="1,96")
    person.choose("6")
    person.choose("no")
    person.leave()

    assert (program.wait(), program.stderr) == (0, "")
    assert program.stdout.startswith("P01: complete.")
    answers = [line for line in person.lines() if "response" in line]
    assert [line["response"] for line in answers] == ["150", "1,96", "6", "no"]
    assert all(line["rt"] > 0 and line["device"] == "key" for line in answers)
    assert person.header["display"] == {"width_px": 1024, "height_px": 768, "refresh_hz": None}
    assert person.path.stat().st_uid != 0
    assert "1,96" in person.path.with_suffix(".csv").read_text(encoding="utf-8-sig")


def test_medin_edelson(desk):
    text = study_path("medin-edelson").read_text(encoding="utf-8")
    for old, new in {
        "\nfeedback_s = 1": "\nfeedback_s = 0.01",
        "error_feedback_s = 2": "error_feedback_s = 0.01",
        "blank_s = 0.5": "blank_s = 0.01",
        # No patient twice running, so that a new trial can be told by its picture.
        "\ncriterion = 2": "\nmax_repeats = 1\ncriterion = 2",
    }.items():
        assert old in text
        text = text.replace(old, new)
    study = desk.home / "quick.toml"
    study.write_text(text, encoding="utf-8")
    program = desk.start([*RUN, study, "--participant", "P01"])
    person = Person(desk, study)
    person.begin()
    chosen = []
    while not person.timeline.outcome:
        person.read_on()
        disease = person.timeline.trial.data["disease"]
        if not chosen:  # one mistake, which costs a block
            disease = "C2" if disease == "C1" else "C1"
        chosen.append(disease or "R3")
        person.choose(chosen[-1])
    person.leave()

    assert (program.wait(), program.stderr) == (0, "")
    assert [line["response"] for line in person.lines(screen="trial")] == chosen
    assert len(person.lines(phase="training")) == 3 * 12
    assert len(person.lines(phase="transfer")) >= 9 * 3 * 2
    assert person.lines()[-1]["outcome"] == "complete"


def test_the_script_asks_for_the_id_and_escape_keeps_the_answers(desk):
    program = desk.start([sys.executable, SCRIPTS / "casscells.py", "--data", "data"])
    person = Person(desk, "casscells")
    person.see(participant_question(person.design, "P001"))
    desk.press(*"ab7", "Return")
    person.begin()
    person.read_on()
    person.do(*"95", "Return", meaning="95")
    person.see(person.timeline.trial.screen)
    desk.press("Escape")
    person.see(stop_question(person.design.text))  # as it looks once ending is unlocked
    desk.press("2")

    assert program.wait() != 0
    assert "--resume" in program.stderr and "Traceback" not in program.stderr
    assert person.header["participant"] == "ab7"
    assert [line["response"] for line in person.lines(screen="answer")] == ["95"]
    assert person.lines()[-1]["cause"] == "escape"


DOUBLED = """
name = "doubled"
consent = { pages = ["You may leave at any time."] }
demographics.hand = { question = "Which hand?", options = ["Left", "Right"] }
demographics.job = { question = "Your job?" }
demographics.town = { question = "Your town?" }
[tasks.quiz]
kind = "questionnaire"
instructions = ["Go."]
confidence = true
seen_before = true
[tasks.quiz.problems.pump]
prior = "2%"
hit_rate = "90%"
false_alarm_rate = "10%"
text = "A pump fails on 2% of days. Its alarm sounds on 90% of those, and on 10% of the others."
question = "How likely?"
"""


def test_someone_who_presses_everything_twice_answers_each_screen_once(desk):
    study = desk.home / "doubled.toml"
    study.write_text(DOUBLED, encoding="utf-8")
    program = desk.start([*RUN, study, "--participant", "P01"])
    person = Person(desk, study)
    person.begin()

    def twice(*keys, meaning=None):
        person.see(person.timeline.trial.screen)
        desk.xdotool("key", "--delay", 2, *keys, "sleep", 0.12, "key", keys[-1])
        person.timeline.advance(meaning)

    twice("space")
    twice("space")
    person.see(person.timeline.trial.screen)
    yes = lay_out(person.timeline.trial.screen, desk.size_px).tile_of("1")
    desk.xdotool("mousemove", yes.x + 99, yes.y + 30, "click", 1, "sleep", 0.35, "click", 1)
    person.timeline.advance("yes")
    twice("2", meaning="Right")
    twice("v", "e", "t", "Return", meaning="vet")
    twice("U", "l", "m", "Return", meaning="Ulm")
    twice("space")
    twice("1", "5", "Left", "period", "Return", meaning="1.5")
    twice("1", meaning="1")
    twice("2", meaning="no")
    person.leave()

    assert (program.wait(), program.stderr) == (0, "")
    answers = [line["response"] for line in person.lines() if "response" in line]
    assert answers == ["yes", "Right", "vet", "Ulm", "1.5", "1", "no"]
