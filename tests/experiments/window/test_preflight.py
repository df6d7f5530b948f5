"""The shortcuts that let a large study be checked in seconds must miss nothing."""

import pytest
from checkout import ROOT
from lab import DIAGNOSIS, study_file

import baserate
from baserate import BaserateError
from baserate.experiments.screens import Blank, Feedback
from baserate.experiments.session.dry_run import always_correct, always_wrong, play
from baserate.experiments.session.duration import minutes
from baserate.experiments.window import preflight
from baserate.stimuli.loading import load_study

BOLTS = (ROOT / "tests" / "fixtures/under-way-0.2.0/two-priors.toml").read_text("utf-8")
MANY = BOLTS.partition("[tasks.q.problems")[0] + "[tasks.q.problems]\n"
MANY += "".join(
    f"p{n} = {{ prior = 0.{n}, hit_rate = 0.8, false_alarm_rate = 0.2 }}\n" for n in range(10, 70)
)


def conditions(setting):
    return "".join(f"[conditions.c{n}]\n{setting} = {n}\n" for n in range(1, 11))


@pytest.mark.parametrize(
    "text",
    [
        DIAGNOSIS.replace("blocks = 2", "blocks = 2400") + conditions("tasks.d.blank_s"),
        MANY + conditions("tasks.q.deadline_s"),
        MANY.replace("frequencies", "experience") + conditions("tasks.q.deadline_s"),
    ],
    ids=["trials", "problems", "cases"],
)
def test_a_large_study_needs_few_layouts(tmp_path, monkeypatch, text):
    laid_out = []
    monkeypatch.setattr(preflight, "check_screen", lambda screen, *_: laid_out.append(screen))
    baserate.check(study_file(tmp_path, text))
    assert 10 < len(laid_out) < 60


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (f"tasks.q.problems.p40.question = '{'Is it so? ' * 300}'", "problem p40: .*does not fit"),
        ("tasks.q.problems.p40.question = 'מה?'", "problem p40: .*right to left"),
        ("tasks.q.break_every = 59\ntext.break = '谢'", "break"),
        (
            "tasks.q.problems.p40.answer = 'ratio'\ntext.hint_ratio = '谢'",
            r"problem p40: .*U\+8C22",
        ),
        ("tasks.q.problems.p40.format = 'experience'\ntext.case_wrong = '谢'", "case-feedback"),
    ],
    ids=["long", "hebrew", "break", "hint", "case"],
)
def test_one_bad_screen_among_many_is_found(tmp_path, change, message):
    path = study_file(tmp_path, f"{MANY}[conditions.a]\n[conditions.b]\n{change}")
    study = load_study(path)
    preflight.check_screens(study, path, "a")
    with pytest.raises(BaserateError, match=f"condition b, {message}"):
        preflight.check_screens(study, path)


@pytest.mark.parametrize(
    "name",
    ["cab", "stengard-grid", "description-experience", "gluck-bower", "dome-wills-2025", "battery"],
)
def test_the_estimated_minutes_count_every_screen(name):
    def seconds(trial):
        screen = trial.screen
        if isinstance(screen, Blank | Feedback):
            return screen.deadline_s
        thinking = {"trial": 2, "answer": 20, "break": 20}.get(screen.name, 3)
        return min(len(screen.text.split()) / 3 + thinking, screen.deadline_s or 999)

    def never_learning(trial):
        return (always_wrong if trial.name == "trial" else always_correct)(trial)

    for design in load_study(name).conditions.values():
        played = [
            sum(map(seconds, play(design, way))) / 60 for way in (always_correct, never_learning)
        ]
        assert list(minutes(design)) == pytest.approx(played)
