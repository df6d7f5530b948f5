"""Other labs' raw files give, with a short mapping, the results computed apart from the project."""

from itertools import product

import pytest

import baserate
from baserate.analysis.readers.read import read_datasets
from baserate.analysis.word_problems.scoring import score_answers

JSPSYCH = {
    "missing": "none",
    "columns": {
        "participant": "ppt",
        "symptoms": ["symptom1", "symptom2"],
        "disease": "category",
        "response": "abresp",
    },
    "labels": {
        "phase": {"test": "transfer"},
        "symptoms": {"A": "I", "B": "PC", "C": "PR"},
        "disease": {"common": "C", "rare": "R"},
    },
}
PSYCHOPY = {
    "constants": {"phase": "training"},
    "columns": {"response": "resp.keys", "rt": "resp.rt"},
    "labels": {"response": {1: "Burlosis", 2: "Namitis"}},
}


def rates(*values):
    return dict(zip(["prior", "hit_rate", "false_alarm_rate"], values, strict=True))


def test_qualtrics(shared):
    mapping = {
        "columns": {
            "condition": "brochure",
            "answer": ["BFAFT_DIS{n}_PPV_1", "AFTER_DIS{n}_PPV_1"],
            "problem": ["disease{n}", "age{n}"],
        },
        "problems": {
            "Breast cancer, 20": rates("1/4000", 0.99, 0.002),
            "Breast cancer, 40": rates("1/50", 0.99, 0.002),
            "Down syndrome, 20": rates("1/900", 0.9, 0.004),
            "Down syndrome, 40": rates("1/60", 0.9, 0.004),
        },
    }
    path = shared / "data/qualtrics-brochures.csv"
    results = baserate.analyze(path, mapping=mapping, unit="percent", tolerance=5)
    counts = results.accuracy.set_index("condition")[["n_correct", "n"]]
    assert counts.T.to_dict("list") == {"OLD": [16, 200], "NEW": [126, 200]}
    assert results.rows.set_index("reason").n.to_dict() == {"": 201, "header": 3}


def test_physicians(shared):
    problems = {"num4": rates(0.5, 0.2, 0.6), "num7": rates(0.2, 0.2, 0.05)}
    mapping = {"unit": "percent", "missing": -66, "problems": problems}
    path = shared / "data/physicians-numeracy.csv"
    results = baserate.analyze(path, mapping=mapping, tolerance=0)
    assert len(results.participants) == 172
    assert list(results.problems.n_correct) == [37, 8]
    assert list(results.unreadable.answer.astype(float)) == [250, 300, 42735]


def test_holt_and_smiths_ids_restart_in_each_session(shared):
    problems = {
        ", ".join([*draws, *"*" * (4 - n)]): rates(
            0.5, f"{2 ** draws.count('r')}/{3**n}", f"{2 ** draws.count('b')}/{3**n}"
        )
        for n in range(5)
        for draws in product("rb", repeat=n)
    }
    columns = {"participant": "id", "condition": "treat", "answer": "actualprediction"}
    columns |= {"problem": ["draw1", "draw2", "draw3", "draw4"], "trial": "round"}
    mapping = {"unit": "percent", "problems": problems, "columns": columns}
    path = shared / "data/urn-holt-smith-2016.csv"
    with pytest.raises(baserate.BaserateError, match=r"--between session \(144 people\)"):
        read_datasets(path, mapping=mapping | {"between": "condition"})
    [data], _ = read_datasets(path, mapping=mapping | {"between": "session"})
    correct = score_answers(data.answers, 1).groupby("condition").correct.sum()
    assert len(data.participants) == 144
    assert dict(correct) == {"LC": 222, "BDM": 185, "QSR-Chances": 185, "QSR-Numbers": 147}


def test_reanis_people_had_both_formats(shared):
    # The file holds only scores, so a right answer is given as that of a made-up problem.
    mapping = {
        "columns": {"participant": "Ps", "condition": "Format", "answer": "Correct"},
        "constants": rates(0.5, 0.8, 0.2),
        "labels": {"answer": {1: "80%", 0: "0%"}},
    }
    path = shared / "data/format-within-reani.csv"
    with pytest.raises(baserate.BaserateError, match=r"--within condition \(49 people\)"):
        read_datasets(path, mapping=mapping)
    results = baserate.analyze(path, mapping=mapping | {"within": "Format"})
    assert (len(results.participants), list(results.accuracy.n_correct)) == (49, [30, 29])
    [contrast] = results.tests.query("measure == 'correct' and versus != ''").itertuples()
    assert contrast.p == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "n", "rare"),
    [
        ({}, 170, 0.6220),
        ({"study": "dome-wills-2023"}, 126, 0.6732),
        ({"study": "dome-wills-2023", "keep_all": True}, 170, 0.6220),
    ],
)
def test_jspsych(shared, options, n, rare):
    folder = shared / "data/jspsych-dome-wills-2023"
    results = baserate.analyze(folder, mapping=JSPSYCH | {"watching": not options}, **options)
    assert results.participants.included.sum() == n
    assert results.probes.set_index("probe").rare_share["PC+PR"] == pytest.approx(rare, abs=5e-5)
    assert results.trials.query("phase == 'training'").correct.isna().all()
    assert results.rows.n.sum() == sum(len(f.read_bytes().splitlines()) for f in folder.iterdir())


@pytest.mark.parametrize(("name", "n"), [("complete", 100), ("escape_at_60", 60)])
def test_psychopy(shared, name, n):
    trials = baserate.analyze(shared / f"data/psychopy-exports/{name}.csv", mapping=PSYCHOPY).trials
    assert (len(trials), set(trials.participant), trials.rt[0]) == (n, {"001"}, 0.5)
    assert set(trials.symptoms) == {"dizziness+earaches", "dizziness+skin rash"}


def test_psychopys_broken_quoting(shared):
    path = shared / "data/psychopy-exports/typed_answers_broken_quoting.csv"
    with pytest.raises(baserate.BaserateError, match="line 6: broken quoting"):
        baserate.analyze(path, mapping=PSYCHOPY)
