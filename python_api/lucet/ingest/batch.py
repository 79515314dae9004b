"""One chunk of documents as Java takes it: ids, stored sources and a table of columns."""

import datetime
import itertools
import os
from typing import Any

from lucet import limits
from lucet.errors import DocumentError
from lucet.fields.strings import as_id, utf8
from lucet.fields.vectors import Vectors
from lucet.ingest.inputs import Chunk
from lucet.ingest.tables import BadField, TableBuilder, Values, by_key
from lucet.plan import Plan
from lucet.schema import Schema
from lucet.validation import BadValue
from lucet.values import PLAIN, encode_source, preserved, scalar


class Batch:
    def __init__(self, chunk: Chunk, schema: Schema, offset: int) -> None:
        """`offset` counts the input's rows before this chunk."""
        self._chunk = chunk
        self._offset = offset
        self._id_field = schema.id_field
        try:
            self.rows, self.ids = _identified(chunk.rows, schema.id_field)
            columns = list(by_key(self.rows, range(len(self.rows)), ""))
            builder = TableBuilder(schema, chunk.types)
            table = builder.table(columns, len(self.rows))
            self.schema = builder.schema
            sources = _sources(self.rows, columns, self.schema)
        except BadField as error:
            raise self.error(error.row, error) from None
        self.source_bytes = sum(map(len, sources))
        self.plan: Plan = (self.ids, sources, table)

    def error(self, row: int, reason: object) -> DocumentError:
        number = self._offset + row
        place = self._chunk.locate(number) if self._chunk.locate else f"position {number}"
        try:
            name = f' "{as_id(self._chunk.rows[row].get(self._id_field))[:80]}"'
        except BadValue:
            name = ""
        message = f"document{name} at {place}: {reason}"
        return DocumentError(message.encode(errors="backslashreplace").decode())


def _identified(rows: list[dict[str, Any]], id_field: str) -> tuple[list[Any], list[str]]:
    """The rows, each with an id, and those ids as strings."""
    given = Values(id_field, range(len(rows)), [row.get(id_field) for row in rows])
    if not set(map(type, given.items)) <= {str, int}:
        rows = list(rows)
        for i, value in enumerate(given.items):
            if scalar(value) is None:
                given.items[i] = os.urandom(12).hex()
                rows[i] = {**rows[i], id_field: given.items[i]}
    return rows, given.apply(checked_ids)


def checked_ids(values: list[Any]) -> list[str]:
    kinds = set(map(type, values))
    if kinds == {int} and max(map(abs, values)) < 2**64:
        return list(map(str, values))
    ids = values if kinds == {str} and "" not in values else list(map(as_id, values))
    if max(map(len, ids)) * 4 > limits.ID_BYTES and max(map(len, map(utf8, ids))) > limits.ID_BYTES:
        raise BadValue(f"an id is limited to {limits.ID_BYTES} bytes")
    return ids


def _sources(rows: list[dict[str, Any]], columns: list[Values], schema: Schema) -> list[bytes]:
    """Each row as stored. Vectors are left out, as the index has them."""
    special = [
        column
        for column in columns
        if not (column.kinds <= PLAIN or _holds_plain_items(column, schema))
    ]
    if special:
        rows = [row.copy() for row in rows]
    for column in special:
        if isinstance(schema.declared.get(column.name), Vectors):
            for row in column.present(split_lists=False).rows:
                del rows[row][column.name]
            column = Values(
                column.name, column.rows, [rows[i].get(column.name) for i in column.rows]
            )
        kept = column.apply(_preserved)
        for row, value in zip(column.rows, kept, strict=True):
            if column.name in rows[row]:
                rows[row][column.name] = value
    try:
        sources = list(map(encode_source, rows))
        if max(map(len, sources)) <= limits.DOCUMENT_BYTES:
            return sources
    except UnicodeEncodeError, OverflowError, TypeError:
        pass
    raise next(fault for i, row in enumerate(rows) if (fault := _unstorable(i, row)))


def _holds_plain_items(column: Values, schema: Schema) -> bool:
    """Whether its values are all lists, or all dicts, that can be stored as they are."""
    kinds = column.kinds - {type(None)}
    if kinds not in ({list}, {dict}) or isinstance(schema.declared.get(column.name), Vectors):
        return False
    parts = list(filter(None, column.items))
    if kinds == {dict}:
        parts += map(dict.values, parts.copy())
    return PLAIN.issuperset(map(type, itertools.chain.from_iterable(parts)))


def _preserved(values: list[Any]) -> list[object]:
    if set(map(type, values)) == {datetime.date}:  # Days repeat.
        return list(map({day: preserved(day) for day in set(values)}.__getitem__, values))
    return list(map(preserved, values))


def _unstorable(row: int, document: dict[str, Any]) -> BadField | None:
    sizes = {}
    for name, value in document.items():
        try:
            sizes[name] = len(encode_source({name: value}))
        except UnicodeEncodeError:
            return BadField(row, name, "the text has a lone surrogate, which is not Unicode")
        except OverflowError:
            return BadField(row, name, "an integer is limited to 64 bits")
        except TypeError as error:
            return BadField(row, name, error)
    if len(encode_source(document)) <= limits.DOCUMENT_BYTES:
        return None
    reason = f"a document is limited to {limits.DOCUMENT_BYTES // 2**20} MiB"
    return BadField(row, max(sizes, key=sizes.__getitem__), reason)
