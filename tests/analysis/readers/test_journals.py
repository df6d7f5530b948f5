"""Simulated sessions, read back from their journals and from the CSV files beside them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import baserate


@pytest.fixture(scope="module", params=["casscells", "medin-edelson", "dome-wills-2025"])
def sessions(request, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    journals = baserate.simulate(request.param, 6, seed=5, data=data).journal
    return request.param, [Path(path) for path in journals], baserate.analyze(data)


def test_a_journal_and_its_csv_give_the_same_tables(sessions, tmp_path):
    _, journals, expected = sessions
    found = baserate.analyze([shutil.copy(path.with_suffix(".csv"), tmp_path) for path in journals])
    assert set(found) == {*expected, "rows", "remarks"}  # on the lines and the missing journals
    for name in expected:
        same = found[name].columns.difference(["source"])
        assert_frame_equal(found[name][same], expected[name][same], obj=name)


def test_counts_agree_with_the_csv_files_read_plainly(sessions):
    study, journals, results = sessions
    rows = pd.concat(pd.read_csv(path.with_suffix(".csv")) for path in journals)
    if study == "casscells":
        typed = rows.query("screen == 'answer'").answer
        assert results.problems["median"][0] == pytest.approx(typed.median() / 100)
    else:
        conflict = rows[rows.symptoms.str.fullmatch(r"PC(\d)\+PR\1", na=False)]
        conflict = conflict.dropna(subset="response")
        rare = conflict.response == "R" + conflict.symptoms.str[-1]
        found = results.transfer.set_index(["probe", "choice"]).observed["PC+PR", "R"]
        assert found == pytest.approx(rare.groupby(conflict.participant).mean().mean())


def test_a_session_named_several_ways_counts_once(sessions, monkeypatch):
    _, journals, expected = sessions
    folder = journals[0].parent
    monkeypatch.chdir(folder)
    results = baserate.analyze([folder, journals[0], journals[1].with_suffix(".csv").name])
    assert list(results.participants.participant) == list(expected.participants.participant)


def test_the_same_seed_gives_the_same_results(sessions, tmp_path):
    study, _, expected = sessions
    baserate.simulate(study, 6, seed=5, data=tmp_path)
    again = baserate.analyze(tmp_path)
    for name in set(expected) - {"participants"}:
        assert_frame_equal(again[name], expected[name], check_exact=True)


@pytest.mark.parametrize(("strategy", "right"), [("bayes", 4), ("false-alarm-complement", 0)])
def test_a_simulated_strategy_is_recovered(tmp_path, strategy, right):
    baserate.simulate("casscells", 4, strategy=strategy, seed=1, data=tmp_path)
    [row] = baserate.analyze(tmp_path).problems.itertuples()
    assert (row.n_correct, row.n_neglect) == (right, 4 - right)
