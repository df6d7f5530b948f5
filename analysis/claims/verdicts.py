"""Carries out each test, and says what its result amounts to."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from baserate.analysis.claims.hypotheses import Hypothesis
from baserate.analysis.claims.margins import margin_of
from baserate.analysis.claims.measures import Scores
from baserate.analysis.claims.scales import SCALES
from baserate.analysis.stats import estimates, paired
from baserate.analysis.stats.estimates import Estimate
from baserate.stimuli.analysis_plan import Plan

CANNOT = "cannot be estimated"
NO_VERDICT = "no verdict"  # for answers that are no better than guessing


def samples(hypothesis: Hypothesis, scores: Scores) -> tuple[pd.Series, pd.Series]:
    """The scores that a test is about, and those that they are set against, if any."""
    own = hypothesis.measure, hypothesis.item
    other = (
        (*hypothesis.correlate, hypothesis.condition)
        if hypothesis.correlate
        else (*own, hypothesis.versus)
    )
    nobody = pd.Series(dtype=float)
    return scores.get((*own, hypothesis.condition), nobody), scores.get(other, nobody)


def is_paired(hypothesis: Hypothesis, first: pd.Series, second: pd.Series) -> bool:
    """Whether a test is made on the people who have both scores.

    Where a few people are in both conditions and more are in each alone, a contrast is between the
    latter, so that it never rests on the few.
    """
    both = int(first.index.isin(second.index).sum())
    alone = min(len(first), len(second)) - both
    return bool(hypothesis.correlate) or both >= max(alone, 1)


def tested_samples(hypothesis: Hypothesis, scores: Scores) -> tuple[pd.Series, pd.Series]:
    """The scores that the test can use: complete pairs in one order, or else separate groups."""
    first, second = samples(hypothesis, scores)
    both = first.index.intersection(second.index)
    if is_paired(hypothesis, first, second):
        return first.loc[both], second.loc[both]
    return (first.drop(both), second.drop(both)) if len(both) else (first, second)


def estimate(hypothesis: Hypothesis, scores: Scores, plan: Plan) -> Estimate:
    """Carry out one test, over participants."""
    everyone = samples(hypothesis, scores)
    same_people = is_paired(hypothesis, *everyone)
    first, second = tested_samples(hypothesis, scores)
    rival = second.to_numpy() if same_people or hypothesis.versus else None
    found = carry_out(hypothesis, first.to_numpy(), rival, plan, same_people=same_people)
    people = {*everyone[0].index, *everyone[1].index}
    left_out = people - {*first.index, *second.index}
    return replace(found, paired=same_people, n_left_out=len(left_out))


def carry_out(
    hypothesis: Hypothesis,
    first: np.ndarray,
    second: np.ndarray | None,
    plan: Plan,
    *,
    same_people: bool = False,
    effects: bool = True,
) -> Estimate:
    """Test one group's scores against the null, or two sets of scores against each other."""
    scale, null, alpha = SCALES[hypothesis.measure], hypothesis.null, plan.alpha
    if hypothesis.correlate and second is not None:
        return estimates.correlation(first, second, alpha=alpha)
    groups = [group for group in (first, second) if group is not None]
    if same_people:
        complete = ~np.isnan(groups).any(axis=0)
        groups = [group[complete] for group in groups]
    else:
        groups = [group[~np.isnan(group)] for group in groups]

    if all(map(scale.is_headcount, groups)):
        (k1, n1), *rival = ((int(group.sum()), len(group)) for group in groups)
        if not rival:
            return estimates.proportion(k1, n1, null, alpha=alpha)
        if same_people:
            gained, lost = (int((groups[0] - groups[1] == change).sum()) for change in (1, -1))
            return paired.mcnemar(gained, lost, n1, null, alpha=alpha)
        return estimates.two_proportions(k1, n1, *rival[0], null, alpha=alpha)

    bounds = scale.bounds
    if hypothesis.bounds:
        # A problem's rates can differ between people, so a score may lie beyond its listed key's.
        reach = np.concatenate([hypothesis.bounds, *groups])
        bounds = float(reach.min()), float(reach.max())
    options: dict[str, Any] = {"alpha": alpha, "bf_scale": plan.bf_scale, "effects": effects}
    if second is None:
        return estimates.one_sample(groups[0], null, bounds, **options)
    compare = paired.paired_means if same_people else estimates.two_sample
    return compare(groups[0], groups[1], null, bounds, **options)


def sides(significant: Any, low: Any, high: Any, null: Any) -> tuple[Any, Any]:
    """Which results lie clearly above the null, and which clearly below."""
    return significant & (low > null), significant & (high < null)


def run_tests(hypotheses: Sequence[Hypothesis], scores: Scores, plan: Plan) -> pd.DataFrame:
    """One row for each test."""
    rows = []
    for hypothesis in hypotheses:
        claim = hypothesis.claim
        correlate, correlate_item = hypothesis.correlate or ("", "")
        first, second = tested_samples(hypothesis, scores)
        margin = margin_of(hypothesis, plan, (first.mean() + second.mean()) / 2)
        rows.append(
            {
                "family": hypothesis.family,
                "planned": claim is not None,
                "claim": claim.says if claim else "",
                **{
                    key: getattr(hypothesis, key)
                    for key in ("measure", "item", "condition", "versus")
                },
                "correlate": correlate,
                "correlate_item": correlate_item,
                **asdict(estimate(hypothesis, scores, plan)),
                "null": hypothesis.null,
                "margin": (margin.high - margin.low) / 2,
                "margin_low": margin.low,
                "margin_high": margin.high,
                "margin_odds": margin.odds_factor,
                "direction": claim.direction if claim else "",
                "prediction": bool(claim and claim.prediction),
                "published": claim.published if claim else None,
                "source": claim.source if claim else "",
                "caveat": "",
            }
        )
    if not rows:
        return pd.DataFrame()
    return _judge(pd.DataFrame(rows).astype({"published": float}), plan.alpha)


def _judge(tests: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Add Holm's adjustment, where each estimate lies, and each claim's verdict."""
    adjusted = tests.groupby("family")["p"].transform(lambda p: estimates.holm(p.to_numpy()))
    tests.insert(
        tests.columns.get_loc("p") + 1, "p_adjusted", tests["p"].where(tests["planned"], adjusted)
    )
    null, low, high = (tests[key] for key in ("null", "ci_low", "ci_high"))
    significant = tests["p_adjusted"] < alpha
    # With a precise enough estimate, a difference can be significant and yet too small to matter.
    tests["within_margin"] = (low > tests["margin_low"]) & (high < tests["margin_high"])
    tests["result"] = np.select(
        [
            tests["p"].isna(),
            *sides(significant, low, high, null),
            tests["within_margin"],
        ],
        [CANNOT, "above", "below", "equivalent"],
        "undecided",
    )
    tests["verdict"] = np.select(
        [
            ~tests["planned"],
            tests["result"] == CANNOT,
            tests["result"] == tests["direction"],
            tests["result"] == "undecided",
        ],
        ["", CANNOT, "replicated", "inconclusive"],
        "not replicated",
    )
    supported = tests["verdict"].str.replace("replicated", "supported")
    tests["verdict"] = tests["verdict"].mask(tests["prediction"], supported)
    agrees = tests["published"].between(low, high).astype("boolean")
    tests["size_agrees"] = agrees.mask(tests["published"].isna() | low.isna())
    return tests
