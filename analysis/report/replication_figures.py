"""The figure of new results beside published ones."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from baserate.analysis.report import canvas
from baserate.stimuli.study import NO_CONDITION


def beside_published(published: pd.DataFrame) -> Figure:
    where = (published["condition"] + ", ").where(published["condition"] != NO_CONDITION, "")
    published = published.assign(label=where + published["what"])
    published = published.sort_values(
        "item", key=lambda items: pd.factorize(items)[0], kind="stable"
    )
    ours = published.drop_duplicates("label")
    line = dict(zip(ours["label"], range(len(ours)), strict=True))
    figure, [panel] = canvas.panels([NO_CONDITION], 0.7 + 0.17 * len(ours))
    y = np.arange(len(ours))
    panel.hlines(y, ours["ci_low"], ours["ci_high"], color=canvas.BLUE, lw=1.8)
    marks = panel.plot(ours["observed"], y, "o", color=canvas.BLUE, label="These data")
    for index, (source, rows) in enumerate(published.groupby("source", sort=False)):
        style = canvas.series_style(index + 1, linestyle="", mfc="none", ms=6)
        marks += panel.plot(
            rows["published"], rows["label"].map(line), label=canvas.short(source, 40), **style
        )
    panel.set_yticks(y, [canvas.short(label, 60) for label in line], fontsize=7.5)
    panel.set(xlim=(-0.02, 1.02), ylim=(len(ours) - 0.4, -0.6))
    panel.grid(axis="y", color="#ececec")
    panel.set_axisbelow(True)
    canvas.as_percent(panel.xaxis)
    canvas.legend_above(figure, marks, columns=3)
    return figure
