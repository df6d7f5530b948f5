"""A problem's population and question when its file gives none, and in a study under way."""

import shutil
from pathlib import Path

import pytest
from checkout import ROOT
from lab import PROBLEM, Scripted, sit, study_file

import baserate
from baserate import BaserateError
from baserate.experiments.storage.enrolment import readmit
from baserate.experiments.storage.journal import read_journal
from baserate.experiments.tasks.word_problems.problem_screens import problem_screen
from baserate.stimuli.loading import load_study, load_to_run

UNDER_WAY = ROOT / "tests" / "fixtures" / "under-way-0.2.0"
TWO_PRIORS, UNASKED, SILENT = (
    (UNDER_WAY / f"{name}.toml").read_text("utf-8") for name in ("two-priors", "unasked", "silent")
)


@pytest.fixture
def screens(tmp_path):
    def screens(text):
        designs = load_to_run(study_file(tmp_path, text)).conditions.values()
        return [problem_screen(d, d.tasks["q"], next(iter(d.problem_rates)), 1) for d in designs]

    return screens


def test_a_problem_has_one_population_in_every_condition(screens):
    rare, common = screens(TWO_PRIORS)
    assert rare.text.startswith("40 out of every 1000 bolts")
    assert common.text.startswith("400 out of every 1000 bolts")
    assert screens(TWO_PRIORS + "tasks.q.format = 'tree'")[1].figure.count == 1000


def test_a_condition_without_counts_raises_no_population(screens):
    text = TWO_PRIORS.replace("rare]", "rare]\ntasks.q.format = 'probabilities'")
    assert screens(text)[1].text.startswith("40 out of every 100 bolts")


def test_check_gives_the_populations_and_says_when_they_differ(tmp_path):
    check = baserate.check(study_file(tmp_path, TWO_PRIORS))
    assert list(check.problems["population"]) == [1000, 1000]
    assert "In common: bolt (100)." in check.text and "differs" not in check.text
    check = baserate.check(study_file(tmp_path, TWO_PRIORS + "tasks.q.population = 100"))
    assert list(check.problems["population"]) == [1000, 100]
    assert "the population of bolt differs between conditions" in check.text


def test_a_shared_population_that_is_too_large_to_draw_is_refused(screens):
    text = TWO_PRIORS.replace('"4%"', '"0.04%"') + "tasks.q.format = 'icons'"
    with pytest.raises(BaserateError, match=r"needs 100,000 .* Give a `population`"):
        screens(text)


def test_the_scenarios_question_follows_a_text_that_has_none(screens):
    [screen] = screens(UNASKED)
    assert screen.question == (
        "Suppose that a bolt rattles. What is the probability that it is cracked?"
    )
    [screen] = screens(UNASKED.replace("the rest.", "the rest. One rattles. Is it cracked?"))
    assert screen.question == ""


@pytest.mark.parametrize(
    "text",
    [
        PROBLEM.replace(" Was it blue?", ""),
        PROBLEM.replace(" Was it blue?", "") + "question = ' '",
        PROBLEM.replace(" Was it blue?", "").replace('"{prior}', '"Guess what? {prior}'),
        PROBLEM.partition("hit_rate")[0] + "text = '15% are engineers. Al likes puzzles.'",
    ],
)
def test_a_problem_that_asks_nothing_cannot_be_run(screens, tmp_path, text):
    with pytest.raises(BaserateError, match=r"line \d: .*text: this asks nothing"):
        screens(text)
    assert load_study(tmp_path / "mine.toml").name == "mine"  # its data can still be analysed
    for asked in ("question_stated = false", "instructions = ['Give the chance that it is so.']"):
        [screen] = screens(text.replace("kind", f"{asked}\nkind"))
        assert screen.question == ""


@pytest.mark.parametrize(
    ("name", "text", "question", "rates"),
    [
        ("two-priors", "40 out of every 100 bolts", "Of the bolts that rattle, what", (0.4, 0.75)),
        ("unasked", "4% of bolts", "", (0.04, 0.75)),
        ("silent", "The probability that", "A bolt is silent.", (0.04, 0.75)),
    ],
)
def test_a_session_of_0_2_0_goes_on_as_it_began(tmp_path, name, text, question, rates):
    path, person = Path(shutil.copy(UNDER_WAY / "data" / name / "P001.jsonl", tmp_path)), Scripted()
    with readmit(path) as session:
        assert session.conduct(person) == "complete"
    [screen] = person.saw("answer")
    assert screen.text.startswith(text) and screen.question.startswith(question)
    assert bool(screen.question) == bool(question)
    assert tuple(baserate.analyze(path).answers.loc[0, ["prior", "hit_rate"]]) == rates


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("two-priors", TWO_PRIORS + "tasks.q.problems.bolt.population = 100"),
        ("unasked", UNASKED + "question_stated = false"),
        ("silent", SILENT + "question_checked = true"),
    ],
    ids=lambda value: value[:10],
)
def test_one_line_keeps_a_study_under_way_and_its_version(tmp_path, name, step):
    data = shutil.copytree(UNDER_WAY / "data", tmp_path / "data")
    began = read_journal(data / name / "P001.jsonl").study
    if name != "silent":
        assert load_study(UNDER_WAY / f"{name}.toml").version != began.version
    study = load_to_run(study_file(tmp_path, step, name))
    assert study.version == began.version
    sit(data, study)
    results = baserate.analyze(data / name)
    assert list(results.findings) == [name] and len(results.participants) == 2
