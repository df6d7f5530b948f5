"""What a report's first screen says of the word problems."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from baserate.analysis.hypotheses import Hypothesis, prior_shifts
from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import count, decimal, interval, percent, probability
from baserate.analysis.report.phrases import MAX_SPELLED_OUT, by_condition, lost_to_holm, within
from baserate.analysis.strategies import NEGLECTING, TIE
from baserate.analysis.verdicts import CANNOT, estimate
from baserate.stimuli.plan import EVERY_ITEM

_UNDECIDED = "The data cannot tell whether"


def problem_findings(analysis: Analysis) -> Iterator[str]:
    if len(analysis.table("problems")):
        for part in (_accuracy, prior_shift, _weights, _accounts):
            yield from part(analysis)


def _accuracy(analysis: Analysis) -> Iterator[str]:
    by_problem, accuracy = analysis.table("problems"), analysis.table("accuracy")
    pooled, alpha = analysis.table("problems_pooled"), analysis.plan.alpha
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
            f"of {count(row.n)} answers were Bayes' ({_share(row, alpha)})."
        )
    elif not any(prior_shifts(by_problem)):
        yield "The problems have no single right answer, so none was scored against Bayes."
    if unreadable := int(accuracy["n_unreadable"].sum()):
        yield (
            "Answers not scored, for being missing, late, unreadable or out of range: "
            f"{unreadable}."
        )


def _several_conditions(scored: pd.DataFrame) -> str:
    of = "people" if (scored["n"] == scored["participants"]).all() else "answers"
    first, *others = {_majority(row, of) for row in scored.itertuples()}
    opening = "" if others or first.startswith(_UNDECIDED) else f"{first} "
    shares = by_condition(scored, "share_correct", percent)
    return f"{opening}The share of answers that matched Bayes was {shares}."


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
        f"answer of {probability(row.bayes)} ({_share(row, alpha)}), and {count(row.n_neglect)} "
        f"gave one that leaves the base rate out. {median}."
    )


def _share(row: Any, alpha: float) -> str:
    return f"{percent(row.share_correct)}, {interval(row.ci_low, row.ci_high, percent, alpha)}"


def _majority(row: Any, of: str) -> str:
    """What the intervals allow to be said of most people."""
    if row.ci_low > 0.5:
        return f"Most {of} followed the base rate, as Bayes does."
    if row.neglect_low > 0.5:
        return f"Most {of} ignored the base rate."
    if row.ci_high < 0.5:
        return f"Most {of} missed the Bayesian answer."
    return f"{_UNDECIDED} most {of} follow Bayes."


def _weighing(low: float, high: float, margin: float, differs: bool) -> str:
    """What limits on the prior's weight amount to, on a scale where Bayes has 1."""
    if -margin < low and high < margin:
        return "People ignored the base rate"
    if 1 - margin < low and high < 1 + margin:
        return "People weighed the base rate as Bayes does"
    if differs:
        return f"People gave the base rate {'more' if low > 1 else 'less'} weight than Bayes does"
    return f"{_UNDECIDED} people weigh the base rate as Bayes does"


def prior_shift(analysis: Analysis) -> Iterator[str]:
    """Problems with no key of their own are scored between groups."""
    plan = analysis.plan
    for higher, lower, shift in prior_shifts(analysis.table("problems")):
        between = Hypothesis("log_odds", EVERY_ITEM, higher, 0, "", lower)
        found = estimate(between, analysis.scores, plan)
        if pd.isna(found.estimate):
            yield f"How far the base rate moved answers between {higher} and {lower} {CANNOT}."
            continue
        limits = np.array([found.ci_low, found.ci_high])
        low, high = np.full(2, found.estimate / shift) if found.uniform else limits / shift
        verdict = _weighing(low, high, plan.equivalence, low > 1 or high < 1)
        odds, due, odds_low, odds_high = np.exp([found.estimate, shift, *limits])
        yield (
            f"{verdict}: the odds that they gave in {higher} were {decimal(odds)} times those in "
            f"{lower} ({interval(odds_low, odds_high, decimal, plan.alpha)}), where Bayes has "
            f"{decimal(due)}."
        )


def _weights(analysis: Analysis) -> Iterator[str]:
    weights, tests, plan = analysis.table("weights"), analysis.table("tests"), analysis.plan
    if weights.empty or tests.empty:
        return
    against_bayes = tests.query("measure == 'prior_weight' and versus == '' and null == 1")
    rows = weights[weights["term"] == "prior"].merge(
        against_bayes[["condition", "result", "uniform", "p", "p_adjusted"]]
    )
    rows = rows.drop_duplicates("condition")
    # People who all have one weight leave no interval, but can still be described.
    verdicts = [
        _weighing(row.estimate, row.estimate, plan.equivalence, True)
        if row.uniform
        else _weighing(row.ci_low, row.ci_high, plan.equivalence, row.result in ("above", "below"))
        for row in rows.itertuples()
    ]
    for verdict, own in rows.assign(verdict=verdicts).groupby("verdict", sort=False):
        [first, *_] = own.itertuples()
        weight = by_condition(own, "estimate", decimal)
        if own["uniform"].all():
            weight += " (the same for everyone, so its interval cannot be estimated)"
        elif len(own) == 1:
            weight += f" ({interval(first.ci_low, first.ci_high, decimal, plan.alpha)})"
        caveat = lost_to_holm(own, plan.alpha) if verdict.startswith(_UNDECIDED) else ""
        yield f"{verdict}: its weight was {weight}, where Bayes has 1.{caveat}"


def _accounts(analysis: Analysis) -> Iterator[str]:
    if len(accounts := analysis.table("accounts")):
        tied = [set(account.split(TIE)) for account in accounts["account"]]
        bayesians = sum(names == {"Bayes"} for names in tied)
        neglecters = sum(names <= set(NEGLECTING) for names in tied)
        yield (
            f"Person by person, {count(bayesians)} of {count(len(tied))} were best described by "
            f"Bayes alone, and {count(neglecters)} by a shortcut that leaves the base rate out."
        )
