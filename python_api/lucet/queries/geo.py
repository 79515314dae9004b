"""Queries on points."""

import re
from collections.abc import Callable
from typing import Any, Literal

import msgspec

from lucet import plan
from lucet.fields.geo import GeoPoint, as_point, degrees, geohash_cell
from lucet.plan import Plan
from lucet.queries import units
from lucet.queries.registry import QUERY_TYPES, QueryOptions, beside_field
from lucet.queries.scope import Scope, reporting
from lucet.validation import BadValue, Options, parse, show

_WELL_KNOWN_BOX = re.compile(r"\s*BBOX\s*\(([^,]*),([^,]*),([^,]*),([^,]*)\)\s*", re.IGNORECASE)


class Geo(QueryOptions, kw_only=True):
    ignore_unmapped: bool = False
    validation_method: Literal["STRICT", "strict"] = "STRICT"


def _register[GeoT: Geo](
    name: str, options: type[GeoT], build: Callable[[str, Any, GeoT, str], Plan]
) -> None:
    def compile_body(body: object, scope: Scope, path: str) -> tuple[Plan, QueryOptions]:
        field_name, value, given = beside_field(body, options, scope, path)
        if given.ignore_unmapped and field_name not in scope.schema.fields:
            return plan.NONE, given
        field = scope.field(field_name)
        if not isinstance(field, GeoPoint):
            field.refuse("be searched by place: that needs a geo_point")
        path = f"{path}.{field_name}"
        with reporting(path):
            return build(field.name, value, given, path), given

    QUERY_TYPES[name] = compile_body


class Distance(Geo, kw_only=True):
    distance: Any
    distance_type: Literal["arc"] = "arc"


def _within_distance(field: str, centre: object, options: Distance, path: str) -> Plan:
    radius = units.metres(options.distance)
    if not radius:
        raise BadValue("the distance must be greater than zero")
    return ("geo_distance", field, *as_point(centre), radius)


class Box(Options, kw_only=True):
    top_left: Any = None
    bottom_right: Any = None
    top_right: Any = None
    bottom_left: Any = None
    top: Any = None
    bottom: Any = None
    left: Any = None
    right: Any = None
    wkt: Any = None


def _within_box(field: str, body: object, options: Geo, path: str) -> Plan:
    given = msgspec.structs.asdict(parse(Box, body, path))
    found = [
        side for key, value in given.items() if value is not None for side in _sides(key, value)
    ]
    sides = dict(found)
    if len(found) != 4 or len(sides) != 4:
        raise BadValue("give each of top, bottom, left and right once, or two opposite corners")
    top, bottom = (degrees(sides[name], "latitude", 90) for name in ("top", "bottom"))
    left, right = (degrees(sides[name], "longitude", 180) for name in ("left", "right"))
    if top < bottom:
        raise BadValue(f"the top ({top}) is below the bottom ({bottom})")
    return ("geo_box", field, bottom, top, left, right)


def _sides(key: str, value: object) -> list[tuple[str, object]]:
    if key == "wkt":
        found = _WELL_KNOWN_BOX.fullmatch(value) if isinstance(value, str) else None
        if found is None:
            raise BadValue(f'{show(value)} is not like "BBOX (left, right, top, bottom)"')
        return list(zip(("left", "right", "top", "bottom"), found.groups(), strict=True))
    vertical, _, horizontal = key.partition("_")
    if not horizontal:
        return [(key, value)]
    corners = geohash_cell(value) or (as_point(value),) * 2
    return [
        (vertical, corners[vertical == "top"][0]),
        (horizontal, corners[horizontal == "right"][1]),
    ]


_register("geo_distance", Distance, _within_distance)
_register("geo_bounding_box", Geo, _within_box)
