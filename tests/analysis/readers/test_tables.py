import io
import math
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from baserate.analysis.dataset import ANSWER_COLUMNS, PARTICIPANT_COLUMNS, TRIAL_COLUMNS
from baserate.analysis.readers.tables.cells import grid
from baserate.analysis.readers.tables.mapping import Mapping
from baserate.analysis.readers.tables.read_tables import read_tables
from baserate.experiments.storage.session_csv import formulas_as_text
from baserate.stimuli.loading import load_study
from baserate.support.errors import BaserateError

ANSWERS = """\
participant,condition,prior,hit_rate,false_alarm_rate,answer,rt
007,frequency,0.001,1,0.05,2,12.5
7,frequency,0.1%,100%,1/20,ungefähr 95,NA
NA,chance,0.01,0.8,0.096,1 in 13,3
José,chance,0.01,0.8,0.096,,4
"""
TRIALS = """\
participant,phase,trial,symptoms,disease,response,rt
007,training,1,I1+PC1,C1,C1,1.5
007,training,2,I1+PR1,R1,NA,NA
007,transfer,1,PC1+PR1,,R1,0.75
b,training,1,I1+PR1,R1,R1,2
b,transfer,1,I1,,C1,1
"""
SESSION = """\
participant,mode,status,screen,phase,trial,symptoms,disease,response,\
problem,prior,hit_rate,false_alarm_rate,answer,attempt,unit
s1,pilot,non-learner,text,,,,,space,,,,,,,
s1,pilot,non-learner,trial,training,1,I1+PC1,C1,C1,,,,,,,
s1,pilot,non-learner,answer,,,,,,test,0.001,1,0.05,'=1/50,2,percent
s1,pilot,non-learner,answer,,,,,,test,0.001,1,0.05,what?,1,percent
s1,pilot,non-learner,rating,,,,,5,test,,,,,,
"""


@pytest.fixture
def read(tmp_path):
    def read(*texts, unit="percent", study=None, encoding="utf-8", **mapping):
        paths = [tmp_path / f"{letter}.csv" for letter in "abc"[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode(encoding))
        [dataset] = read_tables(
            paths, unit=unit, study=study and load_study(study), mapping=Mapping(**mapping)
        )
        return dataset

    return read


def refused(*parts):
    return pytest.raises(BaserateError, match=".*".join(map(re.escape, parts)))


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def without(text, column):
    return frame(text).drop(columns=column).to_csv(index=False)


def test_an_answers_table(read):
    data = read(ANSWERS)
    assert (data.name, data.mode, data.notes) == ("a", "real", ())
    assert list(data.participants) == [*PARTICIPANT_COLUMNS, "excluded_as"]
    assert list(data.participants.participant) == ["007", "7", "NA", "José"]
    assert set(data.participants.status) == {"complete"}
    assert list(data.answers) == ANSWER_COLUMNS
    assert list(data.answers.answer) == ["2", "ungefähr 95", "1 in 13", ""]
    assert list(data.answers.prior) == [0.001, 0.001, 0.01, 0.01]
    assert set(data.answers.problem[:2]) == {"prior 0.1%, hit rate 100%, false alarms 5%"}
    assert list(data.answers.rt) == pytest.approx([12.5, math.nan, 3, 4], nan_ok=True)
    assert list(data.trials) == TRIAL_COLUMNS
    assert data.trials.empty


def test_a_trials_table(read):
    trials = read(TRIALS, unit=None).trials
    assert list(trials.response) == ["C1", "", "R1", "R1", "C1"]
    assert list(trials.disease) == ["C1", "R1", "", "R1", ""]
    assert list(trials.trial) == [1, 2, 1, 1, 1]
    assert set(trials.condition) == {"all"}
    assert trials.block.isna().all()


SAVED = {
    "semicolons": lambda t: t.replace(",", ";").replace(".", ","),
    "tabs": lambda t: t.replace(",", "\t"),
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "cr": lambda t: t.replace("\n", "\r"),
    "spaces": lambda t: t.replace(",", ", "),
    "title": lambda t: "Study 1; pilot, 2024, Basel\n\n" + t,
    "empty rows": lambda t: t.replace("\n", "\n,,,\n\n"),
    "empty columns": lambda t: "".join(f",{line},,\n" for line in t.splitlines()),
    "headers": lambda t: t.replace("hit_rate", "Hit Rate").replace("participant", " PARTICIPANT "),
    "codes": lambda t: t.replace("I1+PC1", "pc 1 + i1").replace("R1", "r1").replace("tr", "Tr"),
    "labels": lambda t: t.replace("é,chance", "é,Chance.").replace("transfer", "ｔｒａｎｓｆｅｒ"),
    "header again": lambda t: t + t.splitlines()[0],
    "other columns": lambda t: frame(t).assign(ip="10.0.0.1", status="x").to_csv(),
}


@pytest.mark.parametrize("change", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, change):
    clean = read(ANSWERS, TRIALS, within="file")
    saved = read(*map(SAVED[change], (ANSWERS, TRIALS)), within="file")
    for table in ("participants", "answers", "trials"):
        assert_frame_equal(getattr(saved, table), getattr(clean, table))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_of_excel(read, encoding):
    answers = read(ANSWERS, encoding=encoding).answers
    assert (answers.participant[3], answers.answer[1]) == ("José", "ungefähr 95")


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (ANSWERS, "hit_rate", "sens", ["line 1", "missing: hit_rate", "Found", "sens", "needs"]),
        (ANSWERS, "rt\n", "Answer\n", ["line 1", "two columns are named 'answer'"]),
        (ANSWERS, "0.1%", "10", ["line 3, column 'prior'", "10% or 0.1"]),
        (ANSWERS, "100%", "", ["line 3, column 'hit_rate'", "missing"]),
        (ANSWERS, "100%,1/20", "0,0", ["line 3", "no posterior"]),
        (ANSWERS, "12.5", "-1", ["line 2, column 'rt'", "seconds"]),
        (ANSWERS, "2,12.5", "1,96,", ["line 2", "more cells"]),
        (ANSWERS, "1 in 13", '"1 in 13', ["line 4", "broken quoting"]),
        (ANSWERS.replace("95", '95"'), ",2,", ',"2,', ["line 2", "quoting", "line 3"]),
        (ANSWERS, "José", "", ["line 5, column 'participant'", "missing"]),
        (ANSWERS, "José", "na", ["line 5", "line 4", "only in letter case"]),
        (
            ANSWERS,
            "José,chance,0.01,0.8,0.096,",
            "NA,chance,0.01,0.8,0.096,5",
            ["line 5", "already answered", "line 4"],
        ),
        (TRIALS, "b,transfer", "b,tranfser", ["line 6, column 'phase'", "mean 'transfer'"]),
        (TRIALS, ",,C1", ",,X", ["line 6, column 'response'", "'X'", "training"]),
        (TRIALS, "PC1+PR1", "PC1 PR1", ["line 4, column 'symptoms'", "I1+PC1"]),
        (TRIALS, "PC1+PR1", "PC1+PR1 (again)", ["line 4, column 'symptoms'"]),
        (TRIALS, "PC1+PR1", "PC1+", ["line 4, column 'symptoms'"]),
        (TRIALS, "PC1+PR1", "PC1+pc1", ["line 4", "twice"]),
        (TRIALS, "training,2", "training,1", ["line 3, column 'trial'", "already", "line 2"]),
        (TRIALS, "training,2", "training,", ["line 3, column 'trial'", "missing"]),
        (TRIALS, "training,2", "training,1.002", ["line 3", "whole number"]),
        (SESSION, "?,1", "?,2", ["line 5", "already answered"]),
        (SESSION, "pilot,non-learner,rating", "real,,rating", ["line 6", "never pooled"]),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_bad_input_names_the_place_and_the_cause(read, text, old, new, message):
    with refused("a.csv", *message):
        read(text.replace(old, new))


def test_lines_are_counted_through_titles_and_cells_with_line_breaks(read):
    text = "Title\n\n" + ANSWERS.replace(",2,", ',"2\nI think",').replace("0.1%", "x")
    with refused("line 6, column 'prior'"):
        read(text)


def test_what_is_not_a_table(read, tmp_path):
    with refused("a.csv is empty"):
        read(" \n")
    with refused("no rows"):
        read(ANSWERS.splitlines()[0])
    with refused("not text"):
        read("PK\3\4\0\0")
    with refused("does not exist"):
        read_tables([tmp_path / "none.csv"], unit=None, study=None)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES", "MAX_CELLS"])
def test_size_limits(read, monkeypatch, limit):
    monkeypatch.setattr(grid, limit, 4)
    with refused("limit of 4"):
        read(ANSWERS)


def test_the_unit_is_never_guessed(read):
    with refused("line 2, column 'answer'", "--unit percent", "--unit proportion"):
        read(ANSWERS, unit=None)
    assert len(read(ANSWERS.replace(",2,", ",2%,").replace("95", "95%"), unit=None).answers) == 4
    casscells = ANSWERS.partition("NA,chance")[0]
    assert set(read(casscells, unit=None, study="casscells").answers.unit) == {"percent"}
    own = frame(ANSWERS).assign(unit=["Proportion", "", "", ""]).to_csv(index=False)
    assert list(read(own).answers.unit[:2]) == ["proportion", "percent"]


def test_one_name_for_two_problems_is_refused_within_a_condition(read):
    named = frame(ANSWERS).assign(problem="test").to_csv(index=False)
    assert set(read(named).answers.problem) == {"test"}
    with refused("line 4, column 'prior'", "other rates", "line 2"):
        read(without(named, "condition"))


def test_a_study_decides_which_codes_there_are(read):
    assert len(read(TRIALS.replace(",,C1", ",,C2"), study="medin-edelson").trials) == 5
    with refused("line 4, column 'symptoms'", "'PR2'"):
        read(TRIALS.replace("PC1+PR1", "PC1+PR2"), study="dome-wills-2025")
    with refused("line 2", "no diagnosis task"):
        read(TRIALS, study="casscells")


def test_a_person_may_be_in_both_kinds_of_table(read):
    with refused("--between file (6 people)", "--within file (5 people)"):
        read(ANSWERS, TRIALS)
    data = read(ANSWERS, TRIALS, within="file")
    assert list(data.participants.participant) == ["007", "7", "NA", "José", "b"]
    assert list(data.trials.condition) == ["frequency"] * 3 + ["all"] * 2


def test_a_person_in_two_conditions(read):
    data = read(ANSWERS.replace("José", "7"), within="condition")
    assert list(data.answers.condition[[1, 3]]) == ["frequency", "chance"]
    assert list(data.participants.condition) == ["frequency", "chance + frequency", "chance"]
    assert "only 1 of 3 people are in more than one" in data.warnings[0]
    with refused("line 4", "another condition", "--column condition="):
        read(frame(TRIALS).assign(condition=list("xxyyy")).to_csv(index=False))


@pytest.mark.parametrize(
    "text", [ANSWERS, TRIALS, SESSION, without(TRIALS, "trial")], ids=["a", "t", "s", "unnumbered"]
)
def test_copies_never_count_twice(read, tmp_path, text):
    with refused("b.csv", "a.csv"):
        read(text, text)
    with refused("cop"):
        read(text + text)
    with refused("given twice"):
        read_tables([tmp_path / "a.csv"] * 2, unit="percent", study=None)


def test_a_problem_may_be_repeated_if_the_repeats_are_numbered(read):
    twice = frame(ANSWERS).iloc[[0, 0]].assign(trial=[1, 2])
    assert len(read(twice.to_csv(index=False)).answers) == 2


def test_a_session_file(read):
    data = read(SESSION, unit=None)
    assert (data.mode, list(data.participants.status)) == ("pilot", ["non-learner"])
    assert list(data.answers.answer) == ["=1/50"]
    assert list(data.trials.response) == ["C1"]


@pytest.mark.parametrize("typed", ["=1+1", "-2", "'=2", "'2", "@", "\t2", "'\t2", "NA"])
def test_an_answer_comes_back_from_a_session_file_as_typed(read, typed):
    assert (
        read(SESSION.replace("'=1/50", formulas_as_text([typed]).get(typed, typed))).answers.answer[
            0
        ]
        == typed
    )


def test_two_diagnosis_tasks_of_a_session_stay_apart(read):
    data = read(frame(SESSION).iloc[[1, 1]].assign(task=["first", "second"]).to_csv(index=False))
    assert list(data.trials.condition) == ["all/first", "all/second"]
    assert list(data.participants.condition) == ["all"]


def test_someone_who_declined_is_still_listed(read):
    data = read(SESSION.splitlines()[0] + "\ns2,real,declined,consent,,,,,no,,,,,,,\n")
    assert list(data.participants.status) == ["declined"]
    assert data.answers.empty


def test_a_dataframe_reads_like_its_file(read):
    table = pd.read_csv(io.StringIO(TRIALS), dtype={"trial": float}, index_col="participant")
    assert_frame_equal(read_tables([table], unit=None, study=None)[0].trials, read(TRIALS).trials)
    with refused("DataFrame 1, row 2, column 'rt'"):
        read_tables([table.assign(rt=[1, -1, 1, 1, 1])], unit=None, study=None)


def test_without_numbers_the_order_is_the_files_and_training_comes_first(read):
    head, *rows = without(TRIALS, "trial").splitlines(keepends=True)
    data = read(head + rows[2], head + rows[1] + rows[0])
    assert list(data.trials.symptoms) == ["I1+PR1", "I1+PC1", "PC1+PR1"]


@settings(derandomize=True, deadline=None, database=None, max_examples=15)
@given(
    st.permutations(range(12)),
    st.sampled_from([[*range(12)], [*range(1, 9), 1, 2, 3, 4], [1, 2, 3, 4] * 3]),
)
def test_numbers_give_the_order_by_session_phase_or_block(shuffle, numbers):
    table = pd.DataFrame({"trial": numbers, "rt": range(12)}).assign(
        participant="p",
        phase=["training"] * 8 + ["transfer"] * 4,
        block=[1] * 4 + [2] * 4 + [1] * 4,
        symptoms="I1",
        response="C1",
    )
    trials = read_tables([table.iloc[shuffle]], unit=None, study=None)[0].trials
    assert list(trials.rt) == [*range(12)]
    assert list(trials.trial) == [*range(1, 9), 1, 2, 3, 4]
