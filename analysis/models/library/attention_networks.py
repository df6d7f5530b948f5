"""NNCAG and NNRAS (Paskewitz & Jones, 2020): cues compete for attention through their saliences.

The notation is in `__init__.py`. Each cue also has a salience eta[i], which starts at 1. No gain
or salience may fall below .01, so absent cues count in N(g). Both models predict in the same way:

    g[i] = g0[i] = max(.01, x[i] eta[i])
    a[i] = x[i] g[i] / N(g)
    o[k] = sum_i W[k,i] a[i]
    p[k] = exp(phi o[k]) / sum_j exp(phi o[j])

After feedback, the change in each gain that would reduce the error is

    D[i] = (1 / N(g)) sum_k (t[k] - o[k]) (W[k,i] x[i] - g[i]^(P-1) o[k])

As in catlearn, this has the raw gain g[i]^(P-1) where the true gradient has the normalised one.

NNCAG (competitive attentional gating) changes the saliences directly:

    eta[i] += l_salience x[i] D[i]

NNRAS (rapid attention shifts) first shifts the gains ten times, working out a, o and D again after
each shift. The saliences then move towards the shifted gains:

    g[i] += l_gain D[i]
    eta[i] += l_salience x[i] (g[i] - g0[i])

Last, both learn the associations by the delta rule:

    W[k,i] += l_weight (t[k] - o[k]) a[i]
"""

from functools import partial

import numpy as np

from baserate.analysis.models import lockstep
from baserate.analysis.models.arithmetic import exp, power
from baserate.analysis.models.compiling import kernel, step
from baserate.analysis.models.lockstep import Group, in_groups
from baserate.analysis.models.model import Model, Parameter
from baserate.analysis.models.world import Runs, World
from baserate.analysis.stats.arrays import Floats

SHIFTS = 10
MIN_GAIN = 0.01
MAX_LOG_POWER = 690.0  # gains can diverge, so they are capped just before g^P would overflow
SALIENCE = 1  # this matrix of `memory` holds eta - 1, since memory starts at 0


@step
def _attend(group: Group, slots: int, cues: int, norm_power: Floats) -> None:
    """Set a = x g / N(g), g^(P - 1) and 1 / N(g).

    Absent cues count in the norm. They share one gain, kept in the slot after the present cues.
    """
    gains, raised, total, n_cues = group.gains, group.raised, group.total, group.n_cues
    width = len(total)
    for r in range(width):
        total[r] = 0
    for slot in range(slots):
        for r in range(width):
            raised[slot, r] = power(gains[slot, r], norm_power[r] - 1)
            count = (slot < n_cues[r]) + (slot == n_cues[r]) * (cues - n_cues[r])
            total[r] += count * raised[slot, r] * gains[slot, r]
    for r in range(width):
        group.inverse_norm[r] = power(total[r], -1 / norm_power[r])
    for slot in range(slots):
        for r in range(width):
            group.attention[slot, r] = gains[slot, r] * group.inverse_norm[r] * (slot < n_cues[r])


@kernel
def network(
    values: Floats, world: World, runs: Runs, memories: Floats, p: Floats, group: Group, rapid: bool
) -> None:
    norm_power, phi, l_weight, l_salience = values[0], values[1], values[2], values[3]
    # NNCAG is computed as a single shift at the rate l_salience, whose result is the new salience.
    rate = values[4] if rapid else l_salience
    gains, g0, width = group.gains, group.initial_gains, len(phi)
    max_gain = np.empty(width)
    for r in range(width):
        max_gain[r] = exp(MAX_LOG_POWER / norm_power[r])

    for trial in range(lockstep.longest_run(runs)):
        slots, feedback = lockstep.load_trial(group, world, runs, memories, trial, 1)
        for r in range(width):
            for slot in range(slots):
                gain = 0.0
                if slot < group.n_cues[r]:
                    gain = 1 + memories[r, SALIENCE, world.cues[group.cases[r], slot], 0]
                gains[slot, r] = g0[slot, r] = min(max(gain, MIN_GAIN), max_gain[r])

        for shift in range(1 + (SHIFTS if rapid else 1) * feedback):
            if shift:
                lockstep.shift_gains(group, slots, rate, MIN_GAIN, max_gain)
            if rapid or not shift:
                _attend(group, slots, world.x.shape[1], norm_power)
                lockstep.activate(group, slots)
            if not shift:
                lockstep.choose(group, phi, p)

        lockstep.associate(group, world, memories, l_weight)
        for r in range(width):
            for slot in range(group.n_cues[r] * group.has_feedback[r]):
                salience = gains[slot, r]
                if rapid:
                    salience = g0[slot, r] + l_salience[r] * (salience - g0[slot, r])
                memories[r, SALIENCE, world.cues[group.cases[r], slot], 0] = salience - 1


NNCAG = (
    Parameter("P", 2, 1.01, 10),
    Parameter("phi", 4, 0.1, 30),
    Parameter("l_weight", 0.2, 0, 1),
    Parameter("l_salience", 0.3, 0, 1),
)
NNRAS = (*NNCAG, Parameter("l_gain", 0.5, 0, 20))
GATED, RAPID = (partial(in_groups, network, rapid) for rapid in (False, True))
MODELS = [
    Model("nncag", "A network with competitive attentional gating", NNCAG, GATED, starts=200),
    Model("nnras", "A network with rapid attention shifts", NNRAS, RAPID, starts=48),
]
