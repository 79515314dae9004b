"""Aggregations beside the rest of a request."""

import datetime as dt
import json
import random

import pytest

import lucet
from lucet import QueryError

TAGS = {"tags": {"terms": {"field": "tag"}}}


def counts(result):
    return {bucket["key"]: bucket["doc_count"] for bucket in result["buckets"]}


@pytest.fixture
def index(make):
    schema = {
        "text": "text",
        "tag": "keyword",
        "shop": "keyword",
        "n": "long",
        "vector": {"type": "dense_vector", "dims": 2},
    }
    return make(
        schema,
        [
            {"id": "both", "text": "red fox", "tag": "a", "shop": "x", "n": 1, "vector": [1, 0.2]},
            {"id": "words", "text": "fox fox", "tag": "a", "shop": "y", "n": 2, "vector": [0, 1]},
        ],
        [
            {"id": "near", "text": "blue cow", "tag": "z", "shop": "x", "n": 3, "vector": [1, 0]},
            {"id": "far", "text": "old cow", "tag": "q", "shop": "y", "n": 4, "vector": [-1, 0]},
        ],
    )


HYBRID = {
    "query": {"match": {"text": "fox"}},
    "knn": {"field": "vector", "query_vector": [1, 0], "k": 2},
}


@pytest.mark.parametrize("size", [0, 1, 10])
def test_a_document_that_only_the_vector_finds_is_in_its_bucket(index, size):
    results = index.search(**HYBRID, aggs=TAGS, size=size)
    assert counts(results.aggregations["tags"]) == {"a": 2, "z": 1}
    assert results.total == 3
    assert size < 3 or "near" in results.ids


def test_fusion_aggregates_every_match_of_its_legs(index):
    legs = [{"standard": {"query": HYBRID["query"]}}, {"knn": HYBRID["knn"]}]
    retriever = {"rrf": {"retrievers": legs, "rank_window_size": 1}}
    results = index.search(retriever=retriever, aggs=TAGS, size=1)
    assert counts(results.aggregations["tags"]) == {"a": 2, "z": 1}


def test_post_filter_narrows_hits_and_total_but_not_buckets(index):
    results = index.search(**HYBRID, aggs=TAGS, post_filter={"term": {"tag": "z"}})
    assert (results.ids, results.total) == (["near"], 1)
    assert counts(results.aggregations["tags"]) == {"a": 2, "z": 1}


def test_min_score_narrows_buckets(index):
    best = index.search("fox")[0].score
    results = index.search("fox", aggs=TAGS, min_score=best)
    assert counts(results.aggregations["tags"]) == {"a": 1}


def test_global_and_empty_buckets_stay_inside_the_view_and_where(index):
    aggs = {
        "all": {"global": {}, "aggs": TAGS},
        "every": {"terms": {"field": "tag", "min_doc_count": 0}},
    }
    for results in (
        index.view(where={"shop": "x"}).search("fox", aggs=aggs),
        index.search("fox", where={"shop": "x"}, aggs=aggs),
    ):
        assert counts(results.aggregations["all"]["tags"]) == {"a": 1, "z": 1}
        assert counts(results.aggregations["every"]) == {"a": 1, "z": 0}
    assert index.search("fox", aggs=aggs).aggregations["all"]["doc_count"] == 4


def test_top_hits_have_the_scores_of_the_search(index):
    aggs = {"tags": {**TAGS["tags"], "aggs": {"best": {"top_hits": {"_source": ["n"]}}}}}
    results = index.search(**HYBRID, aggs=aggs)
    best = results.aggregations["tags"]["buckets"][0]["best"]["hits"]
    expected = [hit for hit in results if hit.source["tag"] == "a"]
    assert best["hits"] == [
        {"_id": hit.id, "_score": hit.score, "_source": {"n": hit.source["n"]}} for hit in expected
    ]
    assert best["total"] == {"value": 2, "relation": "eq"}


def test_the_response_has_elasticsearchs_shape(index):
    aggs = {
        "tags": {
            "meta": {"colour": "red"},
            "terms": {"field": "tag", "size": 1},
            "aggregations": {"n": {"max": {"field": "n", "format": "0.00"}}},
        }
    }
    bucket = {"key": "a", "doc_count": 2, "n": {"value": 2.0, "value_as_string": "2.00"}}
    assert json.loads(json.dumps(index.search(aggs=aggs).to_dict()))["aggregations"] == {
        "tags": {
            "meta": {"colour": "red"},
            "doc_count_error_upper_bound": 0,
            "sum_other_doc_count": 2,
            "buckets": [bucket],
        }
    }
    typed = index.search(aggs=aggs, typed_keys=True).aggregations
    assert typed["sterms#tags"]["buckets"][0]["max#n"]["value"] == 2


def test_an_empty_index_has_empty_results(make):
    aggs = {**TAGS, "n": {"stats": {"field": "n"}}, "p": {"percentiles": {"field": "n"}}}
    results = make({"tag": "keyword", "n": "long"}).search(aggs=aggs)
    assert results.total == 0
    assert results.aggregations["tags"]["buckets"] == []
    assert results.aggregations["n"] == {
        "count": 0,
        "min": None,
        "max": None,
        "avg": None,
        "sum": 0,
    }
    assert set(results.aggregations["p"]["values"].values()) == {None}


def test_a_repeated_request_follows_changes_to_it_the_index_and_the_clock(make):
    index = make(None, [{"tag": "a", "when": dt.datetime(2020, 1, 1)}])
    aggs = {"tags": {"terms": {"field": "tag"}, "meta": {"seen": []}}}
    for _ in range(3):
        first = index.search(aggs=aggs).aggregations["tags"]
        assert first["meta"] == {"seen": []}
        first["meta"]["seen"].append(1)
    index.add([{"tag": "b"}, {"tag": "b"}])
    assert counts(index.search(aggs=aggs).aggregations["tags"]) == {"a": 1, "b": 2}
    aggs["tags"]["terms"]["size"] = 1
    assert counts(index.search(aggs=aggs).aggregations["tags"]) == {"b": 2}
    recent = {"r": {"date_range": {"field": "when", "ranges": [{"to": "now"}]}}}
    ends = [index.search(aggs=recent).aggregations["r"]["buckets"][0]["to"] for _ in range(2)]
    assert ends[0] < ends[1]


@pytest.mark.parametrize("top", [200, 60_000, 2**30, 2**62])
@pytest.mark.parametrize("several", [False, True])
def test_answers_stay_the_same_as_a_column_comes_into_frequent_use(make, top, several):
    numbers = [-7, 0, top - 7, top // 2, 0]
    docs = [{"n": [n, 5] if several else n, "tag": f"t{n}"} for n in numbers]
    index = make({"n": "long", "tag": "keyword"}, docs[:3], [*docs[3:], *[{}] * several])
    aggs = {**TAGS, "n": {"terms": {"field": "n"}}}
    for _ in range(5):
        found = index.search(aggs=aggs).aggregations
        assert counts(found["n"]) == {n: numbers.count(n) for n in numbers} | [{}, {5: 5}][several]
        assert counts(found["tags"]) == {f"t{n}": numbers.count(n) for n in numbers}


def test_a_timeout_ends_an_aggregation(index):
    with pytest.raises(lucet.SearchTimeoutError):
        index.search(aggs=TAGS, size=0, timeout=0)


def nest(depth):
    return {"a": {"filter": {"match_all": {}}, "aggs": nest(depth - 1)}} if depth else {}


@pytest.mark.parametrize(
    ("aggregation", "message"),
    [
        ({"terms": {"field": "tga"}}, 'aggs.a.terms.field: no field "tga". Did you mean "tag"'),
        ({"term": {}}, 'type "term" is not supported. Did you mean "terms"'),
        ({"terms": {"field": "tag", "script": "x"}}, 'option "script" is not supported'),
        ({"terms": {"field": "text"}}, "analysed text"),
        ({"avg": {"field": "tag"}}, "cannot be used as a number"),
        ({"avg": {"field": "n", "missing": "x"}}, "aggs.a.avg.missing"),
        ({"avg": {"field": "n"}, "aggs": TAGS}, "has no buckets"),
        ({"terms": {"field": "n", "include": "1.*"}}, "regular expression"),
        ({"terms": {"field": "tag", "include": "(a"}}, "aggs.a.terms.include"),
        ({"terms": {"field": "tag", "include": "((a{999}){999}){999}"}}, "over the limit"),
        ({"terms": {"field": "tag", "include": "[ab]*a[ab]{40}"}}, "over the limit"),
        ({"terms": {"field": "tag", "order": {"x": "asc"}}}, 'no aggregation "x"'),
        ({"terms": {"field": "tag", "order": {"tags": "asc"}}, "aggs": TAGS}, "several buckets"),
        ({"histogram": {"field": "n", "interval": 0}}, "aggs.a.histogram.interval"),
        ({"histogram": {"field": "n", "interval": 1e-9}}, "limit of 65,536 on buckets"),
        ({"histogram": {"field": "n", "interval": 1e-300}}, "too small"),
        ({"date_histogram": {"field": "n", "fixed_interval": "1d"}}, "grouped by dates"),
        ({"range": {"field": "n", "ranges": []}}, "at least one range"),
        ({"composite": {"sources": [TAGS], "size": 10**6}}, "limit of 65,536 on buckets"),
        ({"composite": {"sources": [TAGS], "after": {}}}, "a value for each source"),
        ({"missing": {"field": "n"}, "aggs": {"g": {"global": {}}}}, "only at the top"),
        ({"missing": {"field": "n"}, "aggs": {"doc_count": TAGS["tags"]}}, "taken by the bucket"),
        ({"nested": {"path": "tag"}}, "nested path"),
        ({"top_hits": {"size": -1}}, "aggs.a.top_hits.size"),
        ({"derivative": {"buckets_path": "_count"}}, "only inside a histogram"),
        (nest(40)["a"], "limit of 32 on the nesting depth"),
    ],
)
def test_a_bad_request_is_refused_by_name(index, aggregation, message):
    with pytest.raises(QueryError, match=message):
        index.search(aggs={"a": aggregation})


def test_the_bucket_limit_counts_returned_buckets_at_every_level(make):
    index = make({"n": "long"}, [{"n": list(range(300))}])

    def pairs(size):
        inner = {"terms": {"field": "n", "size": size}}
        return index.search(
            aggs={"a": {"terms": {"field": "n", "size": 300}, "aggs": {"b": inner}}}
        )

    assert len(pairs(2).aggregations["a"]["buckets"]) == 300
    with pytest.raises(QueryError, match="limit of 65,536 on buckets"):
        pairs(300)


def test_top_hits_highlight_each_request_s_own_words(index):
    aggs = {"top": {"top_hits": {"size": 1, "highlight": {"fields": {"text": {}}}}}}
    for word, marked in [("red", "<em>red</em> fox"), ("old", "<em>old</em> cow")]:
        [hit] = index.search(word, aggs=aggs).aggregations["top"]["hits"]["hits"]
        assert hit["highlight"] == {"text": [marked]}


def test_many_filters_and_ranges_that_overlap(make):
    rng = random.Random(0)
    docs = [{"n": rng.sample(range(900), i % 3), "g": [0, i % 4]} for i in range(2500)]
    index = make({"n": "long", "g": "long"}, docs[:1400], docs[1400:])
    starts = sorted(rng.sample(range(900), 150))
    ends = [(low, low + rng.choice([0, 1, 1, 5, 400])) for low in starts]
    inner = {
        "ranges": {"range": {"field": "n", "ranges": [{"from": a, "to": b} for a, b in ends]}},
        "filters": {
            "filters": {"filters": [{"range": {"n": {"gte": a, "lt": b}}} for a, b in ends]}
        },
    }
    found = index.search(aggs={"g": {"terms": {"field": "g"}, "aggs": inner}}).aggregations
    for group in found["g"]["buckets"]:
        members = [doc["n"] for doc in docs if group["key"] in doc["g"]]
        expected = [sum(any(a <= n < b for n in each) for each in members) for a, b in ends]
        for name in inner:
            assert [bucket["doc_count"] for bucket in group[name]["buckets"]] == expected
