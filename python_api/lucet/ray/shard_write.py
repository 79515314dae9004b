"""One shard's share of a write: a transaction that stays open over several calls."""

import contextlib
import dataclasses
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from lucet import documents, opening
from lucet.catalog import Catalog
from lucet.errors import ClosedError, DocumentError, LucetError
from lucet.index import Index
from lucet.ingest.adding import Adding
from lucet.ingest.tables import BadField
from lucet.lens import WHOLE_INDEX, Lens
from lucet.ray.crossing import unpack
from lucet.ray.definitions import Definition, Specs, declared
from lucet.ray.routing import Router
from lucet.ray.splitting import Part, id_taken
from lucet.reading import Reading, read
from lucet.view import View
from lucet.writing import Transaction

_SILENCE_SECONDS = 5


class ShardWrite:
    """A transaction belongs to a thread, so each step runs on this one's own."""

    _transaction: Transaction

    def __init__(self, index: Index, router: Router) -> None:
        self._index = index
        self._router = router
        self._thread = ThreadPoolExecutor(1, "lucet-write")
        self._block = contextlib.ExitStack()
        self._adding: Adding | None = None
        self._added = 0
        self._heard_at = time.monotonic()
        self._last_step = self.begun = self._thread.submit(self._begin)

    def run(self, step: Callable[..., Any], *arguments: Any) -> Future[Any]:
        self._heard_at = time.monotonic()
        self._last_step = self._thread.submit(step, *arguments)
        return self._last_step

    def hear(self, idle_seconds: float) -> None:
        """The writer is alive, and may be at work on other shards."""
        self._heard_at = now = time.monotonic()
        if hasattr(self, "_transaction"):
            self._transaction.active_at = max(self._transaction.active_at, now - idle_seconds)

    def is_forsaken(self) -> bool:
        return self._last_step.done() and time.monotonic() - self._heard_at > _SILENCE_SECONDS

    def end(self) -> Future[Any]:
        """Rolls back whatever is not committed."""
        reason = ClosedError("the write was given up")
        ending = self._thread.submit(self._block.__exit__, type(reason), reason, None)
        self._thread.shutdown(wait=False)
        return ending

    def _begin(self) -> Catalog:
        self._transaction = self._block.enter_context(self._index._store.transaction())
        return self._transaction.catalog

    def put(self, lens: bytes, fields: Specs, part: bytes | None, claims: bytes | None) -> None:
        transaction = self._transaction
        if self._adding is None:
            self._adding = Adding(transaction, unpack(lens))
        if fields:
            transaction.change(schema=declared(transaction.catalog.schema.copy(), fields))
        if claims is not None:
            self._check(unpack(claims))
        if part is not None:
            self._add(self._adding, unpack(part, DocumentError))

    def _add(self, adding: Adding, part: Part) -> None:
        blamed = []

        def locate(number: int) -> str:
            blamed.append(part.positions[number - self._added])
            return f"position {blamed[-1]}"

        try:
            adding.put(dataclasses.replace(part.chunk, locate=locate))
        except LucetError as error:
            vars(error)["positions"] = blamed  # Only the writer knows where they are in a file.
            raise
        self._added += len(part.positions)

    def _check(self, claims: dict[str, str]) -> None:
        """Raises if this shard has one of the ids under another key."""
        ids, router = list(claims), self._router

        def look_up(reading: Reading) -> Any:
            token = reading.call(("scan", documents.with_ids(ids, reading)), ids)
            try:
                column = ("group_key", router.field.column)
                return reading.call(("scan_page", token, len(ids), [column]), ids)
            finally:
                reading.store.release(token)

        found, [stored] = read(self._index._store, WHOLE_INDEX, None, look_up)
        for id, value in zip(found, stored, strict=True):
            if router.key(router.field.decode(value)) != claims[id]:
                raise id_taken(id, str(router.route_by))

    def update(self, lens: bytes, request: bytes) -> int:
        id, fields = unpack(request, DocumentError)
        view = self._view(lens)
        before = view.get(id)
        if before is None:
            return 0
        view.update(id, fields)
        if (name := self._router.route_by) is not None:
            with contextlib.suppress(BadField):
                if len(set(self._router.keys([before, view.get(id) or {}], name))) == 1:
                    return 1
            raise DocumentError(
                f'document "{id}": update cannot change its "{name}"; to move a document, '
                "delete it and add it again"
            )
        return 1

    def delete(self, lens: bytes, request: bytes) -> int:
        return self._view(lens).delete(**unpack(request))

    def _view(self, lens: bytes) -> View:
        found: Lens = unpack(lens)
        return View(self._index._store, found)

    def manage(self, request: bytes) -> None:
        method, arguments, named = unpack(request)
        getattr(self._index, method)(*arguments, **named)

    def reconcile(self, settings: bytes) -> None:
        given = unpack(settings)
        wanted = opening.new_catalog(**given)
        compared = (given["sort_by"] is not None, given["bm25"] is not None)
        opening.reconcile(self._index._store, wanted, *compared)

    def prepare(self) -> tuple[int, Definition | None]:
        """Raises whatever is wrong so far. Gives the count added, and the catalog if it changed."""
        transaction = self._transaction
        if self._adding is not None:
            self._adding.finish()
        changed = transaction.catalog is not transaction.committed
        return self._added, Definition.of(transaction.catalog) if changed else None

    def commit(self, definition: Definition | None) -> None:
        self.begun.result()
        if definition is not None and definition.revision > self._transaction.committed.revision:
            definition.adopt(self._transaction)
        self._block.close()
