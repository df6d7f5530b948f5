"""What a recovery shows, in plain sentences."""

import math
from collections.abc import Iterator

import pandas as pd

from baserate.analysis.fitting.recovery import Recovery
from baserate.analysis.report.numbers import count, counted, listed, percent

WELL_RECOVERED = 0.7  # a rank correlation at which half of the variance in rank is shared


def findings(recovery: Recovery) -> list[str]:
    tables, n, models = recovery.tables, recovery.simulation.people, recovery.request.models
    people = tables["participants"]
    whose = f"each of {len(models)} models" if len(models) > 1 else models[0].name
    sentences = [f"{counted(n, 'simulated person', 'simulated people')} of {whose} did the task."]
    lost = people["true_model"][~people["fitted"]].value_counts()
    if len(lost):
        sentences.append(
            "Left out, by the study's exclusions or for having no choices to fit: "
            f"{listed(f'{count(k)} of {model}' for model, k in lost.items())}."
        )
    if "fits" not in tables:
        return [*sentences, "Nobody was left to fit."]
    if len(models) > 1:
        sentences += _models(tables["confusion"])
    sentences.append(_parameters(tables["recovery"]))
    if failed := int((~tables["fits"]["converged"]).sum()):
        sentences.append(
            f"{count(failed)} of {counted(len(tables['fits']), 'fit')} did not converge."
        )
    return sentences


def _models(confusion: pd.DataFrame) -> Iterator[str]:
    same = confusion["true_model"] == confusion["model"]
    own = confusion[same].set_index("model")
    bic, aic = (own[f"best_{name}"].sum() / own["n"].sum() for name in ("bic", "aic"))
    yield (
        f"BIC picks the true model, with no tie, for {percent(bic)} of those fitted, and "
        f"AIC for {percent(aic)}."
    )
    found = own.index[2 * own["best_bic"] > own["n"]]
    if len(found):
        yield f"It does so for most of those simulated from {listed(found)}."
    if len(never := own.index[own["best_bic"] + own["tied_bic"] == 0]):
        yield f"BIC never finds {listed(never)}, so a loss on BIC is weak evidence here."
    others = confusion[~same].sort_values("share_bic", ascending=False, kind="stable")
    rivals = others.drop_duplicates("true_model")
    rivals = rivals[rivals["share_bic"] > rivals["true_model"].map(own["share_bic"])]
    for row in rivals.itertuples():
        yield (
            f"People simulated from {row.true_model} were more often fitted best by {row.model} "
            f"({percent(row.share_bic)}) than by {row.true_model} "
            f"({percent(own['share_bic'][row.true_model])}), with ties shared out."
        )
    yield (
        f"With {count(own['n'].min())} people fitted, a model's share has a simulation error of up "
        f"to {50 / math.sqrt(own['n'].min()):.0f} points."
    )


def _parameters(recovery: pd.DataFrame) -> str:
    if recovery["rank_correlation"].isna().all():
        return "The people were too few, or too alike, to show whether parameters are recovered."
    good = recovery[recovery["rank_correlation"] >= WELL_RECOVERED]
    names = [
        f"{model} ({listed(own)})" for model, own in good.groupby("model", sort=False)["parameter"]
    ]
    return (
        f"Of {counted(len(recovery), 'parameter')}, {count(len(good)) if names else 'none'} had "
        f"estimates that followed the truth, with a rank correlation of {WELL_RECOVERED:g} or more"
        f"{': ' + '; '.join(names) if names else ''}."
    )
