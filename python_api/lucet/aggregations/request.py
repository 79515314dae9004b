"""A request's `aggs`."""

import functools
from typing import Any

import msgspec

from lucet import plan
from lucet.aggregations import limits
from lucet.aggregations.registry import Body, Level, Site
from lucet.errors import QueryError
from lucet.plan import Plan
from lucet.queries.scope import Scope
from lucet.schema import Schema

_MAX_REMEMBERED_BYTES = 4096
_encode = msgspec.msgpack.Encoder().encode


class Aggregations:
    __slots__ = ("_level", "_typed_keys", "plan")

    def __init__(self, bodies: object, scope: Scope, typed_keys: bool) -> None:
        self._level = _remembered(bodies, scope) or _compile(bodies, scope)
        self._typed_keys = typed_keys
        everything = scope.within_restriction(plan.ALL)
        self.plan: Plan = (self._level.plans, everything, *limits.ALLOWANCES)

    def results(self, answers: list[Any]) -> Body:
        results = self._level.results(answers)
        if self._typed_keys:
            self._level.add_types(results)
        return results


def _compile(bodies: object, scope: Scope) -> Level:
    return Level(bodies, Site(scope, "aggs"), "aggs")


def _remembered(bodies: object, scope: Scope) -> Level | None:
    """Applications ask for the same facets with every query, so those are compiled once."""
    try:
        encoded = _encode(bodies)
    except (TypeError, ValueError, OverflowError, RecursionError):
        return None
    if len(encoded) > _MAX_REMEMBERED_BYTES:
        return None
    decoded, level = _compile_alone(encoded, scope.schema)
    # Values of different types, such as a date and its text, can be encoded alike.
    return level if decoded == bodies else None


@functools.lru_cache(maxsize=256)
def _compile_alone(encoded: bytes, schema: Schema) -> tuple[object, Level | None]:
    """No level if it depends on more than the schema, or is wrong."""
    scope = Scope(schema, None)
    try:
        bodies = msgspec.msgpack.decode(encoded)
        level = _compile(bodies, scope)
    except (QueryError, msgspec.DecodeError, RecursionError):
        return None, None
    return bodies, None if scope.read_clock else level
