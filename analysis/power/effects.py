"""Where each claim's effect comes from: the user's word, a pilot, a model, or an assumption."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from baserate.analysis.hypotheses import Hypothesis, planned
from baserate.analysis.pipeline import Analysis, analyse
from baserate.analysis.power.pools import Pool, from_effect, from_people
from baserate.analysis.readers.inputs import Sources
from baserate.analysis.readers.reading import read_datasets
from baserate.analysis.simulate import simulated_dataset
from baserate.analysis.simulated import Cohort
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.study import Study
from baserate.stimuli.typed import Unit

if TYPE_CHECKING:
    from baserate.analysis.models.registry import ModelSource

# With nothing else to go on. They are modest effects for psychology, and are named as assumed.
ASSUMED_EFFECT = 0.4
ASSUMED_CORRELATION = 0.2
DEFAULT_SPREAD = 0.2
_LEARNED = ("rare_share", "training_accuracy", "blocks_to_criterion")


@dataclass(frozen=True)
class Pilot:
    data: Sources
    unit: Unit | None
    asked_for = True

    def shows(self, hypothesis: Hypothesis) -> bool:
        return True

    def people(self, study: Study) -> tuple[Analysis, str]:
        """Their results, and what to call them."""
        datasets, _ = read_datasets(self.data, study=study, unit=self.unit, pool_versions=True)
        dataset, *others = datasets
        if others:
            raise BaserateError("The pilot holds both journals and tables. Give one or the other.")
        pilot = "simulated pilot" if dataset.mode == "simulated" else "pilot"
        return analyse(dataset), f"a {pilot} of {len(dataset.participants):,}"


@dataclass(frozen=True)
class Simulation:
    model: "ModelSource | None"
    strategy: str | None
    parameters: Mapping[str, float]
    per_condition: int
    seed: int

    @property
    def asked_for(self) -> bool:
        return bool(self.model or self.strategy or self.parameters)

    def shows(self, hypothesis: Hypothesis) -> bool:
        """A simulated person's two tasks are unrelated, so a model says nothing of their link."""
        measures = [hypothesis.measure, *(hypothesis.correlate or ())[:1]]
        learned = [measure in _LEARNED for measure in measures]
        return all(learned) or (self.strategy is not None and not any(learned))

    def people(self, study: Study) -> tuple[Analysis, str]:
        parameters = {"spread": DEFAULT_SPREAD, **self.parameters}
        cohort = Cohort(study, self.model, self.strategy, parameters)
        n = self.per_condition
        dataset = simulated_dataset(study, cohort, n * len(study.conditions), self.seed)
        settings = ", ".join(
            f"{name} {value}"
            for name, value in cohort.settings.items()
            if self.strategy or name != "strategy"
        )
        return analyse(dataset), f"{n:,} simulated people to a condition ({settings})"


def pools(
    study: Study, effect: float | Mapping[int, float] | None, evidence: Pilot | Simulation
) -> list[tuple[int, Pool]]:
    """For each planned test, its claim's number and the recruits on whom to try it."""
    stated = _by_claim(study, effect)
    tests = [
        (number, hypothesis, number not in stated and evidence.shows(hypothesis))
        for number, claim in enumerate(study.claims, 1)
        for hypothesis in planned([claim], study.analysed_conditions)
    ]
    people = evidence.people(study) if any(shown for _, _, shown in tests) else None
    if evidence.asked_for and not people:
        raise BaserateError(
            "No claim would take its effect from that. --model serves claims about diagnosis, "
            "--strategy those about word problems, and --effect comes before both and a pilot."
        )

    def pool(number: int, hypothesis: Hypothesis, shown: bool) -> Pool:
        if people and shown:
            return from_people(hypothesis, *people)
        if number in stated:
            return from_effect(hypothesis, study, stated[number], "a stated")
        assumed = ASSUMED_CORRELATION if hypothesis.correlate else ASSUMED_EFFECT
        return from_effect(hypothesis, study, assumed, "an assumed")

    return [(test[0], pool(*test)) for test in tests]


def _by_claim(study: Study, effect: float | Mapping[int, float] | None) -> Mapping[int, float]:
    numbers = range(1, len(study.claims) + 1)
    if not isinstance(effect, Mapping):
        return {} if effect is None else dict.fromkeys(numbers, effect)
    for number in effect.keys() - {*numbers}:
        raise BaserateError(f"There is no claim {number}: {study.name} has {len(numbers)}.")
    return effect
