"""Whatever the request, a view answers as an index that holds only its documents."""

import random

import pytest

from lucet.aggregations.registry import AGGREGATION_TYPES
from lucet.queries.registry import QUERY_TYPES
from tests.support import aggregation_samples, query_samples
from tests.support.comparison import SCHEMA, VIEWS, Comparisons, Pair
from tests.support.hits import scores


@pytest.fixture(scope="module", params=range(len(VIEWS) + 2))
def pair(request):
    pair = Pair(request.param)
    with pair.index, pair.copy:
        yield pair


def test_every_query_and_aggregation_type_is_drawn():
    assert query_samples.SAMPLES.keys() == QUERY_TYPES.keys()
    assert aggregation_samples.SAMPLES.keys() == AGGREGATION_TYPES.keys()


@pytest.mark.parametrize("boost", [1, 2])
def test_a_phrase_of_stacked_synonyms_skips_no_good_hit(make, boost):
    rng = random.Random(1)
    texts = (rng.choices(["w1", "w2", "w3", "w4"], k=rng.randint(2, 30)) for _ in range(3000))
    index = make(SCHEMA, [{"id": str(i), "stacked": " ".join(t)} for i, t in enumerate(texts)])
    query = {"match_phrase": {"stacked": {"query": "w1 w2", "boost": boost}}}
    assert index.search(query=query, size=5).ids == index.search(query=query, size=3000).ids[:5]


@pytest.mark.parametrize(
    "blended",
    [
        {"fuzzy": {"title": {"value": "wool", "fuzziness": 1}}},
        {"multi_match": {"query": "wood", "type": "cross_fields", "tie_breaker": 1}},
    ],
)
def test_a_blended_term_is_not_merged_with_the_plain_one(make, blended):
    """Which of the two would remain depends on a hash seed that each JVM draws anew."""
    schema = {"title": "text", "tags": "text"}
    common = [{"id": str(i), "title": "wool", "tags": "wood"} for i in range(5)]
    index = make(schema, [*common, {"id": "rare", "title": "wood"}])
    clauses = [blended, {"term": {"title": "wood"}}]
    together, *apart = (
        scores(index.search(query=query))["rare"]
        for query in [{"bool": {"should": clauses}}, *clauses]
    )
    assert together == pytest.approx(sum(apart))


class TestAView(Comparisons):
    pass
