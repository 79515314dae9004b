"""How requests, documents and results cross between the caller and an actor."""

import copyreg
import io
import pickle
import threading
from collections.abc import Callable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from ray import cloudpickle

from lucet.errors import LucetError, QueryError
from lucet.results import Hit, Results
from lucet.search.order import PLAIN_ORDER
from lucet.values import PLAIN
from lucet_bridge import lending

_CALLBACK_KEYS = ("rerank", "by")

asking = threading.local()
"""In an actor, `asking.caller(question)` gets the answer to the thread's request's callback."""


class Question(NamedTuple):
    callback: int
    arguments: tuple[Any, ...]


class _Callback:
    """Stands for a function that stays with the caller, along with its model and its state."""

    def __init__(self, number: int) -> None:
        self._number = number

    def __call__(self, *arguments: Any) -> Any:
        return asking.caller(Question(self._number, arguments))


def pack(value: object, error: type[LucetError] = QueryError) -> bytes:
    """For what a user gave. Classes that only the caller's script defines go along."""
    try:
        return bytes(cloudpickle.dumps(value))  # type: ignore[no-untyped-call]
    except Exception as failure:  # An object's own __reduce__ may raise anything.
        raise error(f"a value cannot be sent to the shards: {failure}") from None


def unpack(data: bytes, error: type[LucetError] = QueryError) -> Any:
    try:
        return pickle.loads(data)
    except Exception as failure:
        raise error(f"the shards cannot read a value that was sent: {failure}") from None


def pack_request(request: object, callbacks: list[Callable[..., Any]]) -> bytes:
    """Moves the request's functions to `callbacks`."""
    try:
        return pack(_portable(request, callbacks))
    except RecursionError:
        raise QueryError("the request is nested too deeply") from None


def _portable(value: Any, callbacks: list[Callable[..., Any]]) -> Any:
    if type(value) in PLAIN:
        return value
    if isinstance(value, list | tuple):
        if PLAIN.issuperset(map(type, value)):
            return value
        items = [_portable(item, callbacks) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, Mapping):
        entries = dict(value)
        for key, item in entries.items():
            if key in _CALLBACK_KEYS and callable(item):
                entries[key] = _Callback(len(callbacks))
                callbacks.append(item)
            elif type(item) not in PLAIN:
                entries[key] = _portable(item, callbacks)
        return entries
    if isinstance(value, Iterator | KeysView | ValuesView):
        return _portable(list(value), callbacks)
    if lending.is_query(value):
        raise QueryError("a Lucene query object is not supported on a sharded index")
    return value


def pack_answer(answer: object) -> bytes:
    return pickled(answer, _REDUCERS)


def pickled(value: object, reducers: Mapping[type, Callable[[Any], Any]]) -> bytes:
    data = io.BytesIO()
    pickler = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = reducers
    pickler.dump(value)
    return data.getvalue()


class _Delivered(Results):
    """Results whose hits an actor has built, since only it has the request as compiled."""

    __slots__ = ("_ids", "_scores", "_total")

    def __init__(
        self,
        ids: list[str],
        scores: bytes,
        total: int | None,
        hits: list[Hit],
        ranked: bool,
        aggregations: dict[str, Any],
    ) -> None:
        self._ids, self._scores, self._total, self._hits = ids, scores, total, hits
        self.ranked, self.aggregations = ranked, aggregations

    @property
    def ids(self) -> list[str]:
        return list(self._ids)

    @property
    def scores(self) -> NDArray[np.float32]:
        return np.frombuffer(self._scores, np.float32).copy()

    @property
    def total(self) -> int | None:
        return self._total

    def __len__(self) -> int:
        return len(self._ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return _delivered(self)


def _delivered(found: Results) -> tuple[Any, ...]:
    scores = found.scores.tobytes()
    return _Delivered, (found.ids, scores, found.total, found[:], found.ranked, found.aggregations)


def _reduced(found: Results) -> Any:
    """Plain hits cross as Java gave them, for the caller to decode if it ever reads them."""
    listing = found._listing
    if listing.order is PLAIN_ORDER and not listing.details:
        return found.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
    return _delivered(found)


_REDUCERS = {**copyreg.dispatch_table, Results: _reduced}
