"""Creating and opening sharded indexes."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lucet import folders
from lucet.errors import SchemaError, StorageError
from lucet.folders import PathLike
from lucet.ray import manifest
from lucet.ray.cluster import Cluster, Placement, start_actors, stop_actors
from lucet.ray.crossing import pack
from lucet.ray.definitions import first_revision
from lucet.ray.index import Index
from lucet.ray.manifest import Manifest, ShardCount
from lucet.ray.transport import Actor, gather
from lucet.validation import Weight, mapping, parse
from lucet_bridge.options import Settings


def create(
    path: PathLike,
    schema: Mapping[str, Any] | None = None,
    *,
    shards: int,
    route_by: str | None = None,
    id_field: str = "id",
    exist_ok: bool = False,
    sort_by: str | Sequence[str] | None = None,
    bm25: Mapping[str, float] | None = None,
    lock_timeout: float = 10.0,
    heap: str | int | None = None,
    actor_options: Mapping[str, Any] | None = None,
) -> Index:
    """A new index of `shards` shards in the folder `path`, on storage that all nodes share.

    Documents with the same value of the field `route_by` share a shard. Without it, their ids
    spread them. `heap` is each actor's JVM's, and `actor_options` are Ray's, for the shards. The
    other arguments are those of `lucet.create`.
    """
    folder = folders.resolved(path)
    count = parse(ShardCount, shards, "shards", SchemaError)
    route_by = None if route_by is None else parse(str, route_by, "route_by", SchemaError)
    placement = _placement(lock_timeout, heap, actor_options)
    given = {"schema": schema, "id_field": id_field, "sort_by": sort_by, "bm25": bm25}
    settings = pack(given, SchemaError)
    if not manifest.exists(folder):
        try:
            return _create(folder, count, route_by, settings, placement)
        except StorageError:
            if not manifest.exists(folder):  # Otherwise another process was quicker.
                raise
    if not exist_ok:
        raise StorageError(
            f"an index already exists at {folder}; use lucet.ray.open, or pass exist_ok=True"
        )
    found = Manifest.read(folder)
    for name, wanted, own in (
        ("shards", count, found.shards),
        ("route_by", route_by, found.route_by),
    ):
        if wanted != own:
            raise SchemaError(f"{name}: the existing index has {own}, not {wanted}")
    with _started(folder, count, placement) as actors:
        index = _opened(folder, found, placement, actors)
        with index._write() as write:
            write.run("reconcile", settings)
    return index


def open(
    path: PathLike,
    *,
    lock_timeout: float = 10.0,
    heap: str | int | None = None,
    actor_options: Mapping[str, Any] | None = None,
) -> Index:
    """The sharded index in the folder `path`, with actors of its own. Every shard must be there."""
    folder = folders.resolved(path)
    placement = _placement(lock_timeout, heap, actor_options)
    found = Manifest.read(folder)
    with _started(folder, found.shards, placement) as actors:
        return _opened(folder, found, placement, actors)


def _placement(lock_timeout: object, heap: str | int | None, actor_options: object) -> Placement:
    return Placement(
        parse(Weight, lock_timeout, "lock_timeout", SchemaError),
        Settings.checked(heap, ()).heap,
        {} if actor_options is None else mapping(actor_options, "actor_options", SchemaError),
    )


def _create(
    folder: Path, count: int, route_by: str | None, settings: bytes, placement: Placement
) -> Index:
    index_id = os.urandom(6).hex()
    with manifest.staged(folder) as staging, _started(folder, count, placement) as actors:
        arguments = (staging, settings, route_by, first_revision(index_id))
        route_spec, *_ = gather(shard.send("create", *arguments) for shard in actors)
        created = Manifest(manifest.FORMAT, index_id, count, route_by, route_spec)
        manifest.publish(staging, created)
        return _opened(folder, created, placement, actors)


@contextlib.contextmanager
def _started(folder: Path, count: int, placement: Placement) -> Iterator[list[Actor]]:
    actors = start_actors(folder, count, placement)
    try:
        yield actors
    except BaseException:
        stop_actors(actors)
        raise


def _opened(folder: Path, found: Manifest, placement: Placement, actors: list[Actor]) -> Index:
    index = Index(Cluster(folder, found, placement, actors, owns=True))
    index._catalog()  # Every shard has opened, and they agree.
    return index
