"""The diagnosis task of Medin & Edelson (1988): training with feedback, then transfer without."""

from collections.abc import Iterator
from random import Random

from baserate.experiments.screens import Procedure
from baserate.experiments.tasks.diagnosis.trial_screens import Clinic
from baserate.experiments.tasks.instructions import instruct, page, read, rest_if_due
from baserate.experiments.tasks.word_problems.procedure import ask
from baserate.stimuli.shuffle import shuffled
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.diagnosis.phases import Patient, meets_criterion
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis


def diagnosis(
    design: Design, name: str, rng: Random, names: dict[str, Iterator[str]]
) -> Procedure[bool]:
    """Run the task, and return whether the participant met every learning criterion."""
    task = design.diagnoses[name]
    clinic = Clinic(design, name, rng, names)
    yield from instruct(design, task)

    learned = yield from _train(design, task, clinic, rng)
    if not learned and task.non_learners == "stop":
        yield page(design, "non-learner", design.say("non_learner"))
        return False
    if task.transfer_cases:
        yield from _transfer(design, task, clinic, rng)
    if task.ratings:
        yield from read(design, [design.say("ratings_instructions")])
        for number, symptom in enumerate(shuffled(task.ratings.symptoms, rng), 1):
            yield from ask(design, clinic.rating(task.ratings, symptom, number))
    return learned


def _train(design: Design, task: Diagnosis, clinic: Clinic, rng: Random) -> Procedure[bool]:
    seen: list[Patient] = []
    block = 0
    learned = True
    for stage, phase in task.training.items():
        size = task.block_size(stage)
        deck: list[Patient] = []
        accuracies: list[float] = []
        while len(accuracies) < phase.blocks and not meets_criterion(phase, accuracies):
            block += 1
            correct = 0
            deck = deck[size:] or shuffled(task.decks[stage], rng, phase.max_repeats, before=seen)
            for patient in deck[:size]:
                yield from rest_if_due(design, task, len(seen))
                seen.append(patient)
                case = clinic.case(patient, "training", len(seen), stage=stage, block=block)
                yield from clinic.gap()
                if task.learning == "watching":
                    yield clinic.example(case)
                    continue
                response = yield case
                yield clinic.feedback(case, response.value)
                correct += response.value == patient.disease
            accuracies.append(correct / size)
        if phase.criterion and not meets_criterion(phase, accuracies):
            learned = False
            if task.non_learners == "stop":
                break
    return learned


def _transfer(design: Design, task: Diagnosis, clinic: Clinic, rng: Random) -> Procedure[None]:
    yield from read(design, task.transfer_instructions(design.text))
    for done, symptoms in enumerate(shuffled(task.transfer_cases, rng, task.transfer.max_repeats)):
        yield from rest_if_due(design, task, done)
        case = clinic.case(Patient(symptoms, ""), "transfer", done + 1)
        yield from clinic.gap()
        response = yield case
        if response.value is None:
            yield clinic.feedback(case, None)
