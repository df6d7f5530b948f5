"""One study's responses as tidy tables: what every reader makes and every analysis takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from baserate.experiments.storage.journal import Mode
from baserate.stimuli.analysis_plan import Plan
from baserate.stimuli.study import Study
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis
from baserate.support.remark import Remark

# `status` is complete, incomplete, non-learner or declined. `excluded` is the experimenter's own
# reason, and `flags` what a reader should know of someone who still counts; both are "" for none.
PARTICIPANT_COLUMNS = ["participant", "condition", "status", "excluded", "flags", "source"]
# The prefixes of the participants' columns that a study file names.
DEMOGRAPHIC, FACTOR = "demographic_", "factor_"
# Where a reader filled in `excluded`, and not the experimenter, the column `excluded_as` has one of
# these codes. Beside it is the reason that may be shared.
EXCLUDED_AS = {
    "copy": "a differing copy of another session",
    "earlier": "left out in an earlier analysis",
}

# `answer` is the text as typed ("" for none), and `unit` that of a bare number in it: percent or
# proportion. The rates are floats; the last two are NaN in a problem that has no single key.
# There may also be `correction`: what a researcher coded the answer as, which is scored instead.
NO_ANSWER = "missing"  # as a correction
RATES = ["prior", "hit_rate", "false_alarm_rate"]
ANSWER_COLUMNS = ["participant", "condition", "problem", *RATES, "answer", "unit", "rt"]

# In the order shown, within a participant. `phase` is training or transfer, `symptoms` is in the
# spelling of `role_codes.case_code`, `disease` and `response` are "" for none, `trial` counts
# from 1 within a phase, and `block` is NaN where it is not known.
TRIAL_COLUMNS = [
    "participant",
    "condition",
    "phase",
    "block",
    "trial",
    "symptoms",
    "disease",
    "response",
    "rt",
]

# A run of `n` rows of a table's file, one a line from `line` on, that went to a participant or were
# left out for a `reason` ("" if not).
ROW_COLUMNS = ["source", "participant", "reason", "n", "line"]

REVISED_PLAN = Remark(
    "The claims or the analysis plan are not those that the sessions were run with."
)


class DroppedPeople(Remark):
    """A warning about people all of whose rows a reader left out, as `--drop` does."""


@dataclass(frozen=True)
class Dataset:
    """Sessions that may be pooled. A table has its columns even when it has no rows."""

    name: str
    study: Study | None
    mode: Mode
    participants: pd.DataFrame
    responses: Mapping[str, pd.DataFrame]  # each kind of task's tidy table, by the table's name
    sources: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()  # what the reader did or assumed, as sentences for the report
    warnings: tuple[str, ...] = ()  # doubts that belong beside the findings
    withdrawn: int = 0  # people whose data were deleted from its folders
    unreadable_sessions: int = 0  # found, but their journals are damaged or missing
    statuses_known: bool = False  # otherwise the trials must show who finished and who learned
    rows: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=ROW_COLUMNS))
    aids: tuple[Path, ...] = ()  # the mapping and the corrections that it was read with
    input_order: np.ndarray | None = None  # of the trials, in a table that had them otherwise
    own_plan: Plan = field(default_factory=Plan.model_construct)  # if it has no study to hold one
    versions: Mapping[str, Study] = field(default_factory=dict)  # by participants' `version`
    within: tuple[str, ...] = ()  # columns at whose levels the user declared the same people

    @property
    def answers(self) -> pd.DataFrame:
        return self.responses["answers"]

    @property
    def trials(self) -> pd.DataFrame:
        return self.responses["trials"]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"participants": self.participants, **self.responses}

    def with_tables(self, **tables: pd.DataFrame) -> Self:
        """A copy in which these replace the `tables` of the same names."""
        tables = self.tables | tables
        return replace(self, participants=tables.pop("participants"), responses=tables)

    @property
    def plan(self) -> Plan:
        return self.study.analysis if self.study else self.own_plan

    @property
    def dropped_people(self) -> list[str]:
        return [warning for warning in self.warnings if isinstance(warning, DroppedPeople)]

    @property
    def files(self) -> tuple[Path, ...]:
        """All that it was read from, which no output may replace."""
        return *self.sources, *self.aids

    @property
    def from_journals(self) -> bool:
        return "started" in self.participants

    def diagnosis(self, condition: str) -> Diagnosis | None:
        return self.study.design(condition).diagnosis if self.study else None

    def condition_order(self, condition: str) -> tuple[int, str]:
        """A sort key: the study's own order, and else the alphabet's."""
        named = list(self.study.conditions) if self.study else []
        group = condition.partition("/")[0]
        return named.index(group) if group in named else len(named), condition

    def by_condition(self, rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
        """Each condition with its rows, in the order of `condition_order`."""
        return sorted(rows.groupby("condition"), key=lambda group: self.condition_order(group[0]))

    def in_condition_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        if rows.empty:
            return rows
        return rows.sort_values("condition", key=lambda names: names.map(self.condition_order))


def corrected_answers(answers: pd.DataFrame) -> pd.Series:
    """The text to score: the researcher's correction where there is one, or else what was typed."""
    if "correction" not in answers:
        return answers["answer"]
    corrections = answers["correction"].fillna("")
    return answers["answer"].where(corrections == "", corrections.replace(NO_ANSWER, ""))
