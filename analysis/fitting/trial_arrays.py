"""People's trials as rectangular arrays, so that one kernel call can run any of them."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from baserate.analysis.models.model import Model
from baserate.analysis.models.world import NO_FEEDBACK, Encoding, Runs, World

Scored = Literal["transfer", "training", "all"]
_TRIALS_A_CALL = 200_000  # bounds the memory that a kernel call takes


@dataclass(frozen=True)
class Choices:
    """A step is a trial with feedback, or all showings of one case between two such trials.

    Nothing is learned without feedback, so those showings share one prediction. Short rows are
    padded, with no choices.
    """

    world: World
    people: Any  # their IDs
    steps: Any  # by person: how many
    cases: Any  # person by step
    outcomes: Any  # person by step
    scored: Any  # person by place: the steps that count
    counts: Any  # person by place by disease: how often it was chosen

    @classmethod
    def of(cls, trials: pd.DataFrame, encoding: Encoding, on: Scored) -> Self:
        """`trials` are in the order shown. A trial with no response still teaches."""
        person, people = pd.factorize(trials["participant"])
        trials, person = trials.iloc[np.argsort(person, kind="stable")], np.sort(person)
        runs = encoding.runs(trials)
        teaches = runs.outcomes != NO_FEEDBACK
        transfer = (trials["phase"] == "transfer").to_numpy()
        alike = pd.MultiIndex.from_arrays([person, teaches.cumsum(), teaches, transfer, runs.cases])
        number = alike.factorize()[0]
        step = number - number[runs.edges[:-1]][person]
        cases = np.zeros((len(people), step.max() + 1), np.int64)
        outcomes = np.full_like(cases, NO_FEEDBACK)
        cases[person, step], outcomes[person, step] = runs.cases, runs.outcomes

        diseases = encoding.structure.diseases
        chosen = pd.Index(diseases).get_indexer(trials["response"])
        counted = (chosen >= 0) & {"transfer": transfer, "training": ~transfer, "all": True}[on]
        counts = np.zeros((*cases.shape, len(diseases)))
        np.add.at(counts, (person[counted], step[counted], chosen[counted]), 1)
        answered = counts.any(axis=2)
        scored = np.argsort(~answered, axis=1, kind="stable")[:, : answered.sum(axis=1).max()]
        counts = np.take_along_axis(counts, scored[..., None], axis=1)
        steps = np.maximum.reduceat(step, runs.edges[:-1]) + 1
        scored = np.minimum(scored, steps[:, None] - 1)
        return cls(encoding.world, np.asarray(people), steps, cases, outcomes, scored, counts)

    def only(self, who: Any) -> Self:
        return replace(
            self,
            people=self.people[who],
            steps=self.steps[who],
            cases=self.cases[who],
            outcomes=self.outcomes[who],
            scored=self.scored[who],
            counts=self.counts[who],
        )

    @property
    def trials(self) -> Any:
        """How many choices of each person count."""
        return self.counts.sum(axis=(1, 2)).astype(int)

    def predict(self, model: Model, values: Any, who: Any) -> Any:
        """Like `counts[who]`: the chance of each choice, with a row of `values` for each."""
        found = np.empty((len(who), *self.counts.shape[1:]))
        size = max(1, _TRIALS_A_CALL // self.cases.shape[1])
        # Runs that go through a kernel together all wait for the longest.
        by_length = np.argsort(self.steps[who], kind="stable")
        for first in range(0, len(who), size):
            part = by_length[first : first + size]
            own = who[part]
            real = np.arange(self.cases.shape[1]) < self.steps[own, None]
            edges = np.append(0, self.steps[own].cumsum())
            runs = Runs(self.cases[own][real], self.outcomes[own][real], edges)
            # The lapse is mixed in below, on the few steps that count.
            steady = values[part]
            steady[:, -1] = 0
            p = model.predict(steady, self.world, runs)
            found[part] = p.take(edges[:-1, None] + self.scored[own], axis=0)
        return found + values[:, -1, None, None] * (1 / found.shape[2] - found)
