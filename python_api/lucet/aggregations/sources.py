"""The field that an aggregation reads: its column, its `missing` value, and its values as text."""

import datetime
import math
from collections.abc import Callable
from typing import Any

from lucet import dates, plan
from lucet.aggregations.number_formats import number_format
from lucet.aggregations.registry import Site
from lucet.date_formats import date_format
from lucet.fields.base import Field
from lucet.fields.numbers import FLOAT_TYPES, WHOLE_RANGES, Boolean, Date, Numeric
from lucet.fields.registry import FIELD_TYPES
from lucet.plan import Plan
from lucet.queries.scope import reporting
from lucet.validation import BadValue, Options, parse, show, unsupported
from lucet.values import scalar

_VALUE_TYPES = {
    "string": "keyword",
    **dict.fromkeys(("number", "numeric"), "double"),
    **{name: name for name in ("ip", "boolean", "date", *WHOLE_RANGES, *FLOAT_TYPES)},
}
_NUMBERS = Numeric("", {"type": "double"}, None)


class SourceOptions(Options, kw_only=True):
    field: str
    missing: Any = None
    format: str | None = None
    time_zone: str | None = None
    value_type: str | None = None
    """The type to assume if the index has no such field yet."""


class Source:
    def __init__(self, options: SourceOptions, site: Site) -> None:
        self._missing = options.missing
        self._path = site.path
        self._clock = site.scope.clock
        with reporting(f"{site.path}.field"):
            self.field = _field(options, site)
            self.column = self.field.column
        self.is_date = isinstance(self.field, Date)
        if options.time_zone is not None and not self.is_date:
            self.field.refuse("take a time_zone")
        self.zone: datetime.tzinfo = dates.zone(options.time_zone)
        self.write: Callable[[float], str] | None = None
        """Gives `value_as_string`, where there is one. Dates are in milliseconds."""
        with reporting(f"{site.path}.format"):
            if self.is_date:
                self.dates = date_format(options.format or self.field.spec.get("format"))
                self.write = lambda millis: self.date_text(round(millis * 1000))
            elif options.format is not None:
                if not isinstance(self.field, Numeric):
                    self.field.refuse("take a format")
                self.write = number_format(options.format)
            elif isinstance(self.field, Boolean):
                self.write = lambda flag: "true" if flag else "false"

    @classmethod
    def at(cls, body: object, site: Site, place: str) -> Source:
        """A source that is one option of an aggregation."""
        site = site.at(place)
        with reporting(site.path):
            return cls(parse(SourceOptions, body, site.path), site)

    def stored(self) -> Plan:
        """The column and its missing value, as they are stored."""
        with reporting(f"{self._path}.missing"):
            return (self.column, None if self._missing is None else self.encode(self._missing))

    def numbers(self) -> Plan:
        """The same for arithmetic, where the missing value need not fit the field."""
        with reporting(f"{self._path}.field"):
            column = self.field.numbers
        with reporting(f"{self._path}.missing"):
            return (column, None if self._missing is None else self.number(self._missing))

    def encode(self, value: object) -> Any:
        if self.is_date:
            return self.dates.parse(scalar(value), tz=self.zone, clock=self._clock)
        return self.field.encode(value)

    def number(self, value: object) -> float:
        """A value of the request in the unit of arithmetic."""
        if self.is_date:
            return float(self.encode(value) / 1000)
        if isinstance(self.field, Boolean) and isinstance(scalar(value), bool | str):
            return float(self.encode(value))
        return finite(value)

    def date_text(self, micros: int) -> str:
        return self.dates.format(micros, self.zone)

    def key(self, stored: Any) -> dict[str, Any]:
        """A term's `key`, and its `key_as_string` if it has one."""
        key = self.field.decode(stored)
        if self.write is None:
            return {"key": key}
        text = self.date_text(stored) if self.is_date else self.write(key)
        return {"key": key, "key_as_string": text}


def finite(value: object) -> float:
    try:
        number = float(_NUMBERS.number(value))
    except OverflowError:
        number = math.inf
    if math.isinf(number):
        raise BadValue(f"{show(value)} is not a finite number")
    return number


def _field(options: SourceOptions, site: Site) -> Field:
    scope = site.scope
    if options.value_type is None:
        return scope.field(options.field).exact
    kind = _VALUE_TYPES.get(options.value_type)
    if kind is None or kind not in FIELD_TYPES:
        raise BadValue(unsupported("value_type", options.value_type, _VALUE_TYPES))
    assumed = FIELD_TYPES[kind](options.field, {"type": kind}, scope.nested)
    if options.field not in scope.schema.fields and options.field != scope.schema.id_field:
        # No field can have this name, so Lucene finds no values under it.
        assumed.name = f"{plan.RESERVED_PREFIX}unmapped"
        return assumed
    field = scope.field(options.field).exact
    if (field.column[0] == "keyword") != (assumed.column[0] == "keyword"):
        field.refuse(f"have the value_type {options.value_type}")
    return field
