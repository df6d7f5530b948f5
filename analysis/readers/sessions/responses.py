"""What an analysis takes from one journal's events."""

from dataclasses import dataclass
from typing import Any, Self

from baserate.analysis.kinds import KINDS
from baserate.experiments.storage.journal import Journal


@dataclass(frozen=True)
class Responses:
    tables: dict[str, dict[str, Any]]  # the session's part of each kind's tidy table, by column
    demographics: dict[str, str | None]
    failed_check: bool
    gaps_s: list[float]  # the length of each interruption after which it was resumed
    duration_s: float

    @classmethod
    def of(cls, journal: Journal) -> Self:
        events, tasks = journal.responses, journal.study.design(journal.header.condition).tasks
        tables = {}
        for key, kind in KINDS.items():
            names = {name for name, task in tasks.items() if task.kind in (key, *kind.also_reads)}
            screens = set(kind.screens)
            own = [event for event in events if event.screen in screens and event.task in names]
            tables[kind.table] = kind.read_responses(own)
        # A later attempt at a question of the instruction check replaces the one before.
        checks = {
            (event.task, event.data["item"]): event.response == event.data["expected"]
            for event in events
            if event.screen == "check"
        }
        return cls(
            tables=tables,
            demographics={e.data["item"]: e.response for e in events if e.screen == "demographic"},
            failed_check=not all(checks.values()),
            gaps_s=[event.gap_s or 0 for event in journal.events if event.event == "resume"],
            duration_s=journal.elapsed_s,
        )
