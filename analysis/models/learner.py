"""A model as one participant, who meets the trials one at a time."""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.models.model import Model, free_parameters
from baserate.analysis.models.world import NO_FEEDBACK, Encoding, Runs, Trials, blank_memory
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis


class Population:
    """People of one model in one task. `spread` is the SD of each parameter's logarithm."""

    def __init__(
        self, model: Model, task: Diagnosis, given: Mapping[str, float], spread: float = 0
    ) -> None:
        structure = Structure.of(task)
        self.model, self.encoding = model, Encoding(structure, task.transfer_cases)
        self._typical, self._spread = model.values(structure, given), spread
        self._parameters = model.parameters(structure)

    def draw_values(self, rng: Random) -> Any:
        values = self._typical.copy()
        for columns in free_parameters(self._parameters).values() if self._spread else ():
            bounds, typical = self._parameters[columns[0]], self._typical[columns]
            varied = typical * rng.lognormvariate(0, self._spread)
            values[columns] = varied.clip(
                np.minimum(bounds.low, typical), np.maximum(bounds.high, typical)
            )
        return values

    def draw(self, rng: Random) -> "Learner":
        return Learner(self.model, self.encoding, self.draw_values(rng), rng)


class Learner:
    """Starting a kernel takes longer than a trial, so lessons wait until a choice needs them."""

    def __init__(self, model: Model, encoding: Encoding, values: Any, rng: Random) -> None:
        self._model, self._world, self._values, self._rng = model, encoding.world, values[None], rng
        self._cases = {case: index for index, case in enumerate(encoding.cases)}
        self._diseases = encoding.structure.diseases
        self._memory = blank_memory(self._world)
        self._lessons: Trials = []
        self._chances: dict[str, list[float]] = {}  # of each case since the last lesson

    def choose(self, case: str) -> str:
        if case not in self._chances:
            trials, self._lessons = [*self._lessons, (self._cases[case], NO_FEEDBACK)], []
            p = self._model.predict(self._values, self._world, Runs.of([trials]), self._memory)
            self._chances[case] = p[-1].tolist()
        return self._rng.choices(self._diseases, self._chances[case])[0]

    def learn(self, case: str, disease: str) -> None:
        self._lessons.append((self._cases[case], self._diseases.index(disease)))
        self._chances.clear()
