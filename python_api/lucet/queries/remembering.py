"""Compiles once the parts that applications send with every query, such as a sort or facets."""

import functools
from collections.abc import Callable
from typing import Any

import msgspec

from lucet.errors import QueryError
from lucet.queries.scope import Scope
from lucet.schema import Schema

_MAX_BYTES = 4096
_encode = msgspec.msgpack.Encoder().encode


def remembered[T](compile: Callable[[Any, Scope], T], body: object, schema: Schema) -> T | None:
    """None if `body` is large, wrong, or depends on more than the schema: compile it as usual."""
    try:
        encoded = _encode(body)
    except TypeError, ValueError, OverflowError, RecursionError:
        return None
    if len(encoded) > _MAX_BYTES:
        return None
    compiled: T | None
    decoded, compiled = _compile_alone(compile, encoded, schema)
    # Values of different types, such as a date and its text, can be encoded alike.
    return compiled if decoded == body else None


@functools.lru_cache(maxsize=512)
def _compile_alone(
    compile: Callable[[Any, Scope], object], encoded: bytes, schema: Schema
) -> tuple[object, Any]:
    scope = Scope(schema, None)
    try:
        body = msgspec.msgpack.decode(encoded)
        compiled = compile(body, scope)
    except QueryError, msgspec.DecodeError, RecursionError:
        return None, None
    return body, None if scope.read_clock else compiled
