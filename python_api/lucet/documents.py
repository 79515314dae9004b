"""Reading, merging and deleting whole documents."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lucet import plan
from lucet.errors import QueryError
from lucet.fields.strings import as_id
from lucet.plan import Plan
from lucet.queries.scope import Scope, reporting
from lucet.reading import Reading
from lucet.search.listing import options_given
from lucet.search.matching import MATCHING_OPTIONS, compile_matching, restrict, scored
from lucet.search.source import source_shape, whole

_COUNT_OPTIONS = MATCHING_OPTIONS | {"min_score"}
_SCAN_PAGE_BYTES = 2**22


def matching(body: Mapping[str, Any], reading: Reading, path: str) -> Plan:
    request = options_given(body, _COUNT_OPTIONS, path)
    query = compile_matching(request, Scope(reading.catalog.schema, reading))
    return scored(query, request) if "min_score" in request else query


def count(reading: Reading, body: Mapping[str, Any]) -> int:
    return int(reading.call(("count", matching(body, reading, "count"))))


def with_ids(ids: list[str], reading: Reading) -> Plan:
    schema = reading.catalog.schema
    return plan.filtered(schema.id.any_of(ids), plan.TOP_LEVEL if schema.has_nested else None)


def delete(ids: object, where: object, filter: object, reading: Reading) -> int:
    query, chosen = selected(ids, where, filter, reading)
    return int(reading.call(("delete", query), chosen))


def selected(
    ids: object, where: object, filter: object, reading: Reading
) -> tuple[Plan, list[str] | None]:
    """What a delete's selector matches, and the ids if it names them."""
    selectors = [selector for selector in (ids, where, filter) if selector is not None]
    if len(selectors) != 1:
        raise QueryError("delete: give exactly one of ids, where and filter")
    if ids is not None:
        if not isinstance(ids, Iterable) or isinstance(ids, str | bytes | Mapping):
            ids = [ids]
        with reporting("ids"):
            chosen = [as_id(each) for each in ids]
        return with_ids(chosen, reading), chosen
    scope = Scope(reading.catalog.schema, reading)
    restrict({"filter": filter} if where is None else {"where": where}, scope)
    if scope.restriction is None:
        raise QueryError(
            "delete: an empty selector is refused; to delete everything, use "
            "filter={'match_all': {}}"
        )
    return scope.within_restriction(plan.ALL), None


def get(id: object, reading: Reading) -> dict[str, Any] | None:
    with reporting("id"):
        ids = [as_id(id)]
    shape = whole(reading.catalog.schema)
    _, columns = reading.call(("get", with_ids(ids, reading), shape.columns), ids)
    return next(map(shape.build, *columns, strict=True), None)


def scan(query: Plan, source: object, reading: Reading) -> Iterator[dict[str, Any]]:
    """Fixes its state at once, and releases it when it ends or is dropped."""
    shape = source_shape(True if source is None else source, reading.catalog.schema)
    if shape is None:
        raise QueryError("source: scan yields documents; for ids alone, name the id field")
    kept = reading.detach()

    def pages() -> Iterator[dict[str, Any]]:
        tokens = []
        try:
            tokens.append(kept.call(("scan", query)))
            yield {}
            size = 16
            while True:
                ids, columns = kept.call(("scan_page", tokens[0], size, shape.columns))
                if not ids:
                    return
                yield from map(shape.build, *columns, strict=True)
                page_bytes = sum(len(value) for column in columns for value in column if value)
                size = max(1, min(4 * size, 4096, _SCAN_PAGE_BYTES * len(ids) // page_bytes))
        finally:
            for token in tokens:
                kept.store.release(token)
            kept.close()

    documents = pages()
    next(documents)  # Enters the `try`, so that even an unread scan is released.
    return documents


def merged(document: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Objects merge key by key, however their keys are spelled; anything else is replaced."""
    result = dict(document)
    for key, value in changes.items():
        head, _, rest = key.partition(".") if isinstance(key, str) else (key, "", "")
        if rest and key not in result and isinstance(result.get(head), dict):
            result[head] = merged(result[head], {rest: value})
        elif isinstance(value, Mapping):
            dotted = {inner for inner in value if f"{key}.{inner}" in result}
            result.update({f"{key}.{inner}": value[inner] for inner in dotted})
            others = {inner: item for inner, item in value.items() if inner not in dotted}
            if isinstance(result.get(key), dict):
                result[key] = merged(result[key], others)
            elif others or not dotted:
                result[key] = others
        else:
            result[key] = value
    return result
