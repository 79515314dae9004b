"""Which shard a document belongs to, and which shards a view's documents can be on."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from lucet import plan
from lucet.errors import SchemaError
from lucet.fields.numbers import Whole
from lucet.fields.strings import Keyword, Text
from lucet.ingest.tables import BadField, Values
from lucet.plan import Plan
from lucet.ray.manifest import Manifest
from lucet.schema import ID, Schema
from lucet.validation import BadValue
from lucet.values import values_at


def shard_of(key: str, shards: int) -> int:
    """Part of the index format: any change would strand the documents that are stored."""
    digest = hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "big") % shards


def route_spec(name: str, schema: Schema) -> dict[str, Any]:
    """The manifest's entry for the field `name`, if documents can be routed by it."""
    if name in ("_id", schema.id_field):
        raise SchemaError("route_by: leave it out, and documents are routed by their ids")
    field = schema.declared.get(name)
    if field is not None and field.nested is None:
        if isinstance(field, Text) and field.exact is field.twin:
            return {"type": "text", "exact": True}
        if isinstance(field, Whole) or (isinstance(field, Keyword) and not field.skips_values):
            return {"type": field.type}
    raise SchemaError(
        f'route_by: "{name}" must be a keyword without ignore_above, exact text or a whole '
        "number, and not nested"
    )


class Router:
    """A key is a document's `route_by` value as that field stores it, or else its id."""

    def __init__(self, manifest: Manifest) -> None:
        self.shards = manifest.shards
        self.route_by = name = manifest.route_by
        self.field = ID if name is None else Schema("").declare(name, manifest.route_spec).exact

    def key(self, value: object) -> str:
        return str(self.field.encode(value))

    def shard(self, value: object) -> int:
        return shard_of(self.key(value), self.shards)

    def keys(self, rows: Sequence[dict[str, Any]], name: str) -> list[str]:
        """`name` is `route_by`."""
        given = [list(values_at(row, name)) if "." in name else row.get(name) for row in rows]
        values = Values(name, range(len(rows)), given).present(split_lists=True)
        if list(values.rows) != list(range(len(rows))):
            counts = Counter(values.rows)
            row = next(row for row in range(len(rows)) if counts[row] != 1)
            raise BadField(row, name, "documents are routed by it, so each needs exactly one value")
        return values.apply(lambda items: list(map(self.key, items)))

    def guess(self, where: dict[str, Any]) -> int | None:
        """The one shard that a view's `where` names, if it plainly does."""
        try:
            return self.shard(where[self.route_by]) if self.route_by in where else None
        except BadValue:
            return None

    def shards_of(self, filter: Plan | None) -> set[int]:
        """The shards where a compiled filter can match."""
        everywhere = set(range(self.shards))
        match filter:
            case plan.NONE:
                return set()
            case ("term", self.field.name, value):
                keys = [value]
            case ("long_range", self.field.name, lowest, highest) if lowest == highest:
                keys = [lowest]
            case ("terms" | "long_set", self.field.name, values):
                keys = values
            case ("constant" | "boost", inner, *_):
                return self.shards_of(inner)
            case ("bool", must, _, required, *_):
                return everywhere.intersection(*map(self.shards_of, (*must, *required)))
            case _:
                return everywhere
        return {shard_of(str(key), self.shards) for key in keys}
