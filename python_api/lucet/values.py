"""Python values on their way into an index and back: as given, or as plain JSON."""

import datetime
import decimal
import enum
import math
import uuid
import zoneinfo
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

from lucet import limits
from lucet.validation import BadValue, show

PLAIN = frozenset({str, int, float, bool, bytes, type(None)})
"""The types that MessagePack keeps as they are."""
_BUILT_IN = PLAIN | {dict, list, datetime.date, datetime.datetime}
_JSON_AS_IS = frozenset({str, int, bool, type(None)})
SEQUENCES = (list, tuple, set, frozenset, np.ndarray)

# These codes are part of the index format.
_DATETIME, _DATE, _DECIMAL, _UUID, _ARRAY = range(1, 6)


def scalar(value: object) -> object:
    """The built-in value behind a NumPy, pandas or enum one. Their nulls become None."""
    if type(value) in _BUILT_IN:
        return value
    if isinstance(value, enum.Enum):
        return scalar(value.value)
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        return value.item()
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    for builtin in (str, int, float):
        if isinstance(value, builtin):
            return builtin(value)
    return value


def check_depth(depth: int) -> None:
    if depth > limits.DOCUMENT_DEPTH:
        raise BadValue(f"nested deeper than the limit of {limits.DOCUMENT_DEPTH} levels")


def preserved(value: object, depth: int = 0) -> object:
    """`value` in a form that `encode_source` stores and `decode_source` gives back."""
    if type(value) is datetime.date:
        return Ext(_DATE, value.isoformat().encode())
    value = scalar(value)
    if type(value) in PLAIN:
        return value
    check_depth(depth)
    if isinstance(value, Mapping):
        return {scalar(key): preserved(item, depth + 1) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return Ext(_ARRAY, encode_source((value.dtype.str, value.shape, value.tobytes())))
    if isinstance(value, SEQUENCES):
        return [item if type(item) in PLAIN else preserved(item, depth + 1) for item in value]
    if isinstance(value, datetime.datetime):
        zone = getattr(value.tzinfo, "key", None) or ""
        return Ext(_DATETIME, f"{value.isoformat()} {zone}".encode())
    for code, kind in ((_DATE, datetime.date), (_DECIMAL, decimal.Decimal), (_UUID, uuid.UUID)):
        if isinstance(value, kind):
            return Ext(code, str(value).encode())
    raise BadValue(f"cannot store a {type(value).__name__}: {show(value)}")


def _restore(code: int, data: memoryview) -> object:
    if code == _ARRAY:
        dtype, shape, raw = msgspec.msgpack.decode(data)
        return np.frombuffer(raw, dtype).reshape(shape).copy()
    text = str(data, "utf-8")
    if code == _DATETIME:
        stamp, _, zone = text.partition(" ")
        moment = datetime.datetime.fromisoformat(stamp)
        return moment.astimezone(zoneinfo.ZoneInfo(zone)) if zone else moment
    if code == _DATE:
        return datetime.date.fromisoformat(text)
    return decimal.Decimal(text) if code == _DECIMAL else uuid.UUID(text)


encode_source = msgspec.msgpack.Encoder().encode
decode_source = msgspec.msgpack.Decoder(ext_hook=_restore).decode


def plain(value: object, depth: int = 0, keep: Callable[[object], bool] | None = None) -> Any:
    """A deep copy of `value` that `json.dumps` takes, but for the objects that `keep` picks."""
    if type(value) not in _BUILT_IN:
        value = scalar(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    check_depth(depth // 8)  # A query nests several containers for each of its levels.
    if hasattr(value, "to_dict"):
        value = value.to_dict()
    depth += 1
    if type(value) is dict or (type(value) is not list and isinstance(value, Mapping)):
        return {
            key: item if type(item) in _JSON_AS_IS else plain(item, depth, keep)
            for key, item in value.items()
        }
    if isinstance(value, SEQUENCES):
        return [item if type(item) in _JSON_AS_IS else plain(item, depth, keep) for item in value]
    if keep is not None and keep(value):
        return value
    try:
        return msgspec.to_builtins(value)
    except TypeError:
        raise BadValue(f"cannot store a {type(value).__name__}: {show(value)}") from None


def values_at(value: object, path: str) -> Iterator[object]:
    """The values at a dotted path, whether its keys are dotted or nested, and through lists."""
    if isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from values_at(item, path)
    elif not path:
        yield value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if path == key or path.startswith(f"{key}."):
                yield from values_at(item, path[len(key) + 1 :])
