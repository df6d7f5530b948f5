"""What a report's first screen says of the weights on the base rate and on the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from baserate.analysis.claims.hypotheses import Hypothesis, prior_shifts
from baserate.analysis.claims.margins import weight_margin
from baserate.analysis.claims.verdicts import NOT_ESTIMABLE, estimate
from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import decimal, interval, span
from baserate.analysis.report.phrases import (
    CANNOT_TELL,
    MAX_SPELLED_OUT,
    in_condition,
    some,
    within,
)
from baserate.analysis.word_problems.neglect import GUESSING, NEGLECT
from baserate.analysis.word_problems.weights import DIFFERENCE
from baserate.stimuli.analysis_plan import EVERY_ITEM

_IGNORED = "People ignored the base rate"
_LESS = "People gave the base rate less weight than Bayes does"
_AS_BAYES = "People weighed the base rate as Bayes does"
_UNDECIDED = f"{CANNOT_TELL} people weigh the base rate as Bayes does"
_ALIKE = "Both weights are lowered alike, which is no neglect of the base rate"
_BOTH_LOWERED = "Both weights are lowered, as by lapses or caution, so they do not show neglect"
_REVERSED = "Answers moved against the base rate, as they would if the scale had been reversed"


@dataclass(frozen=True)
class Limits:
    """The plausible values of a weight. They are NaN, and fit nothing, if it was not estimated."""

    margin: float  # a weight this near to a value counts as that value
    low: float = np.nan
    high: float = np.nan

    def near(self, value: float) -> bool:
        return value - self.margin < self.low and self.high < value + self.margin

    def under(self, value: float) -> bool:
        return self.high < value and not self.near(value)

    def over(self, value: float) -> bool:
        return self.low > value and not self.near(value)

    def reversed(self) -> bool:
        """Whether it is surely nearer to -1 than to 0."""
        return self.high < -0.5


def _limits(row: Any, margin: float) -> Limits:
    """People who all have one weight leave no interval, but can still be described."""
    uniform = pd.isna(row.ci_low) and row.participants > 1
    return Limits(margin, *((row.estimate, row.estimate) if uniform else (row.ci_low, row.ci_high)))


def _of_the_base_rate(prior: Limits, neglected: bool) -> str:
    """What the base rate's weight amounts to, without the evidence's to set beside it."""
    if prior.reversed() and not neglected:
        return _REVERSED
    if prior.near(1):
        return _AS_BAYES
    if prior.over(1):
        return "People gave the base rate more weight than Bayes does"
    if not prior.under(1):
        return _UNDECIDED
    if neglected:
        return _IGNORED if prior.near(0) else _LESS
    return "The base rate's weight is low, but lapses or general caution could explain that"


def _of_both(prior: Limits, evidence: Limits, difference: Limits, neglected: bool) -> str:
    if neglected or not evidence.under(1) or prior.reversed():
        return _of_the_base_rate(prior, neglected)
    if evidence.near(0) and prior.near(0):
        return "The answers depended on neither the base rate nor the evidence"
    if evidence.near(0) and prior.low > 0.5:
        return "People gave the base rate, and ignored the evidence"
    if difference.over(0) and prior.under(1):
        return "People underweighted the evidence more than the base rate"
    if not prior.under(1):
        return _of_the_base_rate(prior, neglected)
    if difference.near(0):
        return _ALIKE
    return _BOTH_LOWERED


def _of_the_evidence(evidence: Limits) -> str:
    if evidence.near(1):
        return "People weighed the evidence as Bayes does"
    if evidence.under(1) or evidence.over(1):
        way = "less" if evidence.under(1) else "more"
        return f"People gave the evidence {way} weight than Bayes does"
    return f"{CANNOT_TELL} people weigh the evidence as Bayes does"


def weight_findings(analysis: Analysis) -> Iterator[str]:
    weights = analysis.table("weights")
    for names, said, more in _conclusions(analysis):
        numbers = _in_numbers(weights[weights["condition"].isin(names)], said, analysis.plan.alpha)
        yield f"{within(some(names, 'conditions'))}{said}: {numbers} {more}".strip()


def weight_conclusions(analysis: Analysis) -> Iterator[str]:
    """Without the numbers, which a Results section gives with their tests."""
    for names, said, more in _conclusions(analysis):
        where = some(names, "conditions") if len(names) > 1 else ""
        sentence = f"{said[0].lower()}{said[1:]}. {more}".strip()
        yield f"In {where}, {sentence}" if where else in_condition(names[0], sentence)


def _conclusions(analysis: Analysis) -> Iterator[tuple[list[str], str, str]]:
    """Conditions, what their weights amount to, and any further sentence.

    If there are many conditions, those with the same conclusion come together.
    """
    weights, margin = analysis.table("weights"), weight_margin(analysis.plan)
    alike: dict[tuple[str, str], list[str]] = {}
    for row in analysis.table("neglect").itertuples() if len(weights) else ():
        own = weights[weights["condition"] == row.condition]
        limits = {term.term: _limits(term, margin) for term in own.itertuples()}
        prior, evidence, difference = (
            limits.get(term, Limits(margin)) for term in ("prior", "likelihood", DIFFERENCE)
        )
        if not limits or row.conclusion == GUESSING:
            continue
        if "prior" not in limits:
            said = _of_the_evidence(evidence)
            more = "The base rate did not vary, so its weight cannot be estimated."
        elif "likelihood" not in limits:
            said = _of_the_base_rate(prior, row.conclusion == NEGLECT)
            more = "The evidence did not vary, so its weight cannot be estimated."
        else:
            # A few exact base-rate-free answers show that some neglect it, not that the group does.
            neglected = row.conclusion == NEGLECT and (
                row.p_weights < row.level or prior.near(0) or row.base_rate_free > 0.5
            )
            said = _of_both(prior, evidence, difference, neglected)
            if row.conclusion == NEGLECT and said in (_ALIKE, _BOTH_LOWERED):
                said = "Averaged over everyone, both weights are lowered"
            too = " too" if prior.under(1) else ""
            unsaid = evidence.under(1) and "the evidence" not in said and said != _REVERSED
            more = f"The evidence was underweighted{too}." if unsaid else ""
        alike.setdefault((said, more), []).append(row.condition)
    many = len(analysis.table("neglect")) > MAX_SPELLED_OUT
    for (said, more), conditions in alike.items():
        for names in [conditions] if many else [[name] for name in conditions]:
            yield names, said, more


def _in_numbers(rows: pd.DataFrame, said: str, alpha: float) -> str:
    def value(term: str) -> str:
        own = rows[rows["term"] == term]
        [first, *others] = own.itertuples()
        if others:
            return span(own["estimate"].min(), own["estimate"].max(), decimal)
        if pd.isna(first.ci_low) and first.participants > 1:
            return f"{decimal(first.estimate)} (the same for everyone)"
        return (
            f"{decimal(first.estimate)} ({interval(first.ci_low, first.ci_high, decimal, alpha)})"
        )

    terms = set(rows["term"])
    if "prior" not in terms:
        return f"its weight was {value('likelihood')}, where Bayes has 1."
    about_it = said == _IGNORED or said.endswith("Bayes does")
    whose = "its" if about_it else "the base rate's"
    text = f"{whose} weight was {value('prior')}, where Bayes has 1."
    if DIFFERENCE in terms:
        text += (
            f" The evidence's weight was {value('likelihood')}, and the difference between the two "
            f"{value(DIFFERENCE)}."
        )
    return text


def prior_shift(analysis: Analysis) -> Iterator[str]:
    """Problems with no key of their own are scored between groups."""
    plan = analysis.plan
    conclusions = {row.condition: row.conclusion for row in analysis.table("neglect").itertuples()}
    for higher, lower, shift in prior_shifts(analysis.table("problems")):
        between = Hypothesis("log_odds", EVERY_ITEM, higher, 0, "", lower)
        found = estimate(between, analysis.scores, plan)
        both = {conclusions.get(higher), conclusions.get(lower)}
        if pd.isna(found.estimate):
            yield f"The effect of the base rate between {higher} and {lower} {NOT_ESTIMABLE}."
        if pd.isna(found.estimate) or both == {GUESSING}:
            continue
        limits = np.array([found.ci_low, found.ci_high])
        plausible = np.full(2, found.estimate) if found.uniform else limits
        weight = Limits(weight_margin(plan), *plausible / shift)
        odds, due, odds_low, odds_high = np.exp([found.estimate, shift, *limits])
        unknown = (
            " These problems give the evidence no weight to compare it with, so very strong "
            "general caution would look the same."
        )
        yield (
            f"{_of_the_base_rate(weight, both == {NEGLECT})}: the odds that people gave in "
            f"{higher} were {decimal(odds)} times those in {lower} "
            f"({interval(odds_low, odds_high, decimal, plan.alpha)}), where Bayes has "
            f"{decimal(due)}.{unknown if both == {NEGLECT} else ''}"
        )
