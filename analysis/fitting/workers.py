"""Spreads fits through joblib: over threads, unless `joblib.parallel_config` names a backend."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib

from baserate.analysis.models.model import Model
from baserate.analysis.models.registry import ModelSource, bundled_models
from baserate.support.errors import BaserateError
from baserate.support.progress import progress

Result = TypeVar("Result")


def count_workers(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise BaserateError(f"--jobs must be at least 1, not {jobs}.")
    return jobs or max(1, int(joblib.effective_n_jobs(-1)))


def spread(
    work: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], jobs: int | None, doing: str
) -> list[Result]:
    """`work(*task)` for each task, in order. Threads suffice, since kernels release the GIL."""
    count_workers(jobs)
    parallel = joblib.Parallel(jobs or -1, prefer="threads", return_as="generator", batch_size=1)
    results = parallel(joblib.delayed(work)(*task) for task in tasks)
    return list(progress(results, len(tasks), doing))


def portable(model: Model) -> ModelSource:
    """A bundled model travels by name, so that a worker finds its kernel already compiled."""
    return model.name if bundled_models().get(model.name) is model else model
