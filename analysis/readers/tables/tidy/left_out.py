"""Names the people and the conditions that are in the input but would be in no result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from baserate.analysis.dataset import NO_ANSWER, Dataset, DroppedPeople
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cell_values import listed, shown
from baserate.analysis.readers.tables.cells.page import NoSuchColumn, Rows, Texts
from baserate.analysis.readers.tables.cells.programs import NOT_RESPONDENTS
from baserate.analysis.readers.tables.columns import participant_ids
from baserate.analysis.readers.tables.columns.roles import Roles, finder, joined
from baserate.analysis.readers.tables.columns.summary_rows import SUMMARY
from baserate.analysis.readers.tables.tidy import factors
from baserate.stimuli.parse_probability import read_answer
from baserate.support.remark import Remark

_NOBODY = {"header", "above the header", "empty", SUMMARY, *NOT_RESPONDENTS}


@dataclass
class LeftOut:
    """What became of the rows of each ID and each condition, over all pages. "" is used."""

    _people: dict[str, set[str]] = field(default_factory=dict)
    _conditions: dict[str, set[str]] = field(default_factory=dict)

    def add(self, roles: Roles, file_name: str) -> None:
        page = roles.page
        rows = Rows(page, np.flatnonzero([fate not in _NOBODY for fate in page.fates]))
        conditions = _conditions(rows, roles)
        for fates, names in (
            (self._conditions, conditions),
            (self._people, _people(rows, roles, conditions, file_name)),
        ):
            for name, fate in dict.fromkeys(zip(names, page.fates[rows.index], strict=True)):
                if name:
                    fates.setdefault(name, set()).add(fate)

    def warnings(self) -> Iterator[Remark]:
        for remark, what, fates in (
            (DroppedPeople, "People in the input that are in no result", self._people),
            (Remark, "Conditions in the input that are in no result", self._conditions),
        ):
            lost = {name: min(reasons) for name, reasons in fates.items() if "" not in reasons}
            # After its colon, a reason quotes the user's columns and values.
            for reason, n in Counter(lost.values()).items():
                names = listed(name for name in lost if lost[name] == reason)
                why, _, rule = reason.partition(": ")
                yield remark(
                    f"{what}, because all their rows were left out ({why}): {n}.",
                    f"They are: {names}{f' ({rule})' if rule else ''}.",
                )


def _texts(rows: Rows, roles: Roles, names: tuple[str, ...]) -> list[Texts]:
    """As written, since a row that is left out may hold what the mapping does not cover."""

    def read(text: str) -> str:
        return "" if roles.page.by_screen and roles.is_nothing(text) else cell_values.level(text)

    def column(name: str) -> Texts:
        return rows.given_once(lambda own: own.each(own.column(name), read, name))

    try:
        return list(map(column, names))
    except NoSuchColumn:  # such as `format{n}`
        return []


def _conditions(rows: Rows, roles: Roles) -> Texts:
    spec = roles.spec("condition")
    parts = _texts(rows, roles, spec) if isinstance(spec, tuple) else []
    names = joined(parts, ", ") if parts else rows.all_of(roles.constants.get("condition", ""))
    find = finder(roles.mapping.labels.get("condition", {}))
    return rows.each(names, lambda name: find(name) or name, "condition")


def _people(rows: Rows, roles: Roles, conditions: Texts, file_name: str) -> Texts:
    page = roles.page
    if names := participant_ids.id_columns(roles):
        who = joined(_texts(rows, roles, names) or [rows.all_of("")], ", ")
    elif "participant" in roles.constants or roles.mapping.ids == "file" or page.by_screen:
        who = rows.all_of(roles.constants.get("participant", file_name))
    elif roles.mapping.ids == "row" or roles.mapping.kind == "answers":
        return participant_ids.from_rows(rows, f"{file_name} ")
    else:
        return rows.all_of("")
    levels = []
    for name in () if page.by_screen else roles.mapping.between:
        if factors.names_condition(roles, name):
            levels.append(conditions)
        elif factors.names_file(page, name):
            levels.append(rows.all_of(file_name))
        else:
            levels += _texts(rows, roles, (name,))
    return np.where(who == "", "", joined([who, *levels], " in "))


def unscored_conditions(dataset: Dataset) -> Iterator[Remark]:
    """Conditions of a table that have no key, or in which most answers are no probability."""
    answers = dataset.answers
    if answers.empty or dataset.statuses_known:
        return
    keyed = answers["hit_rate"].notna().groupby(answers["condition"]).any()
    if keyed.any() and not keyed.all():
        yield Remark(
            f"No answer in {listed(keyed.index[~keyed])} can be scored, as its rows give no "
            "hit rate and no false-alarm rate."
        )
    coded = answers.get("correction", pd.Series("", answers.index, dtype=str)).fillna("")
    typed = answers[["condition", "unit"]].assign(
        answer=answers["answer"].where(coded == "", coded.replace(NO_ANSWER, ""))
    )
    counts = typed.value_counts(sort=False).rename("n").reset_index()
    problems = map(read_answer, counts["answer"], counts["unit"])
    counts["why"] = [reading.problem or "" for reading in problems]
    for condition, own in counts.groupby("condition"):
        unread = own[own["why"] != ""]
        if 2 * unread["n"].sum() > own["n"].sum():
            why = unread.groupby("why")["n"].sum().idxmax()
            where = f" in {condition}" if counts["condition"].nunique() > 1 else ""
            example = unread["answer"][unread["why"] == why].iloc[0]
            yield Remark(
                f"Of {own['n'].sum()} answers{where}, {unread['n'].sum()} could not be scored. The "
                f"commonest reason is: {why}.",
                (f"One is {shown(example)}. " if example else "")
                + "Check the columns and the unit, or code them with --corrections.",
            )
