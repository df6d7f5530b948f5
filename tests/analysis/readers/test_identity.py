"""An ID that recurs is one person or several as is declared, and never by a guess."""

import tomllib

import made_up
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import baserate
from baserate import BaserateError
from baserate.analysis.readers.read import read_datasets
from baserate.commands.reading import _reading

RESTART = {
    "counts.csv": "id,worker,format,answer|1,a,counts,8|2,b,counts,8|3,c,counts,70",
    "percents.csv": "id,worker,format,answer|1,d,percents,80|2,e,percents,8",
}
COLUMNS = {"participant": "id", "condition": "format"}
RATED = "prior,hit_rate,false_alarm_rate,answer"
LOW, HIGH = "0.1,0.8,0.2,50%", "0.7,0.8,0.2,50%"
TRAINED = "{0},training,I1+PC1,C1,C1|{0},training,I1+PR1,R1,R1"
TRIALS = "phase,symptoms,disease,response"


def people(dataset):
    return list(dataset.participants.participant)


def test_ids_that_restart_in_each_condition(read_files):
    options = r"--between condition \(5 people\).*--within condition \(3 people\)"
    with pytest.raises(
        BaserateError, match=rf"percents.csv, line 2.*counts.csv, line 2.*{options}"
    ):
        read_files(RESTART, columns=COLUMNS)
    for name in ("condition", "Format", "file", "worker"):
        assert len(people(read_files(RESTART, columns=COLUMNS, between=name))) == 5
    for name in ("condition", "format"):
        data = read_files(RESTART, columns=COLUMNS, within=name)
        assert (people(data), "condition" in data.within) == (["1", "2", "3"], True)


def test_the_options_give_the_counts_of_each_group():
    table = pd.concat(
        [
            made_up.answers(["2%"] * 5 + ["95%"], format="counts"),
            made_up.answers(["2%"] + ["95%"] * 7, format="percents"),
        ]
    )
    results = baserate.analyze(
        table, **_reading(column=["condition=format"], between=["condition"])
    )
    assert len(results.participants) == 14
    assert results.accuracy[["n_correct", "n"]].to_numpy().tolist() == [[5, 6], [1, 8]]


def test_a_few_shared_ids_among_many(read_files):
    rows = [f"{n},a,8" for n in range(40)] + [f"{n},b,80" for n in range(37, 77)]
    text = "participant,condition,answer|" + "|".join(rows)
    with pytest.raises(BaserateError, match=r"3 of 77 IDs recur.*\(80 people\)"):
        read_files(text)
    assert people(read_files(text, between="condition"))[36:38] == ["36", "37 (a)"]
    assert "only 3 of 77 people" in read_files(text, within="condition").warnings[0].shareable


@pytest.mark.parametrize("column", ["session", "Lab", "group", "worker", "Ort"])
def test_ids_that_restart_with_other_problems_in_one_file(read_files, column):
    rows = [f"{lab},{n},{rates}" for lab, rates in (("x", LOW), ("y", HIGH)) for n in (1, 2)]
    rows.insert(1, f"x,1,{LOW.replace('0.1', '0.2')}")
    text = f"{column},participant,{RATED}|" + "|".join(rows)
    with pytest.raises(BaserateError, match=rf"--between {column} \(4 people\)"):
        read_files(text, constants={})
    assert len(people(read_files(text, constants={}, between=column))) == 4
    assert len(people(read_files(text, constants={}, within=column))) == 2


def test_a_table_that_is_sorted_by_problem_needs_no_declaration(read_files):
    text = f"variable,participant,{RATED}|q1,1,{LOW}|q1,2,{LOW}|q2,1,{HIGH}|q2,2,{HIGH}"
    assert people(read_files(text, constants={})) == ["1", "2"]


def test_unless_each_problem_has_other_ids(read_files):
    text = f"participant,{RATED}|1,{LOW}|2,{LOW}|1,{HIGH}|2,{HIGH}|3,{HIGH}"
    with pytest.raises(BaserateError, match=r"--between prior \(5 people\)"):
        read_files(text, constants={})
    assert len(people(read_files(text, constants={}, between="prior"))) == 5
    assert len(people(read_files(text, constants={}, within="prior"))) == 3


def test_ids_in_several_files_with_other_problems(read_files):
    files = {"x.csv": f"participant,{RATED}|1,{LOW}", "y.csv": f"participant,{RATED}|1,{HIGH}"}
    with pytest.raises(BaserateError, match=r"--between file \(2 people\).*--within file"):
        read_files(files, constants={})
    assert people(read_files(files, constants={}, between="file")) == ["1 (x.csv)", "1 (y.csv)"]
    assert people(read_files(files, constants={}, within="file")) == ["1"]


@pytest.mark.parametrize("spelling", ["7", "7.0", "007."])
def test_an_id_that_another_file_spells_differently(read_files, spelling):
    files = {"x.csv": "participant,answer|007,8", "y.csv": f"participant,answer|{spelling},80"}
    with pytest.raises(BaserateError, match=r"y\.csv, line 2.*only in.*--between file"):
        read_files(files)
    assert people(read_files(files, between="file")) == ["007", spelling]


def test_a_column_named_file_is_not_the_file(read_files):
    files = {f"{lab}.csv": f"participant,file,answer|1,a.png,{n}" for n, lab in enumerate("xy")}
    with pytest.raises(BaserateError, match="--between files "):
        read_files(files)
    assert len(people(read_files(files, between="files"))) == 2


def test_a_field_of_the_file_name_can_be_declared(read_files):
    files = {"1_pre.csv": "answer|80", "1_post.csv": "answer|8"}
    pattern = "{participant}_{visit}"
    assert people(read_files(files, file_name=pattern, between="visit")) == ["1 (pre)", "1 (post)"]
    data = read_files(files, file_name=pattern, within="visit")
    assert (people(data), list(data.answers.answer)) == (["1"], ["80", "8"])


def test_one_declaration_does_not_settle_another_column(read_files):
    text = "participant,lab,condition,trial,answer|1,x,a,1,8|1,x,b,2,9|1,y,a,3,7|1,y,b,4,6"
    with pytest.raises(BaserateError, match="--between lab"):
        read_files(text, within="condition")
    with pytest.raises(BaserateError, match="--within condition"):
        read_files(text, between="lab")
    assert people(read_files(text, between="lab", within="condition")) == ["1 (x)", "1 (y)"]


def test_a_condition_of_two_columns_may_be_mixed(read_files):
    text = "participant,aid,rate,answer|1,tree,low,8|1,tree,high,9|1,none,low,7|1,none,high,6"
    columns = {"condition": ["aid", "rate"]}
    with pytest.raises(BaserateError, match="--between aid"):
        read_files(text, columns=columns, within="rate")
    data = read_files(text, columns=columns, between="aid", within="rate")
    assert people(data) == ["1 (tree)", "1 (none)"]


def test_one_row_and_one_persons_file_need_no_declaration(read_files):
    problems = {name: {"condition": name} for name in "ab"}
    assert people(read_files("participant,a,b|1,8,80", problems=problems)) == ["1"]
    with pytest.raises(BaserateError, match="'1' is one person"):
        read_files("participant,a,b|1,8,80", problems=problems, between="condition")
    assert people(read_files("condition,answer|a,8|b,80", ids="file")) == ["a"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"between": "sesion"}, "Did you mean 'session'"),
        ({"between": "session"}, "line 3, column 'session': it is empty"),
        ({"within": "condition"}, "but each ID is at only one"),
        ({"between": "session", "within": "Session"}, "Keep one"),
    ],
)
def test_a_declaration_that_cannot_act_is_refused(read_files, mapping, message):
    with pytest.raises(BaserateError, match=message):
        read_files("participant,condition,session,answer|1a,a,1,8|1b,b,,80", **mapping)


def test_a_studys_conditions_are_between_people(read_files, tmp_path):
    (tmp_path / "two.toml").write_text(
        'name = "two"\n[tasks.main]\nkind = "questionnaire"\n[tasks.main.problems.test]\n'
        'prior = "1%"\nhit_rate = "80%"\nfalse_alarm_rate = "9.6%"\n'
        'text = "{prior}, {hit_rate}, {false_alarm_rate}."\nquestion = "How likely?"\n'
        "[conditions.counts]\n[conditions.percents]\n"
    )
    data = read_files(RESTART, study="two.toml", columns=COLUMNS)
    assert len(people(data)) == 5 and "study's conditions hold different" in data.warnings[0]
    assert len(people(read_files(RESTART, "two.toml", columns=COLUMNS, within="condition"))) == 3


def test_learners_whose_ids_restart_or_who_learn_twice(read_files):
    text = f"participant,condition,{TRIALS}|{TRAINED.format('1,a')}|{TRAINED.format('1,b')}"
    with pytest.raises(BaserateError, match="--between condition"):
        read_files(text)
    assert people(read_files(text, between="condition")) == ["1 (a)", "1 (b)"]
    assert list(read_files(text, within="condition").trials.trial) == [1, 2, 1, 2]
    with pytest.raises(BaserateError, match="training only in another condition"):
        read_files(text + "|1,ambiguous,transfer,I1,,C1", within="condition")


def test_unnumbered_trials_whose_ids_come_back(read_files):
    header = f"participant,{TRIALS}|"
    with pytest.raises(BaserateError, match=r"line 6.*'1' comes back.*line 2"):
        read_files(header + "|".join(map(TRAINED.format, "121")))
    rows = "|".join(map(TRAINED.format, "12")).split("|")
    assert people(read_files(header + "|".join(rows[::2] + rows[1::2]))) == ["1", "2"]


@pytest.mark.parametrize(
    "files",
    [
        "code,answer|ab,8|ab,9|cd,80",
        "code,answer|7,8|9,9|7,80|9,70",
        "trial,answer|1,8|2,9",
        {"pre.csv": "answer|8|80", "post.csv": "answer|9|70"},
        {
            "1_learn.csv": f"n,{TRIALS}|{TRAINED.format(0)}",
            "1_test.csv": f"{TRIALS}|transfer,I1,,C1",
        },
    ],
)
def test_without_ids_it_is_asked_what_a_person_is(read_files, files):
    with pytest.raises(BaserateError, match=r"--column participant=.*--ids file.*--ids row"):
        read_files(files)


def test_someone_who_took_a_survey_twice(read_files):
    text = "ResponseId,Finished,PROLIFIC_PID,answer|R_1,1,a,8|R_2,1,b,9|R_3,1,a,7"
    with pytest.raises(BaserateError, match=r"line 4.*participant=PROLIFIC_PID.*=ResponseId"):
        read_files(text)
    data = read_files(text, columns={"participant": "ResponseId"})
    assert "another column of IDs" in data.warnings[0]


@pytest.mark.parametrize(
    ("header", "role"),
    [
        ("id,worker,format,answer", "participant"),
        ("ID,name,format,answer", "participant"),
        ("subject,prior,estimate,response", "answer"),
        ("phase,cue,resp,choice", "response"),
    ],
)
def test_the_draft_leaves_a_doubtful_column_to_the_user(read_files, header, role):
    with pytest.raises(BaserateError, match=r"mapping\.toml") as error:
        read_files(f"{header}|1,2,3,4", constants={})
    assert tomllib.loads(str(error.value).partition("\n\n")[2])["columns"][role] == "?"


@settings(max_examples=12)
@given(st.lists(st.tuples(*[st.sampled_from("12")] * 3), min_size=1, max_size=6, unique=True))
def test_there_are_as_many_people_as_declared(rows):
    table = pd.DataFrame(rows, columns=["participant", "lab", "condition"])
    table = table.assign(prior=0.1, hit_rate=0.8, false_alarm_rate=0.2, answer="5%")
    [data], _ = read_datasets(table, mapping={"between": ["lab", "condition"]})
    assert len(people(data)) == len(data.answers) == len(rows)
    if table.participant.is_unique:
        assert len(people(read_datasets(table)[0][0])) == len(rows)
    else:
        with pytest.raises(BaserateError, match="--between"):
            read_datasets(table)
