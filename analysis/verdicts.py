"""Carries out each test, and says what its result amounts to."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from baserate.analysis import inference
from baserate.analysis.hypotheses import Hypothesis
from baserate.analysis.inference import Estimate
from baserate.analysis.measures import Scores
from baserate.analysis.scales import SCALES
from baserate.stimuli.plan import Plan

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


def estimate(hypothesis: Hypothesis, scores: Scores, plan: Plan) -> Estimate:
    """Carry out one test, over participants."""
    first, second = samples(hypothesis, scores)
    both = first.index.intersection(second.index)
    if same_people := bool(hypothesis.correlate or len(both)):
        first, second = first[both], second[both]
    rival = second.to_numpy() if same_people or hypothesis.versus else None
    return carry_out(hypothesis, first.to_numpy(), rival, plan, same_people=same_people)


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
    t_test: dict[str, Any] = {"alpha": alpha, "bf_scale": plan.bf_scale, "effects": effects}
    if same_people and second is not None:
        if hypothesis.correlate:
            return inference.correlation(first, second, alpha=alpha)
        paired = inference.one_sample(first - second, null, **t_test)
        return replace(paired, test=paired.test.replace("one-sample", "paired"))
    groups = [group[~np.isnan(group)] for group in (first, second) if group is not None]
    counted = all(map(scale.is_headcount, groups))
    counts = [number for group in groups for number in (int(group.sum()), len(group))]
    if second is None:
        if counted:
            return inference.proportion(counts[0], counts[1], null, alpha=alpha)
        return inference.one_sample(first, null, scale.bounds, **t_test)
    if counted and null == 0:
        return inference.two_proportions(*counts, alpha=alpha)
    # Moving one group by the null makes it a test against no difference.
    moved = inference.two_sample(first - null, second, **t_test)
    return replace(
        moved,
        estimate=moved.estimate + null,
        ci_low=moved.ci_low + null,
        ci_high=moved.ci_high + null,
        null=null,
    )


def sides(significant: Any, low: Any, high: Any, null: Any) -> tuple[Any, Any]:
    """Which results lie clearly above the null, and which clearly below."""
    return significant & (low > null), significant & (high < null)


def run_tests(hypotheses: Sequence[Hypothesis], scores: Scores, plan: Plan) -> pd.DataFrame:
    """One row for each test."""
    rows = []
    for hypothesis in hypotheses:
        claim = hypothesis.claim
        correlate, correlate_item = hypothesis.correlate or ("", "")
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
                "margin": (claim and claim.margin) or plan.equivalence,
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
    adjusted = tests.groupby("family")["p"].transform(lambda p: inference.holm(p.to_numpy()))
    tests.insert(
        tests.columns.get_loc("p") + 1, "p_adjusted", tests["p"].where(tests["planned"], adjusted)
    )
    null, margin, low, high = (tests[key] for key in ("null", "margin", "ci_low", "ci_high"))
    significant = tests["p_adjusted"] < alpha
    # With a precise enough estimate, a difference can be significant and yet too small to matter.
    tests["within_margin"] = (low > null - margin) & (high < null + margin)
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
