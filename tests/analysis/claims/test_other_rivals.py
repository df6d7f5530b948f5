"""Simulated cohorts whose answers look like base-rate neglect only on some designs."""

import numpy as np
import pytest
from cohorts import RULES, reasoners, weighted
from made_up import answers, said
from rival_cohorts import answers_to, cohort, guessed_diagnoses

import baserate
from baserate.stimuli.loading import load_study

bayes = RULES["Bayes"]
# As in a battery of well-known problems, the extreme posteriors come from extreme priors.
UNEVEN = np.array(
    [
        *((0.001, 0.9, 0.1), (0.01, 0.8, 0.096), (0.05, 0.7, 0.3)),
        *((0.15, 0.8, 0.2), (0.3, 0.95, 0.05), (0.5, 0.9, 0.02)),
    ]
)


def reversed_bayes(b, h, f):
    return 1 - bayes(b, h, f)


@pytest.mark.parametrize(
    ("rule", "conclusion"),
    [
        (lambda *rates: 0.1 + 0.8 * bayes(*rates), "not shown"),
        (lambda *rates: np.clip(bayes(*rates), 0.05, 0.95), "not shown"),
        (weighted(0.6, 1), "neglect"),
    ],
)
def test_caution_is_not_neglect_where_the_priors_are_extreme(rule, conclusion):
    table = reasoners(rule, 30, np.random.default_rng(1), noise=0.2, grid=UNEVEN)
    results = baserate.analyze(table)
    assert results.weights.set_index("term").ci_high["prior_minus_likelihood"] < -0.1
    assert list(results.neglect.conclusion) == [conclusion]


@pytest.mark.parametrize(
    "answer",
    [lambda b, h, f, rng: rng.beta(3, 2, len(b)).round(2), cohort(reversed_bayes, noise=0.3)],
    ids=["high guesses", "reversed scale"],
)
def test_sketches_show_no_neglect_in(answer):
    table = answers_to("lawyers-engineers", answer, 30, np.random.default_rng(1))
    results = baserate.analyze(table, study="lawyers-engineers")
    assert set(results.tests.query("planned").verdict) == {"inconclusive"}
    assert "less weight" not in said(results)


def test_negative_weights_are_not_called_lowered():
    table = reasoners(reversed_bayes, 10, np.random.default_rng(1), noise=0.3)
    findings = said(baserate.analyze(table))
    assert "scale had been reversed" in findings
    assert "lowered" not in findings and "underweighted" not in findings


def test_tossing_a_coin_between_0_and_100_is_guessing():
    """A hit rate of 100% makes half of these answers those of a strategy."""
    results = baserate.analyze(answers(["0", "100"] * 20), study="casscells")
    assert set(results.tests.query("planned").verdict) == {"no verdict"}
    assert "no better than guessing" in results.paragraphs["casscells"]


def test_learners_who_guess_at_transfer_did_not_ignore_the_base_rate():
    table = guessed_diagnoses("dome-wills-2025", 30, np.random.default_rng(1))
    table["response"] = table.response.mask(table.phase == "training", table.disease)
    results = baserate.analyze(table, study="dome-wills-2025")
    assert set(results.tests.query("planned").verdict) == {"no verdict"}
    assert "ignored the base rate" not in said(results)


@pytest.mark.parametrize("hit_rates", [(0.8, 0.8, 0.8), (0.95, 0.9, 0.8)])
def test_people_who_give_the_hit_rate_are_found_where_the_evidence_gets_no_weight(hit_rates):
    evidence = list(zip(hit_rates, (0.3, 0.1, 0.05), strict=True))
    grid = np.array([(prior, *rates) for prior in (0.01, 0.1, 0.3) for rates in evidence])
    table = reasoners(RULES["hit rate"], 20, np.random.default_rng(1), grid=grid)
    assert "People ignored the base rate" in said(baserate.analyze(table))


def test_a_cluster_on_the_hit_rate_is_no_guessing_even_if_the_mean_is_50():
    table = answers(["80", "20"] * 25, rates=(0.01, 0.8, 0.096))
    assert list(baserate.analyze(table, unit="percent").neglect.conclusion) == ["neglect"]


def test_with_an_even_prior_too_much_weight_is_not_explained_by_too_little():
    grid = np.array([(0.5, 0.7, 0.3), (0.5, 0.6, 0.4), (0.5, 0.3, 0.6), (0.5, 0.8, 0.2)])
    table = reasoners(weighted(1, 1.5), 20, np.random.default_rng(1), noise=0.3, grid=grid)
    findings = said(baserate.analyze(table))
    assert "evidence more weight" in findings and "too little weight" not in findings


@pytest.mark.parametrize(("learners", "use"), [(0.3, "cannot tell"), (1, "ignored")])
def test_an_even_split_is_neglect_only_if_most_people_are_not_guessing(learners, use):
    """The learners are right on every case but the shared symptom, where they toss a coin."""
    table = guessed_diagnoses("dome-wills-2025", 40, np.random.default_rng(1))
    common, rare = load_study("dome-wills-2025").conditions["all"].diagnosis.diseases
    right = np.where(table.symptoms.str.contains("PR"), rare, common)
    learned = table.participant.factorize()[0] < 40 * learners
    table["response"] = table.response.mask(learned & table.symptoms.str.contains("P"), right)
    probes = baserate.analyze(table, study="dome-wills-2025").probes.set_index("probe")
    assert 0.4 < probes.ci_low["I"] < probes.ci_high["I"] < 0.6
    assert probes.base_rate_use["I"] == use
