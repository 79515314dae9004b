"""The actors of one open index, as its views share them."""

import collections
import contextlib
import math
import os
import pickle
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from lucet.errors import ClosedError, LucetError, SchemaError
from lucet.ray import instance
from lucet.ray.crossing import pack
from lucet.ray.manifest import Manifest
from lucet.ray.routing import Router
from lucet.ray.shard import Memory, Shard
from lucet.ray.transport import Actor, gather, outcomes
from lucet.ray.writer import Write

# Lucene reads through the page cache, so the JVMs of a node together leave it half the memory.
_NODE_SHARE = 0.5
_JVM_SHARE = 0.25


@dataclass(frozen=True)
class Placement:
    """How to start an index's actors."""

    lock_timeout: float
    heap: str | int | None
    actor_options: dict[str, Any]


def start_actors(folder: Path, count: int, placement: Placement) -> list[Actor]:
    instance.start()
    known = ray.nodes()  # type: ignore[no-untyped-call]
    nodes = len([node for node in known if node["Alive"] and node["Resources"].get("CPU")])
    share = min(_JVM_SHARE, _NODE_SHARE / math.ceil(count / max(nodes, 1)))
    group = os.urandom(8).hex()
    settings = (placement.lock_timeout, Memory(placement.heap, share))
    try:
        return [
            Actor(group, n).start(Shard, placement.actor_options, folder, group, n, *settings)
            for n in range(count)
        ]
    except (TypeError, ValueError) as error:
        raise SchemaError(f"actor_options: {error}") from None


def stop_actors(actors: list[Actor]) -> None:
    with contextlib.suppress(LucetError):
        outcomes(actor.send("close", threads="queueing") for actor in actors)
        for actor in actors:
            actor.stop()


class Cluster:
    """Threads may share it. Without `actors`, it starts its own when they are first needed."""

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        placement: Placement,
        actors: list[Actor] | None,
        owns: bool,
    ) -> None:
        self.folder = folder
        self.manifest = manifest
        self.router = Router(manifest)
        self._placement = placement
        self._actors = actors
        self._owns = owns
        self._closed = False
        self._starting = threading.Lock()
        self.unreleased: collections.deque[tuple[Actor, str]] = collections.deque()
        """What the garbage collector has dropped. It may run where calling Ray is not safe."""

    def __reduce__(self) -> tuple[Any, ...]:
        actors = None
        if self._actors is not None and not self._closed and ray.is_initialized():
            actors = (_ray_instance(), pack(self._actors))
        return _attach, (self.folder, self.manifest, self._placement, actors)

    def require_open(self) -> None:
        if self._closed:
            raise ClosedError("the index is closed")

    @property
    def actors(self) -> list[Actor]:
        self.require_open()
        if self._actors is None:
            with self._starting:
                if self._actors is None:
                    self._actors = start_actors(self.folder, self.manifest.shards, self._placement)
        if self.unreleased:
            self.release()
        return self._actors

    def release(self) -> None:
        with contextlib.suppress(IndexError, LucetError):
            while not self._closed or not self._owns:
                actor, token = self.unreleased.popleft()
                actor.send("host", "release", [token])

    def on_shards(self, method: str, *arguments: Any) -> list[Any]:
        return gather(shard.send(method, *arguments) for shard in self.actors)

    def write(self) -> Write:
        return Write(self.actors, self.router)

    def close(self) -> None:
        closed, self._closed = self._closed, True
        if self._owns and self._actors is not None and not closed:
            stop_actors(self._actors)


def _ray_instance() -> str:
    return str(ray.get_runtime_context().get_session_name())


def _attach(
    folder: Path, manifest: Manifest, placement: Placement, actors: tuple[str, bytes] | None
) -> Cluster:
    """A copy shares the actors within their Ray instance, and opens the folder anew outside it."""
    if actors is not None and ray.is_initialized() and actors[0] == _ray_instance():
        return Cluster(folder, manifest, placement, pickle.loads(actors[1]), owns=False)
    return Cluster(folder, manifest, placement, None, owns=True)
