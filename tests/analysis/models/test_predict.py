"""`predict` as people use it: the order of its rows, its options and its errors."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up import answers, block, person

import baserate

KEY = ["participant", "phase", "trial"]
CHANCES = ["p_C1", "p_R1"]


@pytest.fixture
def trials():
    """People whose IDs are in no order, and who each have their own training."""
    people = [
        person(name, {"PC1+PR1": "R1", "I1": "C1"}, (block() * 3)[skip:])
        for skip, name in enumerate(["p9", "p10", "p1"])
    ]
    table = pd.concat(people, ignore_index=True)
    return table.assign(trial=table.groupby(KEY[:2]).cumcount() + 1)


def test_rows_in_the_order_shown_stay_in_it_across_conditions(trials):
    trials["condition"] = np.where(trials.participant == "p10", "a", "b")
    assert baserate.predict(trials)[KEY].to_numpy().tolist() == trials[KEY].to_numpy().tolist()


@pytest.mark.parametrize("mixed", ["interleaved", "shuffled"])
def test_each_person_learns_in_the_order_of_their_trial_numbers(trials, mixed):
    alone = pd.concat(baserate.predict(own) for _, own in trials.groupby("participant"))
    rows = (
        trials.sort_values(KEY[1:])
        if mixed == "interleaved"
        else trials.sample(frac=1, random_state=0)
    )
    assert baserate.predict(rows)[KEY].to_numpy().tolist() == rows[KEY].to_numpy().tolist()
    found, expected = (t.set_index(KEY).sort_index() for t in (baserate.predict(rows), alone))
    pd.testing.assert_frame_equal(found[["symptoms", *CHANCES]], expected[["symptoms", *CHANCES]])


def test_the_command_reads_another_labs_table_and_says_what_it_assumed(command, trials):
    theirs = trials.rename(columns={"participant": "who"}).replace({"phase": {"transfer": "probe"}})
    theirs.drop(columns="trial").to_csv("theirs.csv", index=False)
    reading = "--column participant=who --label phase.probe=transfer --drop who=p10"
    status, said = command(f"predict theirs.csv {reading} --set phi=2 --out p.csv")
    assert status == 0
    assert "Trials predicted: 26" in said
    assert "taken in the order of the file" in said
    expected = baserate.predict(trials[trials.participant != "p10"], parameters={"phi": 2})
    assert pd.read_csv("p.csv")[CHANCES].to_numpy() == pytest.approx(expected[CHANCES].to_numpy())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trials.csv --model exitt", "There is no model 'exitt'"),
        ("trials.csv --model mine.py", "no such model file"),
        ("trials.csv --set l_gian=1", "has no parameter 'l_gian'"),
        ("trials.csv --set P=1", "P must be above 1"),
        ("trials.csv --set lapse=1.5", "lapse must be at least 0 and at most 1"),
        ("trials.csv --set l_weight=-0.1", "l_weight must be at least 0"),
        ("trials.csv --set phi=nan", "write a name and a number"),
        ("trials.csv --study gluck-bower", "a symptom of the study gluck-bower"),
        ("trials.csv --out trials.csv", "would be replaced"),
        ("trials.csv --out .", "is a folder"),
        ("transfer.csv", "no training trials"),
        ("answers.csv --unit percent", "no trials of a diagnosis task"),
        ("nothing.csv", "no such file"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, tmp_path, trials, line, message):
    trials.to_csv("trials.csv", index=False)
    trials[trials.phase == "transfer"].to_csv("transfer.csv", index=False)
    answers(["2", "95"]).to_csv("answers.csv", index=False)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    error, _ = command(f"predict --out p.csv {line}")
    assert message in error
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_users_own_model_is_one_file(tmp_path, trials):
    (tmp_path / "first.py").write_text(
        "from baserate.analysis.models.model import Model, Parameter\n"
        "def first(values, world, runs, memory, p):\n"
        "    p[:] = values[0, 0], 1 - values[0, 0]\n"
        "MODELS = [Model('first', 'Likes the first', (Parameter('liking', 0.9, 0, 1),), first)]\n"
    )
    found = baserate.predict(trials, model=tmp_path / "first.py", parameters={"liking": 0.7})
    assert set(found.p_C1) == {0.7}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("p[:] = (", "mine.py, line 5: SyntaxError"),
        ("p[:] = misspelt", "mine.py, line 5: .* 'misspelt' is not defined"),
        ("p[:] = world.symptoms", "mine.py, line 5: .*'symptoms'"),
    ],
)
def test_a_fault_in_a_models_file_is_placed(command, tmp_path, trials, body, cause):
    trials.to_csv("trials.csv", index=False)
    (tmp_path / "mine.py").write_text(
        "from baserate.analysis.models.compiling import kernel\n"
        "from baserate.analysis.models.model import Model\n"
        "@kernel\n"
        "def mine(values, world, runs, memory, p):\n"
        f"    {body}\n"
        "MODELS = [Model('mine', 'Mine', (), mine)]\n"
    )
    error, _ = command("predict trials.csv --model mine.py --out p.csv")
    assert re.search(cause, error) and "\n" not in error


def test_commands_that_run_no_model_never_import_numba(tmp_path, trials):
    trials.to_csv(tmp_path / "trials.csv", index=False)
    script = """
import sys
from baserate.cli import main
for line in sys.argv[1:]:
    sys.argv = ["baserate", *line.split()]
    try:
        main()
    except SystemExit as stopped:
        assert not stopped.code, line
    assert "numba" not in sys.modules, line
"""
    lines = ["--help", "predict --help", "studies", "check medin-edelson"]
    lines += ["simulate casscells --participants 2", "status", "export data", "analyze trials.csv"]
    done = subprocess.run(
        [sys.executable, "-c", script, *lines], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
