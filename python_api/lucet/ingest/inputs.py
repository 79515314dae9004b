"""Reads whatever `add` is given as chunks of dicts."""

import copy
import datetime
import itertools
import os
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lucet.errors import DocumentError
from lucet.schema import Schema
from lucet.validation import show
from lucet.values import PLAIN

_IMMUTABLE = PLAIN | {datetime.date, datetime.datetime}


@dataclass
class Chunk:
    rows: list[dict[str, Any]]
    """They may be the caller's own dicts, so they are never changed."""
    types: Mapping[str, Any] = field(default_factory=dict)
    """The schema entries that typed columns call for, by dotted name."""
    locate: Callable[[int], str] | None = None
    """Says where the input's nth row is, such as its line."""
    embedded: Sequence[Mapping[str, str]] = ()
    """For each row of an export: by vector field, a digest of the text that the vector is of."""


Chunks = Generator[Chunk]
NextSize = Callable[[], int]
"""Says how many rows make a chunk of a good size in bytes."""


def chunks(documents: object, next_size: NextSize, schema: Schema) -> Chunks:
    """`schema` settles what a column's name or type leaves open."""
    # These readers yield `Chunk`s, and their libraries are slow to import.
    from lucet.ingest.reader import Reader

    if isinstance(documents, str | os.PathLike):
        documents = Reader(documents)
    if isinstance(documents, Reader):
        yield from documents.chunks(next_size, schema)
        return
    if isinstance(documents, Mapping) or _is_table(documents):
        documents = [documents]
    if isinstance(documents, bytes) or not isinstance(documents, Iterable):
        raise DocumentError(f"add: expected dicts, a table or a path, got {show(documents)}")
    items = iter(documents)
    first = list(itertools.islice(items, 1))
    items = itertools.chain(first, items)
    if first and _is_table(first[0]):
        from lucet.ingest.frames import table_chunks

        for table in items:
            if not _is_table(table):
                raise DocumentError(f"add: expected another table, got {show(table)}")
            yield from table_chunks(table, next_size, schema)
        return
    rows = items if isinstance(documents, list | tuple) else map(_detached, items)
    while chunk := list(itertools.islice(rows, next_size())):
        yield Chunk(chunk if set(map(type, chunk)) == {dict} else list(map(_as_dict, chunk)))


def _is_table(value: object) -> bool:
    kind = type(value)
    return kind is not dict and (
        hasattr(kind, "__arrow_c_stream__")
        or any(base.__name__ in ("DataFrame", "LazyFrame") for base in kind.__mro__)
    )


def _as_dict(row: object) -> dict[str, Any]:
    if type(row) is dict:
        return row
    if not isinstance(row, Mapping):
        raise DocumentError(f"add: a document is a dict, not {show(row)}")
    return dict(row)


def _detached(row: object) -> dict[str, Any]:
    """A generator may fill the same dict or array again before the chunk is complete."""
    document = _as_dict(row)
    if _IMMUTABLE.issuperset(map(type, document.values())):
        return document.copy()
    return {key: _copied(value) for key, value in document.items()}


def _copied(value: object) -> object:
    if type(value) in _IMMUTABLE:
        return value
    if type(value) is list and _IMMUTABLE.issuperset(map(type, value)):
        return value.copy()
    if type(value) is dict and _IMMUTABLE.issuperset(map(type, value.values())):
        return value.copy()
    try:
        return copy.deepcopy(value)
    except TypeError, RecursionError:
        return value  # No field takes it, and the error that follows names the document.
