"""The inverted index itself, in bulk: terms, postings and term vectors."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lucet import documents
from lucet.fields.base import Field
from lucet.fields.strings import Keyword, Text, as_id, as_text
from lucet.foreign.fields import ForeignText, text_or_bytes
from lucet.queries.scope import Scope, reporting
from lucet.reading import Reading
from lucet.search.places import place_of
from lucet.validation import Count, parse

if TYPE_CHECKING:
    import pandas
    import pyarrow

_NO_LIMIT = 2**31 - 1


class Table(dict[str, NDArray[Any]]):
    """NumPy columns of one length, by name."""

    def to_arrow(self) -> "pyarrow.Table":
        import pyarrow

        return pyarrow.table(dict(self))

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(dict(self))


def terms(name: object, prefix: object, limit: object, reading: Reading) -> Table:
    field = _with_terms(name, reading, "terms.field")
    start = prefix if isinstance(prefix, bytes) else parse(str, prefix, "terms.prefix")
    most = _NO_LIMIT if limit is None else parse(Count, limit, "terms.limit")
    found, docs, occurrences = reading.call(("terms", field.name, start, most))
    return Table(
        term=_objects(map(text_or_bytes, found)),
        doc_freq=_longs(docs),
        total_term_freq=_longs(occurrences),
    )


def postings(name: object, terms: list[object], positions: object, reading: Reading) -> Table:
    field = _with_terms(name, reading, "postings.field")
    placed = parse(bool, positions, "postings.positions")
    with reporting("postings.terms"):
        wanted = list(dict.fromkeys(t if isinstance(t, bytes) else as_text(t) for t in terms))
    rows, ids, freqs, places = reading.call(("postings", field.name, wanted, placed))
    table = Table(term=_objects(wanted).repeat(_longs(rows)), id=_objects(ids), freq=_longs(freqs))
    if placed:
        ends = table["freq"].cumsum().tolist()
        table["positions"] = _objects(
            map(_longs(places).__getitem__, map(slice, [0, *ends], ends, strict=False))
        )
    return table


def term_vectors(name: object, ids: list[object], reading: Reading) -> Table:
    schema = reading.catalog.schema
    with reporting("term_vectors.ids"):
        wanted = list(dict.fromkeys(map(as_id, ids)))
    with reporting("term_vectors.field"):
        field = Scope(schema, reading).field(name)
        if not isinstance(field, Text):
            field.refuse("have term vectors: only text has")
        field.require_searchable()
    recorded = isinstance(field, ForeignText) and field.has_term_vectors
    analysis = None if recorded else (field.analyzer, place_of(field, schema, None))
    query = documents.with_ids(wanted, reading)
    found, vectors = reading.call(("term_vectors", field.name, query, len(wanted), analysis))
    by_id: dict[str, tuple[list[bytes], list[int]]] = dict(zip(found, vectors, strict=True))
    rows = [(id, *by_id[id]) for id in wanted if id in by_id]
    return Table(
        id=_objects(id for id, words, _ in rows for _ in words),
        term=_objects(text_or_bytes(word) for _, words, _ in rows for word in words),
        freq=np.array([freq for _, _, freqs in rows for freq in freqs], np.int64),
    )


def _with_terms(name: object, reading: Reading, path: str) -> Field:
    with reporting(path):
        field = reading.catalog.schema.field(name)
        if isinstance(field, Text):
            field.require_searchable()
        elif not isinstance(field, Keyword):
            field.refuse("list its terms: only text and keywords have them")
    return field


def each(given: object) -> list[object]:
    """One value or several, in a form that a repeated read can go through again."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return list(given)
    return [given]


def _longs(raw: bytes) -> NDArray[np.int64]:
    return np.frombuffer(raw, "<i8").copy()


def _objects(values: Iterable[object]) -> NDArray[Any]:
    return np.fromiter(values, object)
