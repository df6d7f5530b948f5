"""What there is to fit in each condition: whose trials, and which papers' tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from baserate.analysis.dataset import Dataset
from baserate.analysis.diagnosis.structure import Structure, find_structure
from baserate.analysis.fitting.papers import Paper, published_papers
from baserate.analysis.models.registry import find_model
from baserate.analysis.pipeline import analyse
from baserate.analysis.simulation.known_learners import diagnosis_conditions, draw_sample
from baserate.stimuli.study import NO_CONDITION, Study
from baserate.support.errors import BaserateError, suggest
from baserate.support.remark import Remark

_USUAL_ORDERS, _MOST_ORDERS = 56, 200


@dataclass(frozen=True)
class Group:
    name: str
    study: Study | None
    condition: str
    structure: Structure
    trials: pd.DataFrame  # of those who count
    people: pd.DataFrame = field(default_factory=pd.DataFrame)  # none if trials are only orders
    papers: Sequence[Paper] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    label: str = ""  # what a page calls it, if `name` may be that of a file


def title_of(name: str, condition: str) -> str:
    return name if condition == NO_CONDITION else f"{name}, {condition}"


def groups_in(dataset: Dataset, label: str, *, keep_all: bool) -> list[Group]:
    if dataset.trials.empty:
        return []
    if (dataset.trials["response"] == "").all():
        return [replace(group, label=label) for group in _orders_in(dataset)]
    analysis = analyse(dataset, keep_all=keep_all)
    trials, people = analysis.tables["trials"], analysis.tables["participants"]
    groups = []
    for condition, structure in analysis.structures.items():
        own = trials[trials["condition"] == condition]
        # Someone who stopped before the first trial has none to show their condition by.
        here = people["participant"].isin(own["participant"]) | (people["condition"] == condition)
        groups.append(
            Group(
                dataset.name,
                dataset.study,
                condition,
                structure,
                own[own["included"]],
                people.loc[here].filter(["participant", "included", "reason", "excluded_as"]),
                notes=dataset.notes,
                warnings=dataset.warnings,
                label=label,
            )
        )
    return groups


def _orders_in(dataset: Dataset) -> list[Group]:
    groups = []
    for condition, trials in dataset.trials.groupby("condition", sort=False):
        task = dataset.diagnosis(condition)
        structure = find_structure(trials, task, dataset.name)
        notes = [Remark("The trials hold no responses, so they give only the orders of training.")]
        groups.append(Group(dataset.name, dataset.study, condition, structure, trials, notes=notes))
    return groups


def groups_of(study: Study) -> list[Group]:
    """With no trials yet: `with_papers` draws them where there is a table to fit."""
    return [
        Group(study.name, study, condition, Structure.of(task), pd.DataFrame())
        for condition in diagnosis_conditions(study)
        if (task := study.design(condition).diagnosis)
    ]


def with_papers(groups: Sequence[Group], given: Sequence[Paper]) -> list[Group]:
    """The given tables; or, where nobody responded, those that the study cites."""
    conditions = [group.condition for group in groups]
    for paper in given:
        if paper.condition is not None and paper.condition not in conditions:
            remedy = suggest(paper.condition, conditions)
            raise BaserateError(
                f"{paper.source}: there is no condition '{paper.condition}'. {remedy}"
            )
        if sum(paper.condition in (None, condition) for condition in conditions) > 1:
            titles = "; ".join(title_of(group.name, group.condition) for group in groups)
            raise BaserateError(
                f"{paper.source} could belong to any of: {titles}. Name one study with --study, "
                "and give the table a `condition` column."
            )
    found = []
    for group in groups:
        papers = [paper for paper in given if paper.condition in (None, group.condition)]
        if not given and group.people.empty and group.study:
            papers = published_papers(group.study, group.condition)
        if papers and group.study and group.trials.empty and group.people.empty:
            group = _with_drawn_orders(group, group.study, papers[0].n or _USUAL_ORDERS)
        if papers or len(group.people):
            found.append(replace(group, papers=papers))
    return found


def _with_drawn_orders(group: Group, study: Study, n: int) -> Group:
    sample = draw_sample(
        study,
        group.condition,
        find_model("exit"),
        min(n, _MOST_ORDERS),
        typical={},
        spread=0,
        seed=0,
    )
    notes = ["The paper's own trial orders are not known here, so some were drawn from the design."]
    trials, task = sample.trials, group.structure.task
    if task and any(phase.criterion for phase in task.training.values()):
        notes.append("Training lasted until a simulated EXIT learner met the criterion.")
        if sample.counted.any():
            trials = trials[trials["participant"].map(sample.counted)]
    return replace(group, trials=trials.assign(response=""), notes=[*map(Remark, notes)])
