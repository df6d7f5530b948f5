"""From a long or a wide page to one row of text for each answer."""

import re
from dataclasses import dataclass, field

import numpy as np

from baserate.analysis.dataset import RATES
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cell_values import NO_WHOLE, listed, quoted, shown
from baserate.analysis.readers.tables.cells.raw_table import (
    Columns,
    Mask,
    NoSuchColumn,
    Rows,
    Texts,
)
from baserate.analysis.readers.tables.columns import missing_columns
from baserate.analysis.readers.tables.columns.mapped_table import MappedTable, finder
from baserate.analysis.readers.tables.mapping import NUMBER, Problem, Spec
from baserate.stimuli.study import Study
from baserate.support.errors import BaserateError

_ROLES = ["answer", "out_of", "problem", *RATES, "condition", "unit", "rt", "trial"]


@dataclass(frozen=True)
class Slot:
    """A place in a row where an answer may stand. A long table has one, a wide table several."""

    specs: dict[str, Spec]
    name: str = ""  # of the problem, if the place fixes it
    problem: Problem = field(default_factory=Problem)
    number: str = ""


def is_wide(mapped: MappedTable) -> bool:
    return _by_problem(mapped) or any(NUMBER in name for name in mapped.spec("answer"))


def lacking(mapped: MappedTable, *, rates_known: bool) -> list[str]:
    """The roles that an answers table needs and nothing here plays."""
    problems = mapped.mapping.problems
    if _by_problem(mapped):
        return []
    needed = ["problem"] if len(problems) > 1 else []
    if not problems and (
        not rates_known or any(mapped.spec(r) or r in mapped.constants for r in RATES)
    ):
        needed += RATES
    return [role for role in [*needed, "answer"] if not mapped.given(role)]


def refuse_unread_rates(mapped: MappedTable, study: Study) -> None:
    """The study's rates must not silently take the place of others that the table gives."""
    table = mapped.table
    if mapped.mapping.problems or any(mapped.spec(r) or r in mapped.constants for r in RATES):
        return
    for role in (*RATES, "problem"):
        name = None if mapped.given(role) else missing_columns.guess(table, role)
        if name and name in table.unread and not (role == "problem" and table.is_screen_log):
            raise BaserateError(
                f"{table.header_place}: the rates would be taken from the study {study.name}, "
                f"but the column '{name}' suggests that the table has rates of its own. To check "
                f"it against the study, add --column {quoted(f'{role}={name}')}. Add "
                f"--column {role}= if it means something else."
            )


def answer_cells(rows: Rows, mapped: MappedTable, unfinished: Mask) -> Columns:
    """Our columns, and under `row` where in the page each answer stands."""
    slots = _slots(mapped)
    _check_covered(rows, mapped, slots)
    parts = [_read(rows, mapped, slot, unfinished) for slot in slots]
    found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    order = np.argsort(found["row"], kind="stable")
    return {name: values[order] for name, values in found.items()}


def _by_problem(mapped: MappedTable) -> bool:
    problems = mapped.mapping.problems
    if any(problem.answer or problem.when for problem in problems.values()):
        return True
    if not problems or "answer" in mapped.mapping.columns:
        return False
    return not mapped.given("answer") or all(map(mapped.table.has, problems))


def _slots(mapped: MappedTable) -> list[Slot]:
    specs = {role: mapped.spec(role) for role in _ROLES}
    if is_wide(mapped):  # one column of such a name is about the whole row, not about each answer
        specs |= {role: () for role in ("rt", "trial") if role not in mapped.mapping.columns}
    slots = [Slot(specs)]
    if _by_problem(mapped):
        slots = []
        for name, problem in mapped.mapping.problems.items():
            own: dict[str, Spec] = {
                "answer": problem.answer or (problem.when and specs["answer"]) or (name,),
                "out_of": problem.out_of or specs["out_of"],
                "rt": problem.rt or specs["rt"],
            }
            slots.append(Slot(specs | own, problem.name or name, problem))
    return [numbered for slot in slots for numbered in _numbered(mapped, slot)]


def _numbered(mapped: MappedTable, slot: Slot) -> list[Slot]:
    """`Q{n}` stands for each of Q1, Q2 and so on that the header has."""
    numbers: set[str] = set()
    for name in (name for name in slot.specs["answer"] if NUMBER in name):
        before, _, after = map(re.escape, name.partition(NUMBER))
        pattern = re.compile(rf"{before}(\d+){after}", re.IGNORECASE)
        if not (found := {m[1] for cell in mapped.table.header if (m := pattern.fullmatch(cell))}):
            raise NoSuchColumn(name)
        numbers |= found

    def filled_in(spec: Spec, number: str) -> Spec:
        if isinstance(spec, dict):
            return {key: name.replace(NUMBER, number) for key, name in spec.items()}
        return tuple(name.replace(NUMBER, number) for name in spec)

    slots = []
    for number in sorted(numbers, key=lambda number: (len(number), number)):
        specs = {role: filled_in(spec, number) for role, spec in slot.specs.items()}
        # Not every question need have every branch.
        branches = zip(slot.specs["answer"], specs["answer"], strict=True)
        specs["answer"] = tuple(n for told, n in branches if n == told or mapped.table.has(n))
        slots.append(Slot(specs, slot.name, slot.problem, number))
    return slots or [slot]


def _check_covered(rows: Rows, mapped: MappedTable, slots: list[Slot]) -> None:
    """Every answer belongs to exactly one problem."""
    places: dict[tuple[str, ...], list[Slot]] = {}
    for slot in slots:
        places.setdefault(tuple(slot.specs["answer"]), []).append(slot)
    for names, own in places.items():
        if len(own) == 1 and not own[0].problem.when:
            continue
        fits = np.sum([rows.matching(slot.problem.when) for slot in own], axis=0)
        answered = mapped.texts(rows, "answer", names) != ""
        deciding = list(dict.fromkeys(name for slot in own for name in slot.problem.when))
        if mapped.table.is_screen_log:  # other screens write to the same column
            answered &= np.any([mapped.filled(rows, name) for name in deciding], axis=0)
        if (bad := answered & (fits != 1)).any():
            at = bad.argmax()
            found = ", ".join(f"{n} = {shown(rows.column(n)[at])}" for n in deciding)
            how = "several problems" if fits[at] else "no problem"
            cause = (
                f"this answer ({found or 'in any row'}) fits the `when` of {how} in the mapping."
            )
            raise rows.fault(bad, names[0], cause)


def _read(rows: Rows, mapped: MappedTable, slot: Slot, unfinished: Mask) -> Columns:
    meant = rows.matching(slot.problem.when)
    rows = rows.where(meant)
    rows = rows.where(_asked(rows, mapped, slot, unfinished[meant]))
    found = {role: mapped.texts(rows, role, spec) for role, spec in slot.specs.items()}
    for role in ("answer", "condition", "problem"):
        found[role] = mapped.labelled(rows, role, found[role])
    found["answer"] = np.where(found["answer"] == "NA", "", found["answer"])  # as R writes none
    if slot.specs["out_of"] or "out_of" in mapped.constants:
        # "" is for a problem that has no second box at all.
        empty = rows.test(found["out_of"], cell_values.is_missing)
        empty |= (found["answer"] == "") & (not slot.specs["out_of"])
        found["out_of"] = np.where(empty, NO_WHOLE, found["out_of"])
    for rate in RATES:
        found[rate] = _rates(rows, mapped, found[rate], tuple(slot.specs[rate]))
    if slot.number and not slot.specs["trial"]:
        found["trial"] = rows.all_of(slot.number)
    _describe_problems(rows, mapped, slot, found)
    return {**found, "row": rows.index}


def _asked(rows: Rows, mapped: MappedTable, slot: Slot, unfinished: Mask) -> Mask:
    """An empty answer counts as one only where the problem is known to have been shown."""
    wide = bool(slot.name or slot.number)
    if not (wide or mapped.table.program):
        return np.ones(len(rows), dtype=bool)
    answered = mapped.texts(rows, "answer", slot.specs["answer"]) != ""
    if slot.specs["out_of"]:
        answered |= mapped.texts(rows, "out_of", slot.specs["out_of"]) != ""
    naming = [] if slot.name else [*slot.specs["problem"], *slot.specs["prior"]]
    named = [mapped.filled(rows, name) for name in naming]
    if mapped.table.is_screen_log:
        if slot.problem.when:
            return np.ones(len(rows), dtype=bool)
        return np.asarray(np.any(named, axis=0) if named and not wide else answered)
    if slot.problem.condition and not slot.problem.when:
        return np.asarray(answered)  # the empty column is that of another group
    if slot.specs["condition"]:
        named.append(mapped.texts(rows, "condition", slot.specs["condition"]) != "")
    return np.asarray(answered | np.all([~unfinished, *named], axis=0))


def _rates(rows: Rows, mapped: MappedTable, texts: Texts, names: tuple[str, ...]) -> Texts:
    unit = mapped.mapping.rate_unit
    positions = (mapped.table.position(name) for name in names)
    marked = any("%" in mapped.table.header[at] for at in positions if at is not None)
    if not names or unit == "proportion" or not (unit or marked):
        return texts

    def read(text: str) -> str:
        if not cell_values.is_bare(text):
            return text
        if unit is None:
            raise BaserateError(
                f"the heading has a %, but {shown(text)} has none. Add --rate-unit percent "
                "if 50 means one half, or --rate-unit proportion if 0.5 does."
            )
        return f"{text}%"

    return rows.each(texts, read, names[0])


def _describe_problems(
    rows: Rows, mapped: MappedTable, slot: Slot, found: dict[str, Texts]
) -> None:
    """Lay what the mapping says of each problem over what the columns say."""
    problems = mapped.mapping.problems
    from_columns = {rate: found[rate].copy() for rate in RATES if slot.specs[rate]}
    if slot.name:
        found["problem"] = rows.all_of(slot.name)
        _describe(found, np.ones(len(rows), dtype=bool), slot.problem)
    elif problems:
        find = finder({name: name for name in problems})

        def read(text: str) -> str:
            if len(problems) == 1 and not mapped.given("problem"):
                return next(iter(problems))
            if (name := find(text)) is None:
                raise BaserateError(
                    f"{shown(text)} is not among the mapping's [problems] "
                    f"({listed(map(repr, problems), 20)}). Add it with its rates, or leave "
                    "such rows out with --drop COLUMN=VALUE."
                )
            return name

        names = rows.each(found["problem"], read, "' and '".join(slot.specs["problem"]))
        found["problem"] = names.copy()
        for name in set(names):
            _describe(found, names == name, problems[name])
    # A rate that the mapping leaves to a column may be each person's own, such as their belief.
    found["own_rates"] = rows.all_of("")
    for rate, texts in from_columns.items() if problems else ():
        found["own_rates"] = np.where(found[rate] == texts, rate, found["own_rates"])


def _describe(found: dict[str, Texts], where: Mask, problem: Problem) -> None:
    said = {role: getattr(problem, role) for role in (*RATES, "condition", "unit")}
    for role, value in (said | {"problem": problem.name}).items():
        if value not in (None, ""):
            found[role][where] = str(value)
