"""Every column of an export, defined once: for its codebook, its reader and the manual."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from baserate.analysis.dataset import EXCLUDED_AS

Kind = Literal["text", "integer", "number", "boolean"]
DEMOGRAPHIC = "demographic_"


@dataclass(frozen=True)
class Column:
    kind: Kind
    description: str
    unit: str = ""
    levels: Mapping[str, str] = field(default_factory=dict)
    derived: bool = False  # worked out afresh by each analysis, so editing it changes nothing


_WHO = {
    "participant": Column("text", "The participant's ID."),
    "study": Column("text", "The study, with its version if the design was edited."),
    "mode": Column(
        "text",
        "Who gave the responses.",
        levels={"real": "a participant", "pilot": "a pilot", "simulated": "a simulation"},
    ),
    "condition": Column("text", "The condition, or `all` where there is none."),
    "included": Column("boolean", "Whether the participant counts in the analysis.", derived=True),
}
_RT = Column("number", "The reaction time.", "s")

TABLES: dict[str, dict[str, Column]] = {
    "participants": {
        **_WHO,
        "reason": Column("text", "Why the participant does not count.", derived=True),
        "status": Column(
            "text",
            "How the session ended.",
            levels={
                "complete": "finished",
                "incomplete": "broke off",
                "non-learner": "finished without meeting the learning criterion",
                "declined": "did not consent",
            },
        ),
        "excluded": Column("text", "The experimenter's reason to exclude."),
        "excluded_as": Column(
            "text", "Filled in if baserate excluded the session itself.", levels=EXCLUDED_AS
        ),
        "flags": Column("text", "What a reader should know of the session."),
        "notes": Column("text", "The experimenter's notes."),
        "source": Column("text", "The file that the data came from."),
        "session": Column("text", "The session's random code, by which its copies are recognised."),
        "task_order": Column("text", "The tasks, in the order done."),
        "started": Column("text", "When the session began, in UTC (ISO 8601)."),
        "duration_s": Column("number", "The session's length, without any gap.", "s"),
        "resumed": Column("boolean", "Whether the session was interrupted and resumed."),
        "gap_s": Column("number", "The time between interruption and resumption.", "s"),
        "failed_check": Column("boolean", "Whether the instruction check was never passed."),
        "version": Column("text", "A hash of the design."),
        "seed": Column("integer", "Fixes the names, keys and order."),
        "baserate": Column("text", "The version of baserate that ran the session."),
        "psychopy": Column("text", "The version of PsychoPy."),
    },
    "answers": {
        **_WHO,
        "problem": Column("text", "The word problem, or the symptom that was rated."),
        "prior": Column("number", "The base rate, as shown.", "proportion"),
        "hit_rate": Column(
            "number", "The chance of the evidence if the hypothesis is true.", "proportion"
        ),
        "false_alarm_rate": Column(
            "number", "The chance of the evidence if it is false.", "proportion"
        ),
        "answer": Column("text", "The last attempt, exactly as typed."),
        "correction": Column("text", "The researcher's reading of the answer, used in its place."),
        "unit": Column(
            "text",
            "The unit of a bare number in the answer.",
            levels={"percent": "50 is one half", "proportion": "0.5 is one half"},
        ),
        "estimate": Column("number", "The answer as a number.", "proportion", derived=True),
        "unreadable": Column("text", "Why the answer is no number.", derived=True),
        "bayes": Column("number", "The Bayesian posterior.", "proportion", derived=True),
        "correct": Column("boolean", "Whether the answer matches the posterior.", derived=True),
        "strategies": Column("text", "Every strategy that the answer matches.", derived=True),
        "rt": _RT,
        "attempts": Column("integer", "How often the problem was asked."),
        "confidence": Column("number", "The confidence rating, from 1 (least) to 7."),
        "seen_before": Column(
            "text",
            "Whether the participant had seen the problem.",
            levels={"yes": "had", "no": "had not", "unsure": "was not sure"},
        ),
    },
    "trials": {
        **_WHO,
        "phase": Column(
            "text",
            "The part of the diagnosis task.",
            levels={"training": "with the right diagnosis shown", "transfer": "without it"},
        ),
        "block": Column("integer", "The block of training, from 1."),
        "trial": Column("integer", "The trial within its phase, from 1."),
        "symptoms": Column(
            "text",
            "The case's symptoms, joined by +. In disease pair n, In is the shared symptom, and "
            "PCn and PRn occur only with the common and the rare disease.",
        ),
        "disease": Column(
            "text", "The right diagnosis: Cn is pair n's common one, Rn its rare one."
        ),
        "response": Column(
            "text", "The disease chosen. Missing if none was, or none was asked for."
        ),
        "correct": Column("boolean", "Whether the response was right.", derived=True),
        "rt": _RT,
    },
}


def columns_of(table: str, names: list[str]) -> dict[str, Column]:
    """The definitions of those of these columns that an export holds, in their order."""
    known = {name: column for name, column in TABLES[table].items() if name in names}
    asked = Column("text", "The reply to the study's demographic question of this name.")
    return known | {name: asked for name in names if name.startswith(DEMOGRAPHIC)}


def codebook(tables: Mapping[str, Mapping[str, Column]]) -> pd.DataFrame:
    rows = [
        (
            *(table, name, column.kind, column.unit, column.description),
            "; ".join(f"{level}: {meaning}" for level, meaning in column.levels.items()),
            column.derived,
        )
        for table, columns in tables.items()
        for name, column in columns.items()
    ]
    headings = ["table", "column", "type", "unit", "description", "levels", "derived"]
    return pd.DataFrame(rows, columns=headings)
