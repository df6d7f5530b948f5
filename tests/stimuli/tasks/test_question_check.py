"""The Bayesian answer must fit the question that people read. Only wrong studies are refused."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import study_file

import baserate
from baserate import BaserateError
from baserate.stimuli.loading import load_to_run

SCENARIOS = {
    "spam": (
        *("a message", "messages", "it", "that"),
        [["is spam", "are spam"], ["is genuine", "are genuine"]],
        *(["gets flagged", "get flagged"], ["gets through", "get through"]),
    ),
    "cancer": (
        *("a woman", "women", "she", "who"),
        [["has cancer", "have cancer"], ["does not have cancer", "do not have cancer"]],
        *(["tests positive", "test positive"], ["tests negative", "test negative"]),
    ),
    "husten": (
        *("ein Kind", "Kinder", "es", "die"),
        [["ist krank", "sind krank"], ["ist gesund", "sind gesund"]],
        *(["hustet", "husten"], ["hustet nicht", "husten nicht"]),
    ),
    "prueba": (
        *("una mujer", "mujeres", "ella", "que"),
        [["está enferma", "están enfermas"], ["está sana", "están sanas"]],
        *(["da positivo", "dan positivo"], ["da negativo", "dan negativo"]),
    ),
}
TEXTS = {
    "test": "1% of women have cancer. 80% of those with cancer test positive, and so do 10% of the"
    " others.",
    "pump": "A pump fails on 1% of days. Its alarm sounds on 80% of those, and on 10% of the rest.",
    "terms": "The prevalence of a disease is 1%. A test has a sensitivity of 80% and a specificity"
    " of 90%.",
    "misses": "1 in 100 people is ill. A test misses 20% of the ill, and 10% of the healthy test"
    " positive.",
    "counts": "10 out of every 1,000 women have cancer. Of the 10 with cancer, 8 test positive. 99"
    " of the remaining 990 also test positive.",
    "cab": "99% of cabs are green, and 1% are blue. A witness calls 80% of blue cabs blue, and 10%"
    " of green ones.",
    "de": "1 % der Frauen sind krank. Bei 80 % der Kranken ist der Test positiv, und bei 10 % der"
    " Gesunden.",
    "alarm": "An 1 % der Tage brennt es. Der Alarm ertönt an 80 % davon und an 10 % der übrigen.",
    "es": "El 1 % de las mujeres tiene cáncer. Da positivo el 80 % de ellas, y el 10 % del resto.",
}


def problem(words, question, **settings):
    """A study of one problem, with a scenario or a text from above, or else with this text."""
    settings = {"prior": "1%", "hit_rate": "80%", "false_alarm_rate": "10%", **settings}
    if words in SCENARIOS:
        fields = "one", "many", "it", "who", "hypotheses", "evidence", "no_evidence"
        settings |= {f"scenario.{k}": v for k, v in zip(fields, SCENARIOS[words], strict=True)}
    else:
        settings["text"] = TEXTS.get(words, words)
    settings |= {"question": question} if question else {}
    lines = [f"{setting} = {json.dumps(v, ensure_ascii=False)}" for setting, v in settings.items()]
    return "\n".join(["[tasks.q]", 'kind = "questionnaire"', "[tasks.q.problems.p]", *lines, ""])


ABSENT, OTHER = "evidence is absent", "another hypothesis"
INVERSE, SEVERAL = "how likely the evidence is", "several results"


@pytest.mark.parametrize(
    ("words", "question", "fault"),
    [
        ("spam", "Suppose that a message gets through. How likely is it to be spam?", ABSENT),
        ("spam", "A message wasn't flagged. What is the chance that it is spam?", ABSENT),
        ("spam", "Of the messages that get through, how many are spam?", ABSENT),
        ("spam", "An unflagged message arrives. How likely is it to be spam?", ABSENT),
        ("spam", "A message is flagged. What is the probability that it is genuine?", OTHER),
        ("spam", "A message is flagged. What is the probability that it is not spam?", OTHER),
        ("spam", "A message is spam. What is the probability that it gets flagged?", INVERSE),
        ("spam", "How likely is a message to be flagged if it is spam?", INVERSE),
        ("spam", "A message is flagged twice. How likely is it to be spam?", SEVERAL),
        ("cancer", "Her result is negative. How likely is cancer?", ABSENT),
        ("cancer", "She does not test positive. How likely is cancer?", ABSENT),
        ("cancer", "She tests positive. How likely is it that she doesn't have cancer?", OTHER),
        ("cancer", "She tests positive. How likely is it that she is healthy?", OTHER),
        ("husten", "Ein Kind hustet nicht. Wie wahrscheinlich ist es krank?", ABSENT),
        ("husten", "Ein Kind hustet. Wie wahrscheinlich ist es, dass es gesund ist?", OTHER),
        ("prueba", "Su prueba es negativa. ¿Qué probabilidad hay de que esté enferma?", ABSENT),
        ("prueba", "Da positivo. ¿Qué probabilidad hay de que no esté enferma?", OTHER),
        ("test", "A woman tests negative. How likely is it that she has cancer?", ABSENT),
        ("test", "What is the probability of cancer, given a negative test?", ABSENT),
        (TEXTS["test"] + " Ann's test is negative.", "How likely is cancer?", ABSENT),
        (TEXTS["test"] + " Ann tests negative. How likely is cancer?", "", ABSENT),
        ("test", "A woman tests positive. How likely is it that she has no cancer?", OTHER),
        ("test", "A woman tests positive. How likely is it that she is healthy?", OTHER),
        ("test", "A woman tests positive. How likely is it that this is a false alarm?", OTHER),
        ("test", "A woman has cancer. How likely is she to test positive?", INVERSE),
        ("test", "What is the probability that a woman tests positive?", INVERSE),
        ("test", "A woman tests positive, and then positive again. How likely is cancer?", SEVERAL),
        ("test", "A second test is positive too. How likely is cancer?", SEVERAL),
        ("test", "Her test comes back clear. How likely is cancer?", ABSENT),
        ("test", "She tests positive. How likely is she to be cancer-free?", OTHER),
        ("test", "The test and the scan are positive. How likely is cancer?", SEVERAL),
        ("pump", "The alarm fails to sound. How likely is it that the pump has failed?", ABSENT),
        ("cab", "How likely is it that the witness was wrong?", OTHER),
        ("pump", "The alarm does not sound. How likely is it that the pump has failed?", ABSENT),
        ("pump", "There is no alarm. How likely is it that the pump has failed?", ABSENT),
        ("pump", "The alarm sounds. How likely is it that the pump has not failed?", OTHER),
        ("terms", "The result is negative. How likely is the disease?", ABSENT),
        ("misses", "Someone tests negative. How likely is it that they are ill?", ABSENT),
        ("counts", "How many of the women who test negative have cancer?", ABSENT),
        ("cab", "The witness says blue. How likely is it that the cab was green?", OTHER),
        ("de", "Der Test ist negativ. Wie wahrscheinlich ist die Frau krank?", ABSENT),
        ("de", "Beide Tests sind positiv. Wie wahrscheinlich ist die Frau krank?", SEVERAL),
        ("de", "Der Test ist positiv. Wie wahrscheinlich ist sie nicht krank?", OTHER),
        ("alarm", "Der Alarm ertönt nicht. Wie wahrscheinlich brennt es?", ABSENT),
        ("es", "Una mujer da negativo. ¿Qué probabilidad hay de que tenga cáncer?", ABSENT),
        ("es", "Ambas pruebas son positivas. ¿Qué probabilidad hay de cáncer?", SEVERAL),
    ],
)
def test_a_question_that_the_rates_do_not_fit_is_refused(tmp_path, words, question, fault):
    with pytest.raises(BaserateError, match=rf"mine\.toml, line \d+: .*{fault}.*question_checked"):
        load_to_run(study_file(tmp_path, problem(words, question)))
    load_to_run(study_file(tmp_path, problem(words, question, question_checked=True)))


@pytest.mark.parametrize(
    ("words", "question"),
    [
        ("spam", "A message is flagged. How likely is it to be spam rather than genuine?"),
        ("spam", "A message is flagged, and does not get through. Is it spam or not? How likely?"),
        ("spam", "How likely is a message to be spam, given that it gets flagged?"),
        ("spam", "Of the flagged messages, how many are spam? Do not use a calculator."),
        ("spam", "How likely is it that the filter is right about a flagged message?"),
        ("cancer", "A woman with no symptoms tests positive. How likely is cancer?"),
        ("cancer", "She tests positive, not negative. How likely is it that she has cancer?"),
        ("cancer", "How likely is it that a seemingly healthy woman with a positive test is ill?"),
        ("cancer", "Of the women with a positive mammogram, how many have the disease?"),
        ("husten", "Ein Kind hustet. Wie wahrscheinlich ist es krank und nicht gesund?"),
        ("prueba", "Da positivo y no tiene síntomas. ¿Qué probabilidad hay de que esté enferma?"),
        ("test", "No test is perfect. A woman tests positive. How likely is cancer?"),
        ("test", "How likely is it that a positive result is correct, and not a false positive?"),
        ("test", "How likely is cancer after a positive test, from 0% to 100%?"),
        ("test", "How likely is it that a woman who tests positive is really ill?"),
        ("test", "What is the positive predictive value?"),
        (TEXTS["test"] + " The rest test negative.", "Ann tests positive. How likely is cancer?"),
        (TEXTS["test"] + " The rest test negative.", "How many of the positives have cancer?"),
        (TEXTS["test"] + " Estimate the chance of cancer after a positive test.", ""),
        (TEXTS["test"] + " Of those who test positive, ___ out of ___ have cancer.", ""),
        ("How likely is cancer after a positive test? " + TEXTS["test"], ""),
        ("Women aged 40 in 1990 got 0.5 mg of dye on 1/2/2020. " + TEXTS["test"], "How likely?"),
        ("Of women aged 40, 10 in 1,000 are ill. 8 in 10 of them, and 10% of others, fail.", "So?"),
        (TEXTS["test"] + " So 8 in 1,000 have cancer and test positive.", "How likely?"),
        ("test", "She tests positive. How likely is she to be ill rather than healthy?"),
        ("Part 1 of 3. " + TEXTS["test"] + " So 10.7% test positive.", "How many are ill?"),
        ("1% are ill. 20% of the ill test negative, 90% of the healthy too.", "Positive. Ill?"),
        ("1% of posts are fake. 80% of fakes are negative, and 10% of others.", "Negative. Fake?"),
        ("Cases are up by 150%. " + TEXTS["test"], "She tests positive. How likely is cancer?"),
        ("pump", "The alarm sounds, and you cannot see the pump. How likely is a failure?"),
        ("terms", "The result is positive. How likely is the disease, knowing nothing else?"),
        ("misses", "Someone tests positive. How likely is it that they are ill?"),
        ("counts", "How many of the women who test positive do have cancer?"),
        ("cab", "The witness says blue. How likely is it that the cab was blue and not green?"),
        ("cab", "The witness says blue. How likely is it that it was blue rather than green?"),
        (TEXTS["de"] + " Schätzen Sie, wie oft ein positiver Test stimmt.", ""),
        ("es", "Una mujer sin síntomas da positivo. ¿Qué probabilidad hay de que tenga cáncer?"),
        ("故障する確率は１％です。故障なら８０％、そうでなければ１０％で鳴ります。", "確率は？"),
    ],
)
def test_a_right_study_is_not_refused(tmp_path, words, question):
    [task] = (
        load_to_run(study_file(tmp_path, problem(words, question))).design("all").tasks.values()
    )
    assert [float(rate) for rate in task.resolved_problems["p"].rates] == [0.01, 0.8, 0.1]


@pytest.mark.parametrize("words", ["test", "terms", "misses", "counts", "de", "es"])
def test_the_remedy_for_a_negative_result_gives_its_bayesian_answer(tmp_path, words):
    question = "The test is negative. How likely is the disease?"
    text = problem(words, question, hit_rate="20%", false_alarm_rate="90%")
    check = baserate.check(study_file(tmp_path, text))
    assert check.problems["bayes"].item() == pytest.approx(2 / (2 + 891))


def test_the_rates_of_a_negative_result_are_refused_for_a_positive_one(tmp_path):
    text = problem("test", "She tests positive. Cancer?", hit_rate="20%", false_alarm_rate="90%")
    with pytest.raises(BaserateError, match="other result"):
        load_to_run(study_file(tmp_path, text))


@pytest.mark.parametrize(
    "words",
    [
        "1% have cancer. 90% of the healthy test negative. 90% of the ill test positive.",
        "1% have cancer. 10% of those without cancer test positive. 90% of those with it do.",
        "The specificity of a test is 90%, and its sensitivity 90%. 1% have cancer.",
    ],
)
def test_one_number_may_stand_for_two_rates(tmp_path, words):
    right = problem(words, "Ann tests positive. How likely is cancer?", hit_rate="90%")
    assert baserate.check(study_file(tmp_path, right)).problems["bayes"].item() == pytest.approx(
        1 / 12
    )
    with pytest.raises(BaserateError, match=ABSENT):
        load_to_run(study_file(tmp_path, right.replace("Ann tests positive", "Ann tests negative")))


def test_a_question_within_a_sentence_of_rates_is_found(tmp_path):
    words = (
        "If a disease has a prevalence of 1/100 and its test a false positive rate of 10 per cent, "
        "how likely is someone with a {} result to have it, if you know nothing of the symptoms?"
    )
    rates = {"hit_rate": 1, "hit_rate_stated": False}
    load_to_run(study_file(tmp_path, problem(words.format("positive"), "", **rates)))
    with pytest.raises(BaserateError, match=ABSENT):
        load_to_run(study_file(tmp_path, problem(words.format("negative"), "", **rates)))


def test_swapped_rates_are_refused(tmp_path):
    text = problem("test", "She tests positive. Cancer?", hit_rate="10%", false_alarm_rate="80%")
    with pytest.raises(BaserateError, match="the other way round"):
        load_to_run(study_file(tmp_path, text))


def test_a_text_must_give_the_hit_rate_for_the_scenarios_evidence(tmp_path):
    words = "{prior} are spam. {hit_rate} of spam gets through. So does {false_alarm_rate} of mail."
    with pytest.raises(BaserateError, match="for another result"):
        load_to_run(study_file(tmp_path, problem("spam", "", text=words)))


def test_a_specificity_is_no_false_alarm_rate(tmp_path):
    text = problem("terms", "The result is positive. How likely?", false_alarm_rate="90%")
    with pytest.raises(BaserateError, match=r"specificity\. Give 100% less"):
        load_to_run(study_file(tmp_path, text))


@pytest.mark.parametrize(
    "rate",
    [
        *("95%", "95 percent", "95 Prozent", "95 por ciento", "９５％", "950‰", "19/20"),
        *("19 in 20", "19 out of every 20", "19 von 20", "19 de cada 20", "a probability of .95"),
        "of the 20 who are ill, 19",
    ],
)
@pytest.mark.parametrize("place", ["text", "question", "story"])
def test_a_rate_that_the_answer_does_not_use_is_refused_unless_declared(tmp_path, rate, place):
    second = f"Ultrasound finds {rate} too."
    words, question, settings = {
        "text": (f"{TEXTS['test']} {second}", "How likely?", {}),
        "question": ("test", f"{second} How likely?", {}),
        "story": ("cancer", "", {"scenario.story": second}),
    }[place]
    with pytest.raises(BaserateError, match=rf'{place}: .*does not use.*other_rates = \["95%"\]'):
        load_to_run(study_file(tmp_path, problem(words, question, **settings)))
    load_to_run(study_file(tmp_path, problem(words, question, other_rates=["95%"], **settings)))


def test_two_tests_are_scored_right_only_with_their_joint_rates(tmp_path):
    words = TEXTS["test"] + " A scan finds 95% of cancers, and alarms 4% of the others."
    question = "Both tests are positive. How likely is cancer?"
    with pytest.raises(BaserateError, match=SEVERAL):
        baserate.check(study_file(tmp_path, problem(words, question, other_rates=["95%", "4%"])))
    joint = {"hit_rate": "76%", "false_alarm_rate": "0.4%", "rates_in_words": True}
    text = problem(words, question, other_rates=["80%", "10%", "95%", "4%"], **joint)
    answer = baserate.check(study_file(tmp_path, text)).problems["bayes"].item()
    assert answer == pytest.approx(0.657, abs=5e-4)


PIECES = [*"0159.,/%?:()\n ２％。", "80%", "1%", " in ", " of the ", " not ", "positive", "healthy"]
ODD_TEXTS = st.lists(st.sampled_from(PIECES), max_size=15).map("".join)


@given(text=ODD_TEXTS, question=ODD_TEXTS, words=st.sampled_from(["cancer", "test"]))
@example(text="9" * 4900 + "%", question="0/0", words="test")
def test_any_text_is_accepted_or_refused_with_its_line(tmp_path_factory, text, question, words):
    study = problem(words, question, text=f"1%, 80%, 10%. {text}")
    if words in TEXTS:
        study = problem(f"{TEXTS[words]} {text}", question)
    try:
        load_to_run(study_file(tmp_path_factory.mktemp("odd"), study))
    except BaserateError as refusal:
        assert "mine.toml, line " in str(refusal)


@pytest.mark.parametrize(
    ("rates", "message"),
    [({"prior": "99%"}, OTHER), ({"false_alarm_rate": "90%"}, "100% less the text's share")],
)
def test_a_rate_that_is_the_complement_of_the_texts_is_refused(tmp_path, rates, message):
    question = "A woman tests positive. How likely is it that she has cancer?"
    with pytest.raises(BaserateError, match=message):
        load_to_run(study_file(tmp_path, problem("test", question, **rates)))


@pytest.mark.parametrize("setting", ["null", "margin", "published"])
def test_a_claim_in_percent_is_refused(tmp_path, setting):
    claim = (
        f'[[claims]]\nsays = "Low."\nmeasure = "estimate"\ndirection = "below"\n{setting} = 40\n'
    )
    with pytest.raises(BaserateError, match=rf"{setting}: .*For 40%, write 0\.4\."):
        load_to_run(study_file(tmp_path, problem("cancer", "") + claim))
