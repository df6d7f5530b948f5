"""A design's version: a hash of what its participants meet, however the file spells it.

Left out are sentences that the design never shows, hints on how to answer, the experimenter's
screens, and settings that have no effect. Put in are the rates and the names under which answers
are stored, since sessions that differ in those could not be analysed together.

A new screen or setting must be added here only where a design uses it, so that the versions of
other designs stay as they are.
"""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from baserate.stimuli.tasks.base import Task
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis
from baserate.stimuli.tasks.instructions import task_instructions, transfer_instructions
from baserate.stimuli.tasks.word_problems.narration import Narrator, groups, problem_words
from baserate.stimuli.tasks.word_problems.settings import Problem, WordProblems

if TYPE_CHECKING:
    from baserate.stimuli.study import Design

# How the names of the sentences begin that are hints on how to answer, or are the experimenter's.
AROUND_THE_DESIGN = ("press_", "hint_", "participant_", "stop_")

Sentences = Mapping[str, str]
Met = Iterator[tuple[object, ...]]  # a label, then the words and numbers under it


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def design_version(design: "Design") -> str:
    # A default of 1 second and a stored 1.0 must be written alike.
    met = [[float(v) if type(v) is int else v for v in entry] for entry in _session(design)]
    written = json.dumps(met, ensure_ascii=False, default=str)
    return short_hash(unicodedata.normalize("NFC", written))


def _words(sentences: Sentences, *keys: str) -> Met:
    return ((key, sentences[key]) for key in keys)


def _session(design: "Design") -> Met:
    text = design.text
    yield "font", design.font
    yield from _words(text, "welcome_heading", "welcome", "resumed", "debrief_heading", "debrief")
    if design.consent:
        yield "consent", design.consent.pages
        yield from _words(text, "consent_heading", "consent_question", "consent_yes", "consent_no")
        yield from _words(text, "declined")
    for name, asked in design.demographics.items():
        yield "demographic", name, asked.question, asked.options, asked.range
    if design.diagnoses:
        yield "names", sorted(design.names.symptoms), sorted(design.names.diseases)
    counterbalanced = design.task_order == "counterbalanced" and len(design.tasks) > 1
    yield "counterbalanced", counterbalanced
    for name in sorted(design.tasks) if counterbalanced else design.tasks:
        task = design.tasks[name]
        yield task.kind, name
        yield from _instructions(text, task)
        if isinstance(task, Diagnosis):
            yield from _diagnosis(text, task)
        else:
            yield from _questionnaire(text, task)


def _pages(text: Sentences, pages: list[str]) -> Met:
    return (("instructions", text["instructions_heading"], page) for page in pages)


def _instructions(text: Sentences, task: Task) -> Met:
    yield from _pages(text, task_instructions(text, task))
    for check in task.check:
        yield "check", check.question, check.options, check.answer
    if task.check and task.check_attempts > 1:
        yield "attempts", task.check_attempts, text["check_failed"]


def _breaks(text: Sentences, task: Task, trials: int) -> Met:
    if task.break_every and task.break_every < trials:
        yield "break", task.break_every, text["break"]


def _answer(text: Sentences, answer: str | None, unit: str) -> Met:
    if answer == "slider":
        yield from _words(text, "slider_low", "slider_high", "unit_percent")
    else:
        yield from _words(text, "out_of" if answer == "ratio" else f"unit_{unit}")


def _questionnaire(text: Sentences, task: WordProblems) -> Met:
    several = len(task.problems) > 1
    shuffled = several and task.order == "shuffled"
    yield "shuffled", shuffled
    if several:
        yield from _words(text, "problem_heading")
    yield from _breaks(text, task, len(task.problems))
    if task.deadline_s:
        yield "deadline", task.deadline_s, text["too_slow"]
    if task.confidence:
        yield from _words(text, "confidence_question", "confidence_low", "confidence_high")
    if task.seen_before:
        yield from _words(text, "seen_before_question", "yes", "no", "unsure")
    for name in sorted(task.problems) if shuffled else task.problems:
        problem = task.posed[name]
        yield "problem", name, problem.rates, *problem_words(text, problem)
        yield from _answer(text, problem.answer, task.unit)
        yield from _cases(text, problem)


def _cases(text: Sentences, problem: Problem) -> Met:
    """The picture of a problem's cases, or the screens on which they are met one by one."""
    if not problem.scenario:
        return
    narrator = Narrator(text, problem.scenario)
    if problem.format == "icons":
        yield "icons", [(group, narrator.legend(group)) for group in groups(problem)]
    elif problem.format == "tree":
        branches = [narrator.branch(n, tally.cases) for n, tally in enumerate(problem.tallies)]
        leaves = [(group, narrator.leaf(group)) for group in groups(problem)]
        yield "tree", narrator.scenario.many, branches, leaves
    elif problem.format == "experience":
        yield "experience", narrator.introduction(problem)
        yield from _words(text, "case_heading", "case_question")
        for group in groups(problem):
            keys = "case_option", "case_correct", "case_wrong"
            evidence = narrator.say("case_evidence", **narrator.outcome(group.evidence))
            if group.cases:
                yield "cases", group, evidence, [narrator.say(k, group.hypothesis) for k in keys]


def _diagnosis(text: Sentences, task: Diagnosis) -> Met:
    yield "trial", task.blank_s, text["patient_heading"]
    yield from _training(text, task)
    if task.transfer_cases:
        yield from _pages(text, transfer_instructions(text, task))
        yield "transfer", sorted(Counter(task.transfer_cases).items()), task.transfer.max_repeats
        yield "choice", task.deadline_s, text["diagnosis_question"]
        if task.deadline_s:
            yield "too slow", task.error_feedback_s, text["too_slow"]
    yield from _breaks(text, task, max(task.most_training_trials, len(task.transfer_cases)))
    if ratings := task.ratings:
        yield from _pages(text, [text["ratings_instructions"]])
        question = text["rating_count" if ratings.answer == "ratio" else "rating_share"]
        yield "ratings", ratings.disease, sorted(ratings.symptoms), question
        yield from _answer(text, ratings.answer, "percent")


def _training(text: Sentences, task: Diagnosis) -> Met:
    for name, phase in task.training.items():
        deck = sorted(Counter(task.decks[name]).items())
        yield "phase", name, deck, task.block_size(name), phase.blocks, phase.max_repeats
        if phase.criterion:
            yield "criterion", phase.criterion, phase.criterion_accuracy
            if task.non_learners == "stop":
                yield from _words(text, "non_learner")
    if task.learning == "watching":
        yield "watching", task.watch_s, text["watching_verdict"]
        return
    yield "feedback", task.deadline_s, task.feedback_s, task.error_feedback_s
    yield from _words(text, "diagnosis_question", "feedback_correct", "feedback_wrong")
    if task.deadline_s:
        yield from _words(text, "feedback_timeout")
