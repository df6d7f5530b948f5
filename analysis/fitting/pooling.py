"""Turns a model's choice probabilities into a transfer table, of probes by choices.

As in `diagnosis/transfer.py`, a cell is the mean over people of each person's proportion. A fit
needs thousands of such tables, so the weights of that mean are worked out once, as a matrix.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from baserate.analysis.diagnosis.probes import choice_order, probe_order, read_probe
from baserate.analysis.fitting.trial_arrays import Choices
from baserate.analysis.models.world import Encoding
from baserate.analysis.stats.arrays import Floats


class Pooling:
    """A linear map from probabilities, shaped like `Choices.counts`, to the table's cells."""

    def __init__(self, choices: Choices, encoding: Encoding) -> None:
        answered = choices.counts.sum(axis=2)
        person, step = np.nonzero(answered)
        shown, case = np.unique(
            choices.cases[person, choices.scored[person, step]], return_inverse=True
        )
        probes = [read_probe(encoding.structure, encoding.cases[index]) for index in shown]
        cells = sorted(
            {(probe.name, choice) for probe in probes for choice in probe.choices},
            key=lambda cell: (probe_order(cell[0]), choice_order(cell[1])),
        )
        self.cells = pd.MultiIndex.from_tuples(cells, names=["probe", "choice"])

        probe = pd.factorize(np.array([probe.name for probe in probes]))[0][case]
        totals = np.zeros((len(answered), len(probes)))
        np.add.at(totals, (person, probe), answered[person, step])
        # A step's share of the person's choices on that probe, over the number of people who chose.
        weight = answered[person, step] / totals[person, probe] / (totals > 0).sum(axis=0)[probe]
        rows = np.array([[cells.index((p.name, c)) for c in p.choices] for p in probes])[case]
        diseases = rows.shape[1]
        columns = (person * answered.shape[1] + step)[:, None] * diseases + np.arange(diseases)
        self._matrix = sparse.csr_array(
            (weight.repeat(diseases), (rows.ravel(), columns.ravel())),
            shape=(len(cells), choices.counts.size),
        )
        self.observed = self.table(choices.counts / np.maximum(answered, 1)[..., None])
        cases = np.take_along_axis(choices.cases, choices.scored, axis=1)
        self.bayes = self.table(choices.world.posterior[cases])

    def __call__(self, p: Floats) -> Floats:
        """`p` may stack everyone's probabilities several times. Each gives one row of cells."""
        return np.ascontiguousarray((self._matrix @ p.reshape(-1, self._matrix.shape[1]).T).T)

    def table(self, p: Floats) -> pd.Series:
        return pd.Series(self(p)[0], self.cells)
