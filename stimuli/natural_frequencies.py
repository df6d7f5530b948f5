"""Turns probabilities into natural frequencies: 1% and 80% become 10 of 1,000, and 8 of those."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple


class Branch(NamedTuple):
    """One hypothesis in probabilities: P(hypothesis) and P(evidence | hypothesis)."""

    prior: Fraction
    likelihood: Fraction


class Tally(NamedTuple):
    """One hypothesis in counts: its cases, and how many of them show the evidence."""

    cases: int
    with_evidence: int


def exact_population(branches: Sequence[Branch], candidates: Iterable[int]) -> int | None:
    """The first of the candidate populations in which no count has to be rounded, if any."""
    shares = [share for b in branches for share in (b.prior, b.prior * b.likelihood)]
    divisor = math.lcm(*(share.denominator for share in shares))
    return next((population for population in candidates if population % divisor == 0), None)


def natural_frequencies(branches: Sequence[Branch], population: int) -> tuple[Tally, ...]:
    """Each hypothesis in whole numbers. The last takes the cases that the others leave."""
    cases = [_share_of(population, branch.prior) for branch in branches]
    cases[-1] = population - sum(cases[:-1])
    return tuple(
        Tally(n, _share_of(n, branch.likelihood)) for n, branch in zip(cases, branches, strict=True)
    )


def _share_of(count: int, rate: Fraction) -> int:
    """The count times the rate, to the nearest whole number. A half is rounded up."""
    return (2 * count * rate.numerator + rate.denominator) // (2 * rate.denominator)
