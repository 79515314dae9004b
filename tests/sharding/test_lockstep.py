"""What a read over shards costs, and how it ends when something goes wrong."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import lucet
from lucet.lens import WHOLE_INDEX
from lucet.sharding.lockstep import answers, converse
from lucet.sharding.store import ShardedStore
from lucet.view import View
from tests.support.shards import LocalShards

SCHEMA = {
    "text": "text",
    "title": "text",
    "group": "keyword",
    "n": "long",
    "v": {"type": "dense_vector", "dims": 2},
}
DOCS = [
    {
        "id": f"d{i}",
        "text": f"red wool{i % 5} " + "sock " * (i % 4),
        "title": "red",
        "group": f"g{i % 30}",
        "n": i,
        "v": [1, i],
        **({"title": "secret " * 50} if i == 299 else {}),
    }
    for i in range(300)
]
KNN = {"field": "v", "query_vector": [1, 3], "k": 5}
MATCH = {"match": {"text": "red sock"}}


@pytest.fixture
def index():
    with LocalShards(SCHEMA) as index:
        index.add(DOCS)
        yield index


@pytest.fixture(scope="module")
def shared():
    with LocalShards(SCHEMA) as index:
        index.add(DOCS)
        yield index


def calls(index, use):
    """How many calls each shard gets."""
    for shard in index.shards:
        shard.requests.clear()
        shard.answers.clear()
    use(index)
    return [len(shard.requests) for shard in index.shards]


def assert_no_thread_is_parked(index, numbers=(0, 1, 2)):
    give_up = time.monotonic() + 20
    while any(index.shards[each].start(("shard_reads",))() for each in numbers):
        assert time.monotonic() < give_up
        time.sleep(0.01)


def read_of(index, operation):
    return ("read", 0, index._store.catalog.revision, None, None, operation)


def search_of(index, term):
    return read_of(index, ("search", [(("term", "text", term), (0, 1, None, []), None, None)]))


@pytest.mark.parametrize(
    ("request_", "rounds"),
    [
        ({"where": {"group": "g1"}}, 1),
        ({"text": "red", "sort": "n", "track_total_hits": True}, 1),
        ({"text": "red sock", "track_total_hits": True}, 2),
        ({"query": {"match": {"text": {"query": "rad soak", "fuzziness": 1}}}}, 2),
        ({"knn": KNN}, 2),
        ({"knn": [KNN, {**KNN, "k": 7}], "query": MATCH}, 2),
        ({"text": "red", "highlight": True}, 3),
        ({"text": "red", "from_": 250}, 3),
        ({"text": "red", "vector": [1, 3], "where": {"group": "g1"}}, 3),
        ({"query": {"multi_match": {"query": "red wo", "type": "phrase_prefix"}}}, 3),
        ({"query": {"multi_match": {"query": "red sock", "type": "cross_fields"}}}, 2),
        ({"retriever": {"rrf": {"retrievers": [{"standard": {"query": MATCH}}, {"knn": KNN}]}}}, 3),
        ({"text": "red", "rescore": {"query": {"rescore_query": MATCH}}}, 4),
        ({"text": "red", "size": 30, "collapse": {"field": "group", "inner_hits": {}}}, 3),
        (
            {"text": "red", "collapse": {"field": "group", "inner_hits": {"highlight": True}}},
            4,
        ),
    ],
)
def test_the_rounds_of_a_search(shared, request_, rounds):
    """The first shard is called once more, to merge."""
    assert calls(shared, lambda index: index.search(**request_)) == [rounds + 1, rounds, rounds]


def test_counts_and_documents_take_one_round(shared):
    assert calls(shared, lambda index: index.count("red")) == [1, 1, 1]
    assert calls(shared, lambda index: index.get("d7")) == [1, 1, 1]


def test_suggestions_take_no_round_for_each_term(shared):
    assert calls(shared, lambda index: index.complete("woo", "text")) == [2, 2, 2]
    assert calls(shared, lambda index: index.suggest("red wooly sock", "text")) == [4, 3, 3]


def test_many_searches_share_their_rounds(shared, make):
    texts = [f"wool{i % 7} sock" for i in range(300)]
    assert calls(shared, lambda index: index.search_many(texts[:100])) == [3, 2, 2]
    ours, theirs = (side.search_many(texts) for side in (shared, make(SCHEMA, DOCS)))
    assert [each.to_dict() for each in ours] == [each.to_dict() for each in theirs]
    assert shared.search_many([]) == []


def test_one_shard_is_asked_as_a_local_index(shared):
    view = View(ShardedStore(shared.shards, numbers=[1]), WHOLE_INDEX)
    assert calls(shared, lambda _: view.search("red sock", highlight=True)) == [0, 1, 0]
    assert view.search("sock").to_dict() == shared.shards[1].index.search("sock").to_dict()


def test_a_deep_page_ships_only_its_own_sources(shared):
    calls(shared, lambda index: index.search("red", sort="n:desc", from_=200))
    shipped = repr([shard.answers for shard in shared.shards])
    assert "wool" in shipped
    assert "secret" not in shipped


def test_the_guardrail_counts_every_shard(shared):
    for limit, ranked in ((10, True), (9, False)):
        results = shared.view(where={"group": "g1"}, max_visible_docs=limit).search("sock")
        assert (results.ranked, len(set(results.scores)) > 1) == (ranked, ranked)


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"a": {"query": "tv", "boost": 2}}},
        {"match_phrase": {"a": "big tv"}},
        {"match_phrase_prefix": {"b": "big t"}},
        {"function_score": {"query": {"match": {"a": "tv"}}, "weight": 2}},
        {"boosting": {"positive": {"match": {"a": "tv"}}, "negative": MATCH, "negative_boost": 0}},
        {"combined_fields": {"query": "tv", "fields": ["b", "c"]}},
        {"multi_match": {"query": "tv", "fields": ["b", "c"], "type": "cross_fields"}},
        {"fuzzy": {"b": {"value": "tally", "fuzziness": 2}}},
        {"more_like_this": {"like": "tv telly", "min_term_freq": 1, "min_doc_freq": 2}},
    ],
)
def test_a_term_weighs_on_the_shards_that_lack_it(make, query):
    stacking = {"tokenizer": "standard", "filter": [{"type": "synonym", "synonyms": ["tv, telly"]}]}
    schema = {"a": {"type": "text", "search_analyzer": stacking}, "b": "text", "c": "text"}
    schema["text"] = "text"
    rare = [{"id": "rare", "a": "big tv", "b": "big tv tall"}]
    common = [{"id": str(i), "a": "big telly", "b": "big telly", "c": "tv"} for i in range(5)]
    with LocalShards(schema) as index:
        index.shards[1].index.add(rare)
        index.shards[2].index.add(common)
        ours, theirs = (
            side.search(query=query, explain=True) for side in (index, make(schema, rare + common))
        )
    assert len(ours) >= 5
    assert ours.to_dict() == theirs.to_dict()


def test_a_callback_runs_once_and_keeps_its_snapshot(index):
    seen = []

    def rerank(ids, scores):
        seen.append(ids)
        index.delete(ids)
        return ids, range(len(ids))

    results = index.search(knn={**KNN, "rerank": rerank}, highlight=True)
    assert len(results) == 5
    assert seen == [results.ids[::-1]]


def test_every_round_sees_the_same_snapshot(index, monkeypatch):
    before = index.search("sock", highlight=True).to_dict()
    shard = index.shards[2]
    start = shard.start

    def start_and_empty(request):
        wait = start(request)
        shard.index.delete(filter={"match_all": {}})
        return wait

    monkeypatch.setattr(shard, "start", start_and_empty)
    assert index.search("sock", highlight=True).to_dict() == before
    assert index.search("sock", highlight=True).to_dict() != before


def test_a_snapshot_and_a_scan_outlast_writes(index):
    with index.snapshot() as snapshot:
        documents = index.scan()
        index.delete([each["id"] for each in DOCS[:200]])
        assert (len(index), snapshot.count("red"), len(list(documents))) == (100, 300, 300)
    with pytest.raises(lucet.ClosedError):
        snapshot.search("red")


def test_a_change_of_catalog_is_awaited_on_every_shard(index):
    changed = index._store.catalog.changed(aliases={"first": {"where": {"group": "g1"}}})

    def commit(shard):
        with shard.index._store.transaction() as transaction:
            transaction.catalog = changed

    commit(index.shards[1])
    later = threading.Timer(0.1, lambda: [commit(index.shards[i]) for i in (0, 2)])
    later.start()
    assert len(index.search("red")) == 10
    later.join()
    assert len(index.view("first")) == 10


def test_a_failure_on_one_shard_frees_the_others(index):
    index.add([{"id": "lacking", "text": "red"}])
    failing = {"query": {"function_score": {"query": MATCH, "field_value_factor": {"field": "n"}}}}
    with pytest.raises(lucet.QueryError, match='a document has no "n"'):
        index.search(**failing, highlight=True)
    with pytest.raises(lucet.QueryError, match='a document has no "n"'):
        index.search_many(["red", failing, "sock"])
    assert_no_thread_is_parked(index)


def test_a_missing_shard_gives_no_partial_answer(index):
    index.shards[1].index.close()
    for use in (lambda: index.search("red"), index.count, index.snapshot, lambda: index.get("d1")):
        with pytest.raises(lucet.ClosedError):
            use()
    assert_no_thread_is_parked(index, (0, 2))


def test_a_shard_gives_up_on_a_driver_that_died(index):
    call = index.shards[0].index._store.call
    for name, nanos in (("patient", 10**12), ("hasty", 1)):
        assert call(("shard_read", name, 0, 3, nanos, search_of(index, "red")))[0] == "gather"
    assert call(("shard_reads",)) >= 1
    call(("shard_abandon", "patient"))
    assert_no_thread_is_parked(index)
    with pytest.raises(lucet.SearchTimeoutError, match="no longer waits"):
        call(("shard_resume", "hasty", []))


def test_a_timeout_counts_the_wait_for_a_slow_shard(index, monkeypatch):
    start = index.shards[2].start
    monkeypatch.setattr(index.shards[2], "start", lambda r: time.sleep(0.1) or start(r))
    with pytest.raises(lucet.SearchTimeoutError):
        index.search("red", timeout=0.05)
    assert_no_thread_is_parked(index)


def test_shards_out_of_step_raise(index):
    phrase = (
        "phrase",
        "text",
        index._store.catalog.schema.field("text").analyzer,
        "a b",
        0,
        0,
        None,
    )
    for other in (("count", ("all",)), ("search", [(phrase, (0, 1, None, []), None, None)])):
        reads = [search_of(index, "red"), search_of(index, "red"), read_of(index, other)]
        with pytest.raises(lucet.JVMError, match="out of step"):
            answers(converse(index.shards, reads, 30))
    assert_no_thread_is_parked(index)


def test_threads_share_the_shards(shared):
    texts = [f"wool{i % 5} sock" for i in range(40)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: shared.search(text).ids, texts))
    assert found == [shared.search(text).ids for text in texts]


def test_java_objects_are_refused_by_name(shared):
    import jpype

    query = jpype.JClass("org.apache.lucene.search.MatchAllDocsQuery").INSTANCE
    for use in (lambda: shared.search(query=query), lambda: shared.view(filter=query).count()):
        with pytest.raises(lucet.QueryError, match="a Lucene Query object is not supported"):
            use()
    with pytest.raises(lucet.QueryError, match="lucene_searcher"), shared.lucene_searcher():
        pass
