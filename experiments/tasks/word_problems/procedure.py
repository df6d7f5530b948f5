"""The questionnaire: word problems with typed answers, after Casscells et al. (1978)."""

from dataclasses import replace
from itertools import count
from random import Random

from baserate.experiments.screens import Choice, Entry, Option, Page, Procedure, Screen
from baserate.experiments.tasks.instructions import instruct, rest_if_due, worded
from baserate.experiments.tasks.word_problems.experience import experience
from baserate.experiments.tasks.word_problems.problem_screens import problem_screen
from baserate.stimuli.parse_probability import Unit, read_answer
from baserate.stimuli.shuffle import shuffled
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.word_problems.narration import Narrator
from baserate.stimuli.tasks.word_problems.settings import WordProblems

CONFIDENCE_STEPS = 7
NOTICE_S = 1.5


def questionnaire(design: Design, task: WordProblems, rng: Random) -> Procedure[None]:
    yield from instruct(design, task)
    names = list(task.problems)
    for done, name in enumerate(shuffled(names, rng) if task.order == "shuffled" else names):
        yield from rest_if_due(design, task, done)
        problem = task.resolved_problems[name]
        if problem.format == "experience" and problem.scenario:
            narrator = Narrator(design.text, problem.scenario)
            yield from experience(design, name, problem, narrator, rng)
        answered = yield from ask(design, problem_screen(design, task, name, done + 1))
        if task.confidence and answered:
            yield _confidence(design, name)
        if task.seen_before:
            yield _seen_before(design, name)


def ask(design: Design, screen: Screen) -> Procedure[bool]:
    """Ask until the answer is a probability. Returns False if the deadline passed first."""
    unit: Unit = "percent" if screen.row["unit"] == "percent" else "proportion"
    for attempt in count(1):
        response = yield replace(screen, row={**screen.row, "attempt": attempt})
        if response.value is None:
            text = design.say("too_slow")
            yield Page(name="too-slow", recorded=False, text=text, deadline_s=NOTICE_S)
            return False
        if read_answer(response.value, unit).value is not None:
            break
        if isinstance(screen, Entry):
            # One hint for every fault, so that it gives nothing away.
            screen = replace(
                screen, hint=design.say("hint_ratio" if screen.out_of else f"hint_{unit}")
            )
    return True


def _confidence(design: Design, problem: str) -> Choice:
    ends = {1: design.say("confidence_low"), CONFIDENCE_STEPS: design.say("confidence_high")}
    return Choice(
        name="confidence",
        row={"item": problem},
        question=design.say("confidence_question"),
        options=tuple(Option(str(n), ends.get(n, "")) for n in range(1, CONFIDENCE_STEPS + 1)),
        scale=True,
        footer=design.say("press_digit"),
    )


def _seen_before(design: Design, problem: str) -> Choice:
    return Choice(
        name="seen-before",
        row={"item": problem},
        question=design.say("seen_before_question"),
        options=worded(design, yes="yes", no="no", unsure="unsure"),
        footer=design.say("press_digit"),
    )
