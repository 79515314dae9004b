"""What a pickled index becomes: a handle on the store that this process keeps for its folder."""

import collections
import threading
import weakref
from pathlib import Path
from typing import Any, NoReturn

from lucet.errors import LucetError
from lucet.folders import existing_index
from lucet.store import Store
from lucet.writing import Turns
from lucet_bridge import jvm

_KEPT_OPEN = 8

_lock = threading.Lock()
_stores: weakref.WeakValueDictionary[Path, Store] = weakref.WeakValueDictionary()
# A pool's worker drops each task's index before it unpickles the next.
_recent: collections.deque[Store] = collections.deque(maxlen=_KEPT_OPEN)


def borrow(path: Path, lock_timeout: float) -> Store:
    """Never raises: that would kill a pool's worker, and leave the pool waiting for ever."""
    try:
        jvm.refuse_if_forked()
        with _lock:
            lender = _refreshed(_stores.get(path)) or _opened(path, lock_timeout)
            _stores[path] = lender
            if lender not in _recent:
                _recent.append(lender)
        return _Borrowed(lender, lock_timeout)
    except LucetError as error:
        return Unusable(path, lock_timeout, error)


def _refreshed(store: Store | None) -> Store | None:
    """The store, showing every write made before the pickle was. None if its folder is gone."""
    if store is not None:
        try:
            store.call(("refresh",))
            store.reload()
        except LucetError:
            if store in _recent:
                _recent.remove(store)
            return None
    return store


def _opened(path: Path, lock_timeout: float) -> Store:
    store = Store(existing_index(path), lock_timeout)
    store.open()
    return store


class _Borrowed(Store):
    """Shares another store's engine and turns. Closing it closes only itself."""

    def __init__(self, lender: Store, lock_timeout: float) -> None:
        vars(self).update(vars(lender))
        self.lock_timeout = lock_timeout
        self._lender = lender

    def _shut(self) -> None:
        self._closed = True


class Unusable(Store):
    """Raises, at each use, what kept it from opening."""

    def __init__(self, path: Path, lock_timeout: float, error: LucetError) -> None:
        self.path = path
        self.lock_timeout = lock_timeout
        self.turns = Turns()
        self._error = error

    def call(self, *arguments: Any, **named: Any) -> NoReturn:
        raise type(self._error)(*self._error.args)

    catalog = property(call)

    def close(self) -> None:
        pass
