"""Java's date patterns, such as `yyyy-MM-dd'T'HH:mm`, with English names and ISO weeks."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lucet import dates
from lucet.validation import BadValue, show

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TOKEN = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", re.DOTALL)
_OFFSET = r"Z|[+-]\d\d(?::?\d\d){0,2}"
_CYCLE = 146_097 * 86_400 * 10**6
"""400 years, after which the calendar repeats."""

Getter = Callable[[dt.datetime], int]

# The letter, what it stands for, and its most digits.
_NUMBERS: dict[str, tuple[str, Getter, int]] = {
    "M": ("month", lambda t: t.month, 2),
    "Q": ("quarter", lambda t: (t.month + 2) // 3, 1),
    "d": ("day", lambda t: t.day, 2),
    "D": ("year_day", lambda t: t.timetuple().tm_yday, 3),
    "w": ("week", lambda t: t.isocalendar().week, 2),
    "e": ("weekday", lambda t: t.isoweekday(), 1),
    "H": ("hour", lambda t: t.hour, 2),
    "k": ("hour_from_1", lambda t: t.hour or 24, 2),
    "h": ("half_hour_from_1", lambda t: t.hour % 12 or 12, 2),
    "K": ("half_hour", lambda t: t.hour % 12, 2),
    "m": ("minute", lambda t: t.minute, 2),
    "s": ("second", lambda t: t.second, 2),
}
_SYNONYMS = {"u": "y", "L": "M", "q": "Q", "c": "e"}


@dataclass(frozen=True)
class _Part:
    write: Callable[[dt.datetime, int], str]
    """Takes the moment, and the years by which it was moved into `datetime`'s range."""
    regex: str
    unit: str | None = None
    read: Callable[[str], Any] = int


class Pattern:
    def __init__(self, pattern: str, lenient: bool = False) -> None:
        """With `lenient`, numbers are read without their leading zeros too."""
        self._parts = [_part(token[0], lenient) for token in _TOKEN.finditer(pattern)]
        self._units = [(part.unit, part.read) for part in self._parts if part.unit]
        regex = "".join(f"({p.regex})" if p.unit else p.regex for p in self._parts)
        try:
            self._regex = re.compile(regex, re.ASCII)
        except re.error, RecursionError:
            raise BadValue(f"the date format {show(pattern)} has an unmatched bracket") from None
        if not self._units:
            raise BadValue(f"the date format {show(pattern)} has no part of a date")

    def write(self, micros: int, tz: dt.tzinfo) -> str:
        cycles = 0
        try:
            moment = dates.from_micros(micros, tz)
        except OverflowError:
            start = (
                dates.MICROS_RANGE[0] + _CYCLE
                if micros < 0
                else dates.MICROS_RANGE[-1] - 2 * _CYCLE
            )
            cycles, rest = divmod(micros - start, _CYCLE)
            moment = dates.from_micros(start + rest, tz)
        return "".join([part.write(moment, 400 * cycles) for part in self._parts])

    def read(self, text: str, end: bool, tz: dt.tzinfo) -> int | None:
        """With `end`, the smaller units of time that are not given are at their last."""
        found = self._regex.fullmatch(text)
        if found is None:
            return None
        try:
            given = zip(self._units, found.groups(), strict=True)
            units = {unit: read(part) for (unit, read), part in given if part is not None}
            moment = dt.datetime.combine(_day(units), _time(units, end), units.get("zone", tz))
        except ValueError, OverflowError:
            return None
        return (moment - dates.EPOCH) // dates.MICROSECOND


def _day(units: dict[str, Any]) -> dt.date:
    year = units.get("year", units.get("week_year", 1970))
    if "month" not in units and ("week" in units or "week_year" in units):
        return dt.date.fromisocalendar(year, units.get("week", 1), units.get("weekday", 1))
    if "year_day" in units:
        day = dt.date(year, 1, 1) + dt.timedelta(units["year_day"] - 1)
    else:
        month = units.get("month", 3 * units.get("quarter", 1) - 2)
        day = dt.date(year, month, units.get("day", 1))
    if day.year != year or (
        "day" in units and units.get("weekday") not in (None, day.isoweekday())
    ):
        raise ValueError("the parts of the date disagree")
    return day


def _time(units: dict[str, Any], end: bool) -> dt.time:
    hour = units.get("hour", 23 * end)
    afternoon = 12 * (units.get("half", 1) - 1)
    if "hour_from_1" in units:
        hour = range(1, 25).index(units["hour_from_1"]) + 1
        hour %= 24
    elif "half_hour_from_1" in units:
        hour = (range(1, 13).index(units["half_hour_from_1"]) + 1) % 12 + afternoon
    elif "half_hour" in units:
        hour = range(12).index(units["half_hour"]) + afternoon
    minute, second = units.get("minute", 59 * end), units.get("second", 59 * end)
    return dt.time(hour, minute, second, units.get("fraction", 999_999 * end))


def _part(token: str, lenient: bool) -> _Part:
    if token in "[]":
        return _Part(lambda t, years: "", "(?:" if token == "[" else ")?+")
    if token == "'":
        raise BadValue("the date format has an unmatched quote")
    if token[0] == "'" or not (token.isascii() and token.isalpha()):
        text = token if token[0] != "'" else token[1:-1].replace("''", "'") or "'"
        return _Part(lambda t, years: text, re.escape(text))
    letter, width = _SYNONYMS.get(token[0], token[0]), len(token)
    if letter in "yY":
        return _year(letter == "Y", width, lenient)
    if letter == "M" and width in (3, 4):
        return _name("month", lambda t: t.month, _MONTHS, width)
    if (letter == "E" and width <= 4) or (letter == "e" and width in (3, 4)):
        return _name("weekday", lambda t: t.isoweekday(), _WEEKDAYS, width)
    if letter == "Q" and width == 3:
        return _name("quarter", _NUMBERS["Q"][1], ("Q1", "Q2", "Q3", "Q4"), width)
    if token == "a":
        return _name("half", lambda t: t.hour // 12 + 1, ("AM", "PM"), width)
    if letter in _NUMBERS and width <= max(2, _NUMBERS[letter][2]):
        unit, get, most = _NUMBERS[letter]
        digits = rf"\d{{{1 if lenient else width},{max(width, most)}}}+"
        return _Part(lambda t, years: f"{get(t):0{width}}", digits, unit)
    if letter == "S" and width <= 9:
        return _Part(
            lambda t, years: f"{t.microsecond:06}000"[:width],
            r"\d{1,9}+" if lenient else rf"\d{{{width}}}",
            "fraction",
            lambda text: int(text.ljust(6, "0")[:6]),
        )
    if letter in "XxZ" and width <= 5 and token != "ZZZZ":
        return _offset(letter, width)
    if token == "VV" or (letter == "z" and width <= 3):
        return _Part(
            lambda t, years: (letter == "V" and getattr(t.tzinfo, "key", None)) or _zone_name(t),
            rf"{_OFFSET}|[A-Za-z][\w/+-]{{1,40}}+",
            "zone",
            dates.zone,
        )
    raise BadValue(f'"{token}" is not supported in a date format; put plain text in quotes')


def _year(of_week: bool, width: int, lenient: bool) -> _Part:
    def write(moment: dt.datetime, years: int) -> str:
        year = years + (moment.isocalendar().year if of_week else moment.year)
        if width == 2:
            return f"{year % 100:02}"
        return f"{'-' if year < 0 else '+' if year > 9999 else ''}{abs(year):0{width}}"

    unit = "week_year" if of_week else "year"
    if width == 2:
        return _Part(write, r"\d\d", unit, lambda text: 2000 + int(text))
    return _Part(write, rf"\d{{{1 if lenient else width},{max(width, 4)}}}+", unit)


def _name(unit: str, get: Getter, full: Sequence[str], width: int) -> _Part:
    names = [name if width == 4 else name[:3] for name in full]
    return _Part(
        lambda t, years: names[get(t) - 1], "|".join(names), unit, lambda s: names.index(s) + 1
    )


def _offset(letter: str, width: int) -> _Part:
    colons = width == 5 or (width == 3 and letter != "Z")
    zulu = letter == "X" or (letter == "Z" and width == 5)

    def write(moment: dt.datetime, years: int) -> str:
        if zulu and not moment.utcoffset():
            return "Z"
        digits = moment.strftime("%z")
        parts = [digits[:3], digits[3:5], digits[5:7]]
        if width == 1 and letter != "Z" and parts[1] == "00":
            parts = parts[:1]
        return (":" if colons else "").join(filter(None, parts))

    return _Part(write, _OFFSET, "zone", dates.zone)


def _zone_name(moment: dt.datetime) -> str:
    return (moment.tzname() or "").removeprefix("UTC") or "Z"
