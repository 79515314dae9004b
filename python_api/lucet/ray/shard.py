"""The actor that holds one shard. It keeps nothing that a restart would need."""

import contextlib
import dataclasses
import functools
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

import lucet
from lucet import folders
from lucet.catalog import Catalog
from lucet.errors import CorruptIndexError, SchemaError, ShardUnavailableError
from lucet.index import Index
from lucet.ray import peers
from lucet.ray.crossing import pack_answer, unpack
from lucet.ray.definitions import Definition
from lucet.ray.host import Host
from lucet.ray.manifest import Manifest, shard_folder
from lucet.ray.routing import Router, route_spec
from lucet.ray.shard_write import ShardWrite
from lucet.ray.transport import Actor
from lucet.store import Store
from lucet.view import View
from lucet_bridge import configure

_POLL_SECONDS = 0.05
_KEPT_SUBSETS = 256


class Memory(NamedTuple):
    heap: str | int | None
    share: float
    """Of the node's memory."""


class Shard:
    def __init__(
        self, folder: Path, group: str, number: int, lock_timeout: float, memory: Memory
    ) -> None:
        """Opens nothing: Ray gives up on an actor whose start fails, and a folder may return."""
        # A heap given here or in LUCET_HEAP overrides the share.
        configure(heap=memory.heap, options=[f"-XX:MaxRAMPercentage={100 * memory.share:.2f}"])
        self._group = group
        self._folder = folder
        self._number = number
        self._lock_timeout = lock_timeout
        self._opening = threading.Lock()
        self._opened: Index | None = None
        self._writes: dict[str, ShardWrite] = {}

    def _ensure_open(self) -> Index:
        if self._opened is None:
            with self._opening:
                self._opened = self._open() if self._opened is None else self._opened
        return self._opened

    @property
    def _index(self) -> Index:
        return self._ensure_open()

    def _open(self) -> Index:
        folder = shard_folder(self._folder, self._number)
        if not folders.holds_index(folder):
            raise ShardUnavailableError(
                f"shard {self._number} is unavailable: its node finds no index at {folder}"
            )
        self._manifest = Manifest.read(self._folder)
        self._router = Router(self._manifest)
        index = lucet.open(folder, lock_timeout=self._lock_timeout)
        with contextlib.ExitStack() as on_error:
            on_error.enter_context(index)
            self._own(index._catalog())
            on_error.pop_all()
        self._actors = [Actor(self._group, each) for each in range(self._manifest.shards)]
        stores = functools.lru_cache(_KEPT_SUBSETS)(self._store_of)
        self._host = Host(self._router, self._number, stores)
        return index

    def _own(self, catalog: Catalog) -> Catalog:
        if not catalog.revision.startswith(f"{self._manifest.id}-"):
            raise CorruptIndexError(
                f"{shard_folder(self._folder, self._number)} is not a shard of this index, or its "
                "schema or aliases were changed through lucet.open"
            )
        return catalog

    def _store_of(self, shards: frozenset[int]) -> Store:
        own = self._index._store
        if shards == {self._number}:
            return own
        return peers.MergedStore(own, self._number, self._actors, shards, self._folder)

    def host(self, method: str, *arguments: Any) -> Any:
        """One of `Host`'s methods."""
        self._ensure_open()
        return getattr(self._host, method)(*arguments)

    def answer(self, request: bytes) -> bytes:
        return peers.answer(self._index._store, request)

    def create(self, staging: Path, settings: bytes, route_by: str | None, revision: str) -> Any:
        """Makes the shard's empty index, and gives the manifest's `route_spec`."""
        self._require_shared(staging)
        given = unpack(settings, SchemaError)
        with lucet.create(staging / str(self._number), **given, exist_ok=True) as index:
            with index._store.transaction() as transaction:
                schema = transaction.catalog.schema.copy()
                if route_by is not None and route_by not in (
                    *schema.fields,
                    schema.id_field,
                    "_id",
                ):
                    schema.declare(route_by, "keyword")
                first = dataclasses.replace(transaction.catalog, schema=schema, revision=revision)
                Definition.of(first).adopt(transaction)
            return None if route_by is None else route_spec(route_by, schema)

    def backup(self, staging: Path) -> None:
        self._require_shared(staging)
        self._index.backup(staging / str(self._number))

    def _require_shared(self, staging: Path) -> None:
        if not staging.is_dir():
            raise ShardUnavailableError(
                f"the node of shard {self._number} does not see {staging.parent}, which must be "
                "on storage that all nodes share"
            )

    def get(self, lens: bytes, id: str) -> bytes:
        """For a document that can only be here, whatever shards the view spans."""
        return pack_answer(View(self._index._store, unpack(lens)).get(id))

    def local(self, method: str, *arguments: Any) -> Any:
        """One of `Index`'s methods, on this shard alone."""
        return getattr(self._index, method)(*arguments)

    def definition(self) -> Definition:
        self._index.refresh()
        return Definition.of(self._own(self._index._catalog()))

    def catch_up(self, newest: Definition) -> None:
        """Returns once the shard has committed `newest`, whether this call or another did it."""
        write = ShardWrite(self._index, self._router)
        committed = write.run(write.commit, newest)
        write.end()
        while self.definition().revision < newest.revision:
            if self._is_done(committed):
                committed.result()

    def begin(self, token: str, in_full: bool) -> Definition | str:
        """Waits for the write lock, and gives the shard's definition or only its revision."""
        if token not in self._writes:  # Ray may send a call twice.
            self._writes[token] = ShardWrite(self._index, self._router)
        begun = self._write(token).begun
        while not self._is_done(begun):
            pass
        catalog = self._own(begun.result())
        return Definition.of(catalog) if in_full else catalog.revision

    def _is_done(self, waiter: Future[Any]) -> bool:
        """Waits a moment for something that needs the write lock, which a dead writer may hold."""
        if wait([waiter], _POLL_SECONDS).done:
            return True
        for token, write in self._writes.copy().items():
            if write.is_forsaken():
                self.abort(token)
        return False

    def step(self, token: str, step: str, *arguments: Any) -> Any:
        write = self._write(token)
        return write.run(getattr(write, step), *arguments).result()

    def commit(self, token: str, definition: Definition | None) -> None:
        try:
            self.step(token, "commit", definition)
        finally:
            self.abort(token)

    def hear(self, token: str, idle_seconds: float) -> None:
        if (write := self._writes.get(token)) is not None:
            write.hear(idle_seconds)

    def abort(self, token: str) -> None:
        if (write := self._writes.pop(token, None)) is not None:
            wait([write.end()])

    def _write(self, token: str) -> ShardWrite:
        try:
            return self._writes[token]
        except KeyError:
            raise ShardUnavailableError(
                f"shard {self._number} lost the write, as it restarted or stopped hearing from "
                "the writer"
            ) from None

    def close(self) -> None:
        """Waits for a write that is under way, as closing a local index does."""
        if self._opened is not None:
            with ThreadPoolExecutor(1) as thread:
                closing = thread.submit(self._opened.close)
                while not self._is_done(closing):
                    pass
                closing.result()
