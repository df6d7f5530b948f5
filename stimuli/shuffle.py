"""Shuffling under a limit on repeats that is never quietly dropped."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import takewhile
from random import Random
from typing import TypeVar

from baserate.stimuli.schema import SchemaError

Item = TypeVar("Item", bound=Hashable)


def refuse_impossible(items: Sequence[Hashable], max_repeats: int | None, *, alone: bool) -> None:
    """A block that is not `alone` must be orderable whatever the block before it ended on."""
    if max_repeats is None or not items:
        return
    item, most = Counter(items).most_common(1)[0]
    gaps = len(items) - most + alone
    if most > max_repeats * gaps:
        remedy = f"Raise it to {-(-most // gaps)}, or leave it out." if gaps else "Leave it out."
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
        due = [item for item in allowed if left[item] > max_repeats * (remaining - left[item])]
        pool = due or allowed
        [item] = rng.choices(pool, [left[item] for item in pool])
        run = run + 1 if item == last else 1
        last = item
        left[item] -= 1
        order.append(item)
    return order
