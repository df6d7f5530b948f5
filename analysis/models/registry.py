"""Finds a model by its name, or in a user's own Python file."""

import pkgutil
import sys
from dataclasses import replace
from functools import cache
from importlib import import_module, util
from pathlib import Path

from baserate.analysis.models import library
from baserate.analysis.models.kernel_checks import CheckedKernel, errors_with_line_number
from baserate.analysis.models.model import Model
from baserate.support.errors import BaserateError, suggest

ModelSource = str | Path | Model


@cache
def bundled_models() -> dict[str, Model]:
    files = [f"{library.__name__}.{file.name}" for file in pkgutil.iter_modules(library.__path__)]
    return {model.name: model for file in files for model in import_module(file).MODELS}


def find_model(model: ModelSource) -> Model:
    if isinstance(model, Model):
        return _checked(model, f"The model {model.name}")
    if str(model).endswith(".py"):
        return _from_file(Path(model))
    if str(model) not in bundled_models() and Path(f"{model}.py").is_file():
        raise BaserateError(f"There is no model '{model}'. For the file, write {model}.py.")
    name = str(model).lower().replace("_", "-")
    if name not in bundled_models():
        raise BaserateError(f"There is no model '{model}'. {suggest(name, bundled_models())}")
    return bundled_models()[name]


def _from_file(path: Path) -> Model:
    """Run the user's file as Python, and return the one model that it defines."""
    spec = util.spec_from_file_location(f"baserate_model_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise BaserateError(f"{path}: there is no such model file.")
    # numba looks a kernel's module up by name when it reads its cache.
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    with errors_with_line_number(str(path)):
        spec.loader.exec_module(module)
    models = getattr(module, "MODELS", [])
    if len(models) != 1 or not isinstance(models[0], Model):
        raise BaserateError(f"{path}: a model file ends with MODELS = [Model(...)], of one model.")
    return _checked(models[0], str(path))


def _checked(model: Model, source: str) -> Model:
    """Wrap a user's kernel in checks. The bundled models are checked by the tests instead."""
    if isinstance(model.kernel, CheckedKernel) or model in bundled_models().values():
        return model
    return replace(model, kernel=CheckedKernel(model, source))
