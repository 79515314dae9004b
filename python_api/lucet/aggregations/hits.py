"""The first hits of each bucket."""

from typing import Any

from lucet.aggregations.registry import AGGREGATION_TYPES, Aggregation, Body, Site
from lucet.errors import QueryError
from lucet.results import Results
from lucet.search.listing import Listing


def top_hits(body: object, site: Site) -> Aggregation:
    scope = site.scope
    # Highlights and named queries come from the rest of the request, so this cannot be remembered.
    scope.reading(site.path)
    try:
        listing = Listing.inner(body, scope, site.path)
    except QueryError as error:
        if str(error).startswith(site.path):
            raise
        raise QueryError(f"{site.path}.{error}") from None
    nested = scope.nested is not None
    if nested and listing.order.by_rank:
        raise QueryError(f"{site.path}.collapse: it is not supported for nested documents")

    def page(count: int, answer: list[Any]) -> Body:
        return {"hits": Results(listing, [*answer[:4], count]).to_dict()["hits"]}

    node = ("top_hits", listing.plan, "global" not in site.parents, nested)
    return Aggregation(node, lambda answer: list(map(page, *answer, strict=True)))


AGGREGATION_TYPES["top_hits"] = top_hits
