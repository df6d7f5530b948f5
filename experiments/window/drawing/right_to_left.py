"""Enough of Hebrew and Arabic for a few typed words to be read back. Not for a study's own text."""

import re
import unicodedata
from functools import cache

_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "9", "AN": "9", "ET": "9", "CS": ".", "NSM": "m"}


def visual_order(text: str) -> list[tuple[int, bool]]:
    """Each character's index from left to right, and whether it is read from right to left."""
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(character), " ") for character in text)
    order = [(index, False) for index in range(len(text))]
    for phrase in re.finditer(r"R(?:[^L]*[R9])?m*", kinds):
        # A number inside the phrase keeps its own direction.
        parts = re.compile(r"(9(?:\.?9)*)|.").finditer(kinds, *phrase.span())
        order[phrase.start() : phrase.end()] = [
            (index, not part[1]) for part in reversed(list(parts)) for index in range(*part.span())
        ]
    return order


def joined(text: str) -> str:
    """The text with each Arabic letter in the form that joins its neighbours, one for one."""
    if text.isascii():
        return text
    forms, shaped = _arabic_forms(), list(text)
    letters = [i for i, character in enumerate(text) if not unicodedata.combining(character)]
    joins_previous = False
    for index, following in zip(letters, [*(text[i] for i in letters[1:]), ""], strict=False):
        joins_next = (text[index], "<initial>") in forms and (following, "<final>") in forms
        names = ("<final>", "<medial>") if joins_previous else ("<isolated>", "<initial>")
        shaped[index] = forms.get((text[index], names[joins_next]), text[index])
        joins_previous = joins_next
    return "".join(shaped)


@cache
def _arabic_forms() -> dict[tuple[str, str], str]:
    """Unicode's presentation forms, by their letter and their place in a word."""
    forms = {}
    for code in (*range(0xFB50, 0xFC00), *range(0xFE70, 0xFF00)):
        match unicodedata.decomposition(chr(code)).split():
            case [place, letter]:
                forms[chr(int(letter, 16)), place] = chr(code)
    return forms
