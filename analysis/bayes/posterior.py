"""Bayes' rule for one condition and one test, with its working."""

import math
from dataclasses import dataclass
from fractions import Fraction

from baserate.analysis.bayes.probability import Number, bayes, exact, joint
from baserate.stimuli.parse_probability import read_probability
from baserate.support.errors import BaserateError

LARGEST_ROUND_POPULATION = 10_000_000


@dataclass(frozen=True)
class Frequencies:
    """The working as counts of people. `rounded` says that they are not exact."""

    population: int
    with_condition: int
    true_positives: int
    false_positives: int
    rounded: bool

    @property
    def without_condition(self) -> int:
        return self.population - self.with_condition

    @property
    def positives(self) -> int:
        return self.true_positives + self.false_positives


@dataclass(frozen=True)
class Posterior:
    """P(condition | positive) and the steps to it, all exact. `float()` gives the posterior."""

    posterior: Fraction
    prior: Fraction
    hit_rate: Fraction
    false_alarm_rate: Fraction
    true_positive: Fraction
    false_positive: Fraction
    positive: Fraction
    frequencies: Frequencies

    def __float__(self) -> float:
        return float(self.posterior)


def posterior(
    prior: Number | str, hit_rate: Number | str, false_alarm_rate: Number | str
) -> Posterior:
    """The probability of a condition given a positive test: bh / (bh + (1 - b)f).

    The prior b is P(condition), the hit rate h is P(positive | condition) and the false-alarm
    rate f is P(positive | no condition). Each is a number from 0 to 1, or text such as "5%" or
    "1/1000".
    """
    b = _read(prior, "The prior")
    h = _read(hit_rate, "The hit rate")
    f = _read(false_alarm_rate, "The false-alarm rate")
    true_positive, false_positive = joint(b, h), joint(1 - b, f)
    return Posterior(
        posterior=bayes((b, 1 - b), (h, f))[0],
        prior=b,
        hit_rate=h,
        false_alarm_rate=f,
        true_positive=true_positive,
        false_positive=false_positive,
        positive=true_positive + false_positive,
        frequencies=_frequencies(b, true_positive, false_positive),
    )


def _read(value: Number | str, name: str) -> Fraction:
    if not isinstance(value, str):
        return exact(value, name)
    try:
        return read_probability(value)
    except BaserateError as error:
        raise BaserateError(f"{name} cannot be used. {error}") from None


def _frequencies(prior: Fraction, true_positive: Fraction, false_positive: Fraction) -> Frequencies:
    shares = (prior, true_positive, false_positive)
    whole = _round_multiple(math.lcm(*(share.denominator for share in shares)))
    population = whole or 100
    # Every group needs three digits, or rounding would move the answer.
    while not whole and any(0 < share * population < 100 for share in (*shares, 1 - prior)):
        population *= 10
    counts = [share * population for share in shares]
    with_condition, true_positives, false_positives = map(round, counts)
    return Frequencies(
        population,
        with_condition,
        true_positives,
        min(false_positives, population - with_condition),
        rounded=any(count.denominator != 1 for count in counts),
    )


def _round_multiple(divisor: int) -> int | None:
    """A population that `divisor` goes into: a power of ten, or else the likes of 300 or 21,000."""
    for leading in range(1, 100):
        population = 100 * leading
        while population <= LARGEST_ROUND_POPULATION:
            if population % divisor == 0:
                return population
            population *= 10
    return None
