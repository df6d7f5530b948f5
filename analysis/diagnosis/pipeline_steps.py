"""The diagnosis task's steps in the pipeline: from trials to summaries and measures."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from baserate.analysis.claims.measures import Scores, person_scores, share_scores
from baserate.analysis.diagnosis import learning
from baserate.analysis.diagnosis.guessing import Guessing, guessing_in_diagnoses
from baserate.analysis.diagnosis.structure import find_structure
from baserate.analysis.diagnosis.transfer import analyse_transfer
from baserate.analysis.exclusions import with_status
from baserate.analysis.pipeline import Analysis
from baserate.analysis.task_kind import Tables
from baserate.stimuli.analysis_plan import Measure

# On a probe that only the base rate can decide, what it means if the share of rare choices is
# below, above or equivalent to one half.
_BASE_RATE_USE = {"below": "followed", "above": "went against", "equivalent": "ignored"}
_LEARNING: dict[Measure, str] = {
    "training_accuracy": "training_accuracy",
    "blocks_to_criterion": "blocks_to_criterion",
}


def score(analysis: Analysis) -> Analysis:
    """Find each condition's category structure, mark the correct trials, and see who learned."""
    dataset, people = analysis.dataset, analysis.table("participants")
    where = ", ".join(path.name for path in dataset.sources[:3]) or dataset.name
    structures, trials, learners = {}, [], []
    for condition, rows in dataset.by_condition(dataset.trials):
        task = dataset.diagnosis(condition)
        structure = structures[condition] = find_structure(rows, task, where)
        trials.append(learning.with_blocks(rows, task))
        learners.append(learning.learners(trials[-1], structure, dataset.plan.trained_probes))
        learners[-1].insert(1, "condition", condition)
    everyone = pd.concat(learners)
    if not dataset.statuses_known:
        for condition, structure in structures.items():
            own = everyone[everyone["condition"] == condition]
            people = with_status(people, own, structure.task)
    tables = {
        "participants": people,
        "trials": pd.concat(trials).sort_index(),
        "learners": everyone,
    }
    return replace(analysis.with_tables(tables), structures=structures)


def summarise(analysis: Analysis) -> Tables:
    trials, plan = analysis.included("trials"), analysis.plan
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for condition, structure in analysis.structures.items():
        rows = trials[trials["condition"] == condition]
        found = {
            "learning": learning.learning_curves(rows, structure, plan.alpha),
            "cases": learning.uncertain_cases(rows, structure, plan.alpha),
        }
        if (rows["phase"] == "transfer").any():
            found |= vars(analyse_transfer(rows, structure, plan.alpha))
        for name, table in found.items():
            table.insert(int("participant" in table), "condition", condition)
            parts[name] += [table] if len(table) else []
    return {name: pd.concat(tables) for name, tables in parts.items() if tables}


def measures(analysis: Analysis) -> Scores:
    scores = person_scores(analysis.included("learners"), _LEARNING)
    return scores | (share_scores(analysis.table("shares")) if "shares" in analysis.tables else {})


def with_guessing(analysis: Analysis) -> Analysis:
    """Work out in which conditions the choices were no better than chance."""
    guessing = {
        condition: guessing_in_diagnoses(rows, analysis.structures[condition], analysis.plan.alpha)
        for condition, rows in analysis.dataset.by_condition(analysis.included("trials"))
    }
    return replace(analysis, guessing=guessing)


def with_base_rate_use(analysis: Analysis) -> Analysis:
    if "probes" not in analysis.tables:
        return analysis
    probes = _with_direction(analysis.table("probes"), analysis.table("tests"), analysis.guessing)
    return analysis.with_tables({"probes": probes})


def _with_direction(
    probes: pd.DataFrame, tests: pd.DataFrame, guessing: dict[str, Guessing]
) -> pd.DataFrame:
    """Add to each probe its test against one half, and whether people followed the base rate."""
    if tests.empty:
        return probes.assign(p=float("nan"), p_adjusted=float("nan"), base_rate_use="")
    halves = tests[
        (tests["measure"] == "rare_share")
        & (tests["versus"] + tests["correlate"] == "")
        & (tests["null"] == 0.5)
    ]
    halves = halves.rename(columns={"item": "probe"}).drop_duplicates(["condition", "probe"])
    columns = ["condition", "probe", "p", "p_adjusted", "result"]
    probes = probes.merge(halves[columns], on=["condition", "probe"], how="left")
    use = probes.pop("result").map(_BASE_RATE_USE)
    only, mostly = np.array([guessing[name] for name in probes["condition"]]).T
    use = use.mask(only | (mostly & (use == "ignored")))
    return probes.assign(
        base_rate_use=use.fillna("cannot tell").where(probes["base_rate_decides"], "")
    )
