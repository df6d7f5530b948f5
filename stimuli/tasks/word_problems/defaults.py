"""Defaults that are written into a study's problems when its file is read.

Being written in, they are stored with each session. A session that was stored without them, by
release 0.2.0, therefore goes on as it began.
"""

from collections import defaultdict
from collections.abc import Mapping

from baserate.stimuli.schema import SchemaError, inside
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.word_problems.narration import Narrator
from baserate.stimuli.tasks.word_problems.problem import MAX_DRAWN, Problem
from baserate.stimuli.tasks.word_problems.settings import WordProblems
from baserate.stimuli.tasks.word_problems.text_parts import asks


def shared_populations(designs: Mapping[str, Design]) -> dict[str, int]:
    """For each problem, the smallest population that suits all conditions that give it none."""
    populations: dict[str, int] = defaultdict(int)
    for design in designs.values():
        for task in design.word_problem_tasks.values():
            for name, problem in task.resolved_problems.items():
                if problem.shows_counts and not problem.population:
                    # Each round population divides the larger ones, so the counts stay whole.
                    populations[name] = max(populations[name], problem.size)
    return dict(populations)


def with_defaults(design: Design, populations: Mapping[str, int]) -> Design:
    tasks = dict(design.tasks)
    for name, task in design.word_problem_tasks.items():
        with inside("tasks", name):
            tasks[name] = _completed(design, task, populations)
    return design.replace(tasks=tasks)


def _completed(design: Design, task: WordProblems, populations: Mapping[str, int]) -> WordProblems:
    changed = {}
    for name, problem in task.resolved_problems.items():
        settings: dict[str, object] = {}
        if problem.shows_counts and not problem.population and populations[name] != problem.size:
            _refuse_too_many_to_show(problem, name, populations[name])
            settings["population"] = populations[name]
        if problem.scenario and lacks_question(problem):
            settings["question"] = Narrator(design.text, problem.scenario).question(problem)
        if settings:
            changed[name] = task.problems[name].replace(**settings)
    return task.replace(problems=task.problems | changed) if changed else task


def lacks_question(problem: Problem) -> bool:
    """Whether the problem has a text of its own, and nothing in it or after it asks anything."""
    unasked = problem.text and not problem.question and not asks(problem.text)
    return bool(unasked) and problem.question_stated is not False


def _refuse_too_many_to_show(problem: Problem, name: str, population: int) -> None:
    if problem.format in ("icons", "experience") and population > MAX_DRAWN:
        raise SchemaError(
            f"a problem has one population in every condition. Another condition needs "
            f"{population:,} for whole counts, but {problem.format} can show at most "
            f"{MAX_DRAWN:,} cases. Give a `population`, for all conditions or for this one.",
            *("problems", name, "population"),
        )
