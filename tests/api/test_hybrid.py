"""kNN beside a query is a sum over the union, whatever else the request asks for."""

import random

import pytest

from lucet import QueryError
from tests.support.bm25 import bm25_scores
from tests.support.hits import pages, scores
from tests.support.vectors import vector_scores

SCHEMA = {"title": "text", "body": "text", "group": "keyword", "rank": "long", "v": "dense_vector"}
MATCH = {"match": {"title": "wool"}}
KNN = {"field": "v", "query_vector": [1, 0], "k": 3}


@pytest.fixture
def index(make):
    """ "far" and "near" tie on BM25; "vector" has the query's own vector and none of its words."""
    return make(
        SCHEMA,
        [
            {"id": "far", "title": "wool", "body": "warm", "group": "a", "rank": 2, "v": [0, 1]},
            {"id": "near", "title": "wool", "body": "warm", "group": "a", "rank": 3, "v": [1, 1]},
            {"id": "vector", "title": "silk", "body": "cool", "group": "z", "rank": 1, "v": [1, 0]},
            {"id": "neither", "title": "silk", "body": "cool", "group": "q", "v": [-1, 0]},
        ],
    )


def test_a_document_in_both_halves_beats_a_perfect_vector_by_the_sum(index):
    bm25 = index.search(query=MATCH)[0].score
    assert scores(index.search(query=MATCH, knn=KNN)) == pytest.approx(
        {"near": bm25 + (1 + 0.5**0.5) / 2, "far": bm25 + 0.5, "vector": 1}
    )
    assert index.search(query=MATCH, knn=KNN).ids == ["near", "far", "vector"]


def test_a_lexical_hit_outside_the_nearest_k_gets_no_vector_score(index):
    hits = scores(index.search(query=MATCH, knn={**KNN, "k": 1, "boost": 4}))
    assert hits == {**scores(index.search(query=MATCH)), "vector": 4}


def test_a_two_clause_bool_keeps_the_vector_score(index):
    query = {"bool": {"must": [MATCH, {"match": {"body": "warm"}}]}}
    hits = scores(index.search(query=query, knn=KNN))
    assert hits["near"] - hits["far"] == pytest.approx(0.5**0.5 / 2)
    assert hits["vector"] == 1


def test_rescoring_keeps_the_vector_only_document(index):
    rescore = {"query": {"rescore_query": {"match": {"body": "warm"}}, "rescore_query_weight": 2}}
    before = scores(index.search(query=MATCH, knn=KNN))
    bonus = 2 * index.search("warm")[0].score
    assert scores(index.search(query=MATCH, knn=KNN, rescore=rescore)) == pytest.approx(
        {"near": before["near"] + bonus, "far": before["far"] + bonus, "vector": 1}
    )


def test_the_other_features_see_the_whole_union(index):
    def ids(**more):
        return index.search(query=MATCH, knn=KNN, **more).ids

    assert ids(sort="rank") == ["vector", "far", "near"]
    assert ids(collapse={"field": "group"}) == ["near", "vector"]
    assert ids(post_filter={"term": {"group": "z"}}) == ["vector"]
    assert ids(min_score=1) == ["near", "far", "vector"]
    assert ids(min_score=1.01) == ["near", "far"]
    assert index.count(query=MATCH, knn=KNN) == 3
    assert index.count(query=MATCH, knn=KNN, min_score=1.01) == 2
    assert len(list(index.scan(query=MATCH, knn=KNN))) == 3


def test_knn_may_stand_anywhere_in_a_bool(index):
    knn = {"knn": {**KNN, "k": 2}}
    assert index.search(query={"bool": {"must": MATCH, "filter": knn}}).ids == ["near"]
    assert index.search(query={"bool": {"must": MATCH, "must_not": knn}}).ids == ["far"]


def test_the_explanation_shows_the_neighbour_under_the_sum(index):
    hit = index.search(query=MATCH, knn=KNN, explain=True)[0]
    assert (hit.explanation["description"], hit.explanation["value"]) == ("sum of:", hit.score)
    assert sorted(each["description"] for each in hit.explanation["details"]) == [
        "vector similarity on v, within the nearest 3",
        "weight(title:wool), result of:",
    ]


def test_the_short_form_is_not_changed_by_where_and_drowns_neither_leg(index):
    hits = scores(index.search("wool", vector=[1, 0], k=1))
    assert hits["vector"] == pytest.approx(hits["far"])
    everything = scores(index.search("wool", vector=[1, 0]))
    narrowed = scores(index.search("wool", vector=[1, 0], where={"group": "a"}))
    assert narrowed == {id: everything[id] for id in ("near", "far")}


def test_rrf_sums_reciprocal_ranks(index):
    legs = [{"standard": {"query": MATCH}}, {"knn": KNN}]
    results = index.search(retriever={"rrf": {"retrievers": legs}}, track_total_hits=True)
    assert scores(results) == pytest.approx(
        {"far": 1 / 61 + 1 / 63, "near": 1 / 62 + 1 / 62, "vector": 1 / 61}
    )
    narrow = {"rrf": {"retrievers": legs, "rank_window_size": 1}}
    results = index.search(retriever=narrow, track_total_hits=True)
    assert (results.ids, results.total) == (["far"], 3)
    with pytest.raises(QueryError, match="rank_window_size"):
        index.search(retriever={"rrf": {"retrievers": legs}}, size=101)


def test_linear_sums_weighted_normalised_scores(index):
    legs = [
        {"retriever": {"standard": {"query": MATCH}}, "normalizer": "minmax", "weight": 0.25},
        {"retriever": {"knn": KNN}, "normalizer": "minmax"},
    ]
    assert scores(index.search(retriever={"linear": {"retrievers": legs}})) == pytest.approx(
        {"vector": 1, "near": 0.25 + 0.5**0.5, "far": 0.25}
    )


class Case:
    """A random index over several segments, a hybrid request, and its scores by brute force."""

    def __init__(self, make, seed, **unrelated):
        rng = random.Random(seed)
        self.index, self.documents = make({**SCHEMA, **unrelated}), {}
        for _ in range(3):
            batch = [self._document(rng) for _ in range(20)]
            self.index.add(batch)
            self.documents |= {each["id"]: each for each in batch}
        boost = rng.choice([0.5, 1, 3])
        clauses = [
            {"field": "v", "query_vector": self._vector(rng), "k": rng.randint(1, 15), "boost": 2}
            for _ in range(rng.randint(1, 2))
        ]
        self.request = {
            "query": {"match": {"title": {"query": "a b", "boost": boost}}},
            "knn": clauses,
        }
        titles = {id: each["title"] for id, each in self.documents.items()}
        self.scores = {id: boost * score for id, score in bm25_scores(titles, "ab").items()}
        vectors = [each["v"] for each in self.documents.values()]
        for clause in clauses:
            close = zip(
                vector_scores(vectors, clause["query_vector"], "cosine"), titles, strict=True
            )
            for score, id in sorted(close, reverse=True)[: clause["k"]]:
                self.scores[id] = self.scores.get(id, 0) + 2 * score

    def _vector(self, rng):
        return [rng.gauss(0, 1) for _ in range(3)]

    def _document(self, rng):
        return {
            "id": str(rng.randrange(50)),
            "title": " ".join(rng.choices("abcdef", k=rng.randint(1, 2))),
            "group": rng.choice(["x", "y", "z", None]),
            "rank": rng.sample(range(5), rng.randint(0, 3)),
            "v": self._vector(rng),
        }

    def search(self, **more):
        return self.index.search(**self.request, **more)


@pytest.fixture(params=range(10))
def case(request, make):
    return Case(make, request.param)


def test_the_score_is_the_sum_and_ties_break_by_id(case):
    results = case.search(size=100)
    assert scores(results) == pytest.approx(case.scores, rel=1e-5)
    assert list(results) == sorted(results, key=lambda hit: (-hit.score, hit.id))


def test_the_total_does_not_depend_on_size(case):
    totals = {case.search(size=size, track_total_hits=True).total for size in (0, 1, 100)}
    assert totals == {len(case.scores)}


LOWERING = {
    "rescore_query": {"constant_score": {"filter": {"term": {"group": "x"}}, "boost": 0.01}}
}


@pytest.mark.parametrize("by_cursor", [False, True])
@pytest.mark.parametrize(
    "order",
    [
        {},
        {"sort": [{"group": "desc"}, "_score"]},
        {"sort": {"rank": {"mode": "avg", "missing": "_first"}}},
        {"collapse": {"field": "group"}},
        {"rescore": {"window_size": 7, "query": {**LOWERING, "score_mode": "multiply"}}},
        {"rescore": {"query": {**LOWERING, "score_mode": "min"}}},
    ],
)
def test_pages_end_to_end_equal_one_page(case, order, by_cursor):
    assert pages(case.index, 3, by_cursor, **case.request, **order) == list(
        case.search(size=100, **order)
    )


def test_a_rescored_window_precedes_the_other_hits(case):
    before = case.search(size=100).ids
    rescore = {"window_size": 5, "query": {**LOWERING, "score_mode": "multiply"}}
    after = case.search(size=100, rescore=rescore).ids
    assert (set(after[:5]), after[5:]) == (set(before[:5]), before[5:])


@pytest.mark.parametrize("mode", ["min", "max", "sum", "median"])
@pytest.mark.parametrize("sign", [1, -1])
def test_sorting_by_several_values(case, mode, sign):
    def median(values):
        return (sorted(values)[(len(values) - 1) // 2] + sorted(values)[len(values) // 2] + 1) // 2

    def key(id):
        values = case.documents[id]["rank"]
        reduce = {"min": min, "max": max, "sum": sum, "median": median}[mode]
        return (not values, sign * reduce(values) if values else 0, id)

    sort = {"rank": {"mode": mode, "order": "asc" if sign == 1 else "desc"}}
    assert case.search(size=100, sort=sort).ids == sorted(case.scores, key=key)


def test_collapsing_changes_no_score(case):
    groups = {}
    for hit in case.search(size=100):
        groups.setdefault(hit.source["group"], []).append((hit.id, hit.score))
    collapse = {"field": "group", "inner_hits": {"name": "members", "size": 100}}
    leaders = case.search(size=100, collapse=collapse)
    assert list(scores(leaders).items()) == [members[0] for members in groups.values()]
    for hit in leaders:
        assert list(scores(hit.inner_hits["members"]).items()) == groups[hit.fields["group"][0]]


def test_an_unrelated_field_in_the_schema_changes_nothing(make):
    other = Case(make, 0, parts="nested", note="text", w="dense_vector")
    assert list(other.search(size=100)) == list(Case(make, 0).search(size=100))


def test_the_best_of_a_union_are_those_of_scoring_every_match(make):
    rng = random.Random(0)

    def words(most):
        return " ".join(rng.choices("abcdefgh", k=rng.randint(1, most)))

    def vector():
        return [rng.gauss(0, 1) for _ in range(3)]

    index = make(SCHEMA)
    for _ in range(3):
        index.add(
            {"id": str(rng.randrange(900)), "title": words(6), "body": words(20), "v": vector()}
            for _ in range(400)
        )
    for _ in range(100):
        match = {"query": words(4), "operator": rng.choice(["or", "and"])}
        knn = [
            {"field": "v", "query_vector": vector(), "k": rng.randint(1, 30), "boost": boost}
            for boost in rng.sample([0.01, 1, 3], rng.randint(1, 2))
        ]
        for request in (
            {"query": {"match": {"title": match}}, "knn": knn},
            {"query": {"match": {"body": {**match, "boost": 0.3}}}, "knn": knn},
            {"text": words(3), "vector": vector()},
        ):
            size = rng.randint(1, 40)
            everything = index.search(**request, size=1000, sort=["_score", "rank"])
            assert scores(index.search(**request, size=size)) == dict(
                list(scores(everything).items())[:size]
            )
