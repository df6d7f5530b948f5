"""Steps for the attention models, which take a group of runs through their trials together.

Each shift of attention depends on the one before, so a single run cannot be vectorised. Instead,
the last axis of every array here is the run, r, and the loops over r compile to vector
instructions. A run's result does not depend on the others in its group. The letters are those of
the equations in `library/exit.py` and `library/attention_networks.py`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from baserate.analysis.models.arithmetic import exp
from baserate.analysis.models.compiling import step
from baserate.analysis.models.parts import MAX_WEIGHT
from baserate.analysis.models.world import NO_FEEDBACK, Ints, Runs, World
from baserate.analysis.stats.arrays import Floats

GROUP_SIZE = 128  # enough runs to outweigh the overhead of a loop, and few enough to stay in cache
VECTOR_SIZE = 8  # the most numbers that one instruction takes
WEIGHTS = 0  # the matrix of `memory` that holds W, as cues by diseases


class Group(NamedTuple):
    """The current trial of each run. Its present cues fill the first slots, as in `World.cues`."""

    trials: Ints  # the trial's row in `Runs`
    cases: Ints
    n_cues: Ints  # 0 once the run has ended
    has_feedback: Ints  # 1 or 0
    target: Floats  # diseases by runs: t
    outputs: Floats  # diseases by runs: o
    shares: Floats  # diseases by runs: the choice probabilities, before they are scaled to sum to 1
    weights: Floats  # slots by diseases by runs: W for the present cues
    initial_gains: Floats  # slots by runs: g0, the gains before any shift
    gains: Floats  # slots by runs: g
    attention: Floats  # slots by runs: a
    raised: Floats  # slots by runs: a^(P - 1) in EXIT, and g^(P - 1) in NNCAG and NNRAS
    inverse_norm: Floats  # 1 / N(g)
    total: Floats  # scratch space, which any step may overwrite
    scratch: Floats  # more of the same


def _group(world: World, width: int) -> Group:
    slots, diseases = world.n_cues.max() + 1, world.strength.shape[1]
    arrays = [
        *np.zeros((4, width), np.int64),
        *np.zeros((3, diseases, width)),
        np.zeros((slots, diseases, width)),
        *np.zeros((4, slots, width)),
        *np.zeros((3, width)),
    ]
    return Group._make(arrays)


def in_groups(
    group_kernel: Callable[..., None],
    variant: bool,
    values: Floats,
    world: World,
    runs: Runs,
    memory: Floats,
    p: Floats,
) -> None:
    """A model's kernel, once `partial` has bound the first two arguments.

    `group_kernel` is called for each group of runs, with `values` as parameters by runs. `variant`
    is passed on to it, and chooses between two forms of a model.
    """
    for first in range(0, len(values), GROUP_SIZE):
        size = min(GROUP_SIZE, len(values) - first)
        # Padding to whole vectors with empty runs is quicker than taking the last few one by one.
        width = size if size < 3 else size + -size % VECTOR_SIZE
        edges = runs.edges.take(np.arange(first, first + width + 1), mode="clip")
        by_run = values.take(np.arange(first, first + width), axis=0, mode="clip").T.copy()
        memories = np.zeros((width, *memory.shape))
        if not first:
            memories[0] = memory
        group_kernel(
            by_run, world, runs._replace(edges=edges), memories, p, _group(world, width), variant
        )
        memory[:] = memories[size - 1]


@step
def longest_run(runs: Runs) -> int:
    most = 0
    for r in range(len(runs.edges) - 1):
        most = max(most, runs.edges[r + 1] - runs.edges[r])
    return most


@step
def load_trial(
    group: Group, world: World, runs: Runs, memories: Floats, number: int, extra_slots: int
) -> tuple[int, int]:
    """Load each run's trial of that number. Returns the slots in use, and 1 if any has feedback."""
    diseases, width = group.target.shape
    slots = feedback = 0
    for r in range(width):
        trial = group.trials[r] = runs.edges[r] + number
        disease, group.n_cues[r] = NO_FEEDBACK, 0
        if trial < runs.edges[r + 1]:
            disease, group.cases[r] = runs.outcomes[trial], runs.cases[trial]
            group.n_cues[r] = world.n_cues[runs.cases[trial]]
        group.has_feedback[r] = disease != NO_FEEDBACK
        for k in range(diseases):
            group.target[k, r] = k == disease
        slots, feedback = (
            max(slots, group.n_cues[r] + extra_slots),
            feedback | group.has_feedback[r],
        )
    for slot in range(slots):
        for r in range(width):
            present = slot < group.n_cues[r]
            cue = world.cues[group.cases[r], slot] if present else 0
            for k in range(diseases):
                group.weights[slot, k, r] = memories[r, WEIGHTS, cue, k] * present
    return slots, feedback


@step
def activate(group: Group, slots: int) -> None:
    """o = Wa."""
    diseases, width = group.outputs.shape
    for k in range(diseases):
        for r in range(width):
            group.outputs[k, r] = group.weights[0, k, r] * group.attention[0, r]
        for slot in range(1, slots):
            for r in range(width):
                group.outputs[k, r] += group.weights[slot, k, r] * group.attention[slot, r]


@step
def choose(group: Group, phi: Floats, p: Floats) -> None:
    """Write softmax(phi o) into p."""
    outputs, shares, total, top = group.outputs, group.shares, group.total, group.scratch
    diseases, width = outputs.shape
    for r in range(width):
        top[r], total[r] = outputs[0, r], 0
    for k in range(1, diseases):
        for r in range(width):
            top[r] = max(top[r], outputs[k, r])
    for k in range(diseases):
        for r in range(width):
            shares[k, r] = exp(phi[r] * (outputs[k, r] - top[r]))
            total[r] += shares[k, r]
    for r in range(width):
        if group.n_cues[r]:
            for k in range(diseases):
                p[group.trials[r], k] = shares[k, r] / total[r]


@step
def shift_gains(group: Group, slots: int, rate: Floats, low: float, high: Floats) -> None:
    """g += (rate / N(g)) sum over diseases of (t - o)(W x - raised o), kept within bounds."""
    target, outputs, error_times_output, gradient = (
        group.target,
        group.outputs,
        group.total,
        group.scratch,
    )
    diseases, width = outputs.shape
    for r in range(width):
        error_times_output[r] = 0
    for k in range(diseases):
        for r in range(width):
            error_times_output[r] += (target[k, r] - outputs[k, r]) * outputs[k, r]
    for slot in range(slots):
        for r in range(width):
            gradient[r] = -group.raised[slot, r] * error_times_output[r]
        for k in range(diseases):
            for r in range(width):
                gradient[r] += (target[k, r] - outputs[k, r]) * group.weights[slot, k, r]
        for r in range(width):
            gain = group.gains[slot, r] + rate[r] * group.inverse_norm[r] * gradient[r]
            group.gains[slot, r] = min(max(gain, low), high[r])


@step
def associate(group: Group, world: World, memories: Floats, rate: Floats) -> None:
    """The delta rule, W += rate (t - o) a, in the runs that have feedback."""
    diseases, width = group.outputs.shape
    for r in range(width):
        for slot in range(group.n_cues[r] * group.has_feedback[r]):
            cue, step_size = world.cues[group.cases[r], slot], rate[r] * group.attention[slot, r]
            for k in range(diseases):
                error = group.target[k, r] - group.outputs[k, r]
                weight = group.weights[slot, k, r] + step_size * error
                memories[r, WEIGHTS, cue, k] = min(max(weight, -MAX_WEIGHT), MAX_WEIGHT)
