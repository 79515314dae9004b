"""Past some hundreds of matches, searches take shortcuts. None may change an answer."""

import gc
import random

import pytest

import lucet

SCHEMA = {"body": "text", "spread": "long", "tied": "long", "rising": "long", "several": "long"}
WORDS = {"most": 0.8, "some": 0.1, "few": 0.01}


def document(n, rng):
    words = [word for word, share in WORDS.items() if rng.random() < share]
    made = {
        "id": f"{rng.getrandbits(40):x}",
        "body": " ".join([*words, "early" if n < 2000 else "late"] * rng.randint(1, 3)),
        "tied": rng.randrange(5),
        "rising": n,
        "several": [rng.randrange(10**6) for _ in range(rng.randrange(4))],
    }
    return made if rng.random() < 0.1 else {**made, "spread": rng.randrange(-(10**6), 10**6)}


@pytest.fixture(scope="module")
def corpus():
    rng = random.Random(7)
    documents = [document(n, rng) for n in range(30_000)]
    with lucet.create(schema=SCHEMA) as index:
        index.add(documents[:24_000])
        index.add(documents[24_000:])
        index.delete([each["id"] for each in documents[::7]])
        yield index, [each for n, each in enumerate(documents) if n % 7]


@pytest.mark.parametrize("field", ["spread", "tied", "rising", "several"])
@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize("missing", ["_last", "_first"])
@pytest.mark.parametrize("mode", ["min", "max"])
def test_a_sort_by_a_number_equals_pythons(corpus, field, order, missing, mode):
    index, documents = corpus

    def place(each):
        values = each.get(field, [])
        values = values if isinstance(values, list) else [values]
        if not values:
            return (missing == "_last", 0, each["id"])
        value = min(values) if mode == "min" else max(values)
        return (0.5, -value if order == "desc" else value, each["id"])

    sort = {field: {"order": order, "missing": missing, "mode": mode}}
    ordered = sorted(documents, key=place)
    for text in ("most", "some few", "few", "early"):
        words = set(text.split())
        expected = [each["id"] for each in ordered if words.intersection(each["body"].split())]
        for size in (1, 10, 400):
            assert index.search(text, sort=sort, size=size).ids == expected[:size]


def test_warming_and_repeating_change_no_hit_score_or_count(corpus):
    index, documents = corpus
    for text in ("most", "most some", "few late most"):
        # A cursor before every hit makes Lucene's own scorers run.
        lucenes = index.search(text, search_after=[1e9], size=50)
        count = sum(bool(set(text.split()) & set(each["body"].split())) for each in documents)
        for _ in range(3):
            ours = index.search(text, size=50)
            assert (ours.ids, list(ours.scores)) == (lucenes.ids, list(lucenes.scores))
            assert index.count(text) == count
            index.warm(0.05)


def test_searches_with_the_same_options_share_nothing_that_a_caller_can_change(corpus):
    index, _ = corpus
    sort = {"rising": "desc"}
    newest = index.search("most", sort=sort, size=1)
    sort["rising"] = "asc"
    oldest = index.search("most", sort=sort, size=1)
    assert oldest[0].sort < newest[0].sort
    assert len(index.search("most", size=1)) == 1
    with pytest.raises(lucet.QueryError, match="size"):
        index.search("most", size=True)


def test_a_large_page_is_built_without_collecting_garbage_all_along(corpus):
    page = corpus[0].search(size=20_000)
    before = gc.get_stats()[0]["collections"]
    assert page[-1].source
    assert gc.get_stats()[0]["collections"] - before < 5
    assert gc.isenabled()


def test_warm_takes_any_index_and_refuses_a_negative_time(make):
    make().warm(0.01)
    schema = {"tag": "keyword", "v": {"type": "dense_vector", "dims": 2}}
    index = make(schema, [{"id": 1, "tag": "a", "v": [1, 0], "note": {"text": ["a b", ""]}}])
    index.warm(0.05)
    assert index.search("b").ids == ["1"]
    with pytest.raises(lucet.QueryError, match=r"warm\.seconds"):
        index.warm(-1)


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"title": "boots"}},
        {"match": {"title": {"query": "", "zero_terms_query": "all"}}},
        {"match": {"_id": "1"}},
        {"term": {"_id": "1"}},
        {"bool": {"should": [{"match": {"title": "boots"}}, {"match_all": {}}]}},
        {"bool": {"must": {"match_all": {}}, "should": {"match": {"title": "boots"}}}},
        {"bool": {"must_not": {"match": {"title": "socks"}}}},
    ],
)
def test_no_query_matches_a_nested_document_as_a_hit(make, query):
    schema = {"title": "text", "parts": {"type": "nested", "properties": {"title": "text"}}}
    index = make(schema, [{"id": 1, "title": "boots", "parts": [{"title": "boots"}] * 2}])
    assert index.search(query=query).ids == ["1"]
    assert index.count(query=query) == 1
