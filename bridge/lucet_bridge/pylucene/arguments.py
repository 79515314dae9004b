"""Which Python values fit which Java types, how well, and their conversion.

A value is first reduced to a kind, which holds all that the choice of an overload depends on.
"""

import functools
import math
import numbers
from collections.abc import Callable
from typing import Any

import jpype
import numpy as np

from lucet_bridge.pylucene.errors import InvalidArgsError
from lucet_bridge.pylucene.values import (
    BOXES,
    PRIMITIVES,
    STRING,
    JObject,
    is_subtype,
    java_type,
    to_jpype,
)

type Kind = Any
NO_FIT = math.inf

_BOXING = 10
_REALS = ("double", "float")
# The types that each kind of scalar fits, best first. An integer's kind is the range that holds it.
_FITS = {
    "boolean": ("boolean",),
    "byte": ("int", "long", "short", "byte", *_REALS),
    "short": ("int", "long", "short", *_REALS),
    "int": ("int", "long", *_REALS),
    "long": ("long", *_REALS),
    "double": _REALS,
    "char": (STRING, "char"),
    "string": (STRING,),
    "bytes": ("byte[]",),
}
_INTEGERS = ((7, "byte"), (15, "short"), (31, "int"), (63, "long"))


def kind_of(value: Any) -> Kind:
    """A name for a scalar, a set of kinds for a sequence, JPype's class for a Java object."""
    if isinstance(value, JObject):
        return type(to_jpype(value))
    if isinstance(value, str):
        return "char" if len(value) == 1 and value <= "\uffff" else "string"
    if value is None:
        return None
    if isinstance(value, bool | np.bool_):
        return "boolean"
    if isinstance(value, jpype.JObject):
        return type(value)
    if isinstance(value, float):
        return "double"
    if isinstance(value, int | numbers.Integral):
        bits = int(value if int(value) >= 0 else ~value).bit_length()
        return next((name for most, name in _INTEGERS if bits <= most), "too large")
    if isinstance(value, bytes | bytearray):
        return "bytes"
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind == "f":
        return frozenset({"double"})
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return frozenset(map(kind_of, value))
    return "double" if isinstance(value, numbers.Real) else "foreign"


@functools.cache
def cost(kind: Kind, target: str) -> float:
    """How far a kind is from a Java type: 0 for a natural fit, up to `NO_FIT`."""
    if kind is None:
        return NO_FIT if target in BOXES else 0
    if isinstance(kind, frozenset):
        if not target.endswith("[]"):
            return NO_FIT
        return max((cost(item, target[:-2]) for item in kind), default=0)
    if not isinstance(kind, str):
        if target in BOXES:
            return _BOXING if is_subtype(kind, BOXES[target]) else NO_FIT
        return 0 if is_subtype(kind, target) else NO_FIT
    fits = _FITS.get(kind, ())
    if target in fits:
        return fits.index(target)
    if PRIMITIVES.get(target) in fits:
        return _BOXING + fits.index(PRIMITIVES[target])
    if fits and target not in BOXES and is_subtype(java_type(_as_object(kind)), target):
        return 2 * _BOXING
    return NO_FIT


@functools.cache
def writer(kind: Kind, target: str) -> Callable[[Any], Any]:
    """Converts values of a kind that fits `target`. JPype sees the result as exactly that type."""
    jpype_type = java_type(target)
    if kind is None:
        return lambda _: jpype_type @ None
    if isinstance(kind, frozenset):
        return functools.partial(_array, target[:-2], kind)
    if not isinstance(kind, str):
        if target in BOXES:
            return lambda box: jpype_type(getattr(_unwrap(box), f"{target}Value")())
        return lambda value: jpype_type @ _unwrap(value)
    if target == "boolean":
        return lambda value: jpype_type(bool(value))
    if target in _REALS:
        return lambda value: jpype_type(float(value))
    if target in BOXES or target == STRING:
        return jpype_type  # type: ignore[no-any-return]
    if target == "byte[]":
        return lambda value: jpype_type(bytes(value))
    if target in PRIMITIVES:
        primitive = writer(kind, PRIMITIVES[target])
        return lambda value: jpype_type.valueOf(primitive(value))
    natural = writer(kind, _as_object(kind))
    return lambda value: jpype_type @ natural(value)


def to_java(value: Any, target: str, place: str) -> Any:
    """Converts one value. `place` names where it goes, for the error."""
    kind = kind_of(value)
    if cost(kind, target) == NO_FIT:
        raise InvalidArgsError(f"{place} must be {short_name(target)}, not {describe(value)}.")
    return writer(kind, target)(value)


def describe(value: Any) -> str:
    return repr(value) if value is None or type(value) is int else type(value).__name__


def short_name(java_name: str) -> str:
    return java_name.rpartition(".")[2].replace("$", ".")


def _as_object(kind: str) -> str:
    best = _FITS[kind][0]
    return BOXES.get(best, best)


def _unwrap(value: Any) -> Any:
    return to_jpype(value) if isinstance(value, JObject) else value


def _array(element: str, kinds: frozenset[Kind], items: Any) -> Any:
    array_type = java_type(f"{element}[]")
    if element in _REALS and all(isinstance(kind, str) for kind in kinds):
        return array_type(np.ascontiguousarray(items, "f4" if element == "float" else "f8"))
    return array_type([writer(kind_of(item), element)(item) for item in items])
