"""Whether a group's responses can be told from guessing. If they cannot, no claim gets a verdict.

Guessing at a word problem is any way of answering that ignores the problem and favours neither
side of 50: random numbers, however they are rounded, or always 50.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from baserate.analysis.dataset import RATES
from baserate.analysis.stats.arrays import Floats
from baserate.analysis.stats.proportions import binomial_tail
from baserate.analysis.word_problems.strategies import matches, predictions
from baserate.analysis.word_problems.weights import is_multiple

# From answers and each strategy's answers to the same problems: which of the answers count.
Criterion = Callable[[Floats, Floats], NDArray[np.bool_]]

_PROBLEMS_AT_ONCE = 1000  # bounds the memory, where everyone has problems of their own
_WHOLE_PERCENTAGES = np.arange(101) / 100


def _roundness(estimate: Floats) -> NDArray[np.intp]:
    """3 for 0 and 100, 2 for other multiples of 10, 1 for those of 5, and 0 for the rest."""
    steps = [is_multiple(estimate, step) for step in (1, 0.1, 0.05)]
    return np.asarray(np.sum(steps, axis=0, dtype=np.intp))


def hits_and_chances(answers: pd.DataFrame, counts: Criterion) -> tuple[Floats, Floats]:
    """Whether each answer counts, and the chance that a random one as round as it would.

    Someone who guesses in tens says 80 one time in 10, and not one time in 100. Someone who only
    says yes or no says 100 half the time.
    """
    problem = answers.groupby(RATES, sort=False).ngroup().to_numpy()
    predicted = predictions(*answers[RATES].drop_duplicates().to_numpy().T)
    estimate = answers["estimate"].to_numpy()
    parts = np.split(predicted, range(_PROBLEMS_AT_ONCE, len(predicted), _PROBLEMS_AT_ONCE))
    chances = np.hstack([_chances(part, counts) for part in parts])
    hits = counts(estimate, predicted[problem])
    # No whole percentage matches a key of 0.03%, but a guess with decimals could.
    return hits.astype(float), np.clip(chances[_roundness(estimate), problem], 0.01, 1)


def _chances(predicted: Floats, counts: Criterion) -> Floats:
    """For each roundness and problem, the share of such whole percentages that count."""
    guesses = _WHOLE_PERCENTAGES.repeat(len(predicted))
    counted = counts(guesses, np.tile(predicted, (101, 1))).reshape(101, -1)
    kinds = _roundness(_WHOLE_PERCENTAGES)
    # A guess in tens gives each of the nine inner multiples a tenth of the time.
    sizes = 80, 10, 10, 2
    return np.array([counted[kinds == kind].sum(axis=0) / n for kind, n in enumerate(sizes)])


def answers_beat_guessing(answers: pd.DataFrame, alpha: float, p_base_rate_free: float) -> bool:
    """Whether one condition's readable answers show any sign of thought.

    Guesses are independent of each other, so here each answer is a unit. Each test is strict, so
    that all together let through about half of alpha of the groups that only guess.
    """
    keyed = answers[answers["bayes"].notna()]
    p_values = [_agreement(answers)]
    if len(keyed):
        hits, chances = hits_and_chances(keyed, _follows_a_strategy)
        p_values += [binomial_tail(hits.sum(), len(hits), chances.mean()), p_base_rate_free]
        p_values += [_trend(keyed["estimate"], keyed[rate]) for rate in RATES]
    return bool(min(p_values) < alpha / 10)


def _follows_a_strategy(estimate: Floats, predicted: Floats) -> NDArray[np.bool_]:
    named = matches(estimate[:, None], predicted).any(axis=1)
    return np.asarray(named & ~matches(estimate, 0.5))


def _agreement(answers: pd.DataFrame) -> float:
    """Fisher's combination of a t test against 50 for each problem."""
    leaning = (answers["estimate"] - 0.5).groupby(answers["problem"]).agg(["mean", "sem", "size"])
    mean, error, n = leaning[leaning["size"] > 1].to_numpy().T
    if not len(n):
        return 1.0
    p = 2 * special.stdtr(n - 1, -np.abs(mean) / np.maximum(error, 1e-9))
    # Rounded guesses can all be the same, and then the t test would be certain.
    p = np.maximum(p, 0.1 ** (n - 1))
    return float(special.chdtrc(2 * len(p), -2 * np.log(np.maximum(p, 1e-300)).sum()))


def _trend(estimate: pd.Series, rate: pd.Series) -> float:
    """The score test of whether answers move with one of the problems' rates."""
    if rate.nunique() < 2:
        return 1.0
    products = (estimate - 0.5) * (rate - rate.mean())
    spread = np.sqrt((products**2).sum())
    return float(2 * special.ndtr(-abs(products.sum()) / spread)) if spread else 1.0
