"""What the clauses of one request share while they are compiled."""

import contextlib
import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from lucet import limits, plan
from lucet.errors import QueryError
from lucet.fields.base import Field
from lucet.plan import Plan
from lucet.schema import ID, Schema
from lucet.validation import BadValue, within

if TYPE_CHECKING:
    from lucet.reading import Reading


class WrongLevel(BadValue):
    """A field belongs to other documents than those being matched."""


@dataclass(frozen=True)
class InnerHits:
    """A request to list, for each hit, the nested documents that matched."""

    name: str
    path: str
    parent: str | None
    """The nested path of the hits that they are listed under; None for the top level."""
    query: Plan
    """Matches and scores the nested documents."""
    spec: dict[str, Any]
    """The listing's options, without `name`."""
    named: dict[str, Plan]
    inner_hits: list["InnerHits"]
    """Those to be listed under each of these in turn."""


class Scope:
    restriction: Plan | None = None
    """The request's `where` and `filter`, which apply before any clause cuts to its top hits."""
    nested: str | None = None
    """The path of the nested documents being matched."""
    outer: str | None = None
    """The path of the documents that the enclosing `nested` query returns."""
    depth = 0
    clauses = 0
    _now: datetime.datetime | None = None

    request: Mapping[str, Any] = MappingProxyType({})
    """The search's options, for the parts that depend on its other parts."""

    def __init__(self, schema: Schema, reading: "Reading | None") -> None:
        """Without a reading, the scope is that of a view's filter."""
        self.schema = schema
        self._reading = reading
        self.named: dict[str, Plan] = {}
        self.inner_hits: list[InnerHits] = []

    def field(self, name: object) -> Field:
        field = self.schema.field(name)
        if field.nested != self.nested and field is not ID:
            if field.nested is None:
                raise WrongLevel(f'"{name}" is not inside the nested field "{self.nested}"')
            raise WrongLevel(
                f'"{name}" is inside a nested field: use nested, with the path "{field.nested}"'
            )
        return field

    def within_restriction(self, query: Plan) -> Plan:
        """`query` on the documents that the request may return."""
        if self.nested is not None:
            level = ("level", self.nested)
            return plan.filtered(query, plan.all_of([below(self.restriction), level]))
        # A nested document has no top-level field, so a search for words needs no further filter.
        if self.schema.has_nested and not plan.needs_a_term(query):
            return plan.filtered(query, plan.all_of([self.restriction, plan.TOP_LEVEL]))
        return query if self.restriction is None else plan.filtered(query, self.restriction)

    def count_clauses(self, count: int, path: str) -> None:
        self.clauses += count
        within(limits.QUERY_CLAUSES, self.clauses, path, "the clauses in a request")

    def clock(self) -> datetime.datetime:
        """One `now` for the whole request."""
        if self._now is None:
            self._now = datetime.datetime.now(datetime.UTC)
        return self._now

    @property
    def read_clock(self) -> bool:
        return self._now is not None

    @property
    def filters_view(self) -> bool:
        return self._reading is None

    def reading(self, path: str) -> "Reading":
        """For a clause whose matches depend on other documents, which a view's filter cannot."""
        if self._reading is None:
            raise QueryError(
                f"{path}: a view's filter must judge each document on its own, so it cannot "
                "pick top documents or terms, or depend on scores"
            )
        return self._reading

    @contextlib.contextmanager
    def restricted(self, restriction: Plan | None) -> Iterator[None]:
        outer, self.restriction = self.restriction, restriction
        try:
            yield
        finally:
            self.restriction = outer

    @contextlib.contextmanager
    def at_level(self, nested: str | None) -> Iterator[None]:
        """Compiles for the documents of a nested path, or for top-level ones."""
        before = self.nested, self.outer
        self.nested, self.outer = nested, self.nested
        try:
            yield
        finally:
            self.nested, self.outer = before


def below(filter: Plan | None) -> Plan | None:
    """The nested documents, at any depth, of the top-level ones that a filter matches."""
    return None if filter is None else ("below", filter)


@contextlib.contextmanager
def reporting(path: str) -> Iterator[None]:
    """Turns a field's complaint into an error that names the place in the request."""
    try:
        yield
    except BadValue as error:
        raise QueryError(f"{path}: {error}") from None
