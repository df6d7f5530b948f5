"""Ideal observers: what Bayes says of a set of symptoms that training never showed.

Such a case has probability 0 under every disease, so its posterior is 0/0 without an assumption,
and the assumption decides the answer. Each observer here makes a different one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baserate.analysis.diagnosis.structure import Structure

NOISE = 0.01
PSEUDO_COUNT = 1.0


def _normalised(log_joint: Any) -> Any:
    """Bayes' rule over the last axis, the diseases."""
    joint = np.exp(log_joint - log_joint.max(axis=-1, keepdims=True))
    return joint / joint.sum(axis=-1, keepdims=True)


def _log(values: Any) -> Any:
    return np.log(np.maximum(values, np.finfo(float).tiny))


def fixed_noise(structure: Structure, cases: Sequence[str], prior: Any = None) -> Any:
    """The default norm, as cases by diseases.

    A case that the design can produce gets its exact posterior. For any other, each symptom's
    probability under a disease is the design's, kept within [.01, .99], and absence counts.
    """
    rates = np.clip(structure.symptom_rates, NOISE, 1 - NOISE)
    present = structure.present(cases)
    likelihood = np.exp(present @ np.log(rates).T + (1 - present) @ np.log(1 - rates).T)
    exact = np.zeros_like(likelihood)
    rows = {case: row for row, case in enumerate(cases)}
    for patient, n in structure.frequencies.items():
        if patient.symptoms in rows:
            disease = structure.diseases.index(patient.disease)
            exact[rows[patient.symptoms], disease] = n / structure.base_rates[disease]
    prior = structure.base_rates if prior is None else prior
    joint = prior * np.where((prior * exact).any(axis=1, keepdims=True), exact, likelihood)
    return joint / joint.sum(axis=1, keepdims=True)


def maximising(posterior: Any) -> Any:
    """The choices of someone who always takes the likeliest disease, and guesses among equals."""
    best = np.isclose(posterior, posterior.max(axis=-1, keepdims=True), rtol=1e-9, atol=0)
    return best / best.sum(axis=-1, keepdims=True)


# The others learn from a person's own training. They take n (..., disease), the cases of each
# disease; k (..., disease, symptom), how many had the symptom; and present (case, symptom).
# They return (..., case, disease).


def dirichlet(n: Any, k: Any, present: Any) -> Any:
    """Symptoms are draws from one urn for each disease, and only those present count."""
    smoothed = k + PSEUDO_COUNT
    rates = smoothed / smoothed.sum(axis=-1, keepdims=True)
    return _normalised(_log(n)[..., None, :] + present @ np.log(rates).swapaxes(-1, -2))


def beta_unknown(n: Any, k: Any, present: Any) -> Any:
    """Each symptom is a coin with a uniform prior, and one that is not listed is unknown."""
    return _normalised(_log(n)[..., None, :] + present @ np.log(_beta_rates(n, k)))


def beta_absent(n: Any, k: Any, present: Any) -> Any:
    """The same, but a symptom that is not listed is absent: Laplace-smoothed naive Bayes.

    Its smoothing alone gives an inverse base-rate effect, so it must never be the default.
    """
    rates = _beta_rates(n, k)
    evidence = present @ np.log(rates) + (1 - present) @ np.log(1 - rates)
    return _normalised(_log(n)[..., None, :] + evidence)


def _beta_rates(n: Any, k: Any) -> Any:
    return ((k + PSEUDO_COUNT) / (n[..., None] + 2 * PSEUDO_COUNT)).swapaxes(-1, -2)


LEARNING_OBSERVERS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "dirichlet": dirichlet,
    "beta_unknown": beta_unknown,
    "beta_absent": beta_absent,
}
