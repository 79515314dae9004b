"""A foreign index answers as an index of ours with the same documents does."""

import pytest

import lucet
from tests.foreign import shop as model

NUMBERS = ["stock", "size", "likes", "price", "margin", "rating", "weight", "added"]
KEYWORDS = ["brand", "shelf", "tag", "title"]
NEAR = {"field": "vector", "query_vector": [3.2, 4.1, 1], "k": 7}
WOOL = {"match": {"body": "wool silk"}}

REQUESTS = [
    {},
    {"text": "wool socks", "fields": ["title", "body"]},
    {"query": {"match_phrase": {"body": "socks red"}}},
    {"query": {"query_string": {"query": "title:wo* AND price:[-2 TO 9] -shelf:shelf1"}}},
    {"query": {"prefix": {"shelf": "shelf2"}}},
    {"query": {"ids": {"values": ["s021", "s049", "s014", "none"]}}},
    {"query": {"more_like_this": {"fields": ["title"], "like": "red silk", "min_term_freq": 1}}},
    {"knn": NEAR},
    {"knn": {"field": "code", "query_vector": [49, 5], "k": 4}, "where": {"size": {"lt": 2}}},
    {"query": WOOL, "knn": NEAR},
    {"query": WOOL, "rescore": {"query": {"rescore_query": {"term": {"tag": "t0"}}}}},
    {"query": {"rescore_top_n": {"query": WOOL, "n": 20, "by": {"field": "likes"}}}},
    {"query": {"rescore_top_n": {"query": WOOL, "n": 20, "by": {"expression": "margin + 1"}}}},
    {"query": {"match": {"title": "hat"}}, "highlight": {"fields": {"title": {}}}},
    {"filter": {"geo_distance": {"distance": "2000km", "place": {"lat": -5, "lon": -10}}}},
    {"where": {"added": {"gte": "2024-01-01", "lt": "2024-02-01"}}},
    {"where": {"added": model.row(9)["added"]}},
    {"where": {"tag": "u2", "shelf": ["shelf0", "shelf4"]}},
    {"where": {"title": "red red red"}},
    {"aggs": {"a": {"date_histogram": {"field": "added", "calendar_interval": "month"}}}},
    *({"where": {name: {"gt": -2, "lte": 3}}} for name in NUMBERS[:-1]),
    *({"where": {name: [-1, 0, 2]}} for name in NUMBERS[:-1]),
    *({"filter": {"exists": {"field": name}}} for name in ["tag", "weight", "notes", "place"]),
    *({"sort": {name: "desc"}, "size": 9} for name in [*NUMBERS, *KEYWORDS, "sku", "_id"]),
    *({"collapse": {"field": name, "inner_hits": {"size": 2}}} for name in ["shelf", "rating"]),
    *({"aggs": {"a": {"stats": {"field": name}}}} for name in NUMBERS),
    *({"aggs": {"a": {"terms": {"field": name}}}} for name in [*KEYWORDS, "size", "margin"]),
]


def answer(index, request):
    results = index.search(**{"size": 120, "track_total_hits": True, **request})
    hits = [
        (hit.id, hit.score, hit.sort, hit.highlight, [r.ids for r in hit.inner_hits.values()])
        for hit in results
    ]
    return hits, results.total, results.aggregations


@pytest.mark.parametrize("request_", REQUESTS, ids=lambda request: str(request)[:60])
def test_the_index_and_its_views_answer_as_ours(shop, native, request_):
    assert answer(native, request_)[0]
    assert answer(shop, request_) == answer(native, request_)
    where = {"brand": ["b0", "b1"], "size": list(range(-4, 4))}
    assert answer(shop.view(where=where), request_) == answer(native.view(where=where), request_)


def test_documents_are_the_stored_fields(shop):
    document = shop.get("s028")
    assert document.pop("vector").tolist() == [5, 0, 1]
    assert document.pop("code").tolist() == [4, 5]
    stored = {key: model.row(4)[key] for key in ("sku", "title", "brand", "price", "tag")}
    assert document == {**stored, "serial": 1004}


def test_hard_and_soft_deletes_are_honoured(shop):
    assert len(shop) == 118
    assert shop.get(model.row(7)["sku"]) is shop.get(model.row(50)["sku"]) is None
    assert sorted(d["sku"] for d in shop.scan()) == sorted(
        row["sku"] for row in model.BY_NUMBER.values()
    )
    assert "gone" not in shop.schema


def test_without_an_id_field_ids_are_document_numbers(bare):
    numbers = list(map(str, model.BY_NUMBER))
    assert bare.search(size=200).ids == numbers
    assert bare.search(size=3).ids == numbers[:3]
    assert [document["_id"] for document in bare.scan()] == numbers
    assert bare.get(101)["sku"] == model.row(101)["sku"]
    assert bare.get(7) is bare.get("007") is bare.get(10**12) is None
    assert bare.search(query={"ids": {"values": list(range(130))}}, size=200).ids == numbers
    assert [hit.sort for hit in bare.search(sort={"_id": "desc"}, size=2)] == [["120"], ["119"]]
    assert bare.view(where={"brand": "b1"}).search(size=4).ids == ["1", "5", "9", "13"]


@pytest.mark.parametrize("order", [{}, {"sort": "brand"}, {"sort": "_id"}])
def test_cursors_follow_document_order(bare, order):
    ids, after = [], None
    while page := bare.search(size=7, search_after=after, **order):
        assert set(ids).isdisjoint(page.ids)
        ids += page.ids
        after = page[-1].cursor
    key = (lambda n: model.BY_NUMBER[n]["brand"]) if order.get("sort") == "brand" else None
    assert ids == list(map(str, sorted(model.BY_NUMBER, key=key)))


def test_buckets_of_document_numbers_go_on_after_a_key(bare):
    pages = {"size": 2, "after": {"n": "9"}, "sources": [{"n": {"terms": {"field": "_id"}}}]}
    buckets = bare.search(aggs={"a": {"composite": pages}}).aggregations["a"]["buckets"]
    assert [bucket["key"]["n"] for bucket in buckets] == ["10", "11"]


def test_each_document_of_a_block_stands_alone(folder):
    with lucet.open(folder.with_name("blocks"), schema={"spot": "geo_point"}) as index:
        assert set(index.schema) == {"spot", "raw"}
        for number in (0, 1):
            near = {"distance": "1km", "spot": {"lat": -10 - number, "lon": -20}}
            assert index.view(filter={"geo_distance": near}).search().ids == [str(number)]
        assert index.terms("raw")["term"].tolist() == [b"\xfe\x00", b"\xfe\x01"]
        first = index.search(sort="raw")[0]
        assert index.search(sort="raw", search_after=first.cursor).ids == ["1"]


def test_an_id_may_be_only_stored(folder):
    with lucet.open(folder, id_field="serial") as index:
        assert index.search(where={"serial": 1003}).ids == ["1003"]
        assert index.get(1119)["sku"] == model.row(119)["sku"]


def test_lengths_are_rounded_unless_asked_for(folder, native):
    def scores(index):
        return index.view(where={"brand": "b1"}).search(query=WOOL).scores

    with lucet.open(folder, schema=model.TYPES, id_field="sku") as rounded:
        assert scores(rounded).tolist() != scores(native).tolist()
        assert scores(rounded) == pytest.approx(scores(native), rel=0.02)
