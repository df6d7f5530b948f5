"""Cohorts whose truth is known, made without the package's own simulator."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

GRID = np.array(list(product((0.1, 0.3, 0.5, 0.7, 0.9), (0.5, 0.7, 0.9), (0.1, 0.3, 0.5))))


def weighted(on_prior, on_evidence):
    return lambda b, h, f: expit(on_prior * logit(b) + on_evidence * np.log(h / f))


RULES = {
    "Bayes": lambda b, h, f: b * h / (b * h + (1 - b) * f),
    "equal priors": lambda b, h, f: h / (h + f),
    "hit rate": lambda b, h, f: h,
    "base rate only": lambda b, h, f: b,
    "weighted": weighted(0.5, 1.4),
    "linear-additive": lambda b, h, f: 0.05 + 0.3 * b + 0.7 * h - 0.4 * f,
}


def reasoners(rule, people, rng, noise=0.0, grid=GRID, condition="all"):
    """Answers in whole percentages, with normal noise on the log odds. No rule means guessing."""
    b, h, f = np.tile(grid, (people, 1)).T
    meant = rule(b, h, f) if rule else rng.random(len(b))
    estimate = expit(logit(meant) + rng.normal(0, noise, len(b))).round(2)
    return pd.DataFrame(
        {
            "participant": np.repeat([f"{condition}{n}" for n in range(people)], len(grid)),
            "condition": condition,
            "prior": b,
            "hit_rate": h,
            "false_alarm_rate": f,
            "answer": estimate,
            "unit": "proportion",
        }
    )
