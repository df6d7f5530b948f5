"""Other labs' data give the results that were computed apart from the project."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from made_up import said
from scipy import special, stats

import baserate


@pytest.fixture(scope="module")
def stengard(shared):
    return baserate.analyze(shared / "data/stengard-2022-part.csv", unit="proportion")


@pytest.fixture(scope="module", params=["dome-wills-2025", None])
def dome(shared, request):
    return baserate.analyze(shared / "data/dome-wills-2025.csv", study=request.param)


def test_micallef(shared):
    results = baserate.analyze(shared / "data/micallef-2012.csv", unit="proportion")
    assert (results.problems.n.sum(), results.problems.n_correct.sum()) == (480, 50)
    assert list(results.problems.bayes) == pytest.approx([0.07767] * len(results.problems), 1e-4)
    curve = results.tolerance.groupby("tolerance").n_correct.sum()
    assert list(curve[[0.01, 0.5, 1, 5]]) == [17, 38, 50, 153]
    [pooled] = results.problems_pooled.itertuples()
    assert pooled.median == pytest.approx(0.0741, abs=5e-5)
    assert (pooled.commonest, pooled.n_commonest) == (0.01, 107)
    assert "50 of 480" in said(results)
    assert "weights" not in results


def test_stengard_accuracy(stengard):
    counts = stengard.problems.groupby("condition")[["n_correct", "n"]].sum()
    assert counts.T.to_dict("list") == {"frequency": [144, 450], "probability": [41, 405]}
    assert stengard.tolerance.set_index(["condition", "tolerance"]).n_correct["frequency", 1] == 145


def test_stengard_weights(stengard):
    weights = stengard.weights.query("term in ['prior', 'likelihood']")
    assert list(weights.estimate) == pytest.approx([0.5157, 0.4373, 0.3459, 0.2399], abs=5e-5)
    people = stengard.person_weights.set_index("participant")[["prior", "likelihood"]]
    assert list(people.loc["f10"]) == pytest.approx([1.014, 1.027], abs=5e-4)
    assert list(people.loc["f7"]) == pytest.approx([-0.101, 0.219], abs=1e-3)
    assert said(stengard).count("The evidence was underweighted too.") == 2


def test_stengard_intervals_are_over_people(shared, stengard):
    rows = pd.read_csv(shared / "data/stengard-2022-part.csv").query("condition == 'frequency'")

    def prior_weight(own):
        x = np.column_stack([special.logit(own.prior), np.log(own.hit_rate / own.false_alarm_rate)])
        y = special.logit(own.answer.clip(0.001, 0.999).to_numpy())
        return sm.OLS(y, sm.add_constant(x)).fit().params[1]

    expected = stats.ttest_1samp([prior_weight(own) for _, own in rows.groupby("participant")], 1)
    row = stengard.weights.set_index(["condition", "term"]).loc["frequency", "prior"]
    assert (row.ci_low, row.ci_high) == pytest.approx(tuple(expected.confidence_interval()))
    assert row.n_at_bound == rows.answer.isin([0, 1]).sum()


def test_dome_wills(dome):
    assert dome.participants.included.sum() == len(dome.participants) == 354
    rare = dome.transfer.query("choice == 'R'").set_index("probe")
    expected = {"PC+PR": 0.7252, "I": 0.2436, "PC": 0.1336, "PR": 0.8925}
    assert dict(rare.observed[list(expected)]) == pytest.approx(expected, abs=5e-5)
    conflict = rare.loc["PC+PR"]
    assert (conflict.ci_low, conflict.ci_high) == pytest.approx((0.6963, 0.7542), abs=5e-5)
    assert conflict.bayes == pytest.approx(0.25)
    assert rare.timeouts.sum() == 199
    assert "followed the base rate on the shared symptom alone" in said(dome)
    assert "went against the base rate on conflicting symptoms" in said(dome)


def test_dome_wills_learners(shared, study_file):
    strict = study_file("dome-wills-2025", ('["incomplete"]', '["incomplete", "non-learner"]'))
    results = baserate.analyze(shared / "data/dome-wills-2025.csv", study=strict)
    assert results.learners.learned.sum() == results.participants.included.sum() == 217
    assert results.probes.set_index("probe").rare_share["PC+PR"] == pytest.approx(0.783, abs=5e-4)


def test_dome_wills_learning_does_not_fall_as_the_best_leave(shared):
    results = baserate.analyze(shared / "data/dome-wills-2025.csv", study="dome-wills-2025")
    rare = results.learning.query("diseases == 'rare' and block >= 3")
    assert list(rare.accuracy) == pytest.approx([0.81, 0.82, 0.86], abs=0.005)
