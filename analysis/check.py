"""Explains a design before anyone runs it: its length, its keys and what it cannot tell apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from baserate.analysis.hypotheses import planned
from baserate.analysis.observers import fixed_noise
from baserate.analysis.probes import choice_order, probe_order, read_probe
from baserate.analysis.report.numbers import counted, listed, probability
from baserate.analysis.report.statistics import quantity
from baserate.analysis.strategies import STRATEGIES, matches, predictions
from baserate.analysis.structure import Structure
from baserate.analysis.weights import predictors
from baserate.experiments.assignment import task_orders
from baserate.experiments.duration import minutes
from baserate.experiments.preflight import check_screens
from baserate.experiments.progress import working
from baserate.stimuli.diseases import Diagnosis
from baserate.stimuli.errors import BaserateError, suggest
from baserate.stimuli.loading import languages, load_study, study_path
from baserate.stimuli.plan import EVERY_ITEM
from baserate.stimuli.problems import Rates
from baserate.stimuli.study import Design, Study


@dataclass(frozen=True)
class Check:
    conditions: pd.DataFrame  # the numbers of problems and trials, and the minutes
    problems: pd.DataFrame  # each one's rates and key
    probes: pd.DataFrame  # the posterior of each choice on each pooled transfer case
    text: str

    def __repr__(self) -> str:
        return self.text


@working("Checking")
def check(study: str | Path, language: str | None = None) -> Check:
    """Load a study, try every screen, and explain the design."""
    path = study_path(study)
    loaded = load_study(path, language)
    check_screens(loaded, path)
    lines = [f"{loaded.name}: {loaded.title}" if loaded.title else loaded.name]
    lines.append(f"Design version {loaded.version}, in the language {loaded.language}.")
    lines += [_try_language(path, code) for code in languages(path) if code != loaded.language]
    conditions, problems, probes = [], [], []
    for condition, design in loaded.conditions.items():
        conditions.append({"condition": condition, **_length(design)})
        problems.append(_keys(design).assign(condition=condition))
        lines += ["", *_overview(loaded, design, conditions[-1])]
        lines += _explain_problems(problems[-1], loaded.analysis.tolerance)
        for name, task in design.diagnoses.items():
            probes.append(_posteriors(task).assign(condition=condition, task=name))
            lines += _explain_diagnosis(name, task, probes[-1])
    tables = [
        pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        for parts in (problems, probes)
    ]
    _refuse_untestable_claims(path, loaded, *tables)
    for first, second in combinations(loaded.conditions, 2):
        if loaded.conditions[first] == loaded.conditions[second]:
            lines += ["", f"The conditions {first} and {second} do not differ in anything."]
    lines += ["", f"The analysis leaves out: {', '.join(loaded.analysis.exclude) or 'nobody'}."]
    if loaded.claims:
        lines += ["", "Planned tests:", *_planned_tests(loaded)]
    lines += ["", "Every screen fits, and the font has every character."]
    return Check(pd.DataFrame(conditions), tables[0], tables[1], "\n".join(lines))


def _planned_tests(study: Study) -> Iterator[str]:
    """With what is really tested, which a claim's own words may not match."""
    for claim in study.claims:
        [test] = planned([claim], ["each condition"])
        what = quantity(dict(claim, versus=None))  # a contrast is spelled out below
        if len(study.analysed_conditions) > 1:
            what += f" in {test.condition}"
        if claim.versus:
            what += f", less that in {claim.versus},"
        yield f"  {claim.says}"
        yield f"    Holds if the {what} is {claim.direction} {test.null:g}."


def _try_language(path: Path, language: str) -> str:
    """A translation that has fallen behind an edit stops only those who ask for it."""
    try:
        check_screens(load_study(path, language), path)
    except BaserateError as error:
        return f"--language {language} will be refused: {error}"
    return f"--language {language} works too."


def _length(design: Design) -> dict[str, float]:
    fewest = most = 0
    for task in design.diagnoses.values():
        for name, phase in task.training.items():
            fewest += task.block_size(name) * (phase.criterion or phase.blocks)
            most += task.block_size(name) * phase.blocks
    shortest, longest = minutes(design)
    return {
        "problems": sum(len(task.problems) for task in design.questionnaires.values()),
        "fewest_training_trials": fewest,
        "most_training_trials": most,
        "transfer_trials": sum(len(task.transfer_cases) for task in design.diagnoses.values()),
        "fewest_minutes": shortest,
        "most_minutes": longest,
    }


def _between(low: object, high: object) -> str:
    return f"{low}" if low == high else f"{low} to {high}"


def _overview(study: Study, design: Design, row: dict[str, object]) -> Iterator[str]:
    length = pd.Series(row)
    parts = [counted(length.problems, "problem")] if length.problems else []
    if length.most_training_trials:
        trials = _between(length.fewest_training_trials, length.most_training_trials)
        parts += [f"{trials} training trials", counted(length.transfer_trials, "transfer trial")]
    taken = _between(*(max(1, round(m)) for m in (length.fewest_minutes, length.most_minutes)))
    whose = f"Condition {length.condition}" if len(study.conditions) > 1 else "Each participant"
    yield f"{whose}: {listed(parts)}. Roughly {taken} min."
    if len(design.tasks) > 1:
        orders = len(task_orders(design))
        how = f"counterbalanced over {orders} orders" if orders > 1 else "in this order"
        yield f"  Tasks, {how}: {', '.join(design.tasks)}."


def _keys(design: Design) -> pd.DataFrame:
    rates = design.problem_rates
    table = pd.DataFrame(list(rates.values()), columns=list(Rates._fields), dtype=float)
    table["bayes"] = predictions(*table.to_numpy().T)[:, 0]
    table.insert(0, "problem", list(rates))
    return table


def _indented(table: pd.DataFrame) -> list[str]:
    text = table.to_string(index=False, na_rep="-", float_format=probability)
    return [f"    {line}" for line in text.splitlines()]


def _explain_problems(problems: pd.DataFrame, tolerance: float | None) -> Iterator[str]:
    if problems.empty:
        return
    yield from _indented(problems.drop(columns="condition"))
    keyed = problems.dropna()
    if keyed.empty:
        yield "  No problem has a single key, so answers are compared only between conditions."
        return
    answers = predictions(*keyed[list(Rates._fields)].to_numpy().T)
    alike = matches(answers[:, :, None], answers[:, None, :], tolerance).min(axis=0)
    names = np.array(list(STRATEGIES))
    groups = {tuple(names[row]): None for row in alike if row.sum() > 1}
    for group in groups:
        if not any(set(group) < set(other) for other in groups):
            yield f"  These problems cannot tell apart: {listed(group)}."
    if not groups:
        yield "  These problems can tell every strategy apart."
    x = predictors(keyed)
    x = x[np.isfinite(x).all(axis=1)]
    can = "can" if len(x) >= 3 and np.linalg.matrix_rank(x) == 3 else "cannot"
    yield f"  A person's weights on the prior and the likelihood {can} be estimated."


def _posteriors(task: Diagnosis) -> pd.DataFrame:
    structure = Structure.of(task)
    uncertain = structure.outcomes if len(structure.certain) < len(structure.outcomes) else ()
    cases = list(dict.fromkeys([*task.transfer_cases, *uncertain]))
    rows = [
        (probe.name, case, choice, posterior, probe.base_rate_decides)
        for case, posteriors in zip(cases, fixed_noise(structure, cases), strict=True)
        for probe in [read_probe(structure, case)]
        for choice, posterior in zip(probe.choices, posteriors, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["probe", "case", "choice", "bayes", "base_rate_decides"])
    by_case = table.groupby(["probe", "choice", "base_rate_decides", "case"])["bayes"].sum()
    pooled = by_case.groupby(level=[0, 1, 2]).mean().reset_index()
    return pooled.sort_values("probe", key=lambda names: names.map(probe_order), kind="stable")


def _explain_diagnosis(name: str, task: Diagnosis, probes: pd.DataFrame) -> Iterator[str]:
    copies = f", for each of {counted(task.pairs, 'pair')}" if task.pairs else ""
    for stage, phase in task.training.items():
        blocks = f"{counted(phase.blocks, 'block')} of {task.block_size(stage)}"
        if phase.criterion:
            good = f"{phase.criterion_accuracy:.0%} correct"
            blocks = f"up to {blocks}, until {phase.criterion} in a row are {good}"
        yield f"  {name}, training phase {stage}: {blocks}."
        if phase.cases:
            cases = ", ".join(f"{c.symptoms} is {c.disease} x{c.per_block}" for c in phase.cases)
            yield f"    In a block{copies}: {cases}."
    if probes.empty:
        return
    yield "  The Bayesian posterior of each case (* only the base rate can decide):"
    marked = probes.assign(
        probe=probes["probe"] + probes["base_rate_decides"].map({True: " *", False: ""})
    )
    table = marked.pivot(index="probe", columns="choice", values="bayes").loc[
        marked["probe"].unique()
    ]
    table = table[sorted(table, key=choice_order)]
    yield from _indented(table.round(3).rename_axis(columns=None).reset_index())
    if task.transfer_cases and not probes["base_rate_decides"].any():
        yield "  No transfer case is one that only the base rate can decide."


def _refuse_untestable_claims(
    path: Path, study: Study, problems: pd.DataFrame, probes: pd.DataFrame
) -> None:
    trained = [EVERY_ITEM] if len(probes.columns) else []
    items = {
        "rare_share": list(dict.fromkeys(probes.get("probe", []))),
        "training_accuracy": trained,
        "blocks_to_criterion": trained,
    }
    posed = [EVERY_ITEM, *problems["problem"].unique()] if len(problems) else []
    for number, claim in enumerate(study.claims, 1):
        for measure, item in ((claim.measure, claim.item), (claim.correlate, claim.correlate_item)):
            if measure and item not in (known := items.get(measure, posed)):
                raise BaserateError(
                    f"{path}: claims.{number}: the design gives no {measure} for '{item}', so "
                    f"this claim could not be tested. {suggest(item, known)}"
                )
