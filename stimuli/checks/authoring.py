"""Rules for a study file's words and claims. A study stored in a journal is not held to them."""

from collections.abc import Sequence
from fractions import Fraction

from baserate.stimuli.analysis_plan import Claim
from baserate.stimuli.format_probability import as_percent, mentions, stated_rates
from baserate.stimuli.schema import SchemaError, inside, refuse_unknown
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.word_problems.narration import own_words, problem_words
from baserate.stimuli.tasks.word_problems.problem import Problem
from baserate.stimuli.tasks.word_problems.question_check import mismatch
from baserate.stimuli.toml_errors import Place
from baserate.stimuli.wording import placeholders, refuse_unknown_placeholders, stock_text

SCENARIO_WORDS = {"one", "many", "it", "who"} | {
    word + form for word in ("hypothesis", "evidence", "outcome") for form in ("", "_many")
}
_PROPORTIONS = "correct", "neglect", "estimate", "bias", "error", "rare_share", "training_accuracy"


def check_sentences(design: Design) -> None:
    stock = stock_text("en")
    refuse_unknown(design.text, stock, "text")
    for key, template in design.text.items():
        known = placeholders(stock[key])
        if not SCENARIO_WORDS.isdisjoint(known):  # another grammar may need other forms
            known += sorted(SCENARIO_WORDS)
        refuse_unknown_placeholders(template, known, "text", key)


def check_claims(claims: Sequence[Claim]) -> None:
    """A null of 50, meant as 50%, would make a claim that always holds or always fails."""
    for number, claim in enumerate(claims):
        for key in ("null", "margin", "published"):
            value = getattr(claim, key) or 0
            if claim.measure in _PROPORTIONS and not claim.correlate and abs(value) > 1:
                raise SchemaError(
                    f"`{claim.measure}` is a proportion, so {value:g} is off its scale. For "
                    f"{value:g}%, write {value / 100:g}.",
                    *("claims", number, key),
                )


def check_keys(design: Design, checked: set[Problem]) -> None:
    """Refuse a problem whose key does not fit what people read.

    `checked` gathers the problems that have passed, which other conditions often repeat.
    """
    for task_name, task in design.word_problem_tasks.items():
        for name, problem in task.resolved_problems.items():
            if problem not in checked:
                with inside("tasks", task_name, "problems", name):
                    _check_key(design, problem)
                checked.add(problem)


def _check_key(design: Design, problem: Problem) -> None:
    for key in ("text", "question"):
        if placeholders(template := getattr(problem, key)):
            refuse_unknown_placeholders(template, problem.numbers("."), key)
    _refuse_missing_rates(problem)
    if problem.branches:
        _refuse_unused_rates(design, problem)
        _refuse_other_question(design, problem)


def _refuse_missing_rates(problem: Problem) -> None:
    """A pasted text has no placeholders, so its numbers could differ from the key's."""
    in_text = problem.text and problem.format in ("probabilities", "frequencies")
    if not in_text or problem.rates_in_words:
        return
    shown = own_words({"decimal_mark": "."}, problem, f"{problem.text} {problem.question}")
    stated = problem.rates._asdict()
    if problem.rivals:
        del stated["false_alarm_rate"]
    if not problem.hit_rate_stated or problem.hit_rate == 1:  # as in "all who are ill"
        del stated["hit_rate"]
    for name, rate in stated.items():
        if rate and not mentions(shown, rate):
            raise SchemaError(
                f"this does not give the {name} of {as_percent(rate, '.')}, so the key would "
                f"not fit what people read. Correct one of them, write {{{name}}} in the text, "
                "or set rates_in_words = true if it is spelled out.",
                "text",
            )


def _refuse_unused_rates(design: Design, problem: Problem) -> None:
    own: dict[Place, str] = {("text",): problem.text, ("question",): problem.question}
    if problem.scenario and (not problem.text or problem.format == "experience"):
        own["scenario", "story"] = problem.scenario.story
    for place, words in own.items():
        if not (stated := stated_rates(own_words(design.text, problem, words))):
            continue
        known = _implied_rates(problem).union(problem.other_rates or ())
        if unused := list(dict.fromkeys(r.written for r in stated if not r.readings & known)):
            readings = (max(r.readings) for r in stated if not r.readings & known)
            declared = ", ".join(f'"{as_percent(rate, ".")}"' for rate in dict.fromkeys(readings))
            raise SchemaError(
                f"the key does not use {' or '.join(unused)}, so it may not fit what people read. "
                "The key comes from `prior`, `hit_rate` and `false_alarm_rate` alone. For two "
                "tests, give the probabilities of both results together, and set rates_in_words = "
                f"true. If the key is right, add other_rates = [{declared}] to the problem.",
                *place,
            )


def _implied_rates(problem: Problem) -> set[Fraction]:
    """The problem's rates, and those that follow from them, such as 8 in 1,000 for 80% of 1%."""
    prior, hit_rate, false_alarm_rate = problem.rates
    assert hit_rate is not None and false_alarm_rate is not None
    hits, false_alarms = prior * hit_rate, (1 - prior) * false_alarm_rate
    rates = {Fraction(0), prior, hit_rate, false_alarm_rate, false_alarms, hits + false_alarms}
    branches = [*problem.branches, (prior, hit_rate), (1 - prior, false_alarm_rate)]
    if problem.format != "probabilities":
        branches += [(Fraction(n, problem.size), Fraction(k, n)) for n, k in problem.tallies]
    for share, likelihood in branches:
        rates |= {share, likelihood, share * likelihood, share * (1 - likelihood)}
    rates |= {round(rate, 3) for rate in (hits, false_alarms, hits + false_alarms)}  # as in 10.3%
    return rates | {1 - rate for rate in rates}


def _refuse_other_question(design: Design, problem: Problem) -> None:
    if problem.question_checked or not (problem.text or problem.question):
        return
    text, question = problem_words(design.text, problem)
    if fault := mismatch(text if problem.text else "", question, problem.rates, problem.scenario):
        raise SchemaError(
            f"{fault} If the key is right as it is, add question_checked = true to the problem.",
            "question" if problem.question else "text",
        )
