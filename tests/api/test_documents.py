import datetime as dt
import decimal
import enum
import uuid
import zoneinfo

import numpy as np
import pytest

import lucet
from lucet import DocumentError, DocumentNotFoundError, QueryError


def test_a_document_comes_back_as_given(make):
    document = {
        "id": 7,
        "title": "naïve café 😀",
        "count": 3,
        "price": decimal.Decimal("9.90"),
        "naive": dt.datetime(2024, 2, 29, 12, 30, 1, 250),
        "zoned": dt.datetime(2024, 11, 3, 1, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("US/Eastern")),
        "day": dt.date(2024, 1, 5),
        "key": uuid.UUID(int=5),
        "raw": b"\x00\xff",
        "nothing": None,
        "empty": [],
        "tags": ["b", "a", None],
        "maker": {"name": "x", "sites": [{"opened": dt.date(2001, 1, 1)}, {}]},
    }
    found = make(None, [document]).get("7")
    assert repr(found) == repr(document)


def test_get_edit_add_loses_nothing(make):
    matrix = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
    index = make(None, [{"title": "a", "vector": np.array([1, 2], np.float32), "tokens": matrix}])
    [id] = index.search().ids
    index.add({**index.get(id), "title": "b"})
    found = index.get(id)
    assert (len(index), found["title"]) == (1, "b")
    np.testing.assert_array_equal(found["vector"], [1, 2])
    np.testing.assert_array_equal(found["tokens"], matrix)


def test_numpy_and_enum_values_become_their_plain_values(make):
    colour = enum.Enum("Colour", {"RED": "red"})
    given = {"id": np.int64(1), "n": np.float32(0.5), "ok": np.True_, "colour": colour.RED}
    index = make(None, [{**given, "at": np.datetime64("2020-01-02T03:04:05", "ns")}])
    assert index.get(1) == {
        "id": 1,
        "n": 0.5,
        "ok": True,
        "colour": "red",
        "at": dt.datetime(2020, 1, 2, 3, 4, 5),
    }
    assert index.count(where={"n": 0.5, "ok": True, "colour": "red"}) == 1


def test_add_leaves_the_callers_dicts_alone(make):
    document = {"vector": np.ones(3), "at": dt.date(2020, 1, 1)}
    make(None, [document])
    assert list(document) == ["vector", "at"]
    assert document["at"] == dt.date(2020, 1, 1)


def test_a_generator_may_reuse_its_dict_and_its_array(make):
    def rows():
        row = {"vector": np.zeros(2, np.float32)}
        for i in range(1, 4):
            row["id"] = i
            row["vector"][:] = i
            yield row

    index = make(None, rows())
    assert [index.get(i)["vector"][0] for i in (1, 2, 3)] == [1, 2, 3]


@pytest.mark.parametrize("count", [6, 6000])
def test_the_last_duplicate_wins(make, count):
    index = make({"n": "long"})
    assert index.add({"id": i % 3, "n": i} for i in range(count)) == count
    assert sorted(document["n"] for document in index.scan()) == list(range(count - 3, count))


def test_ids_are_exact_strings(make):
    index = make(None, [{"id": id} for id in ("a", "A", "a b", "007", 7, "é")])
    assert len(index) == 6
    assert index.get("7") == {"id": 7}
    assert index.get("b") is None
    assert index.search(where={"id": ["007", "A"]}).ids == ["007", "A"]


@pytest.mark.parametrize("id", ["", 1.5, True, ["a"], "x" * 513, "\ud800"])
def test_a_bad_id_is_refused(make, id):
    with pytest.raises(DocumentError, match='position 1: field "id"'):
        make(None, [{"id": "fine"}, {"id": id}])


def test_another_field_can_be_the_id(make):
    index = make(None, [{"sku": "k1", "id": 5}], id_field="sku")
    assert index.search(where={"id": 5}).ids == ["k1"]


def test_update_merges_objects_and_keeps_the_rest(make):
    index = make(None, [{"id": 1, "a": {"x": 1, "y": 2}, "b.z": 1, "tags": [1], "v": np.ones(2)}])
    index.update(1, {"a": {"x": 5}, "a.y": 6, "b": {"z": 7}, "tags": [2], "new": "n"})
    found = index.get(1)
    assert found.pop("v").tolist() == [1, 1]
    assert found == {"id": 1, "a": {"x": 5, "y": 6}, "b.z": 7, "tags": [2], "new": "n"}
    assert index.count(where={"b.z": 1}) == 0


def test_update_needs_the_document_and_keeps_its_id(make):
    index = make(None, [{"id": 1}])
    with pytest.raises(DocumentNotFoundError, match='"2"'):
        index.update(2, {"a": 1})
    with pytest.raises(DocumentError, match="cannot change"):
        index.update(1, {"id": 2})


def test_delete_counts_the_documents_that_existed(make):
    index = make(None, [{"id": id, "n": n} for n, id in enumerate(["ab", "a", "b", "c", "d", "e"])])
    assert index.delete("ab") == 1
    assert index.delete(["a", "a", "missing"]) == 1
    assert index.delete([]) == 0
    assert index.delete(where={"n": {"gte": 5}}) == 1
    assert index.delete(filter={"term": {"n": 4}}) == 1
    assert index.search().ids == ["b", "c"]


@pytest.mark.parametrize(
    "selector",
    [
        {},
        {"where": {}},
        {"filter": {}},
        {"filter": []},
        {"where": {"n": None}},
        {"where": {"n": {}}},
        {"ids": "a", "where": {"n": 1}},
        {"where": {"n": {"lt": None}}},
    ],
)
def test_delete_never_takes_an_empty_selector_for_everything(make, selector):
    index = make(None, [{"id": "a", "n": 1}])
    with pytest.raises(QueryError):
        index.delete(**selector)
    assert len(index) == 1


def test_a_transaction_sees_its_writes_and_commits_them_together(make):
    index = make(None, [{"id": 1, "n": 1}])
    with index.snapshot() as before, index.transaction():
        index.add({"id": 2, "fresh": "field"})
        index.update(2, {"n": 2})
        assert index.delete(1) == 1
        assert index.search("field").ids == ["2"]
        assert before.search().ids == ["1"]
    assert list(index.scan()) == [{"id": 2, "fresh": "field", "n": 2}]


def test_a_failed_write_dooms_its_transaction_even_if_caught(make):
    index = make({"n": "long"})
    with pytest.raises(lucet.ClosedError, match="rolled back"), index.transaction():
        index.add({"id": 1, "fresh": "field"})
        with pytest.raises(DocumentError):
            index.add({"id": 2, "n": "x"})
    assert (len(index), list(index.schema)) == (0, ["n"])


def test_scan_streams_one_snapshot_while_the_index_changes(make):
    index = make({"n": "long"}, [{"id": i, "n": i} for i in range(5000)])
    documents = index.scan(where={"n": {"gte": 10}})
    index.delete(filter={"match_all": {}})
    index.optimize()
    assert sorted(document["n"] for document in documents) == list(range(10, 5000))


def test_add_can_read_from_a_scan_of_the_same_index(make):
    index = make({"n": "long"}, [{"id": i, "n": i} for i in range(2000)])
    assert index.add({**document, "n": -1} for document in index.scan()) == 2000
    assert index.count(where={"n": -1}) == len(index) == 2000


def test_a_closed_snapshot_raises(make):
    with make(None, [{"id": 1, "a": "x"}]).snapshot() as snapshot:
        narrowed = snapshot.view(where={"a": "x"})
        assert len(narrowed) == 1
        with pytest.raises(DocumentError, match="fixed in time"):
            snapshot.delete(1)
    with pytest.raises(lucet.ClosedError):
        narrowed.search()


@pytest.mark.parametrize(
    "values",
    [
        [dt.date(1, 1, 1), dt.date(1969, 12, 31), dt.date(9999, 12, 31)],
        [dt.datetime(1969, 12, 31, 23, 59, 59, 999_999), dt.datetime(2024, 2, 29, 1)],
        [dt.datetime.fromisoformat(f"2024-03-31T02:30{zone}") for zone in ("+05:30", "Z")],
        [dt.datetime.fromisoformat(f"2024-03-31T02:30{zone}") for zone in ("-01:00", "")],
        ["2024-01-01", "2024-01-02T03:04:05+01:00", "2023"],
    ],
)
def test_a_column_of_dates_is_indexed_as_a_query_reads_each(make, values):
    index = make({"at": "date"}, [{"id": n, "at": value} for n, value in enumerate(values)])
    for n, value in enumerate(values):
        assert index.search(where={"at": value}).ids == [str(n)]
        assert index.get(n)["at"] == value
