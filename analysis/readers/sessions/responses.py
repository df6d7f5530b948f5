"""What an analysis takes from one journal's events."""

import math
from dataclasses import dataclass
from operator import itemgetter
from sys import intern
from typing import Any, Self

import numpy as np

from baserate.experiments.storage.journal import Event, Journal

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
        others = [event for event in journal.events if "phase" not in event.data]
        # A later attempt at a question of the check replaces the one before.
        checks = {
            (event.task, event.data["item"]): event.response == event.data["expected"]
            for event in others
            if event.screen == "check"
        }
        return cls(
            answers=_answers(others),
            trials=_trials([event for event in journal.events if "phase" in event.data]),
            demographics={e.data["item"]: e.response for e in others if e.screen == "demographic"},
            failed_check=not all(checks.values()),
            gaps_s=[event.gap_s or 0 for event in others if event.event == "resume"],
            duration_s=journal.elapsed_s,
        )


def _answers(events: list[Event]) -> list[dict[str, Any]]:
    """The last attempt at each problem, with the time over all attempts."""
    rows: dict[str, dict[str, Any]] = {}
    for event in events:
        data = event.data
        if event.screen == "answer":
            problem = intern(data["item"])
            earlier_s = rows[problem]["rt"] if problem in rows else 0
            rows[problem] = {
                "problem": problem,
                "prior": data.get("prior"),
                "hit_rate": data.get("hit_rate"),
                "false_alarm_rate": data.get("false_alarm_rate"),
                "answer": event.response or "",
                "unit": intern(data["unit"]),
                "rt": earlier_s + _rt_s(event),
                "attempts": data["attempt"],
                "confidence": math.nan,
                "seen_before": "",
            }
        elif event.screen in FOLLOW_UPS:
            rows[data["item"]][FOLLOW_UPS[event.screen]] = event.response
    return list(rows.values())


def _trials(events: list[Event]) -> dict[str, Any]:
    rows = [event.data for event in events]
    return {
        "task": [intern(event.task) for event in events],
        "phase": list(map(intern, map(itemgetter("phase"), rows))),
        "block": np.array([row.get("block", math.nan) for row in rows], float),
        "trial": np.fromiter(map(itemgetter("trial"), rows), int, len(rows)),
        "symptoms": list(map(intern, map(itemgetter("symptoms"), rows))),
        "disease": [intern(row.get("disease", "")) for row in rows],
        "response": [intern(event.response or "") for event in events],
        "rt": np.fromiter(map(_rt_s, events), float, len(events)),
    }


def _rt_s(event: Event) -> float:
    """NaN after a missed deadline, and where Escape or another window came in between."""
    return math.nan if event.rt is None or event.interrupted or event.lost_focus else event.rt
