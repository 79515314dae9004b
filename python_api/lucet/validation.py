"""Checks what users write against typed options, with errors that name the place and the fix."""

import difflib
import re
import reprlib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec
import numpy as np

from lucet.errors import LucetError, QueryError

FLOAT32_MAX = float(np.finfo(np.float32).max)
Weight = Annotated[float, msgspec.Meta(ge=0, le=FLOAT32_MAX)]
Finite = Annotated[float, msgspec.Meta(ge=-FLOAT32_MAX, le=FLOAT32_MAX)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
Positive = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]


class Options(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """Base of every set of options. A subclass declares its own `kw_only`."""


class BadValue(ValueError):
    """A value does not fit its field. Whoever knows the document or the path reports it."""


def parse[T](kind: type[T], body: object, path: str, error: type[LucetError] = QueryError) -> T:
    try:
        return msgspec.convert(body, kind, strict=False)
    except msgspec.ValidationError, UnicodeEncodeError, IndexError:
        pass
    try:
        return msgspec.convert(_builtin(body), kind, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as failure:
        raise error(_explain(str(failure), kind, path)) from None
    except IndexError:  # msgspec takes a NumPy array for a mapping.
        raise error(f"{path}: an array stands where a dict belongs") from None


def mapping(body: object, path: str, error: type[LucetError] = QueryError) -> dict[str, Any]:
    """`body` as a dict with string keys. An object with `to_dict()` stands for its dict."""
    if type(body) is not dict:
        body = _builtin(body)
    if not isinstance(body, dict):
        raise error(f"{path}: expected a dict, got {show(body)}")
    for key in body:
        if not isinstance(key, str):
            raise error(f"{path}: expected a string as key, got {show(key)}")
    return body


def only_entry(body: object, path: str, what: str) -> tuple[str, Any]:
    if type(body) is dict and len(body) == 1:
        [entry] = body.items()
        if type(entry[0]) is str:
            return entry
    entries = mapping(body, path)
    if len(entries) != 1:
        found = ", ".join(f'"{key}"' for key in entries) or "none"
        raise QueryError(f"{path}: expected one {what}, got {found}")
    return next(iter(entries.items()))


def listed(body: object) -> list[Any]:
    """Elasticsearch takes one item wherever it takes a list of them."""
    if body is None:
        return []
    return list(body) if isinstance(body, list | tuple) else [body]


def within(limit: int, value: int, path: str, what: str) -> int:
    if value > limit:
        raise QueryError(f"{path}: {value:,} is over the limit of {limit:,} on {what}")
    return value


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Says that `name` is not known, and what was probably meant."""
    names = {each.lower(): each for each in valid}
    close = difflib.get_close_matches(str(name).lower()[:200], names, n=1)
    if close:
        return f'no {what} "{name}". Did you mean "{names[close[0]]}"?'
    if 0 < len(names) <= 12:
        return f'no {what} "{name}". Choose from: {", ".join(names.values())}'
    return f'no {what} "{name}"'


def unsupported(what: str, name: object, valid: Iterable[str]) -> str:
    """As `unknown`, for a name of the request language, which Elasticsearch may well have."""
    return f'{what} "{name}" is not supported' + unknown(what, name, valid).removeprefix(
        f'no {what} "{name}"'
    )


def show(value: object) -> str:
    return reprlib.repr(value)


def _builtin(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "to_dict") and not isinstance(value, type):
        value = value.to_dict()
    if isinstance(value, Mapping):
        return {k: v.item() if isinstance(v, np.generic) else v for k, v in value.items()}
    return value


def _explain(message: str, kind: type, path: str) -> str:
    message, _, place = message.partition(" - at `$")
    path += place.removesuffix("`")
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.DOTALL):
        return f"{path}: {unsupported('option', found[1], _option_types(kind))}"
    if found := re.fullmatch(r"Object missing required field `(.*)`", message):
        return f'{path}: "{found[1]}" is required'
    if found := re.fullmatch(r"Invalid enum value '(.*)'", message, re.DOTALL):
        option = _option_types(kind).get(place.strip(".`"), kind)
        return (
            f"{path}: {unsupported('value', found[1], _choices(msgspec.inspect.type_info(option)))}"
        )
    return f"{path}: {message[0].lower()}{message[1:]}".replace("`", "")


def _option_types(kind: type) -> dict[str, Any]:
    if not (isinstance(kind, type) and issubclass(kind, msgspec.Struct)):
        return {}
    return {field.encode_name: field.type for field in msgspec.structs.fields(kind)}


def _choices(info: msgspec.inspect.Type) -> list[str]:
    if isinstance(info, msgspec.inspect.UnionType):
        return [choice for member in info.types for choice in _choices(member)]
    return list(map(str, info.values)) if isinstance(info, msgspec.inspect.LiteralType) else []
