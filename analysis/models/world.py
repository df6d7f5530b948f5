"""A design and its trials as the arrays that kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from baserate.analysis.diagnosis.ideal_observers import fixed_noise
from baserate.analysis.diagnosis.structure import Structure

NO_FEEDBACK = -1
SHEETS = 3

Trials = list[tuple[int, int]]  # each case with its outcome


class World(NamedTuple):
    """Cues are the symptoms and then the bias cue, always on. Exemplars are the trained cases."""

    x: Any  # case by cue: 1 where it is present
    cues: Any  # case by slot: the cues that are present, the bias cue last
    n_cues: Any  # by case: how many slots are filled
    exemplars: Any  # by exemplar: its case
    distance: Any  # case by exemplar: the number of symptoms in which they differ
    strength: Any  # exemplar by disease: how often they came together, the rarest being 1
    posterior: Any  # case by disease: the fixed-noise norm


class Runs(NamedTuple):
    """Trials, one run after another. A run is one learner, from knowing nothing."""

    cases: Any
    outcomes: Any  # the disease shown as feedback, or NO_FEEDBACK
    edges: Any  # run r is the trials from edges[r] up to edges[r + 1]

    @staticmethod
    def of(learners: Sequence[Trials]) -> "Runs":
        shown = np.array([trial for own in learners for trial in own], np.int64).T.copy()
        return Runs(shown[0], shown[1], np.array([0, *accumulate(map(len, learners))], np.int64))


@dataclass(frozen=True)
class Encoding:
    """Numbers a structure's cases and diseases."""

    structure: Structure
    shown: Sequence[str]  # any cases beyond the trained ones

    @cached_property
    def cases(self) -> list[str]:
        return list(dict.fromkeys([*self.structure.outcomes, *self.shown]))

    @cached_property
    def world(self) -> World:
        structure, trained = self.structure, len(self.structure.outcomes)
        x = np.column_stack([structure.present(self.cases), np.ones(len(self.cases))])
        strength = np.zeros((trained, len(structure.diseases)))
        for (case, disease), n in structure.frequencies.items():
            if n:
                strength[self.cases.index(case), structure.diseases.index(disease)] = n
        return World(
            x=x,
            cues=np.argsort(-x, axis=1, kind="stable"),
            n_cues=x.sum(axis=1).astype(np.int64),
            exemplars=np.arange(trained),
            distance=(x @ (1 - x[:trained]).T + (1 - x) @ x[:trained].T).astype(np.int64),
            strength=strength / strength[strength > 0].min(),
            posterior=np.ascontiguousarray(fixed_noise(structure, self.cases)),
        )

    def runs(self, trials: pd.DataFrame) -> Runs:
        """A run for each participant. Their trials must stand together, in the order shown."""
        person = pd.factorize(trials["participant"])[0]
        cases = pd.Index(self.cases).get_indexer(trials["symptoms"])
        # Kernels check nothing, and would give plausible numbers for the wrong trials.
        if (np.diff(person) < 0).any() or (cases < 0).any():
            raise ValueError("A person's trials must stand together, and be of known cases.")
        outcomes = pd.Index(self.structure.diseases).get_indexer(trials["disease"])
        return Runs(
            cases.astype(np.int64),
            np.where(trials["phase"] == "training", outcomes, NO_FEEDBACK).astype(np.int64),
            np.append(0, np.bincount(person).cumsum()).astype(np.int64),
        )


def blank_memory(world: World) -> Any:
    """Where a learner keeps what it learns: sheets of cues by diseases, or by exemplars."""
    return np.zeros((SHEETS, world.x.shape[1], max(world.strength.shape)))
