"""From journals to data sets: one for each study, mode and version of the design."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from baserate.analysis.codebook import DEMOGRAPHIC
from baserate.analysis.dataset import ANSWER_COLUMNS, RATES, TRIAL_COLUMNS, Dataset
from baserate.analysis.readers.responses import FOLLOW_UPS, Responses
from baserate.experiments.archive import Stored, version_labels
from baserate.experiments.notes import exclusion, remarks
from baserate.stimuli.errors import BaserateError
from baserate.stimuli.study import Study

Sessions = Sequence[Stored[Responses]]


def journal_datasets(sessions: Sessions, *, pool_versions: bool = False) -> list[Dataset]:
    """The sessions must be of one mode."""
    labels = version_labels(sessions)
    groups = defaultdict(list)
    for stored in sessions:
        name = stored.study.name
        groups[name if pool_versions else labels[name, stored.header.version]].append(stored)
    return [_dataset(name, groups[name]) for name in sorted(groups)]


def _dataset(name: str, sessions: Sessions) -> Dataset:
    # The plan may have been edited without a change to the design: the latest one holds.
    latest = max(sessions, key=lambda stored: stored.header.started)
    notes = []
    versions = {stored.header.version: stored.study for stored in sessions}
    if len(versions) > 1:
        for other in versions.values():
            _refuse_other_norms(latest.study, other)
        notes.append(f"{len(versions)} versions of the design were pooled, as asked.")
    plan = latest.study.analysis, latest.study.claims
    if any((stored.study.analysis, stored.study.claims) != plan for stored in sessions):
        notes.append("The analysis plan changed between sessions. The latest session's is used.")
    return Dataset(
        name=name,
        study=latest.study,
        mode=latest.header.mode,
        participants=pd.DataFrame(map(_person, sessions)),
        answers=_answers(sessions),
        trials=_trials(sessions, latest.study),
        sources=tuple(stored.path for stored in sessions),
        notes=tuple(notes),
        warnings=_mixed_simulations(sessions),
        statuses_known=True,
    )


def _mixed_simulations(sessions: Sessions) -> tuple[str, ...]:
    simulators = [stored.header.simulator for stored in sessions]
    kinds = {frozenset((simulator | {"seed": None}).items()) for simulator in simulators}
    if len(kinds) == 1:
        return ()
    return (
        f"These sessions were simulated in {len(kinds)} ways, and are pooled. Give each its "
        "own --data to keep them apart.",
    )


def _refuse_other_norms(study: Study, other: Study) -> None:
    def norms(of: Study, condition: str) -> list[Any]:
        design = of.conditions[condition]
        shares = [
            {patient: n / sum(task.frequencies.values()) for patient, n in task.frequencies.items()}
            for task in design.diagnoses.values()
        ]
        return [*shares, design.problem_rates]

    for name in other.conditions:
        if name not in study.conditions or norms(study, name) != norms(other, name):
            raise BaserateError(
                f"The versions of {study.name} differ in their conditions, rates or cases, so "
                "Bayes gives different answers for them. Leave --pool-versions out."
            )


def _person(stored: Stored[Responses]) -> dict[str, Any]:
    header, responses = stored.header, stored.digest
    flags = []
    if responses.gaps_s:
        flags.append(f"resumed after {_spoken(sum(responses.gaps_s))}")
    if responses.failed_check:
        flags.append("failed the instruction check")
    if stored.name != header.participant:
        flags.append("shares its ID")
    fork = stored.fork_of and f"a copy of {stored.fork_of.name} that was resumed separately"
    return {
        "participant": stored.name,
        "condition": header.condition,
        "status": stored.status,
        "excluded": fork or exclusion(stored.notes),
        "flags": "; ".join(flags),
        "notes": remarks(stored.notes),
        "source": stored.path.name,
        "task_order": ", ".join(header.task_order),
        "started": header.started,
        "duration_s": responses.duration_s,
        "resumed": bool(responses.gaps_s),
        "gap_s": sum(responses.gaps_s),
        "failed_check": responses.failed_check,
        "version": header.version,
        "seed": header.seed,
        **{name: header.software.get(name, "") for name in ("baserate", "psychopy")},
        **{DEMOGRAPHIC + name: reply for name, reply in responses.demographics.items()},
    }


def _spoken(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"


def _owners(sessions: Sessions, rows_of_each: list[int]) -> pd.DataFrame:
    owners = [(stored.name, stored.header.condition) for stored in sessions]
    table = pd.DataFrame(owners, columns=["participant", "condition"], dtype=str)
    return table.take(np.repeat(table.index, rows_of_each)).reset_index(drop=True)


def _answers(sessions: Sessions) -> pd.DataFrame:
    parts = [stored.digest.answers for stored in sessions]
    table = _owners(sessions, list(map(len, parts)))
    for name in [*ANSWER_COLUMNS[2:], "attempts", *FOLLOW_UPS.values()]:
        table[name] = pd.Series([row[name] for rows in parts for row in rows])
    return table.astype(dict.fromkeys([*RATES, "rt", "confidence"], float))


def _trials(sessions: Sessions, study: Study) -> pd.DataFrame:
    def column(name: str) -> pd.Series:
        parts = [stored.digest.trials[name] for stored in sessions]
        if isinstance(parts[0], list):
            return pd.Series(list(chain.from_iterable(parts)), dtype=str)
        return pd.Series(np.concatenate(parts))

    table = _owners(sessions, [len(stored.digest.trials["trial"]) for stored in sessions])
    if several := [name for name, d in study.conditions.items() if len(d.diagnoses) > 1]:
        names = table["condition"]
        table["condition"] = names.mask(names.isin(several), names + "/" + column("task"))
    return table.assign(**{name: column(name) for name in TRIAL_COLUMNS[2:]})
