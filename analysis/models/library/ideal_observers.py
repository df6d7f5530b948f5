"""The ideal observers as models of choice. `diagnosis/ideal_observers.py` gives their posteriors.

    p[k] = posterior[k]^phi / sum_j posterior[j]^phi

A phi of 1 is probability matching, and a large phi always chooses the likeliest disease. `bayes`
knows the design. The others count the diseases and symptoms that they have seen so far.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from baserate.analysis.diagnosis.ideal_observers import LEARNING_OBSERVERS
from baserate.analysis.models.model import Model, Parameter
from baserate.analysis.models.world import Runs, World
from baserate.analysis.stats.arrays import Floats

Observer = Callable[[Floats, Floats, Floats], Floats]


def _choose(values: Floats, runs: Runs, posterior: Floats, p: Floats) -> None:
    phi = np.repeat(values[:, 0], np.diff(runs.edges))[:, None]
    np.power(posterior / posterior.max(axis=1, keepdims=True), phi, out=p)
    p /= p.sum(axis=1, keepdims=True)


def informed_kernel(values: Floats, world: World, runs: Runs, memory: Floats, p: Floats) -> None:
    _choose(values, runs, world.posterior[runs.cases], p)


def counting_kernel(
    values: Floats, world: World, runs: Runs, memory: Floats, p: Floats, observer: Observer
) -> None:
    # Counts, as diseases by cues. The bias cue is always present, so its column counts every case.
    seen = memory[0, :, : p.shape[1]].T
    # A fit asks about the same trials at many values of phi.
    cache: dict[bytes, tuple[Floats, Floats]] = {}
    for run, (start, stop) in enumerate(pairwise(runs.edges)):
        cases, outcomes = runs.cases[start:stop], runs.outcomes[start:stop]
        if run:
            seen[:] = 0
        key = cases.tobytes() + outcomes.tobytes() + seen.tobytes()
        if key not in cache:
            target = outcomes[:, None] == np.arange(p.shape[1])
            increments = target[:, :, None] * world.x[cases][:, None, :]
            counts = seen + increments.cumsum(axis=0) - increments
            present = world.x[cases][:, None, :-1]
            posterior = observer(counts[..., -1], counts[..., :-1], present)[:, 0]
            cache[key] = posterior, seen + increments.sum(axis=0)
        p[start:stop], seen[:] = cache[key]
    _choose(values, runs, p.copy(), p)


PARAMETERS = (Parameter("phi", 1, 0.1, 30),)
MODELS = [
    Model(
        "bayes",
        "The default ideal observer, with fixed noise",
        PARAMETERS,
        informed_kernel,
        learns=False,
    ),
    *(
        Model(
            name.replace("_", "-"),
            f"The ideal observer {name.replace('_', ', ')}",
            PARAMETERS,
            partial(counting_kernel, observer=observer),
        )
        for name, observer in LEARNING_OBSERVERS.items()
    ),
]
