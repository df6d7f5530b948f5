"""The parameters that a fit varies, as a unit cube in which like steps have like effects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.models.model import Model, Parameter, free_parameters


class Space:
    def __init__(self, model: Model, structure: Structure, held: Mapping[str, float]) -> None:
        parameters = model.parameters(structure)
        given = {p.free_name: p.held for p in parameters if p.held is not None} | dict(held)
        self._row = model.values(structure, given)
        fixed = [p.name in given or p.free_name in given for p in parameters]
        self.held = {name: float(value) for name, value in given.items()}
        self.columns = {
            name: loose
            for name, columns in free_parameters(parameters).items()
            if (loose := [column for column in columns if not fixed[column]])
        }
        self.names = list(self.columns)
        free = [parameters[columns[0]] for columns in self.columns.values()]
        self.low, self.high = np.array([[p.low for p in free], [p.high for p in free]], float)
        self._bend = np.array([_bend(p) for p in free])
        self.default = self.point(np.array([p.default for p in free]))

    def point(self, free: Any) -> Any:
        share = np.clip((free - self.low) / (self.high - self.low), 0, 1)
        return np.log1p(share * np.expm1(self._bend)) / self._bend

    def free(self, points: Any) -> Any:
        share = np.expm1(self._bend * points) / np.expm1(self._bend)
        return np.clip(self.low + (self.high - self.low) * share, self.low, self.high)

    def values(self, points: Any) -> Any:
        """A row for `Model.predict` from each point."""
        rows, free = np.tile(self._row, (len(points), 1)), self.free(points)
        for index, columns in enumerate(self.columns.values()):
            rows[:, columns] = free[:, index, None]
        return rows


def _bend(parameter: Parameter) -> float:
    """The scale is logarithmic, and turns linear near a lower bound of 0 so as to reach it."""
    low, width = parameter.low, parameter.high - parameter.low
    if low < 0 or parameter.default - low > 0.75 * width:
        return 1e-3
    return float(np.log1p(width / (low or parameter.default / 10 or width / 20)))
