"""Several shards, read as one `Store`."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from lucet.catalog import Catalog
from lucet.errors import ClosedError, DocumentError, LucetError, QueryError, StorageError
from lucet.plan import Plan
from lucet.sharding.lockstep import Shard, answers, converse, outcomes, tell
from lucet.store import Store
from lucet_bridge.lending import Handle

PATIENCE = 300.0
"""The seconds that a shard waits for the slowest of the others, in each round of a read."""

_AGREEMENT_SECONDS = 10.0

Tokens = dict[int, int]
"""A held snapshot or scan: each shard's own token, by the shard's number."""

# The reads that need nothing from other shards, and give columns to be joined.
_OF_OWN_DOCUMENTS = frozenset({"get", "scan_page", "term_vectors"})


class ShardedStore(Store):
    """What a `View` needs in order to read. An id is on one shard at most. Threads may share it.

    It has no engine, and keeps nothing of a read between calls. The first shard merges, so it
    should be the nearest.
    """

    def __init__(
        self,
        shards: Sequence[Shard],
        path: Path | None = None,
        *,
        numbers: Iterable[int] | None = None,
        patience: float = PATIENCE,
    ) -> None:
        """It asks the shards with these `numbers`, in that order, or else all of them.

        A snapshot can be read through any store over the same shards that asks only some of them.
        """
        self.path = path
        self._numbers = list(range(len(shards)) if numbers is None else numbers)
        self._shards = [shards[number] for number in self._numbers]
        self._patience = patience
        self._closed = False
        self.catalog = Catalog.decode(self.agreed_user_data())

    def __reduce__(self) -> NoReturn:
        raise StorageError("a view of these shards cannot be pickled")

    def call(self, request: Plan, *bad_input: type[LucetError]) -> Any:
        if self._closed:
            raise ClosedError("the index is closed")
        if request[0] == "read":
            return self._read(*request[1:])
        if request[0] == "variables":
            return self._shards[0].start(request)()
        return answers(outcomes(self._shards, [request] * len(self._shards)))

    def _read(
        self, source: int | Tokens, revision: str, view: Plan | None, ids: object, operation: Plan
    ) -> Any:
        kind = operation[0]
        _refuse_java_objects(kind, (view, operation))
        reads = [
            (
                "read",
                source if isinstance(source, int) else source[number],
                revision,
                view,
                ids,
                self._own_page(operation, number) if kind == "scan_page" else operation,
            )
            for number in self._numbers
        ]
        if kind == "analyze":
            return self._shards[0].start(reads[0])()
        if len(reads) == 1 or kind == "hold" or kind in _OF_OWN_DOCUMENTS:
            results = outcomes(self._shards, reads)
        else:
            results = converse(self._shards, reads, self._patience)
        if kind in ("hold", "scan"):
            return self._tokens(results)
        return _JOINS.get(kind, _first)(answers(results))

    def _own_page(self, operation: Plan, number: int) -> Plan:
        kind, tokens, size, columns = operation
        return (kind, tokens[number], -(-size // len(self._shards)), columns)

    def _tokens(self, results: list[Any]) -> Tokens:
        given = zip(self._numbers, results, strict=True)
        tokens = {number: token for number, token in given if isinstance(token, int)}
        if len(tokens) < len(results):
            self.release(tokens)
            answers(results)
        return tokens

    def release(self, token: Any) -> None:
        for number, shard in zip(self._numbers, self._shards, strict=True):
            if number in token:
                tell(shard, ("release", token[number]))

    def reload(self) -> Catalog:
        user_data = self.agreed_user_data()
        if user_data["lucet.revision"] != self.catalog.revision:
            self.catalog = Catalog.decode(user_data)
        return self.catalog

    def agreed_user_data(self) -> dict[str, str]:
        """The catalog that every shard has. Waits out a change that has reached only some."""
        give_up = time.monotonic() + _AGREEMENT_SECONDS
        while True:
            found = self.call(("catalog",))
            if len({each["lucet.revision"] for each in found}) == 1:
                return dict(found[0])
            if time.monotonic() > give_up:
                raise StorageError("the shards have different schemas or aliases")
            time.sleep(0.01)

    def own_transaction(self) -> None:
        return None

    def transaction(self) -> NoReturn:
        raise DocumentError("transaction: not supported across shards")

    def close(self) -> None:
        """Leaves the shards open."""
        self._closed = True


def _refuse_java_objects(kind: str, plans: Plan) -> None:
    if kind == "lend":
        raise QueryError("lucene_searcher: not supported on a sharded index")
    pending: list[Any] = [plans]
    while pending:
        for item in pending.pop():
            if type(item) is tuple or type(item) is list:
                pending.append(item)
            elif type(item) is Handle:
                raise QueryError("a Lucene Query object is not supported on a sharded index")


def _first(parts: list[Any]) -> Any:
    return parts[0]


def _chained(lists: Iterable[list[Any]]) -> list[Any]:
    return [item for each in lists for item in each]


def _columns(parts: list[Any]) -> Any:
    return list(map(_chained, zip(*parts, strict=True)))


def _documents(parts: list[Any]) -> Any:
    ids, columns = zip(*parts, strict=True)
    return _chained(ids), _columns(list(columns))


_JOINS: dict[str, Callable[[list[Any]], Any]] = {
    "count": sum,
    "get": _documents,
    "scan_page": _documents,
    "term_vectors": _columns,
}
