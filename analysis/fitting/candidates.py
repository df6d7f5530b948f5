"""The models that a user asks for, and the parameters that they set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.fitting.search import checked_starts
from baserate.analysis.fitting.workers import count_workers
from baserate.analysis.models.model import Model
from baserate.analysis.models.registry import ModelSource, bundled_models, find_model
from baserate.support.errors import BaserateError, suggest

Trials = Literal["transfer", "all"]
ModelSources = ModelSource | Iterable[ModelSource] | None


@dataclass(frozen=True)
class Request:
    models: Sequence[Model]
    settings: Mapping[str, float]  # `phi` is every model's phi, and `exit.phi` only EXIT's
    on: Trials
    starts: int | None  # None leaves it to each model
    jobs: int | None

    def settings_of(self, model: Model, structure: Structure) -> dict[str, float]:
        names = model.parameter_names(structure)
        shared = {name: self.settings[name] for name in names if name in self.settings}
        own = {name: f"{model.name}.{name}" for name in names}
        return shared | {
            name: self.settings[key] for name, key in own.items() if key in self.settings
        }

    def check_settings(self, structures: Iterable[Structure]) -> None:
        known = [
            (m, s, name) for s in structures for m in self.models for name in m.parameter_names(s)
        ]
        plain = dict.fromkeys(name for _, _, name in known)
        full = dict.fromkeys(f"{model.name}.{name}" for model, _, name in known)
        for name in self.settings:
            if name not in plain and name not in full:
                remedy = suggest(name, full if "." in name else plain)
                raise BaserateError(f"None of these models has a parameter '{name}'. {remedy}")
        for model, structure, _ in known:
            model.values(structure, self.settings_of(model, structure))


def request(
    model: ModelSources,
    settings: Mapping[str, float] | None,
    on: Trials,
    starts: int | None,
    jobs: int | None,
) -> Request:
    if on not in ("transfer", "all"):
        raise BaserateError(f"The trials to fit are transfer or all, not {on!r}.")
    named = [model] if isinstance(model, str | Path | Model) else list(model or ())
    models = list(dict.fromkeys(map(find_model, dict.fromkeys(named)))) or [
        found
        for name, found in bundled_models().items()
        if name != "exit-catlearn" and (found.learns or on == "transfer")
    ]
    for found in models:
        if on == "all" and not found.learns:
            raise BaserateError(
                f"The model {found.name} does not learn, so it cannot be fitted to training trials."
            )
        if sum(other.name == found.name for other in models) > 1:
            raise BaserateError(f"Two models are called {found.name}. Rename one in its file.")
    count_workers(jobs)
    starts = None if starts is None else checked_starts(starts)
    return Request(models, dict(settings or {}), on, starts, jobs)
