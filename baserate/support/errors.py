"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class BaserateError(ValueError):
    """Bad input or a failed resource. The message names the file, the line and the cause."""


class EndedEarly(BaserateError):
    """A session was stopped on purpose. It did not succeed, but nothing went wrong."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known word, or else lists them all."""
    names = list(known)
    if close := get_close_matches(word.lower(), names, n=1, cutoff=0.7):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
