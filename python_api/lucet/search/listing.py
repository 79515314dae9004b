"""One page of hits: what to ask Java for, and how its columns become `Hit`s."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from lucet import limits
from lucet.errors import QueryError
from lucet.fields.base import Field
from lucet.highlight import request as highlighting
from lucet.highlight.query import highlighted_queries
from lucet.plan import Plan
from lucet.queries.remembering import remembered
from lucet.queries.scope import InnerHits, Scope, reporting
from lucet.results import Hit, Results
from lucet.search.explanation import explanation
from lucet.search.nested_hits import NestedHit, NestedShape, put_offsets
from lucet.search.order import ORDER_OPTIONS, PLAIN_ORDER, compile_order
from lucet.search.places import levels
from lucet.search.source import source_shape
from lucet.validation import Count, Options, listed, mapping, parse, unsupported, within

LISTING_OPTIONS = ORDER_OPTIONS | {"size", "from_", "source", "explain", "highlight"}
_INNER_OPTIONS = LISTING_OPTIONS - {"search_after", "rescore"}
_REMEMBERED = ("size", "from_", "source", "sort", "track_scores")
_FORGOTTEN = LISTING_OPTIONS.difference(_REMEMBERED)
_SPELLINGS = {"from": "from_", "_source": "source", "aggregations": "aggs"}

Detail = tuple[Plan, Callable[[Hit, Any], None]]
"""A further column, and how each of its values is put on its hit."""


class Collapse(Options, kw_only=True):
    field: str
    inner_hits: Any = None
    max_concurrent_group_searches: int | None = None


def options_given(body: Mapping[str, Any], valid: frozenset[str], path: str) -> Mapping[str, Any]:
    """`body` without its None values, and with Elasticsearch's JSON names as Python spells them."""
    for name, value in body.items():
        if value is None or name not in valid:
            break
    else:
        return body
    given = {}
    for name, value in body.items():
        known = _SPELLINGS.get(name, name)
        if known not in valid:
            raise QueryError(f"{path}: {unsupported('option', name, sorted(valid))}")
        if known in given:
            raise QueryError(f'{path}: "{known}" is given twice')
        if value is not None:
            given[known] = value
    return given


class Listing:
    _levels: list[str] | None = None
    """The nested paths down to the hits, if they are objects of a nested field."""
    _inner_names: tuple[str, ...] = ()

    def __init__(
        self,
        request: Mapping[str, Any],
        scope: Scope,
        path: str | None = None,
        asked: InnerHits | None = None,
    ) -> None:
        """Call it once the request's queries are compiled, so that it knows the named ones.

        An inner listing has a `path`, and one that a nested query `asked` for lists its matches.
        """
        self.details: list[Detail] = []
        self.order = PLAIN_ORDER
        if not ORDER_OPTIONS.isdisjoint(request):
            group = self._collapse(request["collapse"], scope) if "collapse" in request else None
            self.order = compile_order(request, group, scope)
        self.start = _count(request, "from_", 0)
        if self.start and "search_after" in request:
            raise QueryError("from_: give either from_ or search_after")
        self.start += self.order.skip
        self.size = _count(request, "size", 10 if path is None else 3)
        if self.start + self.size > limits.RESULT_WINDOW:
            end = self.start + self.size
            within(limits.RESULT_WINDOW, end, "from_ + size", "the result window; use scan")
        self.shape = source_shape(request.get("source"), scope.schema)
        if scope.nested is not None:
            self._levels = levels(scope.nested, scope.schema)
            self.details.append((("nested_offsets", self._levels), put_offsets(self._levels)))
        if "explain" in request and parse(bool, request["explain"], "explain"):
            self.details.append((("explanation",), _explain))
        for name, query in (asked or scope).named.items():
            self.details.append((("score", query), _matched(name)))
        if request.get("highlight", False) is not False:
            queries = highlighted_queries(scope, asked)
            place = "highlight" if path is None else f"{path}.highlight"
            column = highlighting.column(request["highlight"], queries, scope, place)
            self.details.append((column, highlighting.put))
        if asked is not None or scope.nested is None:
            for each in (asked or scope).inner_hits:
                self._nested_inner_hits(each, scope)
        self._own_shape = shape = self.shape
        if shape and self._levels:
            self._own_shape = shape = NestedShape(shape, self._levels)
        columns = [*(shape.columns if shape else ()), *(column for column, _ in self.details)]
        self.plan: Plan = (self.start, self.size, self.order.plan, columns)

    @staticmethod
    def of(request: Mapping[str, Any], scope: Scope) -> Listing:
        """A search's own listing, which other searches may share."""
        if scope.named or scope.inner_hits or not _FORGOTTEN.isdisjoint(request):
            return Listing(request, scope)
        values = [*map(request.get, _REMEMBERED)]
        return remembered(_plain_listing, values, scope.schema) or Listing(request, scope)

    def _nested_inner_hits(self, asked: InnerHits, scope: Scope) -> None:
        path = f"inner_hits.{asked.name}"
        if asked.parent != scope.nested:
            raise QueryError(f"{path}: not supported in a clause on other documents than the hits")
        with scope.at_level(asked.path):
            members = Listing(options_given(asked.spec, _INNER_OPTIONS, path), scope, path, asked)
        column = ("children", ("ranked", asked.query), asked.path, asked.parent, members.plan)
        self._add_inner(asked.name, column, members, path)

    def _add_inner(self, name: str, column: Plan, members: Listing, path: str) -> None:
        if name in self._inner_names:
            raise QueryError(f'{path}: two are named "{name}"; give each its own name')
        self._inner_names += (name,)

        def put(hit: Hit, answer: list[Any]) -> None:
            hit.inner_hits[name] = Results(members, answer)

        self.details.append((column, put))

    @classmethod
    def inner(cls, body: object, scope: Scope, path: str) -> Listing:
        """The listing that `inner_hits` or `top_hits` describes."""
        return cls(options_given(mapping(body, path), _INNER_OPTIONS, path), scope, path)

    def _collapse(self, body: object, scope: Scope) -> Field:
        options = parse(Collapse, body, "collapse")
        with reporting("collapse.field"):
            field = scope.field(options.field).exact
            column = field.column

        def put_key(hit: Hit, stored: Any) -> None:
            hit.fields[options.field] = [None if stored is None else field.decode(stored)]

        self.details.append((("group_key", column), put_key))
        for each in listed(options.inner_hits):
            spec = dict(mapping(each, "collapse.inner_hits"))
            name = parse(str, spec.pop("name", options.field), "collapse.inner_hits.name")
            members = Listing.inner(spec, scope, "collapse.inner_hits")
            self._add_inner(name, ("group", column, members.plan), members, "collapse.inner_hits")
        return field

    def hits(self, answer: list[Any]) -> list[Hit]:
        ids, raw_scores, sort_values, columns, _ = answer
        scores: list[Any] = memoryview(raw_scores).cast("f").tolist()
        if scores and math.isnan(scores[0]):  # All hits are scored, or none.
            scores = [None] * len(ids)
        shape = self._own_shape
        sources = [{} for _ in ids] if shape is None else shape.build_all(columns)
        hits = list(map(NestedHit if self._levels else Hit, ids, scores, sources, strict=True))
        if self.order is PLAIN_ORDER:
            for hit in hits:
                hit.cursor = [hit.score, hit.id]
        else:
            self._place(hits, sort_values)
        if self.details:
            for (_, put), values in zip(self.details, columns[-len(self.details) :], strict=True):
                for hit, value in zip(hits, values, strict=True):
                    put(hit, value)
        return hits

    def _place(self, hits: list[Hit], sort_values: list[list[Any]] | None) -> None:
        keys = self.order.keys
        for rank, hit in enumerate(hits):
            position = [hit.score] if sort_values is None else sort_values[rank]
            if keys:
                hit.sort = [key.value(value) for key, value in zip(keys, position, strict=True)]
                position = [key.cursor(value) for key, value in zip(keys, position, strict=True)]
            hit.cursor = [*position, hit.id]
        if self.order.by_rank:
            for rank, hit in enumerate(hits, self.start + 1):
                hit.cursor = [{"rank": rank}]


def _plain_listing(values: list[Any], scope: Scope) -> Listing:
    request = dict(zip(_REMEMBERED, values, strict=True))
    return Listing(options_given(request, LISTING_OPTIONS, "search"), scope)


def _count(request: Mapping[str, Any], name: str, default: int) -> int:
    value = request.get(name, default)
    return value if type(value) is int and value >= 0 else parse(Count, value, name)


def _explain(hit: Hit, tree: list[Any]) -> None:
    hit.explanation = explanation(tree)


def _matched(name: str) -> Callable[[Hit, Any], None]:
    def put(hit: Hit, score: float | None) -> None:
        if score is not None:
            hit.matched_queries[name] = score

    return put
