"""From rows of text to the tidy answers table."""

import math
from collections import Counter

import numpy as np
import pandas as pd

from baserate.analysis.dataset import RATES
from baserate.analysis.readers import cells
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.study import Study
from baserate.stimuli.typed import Unit, read_answer, read_probability

_PROBLEM = ["condition", "problem"]
_ANSWER = ["participant", *_PROBLEM]


def tidy_answers(rows: pd.DataFrame, unit: Unit | None, notes: list[str]) -> pd.DataFrame:
    """Read the rates, name the problems, and leave one row for each answer, still as typed."""
    rows = rows.assign(**{rate: cells.convert(rows, rate, _rate, float) for rate in RATES})
    _check_rates(rows, notes)
    rows = _name_problems(rows).assign(
        unit=_units(rows, unit, notes),
        rt=cells.convert(rows, "rt", cells.seconds, float),
        trial=cells.convert(rows, "trial", cells.whole_number, float),
        attempt=cells.convert(rows, "attempt", cells.whole_number, float),
    )
    return _last_attempts(rows, notes)


def rates_from_study(rows: pd.DataFrame, study: Study, notes: list[str]) -> pd.DataFrame:
    """Rows with no rates take those of the study's problem of their name, or of its only one."""
    bare = (rows[RATES] == "").all(axis=1)
    if not bare.any():
        return rows
    rows = rows.copy()
    for (condition, name), part in rows[bare].groupby(_PROBLEM):
        posed = study.design(condition).problem_rates
        if not name and len(posed) == 1 and bare.all():
            [name] = posed
        read = cells.one_of(posed, f"a problem of the study {study.name}, and has no rates")
        [name] = cells.convert(part.head(1).assign(problem=name), "problem", read)
        rates = ["" if rate is None else str(rate) for rate in posed[name]]
        rows.loc[part.index, ["problem", *RATES]] = [name, *rates]
    notes.append(f"Answers whose rates were taken from the study {study.name}: {bare.sum()}.")
    return rows


def _rate(text: str) -> float:
    try:
        return math.nan if cells.is_missing(text) else float(read_probability(text))
    except BaserateError as error:
        if read_answer(text, "percent").problem:
            raise
        raise BaserateError(f"{error} If all rates are, add --rate-unit percent.") from None


def _check_rates(rows: pd.DataFrame, notes: list[str]) -> None:
    prior, hit, false_alarm = (rows[rate] for rate in RATES)
    keyless = hit.isna() & false_alarm.isna()
    cause = "the rate is missing. Every row needs it, even where it is only assumed."
    cells.refuse(rows, prior.isna(), "prior", cause)
    for rate in RATES[1:]:
        cells.refuse(rows, rows[rate].isna() & ~keyless, rate, cause)
    cells.refuse(
        rows,
        prior * hit + (1 - prior) * false_alarm == 0,
        "false_alarm_rate",
        "with these rates nobody tests positive, so there is no posterior.",
    )
    if keyless.any():
        notes.append(f"Answers with no hit rate or false-alarm rate, so no key: {keyless.sum()}.")


def _name_problems(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the given name, or else make one: `prior 1%, hit rate 80%, false alarms 9.6%`."""
    given = cells.convert(rows, "problem", cells.first_spelling())
    problems = rows[RATES].drop_duplicates()
    names = [_problem_name(*rates) for rates in problems.itertuples(index=False)]
    made = rows[RATES].merge(problems.assign(name=names), how="left")["name"].set_axis(rows.index)
    rows = rows.assign(problem=given.where(given != "", made), rates=made)
    # Compared to the name's 12 digits, so that 1/3 is a spreadsheet's 0.333333333333333.
    if clash := cells.first_clash(rows, _PROBLEM, ["rates"]):
        first, later = clash
        raise cells.fault(
            later,
            next(rate for rate in RATES if later[rate] != first[rate]),
            f"problem {cells.shown(later['problem'])} has other rates at {cells.place(first)}. "
            "Correct them, or give the two problems different names.",
        )
    return rows.assign(**rows.groupby(_PROBLEM)[RATES].transform("first"))


def _problem_name(*rates: float) -> str:
    words = zip(("prior", "hit rate", "false alarms"), rates, strict=True)
    return ", ".join(f"{word} {rate * 100:.12g}%" for word, rate in words if not math.isnan(rate))


def _units(rows: pd.DataFrame, unit: Unit | None, notes: list[str]) -> pd.Series:
    """Each row's own unit, or else the declared one."""
    own = cells.convert(rows, "unit", _unit)
    bare = cells.convert(rows, "answer", cells.is_bare, bool)
    if unit is None and (lacking := bare & (own == "")).any():
        row = rows[lacking].iloc[0]
        raise cells.fault(
            row,
            "answer",
            f"{cells.shown(row['answer'])} has no unit, and none is guessed. Add --unit percent "
            "if 50 means one half, or --unit proportion if 0.5 does.",
        )
    if unit and (~own.isin(["", unit])).any():
        notes.append(f"Where the unit column differs from '{unit}', the column was followed.")
    # With no unit from anywhere, every number carries its own and this one changes nothing.
    return own.where(own != "", unit or "percent")


def _unit(text: str) -> str:
    if not cells.is_missing(text) and cells.folded(text) not in cells.UNITS:
        raise BaserateError(
            f"{cells.shown(text)} is neither percent nor proportion. If the column means "
            "something else, leave it unread with --column unit=."
        )
    return cells.UNITS.get(cells.folded(text), "")


def unit_doubts(answers: pd.DataFrame) -> tuple[str, ...]:
    typed = answers["answer"][answers["unit"] == "percent"].unique()
    bare = [text for text in typed if cells.is_bare(text)]
    if len(bare) > 1 and all(read_answer(text, "proportion").problem is None for text in bare):
        return ("Bare numbers were read as percent, but none is above 1: check the unit.",)
    return ()


def name_after_study(answers: pd.DataFrame, study: Study, warnings: list[str]) -> pd.DataFrame:
    """Give each problem the name of the study's that has its rates, so that claims find it."""
    names, foreign = {}, []
    for row in answers.drop_duplicates(_PROBLEM).to_dict("records"):
        posed = study.design(row["condition"]).problem_rates
        rates = [row[rate] for rate in RATES]
        # Rates may have been rounded, as 95 of 990 is to 9.6%.
        fitting = [
            name
            for name, own in posed.items()
            if np.allclose(np.array(own, dtype=float), rates, rtol=0.005, atol=0, equal_nan=True)
        ]
        if not fitting:
            foreign.append(row["problem"])
        keep = row["problem"] in fitting or len(fitting) != 1
        names[row["condition"], row["problem"]] = row["problem"] if keep else fitting[0]
    if foreign:
        warnings.append(
            f"No problem of the study {study.name} has the rates of "
            f"{cells.listed(dict.fromkeys(foreign))}. "
            "Their keys come from the table, but the study's claims may not apply: check --study."
        )
    # Two problems of the table that would take one name keep their own.
    taken = Counter((condition, name) for (condition, _), name in names.items())
    keys = zip(answers["condition"], answers["problem"], strict=True)
    return answers.assign(problem=[names[k] if taken[k[0], names[k]] == 1 else k[1] for k in keys])


def _last_attempts(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """One answer a person and problem, unless `trial` says that it was asked again."""
    asked = [*_ANSWER, "trial"]
    # A file may have further rows for a person and problem, such as a button or a visit.
    blank = rows["answer"].map(cells.is_missing).astype(bool)
    answered_first = rows.loc[blank.sort_values(kind="stable").index]
    spare = blank & answered_first.duplicated([*asked, "attempt", "source"]).reindex(rows.index)
    if spare.any():
        rows = rows[~spare]
        notes.append(f"Empty rows for a problem that has another, left out: {spare.sum()}.")
    repeat = cells.first_repeat(rows, [*asked, "attempt"])
    if repeat := repeat or cells.first_clash(rows, _ANSWER, ["source"]):
        first, later = repeat
        raise cells.fault(
            later,
            "participant",
            f"{cells.shown(later['participant'])} already answered this problem at "
            f"{cells.place(first)}. Remove a copied row, give different people different IDs, or "
            "number a problem's repeats in a 'trial' column of one file. If only some rows are "
            "answers, choose them with --keep COLUMN=VALUE.",
        )
    if (rows["attempt"] > 1).any():  # as from a journal, the time is that over all attempts
        times = rows["rt"].fillna(np.inf).groupby([rows[key] for key in asked], dropna=False)
        rows = rows.assign(rt=times.transform("sum").replace(np.inf, np.nan))
    rows = rows.sort_values("attempt").drop_duplicates(asked, keep="last").sort_index()
    if repeats := rows.duplicated(_ANSWER).sum():
        notes.append(f"Answers to a problem that the person had met before, all kept: {repeats}.")
    return rows
