"""Explains a design before anyone runs it: its length, its keys and what it cannot tell apart."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from baserate.analysis.check.check_plan import (
    explain_claims,
    explain_exclusions,
    refuse_untestable_claims,
)
from baserate.analysis.diagnosis.ideal_observers import fixed_noise
from baserate.analysis.diagnosis.probes import choice_order, probe_order, read_probe
from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.report.numbers import counted, listed
from baserate.analysis.word_problems.check import (
    explain_populations,
    explain_problems,
    indented,
    problem_table,
)
from baserate.experiments.session.assignment import task_orders
from baserate.experiments.session.duration import minutes
from baserate.experiments.window.preflight import check_screens
from baserate.stimuli.loading import languages, load_to_run, study_path
from baserate.stimuli.study import Design, Study
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis
from baserate.stimuli.version import FRONT_END_PREFIXES
from baserate.support.errors import BaserateError
from baserate.support.progress import working


@dataclass(frozen=True)
class Check:
    conditions: pd.DataFrame  # the numbers of problems and trials, and the minutes
    problems: pd.DataFrame  # each one's rates, key, question, format and population
    probes: pd.DataFrame  # the posterior of each choice on each pooled transfer case
    text: str

    def __repr__(self) -> str:
        return self.text


@working("Checking")
def check(study: str | Path, language: str | None = None) -> Check:
    """Load a study, try every screen, and explain the design."""
    path = study_path(study)
    loaded = load_to_run(path, language)
    check_screens(loaded, path)
    lines = [f"{loaded.name}: {loaded.title}" if loaded.title else loaded.name]
    lines.append(f"Design version {loaded.version}, in the language {loaded.language}.")
    lines += [_try_language(path, code) for code in languages(path) if code != loaded.language]
    conditions, problems, probes = [], [], []
    explained: dict[str, pd.DataFrame] = {}
    for condition, design in loaded.conditions.items():
        conditions.append({"condition": condition, **_length(design)})
        table = problem_table(design)
        problems.append(table.assign(condition=condition))
        lines += ["", *_overview(loaded, design, conditions[-1])]
        if same := next((name for name in explained if explained[name].equals(table)), None):
            lines.append(f"  The questions, keys and formats are those of condition {same}.")
        elif len(table):
            explained[condition] = table
            lines += explain_problems(table, loaded.analysis.tolerance)
        for name, task in design.diagnoses.items():
            probes.append(_posteriors(task).assign(condition=condition, task=name))
            lines += _explain_diagnosis(name, task, probes[-1])
    tables = [
        pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        for parts in (problems, probes)
    ]
    refuse_untestable_claims(path, loaded, *tables)
    lines += explain_populations(loaded.conditions)
    lines += _identical_conditions(loaded)
    lines += ["", *explain_exclusions(loaded)]
    if loaded.claims:
        lines += ["", "Planned tests:", *explain_claims(loaded)]
    lines += ["", "Every screen fits, and the font has every character."]
    return Check(pd.DataFrame(conditions), tables[0], tables[1], "\n".join(lines))


def _identical_conditions(study: Study) -> Iterator[str]:
    by_version = defaultdict(list)
    for name, design in study.conditions.items():
        hints = [design.text[k] for k in sorted(design.text) if k.startswith(FRONT_END_PREFIXES)]
        by_version[design.version, *hints].append(name)
    for names in by_version.values():
        if len(names) > 1:
            yield from ("", f"The conditions {listed(names)} do not differ in anything.")


def _try_language(path: Path, language: str) -> str:
    """A translation that has fallen behind an edit stops only those who ask for it."""
    try:
        check_screens(load_to_run(path, language), path)
    except BaserateError as error:
        return f"--language {language} will be refused: {error}"
    return f"--language {language} works too."


def _length(design: Design) -> dict[str, float]:
    diagnoses = design.diagnoses.values()
    shortest, longest = minutes(design)
    return {
        "problems": sum(len(task.problems) for task in design.word_problem_tasks.values()),
        "fewest_training_trials": sum(task.fewest_training_trials for task in diagnoses),
        "most_training_trials": sum(task.most_training_trials for task in diagnoses),
        "transfer_trials": sum(len(task.transfer_cases) for task in diagnoses),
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
    yield from indented(table.round(3).rename_axis(columns=None).reset_index())
    if task.transfer_cases and not probes["base_rate_decides"].any():
        yield "  No transfer case is one that only the base rate can decide."
