"""The report's checks that tell base-rate neglect from guessing, lapses and caution."""

from collections.abc import Iterator

from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import count, p_value, percent
from baserate.analysis.report.parts import Cell, Listing, listing
from baserate.analysis.word_problems.neglect import GUESSING, NEGLECT, NOT_SHOWN

# For each sign of neglect: its column, its heading, and what it tests.
_SIGNS = [
    (
        "p_weights",
        "Weights",
        "the prior's weight is under 1, and further under the likelihood's than caution puts it",
    ),
    (
        "p_base_rate_free",
        "Exact shortcuts",
        "more answers than by chance are exactly those of a strategy that uses no base rate",
    ),
    (
        "p_overshoot",
        "Overshoot",
        "answers lie further to the evidence's side than both 50% and Bayes' answer",
    ),
    ("p_shift", "Shift", "the base rate moves answers under half as far as Bayes moves them"),
]
_CONCLUSIONS = {
    GUESSING: "not told apart from guessing",
    NEGLECT: "base-rate neglect",
    NOT_SHOWN: "neglect not shown",
}


def neglect_checks(analysis: Analysis) -> Iterator[Listing]:
    table = analysis.table("neglect")
    if table.empty:
        return
    columns: dict[str, Cell] = {"Conclusion": "words", "People": ("participants", count)}
    if table["base_rate_free"].notna().any():
        columns["Exact shortcuts"] = ("base_rate_free", percent)
        columns["By chance"] = ("chance", percent)
    notes = [
        "Guessing, lapses and caution all pull answers towards 50%. Neglect needs answers that "
        "beat guessing and use the evidence, and one sign that those three cannot give, with a "
        "one-sided p under the level."
    ]
    for column, heading, meaning in _SIGNS:
        if table[column].notna().any():
            columns[f"p, {heading.lower()}"] = (column, p_value)
            notes.append(f"{heading}: {meaning}.")
    columns["Level"] = ("level", lambda level: f"{level:.3g}".removeprefix("0"))
    yield listing(
        "Is it base-rate neglect?",
        table.assign(words=table["conclusion"].map(_CONCLUSIONS)),
        columns,
        " ".join(notes),
        file="neglect",
    )
