from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baserate.stimuli.parse_probability import Reading, read_answer, read_probability
from baserate.support.errors import BaserateError

seeded = settings(derandomize=True, deadline=None, database=None)

WITH_THEIR_OWN_UNIT = {
    0.02: [
        *("2%", " 2  % ", "2 percent", "2 Per Cent.", "２％", "2\u00a0%", "2% chance", "20‰"),
        *("2 out of 100", "2 von 100", "2 de cada 100", "etwa 2 Prozent", "2 por ciento"),
        *("ca. 2 %", "alrededor del 2%", "20 in 1,000 people", "2.000 von 100.000"),
    ],
    0.125: ["١٢٫٥٪", "۱۲٫۵ ٪", "٪۱۲٫۵", "\u200f١٢،٥٪\u061c", "１２．５％", "१२.५%", "١/٨"],
    0.008: ["٨ out of ١٬٠٠٠", "۸ out of ۱٬۰۰۰", "٨ in ١,٠٠٠", "８／１，０００", "٨؉"],
    0.5: ["~50%", "1/2", "50,0 %"],
    1 / 51: ["1/51", "1 in 51", "1 / 51", "about 1 in 51"],
    0.001: ["1 in 1,000", "1 von 1.000", "1 in 1 000", "1 von 1'000", "1,000 in 1,000,000"],
    0.0004: ["1 in 2,500", "1 von 2.500"],
    20 / 1019: ["20 in 1,019", "20 von 1.019"],
    0.01963: ["1.963 in 100", "19,63 von 1.000"],
}


@pytest.mark.parametrize("unit", ["percent", "proportion", None])
@pytest.mark.parametrize(
    ("text", "value"), [(t, v) for v, texts in WITH_THEIR_OWN_UNIT.items() for t in texts]
)
def test_an_answer_with_its_own_unit_ignores_the_declared_one(text, value, unit):
    assert read_answer(text, unit) == Reading(value, None)


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("2", "percent", 0.02),
        ("about 2", "percent", 0.02),
        ("2.", "percent", 0.02),
        ("1,96", "percent", 0.0196),
        ("7,767", "percent", 0.07767),
        (".95", "percent", 0.0095),
        (".95", "proportion", 0.95),
        ("approx .95", "proportion", 0.95),
        ("1,000", "proportion", 1),
        ("1e-05", "proportion", 0.00001),
        ("1,5E-02", "proportion", 0.015),
        ("٠٫٩٥", "proportion", 0.95),
        ("0", "percent", 0),
        ("100", "percent", 1),
    ],
)
def test_a_bare_number_is_in_the_declared_unit(text, unit, value):
    assert read_answer(text, unit) == Reading(value, None)
    assert read_answer(text, None) == Reading(None, "needs a unit")


REFUSED = {
    "empty": ["", " \t"],
    "unreadable": [
        *("1-2", "1 to 2", "<2", "less than 2%", "1:50", "1 zu 50", "2 or 3", "2 5", "1, 96"),
        *("no idea", "nan", "inf", "1e99999999", "9" * 5000, "1_0", "10²", "1½", "1/2/2020", "."),
    ],
    "ambiguous": ["1 in 50.951", "1 in 1,019", "50/50", "٥٠/٥٠", "۱/۵"],
    "out of range": ["101", "-2", "−2%", "3/2", "1/0", "0/0", "1e999", "2,000 in 1,000"],
}


@pytest.mark.parametrize(
    ("text", "problem"),
    [(text, problem) for problem, texts in REFUSED.items() for text in texts],
    ids=lambda text: text[:20],
)
def test_what_is_not_one_probability_is_refused(text, problem):
    assert read_answer(text, "percent") == Reading(None, problem)


@seeded
@given(st.text() | st.text("0123456789.,' /e-%", max_size=12))
def test_any_text_gives_a_proportion_or_a_problem(text):
    reading = read_answer(text, "percent")
    assert reading.value is None if reading.problem else 0 <= reading.value <= 1


@seeded
@given(st.floats(0, 1))
def test_a_float_that_a_program_wrote_comes_back_unchanged(value):
    assert read_answer(repr(value), "proportion").value == value


@pytest.mark.parametrize("text", ["0.001", "0,1 %", "1/1000", "1 in 1,000", "1e-3"])
def test_a_stated_probability_is_exact(text):
    assert read_probability(text) == Fraction(1, 1000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5", r"write 5% or 0\.05"),
        ("150%", "not between 0 and 1"),
        ("", "missing"),
        ("rare", "'rare' is not a probability"),
        ("1 in 1,019", "two ways"),
    ],
)
def test_a_bad_probability_names_the_cause(text, cause):
    with pytest.raises(BaserateError, match=cause):
        read_probability(text)
