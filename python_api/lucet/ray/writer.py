"""A write to a sharded index, from the side of the process that makes it.

It takes every shard's write lock, the first shard's first. So writes take turns as on one index,
and each sees all ids and the one catalog. No shard commits until all have taken their part.
"""

import contextlib
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from lucet.errors import LucetError, PartialWriteError, ShardUnavailableError
from lucet.lens import Lens
from lucet.ray import datasets
from lucet.ray.crossing import pack
from lucet.ray.definitions import Definition, next_revision
from lucet.ray.routing import Router
from lucet.ray.splitting import Piece, Splitter
from lucet.ray.transport import Actor, Failure, Reply, gather, outcomes

_HEARTBEAT_SECONDS = 0.5


def agreed(shards: Sequence[Actor]) -> Definition:
    """The newest definition, once every shard has committed it."""
    found: list[Definition] = gather(shard.send("definition") for shard in shards)
    newest = max(found, key=lambda each: each.revision)
    gather(
        shard.send("catch_up", newest, threads="queueing")
        for shard, own in zip(shards, found, strict=True)
        if own.revision != newest.revision
    )
    return newest


class Write:
    """A `with` block that commits as it ends, or rolls every shard back."""

    definition: Definition

    def __init__(self, shards: Sequence[Actor], router: Router) -> None:
        self._shards = shards
        self._router = router
        self._token = os.urandom(8).hex()
        self._counts: Counter[int] = Counter()
        self._touched: set[int] = set()
        self._over = threading.Event()
        self._idle_since: float | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, name="lucet-heartbeat", daemon=True).start()
        try:
            while not self._begin():
                # A crash came between two shards' commits. Readers must not wait for this write.
                gather(shard.send("abort", self._token) for shard in self._shards)
                self._token = os.urandom(8).hex()
                agreed(self._shards)
        except BaseException as error:
            self._give_up(error)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is not None:
                self._give_up(error)
                return
            try:
                definition = self._prepare()
            except BaseException as failure:
                self._give_up(failure)
                raise
            self._commit(definition)
        finally:
            self._over.set()

    def _begin(self) -> bool:
        first, *others = self._shards
        self.definition = first.send("begin", self._token, True, threads="queueing").get()
        revisions = gather(
            each.send("begin", self._token, False, threads="queueing") for each in others
        )
        return set(revisions) <= {self.definition.revision}

    def _beat(self) -> None:
        """A shard drops the write of a process that has gone silent, if another is waiting."""
        with contextlib.suppress(LucetError):
            while not self._over.wait(_HEARTBEAT_SECONDS):
                since = self._idle_since
                idle = 0 if since is None else time.monotonic() - since
                for shard in self._shards:
                    shard.send("hear", self._token, idle)

    def _give_up(self, error: BaseException) -> None:
        self._over.set()
        with contextlib.suppress(LucetError):
            replies = [shard.send("abort", self._token) for shard in self._shards]
            if isinstance(error, Exception) and not isinstance(error, ShardUnavailableError):
                outcomes(replies)
        if isinstance(error, ShardUnavailableError):
            error.args = (f"{error}. Nothing of this write was stored",)

    def _send(self, shard: int, step: str, *arguments: Any, attached: Iterable[Any] = ()) -> Reply:
        self._touched.add(shard)
        return self._shards[shard].send(
            "step", self._token, step, *arguments, attached=attached, once=True
        )

    def run(self, step: str, *arguments: Any, on: Iterable[int] | None = None) -> int:
        """Runs a step of `ShardWrite` on some shards or all, and sums the documents it changed."""
        numbers = list(range(len(self._shards)) if on is None else on)
        counts = [n or 0 for n in gather(self._send(each, step, *arguments) for each in numbers)]
        self._counts.update(dict(zip(numbers, counts, strict=True)))
        return sum(counts)

    def add(self, documents: object, lens: Lens) -> None:
        """The next chunk is read and split while the shards work on the last."""
        packed_lens = pack(lens)
        splitter = Splitter(self.definition.outline(), lens, self._router)
        sent: list[Reply] = []
        if datasets.is_dataset(documents):
            for piece in datasets.pieces(documents, self.definition, lens, self._router):
                _await(sent, None)
                sent = self._put(piece, packed_lens)
            _await(sent, None)
            return
        locate = None
        with contextlib.closing(splitter.chunks(documents)) as source:
            while True:
                asked, self._idle_since = splitter.next_rows, time.monotonic()
                chunk = next(source, None)
                self._idle_since = None
                if chunk is None:
                    break
                piece = splitter.split(chunk)
                _await(sent, locate)
                sent, locate = self._put(piece, packed_lens), chunk.locate
                if locate is not None and len(chunk.rows) < asked:
                    _await(sent, locate)  # It may be the last, and a file's lines close with it.
        _await(sent, None)

    def _put(self, piece: Piece, lens: bytes) -> list[Reply]:
        everyone = piece.fields or piece.claims is not None
        return [
            self._send(
                shard, "put", lens, piece.fields, attached=(piece.parts.get(shard), piece.claims)
            )
            for shard in (range(len(self._shards)) if everyone else piece.parts)
        ]

    @property
    def count(self) -> int:
        return self._counts.total()

    def _prepare(self) -> Definition | None:
        touched = sorted(self._touched)
        prepared = gather(self._send(shard, "prepare") for shard in touched)
        self._counts.update({n: added for n, (added, _) in zip(touched, prepared, strict=True)})
        changed = [definition for _, definition in prepared if definition is not None]
        if not changed:
            return None
        return Definition.joined(changed, next_revision(self.definition.revision))

    def _commit(self, definition: Definition | None) -> None:
        replies = [shard.send("commit", self._token, definition) for shard in self._shards]
        failures = {
            shard: outcome.error
            for shard, outcome in enumerate(outcomes(replies))
            if isinstance(outcome, Failure) and (definition is not None or shard in self._touched)
        }
        if failures:
            if definition is not None:
                with contextlib.suppress(LucetError):  # Or the next search or write does it.
                    agreed(self._shards)
            raise self._partial(failures)

    def _partial(self, failures: Mapping[int, Exception]) -> PartialWriteError:
        counts = {shard: self._counts[shard] for shard in range(len(self._shards))}
        stored = {shard: count for shard, count in counts.items() if shard not in failures}
        unknown = {shard: counts[shard] for shard in failures}
        error = PartialWriteError(
            f"the write is stored on shards {list(stored)} ({sum(stored.values()):,} documents), "
            f"and each of shards {list(unknown)} ({sum(unknown.values()):,} documents) has all of "
            f"its part or none; repeating it is safe. The cause: {failures[min(failures)]}"
        )
        error.stored, error.unknown = stored, unknown
        return error


def _await(replies: list[Reply], locate: Callable[[int], str] | None) -> None:
    """Raises the error of the earliest document, and says where in its file that is."""
    errors = [outcome.error for outcome in outcomes(replies) if isinstance(outcome, Failure)]
    if errors:
        error = min(errors, key=lambda each: getattr(each, "positions", []))
        for position in vars(error).pop("positions", []):
            if locate is not None:
                error.args = (str(error).replace(f"position {position}", locate(position), 1),)
        raise error
