"""Graphs are built and searched through 8-bit codes, which must never show in an answer."""

import os
import subprocess
import sys

import numpy as np
import pytest

import lucet
from tests.support.vectors import unit_vectors, vector_scores

COUNT, QUERIES, DIMS = 3000, 30, 40


def plain(rng, count=COUNT + QUERIES):
    return rng.normal(size=(count, 8)) @ rng.normal(size=(8, DIMS))


def few_wild_vectors(rng):
    vectors = plain(rng)
    vectors[:COUNT:97] *= 1e6
    return vectors


def tight_clusters(rng):
    centres = plain(rng, 12) * 1000
    return centres[np.arange(COUNT + QUERIES) % 12] + plain(rng)


def many_copies(rng):
    vectors = plain(rng)
    vectors[: COUNT // 2] = vectors[np.arange(COUNT // 2) % 10]
    return vectors


SHAPES = {
    "plain": plain,
    "offset": lambda rng: plain(rng) + 100,
    "outlier dimensions": lambda rng: plain(rng) * ([50, 300] + [1] * (DIMS - 2)),
    "unequal lengths": lambda rng: plain(rng) * rng.lognormal(size=(COUNT + QUERIES, 1)),
    "sparse": lambda rng: np.maximum(plain(rng) - 3, 0) + np.eye(1, DIMS),
    "huge": lambda rng: plain(rng) * 1e15,
    "few wild vectors": few_wild_vectors,
    "tight clusters": tight_clusters,
    "many copies": many_copies,
}


def rows(vectors, first=0):
    return [{"id": f"{i:05}", "v": v, "n": i % 10} for i, v in enumerate(vectors, first)]


def schema(similarity="l2_norm"):
    return {"v": {"type": "dense_vector", "similarity": similarity}, "n": "long"}


def nearest(index, query, **options):
    return index.search(knn={"field": "v", "query_vector": query, "k": 10}, **options)


def recall(index, vectors, queries, similarity="l2_norm", among=None, **options):
    """A hit counts if it is as good as the tenth best, as far as a float32 score can tell."""
    found = 0
    for query in queries:
        expected = vector_scores(vectors, query, similarity)
        tenth = np.sort(expected if among is None else expected[among])[-10]
        ids = np.array(nearest(index, query, **options).ids, int)
        assert among is None or among[ids].all()
        found += (expected[ids] >= tenth * (1 - 3e-7)).sum()
    return found / (10 * len(queries))


@pytest.mark.parametrize("similarity", ["cosine", "l2_norm", "max_inner_product"])
@pytest.mark.parametrize("shape", SHAPES)
def test_awkward_vectors_are_found(make, shape, similarity):
    everything = SHAPES[shape](np.random.default_rng(1)).astype(np.float32)
    vectors, queries = everything[:COUNT], everything[COUNT:]
    index = make(schema(similarity), rows(vectors))
    index.optimize()
    # No graph serves this pair well: the one that Lucene builds reaches about 0.95.
    least = 0.9 if (shape, similarity) == ("tight clusters", "max_inner_product") else 0.97
    assert recall(index, vectors, queries, similarity) >= least

    # A scan is exact: it has the hits and scores of one that is too wide to leave any out.
    for query in queries[:10]:
        options = {"where": {"n": [1, 2, 3]}, "source": False}
        scanned, whole = (
            nearest(index, query, **options),
            index.search(vector=query, k=COUNT, **options),
        )
        assert (scanned.ids, list(scanned.scores)) == (whole.ids, list(whole.scores))


@pytest.mark.parametrize("dims", [4, 5, 16, 17, 63, 65, 130])
def test_every_width_is_searched_whole(make, dims):
    everything = unit_vectors(np.random.default_rng(dims), 305 + dims, dims)
    vectors, queries = everything[:300], [*everything[300:305], *np.eye(dims)]
    index = make(schema("dot_product"), rows(vectors))
    index.optimize()
    assert recall(index, vectors, queries, "dot_product") == 1


def test_scores_that_round_to_one_value_are_cut_by_id(make):
    vectors = plain(np.random.default_rng(2), 600) * 1e-6
    index = make(schema(), rows(vectors)[::-1])
    assert nearest(index, vectors[300]).ids == [f"{i:05}" for i in range(10)]


def test_an_answer_does_not_depend_on_earlier_searches(tmp_path):
    *vectors, query = np.random.default_rng(3).normal(size=(COUNT + 1, DIMS))
    knn = {"field": "v", "query_vector": query, "k": 10, "num_candidates": 10}
    with lucet.create(tmp_path, schema()) as index:
        index.add(rows(vectors))
        index.optimize()
        first = index.search(knn=knn).ids
        index.search_many([{"vector": vector} for vector in vectors[:200]])
        assert index.search(knn=knn).ids == first
    # So narrow a search misses some, and another way of searching would miss others.
    assert set(map(int, first)) != set(np.argsort(-vector_scores(vectors, query, "l2_norm"))[:10])


@pytest.mark.parametrize("sort_by", [None, "n"])
def test_merges_keep_the_graph_sound(make, sort_by):
    rng = np.random.default_rng(4)
    vectors, queries = plain(rng, 4000), plain(rng, QUERIES)
    others = [{"id": f"other {i}", "n": i % 10} for i in range(500)]
    index = make(schema(), rows(vectors) + others, sort_by=sort_by)
    for share in (0.1, 0.1, 0.1, 0.01, 0.5):
        changed = np.flatnonzero(rng.random(len(vectors)) < share)
        # The new vectors lie apart, where they have only each other for neighbours.
        vectors[changed] = plain(rng, len(changed)) + rng.normal(size=DIMS) * 10
        index.add([rows([vectors[i]], i)[0] for i in changed])
        asked = [*queries, *vectors[changed[:QUERIES]]]
        assert recall(index, vectors, asked) >= 0.97
        index.optimize()
        assert recall(index, vectors, asked) >= 0.97
    index.check()


def test_filters_and_views_hold_in_a_graph(make):
    rng = np.random.default_rng(5)
    vectors, queries = plain(rng, 9000), plain(rng, QUERIES)
    without = [{"id": f"other {i}", "n": 0} for i in range(900)]
    index = make(schema(), without + rows(vectors))
    index.optimize()
    index.delete([f"{i:05}" for i in range(0, 9000, 7)])
    ids = np.arange(9000)
    among, where = (ids % 10 < 8) & (ids % 7 > 0), {"n": list(range(8))}
    assert recall(index, vectors, queries, among=among, where=where) >= 0.97
    assert recall(index.view(where=where), vectors, queries, among=among) >= 0.97


_MODULES = "java.base,java.logging,java.sql,jdk.management,jdk.unsupported,jdk.zipfs"


def search_elsewhere(folder, count, dims):
    """Runs in another process, and prints whether that has SIMD and the recall."""
    rng = np.random.default_rng(6)
    widen = rng.normal(size=(DIMS, dims)).astype(np.float32)
    vectors, queries = (plain(rng, n).astype(np.float32) @ widen for n in (count, 10))
    field = schema()["v"] | {"index_options": {"m": 8, "ef_construction": 24}}
    with lucet.create(folder, schema() | {"v": field}) as index:
        for start in range(0, count, 250):
            index.add(rows(vectors[start : start + 250], start))
        index.optimize()
        index.warm()
        print(lucet.info()["simd"], recall(index, vectors, queries))


@pytest.mark.parametrize(
    ("options", "count", "dims"),
    [
        ("-XX:MaxVectorSize=16", 2000, 70),
        (f"--limit-modules={_MODULES}", 2000, 70),
        ("-Xmx32m", 9000, 1000),
    ],
    ids=["narrow registers", "no Vector API", "no room for codes"],
)
def test_other_jvms_find_the_neighbours(tmp_path, options, count, dims):
    call = f"search_elsewhere({str(tmp_path)!r}, {count}, {dims})"
    command = [sys.executable, "-c", f"from tests.api.test_vector_graphs import *; {call}"]
    environment = os.environ | {"LUCET_JVM_OPTIONS": options}
    simd, reached = subprocess.check_output(command, env=environment, text=True).split()
    assert float(reached) >= 0.97
    assert simd == "False" or _MODULES not in options
