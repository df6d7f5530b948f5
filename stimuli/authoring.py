"""Rules for the words of a study file. A study stored in a journal is never held to them."""

from baserate.stimuli.numerals import as_percent, mentions
from baserate.stimuli.problems import Problem
from baserate.stimuli.schema import Misfit, inside, refuse_unknown
from baserate.stimuli.study import Design
from baserate.stimuli.wording import fill, placeholders, refuse_unknown_placeholders, stock_text

SCENARIO_WORDS = {"one", "many", "it", "who"} | {
    word + form for word in ("hypothesis", "evidence", "outcome") for form in ("", "_many")
}


def check_words(design: Design) -> None:
    stock = stock_text("en")
    refuse_unknown(design.text, stock, "text")
    for key, template in design.text.items():
        known = placeholders(stock[key])
        if not SCENARIO_WORDS.isdisjoint(known):  # another grammar may need other forms
            known += sorted(SCENARIO_WORDS)
        refuse_unknown_placeholders(template, known, "text", key)
    for task_name, task in design.questionnaires.items():
        for name, problem in task.posed.items():
            with inside("tasks", task_name, "problems", name):
                for key in ("text", "question"):
                    refuse_unknown_placeholders(getattr(problem, key), problem.numbers("."), key)
                in_words = problem.format in ("probabilities", "frequencies")
                if problem.text and in_words and not problem.rates_in_words:
                    _check_text(problem)


def _check_text(problem: Problem) -> None:
    """A pasted text has no placeholders, so its numbers could differ from the key's."""
    shown = fill(f"{problem.text} {problem.question}", **problem.numbers("."))
    stated = problem.rates._asdict()
    if problem.rivals:
        del stated["false_alarm_rate"]
    if not problem.hit_rate_stated or problem.hit_rate == 1:  # as in "all who are ill"
        del stated["hit_rate"]
    for name, rate in stated.items():
        if rate and not mentions(shown, rate):
            raise Misfit(
                f"this does not give the {name} of {as_percent(rate, '.')}, so the key would "
                f"not fit what people read. Correct one of them, write {{{name}}} in the text, "
                "or set rates_in_words = true if it is spelled out.",
                "text",
            )
