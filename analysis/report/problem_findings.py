"""What a report's first screen says of the word problems."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from baserate.analysis.hypotheses import prior_shifts
from baserate.analysis.neglect import GUESSING, NEGLECT, NOT_SHOWN
from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import count, interval, percent, probability
from baserate.analysis.report.phrases import (
    CANNOT_TELL,
    MAX_SPELLED_OUT,
    by_condition,
    share_label,
    some,
    within,
)
from baserate.analysis.report.weight_findings import prior_shift, weight_findings
from baserate.analysis.strategies import NEGLECTING, TIE

FEW_ANSWERS = 20  # with fewer, even thoughtful answers may not stand out from guesses


def problem_findings(analysis: Analysis) -> Iterator[str]:
    if len(analysis.table("problems")):
        for part in (guessed_answers, _accuracy, prior_shift, weight_findings, _neglect, _accounts):
            yield from part(analysis)


def _accuracy(analysis: Analysis) -> Iterator[str]:
    by_problem, accuracy = analysis.table("problems"), analysis.table("accuracy")
    pooled, alpha = analysis.table("problems_pooled"), analysis.plan.alpha
    # An answer can match a shortcut by chance: 50 does, wherever the hit rate is 50%.
    shown = _mostly_base_rate_free(analysis)
    by_problem, accuracy = (
        t.assign(neglected=t["condition"].isin(shown)) for t in (by_problem, accuracy)
    )
    pooled = pooled.assign(neglected=accuracy["neglected"].mean() > 0.5)
    scored = accuracy[accuracy["n"] > 0]
    if not by_problem["n"].any():
        yield "No answer could be read, so results cannot be estimated."
    elif len(accuracy) > MAX_SPELLED_OUT and len(pooled) == 1:
        [row] = pooled.itertuples()
        yield f"Over all {len(accuracy)} conditions: {_one_problem(row, False, alpha)}"
    elif len(accuracy) > 1 and len(scored):
        yield _several_conditions(scored)
    elif len(by_problem) <= MAX_SPELLED_OUT:
        named = by_problem["problem"].nunique() > 1
        for row in by_problem.itertuples():
            yield within(row.condition) + _one_problem(row, named, alpha)
    elif len(scored):
        [row] = scored.itertuples()
        yield (
            f"{_majority(row, 'answers')} Over {len(by_problem)} problems, {count(row.n_correct)} "
            f"of {count(row.n)} answers were Bayes'{_share(row, alpha)}."
        )
    elif not any(prior_shifts(by_problem)):
        yield "The problems have no single right answer, so none was scored against Bayes."


def _mostly_base_rate_free(analysis: Analysis) -> list[str]:
    """The conditions in which most answers fit a strategy with no base rate, and fit no other."""
    rows = analysis.table("neglect").itertuples()
    return [row.condition for row in rows if row.conclusion == NEGLECT and row.base_rate_free > 0.5]


def _several_conditions(scored: pd.DataFrame) -> str:
    of = "people" if (scored["n"] == scored["participants"]).all() else "answers"
    first, *others = {_majority(row, of) for row in scored.itertuples()}
    opening = "" if others or first.startswith(CANNOT_TELL) else f"{first} "
    shares = by_condition(scored, "share_correct", percent)
    whose = "The share of" if of == "people" else "The mean share of a person's"
    return f"{opening}{whose} answers that matched Bayes was {shares}."


def _one_problem(row: Any, named: bool, alpha: float) -> str:
    name = f"On {row.problem}: " if named else ""
    if row.n == 0:
        return f"{name}No answer could be read, so results cannot be estimated."
    median = f"The median answer was {probability(row.median)}"
    if pd.isna(row.bayes):
        return f"{name}{median}. The problem has no single right answer."
    if row.n_commonest > 1 and not pd.isna(row.commonest):
        median += f", and the commonest {probability(row.commonest)} ({row.n_commonest} times)"
    return (
        f"{name}{_majority(row, 'people')} {count(row.n_correct)} of {count(row.n)} gave Bayes' "
        f"answer of {probability(row.bayes)}{_share(row, alpha)}, and {count(row.n_neglect)} "
        f"gave one that leaves the base rate out. {median}."
    )


def _share(row: Any, alpha: float) -> str:
    """The share is a mean over people, which the counts beside it need not give."""
    limits = interval(row.ci_low, row.ci_high, percent, alpha)
    return f" ({share_label(row.n_correct, row.n, row.share_correct)}, {limits})"


def _majority(row: Any, of: str) -> str:
    """What the intervals allow to be said of most people."""
    if row.ci_low > 0.5:
        return f"Most {of} followed the base rate, as Bayes does."
    if row.neglect_low > 0.5 and row.neglected:
        return f"Most {of} ignored the base rate."
    if row.ci_high < 0.5:
        return f"Most {of} missed the Bayesian answer."
    return f"{CANNOT_TELL} most {of} follow Bayes."


def guessed_answers(analysis: Analysis) -> Iterator[str]:
    neglect = analysis.table("neglect")
    if neglect.empty or (guessed := neglect[neglect["conclusion"] == GUESSING]).empty:
        return
    where = within(some(guessed["condition"], "conditions")) if len(guessed) < len(neglect) else ""
    if guessed["n"].max() < FEW_ANSWERS:
        yield f"{where}These few answers cannot be told from guessing."
    else:
        yield f"{where}The answers are no better than guessing, so there is no verdict on them."


def _neglect(analysis: Analysis) -> Iterator[str]:
    """What single answers show, beyond what has been said of the weights and of most people."""
    neglect, counts = analysis.table("neglect"), analysis.table("strategies")
    if counts.empty:
        return
    accuracy = analysis.table("accuracy").set_index("condition")
    said = (neglect["p_weights"] < neglect["level"]) | (
        neglect["condition"].isin(_mostly_base_rate_free(analysis))
        & (neglect["condition"].map(accuracy["neglect_low"]) > 0.5)
    )
    shown = neglect[(neglect["conclusion"] == NEGLECT) & ~said]
    exact = shown["p_base_rate_free"] < shown["level"]
    if exact.any():
        yield (
            "At least some people neglected the base rate. The share of answers that only a "
            f"strategy without it gives was {by_condition(shown[exact], 'base_rate_free', percent)}"
            f", where chance would give at most {percent(shown['chance'][exact].max())}."
        )
    if len(leaning := shown[~exact]):
        yield (
            f"{within(some(leaning['condition'], 'conditions'))}People sided with the evidence "
            "further than the base rate allows. Neither lapses nor caution would do that."
        )
    # Where both weights were estimated, their own sentence says this.
    rest = neglect["condition"][(neglect["conclusion"] == NOT_SHOWN) & neglect["p_weights"].isna()]
    base_rate = counts["strategies"].map(lambda s: {"base rate only", "Bayes"} & {*s.split(TIE)})
    giving = (
        counts["share"].where(base_rate == {"base rate only"}, 0).groupby(counts["condition"]).sum()
    )
    if gave := [name for name in rest if giving.get(name, 0) > 0.5]:
        yield (
            f"{within(some(gave, 'conditions'))}Most answers gave the base rate, and ignored the "
            "evidence."
        )
    problems = analysis.table("problems")
    uneven = rest[rest.isin(problems["condition"][problems["prior"] != 0.5])]  # has one to neglect
    if wrong := [name for name in uneven if name not in gave and accuracy["ci_high"][name] < 0.5]:
        yield (
            f"{within(some(wrong, 'conditions'))}The errors do not show neglect of the base rate: "
            "lapses, caution or too little weight on the evidence could explain them."
        )


def _accounts(analysis: Analysis) -> Iterator[str]:
    if (accounts := analysis.table("accounts")).empty:
        return
    tied = [set(account.split(TIE)) for account in accounts["account"]]
    bayesians = sum("Bayes" in names for names in tied)
    ties = sum("Bayes" in names and len(names) > 1 for names in tied)
    sentence = f"Person by person, {count(bayesians)} of {count(len(tied))} were best described by "
    if (analysis.table("problems")["prior"] == 0.5).all():  # there is no base rate to leave out
        yield f"{sentence}Bayes."
        return
    bayes = f"Bayes ({count(ties)} of them as well by another account)" if ties else "Bayes alone"
    neglecters = sum(names <= set(NEGLECTING) for names in tied)
    yield f"{sentence}{bayes}, and {count(neglecters)} by a shortcut that leaves the base rate out."
