"""The pages of instructions that a task shows: its own, or stock ones that fit its settings."""

from collections.abc import Mapping

from baserate.stimuli.tasks.base import Task
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis
from baserate.stimuli.wording import fill


def task_instructions(sentences: Mapping[str, str], task: Task) -> list[str]:
    pages = [_stock(sentences, task)] if task.instructions is None else list(task.instructions)
    # Nobody should learn of a deadline by missing it, whoever wrote the instructions.
    if task.deadline_s and (
        timed := fill(sentences["deadline_instructions"], seconds=f"{task.deadline_s:g}")
    ):
        pages[-1:] = ["\n\n".join([*pages[-1:], timed])]
    return pages


def transfer_instructions(sentences: Mapping[str, str], task: Diagnosis) -> list[str]:
    if task.transfer.instructions is not None:
        return list(task.transfer.instructions)
    watched = task.learning == "watching"
    return [sentences["watched_transfer_instructions" if watched else "transfer_instructions"]]


def _stock(sentences: Mapping[str, str], task: Task) -> str:
    if not isinstance(task, Diagnosis):
        return sentences["questionnaire_instructions"]
    how = "watching" if task.learning == "watching" else "diagnosis"
    paragraphs = [fill(sentences[f"{how}_instructions"], diseases=len(task.diseases))]
    if any(phase.diseases for phase in task.training.values()):
        paragraphs.append(sentences["uncertain_instructions"])
    if any(phase.criterion for phase in task.training.values()):
        paragraphs.append(sentences["criterion_instructions"])
    return "\n\n".join(paragraphs)
