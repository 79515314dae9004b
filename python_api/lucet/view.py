"""Everything that an index and its views have in common."""

import contextlib
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, Unpack

from lucet import documents, inverted
from lucet.analysis import tokens
from lucet.catalog import Catalog
from lucet.errors import DocumentError, DocumentNotFoundError, QueryError
from lucet.ingest.adding import Adding
from lucet.lens import Condition, Lens, condition
from lucet.reading import Held, Reading, read
from lucet.results import Results
from lucet.search.request import SearchBody, search_many, search_one
from lucet.store import Store, Transaction
from lucet.suggest import complete, suggest
from lucet.validation import Count, mapping, parse, show
from lucet.writing import Writing
from lucet_bridge import lending

Id = str | int


class View:
    """The documents that a filter admits, ranked as if the index held nothing else.

    Threads may share a view. It needs no closing, and lasts as long as its index is open.
    """

    def __init__(self, store: Store, lens: Lens, held: Held | None = None) -> None:
        self._store = store
        self._lens = lens
        self._held = held

    def _read[*Arguments, T](
        self, action: Callable[[Reading, *Arguments], T], *arguments: *Arguments
    ) -> T:
        return read(self._store, self._lens, self._held, action, *arguments)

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
        """Searches by words, by vector, by both, or by any of Elasticsearch's search body.

        `text` is plain words, never syntax. `vector` finds the nearest `k` (default 100).
        `where` and `filter` restrict the hits and leave their scores alone.
        """
        request: dict[str, Any] = body  # type: ignore[assignment]
        if text is not None:
            request["text"] = text
        if not (fields is None and vector is None and k is None and where is filter is None):
            request.update(fields=fields, vector=vector, k=k, where=where, filter=filter)
        return read(self._store, self._lens, self._held, search_one, request)

    def search_many(self, requests: Iterable[str | Mapping[str, Any]]) -> list[Results]:
        """Runs searches on one snapshot and all cores. Each is a text, or `search`'s arguments."""
        if isinstance(requests, str | Mapping) or not isinstance(requests, Iterable):
            raise QueryError(f"search_many: expected a list of requests, got {show(requests)}")
        bodies = [
            {"text": each} if isinstance(each, str) else mapping(each, f"requests[{i}]")
            for i, each in enumerate(requests)
        ]
        return self._read(search_many, bodies)

    def count(self, text: str | None = None, **matching: Any) -> int:
        """The exact number of matches. Takes what `search` does to say what matches."""
        if text is not None:
            matching["text"] = text
        return read(self._store, self._lens, self._held, documents.count, matching)

    def __len__(self) -> int:
        return self.count()

    def __bool__(self) -> bool:
        """An empty view is still a view: `view or index` must not widen to the index."""
        return True

    def get(self, id: Id) -> dict[str, Any] | None:
        """The whole document, as it was given."""
        return self._read(lambda reading: documents.get(id, reading))

    def scan(
        self, text: str | None = None, *, source: Any = None, **matching: Any
    ) -> Iterator[dict[str, Any]]:
        """Streams every match, whole and in no set order, from the index as it is now."""
        body = {"text": text, **matching}
        return self._read(lambda r: documents.scan(documents.matching(body, r, "scan"), source, r))

    def suggest(self, text: str, field: str | None = None, size: int = 5) -> list[str]:
        """Corrected spellings of the whole text, best first; none if nothing needs correcting."""
        return self._read(lambda reading: suggest(text, field, size, reading))

    def complete(self, prefix: str, field: str | None = None, size: int = 10) -> list[str]:
        """`prefix` with its last word completed, or whole keywords; the most frequent first."""
        return self._read(lambda reading: complete(prefix, field, size, reading))

    def analyze(
        self,
        text: str,
        field: str | None = None,
        analyzer: str | Mapping[str, Any] | None = None,
        *,
        details: bool = False,
    ) -> list[Any]:
        """The terms that `field` would index for `text`, or that `analyzer` makes of it.

        With `details`, each is a dict with its position and the offsets that slice `text`.
        """
        return self._read(lambda reading: tokens.analyze(text, field, analyzer, details, reading))

    def terms(
        self, field: str, *, prefix: str | bytes = "", limit: int | None = None
    ) -> inverted.Table:
        """A field's indexed terms in byte order: `term`, `doc_freq` and `total_term_freq`."""
        return self._read(lambda reading: inverted.terms(field, prefix, limit, reading))

    def postings(
        self, field: str, terms: str | bytes | Iterable[str | bytes], *, positions: bool = False
    ) -> inverted.Table:
        """The documents of indexed terms, in id order: `term`, `id`, `freq` and `positions`."""
        wanted = inverted.each(terms)
        return self._read(lambda reading: inverted.postings(field, wanted, positions, reading))

    def term_vectors(self, field: str, ids: Id | Iterable[Id]) -> inverted.Table:
        """The terms of a text field in the given documents: `id`, `term` and `freq`."""
        wanted = inverted.each(ids)
        return self._read(lambda reading: inverted.term_vectors(field, wanted, reading))

    @contextlib.contextmanager
    def lucene_searcher(self) -> Iterator[Any]:
        """Lends a Lucene `IndexSearcher` of this view as it is now, until the block ends."""
        with contextlib.closing(self._read(Reading.detach)) as reading:
            yield lending.take(reading.call(("lend",)))

    def add(self, docs: object) -> int:
        """Inserts or replaces documents by id, all or none, and returns how many were given."""
        with self._writing() as transaction:
            return Adding(transaction, self._lens).add(docs)

    def update(self, id: Id, fields: Mapping[str, Any]) -> None:
        """Changes the given fields and keeps the others. Objects are merged key by key."""
        with self._writing() as transaction:
            changes = mapping(fields, "update", DocumentError)
            document = self.get(id)
            if document is None:
                raise DocumentNotFoundError(f'no document has the id "{id}"')
            id_field = transaction.catalog.schema.id_field
            if id_field in changes and str(changes[id_field]) != str(document[id_field]):
                raise DocumentError(f'document "{id}": update cannot change its "{id_field}"')
            Adding(transaction, self._lens).add([documents.merged(document, changes)])

    def delete(
        self,
        ids: Id | Iterable[Id] | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        filter: Any = None,
    ) -> int:
        """Deletes by exactly one selector, and returns how many documents there were."""
        with self._writing():
            return self._read(lambda reading: documents.delete(ids, where, filter, reading))

    def transaction(self) -> contextlib.AbstractContextManager[Self]:
        """Commits the block's writes together, or none of them.

        Its own thread sees them at once, and others only when it ends. A write that fails rolls
        the whole transaction back, even if the error is caught.
        """
        # Not a generator, which Ctrl-C could leave suspended with the write lock.
        self._writing()  # Refuses a snapshot.
        return Writing(self._store, lambda _: self)

    def _writing(self) -> contextlib.AbstractContextManager[Transaction]:
        if self._held is not None:
            raise DocumentError("a snapshot is fixed in time; write through its index or view")
        return self._store.transaction()

    def view(
        self,
        name: str | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        filter: Any = None,
        max_visible_docs: int | None = None,
    ) -> View:
        """Narrows to an alias, a `where` or a `filter`; given several, to all of them.

        Past `max_visible_docs`, hits get one constant score and `Results.ranked` is False.
        """
        view = View(self._store, self._narrowed(name, where, filter, max_visible_docs), self._held)
        view._read(lambda reading: None)
        return view

    def _narrowed(
        self, name: object, where: object, filter: object, max_visible_docs: int | None
    ) -> Lens:
        parts: list[str | Condition] = [] if name is None else [parse(str, name, "view.name")]
        if given := condition(where, filter):
            parts.append(given)
        if not parts:
            raise QueryError("view: give an alias's name, where or filter")
        if max_visible_docs is not None:
            max_visible_docs = parse(Count, max_visible_docs, "max_visible_docs")
        return self._lens.narrowed(parts, max_visible_docs)

    def snapshot(self) -> Snapshot:
        """This view as it is now, unchanged by later writes. Close it to free its files."""
        return Snapshot(self._store, self._lens, self._read(Reading.hold))

    def refresh(self) -> None:
        """Shows other processes' commits now, rather than within a second."""
        self._store.refresh()

    def _catalog(self) -> Catalog:
        if self._held is not None:
            return self._held.catalog
        transaction = self._store.own_transaction()
        return self._store.reload() if transaction is None else transaction.catalog

    @property
    def schema(self) -> dict[str, Any]:
        """The fields, inferred ones included, in the form that `create` takes."""
        return self._catalog().schema.to_dict()

    def __repr__(self) -> str:
        place = self._store.path or "memory"
        parts = "".join(f" {show(part)}" for part in self._lens.parts)
        return f"<lucet.{type(self).__name__} {place}{parts}>"


class Snapshot(View):
    """A view that is fixed in time, and read-only."""

    def __init__(self, store: Store, lens: Lens, held: Held) -> None:
        super().__init__(store, lens, held)
        # Tied to `held`, which views of this snapshot share.
        self._release = weakref.finalize(held, store.release, held.token)

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
