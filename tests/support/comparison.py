"""Compares a view of any kind of index with one plain index that holds only its documents."""

import datetime as dt
import random
import re

import numpy as np
import pytest

import lucet
from lucet.aggregations.registry import AGGREGATION_TYPES
from lucet.queries.registry import QUERY_TYPES
from tests.support import aggregation_samples, query_samples, request_samples

WORDS = [f"w{i}" for i in range(50)]
TAGS = [f"t{i}" for i in range(10)]
STACKING = {
    "tokenizer": "whitespace",
    "filter": [{"type": "synonym", "synonyms": ["w1, w11, w21", "w2, w12"]}],
}
SCHEMA = {
    **query_samples.SCHEMA,
    "stacked": {"type": "text", "analyzer": STACKING},
    "stemmed": {"type": "text", "analyzer": "english"},
    "brand": "keyword",
}
FORMS = [stem + ending for stem in ("walk", "wall", "talk") for ending in ("", "s", "ed", "ing")]
# The tenants' shares, the view, and what it admits.
VIEWS = [
    ("aab", {"where": {"tenant": "a"}}, lambda d: d["tenant"] == "a"),
    ("a" + "b" * 9, {"where": {"tenant": "a"}}, lambda d: d["tenant"] == "a"),
    ("a" + "b" * 70, {"where": {"tenant": "a"}}, lambda d: d["tenant"] == "a"),
    ("abc", {"where": {"tenant": ["a", "c"]}}, lambda d: d["tenant"] != "b"),
    ("ab", {"filter": {"range": {"price": {"lt": 40}}}}, lambda d: d.get("price", 99) < 40),
    ("ab", {"where": {"tenant": "nobody"}}, lambda d: False),
    ("ab", {"filter": {"match_all": {}}}, lambda d: True),
    ("ab", None, lambda d: True),
]


def text(rng, words, longest):
    return " ".join(rng.choices(words, k=rng.randint(1, rng.choice([3, 3, 40, longest]))))


def document(rng, tenants):
    tenant = rng.choice(tenants)
    # Each tenant has words and tags that the others lack, which expansions must not see.
    words = [word for word in WORDS if (ord(tenant) + int(word[1:])) % 5]
    tags = [tag for tag in TAGS if (ord(tenant) + int(tag[1:])) % 4]
    vectors = np.array([[rng.gauss(0, 1) for _ in range(4)] for _ in range(6)])
    optional = {
        "tags": rng.sample(tags, rng.randint(0, 3)),
        "title": rng.choice([text(rng, words, 5), "", [text(rng, words, 5), text(rng, words, 5)]]),
        "body": text(rng, words, 2000),
        "stacked": text(rng, words[:8], 100),
        "stemmed": " ".join(rng.choices(FORMS, k=3)),
        "brand": rng.choice(tags),
        "price": round(rng.uniform(0, 100), 1),
        "stock": rng.sample(range(51), rng.randint(0, 3)),
        "added": dt.datetime(2020, 1, 1) + dt.timedelta(hours=rng.randrange(4 * 365 * 24)),
        "active": rng.random() < 0.5,
        "place": {"lat": rng.uniform(-80, 80), "lon": rng.uniform(-180, 180)},
        "address": f"10.0.0.{rng.randrange(256)}",
        "embedding": vectors[0],
        "tokens": vectors[1:3],
        "parts": [
            {"name": rng.choice(tags), "note": text(rng, words, 40), "weight": i, "vector": vector}
            for i, vector in enumerate(vectors[3 : 3 + rng.randint(0, 3)])
        ],
    }
    kept = {name: value for name, value in optional.items() if rng.random() < 0.85}
    return {"id": f"d{rng.randrange(200)}", "tenant": tenant, **kept}


class Pair:
    """A view of an index with several segments, deletes and updates, and its physical copy."""

    def __init__(self, seed, create=lucet.create, one_jvm=True):
        rng = random.Random(seed)
        tenants, arguments, admits = VIEWS[seed % len(VIEWS)]
        self.seed = seed
        self.one_jvm = one_jvm
        self.index = create(schema=SCHEMA, sort_by="tenant" if seed % 3 == 2 else None)
        self.view = self.index.view(**arguments) if arguments else self.index
        live = {}
        for _ in range(4):
            batch = [document(rng, tenants) for _ in range(70)]
            self.index.add(batch)
            live |= {each["id"]: each for each in batch}
            self.view.search("w1 w2 w3")  # Fills the cache, which the writes below must correct.
            changed, *deleted = rng.sample(sorted(live), 8)
            self.index.update(changed, {"tenant": "a"})
            self.index.delete(deleted)
            live[changed] = {**live[changed], "tenant": "a"}
            live = {id: each for id, each in live.items() if id not in deleted}
        self.copy = lucet.create(schema=SCHEMA)
        self.copy.add([each for each in live.values() if admits(each)])

    def rng(self, name):
        return random.Random(f"{self.seed} {name}")

    def both(self, use):
        return [_outcome(use, side) for side in (self.view, self.copy)]

    def assert_equal(self, **request):
        ours, theirs = self.both(lambda side: side.search(**request).to_dict())
        if not self.one_jvm:
            ours, theirs = _unordered(ours), _unordered(theirs)
        if "vector" in str(request):
            ours = _rounded(ours)
        assert theirs == ours, request


def _outcome(use, side):
    try:
        return use(side)
    except lucet.QueryError as error:
        return str(error)


def _unordered(value):
    """Lucene lists some of an explanation's clauses by their hashes, which each JVM seeds anew."""
    if isinstance(value, list):
        return list(map(_unordered, value))
    if not isinstance(value, dict):
        return value
    value = {key: _unordered(item) for key, item in value.items()}
    if "details" in value:
        value["description"] = " ".join(sorted(re.findall(r"[\w.]+|\S", value["description"])))
        value["details"].sort(key=_without_last_digits)
    return value


def _without_last_digits(part):
    return (
        part["description"],
        round(part["value"], 4),
        list(map(_without_last_digits, part["details"])),
    )


def _rounded(value):
    """A vector score depends on the order in which its products are summed."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return pytest.approx(value, rel=1e-5, abs=1e-6) if isinstance(value, float) else value


class Comparisons:
    """The tests. A subclass runs them on each `Pair` of its module's `pair` fixture."""

    @pytest.mark.parametrize("name", QUERY_TYPES)
    def test_queries(self, pair, name):
        rng = pair.rng(name)
        for _ in range(4):
            query = query_samples.SAMPLES[name](rng)
            pair.assert_equal(query=query, size=200, track_total_hits=True, source=False)
            pair.assert_equal(query=query, size=3, explain=True, highlight=True)

    @pytest.mark.parametrize("name", AGGREGATION_TYPES)
    def test_aggregations(self, pair, name):
        rng = pair.rng(name)
        for text in (None, "w3 w4", "w5"):
            pair.assert_equal(text=text, size=0, aggs=aggregation_samples.SAMPLES[name](rng))

    def test_stacked_synonyms(self, pair):
        for kind in ("match", "match_phrase"):
            query = {kind: {"stacked": "w1 w2"}}
            pair.assert_equal(query=query, size=5, explain=True)
            pair.assert_equal(query={kind: {"stacked": {"query": "w1 w2", "boost": 2}}}, size=5)
            pair.assert_equal(query={"function_score": {"query": query, "weight": 2}}, size=5)

    @pytest.mark.parametrize("name", request_samples.SAMPLES)
    def test_requests(self, pair, name):
        rng = pair.rng(name)
        for _ in range(3):
            request = request_samples.SAMPLES[name](rng)
            pair.assert_equal(**request)
            hits = pair.copy.search(**request)
            # A cursor would hold a vector's score to the last bit.
            if hits and "from_" not in request and "vector" not in str(request):
                pair.assert_equal(**request, search_after=rng.choice(hits).cursor)

    def test_many_requests_at_once(self, pair):
        rng = pair.rng("many")
        requests = [sample(rng) for sample in request_samples.SAMPLES.values()]
        ours, theirs = pair.both(
            lambda side: [_unordered(each.to_dict()) for each in side.search_many(requests)]
        )
        assert len(theirs) == len(requests)
        assert theirs == _rounded(ours)

    def test_counts(self, pair):
        rng = pair.rng("counts")
        for _ in range(20):
            request = {
                "query": query_samples.clause(rng),
                **query_samples.some(rng, min_score=[0.7]),
            }
            ours, theirs = pair.both(lambda side, request=request: side.count(**request))
            assert ours == theirs, request

    def test_the_inverted_index(self, pair):
        ids = [f"d{i}" for i in range(200, 0, -3)]
        for use in (
            lambda side: side.terms("body"),
            lambda side: side.terms("title", prefix="w1", limit=4),
            lambda side: side.postings("title", ["w7", "w3", "absent"], positions=True),
            lambda side: side.term_vectors("title", ids),
        ):
            ours, theirs = (
                {
                    name: [np.asarray(each).tolist() for each in column]
                    for name, column in use(side).items()
                }
                for side in (pair.view, pair.copy)
            )
            assert ours == theirs

    def test_whole_requests(self, pair):
        rng = pair.rng("requests")
        words, vector = "w3 w7 w20", [rng.gauss(0, 1) for _ in range(4)]
        knn = {"field": "embedding", "query_vector": vector, "k": 5}
        rescore = {"window_size": 4, "query": {"rescore_query": {"match": {"title": "w8 w9"}}}}
        legs = [{"standard": {"query": {"match": {"body": words}}}}, {"knn": knn}]
        pair.assert_equal(text=words, vector=vector, k=5, where={"active": True})
        pair.assert_equal(retriever={"rrf": {"retrievers": legs}}, track_total_hits=True)
        pair.assert_equal(text=words, rescore=rescore, min_score=0.5, explain=True)
        pair.assert_equal(text=words, collapse={"field": "active", "inner_hits": {"sort": "price"}})
        for field in ("tags", "stock", "added", "_id"):
            pair.assert_equal(sort={field: rng.choice(["asc", "desc"])}, size=3)

    def test_suggestions_and_documents(self, pair):
        for use in (
            lambda side: side.suggest("w100 ww3", field="body"),
            lambda side: side.complete("w1", field="body"),
            lambda side: side.complete("t", field="tags"),
            lambda side: side.suggest("walkz tallking w33 walls"),
            lambda side: side.complete("talks wal", field="stemmed"),
            lambda side: side.analyze("Walking walls", "stemmed"),
            lambda side: sorted(each["id"] for each in side.scan("w3 w4", min_score=1)),
            lambda side: sorted(each["id"] for each in side.scan()),
            lambda side: [side.get(f"d{i}") is None for i in range(200)],
            len,
        ):
            ours, theirs = pair.both(use)
            assert ours == theirs
