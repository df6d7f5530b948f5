from collections import Counter
from itertools import groupby, permutations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baserate.stimuli.schema import SchemaError
from baserate.stimuli.shuffle import check_max_repeats, shuffled


def longest_run(items):
    return max(len(list(run)) for _, run in groupby(items))


def possible(items, limit, only_block):
    try:
        check_max_repeats(items, limit, only_block=only_block)
    except SchemaError:
        return False
    return True


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=7), st.integers(1, 3))
def test_an_order_is_refused_exactly_when_none_exists(items, limit):
    exists = any(longest_run(order) <= limit for order in set(permutations(items)))
    assert possible(items, limit, only_block=True) == exists


@given(st.lists(st.sampled_from("abcd"), min_size=2, max_size=30), st.integers(1, 4), st.integers())
def test_the_limit_holds_across_blocks(block, limit, seed):
    limit = next((k for k in range(limit, 31) if possible(block, k, only_block=False)), None)
    rng, order = Random(seed), []
    for _ in range(8):
        drawn = shuffled(block, rng, limit, before=order)
        assert Counter(drawn) == Counter(block)
        order += drawn
    assert limit is None or longest_run(order) <= limit


def test_the_remedy_is_a_limit_that_works():
    with pytest.raises(SchemaError, match=r"a makes up 7 of 9 trials\. Raise it to 4"):
        check_max_repeats("aaaaaaabb", 2, only_block=False)
    assert possible("aaaaaaabb", 4, only_block=False)
