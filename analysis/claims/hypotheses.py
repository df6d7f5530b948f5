"""Which tests are made: those that a study planned, and those that its data invite."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import logit

from baserate.analysis.claims.measures import Scores
from baserate.analysis.claims.scales import SCALES
from baserate.stimuli.analysis_plan import EVERY_ITEM, Claim, Measure

# Lapses alone would reject a posterior that is nearer than this to 0 or 1.
NEAR_CERTAIN = 0.05
# More conditions than this are compared with the first, not with each other.
MAX_ALL_PAIRS = 8
_WEIGHTS: tuple[Measure, ...] = ("prior_weight", "likelihood_weight", "prior_minus_likelihood")
_CONTRASTED: tuple[Measure, ...] = (
    *("correct", "error", "prior_weight", "likelihood_weight", "blocks_to_criterion"),
)


@dataclass(frozen=True)
class Hypothesis:
    measure: Measure
    item: str
    condition: str
    null: float
    family: str  # unplanned tests are adjusted within their family
    versus: str = ""  # the condition that is subtracted
    correlate: tuple[Measure, str] | None = None
    claim: Claim | None = None
    bounds: tuple[float, float] | None = None  # where the problems narrow those of the scale

    @property
    def question(self) -> object:
        """Equal for two hypotheses that ask the same, whichever way round."""
        measures = frozenset([(self.measure, self.item), self.correlate])
        return measures, frozenset([self.condition, self.versus]), round(abs(self.null), 2)


def hypotheses(
    claims: Sequence[Claim],
    conditions: Sequence[str],
    scores: Scores,
    probes: pd.DataFrame,
    problems: pd.DataFrame,
) -> list[Hypothesis]:
    """Planned ones come first, and are not repeated among the rest."""
    first = [within_reach(hypothesis, problems) for hypothesis in planned(claims, conditions)]
    asked = {hypothesis.question for hypothesis in first}
    deciding = set(probes["probe"][probes["base_rate_decides"]]) if len(probes) else set()
    rest = [
        *_on_probes(probes),
        *_on_weights(scores),
        *_on_priors(problems),
        *_contrasts(scores, deciding),
        *_correlations(scores, deciding),
    ]
    return first + [hypothesis for hypothesis in rest if hypothesis.question not in asked]


def planned(claims: Sequence[Claim], conditions: Sequence[str]) -> list[Hypothesis]:
    found = []
    for claim in claims:
        usual = 0 if claim.versus or claim.correlate else SCALES[claim.measure].null
        null = usual if claim.null is None else claim.null
        correlate = claim.correlate and (claim.correlate, claim.correlate_item)
        found += [
            Hypothesis(
                claim.measure,
                claim.item,
                name,
                null,
                "planned",
                claim.versus or "",
                correlate,
                claim,
            )
            for name in ([claim.condition] if claim.condition else conditions)
        ]
    return found


def within_reach(hypothesis: Hypothesis, problems: pd.DataFrame) -> Hypothesis:
    """No answer is under 0, so with a key of 2% the floor of a deviation from Bayes is -.02."""
    if hypothesis.measure != "bias" or problems.empty:
        return hypothesis
    asked = problems[problems["condition"].isin([hypothesis.condition, hypothesis.versus])]
    if hypothesis.item != EVERY_ITEM:
        asked = asked[asked["problem"] == hypothesis.item]
    keys = asked["bayes"].dropna()
    return replace(hypothesis, bounds=(-keys.max(), 1 - keys.min())) if len(keys) else hypothesis


def _on_probes(probes: pd.DataFrame) -> Iterator[Hypothesis]:
    for probe in probes.itertuples():
        if probe.rare:
            yield Hypothesis("rare_share", probe.probe, probe.condition, 0.5, "direction")
            if NEAR_CERTAIN <= probe.bayes <= 1 - NEAR_CERTAIN and not np.isclose(probe.bayes, 0.5):
                yield Hypothesis(
                    "rare_share", probe.probe, probe.condition, probe.bayes, "matching"
                )


def _on_weights(scores: Scores) -> Iterator[Hypothesis]:
    for measure, item, condition in scores:
        if measure in _WEIGHTS:
            yield Hypothesis(measure, item, condition, SCALES[measure].null, "weights")


def prior_shifts(problems: pd.DataFrame) -> Iterator[tuple[str, str, float]]:
    """Two conditions that give the same keyless problems different priors, the higher first.

    Whatever a description is worth, Bayes moves its log odds by the difference of the priors'.
    """
    if problems.empty or problems["bayes"].notna().any():
        return
    priors = problems.pivot(index="problem", columns="condition", values="prior")
    for first, second in combinations(priors.columns[:MAX_ALL_PAIRS], 2):
        shift = (logit(priors[first]) - logit(priors[second])).to_numpy()
        if np.isfinite(shift).all() and np.allclose(shift, shift[0]) and shift[0]:
            yield (first, second, shift[0]) if shift[0] > 0 else (second, first, -shift[0])


def _on_priors(problems: pd.DataFrame) -> Iterator[Hypothesis]:
    for higher, lower, shift in prior_shifts(problems):
        for null in (shift, 0):
            yield Hypothesis("log_odds", EVERY_ITEM, higher, null, "contrasts", lower)


def _contrasts(scores: Scores, deciding: set[str]) -> Iterator[Hypothesis]:
    compared: dict[tuple[Measure, str], list[str]] = {}
    for (measure, item, condition), values in scores.items():
        overall = measure in _CONTRASTED and item == EVERY_ITEM and len(values)
        if overall or (measure == "rare_share" and item in deciding):
            compared.setdefault((measure, item), []).append(condition)
    for (measure, item), conditions in compared.items():
        for first, second in combinations(conditions, 2):
            if len(conditions) <= MAX_ALL_PAIRS or first == conditions[0]:
                yield Hypothesis(measure, item, second, 0, "contrasts", first)


def _correlations(scores: Scores, deciding: set[str]) -> Iterator[Hypothesis]:
    """Transfer against the speed of learning, and against the same people's word problems."""
    for measure, probe, condition in scores:
        if measure != "rare_share" or probe not in deciding:
            continue

        def scored(other: Measure, condition: str = condition) -> bool:
            return len(scores.get((other, EVERY_ITEM, condition), ())) > 0

        speed: Measure = (
            "blocks_to_criterion" if scored("blocks_to_criterion") else "training_accuracy"
        )
        others: tuple[Measure, ...] = (speed, "error")
        for other in filter(scored, others):
            yield Hypothesis(measure, probe, condition, 0, "correlations", "", (other, EVERY_ITEM))
