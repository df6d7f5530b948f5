"""A rough guess at how long a session takes."""

import math

from baserate.experiments.tasks.word_problems.experience import BLANK_S, FEEDBACK_S
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.base import Task
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis
from baserate.stimuli.tasks.word_problems.narration import Narrator, problem_words
from baserate.stimuli.tasks.word_problems.settings import WordProblems

WORDS_PER_S = 3.0
DIAGNOSIS_S = 2.0
ESTIMATE_S = 20.0
BREAK_S = 20.0
OTHER_RESPONSE_S = 3.0


def minutes(design: Design) -> tuple[float, float]:
    """For someone who makes no error, and for someone who never learns but skips nothing."""
    same_s = _pages_s(design.say("welcome")) + OTHER_RESPONSE_S * len(design.demographics)
    if design.consent:
        same_s += _pages_s(*design.consent.pages) + OTHER_RESPONSE_S
    for task in design.tasks.values():
        same_s += _pages_s(*task.instruction_pages(design.text))
        same_s += OTHER_RESPONSE_S * len(task.check)
    same_s += sum(_questionnaire_s(design, task) for task in design.word_problem_tasks.values())
    fewest, most = (
        same_s + sum(_diagnosis_s(design, task, learns) for task in design.diagnoses.values())
        for learns in (True, False)
    )
    return fewest / 60, most / 60


def _reading_s(text: str) -> float:
    return len(text.split()) / WORDS_PER_S


def _pages_s(*pages: str) -> float:
    return sum(_reading_s(page) + OTHER_RESPONSE_S for page in pages)


def _breaks_s(design: Design, task: Task, trials: int) -> float:
    breaks = (trials - 1) // task.break_every if task.break_every else 0
    return breaks * (_reading_s(design.say("break")) + BREAK_S)


def _questionnaire_s(design: Design, task: WordProblems) -> float:
    total_s = _breaks_s(design, task, len(task.problems))
    for problem in task.resolved_problems.values():
        text, _ = problem_words(design.text, problem)
        total_s += min(_reading_s(text) + ESTIMATE_S, task.deadline_s or math.inf)
        total_s += OTHER_RESPONSE_S * (task.confidence + task.seen_before)
        if problem.format == "experience" and problem.scenario:
            total_s += _pages_s(Narrator(design.text, problem.scenario).introduction(problem))
            total_s += problem.size * (BLANK_S + OTHER_RESPONSE_S + FEEDBACK_S)
    return total_s


def _diagnosis_s(design: Design, task: Diagnosis, learns: bool) -> float:
    choice_s = min(DIAGNOSIS_S, task.deadline_s or math.inf)
    feedback_s = task.feedback_s if learns else task.error_feedback_s
    trial_s = task.watch_s if task.learning == "watching" else choice_s + feedback_s
    trials = task.fewest_training_trials if learns else task.most_training_trials
    total_s = trials * (task.blank_s + trial_s) + _breaks_s(design, task, trials)
    if cases := len(task.transfer_cases):
        total_s += _pages_s(*task.transfer_instructions(design.text))
        total_s += cases * (task.blank_s + choice_s) + _breaks_s(design, task, cases)
    if task.ratings:
        total_s += _pages_s(design.say("ratings_instructions"))
        total_s += ESTIMATE_S * len(task.ratings.symptoms)
    return total_s
