"""Parameter recovery and the confusion of models, in one condition."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.fitting import ranking
from baserate.analysis.fitting.candidates import Request
from baserate.analysis.fitting.identification import PINNED
from baserate.analysis.fitting.participants import Wanted, fit_together
from baserate.analysis.fitting.space import Space
from baserate.analysis.models.model import Model
from baserate.analysis.simulation.known_learners import draw_sample
from baserate.stimuli.study import Study
from baserate.support.progress import progress

TYPICAL_LAPSE = 0.05
_FEWEST_TO_CORRELATE = 5


@dataclass(frozen=True)
class Simulation:
    study: Study
    condition: str
    people: int  # of each model
    spread: float
    seed: int


@dataclass(frozen=True)
class Recovery:
    simulation: Simulation
    request: Request
    tables: dict[str, pd.DataFrame]


def recover_in(simulation: Simulation, request: Request) -> Recovery:
    study, condition, models = simulation.study, simulation.condition, request.models
    task = study.design(condition).diagnosis
    assert task
    structure = Structure.of(task)
    held = {model.name: _held(model, structure, request) for model in models}
    trials, truths, people = [], [], []
    for model in progress(models, len(models), "Simulating each model's people"):
        typical = _typical(model, structure, request) | held[model.name]
        sample = draw_sample(
            study,
            condition,
            model,
            simulation.people,
            typical=typical,
            spread=simulation.spread,
            seed=simulation.seed,
        )
        answered = sample.trials[sample.trials["response"] != ""]
        scored = answered if request.on == "all" else answered[answered["phase"] == "transfer"]
        fitted = sample.counted & sample.counted.index.isin(scored["participant"])
        trials.append(sample.trials[sample.trials["participant"].map(fitted)])
        people.append(fitted.rename("fitted").reset_index().assign(true_model=model.name))
        truths += [
            (who, model.name, name, row[columns[0]])
            for who, row in zip(fitted.index, sample.values, strict=True)
            for name, columns in Space(model, structure, held[model.name]).columns.items()
        ]
    everyone, all_trials = pd.concat(people, ignore_index=True), pd.concat(trials)
    tables = {"participants": everyone}
    if len(all_trials):
        wanted = [Wanted(model, request.on, held[model.name]) for model in models]
        found = fit_together(wanted, all_trials, structure, request.starts, request.jobs)
        fits = ranking.ranked(pd.concat(each.fits for each in found))
        fits = everyone[["true_model", "participant"]].merge(fits)
        estimates = pd.DataFrame(truths, columns=["participant", "model", "parameter", "true"])
        estimates = estimates.merge(pd.concat(each.parameters for each in found))
        tables |= {
            "confusion": _confusion(fits),
            "recovery": _agreement(estimates),
            "fits": fits,
            "estimates": estimates,
        }
    return Recovery(simulation, request, tables)


def _held(model: Model, structure: Structure, request: Request) -> dict[str, float]:
    """What a fit would not vary must be the same in the people as in the fit."""
    given = request.settings_of(model, structure)
    return {
        p.free_name: given.get(p.free_name, p.held)
        for p in model.parameters(structure)
        if p.held is not None
    }


def _typical(model: Model, structure: Structure, request: Request) -> dict[str, float]:
    given, parameters = request.settings_of(model, structure), model.parameters(structure)
    # An exemplar model's c is held above its default, and its attention weights make up for that.
    scale = next(
        (p.default / p.held for p in parameters if p.name == "c" and p.held and "c" not in given), 1
    )
    weights = {p.family: p.default * scale for p in parameters if p.per_symptom}
    return {"lapse": TYPICAL_LAPSE} | weights | given


def _confusion(fits: pd.DataFrame) -> pd.DataFrame:
    """In a share, someone on whom models tie is divided among them, so that a row sums to 1."""
    marks = {"n": pd.Series(1, fits.index)}
    for name in ranking.CRITERIA:
        standing = fits[f"by_{name}"]
        close = standing != "worse"
        marks[f"best_{name}"], marks[f"tied_{name}"] = standing == "best", standing == "tied"
        marks[f"share_{name}"] = close / close.groupby(fits["participant"]).transform("sum")
    table = pd.DataFrame(marks).groupby([fits["true_model"], fits["model"]], sort=False).sum()
    for name in ranking.CRITERIA:
        table[f"share_{name}"] /= table["n"]
    return table.reset_index()


def _agreement(estimates: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (model, name), own in estimates.groupby(["model", "parameter"], sort=False):
        true, estimate = own["true"], own["estimate"]
        judged = len(own) >= _FEWEST_TO_CORRELATE and min(true.nunique(), estimate.nunique()) > 1
        rows.append(
            {"model": model, "parameter": name, "n": len(own)}
            | {"median_true": true.median(), "median_estimate": estimate.median()}
            | {"median_error": (estimate - true).abs().median()}
            | {"rank_correlation": true.rank().corr(estimate.rank()) if judged else np.nan}
            | {"pinned_down": int((own["status"] == PINNED).sum())}
        )
    return pd.DataFrame(rows)
