"""Creating and opening indexes."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lucet import folders
from lucet.catalog import Bm25, Catalog, NotOurs
from lucet.errors import QueryError, SchemaError, StorageError
from lucet.fields.base import Field
from lucet.folders import PathLike
from lucet.foreign.store import Description, ForeignStore, unreadable
from lucet.index import Index
from lucet.schema import Schema
from lucet.store import Store
from lucet.validation import Weight, listed, parse


def create(
    path: PathLike | None = None,
    schema: Mapping[str, Any] | None = None,
    *,
    id_field: str = "id",
    exist_ok: bool = False,
    sort_by: str | Sequence[str] | None = None,
    bm25: Mapping[str, float] | None = None,
    lock_timeout: float = 10.0,
) -> Index:
    """A new index in the folder `path`, or in memory. Nothing is ever overwritten.

    `schema` is Elasticsearch's `properties`; a bare string is a type. Other fields are inferred
    as they appear. With `exist_ok`, an index that is already there is opened, if it agrees with
    the other arguments.
    """
    wanted = new_catalog(schema, id_field, sort_by, bm25)
    folder = None if path is None else folders.resolved(path)
    exists = folder is not None and folders.holds_index(folder)
    if folder is not None and not exists:
        folders.prepare(folder)
    with _opening(folder, lock_timeout) as store:
        exists = exists or not store.create(wanted)
        if exists and not exist_ok:
            raise StorageError(
                f"an index already exists at {folder}; use lucet.open, or pass exist_ok=True"
            )
        store.open()
        if exists:
            reconcile(store, wanted, sort_by is not None, bm25 is not None)
    return Index(store)


def existing(
    folder: Path,
    schema: object,
    id_field: object,
    bm25: object,
    exact_lengths: bool,
    lock_timeout: float,
) -> Index:
    """`lucet.open`, of a folder that holds an index."""
    description = Description.parse(schema, id_field, bm25, exact_lengths)
    with contextlib.suppress(NotOurs), _opening(folder, lock_timeout) as store:
        try:
            store.open()
        except QueryError as error:
            raise unreadable(folder, error) from None
        for name, given in (("schema", schema), ("id_field", id_field), ("bm25", bm25)):
            if given is not None:
                raise SchemaError(
                    f"{name}: it describes an index written elsewhere; this one has its own"
                )
        return Index(store)
    return Index(ForeignStore.opened(folder, lock_timeout, description))


@contextlib.contextmanager
def _opening(folder: Path | None, lock_timeout: float) -> Iterator[Store]:
    store = Store(folder, parse(Weight, lock_timeout, "lock_timeout", SchemaError))
    try:
        yield store
    except BaseException:
        store.close()
        raise


def new_catalog(schema: object, id_field: str, sort_by: object, bm25: object) -> Catalog:
    fields = Schema.parse(
        {} if schema is None else schema, parse(str, id_field, "id_field", SchemaError)
    )
    sort_names = parse(list[str], listed(sort_by), "sort_by", SchemaError)
    for name in sort_names:
        if schema is None and name != id_field:
            fields.declare(name, "keyword")
    settings = parse(Bm25, {} if bm25 is None else bm25, "bm25", SchemaError)
    catalog = Catalog(fields, settings, sort_names, {})
    catalog.layout()
    return catalog


def reconcile(store: Store, wanted: Catalog, compare_sort: bool, compare_bm25: bool) -> None:
    """Raises if an existing index contradicts `wanted`, and declares the fields that it lacks."""
    found = store.catalog
    _agree("id_field", wanted.schema.id_field, found.schema.id_field)
    if compare_sort:
        _agree("sort_by", wanted.sort_by, found.sort_by)
    if compare_bm25:
        _agree("bm25", wanted.bm25, found.bm25)
    if _missing_fields(wanted.schema, found.schema):
        with store.transaction() as transaction:
            schema = transaction.catalog.schema.copy()
            for field in _missing_fields(wanted.schema, schema):
                if field.name == schema.id_field:
                    raise SchemaError(f"schema.{field.name}: the index's ids have no type")
                if "model" in field.spec and len(Index(store)):
                    raise SchemaError(
                        f"schema.{field.name}: the documents already in the index would have no "
                        "vectors; copy them into a new index that has the field"
                    )
                schema.declare(field.name, field.spec)
            transaction.change(schema=schema)


def _missing_fields(wanted: Schema, found: Schema) -> list[Field]:
    for name, field in wanted.declared.items():
        if name in found.declared:
            existing = found.declared[name].spec
            # Without `dims`, a vector field leaves its width to the first document.
            dims = {"dims": existing["dims"]} if "dims" in existing else {}
            _agree(f"schema.{name}", {**dims, **field.spec}, existing)
    return [field for name, field in wanted.declared.items() if name not in found.declared]


def _agree(name: str, wanted: object, found: object) -> None:
    if wanted != found:
        raise SchemaError(f"{name}: the existing index has {found}, not {wanted}")
