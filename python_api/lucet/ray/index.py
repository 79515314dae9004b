"""`Index` for the caller of a sharded index."""

import contextlib
from collections.abc import Mapping
from typing import Any

from lucet import folders, index
from lucet.folders import PathLike
from lucet.lens import WHOLE_INDEX
from lucet.queries.scope import reporting
from lucet.ray import manifest
from lucet.ray.cluster import Cluster
from lucet.ray.crossing import pack_request
from lucet.ray.view import View
from lucet.ray.writer import agreed


class Index(View, index.Index):
    """An open sharded index. Get one from `lucet.ray.create` or `lucet.ray.open`.

    Threads may share it, and Ray's tasks and actors may be given it or its views.
    """

    def __init__(self, cluster: Cluster) -> None:
        View.__init__(self, cluster, WHOLE_INDEX, range(cluster.manifest.shards))

    @property
    def shards(self) -> int:
        return self._cluster.manifest.shards

    @property
    def route_by(self) -> str | None:
        return self._cluster.manifest.route_by

    def shard_of(self, value: str | int) -> int:
        """The shard of the documents with this `route_by` value or, without that, this id."""
        with reporting("shard_of"):
            return self._cluster.router.shard(value)

    def _manage(self, on: list[int] | None, method: str, *arguments: Any, **named: Any) -> None:
        request = pack_request((method, arguments, named), [])
        with self._write() as write:
            write.run("manage", request, on=on)

    def put_alias(
        self, name: str, *, where: Mapping[str, Any] | None = None, filter: Any = None
    ) -> None:
        self._manage([0], "put_alias", name, where=where, filter=filter)

    def delete_alias(self, name: str) -> None:
        self._manage([0], "delete_alias", name)

    def optimize(self) -> None:
        """Merges each shard into one segment without deleted documents."""
        self._manage(None, "optimize")

    def warm(self, seconds: float = 5.0) -> None:
        self._cluster.on_shards("local", "warm", seconds)

    def backup(self, path: PathLike) -> None:
        """Copies every shard into a new or empty folder, which `lucet.ray.open` then opens.

        The copy is whole or absent. Under `route_by` writes wait, or an id that moved between
        shards meanwhile could be in it twice.
        """
        self._cluster.require_open()
        with manifest.staged(folders.resolved(path)) as staging:
            with self._write() if self.route_by else contextlib.nullcontext():
                self._cluster.on_shards("backup", staging)
            manifest.publish(staging, self._cluster.manifest)

    def check(self) -> dict[str, int]:
        agreed(self._cluster.actors)
        return dict(_summed(self._cluster.on_shards("local", "check")))

    def stats(self) -> dict[str, Any]:
        """The sums of a local index's figures, and under `shards` each shard's own."""
        each = self._cluster.on_shards("local", "stats")
        return {**_summed(each), "shards": each}

    def close(self) -> None:
        """Stops the actors, unless this is a pickled copy. Closing twice is harmless."""
        self._cluster.close()


def _summed(figures: list[Any]) -> Any:
    first = figures[0]
    if isinstance(first, dict):
        return {name: _summed([each[name] for each in figures]) for name in first}
    return [item for each in figures for item in each] if isinstance(first, list) else sum(figures)
