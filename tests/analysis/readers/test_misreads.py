"""Ordinary files that could give a wrong number without a word, and their harmless look-alikes."""

import made_up
import numpy as np
import pandas as pd
import pytest

import baserate
from baserate import BaserateError
from baserate.analysis.readers.read import read_datasets

RATES = {"prior": 0.15, "hit_rate": 0.8, "false_alarm_rate": 0.2}
CAB = {"unit": "percent", "problems": {"cab": RATES}}
WITH_ID = CAB | {"columns": {"participant": "ID"}}
BLOCK = made_up.block()
SWAPPED = [("I1+PR1", "R1")] * 3 + [("I1+PC1", "C1")]
CROSSED = [("I1+PR1", "C1")] * 3 + [("I1+PC1", "R1")]


@pytest.fixture
def sheet(tmp_path):
    """Writes rows that are set apart by |."""

    def write(text, name="a.csv"):
        (tmp_path / name).write_text(text.replace("|", "\n"), "utf-8")
        return tmp_path / name

    return write


def read(source, mapping=None, **options):
    [dataset], _ = read_datasets(source, mapping=mapping, **options)
    return dataset


def trained(*trainings):
    return pd.concat(made_up.person(f"p{n}", training=t) for n, t in enumerate(trainings))


@pytest.mark.parametrize("names", [("fever", "rash"), ("1", "2"), ("a.png", "b.png"), ()])
def test_symptoms_in_two_columns_stay_apart(sheet, names):
    first, second = names or ("I1", "PC1")
    path = sheet(f"participant,phase,a,b,disease,response|p,training,{first},{second},C1,C1")
    labels = {"symptoms": {first: "I1", second: "PC1"}} if names else {}
    trials = read(path, {"columns": {"symptoms": ["a", "b"]}, "labels": labels}).trials
    assert list(trials.symptoms) == ["I1+PC1"]


@pytest.mark.parametrize("unit", ["percent", "proportion"])
def test_a_correction_that_may_be_in_either_unit_is_refused(unit):
    coded = pd.DataFrame({"answer": ["half"], "correction": ["0.45"]})
    with pytest.raises(BaserateError, match=r"row 1.*Write 45% or 0\.45%"):
        read(made_up.answers(["half"]), unit=unit, corrections=coded)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("ID,cab|1,41|2,80|3,15||M,45.3|SD,32.7", "6, 7"),
        ("ID,cab|1,41|2,80|3,15||M,50|SD,20", "6, 7"),
        ("ID,cab|AB,41|CD,80|EF,15|MW,45|Stdabw,32.7|N,3", "5, 6, 7"),
        ("ID,cab|AB,41|CD,80|EF,15||Moyenne,45.33|Écart,26.7", "6, 7"),
        ("ID,cab|1,41|2,81|M,61||3,15|4,25|M,20", "4, 8"),
        ("ID,cab|1,41|2,80|Mittelwert,3|3,15", "4"),
        ("cab|25|20|30||25", "6"),
        ("cab|41|80|15|45.33", "5"),
    ],
)
def test_summary_rows_are_refused_and_can_be_dropped(sheet, text, lines):
    mapping = WITH_ID if text.startswith("ID") else CAB
    with pytest.raises(BaserateError, match=f"summary.*leave out line {lines}, [ap]"):
        read(sheet(text), mapping)
    people = len([row for row in text.split("|") if row]) - 1 - len(lines.split())
    assert len(read(sheet(text), mapping | {"summaries": "drop"}).answers) == people


@pytest.mark.parametrize(
    "text",
    [
        "ID,cab|AB,41|M,80|SD,15|CD,45",
        "ID,cab|AB,41|CD,80|SD,80|M,41",
        "ID,cab|1,40|2,80||3,60",
        "cab|40|80||60|15|80",
        "cab|40|80|60",
        "ID,cab|AB,no idea|CD,80|EF,15",
        "ID,cab|1,I could not say|2,80|3,15",
    ],
)
def test_people_who_resemble_a_summary_or_a_header_are_read(sheet, text):
    data = read(sheet(text), WITH_ID if text.startswith("ID") else CAB)
    assert len(data.answers) == len([row for row in text.split("|") if row]) - 1


def test_the_mapping_can_vouch_for_a_row(sheet):
    path = sheet("ID,cab|AB,40|CD,80|M,60")
    assert len(read(path, WITH_ID | {"summaries": "keep"}).answers) == 3


@pytest.mark.parametrize(
    ("text", "mapping"),
    [
        ("ID,cab|Interview number,Taxi: 01|101,41|102,80", WITH_ID),
        ("ID,cab|Your initials,Estimate|AB,41|CD,80", WITH_ID),
        ("cab|How likely is it blue?|41|80", CAB),
    ],
)
def test_question_text_is_no_participant(sheet, text, mapping):
    with pytest.raises(BaserateError, match=r"line 2: .*header_rows = 2"):
        read(sheet(text), mapping)
    assert list(read(sheet(text), mapping | {"header_rows": 2}).answers.answer) == ["41", "80"]


@pytest.mark.parametrize("study", [None, "medin-edelson"])
@pytest.mark.parametrize("other", [SWAPPED, CROSSED])
@pytest.mark.parametrize(("usual", "odd", "named"), [(2, 2, r"p\d, p\d"), (11, 1, "p11")])
def test_unmapped_counterbalancing_is_refused(other, usual, odd, named, study):
    table = trained(*[BLOCK * 4] * usual, *[other * 4] * odd)
    with pytest.raises(BaserateError, match=rf"training of {named} is unlike.*\[\[groups\]\]"):
        read(table, study=study)
    table["condition"] = table["participant"].str[1:].astype(int) < usual
    assert len(read(table).participants) == usual + odd


def drawn(rng, cases, n):
    return [cases[i] for i in rng.integers(len(cases), size=n)]


def test_so_it_is_in_randomly_drawn_training():
    rng = np.random.default_rng(1)
    with pytest.raises(BaserateError, match="R1 more often than C1"):
        read(trained(*(drawn(rng, cases, 24) for cases in [BLOCK, SWAPPED] * 8)))


def test_one_swapped_person_is_found_among_many_with_randomly_drawn_training():
    rng = np.random.default_rng(1)
    with pytest.raises(BaserateError, match="training of p39 is unlike"):
        read(trained(*(drawn(rng, cases, 32) for cases in [BLOCK] * 39 + [SWAPPED])))


def test_swapped_labels_are_found_although_someone_broke_off():
    with pytest.raises(BaserateError, match="R1 more often than C1"):
        read(trained(*[BLOCK * 4] * 3, *[SWAPPED * 4] * 2, BLOCK + BLOCK[:2]))


@pytest.mark.parametrize("n", [2, 4, 8, 40])
@pytest.mark.parametrize("cases", [BLOCK, BLOCK + SWAPPED, BLOCK + CROSSED])
def test_chance_is_not_taken_for_counterbalancing(cases, n):
    rng = np.random.default_rng(n)
    assert len(read(trained(*(drawn(rng, cases, n) for _ in range(40)))).participants) == 40


def test_nor_are_phases_of_different_lengths():
    lengths = [(4, 12), (12, 4), (4, 16), (16, 4), (8, 0), (5, 14)] * 3
    table = trained(*(SWAPPED * early + BLOCK * late for early, late in lengths))
    assert len(read(table).participants) == 18


@pytest.mark.parametrize("field", ["condition", "cb"])
def test_a_field_of_the_file_name_serves_as_a_column(sheet, field):
    text = "phase,symptoms,disease,response|training,I1,d,d"
    paths = [sheet(text, f"{n}_{group}.csv") for n, group in enumerate("ABC")]
    mapping = {
        "file_name": f"{{participant}}_{{{field}}}",
        "drop": {field: "C"},
        "groups": [
            {"when": {field: "A"}, "disease": {"d": "C1"}},
            {"when": {field: "B"}, "disease": {"d": "R1"}},
        ],
    }
    assert list(read(paths, mapping).trials.disease) == ["C1", "R1"]


def test_a_field_and_a_column_must_agree(sheet):
    mapping = CAB | {"file_name": "{participant}_{cb}", "keep": {"cb": "A"}}
    with pytest.raises(BaserateError, match="line 2, column 'cb': the file's name gives 'A'"):
        read(sheet("cb,cab|B,41", "1_A.csv"), mapping)


def test_an_empty_row_is_no_second_answer(sheet):
    results = baserate.analyze(sheet("ID,cab|1,|1,41|2,80|2,|3,|3,"), mapping=WITH_ID)
    assert list(results.answers.answer) == ["41", "80", ""]
    assert list(results.rows.query("reason.str.startswith('no answer')").lines) == ["2, 5, 7"]
    with pytest.raises(BaserateError, match="line 3, column 'ID': '1' already answered"):
        read(sheet("ID,cab|1,40|1,41"), WITH_ID)


def test_one_of_two_columns_of_a_name_can_be_chosen(sheet):
    path = sheet("Title,,|ID,x,x|1,12,95")
    with pytest.raises(BaserateError, match='"x#2"'):
        read(path, WITH_ID | {"problems": {"x": RATES}})
    problems = {"a": RATES | {"answer": "x#2"}, "b": RATES | {"answer": "x#1"}}
    assert list(read(path, WITH_ID | {"problems": problems}).answers.answer) == ["95", "12"]


def test_the_rows_of_someone_left_out_have_their_lines():
    table = pd.concat([made_up.choosers([2, 7]), made_up.person("quit"), made_up.person("too")])
    rows = baserate.analyze(table).rows
    assert list(rows.query("reason.str.startswith('participant')").lines) == ["29 to 36"]
