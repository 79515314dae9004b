"""Splits the chunks of an `add` among the shards, and infers new fields once for all of them."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lucet.catalog import Catalog
from lucet.errors import DocumentError
from lucet.fields.containers import Object
from lucet.fields.vectors import Vectors
from lucet.ingest.batch import Batch, checked_ids
from lucet.ingest.confinement import filled_in, wanted_values
from lucet.ingest.inputs import Chunk, Chunks, chunks
from lucet.ingest.tables import BadField, Values
from lucet.lens import Lens
from lucet.ray.crossing import pack
from lucet.ray.definitions import Specs, news
from lucet.ray.routing import Router, shard_of
from lucet.schema import Schema
from lucet.validation import BadValue
from lucet.values import scalar

_FIRST_ROWS = 512
_ROWS_PER_SHARD = 4096
_MAX_ROWS = 32_768
_TARGET_BYTES = 8 * 2**20


class Part(NamedTuple):
    """One shard's rows of a chunk."""

    chunk: Chunk
    positions: list[int]
    """Where each row was in the whole input."""


@dataclass
class Piece:
    """A chunk, ready to send. Its packed values may be in Ray's object store."""

    fields: Specs
    """Those that are new in it."""
    parts: dict[int, Any]
    """Each a packed `Part`, by shard."""
    claims: Any
    """Under `route_by`, a packed dict of each id's key."""


def id_taken(id: str, route_by: str) -> DocumentError:
    """It does not name the other value, which may be another tenant's."""
    return DocumentError(
        f'document "{id}": its id is in use under another "{route_by}"; to move a document, '
        "delete it first"
    )


class Splitter:
    def __init__(self, catalog: Catalog, lens: Lens, router: Router, position: int = 0) -> None:
        """`position` counts the input's rows before those that this one will see."""
        self._first_schema = self._schema = catalog.schema
        self._wanted = wanted_values(lens.conditions(catalog), catalog.schema)
        self._router = router
        self._position = position
        self.next_rows = _FIRST_ROWS

    def chunks(self, documents: object) -> Chunks:
        return chunks(documents, lambda: self.next_rows, self._first_schema)

    def split(self, chunk: Chunk) -> Piece:
        rows, router = chunk.rows, self._router
        if self._wanted:
            rows = [filled_in(row, self._wanted) for row in rows]
        fields = self._infer(Chunk(rows, chunk.types, chunk.locate))
        try:
            ids = _ids(rows, self._schema.id_field)
            keys = ids if router.route_by is None else router.keys(rows, router.route_by)
        except BadField as error:
            raise self._error(chunk, error) from None
        members: dict[int, list[int]] = {}
        homes = {key: shard_of(key, router.shards) for key in set(keys)}
        for row, key in enumerate(keys):
            members.setdefault(homes[key], []).append(row)
        parts = {shard: self._part(chunk, rows, own) for shard, own in members.items()}
        self._position += len(rows)
        fitting = _TARGET_BYTES * len(rows) // sum(map(len, parts.values()))
        self.next_rows = max(1, min(fitting, _ROWS_PER_SHARD * router.shards, _MAX_ROWS))
        claims = None if router.route_by is None else _claims(ids, keys, router.route_by)
        return Piece(fields, parts, claims)

    def _infer(self, chunk: Chunk) -> Specs:
        before = self._schema
        if not _is_known(chunk.rows, "", before, chunk.types):
            self._schema = Batch(chunk, before, self._position).schema
        return news(before, self._schema)

    def _part(self, chunk: Chunk, rows: list[dict[str, Any]], own: list[int]) -> bytes:
        embedded = [chunk.embedded[row] for row in own] if chunk.embedded else ()
        positions = [self._position + row for row in own]
        part = Part(Chunk([rows[row] for row in own], embedded=embedded), positions)
        return pack(part, DocumentError)

    def _error(self, chunk: Chunk, error: BadField) -> DocumentError:
        number = self._position + error.row
        place = chunk.locate(number) if chunk.locate else f"position {number}"
        return DocumentError(f"document at {place}: {error}")


def _ids(rows: list[dict[str, Any]], id_field: str) -> list[str]:
    return Values(id_field, range(len(rows)), [row.get(id_field) for row in rows]).apply(_required)


def _required(ids: list[Any]) -> list[str]:
    if not set(map(type, ids)) <= {str, int} and any(scalar(id) is None for id in ids):
        raise BadValue("a sharded index needs an id for each document, so that a write can repeat")
    return checked_ids(ids)


def _claims(ids: list[str], keys: list[str], route_by: str) -> bytes:
    claims = dict(zip(ids, keys, strict=True))
    if len(claims) < len(ids):
        for id, key in zip(ids, keys, strict=True):
            if claims[id] != key:
                raise id_taken(id, route_by)
    return pack(claims)


def _is_known(
    objects: Sequence[Mapping[Any, Any]], prefix: str, schema: Schema, types: Mapping[str, Any]
) -> bool:
    """True only if indexing the objects cannot change the schema. It is far quicker than that."""
    for key in set(itertools.chain.from_iterable(objects)):
        name = f"{prefix}{key}"
        field = schema.declared.get(name)
        if isinstance(field, Object):
            inner = _objects([each.get(key) for each in objects]) if field.enabled else []
            if inner is None or not _is_known(inner, f"{name}.", schema, types):
                return False
        elif field is None and name != schema.id_field:
            if name in types or any(each.get(key) is not None for each in objects):
                return False
        elif isinstance(field, Vectors) and field.dims is None:
            return False
    return True


def _objects(values: list[Any]) -> list[dict[Any, Any]] | None:
    """None unless each value is nothing, a dict or a list of dicts."""
    items = [item for each in values for item in (each if type(each) is list else [each])]
    found = [item for item in items if item is not None]
    return found if set(map(type, found)) <= {dict} else None
