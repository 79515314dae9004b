"""A bucket for each interval of numbers or of time."""

import datetime
import re
from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from lucet import dates
from lucet.aggregations.buckets import Maker, compile_order, found_buckets, with_heads, with_keys
from lucet.aggregations.number_formats import java_double
from lucet.aggregations.registry import Aggregation, Body, Site, aggregation
from lucet.aggregations.sources import Source, SourceOptions
from lucet.errors import QueryError
from lucet.plan import Plan
from lucet.queries.scope import reporting
from lucet.validation import BadValue, Count, Options, parse, show, unsupported

Interval = Annotated[float, msgspec.Meta(gt=0, le=1e300)]

_SECOND = 10**6
_UNITS = {"ms": 1000, "s": _SECOND, "m": 60 * _SECOND, "h": 3600 * _SECOND, "d": 86400 * _SECOND}
_LONGEST = 10_000 * 366 * _UNITS["d"]
_DURATION = re.compile(rf"([+-]?[0-9]{{1,18}})({'|'.join(_UNITS)})")
_CALENDAR = {
    name: rounding
    for names, rounding in (
        (("second", "1s"), ("clock", _UNITS["s"])),
        (("minute", "1m"), ("clock", _UNITS["m"])),
        (("hour", "1h"), ("clock", _UNITS["h"])),
        (("day", "1d"), ("days", _UNITS["d"])),
        (("week", "1w"), ("days", 7 * _UNITS["d"])),
        (("month", "1M"), ("months", 1)),
        (("quarter", "1q"), ("months", 3)),
        (("year", "1y"), ("months", 12)),
    )
    for name in names
}


class Series(SourceOptions, kw_only=True):
    min_doc_count: Count = 0
    order: Any = None
    keyed: bool = False
    extended_bounds: Any = None
    hard_bounds: Any = None


class Histogram(Series, kw_only=True):
    interval: Interval
    offset: Annotated[float, msgspec.Meta(ge=-1e300, le=1e300)] = 0.0


class DateHistogram(Series, kw_only=True):
    calendar_interval: str | None = None
    fixed_interval: Any = None
    offset: Any = 0


class Extent(Options, kw_only=True):
    min: Any = None
    max: Any = None


@aggregation("histogram", Histogram)
def histogram(options: Histogram, site: Site) -> Aggregation:
    source = Source(options, site)
    make = with_keys(float)
    if (write := source.write) is not None:
        make = with_heads(lambda key: {"key_as_string": write(key), "key": key})
    rounding = ("numbers", options.interval, options.offset)
    return _series(source.numbers(), rounding, source.number, make, options, site)


@aggregation("date_histogram", DateHistogram)
def date_histogram(options: DateHistogram, site: Site) -> Aggregation:
    source = Source(options, site)
    rounding = date_rounding(
        source, options.calendar_interval, options.fixed_interval, options.offset
    )

    def bound(value: object) -> int:
        """As in Elasticsearch, the offset moves the bounds along with the buckets."""
        is_millis = isinstance(value, int | float)
        return int((dates.to_micros(value) if is_millis else source.encode(value)) + rounding[2])

    def head(micros: int) -> Body:
        return {"key_as_string": source.date_text(micros), "key": micros // 1000}

    return _series(source.stored(), rounding, bound, with_heads(head), options, site)


def date_rounding(source: Source, calendar: str | None, fixed: object, offset: object) -> Plan:
    if not source.is_date:
        source.field.refuse("be grouped by dates")
    if (calendar is None) == (fixed is None):
        raise BadValue("give either calendar_interval or fixed_interval")
    if calendar is None:
        kind, length = "fixed", _micros(fixed, "fixed_interval")
        if length <= 0 or isinstance(fixed, int):
            raise BadValue('fixed_interval must be a positive length with a unit, such as "90m"')
    elif calendar in _CALENDAR:
        kind, length = _CALENDAR[calendar]
    else:
        choices = [name for name in _CALENDAR if name.isalpha()]
        raise BadValue(unsupported("calendar_interval", calendar, choices))
    constant = source.zone.utcoffset(None)
    zone = str(source.zone) if constant is None else int(constant.total_seconds())
    return (kind, length, _micros(offset, "offset"), zone)


def _micros(duration: object, option: str) -> int:
    """A bare number is milliseconds."""
    if isinstance(duration, datetime.timedelta):
        micros = duration // dates.MICROSECOND
    elif type(duration) is int or (isinstance(duration, str) and duration == "0"):
        micros = int(duration) * 1000
    elif isinstance(duration, str) and (found := _DURATION.fullmatch(duration)):
        micros = int(found[1]) * _UNITS[found[2]]
    else:
        raise BadValue(
            f"the {option} {show(duration)} is not supported; give a whole number of "
            f'{", ".join(_UNITS)}, such as "90m"'
        )
    if abs(micros) > _LONGEST or micros % 1000:
        raise BadValue(f"the {option} must be whole milliseconds, and under 10,000 years")
    return micros


def _series(
    column: Plan,
    rounding: Plan,
    bound: Callable[[object], float],
    make: Maker,
    options: Series,
    site: Site,
) -> Aggregation:
    children = site.children()
    order = compile_order(options.order, children, site.path)
    extended = _extent(options.extended_bounds, bound, f"{site.path}.extended_bounds")
    hard = _extent(options.hard_bounds, bound, f"{site.path}.hard_bounds")
    ends = [end for end in (hard[0], *extended, hard[1]) if end is not None]
    if ends != sorted(ends):
        raise BadValue("extended_bounds must lie within hard_bounds")

    def keyed(buckets: list[Body]) -> Body:
        named = {b.get("key_as_string") or java_double(b["key"]): b for b in buckets}
        if len(named) < len(buckets):
            raise QueryError(f"{site.path}: the format gives two keyed buckets the same key")
        return named

    def shape(answer: list[Any]) -> list[Body]:
        groups = found_buckets(answer, make, children)
        return [{"buckets": keyed(group) if options.keyed else group} for group in groups]

    node = ("histogram", column, rounding, options.min_doc_count, order, extended, hard)
    return Aggregation((*node, children.plans), shape, children=children)


def _extent(body: object, bound: Callable[[object], float], path: str) -> list[float | None]:
    if body is None:
        return [None, None]
    extent = parse(Extent, body, path)
    with reporting(path):
        low, high = (None if end is None else bound(end) for end in (extent.min, extent.max))
        if low is not None and high is not None and low > high:
            raise BadValue("min is above max")
    return [low, high]
