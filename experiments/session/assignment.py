"""Assigns conditions and task orders in balanced random blocks."""

from collections import Counter
from itertools import permutations
from random import Random
from typing import NamedTuple

from baserate.stimuli.study import Design, Study
from baserate.support.errors import BaserateError, suggest


class Assignment(NamedTuple):
    condition: str
    task_order: tuple[str, ...]


def task_orders(design: Design) -> list[tuple[str, ...]]:
    if design.task_order == "fixed":
        return [tuple(design.tasks)]
    return list(permutations(design.tasks))


def checked_condition(study: Study, condition: str | None) -> str | None:
    if condition is not None and condition not in study.conditions:
        remedy = suggest(condition, study.conditions)
        raise BaserateError(f"The study {study.name} has no condition '{condition}'. {remedy}")
    return condition


def assign(
    study: Study, taken: Counter[Assignment], rng: Random, condition: str | None = None
) -> Assignment:
    """Draw a condition among those with the fewest sessions, and then a task order likewise.

    `taken` counts the sessions so far. With no dropouts this is randomisation in permuted blocks.
    It needs no list to be kept, and a dropout who is left out of `taken` is simply replaced.
    """
    if condition is None:
        sizes = dict.fromkeys(study.conditions, 0)
        for cell, size in taken.items():
            sizes[cell.condition] += size
        condition = rng.choice([name for name in sizes if sizes[name] == min(sizes.values())])
    cells = [Assignment(condition, order) for order in task_orders(study.conditions[condition])]
    fewest = min(taken[cell] for cell in cells)
    return rng.choice([cell for cell in cells if taken[cell] == fewest])
