"""Who the rows belong to, and in which condition."""

from typing import get_args

import pandas as pd

from baserate.analysis.dataset import PARTICIPANT_COLUMNS
from baserate.analysis.readers import cells
from baserate.experiments.journal import Outcome
from baserate.stimuli.study import NO_CONDITION, Study

_STATUSES = [*get_args(Outcome), "incomplete"]
_NO_ID = "the ID is missing. Fill it in, or take it from the file's name with --ids file."


def identify(rows: pd.DataFrame, study: Study | None, notes: list[str]) -> pd.DataFrame:
    """Give every row its ID, the `group` that person was in, its condition and their status."""
    status = cells.one_of(_STATUSES, "a status")
    rows = rows.assign(
        participant=cells.convert(rows, "participant", cells.label),
        status=cells.convert(rows, "status", lambda text: text.strip() and status(text)),
        condition=_conditions(rows, study, notes),
    )
    cells.refuse(rows, rows["participant"] == "", "participant", _NO_ID)
    ids = rows.drop_duplicates("participant")
    if repeat := cells.first_repeat(ids.assign(id=ids["participant"].map(cells.folded)), ["id"]):
        first, later = repeat
        raise cells.fault(
            later,
            "participant",
            f"{cells.shown(later['participant'])} is, but for case or a full stop, the ID at "
            f"{cells.place(first)}. Spell one person's ID alike, and two people's apart.",
        )
    if clash := cells.first_clash(rows[rows["status"] != ""], ["participant"], ["status"]):
        raise cells.fault(clash[1], "status", f"this ID has another at {cells.place(clash[0])}.")

    rows["condition"] = _fill_conditions(rows, notes)
    rows["group"] = cells.convert(rows, "condition", lambda name: _group(name, study))
    if clash := cells.first_clash(rows[rows["screen"] == "trial"], ["participant"], ["group"]):
        first, later = clash
        raise cells.fault(
            later,
            "condition",
            f"{cells.shown(later['participant'])} has trials in another condition at "
            f"{cells.place(first)}, and learning is analysed in one condition a person. Give "
            "different people different IDs, or analyse each condition from a file of its own. "
            "If the column means something else, leave it unread with --column condition=.",
        )
    # A session's diagnosis tasks are learnt apart, so each is a condition of its own.
    tasks = rows.loc[(rows["screen"] == "trial") & (rows["task"] != ""), ["condition", "task"]]
    tasks = tasks[tasks.groupby("condition")["task"].transform("nunique") > 1]
    rows.loc[tasks.index, "condition"] = tasks["condition"] + "/" + tasks["task"]
    return rows


def participants(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """One row for each person, in the order met."""

    def joined(column: str, joint: str) -> pd.Series:
        pairs = rows.loc[rows[column] != "", ["participant", column]].drop_duplicates()
        texts = (pairs.set_index("participant")[column] + joint).sort_values()
        return texts.groupby(level=0).sum().str.removesuffix(joint)

    people = pd.DataFrame(index=pd.Index(rows["participant"].unique(), name="participant"))
    people = people.assign(
        condition=joined("group", " + "),
        status=joined("status", ""),
        source=joined("source", "; "),
        excluded="",
        flags="",
    ).fillna({"status": "complete"})
    if within := _with_several(rows, ["participant"], "group"):
        people.loc[within, "flags"] = "in several conditions"
        notes.append(
            "These IDs are in several conditions, and each was taken as one person, whose answers "
            f"count in the condition of their row: {cells.listed(within)}."
        )
    if spread := _with_several(rows, ["participant", "screen"], "source"):
        notes.append(
            "These IDs are in several files of one kind, and each was taken as one person: "
            f"{cells.listed(spread)}."
        )
    return people.reset_index()[PARTICIPANT_COLUMNS].astype(str)


def _with_several(rows: pd.DataFrame, key: list[str], column: str) -> list[str]:
    distinct = rows[[*key, column]].drop_duplicates()
    return list(distinct.loc[distinct.duplicated(key), "participant"].unique())


def _conditions(rows: pd.DataFrame, study: Study | None, notes: list[str]) -> pd.Series:
    spelt = cells.first_spelling()
    own = {cells.folded(name): name for name in study.conditions} if study else {}
    names = cells.convert(
        rows, "condition", lambda text: own.get(cells.folded(text)) or spelt(text)
    )
    if names.nunique() < cells.convert(rows, "condition", cells.label).nunique():
        notes.append("Conditions that differ only in case or a full stop were taken as one.")
    return names


def _fill_conditions(rows: pd.DataFrame, notes: list[str]) -> pd.Series:
    """An empty cell takes the person's one condition, as when only one of two tables gives it."""
    empty = rows["condition"] == ""
    named = rows.loc[~empty, ["participant", "condition"]].drop_duplicates()
    if named.empty or not empty.any():
        return rows["condition"].mask(empty, NO_CONDITION)
    several = rows["participant"].isin(_with_several(named, ["participant"], "condition"))
    cells.refuse(rows, empty & several, "condition", "it is missing, and this ID has several.")
    only = named.drop_duplicates("participant").set_index("participant")["condition"]
    # One empty cell among filled ones would otherwise make a condition of its own.
    among_filled = rows["source"].isin(rows["source"][~empty].unique())
    cells.refuse(
        rows,
        empty & among_filled & ~rows["participant"].isin(only.index),
        "condition",
        "it is missing. Fill it in, or leave such rows out with --drop COLUMN= (an empty value).",
    )
    notes.append(
        f"Rows with no condition took that of their participant, or else '{NO_CONDITION}': "
        f"{empty.sum()}."
    )
    return rows["condition"].mask(empty, rows["participant"].map(only).fillna(NO_CONDITION))


def _group(condition: str, study: Study | None) -> str:
    """The condition without the task of a `condition/task`. The study refuses one it lacks."""
    name, _, task = condition.partition("/")
    return name if study and task in study.design(condition).tasks else condition
