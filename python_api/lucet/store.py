"""One open index, as its views share it: the engine, the newest catalog and the transaction."""

import contextlib
import sys
import threading
import weakref
from pathlib import Path
from typing import Any

from lucet.catalog import Catalog
from lucet.errors import ClosedError, LucetError, StorageError
from lucet.plan import Plan
from lucet.writing import Transaction, Turn, Turns, Writing
from lucet_bridge import jvm
from lucet_bridge.engine import Engine

__all__ = ["Store", "Transaction"]

_FOREVER_NANOS = 2**62
_LAST_MERGE_NANOS = 400 * 10**6


class Store:
    catalog: Catalog
    """The newest that we know of. Java refuses a plan made for an older one."""

    def __init__(self, path: Path | None, lock_timeout: float) -> None:
        self.path = path
        self.lock_timeout = lock_timeout
        self.turns = Turns()
        self._closed = False
        self._engine = Engine()
        self._engine.call(("attach", None if path is None else str(path)), StorageError)
        self._finalizer = weakref.finalize(self, _abandon, weakref.ref(self), self._engine)

    def __reduce__(self) -> tuple[Any, ...]:
        from lucet.pickling import borrow

        if self.path is None:
            raise StorageError(
                "an index in memory cannot be pickled, nor can its views; create it in a folder, "
                "or copy it to one with backup()"
            )
        return borrow, (self.path, self.lock_timeout)

    @property
    def lock_nanos(self) -> int:
        return int(min(self.lock_timeout * 1e9, _FOREVER_NANOS))

    def call(self, request: Plan, *bad_input: type[LucetError]) -> Any:
        if self._closed:
            raise ClosedError("the index is closed")
        return self._engine.call(request, *bad_input)

    def create(self, catalog: Catalog) -> bool:
        """False if another process created the index first."""
        user_data = catalog.encode()
        self.call(("layout", catalog.layout()))
        return bool(self.call(("create", user_data, self.lock_nanos)))

    def open(self) -> None:
        self.call(("open",))
        self._adopt(Catalog.decode(self.call(("catalog",))))

    def refresh(self) -> None:
        self.call(("refresh",))

    def reload(self) -> Catalog:
        return self.catalog_of(self.call(("catalog",)))

    def catalog_of(self, user_data: dict[str, str]) -> Catalog:
        """The catalog in the newest commit's user data, which becomes ours."""
        catalog = self.catalog
        if user_data.get("lucet.revision") != catalog.revision:
            catalog = Catalog.decode(user_data)
            self._adopt(catalog)
        return catalog

    def _adopt(self, catalog: Catalog) -> None:
        self.call(("layout", catalog.layout()))
        self.catalog = catalog

    def release(self, token: int) -> None:
        """Lets go of a snapshot or a scan. Safe from a finalizer."""
        if not (jvm.forked or sys.is_finalizing()):  # JPype may have freed the engine by then.
            self._engine.call(("release", token))

    def own_transaction(self) -> Transaction | None:
        """The calling thread's transaction, unless that is over."""
        current = self.turns.current
        if current is None or current.thread != threading.get_ident():
            return None
        # A busy one was interrupted by a signal handler, which reads the last commit.
        return None if current.failure or current.finished or current.busy else current

    def transaction(self) -> Writing[Transaction]:
        """Joins the calling thread's transaction, or runs a new one."""
        return Writing(self, lambda transaction: transaction)

    def roll_back(self) -> None:
        """For the transaction whose turn it is."""
        if not jvm.forked:
            self._engine.call(("rollback",))

    def close(self) -> None:
        """Waits for other threads' writes, and rolls back the caller's transaction."""
        if self._closed or jvm.forked:
            return
        current = self.turns.current
        if current is not None and current.thread == threading.get_ident():
            current.roll_back(ClosedError("the index was closed"))
            self._shut()
        elif not hasattr(self, "catalog"):  # It never opened, so no one else has it.
            self._shut()
        else:
            with Turn(self):
                self._shut()

    def _shut(self) -> None:
        self._closed = True
        self._engine.call(("close", _LAST_MERGE_NANOS))
        self._finalizer.detach()


def _abandon(store: weakref.ref[Store], engine: Engine) -> None:
    """Ends an index that was left open. Every write is durable, so only merges can be lost.

    At exit it stays usable, for the exit handlers and daemon threads that are still to run.
    """
    with contextlib.suppress(LucetError):
        engine.call(("close" if store() is None else "settle", _LAST_MERGE_NANOS))
