"""What a report's first screen says of the planned claims, and of other contrasts."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from baserate.analysis.claims.hypotheses import MAX_ALL_PAIRS
from baserate.analysis.claims.verdicts import NOT_ESTIMABLE
from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.describe_tests import (
    against_published,
    left_out,
    measure_of,
    quantity,
    shown,
)
from baserate.analysis.report.numbers import listed, spelled
from baserate.analysis.report.phrases import MAX_SPELLED_OUT, capital, some
from baserate.stimuli.study import NO_CONDITION


def claim_findings(analysis: Analysis) -> Iterator[str]:
    """A claim that fared alike in several conditions is given once."""
    claims = analysis.dataset.study.claims if analysis.dataset.study else ()
    within_one = {c.says for c in claims if c.condition and not (c.versus or c.correlate)}
    places: dict[tuple[str, str, str], list[str]] = {}
    for test in analysis.table("tests").to_dict("records"):
        if test["planned"]:
            caveat = _caveat(test)
            if test["claim"] in within_one:  # which is easily worded as a comparison
                caveat += f" Tested against {shown(test, 'null')}, not against another condition."
            if test["n_left_out"]:
                caveat += f" {left_out(test)}"
            own = places.setdefault((test["verdict"], test["claim"], caveat), [])
            if test["condition"] != NO_CONDITION and not test["versus"]:
                own.append(test["condition"])
    for (verdict, claim, caveat), conditions in places.items():
        where = f" ({some(conditions, 'conditions')})" if conditions else ""
        yield f"{capital(verdict)}: “{claim.rstrip('.')}”{where}.{caveat}"


def _caveat(test: Any) -> str:
    """What the verdict alone would hide."""
    if test["caveat"]:
        return f" {test['caveat']}"
    undecided = test["result"] == "undecided"
    if size := against_published(test):
        effect = "Any effect" if test["result"] in ("undecided", "equivalent") else "The effect"
        size = (
            f" {effect} is {size} the published one ({quantity(test)} {shown(test, 'published')})."
        )
    if test["uniform"] and (undecided or test["result"] == NOT_ESTIMABLE):
        value, null = shown(test, "estimate"), shown(test, "null")
        return (
            f" People did not vary: the {quantity(test)} was {value}, where the claim puts it "
            f"{test['direction']} {null}.{size}"
        )
    if test["result"] == NOT_ESTIMABLE:
        return f" Reason: {test['why_not']}."
    if test["result"] == test["direction"] and test["within_margin"]:
        return f" But the effect is small enough to count as none.{size}"
    return size or (" The data neither show this nor rule it out." if undecided else "")


def contrast_findings(analysis: Analysis) -> Iterator[str]:
    """Where a study planned contrasts, those are its headline and these are left to the tables."""
    tests = [test for test in analysis.table("tests").to_dict("records") if test["versus"]]
    if any(test["planned"] for test in tests):
        return
    contrasts = [test for test in tests if not test["null"]]
    made = [test for test in contrasts if test["result"] != NOT_ESTIMABLE]
    clear = [test for test in made if test["result"] in ("above", "below")]
    # A difference that guessing or unequal losses could explain is not announced as one.
    if sound := [test for test in clear if not test["caveat"]]:
        said = f"In unplanned tests, the conditions differed: {_differences(sound)}."
        if alike := [name for name in _named_in(made) if name not in _named_in(clear)]:
            said += (
                f" No difference that involved {some(alike, 'other conditions')} was significant."
            )
        yield said
    elif made and not clear:
        yield "In unplanned tests, the conditions did not differ significantly."
    for caveat in dict.fromkeys(test["caveat"] for test in clear if test["caveat"]):
        doubted = _differences([test for test in clear if test["caveat"] == caveat])
        yield f"In unplanned tests, {doubted}, but that is inconclusive. {caveat}"
    yield from _not_compared(analysis, contrasts, made)


def _named_in(tests: list[Any]) -> list[str]:
    return list(dict.fromkeys(test[side] for test in tests for side in ("versus", "condition")))


def _differences(tests: list[Any]) -> str:
    """Which condition was the higher, for each measure."""
    orders: dict[str, dict[str, list[str]]] = {}
    for test in tests:
        higher, lower = test["condition"], test["versus"]
        if test["result"] == "below":
            higher, lower = lower, higher
        measure = measure_of(test["measure"], test["item"])
        orders.setdefault(measure, {}).setdefault(higher, []).append(lower)
    clauses = []
    for measure, order in orders.items():
        ranked = sorted(order.items(), key=lambda pair: -len(pair[1]))
        named = [f"in {high} than in {some(low, 'conditions')}" for high, low in ranked]
        if rest := sum(len(low) for _, low in ranked[MAX_SPELLED_OUT:]):
            named[MAX_SPELLED_OUT:] = [f"it differed in {spelled(rest, 'more pair')}"]
        clauses.append(f"{measure} was higher {', and '.join(named)}")
    return "; ".join(clauses)


def _not_compared(analysis: Analysis, contrasts: list[Any], made: list[Any]) -> Iterator[str]:
    """The conditions and people that the sentence on contrasts does not cover."""
    compared = set(_named_in(made))
    conditions = _conditions(analysis)
    if missing := [name for name in conditions if name not in compared]:
        whom = f"{listed(missing)} with the others" if made else "the conditions"
        yield f"There were too few comparable scores to compare {whom}."
    failed = [
        test
        for test in contrasts
        if test["result"] == NOT_ESTIMABLE and {test["condition"], test["versus"]} <= compared
    ]
    if failed:
        yield f"{capital(spelled(len(failed), 'other contrast'))} could not be tested."
    if len(conditions) > MAX_ALL_PAIRS and len({test["versus"] for test in made}) == 1:
        yield f"Each condition was compared only with {made[0]['versus']}."
    if partial := [test for test in made if test["n_left_out"]]:
        most = max(partial, key=itemgetter("n_left_out"))
        yield (
            f"{capital(quantity(most))}, {most['condition']} against {most['versus']}: "
            f"{left_out(most)}"
        )


def _conditions(analysis: Analysis) -> list[str]:
    """Every condition that shares a kind of task with another, whether or not its people count."""
    tables = (analysis.table(name) for name in ("answers", "trials"))
    of_each = [table["condition"].unique() for table in tables if len(table)]
    found = {name for names in of_each if len(names) > 1 for name in names}
    return sorted(found, key=analysis.dataset.condition_order)
