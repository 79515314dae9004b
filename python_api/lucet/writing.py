"""Whose turn it is to write, and the `with` block around each write.

KeyboardInterrupt can strike between any two lines here. So each change of state is one atomic
step, and `Writing._leave` can be repeated from any state.
"""

import contextlib
import functools
import threading
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lucet.errors import ClosedError, DocumentError, IndexLockedError, JVMError
from lucet.plan import Plan
from lucet_bridge import jvm

if TYPE_CHECKING:
    from lucet.store import Store


_POLL_SECONDS = 0.05


class Transaction:
    """The writes of one thread between taking the write lock and one commit."""

    def __init__(self, store: "Store") -> None:
        self.store = store
        self.thread = threading.get_ident()
        self.catalog = self.committed = store.catalog
        self.failure: BaseException | None = None
        self.active_at = time.monotonic()
        self.busy = False
        self.finished = False
        """True once Java has committed or rolled back."""
        self.bell = threading.Lock()
        self.bell.acquire()

    def call(self, request: Plan) -> Any:
        self.check()
        try:
            self.busy = True
            return self.store.call(request, DocumentError)
        finally:
            self.busy = False
            self.active_at = time.monotonic()

    def check(self) -> None:
        if self.failure is not None:
            raise ClosedError(
                f"the transaction was rolled back, because a write in it failed: {self.failure!r}"
            ) from self.failure

    def change(self, **changes: Any) -> None:
        self.catalog = self.catalog.changed(**changes)
        self.call(("layout", self.catalog.layout()))

    def begin(self) -> None:
        user_data = self.call(("begin", self.store.lock_nanos))
        self.catalog = self.committed = self.store.catalog_of(user_data)

    def commit(self) -> None:
        self.call(("commit", None if self.catalog is self.committed else self.catalog.encode()))
        self.finished = True
        self.store.catalog = self.catalog

    def roll_back(self, reason: BaseException) -> None:
        self.failure = self.failure or reason
        if not self.finished:
            self.store.roll_back()
            self.finished = True

    def idle_seconds(self) -> float:
        return 0 if self.busy else time.monotonic() - self.active_at


class Turns:
    """The transactions of one open index, in the order in which they came."""

    def __init__(self) -> None:
        self._queue: list[Transaction] = []
        self.current: Transaction | None = None

    def wait(self, mine: Transaction, timeout: float) -> None:
        """Waits for other threads' writes for as long as they make progress."""
        if any(each.thread == mine.thread for each in self._queue.copy()):
            raise reentered()
        self._queue.append(mine)
        while self._queue[0] is not mine:
            woken = mine.bell.acquire(timeout=_POLL_SECONDS)
            holder = self.current
            if not woken and holder is not None and holder.idle_seconds() > timeout:
                raise IndexLockedError(
                    "another thread's transaction has been open and idle for over "
                    f"{timeout:g} s; see lock_timeout"
                )
        mine.active_at = time.monotonic()
        self.current = mine

    def leave(self, mine: Transaction) -> None:
        if self.current is mine:
            self.current = None
        if mine in self._queue:
            self._queue.remove(mine)
        for first in self._queue[:1]:
            with contextlib.suppress(RuntimeError):  # It has been rung already.
                first.bell.release()


def reentered() -> IndexLockedError:
    return IndexLockedError("a signal handler cannot write while its own thread is in a write")


class _WatchedExit:
    """An `__exit__` that notices when a `with` statement ends without running it to its end.

    KeyboardInterrupt can come before the first line of an `__exit__`. The statement alone holds
    what it looked up, and drops it however it ends.
    """

    def __get__(self, block: "Writing[Any] | None", owner: type) -> Callable[..., None]:
        if block is None:
            return Writing._exit
        exit = functools.partial(block._exit)
        if block._transaction is None:
            block._watch = weakref.ref(exit, block._dropped)
        return exit


class Writing[T]:
    """A `with` block that joins the calling thread's transaction, or runs a new one."""

    def __init__(self, store: "Store", target: Callable[[Transaction], T]) -> None:
        """`target` gives the value after `as`."""
        self._store = store
        self._target = target
        self._transaction: Transaction | None = None
        self._outermost = False
        self._watch: object = None

    def __enter__(self) -> T:
        jvm.refuse_if_forked()
        turns = self._store.turns
        transaction = turns.current
        if transaction is not None and transaction.thread == threading.get_ident():
            if transaction.busy or (transaction.finished and transaction.failure is None):
                raise reentered()
            transaction.check()
            self._outermost = False
            self._transaction = transaction
            return self._target(transaction)
        try:
            self._outermost = True
            self._transaction = transaction = Transaction(self._store)
            turns.wait(transaction, self._store.lock_timeout)
            self._begin(transaction)
            return self._target(transaction)
        except BaseException as error:
            self._leave(error)
            raise

    def _begin(self, transaction: Transaction) -> None:
        transaction.begin()

    def _commit(self, transaction: Transaction) -> None:
        transaction.commit()

    def _exit(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None and self._outermost and self._transaction is not None:
                self._commit(self._transaction)
        except BaseException as failure:
            self._leave(failure)
            raise
        self._leave(error)

    if TYPE_CHECKING:
        __exit__ = _exit
    else:
        __exit__ = _WatchedExit()

    def _dropped(self, watch: object) -> None:
        self._leave(KeyboardInterrupt())

    def _leave(self, error: BaseException | None) -> None:
        transaction, turns = self._transaction, self._store.turns
        if transaction is not None:
            try:
                if error is not None and turns.current is transaction:
                    transaction.roll_back(error)
            except JVMError:
                pass  # Java is out of memory. It rolls back before the next transaction begins.
            if self._outermost:
                turns.leave(transaction)
        self._transaction = self._watch = None


class Turn(Writing[Transaction]):
    """A `with` block that keeps other threads' writes out, and takes no write lock."""

    def __init__(self, store: "Store") -> None:
        super().__init__(store, lambda transaction: transaction)

    def _begin(self, transaction: Transaction) -> None:
        transaction.finished = True

    def _commit(self, transaction: Transaction) -> None:
        pass
