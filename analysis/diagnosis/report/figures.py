"""Figures of training and transfer in the diagnosis task."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from baserate.analysis.report import canvas

MAX_PROBES = 20
_CHOICES = {
    "C": ("Common (C)", canvas.BLUE, ""),
    "R": ("Rare (R)", canvas.ORANGE, ""),
    "Co": ("Other pair's common (Co)", "#d4eaf7", "////"),
    "Ro": ("Other pair's rare (Ro)", "#fdf0d0", "...."),
    "other": ("A third pair", "#ffffff", ""),
}
_MATCHING: dict[str, Any] = {"marker": "D", "ms": 4, "mfc": "white", "mec": canvas.INK, "ls": ""}
_MAXIMISING: dict[str, Any] = {"marker": "x", "ms": 4.5, "color": canvas.INK, "ls": ""}


def _conditions(table: pd.DataFrame) -> tuple[list[str], list[pd.DataFrame]]:
    groups = list(table.groupby("condition", sort=False))
    return [name for name, _ in groups], [rows for _, rows in groups]


def learning(curves: pd.DataFrame) -> Figure:
    names, groups = _conditions(curves)
    figure, axes = canvas.panels(names, 2.3, columns=3 if len(names) == 3 else 2)
    lines = {}
    for panel, rows in zip(axes, groups, strict=False):
        for index, kind in enumerate(["common", "rare", "average"]):
            if len(curve := rows[rows["diseases"] == kind]):
                style = canvas.series_style(index, clip_on=False)
                label = (
                    "Diseases of average frequency" if index == 2 else f"{kind.title()} diseases"
                )
                [lines[kind]] = panel.plot(curve["block"], curve["accuracy"], label=label, **style)
                band = curve["block"], curve["ci_low"], curve["ci_high"]
                panel.fill_between(*band, color=style["color"], alpha=0.13, lw=0)
        panel.set(xlabel="Block", ylabel="Correct", ylim=(0, 1.02))
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        canvas.as_percent(panel.yaxis)
    canvas.legend_above(figure, list(lines.values()))
    return figure


def criterion(learners: pd.DataFrame) -> Figure:
    """How many blocks each person needed, with those who never met the criterion at the end."""
    names, groups = _conditions(learners)
    figure, axes = canvas.panels(names, 1.6, columns=3 if len(names) == 3 else 2)
    last = int(learners["blocks"].max())
    step = -(-last // (13 if len(names) == 1 else 4))
    never = last + 1.8 * step
    for panel, rows in zip(axes, groups, strict=False):
        needed = rows["blocks_to_criterion"].value_counts()
        panel.bar(needed.index, needed, color=canvas.BLUE)
        panel.bar(
            never, (~rows["learned"]).sum(), color="white", edgecolor=canvas.INK, hatch="////"
        )
        ticks = list(range(step, last + 1, step))
        panel.set_xticks([*ticks, never], [*map(str, ticks), "never"])
        panel.set(xlabel="Blocks to criterion", ylabel="People", xlim=(0, never + step))
        panel.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def _probe_axis(panel: Axes, probes: list[str], label: str) -> None:
    crowded = len(probes) * max(map(len, probes)) > 80
    tilt: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    panel.set_xticks(
        range(len(probes)), [canvas.wrapped(probe) for probe in probes], fontsize=8, **tilt
    )
    panel.set(xlim=(-0.55, len(probes) - 0.45), ylim=(-0.03, 1.03), ylabel=label)
    canvas.as_percent(panel.yaxis)


def _plot_bayes(panel: Axes, x: ArrayLike, rows: pd.DataFrame) -> list[Line2D]:
    return [
        *panel.plot(x, rows["bayes"], label="Bayes, matching", zorder=5, **_MATCHING),
        *panel.plot(
            x, rows["bayes_maximising"], label="Bayes, maximising", zorder=4, **_MAXIMISING
        ),
    ]


def choices(transfer: pd.DataFrame) -> Figure:
    """Every choice on every probe, beside the posterior."""
    names, groups = _conditions(transfer)
    figure, axes = canvas.panels(names, 2.8)
    bars = {}
    for panel, rows in zip(axes, groups, strict=False):
        probes = list(rows["probe"].unique()[:MAX_PROBES])
        rows = rows[rows["probe"].isin(probes)]
        kinds = list(rows["choice"].unique())
        width = 0.84 / len(kinds)
        offset = (rows["choice"].map(kinds.index).astype(float) - (len(kinds) - 1) / 2) * width
        x = rows["probe"].map(probes.index).astype(float) + offset
        for index, kind in enumerate(kinds):
            own = rows["choice"] == kind
            plain = (kind, canvas.series_style(index)["color"], ["", "////", "...."][index % 3])
            label, colour, hatch = _CHOICES.get(kind, plain)
            bars[kind] = panel.bar(
                x[own], rows["observed"][own], width, label=label,
                color=colour, hatch=hatch, edgecolor=canvas.GREY, lw=0.4,
            )  # fmt: skip
        panel.vlines(x, rows["ci_low"], rows["ci_high"], color=canvas.INK, lw=0.8)
        bayes = _plot_bayes(panel, x, rows)
        _probe_axis(panel, probes, "Share of choices")
    canvas.legend_above(figure, [*bars.values(), *bayes])
    return figure


def direction(probes: pd.DataFrame, shares: pd.DataFrame) -> Figure:
    """The rare disease's share on each probe: each person's, their mean, and Bayes'."""
    names, groups = _conditions(probes)
    figure, axes = canvas.panels(names, 2.8)
    for panel, name, rows in zip(axes, names, groups, strict=False):
        rows = rows.head(MAX_PROBES)
        x = np.arange(len(rows))
        own = shares[(shares["condition"] == name) & shares["probe"].isin(rows["probe"])]
        dots = own.assign(rare_share=(own["rare_share"] * 24).round() / 24)
        dots = dots[["probe", "rare_share"]].dropna().value_counts().reset_index()
        people = panel.scatter(
            dots["probe"].map(list(rows["probe"]).index).astype(float) - 0.22,
            dots["rare_share"],
            4 + 110 * dots["count"] / max(rows["n"].max(), 4),
            canvas.PALE, lw=0, label="Participants", clip_on=False,
        )  # fmt: skip
        panel.axhline(0.5, color=canvas.GREY, lw=0.8, ls=":")
        panel.vlines(x, rows["ci_low"], rows["ci_high"], color=canvas.BLUE, lw=1.8)
        mean = panel.plot(x, rows["rare_share"], "o", color=canvas.BLUE, ms=6, label="Mean")
        bayes = _plot_bayes(panel, x + 0.2, rows)
        _probe_axis(panel, list(rows["probe"]), "Rare disease chosen")
        for label, decides in zip(panel.get_xticklabels(), rows["base_rate_decides"], strict=True):
            label.set_fontweight("bold" if decides else "normal")
    canvas.legend_above(figure, [people, *mean, *bayes], columns=5)
    return figure
