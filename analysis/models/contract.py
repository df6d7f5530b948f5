"""Holds a user's kernel to the rules. Breaking one gives plausible numbers, even a good fit."""

import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from baserate.analysis.models.model import Model
from baserate.analysis.models.world import NO_FEEDBACK, Runs, Trials, World, blank_memory
from baserate.support.errors import BaserateError

_ROUNDING = 1e-6
_UNPACKING = "does it unpack as many values as it has parameters?"


@contextmanager
def faults_placed(source: str) -> Iterator[None]:
    """Name the line of the user's file, in place of a traceback through numba."""
    try:
        yield
    except Exception as error:
        trace = "".join(traceback.format_exception(error))
        lines = re.findall(rf'{re.escape(Path(source).name)}", line (\d+)', trace)
        said = [line for line in str(error).splitlines() if not line.startswith("Failed in ")]
        # numba says nothing when the wrong number of values is unpacked.
        cause = next(filter(str.strip, said), _UNPACKING).strip()
        place = f"{source}, line {lines[-1]}" if lines else source
        raise BaserateError(f"{place}: {type(error).__name__}: {cause}") from error


@dataclass(frozen=True, eq=False)
class CheckedKernel:
    """Tries the kernel on each design that it meets, and looks at all that it predicts."""

    model: Model
    source: str
    _tried: set[tuple[int, ...]] = field(default_factory=set)

    def __call__(self, values: Any, world: World, runs: Runs, memory: Any, p: Any) -> None:
        if (shape := (*world.x.shape, p.shape[1])) not in self._tried:
            self._try(world)
            self._tried.add(shape)
        self._run(values, world, runs, memory, p)

    def _run(self, values: Any, world: World, runs: Runs, memory: Any, p: Any) -> None:
        with faults_placed(self.source):  # a kernel is compiled only now
            self.model.kernel(values, world, runs, memory, p)
        # NaN passes: far from its defaults a model may overflow, and a fit then looks elsewhere.
        if (np.abs(p.sum(axis=1) - 1) > _ROUNDING).any() or (p < 0).any():
            raise self._fault(
                "what it writes into p must be probabilities that add up to 1 on every trial, as "
                "softmax gives"
            )

    def _try(self, world: World) -> None:
        cases, diseases = np.nonzero(world.strength)
        lessons = [*zip(world.exemplars[cases], diseases, strict=True)] * 2
        probes = [(case, NO_FEEDBACK) for case in range(len(world.x))]
        trials = lessons + probes
        self._try_uncompiled(self._arguments(world, [trials]))

        def predict(*learners: Trials, memory: Any = None) -> Any:
            arguments = self._arguments(world, learners, memory)
            self._run(*arguments)
            return arguments[-1]

        def same(first: Any, second: Any) -> bool:
            return bool(np.allclose(first, second, rtol=0, atol=_ROUNDING))

        alone, kept, last = predict(trials), blank_memory(world), len(lessons) - 1
        if not np.isfinite(alone).all():
            raise self._fault("with its default parameters, it leaves a probability unset or NaN")
        if not same(predict(trials, trials)[len(trials) :], alone):
            raise self._fault("one run learns from the one before. Start each from nothing")
        if not same(predict(trials + probes)[len(trials) :], alone[len(lessons) :]):
            raise self._fault("it learns on trials without feedback, where the outcome is -1")
        if not same(predict([*lessons[:last], (lessons[last][0], NO_FEEDBACK)])[last], alone[last]):
            raise self._fault("a prediction depends on its trial's feedback. Predict, then learn")
        predict(lessons, memory=kept)
        if not same(predict(probes, memory=kept), alone[len(lessons) :]):
            raise self._fault(
                "the first run must go on from `memory`, and keep what it learns there"
            )

    def _try_uncompiled(self, arguments: tuple[Any, ...]) -> None:
        """Compiled, it would read past an array's end unnoticed, and give no line for a name."""
        if uncompiled := getattr(self.model.kernel, "py_func", None):
            # Python refuses some arithmetic that is in order once compiled, such as log(0).
            excused = suppress(ArithmeticError, ValueError, TypeError)
            with faults_placed(self.source), np.errstate(all="ignore"), excused:
                uncompiled(*arguments)

    def _arguments(
        self, world: World, learners: Sequence[Trials], memory: Any = None
    ) -> tuple[Any, World, Runs, Any, Any]:
        runs = Runs.of(learners)
        values = np.tile(self._defaults(world), (len(learners), 1))
        p = np.full((len(runs.cases), world.strength.shape[1]), np.nan)
        memory = blank_memory(world) if memory is None else memory
        return values, world, runs, memory, p

    def _defaults(self, world: World) -> Any:
        symptoms, row = world.x.shape[1] - 1, []
        for parameter in self.model.own_parameters:
            columns = symptoms if parameter.per_symptom else 1
            row += [parameter.default / columns] * columns
        return np.array(row, float)

    def _fault(self, cause: str) -> BaserateError:
        return BaserateError(f"{self.source}: {cause}.")
