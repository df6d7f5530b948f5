"""The context model (Medin & Schaffer, 1978), and its dissimilarity form (O'Bryan et al., 2018).

Neither learns trial by trial: each stores one exemplar of every trained case. The notation is in
`__init__.py`, with no bias cue. Also, E[e,i] is 1 if exemplar e has symptom i, and u[e,k] is how
often it came with disease k, relative to the rarest pairing. With attention weights w and a
background support b, the similarity S, the support v and the choice are

    S[e] = exp(-c sum_i w[i] |x[i] - E[e,i]|)
    v[k] = sum_e u[e,k] S[e]
    p[k] = (v[k] + b) / sum_j (v[j] + b)

In the dissimilarity model, a case also supports a disease by being unlike other diseases' cases:

    v[k] = sum_e (s u[e,k] S[e] + (1 - s) sum_(j != k) u[e,j] (1 - S[e]))

That sum is only over the exemplars that share a symptom with the case, and v[k] is 0 if none of
those belongs to disease k.
"""

import math
from functools import partial

import numpy as np

from baserate.analysis.models.model import Model, Parameter
from baserate.analysis.models.parts import kernel
from baserate.analysis.models.world import Runs, World
from baserate.analysis.stats.arrays import Floats


@kernel
def exemplar(
    values: Floats, world: World, runs: Runs, memory: Floats, p: Floats, dissimilarity: bool
) -> None:
    x, symptoms, diseases = world.x, world.x.shape[1] - 1, p.shape[1]
    choices, has_exemplar = np.empty((len(x), diseases)), np.empty(diseases, np.bool_)
    for run in range(len(values)):
        c, b, attention = values[run, 0], values[run, 1], values[run, -symptoms:]
        s = values[run, 2] if dissimilarity else 1.0
        for case in range(len(x)):
            support = choices[case]
            support[:], has_exemplar[:] = 0, False
            for e, stored in enumerate(world.exemplars):
                distance = shared = 0.0
                for i in range(symptoms):
                    distance += attention[i] * abs(x[case, i] - x[stored, i])
                    shared += x[case, i] * x[stored, i]
                if dissimilarity and not shared:
                    continue  # an exemplar with no symptom in common is ignored
                similarity, strength = math.exp(-c * distance), world.strength[e].sum()
                for k in range(diseases):
                    frequency = world.strength[e, k]
                    has_exemplar[k] |= frequency > 0
                    unlike_others = (strength - frequency) * (1 - similarity)
                    support[k] += s * frequency * similarity + (1 - s) * unlike_others
            for k in range(diseases):
                # The tiny constant makes the model guess when no disease has any support.
                support[k] = support[k] * has_exemplar[k] + b + 1e-300
            support /= support.sum()
        for trial in range(runs.edges[run], runs.edges[run + 1]):
            for k in range(diseases):
                p[trial, k] = choices[runs.cases[trial], k]


# Only the products of c and the attention weights matter, so a fit holds c at its upper bound.
SENSITIVITY = Parameter("c", 9, 0.01, 20, held=20)
BACKGROUND = Parameter("b", 0.02, 0, 1)
SIMILARITY = Parameter("s", 0.95, 0, 1)
ATTENTION = Parameter("w", 1, 0, 1, per_symptom=True)
MODELS = [
    Model(
        "context",
        "The context model",
        (SENSITIVITY, BACKGROUND, ATTENTION),
        partial(exemplar, dissimilarity=False),
        learns=False,
    ),
    Model(
        "dgcm",
        "The dissimilarity exemplar model",
        (SENSITIVITY, BACKGROUND, SIMILARITY, ATTENTION),
        partial(exemplar, dissimilarity=True),
        learns=False,
    ),
]
