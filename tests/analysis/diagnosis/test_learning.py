"""Learning curves and the criterion: blocks of 8, until two in a row are errorless, at most 5."""

import pandas as pd
import pytest
from made_up import block, person, said

import baserate

EIGHT = block(common=6, rare=2)
TRANSFER = {"PC1+PR1": "R1 C1"}


@pytest.fixture(scope="module")
def results():
    people = [
        person("quick", TRANSFER, EIGHT * 2),
        person("slow", TRANSFER, EIGHT * 3, errors=[0, 1, 2, 6]),
        person("last", TRANSFER, EIGHT * 5, errors=[7, 16]),
        person("never", TRANSFER, EIGHT * 5, errors=[8, 24]),
        person("left", None, EIGHT + EIGHT[:7]),
    ]
    return baserate.analyze(pd.concat(people), study="dome-wills-2025")


def test_blocks_to_criterion(results):
    learners = results.learners.set_index("participant")
    assert dict(learners.blocks_to_criterion.dropna()) == {"quick": 2, "slow": 3, "last": 5}
    assert dict(learners.learned.dropna()) == {"quick": 1, "slow": 1, "last": 1, "never": 0}
    assert "3 of 4 met the learning criterion, after a median of 3 blocks" in said(results)


def test_curves_carry_each_persons_last_block_forward(results):
    curves = results.learning.set_index(["diseases", "block"])
    assert list(curves.n["common"]) == [4] * 5
    assert list(curves.n_in_training["common"]) == [4, 4, 3, 2, 2]
    assert list(curves.accuracy["common"]) == pytest.approx([7 / 8, *[23 / 24] * 3, 1])
    assert list(curves.accuracy["rare"]) == pytest.approx([0.75, 1, 1, 1, 1])


def test_a_missed_deadline_in_training_is_an_error():
    table = person("p", TRANSFER, EIGHT * 3)
    table.loc[0, "response"] = ""
    [learner] = baserate.analyze(table, study="dome-wills-2025").learners.itertuples()
    assert (learner.blocks_to_criterion, learner.training_accuracy) == (3, 23 / 24)


def test_trained_cases_at_transfer_are_scored_without_any_training_rows():
    table = person("p", {"I1+PC1": "C1 R1"}, training=[]).assign(disease="C1")
    assert list(baserate.analyze(table, study="dome-wills-2025").trials.correct) == [True, False]
