"""What must be put right before anyone takes part, though it need not stop an analysis."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from pydantic import BaseModel

from baserate.stimuli.schema import SchemaError
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.base import Rates
from baserate.stimuli.tasks.word_problems.defaults import lacks_question
from baserate.stimuli.tasks.word_problems.narration import problem_words
from baserate.stimuli.tasks.word_problems.text_parts import instructions_ask
from baserate.stimuli.toml_errors import Place

_NOT_DISPLAYED = re.compile(
    r"(?P<file>(?<![^\s\"'(<\[])[^\s\"'(<\[]*\w\.(?:png|jpe?g|gif|bmp|svg|webp|tiff?|wav|mp3|ogg|mp4|mov|avi)\b)"
    r"|(?P<markup></?(?:b|i|u|p|br|em|strong|img|span|div|font|h[1-6]|ul|li|sub|sup)\b[^<>]*>)"
    r"|(?P<placeholder>\{(?:(?:other_)?prior|hit_rate|false_alarm_rate|population)(?:_fraction)?\})",
    re.IGNORECASE,
)
_WHY = {
    "file": "baserate cannot show pictures or play files yet. Use words in its place",
    "markup": "texts have no markup. Take it out; a blank line starts a paragraph",
    "placeholder": "rates are filled in only in a problem's `text` and `question`. Move it there",
}

# For each problem's name and own words, the first condition that has them, and its rates there.
Keys = dict[tuple[object, ...], tuple[str, Rates]]


def refuse_unasked(design: Design) -> None:
    for task_name, task in design.word_problem_tasks.items():
        if instructions_ask(task.instructions or ()):
            continue
        for name, problem in task.resolved_problems.items():
            if lacks_question(problem):
                raise SchemaError(
                    "this asks nothing, so people would see an empty box under it. Give the "
                    "problem a `question`. If its text or the instructions do ask, add "
                    "question_stated = false to the problem.",
                    *("tasks", task_name, "problems", name, "text"),
                )


def refuse_stale_text(condition: str, design: Design, earlier: Keys) -> None:
    """A pasted 15% also passes for a rate of 85%, so a condition may change the key alone."""
    for task_name, task in design.word_problem_tasks.items():
        for name, problem in task.resolved_problems.items():
            if not problem.text or problem.format not in ("probabilities", "frequencies"):
                continue
            words = name, task.instructions, *problem_words(design.text, problem)
            other, rates = earlier.setdefault(words, (condition, problem.rates))
            if rates != problem.rates and not problem.question_checked:
                raise SchemaError(
                    f"the conditions {other} and {condition} give this problem different rates, "
                    "but people read the same words in both. Write {prior}, {hit_rate} and "
                    "{false_alarm_rate} in its text, or give each condition its own text. If they "
                    "learn the rates elsewhere, add question_checked = true to the problem.",
                    *("tasks", task_name, "problems", name),
                )


def refuse_undisplayable(design: Design, as_written: Collection[str]) -> None:
    """Refuse a picture's file name, markup or a placeholder that would appear letter for letter."""
    for place, text in _texts(design):
        if place[0] == "names" and not design.draws_names:
            continue
        is_filled = place[0] == "text" or (place[2:3] == ("problems",) and len(place) == 5)
        for found in _not_displayed(text):
            if found[0] in as_written or (found["placeholder"] and is_filled):
                continue
            raise SchemaError(
                f"people would see {found[0]} letter for letter, because "
                f"{_WHY[str(found.lastgroup)]}. If that is meant, add shown_as_written = "
                f"['{found[0]}'] at the top of the file.",
                *place,
            )


@lru_cache(maxsize=4096)
def _not_displayed(text: str) -> tuple[re.Match[str], ...]:
    return tuple(_NOT_DISPLAYED.finditer(text))


def _texts(setting: object, place: Place = ()) -> Iterator[tuple[Place, str]]:
    if isinstance(setting, BaseModel):
        setting = {key: getattr(setting, key) for key in type(setting).model_fields}
    if isinstance(setting, dict | tuple):
        for key, value in setting.items() if isinstance(setting, dict) else enumerate(setting):
            if isinstance(value, str):
                yield (*place, key), value
            elif isinstance(value, BaseModel | dict | tuple):
                yield from _texts(value, (*place, key))
