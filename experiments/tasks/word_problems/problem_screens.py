"""A word problem's screens, in each format and for each kind of answer."""

from typing import Any

from baserate.experiments.screens import Entry, Figure, IconArray, Icons, Node, Row, Screen, Slider
from baserate.experiments.tasks.instructions import go_on
from baserate.stimuli.parse_probability import Unit
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.word_problems.narration import Narrator, groups, problem_words
from baserate.stimuli.tasks.word_problems.problem import Problem
from baserate.stimuli.tasks.word_problems.settings import WordProblems


def problem_screen(design: Design, task: WordProblems, name: str, number: int) -> Entry | Slider:
    problem = task.resolved_problems[name]
    text, question = problem_words(design.text, problem)
    total = len(task.problems)
    rates = {key: None if r is None else float(r) for key, r in problem.rates._asdict().items()}
    return answer_screen(
        design,
        problem.answer,
        task.unit,
        Screen(
            name="answer",
            row={"item": name, "trial": number, **rates},
            heading=design.say("problem_heading", number=number, total=total) if total > 1 else "",
            text=text,
            figure=_figure(design, problem),
            deadline_s=task.deadline_s,
        ),
        question,
    )


def answer_screen(
    design: Design, answer: str | None, unit: Unit, shown: Screen, question: str
) -> Entry | Slider:
    """What is `shown`, with the means to answer it."""
    row: Row = {**shown.row, "unit": "percent" if answer == "slider" else unit}
    parts: dict[str, Any] = vars(shown) | {
        "row": row,
        "question": question,
        "button": go_on(design),
    }
    if answer == "slider":
        parts["footer"] = design.say("press_slider")
        ends = design.say("slider_low"), design.say("slider_high")
        return Slider(**parts, ends=ends, unit=design.say("unit_percent"))
    if answer == "ratio":
        parts["footer"] = design.say("press_ratio")
        return Entry(**parts, out_of=design.say("out_of"), max_length=12)
    parts["footer"] = design.say("press_enter")
    return Entry(**parts, unit=design.say(f"unit_{unit}"), max_length=200)


def _figure(design: Design, problem: Problem) -> Figure | None:
    if not problem.scenario or problem.format not in ("icons", "tree"):
        return None
    narrator, cases = Narrator(design.text, problem.scenario), groups(problem)
    if problem.format == "icons":
        return IconArray(
            tuple(Icons(g.cases, narrator.legend(g), g.hypothesis, g.evidence) for g in cases)
        )
    branches = []
    for n, tally in enumerate(problem.tallies):
        leaves = tuple(Node(g.cases, narrator.leaf(g)) for g in cases if g.hypothesis == n)
        branches.append(Node(tally.cases, narrator.branch(n, tally.cases), leaves))
    return Node(problem.size, problem.scenario.many, tuple(branches))
