"""The report of `recover`: a chapter for each condition."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from baserate.analysis.fitting import figures
from baserate.analysis.fitting.groups import title_of
from baserate.analysis.fitting.ranking import TIE
from baserate.analysis.fitting.recovery import Recovery
from baserate.analysis.fitting.recovery_findings import findings
from baserate.analysis.report import canvas
from baserate.analysis.report.numbers import count, decimal, three_figures
from baserate.analysis.report.page import write_page
from baserate.analysis.report.parts import Chapter, Chart, Part, Section, listing

PRIMER = (
    "The truth about simulated people is known, so they show what a fit can find. Real people "
    "follow none of these models exactly: take these results as the best that can be hoped for."
)


def write_report(out: Path, recoveries: Sequence[Recovery]) -> None:
    title = "What can a fit tell you in this design?"
    write_page(out, title, map(_chapter, recoveries), mode="simulated", primer=PRIMER)


def _chapter(recovery: Recovery) -> Chapter:
    name = title_of(recovery.simulation.study.name, recovery.simulation.condition)
    sections = [
        Section("Telling the models apart", list(_models(recovery))),
        Section("Finding the parameters", list(_parameters(recovery))),
        Section("Method", [_method(recovery)]),
    ]
    return Chapter(
        name=name,
        title=name,
        question="",
        findings=findings(recovery),
        sections=[section for section in sections if section.parts],
    )


def _models(recovery: Recovery) -> Iterator[Part]:
    if "confusion" in recovery.tables and len(recovery.request.models) > 1:
        for criterion in ("bic", "aic"):
            yield Chart(
                f"confusion-{criterion}",
                figures.confusion(recovery.tables["confusion"], criterion),
                f"The share of a model's people whom each model fits best by {criterion.upper()}."
                f" Models within {TIE:g} of the best share that person equally. The counts are in "
                "tables/confusion.csv.",
            )


def _parameters(recovery: Recovery) -> Iterator[Part]:
    if "recovery" not in recovery.tables:
        return
    yield listing(
        "Each model, fitted to its own people",
        recovery.tables["recovery"],
        {
            "Model": "model",
            "Parameter": "parameter",
            "People": ("n", count),
            "Median truth": ("median_true", three_figures),
            "Median estimate": ("median_estimate", three_figures),
            "Median error": ("median_error", three_figures),
            "Rank correlation": ("rank_correlation", decimal),
            "Pinned down": ("pinned_down", count),
        },
        "A correlation depends on how much people differ, which was assumed.",
        file="recovery",
    )
    for number, (model, own) in enumerate(
        recovery.tables["estimates"].groupby("model", sort=False)
    ):
        caption = f"{model}: each person's estimates. On the line, they equal the truth."
        caption += canvas.cut_note(own["parameter"].nunique())
        yield Chart(f"parameters-{number + 1}", figures.recovered(own), caption)


def _method(recovery: Recovery) -> str:
    simulation, request = recovery.simulation, recovery.request
    given = ", ".join(f"{name} = {value:g}" for name, value in request.settings.items())
    return (
        "Each person's parameters were drawn around the model's defaults"
        f"{f' (but {given})' if given else ''}, with an SD of {simulation.spread:g} in their "
        "logarithms, within the bounds of a fit. They answered trial by trial, with the study's "
        f"criterion, deadlines and exclusions. Every model was then fitted to {request.scored} "
        f"trials, as by `baserate fit`. The seed was {simulation.seed}."
    )
