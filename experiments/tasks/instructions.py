"""Steps that both tasks take: pages, instructions with their check, and breaks."""

from collections.abc import Iterable, Sequence

from baserate.experiments.screens import Choice, Option, Page, Procedure
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.base import Task


def go_on(design: Design) -> str:
    """The label of a screen's button. Every study has these words, in whatever language."""
    return design.say("stop_no")


def page(design: Design, name: str, text: str, heading: str = "") -> Page:
    footer = design.say("press_space")
    return Page(name=name, heading=heading, text=text, footer=footer, button=go_on(design))


def labelled(labels: Iterable[str]) -> tuple[Option, ...]:
    """Options that are recorded by their own words."""
    return tuple(Option(label, label) for label in labels)


def worded(design: Design, **keys: str) -> tuple[Option, ...]:
    """Options from `value="key of its words"`, so that they are recorded alike in any language."""
    return tuple(Option(value, design.say(key)) for value, key in keys.items())


def read(design: Design, pages: Sequence[str]) -> Procedure[None]:
    for text in pages:
        yield page(design, "instructions", text, design.say("instructions_heading"))


def instruct(design: Design, task: Task) -> Procedure[None]:
    """Show the instructions, and again for as long as their check is failed and may be retried."""
    pages = task.instruction_pages(design.text)
    for attempt in range(1, task.check_attempts + 1):
        if attempt > 1:
            yield page(design, "check-failed", design.say("check_failed"))
        yield from read(design, pages)
        passed = True
        for number, check in enumerate(task.check, 1):
            response = yield Choice(
                name="check",
                row={"item": str(number), "attempt": attempt, "expected": check.answer},
                question=check.question,
                options=labelled(check.options),
                footer=design.say("press_digit"),
            )
            passed &= response.value == check.answer
        if passed:
            return


def rest_if_due(design: Design, task: Task, done: int) -> Procedure[None]:
    if task.break_every and done and done % task.break_every == 0:
        yield page(design, "break", design.say("break"))
