"""Where a planned study's imagined participants come from: a pool of people, or a stated effect."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from baserate.analysis.hypotheses import Hypothesis
from baserate.analysis.pipeline import Analysis
from baserate.analysis.scales import SCALES
from baserate.analysis.verdicts import samples
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.plan import EVERY_ITEM
from baserate.stimuli.study import Study

MIN_POOL = 3
# The scores of n recruits to each condition: the first group's, and the second's if there is one.
# NaN marks a recruit who gives none, such as a non-learner.
Recruit = Callable[[np.random.Generator, int], tuple[Any, Any]]


@dataclass(frozen=True)
class Pool:
    hypothesis: Hypothesis
    recruit: Recruit
    same_people: bool  # the two sets of scores belong to the same recruits, in order
    basis: str
    lost: float  # the share of recruits who give no score
    size: float = math.inf  # people to a condition from whom the effect is known


def from_people(hypothesis: Hypothesis, analysis: Analysis, basis: str) -> Pool:
    """Recruits are drawn from everyone who took part, so those who were left out recur too."""
    people = analysis.table("participants")
    people = people[people["status"] != "declined"]
    first, second = samples(hypothesis, analysis.scores)
    same_people = bool(hypothesis.correlate) or first.index.isin(second.index).any()

    def of_everyone(condition: str, scores: Any) -> Any:
        members = people["condition"] == condition.partition("/")[0]
        names = people["participant"][members | people["participant"].isin(scores.index)]
        if len(scores) < MIN_POOL:
            says = hypothesis.claim.says if hypothesis.claim else ""
            raise BaserateError(
                f"The claim “{says}” has a score from {len(scores)} people in {basis} (condition "
                f"{condition}), and power needs at least {MIN_POOL}."
            )
        return scores.reindex(names).to_numpy(float)

    pools = [of_everyone(hypothesis.condition, first)]
    if same_people or hypothesis.versus:
        pools.append(
            of_everyone(hypothesis.condition if same_people else hypothesis.versus, second)
        )

    def recruit(rng: np.random.Generator, n: int) -> tuple[Any, Any]:
        drawn = rng.integers(len(pools[0]), size=n)
        if len(pools) == 1:
            return pools[0][drawn], None
        rivals = drawn if same_people else rng.integers(len(pools[1]), size=n)
        return pools[0][drawn], pools[1][rivals]

    lost = float(np.isnan(np.concatenate(pools)).mean())
    return Pool(hypothesis, recruit, same_people, basis, lost, min(map(len, pools)))


def from_effect(hypothesis: Hypothesis, study: Study, size: float, how: str) -> Pool:
    """A standardised effect in the claimed direction: r, Cohen's h for a headcount, or else d."""
    claim = hypothesis.claim
    if not 0 <= size <= 10:
        raise BaserateError(
            f"Give the effect's size in the claimed direction, 0 to 10, not {size:g}."
        )
    signed = size if claim and claim.direction == "above" else -size
    one_answer = (
        hypothesis.item != EVERY_ITEM or len(study.design(hypothesis.condition).problem_rates) == 1
    )
    headcount = SCALES[hypothesis.measure].counts_people and one_answer
    if hypothesis.correlate:
        if not abs(size) < 1:
            raise BaserateError(f"A correlation lies between -1 and 1, so it cannot be {size:g}.")
        name, draw = "r", _correlated(signed)
    elif headcount and not (hypothesis.versus and hypothesis.null):
        name, draw = "h", _headcounts(signed, hypothesis)
    else:
        name, draw = "d", _normal(signed, two=bool(hypothesis.versus))
        # A t test is the same on any scale, and normal scores need one without bounds.
        hypothesis = replace(hypothesis, measure="log_odds", null=0)

    return Pool(
        hypothesis, draw, bool(hypothesis.correlate), f"{how} effect of {name} = {size:g}", 0
    )


def losing(pool: Pool, lost: float) -> Pool:
    """The same pool, from which this share of recruits is lost besides, at random."""

    def recruit(rng: np.random.Generator, n: int) -> tuple[Any, Any]:
        first, second = pool.recruit(rng, n)
        first[rng.random(n) < lost] = np.nan
        if second is not None and not pool.same_people:
            second[rng.random(n) < lost] = np.nan
        return first, second

    return replace(pool, recruit=recruit, lost=1 - (1 - pool.lost) * (1 - lost))


def _normal(d: float, *, two: bool) -> Recruit:
    return lambda rng, n: (rng.normal(d, 1, n), rng.normal(0, 1, n) if two else None)


def _correlated(r: float) -> Recruit:
    def draw(rng: np.random.Generator, n: int) -> tuple[Any, Any]:
        first = rng.normal(size=n)
        return first, r * first + math.sqrt(1 - r * r) * rng.normal(size=n)

    return draw


def _headcounts(h: float, hypothesis: Hypothesis) -> Recruit:
    """One group lies h from the null share. Two lie h apart, on either side of one half."""
    if hypothesis.versus:
        angles = [(math.pi + h) / 2, (math.pi - h) / 2]
    else:
        angles = [2 * math.asin(math.sqrt(min(max(hypothesis.null, 0), 1))) + h]
    if not all(0 <= angle <= math.pi for angle in angles):
        raise BaserateError(f"An effect of h = {abs(h):g} would take a share past 0 or 1.")

    def draw(rng: np.random.Generator, n: int) -> tuple[Any, Any]:
        groups = [(rng.random(n) < math.sin(angle / 2) ** 2).astype(float) for angle in angles]
        return groups[0], groups[1] if hypothesis.versus else None

    return draw
