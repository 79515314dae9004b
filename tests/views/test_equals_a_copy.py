"""Whatever the request, a view answers as an index that holds only its documents."""

import pytest

from lucet.aggregations.registry import AGGREGATION_TYPES
from lucet.queries.registry import QUERY_TYPES
from tests.support import aggregation_samples, query_samples
from tests.support.comparison import VIEWS, Comparisons, Pair


@pytest.fixture(scope="module", params=range(len(VIEWS) + 2))
def pair(request):
    pair = Pair(request.param)
    with pair.index, pair.copy:
        yield pair


def test_every_query_and_aggregation_type_is_drawn():
    assert query_samples.SAMPLES.keys() == QUERY_TYPES.keys()
    assert aggregation_samples.SAMPLES.keys() == AGGREGATION_TYPES.keys()


class TestAView(Comparisons):
    pass
