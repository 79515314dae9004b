"""Which documents a view shows."""

from dataclasses import dataclass
from typing import Any

from lucet import plan
from lucet.catalog import Catalog
from lucet.errors import QueryError
from lucet.plan import Plan
from lucet.queries.registry import compile_query
from lucet.queries.scope import Scope
from lucet.queries.where import compile_where
from lucet.validation import BadValue, mapping, unknown
from lucet.values import SEQUENCES, plain
from lucet_bridge import lending

Condition = dict[str, Any]
"""A `where`, a `filter` or both, as plain JSON. Unless it is stored, it may hold Lucene queries."""


def condition(where: object, filter: object, *, stored: bool = False) -> Condition:
    """A private copy of a view's arguments, so that changing them later cannot widen it."""
    given: Condition = {}
    if where is not None:
        given["where"] = values = mapping(where, "where")
        if not values:
            raise QueryError("where: an empty dict would show every document")
        for name, value in values.items():
            items = value if isinstance(value, SEQUENCES) else [value]
            if any(hasattr(item, "keys") or hasattr(item, "to_dict") for item in items):
                raise QueryError(
                    f"where.{name}: a view's where takes only values and lists of them; "
                    "give a range as filter={'range': ...}"
                )
    if filter is not None:
        given["filter"] = filter
    try:
        return dict(plain(given, keep=None if stored else lending.is_query))
    except BadValue as error:
        raise QueryError(f"view: {error}") from None


@dataclass(frozen=True)
class _Resolved:
    catalog: Catalog
    view: Plan


class Lens:
    """The intersection of aliases, by name, and conditions. Threads may share it."""

    def __init__(self, parts: tuple[str | Condition, ...], max_visible_docs: int | None) -> None:
        self.parts = parts
        self.max_visible_docs = max_visible_docs
        self._resolved: _Resolved | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Lens, (self.parts, self.max_visible_docs)

    def narrowed(self, parts: list[str | Condition], max_visible_docs: int | None) -> Lens:
        guardrails = [n for n in (self.max_visible_docs, max_visible_docs) if n is not None]
        return Lens((*self.parts, *parts), min(guardrails, default=None))

    def conditions(self, catalog: Catalog) -> list[Condition]:
        for part in self.parts:
            if isinstance(part, str) and part not in catalog.aliases:
                raise QueryError(f"view: {unknown('alias', part, ())}")
        return [catalog.aliases[part] if isinstance(part, str) else part for part in self.parts]

    def resolve(self, catalog: Catalog) -> Plan | None:
        """The view as Java takes it: (filter, guardrail), or None for the whole index."""
        if not self.parts:
            return None
        resolved = self._resolved
        if resolved is not None and resolved.catalog is catalog:
            return resolved.view
        scope = Scope(catalog.schema, None)
        filters = [_compile(each, scope) for each in self.conditions(catalog)]
        view = (plan.all_of(filters), self.max_visible_docs)
        if not scope.read_clock:
            self._resolved = _Resolved(catalog, view)
        return view


WHOLE_INDEX = Lens((), None)


def _compile(given: Condition, scope: Scope) -> Plan | None:
    filters: list[Plan | None] = []
    if "where" in given:
        # Before its first document, an index without a schema has no field to misspell.
        known = bool(scope.schema.declared) or None in given["where"].values()
        filters.append(compile_where(given["where"], scope) if known else plan.NONE)
    if "filter" in given:
        filters.append(compile_query(given["filter"], scope, "filter"))
    return plan.all_of(filters)
