"""The report's section on who counts, and who does not."""

from collections.abc import Iterator

import pandas as pd

from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import count, counted
from baserate.analysis.report.parts import Cell, Part, listing


def sample(analysis: Analysis) -> Iterator[Part]:
    people = analysis.table("participants")
    if analysis.keep_all:
        yield "Every exclusion was turned off, so incomplete sessions and non-learners count too."
    sizes = people.groupby("condition")["included"].agg(["size", "sum"])
    named = list(analysis.dataset.study.conditions) if analysis.dataset.study else []
    conditions = {*sizes.index, *(named if len(named) > 1 else ())}
    sizes = sizes.reindex(sorted(conditions, key=analysis.dataset.condition_order), fill_value=0)
    yield listing(
        "The sample",
        sizes.assign(out=sizes["size"] - sizes["sum"]).reset_index(),
        {"Took part": ("size", count), "Counted": ("sum", count), "Left out": ("out", count)},
    )
    if len(out := people[~people["included"]]):
        reasons = out.groupby(["condition", "reason"], sort=False).size().reset_index(name="n")
        reasons = reasons.set_index("condition").loc[sizes.index.intersection(out["condition"])]
        columns: dict[str, Cell] = {"Why": "reason", "People": ("n", count)}
        yield listing("Why people were left out", reasons.reset_index(names="condition"), columns)
    if noted := int((people.get("notes", pd.Series()) != "").sum()):
        yield f"The experimenter wrote notes on {counted(noted, 'session')}."
    yield (
        "This page names nobody. The private tables/participants.csv shows who was left out and "
        "why, with each person's flags and notes. Where a note on this page is about particular "
        "people or files, the private tables/remarks.csv names them."
    )
    yield from _input_rows(analysis)
    yield from _corrections(analysis)


def _input_rows(analysis: Analysis) -> Iterator[Part]:
    if len(rows := analysis.table("rows")):
        yield (
            f"In all, {count(rows['n'].sum())} rows were read, headers included, and "
            f"{count(rows['n'][rows['used']].sum())} of them were used. The private "
            "tables/rows.csv gives the file, the line and the reason for each of the others."
        )


def _corrections(analysis: Analysis) -> Iterator[Part]:
    if not len(unread := analysis.table("unreadable")):
        return
    if coded := int((unread["correction"] != "").sum()):
        yield (
            f"Answers that the researcher corrected: {coded}. The private tables/unreadable.csv "
            "has each as it was typed and as it was scored."
        )
    if waiting := len(unread) - coded:
        yield (
            f"Answers that could not be read as a probability: {waiting}. To code them, copy "
            "tables/unreadable.csv out of this folder, fill in its column 'correction', and "
            "analyse again with --corrections and the copy."
        )
