"""On cohorts whose truth is known, 95% intervals hold it about 95% of the time."""

import numpy as np
import pandas as pd
import pytest
from cohorts import GRID, reasoners, weighted
from made_up import block
from scipy import stats

from baserate.analysis.claims.hypotheses import Hypothesis
from baserate.analysis.claims.verdicts import estimate_from_arrays
from baserate.analysis.diagnosis.structure import find_structure
from baserate.analysis.diagnosis.transfer import analyse_transfer
from baserate.analysis.word_problems.summaries import share_of_people
from baserate.analysis.word_problems.weights import fit_weights
from baserate.stimuli.analysis_plan import Plan

PEOPLE = 30
TRAINING = pd.DataFrame(block(), columns=["symptoms", "disease"]).assign(phase="training")
STRUCTURE = find_structure(TRAINING, None, "cohort")


def weights(rng, mean, people=PEOPLE, kept=1.0):
    own = rng.normal(mean, 0.3, people).repeat(len(GRID))
    rows = reasoners(weighted(own, 0.6), people, rng, noise=0.5)
    rows = rows[rng.random(len(rows)) < kept]
    return fit_weights(rows.rename(columns={"answer": "estimate"}), 0.05)


def prior_weight(rng, kept=1.0):
    row = weights(rng, 0.4, kept=kept)[0].iloc[1]
    return row.ci_low, 0.4, row.ci_high


def prior_weight_with_own_problems(rng):
    return prior_weight(rng, kept=0.15)


def share_with_one_answer_each(rng):
    _, low, high = share_of_people(np.arange(PEOPLE), (rng.random(PEOPLE) < 0.2) * 1.0, 0.05)
    return low, 0.2, high


def share_with_many_answers_each(rng):
    """Most people are nearly always wrong and a few nearly always right, as in real data."""
    people = np.arange(PEOPLE).repeat(45)
    right = rng.random(len(people)) < rng.beta(0.2, 0.6, PEOPLE)[people]
    _, low, high = share_of_people(people, right * 1.0, 0.05)
    return low, 0.25, high


def rare_share(rng):
    rare = rng.random(PEOPLE * 12) < rng.beta(2.1, 0.9, PEOPLE).repeat(12)
    trials = pd.DataFrame(
        {"participant": np.arange(PEOPLE).repeat(12), "response": np.where(rare, "R1", "C1")}
    ).assign(symptoms="PC1+PR1", phase="transfer", disease="", rt=1.0)
    row = analyse_transfer(trials, STRUCTURE, 0.05).probes.iloc[0]
    return row.ci_low, 0.7, row.ci_high


def contrast_of_shares(rng):
    groups = [(rng.random(PEOPLE) < share) * 1.0 for share in (0.46, 0.16)]
    found = estimate_from_arrays(
        Hypothesis("correct", "all", "a", 0, "contrasts", "b"), *groups, Plan()
    )
    return found.ci_low, 0.3, found.ci_high


def contrast_of_rare_shares(rng):
    groups = [rng.binomial(12, rng.beta(a, 3 - a, n)) / 12 for a, n in [(2.1, 15), (1.2, 45)]]
    found = estimate_from_arrays(
        Hypothesis("rare_share", "all", "a", 0, "contrasts", "b"), *groups, Plan()
    )
    return found.ci_low, 0.3, found.ci_high


def contrast_of_weights(rng):
    groups = [weights(rng, mean)[1]["prior_jackknife"].to_numpy() for mean in (0.6, 0.4)]
    found = estimate_from_arrays(
        Hypothesis("prior_weight", "all", "a", 0, "contrasts", "b"), *groups, Plan()
    )
    return found.ci_low, 0.2, found.ci_high


INTERVALS = [
    *(prior_weight, prior_weight_with_own_problems, share_with_one_answer_each),
    *(share_with_many_answers_each, rare_share),
    *(contrast_of_shares, contrast_of_rare_shares, contrast_of_weights),
]


def covered(interval, cohorts, seed=1978):
    rng = np.random.default_rng(seed)
    return sum(low <= truth <= high for low, truth, high in map(interval, [rng] * cohorts))


@pytest.mark.parametrize("interval", INTERVALS)
def test_an_interval_holds_the_truth(interval):
    fewest, most = stats.binom.interval(0.995, 150, 0.95)
    assert most < 150  # so that an interval that is far too wide fails too
    assert fewest <= covered(interval, 150) <= most
