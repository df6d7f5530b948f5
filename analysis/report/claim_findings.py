"""What a report's first screen says of the planned claims, and of other contrasts."""

from collections.abc import Iterator
from typing import Any

from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.phrases import capital, some
from baserate.analysis.report.statistics import measure_of, quantity, shown
from baserate.analysis.verdicts import CANNOT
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
    if test["uniform"] and test["result"] in (CANNOT, "undecided"):
        value, null = shown(test, "estimate"), shown(test, "null")
        return (
            f" People did not vary: the {quantity(test)} was {value}, where the claim puts it "
            f"{test['direction']} {null}."
        )
    if test["result"] == CANNOT:
        return f" Reason: {test['why_not']}."
    if test["result"] == test["direction"] and test["within_margin"]:
        return " But the effect is small enough to count as none."
    return " The data neither show this nor rule it out." if test["result"] == "undecided" else ""


def contrast_findings(analysis: Analysis) -> Iterator[str]:
    """Where a study planned contrasts, those are its headline and these are left to the tables."""
    tests = analysis.table("tests").to_dict("records")
    made = [test for test in tests if test["versus"] and test["result"] != CANNOT]
    if not made or any(test["planned"] and test["versus"] for test in tests):
        return
    clear = [test for test in made if test["result"] in ("above", "below") and not test["null"]]
    if measures := dict.fromkeys(measure_of(test["measure"], test["item"]) for test in clear):
        yield f"In unplanned tests, the conditions differed in {some(measures, 'measures')}."
    else:
        yield "In unplanned tests, the conditions did not differ significantly."
