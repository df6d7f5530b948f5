"""What participants did, in the words of a Methods section, from the design that was run."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.kinds import kind_of
from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.apa.procedure_from_table import (
    group_of,
    rates_in_words,
    shown_by_table,
)
from baserate.analysis.report.numbers import listed, probability, spelled
from baserate.analysis.report.phrases import CODES, OTHER_PAIR
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.base import Task
from baserate.stimuli.tasks.diagnosis.phases import Phase
from baserate.stimuli.tasks.diagnosis.role_codes import role_and_pair
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis
from baserate.stimuli.tasks.word_problems.problem import Problem
from baserate.stimuli.tasks.word_problems.settings import WordProblems

_FORMATS = {
    "probabilities": "stated as probabilities",
    "frequencies": "stated as natural frequencies",
    "icons": "shown as an icon array, with the counts in its legend",
    "tree": "shown as a frequency tree",
    "experience": "met case by case with feedback, from a shuffled deck with exact frequencies",
}
_ANSWERS = {
    "number": "typed as a {unit}",
    "ratio": "typed as x out of y",
    "slider": "set on a slider that had no starting mark",
}
_ONLY_A_TABLE = (
    "[The data came as a table, which does not record the wording, the order, the timing or how "
    "people responded. Describe these here. What follows is counted in the table.]"
)


def what_was_done(analysis: Analysis) -> Iterator[str]:
    """The Procedure of each condition and task that has data. What they share is said once."""
    dataset, study = analysis.dataset, analysis.dataset.study
    names = {
        group_of(analysis, name)
        for table in dataset.responses
        for name in analysis.table(table).get("condition", pd.Series()).unique()
    }
    conditions = sorted(names, key=dataset.condition_order)
    if study and dataset.from_journals:
        if (versions := dataset.participants["version"].nunique()) > 1:
            yield (
                f"[These sessions ran {spelled(versions, 'version')} of the design, and what "
                "follows describes the latest. Say how the others differed.]"
            )
        yield from _by_condition(
            {name: list(_design(analysis, name, study.design(name))) for name in conditions}
        )
        return
    yield _ONLY_A_TABLE
    yield from _by_condition(
        {
            name: list(shown_by_table(analysis, name, study.design(name) if study else None))
            for name in conditions
        }
    )
    explained = (_codes_of(structure) for structure in analysis.structures.values())
    yield from dict.fromkeys(chain.from_iterable(explained))


def _by_condition(told: dict[str, list[str]]) -> Iterator[str]:
    first = next(iter(told.values()), [])
    shared = [sentence for sentence in first if all(sentence in own for own in told.values())]
    yield from shared
    for name, sentences in told.items():
        if own := [sentence for sentence in sentences if sentence not in shared]:
            clauses = (f"{sentence[0].lower()}{sentence[1:-1]}" for sentence in own)
            yield f"In the {name} condition, {'; '.join(clauses)}."


def _design(analysis: Analysis, condition: str, design: Design) -> Iterator[str]:
    if len(design.tasks) > 1:
        yield f"The session had {spelled(len(design.tasks), 'task')} in {design.task_order} order."
    for name, task in design.tasks.items():
        responses = f"In the {task.kind} task, responses" if len(design.tasks) > 1 else "Responses"
        kind = kind_of(task)
        if trials := kind.trials_done(analysis, condition, name, task):
            yield from kind.method(analysis, condition, name, task)
            yield from _pacing(task, responses, trials)
        else:
            yield f"Nobody reached the task {name}."


def _pacing(task: Task, responses: str, trials: int) -> Iterator[str]:
    pace = f"had a deadline of {task.deadline_s:g} s" if task.deadline_s else "were self-paced"
    yield f"{responses} {pace}."
    if task.check:
        yield f"The instructions were checked with {spelled(len(task.check), 'question')}."
    if task.break_every and task.break_every < trials:
        yield f"A break was offered after every {spelled(task.break_every, 'trial')}."


def word_problem_procedure(task: WordProblems) -> Iterator[str]:
    problems = list(task.resolved_problems.values())
    kind = "random" if task.order == "shuffled" else "fixed"
    order = f" in a {kind} order" if len(problems) > 1 else ""
    yield f"Participants answered {spelled(len(problems), 'word problem')}{order}."
    rates = pd.DataFrame([problem.rates for problem in problems])
    yield f"The {rates_in_words(rates)}{_counts(problems)}."
    if not all(problem.hit_rate_stated for problem in problems):
        yield (
            "Some hit rates were not stated to participants, and were assumed in scoring."
            if len(problems) > 1
            else "That hit rate was not stated to participants, and was assumed in scoring."
        )
    formats = dict.fromkeys(_FORMATS[problem.format or task.format] for problem in problems)
    yield f"The numbers were {' or '.join(formats)}."
    unit = "percentage" if task.unit == "percent" else task.unit
    answers = dict.fromkeys(_ANSWERS[p.answer or task.answer].format(unit=unit) for p in problems)
    yield f"Answers were {' or '.join(answers)}."
    after = ["rated their confidence from 1 to 7"] if task.confidence else []
    after += ["said whether they had seen the problem before"] if task.seen_before else []
    if after:
        yield f"After each answer, participants {listed(after)}."


def _counts(problems: list[Problem]) -> str:
    """The counts behind a single problem's rates, which explain a rate such as 5.01%."""
    if len(problems) > 1 or problems[0].format == "probabilities":
        return ""
    counts = "{cases} of {population}, {hits} of {cases} and {false_alarms} of {others}"
    return f" ({counts.format(**problems[0].numbers('.'))})"


def diagnosis_procedure(task: Diagnosis, phases: set[str], answered: set[str]) -> Iterator[str]:
    """`phases` and `answered` are the phases and the ratings that any participant reached."""
    pairs = f" in {spelled(task.pairs, 'pair')}" if task.pairs and task.pairs > 1 else ""
    yield (
        f"Participants learned to diagnose {spelled(len(task.diseases))} fictitious diseases"
        f"{pairs} from their symptoms."
    )
    if task.pairs:
        yield from _codes(task)
    yield (
        "Names, response keys, the order of trials and the positions of symptoms were randomised "
        "for each participant."
    )
    for number, (name, phase) in enumerate(task.training.items(), 1):
        which = f"Training phase {number}" if len(task.training) > 1 else "Training"
        yield f"{which} {_length(phase, task.block_size(name))}"
        yield _content(phase, task.pairs)
    if task.learning == "watching":
        yield (
            "Participants only watched: each case was shown with its diagnosis for "
            f"{task.watch_s:g} s."
        )
    else:
        yield (
            f"Feedback lasted {task.feedback_s:g} s after a correct choice and "
            f"{task.error_feedback_s:g} s after an error."
        )
    if "transfer" in phases:
        yield from _transfer(task)
    if task.ratings and not answered.isdisjoint(task.ratings.symptoms):
        yield (
            f"Finally, they estimated for each of {spelled(len(task.ratings.symptoms), 'symptom')} "
            f"what share of the patients who had it had disease {task.ratings.disease}."
        )


def _codes_of(structure: Structure) -> Iterator[str]:
    if structure.task and structure.task.pairs:
        yield from _codes(structure.task)
    elif structure.paired:
        yield CODES
    if structure.paired and len(structure.diseases) > 2:
        yield OTHER_PAIR


def _codes(task: Diagnosis) -> Iterator[str]:
    """Explain the codes of symptoms and diseases, which a paper's reader will not know."""
    roles = {role_and_pair(symptom)[0] for symptom in task.symptoms}
    if {"PC", "PR"} <= roles:
        yield (
            "In a pair, symptom PC perfectly predicted the common disease (C), and symptom PR the "
            "rare one (R)."
        )
    if "I" in roles:
        yield "Symptom I, the imperfect predictor, occurred with both."
    if {"IC", "IR"} <= roles:
        yield "Symptoms IC and IR each occurred with one of the two only."
    yield "A plus sign joins symptoms that were shown together."


def _transfer(task: Diagnosis) -> Iterator[str]:
    transfer, shown = task.transfer, []
    if transfer.probes:
        in_pairs = " for each pair" if (task.pairs or 1) > 1 else ""
        shown.append(f"{listed(transfer.probes)} ({_times(transfer.repeats)} each{in_pairs})")
    if transfer.trained_repeats:
        shown.append(f"the trained cases ({_times(transfer.trained_repeats)} each)")
    gated = task.non_learners == "stop" and any(p.criterion for p in task.training.values())
    yield (
        f"{'Those who met the criterion' if gated else 'Participants'} then did "
        f"{spelled(len(task.transfer_cases), 'transfer trial')} without feedback, on "
        f"{', and on '.join(shown)}."
    )
    if task.pairs and any("o" in probe for probe in transfer.probes):
        yield OTHER_PAIR


def _times(n: int) -> str:
    return {1: "once", 2: "twice"}.get(n) or spelled(n, "time")


def _length(phase: Phase, size: int) -> str:
    if not phase.criterion:
        return f"had {spelled(phase.blocks, 'block')} of {size} trials."
    good = (
        "errorless"
        if phase.criterion_accuracy == 1
        else f"at least {phase.criterion_accuracy:.0%} correct"
    )
    return (
        f"went on in blocks of {size} trials until {spelled(phase.criterion, 'block')} in a row "
        f"{'was' if phase.criterion == 1 else 'were'} {good}, for at most {phase.blocks} blocks."
    )


def _content(phase: Phase, pairs: int | None) -> str:
    if phase.diseases:
        diseases = [
            f"disease {code} (base rate {probability(float(disease.base_rate))}; "
            f"{', '.join(f'{s} {probability(float(p))}' for s, p in disease.symptoms.items())})"
            for code, disease in phase.diseases.items()
        ]
        return (
            f"Symptoms occurred independently, with these probabilities, in {listed(diseases)}; "
            "cases with no symptom were dropped."
        )
    cases = [
        f"{spelled(c.per_block, 'case')} of {c.symptoms} (disease {c.disease})" for c in phase.cases
    ]
    return f"A block held {listed(cases)}{' for each pair' if (pairs or 1) > 1 else ''}."
