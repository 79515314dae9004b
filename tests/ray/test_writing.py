import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
import ray.data

import lucet.ray
from lucet.ray import splitting
from tests.ray.support import ids, on_disk, on_shard, one_per_shard

ROWS = [{"id": f"r{n}", "words": f"word {n}", "whole": n} for n in range(40)]


def written(path, text):
    path.write_text(text)
    return path


def parquet(path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), path)
    return path


INPUTS = {
    "list": lambda _: ROWS,
    "generator": lambda _: (row for row in ROWS),
    "pandas": lambda _: pandas.DataFrame(ROWS).set_index("id"),
    "polars": lambda _: polars.DataFrame(ROWS).lazy(),
    "arrow": lambda _: pyarrow.Table.from_pylist(ROWS),
    "tables": lambda _: [pandas.DataFrame(ROWS[:9]), pandas.DataFrame(ROWS[9:])],
    "csv": lambda at: written(at / "a.csv", pandas.DataFrame(ROWS).to_csv(index=False)),
    "jsonl": lambda at: str(written(at / "a.jsonl", "\n".join(map(json.dumps, ROWS)))),
    "reader": lambda at: lucet.read(written(at / "a", json.dumps(ROWS)), format="json"),
    "parquet": lambda at: parquet(at / "a.parquet"),
}


def one_schema(index):
    first, *others = on_disk(index, lambda shard: (shard.schema, shard.aliases))
    assert all(other == first for other in others)
    assert first == (index.schema, index.aliases)
    return first[0]


@pytest.mark.parametrize("kind", INPUTS)
def test_every_kind_of_input(by_id, kind, tmp_path):
    assert by_id.add(INPUTS[kind](tmp_path)) == 40
    assert sorted(by_id.scan(), key=lambda row: row["whole"]) == ROWS
    assert all(on_disk(by_id, len))


def test_input_is_streamed_and_the_last_duplicate_wins(by_id, monkeypatch):
    monkeypatch.setattr(splitting, "_MAX_ROWS", 200)
    sizes, split = [], splitting.Splitter.split
    monkeypatch.setattr(
        splitting.Splitter,
        "split",
        lambda *given: sizes.append(len(given[1].rows)) or split(*given),
    )

    def documents():
        for n in range(2000):
            assert n - sum(sizes) <= 512
            yield {"id": n % 100, "whole": n}

    assert by_id.add(documents()) == 2000
    assert sorted(row["whole"] for row in by_id.scan()) == list(range(1900, 2000))


def test_fields_are_inferred_as_on_one_index_and_reach_every_shard(by_id, make):
    first, second = one_per_shard(by_id)
    rows = [
        {"id": first, "mixed": 1, "big": 1, "deep": {"a": [{"b": True}]}, "late": None},
        {"id": second, "mixed": "one", "big": 2**60, "arrays": np.ones(3)},
    ]
    later = [{"id": first, "deep": {"a": [{"c": 1.5}]}}]
    by_id.add(rows)
    by_id.add(later)
    by_id.update(second, {"late": "now"})
    expected = make(None, rows, later, [{"late": "now"}]).schema
    schema = one_schema(by_id)
    assert {name: schema[name] for name in expected} == expected


def test_a_bad_document_leaves_nothing_on_any_shard(by_id):
    by_id.add(ROWS)
    before = by_id.schema
    rows = [{"id": n, "whole": n, "never": "kept"} for n in range(700)]
    rows[650]["whole"] = rows[690]["whole"] = rows[691]["whole"] = "many"
    with pytest.raises(lucet.DocumentError, match='document "650" at position 650: field "whole"'):
        by_id.add(rows)
    assert (len(by_id), one_schema(by_id)) == (40, before)


def test_an_error_in_the_callers_generator_rolls_back(by_id):
    def documents():
        yield from ({"id": n} for n in range(600))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        by_id.add(documents())
    assert by_id.add(ROWS) == len(by_id) == 40


def test_an_error_names_the_line_of_the_file(by_id, tmp_path):
    by_id.add(ROWS)
    path = written(tmp_path / "a.jsonl", '{"id": 1}\n\n{"id": 2}\n{"id": 3, "whole": "x"}\n')
    with pytest.raises(lucet.DocumentError, match=r'document "3" at line 4 of .*a\.jsonl'):
        by_id.add(path)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"tenant": "a"}, 'position 1: field "id": a sharded index needs an id'),
        ({"id": 1.5, "tenant": "a"}, "an id is a non-empty string"),
        ({"id": 1}, 'position 1: field "tenant": .* exactly one value'),
        ({"id": 1, "tenant": []}, "position 1: .* exactly one value"),
        ({"id": 1, "tenant": ["a", "b"]}, "position 1: .* exactly one value"),
        ({"id": 1, "tenant": {"a": 1}}, "expected a string"),
        ({"id": 1, "tenant": "\ud800"}, "surrogate"),
        ({"id": 1, "tenant": "a", "text": threading.Lock()}, "cannot be sent"),
        ({"id": 1, "tenant": "a", 5: "x"}, "a field's name is a string"),
    ],
)
def test_a_document_needs_an_id_and_one_routing_value(routed, document, message):
    with pytest.raises(lucet.DocumentError, match=message):
        routed.add([{"id": 0, "tenant": "a"}, document])
    assert len(routed) == 0


def test_equal_values_go_to_one_shard(routed):
    routed.add([{"id": n, "tenant": value} for n, value in enumerate([7, "7", ["7"], np.int8(7)])])
    assert len(routed.view(where={"tenant": 7})) == len(routed.view(where={"tenant": "7"})) == 4


@pytest.mark.parametrize("other_shard", [0, 1])
def test_an_id_cannot_be_reused_under_another_tenant(routed, other_shard):
    mine, other = next(on_shard(routed, 0)), next(on_shard(routed, other_shard, "other"))
    filler = [{"id": n, "tenant": mine} for n in range(600)]
    routed.add([{"id": "x", "tenant": mine}])
    for write in (
        lambda: routed.add([{"id": "y", "tenant": mine}, {"id": "y", "tenant": other}]),
        lambda: routed.add([{"id": "y", "tenant": mine}, *filler, {"id": "y", "tenant": other}]),
        lambda: routed.add([{"id": "x", "tenant": other}]),
        lambda: routed.view(where={"tenant": other}).add([{"id": "x"}]),
        lambda: routed.update("x", {"tenant": other}),
        lambda: routed.update("x", {"tenant": [mine, other]}),
        lambda: routed.update("x", {"tenant": None}),
    ):
        with pytest.raises(lucet.DocumentError, match="to move a document") as raised:
            write()
        assert mine not in str(raised.value)
        assert list(routed.scan()) == [{"id": "x", "tenant": mine}]
    routed.add([{"id": "x", "tenant": mine, "text": "replaced"}])
    routed.update("x", {"tenant": mine, "text": "updated"})
    routed.delete("x")
    routed.add([{"id": "x", "tenant": other}])
    assert routed.get("x") == {"id": "x", "tenant": other}


def test_of_concurrent_writers_one_gets_an_id_and_all_agree_on_a_field(routed):
    def claim(tenant, id):
        try:
            return routed.add([{"id": id, "tenant": tenant, f"own{id}": tenant == tenants[0] or 1}])
        except lucet.DocumentError:
            return 0

    tenants = one_per_shard(routed)
    with ThreadPoolExecutor(3) as pool:
        for id in range(5):
            assert sum(pool.map(claim, tenants, [id] * 3)) == 1
    assert ids(routed) == list("01234")
    assert "own4" in one_schema(routed)


@pytest.mark.parametrize("name", ["by_id", "routed"])
def test_writes_through_a_view_stay_inside_it(name, request):
    index = request.getfixturevalue(name)
    index.add([{"id": "theirs", "tenant": "b", "text": "x"}])
    mine = index.view(where={"tenant": "a"})
    assert mine.add([{"id": n, "text": "x"} for n in range(5)]) == 5
    assert index.get(0) == {"id": 0, "tenant": "a", "text": "x"}
    for write in (
        lambda: mine.add([{"id": 9}, {"id": 8, "tenant": "b"}]),
        lambda: mine.add([{"id": 9}, {"id": "theirs"}]),
        lambda: mine.update(0, {"tenant": "b"}),
        lambda: mine.view(filter={"match": {"text": "x"}}).add([{"id": 9, "text": "y"}]),
    ):
        with pytest.raises(lucet.DocumentError):
            write()
    with pytest.raises(lucet.DocumentNotFoundError):
        mine.update("theirs", {"text": "y"})
    assert (mine.delete([0, "theirs"]), mine.delete(filter={"match": {"text": "x"}})) == (1, 4)
    assert ids(index) == ["theirs"]


def test_a_delete_by_query_means_what_the_search_does(routed):
    tenants = one_per_shard(routed)
    routed.add({"id": n, "tenant": tenants[n % 3], "vector": [n, 0]} for n in range(9))
    nearest = {"knn": {"field": "vector", "query_vector": [0, 0], "k": 2}}
    assert routed.delete(filter=nearest) == 2
    assert routed.delete(where={"tenant": tenants[2]}) == 3
    assert routed.delete(id for id in [3, "nobody"]) == 1
    for selector in ({}, {"filter": {}}, {"where": {}}, {"ids": [4], "filter": nearest}):
        with pytest.raises(lucet.QueryError):
            routed.delete(**selector)
    assert ids(routed) == ["4", "6", "7"]


def test_aliases_reach_every_shard(routed):
    routed.put_alias("acme", where={"tenant": "acme"})
    routed.view("acme").add([{"id": 1}])
    one_schema(routed)
    assert routed.aliases == {"acme": {"where": {"tenant": "acme"}}}
    assert routed.get(1) == {"id": 1, "tenant": "acme"}
    with pytest.raises(lucet.QueryError, match='Did you mean "tenant"'):
        routed.put_alias("typo", where={"tenat": "acme"})
    with pytest.raises(lucet.QueryError, match='Did you mean "acme"'):
        routed.delete_alias("acne")


def test_a_transaction_is_refused(routed):
    for target in (routed, routed.view(where={"tenant": "a"})):
        with pytest.raises(lucet.LucetError, match=r"transaction\(\) is not supported"):
            target.transaction()


def test_upkeep(by_id):
    by_id.add(ROWS)
    by_id.add(ROWS[:20])
    by_id.optimize()
    by_id.warm(0.1)
    stats = by_id.stats()
    assert (stats["documents"], stats["segments"], stats["deleted"]) == (40, 2, 0)
    assert [each["documents"] for each in stats["shards"]] == on_disk(by_id, len)
    assert by_id.check()["segments"] == 2


def test_a_dataset_goes_to_the_shards_without_passing_the_caller(routed, monkeypatch):
    def block(start, **columns):
        numbers = range(start, start + 30)
        tenants = [f"t{n % 50 % 7}" for n in numbers]
        return pyarrow.table({"id": [n % 50 for n in numbers], "tenant": tenants, **columns})

    blocks = [
        block(0, turn=[1] * 30, changing=["a"] * 30),
        block(30, turn=[2] * 30, changing=[1] * 30),
        block(0, turn=[3] * 30).slice(0, 0),
        pandas.DataFrame({"id": [99], "tenant": ["t0"], "vector": [np.array([3.0, 4.0])]}),
    ]
    dataset = ray.data.from_blocks(blocks)
    received, get = [], ray.get
    monkeypatch.setattr(ray, "get", lambda *a, **k: received.append(get(*a, **k)) or received[-1])
    monkeypatch.setattr(splitting.Splitter, "split", None)
    assert routed.add(dataset) == 61
    monkeypatch.undo()
    assert "t6" not in repr(received)
    assert (len(routed), routed.get(5)["turn"], routed.get(15)["turn"]) == (51, 2, 1)
    assert routed.get(99)["vector"].tolist() == [3, 4]
    schema = one_schema(routed)
    assert (schema["turn"]["type"], schema["changing"]["type"]) == ("long", "text")

    bad = ray.data.from_arrow([block(0, turn=[4] * 30), block(30, turn=["x"] * 30)])
    with pytest.raises(lucet.DocumentError, match='at position 30: field "turn"'):
        routed.add(bad)
    assert routed.get(15)["turn"] == 1


def test_a_model_that_only_one_shard_has_run_gives_every_shard_its_width(tmp_path):
    field = {"type": "dense_vector", "model": "sentence-transformers/all-MiniLM-L6-v2"}
    with lucet.ray.create(tmp_path, {"meaning": {**field, "from": "text"}}, shards=2) as index:
        without, with_text = one_per_shard(index)
        index.add([{"id": without, "kind": "blank"}, {"id": with_text, "text": "A cat sleeps"}])
        assert one_schema(index)["meaning"]["dims"] == 384
        assert index.search("kitten").ids == [with_text]
