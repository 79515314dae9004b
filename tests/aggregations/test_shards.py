"""Aggregations over three shards equal those over one index, to the last bit."""

import contextlib
import math
import random

import pytest

import lucet
from lucet import QueryError
from lucet.aggregations import limits
from tests.support import query_samples
from tests.support.aggregation_samples import SAMPLES
from tests.support.shards import LocalShards

SCHEMA = {"k": "keyword", "g": "keyword", "n": "long", "x": "double", "text": "text"}


class Pair:
    """The same documents on shards and in one index."""

    def __init__(self, schema):
        self.shards = LocalShards(schema)
        self.one = lucet.create(schema=schema)
        self._added = 0

    def add(self, *parts):
        """Takes each shard's documents, and gives them ids."""
        for shard, part in zip(self.shards.shards, parts, strict=False):
            docs = [{**doc, "id": f"d{n}"} for n, doc in enumerate(part, self._added)]
            self._added += len(docs)
            shard.index.add(docs)
            self.one.add(docs[::-1])
        return self

    def close(self):
        self.shards.close()
        self.one.close()

    def search(self, view=None, **request):
        sides = [each.view(where=view) if view else each for each in (self.one, self.shards)]
        expected = sides[0].search(**request).to_dict()
        for shard in self.shards.shards:
            shard.answers.clear()
        assert sides[1].search(**request).to_dict() == expected, request
        return expected["aggregations"]

    def aggregate(self, body):
        return self.search(size=0, aggs={"a": body})["a"]

    def states(self):
        """What the last shard sent in each round of the latest search."""
        return [state for kind, state in self.shards.shards[-1].answers if kind != "done"]

    def bytes_sent(self):
        return sum(map(len, self.states()))


@pytest.fixture
def split():
    with contextlib.ExitStack() as stack:
        yield lambda *parts: stack.enter_context(contextlib.closing(Pair(SCHEMA))).add(*parts)


# Where each document goes. The first shard merges, so it is the empty one once.
LAYOUTS = {
    "even": lambda rng, doc: rng.randrange(3),
    "uneven": lambda rng, doc: rng.choice([0] * 20 + [1] * 4 + [2]),
    "first empty": lambda rng, doc: rng.randint(1, 2),
    "by tenant": lambda rng, doc: "abc".index(doc["tenant"]),
    "by fields": lambda rng, doc: (
        0 if not doc.get("parts") else 1 if "tags" in doc and "stock" in doc else 2
    ),
    "by values": lambda rng, doc: 2 if "price" not in doc else int(doc["price"] > 30),
}


@pytest.fixture(scope="module", params=LAYOUTS)
def pair(request):
    rng = random.Random(request.param)
    with contextlib.closing(Pair(query_samples.SCHEMA)) as pair:
        for _ in range(3):
            parts = [[], [], []]
            for _ in range(50):
                doc = query_samples.document(rng, None)
                for part in doc.get("parts", ()):
                    part["name"] += doc["tenant"] * (rng.random() < 0.3)
                doc["tags"] = [*doc.get("tags", ()), *[f"only {doc['tenant']}"] * ("tags" in doc)]
                parts[LAYOUTS[request.param](rng, doc)].append(doc)
            pair.add(*parts)
        doomed = [f"d{n}" for n in rng.sample(range(150), 25)]
        pair.shards.delete(doomed)
        pair.one.delete(doomed)
        pair.layout = request.param
        yield pair


@pytest.mark.parametrize("kind", SAMPLES)
def test_every_type_equals_one_index(pair, kind):
    rng = random.Random(f"{pair.layout} {kind}")
    for _ in range(24 if kind in ("terms", "composite") else 5):
        request = query_samples.some(
            rng,
            view=[{"tenant": "a"}, {"tenant": ["b", "c"]}, {"tenant": "nobody"}],
            text=[query_samples.words(rng), "w49"],
            where=[{"active": True}],
        )
        pair.search(size=rng.choice([0, 3]), aggs=SAMPLES[kind](rng), **request)


def test_all_types_in_one_request(pair):
    rng = random.Random(pair.layout)
    aggs = {
        f"{kind}{i}": SAMPLES[kind](rng)["sample"]
        for kind in SAMPLES
        for i in range(4)
        if SAMPLES[kind](rng).keys() == {"sample"}
    }
    pair.search(text="w1 w2 w3", aggs=aggs)


def test_queries_in_and_around_aggregations(pair):
    rng = random.Random(pair.layout)
    hits = [
        {"from": 1, "size": 2, "highlight": {"fields": {"body": {}}}},
        {"sort": {"price": "desc"}, "track_scores": True},
        {"collapse": {"field": "tenant"}},
    ]
    fuzzy = {"fuzzy": {"body": {"value": "w11", "fuzziness": 1, "max_expansions": 2}}}
    best = {"rescore_top_n": {"query": fuzzy, "n": 9, "by": {"expression": "_score + 1"}}}
    children = {
        **{f"hits{i}": {"top_hits": options} for i, options in enumerate(hits)},
        "picked": {"filters": {"filters": [fuzzy, best]}},
        "parts": {"nested": {"path": "parts"}, "aggs": {"top": {"top_hits": {}}}},
    }
    aggs = {"tags": {"terms": {"field": "tags", "size": 3}, "aggs": children}}
    for request in (
        {"query": fuzzy},
        {"query": best},
        {"text": "w1 w2", "min_score": 0.9},
        {"text": "w1 w2", "post_filter": {"term": {"active": True}}},
    ):
        pair.search(aggs=aggs, **request)
    knn = {"field": "embedding", "query_vector": query_samples.vector(rng), "k": 20}
    pair.search(knn=knn, size=0, aggs={"tags": {"terms": {"field": "tags"}}})
    pair.search(text="w1", aggs={"all": {"global": {}}})


def test_composite_pages(pair):
    for seed in range(4):
        options = SAMPLES["composite"](random.Random(seed))["sample"]["composite"] | {"size": 7}
        for _ in range(6):
            options["after"] = pair.aggregate({"composite": options}).get("after_key")


def keys(result):
    return [(bucket["key"], bucket["doc_count"]) for bucket in result["buckets"]]


def terms(**counts):
    return [{"k": key} for key, count in counts.items() for _ in range(count)]


def test_counts_decide_only_once_they_are_added_up(split):
    pair = split(terms(a=4, c=3, d=1), terms(b=4, c=3, d=1), terms(e=1))
    assert keys(pair.aggregate({"terms": {"field": "k", "size": 1}})) == [("c", 6)]
    assert keys(pair.aggregate({"rare_terms": {"field": "k"}})) == [("e", 1)]
    assert keys(pair.aggregate({"terms": {"field": "k", "min_doc_count": 5}})) == [("c", 6)]


def test_an_empty_bucket_is_found_behind_terms_that_other_shards_match(split):
    pair = split(
        terms(a=1, b=1, c=1, d=1, m=1, w=1, x=1, y=1, z=1), [{"k": list("abcdwxyz"), "n": 1}]
    )
    rarest = {"field": "k", "min_doc_count": 0, "size": 1, "order": {"_count": "asc"}}
    found = pair.search(query={"term": {"n": 1}}, aggs={"a": {"terms": rarest}})
    assert keys(found["a"]) == [("m", 0)]


@pytest.fixture(scope="module")
def long_tail():
    """Each shard has 9,000 rare terms and favourites of its own. All share a middling one."""
    with contextlib.closing(Pair(SCHEMA)) as pair:
        parts = [
            [
                {
                    "g": "pq"[i % 2],
                    "x": (37 * i + 11 * shard) % 101,
                    "n": [1000 * i + 3 * j + shard for j in range(90)],
                    "k": [
                        *(f"r{i}-{j}-{shard * (j % 2)}" for j in range(90)),
                        *(f"own{shard}-{j}" for j in range(6) if i < 60 + j),
                        *["shared"] * (i < 40),
                        *["lopsided"] * (i < (95, 1, 0)[shard]),
                    ],
                }
                for i in range(100)
            ]
            for shard in range(3)
        ]
        yield pair.add(*parts)


def test_the_commonest_terms_are_exact_though_the_rare_ones_stay_behind(long_tail):
    top = {"terms": {"field": "k", "size": 3}, "aggs": {"last": {"max": {"field": "n"}}}}
    assert keys(long_tail.aggregate(top)) == [("shared", 120), ("lopsided", 96), ("own0-5", 65)]
    assert long_tail.bytes_sent() < 2000
    long_tail.aggregate({"terms": {"field": "g"}, "aggs": {"top": top}})
    assert long_tail.bytes_sent() < 4000
    long_tail.aggregate({"multi_terms": {"terms": [{"field": "g"}, {"field": "k"}], "size": 4}})
    assert long_tail.bytes_sent() < 4000


@pytest.mark.parametrize(
    "options",
    [
        {"size": 40},
        {"size": 22, "order": [{"_count": "desc"}, {"_key": "desc"}]},
        {"size": 4, "order": [{"_count": "desc"}, {"last": "desc"}]},
        {"order": {"_count": "asc"}},
        {"order": {"last": "desc"}},
        {"min_doc_count": 2},
        {"min_doc_count": 0},
        {"exclude": "own.*"},
        {"include": {"partition": 1, "num_partitions": 2}},
    ],
)
def test_any_choice_among_many_terms(long_tail, options):
    body = {"terms": {"field": "k", **options}, "aggs": {"last": {"avg": {"field": "x"}}}}
    long_tail.search(where={"g": "p"}, size=0, aggs={"a": body})
    long_tail.aggregate(body)


@pytest.mark.parametrize(
    "body",
    [
        {"terms": {"field": "k", "order": {"_key": "asc"}}},
        {"terms": {"field": "n", "order": {"_key": "desc"}}},
        {"composite": {"sources": [{"k": {"terms": {"field": "k"}}}], "after": {"k": "r5"}}},
        {"extended_stats": {"field": "n"}},
        {"histogram": {"field": "n", "interval": 10_000}},
    ],
)
def test_little_crosses_where_the_answer_needs_little(long_tail, body):
    long_tail.aggregate(body)
    assert long_tail.bytes_sent() < 1000


@pytest.mark.parametrize("field", ["k", "n"])
@pytest.mark.parametrize("threshold", [3000, 6000, 12_000, 40_000])
def test_cardinality_whichever_shards_hold_sketches(long_tail, field, threshold):
    distinct = {"cardinality": {"field": field, "precision_threshold": threshold}}
    assert long_tail.aggregate(distinct)["value"] == pytest.approx(
        {"k": 18_020, "n": 27_000}[field], rel=0.02 * (threshold < 40_000)
    )
    long_tail.aggregate({"terms": {"field": "g"}, "aggs": {"distinct": distinct}})
    # One shard is over the threshold, and the others are not.
    lopsided = {"bool": {"should": [{"term": {"k": "lopsided"}}, {"term": {"k": "r7-0-0"}}]}}
    long_tail.aggregate({"filter": lopsided, "aggs": {"distinct": distinct}})


def test_percentiles_are_sketched_when_all_shards_together_have_too_many_values(split):
    rng = random.Random(0)
    pair = split(
        *(
            [{"g": "big", "x": [rng.gauss(mean, 50) for _ in range(400)]} for _ in range(100)]
            + [{"g": "small", "x": rng.random()}, {"g": "big", "x": 0}]
            for mean in (-90, 0, 4000)
        )
    )
    aggs = {
        "p": {"percentiles": {"field": "x"}},
        "r": {"percentile_ranks": {"field": "x", "values": [-100, 0, 3990]}},
        "d": {"median_absolute_deviation": {"field": "x"}},
    }
    pair.aggregate({"terms": {"field": "g"}, "aggs": aggs})
    pair.aggregate(aggs["p"])
    assert pair.bytes_sent() < 2000


@pytest.mark.parametrize("seed", range(12))
def test_sums_are_rounded_once_whatever_the_split(split, seed):
    rng = random.Random(seed)
    reach = [3, 20, 150, 300][seed % 4]
    values = [rng.uniform(-1, 1) * 10.0 ** rng.randint(-reach, reach) for _ in range(60)]
    values += [-value for value in values if abs(value) > 1] + [5e-324, -2.5e-310]
    rng.shuffle(values)
    docs = [{"x": value, "n": 1, "g": "g"} for value in values]
    pair = split(docs[:9], docs[9:50], docs[50:])
    aggs = {
        "sum": {"sum": {"field": "x"}},
        "spread": {"extended_stats": {"field": "x"}},
        "weighted": {"weighted_avg": {"value": {"field": "x"}, "weight": {"field": "x"}}},
    }
    assert pair.search(aggs=aggs)["sum"]["value"] == math.fsum(values)
    twice = pair.aggregate({"filters": {"filters": [{"match_all": {}}] * 2}, "aggs": aggs})
    assert twice["buckets"][1]["sum"]["value"] == math.fsum(values)


@pytest.mark.parametrize(
    ("parts", "total"),
    [
        ([[1.5e308, 1.5e308], [-1.5e308], [-1.5e308, 0.25]], 0.25),
        ([[2.0**53], [1.0], [2.0**-200]], 2.0**53 + 2),
        ([[-(2.0**53)], [-3.0], [2.0**-200]], -(2.0**53) - 2),
        ([[1e300, 1.0, 5e-324], [-1e300, -1.0], [5e-324]], 1e-323),
    ],
)
def test_sums_at_the_edges_of_doubles(split, parts, total):
    pair = split(*([{"x": value} for value in part] for part in parts))
    assert pair.aggregate({"sum": {"field": "x"}})["value"] == total


@pytest.mark.parametrize(
    "body",
    [
        {"terms": {"field": "n", "size": 70_000}},
        {"histogram": {"field": "n", "interval": 1, "min_doc_count": 1}},
        {"histogram": {"field": "x", "interval": 1}},
        {"histogram": {"field": "x", "interval": 1}, "aggs": {"n": {"max": {"field": "n"}}}},
    ],
)
def test_the_limit_on_buckets_holds_for_all_shards_together(split, body):
    pair = split(*([{"n": list(range(i, 66_000, 3)), "x": 40_000 * i}] for i in range(3)))
    for shard in pair.shards.shards:
        shard.index.search(aggs={"a": body})
    for side in (pair.one, pair.shards):
        with pytest.raises(QueryError, match="limit of 65,536 on buckets"):
            side.search(aggs={"a": body})


def test_a_bucket_on_every_shard_counts_once_against_the_limit(split):
    pair = split(*[[{"n": list(range(30_000))}]] * 3)
    assert len(pair.aggregate({"terms": {"field": "n", "size": 70_000}})["buckets"]) == 30_000


def test_one_shard_s_error_is_the_request_s(split):
    pair = split([{"x": 1, "n": 1}], [], [{"x": 1, "n": [1, 2]}])
    weighted = {"weighted_avg": {"value": {"field": "x"}, "weight": {"field": "n"}}}
    with pytest.raises(QueryError, match="several values"):
        pair.shards.search(aggs={"a": {"terms": {"field": "x"}, "aggs": {"w": weighted}}})


def test_rounds_follow_the_depth_of_a_request_and_not_its_breadth(split):
    pair = split(*([{"k": f"k{i}", "n": i % 7, "x": i + j} for i in range(90)] for j in range(3)))

    def rounds(aggs):
        pair.search(size=0, aggs=aggs)
        return len(pair.states())

    mean = {"mean": {"avg": {"field": "x"}}}
    facet = {"terms": {"field": "k", "size": 90}, "aggs": mean | {"top": {"top_hits": {}}}}
    ordered = {"terms": {"field": "k", "order": {"mean": "desc"}}, "aggs": mean}
    assert rounds(mean | {"series": {"histogram": {"field": "x", "interval": 5}}}) == 1
    assert rounds({"a": facet}) == rounds(dict.fromkeys("abcdefgh", facet)) <= 3
    assert rounds({"a": ordered}) == rounds(dict.fromkeys("abcdefgh", ordered)) == 3
    assert rounds({"a": {"terms": {"field": "n"}, "aggs": {"b": ordered}}}) == 4


def test_the_limit_on_top_hits_holds_for_all_shards_together(split, monkeypatch):
    buckets, (_, refusal), combinations = limits.ALLOWANCES
    monkeypatch.setattr(limits, "ALLOWANCES", (buckets, (5, refusal), combinations))
    pair = split(terms(a=2, b=1), terms(a=2, c=1), terms(d=2))

    def first(size):
        return {"terms": {"field": "k"}, "aggs": {"top": {"top_hits": {"size": size}}}}

    pair.aggregate(first(1))
    for side in (pair.one, pair.shards):
        with pytest.raises(QueryError, match="on top hits"):
            side.search(aggs={"a": first(2)})


def test_searches_that_share_their_rounds(pair):
    rng = random.Random(pair.layout)
    requests = [{"text": "w1 w2", "aggs": sample(rng)} for sample in SAMPLES.values()]
    expected = [each.to_dict() for each in pair.one.search_many(requests)]
    assert [each.to_dict() for each in pair.shards.search_many(requests)] == expected
