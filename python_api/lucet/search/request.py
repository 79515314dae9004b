"""A whole search request."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from lucet.aggregations.request import Aggregations
from lucet.errors import QueryError
from lucet.plan import Plan
from lucet.queries import units
from lucet.queries.registry import compile_query
from lucet.queries.scope import Scope, reporting
from lucet.reading import Reading
from lucet.results import Results
from lucet.search.listing import LISTING_OPTIONS, Listing, options_given
from lucet.search.matching import (
    MATCHING_OPTIONS,
    check_page_within_default_k,
    compile_matching,
    restrict,
    scored,
)
from lucet.search.retrievers import DEFAULT_WINDOW, compile_retriever
from lucet.validation import parse

_EXTRAS = frozenset({"post_filter", "track_total_hits", "retriever", "aggs", "typed_keys"})
SEARCH_OPTIONS = MATCHING_OPTIONS | LISTING_OPTIONS | _EXTRAS | {"min_score", "timeout"}


class SearchBody(TypedDict, total=False):
    """Elasticsearch's search body, as its Python client names it."""

    query: Any
    knn: Any
    retriever: Any
    aggs: Mapping[str, Any] | None
    typed_keys: bool | None
    sort: Any
    collapse: Mapping[str, Any] | None
    rescore: Any
    highlight: bool | Mapping[str, Any] | None
    post_filter: Any
    min_score: float | None
    explain: bool | None
    size: int | None
    from_: int | None
    search_after: Sequence[Any] | None
    source: bool | str | Sequence[str] | Mapping[str, Any] | None
    track_scores: bool | None
    track_total_hits: bool | None
    timeout: str | float | datetime.timedelta | None


class Search:
    """One request, compiled for one reading."""

    __slots__ = ("_aggregations", "_listing", "plan")

    def __init__(self, body: Mapping[str, Any], reading: Reading) -> None:
        request = options_given(body, SEARCH_OPTIONS, "search")
        scope = Scope(reading.catalog.schema, reading)
        scope.request = request
        matches = None
        if "retriever" in request:
            query, matches = _retrieve(request, scope)
        else:
            query = compile_matching(request, scope)
        query = scored(query, request)
        if "min_score" in request:
            matches = None
        self._aggregations: Aggregations | None = None
        extras = None if _EXTRAS.isdisjoint(request) else self._extras(request, matches, scope)
        self._listing = listing = Listing.of(request, scope)
        check_page_within_default_k(request, listing.start + listing.size, scope)
        timeout = _nanos(request["timeout"]) if "timeout" in request else None
        self.plan: Plan = (query, listing.plan, timeout, extras)

    def results(self, answer: list[Any], ranked: bool) -> Results:
        if self._aggregations is None:
            return Results(self._listing, answer[0], ranked)
        return Results(self._listing, answer[0], ranked, self._aggregations.results(answer[1]))

    def _extras(self, request: Mapping[str, Any], matches: Plan | None, scope: Scope) -> Plan:
        post_filter = aggregations = None
        if "post_filter" in request:
            post_filter = compile_query(request["post_filter"], scope, "post_filter")
        if "aggs" in request:
            typed = "typed_keys" in request and parse(bool, request["typed_keys"], "typed_keys")
            self._aggregations = Aggregations(request["aggs"], scope, typed)
            aggregations = self._aggregations.plan
        # Elasticsearch's number is how far to count. Totals here are exact or absent.
        count = request.get("track_total_hits", False)
        if type(count) is not bool:
            count = parse(bool | int, count, "track_total_hits")  # type: ignore[arg-type]
        return (count > 0, post_filter, aggregations, matches)


def search_one(reading: Reading, body: Mapping[str, Any]) -> Results:
    search = Search(body, reading)
    ranked, [answer] = reading.call(("search", (search.plan,)))
    return search.results(answer, ranked)


def search_many(reading: Reading, bodies: list[dict[str, Any]]) -> list[Results]:
    searches: list[Search] = []
    try:
        searches.extend(Search(body, reading) for body in bodies)
    except QueryError as error:
        raise QueryError(f"requests[{len(searches)}]: {error}") from None
    ranked, answers = reading.call(("search", [search.plan for search in searches]))
    return [s.results(answer, ranked) for s, answer in zip(searches, answers, strict=True)]


def _retrieve(request: Mapping[str, Any], scope: Scope) -> tuple[Plan, Plan]:
    for name in sorted(MATCHING_OPTIONS - {"where", "filter"}):
        if name in request:
            raise QueryError(f"retriever: give either retriever or {name}")
    restrict(request, scope)
    retrieved = compile_retriever(request["retriever"], scope, "retriever")
    end = parse(int, request.get("from_", 0), "from_") + parse(int, request.get("size", 0), "size")
    if retrieved.default_window and end > DEFAULT_WINDOW:
        raise QueryError(
            f"retriever: the page ends at hit {end}, past the default rank_window_size of "
            f"{DEFAULT_WINDOW}; pass {end} or more"
        )
    return retrieved.hits, retrieved.matches


def _nanos(timeout: object) -> int:
    """A number is seconds."""
    with reporting("timeout"):
        if isinstance(timeout, datetime.timedelta) or (
            isinstance(timeout, str) and timeout[-1:].isalpha()
        ):
            return int(min(units.milliseconds(timeout) * 1e6, 2**62))
        return int(min(units.magnitude(timeout) * 1e9, 2**62))
