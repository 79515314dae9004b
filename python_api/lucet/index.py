"""The index itself: a view without a filter, and what only the whole index may do."""

import copy
from collections.abc import Mapping
from typing import Any, Self

from lucet.backup import back_up
from lucet.errors import QueryError
from lucet.folders import PathLike
from lucet.lens import WHOLE_INDEX, Lens, condition
from lucet.store import Store
from lucet.validation import Weight, parse, unknown
from lucet.view import View
from lucet.warming import rehearse


class Index(View):
    """An open index. Get one from `lucet.create` or `lucet.open`. Threads may share it."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, WHOLE_INDEX)

    def put_alias(
        self, name: str, *, where: Mapping[str, Any] | None = None, filter: Any = None
    ) -> None:
        """Stores a view's filter under a name, in place of any it had."""
        with self._writing() as transaction:
            name = parse(str, name, "put_alias.name")
            given = condition(where, filter, stored=True)
            if not name or not given:
                raise QueryError("put_alias: give a name, and where or filter")
            Lens((given,), None).resolve(transaction.catalog)
            transaction.change(aliases={**transaction.catalog.aliases, name: given})

    def delete_alias(self, name: str) -> None:
        with self._writing() as transaction:
            aliases = dict(transaction.catalog.aliases)
            if aliases.pop(parse(str, name, "delete_alias.name"), None) is None:
                raise QueryError(f"delete_alias: {unknown('alias', name, aliases)}")
            transaction.change(aliases=aliases)

    @property
    def aliases(self) -> dict[str, dict[str, Any]]:
        """Each alias's `where` and `filter`."""
        return copy.deepcopy(self._catalog().aliases)

    def optimize(self) -> None:
        """Merges the index into one segment without deleted documents, which searches fastest."""
        with self._writing() as transaction:
            transaction.call(("optimize",))

    def warm(self, seconds: float = 5.0) -> None:
        """Does now the work that makes a process's first searches slow. It changes no result.

        It builds what searches keep in memory, and then rehearses searches for `seconds`.
        """
        seconds = parse(Weight, seconds, "warm.seconds")
        self._read(lambda reading: reading.call(("warm",)))
        rehearse(self, self._catalog().schema, seconds)

    def backup(self, path: PathLike) -> None:
        """Copies the newest commit into a new or empty folder, which `lucet.open` then opens.

        Writes go on meanwhile. Each file is verified, and the copy is whole or absent.
        """
        back_up(self._store, path)

    def check(self) -> dict[str, int]:
        """Verifies every byte of the newest commit, and counts its `segments`, `files` and `bytes`.

        Raises `CorruptIndexError`, naming the file, if one is damaged. Takes no write lock.
        """
        return dict(self._store.call(("check",)))

    def stats(self) -> dict[str, Any]:
        """Counts of documents and bytes, in all and by segment, and the view cache's figures."""
        return {"documents": len(self), **self._store.call(("stats",))}

    def close(self) -> None:
        """Frees the index's files, and drops any long merge. Closing twice is harmless."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
