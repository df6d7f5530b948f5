"""How close the fits come to those of a slow, independent search: SciPy's differential evolution.

python benchmarks/optima.py TRIALS.csv
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution

from baserate.analysis.diagnosis.structure import find_structure
from baserate.analysis.fitting.likelihood import log_likelihood
from baserate.analysis.fitting.parameter_space import ParameterSpace
from baserate.analysis.fitting.participants import encode
from baserate.analysis.fitting.search import THOROUGH_STARTS
from baserate.analysis.fitting.trial_arrays import Choices
from baserate.analysis.models.model import Model
from baserate.analysis.models.registry import bundled_models

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "helpers"))
from one_model import fit_participants

SAMPLE = slice(4, None, 9)


def evolved(model: Model, space: ParameterSpace, choices: Choices, person: int) -> float:
    def cost(points: np.ndarray) -> np.ndarray:
        who = np.full(points.shape[1], person)
        p = choices.predict(model, space.values(points.T), who)
        return -log_likelihood(choices.counts[who], p)

    found = differential_evolution(
        cost,
        [(0, 1)] * len(space.names),
        strategy="randtobest1bin",
        popsize=20,
        maxiter=150,
        recombination=0.9,
        tol=0,
        atol=1e-3,
        polish=False,
        vectorized=True,
        updating="deferred",
        seed=person,
    )
    return -float(found.fun)


def main(path: str) -> None:
    trials = pd.read_csv(path, keep_default_na=False)
    structure = find_structure(trials, None, path)
    trials = trials[trials["participant"].isin(trials["participant"].unique()[SAMPLE])]
    choices = Choices.of(trials, encode(trials, structure), "transfer")
    people = range(len(choices.people))
    print(f"Log likelihood behind differential evolution, over {len(people)} people")
    for name, model in bundled_models().items():
        space = ParameterSpace(model, structure, {})
        reference = np.array([evolved(model, space, choices, person) for person in people])
        for starts in sorted({model.starts, THOROUGH_STARTS}):
            began = time.process_time()
            fits = fit_participants(model, trials, structure, starts=starts, jobs=1).fits
            each_ms = 1000 * (time.process_time() - began) / len(people)
            gap = reference - fits["log_likelihood"]
            print(
                f"{name}, {starts} starts, {each_ms:.0f} ms each: mean {gap.mean():.2f}, largest "
                f"{gap.max():.2f}; behind by over .1 for {(gap > 0.1).sum()}, ahead for "
                f"{(gap < -0.1).sum()}",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1])
