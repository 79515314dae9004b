"""Actors are killed for real, with SIGKILL, and Ray restarts them."""

import pytest
import ray

import lucet
import lucet.ray
from lucet.ray import writer
from tests.ray.support import (
    emptied,
    eventually,
    folder_of,
    ids,
    kill,
    on_disk,
    on_shard,
    one_per_shard,
)


@pytest.fixture(scope="module")
def shared(instance, tmp_path_factory):
    folder = tmp_path_factory.mktemp("failing")
    with lucet.ray.create(folder, {"text": "text"}, shards=2, route_by="tenant") as index:
        yield index


@pytest.fixture
def index(shared):
    return emptied(shared)


def batch(index, name, count, **fields):
    tenants = one_per_shard(index)
    return [{"id": f"{name}-{n}", "tenant": tenants[n % 2], **fields} for n in range(count)]


def kill_before_commit(index, shard, patch):
    commit = writer.Write._commit
    patch.setattr(writer.Write, "_commit", lambda *given: (kill(index, shard), commit(*given)))


def test_killing_an_actor_during_ingest_loses_nothing_acknowledged(index):
    acknowledged = []
    for turn in range(5):
        rows = batch(index, turn, 100, text="kept")
        index.add(rows)
        acknowledged += [row["id"] for row in rows]
    rows = batch(index, "cut", 1200, text="cut", unseen=1)

    def cut_short():
        yield from rows[:1100]
        kill(index, 1)
        yield from rows[1100:]

    with index.snapshot() as snapshot:
        with pytest.raises(lucet.ray.ShardUnavailableError, match="Nothing of this write was"):
            index.add(cut_short())
        assert ids(index) == sorted(acknowledged)
        assert "unseen" not in index.schema
        assert index.add(rows) == 1200
        assert (index.count("kept"), index.count("cut")) == (500, 1200)
        # The new process holds snapshots of its own, which must not pass for the lost one.
        newer = [index.snapshot() for _ in range(20)]
        with pytest.raises(lucet.LucetError):
            len(snapshot)
        assert len(newer[0]) == 1700
    index.check()


@pytest.mark.parametrize(("victim", "next_use"), [(0, "read"), (1, "write")])
def test_a_crash_between_commits_says_what_was_stored_and_leaves_one_schema(
    index, monkeypatch, victim, next_use
):
    rows = batch(index, "split", 11, **{next_use: "new"})
    counts = dict(enumerate([6, 5]))
    with monkeypatch.context() as patch:
        kill_before_commit(index, victim, patch)
        patch.setattr(writer, "agreed", lambda shards: None)  # As if the writer died as well.
        with pytest.raises(lucet.ray.PartialWriteError, match="repeating it is safe") as raised:
            index.add(rows)
    assert raised.value.unknown == {victim: counts.pop(victim)}
    assert raised.value.stored == counts
    assert on_disk(index, lambda shard: next_use in shard.schema) == [victim != 0, victim != 1]
    if next_use == "read":
        stored = [row["id"] for row in rows if index.shard_of(row["tenant"]) != victim]
        assert sorted(index.search("new").ids) == sorted(stored)
    else:  # Alone, the shard that missed the field would make it a number.
        index.add({"id": "other", "tenant": next(on_shard(index, victim)), next_use: 1})
    first, second = on_disk(index, lambda shard: shard.schema)
    assert first == second
    assert first[next_use]["type"] == "text"
    assert index.add(rows) == index.count("new") == 11


def test_a_missing_shard_fails_searches_and_is_never_made_anew(index, tmp_path):
    index.add(batch(index, "d", 10, text="word"))
    present, absent = (index.view(where={"tenant": each}) for each in one_per_shard(index))
    folder = folder_of(index, 1)
    folder.rename(tmp_path / "away")
    try:
        kill(index, 1)
        for use in (lambda: index.search("word"), lambda: len(absent), lambda: index.delete("d-0")):
            with pytest.raises(lucet.ray.ShardUnavailableError, match="shard 1 is unavailable"):
                use()
        assert present.count("word") == 5
        assert not folder.exists()
    finally:
        (tmp_path / "away").rename(folder)
    assert index.count("word") == 10


def test_the_write_of_a_process_that_died_gives_way(index):
    @ray.remote(max_retries=0)
    def die_writing(index, rows):
        import os

        def documents():
            yield from rows
            os._exit(1)

        index.add(documents())

    with pytest.raises(ray.exceptions.WorkerCrashedError):
        ray.get(die_writing.remote(index, batch(index, "lost", 600)))
    index.add(batch(index, "next", 2))
    assert ids(index) == ["next-0", "next-1"]


def test_a_shard_that_does_not_restart_fails_searches(index):
    """The last test, as it leaves the index broken."""
    index.add(batch(index, "d", 4))
    ray.kill(index._cluster.actors[0]._handle, no_restart=True)

    def fails():
        try:
            assert len(index) == 4
        except lucet.ray.ShardUnavailableError as error:
            return "shard 0 is unavailable" in str(error)

    eventually(fails)
