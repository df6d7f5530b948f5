"""The report's section that lists every test."""

from collections.abc import Iterator
from functools import partial

from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import bayes_factor, count, level, p_value
from baserate.analysis.report.parts import Cell, Part, listing
from baserate.analysis.report.statistics import (
    compared,
    effect,
    quantity,
    shown,
    shown_interval,
    statistic,
    why_not,
)
from baserate.analysis.verdicts import CANNOT

FAMILIES = {
    "planned": "Tests planned in the study file",
    "contrasts": "Contrasts between conditions",
    "direction": "Rare shares against one half",
    "matching": "Rare shares against the Bayesian posterior, as a matcher would choose",
    "weights": "Weights against Bayes' weight of 1, and against each other",
    "correlations": "Correlations over people (Spearman's ρ)",
}


def tests(analysis: Analysis) -> Iterator[Part]:
    table = analysis.table("tests")
    if table.empty:
        return
    plan = analysis.plan
    yield (
        f"The participant is the unit of every test. Tests are two-sided, at {plan.alpha:g}. Those "
        "that the study file did not plan are adjusted by Holm's method within each table, and "
        "intervals are not adjusted. A Bayes factor above 1 speaks for an effect, and one below 1 "
        f"against it (JZS with scale {plan.bf_scale:g} for means, uniform priors for counts)."
    )
    rows = table.to_dict("records")
    table = table.assign(
        quantity=list(map(quantity, rows)),
        condition=list(map(compared, rows)),
        result=[why_not(test) if test["result"] == CANNOT else test["result"] for test in rows],
    )
    table = table.replace({"result": {"undecided": "inconclusive"}})
    columns: dict[str, Cell] = {
        "Measure": "quantity",
        "n": ("n", count),
        "Estimate": partial(shown, column="estimate"),
        level(plan.alpha): shown_interval,
        "Against": partial(shown, column="null"),
        "Test": statistic,
        "p": ("p_adjusted", p_value),
        "Effect size": effect,
        "BF₁₀": ("bf10", bayes_factor),
        "Result": "result",
    }
    for family, caption in FAMILIES.items():
        if len(own := table[table["family"] == family]):
            yield listing(caption, own, columns, file="tests")
