"""Simulated populations of scores from 0 to 1, near the floor and away from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from baserate.analysis.claims.hypotheses import Hypothesis
from baserate.analysis.claims.verdicts import estimate_from_arrays
from baserate.stimuli.analysis_plan import Plan

PLAN = Plan()


@dataclass(frozen=True)
class Population:
    """People's true levels are drawn from `levels`, and scored on `trials` trials, or exactly."""

    levels: Any
    trials: int = 0

    @property
    def mean(self):
        return float(np.mean(self.levels))

    @property
    def mirrored(self):
        return Population(1 - self.levels, self.trials)

    def scored(self, rng, levels):
        return rng.binomial(self.trials, levels) / self.trials if self.trials else levels

    def draw(self, rng, n):
        return self.scored(rng, rng.choice(self.levels, n))


def beta(a, b, trials=0):
    return Population(stats.beta.ppf((np.arange(1000) + 0.5) / 1000, a, b), trials)


FLOOR = {
    "a tenth at .95, the rest at .04": Population(np.array([0.95] + [0.04] * 9), 45),
    "a quarter at .95, the rest at .04": Population(np.array([0.95] + [0.04] * 3), 45),
    "answers of 1% to 10%, and some of 80%": Population(
        np.repeat([0.01, 0.07, 0.1, 0.8], [7, 6, 4, 3])
    ),
}
ORDINARY = {
    "Beta(2, 2), 12 trials": beta(2, 2, 12),
    "Beta(2.1, 0.9), 12 trials": beta(2.1, 0.9, 12),
    "Beta(2, 6), 45 trials": beta(2, 6, 45),
    "Beta(8, 2)": beta(8, 2),
    "Beta(17, 3)": beta(17, 3),
    "Beta(0.2, 0.6), 45 trials": beta(0.2, 0.6, 45),
}


def outcome(first, second=None, null=0.0, *, paired=False):
    hypothesis = Hypothesis("rare_share", "all", "a", null, "", "" if second is None else "b")
    return estimate_from_arrays(hypothesis, first, second, PLAN, same_people=paired, effects=False)


def one_group(population, rng, n):
    return outcome(population.draw(rng, n), null=population.mean)


def against_forty(population, rng, n):
    return outcome(population.draw(rng, n), population.draw(rng, 40))


def same_people_twice(population, rng, n):
    levels = rng.choice(population.levels, n)
    # Exact scores would not differ at all, so half of the people change their level.
    again = np.where(rng.random(n) < 0.5, levels, rng.choice(population.levels, n))
    return outcome(population.scored(rng, levels), population.scored(rng, again), paired=True)


def a_few_improve(population, rng, n):
    """Everyone starts at the lowest level, and the null is the true gain."""
    lowest = population.levels.min()
    before = population.scored(rng, np.full(n, lowest))
    return outcome(population.draw(rng, n), before, population.mean - lowest, paired=True)


DESIGNS = [one_group, against_forty, same_people_twice, a_few_improve]


def rates(design, population, n, samples, seed=1763):
    """The shares of samples whose interval holds the true null, and whose test rejects it."""
    rng = np.random.default_rng(seed)
    found = [design(population, rng, n) for _ in range(samples)]
    covers = np.mean([each.ci_low <= each.null <= each.ci_high for each in found])
    return covers, np.mean([each.p < 0.05 for each in found])


def width_beside_t(population, n, samples, seed=1763):
    """The mean width of our intervals over that of t intervals clipped to the scale."""
    scores = population.draw(np.random.default_rng(seed), (samples, n))
    margin = stats.t.ppf(0.975, n - 1) * stats.sem(scores, axis=1)
    low, high = np.clip(scores.mean(axis=1) + np.outer([-1, 1], margin), 0, 1)
    ours = [outcome(sample, null=0.5) for sample in scores]
    return np.mean([each.ci_high - each.ci_low for each in ours]) / np.mean(high - low)
