"""Learning by watching, from uncertain symptoms, and under base rates that change."""

import math
from collections import Counter
from itertools import product

import pytest
from lab import DIAGNOSIS, Scripted, sit, study_file

from baserate import BaserateError
from baserate.stimuli.loading import load_study


def session(tmp_path, study):
    person = Scripted()
    assert sit(tmp_path, study, person=person).status == "complete"
    return person


def test_watchers_see_each_diagnosis_and_choose_only_at_transfer(tmp_path):
    person = session(tmp_path, "dome-wills-2023")
    watched = person.did("watch")
    seen = Counter((t.data["symptoms"], t.answer_from(t.screen.correct)) for t in watched)
    assert seen == {("I1+PC1", "C1"): 18, ("I1+PR1", "R1"): 6}
    for screen in person.saw("watch"):
        name = screen.options[int(screen.correct) - 1]
        assert (screen.question, screen.deadline_s) == (f"It is {name}.", 5)
    assert Counter(trial.data["phase"] for trial in person.did("trial")) == {"transfer": 120}
    assert not person.saw("feedback")


def test_watchers_cannot_be_held_to_a_criterion(tmp_path):
    text = DIAGNOSIS.replace("pairs = 1", "pairs = 1\nlearning = 'watching'")
    with pytest.raises(BaserateError, match="make no choices"):
        load_study(study_file(tmp_path, text.replace("blocks = 2", "blocks = 2\ncriterion = 1")))


def test_uncertain_symptoms_come_as_often_as_whole_numbers_allow(tmp_path):
    trials = session(tmp_path, "gluck-bower").did("trial")
    assert Counter(trial.data["block"] for trial in trials) == dict.fromkeys(range(1, 6), 50)
    seen = Counter((trial.data["symptoms"], trial.data["disease"]) for trial in trials)
    with_a_symptom = 1 - 0.4 * 0.6 * 0.7 * 0.8
    design = [("R", 0.25, (0.6, 0.4, 0.3, 0.2)), ("C", 0.75, (0.2, 0.3, 0.4, 0.6))]
    for (disease, base_rate, rates), has in product(design, product((0, 1), repeat=4)):
        case = "+".join(f"s{n}" for n, there in enumerate(has, 1) if there)
        chance = math.prod(p if there else 1 - p for p, there in zip(rates, has, strict=True))
        due = 250 * base_rate * chance / with_a_symptom if case else 0
        assert abs(seen[case, disease] - due) < 1
    assert len({case for case, _ in seen}) == 15


def test_a_ratings_key_is_the_share_that_the_person_saw(tmp_path):
    person = session(tmp_path, "gluck-bower")
    trials, ratings = person.did("trial"), person.did("answer")
    rare = trials[0].screen.options[trials[0].codes.index("R")]
    keys = {}
    for rating in ratings:
        code = rating.data["item"]
        name = next(trial.screen.cues[0] for trial in trials if trial.data["symptoms"] == code)
        assert (
            rating.screen.question
            == f"Of all the patients with {name}, what percentage had {rare}?"
        )
        had = [trial.data["disease"] for trial in trials if name in trial.screen.cues]
        b, h, f = (rating.data[rate] for rate in ("prior", "hit_rate", "false_alarm_rate"))
        keys[code] = had.count("R") / len(had)
        assert b * h / (b * h + (1 - b) * f) == pytest.approx(keys[code])
    assert sorted(keys) == ["s1", "s2", "s3", "s4"]
    [claim] = load_study("gluck-bower").claims
    assert claim.null == round(keys[claim.item], 3)


def test_base_rates_reverse_after_the_common_cases_have_come_alone(tmp_path):
    training = [
        s.data for s in session(tmp_path, "kruschke-2001").did("trial") if s.data["disease"]
    ]
    rare = Counter(row["block"] for row in training if row["disease"].startswith("R"))
    assert len(training) == 23 * 8
    assert [rare[block] for block in range(1, 24)] == [0] * 3 + [2] * 15 + [6] * 5
