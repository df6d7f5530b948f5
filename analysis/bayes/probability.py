"""The rules of probability, in exact fractions.

A float is read as it is written, so 0.1 is exactly one tenth. Probabilities that contradict each
other are an error.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from typing import TypeVar

from baserate.support.errors import BaserateError

Number = Fraction | Decimal | float
Outcome = TypeVar("Outcome", bound=Hashable)

# Floats such as 1/3 or 1 - 0.07 have a relative error of about 1e-16, which must be forgiven.
_FLOAT_ERROR = Fraction(1, 10**12)


def exact(value: Number, name: str = "A probability") -> Fraction:
    """A probability as a fraction. `name` is what an error calls it."""
    try:
        fraction = value if isinstance(value, Fraction) else Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        raise BaserateError(f"{name} must be a number, not {value!r}.") from None
    if not 0 <= fraction <= 1:
        raise BaserateError(f"{name} must be between 0 and 1, not {value}.")
    return fraction


def conditional(a_and_b: Number, *, given: Number) -> Fraction:
    """P(B | A) = P(A and B) / P(A), where `given` is P(A)."""
    both, a = exact(a_and_b, "P(A and B)"), exact(given, "P(A)")
    if a == 0:
        raise BaserateError("P(A) is 0, so nothing has a probability given A.")
    if both > a + _tolerance(a_and_b, given) * a:
        raise BaserateError(f"P(A and B) is {a_and_b}, but cannot be more than P(A), {given}.")
    return min(both / a, Fraction(1))


def joint(a: Number, b_given_a: Number, *each_given_all_before: Number) -> Fraction:
    """The multiplication rule: P(A and B and C ...) = P(A) P(B | A) P(C | A and B) ..."""
    return math.prod(map(exact, (a, b_given_a, *each_given_all_before)), start=Fraction(1))


def independent(a: Number, b: Number, a_and_b: Number) -> bool:
    """Whether P(A and B) = P(A) P(B)."""
    p_a, p_b, both = exact(a, "P(A)"), exact(b, "P(B)"), exact(a_and_b, "P(A and B)")
    tolerance = _tolerance(a, b, a_and_b)
    least, most = max(p_a + p_b - 1, Fraction(0)), min(p_a, p_b)
    if not least - tolerance <= both <= most + tolerance * most:
        raise BaserateError(
            f"With P(A) = {a} and P(B) = {b}, P(A and B) must be between "
            f"{float(least):.12g} and {float(most):.12g}, not {a_and_b}."
        )
    return abs(both - p_a * p_b) <= tolerance * both


def pairwise_independent(space: Mapping[Outcome, Number], *events: Iterable[Outcome]) -> bool:
    """Whether P(A and B) = P(A) P(B) for every two of the events.

    `space` gives the probability of each outcome, and an event is a set of outcomes.
    """
    return _products_hold(space, events, up_to=2)


def mutually_independent(space: Mapping[Outcome, Number], *events: Iterable[Outcome]) -> bool:
    """Whether P(A and B and ...) = P(A) P(B) ... for every two, three or more of the events."""
    return _products_hold(space, events, up_to=len(events))


def total_probability(priors: Iterable[Number], likelihoods: Iterable[Number]) -> Fraction:
    """P(E) = P(H1) P(E | H1) + P(H2) P(E | H2) + ..., where exactly one hypothesis is true."""
    return sum(_joints(priors, likelihoods), Fraction(0))


def bayes(priors: Iterable[Number], likelihoods: Iterable[Number]) -> tuple[Fraction, ...]:
    """P(H | E) = P(H) P(E | H) / P(E) for each hypothesis H, of which exactly one is true."""
    joints = _joints(priors, likelihoods)
    evidence = sum(joints)
    if evidence == 0:
        raise BaserateError("The evidence has probability 0, so there is no posterior.")
    return tuple(both / evidence for both in joints)


def update(priors: Iterable[Number], *observations: Iterable[Number]) -> tuple[Fraction, ...]:
    """Sequential updating: the posterior after one observation is the prior for the next.

    Each observation is its likelihood under every hypothesis, given the observations before it.
    Repeating one test's likelihoods assumes that its results are independent given the hypothesis.
    """
    beliefs = _partition(priors, "priors")
    for likelihoods in observations:
        beliefs = bayes(beliefs, likelihoods)
    return beliefs


def _joints(priors: Iterable[Number], likelihoods: Iterable[Number]) -> list[Fraction]:
    before = _partition(priors, "priors")
    given = [exact(value, "A likelihood") for value in _as_list(likelihoods, "likelihoods")]
    if len(before) != len(given):
        raise BaserateError(
            f"Each prior needs one likelihood, but there are {len(before)} and {len(given)}."
        )
    return [joint(prior, likelihood) for prior, likelihood in zip(before, given, strict=True)]


def _partition(values: Iterable[Number], name: str) -> tuple[Fraction, ...]:
    """The probabilities of exclusive and exhaustive alternatives, which must sum to 1."""
    listed = _as_list(values, name)
    parts = [exact(value, f"Each of the {name}") for value in listed]
    total = sum(parts, Fraction(0))
    if abs(total - 1) > _tolerance(*listed):
        raise BaserateError(f"The {name} must sum to 1, not {float(total):.15g}.")
    return tuple(part / total for part in parts)


def _products_hold(
    space: Mapping[Outcome, Number], events: Iterable[Iterable[Outcome]], up_to: int
) -> bool:
    chance = dict(zip(space, _partition(space.values(), "outcomes' probabilities"), strict=True))
    sets = [set(event) for event in events]
    if len(sets) < 2:
        raise BaserateError("Independence needs at least two events.")
    if unknown := set().union(*sets) - set(space):
        raise BaserateError(f"{min(map(repr, unknown))} is in an event but is not an outcome.")
    tolerance = _tolerance(*space.values())

    def p(event: set[Outcome]) -> Fraction:
        return sum((chance[outcome] for outcome in event), Fraction(0))

    def product_holds(group: tuple[set[Outcome], ...]) -> bool:
        together = p(set.intersection(*group))
        return abs(together - joint(*map(p, group))) <= tolerance * together

    return all(
        product_holds(group) for size in range(2, up_to + 1) for group in combinations(sets, size)
    )


def _as_list(values: Iterable[Number], name: str) -> list[Number]:
    # Priors and likelihoods are paired by position, which sets and dictionaries would get wrong.
    if isinstance(values, Mapping | set | frozenset | str) or not isinstance(values, Iterable):
        raise BaserateError(f"Give the {name} as a list, with one for each hypothesis.")
    return list(values)


def _tolerance(*values: Number) -> Fraction:
    return _FLOAT_ERROR if any(isinstance(value, float) for value in values) else Fraction(0)
