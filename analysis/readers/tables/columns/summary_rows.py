"""Rows such as a mean or a count that someone added to a sheet, and that would pass for people."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from baserate.analysis.dataset import RATES
from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cells.raw_table import Mask, Rows, Texts
from baserate.analysis.readers.tables.columns import participant_ids
from baserate.analysis.readers.tables.columns.mapped_table import MappedTable

SUMMARY = "a summary of other rows"
_NO_NAME = re.compile(
    r"(grand )?(totals?|sum|mean|average|median|st(d|andard)? ?dev(iation)?|variance|count"
    r"|minimum|maximum|mittelwert|durchschnitt|st(d|andard)abw(eichung)?|summe|gesamt|anzahl"
    r"|promedio|mediana|moyenne|médiane|écart([ -]type)?|gemiddelde|среднее|итого|平均值?|合[计計])"
)
_NUMBER = re.compile(r"(-?\d{1,15}(?:[.,](\d+))?) ?%?")

_Statistic = Callable[[Any], Any]
_MEAN: list[_Statistic] = [np.mean]
_SD: list[_Statistic] = [np.std, lambda x: np.std(x, ddof=1)]
_SE: list[_Statistic] = [lambda x: np.std(x, ddof=1) / np.sqrt(len(x))]
# These may as well be someone's name or initials. Only a number that is the statistic of the rows
# above speaks against that, and not for a median or an extreme, which is some person's answer too.
_MAYBE_NAMES: dict[str, list[_Statistic]] = {
    **dict.fromkeys(["m", "mw", "avg", "ø", "media"], _MEAN),
    **dict.fromkeys(["s", "sd", "std", "de", "dt"], _SD),
    **dict.fromkeys(["se", "sem"], _SE),
    "var": [np.var, lambda x: np.var(x, ddof=1)],
    **{word: [] for word in ("md", "min", "max")},
    "mdn": [np.median],
    "n": [len],
}


def without_summaries(rows: Rows, mapped: MappedTable) -> Rows:
    """Refuse them, unless the mapping says what to do. The page must know which columns it read."""
    if mapped.mapping.summaries == "keep" or not len(rows):
        return rows
    names = participant_ids.id_columns(mapped)
    own = mapped.texts(rows, "participant", names) if names else rows.all_of("")
    found = _summaries(rows, mapped, own)
    if mapped.mapping.summaries == "drop" or not found.any():
        return rows.leave_out(found, SUMMARY)
    lines = cell_values.listed(map(str, rows.table.grid.lines[rows.index[found]]))
    remedy = 'put summaries = "drop" in the mapping'
    if len(names) == 1 and all(own[found]):
        drops = (f'--drop "{names[0]}={name.strip()}"' for name in dict.fromkeys(own[found]))
        remedy = f"add {' '.join(drops)}, or {remedy}"
    cause = (
        f"this looks like a summary of the rows above, not a participant. To leave out "
        f"{rows.table.grid.counted_in} {lines}, {remedy}. "
        'If all are people, put summaries = "keep".'
    )
    raise rows.fault(found, names[0] if names else "", cause)


def _summaries(rows: Rows, mapped: MappedTable, own_ids: Texts) -> Mask:
    labels = np.where(own_ids == "", rows.table.grid.cells[rows.index, 0], own_ids)
    labels = rows.each(labels, lambda text: cell_values.folded(text).rstrip(": ="), "")
    found = rows.test(labels, _NO_NAME.fullmatch)
    worded = found | rows.test(labels, _MAYBE_NAMES.__contains__)
    numbered = rows.test(own_ids, lambda text: re.search(r"\d", text))
    others_are_numbered = numbered.any() and (numbered | worded).all()
    starts = _after_empty_rows(rows)
    for start, end in zip([0, *starts], [*starts, len(rows)], strict=True):
        # Summaries close a stretch of rows. A word that is higher up too is none, as M for male.
        first = end
        while (
            first > start
            and worded[first - 1]
            and labels[first - 1] not in labels[start : first - 1]
        ):
            first -= 1
        evident = (
            others_are_numbered or first == start > 0 or {"min", "max"} <= {*labels[first:end]}
        )
        for at in range(first, end):
            if evident or found[at] or _equals(rows, mapped, at, worded, _MAYBE_NAMES[labels[at]]):
                found[at:end] = True
    # With no word at all, the mean must be set apart, or have more decimals than anyone typed.
    for at in {len(rows) - 1, len(rows) - 2, *starts[-1:]} - {-1, 0}:
        apart = at in starts and len(rows) - at <= 2
        if not (found[at] or numbered[at]) and _equals(
            rows, mapped, at, found, _MEAN, finer=not apart
        ):
            found[at:] |= ~numbered[at:]
    return found


def _after_empty_rows(rows: Rows) -> list[int]:
    table, index = rows.table, rows.index
    empties = np.cumsum(table.row_outcomes == "empty")[index]
    if table.grid.counted_in == "row":  # a workbook's grid skips its empty rows
        empties += table.grid.lines[index] - index
    return [int(at) + 1 for at in np.flatnonzero(np.diff(empties))]


def _equals(
    rows: Rows,
    mapped: MappedTable,
    at: int,
    skipped: Mask,
    statistics: list[_Statistic],
    finer: bool = False,
) -> bool:
    """Whether a number in the row is a statistic of the column above it, or of its last stretch."""
    table = rows.table
    fixed = [
        *participant_ids.id_columns(mapped),
        *(name for rate in RATES for name in mapped.spec(rate)),
    ]
    people = np.flatnonzero(~skipped[:at])
    if len(people) < 2:
        return False
    since = max(np.flatnonzero(skipped[: people[-1]]), default=0)
    for position in table.read - set(map(table.position, fixed)):
        column = table.grid.cells[rows.index, position]
        if not (own := _NUMBER.fullmatch(column[at].strip())):
            continue
        decimals = len(own[2] or "")
        for stretch in (people, people[people >= since]):
            above = [m for text in column[stretch] if (m := _NUMBER.fullmatch(text.strip()))]
            if finer and any(len(match[2] or "") >= decimals for match in above):
                continue
            # A formula may or may not have passed over the codes for no response.
            for matches in (above, [m for m in above if not mapped.is_missing_code(m[0])]):
                numbers = [float(match[1].replace(",", ".")) for match in matches]
                value, slack = float(own[1].replace(",", ".")), 0.5 * 10.0**-decimals + 1e-6
                if len(set(numbers)) > 1 and any(
                    abs(of(numbers) - value) <= slack for of in statistics
                ):
                    return True
    return False
