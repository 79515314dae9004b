"""Points on the earth."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lucet.fields.base import Field, FieldOptions
from lucet.plan import Plan
from lucet.validation import BadValue, show
from lucet.values import check_depth, scalar

Point = tuple[float, float]
"""Latitude and longitude."""

_GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz"
_GEOHASH = re.compile(f"[{_GEOHASH_DIGITS}]{{1,12}}")
_WELL_KNOWN_POINT = re.compile(r"POINT\s*\(([^()]*)\)", re.IGNORECASE)
_LISTS = (list, tuple, np.ndarray)


def as_point(value: object) -> Point:
    """Takes each of Elasticsearch's forms. A geohash stands for its cell's south-west corner."""
    if (cell := geohash_cell(value)) is not None:
        return cell[0]
    match _latitude_first(scalar(value)):
        case [latitude, longitude]:
            return degrees(latitude, "latitude", 90), degrees(longitude, "longitude", 180)
    raise BadValue(
        f'{show(value)} is not a point: give {{"lat": ..., "lon": ...}}, [lon, lat], "lat,lon", '
        "GeoJSON, WKT or a geohash"
    )


def _latitude_first(value: object) -> list[Any]:
    if isinstance(value, Mapping):
        if value.keys() == {"lat", "lon"}:
            return [value["lat"], value["lon"]]
        if value.keys() != {"type", "coordinates"} or str(value["type"]).lower() != "point":
            return []
        value = scalar(value["coordinates"])
    elif isinstance(value, str):
        found = _WELL_KNOWN_POINT.fullmatch(value.strip())
        return found[1].split()[::-1] if found else value.split(",")
    return list(value)[::-1] if isinstance(value, _LISTS) else []


def degrees(value: Any, name: str, limit: int) -> float:
    try:
        if not isinstance(value, (bool, *_LISTS)) and -limit <= float(value) <= limit:
            return float(value)
    except TypeError, ValueError, OverflowError:
        pass
    raise BadValue(f"a {name} is a number from -{limit} to {limit}, not {show(value)}")


def geohash_cell(value: object) -> tuple[Point, Point] | None:
    """The south-west and north-east corners; None if `value` is no geohash."""
    if not isinstance(value, str) or not _GEOHASH.fullmatch(value):
        return None
    bits = "".join(f"{_GEOHASH_DIGITS.index(digit):05b}" for digit in value)
    south, north = _interval(bits[1::2], 90)
    west, east = _interval(bits[::2], 180)
    return (south, west), (north, east)


def _interval(bits: str, limit: int) -> tuple[float, float]:
    width = 2 * limit / 2 ** len(bits)
    start = int(bits, 2) * width - limit
    return start, start + width


class GeoPoint(Field):
    holds_arrays = True

    def configure(self) -> None:
        self.options(FieldOptions)

    def convert_one(self, value: object) -> list[Point]:
        return list(_points(value, 0))

    def indexed(self, converted: list[Any]) -> Plan:
        return ("points", self.name, converted)


def _points(value: object, depth: int) -> Iterator[Point]:
    """A list is one point if it starts with a number, and otherwise several."""
    value = scalar(value)
    if isinstance(value, _LISTS) and not (len(value) and _is_number(value[0])):
        check_depth(depth)
        for each in value:
            yield from _points(each, depth + 1)
    elif value is not None:
        yield as_point(value)


def _is_number(value: object) -> bool:
    return not isinstance(scalar(value), (str, Mapping, type(None), *_LISTS))
