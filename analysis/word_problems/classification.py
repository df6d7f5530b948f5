"""Which account fits each person's answers best: Bayes, a named strategy, or a fitted rule.

Every account predicts the answer as a probability, with normal error, and they are compared by BIC,
with a correction for few answers.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from baserate.analysis.dataset import RATES
from baserate.analysis.stats.censored_regression import normal_equations
from baserate.analysis.word_problems.strategies import (
    STRATEGIES,
    TIE,
    UNCLASSIFIED,
    matches,
    predictions,
)
from baserate.analysis.word_problems.weights import predictors

MIN_ANSWERS = 5
SPARE_ANSWERS = 3  # beyond its parameters, before a fitted rule may compete
TIE_BIC = 2.0
# People round, so no account can be asked to come closer than half a percentage point.
MIN_ERROR = 0.005
_STEPS = 25
# The last is one answer for every problem. If nothing beats it, the answers follow no rule here.
# It pays nothing for its parameter, or a strategy that fits worse than it could win.
FITTED = {"weighted": 3, "linear-additive": 4, UNCLASSIFIED: 0}


def best_accounts(answers: pd.DataFrame, tolerance: float | None) -> pd.DataFrame:
    """One row for each person and condition with enough scored answers."""
    scored = answers[answers["correct"].notna()]
    keys = ["participant", "condition"]
    scored = scored[scored.groupby(keys)["problem"].transform("nunique") >= MIN_ANSWERS]
    if scored.empty:
        return pd.DataFrame()
    person = scored.groupby(keys, sort=False).ngroup().to_numpy()
    estimate, rates = scored["estimate"].to_numpy(), scored[RATES].to_numpy()
    n = np.bincount(person)
    predicted = np.column_stack(
        [
            np.clip(predictions(*rates.T), 0, 1),
            _weighted(person, predictors(scored), estimate),
            _linear(person, np.column_stack([np.ones(len(rates)), rates]), estimate),
            (np.bincount(person, estimate) / n)[person],
        ]
    )
    errors = np.column_stack([np.bincount(person, (p - estimate) ** 2) for p in predicted.T])
    rmse = np.sqrt(errors / n[:, None])
    free = np.array([0] * len(STRATEGIES) + list(FITTED.values()))
    # Plain BIC lets a fitted rule win on a handful of answers, even on a guesser's.
    penalty = free * (n * np.log(n))[:, None] / np.maximum(n[:, None] - free, 1)
    bic = 2 * n[:, None] * np.log(np.maximum(rmse, MIN_ERROR)) + penalty
    bic[np.isnan(bic) | (free + SPARE_ANSWERS > n[:, None])] = np.inf
    best = bic.argmin(axis=1)
    behind = bic - bic.min(axis=1, keepdims=True)
    tied = behind < TIE_BIC

    names = np.array([*STRATEGIES, *FITTED])
    own = predicted[np.arange(len(person)), best[person]]
    lead = np.where(tied, np.inf, behind).min(axis=1)
    return (
        scored[keys]
        .drop_duplicates()
        .assign(
            # What does no better than one fixed answer explains nothing.
            account=[UNCLASSIFIED if row[-1] else TIE.join(names[row]) for row in tied],
            n=n,
            rmse=rmse[np.arange(len(n)), best],
            bic_lead=np.where(np.isfinite(lead), lead, np.nan),
            matches=np.bincount(person, matches(estimate, own, tolerance)).astype(int),
            chance_matches=_by_chance(person, estimate, own, tolerance),
            **{
                f"bic_{name}": np.where(np.isfinite(column), column, np.nan)
                for name, column in zip(names, bic.T, strict=True)
            },
        )
    )


def _coefficients(person: Any, x: Any, y: Any) -> Any:
    """Least squares for each person. A rate that does not vary is absorbed by the intercept."""
    xx, xy = normal_equations(person, x, y)
    return np.einsum("pij,pj->pi", np.linalg.pinv(xx, hermitian=True, rtol=1e-10), xy)


def _linear(person: Any, x: Any, y: Any) -> Any:
    return (x * _coefficients(person, x, y)[person]).sum(axis=1)


def _weighted(person: Any, x: Any, y: Any) -> Any:
    """Weights on the log odds, fitted like the others on the probability scale (Gauss-Newton)."""
    usable = np.bincount(person, ~np.isfinite(x).all(axis=1)) == 0
    x = np.where(usable[person, None], x, 0)
    start = logit(np.clip(y, MIN_ERROR, 1 - MIN_ERROR))
    weights = _coefficients(person, x, start)

    def fit(weights: Any) -> tuple[Any, Any]:
        predicted = expit((x * weights[person]).sum(axis=1))
        return predicted, np.bincount(person, (y - predicted) ** 2)

    predicted, error = fit(weights)
    damping = np.full(len(weights), 1e-3)
    for _ in range(_STEPS):
        xx, xy = normal_equations(person, x * (predicted * (1 - predicted))[:, None], y - predicted)
        step = np.linalg.solve(xx + damping[:, None, None] * np.eye(3), xy[..., None])[..., 0]
        tried, tried_error = fit(weights + step)
        better = tried_error < error
        weights[better] += step[better]
        predicted, error = (
            np.where(better[person], tried, predicted),
            np.minimum(error, tried_error),
        )
        damping = np.clip(damping * np.where(better, 0.2, 10), 1e-9, None)
    return np.where(usable[person], predicted, np.nan)


def _by_chance(person: Any, estimate: Any, predicted: Any, tolerance: float | None) -> list[float]:
    """The matches to expect if a person's own answers were dealt out to the problems at random."""
    rows = np.split(np.argsort(person, kind="stable"), np.bincount(person).cumsum()[:-1])
    return [
        matches(estimate[own, None], predicted[own], tolerance).sum() / len(own) for own in rows
    ]
