"""The ideal observers, against the table of rare shares that was worked out apart from them."""

import pandas as pd
import pytest
from made_up import block, person

import baserate

PROBES = ["I", "PC", "PR", "PC+PR", "I+PC+PR"]
CASES = dict.fromkeys(["I1", "PC2", "PR3", "PC1+PR1", "I2+PC2+PR2"], "C1")


def after(*blocks, pairs=3, common=3):
    cases = CASES if pairs == 3 else {"PC1+PR1": "C1"}
    people = [person(f"p{n}", cases, block(pairs, common) * n) for n in blocks]
    return baserate.analyze(pd.concat(people)).probes.set_index("probe")


@pytest.fixture(scope="module")
def fifteen_blocks():
    return after(15)


@pytest.mark.parametrize(
    ("observer", "shares"),
    [
        ("bayes", [0.250, 0.000, 1.000, 0.250, 0.250]),
        ("dirichlet", [0.227, 0.018, 0.931, 0.428, 0.397]),
        ("beta_unknown", [0.243, 0.020, 0.936, 0.470, 0.460]),
        ("beta_absent", [0.403, 0.003, 0.999, 0.660, 0.403]),
        ("bayes_maximising", [0, 0, 1, 0, 0]),
    ],
)
def test_three_pairs_after_fifteen_blocks(fifteen_blocks, observer, shares):
    assert list(fifteen_blocks.loc[PROBES, observer]) == pytest.approx(shares, abs=5e-4)


@pytest.mark.parametrize(("blocks", "share"), [((1,), 0.205), ((5,), 0.505), ((1, 5), 0.355)])
def test_smoothing_alone_gives_an_inverse_effect_from_each_persons_training(blocks, share):
    conflict = after(*blocks).loc["PC+PR"]
    assert conflict.beta_absent == pytest.approx(share, abs=5e-4)
    assert conflict.bayes == pytest.approx(0.25)


@pytest.mark.parametrize("ratio", [1, 2, 7])
def test_the_default_follows_the_ratio(ratio):
    assert after(2, pairs=1, common=ratio).bayes["PC+PR"] == pytest.approx(1 / (ratio + 1))


def test_a_case_that_training_can_show_has_its_exact_posterior():
    training = [("a", "flu")] * 6 + [("a", "pox")] + [("b", "flu")] * 2 + [("b", "pox")] * 3
    table = person("p", {"a": "flu", "b": "flu"}, training)
    bayes = baserate.analyze(table).transfer.set_index(["probe", "choice"]).bayes
    assert [bayes["a", "pox"], bayes["b", "pox"]] == pytest.approx([1 / 7, 3 / 5])
