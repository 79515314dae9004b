"""`View` and `Snapshot` for the caller of a sharded index, whose actors do the work."""

import contextlib
import itertools
import pickle
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, Unpack

from lucet import inverted, view
from lucet.catalog import Catalog
from lucet.errors import (
    ClosedError,
    DocumentError,
    DocumentNotFoundError,
    QueryError,
    StorageError,
)
from lucet.fields.strings import as_id
from lucet.lens import Lens
from lucet.queries.scope import reporting
from lucet.ray.cluster import Cluster
from lucet.ray.crossing import pack, pack_request
from lucet.ray.host import Paused
from lucet.ray.transport import Actor
from lucet.ray.writer import Write
from lucet.results import Results
from lucet.search.request import SearchBody
from lucet.validation import show
from lucet.view import Id

_DELETED_AT_ONCE = 10_000


class _Kept:
    """A snapshot, scan or paused request in an actor, which lets go of it when this does."""

    def __init__(self, cluster: Cluster, actor: Actor, token: str) -> None:
        self._cluster = cluster
        self.actor = actor
        self.token = token
        self.open = weakref.finalize(self, cluster.unreleased.append, (actor, token))

    def close(self) -> None:
        self.open()
        self._cluster.release()

    def __reduce__(self) -> NoReturn:
        raise StorageError("a snapshot cannot be pickled; pickle the index or a view")


class View(view.View):
    """A `lucet.View` of a sharded index. It has no store, so it overrides every method."""

    def __init__(
        self, cluster: Cluster, lens: Lens, shards: Sequence[int], snapshot: _Kept | None = None
    ) -> None:
        self._cluster = cluster
        self._lens = lens
        self._packed_lens = pack(lens)
        self._shards = shards
        """Those that it needed when it was made. The actor that is asked checks that again."""
        self._snapshot = snapshot

    def _ask(self, method: str, *arguments: Any, **named: Any) -> Any:
        return self._ask_host(method, arguments, named)[1]

    def _ask_host(
        self, method: str, arguments: tuple[Any, ...], named: dict[str, Any]
    ) -> tuple[Actor, Any]:
        callbacks: list[Callable[..., Any]] = []
        request = pack_request((method, arguments, named), callbacks)
        actors, snapshot = self._cluster.actors, self._snapshot
        if snapshot is not None and not snapshot.open.alive:
            raise ClosedError("the snapshot is closed")
        if snapshot is None:
            # Any shard's actor can merge. Each thread keeps to one, which spreads that work.
            host, token = actors[self._shards[threading.get_native_id() % len(self._shards)]], None
        else:
            host, token = snapshot.actor, snapshot.token
        read = (self._packed_lens, token, request, bool(callbacks))
        answer = host.send("host", "read", *read, threads="reading").get()
        if isinstance(answer, Paused):
            answer = self._converse(host, answer, callbacks)
        return host, pickle.loads(answer)

    def _converse(self, host: Actor, answer: Any, callbacks: list[Callable[..., Any]]) -> Any:
        with contextlib.closing(_Kept(self._cluster, host, answer.token)):
            while isinstance(answer, Paused):
                number, arguments = answer.question
                given = pack_request(callbacks[number](*arguments), [])
                answer = host.send(
                    "host", "resume", answer.token, given, threads="reading", once=True
                ).get()
        return answer

    def search(
        self,
        text: str | None = None,
        *,
        fields: Sequence[str] | None = None,
        vector: Any = None,
        k: int | None = None,
        where: Mapping[str, Any] | None = None,
        filter: Any = None,
        **body: Unpack[SearchBody],
    ) -> Results:
        short = {"fields": fields, "vector": vector, "k": k, "where": where, "filter": filter}
        found: Results = self._ask_host("search", (text,), {**short, **body})[1]
        return found

    def search_many(self, requests: Iterable[str | Mapping[str, Any]]) -> list[Results]:
        return list(self._ask("search_many", requests))

    def count(self, text: str | None = None, **matching: Any) -> int:
        return int(self._ask_host("count", (text,), matching)[1])

    def get(self, id: Id) -> dict[str, Any] | None:
        if self._cluster.router.route_by is None and self._snapshot is None:
            shard = self._cluster.actors[self._shard_of_id(id)]
            found = pickle.loads(shard.send("get", self._packed_lens, as_id(id)).get())
        else:
            found = self._ask("get", id)
        return None if found is None else dict(found)

    def _shard_of_id(self, id: Id) -> int:
        with reporting("id"):
            return self._cluster.router.shard(as_id(id))

    def scan(
        self, text: str | None = None, *, source: Any = None, **matching: Any
    ) -> Iterator[dict[str, Any]]:
        return self._scan("scan", text, {"source": source, **matching})

    def _scan(self, method: str, argument: object, named: dict[str, Any]) -> Iterator[Any]:
        host, (token, page, more) = self._ask_host(method, (argument,), named)
        return self._scanned(_Kept(self._cluster, host, token), page, more)

    def _scanned(self, scan: _Kept, page: list[bytes], more: bool) -> Iterator[Any]:
        while more:
            self._cluster.require_open()
            following = scan.actor.send("host", "page", scan.token, threads="reading", once=True)
            yield from map(pickle.loads, page)
            page, more = following.get()
        scan.open.detach()
        yield from map(pickle.loads, page)

    def suggest(self, text: str, field: str | None = None, size: int = 5) -> list[str]:
        return list(self._ask("suggest", text, field, size))

    def complete(self, prefix: str, field: str | None = None, size: int = 10) -> list[str]:
        return list(self._ask("complete", prefix, field, size))

    def analyze(
        self,
        text: str,
        field: str | None = None,
        analyzer: str | Mapping[str, Any] | None = None,
        *,
        details: bool = False,
    ) -> list[Any]:
        return list(self._ask("analyze", text, field, analyzer, details=details))

    def terms(
        self, field: str, *, prefix: str | bytes = "", limit: int | None = None
    ) -> inverted.Table:
        return inverted.Table(self._ask("terms", field, prefix=prefix, limit=limit))

    def postings(
        self, field: str, terms: str | bytes | Iterable[str | bytes], *, positions: bool = False
    ) -> inverted.Table:
        wanted = inverted.each(terms)
        return inverted.Table(self._ask("postings", field, wanted, positions=positions))

    def term_vectors(self, field: str, ids: Id | Iterable[Id]) -> inverted.Table:
        return inverted.Table(self._ask("term_vectors", field, inverted.each(ids)))

    def lucene_searcher(self) -> NoReturn:
        raise QueryError(
            "lucene_searcher is not supported on a sharded index, whose JVMs are its actors'"
        )

    def add(self, docs: object) -> int:
        """Inserts or replaces documents by id, which each must have. Takes a Ray Dataset too."""
        with self._write() as write:
            write.add(docs, self._lens)
        return write.count

    def update(self, id: Id, fields: Mapping[str, Any]) -> None:
        request = pack((id, fields), DocumentError)
        by_id = [self._shard_of_id(id)] if self._cluster.router.route_by is None else None
        with self._write() as write:
            if not write.run("update", self._packed_lens, request, on=by_id):
                raise DocumentNotFoundError(f'no document has the id "{id}"')

    def delete(
        self,
        ids: Id | Iterable[Id] | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        filter: Any = None,
    ) -> int:
        with self._write() as write:
            if filter is None or ids is not None or where is not None:
                chosen = None if ids is None else inverted.each(ids)
                self._delete(write, {"ids": chosen, "where": where, "filter": filter})
            else:  # What a query such as knn matches on one shard depends on the others.
                self.refresh()
                selected = self._scan("selected", filter, {})
                while page := list(itertools.islice(selected, _DELETED_AT_ONCE)):
                    self._delete(write, {"ids": page})
        return write.count

    def _delete(self, write: Write, selector: dict[str, Any]) -> None:
        write.run("delete", self._packed_lens, pack_request(selector, []))

    def transaction(self) -> NoReturn:
        raise DocumentError(
            "transaction() is not supported on a sharded index, as each shard commits by itself; "
            "give the documents to one add"
        )

    def _write(self) -> Write:
        if self._snapshot is not None:
            raise DocumentError("a snapshot is fixed in time; write through its index or view")
        return self._cluster.write()

    def view(
        self,
        name: str | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        filter: Any = None,
        max_visible_docs: int | None = None,
    ) -> View:
        lens = self._narrowed(name, where, filter, max_visible_docs)
        router = self._cluster.router
        given = lens.parts[-1]
        values = {} if isinstance(given, str) else given.get("where", {})
        guess = router.guess(values)
        shards = self._shards if guess is None else [guess]
        narrower = View(self._cluster, lens, shards, self._snapshot)
        if guess is None or len(values) > 1 or name is not None or filter is not None:
            narrower._shards = narrower._ask("shards") or shards[:1]
        else:  # A tenant's name alone leaves nothing for an actor to check.
            self._cluster.require_open()
        return narrower

    def snapshot(self) -> Snapshot:
        host, token = self._ask_host("snapshot", (), {})
        return Snapshot(self._cluster, self._lens, self._shards, _Kept(self._cluster, host, token))

    def refresh(self) -> None:
        self._cluster.on_shards("local", "refresh")

    def _catalog(self) -> Catalog:
        catalog: Catalog = self._ask("definition").outline()
        return catalog

    def __repr__(self) -> str:
        parts = "".join(f" {show(part)}" for part in self._lens.parts)
        return f"<lucet.ray.{type(self).__name__} {self._cluster.folder}{parts}>"


class Snapshot(View, view.Snapshot):
    """A view that is fixed in time, and read-only."""

    def close(self) -> None:
        if self._snapshot is not None:
            self._snapshot.close()
