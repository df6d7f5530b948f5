"""Checks that a user's kernel follows the rules in docs/models.md.

A kernel that breaks one, such as by learning before it predicts, can still give a plausible fit.
"""

import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from baserate.analysis.models.model import Model
from baserate.analysis.models.world import NO_FEEDBACK, Runs, Trials, World, blank_memory
from baserate.analysis.stats.arrays import Floats
from baserate.support.errors import BaserateError

_ROUNDING = 1e-6
_UNPACKING_HINT = "does it unpack as many values as it has parameters?"

_Arguments = tuple[Floats, World, Runs, Floats, Floats]


@contextmanager
def errors_with_line_number(source: str) -> Iterator[None]:
    """Report an error by its line in the user's file, in place of a traceback through numba."""
    try:
        yield
    except Exception as error:
        trace = "".join(traceback.format_exception(error))
        lines = re.findall(rf'{re.escape(Path(source).name)}", line (\d+)', trace)
        message = [line for line in str(error).splitlines() if not line.startswith("Failed in ")]
        # numba says nothing when the wrong number of values is unpacked.
        cause = next(filter(str.strip, message), _UNPACKING_HINT).strip()
        place = f"{source}, line {lines[-1]}" if lines else source
        raise BaserateError(f"{place}: {type(error).__name__}: {cause}") from error


@dataclass(frozen=True, eq=False)
class CheckedKernel:
    """A kernel that is tested once on each design, and whose every prediction is checked."""

    model: Model
    source: str
    _checked_shapes: set[tuple[int, ...]] = field(default_factory=set)

    def __call__(self, values: Floats, world: World, runs: Runs, memory: Floats, p: Floats) -> None:
        if (shape := (*world.x.shape, p.shape[1])) not in self._checked_shapes:
            self._check_rules(world)
            self._checked_shapes.add(shape)
        self._run(values, world, runs, memory, p)

    def _run(self, values: Floats, world: World, runs: Runs, memory: Floats, p: Floats) -> None:
        with errors_with_line_number(self.source):  # numba compiles it at the first call
            self.model.kernel(values, world, runs, memory, p)
        # NaN is allowed: a model may overflow at extreme values, and a fit then looks elsewhere.
        if (np.abs(p.sum(axis=1) - 1) > _ROUNDING).any() or (p < 0).any():
            raise self._error(
                "what it writes into p must be probabilities that add up to 1 on every trial, as "
                "softmax gives"
            )

    def _check_rules(self, world: World) -> None:
        cases, diseases = np.nonzero(world.strength)
        training = [*zip(world.exemplars[cases].tolist(), diseases.tolist(), strict=True)] * 2
        probes = [(case, NO_FEEDBACK) for case in range(len(world.x))]
        trials = training + probes
        self._run_uncompiled(self._arguments(world, [trials]))

        def predict(*learners: Trials, memory: Floats | None = None) -> Floats:
            arguments = self._arguments(world, learners, memory)
            self._run(*arguments)
            return arguments[-1]

        def same(first: Floats, second: Floats) -> bool:
            return bool(np.allclose(first, second, rtol=0, atol=_ROUNDING))

        alone, memory, last = predict(trials), blank_memory(world), len(training) - 1
        if not np.isfinite(alone).all():
            raise self._error("with its default parameters, it leaves a probability unset or NaN")
        if not same(predict(trials, trials)[len(trials) :], alone):
            raise self._error("one run learns from the one before. Start each from nothing")
        if not same(predict(trials + probes)[len(trials) :], alone[len(training) :]):
            raise self._error("it learns on trials without feedback, where the outcome is -1")
        if not same(
            predict([*training[:last], (training[last][0], NO_FEEDBACK)])[last], alone[last]
        ):
            raise self._error("a prediction depends on its trial's feedback. Predict, then learn")
        predict(training, memory=memory)
        if not same(predict(probes, memory=memory), alone[len(training) :]):
            raise self._error(
                "the first run must go on from `memory`, and keep what it learns there"
            )

    def _run_uncompiled(self, arguments: _Arguments) -> None:
        """Plain Python catches an index out of range, and gives the line of an undefined name."""
        if uncompiled := getattr(self.model.kernel, "py_func", None):
            # Python refuses some arithmetic that compiled code accepts, such as log(0).
            ignored = suppress(ArithmeticError, ValueError, TypeError)
            with errors_with_line_number(self.source), np.errstate(all="ignore"), ignored:
                uncompiled(*arguments)

    def _arguments(
        self, world: World, learners: Sequence[Trials], memory: Floats | None = None
    ) -> _Arguments:
        runs = Runs.of(learners)
        values = np.tile(self._defaults(world), (len(learners), 1))
        p = np.full((len(runs.cases), world.strength.shape[1]), np.nan)
        memory = blank_memory(world) if memory is None else memory
        return values, world, runs, memory, p

    def _defaults(self, world: World) -> Floats:
        symptoms, row = world.x.shape[1] - 1, []
        for parameter in self.model.own_parameters:
            columns = symptoms if parameter.per_symptom else 1
            row += [parameter.default / columns] * columns
        return np.array(row, float)

    def _error(self, cause: str) -> BaserateError:
        return BaserateError(f"{self.source}: {cause}.")
