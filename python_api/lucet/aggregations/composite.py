"""Pages through every combination of several sources' values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec

from lucet import dates, plan
from lucet.aggregations import limits
from lucet.aggregations.buckets import SINGLE_BUCKET_TYPES
from lucet.aggregations.histograms import Interval, date_rounding
from lucet.aggregations.registry import Aggregation, Body, Site, aggregation
from lucet.aggregations.sources import Source, SourceOptions, finite
from lucet.errors import QueryError
from lucet.fields.numbers import Boolean
from lucet.plan import Plan
from lucet.queries.scope import reporting
from lucet.validation import (
    BadValue,
    Options,
    Positive,
    mapping,
    only_entry,
    parse,
    unsupported,
    within,
)


class Composite(Options, kw_only=True):
    sources: Annotated[list[Any], msgspec.Meta(min_length=1, max_length=limits.SOURCES)]
    size: Positive = 10
    after: Any = None


class TermsSource(SourceOptions, kw_only=True):
    order: Literal["asc", "desc"] = "asc"
    missing_bucket: bool = False
    missing_order: Literal["first", "last", "default"] = "default"


class HistogramSource(TermsSource, kw_only=True):
    interval: Interval


class DateHistogramSource(TermsSource, kw_only=True):
    calendar_interval: str | None = None
    fixed_interval: Any = None
    offset: Any = 0


_SOURCES: dict[str, type[TermsSource]] = {
    "terms": TermsSource,
    "histogram": HistogramSource,
    "date_histogram": DateHistogramSource,
}


@dataclass(frozen=True)
class Part:
    """One source: how its part of a key is shown, and read back from `after`."""

    plan: Plan
    required: Plan | None
    show: Callable[[Any], Any]
    read: Callable[[Any], Any]


@aggregation("composite", Composite)
def composite(options: Composite, site: Site) -> Aggregation:
    for parent in site.parents[:-1]:
        if parent not in SINGLE_BUCKET_TYPES:
            raise BadValue(f"it cannot be paged inside the several buckets of {parent}")
    within(limits.BUCKETS, options.size, f"{site.path}.size", "buckets")
    parts: dict[str, Part] = {}
    for i, entry in enumerate(options.sources):
        name, body = only_entry(entry, f"{site.path}.sources[{i}]", "name")
        if name in parts:
            raise BadValue(f'two sources are named "{name}"')
        parts[name] = _part(body, site.at(f"sources.{name}"))
    after = None if options.after is None else _after(options.after, parts, f"{site.path}.after")
    children = site.children()

    def shape(answer: list[Any]) -> list[Body]:
        _, keys, counts, answers, _ = answer
        buckets = [
            {"key": _key(key, parts), "doc_count": n} for key, n in zip(keys, counts, strict=True)
        ]
        page: Body = {}
        if buckets:
            page["after_key"] = _key(keys[-1], parts)
            _check_round_trip(page["after_key"], keys[-1], parts, site.path)
        children.fill([buckets], answers)
        return [{**page, "buckets": buckets}]

    # Java pages a source at a time, counting on each prefix to be completed by the later ones.
    required = plan.all_of([part.required for part in parts.values()][1:])
    node = ("composite", [part.plan for part in parts.values()], options.size, after, required)
    return Aggregation((*node, children.plans), shape, children=children)


def _part(body: object, site: Site) -> Part:
    kind, given = only_entry(body, site.path, "type of source")
    if kind not in _SOURCES:
        raise QueryError(f"{site.path}: {unsupported('source', kind, _SOURCES)}")
    site = site.at(kind)
    options = parse(_SOURCES[kind], given, site.path)
    with reporting(site.path):
        if options.missing is not None:
            raise BadValue("missing is not supported here; use missing_bucket")
        if options.missing_order != "default" and not options.missing_bucket:
            raise BadValue("missing_order needs missing_bucket")
        source = Source(options, site)
        show, read = _conversions(source, options)
        column, rounding = source.stored(), None
        if isinstance(options, HistogramSource):
            column, rounding = source.numbers(), ("numbers", options.interval, 0.0)
        elif isinstance(options, DateHistogramSource):
            rounding = date_rounding(
                source, options.calendar_interval, options.fixed_interval, options.offset
            )
    descending = options.order == "desc"
    if not options.missing_bucket:
        return Part((column, rounding, descending, None), source.field.exists(), show, read)
    last = descending if options.missing_order == "default" else options.missing_order == "last"
    return Part((column, rounding, descending, last), None, show, read)


def _conversions(
    source: Source, options: TermsSource
) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]:
    if options.format is not None and (not source.is_date or isinstance(options, HistogramSource)):
        raise BadValue("format is supported only for terms and date_histogram of dates")
    if isinstance(options, HistogramSource):
        return float, lambda value: finite(value) + 0.0
    if options.format is not None:
        return source.date_text, source.encode
    if source.is_date:
        return (
            source.field.decode,
            lambda value: (
                source.encode(value) if isinstance(value, str) else dates.to_micros(value)
            ),
        )
    return bool if isinstance(source.field, Boolean) else source.field.decode, source.encode


def _key(labels: list[Any], parts: dict[str, Part]) -> Body:
    return {
        name: None if label is None else part.show(label)
        for (name, part), label in zip(parts.items(), labels, strict=True)
    }


def _after(body: object, parts: dict[str, Part], path: str) -> list[Any]:
    given = mapping(body, path)
    if given.keys() != parts.keys():
        raise QueryError(f"{path}: give a value for each source: {', '.join(parts)}")
    labels = []
    for name, part in parts.items():
        with reporting(f"{path}.{name}"):
            if given[name] is None and part.required is not None:
                raise BadValue("None is a key only with missing_bucket")
            labels.append(None if given[name] is None else part.read(given[name]))
    return labels


def _check_round_trip(key: Body, labels: list[Any], parts: dict[str, Part], path: str) -> None:
    """A format that loses part of a date would make the next page repeat or skip buckets."""
    for (name, part), label in zip(parts.items(), labels, strict=True):
        with reporting(f"{path}.sources.{name}"):
            if (
                isinstance(label, int)
                and isinstance(key[name], str)
                and part.read(key[name]) != label
            ):
                raise BadValue(f'the format loses part of the key "{key[name]}", so it cannot page')
