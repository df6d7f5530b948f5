"""One problem in each format: what is shown, and the key that follows from it."""

from collections import Counter
from fractions import Fraction

import pytest
from lab import Scripted, sit, study_file

from baserate import BaserateError
from baserate.experiments.screens import Slider
from baserate.experiments.session.dry_run import always_correct, play
from baserate.stimuli.loading import load_study

SCENARIOS = {
    "en": """
        one = "a woman"
        many = "women"
        it = "she"
        who = "who"
        hypotheses = [["is ill", "are ill"], ["is well", "are well"]]
        evidence = ["tests positive", "test positive"]
        no_evidence = ["tests negative", "test negative"]""",
    "de": """
        one = "ein Kind"
        many = "Kinder"
        it = "es"
        who = "die"
        hypotheses = [["ist krank", "sind krank"], ["ist gesund", "sind gesund"]]
        evidence = ["hustet", "husten"]
        no_evidence = ["hustet nicht", "husten nicht"]""",
    "es": """
        one = "una mujer"
        many = "mujeres"
        it = "ella"
        who = "que"
        hypotheses = [["está enferma", "están enfermas"], ["está sana", "están sanas"]]
        evidence = ["da positivo", "dan positivo"]
        no_evidence = ["da negativo", "dan negativo"]""",
}
MAMMOGRAPHY = 'prior = "1%"\nhit_rate = "80%"\nfalse_alarm_rate = "9.6%"\npopulation = 1000'
SINGLE_CASES = 'prior = "1%"\nhit_rate = 1\nfalse_alarm_rate = "1/99"\npopulation = 100'


@pytest.fixture
def pose(tmp_path):
    def pose(format, rates=MAMMOGRAPHY, language="en", answer="number"):
        text = f"""
            language = "{language}"
            [tasks.q]
            kind = "questionnaire"
            format = "{format}"
            answer = "{answer}"
            [tasks.q.scenario]{SCENARIOS[language]}
            [tasks.q.problems.p]
            {rates}"""
        return asked(study_file(tmp_path, text), "all").screen

    return pose


def asked(study, condition):
    trials = play(load_study(study).design(condition), always_correct)
    [trial] = (trial for trial in trials if trial.name == "answer")
    return trial


def key(trial):
    b, h, f = (trial.data[name] for name in ("prior", "hit_rate", "false_alarm_rate"))
    return b * h / (b * h + (1 - b) * f)


def test_the_key_follows_the_numbers_shown():
    percentages, counts = (asked("mammography", c) for c in ("probabilities", "frequencies"))
    assert "9.6%" in percentages.screen.text and round(key(percentages), 4) == 0.0776
    assert "990 who do not have breast cancer, 95 get" in counts.screen.text
    assert key(counts) == pytest.approx(8 / 103) and round(key(counts), 4) == 0.0777


def test_probabilities(pose):
    screen = pose("probabilities")
    assert screen.text == (
        "The probability that a woman is ill is 1%. If a woman is ill, the probability is 80% that "
        "she tests positive. If a woman is well, the probability is 9.6% that she tests positive."
    )
    assert screen.question == (
        "Suppose that a woman tests positive. What is the probability that she is ill?"
    )


def test_frequencies_with_an_answer_in_two_boxes(pose):
    screen = pose("frequencies", answer="ratio")
    assert screen.text == (
        "10 out of every 1000 women are ill. Of the 10 who are ill, 8 test positive. "
        "Of the 990 who are well, 95 test positive."
    )
    assert screen.question == "Of the women who test positive, how many are ill?"
    assert screen.out_of == "out of"


def test_icons(pose):
    groups = pose("icons").figure.groups
    assert [(group.label, group.count, group.hypothesis, group.marked) for group in groups] == [
        ("8 are ill and test positive", 8, 0, True),
        ("2 are ill and test negative", 2, 0, False),
        ("95 are well and test positive", 95, 1, True),
        ("895 are well and test negative", 895, 1, False),
    ]


def test_a_tree_with_single_cases(pose):
    def words(node):
        return [f"{node.count} {node.label}", *map(words, node.children)]

    assert words(pose("tree", SINGLE_CASES).figure) == [
        "100 women",
        ["1 is ill", ["1 tests positive"], ["0 test negative"]],
        ["99 are well", ["1 tests positive"], ["98 test negative"]],
    ]


@pytest.mark.parametrize(
    ("language", "text", "legend"),
    [
        (
            "en",
            "1 out of every 100 women is ill. The one who is ill tests positive. "
            "Of the 99 who are well, 1 tests positive.",
            "1 is ill and tests positive",
        ),
        (
            "de",
            "Auf je 100 Kinder kommt 1 Fall, für den gilt: es ist krank. In diesem einen Fall "
            "gilt: es ist krank und hustet. 99 sind gesund, und in 1 Fall davon gilt: es hustet.",
            "1 ist krank und hustet",
        ),
        (
            "es",
            "1 de cada 100 mujeres está enferma. Solo una mujer está enferma, y da positivo. "
            "De 99 mujeres que están sanas, 1 da positivo.",
            "1 está enferma y da positivo",
        ),
    ],
)
def test_a_count_of_one_takes_the_singular(pose, language, text, legend):
    assert pose("frequencies", SINGLE_CASES, language).text == text
    assert pose("icons", SINGLE_CASES, language).figure.groups[0].label == legend


@pytest.mark.parametrize("language", ["de", "es"])
@pytest.mark.parametrize("format", ["probabilities", "frequencies", "icons", "tree", "experience"])
def test_a_translation_leaves_no_placeholder_and_has_its_decimal_mark(pose, language, format):
    screen = pose(format, language=language)
    assert screen.question.endswith("?") and "{" not in screen.text + screen.question
    assert ("9,6%" if format == "probabilities" else "1000") in screen.text


def test_three_hypotheses_are_all_stated_and_all_in_the_key():
    words, tree = (asked("three-hypotheses", c) for c in ("probabilities", "tree"))
    assert "comes from Cedar is 60%" in words.screen.text
    assert "comes from Birch, the probability is 20% that it is red" in words.screen.text
    assert [farm.children[0].count for farm in tree.screen.figure.children] == [7, 6, 6]
    assert (key(words), key(tree)) == pytest.approx((7 / 19, 7 / 19))


@pytest.mark.parametrize(
    ("format", "rates", "message"),
    [
        ("frequencies", MAMMOGRAPHY.replace("1000", "10"), "a count rounds to 0"),
        ("icons", MAMMOGRAPHY.replace("1000", "10000"), "at most 1,000 cases"),
        ("tree", "prior = 0.3", "give `hit_rate`"),
        ("tree", "prior = 0.3\nhit_rate = 1\nrivals = [{prior = 0.6, likelihood = 1}]", "to 0.9,"),
    ],
)
def test_a_problem_that_cannot_be_posed_is_refused(pose, format, rates, message):
    with pytest.raises(BaserateError, match=message):
        pose(format, rates)


def test_experience_has_the_exact_frequencies_in_an_order_of_ones_own(tmp_path):
    decks = []
    for _ in range(2):
        person = Scripted()
        sit(tmp_path, "description-experience", person=person, condition="experience")
        decks.append([(case.screen.cues[0], case.data["expected"]) for case in person.did("case")])
        assert Counter(decks[-1]) == {
            ("A person tests positive", "H1"): 7,
            ("A person tests negative", "H1"): 3,
            ("A person tests positive", "H2"): 18,
            ("A person tests negative", "H2"): 72,
        }
        told = Counter(screen.question for screen in person.saw("case-feedback"))
        assert told["Correct: this person has the disease."] == 10
    assert decks[0] != decks[1]


def test_description_and_experience_ask_the_very_same_question():
    told, met = (asked("description-experience", c) for c in ("description", "experience"))
    assert type(told.screen) is type(met.screen) is Slider
    assert (told.screen.question, told.data) == (met.screen.question, met.data)
    assert key(met) == pytest.approx(Fraction(28, 100))
    assert "70%" in told.screen.text and "%" not in met.screen.text
