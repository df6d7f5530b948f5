"""With no effect, and people who differ, the test of direction rejects about 5% of the time."""

import numpy as np
import pandas as pd
from made_up import block
from scipy import special, stats

from baserate.analysis.claims import hypotheses, measures, verdicts
from baserate.analysis.diagnosis.structure import find_structure
from baserate.analysis.diagnosis.transfer import analyse_transfer
from baserate.stimuli.analysis_plan import Plan

PEOPLE, TRIALS, SPREAD = 30, 12, 1.2


def null_p_values(data_sets, seed=1988):
    """For each data set, our p and that of a binomial test on the pooled trials."""
    rng = np.random.default_rng(seed)
    training = pd.DataFrame(block(), columns=["symptoms", "disease"]).assign(phase="training")
    structure = find_structure(training, None, "null")
    people = np.repeat([f"p{number}" for number in range(PEOPLE)], TRIALS)
    trials = pd.DataFrame({"participant": people, "symptoms": "PC1+PR1"})
    trials = trials.assign(phase="transfer", disease="", rt=1.0)
    for _ in range(data_sets):
        lean = special.expit(rng.normal(0, SPREAD, PEOPLE)).repeat(TRIALS)
        rare = rng.random(len(lean)) < lean
        found = analyse_transfer(
            trials.assign(response=np.where(rare, "R1", "C1")), structure, 0.05
        )
        scores = measures.share_scores(found.shares.assign(condition="all"))
        probes = found.probes.assign(condition="all")
        tests = hypotheses.hypotheses([], ["all"], scores, probes, pd.DataFrame())
        [direction] = [test for test in tests if test.family == "direction"]
        pooled = stats.binomtest(int(rare.sum()), len(rare))
        yield verdicts.estimate(direction, scores, Plan()).p, pooled.pvalue


def test_null_data_are_rejected_at_the_nominal_rate():
    ours, pooled = (np.array(list(null_p_values(300))) < 0.05).mean(axis=0)
    assert 0.025 <= ours <= 0.08
    assert pooled > 0.18  # so these data would catch a test that took trials for people
