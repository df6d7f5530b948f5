"""Simulated people with known parameters, who go through the real task and leave no journal."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from baserate.analysis.diagnosis import learning
from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.exclusions import apply_exclusions
from baserate.analysis.models.learner import Learner, Population
from baserate.analysis.models.model import Model
from baserate.analysis.simulation.participant import SimulatedParticipant
from baserate.analysis.stats.arrays import Floats
from baserate.analysis.word_problems.simulated import draw_reasoner
from baserate.experiments.session.timeline import Timeline
from baserate.stimuli.study import Study

_SHOWN = ["phase", "block", "trial", "symptoms", "disease"]


@dataclass(frozen=True)
class Sample:
    trials: pd.DataFrame  # of everyone
    counted: pd.Series  # by participant: whether the study's plan would keep them
    values: Floats  # a row of true parameters for each
    structure: Structure


def diagnosis_conditions(study: Study) -> list[str]:
    return [name for name in study.analysed_conditions if study.design(name).diagnosis]


def draw_sample(
    study: Study,
    condition: str,
    model: Model,
    people: int,
    *,
    typical: Mapping[str, float],
    spread: float,
    seed: int,
) -> Sample:
    design = study.design(condition)
    [(name, task)] = design.diagnoses.items()
    population = Population(model, task, typical, spread)
    rows, values, outcomes = [], [], {}
    for number in range(1, people + 1):
        who, rng = f"{model.name}-{number}", Random(f"{seed}/{condition}/{model.name}/{number}")
        values.append(population.draw_values(rng))
        learner = Learner(model, population.encoding, values[-1], rng)
        person = SimulatedParticipant(design, {name: learner}, draw_reasoner("bayes", {}, rng), rng)
        timeline = Timeline(design, [name], rng.getrandbits(32))
        while not timeline.outcome:
            trial = timeline.trial
            answer = trial.answer_from(person.respond(trial).value)
            if trial.name in ("trial", "watch"):
                rows.append((who, *map(trial.data.get, _SHOWN), answer or ""))
            timeline.advance(answer)
        outcomes[who] = timeline.outcome

    trials = pd.DataFrame(rows, columns=["participant", *_SHOWN, "response"])
    trials, structure = trials.astype({"block": float}), population.encoding.structure
    everyone = pd.DataFrame(outcomes.items(), columns=["participant", "status"]).assign(excluded="")
    learners = learning.learners(learning.with_blocks(trials, task), structure)
    judged = apply_exclusions(everyone, pd.DataFrame(), learners, study.analysis, keep_all=False)
    return Sample(trials, judged.set_index("participant")["included"], np.array(values), structure)
