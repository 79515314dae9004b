"""Columns in frequent use are kept in arrays, which never change an answer or fill the heap."""

import collections
import math

import pytest

from lucet import QueryError
from tests.durability.support import run


def test_columns_are_evicted_and_built_again_within_an_eighth_of_the_heap(tmp_path):
    # Each interval has a column of 0.8 MB, and together they are twice the heap.
    script = f"""
        import jpype

        def used():
            runtime = jpype.JClass("java.lang.Runtime").getRuntime()
            runtime.gc()
            return (runtime.totalMemory() - runtime.freeMemory()) / 2**20

        with lucet.create({str(tmp_path / "index")!r}, {{"n": "long"}}) as index:
            index.add({{"n": i % 4 << 45}} for i in range(100_000))
            index.optimize()
        index = lucet.open({str(tmp_path / "index")!r})

        def ask(interval):
            series = {{"histogram": {{"field": "n", "interval": interval, "min_doc_count": 1}}}}
            found = index.search(size=0, aggs={{"a": series}}).aggregations["a"]["buckets"]
            keys = [(i << 45) // interval * interval for i in range(4)]
            assert found == [{{"key": key, "doc_count": 25_000}} for key in keys]

        ask(1)
        before = used()
        for interval in [*range(1, 160), *range(1, 20)]:
            for _ in range(4):
                ask(interval)
        full = used()
        index.close()
        print(full - before, used() - before)
    """
    held, after_closing = map(float, run(script, LUCET_HEAP="64m").split())
    assert 4 < held < 10
    assert after_closing < 2


@pytest.mark.parametrize("interval", [0.25, 7, 5000])
@pytest.mark.parametrize("several", [False, True])
def test_a_histogram_stays_the_same_as_it_comes_into_frequent_use(make, interval, several):
    values = [[(i * 37) % 900 - 400, *[i % 5] * several] for i in range(2400)]
    docs = [{"x": each, "third": i % 3} for i, each in enumerate(values)]
    index = make({"x": "double", "third": "long"}, docs[:1500], docs[1500:])
    for offset in (0, 0.125):
        series = {"field": "x", "interval": interval, "offset": offset, "min_doc_count": 1}
        for third in [0, 1, 2] * 4:
            expected = collections.Counter(
                key * interval + offset
                for each in values[third::3]
                for key in {math.floor((x - offset) / interval) for x in each}
            )
            found = index.search(where={"third": third}, aggs={"a": {"histogram": series}})
            buckets = found.aggregations["a"]["buckets"]
            assert {bucket["key"]: bucket["doc_count"] for bucket in buckets} == expected


def test_a_value_too_large_to_round_fails_only_the_requests_that_match_it(make):
    index = make({"x": "double"}, [{"x": 1}, {"x": 1e300}])
    aggs = {"a": {"histogram": {"field": "x", "interval": 1}}}
    for _ in range(4):
        found = index.view(filter={"range": {"x": {"lt": 5}}}).search(aggs=aggs).aggregations
        assert found["a"]["buckets"] == [{"key": 1, "doc_count": 1}]
        with pytest.raises(QueryError, match="too small"):
            index.search(aggs=aggs)
