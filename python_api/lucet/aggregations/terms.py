"""A bucket for each value."""

import dataclasses
from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec

from lucet.aggregations import limits
from lucet.aggregations.buckets import (
    BY_COUNT,
    Maker,
    compile_order,
    found_buckets,
    with_heads,
    with_keys,
)
from lucet.aggregations.registry import Aggregation, Body, Level, Site, aggregation
from lucet.aggregations.sources import Source, SourceOptions
from lucet.plan import Plan
from lucet.queries.patterns import Regexp, regexp
from lucet.queries.scope import reporting
from lucet.validation import BadValue, Count, Options, Positive, parse
from lucet.values import SEQUENCES

_ALL = 2**31 - 1


class Filtered(SourceOptions, kw_only=True):
    include: Any = None
    exclude: Any = None


class Terms(Filtered, kw_only=True):
    size: Positive = 10
    min_doc_count: Count = 1
    order: Any = None
    show_term_doc_count_error: bool = False
    # These trade Elasticsearch's accuracy or memory for speed. Counts here are always exact.
    shard_size: Positive | None = None
    shard_min_doc_count: Count = 0
    collect_mode: Literal["depth_first", "breadth_first"] | None = None
    execution_hint: Literal["map", "global_ordinals"] | None = None


class RareTerms(Filtered, kw_only=True):
    max_doc_count: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
    precision: Annotated[float, msgspec.Meta(ge=0.00001)] = 0.001


class MultiTerms(Options, kw_only=True):
    terms: Annotated[list[Any], msgspec.Meta(min_length=2, max_length=limits.SOURCES)]
    size: Positive = 10
    min_doc_count: Positive = 1
    order: Any = None
    show_term_doc_count_error: bool = False
    shard_size: Positive | None = None
    shard_min_doc_count: Count = 0
    collect_mode: Literal["depth_first", "breadth_first"] | None = None


class Partition(Options, kw_only=True):
    partition: Count
    num_partitions: Positive


@aggregation("terms", Terms)
def terms(options: Terms, site: Site) -> Aggregation:
    source, children = Source(options, site), site.children()
    universe = (site.scope.nested,) if options.min_doc_count == 0 else None
    order = compile_order(options.order, children, site.path) or BY_COUNT
    counts = (options.size, options.min_doc_count, None)
    filters = _filters(options, source, site)
    node = ("terms", source.stored(), *counts, order, *filters, universe)
    errors = options.show_term_doc_count_error
    top = _top(node, _with_errors(source.key) if errors else _maker(source), children)
    return dataclasses.replace(top, result_type=f"{_key_type(source)}terms")


@aggregation("rare_terms", RareTerms)
def rare_terms(options: RareTerms, site: Site) -> Aggregation:
    source, children = Source(options, site), site.children()
    counts = (_ALL, 1, options.max_doc_count)
    filters = _filters(options, source, site)
    make = _maker(source)
    return Aggregation(
        ("terms", source.stored(), *counts, [("count", False)], *filters, None, children.plans),
        lambda answer: [{"buckets": each} for each in found_buckets(answer, make, children)],
        children=children,
        result_type=f"{_key_type(source)}rareterms",
    )


@aggregation("multi_terms", MultiTerms)
def multi_terms(options: MultiTerms, site: Site) -> Aggregation:
    sources = [Source.at(body, site, f"terms[{i}]") for i, body in enumerate(options.terms)]
    children = site.children()
    order = compile_order(options.order, children, site.path) or BY_COUNT

    def head(labels: list[Any]) -> Body:
        parts = [source.key(label) for source, label in zip(sources, labels, strict=True)]
        key = [part.get("key_as_string", part["key"]) for part in parts]
        return {"key": key, "key_as_string": "|".join(map(str, key))}

    columns = [source.stored() for source in sources]
    node = ("multi_terms", columns, options.size, options.min_doc_count, order)
    return _top(
        node, (_with_errors if options.show_term_doc_count_error else with_heads)(head), children
    )


def _maker(source: Source) -> Maker:
    return with_keys(source.field.decode) if source.write is None else with_heads(source.key)


def _with_errors(head: Callable[[Any], Body]) -> Maker:
    return with_heads(lambda label: {**head(label), "doc_count_error_upper_bound": 0})


def _top(node: Plan, make: Maker, children: Level) -> Aggregation:
    def shape(answer: list[Any]) -> list[Body]:
        return list(map(_top_body, found_buckets(answer, make, children), answer[4], strict=True))

    return Aggregation((*node, children.plans), shape, children=children)


def _top_body(buckets: list[Body], others: int) -> Body:
    return {"doc_count_error_upper_bound": 0, "sum_other_doc_count": others, "buckets": buckets}


def _key_type(source: Source) -> str:
    return {"keyword": "s", "double": "d", "unsigned": "ul"}.get(source.column[0], "l")


def _filters(options: Filtered, source: Source, site: Site) -> list[Plan | None]:
    if hasattr(options.exclude, "keys") or (
        hasattr(options.include, "keys") and options.exclude is not None
    ):
        raise BadValue("a partition is given as include, and without exclude")
    return [
        None if body is None else _filter(body, source, site, f"{site.path}.{name}")
        for name, body in (("include", options.include), ("exclude", options.exclude))
    ]


def _filter(body: object, source: Source, site: Site, path: str) -> Plan:
    with reporting(path):
        if isinstance(body, SEQUENCES):
            return ("values", [source.encode(value) for value in body])
        if isinstance(body, str):
            if source.field.type != "keyword":
                source.field.refuse("be matched by a regular expression; give a list of values")
            return regexp(source.field, Regexp(value=body), site.scope, path)
        part = parse(Partition, body, path)
        if part.partition >= part.num_partitions:
            raise BadValue("partition must be less than num_partitions")
        return ("partition", part.partition, part.num_partitions)
