"""The models against catlearn's outputs and the papers' figures."""

import numpy as np
import pandas as pd
import pytest
from made_up import block, person

import baserate
from baserate.analysis.diagnosis.probes import read_probe
from baserate.analysis.diagnosis.structure import find_structure
from baserate.stimuli.loading import load_study

CHANCES = ["p_C1", "p_R1", "p_C2", "p_R2"]
NNCAG = {"P": 2, "phi": 4, "l_weight": 0.2, "l_salience": 0.3}
EXIT = {"c": 2.87, "P": 2.48, "phi": 4.42, "l_gain": 4.42, "l_weight": 0.222, "l_ex": 1.13}
EXIT["bias_salience"] = 0.401
DGCM = {
    "c": 9.0490608,
    "s": 0.94614863,
    "b": 0.02250668,
    "w_I1": 0.0771256380033884,
    "w_PC1": 0.185276541049021,
    "w_PR1": 0.24710376145299,
    "w_I2": 0.0472559824546436,
    "w_PC2": 0.198316731845168,
    "w_PR2": 0.244921345194789,
}
REFERENCES = [
    ("exit", "exit-catlearn", EXIT),
    ("nncag", "nncag", NNCAG),
    ("nnras", "nnras", NNCAG | {"l_gain": 0.5}),
    ("dgcm", "dgcm", DGCM),
]


@pytest.fixture(scope="module")
def kruschke(shared):
    return pd.read_csv(shared / "reference" / "kruschke-trials.csv")


def transfer_table(predicted):
    """The mean chance of each kind of choice on each kind of probe."""
    structure = find_structure(predicted, None, "trials")
    cells = {}
    for case, chances in predicted.query("phase == 'transfer'").groupby("symptoms")[CHANCES]:
        probe = read_probe(structure, case)
        for choice, chance in zip(probe.choices, chances.mean(), strict=True):
            cells.setdefault((probe.name, choice), []).append(chance)
    return pd.Series({cell: np.mean(chances) for cell, chances in cells.items()})


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(("file", "model", "parameters"), REFERENCES)
def test_catlearns_outputs(shared, command, tmp_path, file, model, parameters, typed):
    expected = pd.read_csv(shared / "reference" / f"{file}.csv")
    trials = expected.drop(columns=CHANCES)
    if file == "dgcm":
        trials = person("p", dict.fromkeys(expected.symptoms, "-"), block(2))
    if typed:
        trials.to_csv("trials.csv", index=False)
        settings = " ".join(f"--set {name}={value}" for name, value in parameters.items())
        assert command(f"predict trials.csv --model {model} {settings} --out p.csv")[0] == 0
        found = pd.read_csv(tmp_path / "p.csv")
    else:
        found = baserate.predict(trials, model=model, parameters=parameters)
    found = found.tail(len(expected))
    assert list(found.symptoms) == list(expected.symptoms)
    assert abs(found[CHANCES].to_numpy() - expected[CHANCES].to_numpy()).max() < 1e-9


def test_exit_has_its_published_misfit_to_kruschkes_table(shared, kruschke):
    observed = pd.read_csv(shared / "published" / "kruschke-1996-exp1.csv", index_col=0).stack()
    found = transfer_table(baserate.predict(kruschke, study="kruschke-1996", model="exit-catlearn"))
    misfit = found[observed.index].to_numpy() - observed.to_numpy()
    assert np.sqrt(np.mean(misfit**2)) == pytest.approx(0.02375, abs=5e-6)


@pytest.mark.parametrize(("c", "gap"), [(2.87, 0.0001), (0.5, 0.07)])
def test_how_far_kruschkes_exit_is_from_catlearns(kruschke, c, gap):
    his, theirs = (
        transfer_table(baserate.predict(kruschke, model=model, parameters={"c": c}))
        for model in ("exit", "exit-catlearn")
    )
    assert float(f"{(his - theirs).abs().max():.1g}") == gap


def test_the_delta_rule_tends_to_gluck_and_bowers_weights():
    (design,) = load_study("gluck-bower").conditions.values()
    frequencies = design.diagnosis.frequencies
    # Each patient comes at even intervals, so that the weights barely wander.
    due = [((i + 0.5) / n, case) for case, n in frequencies.items() for i in range(round(n * 400))]
    probes = dict.fromkeys(["s1", "s2", "s3", "s4"], "-")
    table = person("p", probes, [case for _, case in sorted(due)])
    parameters = {"rate": 0.0005, "phi": 2, "bias": 0}
    found = baserate.predict(table, model="delta", parameters=parameters).tail(4)
    weights = np.log(found.p_R / found.p_C) / 2
    assert list(weights) == pytest.approx([0.430, -0.043, -0.306, -0.771], abs=1e-3)


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_the_delta_rule_treats_the_shared_symptom_and_the_conflict_alike(rate):
    table = person("p", {"I1": "-", "PC1+PR1": "-"}, block(2) * 5)
    found = baserate.predict(table, model="delta", parameters={"rate": rate})
    shared, conflict = found[CHANCES].to_numpy()[-2:]
    assert conflict == pytest.approx(shared, abs=1e-12)
    assert abs(conflict[0] - conflict[1]) > 0.01


@pytest.mark.parametrize(
    ("model", "shares"),
    [
        ("bayes", [0.250, 0.000, 1.000, 0.250, 0.250]),
        ("dirichlet", [0.227, 0.018, 0.931, 0.428, 0.397]),
        ("beta-unknown", [0.243, 0.020, 0.936, 0.470, 0.460]),
        ("beta-absent", [0.403, 0.003, 0.999, 0.660, 0.403]),
    ],
)
def test_the_observers_rare_shares_after_fifteen_blocks(model, shares):
    probes = dict.fromkeys(["I1", "PC1", "PR1", "PC1+PR1", "I1+PC1+PR1"], "-")
    found = baserate.predict(person("p", probes, block(3) * 15), model=model).tail(5)
    assert list(found.p_R1 / (found.p_C1 + found.p_R1)) == pytest.approx(shares, abs=5e-4)
