"""Draws samples whose true mean is the published one.

A study file gives a paper's means but not how much its people differed, so that is assumed, and
the result says so.
"""

from dataclasses import replace

import numpy as np

from baserate.analysis.claims.hypotheses import Hypothesis
from baserate.analysis.claims.published_effects import published_effect
from baserate.analysis.claims.scales import SCALES
from baserate.analysis.diagnosis.probes import read_probe
from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.power.pools import Pool, Recruits, from_effect
from baserate.analysis.report.numbers import decimal, percent
from baserate.stimuli.analysis_plan import EVERY_ITEM
from baserate.stimuli.study import Study

# People's own shares follow a beta distribution whose two shapes add up to this. At a mean of one
# half that is uniform. For the two claims of Dome and Wills (2025) it gives their SDs within .01.
_CONCENTRATION = 2.0
# The first two are the SDs of answers spread evenly from 0 to 100%. The last is about that of the
# weights of people who did the problems of Stengård et al. (2022).
_ASSUMED_SD = {"points": 0.29, "log odds": 1.8, "weight": 0.4}


def from_published(hypothesis: Hypothesis, study: Study) -> Pool | None:
    """None if no effect is published, or if there is no way to assume its spread."""
    effect, unit = published_effect(hypothesis, study), SCALES[hypothesis.measure].unit
    if effect is None or hypothesis.claim is None:
        return None
    source = f" of {effect.source}" if effect.source else ""
    if unit == "probability" and not hypothesis.correlate:
        # Shares near one half vary the most, so a difference with no means is placed there.
        around_half = (0.5 + effect.value / 2, 0.5 - effect.value / 2)
        means = effect.means or around_half if hypothesis.versus else (effect.value,)
        if not all(0 <= mean <= 1 for mean in means):
            return None
        figure = " against ".join(map(percent, means))
        if hypothesis.versus and not effect.means:
            figure = f"difference of {percent(effect.value)}"
        return _shares(hypothesis, study, means, f"the published {figure}{source}")

    basis, size = f"the published {decimal(effect.value)}{source}", effect.value - hypothesis.null
    if not hypothesis.correlate:
        if unit not in _ASSUMED_SD:
            return None
        basis, size = (
            f"{basis}; an SD of {_ASSUMED_SD[unit]:g} is assumed",
            size / _ASSUMED_SD[unit],
        )
    return replace(from_effect(hypothesis, study, size), basis=basis, is_floor=True)


def _shares(hypothesis: Hypothesis, study: Study, means: tuple[float, ...], basis: str) -> Pool:
    conditions = filter(None, (hypothesis.condition, hypothesis.versus))
    trials = [_trials_each(hypothesis, study, condition) for condition in conditions]

    def recruit(rng: np.random.Generator, n: int) -> Recruits:
        groups = []
        for mean, count in zip(np.clip(means, 1e-9, 1 - 1e-9), trials, strict=True):
            own = rng.beta(mean * _CONCENTRATION, (1 - mean) * _CONCENTRATION, n)
            groups.append(rng.binomial(count, own) / count if count else own)
        return groups[0], groups[1] if hypothesis.versus else None

    # With one right or wrong answer each, the mean fixes the spread.
    assumed = "" if set(trials) == {1} else "; the spread between people is assumed"
    return Pool(hypothesis, recruit, False, basis + assumed, 0, is_floor=True)


def _trials_each(hypothesis: Hypothesis, study: Study, condition: str) -> int:
    """The number of trials behind each person's proportion, or 0 if the score is not one."""
    design = study.design(condition)
    if SCALES[hypothesis.measure].counts_people:
        return len(design.problem_rates) if hypothesis.item == EVERY_ITEM else 1
    if hypothesis.measure == "rare_share" and (task := design.diagnosis):
        structure = Structure.of(task)
        return sum(read_probe(structure, c).name == hypothesis.item for c in task.transfer_cases)
    return 0
