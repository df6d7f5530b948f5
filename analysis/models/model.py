"""What a model is: its parameters with their bounds, and one kernel that serves every use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.models.world import Runs, World, blank_memory
from baserate.stimuli.tasks.diagnosis.role_codes import role_and_pair
from baserate.support.errors import BaserateError, suggest

# kernel(values, world, runs, memory, p) writes each trial's choice probabilities, taken before it
# learns, into p. `values` has a row of parameters for each run. The first run goes on from
# `memory`, and each later one starts from nothing. What the last one learned is left there.
Kernel = Callable[[Any, World, Runs, Any, Any], None]


@dataclass(frozen=True)
class Parameter:
    name: str
    default: float
    low: float  # `low` and `high` bound a fit
    high: float
    held: float | None = None  # where a fit keeps it, if it is not fitted
    per_symptom: bool = False  # one for each symptom, as name_PC1, with the default shared out
    family: str = ""  # like symptoms of different pairs are set, and fitted, as one: name_PC

    @property
    def free_name(self) -> str:
        return self.family or self.name


LAPSE = Parameter("lapse", 0, 0, 0.5)


@dataclass(frozen=True)
class Model:
    name: str
    description: str
    own_parameters: tuple[Parameter, ...]
    kernel: Kernel
    learns: bool = True  # trial by trial, so that it can predict the training too
    starts: int = 24  # of a fit to one person: more if it is rugged, and fewer if it is dear

    def parameters(self, structure: Structure) -> list[Parameter]:
        """In the order of the kernel's columns, and then the lapse rate, which every model has."""
        spelled = []
        for parameter in self.own_parameters:
            if not parameter.per_symptom:
                spelled.append(parameter)
                continue
            for symptom in structure.symptoms:
                role = role_and_pair(symptom)[0] if structure.paired else symptom
                name, family = (f"{parameter.name}_{code}" for code in (symptom, role))
                spelled.append(
                    replace(
                        parameter,
                        default=parameter.default / len(structure.symptoms),
                        name=name,
                        family=family,
                    )
                )
        return [*spelled, LAPSE]

    def values(self, structure: Structure, given: Mapping[str, float]) -> Any:
        """One row of values: those given, and else the defaults. They may pass a fit's bounds."""
        parameters = self.parameters(structure)
        known = dict.fromkeys(name for p in parameters for name in (p.free_name, p.name))
        for name in given:
            if name not in known:
                raise BaserateError(
                    f"The model {self.name} has no parameter '{name}'. {suggest(name, known)}"
                )
        row = [given.get(p.name, given.get(p.family, p.default)) for p in parameters]
        for parameter, value in zip(parameters, row, strict=True):
            _check(self.name, parameter, value)
        return np.array(row, dtype=float)

    def predict(self, values: Any, world: World, runs: Runs, memory: Any = None) -> Any:
        """Trials by diseases. `values` is one row for all runs, or a row for each."""
        if values.ndim == 1:
            values = np.tile(values, (len(runs.edges) - 1, 1))
        p = np.empty((len(runs.cases), world.strength.shape[1]))
        own = np.ascontiguousarray(values[:, :-1])
        self.kernel(own, world, runs, blank_memory(world) if memory is None else memory, p)
        if values[:, -1].any():
            lapse = np.repeat(values[:, -1], np.diff(runs.edges))[:, None]
            p += lapse * (1 / p.shape[1] - p)
        return p


def _check(model: str, parameter: Parameter, value: float) -> None:
    # The equations need the norm's power above 1, and a share at most 1.
    lowest = 1 + 1e-9 if parameter.low > 1 else min(parameter.low, 0)
    highest = 1 if parameter.name in ("lapse", "s") else 5 * parameter.high
    if not isinstance(value, int | float | np.number) or not lowest <= value <= highest:
        above = "above 1" if parameter.low > 1 else f"at least {lowest:g}"
        raise BaserateError(
            f"In the model {model}, {parameter.name} must be {above} and at most {highest:g}, "
            f"not {value}."
        )


def free_parameters(parameters: Sequence[Parameter]) -> dict[str, list[int]]:
    """What a fit varies, with the columns that each sets."""
    columns: dict[str, list[int]] = {}
    for column, parameter in enumerate(parameters):
        if parameter.held is None:
            columns.setdefault(parameter.free_name, []).append(column)
    return columns
