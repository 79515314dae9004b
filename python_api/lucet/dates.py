"""Dates as microseconds since 1970, from objects, ISO 8601 text, milliseconds or date math."""

import calendar
import datetime as dt
import math
import re
import zoneinfo
from collections.abc import Callable

from lucet.validation import BadValue, show

EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
MICROSECOND = dt.timedelta(microseconds=1)
Clock = Callable[[], dt.datetime]

_FIXED_UNITS = {"h": 3600, "H": 3600, "m": 60, "s": 1}
_MATH_STEP = re.compile(r"([+-])(\d{0,9})([yMwdhHms])|/([yMwdhHms])")
_YEAR_OR_MONTH = re.compile(r"\d{4}(-\d\d)?")
_MILLISECONDS = re.compile(r"-?\d{1,17}(\.\d+)?")
_TIME_OF_DAY = re.compile(r"[T ]\d\d(:?\d\d)?(:?\d\d)?([.,])?")
MICROS_RANGE = range(
    (dt.datetime.min.replace(tzinfo=dt.UTC) - EPOCH) // MICROSECOND,
    (dt.datetime.max.replace(tzinfo=dt.UTC) - EPOCH) // MICROSECOND + 1,
)


def zone(name: str | None) -> dt.tzinfo:
    """An IANA name or an offset such as +01:00; UTC by default."""
    if name is None or name in ("UTC", "Z"):
        return dt.UTC
    try:
        if name[:1] in ("+", "-"):
            return dt.time.fromisoformat(f"00:00{name}").tzinfo or dt.UTC
        return zoneinfo.ZoneInfo(name)
    except ValueError, OSError, zoneinfo.ZoneInfoNotFoundError:
        raise BadValue(f"no time zone {show(name)}") from None


def to_micros(
    value: object, *, end: bool = False, tz: dt.tzinfo = dt.UTC, clock: Clock | None = None
) -> int:
    """A date without a zone is in `tz`. Date math needs a `clock`.

    With `end`, a day or a time without its smaller units stands for its last microsecond.
    """
    try:
        micros = _micros(value, end, tz, clock)
    except BadValue:
        raise
    except ValueError, OverflowError:
        micros = None
    if micros is None:
        raise BadValue(
            f"{show(value)} is not a date: give a datetime, ISO 8601 text or epoch milliseconds"
        )
    if micros not in MICROS_RANGE:
        raise BadValue(f"{show(value)} is outside the years 1 to 9999; a number is in milliseconds")
    return micros


def from_micros(micros: int, tz: dt.tzinfo = dt.UTC) -> dt.datetime:
    return (EPOCH + micros * MICROSECOND).astimezone(tz)


def round_down(moment: dt.datetime, unit: str) -> dt.datetime:
    """The start of `moment`'s year, month, week, day, hour, minute or second, on its own clock."""
    if unit == "w":
        return round_down(moment - dt.timedelta(days=moment.weekday()), "d")
    starts = {"month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0, "microsecond": 0}
    smaller = dict(list(starts.items())["yMdhms".index(unit.replace("H", "h")) :])
    return moment.replace(**smaller)  # type: ignore[arg-type]


def shift(moment: dt.datetime, amount: int, unit: str) -> dt.datetime:
    """Days and longer follow the calendar; hours and shorter are elapsed time."""
    if unit in _FIXED_UNITS:
        elapsed = dt.timedelta(seconds=amount * _FIXED_UNITS[unit])
        return (moment.astimezone(dt.UTC) + elapsed).astimezone(moment.tzinfo)
    if unit in "dw":
        return moment + dt.timedelta(days=amount * (7 if unit == "w" else 1))
    year, month = divmod(
        moment.year * 12 + moment.month - 1 + amount * (12 if unit == "y" else 1), 12
    )
    last_day = calendar.monthrange(year, month + 1)[1]
    return moment.replace(year=year, month=month + 1, day=min(moment.day, last_day))


def _micros(value: object, end: bool, tz: dt.tzinfo, clock: Clock | None) -> int | None:
    if isinstance(value, dt.datetime):
        return _since_epoch(value if value.tzinfo else value.replace(tzinfo=tz))
    if isinstance(value, dt.date):
        value = value.isoformat()
    if isinstance(value, str):
        return _from_text(value.strip(), end, tz, clock)
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return round(value * 1000) + (999 if end and isinstance(value, int) else 0)
    return None


def _from_text(text: str, end: bool, tz: dt.tzinfo, clock: Clock | None) -> int | None:
    if clock is not None and text.startswith("now"):
        return _evaluate(clock().astimezone(tz), text[3:], end)
    if clock is not None and "||" in text:
        anchor, _, steps = text.partition("||")
        return _evaluate(from_micros(to_micros(anchor, tz=tz), tz), steps, end)
    if _YEAR_OR_MONTH.fullmatch(text):
        text = f"{text}-01-01"[:10]
    elif len(text) != len("yyyymmdd") and _MILLISECONDS.fullmatch(text):
        return _micros(float(text) if "." in text else int(text), end, tz, None)
    moment = dt.datetime.fromisoformat(text)
    if end:
        moment = _fill_missing_units(moment, text)
    return _micros(moment, end, tz, None)


def _fill_missing_units(moment: dt.datetime, text: str) -> dt.datetime:
    time = _TIME_OF_DAY.search(text)
    given = 0 if time is None else 1 + sum(part is not None for part in time.groups())
    ends = {"hour": 23, "minute": 59, "second": 59, "microsecond": 999_999}
    return moment.replace(**dict(list(ends.items())[given:]))  # type: ignore[arg-type]


def _evaluate(moment: dt.datetime, steps: str, end: bool) -> int:
    if _MATH_STEP.sub("", steps):
        raise BadValue(f"{show(steps)} is not date math, such as -1d, +2h or /M")
    for sign, amount, unit, rounding in _MATH_STEP.findall(steps):
        if not rounding:
            moment = shift(moment, int(sign + (amount or "1")), unit)
        elif end:
            following = _since_epoch(shift(round_down(moment, rounding), 1, rounding))
            moment = from_micros(following - 1, moment.tzinfo or dt.UTC)
        else:
            moment = round_down(moment, rounding)
    return _since_epoch(moment)


def _since_epoch(moment: dt.datetime) -> int:
    return (moment - EPOCH) // MICROSECOND
