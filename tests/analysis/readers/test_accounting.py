"""Every condition, person and answer of a table is used, or is named with the reason."""

import pandas as pd
import pytest
from openpyxl import Workbook

from baserate import BaserateError
from baserate.analysis.readers.read import read_datasets
from baserate.analysis.word_problems.scoring import score_answers
from baserate.support.remark import Remark

RATIO = {"answer": "top", "out_of": "bottom"}
JSPSYCH = "trial_type,trial_index,time_elapsed,participant,condition,answer"


def correct(dataset):
    scored = score_answers(dataset.answers, None).groupby("condition").correct
    return {name: (own.sum(), own.count()) for name, own in scored}


def said(dataset):
    return " ".join(dataset.warnings)


@pytest.mark.parametrize("none", ["", "NA", "n/a", "-99"])
@pytest.mark.parametrize("file_each", [False, True])
def test_only_one_group_answered_with_a_ratio(read_files, none, file_each):
    rows = ["1,counts,8,103", "2,counts,8,10", "3,counts,8,"]
    rows += [f"4,percents,7.8,{none}", f"5,percents,80,{none}"]
    header = "participant,condition,top,bottom|"
    files = (
        {f"p{row[0]}.csv": header + row for row in rows} if file_each else header + "|".join(rows)
    )
    data = read_files(files, columns=RATIO, missing=-99)
    assert correct(data) == {"counts": (1, 2), "percents": (1, 2)}
    assert 'in counts with no second number for "out of" were not scored' in said(data)


@pytest.mark.parametrize(
    ("rows", "mapping", "message"),
    [
        ("3,b,|4,b,", {}, "Of 2 answers in b, 2 could not be scored"),
        ("3,b,eighty|4,b,eight", {}, "Of 2 answers in b, 2 could not be scored"),
        ("3,b,0.8|4,b,0.08", {}, "none of 2 is above 1"),
        ("3,b,80|4,b,8", {"keep": {"condition": ["a", "bb"]}}, r"(not kept): 1. They are: b"),
        ("3,b,80|4,b,8", {"drop": {"participant": [3, 4]}}, r"(dropped): 1. They are: b"),
        ("3,A,80|4,A,8", {}, "differ only in case or a full stop were taken as one: a"),
    ],
)
def test_a_condition_that_is_lost_is_named(read_files, rows, mapping, message):
    assert message in said(
        read_files(f"participant,condition,answer|1,a,8|2,a,80|{rows}", **mapping)
    )


def test_a_condition_without_a_key_is_named(read_files):
    text = "participant,condition,prior,hit_rate,false_alarm_rate,answer|1,a,.1,1,.1,5%|2,b,.1,,,5%"
    assert "No answer in b can be scored" in said(read_files(text, constants={}))


def test_an_empty_condition_does_not_vanish_into_another(read_files):
    text = "participant,condition,trial,answer|1,1,1,8|1,0,2,80"
    with pytest.raises(BaserateError, match=r"line 3.*missing.*--between condition"):
        read_files(text, missing=0)
    assert set(read_files(text, missing=0, between="condition").answers.condition) == {"1"}
    files = {"x.csv": "participant,condition,answer|1,a,8", "y.csv": "participant,arm,answer|2,b,8"}
    with pytest.raises(BaserateError, match=r"y\.csv, line 2, condition: it is missing"):
        read_files(files)


def test_a_log_may_give_its_condition_once_and_call_it_none(read_files):
    log = JSPSYCH + "|instructions,0,1,{},{},|survey-text,1,2,,,8"
    files = {"x.csv": log.format(1, "tree"), "y.csv": log.format(2, "None")}
    data = read_files(files | {"z.csv": log.format(3, "venn").removesuffix("8")})
    assert list(data.answers.condition) == ["tree", "None"]
    assert "They are: 3." in said(data) and "They are: venn." in said(data)


@pytest.mark.parametrize(
    ("encoding", "groups", "answer"),
    [
        ("gb18030", ["概率", "频率"], "７．８％"),
        ("cp932", ["確率", "頻度"], "７．８％"),
        ("cp1251", ["вероятность", "частота"], "7.8"),
        ("cp1252", ["Größe", "José"], "7.8"),
    ],
)
@pytest.mark.parametrize("n", [3, 200])
def test_a_legacy_encoding_is_read_and_named(read_files, encoding, groups, answer, n):
    rows = (f"{i},{groups[i % 2]},{answer}" for i in range(2 * n))
    data = read_files("participant,condition,answer|" + "|".join(rows), saved_as=encoding)
    assert correct(data) == dict.fromkeys(groups, (n, n))
    assert data.warnings[0].shareable == f"Text that is not Unicode was read as {encoding}."


def test_the_encoding_can_be_given_and_leaves_utf8_alone(read_files):
    text = "participant,condition,answer|1,częstość,8"
    for saved_as in ("cp1250", "utf-8"):
        data = read_files(text, saved_as=saved_as, encoding="cp1250")
        assert (data.answers.condition[0], data.warnings) == ("częstość", ())
    with pytest.raises(BaserateError, match="line 2: this is not text in ascii"):
        read_files(text, saved_as="cp1250", encoding="ascii")
    with pytest.raises(BaserateError, match="'base64' is not an encoding"):
        read_files(text, encoding="base64")


@pytest.mark.parametrize("last", ["Max,80", "Min,8", "Md,70", "SD,80", "M,70", "N,8"])
def test_a_name_is_no_summary(read_files, last):
    assert len(read_files(f"participant,answer|Ann,8|Bob,80|Eva,70|{last}").answers) == 4


@pytest.mark.parametrize("last", ["M,52.7", "SD,39.0", "N,3", "Min,8|Max,80", "|Max,80"])
def test_a_summary_is_no_name(read_files, last):
    with pytest.raises(BaserateError, match="looks like a summary"):
        read_files(f"participant,answer|Ann,8|Bob,80|Eva,70|{last}")


@pytest.mark.parametrize("units", [",%,s", ",(%),[ms]", "unit,percent,seconds", ",0-100,", ",-,-"])
def test_a_row_of_units_is_named_as_such(read_files, units):
    text = f"participant,answer,rt|{units}|1,8,2|2,80,3"
    with pytest.raises(BaserateError, match=r"line 2: .*row of units.*--header-rows 2"):
        read_files(text)
    assert list(read_files(text, header_rows=2).answers.answer) == ["8", "80"]


def test_a_person_who_is_passed_over_as_a_header_is_named(read_files):
    files = {"x.csv": "participant,answer|,%|1,8", "y.csv": "participant,answer|2,80|3,8"}
    assert "line 2 holds no response. In: y.csv." in said(read_files(files, header_rows=2))
    two_tables = "participant,answer|1,8|participant,answer,rt|2,80,3"
    assert "line 2 holds no response" in said(read_files(two_tables))


def test_a_workbook_with_only_a_header_or_a_hidden_sheet(tmp_path):
    book, path = Workbook(), tmp_path / "answers.xlsx"
    book.active.append(["participant", "prior", "hit_rate", "false_alarm_rate", "answer"])
    book.save(path)
    with pytest.raises(BaserateError, match=r"answers\.xlsx, sheet 'Sheet': there are no rows"):
        read_datasets(path)
    book.active.append([1, 0.1, 0.8, 0.2, "5%"])
    book.create_sheet("Control").sheet_state = "hidden"
    book.save(path)
    assert "and not: Control (hidden)" in said(read_datasets(path)[0][0])


def test_each_person_may_have_a_prior_of_their_own(read_files):
    data = read_files(
        "participant,before,signal,answer|a,50,up,75|b,20,up,20|c,90,down,75",
        constants={},
        unit="percent",
        rate_unit="percent",
        columns={"prior": "before", "problem": "signal"},
        problems={
            "up": {"hit_rate": 0.75, "false_alarm_rate": 0.25},
            "down": {"hit_rate": 0.25, "false_alarm_rate": 0.75},
        },
    )
    assert list(score_answers(data.answers, None).bayes) == pytest.approx([3 / 4, 3 / 7, 3 / 4])
    assert data.answers.problem.is_unique


CAB = "participant,prior,hit_rate,false_alarm_rate,answer|1,0.15,0.8,0.2,41"
LEARNED = "participant,phase,symptoms,disease,response|1,training,I1+PC1,C1,C1"


@pytest.mark.parametrize(
    ("text", "study", "message"),
    [
        (CAB.replace("0.15", "0.01"), "cab", "line 2: this problem has prior 1%.*does not ask"),
        (CAB + "|1,0.5,0.8,0.2,41", "cab", "line 3.*--drop"),
        (CAB + "%", "medin-edelson", "it has no word problem"),
        ("participant,prevalence,answer|1,1%,80", "cab", "--column prior=prevalence"),
        ("participant,scenario,answer|1,mammography,80", "cab", "--column problem=scenario"),
        ("participant,problem,answer|1,mammography,80", "cab", "not a problem of the study"),
        ("participant,answer|1,0.8|2,0.41", "cab", "--unit proportion"),
        (LEARNED + "|1,training,I1+PR1,C1,C1", "medin-edelson", r"never trains I1\+PR1 as C1"),
        (LEARNED + "|1,training,PC1,,C1", "medin-edelson", "line 3.*never trains PC1"),
        (LEARNED + "|1,transfer,PC1+PC2+PC3,,C1", "medin-edelson", "does not show PC1"),
    ],
)
def test_a_table_that_contradicts_the_study_is_refused(read_files, text, study, message):
    with pytest.raises(BaserateError, match=message):
        read_files(text, study, constants={})


def test_what_may_be_shared_of_a_remark_names_nobody(read_files):
    text = "participant,condition,SECRET,answer|SECRET1,a,SECRETé,x|SECRET1,b,,8|SECRET2,c,no,8"
    files = {"SECRET.csv": text, "SECRET (1).csv": text, "SECRET0.csv": ""}
    drop = {"participant": ["SECRET2", "SECRET3"]}
    data = read_files(files, saved_as="cp1252", between="condition", drop=drop, missing="SECRET")
    remarks = pd.Series([*data.notes, *data.warnings], dtype=object)
    assert len(remarks) >= 9 and remarks.map(lambda remark: isinstance(remark, Remark)).all()
    assert not any("SECRET" in remark.shareable for remark in remarks)


def test_stray_quotes_hide_nobody_in_a_narrow_table(read_files):
    with pytest.raises(BaserateError, match="line 2: broken quoting"):
        read_files('participant,answer,comment|1,8,"hm|2,80,ok|3,5,so"|4,7,x')


def test_being_in_the_conditions_as_declared_is_no_flag(read_files):
    dataset = read_files("participant,condition,answer|1,a,8|1,b,80|2,a,5", within="condition")
    assert list(dataset.participants["flags"]) == ["", ""]
