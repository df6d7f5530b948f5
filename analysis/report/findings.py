"""The few plain sentences that open a report. Each follows from a number in the tables."""

from collections.abc import Iterator
from typing import Any

from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.diagnosis_findings import diagnosis_findings
from baserate.analysis.report.numbers import count, counted, listed
from baserate.analysis.report.phrases import capital, some
from baserate.analysis.report.problem_findings import problem_findings
from baserate.analysis.report.statistics import measure_of, quantity, shown
from baserate.analysis.verdicts import CANNOT
from baserate.stimuli.study import NO_CONDITION


def findings(analysis: Analysis) -> list[str]:
    sentences = [_sample(analysis)]
    if analysis.table("participants")["included"].any():
        parts = _claims, problem_findings, diagnosis_findings, _contrasts
        sentences += [sentence for part in parts for sentence in part(analysis)]
    if analysis.unapplied:
        rules = listed(analysis.unapplied)
        sentences.append(f"These data cannot show whom the plan leaves out for {rules}.")
    return [*sentences, *analysis.dataset.warnings]


def _sample(analysis: Analysis) -> str:
    people = analysis.table("participants")
    noun = (
        "participant" if analysis.dataset.mode == "real" else f"{analysis.dataset.mode} participant"
    )
    kept = int(people["included"].sum())
    if kept == len(people):
        sentence = f"{counted(kept, noun)}, none left out."
    else:
        reasons = people["reason"][~people["included"]].str.split(":|;").str[0].value_counts()
        why = ", ".join(f"{reason} ({n})" for reason, n in reasons.items())
        sentence = f"{count(kept)} of {counted(len(people), noun)} counted. Left out: {why}."
    if unfinished := int((people["included"] & (people["status"] == "incomplete")).sum()):
        sentence += f" This includes {counted(unfinished, 'incomplete session')}."
    if flagged := int((people["included"] & (people["flags"] != "")).sum()):
        sentence += f" Counted but flagged: {flagged}."
    if withdrawn := analysis.dataset.withdrawn:
        sentence += f" Besides them, {count(withdrawn)} withdrew their data."
    return sentence if kept else f"{sentence} Nobody is left, so results cannot be estimated."


def _claims(analysis: Analysis) -> Iterator[str]:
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


def _contrasts(analysis: Analysis) -> Iterator[str]:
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
