"""Whatever the request, three shards answer as one index that holds their documents."""

import functools

import pytest

from tests.support.comparison import Comparisons, Pair
from tests.support.shards import LocalShards

# The seed, which picks the view, and the shards that ids go to.
CASES = {
    "even": (0, (0, 1, 2)),
    "uneven": (3, (0, 1, *[2] * 20)),
    "sparse_view_and_an_empty_shard": (2, (0, 2)),
    "no_view_and_the_merging_shard_empty": (7, (1, 2)),
}


@pytest.fixture(scope="module", params=CASES)
def pair(request):
    seed, spread = CASES[request.param]
    pair = Pair(seed, functools.partial(LocalShards, spread=spread))
    with pair.index, pair.copy:
        yield pair


class TestShards(Comparisons):
    pass
