"""EXIT (Kruschke, 2001): attention shifts away from cues that cause error, and that is learned.

The notation is in `__init__.py`. Also, E[e,i] is 1 if exemplar e has cue i, and V[e,i] is the
attention that it has learned for that cue, starting at 0. A cue's salience s[i] is 1, or
`bias_salience` for the bias cue. On each trial:

1. Exemplars are activated by their similarity to the case, and set the gain of each cue.

       h[e] = exp(-c sum_i |E[e,i] - x[i]|)
       g[i] = g0[i] = x[i] s[i] exp(sum_e V[e,i] h[e])

2. The cues compete for attention, and the attended cues predict the disease.

       a[i] = g[i] / N(g)
       o[k] = sum_i W[k,i] a[i]
       p[k] = exp(phi o[k]) / sum_j exp(phi o[j])

3. After feedback, attention shifts ten times so as to reduce the error. No gain may fall below 0,
   and a and o are worked out again after each shift.

       g[i] += (l_gain / N(g)) sum_k (t[k] - o[k]) (W[k,i] x[i] - a[i]^(P-1) o[k])

4. The associations learn by the delta rule, and the exemplars learn the shift.

       W[k,i] += l_weight (t[k] - o[k]) a[i]
       V[e,i] += l_ex (g[i] - g0[i]) g0[i] h[e] m[e,i]

In Kruschke's program, m[e,i] is 1 once exemplar e has been seen in training. In catlearn it is
E[e,i], so every exemplar learns from the start, but only about its own cues.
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
STARTS = 8
# Without this cap, g0 would overflow at some parameters that are within the bounds.
MAX_LOG_GAIN = 300.0
MIN_GAIN = 1e-140  # with no gain above this, nothing is attended to
# Matrices of `memory`: V, as cues by exemplars, and one whose first row marks the exemplars seen.
LEARNED_GAINS, SEEN = 1, 2


@step
def _attend(group: Group, slots: int, norm_power: Floats) -> None:
    """Set a = g / N(g), a^(P - 1) and 1 / N(g). Absent cues have no gain."""
    gains, raised, inverse_norm, total = group.gains, group.raised, group.inverse_norm, group.total
    width = len(total)
    # Each gain is first divided by the largest, so that no power can overflow.
    for r in range(width):
        inverse_norm[r] = total[r] = 0
    for slot in range(slots):
        for r in range(width):
            inverse_norm[r] = max(inverse_norm[r], gains[slot, r])
    for r in range(width):
        inverse_norm[r] = 1 / inverse_norm[r] if inverse_norm[r] > MIN_GAIN else 0.0
    for slot in range(slots):
        for r in range(width):
            share = gains[slot, r] * inverse_norm[r]
            raised[slot, r] = power(share, norm_power[r] - 1) * (share > 0)
            total[r] += raised[slot, r] * share
    for r in range(width):
        inverse_root = power(max(total[r], 0.5), -1 / norm_power[r])
        inverse_norm[r] *= inverse_root
        total[r] = 1 / (inverse_root * max(total[r], 0.5))  # turns `raised` into a^(P - 1)
    for slot in range(slots):
        for r in range(width):
            group.attention[slot, r] = gains[slot, r] * inverse_norm[r]
            raised[slot, r] *= total[r]


@kernel
def exit_kernel(
    values: Floats,
    world: World,
    runs: Runs,
    memories: Floats,
    p: Floats,
    group: Group,
    catlearn: bool,
) -> None:
    c, norm_power, phi, l_gain = values[0], values[1], values[2], values[3]
    l_weight, l_ex, bias_salience = values[4], values[5], values[6]
    gains, g0, exemplars, width = group.gains, group.initial_gains, world.exemplars, len(c)
    max_gain = np.full(width, exp(MAX_LOG_GAIN))
    similarity = np.empty((width, world.x.shape[1]))  # by the number of symptoms that differ
    for r in range(width):
        for distance in range(similarity.shape[1]):
            similarity[r, distance] = exp(-c[r] * distance)

    for trial in range(lockstep.longest_run(runs)):
        slots, feedback = lockstep.load_trial(group, world, runs, memories, trial, 0)
        # Step 1: the gains that the exemplars give.
        for r in range(width):
            case = group.cases[r]
            for slot in range(group.n_cues[r]):
                cue, log_gain = world.cues[case, slot], 0.0
                for e in range(len(exemplars)):
                    activity = similarity[r, world.distance[case, e]]
                    log_gain += memories[r, LEARNED_GAINS, cue, e] * activity
                g0[slot, r] = min(max(log_gain, -MAX_LOG_GAIN), MAX_LOG_GAIN)
        for slot in range(slots):
            for r in range(width):
                salience = bias_salience[r] if slot == group.n_cues[r] - 1 else 1.0
                present = slot < group.n_cues[r]
                gains[slot, r] = g0[slot, r] = salience * exp(g0[slot, r]) * present

        # Step 2, and then the shifts of step 3.
        for shift in range(1 + SHIFTS * feedback):
            if shift:
                lockstep.shift_gains(group, slots, l_gain, 0.0, max_gain)
            _attend(group, slots, norm_power)
            lockstep.activate(group, slots)
            if not shift:
                lockstep.choose(group, phi, p)

        # Step 4: learning.
        lockstep.associate(group, world, memories, l_weight)
        for r in range(width):
            if not group.has_feedback[r]:
                continue
            case = group.cases[r]
            for e in range(len(exemplars)):
                if exemplars[e] == case:
                    memories[r, SEEN, 0, e] = 1
            for slot in range(group.n_cues[r]):
                cue = world.cues[case, slot]
                change = l_ex[r] * (gains[slot, r] - g0[slot, r]) * g0[slot, r]
                for e in range(len(exemplars)):
                    m = world.x[exemplars[e], cue] if catlearn else memories[r, SEEN, 0, e]
                    activity = similarity[r, world.distance[case, e]]
                    memories[r, LEARNED_GAINS, cue, e] += m * activity * change


# The defaults are Kruschke's (2001) fit to Kruschke (1996), Experiment 1.
PARAMETERS = (
    Parameter("c", 2.87, 0.01, 20),
    Parameter("P", 2.48, 1.01, 10),
    Parameter("phi", 4.42, 0.1, 30),
    Parameter("l_gain", 4.42, 0, 20),
    Parameter("l_weight", 0.222, 0, 1),
    Parameter("l_ex", 1.13, 0, 10),
    Parameter("bias_salience", 0.401, 0, 1),
)
KRUSCHKE, CATLEARN = (partial(in_groups, exit_kernel, catlearn) for catlearn in (False, True))
MODELS = [
    Model("exit", "EXIT, as in Kruschke's (2001) program", PARAMETERS, KRUSCHKE, starts=STARTS),
    Model("exit-catlearn", "EXIT, as in catlearn", PARAMETERS, CATLEARN, starts=STARTS),
]
