"""The catalog that all shards share, in a form that crosses between processes.

Its revision is the index's id, a count and a random part, so the newer of two sorts last. Shards
commit a change one by one, and whoever finds them apart brings the others up to the newest.
"""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from lucet.catalog import Bm25, Catalog
from lucet.fields.base import Field
from lucet.schema import Schema, spelled_out
from lucet.writing import Transaction

Specs = dict[str, dict[str, Any]]
"""Schema entries by dotted name, each object before its fields."""

_ANALYSIS = ("analyzer", "search_analyzer")


def first_revision(index_id: str) -> str:
    return _revision(index_id, 0)


def next_revision(revision: str) -> str:
    index_id, count, _ = revision.split("-")
    return _revision(index_id, int(count) + 1)


def _revision(index_id: str, count: int) -> str:
    return f"{index_id}-{count:012}-{os.urandom(4).hex()}"


@dataclass(frozen=True)
class Definition:
    revision: str
    id_field: str
    fields: Specs
    bm25: Bm25
    sort_by: list[str]
    aliases: dict[str, dict[str, Any]]

    @classmethod
    def of(cls, catalog: Catalog) -> Definition:
        schema = catalog.schema
        fields = {name: field.spec for name, field in schema.declared.items()}
        return cls(
            catalog.revision,
            schema.id_field,
            fields,
            catalog.bm25,
            catalog.sort_by,
            catalog.aliases,
        )

    @classmethod
    def joined(cls, changed: Iterable[Definition], revision: str) -> Definition:
        """Only the shards that embedded a text know how wide its model's vectors are."""
        first, *others = changed
        fields = dict(first.fields)
        for other in others:
            fields |= {
                name: {**fields.get(name, {}), **spec} for name, spec in other.fields.items()
            }
        return dataclasses.replace(first, fields=fields, revision=revision)

    def outline(self) -> Catalog:
        """The catalog for a process without a JVM: all of it, but with no working analyzers."""
        schema = declared(_Outline(self.id_field), self.fields)
        return Catalog(schema, self.bm25, self.sort_by, self.aliases, self.revision)

    def adopt(self, transaction: Transaction) -> None:
        schema = declared(transaction.catalog.schema.copy(), self.fields)
        transaction.change(schema=schema, aliases=self.aliases)
        transaction.catalog = dataclasses.replace(transaction.catalog, revision=self.revision)


def declared(schema: Schema, fields: Specs) -> Schema:
    """Declares, in `schema` itself, those of `fields` that it does not have as they are."""
    for name, spec in fields.items():
        if name not in schema.declared or schema.declared[name].spec != spec:
            schema.declare(name, spec)
    return schema


def news(before: Schema, after: Schema) -> Specs:
    return {
        name: field.spec
        for name, field in after.declared.items()
        if field is not before.declared.get(name)
    }


class _Outline(Schema):
    def declare(self, name: str, spec: object) -> Field:
        whole = spelled_out(spec, name)
        field = super().declare(name, _unanalysed(whole))
        field.spec = whole
        return field


def _unanalysed(spec: Mapping[str, Any]) -> dict[str, Any]:
    plain = {key: value for key, value in spec.items() if key not in _ANALYSIS}
    if "fields" in plain:
        plain["fields"] = {name: _unanalysed(each) for name, each in plain["fields"].items()}
    return plain
