"""Finds what plays each role in a page, such as `answer` or `phase`, and reads it as text."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cell_values import shown
from baserate.analysis.readers.tables.cells import programs
from baserate.analysis.readers.tables.cells.raw_table import RawTable, Rows, Texts
from baserate.analysis.readers.tables.mapping import NAME_PARTS, WILDCARD, Mapping, Spec
from baserate.support.errors import BaserateError

_JOINED = ("participant", "condition", "problem")
# Not IDs or counts, where 99 may be meant.
_MAY_BE_MISSING = ("answer", "out_of", "response", "disease", "symptoms", "condition", "rt")
_EXCEL_ERROR = re.compile(r"#(?:REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|N/A)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
# Names that other labs use for other things are ours only if some cell looks the part.
_LOOKS: dict[str, Callable[[str], object]] = {
    "unit": lambda text: cell_values.folded(text) in cell_values.UNITS,
    "trial": lambda text: _NUMBER.fullmatch(text.strip()),
    "block": lambda text: _NUMBER.fullmatch(text.strip()),
}


class MappedTable:
    def __init__(self, table: RawTable, mapping: Mapping) -> None:
        self.table, self.mapping = table, mapping
        table.name_fields = _fields_of_file_name(table, mapping)
        from_name = {role: text for role, text in table.name_fields.items() if role in NAME_PARTS}
        self.constants = mapping.constants | from_name
        self._missing = set(map(cell_values.number_or_code, mapping.missing))

    def spec(self, role: str) -> Spec:
        """The columns that the mapping names, or else the one of the role's own name."""
        table = self.table
        if role in self.mapping.columns:
            return self.mapping.columns[role]
        if role in self.constants or not table.has(role):
            return ()
        if table.count(role) > 1:
            raise table.twice(role)
        if role in _LOOKS:
            position = table.position(role)
            texts = () if position is None else table.grid.cells[table.rows.index, position]
            if not any(map(_LOOKS[role], pd.unique(np.asarray(texts, dtype=object)))):
                return ()
        return (role,)

    def given(self, role: str) -> bool:
        """Whether anything plays the role, or the mapping says that nothing does."""
        return role in self.constants or role in self.mapping.columns or bool(self.spec(role))

    def name(self, role: str) -> str:
        """The role's columns, for a message."""
        spec = self.spec(role)
        return "' or '".join(spec.values() if isinstance(spec, dict) else spec) or role

    def texts(self, rows: Rows, role: str, spec: Spec | None = None) -> Texts:
        """Each row's value, before any labels; "" for none."""
        spec = self.spec(role) if spec is None else spec
        if not spec:
            return rows.all_of(self.constants.get(role, ""))
        if role in ("participant", "condition"):
            return rows.given_once(lambda own: self._from_columns(own, role, spec))
        return self._from_columns(rows, role, spec)

    def _from_columns(self, rows: Rows, role: str, spec: Spec) -> Texts:
        if isinstance(spec, dict):
            filled = {name: self.filled(rows, name) for name in spec.values()}
            parts = [np.where(filled[name], rows.all_of(key), "") for key, name in spec.items()]
            return _only_one(rows, parts, list(spec.values()))
        parts = [self.column(rows, role, name) for name in spec]
        if role in _JOINED:
            return joined(parts, ", ")
        return _only_one(rows, parts, list(spec))

    def labelled(self, rows: Rows, role: str, texts: Texts) -> Texts:
        if role not in self.mapping.labels:
            return texts
        return rows.each(texts, labeller(role, self.mapping.labels[role]), self.name(role))

    def filled(self, rows: Rows, name: str) -> np.ndarray:
        return ~rows.test(rows.column(name), self.is_nothing)

    def is_nothing(self, text: str) -> bool:
        return (
            cell_values.is_missing(text) or text in programs.NOTHING or self.is_missing_code(text)
        )

    def is_missing_code(self, text: str) -> bool:
        return bool(self._missing) and cell_values.number_or_code(text) in self._missing

    def column(self, rows: Rows, role: str, name: str) -> Texts:
        return rows.each(rows.column(name), partial(self._clean, role), name)

    def _clean(self, role: str, text: str) -> str:
        if not text.strip():
            return ""
        if role in _JOINED and _EXCEL_ERROR.fullmatch(text.strip()):
            raise BaserateError(f"the spreadsheet has the error {text.strip()} here. Mend it.")
        if role == "participant":
            return "" if self.table.program == "jsPsych" and text in ("null", "undefined") else text
        if self.table.is_screen_log:
            text = self._unwrapped(role, text)
        if role in ("condition", "problem"):
            text = cell_values.without_zero_decimals(text)
        # 999 may stand for no answer and still be someone's time.
        coded = role in _MAY_BE_MISSING and not (role == "rt" and text.strip()[:1].isdigit())
        return "" if coded and self.is_missing_code(text) else text

    def _unwrapped(self, role: str, text: str) -> str:
        if text in programs.NOTHING:
            # A task may offer the word as a choice, and a control group may be called so.
            labelled = any(text in own for own in self.mapping.labels.values())
            meant = text == "None" and (labelled or role == "condition")
            return text if meant else ""
        members = None if role == "symptoms" else programs.items(text)
        if members is None:
            return programs.only_field(text)
        if len(members) < 2:
            return "".join(members)
        if role not in ("response", "rt"):
            return text
        if self.mapping.several_keys is None:
            raise BaserateError(
                f"{shown(text)} holds several key presses. Say which counts, with "
                'several_keys = "first" or "last" in the mapping.'
            )
        return members[0 if self.mapping.several_keys == "first" else -1]


def _fields_of_file_name(table: RawTable, mapping: Mapping) -> dict[str, str]:
    """The parts of a name such as `p07_frequency_2024`, by a pattern like `{participant}_*`."""
    if not (pattern := mapping.file_name):
        return {}
    pieces = [
        "[^/]*" if piece == "*" else "([^/]+?)" if wild % 2 else re.escape(piece)
        for wild, piece in enumerate(WILDCARD.split(pattern))
    ]
    folders = table.path.absolute().parent.parts if table.path else ()
    name = "/".join([*folders, table.stem][-pattern.count("/") - 1 :])
    for text in (name, name + (table.path.suffix if table.path else "")):
        if match := re.fullmatch("".join(pieces), text, re.IGNORECASE):
            return dict(zip(mapping.name_fields, match.groups(), strict=True))
    raise BaserateError(
        f"{table.grid.name}: '{name}' does not fit the mapping's file_name, '{pattern}'."
    )


def labeller(role: str, labels: dict[str, str]) -> Callable[[str], str]:
    """A reader of a lab's labels. One that is not listed is refused, unless it is our own phase."""
    find = finder({"training": "training", "transfer": "transfer"} if role == "phase" else {})
    own = finder(labels)

    def read(text: str) -> str:
        for meaning in (own(text), find(text)):
            if meaning is not None:
                return meaning
        if cell_values.is_missing(text):
            return ""
        raise not_covered(role, text, labels)

    return read


def finder(labels: dict[str, str]) -> Callable[[str], str | None]:
    """Letter case is passed over, unless it is all that tells two labels apart."""
    loose: dict[str, str | None] = {}
    for label, meaning in labels.items():
        key = cell_values.code(label)
        loose[key] = meaning if loose.get(key, meaning) == meaning else None
    return lambda text: labels.get(text.strip(), loose.get(cell_values.code(text)))


def not_covered(role: str, text: str, labels: dict[str, str]) -> BaserateError:
    none = ", list it under `missing` if it means no response" if role in _MAY_BE_MISSING else ""
    return BaserateError(
        f"{shown(text)} is not among the mapping's labels ({cell_values.listed(labels, 20)}). "
        f"Add it under [labels.{role}]{none}, or leave such rows out with --drop COLUMN=VALUE."
    )


def joined(parts: list[Texts], joint: str) -> Texts:
    whole = parts[0]
    for part in parts[1:]:
        whole = np.where((whole == "") | (part == ""), whole + part, whole + joint + part)
    return whole


def _only_one(rows: Rows, parts: list[Texts], names: list[str]) -> Texts:
    """Of the columns of a survey's branches, each row has filled one."""
    whole = parts[0]
    for number, part in enumerate(parts[1:], start=1):
        whole, part = (np.where(rows.test(t, cell_values.is_missing), "", t) for t in (whole, part))
        clash = (whole != "") & (part != "") & (whole != part)
        others = "' or '".join(names[:number])
        cause = f"'{others}' is filled too, so it is unclear which counts. Map them apart."
        rows.refuse(clash, names[number], cause)
        whole = np.where(whole == "", part, whole)
    return whole
