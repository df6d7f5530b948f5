"""Role codes for symptoms and diseases, whatever names a participant saw.

In disease pair n, `In` is the shared symptom, `PCn` and `PRn` are the perfect predictors, and `Cn`
and `Rn` are the common and the rare disease. Pooled over pairs the number is dropped, and `o`
marks another pair. A structure that has no pairs may use any other codes.
"""

import re
from collections.abc import Iterable

_NUMBERED = re.compile(r"([A-Za-z]+)(\d+)")
_ROLE = re.compile(r"(I|IC|IR|PC|PR|C|R)\d*", re.IGNORECASE)


def role_and_pair(code: str) -> tuple[str, int]:
    """`PC2` is ("PC", 2). A code without a number is in pair 0."""
    match = _NUMBERED.fullmatch(code)
    return (match[1], int(match[2])) if match else (code, 0)


def by_pair(codes: Iterable[str]) -> list[str]:
    """Each code once, with those of a pair together: C1, R1, C2, R2."""
    return sorted(set(codes), key=lambda code: role_and_pair(code)[::-1])


def spell(code: str) -> str:
    """One code without stray spaces, in capitals if it is a role code."""
    code = code.strip()
    return code.upper() if _ROLE.fullmatch(code) else code


def symptoms_of(case: str) -> tuple[str, ...]:
    """The symptoms of a case such as `pr1 + I1`, in their standard spelling and order."""
    return tuple(sorted({spell(part) for part in case.split("+")}, key=role_and_pair))


def case_code(symptoms: Iterable[str]) -> str:
    """The standard spelling of a case, such as `I1+PR1`."""
    return "+".join(symptoms_of("+".join(symptoms)))


def in_pair(code: str, pair: int, pairs: int) -> str:
    """Number a code for a pair. In pair 2 of 3, PC is PC2, and PCo is the next pair's PC3."""
    if code.endswith("o"):
        return f"{spell(code[:-1])}{pair % pairs + 1}"
    return f"{code}{pair}"
