"""A problem's statistics, met case by case with feedback."""

from random import Random

from baserate.experiments.screens import Blank, Choice, Feedback, Option, Procedure, Row
from baserate.experiments.tasks.instructions import page
from baserate.stimuli.shuffle import shuffled
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.word_problems.narration import Narrator, groups
from baserate.stimuli.tasks.word_problems.problem import Problem

FEEDBACK_S = 1.5
BLANK_S = 0.3


def experience(
    design: Design, name: str, problem: Problem, narrator: Narrator, rng: Random
) -> Procedure[None]:
    """The deck has the exact frequencies: drawn at random, a rare case might never come."""
    deck = [group for group in groups(problem) for _ in range(group.cases)]
    options = tuple(
        Option(f"H{n + 1}", narrator.say("case_option", n)) for n in range(len(problem.tallies))
    )
    yield page(design, "instructions", narrator.introduction(problem))
    for number, (hypothesis, evidence, _) in enumerate(shuffled(deck, rng), 1):
        truth = options[hypothesis].value
        heading = design.say("case_heading", number=number, total=len(deck))
        cues = (narrator.say("case_evidence", **narrator.outcome(evidence)),)
        row: Row = {"item": name, "trial": number, "expected": truth}
        yield Blank(name="blank", recorded=False, deadline_s=BLANK_S)
        response = yield Choice(
            name="case",
            row={**row, "symptoms": "evidence" if evidence else "no evidence"},
            heading=heading,
            cues=cues,
            question=design.say("case_question"),
            options=options,
            footer=design.say("press_digit"),
        )
        yield Feedback(
            name="case-feedback",
            recorded=False,
            heading=heading,
            cues=cues,
            question=narrator.say(
                "case_correct" if response.value == truth else "case_wrong", hypothesis
            ),
            options=options,
            correct=truth,
            chosen=response.value,
            deadline_s=FEEDBACK_S,
        )
