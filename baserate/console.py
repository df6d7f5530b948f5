"""Printing to a console or pipe that cannot encode every character, as is usual on Windows."""

import codecs
import io
import sys

_ERROR_HANDLER = "baserate-plain"
_PLAIN = {
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‘’‚′", "'"),
    **dict.fromkeys("\u00a0\u2009\u202f", " "),
    **dict.fromkeys("·•", "*"),
    **dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True)),
    **{"—": "--", "…": "...", "→": "->", "¿": "?", "¡": "!", "‰": " per mille", "×": "x"},
    **{"±": "+/-", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "infinity", "²": "^2"},
    **{"α": "alpha", "β": "beta", "η": "eta", "ρ": "rho", "φ": "phi", "χ": "chi", "Δ": "Delta"},
}


def print_symbols_plainly() -> None:
    """From now on, standard output and error spell out what their encoding lacks."""
    codecs.register_error(_ERROR_HANDLER, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_ERROR_HANDLER)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    character = error.object[error.start]
    # Any other character is escaped, so that two different IDs never print alike.
    escaped = character.encode("ascii", "backslashreplace").decode("ascii")
    return _PLAIN.get(character, escaped), error.start + 1
