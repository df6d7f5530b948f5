"""A whole session by the mouse, and one in which another window takes the focus."""

import json
import sys

import pandas as pd
import pytest
from desk import Desk
from lab import DIAGNOSIS, study_file

import baserate
from baserate.experiments.screens import OUT_OF, Choice, Entry, Slider
from baserate.experiments.session.timeline import Timeline
from baserate.experiments.storage.journal import read_journal
from baserate.experiments.window.drawing.layout import lay_out
from baserate.experiments.window.drawing.picture import picture
from baserate.experiments.window.input.answers import BUTTON, LINE, Draft, first_draft
from baserate.experiments.window.input.events import DOUBLE_CLICK_S
from baserate.experiments.window.lab_screens import participant_question
from baserate.stimuli.loading import load_study

RUN = [sys.executable, "-m", "baserate", "run"]
EVERY_SCREEN = """
consent = { pages = ["You may leave at any time."] }
demographics.town = { question = "Where do you live?" }
[tasks.q]
kind = "questionnaire"
order = "fixed"
""" + "".join(
    f"""
[tasks.q.problems.{answer}]
answer = "{answer}"
prior = 0.15
hit_rate = 0.8
false_alarm_rate = 0.2
text = "{{prior}} are blue. Ann says so of {{hit_rate}} of them, {{false_alarm_rate}} of others."
question = "How likely?"
"""
    for answer in ("number", "ratio", "slider")
)


def start(desk, study, *options):
    path = study_file(desk.home, study)
    [design] = load_study(path).conditions.values()
    return (
        desk.start([*RUN, path, "--seed", 1, *options]),
        design,
        Timeline(design, design.tasks, 1),
    )


def click(desk, screen, option, draft=None):
    draft = draft or first_draft(screen)
    desk.wait_for_screen(picture(screen, desk.size_px, draft=draft), DOUBLE_CLICK_S)
    target = lay_out(screen, desk.size_px, draft).tile_of(option)
    desk.click(target.x + target.tile.width // 2, target.y + target.tile.height // 2)


def answer_by_mouse(desk, screen):
    if isinstance(screen, Choice):
        click(desk, screen, "1")
        return "1"
    value, draft = None, None
    if isinstance(screen, Slider):
        click(desk, screen, BUTTON)  # too early: nothing is set
        click(desk, screen, LINE)
        value, draft = "50", Draft("50")
    elif isinstance(screen, Entry) and screen.out_of:
        click(desk, screen, "second")
        desk.type("29")
        click(desk, screen, "first", Draft(second="29", in_second=True))
        desk.type("12")
        value, draft = f"12{OUT_OF}29", Draft("12", "29")
    elif isinstance(screen, Entry):
        click(desk, screen, "first")
        value = "" if screen.optional else "41"
        desk.type(value)
        draft = Draft(value)
    click(desk, screen, BUTTON, draft)
    return value


def test_a_whole_session_needs_no_key_but_for_typing():
    with Desk() as desk:
        program, design, timeline = start(desk, EVERY_SCREEN)
        click(desk, participant_question(design, "P001"), BUTTON)
        while not timeline.outcome:
            timeline.advance(
                timeline.trial.answer_from(answer_by_mouse(desk, timeline.trial.screen))
            )
        click(desk, timeline.trial.screen, BUTTON)
        assert program.wait() == 0, program.stderr
        responses = read_journal(desk.home / "data/mine/P001.jsonl").responses
    assert [e.response for e in responses if e.screen == "answer"] == ["41", "12 out of 29", "50"]
    assert {e.device for e in responses} == {"mouse"}
    assert not any(e.lost_focus for e in responses)


def test_a_response_during_which_the_focus_was_lost_keeps_its_choice_and_loses_its_time():
    quick = DIAGNOSIS.replace(
        "pairs = 1", "pairs = 1\nblank_s = 0.6\nfeedback_s = 0.1\nerror_feedback_s = 0.1"
    )
    with Desk() as desk:
        program, design, timeline = start(desk, quick.replace("blocks = 2", "blocks = 1"))
        click(desk, participant_question(design, "P001"), BUTTON)
        while not timeline.outcome:
            trial, screen, value = timeline.trial, timeline.trial.screen, None
            if trial.recorded and trial.data.get("disease") and trial.data["trial"] == 2:
                before = desk.wait_for_screen(picture(screen, desk.size_px))
                window = desk.xdotool("getwindowfocus", "-f").strip()
                desk.xdotool("search", "--maxdepth", 0, "--name", "", "windowfocus")  # the root
                desk.wait_for(lambda shown=before: desk.screenshot() != shown, "the pause")
                desk.xdotool("windowfocus", window)
            if trial.recorded:
                value = answer_by_mouse(desk, screen)
            timeline.advance(trial.answer_from(value))
        click(desk, timeline.trial.screen, BUTTON)
        assert program.wait() == 0, program.stderr
        folder = desk.home / "data/mine"
        lines = map(json.loads, (folder / "P001.jsonl").read_bytes().splitlines())
        assert [line["data"]["trial"] for line in lines if line.get("lost_focus")] == [2]
        assert pd.read_csv(folder / "P001.csv").lost_focus.sum() == 1
        from_journal = baserate.analyze(folder, out=None, keep_all=True).trials
        (folder / "P001.jsonl").unlink()
        from_csv = baserate.analyze(folder / "P001.csv", out=None, keep_all=True).trials
    for trials in (from_journal, from_csv):
        assert list(trials.rt.isna()) == [False, True, False, False, False, False]
        assert trials.response.isin(["C1", "R1"]).all()


@pytest.mark.parametrize("options", [["--screen", 2], ["--screen", 0, "--windowed"]])
def test_a_monitor_that_is_not_there_uses_up_no_id(options):
    with Desk() as desk:
        program = desk.start([*RUN, "casscells", "--participant", "P1", *options])
        assert program.wait() == 1
        assert program.stderr.endswith("no such monitor. Choose from 1 (primary, 1024 x 768).\n")
        assert not list(desk.home.rglob("P1*"))
