"""Runs a read against one state of an index, planned for that state's catalog."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from lucet.catalog import Catalog
from lucet.errors import QueryError, StorageError
from lucet.plan import Plan
from lucet.store import Store
from lucet_bridge.engine import StaleCatalog

if TYPE_CHECKING:
    from lucet.lens import Lens


_LATEST = 0
_TRANSACTION = -1


@dataclass(frozen=True)
class Held:
    """A snapshot that Java keeps open until its token is released."""

    token: int
    catalog: Catalog

    def __reduce__(self) -> NoReturn:
        raise StorageError(
            "a snapshot cannot be pickled, as only this process keeps its state; "
            "pickle the index or a view"
        )


class Reading:
    """One attempt at a read."""

    __slots__ = ("_holds", "_view", "catalog", "source", "store")

    def __init__(self, store: Store, source: int, catalog: Catalog, view: Plan | None) -> None:
        self.store = store
        self.source = source
        self.catalog = catalog
        self._view = view
        self._holds = False

    def call(self, operation: Plan, ids: list[str] | None = None) -> Any:
        """`ids`, if given, are the only documents that the operation can match."""
        return self.store.call(
            ("read", self.source, self.catalog.revision, self._view, ids, operation)
        )

    def hold(self) -> Held:
        """The state being read, which the caller must release."""
        return Held(self.call(("hold",)), self.catalog)

    def fix_state(self) -> None:
        """Makes this reading's further calls see the same documents, under the same doc ids."""
        if not self._holds:
            self.source = self.hold().token
            self._holds = True

    def detach(self) -> "Reading":
        """A reading of the same fixed state that outlives this one. The caller closes it."""
        self.fix_state()
        self._holds = False
        kept = Reading(self.store, self.source, self.catalog, self._view)
        kept._holds = True
        return kept

    def close(self) -> None:
        if self._holds:
            self.store.release(self.source)


def read[*Arguments, T](
    store: Store,
    lens: "Lens",
    held: Held | None,
    action: Callable[[Reading, *Arguments], T],
    *arguments: *Arguments,
) -> T:
    """Runs `action`, and again if a commit changed the catalog that it planned for."""
    while True:
        if held is not None:
            source, catalog = held.token, held.catalog
        elif (transaction := store.own_transaction()) is not None:
            source, catalog = _TRANSACTION, transaction.catalog
        else:
            source, catalog = _LATEST, store.catalog
        reading = None
        try:
            reading = Reading(store, source, catalog, lens.resolve(catalog))
            return action(reading, *arguments)
        except StaleCatalog:
            store.reload()
        except QueryError:
            # The name that was missing may be new. A user's callback has not run yet.
            planned_for = source if reading is None else reading.source
            if planned_for != _LATEST or store.reload() is catalog:
                raise
        finally:
            if reading is not None:
                reading.close()
