"""Whatever the request, three shards answer as one index that holds their documents."""

import functools

import pytest

from tests.support.comparison import VIEWS, Comparisons, Pair
from tests.support.shards import LocalShards

# Even, uneven, with an empty shard, and with an empty one that merges.
SPREADS = [(0, 1, 2), (0, 1, *[2] * 20), (0, 2), (1, 2), (0, 1, 2)]


@pytest.fixture(scope="module", params=range(len(VIEWS)))
def pair(request):
    spread = SPREADS[request.param % len(SPREADS)]
    pair = Pair(request.param, functools.partial(LocalShards, spread=spread))
    with pair.index, pair.copy:
        yield pair


class TestShards(Comparisons):
    pass
