"""The ideal observers as choosers: each disease in proportion to its posterior to the power phi.

A phi of 1 matches the posterior, and a large one maximises.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from baserate.analysis.diagnosis.ideal_observers import LEARNING_OBSERVERS
from baserate.analysis.models.model import Model, Parameter
from baserate.analysis.models.world import Runs, World

Observer = Callable[[Any, Any, Any], Any]


def _choose(values: Any, runs: Runs, posterior: Any, p: Any) -> None:
    phi = np.repeat(values[:, 0], np.diff(runs.edges))[:, None]
    np.power(posterior / posterior.max(axis=1, keepdims=True), phi, out=p)
    p /= p.sum(axis=1, keepdims=True)


def knowing(values: Any, world: World, runs: Runs, memory: Any, p: Any) -> None:
    _choose(values, runs, world.posterior[runs.cases], p)


def learning(
    values: Any, world: World, runs: Runs, memory: Any, p: Any, observer: Observer
) -> None:
    # Disease by cue: the cases seen. The bias cue is always on, so its column counts them all.
    seen = memory[0, :, : p.shape[1]].T
    found: dict[bytes, Any] = {}  # a fit asks about the same trials at many values of phi
    for run, (start, stop) in enumerate(pairwise(runs.edges)):
        cases, outcomes = runs.cases[start:stop], runs.outcomes[start:stop]
        if run:
            seen[:] = 0
        key = cases.tobytes() + outcomes.tobytes() + seen.tobytes()
        if key not in found:
            taught = outcomes[:, None] == np.arange(p.shape[1])
            lessons = taught[:, :, None] * world.x[cases][:, None, :]
            counts = seen + lessons.cumsum(axis=0) - lessons
            present = world.x[cases][:, None, :-1]
            posterior = observer(counts[..., -1], counts[..., :-1], present)[:, 0]
            found[key] = posterior, seen + lessons.sum(axis=0)
        p[start:stop], seen[:] = found[key]
    _choose(values, runs, p.copy(), p)


PARAMETERS = (Parameter("phi", 1, 0.1, 30),)
MODELS = [
    Model(
        "bayes", "The default ideal observer, with fixed noise", PARAMETERS, knowing, learns=False
    ),
    *(
        Model(
            name.replace("_", "-"),
            f"The ideal observer {name.replace('_', ', ')}",
            PARAMETERS,
            partial(learning, observer=observer),
        )
        for name, observer in LEARNING_OBSERVERS.items()
    ),
]
