"""The reads of `View`, as any shard's actor serves them, asking only the shards that they need."""

import contextlib
import functools
import os
import pickle
import queue
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from lucet import documents
from lucet.catalog import Catalog
from lucet.errors import ClosedError, ShardUnavailableError
from lucet.fields.strings import as_id
from lucet.lens import Lens
from lucet.plan import Plan
from lucet.ray import crossing
from lucet.ray.crossing import Question, pack_answer, unpack
from lucet.ray.definitions import Definition
from lucet.ray.routing import Router
from lucet.ray.transport import Failure, value_of
from lucet.reading import Reading
from lucet.store import Store
from lucet.view import View

_KEPT_LENSES = 4096
_FIRST_PAGE_BYTES = 2**16
_PAGE_BYTES = 2**21


@dataclass
class Paused:
    """A request that waits for the caller's callback."""

    token: str
    question: Question


class _Rerouted(Exception):
    """A view has documents on other shards than those that were to be asked."""

    def __init__(self, shards: frozenset[int]) -> None:
        self.shards = shards


class _RoutedLens(Lens):
    """Checks the shards against the very catalog that a read plans with, as aliases change."""

    def __init__(self, lens: Lens, router: Router, shards: frozenset[int]) -> None:
        super().__init__(lens.parts, lens.max_visible_docs)
        self._router = router
        self.shards = shards
        self._checked: Plan | None = ()

    def resolve(self, catalog: Catalog) -> Plan | None:
        view = super().resolve(catalog)
        if view is not self._checked:
            needed = self._router.shards_of(view and view[0])
            if not needed <= self.shards:
                raise _Rerouted(frozenset(needed))
            self._checked = view
        return view


class Host:
    def __init__(
        self, router: Router, number: int, store_of: Callable[[frozenset[int]], Store]
    ) -> None:
        """`number` is the actor's own shard, and `store_of` reads some shards as one."""
        self._router = router
        self._own = frozenset({number})
        self._store_of = store_of
        self._lenses: dict[bytes, _RoutedLens] = {}
        self._kept: dict[str, Any] = {}
        """Snapshots, scans and paused requests. No token of one process fits another."""

    def read(self, lens: bytes, snapshot: str | None, request: bytes, has_callbacks: bool) -> Any:
        if not has_callbacks:
            return self._routed(lens, snapshot, request)
        conversation = _Conversation(lambda: self._routed(lens, snapshot, request))
        return self.resume(self._keep(conversation), None)

    def _routed(self, packed: bytes, snapshot: str | None, request: bytes) -> bytes:
        if snapshot is not None:
            held = self._find(snapshot)
            return self._run(View(held._store, unpack(packed), held._held), request)
        lens = self._lenses.get(packed) or self._route(packed, self._own)
        tried: frozenset[int] = frozenset()
        while True:
            try:
                return self._run(View(self._store_of(lens.shards), lens), request)
            except _Rerouted as rerouted:
                tried |= rerouted.shards  # It only grows, so this ends while aliases change too.
                lens = self._route(packed, tried)

    def _route(self, packed: bytes, shards: frozenset[int]) -> _RoutedLens:
        if len(self._lenses) >= _KEPT_LENSES:
            self._lenses.clear()
        lens = self._lenses[packed] = _RoutedLens(unpack(packed), self._router, shards)
        return lens

    def _run(self, view: View, request: bytes) -> bytes:
        method, arguments, named = unpack(request)
        if method == "shards":
            resolved = view._read(lambda reading: view._lens.resolve(reading.catalog))
            answer: Any = sorted(self._router.shards_of(resolved and resolved[0]))
        elif method == "definition":
            view._read(lambda reading: None)
            answer = Definition.of(view._catalog())
        elif method == "selected":
            answer = self._first_page(view._read(functools.partial(_selected, *arguments)))
        elif method == "scan":
            answer = self._first_page(view.scan(*arguments, **named))
        elif method == "snapshot":
            answer = self._keep(view.snapshot())
        else:
            answer = getattr(view, method)(*arguments, **named)
        return pack_answer(answer)

    def resume(self, token: str, answer: bytes | None) -> Any:
        outcome = self._find(token).advance(answer)
        if isinstance(outcome, Question):
            return Paused(token, outcome)
        self.release([token])
        return value_of(outcome)

    def _first_page(self, scan: Iterator[Any]) -> tuple[str, list[bytes], bool]:
        token = self._keep(scan)
        return token, *self.page(token, _FIRST_PAGE_BYTES)

    def page(self, token: str, room: int = _PAGE_BYTES) -> tuple[list[bytes], bool]:
        """A scan's next documents, and whether there may be more."""
        page = []
        try:
            for document in self._find(token):
                page.append(pickle.dumps(document))
                room -= len(page[-1])
                if room <= 0:
                    return page, True
            return page, False
        finally:
            if room > 0:
                self.release([token])

    def _keep(self, closeable: Any) -> str:
        token = os.urandom(8).hex()
        self._kept[token] = closeable
        return token

    def _find(self, token: str) -> Any:
        try:
            return self._kept[token]
        except KeyError:
            raise ShardUnavailableError(
                "an actor has restarted, and lost the snapshot that this call needs"
            ) from None

    def release(self, tokens: list[str]) -> None:
        for token in tokens:
            with contextlib.suppress(KeyError):
                self._kept.pop(token).close()


def _selected(filter: object, reading: Reading) -> Iterator[str]:
    """The ids that `delete(filter=...)` means."""
    query, _ = documents.selected(None, None, filter, reading)
    id_field = reading.catalog.schema.id_field
    return (as_id(each[id_field]) for each in documents.scan(query, id_field, reading))


class _Conversation:
    """A request on a thread of its own, which stops whenever it has a question for the caller."""

    def __init__(self, request: Callable[[], bytes]) -> None:
        self._answers: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._outcomes: queue.SimpleQueue[Question | Failure | bytes] = queue.SimpleQueue()
        threading.Thread(target=self._run, args=[request], daemon=True).start()

    def _run(self, request: Callable[[], bytes]) -> None:
        crossing.asking.caller = self._ask
        try:
            self._outcomes.put(request())
        except Exception as error:
            self._outcomes.put(Failure(error))

    def _ask(self, question: Question) -> Any:
        self._outcomes.put(question)
        answer = self._answers.get()
        if answer is None:
            raise ClosedError("the caller gave the request up")
        return unpack(answer)

    def advance(self, answer: bytes | None) -> Question | Failure | bytes:
        if answer is not None:
            self._answers.put(answer)
        return self._outcomes.get()

    def close(self) -> None:
        self._answers.put(None)
