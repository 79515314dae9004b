"""Queries, aggregations, and the other parts of a search."""

import functools
from collections.abc import Iterator
from typing import Any

import lucet
from benchmarks.features.shop import COMMON, DIMS, WORDS, Case, Shop

Body = dict[str, Any]

_MATCH = {"match": {"body": COMMON}}
_TITLE = {"match": {"title": COMMON}}
_PAIR = " ".join(WORDS[:2])
_TEXTS = ["title", "body"]
_VECTOR = [1.0] * DIMS
_KNN = {"field": "embedding", "query_vector": _VECTOR}
_NESTED = {"path": "parts", "query": {"match": {"parts.note": COMMON}}}
_CHEAP = {"range": {"price": {"lt": 30}}}
_MEAN = {"mean": {"avg": {"field": "price"}}}
_SELLERS = {"field": "seller"}

_QUERIES: dict[str, list[Body]] = {
    "words and phrases": [
        _MATCH,
        {"match_phrase": {"body": {"query": _PAIR, "slop": 2}}},
        {"match_phrase_prefix": {"body": _PAIR[:-3]}},
        {"match_bool_prefix": {"body": _PAIR[:-3]}},
    ],
    "several fields": [
        {"multi_match": {"query": COMMON, "fields": _TEXTS}},
        {"multi_match": {"query": COMMON, "fields": _TEXTS, "type": "cross_fields"}},
        {"combined_fields": {"query": COMMON, "fields": ["title"]}},
    ],
    "query strings": [
        {"query_string": {"query": f'title:({COMMON}) AND price:>5 -body:"{_PAIR}"'}},
        {"simple_query_string": {"query": f"{COMMON} + {WORDS[9][:4]}*", "fields": _TEXTS}},
    ],
    "`more_like_this`": [
        {"more_like_this": {"like": {"_id": "p7"}, "min_term_freq": 1, "minimum_should_match": 2}}
    ],
    "values and ranges": [
        {"term": {"tenant": "t3"}},
        {"terms": {"brand": WORDS[1:20]}},
        {"term": {"address": "10.0.0.0/10"}},
        {"range": {"added": {"gte": "2021-03-01||/M"}}},
        {"exists": {"field": "parts"}},
    ],
    "patterns and fuzzy": [
        {"prefix": {"body": "ba"}},
        {"wildcard": {"title": "*ka?o*"}},
        {"regexp": {"seller": "s[0-9]*7"}},
        {"fuzzy": {"body": {"value": WORDS[8], "fuzziness": 2}}},
    ],
    "places": [
        {"geo_distance": {"distance": "3000km", "place": "10,10"}},
        {"geo_bounding_box": {"place": {"top_left": "40,-40", "bottom_right": "0,40"}}},
    ],
    "compounds": [
        {"bool": {"must": _MATCH, "should": _TITLE, "must_not": _CHEAP}},
        {"dis_max": {"queries": [_MATCH, _TITLE], "tie_breaker": 0.3}},
        {"boosting": {"positive": _MATCH, "negative": _CHEAP, "negative_boost": 0.5}},
    ],
    "score functions": [
        {"function_score": {"query": _MATCH, "field_value_factor": {"field": "price"}}},
        {"function_score": {"gauss": {"place": {"origin": "10,10", "scale": "900km"}}}},
    ],
    "`nested`": [{"nested": _NESTED}],
}

_MONTHS = {"date_histogram": {"field": "added", "calendar_interval": "month"}}
_AGGREGATIONS: dict[str, list[Body]] = {
    "terms": [
        {"terms": {"field": "tags"}, "aggs": _MEAN},
        {"terms": _SELLERS},
        {"rare_terms": _SELLERS | {"include": "s1.*"}},
    ],
    "terms by a metric": [{"terms": _SELLERS | {"order": {"mean": "desc"}}, "aggs": _MEAN}],
    "combinations": [
        {"multi_terms": {"terms": [{"field": "brand"}, {"field": "tags"}]}},
        {"composite": {"sources": [{"s": {"terms": _SELLERS}}, {"m": _MONTHS}]}},
    ],
    "histograms": [
        {"histogram": {"field": "price", "interval": 25}},
        {"date_histogram": _MONTHS["date_histogram"] | {"time_zone": "Europe/Berlin"}},
    ],
    "ranges and filters": [
        {"range": {"field": "price", "ranges": [{"to": 10}, {"from": 10, "to": 99}, {"from": 99}]}},
        {"ip_range": {"field": "address", "ranges": [{"mask": "10.0.0.0/10"}]}},
        {"adjacency_matrix": {"filters": {"a": _CHEAP, "b": _MATCH, "c": _TITLE}}},
        {"global": {}, "aggs": {"none": {"missing": {"field": "tags"}}}},
    ],
    "nested": [{"nested": {"path": "parts"}, "aggs": {"w": {"sum": {"field": "parts.weight"}}}}],
    "statistics": [
        {"extended_stats": {"field": "price"}},
        {"weighted_avg": {"value": {"field": "price"}, "weight": {"field": "stock"}}},
    ],
    "cardinality": [{"cardinality": _SELLERS}, {"cardinality": {"field": "price"}}],
    "percentiles": [
        {"percentiles": {"field": "price"}},
        {"median_absolute_deviation": {"field": "stock"}},
    ],
    "top hits": [{"terms": {"field": "brand"}, "aggs": {"top": {"top_hits": {"sort": "price"}}}}],
}


def _hits(index: lucet.View, **request: Any) -> list[lucet.Hit]:
    return list(index.search(**request))


def _each_query(queries: list[Body], index: lucet.Index) -> bool:
    return all(index.search(query=query, source=False) for query in queries)


def _aggregate(index: lucet.Index, *bodies: Body) -> Body:
    aggs = {f"a{i}": body for i, body in enumerate(bodies)}
    return index.search(size=0, aggs=aggs).aggregations


def _series(index: lucet.Index, buckets: int) -> Body:
    pipelines = {
        "change": {"derivative": {"buckets_path": "mean"}},
        "total": {"cumulative_sum": {"buckets_path": "_count"}},
        "best": {"bucket_sort": {"sort": {"mean": "desc"}}},
    }
    interval = {"field": "added", "fixed_interval": f"{1500 * 86400 // buckets}s"}
    return _aggregate(index, {"date_histogram": interval, "aggs": _MEAN | pipelines})


def queries(shop: Shop) -> Iterator[Case]:
    for family, bodies in _QUERIES.items():
        yield shop.by_documents(f"query: {family}", functools.partial(_each_query, bodies))
    for name, query in {
        "`ids`": lambda n: {"ids": {"values": [f"p{i}" for i in range(n)]}},
        "`terms`": lambda n: {"terms": {"stock": list(range(n))}},
        "`match`": lambda n: {"match": {"body": " ".join(WORDS[50 : 50 + n])}},
        "`bool`": lambda n: {"bool": {"should": [{"term": {"seller": f"s{i}"}} for i in range(n)]}},
    }.items():
        yield shop.by_amount(f"query: {name}", "values", 500, functools.partial(_with, query))


def _with(query: Any, index: lucet.Index, amount: int) -> list[lucet.Hit]:
    return _hits(index, query=query(amount))


def aggregations(shop: Shop) -> Iterator[Case]:
    for family, bodies in _AGGREGATIONS.items():
        yield shop.by_documents(f"aggs: {family}", lambda i, all=bodies: _aggregate(i, *all))  # type: ignore[misc]
    hits = {"top": {"top_hits": {"size": 1}}}
    for name, small, body in (
        ("terms", 2000, lambda n: {"terms": _SELLERS | {"size": n}, "aggs": _MEAN}),
        (
            "composite",
            2000,
            lambda n: {"composite": {"sources": [{"s": {"terms": _SELLERS}}], "size": n}},
        ),
        ("top hits", 200, lambda n: {"terms": _SELLERS | {"size": n}, "aggs": hits}),
        (
            "filters",
            50,
            lambda n: {"filters": {"filters": [{"term": {"stock": i}} for i in range(n)]}},
        ),
        (
            "ranges",
            100,
            lambda n: {
                "range": {"field": "stock", "ranges": [{"from": i, "to": i + 1} for i in range(n)]}
            },
        ),
    ):
        yield shop.by_amount(f"aggs: {name}", "buckets", small, functools.partial(_buckets, body))
    yield shop.by_amount("aggs: dates and pipelines", "buckets", 1000, _series)


def _buckets(body: Any, index: lucet.Index, amount: int) -> Body:
    return _aggregate(index, body(amount))


def _page(request: Body, index: lucet.Index, size: int) -> list[lucet.Hit]:
    return _hits(index, **{"text": COMMON, "size": size, **request})


def _window(request: Any, index: lucet.Index, size: int) -> list[lucet.Hit]:
    return _hits(index, **request(size))


def pages(shop: Shop) -> Iterator[Case]:
    groups = {"field": "seller", "inner_hits": {"size": 2}}
    children: Body = {"text": None, "query": {"nested": _NESTED | {"inner_hits": {}}}}
    requests: dict[str, tuple[int, Body]] = {
        "hits": (1000, {}),
        "`sort`": (1000, {"sort": ["brand", {"price": "desc"}]}),
        "`highlight`": (100, {"highlight": True}),
        "`explain`": (100, {"explain": True}),
        "`collapse`": (500, {"collapse": {"field": "seller"}}),
        "`collapse` with `inner_hits`": (50, {"collapse": groups}),
        "`nested` with `inner_hits`": (100, children),
    }
    for name, (small, request) in requests.items():
        yield shop.by_amount(name, "hits", small, functools.partial(_page, request))
    for name in ("`sort`", "`collapse`", "`collapse` with `inner_hits`"):
        yield shop.by_documents(name, functools.partial(_page, requests[name][1], size=10))
    yield shop.by_documents("`highlight`", lambda i: _page({"highlight": True}, i, 10))
    whole = {"fields": {"body": {"number_of_fragments": 0}}}
    yield shop.by_length("`highlight`", lambda i: _page({"highlight": True}, i, 10))
    yield shop.by_length("`highlight`, whole", lambda i: _page({"highlight": whole}, i, 10))
    yield shop.by_length("`nested` with `inner_hits`", lambda i: _page(children, i, 10))

    legs = [{"standard": {"query": _MATCH}}, {"standard": {"query": _TITLE}}]
    by = {"expression": "_score * ln(2 + stock)"}
    for name, window in {
        "`rescore`": lambda n: {
            "query": _MATCH,
            "rescore": {"window_size": n, "query": {"rescore_query": _TITLE}},
        },
        "`rescore_top_n`": lambda n: {
            "query": {"rescore_top_n": {"query": _MATCH, "n": n, "by": by}}
        },
        "`rrf`": lambda n: {"retriever": {"rrf": {"retrievers": legs, "rank_window_size": 10 + n}}},
        "`knn` with `rerank`": lambda n: {"knn": _KNN | {"k": n, "rerank": lambda *found: found}},
        "`from_`": lambda n: {"query": _MATCH, "from_": n},
    }.items():
        yield shop.by_amount(name, "ranked hits", 500, functools.partial(_window, window))
    yield shop.by_amount(
        "`to_dict`", "hits", 1000, lambda i, n: i.search(COMMON, size=n).to_dict()["hits"]["hits"]
    )
    yield shop.by_amount(
        "`to_pandas`", "hits", 1000, lambda i, n: len(i.search(COMMON, size=n).to_pandas())
    )
    yield shop.by_amount(
        "`to_arrow`", "hits", 1000, lambda i, n: i.search(COMMON, size=n).to_arrow()
    )
