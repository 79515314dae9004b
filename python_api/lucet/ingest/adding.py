"""Streams documents into a transaction, a batch at a time."""

import contextlib
import dataclasses
from typing import Any

from lucet.documents import get
from lucet.errors import QueryError
from lucet.ingest.batch import Batch
from lucet.ingest.confinement import check_admitted, filled_in, wanted_values
from lucet.ingest.embedding import check_texts_known, with_embeddings
from lucet.ingest.inputs import Chunk, chunks
from lucet.lens import Lens
from lucet.reading import read
from lucet.store import Transaction
from lucet.validation import BadValue

_FIRST_ROWS = 512
_MAX_ROWS = 4096
_TARGET_BYTES = 4 * 2**20
_MAX_BYTES = 4 * _TARGET_BYTES


class Adding:
    """One call of `add`."""

    def __init__(self, transaction: Transaction, lens: Lens) -> None:
        self._transaction = transaction
        self._lens = lens
        self._wanted = wanted_values(
            lens.conditions(transaction.catalog), transaction.catalog.schema
        )
        self._count = 0
        self._next_rows = _FIRST_ROWS

    def add(self, documents: object) -> int:
        schema = self._transaction.catalog.schema
        with contextlib.closing(chunks(documents, lambda: self._next_rows, schema)) as source:
            for chunk in source:
                self.put(chunk)
        return self.finish()

    def put(self, chunk: Chunk) -> None:
        """Takes the next chunk, of any size but empty."""
        schema = self._transaction.catalog.schema
        if self._wanted:
            rows = [filled_in(row, self._wanted) for row in chunk.rows]
            chunk = dataclasses.replace(chunk, rows=rows)
        if schema.embedded_fields:
            chunk = with_embeddings(chunk, schema, self._stored, self._count)
        self._send(chunk)

    def finish(self) -> int:
        """Raises whatever is wrong with the chunks so far, and counts their documents."""
        if self._count:
            check_texts_known(self._transaction.catalog.schema)
        self._transaction.call(("add", None, None))
        return self._count

    def _stored(self, id: str) -> dict[str, Any] | None:
        return read(self._transaction.store, self._lens, None, lambda r: get(id, r))

    def _send(self, chunk: Chunk) -> None:
        transaction, rows = self._transaction, chunk.rows
        batch = Batch(chunk, transaction.catalog.schema, self._count)
        if batch.schema is not transaction.catalog.schema:
            transaction.change(schema=batch.schema)
        row_bytes = batch.source_bytes // len(rows) + sum(
            4 * (field.dims or 0) for field in batch.schema.vector_fields
        )
        self._next_rows = max(1, min(_MAX_ROWS, _TARGET_BYTES // row_bytes))
        if batch.source_bytes > _MAX_BYTES and len(rows) > 1:
            # A batch crosses whole, so it must fit in Java's heap.
            step = min(self._next_rows, len(rows) // 2)
            for start in range(0, len(rows), step):
                self._send(dataclasses.replace(chunk, rows=rows[start : start + step]))
            return
        view = self._lens.resolve(transaction.catalog)
        try:
            check_admitted(batch, self._wanted)
        except BadValue as error:
            raise QueryError(f"where: {error}") from None
        transaction.call(("add", batch.plan, view and view[0]))
        self._count += len(rows)
