"""Simulates thousands of a model's learners at once. A few hundred estimate an effect too roughly.

They go through the training, criteria and transfer of the diagnosis task as arrays, with no
screens. That is many times quicker than whole sessions, but nobody ever misses a deadline.
"""

import math
from collections.abc import Collection, Iterator
from random import Random

import numpy as np
import pandas as pd

from baserate.analysis.diagnosis.probes import read_probe
from baserate.analysis.models.learner import Population
from baserate.analysis.models.world import NO_FEEDBACK, Ints, Runs
from baserate.analysis.stats.arrays import Bools, Floats
from baserate.stimuli.analysis_plan import EVERY_ITEM, Measure, Plan
from baserate.stimuli.checks.exclusion_rules import scored_cases
from baserate.stimuli.shuffle import shuffled
from baserate.stimuli.tasks.diagnosis.phases import Phase, meets_criterion
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis

# Nothing is learned at transfer, so each learner does it several times, as several recruits.
TRANSFERS_EACH = 10
_TRIALS_AT_ONCE = 300_000
_MAX_TRIALS = 6_000_000  # summed over one condition's learners
_COST_OF_LIMITING_REPEATS = 10  # orders with `max_repeats` are this much slower to make


def max_learners(task: Diagnosis) -> int:
    """How many can be simulated in a few seconds."""
    limited = any(phase.max_repeats for phase in task.training.values())
    cost = task.most_training_trials * (_COST_OF_LIMITING_REPEATS if limited else 1)
    return _MAX_TRIALS // cost


def learner_scores(
    task: Diagnosis,
    population: Population,
    plan: Plan,
    probes: Collection[str],
    people: int,
    rng: Random,
) -> pd.DataFrame:
    """A row for each recruit and a column for each (measure, item). Excluded people get NaN."""
    batch = max(_TRIALS_AT_ONCE // task.most_training_trials, 1)
    parts: list[pd.DataFrame] = []
    for start in range(0, people, batch):
        learners = _Learners(task, population, min(batch, people - start), rng)
        for name, phase in task.training.items():
            learners.train(name, phase)
        parts += learners.transfers(plan, probes)
    return pd.concat(parts, ignore_index=True)


class _Learners:
    def __init__(self, task: Diagnosis, population: Population, n: int, rng: Random) -> None:
        self._task, self._model, self._encoding = task, population.model, population.encoding
        self._random, self._rng = rng, np.random.default_rng(rng.getrandbits(64))
        self._values = np.array([population.draw_values(rng) for _ in range(n)])
        self._trials = np.zeros((n, 0, 2), np.int64)  # learners by trials by (case, disease)
        self._seen = np.zeros((n, 0), bool)  # False for trials after the learner's phase ended
        self._n_correct, self._blocks, self._met_at = np.zeros((3, n))
        self._learned: Bools = np.ones(n, bool)

    def train(self, name: str, phase: Phase) -> None:
        size = self._task.block_size(name)
        trials = self._orders(name, phase, phase.blocks * size)
        p_correct = np.take_along_axis(self._probabilities(trials), trials[..., 1:], axis=2)[..., 0]
        correct = self._rng.random(p_correct.shape) < p_correct
        accuracies = correct.reshape(len(correct), phase.blocks, size).mean(axis=2)
        met_at = np.array([_criterion_block(phase, own) for own in accuracies.tolist()])
        blocks = np.where(met_at > 0, met_at, phase.blocks) * self._continuing()
        seen = np.arange(trials.shape[1]) < blocks[:, None] * size
        self._trials = np.concatenate([self._trials, trials], axis=1)
        self._seen = np.concatenate([self._seen, seen], axis=1)
        self._n_correct += (correct & seen).sum(axis=1)
        self._blocks += blocks
        if phase.criterion:
            self._learned &= met_at > 0
            self._met_at = self._blocks.copy()

    def transfers(self, plan: Plan, probes: Collection[str]) -> Iterator[pd.DataFrame]:
        task, structure = self._task, self._encoding.structure
        cases = task.transfer_cases
        shown = np.array([(self._encoding.cases.index(c), NO_FEEDBACK) for c in cases], np.int64)
        shown = np.broadcast_to(shown.reshape(-1, 2), (len(self._values), len(cases), 2))
        cumulative = self._probabilities(shown).cumsum(axis=2)[..., :-1]
        case_probes = [read_probe(structure, case) for case in cases]
        for _ in range(TRANSFERS_EACH):
            choices = (self._rng.random((*cumulative.shape[:2], 1)) > cumulative).sum(axis=2)
            scores = self._training_scores()
            for name in probes:
                own = [
                    (k, p.rivals) for k, p in enumerate(case_probes) if p.name == name and p.rivals
                ]
                common, rare = (
                    sum(
                        (choices[:, k] == rivals[side] for k, rivals in own), np.zeros(len(choices))
                    )
                    for side in (0, 1)
                )
                either = np.where((common + rare > 0) & self._continuing(), common + rare, np.nan)
                scores["rare_share", name] = rare / either
            included = self._included(plan, choices)
            yield pd.DataFrame(
                {key: np.where(included, own, np.nan) for key, own in scores.items()}
            )

    def _continuing(self) -> Bools:
        """Who is still in the session, which may stop for those who miss a criterion."""
        return self._learned | (self._task.non_learners != "stop")

    def _training_scores(self) -> dict[tuple[Measure, str], Floats]:
        accuracy = self._n_correct / self._seen.sum(axis=1)
        chose, met = self._task.learning != "watching", self._learned & (self._met_at > 0)
        return {
            ("training_accuracy", EVERY_ITEM): np.where(chose, accuracy, np.nan),
            ("blocks_to_criterion", EVERY_ITEM): np.where(met, self._met_at, np.nan),
        }

    def _included(self, plan: Plan, choices: Ints) -> Bools:
        """Who passes the exclusion rules of the analysis plan."""
        task, diseases = self._task, self._encoding.structure.diseases
        included = self._learned | ("non-learner" not in plan.exclude)
        if not plan.trained_accuracy:
            return included
        for case, disease in scored_cases(task, plan.trained_probes).items():
            chosen = choices[:, np.array(task.transfer_cases) == case]
            accuracy = (chosen == diseases.index(disease)).mean(axis=1)
            included &= (accuracy >= plan.trained_accuracy - 1e-9) | ~self._continuing()
        return included

    def _orders(self, name: str, phase: Phase, length: int) -> Ints:
        """Each learner's trials for a whole phase, as one shuffled deck after another."""
        cases, diseases = self._encoding.cases, self._encoding.structure.diseases
        deck = [
            (cases.index(p.symptoms), diseases.index(p.disease)) for p in self._task.decks[name]
        ]
        n, decks = len(self._values), math.ceil(length / len(deck))
        if phase.max_repeats is None:
            places = self._rng.random((n, decks, len(deck))).argsort(axis=2).reshape(n, -1)
            return np.asarray(np.take(deck, places[:, :length], axis=0), np.int64)
        orders = []
        for trials, seen in zip(self._trials, self._seen, strict=True):
            order = [(case, disease) for case, disease in trials[seen].tolist()]
            start = len(order)
            for _ in range(decks):
                order += shuffled(deck, self._random, phase.max_repeats, before=order)
            orders.append(order[start : start + length])
        return np.array(orders, np.int64)

    def _probabilities(self, trials: Ints) -> Floats:
        """Choice probabilities as learners by trials by diseases, after their training so far."""
        n, length, _ = trials.shape
        shown = np.concatenate([self._seen, np.ones((n, length), bool)], axis=1)
        cases, outcomes = np.concatenate([self._trials, trials], axis=1)[shown].T.copy()
        ends = shown.sum(axis=1, dtype=np.int64).cumsum()
        runs = Runs(cases, outcomes, np.append(np.int64(0), ends))
        probabilities = self._model.predict(self._values, self._encoding.world, runs)
        return np.asarray(probabilities[ends[:, None] - length + np.arange(length)])


def _criterion_block(phase: Phase, accuracies: list[float]) -> int:
    """The block in which the phase's criterion is met, counted from 1, or 0 if it never is."""
    blocks = range(1, len(accuracies) + 1) if phase.criterion else ()
    return next((block for block in blocks if meets_criterion(phase, accuracies[:block])), 0)
