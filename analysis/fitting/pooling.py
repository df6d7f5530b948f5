"""Pools choices into a transfer table as `analyze` does: the mean of each person's proportions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from baserate.analysis.diagnosis.probes import choice_order, probe_order, read_probe
from baserate.analysis.fitting.trial_arrays import Choices
from baserate.analysis.models.world import Encoding


class Pooling:
    """A linear map from chances, as person by place by disease, to the table's cells."""

    def __init__(self, choices: Choices, encoding: Encoding) -> None:
        answered = choices.counts.sum(axis=2)
        person, place = np.nonzero(answered)
        shown, case = np.unique(
            choices.cases[person, choices.scored[person, place]], return_inverse=True
        )
        probes = [read_probe(encoding.structure, encoding.cases[index]) for index in shown]
        cells = sorted(
            {(probe.name, choice) for probe in probes for choice in probe.choices}, key=_cell_order
        )
        self.cells = pd.MultiIndex.from_tuples(cells, names=["probe", "choice"])

        probe = pd.factorize(np.array([probe.name for probe in probes]))[0][case]
        totals = np.zeros((len(answered), len(probes)))
        np.add.at(totals, (person, probe), answered[person, place])
        weight = answered[person, place] / totals[person, probe] / (totals > 0).sum(axis=0)[probe]
        rows = np.array([[cells.index((p.name, c)) for c in p.choices] for p in probes])[case]
        diseases = rows.shape[1]
        columns = (person * answered.shape[1] + place)[:, None] * diseases + np.arange(diseases)
        self._matrix = sparse.csr_array(
            (weight.repeat(diseases), (rows.ravel(), columns.ravel())),
            shape=(len(cells), choices.counts.size),
        )
        self.observed = self.table(choices.counts / np.maximum(answered, 1)[..., None])
        cases = np.take_along_axis(choices.cases, choices.scored, axis=1)
        self.bayes = self.table(choices.world.posterior[cases])

    def __call__(self, p: Any) -> Any:
        """A row of cells for each whole set of chances in `p`."""
        return np.ascontiguousarray((self._matrix @ p.reshape(-1, self._matrix.shape[1]).T).T)

    def table(self, p: Any) -> pd.Series:
        return pd.Series(self(p)[0], self.cells)


def _cell_order(cell: tuple[str, str]) -> tuple[Any, ...]:
    probe, choice = cell
    return probe_order(probe), choice_order(choice)
