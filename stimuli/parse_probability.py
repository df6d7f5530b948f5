"""Probabilities as people type them, in English, German and Spanish, and in any script's digits.

Ranges, bounds, odds, prose and anything that could mean two things are refused, never guessed at.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from baserate.support.errors import BaserateError

Unit = Literal["percent", "proportion"]
ReadingProblem = Literal["empty", "unreadable", "ambiguous", "out of range", "needs a unit"]

MAX_CHARACTERS = 200

# Not Unicode's NFKC, which would turn 10² into 102 and 1½ into 11/2.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_DIRECTION_MARKS = "\u200e\u200f\u061c"  # invisible, and put around numbers in Arabic and Hebrew
_PLAIN = _FULL_WIDTH | str.maketrans("−⁄。、’٫٬،٪؉", "-/.,'.',%‰", _DIRECTION_MARKS)
# In Persian a slash is also the decimal mark, so that 1/5 may mean one and a half.
_PERSIAN_SLASH = re.compile("[۰-۹]/[۰-۹]")

_HEDGE = (
    r"[~≈=]|about|around|roughly|approximately|approx\.?|circa|ca\.?|etwa|ungefähr|rund|zirka"
    r"|aproximadamente|aprox\.?|alrededor del?|cerca del?|más o menos|unos|unas"
)
_NOUN = r"chance|probability|people|persons|patients|personen|menschen|patienten|personas|pacientes"
# Takes "2%" out of "about 2% chance".
_WITH_HEDGES = re.compile(rf"(?:(?:{_HEDGE}) ?)?(.+?)(?: (?:{_NOUN}))?(?: (?:{_HEDGE}|or so))?\.?")
_SINGLE = re.compile(
    r"(?P<number>[+-]?(?:\d+[.,]?|\d*[.,]\d+)(?:e[+-]?\d{1,3})?) ?"
    r"(?:(?P<percent>%|per ?cent|pct|prozent|por ?ciento)|(?P<permille>‰|promille|per mille))?"
)
_COUNT = r"[.,]?\d(?:[\d.,' ]*\d)?"
_OUT_OF = re.compile(
    rf"({_COUNT}) ?"
    r"(?:/|in|in every|of|out of|out of every|per|von|aus|pro|de|de cada|en|en cada|por cada|entre)"
    rf" ?({_COUNT})"
)


@dataclass(frozen=True)
class Reading:
    """A typed answer as a proportion, or why it is not one."""

    value: float | None
    problem: ReadingProblem | None


def read_answer(text: str, unit: Unit | None) -> Reading:
    """Read a participant's answer. `unit` is that of a bare number: `2%` or `1/51` needs none."""
    result = _read(text, unit)
    return Reading(float(result), None) if isinstance(result, Fraction) else Reading(None, result)


def read_probability(text: str) -> Fraction:
    """Read a stated probability exactly: a proportion, unless written `5%` or `1 in 1000`."""
    result = _read(text, "proportion")
    if isinstance(result, Fraction):
        return result
    typed = text.strip()
    shown = repr(typed if len(typed) <= 40 else typed[:40] + "…")
    forms = "Write it like 0.05, 5% or 1 in 20."
    if result == "empty":
        raise BaserateError(f"The probability is missing. {forms}")
    if result == "ambiguous":
        raise BaserateError(f"{shown} can be read in two ways. {forms}")
    if result != "out of range":
        raise BaserateError(f"{shown} is not a probability. {forms}")
    if isinstance(percent := _read(text, "percent"), Fraction):
        raise BaserateError(
            f"{shown} is more than 1. If it is a percentage, write "
            f"{float(percent * 100):.12g}% or {float(percent):.12g}."
        )
    raise BaserateError(f"{shown} is not between 0 and 1 (0% and 100%).")


def plain_numerals(text: str) -> str:
    """The text with the digits and number signs of any script as ASCII: ١٢٫٥٪ becomes 12.5%."""
    if text.isascii():
        return text
    text = re.sub(r"٪ ?([\d٫.,]+)$", r"\1%", text)  # Persian also puts the sign first
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text.translate(_PLAIN))


def _read(text: str, unit: Unit | None) -> Fraction | ReadingProblem:
    plain = " ".join(text.split())
    if not plain:
        return "empty"
    if len(plain) > MAX_CHARACTERS:
        return "unreadable"
    hedged = _WITH_HEDGES.fullmatch(plain_numerals(plain).lower())
    number = hedged[1] if hedged else ""
    if counts := _OUT_OF.fullmatch(number):
        # "50/50" means an even chance, but as a fraction it would be 1.
        if number.replace(" ", "") == "50/50" or _PERSIAN_SLASH.search(plain):
            return "ambiguous"
        return _share(counts[1], counts[2])
    if not (single := _SINGLE.fullmatch(number)):
        return "unreadable"
    # A probability has no thousands separator, so a point or a comma is the decimal mark.
    value = Fraction(single["number"].replace(",", "."))
    if single["permille"]:
        value /= 1000
    elif single["percent"] or unit == "percent":
        value /= 100
    elif unit is None:
        return "needs a unit"
    return value if 0 <= value <= 1 else "out of range"


def _share(part: str, whole: str) -> Fraction | ReadingProblem:
    """`part` out of `whole`, unless a decimal point and a decimal comma give different values."""
    pairs = [
        (_count(part, decimal, thousands), _count(whole, decimal, thousands))
        for decimal, thousands in (".,", ",.")
    ]
    readable = [(k, n) for k, n in pairs if k is not None and n is not None]
    shares = {k / n for k, n in readable if n > 0 and k <= n}
    if len(shares) == 1:
        return shares.pop()
    if shares:
        return "ambiguous"
    return "out of range" if readable else "unreadable"


def _count(text: str, decimal: str, thousands: str) -> Fraction | None:
    """Read a count with the given decimal mark and thousands separator, if it can be."""
    # Nobody pads a count with zeros: 1,000 and 2.500 are thousands in any language.
    if re.fullmatch(rf"[1-9]\d{{0,2}}[{decimal}]\d00", text):
        return None
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+"
    if not re.fullmatch(rf"(?:{grouped}|\d*)(?:[{decimal}]\d+)?", text):
        return None
    return Fraction(re.sub(f"[{thousands}' ]", "", text).replace(decimal, "."))
