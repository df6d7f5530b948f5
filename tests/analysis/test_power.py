import math
from random import Random

import made_up
import numpy as np
import pandas as pd
import pytest
from lab import DIAGNOSIS, PROBLEM
from lab import study_file as write
from scipy import stats
from statsmodels.stats.power import NormalIndPower, TTestIndPower, TTestPower

import baserate
from baserate import BaserateError
from baserate.analysis.pipeline import analyse
from baserate.analysis.power.bulk_learners import learner_scores
from baserate.analysis.simulation.participant import Cohort
from baserate.analysis.simulation.simulate import simulated_dataset
from baserate.stimuli.loading import load_study

CONFLICT = 'measure = "rare_share"\nitem = "PC+PR"'
TWO = 'condition = "a"\nversus = "b"\n[conditions.a]\n[conditions.b]'
REPEATS = 3000
ERROR = 4 * math.sqrt(0.25 / REPEATS)


def claiming(folder, design, claim):
    return write(folder, f'{design}\n[[claims]]\nsays = "So."\ndirection = "above"\n{claim}')


def power_at(n, study, **options):
    return baserate.power(study, sizes=[n], repeats=REPEATS, **options).curves.iloc[0]


@pytest.mark.parametrize(("d", "n"), [(0.3, 40), (0.8, 10)])
def test_t_tests_have_their_analytic_power(tmp_path, d, n):
    one = power_at(n, claiming(tmp_path, DIAGNOSIS, CONFLICT), effect=d)
    assert one["power"] == pytest.approx(TTestPower().power(d, n, 0.05), abs=ERROR)
    two = power_at(n, claiming(tmp_path, DIAGNOSIS, f"{CONFLICT}\n{TWO}"), effect=d)
    assert two["power"] == pytest.approx(TTestIndPower().power(d, n, 0.05), abs=ERROR)
    assert two["participants"] == 2 * n


def test_so_do_shares_of_people(tmp_path):
    share, right = math.sin(math.pi / 4 + 0.2) ** 2, np.arange(51)
    rejects = abs(right / 50 - 0.5) / math.sqrt(0.25 / 50) > 1.96
    one = power_at(50, claiming(tmp_path, PROBLEM, 'measure = "correct"'), effect=0.4)
    assert one["power"] == pytest.approx(
        stats.binom.pmf(right, 50, share)[rejects].sum(), abs=ERROR
    )
    two = power_at(150, claiming(tmp_path, PROBLEM, f'measure = "correct"\n{TWO}'), effect=0.3)
    assert two["power"] == pytest.approx(NormalIndPower().power(0.3, 150, 0.05), abs=ERROR + 0.01)


@pytest.mark.parametrize(
    "claim", [CONFLICT, f"{CONFLICT}\n{TWO}", f'{CONFLICT}\ncorrelate = "error"']
)
def test_with_no_effect_power_is_the_level(tmp_path, claim):
    point = power_at(30, claiming(tmp_path, DIAGNOSIS + PROBLEM, claim), effect=0)
    assert point["power"] == pytest.approx(0.05, abs=0.015)
    assert point["as_claimed"] == pytest.approx(0.025, abs=0.011)


def test_the_number_to_recruit_is_the_textbooks_and_allows_for_losses(tmp_path):
    study = claiming(tmp_path, DIAGNOSIS, CONFLICT)
    [claim] = baserate.power(study, effect=0.5, repeats=2000).claims.itertuples()
    assert claim.recruit_low <= 34 <= claim.recruit_high <= claim.recruit_low + 6
    halved = baserate.power(study, effect={1: 0.5}, lost=0.5).claims["recruit"].item()
    assert halved == pytest.approx(68, abs=6)


def test_a_pilot_gives_the_power_of_its_own_effect_with_an_honest_band(tmp_path):
    study = claiming(tmp_path, DIAGNOSIS, CONFLICT)
    rare = np.array([3, 4, 5, 5, 6, 6, 6, 7, 8, 9] * 2)
    point = power_at(20, study, pilot=made_up.choosers(rare))
    d = (rare.mean() - 5) / rare.std()
    assert point["power"] == pytest.approx(TTestPower().power(d, 20, 0.05), abs=0.05)
    assert point["low"] < 0.1 and point["high"] > 0.95
    even = power_at(40, study, pilot=made_up.choosers([1, 3, 4, 5, 5, 6, 7, 9]))
    assert even["power"] == pytest.approx(0.05, abs=0.015)


def test_a_pilots_non_learners_are_recruited_too(tmp_path):
    study = claiming(
        tmp_path, DIAGNOSIS.replace("blocks = 2", "blocks = 2\ncriterion = 1"), CONFLICT
    )
    learners = made_up.choosers([3, 5, 6, 7, 8, 9])
    others = [
        made_up.person(f"x{n}", training=made_up.block() * 2, errors=(0, 4)) for n in range(6)
    ]
    kept, all_in = (
        baserate.power(study, pilot=pilot).claims.iloc[0]
        for pilot in (learners, pd.concat([learners, *others]))
    )
    assert (kept["lost"], all_in["lost"]) == (0, 0.5)
    assert all_in["recruit"] / kept["recruit"] == pytest.approx(2, abs=0.3)
    both = baserate.power(study, pilot=pd.concat([learners, *others]), lost=0.5).claims.iloc[0]
    assert (both["lost"], both["recruit"] / kept["recruit"]) == (0.75, pytest.approx(4, abs=0.6))


def test_a_model_has_power_only_for_an_effect_that_it_shows(tmp_path):
    options = {"pool": 60, "repeats": 200, "sizes": [8, 64]}
    plan = baserate.power("kruschke-1996", model="exit", **options, out=tmp_path)
    conflict = plan.claims["claim"].str.contains("rare disease").idxmax()
    assert plan.claims["recruit"][conflict] <= 64
    assert "60 simulated people" in plan.report.read_text("utf-8")
    assert (tmp_path / "figures" / "power.pdf").exists()
    bayes = baserate.power("kruschke-1996", model="bayes", **options)
    assert math.isnan(bayes.claims["recruit"][conflict]) and "goes the other way" in str(bayes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effect": {3: 0.5}}, "no claim 3"),
        ({"effect": -0.5}, "in the claimed direction"),
        ({"effect": 0.5, "model": "exit"}, "No claim would take"),
        ({"target": 80}, "target must be from"),
        ({"pilot": made_up.choosers([5]), "model": "exit"}, "give one of them"),
        ({"pilot": made_up.choosers([5, 6])}, "from 2 people"),
    ],
)
def test_what_cannot_be_planned_is_refused(tmp_path, options, message):
    with pytest.raises(BaserateError, match=message):
        baserate.power(claiming(tmp_path, DIAGNOSIS, CONFLICT), **options)
    with pytest.raises(BaserateError, match="plans no test"):
        baserate.power(write(tmp_path, DIAGNOSIS))


def test_the_headline_says_when_its_number_is_rough(tmp_path):
    study = claiming(tmp_path, DIAGNOSIS, CONFLICT)
    pilot = made_up.choosers([3, 4, 5, 5, 6, 6, 6, 7, 8, 9] * 2)
    assert "That is rough" in made_up.said(baserate.power(study, pilot=pilot, repeats=200))
    assert "That is rough" not in made_up.said(baserate.power(study, effect=0.5))


def test_published_shares_come_before_an_assumed_effect():
    plan = baserate.power("mammography", sizes=[24, 48], repeats=500)
    h = 2 * math.asin(0.46**0.5) - 2 * math.asin(0.16**0.5)
    textbook = 2 * NormalIndPower().solve_power(h, power=0.8, alpha=0.05)
    assert plan.claims["recruit"][0] == pytest.approx(textbook, abs=8)
    assert "the published 46% against 16%" in str(plan) and "a minimum" in str(plan)
    stated = baserate.power("mammography", effect=0.4, sizes=[400], repeats=100)
    assert "published 46%" not in str(stated) and "a minimum" not in str(stated)


def test_a_published_mean_comes_before_the_default_model():
    """Dome and Wills' people had an SD of .276 around their mean of .725."""
    plan = baserate.power("dome-wills-2025", sizes=[8, 12, 16, 24], repeats=500)
    textbook = TTestPower().solve_power(0.225 / 0.276, power=0.8, alpha=0.05)
    assert textbook <= plan.claims["recruit"][0] <= textbook + 5


@pytest.mark.parametrize(
    ("claim", "d"),
    [
        ('measure = "prior_weight"\npublished = 1.2', 0.5),
        ('measure = "bias"\npublished = -0.29', -1),
    ],
)
def test_a_published_figure_on_another_scale_gets_an_assumed_sd(tmp_path, claim, d):
    point = baserate.power(claiming(tmp_path, PROBLEM, claim), sizes=[20]).curves.iloc[0]
    expected = TTestPower().power(d, 20, 0.025, alternative="larger")
    assert point["as_claimed"] == pytest.approx(expected, abs=0.06)


TWO_PHASES = """
[tasks.diagnosis]
kind = "diagnosis"
pairs = 1
non_learners = "{non_learners}"
[tasks.diagnosis.training.early]
cases = [{{ symptoms = "I+PC", disease = "C", per_block = 3 }}]
criterion = 1
blocks = 2
[tasks.diagnosis.training.late]
cases = [
    {{ symptoms = "I+PC", disease = "C", per_block = 3 }},
    {{ symptoms = "I+PR", disease = "R", per_block = 2 }},
]
criterion = 1
blocks = 3
max_repeats = 3
[tasks.diagnosis.transfer]
probes = ["I", "PC+PR"]
repeats = 4
trained_repeats = 2
[analysis]
{plan}
"""


@pytest.mark.parametrize(
    ("non_learners", "plan"),
    [("stop", ""), ("continue", 'exclude = ["incomplete"]\ntrained_accuracy = 1')],
)
def test_learners_in_bulk_score_as_those_in_real_sessions_do(tmp_path, non_learners, plan):
    study = load_study(write(tmp_path, TWO_PHASES.format(non_learners=non_learners, plan=plan)))
    cohort = Cohort(study, "exit", None, {"spread": 0.2, "lapse": 0.2})
    sessions = analyse(simulated_dataset(study, cohort, 600, seed=1)).scores
    [population], task = cohort.populations.values(), study.design("all").diagnosis
    bulk = learner_scores(task, population, study.analysis, {"I", "PC+PR"}, 2000, Random(1))
    assert len(bulk.columns) == 4
    for key in bulk:
        real = sessions[(*key, "all")]
        assert bulk[key].mean() == pytest.approx(real.mean(), abs=3.5 * real.sem())
        assert bulk[key].std() == pytest.approx(real.std(), rel=0.25)
        assert bulk[key].notna().mean() == pytest.approx(len(real) / 600, abs=0.07)
        assert len(real) < 500  # so that the exclusions are put to the test


def test_a_models_effect_is_known_well_enough_for_a_steady_number(tmp_path):
    """With 400 learners, the band at this size would be about .6 wide."""
    study = write(tmp_path, f'{DIAGNOSIS}[[claims]]\nsays = "So."\ndirection = "below"\n{CONFLICT}')
    point = baserate.power(study, sizes=[100], parameters={"lapse": 0.7}).curves.iloc[0]
    assert 0.1 < point["power"] < 0.9
    assert point["high"] - point["low"] < 0.2


def test_a_pilot_within_people_is_planned_with_mcnemars_test(tmp_path):
    study = claiming(tmp_path, PROBLEM, f'measure = "correct"\n{TWO}')
    [rates] = load_study(study).design("a").problem_rates.values()
    b, h, f = map(float, (rates.prior, rates.hit_rate, rates.false_alarm_rate))
    right = f"{b * h / (b * h + (1 - b) * f):.2%}"
    pilot = pd.concat(
        made_up.answers([right] * k + ["100%"] * (20 - k), (b, h, f), condition=name)
        for name, k in {"a": 10, "b": 4}.items()
    )
    point = power_at(20, study, pilot=pilot, mapping={"within": ["condition"]})
    # Nobody gets worse, so the exact test is significant when six or more improve.
    assert point["power"] == pytest.approx(stats.binom.sf(5, 20, 0.3), abs=ERROR)
    assert point["participants"] == 20
    assert (
        power_at(20, study, pilot=pilot, mapping={"between": ["condition"]})["participants"] == 40
    )
