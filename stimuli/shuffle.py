"""Shuffles trials with a limit on repeats in a row. A limit that cannot be kept is an error."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import takewhile
from math import ceil
from random import Random
from typing import TypeVar

from baserate.stimuli.schema import SchemaError

Item = TypeVar("Item", bound=Hashable)


def check_max_repeats(
    items: Sequence[Hashable], max_repeats: int | None, *, only_block: bool
) -> None:
    """Refuse a limit that no order of the items can keep.

    Unless this is the only block, an order must exist whichever item the block before ended on.
    """
    if max_repeats is None or not items:
        return
    item, most = Counter(items).most_common(1)[0]
    max_runs = len(items) - most + only_block  # of the commonest item, with the others in between
    if most > max_repeats * max_runs:
        remedy = "Leave it out."
        if max_runs:
            remedy = f"Raise it to {ceil(most / max_runs)}, or leave it out."
        raise SchemaError(
            f"no order can keep to this: {item} makes up {most} of {len(items)} trials. {remedy}",
            "max_repeats",
        )


def shuffled(
    items: Sequence[Item], rng: Random, max_repeats: int | None = None, before: Sequence[Item] = ()
) -> list[Item]:
    """A random order with no item more than `max_repeats` times in a row, counting `before`."""
    if max_repeats is None:
        return rng.sample(items, len(items))
    left = Counter(items)
    last = before[-1] if before else None
    run = len(list(takewhile(lambda item: item == last, reversed(before))))
    order: list[Item] = []
    for remaining in range(len(items), 0, -1):
        allowed = [item for item in left if left[item] and (item != last or run < max_repeats)]
        # An item must come now if the others could no longer keep its copies apart.
        urgent = [item for item in allowed if left[item] > max_repeats * (remaining - left[item])]
        pool = urgent or allowed
        [item] = rng.choices(pool, [left[item] for item in pool])
        run = run + 1 if item == last else 1
        last = item
        left[item] -= 1
        order.append(item)
    return order
