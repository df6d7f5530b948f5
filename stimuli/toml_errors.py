"""Turns a fault in a study file into one message with its line, its cause and a remedy."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from baserate.stimuli.schema import SchemaError
from baserate.support.errors import BaserateError

Place = tuple[str | int, ...]

_KEY = r"""(?:[\w-]+|"[^"]*"|'[^']*')"""
_HEADER = re.compile(r"\s*(\[\[?)([^\[\]=]+)\]\]?\s*(#.*)?$")
_SETTING = re.compile(rf"\s*({_KEY}(?:\s*\.\s*{_KEY})*)\s*=")
_SYNTAX_REMEDIES = {
    r"""^[^"']*[\u00a0\u202f]""": "It has a non-breaking space. Type an ordinary one in its place.",
    r'=\s*"[^"“”]*$': 'Close the quotes. Text of several lines goes between """ and """.',
    r'^[^"“”]*("[^"]*"[^"]*)*"[^"“”]*$': 'Text of several lines goes between """ and """.',
    r"^\s*\[(claims|published)\]": "Write two brackets on each side, as in [[claims]].",
    r"=\s*\[?\d+\s*(-|–|to)\s*\d": "Write a range as a list, as in [18, 99].",
    "[“”„‘’]": 'Use straight quotes (") around text; a word processor has made them curly.',
    r"=\s*\d+,\d+\s*(#|$)": "Write decimals with a point, as in 0.05.",
    r"=\s*(True|False|TRUE|FALSE|[Yy]es|[Nn]o)\b": "Write true or false, in small letters.",
    r"""=\s*(?!true|false)([^\W\d]|[\d.]+\s*[%/])""": 'Put text, "5%" and "1/1000" in quotes.',
    r"=\s*\.\d": "Put a 0 before the decimal point.",
    r"\\": "A backslash needs 'single quotes' around the text.",
}
_PLAIN = {
    "missing": "this is missing. Add it.",
    "tuple_type": "this must be a list, in [square brackets].",
    "model_type": "this must be a table of settings.",
    "dict_type": "this must be a table of settings.",
    "string_type": "this must be text, in quotes.",
    "int_type": "this must be a whole number, without quotes.",
}


def explain_syntax(path: Path, source: str, error: Exception) -> BaserateError:
    found = re.search(r" \(at line (\d+), column \d+\)", str(error))
    if not found:
        return BaserateError(f"{path}: this is not valid TOML. {error}.")
    line = source.split("\n")[int(found[1]) - 1]
    remedy = next((text for sign, text in _SYNTAX_REMEDIES.items() if re.search(sign, line)), "")
    cause = str(error).removesuffix(found[0])
    return BaserateError(
        f"{path}, line {found[1]}: cannot read `{line.strip()[:80]}`. {remedy or cause + '.'}"
    )


def explain(
    path: Path, source: str, error: ValidationError | SchemaError, within: Sequence[Place]
) -> BaserateError:
    """`within` lists the tables that the setting may have come from, the likeliest first."""
    place, cause = (error.place, str(error)) if isinstance(error, SchemaError) else _first(error)
    lines = _lines(source)
    # The longest start of the place that the file spells out.
    line, table = next(
        (
            (lines[outer + place[:depth]], outer)
            for depth in range(len(place), 0, -1)
            for outer in within
            if outer + place[:depth] in lines
        ),
        (None, ()),
    )
    setting = ".".join(f"{s + 1}" if isinstance(s, int) else s for s in table + place)
    return BaserateError(f"{path}{f', line {line}' if line else ''}: {setting}: {cause}")


def _first(error: ValidationError) -> tuple[Place, str]:
    fault = error.errors()[0]
    place = tuple(step for step in fault["loc"] if step != "[key]")
    if raised := fault.get("ctx", {}).get("error"):
        return place + getattr(raised, "place", ()), str(raised)
    if fault["type"] in _PLAIN:
        return place, _PLAIN[fault["type"]]
    cause = re.sub(r"^\w+ should", "this should", fault["msg"]).replace(" after validation", "")
    if not isinstance(fault["input"], dict | list):
        cause += f", not {str(fault['input'])[:40]}"
    return place, f"{cause}." + (" Times are in seconds." if str(place[-1]).endswith("_s") else "")


def _lines(source: str) -> dict[Place, int]:
    """The line on which each table and key first stands, which tomllib does not report."""
    lines: dict[Place, int] = {}
    table: Place = ()
    for number, line in enumerate(source.split("\n"), 1):
        if header := _HEADER.match(line):
            place = table = _steps(header[2])
            if header[1] == "[[":
                entries = sum(known[:-1] == table for known in lines)
                place = table = (*table, entries)
        elif setting := _SETTING.match(line):
            place = table + _steps(setting[1])
        else:
            continue
        for depth in range(1, len(place) + 1):
            lines.setdefault(place[:depth], number)
    return lines


def _steps(dotted: str) -> Place:
    return tuple(step.strip("\"'") for step in re.findall(_KEY, dotted))
