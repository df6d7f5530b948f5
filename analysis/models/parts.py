"""Steps for a kernel that takes one run after another, which is the simplest kind to write.

`library/delta.py` shows them in use.
"""

from baserate.analysis.models.arithmetic import exp, power
from baserate.analysis.models.compiling import kernel, step
from baserate.analysis.models.world import Ints
from baserate.analysis.stats.arrays import Floats

__all__ = ["MAX_WEIGHT", "activate", "associate", "kernel", "power", "softmax", "step"]

# Some learning rates within the bounds make the weights diverge. They are capped at a size where
# every choice has long been certain, but a product of weights cannot yet overflow.
MAX_WEIGHT = 1e30


@step
def softmax(outputs: Floats, phi: float, p: Floats, trial: int) -> None:
    """Set p[trial] to probabilities in proportion to exp(phi * outputs)."""
    top = outputs[0]
    for k in range(1, len(outputs)):
        top = max(top, outputs[k])
    total = 0.0
    for k in range(len(outputs)):
        p[trial, k] = exp(phi * (outputs[k] - top))
        total += p[trial, k]
    for k in range(len(outputs)):
        p[trial, k] /= total


@step
def activate(
    weights: Floats, cues: Ints, case: int, n: int, attention: Floats, outputs: Floats
) -> None:
    """Set the outputs to the sum of weight times attention, o = Wa, over the n present cues."""
    for k in range(len(outputs)):
        total = 0.0
        for slot in range(n):
            total += weights[cues[case, slot], k] * attention[slot]
        outputs[k] = total


@step
def associate(
    weights: Floats,
    cues: Ints,
    case: int,
    n: int,
    attention: Floats,
    outputs: Floats,
    disease: int,
    rate: float,
) -> None:
    """The delta rule: W += rate (t - o) a, where the target t is 1 for the correct disease."""
    for k in range(len(outputs)):
        change = rate * ((k == disease) - outputs[k])
        for slot in range(n):
            weight = weights[cues[case, slot], k] + change * attention[slot]
            weights[cues[case, slot], k] = min(max(weight, -MAX_WEIGHT), MAX_WEIGHT)
