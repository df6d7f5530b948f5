"""Finds a question that asks for another probability than the one that its problem keys.

The key is the probability of the first hypothesis, given that the evidence is present once. The
question's words are compared with the scenario's or, without one, with the words around the prior
and the hit rate. Negation is known in English, German and Spanish. This catches the usual slips,
and cannot prove a question right.
"""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from baserate.stimuli.numerals import StatedRate, stated_rates
from baserate.stimuli.problems import Rates, Scenario

_CACHED = 4096  # every condition repeats the same texts


class Word(NamedTuple):
    stem: str
    affirmed: bool

    @property
    def opposite(self) -> "Word":
        return Word(self.stem, not self.affirmed)


class Asking(NamedTuple):
    """The two parts of "A test is positive. How likely is the disease?"."""

    given: str
    target: str


class Located(NamedTuple):
    """Where a text gives each of a problem's rates."""

    prior: StatedRate | None
    other_prior: StatedRate | None
    hit: StatedRate | None  # the hit rate, or its complement
    false_alarms: StatedRate | None


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？])|\n\s*\n")
_CLAUSE_END = re.compile(
    r"[.;?!](?:\s|$)|[。？]|\n\s*\n|,\s(?=\d)|\b(?:and|but|while|und|aber|y|pero)\b"
)
_REQUEST = re.compile(
    r"[?？¿]|;$|_{2}|(?:…|\.{3}|:)\s*$|ください|か。|请|請|多少|\b(?:please|bitte|por favor)\b"
    r"|(?:^|[,:] )(?:now |then |ahora )?(?:estimate|judge|guess|give|state|type|enter|indicate|say"
    r"|calculate|compute|work out|rate|your task|what is|how (?:likely|many|probable)|\w+en sie"
    r"|schätze|gib|berechne|estim[ea]|indi(?:que|ca)|calcul[ea]|escrib[ae]|diga|valore)\b",
    re.IGNORECASE,
)
_CHANCE = re.compile(
    r"probab|likel|chance|how many|share|wahrschein|wie viele|cuánt", re.IGNORECASE
)
_CHANCE_THAT = re.compile(
    r"(?:probab|likel|chance|wahrschein)\w*(?: \w+){0,2},? (?:that|dass|que)\b|how many|wie viele"
    r"|cuánt",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(r"¿|\b(?:what|how|wie|welche[nrms]?)\b", re.IGNORECASE)
_CONDITIONAL = _any_of("if|given|when|assuming|wenn|falls|sofern|si|dado|sabiendo")
_NEGATIONS = _any_of(r"not|no|never|without|nicht|kein\w*|nie|ohne|sin|nunca|ning[uú]n\w*")
_SHORT_NOT = re.compile(r"\w+n['’]t\b|\bcannot|\bnon-|\bun(?=\w{4,}ed\b)", re.IGNORECASE)
# "Ill or not", "blue and not green" and "a false negative" deny nothing that was observed.
_NO_DENIAL = re.compile(
    r"(?:\b(?:or|and|but|oder|und)|,) (?:not|nicht)\b(?: an?\b)?(?: \w+)?|\bo no\b|\by no \w+"
    r"|\b(?:false|falsch|falsos?)[ -](?:posi|nega)tiv\w*",
    re.IGNORECASE,
)
_FILLERS = _any_of(
    "a|an|the|this|that|it|its|she|he|they|is|are|was|were|be|been|has|have|had|do|does|did|to|of"
    "|in|on|for|with|from|as|any|all|get|gets|got|come|comes|go|goes|test|tests|tested|really"
    "|actually|truly|fact|der|die|das|den|dem|ein|eine|einen|ist|sind|war|hat|haben|wird|werden"
    "|wurde|an|am|mit|von|sie|er|es|wirklich|tatsächlich|el|la|los|las|un|una|de|del|en|con|se"
    "|está|están|esté|son|sea|tiene|tienen|tenga|ha|haya|da|dan|dé|realmente"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|e[smnrt]?|[ao][sn]?|s|t)$")
_POSITIVE = Word("positiv", True)
_HEALTHY = {Word(stem, True) for stem in ("healthy", "gesund", "san")}
_FALSE_ALARM = re.compile(
    r"\b(?:is|are|of) (?:a )?false (?:alarm|positive)s?\W*$|\bfehlalarm|\bun falso positivo\W*$",
    re.IGNORECASE,
)
_ASKING_WORDS = (
    "what how likely probability chance wie wahrscheinlich dass qué probabilidad hay que"
)
_MISSED = re.compile(r"\bmiss|übers[ei]|spe[cz]ifi|negativ", re.IGNORECASE)
_SENSITIVE = re.compile(r"sensi[tb]i[vl]i", re.IGNORECASE)
_SPECIFIC = re.compile(r"spe[cz]ifi(?:city|tät|cidad)", re.IGNORECASE)
_REPEATED = _any_of(
    r"(?:both|two|three|second|third|beiden?|zwei(?:te[nrs]?)?|dos|segund[ao]) (?:\w+ )?"
    r"(?:tests?|results?|mammograms?|scans?|alarms?|witness(?:es)?|ergebnis(?:se)?|zeugen?"
    r"|pruebas?|resultados?|testigos?)|both (?:are|were|come|came)|twice(?! as| a )|retest\w*"
    r"|(?:positive|negative|flagged|sounds) again|again (?:positive|negative)|zweimal"
    r"|(?:erneut|wieder) (?:posi|nega)tiv|amb[ao]s (?:pruebas|tests|resultados|testigos|son|dan)"
    r"|dos veces|(?:posi|nega)tiv[ao] (?:de nuevo|otra vez)"
)

_ABSENT = (
    "the question seems to say that the evidence is absent, as after a negative test, but the key "
    "is for evidence that is present. Describe what was observed as the evidence: give the "
    "probabilities of that result as `hit_rate` and `false_alarm_rate` (100% less those of the "
    "other result), and in a scenario swap `evidence` and `no_evidence`."
)
_OTHER_HYPOTHESIS = (
    "the question seems to ask about another hypothesis than the one that `prior` and `hit_rate` "
    "are for. Give the rates of the one that is asked about, and in a scenario name it first."
)
_SPECIFICITY = (
    "the `false_alarm_rate` seems to be the text's share of correct negative results, or "
    "specificity. Give 100% less that share."
)
_INVERSE = (
    "the question seems to ask how likely the evidence is, but the key is the probability of the "
    "hypothesis given the evidence. Ask for that."
)
_SEVERAL = (
    "the question seems to give several results, but the key is for one. Give the probabilities "
    "of all the results together as `hit_rate` and `false_alarm_rate` (for independent tests, the "
    "products), set rates_in_words = true, and list the single tests' rates as `other_rates`."
)


@lru_cache(maxsize=_CACHED)
def asks(text: str) -> bool:
    """Whether a problem's text holds its question, or a request to estimate."""
    sentences = _sentences(text)
    last_number = max((n for n, s in enumerate(sentences) if re.search(r"\d", s)), default=0)
    return any(
        _REQUEST.search(sentence) and (n >= last_number or _CHANCE.search(sentence))
        for n, sentence in enumerate(sentences)
    )


def instructions_ask(pages: Sequence[str]) -> bool:
    """Whether instructions say which probability is wanted, and not only that one is."""
    return any(map(_CHANCE_THAT.search, pages))


def mismatch(text: str, question: str, rates: Rates, scenario: Scenario | None) -> str | None:
    """How the question departs from the key, with the remedy. `text` is the problem's own."""
    asking = _asking(text, question)
    if scenario and (found := _against_scenario(asking, scenario)):
        return found
    return _against_text(asking, f"{text}\n\n{question}", rates, has_scenario=bool(scenario))


@lru_cache(maxsize=_CACHED)
def question_as_asked(text: str, question: str) -> str:
    """The question, after what the problem's own text says was observed."""
    return " ".join(_asking_sentences(text, question))


@lru_cache(maxsize=_CACHED)
def words_around_rates(text: str, rates: Rates) -> tuple[str, str]:
    """The clauses that give the prior and the hit rate. Each is empty if there is none."""
    found = _locate(text, rates)
    of_hit = found.hit if found.hit and rates.hit_rate in found.hit.readings else None
    return _clause(text, found.prior), _clause(text, of_hit)


def _sentences(text: str) -> list[str]:
    return [s for part in _SENTENCE_END.split(text) if (s := " ".join(part.split()))]


def _asking_sentences(text: str, question: str) -> list[str]:
    """The question, and whatever the text says after its last rate."""
    told = _sentences(text)
    with_rates = [n for n, sentence in enumerate(told) if stated_rates(sentence)]
    after = with_rates[-1] if with_rates else len(told)
    sentences = [s for n, s in enumerate(told) if n > after or _REQUEST.search(s)]
    return sentences + _sentences(question)


@lru_cache(maxsize=_CACHED)
def _asking(text: str, question: str) -> Asking:
    sentences = _asking_sentences(text, question)
    requests = [s for s in sentences if _REQUEST.search(s)]
    request = next(filter(_CHANCE.search, requests), "".join((requests or sentences)[-1:]))
    given = [s for s in sentences if s not in (request, *requests) and not _has_rate(s)]
    start = word.start() if (word := _QUESTION_WORD.search(request)) else 0
    end = word.start() if (word := _CONDITIONAL.search(request, start + 1)) else len(request)
    given += [part for part in (request[:start], request[end:]) if not _has_rate(part)]
    return Asking(". ".join(given), request[start:end])


def _has_rate(text: str) -> bool:
    return any(not rate.readings & {0, 1} for rate in stated_rates(text))


@lru_cache(maxsize=_CACHED)
def _words(text: str) -> tuple[Word, ...]:
    """The words that carry meaning. A negation denies the next, or else the last, in its phrase."""
    words: list[Word] = []
    plain = _NO_DENIAL.sub(" ", _SHORT_NOT.sub("not ", text)).lower()
    for phrase in re.split(r"[.,;:?!()]", plain):
        first, denied = len(words), False
        for token in re.findall(r"[^\W\d]+", phrase):
            if _NEGATIONS.fullmatch(token):
                denied = True
            elif not _FILLERS.fullmatch(token):
                stem = re.sub(r"(.)\1$", r"\1", _ENDING.sub("", token))
                word = _POSITIVE.opposite if stem == "negativ" else Word(stem, True)
                words.append(word.opposite if denied else word)
                denied = False
        if denied and len(words) > first:
            words[-1] = words[-1].opposite
    return tuple(words)


def _says_instead(said: set[Word], meant: str, other: str) -> bool:
    """Whether the words have what marks the other phrase, or deny the one that is meant."""
    ours, theirs = set(_words(meant)), set(_words(other))
    if any(word.opposite in said and word not in said for word in ours - theirs):
        return True
    return bool(theirs - ours) and theirs - ours <= said and not (ours - theirs) & said


def _is_inverse(
    asking: Asking, hypothesis: set[Word], evidence: set[Word], subject: Iterable[Word]
) -> bool:
    """As in "She is ill. How likely is a positive test?", with or without its first sentence."""
    given, target = set(_words(asking.given)), set(_words(asking.target))
    if given & evidence or target & hypothesis or not target & evidence:
        return False
    return bool(given & hypothesis) or target <= {*evidence, *subject, *_words(_ASKING_WORDS)}


def _asks_for_health(target: str, hypothesis: Sequence[Word]) -> bool:
    """Whether it asks for "healthy" or "a false alarm", when the hypothesis is something else."""
    if _HEALTHY.intersection(hypothesis) or not all(word.affirmed for word in hypothesis):
        return False
    words = _words(target)
    named = set(hypothesis[-1:]) & set(words)
    return not named and bool(_HEALTHY.intersection(words[-1:]) or _FALSE_ALARM.search(target))


def _against_scenario(asking: Asking, scenario: Scenario) -> str | None:
    whole = ". ".join(asking)
    said, target = set(_words(whole)), set(_words(asking.target))
    asked, *rivals = scenario.hypotheses
    for form in (0, 1):  # said of one, and of many
        if _says_instead(said, scenario.evidence[form], scenario.no_evidence[form]):
            return _ABSENT
        if any(_says_instead(target, asked[form], rival[form]) for rival in rivals):
            return _OTHER_HYPOTHESIS
    if _asks_for_health(asking.target, _words(asked[0])):
        return _OTHER_HYPOTHESIS
    hypothesis, evidence = set(_words(asked[0])), set(_words(scenario.evidence[0]))
    if _is_inverse(asking, hypothesis - evidence, evidence - hypothesis, _words(scenario.one)):
        return _INVERSE
    if _REPEATED.search(whole) and not _REPEATED.search(" ".join(scenario.evidence)):
        return _SEVERAL
    return None


def _against_text(asking: Asking, text: str, rates: Rates, *, has_scenario: bool) -> str | None:
    prior, hit_rate, false_alarm_rate = rates
    assert hit_rate is not None and false_alarm_rate is not None
    of_prior, of_rival, of_hit, of_false_alarms = _locate(text, rates)
    hypothesis, rival, evidence = (_clause(text, rate) for rate in (of_prior, of_rival, of_hit))
    directly = of_hit is not None and hit_rate in of_hit.readings
    whole = ". ".join(asking)
    said, target = set(_words(whole)), _words(asking.target)

    observed = {word.affirmed for word in said if word.stem == _POSITIVE.stem}
    if of_hit and hit_rate != 1 - hit_rate:
        named = {word.affirmed for word in _words(evidence) if word.stem == _POSITIVE.stem}
        if not named and observed == {False}:  # as in "it detects 80%", or "it misses 20%"
            named = {not (_MISSED.search(evidence) or _NEGATIONS.search(evidence))}
        if len(named) == len(observed) == 1 and (named == observed) != directly:
            return _ABSENT
    elif observed == {False} and not has_scenario and prior < 0.5 and hit_rate > false_alarm_rate:
        return _ABSENT

    if directly and _takes_specificity_for_false_alarms(text, rates, evidence, of_false_alarms):
        return _SPECIFICITY

    about = _words(hypothesis)
    if directly and _denies(said, set(_words(evidence)) - set(about) - {_POSITIVE}):
        return _ABSENT
    if _denies(set(target), set(about)):
        return _OTHER_HYPOTHESIS
    if about and target and about[-1] not in target and prior != 1 - prior:
        is_rival = target[-1] in set(_words(rival)[-1:]) - set(about)
        if is_rival or _asks_for_health(asking.target, about):
            return _OTHER_HYPOTHESIS
    if _is_inverse(asking, set(about[-1:]) - {_POSITIVE}, {_POSITIVE}, about[:-1]):
        return _INVERSE
    for_one_result = directly or (hit_rate == 1 and of_false_alarms)
    if for_one_result and _REPEATED.search(whole) and not _REPEATED.search(evidence):
        return _SEVERAL
    return None


def _takes_specificity_for_false_alarms(
    text: str, rates: Rates, evidence: str, of_false_alarms: StatedRate | None
) -> bool:
    if not of_false_alarms or not rates.false_alarm_rate or rates.false_alarm_rate <= 0.5:
        return False
    clause = _clause(text, of_false_alarms)
    is_negative = _SPECIFIC.search(clause) or _POSITIVE.opposite in _words(clause)
    is_positive = _SENSITIVE.search(evidence) or _POSITIVE in _words(evidence)
    return bool(is_negative and is_positive) and _POSITIVE not in _words(clause)


def _denies(said: set[Word], stated: set[Word]) -> bool:
    return any(w.affirmed and w.opposite in said - stated and w not in said for w in stated)


def _locate(text: str, rates: Rates) -> Located:
    prior, hit_rate, false_alarm_rate = rates
    assert hit_rate is not None and false_alarm_rate is not None
    stated = list(stated_rates(text))
    return Located(
        _take(stated, prior),
        None if 1 - prior == hit_rate else _take(stated, 1 - prior),
        _take(stated, hit_rate, 1 - hit_rate),
        _take(stated, false_alarm_rate),
    )


def _take(stated: list[StatedRate], *values: Fraction) -> StatedRate | None:
    """Remove and return the first rate with one of the values, so that each has one role."""
    found = next((rate for rate in stated if rate.readings.intersection(values)), None)
    if found:
        stated.remove(found)
    return found


def _clause(text: str, rate: StatedRate | None) -> str:
    if rate is None:
        return ""
    before = _CLAUSE_END.split(text[: rate.start])[-1]
    after = _CLAUSE_END.split(text[rate.end :])[0]
    return " ".join(f"{before}{rate.written}{after}".split()).rstrip(",")
