import copy
import datetime as dt
import enum
import gc
import inspect
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ray

import lucet
import lucet.ray
from lucet.ray.transport import Actor
from tests.ray.support import TENANTS_SCHEMA, eventually, ids, inside, one_per_shard

KNN = {"field": "vector", "query_vector": [0, 0], "k": 4}


@pytest.fixture
def rows(routed):
    tenants = one_per_shard(routed)
    rows = [
        {
            "id": f"d{n:02}",
            "tenant": tenants[n % 3],
            "text": "wool " * (n % 4 + 1) + "socks" * (n % 2),
            "said": "telly",
            "vector": [n, 1],
        }
        for n in range(12)
    ]
    routed.add(rows)
    return rows


@pytest.fixture
def one(make, rows):
    return make({**TENANTS_SCHEMA, "tenant": "keyword"}, rows)


def kept(index):
    gc.collect()
    index.refresh()
    return sum(inside(index, n, lambda shard: len(shard._host._kept)) for n in range(index.shards))


@pytest.mark.parametrize("name", ["Index", "View", "Snapshot"])
def test_every_method_is_there_with_the_same_parameters(name):
    local, sharded = getattr(lucet, name), getattr(lucet.ray, name)
    for attribute in dir(local):
        theirs, ours = getattr(local, attribute), getattr(sharded, attribute)
        if not attribute.startswith("_") and inspect.isfunction(theirs):
            assert ours.__module__.startswith("lucet.ray"), attribute
            assert inspect.signature(ours).parameters == inspect.signature(theirs).parameters


def test_results_are_whole(routed, one):
    request = {
        "text": "wool socks",
        "highlight": True,
        "collapse": {"field": "tenant", "inner_hits": {"size": 2}},
        "aggs": {"best": {"top_hits": {"size": 1}}},
    }
    ours, theirs = routed.search(**request), one.search(**request)
    assert isinstance(ours, lucet.Results)
    assert ours.to_dict() == theirs.to_dict()
    assert (ours.ids, ours.total, len(ours), repr(ours)) == (theirs.ids, 12, 3, repr(theirs))
    assert ours.scores.tolist() == theirs.scores.tolist()
    assert ours[0].inner_hits["tenant"].ids == theirs[0].inner_hits["tenant"].ids
    assert ours.to_pandas().equals(theirs.to_pandas())
    assert ours._repr_html_() == theirs._repr_html_()
    assert pickle.loads(pickle.dumps(ours)).to_dict() == ours.to_dict()


def test_batches_counts_and_tables(routed, one):
    for use in (
        lambda side: [r.to_dict() for r in side.search_many(t for t in ["socks", {"size": 1}])],
        lambda side: side.search_many([]),
        lambda side: side.count("socks"),
        lambda side: side.analyze("tv", "said"),
        lambda side: side.terms("text").to_arrow(),
        lambda side: side.postings("text", {"socks": 1}.keys()).to_arrow(),
        lambda side: side.term_vectors("text", iter(["d03", "d01"])).to_arrow(),
        lambda side: side.view(filter={"match_all": {}}, max_visible_docs=5).search("wool").ranked,
        lambda side: side.schema,
    ):
        assert use(routed) == use(one)


def test_an_analyzer_that_only_the_request_defines_reaches_every_shard(routed, one):
    chain = {"tokenizer": "whitespace", "filter": [{"type": "synonym", "synonyms": ["x => wool"]}]}
    query = {"match": {"text": {"query": "x", "analyzer": chain}}}
    assert routed.count(query=query) == one.count(query=query) == 12


def test_a_document_comes_back_as_given(by_id):
    class Colour(enum.Enum):
        RED = "red"

    when = dt.datetime(2024, 5, 1, tzinfo=dt.UTC)
    by_id.add({"id": 7, "when": when, "colour": Colour.RED, "point": np.array([1.0, 2.0])})
    document = by_id.get(7)
    document["point"][0] = 3  # Not a read-only array in Ray's object store.
    assert {**document, "point": None} == {"id": 7, "when": when, "colour": "red", "point": None}
    assert by_id.get("7")["point"].tolist() == [1, 2]
    assert by_id.get(8) is None
    assert by_id.view(where={"colour": "blue"}).get(7) is None


@pytest.mark.parametrize(
    "use",
    [
        lambda side: side.search(query={"match": {"txet": "wool"}}),
        lambda side: side.search(sise=3),
        lambda side: side.search_many(["wool", {"size": -1}]),
        lambda side: side.search_many("wool"),
        lambda side: side.scan(where={"tenant": None}),
        lambda side: side.get(1.5),
        lambda side: side.view("nobody"),
        lambda side: side.view(where={"tenant": None}),
        lambda side: side.view(where={"tenant": "a", "txet": "b"}),
        lambda side: side.view(),
        lambda side: side.search("wool", timeout=0),
    ],
)
def test_errors_are_those_of_a_local_index(routed, one, use):
    with pytest.raises(lucet.LucetError) as theirs:
        use(one)
    with pytest.raises(lucet.LucetError) as ours:
        use(routed)
    assert (ours.type, str(ours.value)) == (theirs.type, str(theirs.value))


def test_what_cannot_cross_is_refused_by_name(routed):
    with pytest.raises(lucet.QueryError, match="cannot be sent"):
        routed.search(where={"tenant": threading.Lock()})
    with pytest.raises(lucet.QueryError, match="lucene_searcher is not supported"):
        routed.lucene_searcher()


def test_callbacks_run_once_in_the_caller_on_the_merged_hits(routed, rows):
    unpicklable, seen = threading.Lock(), []

    def rerank(ids, scores):
        with unpicklable:
            seen.append(ids)
        return reversed(ids), scores

    def by(ids, scores):
        return [len(routed.get(id)["text"]) for id in ids]

    rescored = {"rescore_top_n": {"query": {"match_all": {}}, "n": 4, "by": by}}
    first, second = routed.search_many([{"knn": {**KNN, "rerank": rerank}}, {"query": rescored}])
    assert seen == [["d00", "d01", "d02", "d03"]]
    assert first.ids == ["d03", "d02", "d01", "d00"]
    assert second.scores.tolist() == [25, 25, 25, 15]


def test_a_callbacks_own_error_reaches_the_caller(routed, rows):
    def rerank(ids, scores):
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        routed.search(knn={**KNN, "rerank": rerank})
    with pytest.raises(lucet.QueryError, match="which it was not given"):
        routed.search(knn={**KNN, "rerank": lambda ids, scores: (["x"], [1])})
    eventually(lambda: kept(routed) == 0)


def test_reads_do_not_wait_for_a_slow_search_or_write(routed, rows):
    started, done = threading.Barrier(3), threading.Event()

    def stall():
        started.wait()
        done.wait()

    def documents():
        stall()
        yield rows[0]

    with ThreadPoolExecutor() as pool:
        slow = [
            pool.submit(routed.add, documents()),
            pool.submit(routed.search, knn={**KNN, "rerank": lambda *hits: stall() or hits}),
        ]
        try:
            started.wait(120)
            assert list(pool.map(routed.count, ["socks"] * 20, timeout=120)) == [6] * 20
        finally:
            done.set()
        assert (slow[0].result(), len(slow[1].result())) == (1, 4)


def test_an_actor_serves_reads_while_one_of_its_own_is_stuck(routed, rows):
    def block(shard):
        stuck, shard.go = threading.Event(), threading.Event()
        shard.stuck = stuck
        shard._host.stall = lambda: (stuck.set(), shard.go.wait())

    inside(routed, 0, block)
    slow = routed._cluster.actors[0].send("host", "stall", threads="reading")
    inside(routed, 0, lambda shard: shard.stuck.wait())
    try:
        assert len(routed.view(where={"tenant": rows[0]["tenant"]})) == 4
    finally:
        inside(routed, 0, lambda shard: shard.go.set())
    slow.get()


def test_a_view_on_one_tenant_is_one_call_to_one_shard(routed, rows, one, monkeypatch):
    tenant = rows[1]["tenant"]
    routed.put_alias("mine", filter={"term": {"tenant": tenant}})
    aliased, calls, send = routed.view("mine"), [], Actor.send

    def sent_to_peers(shard):
        from lucet.ray.transport import Actor

        if not hasattr(shard, "sent"):
            shard.sent, send = [], Actor.send
            Actor.send = lambda *given, **named: shard.sent.append(1) or send(*given, **named)
        return len(shard.sent)

    before = inside(routed, 1, sent_to_peers)
    monkeypatch.setattr(Actor, "send", lambda *a, **k: calls.append(a[0]) or send(*a, **k))
    expected = one.view(where={"tenant": tenant}).search("wool socks").to_dict()
    assert routed.view(where={"tenant": tenant}).search("wool socks").to_dict() == expected
    assert aliased.search("wool socks").to_dict() == expected
    assert calls == [routed._cluster.actors[1]] * 2
    assert inside(routed, 1, sent_to_peers) == before
    routed.put_alias("mine", where={"tenant": [tenant, rows[2]["tenant"]]})
    assert len(aliased) == 8
    assert inside(routed, 1, sent_to_peers) > before


def test_a_view_follows_its_alias_to_other_shards(routed, rows):
    tenants = one_per_shard(routed)
    routed.put_alias("moving", where={"tenant": tenants[0]})
    view = routed.view("moving")
    for chosen in (tenants[:1], tenants[1:2], tenants[1:], tenants, tenants[:1]):
        routed.put_alias("moving", where={"tenant": chosen})
        assert ids(view) == [row["id"] for row in rows if row["tenant"] in chosen]
    routed.delete_alias("moving")
    with pytest.raises(lucet.QueryError, match='no alias "moving"'):
        len(view)


def test_snapshots_stay_fixed_and_are_released(routed, rows):
    tenant = {"tenant": rows[0]["tenant"]}
    with routed.snapshot() as whole, routed.view(where=tenant).snapshot() as own:
        routed.delete(filter={"match_all": {}})
        assert (len(routed), len(whole), len(whole.view(where=tenant)), len(own)) == (0, 12, 4, 4)
        assert whole.get("d01")["text"] == rows[1]["text"]
        assert len(whole.search(knn={**KNN, "rerank": lambda *hits: hits})) == 4
        with pytest.raises(lucet.DocumentError, match="fixed in time"):
            own.add(rows)
        with pytest.raises(lucet.StorageError, match="cannot be pickled"):
            pickle.dumps(own)
    with pytest.raises(lucet.ClosedError):
        len(whole)
    routed.snapshot()
    eventually(lambda: kept(routed) == 0)


def test_a_long_scan_is_paged_from_one_state(by_id):
    by_id.add({"id": n, "filler": "x" * 3000} for n in range(1000))
    scan, unread = by_id.scan(), by_id.scan()
    by_id.delete(range(500))
    assert sorted(document["id"] for document in scan) == list(range(1000))
    del unread
    eventually(lambda: kept(by_id) == 0)


def test_tasks_share_the_actors_and_start_no_jvm(routed, rows, tmp_path):
    @ray.remote(max_calls=1)
    def use(index, view, folder):
        import sys

        import lucet

        (folder / "more.csv").write_text("id,said,inferred\nnew,tv,1\n")
        view.add(folder / "more.csv")
        view.update("new", {"inferred": 2})
        found = view.search("tv", fields=["said"], highlight=True, size=1)[0].highlight
        exported = lucet.export(index, folder / "all.jsonl")
        schema = index.schema
        index.close()
        return found, exported, schema["said"]["analyzer"], "jpype" in sys.modules

    view = routed.view(where={"tenant": rows[0]["tenant"]})
    found, exported, analyzer, has_jvm = ray.get(use.remote(routed, view, tmp_path))
    assert list(found) == ["said"]
    assert (exported, analyzer, has_jvm) == (13, TENANTS_SCHEMA["said"]["analyzer"], False)
    assert routed.get("new")["inferred"] == 2  # The task closed only its own copy.


def test_closing_a_copy_closes_only_that(routed, rows):
    with copy.deepcopy(routed) as other:
        view = other.view(where={"tenant": rows[0]["tenant"]})
        assert len(view) == 4
    with pytest.raises(lucet.ClosedError):
        len(view)
    assert len(routed) == 12
