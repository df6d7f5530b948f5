"""A task of word problems, as a study file defines it."""

from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from baserate.stimuli.parse_probability import Unit
from baserate.stimuli.schema import MAX_PROBLEMS, Name, Probability, inside
from baserate.stimuli.tasks.base import Rates, Task
from baserate.stimuli.tasks.word_problems.problem import (
    Answer,
    Format,
    Population,
    Problem,
    Scenario,
)
from baserate.stimuli.tasks.word_problems.version import word_problem_entries
from baserate.stimuli.version import VersionEntries
from baserate.stimuli.wording import Sentences

# A problem takes these settings from its task, unless it has its own.
_INHERITED = (
    *("format", "answer", "population", "scenario"),
    *("other_rates", "question_stated", "question_checked"),
)


class WordProblems(Task):
    kind: Literal["questionnaire"]
    format: Format = "probabilities"
    answer: Answer = "number"
    population: Population | None = None
    scenario: Scenario | None = None
    other_rates: tuple[Probability, ...] | None = None
    question_stated: bool | None = None
    question_checked: bool | None = None
    problems: dict[Name, Problem] = Field(min_length=1, max_length=MAX_PROBLEMS)
    order: Literal["fixed", "shuffled"] = "fixed"
    unit: Unit = "percent"
    confidence: bool = False
    seen_before: bool = False

    @cached_property
    def resolved_problems(self) -> dict[str, Problem]:
        """Each problem, with the questionnaire's settings where it has none of its own."""
        shared = {key: getattr(self, key) for key in _INHERITED if getattr(self, key) is not None}
        return {
            name: problem.replace(
                **{k: v for k, v in shared.items() if getattr(problem, k) is None}
            )
            for name, problem in self.problems.items()
        }

    @property
    def problem_rates(self) -> dict[str, Rates]:
        return {name: problem.rates for name, problem in self.resolved_problems.items()}

    def stock_instructions(self, text: Sentences) -> list[str]:
        return [text["questionnaire_instructions"]]

    def version_entries(self, text: Sentences) -> VersionEntries:
        return word_problem_entries(text, self)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        for name, problem in self.resolved_problems.items():
            with inside("problems", name):
                problem.check()
        return self
