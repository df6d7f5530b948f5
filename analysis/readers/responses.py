"""What an analysis takes from one journal's events."""

import math
from dataclasses import dataclass
from sys import intern
from typing import Any, Self

import numpy as np

from baserate.experiments.journal import Event, Journal

FOLLOW_UPS = {"confidence": "confidence", "seen-before": "seen_before"}


@dataclass(frozen=True)
class Responses:
    """Texts that recur are interned, so that thousands of sessions share them."""

    answers: list[dict[str, Any]]  # a row for each problem
    trials: dict[str, Any]  # by column
    demographics: dict[str, str | None]
    failed_check: bool
    gaps_s: list[float]  # before each time that it was resumed
    duration_s: float

    @classmethod
    def of(cls, journal: Journal) -> Self:
        others = [event for event in journal.events if not event.phase]
        # A later attempt at a question of the check replaces the one before.
        checks = {(e.task, e.item): e.response == e.expected for e in others if e.screen == "check"}
        return cls(
            answers=_answers(others),
            trials=_trials([event for event in journal.events if event.phase]),
            demographics={e.item: e.response for e in others if e.screen == "demographic"},
            failed_check=not all(checks.values()),
            gaps_s=[event.gap_s or 0 for event in others if event.event == "resume"],
            duration_s=journal.elapsed_s,
        )


def _answers(events: list[Event]) -> list[dict[str, Any]]:
    """The last attempt at each problem, with the time over all attempts."""
    rows: dict[str, dict[str, Any]] = {}
    for event in events:
        if event.screen == "answer":
            earlier_s = rows[event.item]["rt"] if event.item in rows else 0
            rows[event.item] = {
                "problem": intern(event.item),
                "prior": event.prior,
                "hit_rate": event.hit_rate,
                "false_alarm_rate": event.false_alarm_rate,
                "answer": event.response or "",
                "unit": intern(event.unit),
                "rt": earlier_s + _rt_s(event),
                "attempts": event.attempt,
                "confidence": math.nan,
                "seen_before": "",
            }
        elif event.screen in FOLLOW_UPS:
            rows[event.item][FOLLOW_UPS[event.screen]] = event.response
    return list(rows.values())


def _trials(events: list[Event]) -> dict[str, Any]:
    return {
        "task": [intern(event.task) for event in events],
        "phase": [intern(event.phase) for event in events],
        "block": np.array([event.block or math.nan for event in events], float),
        "trial": np.array([event.trial for event in events], int),
        "symptoms": [intern(event.symptoms) for event in events],
        "disease": [intern(event.disease) for event in events],
        "response": [intern(event.response or "") for event in events],
        "rt": np.array(list(map(_rt_s, events)), float),
    }


def _rt_s(event: Event) -> float:
    """NaN after a missed deadline, and where Escape came in between."""
    return math.nan if event.rt is None or event.interrupted else event.rt
