"""What an index says of itself in each commit: format, schema, settings and aliases."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from lucet.errors import CorruptIndexError, SchemaError, StorageError
from lucet.fields.strings import Text
from lucet.fields.vectors import DenseVector
from lucet.plan import Plan
from lucet.schema import Schema
from lucet.validation import BadValue, Options

FORMAT = 1


class NotOurs(StorageError):
    """A commit has no catalog."""


class Bm25(Options, kw_only=True):
    k1: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 1.2
    b: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.75


class _Stored(msgspec.Struct):
    id_field: str
    schema: dict[str, Any]
    bm25: Bm25
    sort_by: list[str]
    aliases: dict[str, dict[str, Any]]


def _new_revision() -> str:
    return os.urandom(8).hex()


@dataclass(frozen=True, eq=False)
class Catalog:
    schema: Schema
    bm25: Bm25
    sort_by: list[str]
    aliases: dict[str, dict[str, Any]]
    revision: str = dataclasses.field(default_factory=_new_revision)
    """Names this catalog, so that Java can tell when a plan was made for another."""

    def changed(self, **changes: Any) -> Catalog:
        return dataclasses.replace(self, revision=_new_revision(), **changes)

    @classmethod
    def decode(cls, user_data: Mapping[str, str]) -> Catalog:
        version = user_data.get("lucet.format")
        if version is None:
            raise NotOurs("this Lucene index was not written by Lucet")
        if version != str(FORMAT):
            raise StorageError(
                f"the index has format {version} and this Lucet reads format {FORMAT}: "
                "upgrade Lucet to open it"
            )
        try:
            stored = msgspec.json.decode(user_data["lucet.catalog"], type=_Stored)
            revision = user_data["lucet.revision"]
        except (KeyError, msgspec.DecodeError) as error:
            raise CorruptIndexError(f"the index's catalog is damaged: {error}") from None
        schema = Schema.parse(stored.schema, stored.id_field)
        return cls(schema, stored.bm25, stored.sort_by, stored.aliases, revision)

    def encode(self) -> dict[str, str]:
        stored = _Stored(
            self.schema.id_field, self.schema.to_dict(), self.bm25, self.sort_by, self.aliases
        )
        try:
            text = msgspec.json.encode(stored).decode()
        except UnicodeEncodeError as error:
            raise SchemaError(f"a name or value has a lone surrogate: {error.object!r}") from None
        return {"lucet.format": str(FORMAT), "lucet.revision": self.revision, "lucet.catalog": text}

    def layout(self) -> Plan:
        """What Java needs to know outside any one plan."""
        try:
            sort_keys = [self.schema.field(name).exact.column for name in self.sort_by]
        except BadValue as error:
            raise SchemaError(f"sort_by: {error}") from None
        graphs = [f.graph for f in self.schema.declared.values() if isinstance(f, DenseVector)]
        gaps = [(f.name, f.gap) for f in self.schema.fields.values() if isinstance(f, Text)]
        return (self.bm25.k1, self.bm25.b, sort_keys, graphs, gaps)
