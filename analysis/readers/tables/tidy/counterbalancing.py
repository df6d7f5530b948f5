"""Finds people whose training is another than the rest's, because their labels mean other things.

Training may be short, drawn at random or in phases, so a difference counts only where chance and
the length of someone's training cannot explain it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from baserate.analysis.readers.tables import cell_values
from baserate.analysis.readers.tables.cells.raw_table import Mask
from baserate.stimuli.tasks.diagnosis.role_codes import role_and_pair, symptoms_of
from baserate.support.errors import BaserateError

_OPENING = 12  # trials
_CHANCE = 1e-4
_CHANCE_OF_MIRRORS = 0.005  # laxer, as the counts must also be exact mirror images


def refuse_mixed_training(trials: pd.DataFrame) -> None:
    """`trials` are tidy and in order, and still know their lines."""
    taught = (trials["phase"] == "training") & (trials["disease"] != "")
    for _, rows in trials[taught & (trials["task"] == "")].groupby("condition"):
        person, people = pd.factorize(rows["participant"])
        for odd, how in _differences(rows, person):
            if len(odd):
                place = cell_values.place(rows.iloc[(person == odd[0]).argmax()])
                raise BaserateError(
                    f"{place}: the training of {cell_values.listed(people[odd], 20)} is unlike the "
                    f"others': {how}. If names or keys were counterbalanced, give each group its "
                    "labels with [[groups]] or label_columns in the mapping. If people had "
                    "different designs, name the column that says which with "
                    "--column condition=COLUMN."
                )


def _differences(rows: pd.DataFrame, person: Any) -> Iterator[tuple[Any, str]]:
    disease, diseases = pd.factorize(rows["disease"])
    case, cases = pd.factorize(rows["symptoms"])
    pairs = [(f"C{code[1:]}", code) for code in diseases if role_and_pair(code)[0] == "R"]
    if not pairs and len(diseases) == 2:
        pairs = [tuple(rows["disease"].value_counts().index)]
    for common, rare in pairs:
        own = rows["disease"].isin([common, rare]).to_numpy()
        odd = _reversed(person[own], (rows["disease"] == rare).to_numpy()[own], minority=0.4)
        yield odd, f"they had {rare} more often than {common}"
    for number, code in enumerate(diseases):
        own = disease == number
        for symptom in sorted({s for c in cases[np.unique(case[own])] for s in symptoms_of(c)}):
            has = np.array([symptom in symptoms_of(c) for c in cases])[case[own]]
            usual = has.mean() >= 0.5
            odd = _reversed(person[own], has != usual, minority=0)
            yield odd, f"their {code} came {'without' if usual else 'with'} {symptom}"


def _reversed(person: Any, unusual: Mask, *, minority: float) -> Any:
    """The people for whom the unusual is the rule, if that is beyond chance."""
    codes, person = np.unique(person, return_inverse=True)
    n, count = np.bincount(person), np.bincount(person, unusual)
    odd = count > n / 2
    if not odd.any() or odd.all():
        return codes[:0]
    position = pd.Series(person).groupby(person).cumcount().to_numpy()
    # With phases, the totals depend on how long each lasted: compare people who did as much.
    early = position < n[person] / 2
    changes = (np.bincount(person, unusual & early) > np.ceil(n / 2) / 2) != (
        np.bincount(person, unusual & ~early) > np.floor(n / 2) / 2
    )
    alike = n == np.bincount(n).argmax()
    odd &= alike | (~changes & (changes.mean() <= 0.5))
    if not odd.any():
        return codes[:0]
    # Those who began on the same clear footing as the rest had a longer phase, not other labels.
    theirs, others = (unusual[(position < _OPENING) & (odd[person] == x)].mean() for x in (1, 0))
    if abs(theirs - others) < 0.2 and abs((theirs + others) / 2 - 0.5) > 0.15:
        return codes[:0]

    from scipy.stats import binom, chi2  # slow to import, and most tables never get here

    # What the others had at the same points of training.
    chance = (np.bincount(position, unusual) / np.bincount(position))[position]
    expected, variance = np.bincount(person, chance), np.bincount(person, chance * (1 - chance))
    spread = ((count - expected) ** 2 / np.maximum(variance, 1)).sum()
    one_stands_out = binom.sf(count - 1, n, expected / n)[odd].min() < _CHANCE / len(n)
    # With a fixed list of trials, swapped labels give exactly the others' counts in reverse.
    fewer = np.minimum(count, n - count)
    own = alike | (np.ptp(fewer / n) == 0)
    share, p = (fewer / n)[own], count[own].sum() / n[own].sum()
    mirrored = (
        np.ptp(share) == 0
        and share[0] <= minority
        and (n - 2 * fewer)[own].min() > 1
        and 0 < odd[own].sum() < own.sum()
        and (binom.pmf(count, n, p) + binom.pmf(n - count, n, p))[own].prod() < _CHANCE_OF_MIRRORS
    )
    beyond_chance = mirrored or one_stands_out or chi2.sf(spread, len(n)) < _CHANCE
    return codes[odd & beyond_chance]
