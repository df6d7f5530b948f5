"""Whether answers show base-rate neglect that guessing, lapses and caution cannot explain.

Those three all pull answers from Bayes' towards 50, and so lower the weight on the base rate. But
they lower the weight on the evidence too, and never carry an answer beyond 50. So neglect is
shown by one of these signs, each tested over people:

- The weight on the prior is under 1, and further under the likelihood's than caution would put it.
- More answers than chance would give are exactly those of a strategy that uses no base rate.
- Answers overshoot: they lie further to the evidence's side than both 50 and Bayes' answer. This
  is used only if the two weights cannot be estimated.
- Where problems have no key, the base rate moves answers under half as far as Bayes moves them.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from baserate.analysis.claims.hypotheses import Hypothesis, prior_shifts
from baserate.analysis.claims.measures import Scores
from baserate.analysis.claims.verdicts import estimate
from baserate.analysis.dataset import RATES
from baserate.analysis.stats.arrays import Floats
from baserate.analysis.stats.estimates import Estimate
from baserate.analysis.stats.means import one_sample
from baserate.analysis.stats.proportions import binomial_tail
from baserate.analysis.word_problems.guessing import answers_beat_guessing, hits_and_chances
from baserate.analysis.word_problems.strategies import NEGLECTING, STRATEGIES, matches, predictions
from baserate.analysis.word_problems.weights import DIFFERENCE, difference_from_caution, is_multiple
from baserate.stimuli.analysis_plan import EVERY_ITEM, Measure, Plan

GUESSING, NEGLECT, NOT_SHOWN = "guessing", "neglect", "not shown"
SIGNS = ["p_weights", "p_base_rate_free", "p_overshoot", "p_shift"]
# Guesses cluster near 50, so an answer counts as an exact one only from odds of 2 to 1.
CLEARLY_PAST_HALF = 1 / 6
ROUNDING = 0.05  # the most that rounding to tens moves an answer
# Under this weight on the likelihood, people ignore the whole problem and not just its base rate.
LEAST_EVIDENCE_WEIGHT = 0.1
_BASE_RATE_FREE = np.isin(list(STRATEGIES), NEGLECTING)
_EQUAL_PRIORS = list(STRATEGIES).index("equal priors")


def assess_neglect(
    answers: pd.DataFrame, problems: pd.DataFrame, scores: Scores, plan: Plan
) -> pd.DataFrame:
    """One row for each condition with readable answers: its signs of neglect, and the conclusion.

    The p values are one-sided. Bonferroni's correction keeps the chance of any false sign at half
    of alpha, which is that of a directional claim.
    """
    shifts = dict(_shifts(problems, scores, plan))
    rows = []
    for condition, own in answers[answers["estimate"].notna()].groupby("condition", sort=False):
        keyed = own[own["bayes"].notna()]
        row = {"condition": condition, "participants": own["participant"].nunique(), "n": len(own)}
        row |= dict.fromkeys(SIGNS, math.nan) | {"p_shift": shifts.get(condition, math.nan)}
        row |= _base_rate_free(keyed)
        if len(difference := _scores(scores, DIFFERENCE, condition)):
            below_bayes = one_sample(_scores(scores, "prior_weight", condition), 1, effects=False)
            cautious = min(difference_from_caution(keyed, plan.clip), 0)
            below_evidence = one_sample(difference, cautious, effects=False)
            row["p_weights"] = max(_p_below(below_bayes), _p_below(below_evidence))
        else:
            row["p_overshoot"] = _overshoot(keyed)
        signs = [row[sign] for sign in SIGNS if not math.isnan(row[sign])]
        row["level"] = plan.alpha / 2 / max(len(signs), 1)
        weight = _scores(scores, "likelihood_weight", condition).mean()
        shown = min(signs, default=1) < row["level"] and _uses_evidence(own, weight, plan.alpha)
        conclusion = NEGLECT if shown else NOT_SHOWN
        thought = answers_beat_guessing(own, plan.alpha, row["p_base_rate_free"])
        rows.append(row | {"conclusion": conclusion if thought else GUESSING})
    return pd.DataFrame(rows)


def _uses_evidence(answers: pd.DataFrame, likelihood_weight: float, alpha: float) -> bool:
    keyed = answers[answers["bayes"].notna()]
    if keyed.empty:
        return _problems_differ(answers, alpha)
    if not likelihood_weight < LEAST_EVIDENCE_WEIGHT:
        return True
    # People who give the hit rate have no such weight where only the false-alarm rate varies.
    predicted = predictions(*keyed[RATES].to_numpy().T)[:, _BASE_RATE_FREE]
    return bool(matches(keyed[["estimate"]].to_numpy(), predicted).mean(axis=0).max() > 0.5)


def _scores(scores: Scores, measure: Measure, condition: str) -> pd.Series:
    return scores.get((measure, EVERY_ITEM, condition), pd.Series(dtype=float))


def _problems_differ(answers: pd.DataFrame, alpha: float) -> bool:
    """The F test of whether answers depend on the problem. A single problem cannot fail it."""
    problems, estimate = answers["problem"].nunique(), answers["estimate"]
    if problems == 1 or problems == len(answers):
        return True
    means = estimate.groupby(answers["problem"]).transform("mean")
    between = ((means - estimate.mean()) ** 2).sum() / (problems - 1)
    within = ((estimate - means) ** 2).sum() / (len(answers) - problems)
    ratio = between / max(within, 1e-12)
    return bool(special.fdtrc(problems - 1, len(answers) - problems, ratio) < alpha)


def _p_below(found: Estimate) -> float:
    """The one-sided p for lying under the null. People who all agree get the sign test's."""
    if not found.estimate < found.null - 1e-9:
        return 1.0
    if math.isnan(found.p):
        return 0.5**found.n if found.uniform else 1.0
    return found.p / 2


def _evidence_side(predicted: Floats) -> Floats:
    """1 or -1 for the side of 50 that the evidence favours, if the base rate outweighs it; or 0."""
    key, evidence = (np.sign((predicted[:, k] - 0.5).round(9)) for k in (0, _EQUAL_PRIORS))
    return np.where(key * evidence < 0, evidence, 0)


def _only_base_rate_free(answer: Floats, predicted: Floats) -> NDArray[np.bool_]:
    """Whether an answer is that of a strategy that uses no base rate, and of no other."""
    matched = matches(answer[:, None], predicted)
    other = matched[:, ~_BASE_RATE_FREE].any(axis=1) | matches(answer, 0.5)
    other |= matches(predicted[:, _EQUAL_PRIORS], predicted[:, 0])  # the base rate changes nothing
    for step in (0.1, 0.05):  # Bayes' answer, rounded
        other |= is_multiple(answer, step) & (np.abs(answer - predicted[:, 0]) <= step / 2)
    return np.asarray(matched[:, _BASE_RATE_FREE].any(axis=1) & ~other)


def _clearly_base_rate_free(answer: Floats, predicted: Floats) -> NDArray[np.bool_]:
    past_half = _evidence_side(predicted) * (answer - 0.5) >= CLEARLY_PAST_HALF
    return past_half & _only_base_rate_free(answer, predicted)


def _base_rate_free(keyed: pd.DataFrame) -> dict[str, Any]:
    """Each person's share of exact answers that use no base rate, against chance."""
    if keyed.empty:
        return {"base_rate_free": math.nan, "chance": math.nan}
    predicted = predictions(*keyed[RATES].to_numpy().T)
    if (conflict := _evidence_side(predicted) != 0).any():
        keyed = keyed[conflict]
        hits, chances = hits_and_chances(keyed, _clearly_base_rate_free)
    else:  # noisy Bayesians could cluster on such an answer, so only a majority will do
        hits = _only_base_rate_free(keyed["estimate"].to_numpy(), predicted).astype(float)
        chances = np.full(len(hits), 0.5)
    people = pd.DataFrame({"hits": hits, "chance": chances}).groupby(keyed["participant"].values)
    share, chance = people.mean().mean()
    p = binomial_tail(share * people.ngroups, people.ngroups, chance)
    return {"base_rate_free": share, "chance": chance, "p_base_rate_free": p}


def _overshoot(keyed: pd.DataFrame) -> float:
    """Tests whether answers go further to the evidence's side than both 50 and the key.

    Only problems count on which someone who ignores the base rate would clearly do so.
    """
    predicted = predictions(*keyed[RATES].to_numpy().T) - 0.5
    side = np.sign(predicted[:, _EQUAL_PRIORS].round(9))
    limit = np.maximum(side * predicted[:, 0] + ROUNDING, 0)
    telling = side * predicted[:, _EQUAL_PRIORS] > limit
    if not telling.any():
        return math.nan
    shortfall = (limit - side * (keyed["estimate"] - 0.5))[telling]
    return _p_below(one_sample(shortfall.groupby(keyed["participant"]).mean(), 0, effects=False))


def _shifts(problems: pd.DataFrame, scores: Scores, plan: Plan) -> Iterator[tuple[str, float]]:
    """For each condition that has a partner with other priors, the least favourable p."""
    found: dict[str, list[float]] = {}
    for higher, lower, shift in prior_shifts(problems):
        half = Hypothesis("log_odds", EVERY_ITEM, higher, shift / 2, "", lower)
        moved = estimate(half, scores, plan)
        # Answers that move far the wrong way do use the base rate, as on a reversed scale.
        p = 1.0 if moved.ci_high < -shift / 2 else _p_below(moved)
        for condition in (higher, lower):
            found.setdefault(condition, []).append(p)
    return ((condition, max(p_values)) for condition, p_values in found.items())


def needs_neglect(test: Any, answers: pd.DataFrame) -> bool:
    """Whether a claim describes base-rate neglect, in a way that guessers would bear out too.

    That is so if it holds of someone who ignores the base rate, and of someone who always says 50,
    but not of a Bayesian. Claims about accuracy say nothing of why answers are wrong.
    """
    measure, null, way = test.measure, test.null, 1 if test.direction == "above" else -1
    if test.correlate:
        return False
    if test.versus:  # a shift of the prior, against the one that Bayes makes
        return bool(measure == "log_odds" and way * null < 0 and answers["bayes"].isna().all())
    if measure in ("prior_weight", DIFFERENCE):
        return way < 0
    if measure == "neglect":
        return way > 0
    if measure not in ("estimate", "bias", "log_odds"):
        return False
    own = answers[(answers["condition"] == test.condition) & answers["bayes"].notna()]
    own = own if test.item == EVERY_ITEM else own[own["problem"] == test.item]
    if own.empty:
        return False
    predicted = predictions(*own[RATES].to_numpy().T)
    key = predicted[:, 0]

    def holds(answer: Floats) -> bool:
        values = {
            "estimate": answer,
            "bias": answer - key,
            "log_odds": special.logit(np.clip(answer, 1e-6, 1 - 1e-6)),
        }
        return bool(way * (values[measure].mean() - null) > 1e-9)

    return holds(predicted[:, _EQUAL_PRIORS]) and holds(np.full(len(key), 0.5)) and not holds(key)
