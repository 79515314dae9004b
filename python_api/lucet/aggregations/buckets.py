"""What bucket aggregations share: their order, and the shape of their results."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from lucet.aggregations import limits
from lucet.aggregations.paths import follow
from lucet.aggregations.registry import Aggregation, Body, Level
from lucet.plan import Plan
from lucet.queries.scope import reporting
from lucet.validation import BadValue, Options, listed, only_entry, parse, within

SINGLE_BUCKET_TYPES = frozenset({"filter", "missing", "global", "nested", "reverse_nested"})
BY_COUNT: list[Plan] = [("count", True)]

Maker = Callable[[list[Any], list[int]], list[Body]]
"""Makes buckets of labels and counts."""


class SortOrder(Options, kw_only=True):
    order: Literal["asc", "desc"] = "asc"


def compile_order(order: object, children: Level, path: str) -> list[Plan]:
    """Java breaks the remaining ties by key."""
    path = f"{path}.order"
    within(limits.SOURCES, len(listed(order)), path, "sort keys")
    criteria: list[Plan] = []
    for entry in listed(order):
        name, direction = only_entry(entry, path, "sort key")
        direction = direction.lower() if isinstance(direction, str) else direction
        descending = parse(SortOrder, {"order": direction}, f"{path}.{name}").order == "desc"
        if name in ("_key", "_count"):
            criteria.append((name[1:], descending))
        elif name in ("_term", "_time"):
            raise BadValue(f'the order "{name}" is not supported. Did you mean "_key"?')
        else:
            with reporting(path):
                criteria.append(("value", descending, *_figure(name, children)))
    return criteria


def _figure(path: str, children: Level) -> tuple[Plan, list[int]]:
    """The plan of just the aggregations on the path, and the way to the figure in its answer."""
    steps, figure = follow(path, children)
    found = [each for _, each in steps if isinstance(each, Aggregation)]
    if len(found) < len(steps):
        raise BadValue(f'ordering by the pipeline in "{path}" is not supported; use bucket_sort')
    *outer, last = found
    plan = (*last.plan[:-1], ()) if last.single_bucket else last.plan
    way = [last.figures[figure]]
    for each in reversed(outer):
        plan, way = (*each.plan[:-1], [plan]), [1, 0, *way]
    return plan, way


def single_bucket(plan: Plan, children: Level) -> Aggregation:
    def shape(answer: list[Any]) -> list[Body]:
        buckets = [{"doc_count": count} for count in answer[0]]
        children.fill([buckets], answer[1])
        return buckets

    figures: dict[str | None, int] = {None: 0, "doc_count": 0, "_count": 0}
    return Aggregation((*plan, children.plans), shape, figures, children, single_bucket=True)


def listed_buckets(
    plan: Plan, heads: Sequence[Body], children: Level, present: Callable[[list[Body]], Any]
) -> Aggregation:
    """Every parent gets a bucket for each of `heads`."""

    def shape(answer: list[Any]) -> list[Body]:
        buckets = [
            {**head, "doc_count": count} for head, count in zip(itertools.cycle(heads), answer[0])
        ]
        groups = split(buckets, itertools.repeat(len(heads), len(buckets) // len(heads)))
        children.fill(groups, answer[1])
        return [{"buckets": present(group)} for group in groups]

    return Aggregation((*plan, children.plans), shape, children=children)


def with_keys(decode: Callable[[Any], Any]) -> Maker:
    return lambda labels, counts: [
        {"key": key, "doc_count": count}
        for key, count in zip(map(decode, labels), counts)  # noqa: B905 (a keyword slows the call)
    ]


def with_heads(head: Callable[[Any], Body]) -> Maker:
    """`head` gives a new dict with what precedes the count."""

    def make(labels: list[Any], counts: list[int]) -> list[Body]:
        buckets = list(map(head, labels))
        for bucket, count in zip(buckets, counts, strict=True):
            bucket["doc_count"] = count
        return buckets

    return make


def found_buckets(answer: list[Any], make: Maker, children: Level) -> list[list[Body]]:
    """Each parent's buckets, where the documents decide the keys."""
    sizes, labels, counts, answers, _ = answer
    buckets = make(labels, counts)
    groups = [buckets] if len(sizes) == 1 else split(buckets, sizes)
    if children.members:
        children.fill(groups, answers)
    return groups


def by_key(buckets: list[Body]) -> Body:
    return {bucket.pop("key"): bucket for bucket in buckets}


def split(buckets: list[Body], sizes: Iterable[int]) -> list[list[Body]]:
    ends = itertools.accumulate(sizes, initial=0)
    return [buckets[start:end] for start, end in itertools.pairwise(ends)]
