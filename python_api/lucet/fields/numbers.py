"""Numeric, date and boolean fields. Each is stored as longs that sort as its values do."""

import contextlib
import datetime
import decimal
import math
import struct
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np

from lucet import dates, plan
from lucet.date_formats import date_format
from lucet.errors import SchemaError
from lucet.fields.base import Bounds, Field, ScalarOptions
from lucet.plan import Plan
from lucet.validation import BadValue, show
from lucet.values import scalar

LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1
WHOLE_RANGES = {
    "byte": (-(2**7), 2**7 - 1),
    "short": (-(2**15), 2**15 - 1),
    "integer": (-(2**31), 2**31 - 1),
    "long": (LONG_MIN, LONG_MAX),
    "unsigned_long": (0, 2**64 - 1),
}
FLOAT_TYPES: dict[str, type[np.floating[Any]]] = {
    "half_float": np.float16,
    "float": np.float32,
    "double": np.float64,
}

_MICROS_PER_DAY = datetime.timedelta(days=1) // dates.MICROSECOND

Number = int | float | decimal.Decimal


class Ordered(Field):
    """A type whose values map to longs in order."""

    encoding = "long"

    def floor(self, value: object, bounds: Bounds) -> int:
        """The greatest stored long whose value is not above `value`."""
        raise NotImplementedError

    def ceiling(self, value: object, bounds: Bounds) -> int:
        """The least stored long whose value is not below `value`."""
        raise NotImplementedError

    def indexed(self, converted: list[Any]) -> Plan:
        return ("long", self.name, converted)

    def range(self, bounds: Bounds) -> Plan:
        lower, upper = LONG_MIN, LONG_MAX
        if bounds.gte is not None:
            lower = max(lower, self.ceiling(bounds.gte, bounds))
        if bounds.gt is not None:
            lower = max(lower, self.floor(bounds.gt, bounds) + 1)
        if bounds.lte is not None:
            upper = min(upper, self.floor(bounds.lte, bounds))
        if bounds.lt is not None:
            upper = min(upper, self.ceiling(bounds.lt, bounds) - 1)
        return ("long_range", self.name, lower, upper) if lower <= upper else plan.NONE

    def equals(self, value: object) -> Plan:
        if value is None:
            raise self.mismatch(value)
        return self.range(Bounds(gte=value, lte=value))

    def any_of(self, values: Sequence[object]) -> Plan:
        points = [self.equals(value) for value in values]
        return ("long_set", self.name, [point[2] for point in points if point is not plan.NONE])

    @property
    def column(self) -> Plan:
        return (self.encoding, self.name)

    @property
    def numbers(self) -> Plan:
        return self.column


class Numeric(Ordered):
    def number(self, value: object) -> Number:
        """`value` without rounding. A string of digits is its number."""
        number = scalar(value)
        if isinstance(number, str):
            try:
                number = decimal.Decimal(number)
            except decimal.InvalidOperation:
                raise self.mismatch(value) from None
        if isinstance(number, decimal.Decimal):
            if number.is_nan():
                raise self.mismatch(value)
            # No type reaches this far, and converting such an exponent would take for ever.
            return number if abs(number.adjusted()) < 400 else float(number)
        if isinstance(number, bool) or not isinstance(number, int | float) or number != number:
            raise self.mismatch(value)
        return number


class Whole(Numeric):
    def configure(self) -> None:
        super().configure()
        self._lowest, self._highest = WHOLE_RANGES[self.type]
        self._offset = 0
        if self.type == "unsigned_long":
            self.encoding, self._offset = "unsigned", LONG_MIN

    def convert(self, values: list[Any]) -> list[Any]:
        if (
            not self._offset
            and set(map(type, values)) == {int}
            and self._lowest <= min(values)
            and max(values) <= self._highest
        ):
            return values
        return super().convert(values)

    def convert_one(self, value: object) -> int:
        number = self.number(value)
        if not self._lowest <= number <= self._highest:
            raise BadValue(f"{show(value)} is outside the range of type {self.type}")
        if number != int(number):
            raise BadValue(f"{show(value)} is not whole, as type {self.type} needs; use double")
        return int(number) + self._offset

    def floor(self, value: object, bounds: Bounds) -> int:
        return math.floor(self._near_range(value)) + self._offset

    def ceiling(self, value: object, bounds: Bounds) -> int:
        return math.ceil(self._near_range(value)) + self._offset

    def _near_range(self, value: object) -> Number:
        return max(self._lowest - 1, min(self.number(value), self._highest + 1))

    def decode(self, stored: int) -> int:
        return stored - self._offset


class Floating(Numeric):
    """Narrower types round each value, in documents and queries alike, and store it as a double."""

    encoding = "double"

    def configure(self) -> None:
        super().configure()
        self._precision = FLOAT_TYPES[self.type]

    def convert(self, values: list[Any]) -> list[Any]:
        kinds = set(map(type, values))
        if kinds <= {float, int}:
            whole_limit = 2.0 ** (np.finfo(self._precision).nmant + 1)
            limit = whole_limit if int in kinds else float(np.finfo(self._precision).max)
            if -limit <= min(values) and max(values) <= limit:
                return list(np.array(values, self._precision).tolist())
        return super().convert(values)

    def convert_one(self, value: object) -> float:
        number = self.number(value)
        rounded = self._rounded(number)
        if math.isinf(rounded):
            raise BadValue(f"{show(value)} is outside the range of type {self.type}")
        if _loses_digits(number, rounded):
            raise BadValue(
                f"{show(value)} would lose digits as a {self.type}; declare the field as a long"
            )
        return rounded

    def indexed(self, converted: list[Any]) -> Plan:
        return ("double", self.name, converted)

    def _rounded(self, number: Number) -> float:
        wide = float(decimal.Decimal(number))
        if self._precision is np.float64:
            return wide
        with np.errstate(over="ignore"):
            return float(self._precision(wide))

    def floor(self, value: object, bounds: Bounds) -> int:
        number = self.number(value)
        rounded = self._rounded(number)
        return _sortable(rounded) - (_loses_digits(number, rounded) and rounded > number)

    def ceiling(self, value: object, bounds: Bounds) -> int:
        number = self.number(value)
        rounded = self._rounded(number)
        return _sortable(rounded) + (_loses_digits(number, rounded) and rounded < number)

    def encode(self, value: object) -> int:
        return _sortable(self._rounded(self.number(value)))

    def decode(self, stored: int) -> float:
        return float(struct.unpack("<d", struct.pack("<q", _flip_negative(stored)))[0])


class ScaledOptions(ScalarOptions, kw_only=True):
    scaling_factor: Annotated[float, msgspec.Meta(gt=0, le=1e18)]


class Scaled(Floating):
    """Doubles with a fixed precision, such as prices. A finer value is refused, not rounded."""

    def configure(self) -> None:
        self._factor = self.options(ScaledOptions).scaling_factor
        self._precision = np.float64

    def convert(self, values: list[Any]) -> list[Any]:
        converted = super().convert(values)
        for value in converted:
            scaled = value * self._factor
            if not math.isclose(scaled, round(scaled, 0), rel_tol=1e-12):
                raise BadValue(f"{value} is finer than the scaling_factor of {self._factor:g}")
        return converted


def _loses_digits(number: Number, rounded: float) -> bool:
    """10**19 + 2000 does not: no double equals it, but the nearest is written just so."""
    return isinstance(number, int) and number not in (rounded, decimal.Decimal(repr(rounded)))


def _sortable(number: float) -> int:
    """Lucene's `doubleToSortableLong`, with one zero."""
    return _flip_negative(struct.unpack("<q", struct.pack("<d", number + 0.0))[0])


def _flip_negative(bits: int) -> int:
    return bits ^ LONG_MAX if bits < 0 else bits


class DateOptions(ScalarOptions, kw_only=True):
    format: str | None = None


class Date(Ordered):
    """Stored in microseconds, the precision of `datetime`, and reported in milliseconds."""

    encoding = "date"

    def configure(self) -> None:
        given = self.options(DateOptions).format
        try:
            # ISO 8601 is what cursors and stored aliases hold.
            self._format = given and date_format(f"{given}||strict_date_optional_time")
        except BadValue as error:
            raise SchemaError(f"schema.{self.name}.format: {error}") from None

    def _reader(self, bounds: Bounds | None = None) -> Callable[..., int]:
        chosen = date_format(bounds.format) if bounds and bounds.format else self._format
        return chosen.parse if chosen else dates.to_micros

    def convert(self, values: list[Any]) -> list[Any]:
        kinds = set(map(type, values))
        if kinds == {datetime.date} and not self._format:
            days = np.fromiter(map(datetime.date.toordinal, values), np.int64, len(values))
            return list(((days - dates.EPOCH.toordinal()) * _MICROS_PER_DAY).tolist())
        if kinds == {datetime.datetime} and not self._format:
            with contextlib.suppress(TypeError):  # Only some have a zone.
                epoch = dates.EPOCH if values[0].tzinfo else dates.EPOCH.replace(tzinfo=None)
                micros = [(value - epoch) // dates.MICROSECOND for value in values]
                if min(micros) in dates.MICROS_RANGE and max(micros) in dates.MICROS_RANGE:
                    return micros
        if kinds == {str}:  # Days repeat.
            known = {value: self.convert_one(value) for value in dict.fromkeys(values)}
            return list(map(known.__getitem__, values))
        return super().convert(values)

    def convert_one(self, value: object) -> int:
        return self._reader()(scalar(value))

    def floor(self, value: object, bounds: Bounds) -> int:
        return self._reader(bounds)(scalar(value), end=True, tz=bounds.tz, clock=bounds.clock)

    def ceiling(self, value: object, bounds: Bounds) -> int:
        return self._reader(bounds)(scalar(value), tz=bounds.tz, clock=bounds.clock)

    def encode(self, value: object) -> int:
        """A number is in milliseconds, as `decode` gave it, whatever the field's format."""
        value = scalar(value)
        return self.convert_one(value) if isinstance(value, str) else dates.to_micros(value)

    def equals(self, value: object) -> Plan:
        micros = self.convert_one(value)
        return ("long_range", self.name, micros, micros)

    def term(self, value: object, clock: dates.Clock) -> Plan:
        if value is None:
            raise self.mismatch(value)
        return self.range(Bounds(gte=value, lte=value, clock=clock))

    def terms(self, values: Sequence[object], clock: dates.Clock) -> Plan:
        return plan.constant(plan.any_of([self.term(value, clock) for value in values]))

    def decode(self, stored: int) -> int | float:
        return stored / 1000 if stored % 1000 else stored // 1000

    def cursor(self, stored: int) -> int | str:
        return dates.from_micros(stored).isoformat() if stored % 1000 else stored // 1000


class Boolean(Field):
    def convert_one(self, value: object) -> bool:
        flag = scalar(value)
        if isinstance(flag, bool):
            return flag
        if isinstance(flag, str) and flag.lower() in ("true", "false"):
            return flag.lower() == "true"
        if isinstance(flag, int) and flag in (0, 1):
            return bool(flag)
        raise self.mismatch(value)

    def indexed(self, converted: list[Any]) -> Plan:
        return ("boolean", self.name, converted)

    def equals(self, value: object) -> Plan:
        return ("term", self.name, "T" if self.convert_one(value) else "F")

    def any_of(self, values: Sequence[object]) -> Plan:
        return ("terms", self.name, [self.equals(value)[2] for value in values])

    def encode(self, value: object) -> int:
        return int(self.convert_one(value))

    @property
    def column(self) -> Plan:
        return ("boolean", self.name)

    @property
    def numbers(self) -> Plan:
        return self.column
