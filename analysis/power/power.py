"""Plans a sample: how many to recruit, so that each of a study's claims has the power asked for."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from baserate.analysis.hypotheses import Hypothesis, planned
from baserate.analysis.pipeline import Analysis, analyse
from baserate.analysis.power.curves import curve, reaches
from baserate.analysis.power.plan import SamplePlan
from baserate.analysis.power.pools import Source, from_effect, from_pool, losing
from baserate.analysis.readers.inputs import Sources
from baserate.analysis.readers.reading import read_datasets
from baserate.analysis.results import Results
from baserate.analysis.simulate import simulated_dataset
from baserate.analysis.simulated import Cohort
from baserate.experiments.progress import progress, working
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.loading import StudySource, load_study
from baserate.stimuli.study import Study
from baserate.stimuli.typed import Unit

if TYPE_CHECKING:
    from baserate.analysis.models.registry import ModelSource

# With nothing else to go on. They are modest effects for psychology, and are named as assumed.
ASSUMED_EFFECT = 0.4
ASSUMED_CORRELATION = 0.2
DEFAULT_SPREAD = 0.2
MAX_REPEATS = 100_000
_LEARNED = ("rare_share", "training_accuracy", "blocks_to_criterion")


@working("Planning")
def power(
    study: StudySource,
    *,
    pilot: Sources | None = None,
    unit: Unit | None = None,
    effect: float | Mapping[int, float] | None = None,
    lost: float = 0,
    model: "ModelSource | None" = None,
    strategy: str | None = None,
    parameters: Mapping[str, float] | None = None,
    target: float = 0.8,
    sizes: Sequence[int] | None = None,
    pool: int = 400,
    repeats: int = 1000,
    seed: int = 0,
    out: str | Path | None = None,
) -> Results:
    """The power of each claim at each sample size, and the number to recruit for `target`.

    A claim's effect is `effect` (for all claims, or by their numbers from 1), or else that in the
    `pilot`, or else that in `pool` simulated people to a condition, whose learning follows `model`
    and whose word problems follow `strategy`. `lost` is the share of recruits who will not count,
    beyond those left out of the pilot or pool. `sizes` are recruits to each condition.
    """
    study = load_study(study)
    if not study.claims:
        raise BaserateError(f"The study {study.name} plans no test. Add [[claims]] to its file.")
    _check(target, lost, repeats, pool, sizes)
    if pilot is not None and (model or strategy or parameters):
        raise BaserateError("Power comes from a pilot or from a model: give one of them.")
    numbers = range(1, len(study.claims) + 1)
    stated = (
        dict(effect)
        if isinstance(effect, Mapping)
        else {}
        if effect is None
        else dict.fromkeys(numbers, effect)
    )
    for number in stated.keys() - {*numbers}:
        raise BaserateError(f"There is no claim {number}: {study.name} has {len(numbers)}.")
    claims = [
        (number, hypothesis)
        for number in numbers
        for hypothesis in planned([study.claims[number - 1]], study.analysed_conditions)
    ]

    def pooled(number: int, hypothesis: Hypothesis) -> bool:
        measures = [hypothesis.measure, *(hypothesis.correlate or ())[:1]]
        learned = [measure in _LEARNED for measure in measures]
        # A simulated person's two tasks are unrelated, so a model says nothing of their link.
        simulated = all(learned) or (strategy is not None and not any(learned))
        return number not in stated and (pilot is not None or simulated)

    people = None
    if not any(pooled(*claim) for claim in claims):
        if pilot is not None or model or strategy or parameters:
            raise BaserateError(
                "No claim would take its effect from that. --model serves claims about diagnosis, "
                "--strategy those about word problems, and --effect comes before both and a pilot."
            )
    else:
        if pilot is not None:
            people = _pilot(study, pilot, unit)
        else:
            cohort = Cohort(
                study, model, strategy, {"spread": DEFAULT_SPREAD, **(parameters or {})}
            )
            dataset = simulated_dataset(study, cohort, pool * len(study.conditions), seed)
            people = (
                analyse(dataset, study.analysis, keep_all=False),
                _simulated(cohort, pool, strategy),
            )

    sources = []
    for number, hypothesis in claims:
        if people and pooled(number, hypothesis):
            sources.append(from_pool(hypothesis, *people))
        else:
            assumed = ASSUMED_CORRELATION if hypothesis.correlate else ASSUMED_EFFECT
            how = "a stated" if number in stated else "an assumed"
            sources.append(from_effect(hypothesis, study, stated.get(number, assumed), how))
    sources = [losing(source, lost) for source in sources]
    plan = _plan(study, [number for number, _ in claims], sources, target, sizes, repeats, seed)
    tables = {"claims": plan.claims, "curves": plan.curves}
    findings = {study.name: plan.findings}
    results = Results("power", tables.items(), findings, "simulated", partial(_write_report, plan))
    if out is not None:
        results.save(out)
    return results


def _write_report(plan: SamplePlan, stage: Path) -> None:
    from baserate.analysis.power.report import write_report  # matplotlib is slow to import

    write_report(stage, plan)


def _check(
    target: float, lost: float, repeats: int, pool: int, sizes: Sequence[int] | None
) -> None:
    limits = {
        "target": (target, 0.1, 0.99),
        "lost": (lost, 0, 0.95),
        "repeats": (repeats, 100, MAX_REPEATS),
        "pool": (pool, 20, 20_000),
        **{f"size {size}": (size, 2, 100_000) for size in sizes or ()},
    }
    for name, (value, low, high) in limits.items():
        if not low <= value <= high:
            raise BaserateError(f"The {name} must be from {low:,} to {high:,}, not {value}.")


def _pilot(study: Study, pilot: Sources, unit: Unit | None) -> tuple[Analysis, str]:
    found, _ = read_datasets(pilot, study=study, unit=unit, pool_versions=True)
    (dataset, plan), *others = found
    if others:
        raise BaserateError("The pilot holds both journals and tables. Give one or the other.")
    whose = "simulated " * (dataset.mode == "simulated")
    return analyse(
        dataset, plan, keep_all=False
    ), f"a {whose}pilot of {len(dataset.participants):,}"


def _simulated(cohort: Cohort, pool: int, strategy: str | None) -> str:
    settings = {
        name: value for name, value in cohort.settings.items() if strategy or name != "strategy"
    }
    return (
        f"{pool:,} simulated people to a condition "
        f"({', '.join(f'{k} {v}' for k, v in settings.items())})"
    )


def _plan(
    study: Study,
    numbers: Sequence[int],
    sources: Sequence[Source],
    target: float,
    sizes: Sequence[int] | None,
    repeats: int,
    seed: int,
) -> SamplePlan:
    groups, curves, rows = len(study.conditions), [], []
    for index, source in enumerate(progress(sources, len(sources), "Resampling")):
        hypothesis = source.hypothesis
        points = curve(
            source,
            study.analysis,
            repeats,
            np.random.default_rng(seed),
            sizes and sorted(sizes),
        )
        about = {
            "number": numbers[index],
            "claim": study.claims[numbers[index] - 1].says,
            "condition": hypothesis.condition,
            "versus": hypothesis.versus,
        }
        points.insert(0, "participants", points["per_condition"] * groups)
        curves.append(pd.DataFrame(about, points.index).join(points))
        last = points.iloc[-1]
        tried = points["per_condition"].to_numpy()
        needed = {
            name: groups * reaches(tried, points[column].to_numpy(), target)
            for name, column in {
                "recruit": "as_claimed",
                "recruit_low": "high",
                "recruit_high": "low",
            }.items()
        }
        rows.append(
            about
            | needed
            | {
                "most_tried": groups * tried[-1],
                "opposite": bool(2 * last.as_claimed < last.power and last.power > 0.2),
                "lost": source.lost,
                "basis": source.basis,
            }
        )
    return SamplePlan(
        study, target, repeats, pd.DataFrame(rows), pd.concat(curves, ignore_index=True)
    )
