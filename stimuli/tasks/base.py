"""Questions around the tasks: consent, demographics and the check of the instructions."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from baserate.stimuli.schema import MAX_OPTIONS, Count, Deadline, SchemaError, Table, Text
from baserate.support.errors import suggest

Options = Annotated[tuple[Text, ...], Field(min_length=2, max_length=MAX_OPTIONS)]


class Consent(Table):
    pages: tuple[Text, ...] = Field(min_length=1)


class Demographic(Table):
    """A choice if it has options, a whole number if it has a range, and else free text."""

    question: Text
    options: Options | None = None
    range: tuple[int, int] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.options and self.range:
            raise SchemaError("give options or a range, not both.", "range")
        if self.range and self.range[0] > self.range[1]:
            raise SchemaError("give the lowest number first.", "range")
        return self


class CheckQuestion(Table):
    question: Text
    options: Options
    answer: Text

    @model_validator(mode="after")
    def _answer_is_offered(self) -> Self:
        if self.answer not in self.options:
            remedy = suggest(self.answer, self.options)
            raise SchemaError(f"'{self.answer}' is not among the options. {remedy}", "answer")
        return self


class Task(Table):
    """The settings that both kinds of task have."""

    instructions: tuple[Text, ...] | None = None  # pages; None for the stock instructions
    check: tuple[CheckQuestion, ...] = ()
    check_attempts: Count = 3
    deadline_s: Deadline | None = None
    break_every: Count | None = None  # trials or problems
