"""Whether a group's diagnoses were guesses. If so, no claim about them gets a verdict."""

from typing import NamedTuple

import pandas as pd

from baserate.analysis.diagnosis.ideal_observers import fixed_noise
from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.stats.intervals import mean_interval

# Diagnoses are guesses if they are surely right less than this much more often than chance.
ABOVE_CHANCE = 0.1
CLEAR_CASE = 0.9  # the posterior from which a case that was never trained has a right diagnosis


class Guessing(NamedTuple):
    only: bool  # the choices were surely no better than chance
    mostly: bool  # they were nearer to chance than to perfect, which pulls any share to one half


def guessing_in_diagnoses(trials: pd.DataFrame, structure: Structure, alpha: float) -> Guessing:
    """How far one condition's choices were guesses, judged on the cases that have a right answer.

    An even split on a conflict means that the base rate was ignored only in people who learned.
    """
    answered = trials[trials["response"].isin(structure.diseases)]
    case, cases = pd.factorize(answered["symptoms"])
    if not len(cases):
        return Guessing(False, False)
    posteriors = fixed_noise(structure, list(cases))
    has_answer = cases.isin(structure.outcomes) | (posteriors.max(axis=1) >= CLEAR_CASE)
    chosen = pd.Index(structure.diseases).get_indexer(answered["response"])
    right = pd.Series(posteriors[case, chosen], answered.index)[has_answer[case]]
    # Transfer decides if it can: people may learn late, or learn and then stop trying.
    at_transfer = right[answered["phase"] == "transfer"]
    accuracy = (at_transfer if len(at_transfer) else right).groupby(answered["participant"]).mean()
    mean, _, high = mean_interval(accuracy, alpha=alpha)
    chance, best = 1 / len(structure.diseases), posteriors.max(axis=1)[has_answer]
    mostly = len(best) > 0 and mean < (chance + best.mean()) / 2
    return Guessing(bool(high < chance + ABOVE_CHANCE), bool(mostly))
