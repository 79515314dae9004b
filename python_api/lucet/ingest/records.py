"""JSON and JSON Lines. Each object becomes the document that `json.loads` would give."""

import itertools
import json
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from lucet.ingest import portable
from lucet.ingest.inputs import Chunk, Chunks, NextSize
from lucet.ingest.sources import Source, renames
from lucet.schema import Schema
from lucet.validation import BadValue, show

_ITEM_BYTES = 2**24  # DuckDB holds several buffers of twice this size.

_decode = msgspec.json.Decoder().decode


def decode(text: str) -> Any:
    try:
        return _decode(text)
    except msgspec.DecodeError, RecursionError:
        pass
    try:
        return json.loads(text)  # It takes the NaN that Python writes, and has better messages.
    except json.JSONDecodeError as error:
        raise BadValue(f"invalid JSON at column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise BadValue(f"invalid JSON: {error}") from None


class JsonLines:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._started: Iterator[tuple[int, str]] | None = None

    def _lines(self) -> Iterator[tuple[int, str]]:
        """Goes on from `settings`, since a stream cannot be opened twice."""
        started, self._started = self._started, None
        if started is not None:
            return started
        numbered = enumerate(itertools.chain.from_iterable(self._source.lines()), 1)
        return (each for each in numbered if each[1].strip())

    def _document(self, number: int, line: str) -> dict[str, Any]:
        try:
            return _as_document(decode(line))
        except BadValue as error:
            other = '; if this is not JSON Lines, pass format="json" or format="csv"'
            raise self._source.error(f"{error}{other if number == 1 else ''}", number) from None

    def settings(self) -> dict[str, Any]:
        lines = self._lines()
        first = list(itertools.islice(lines, 1))
        self._started = itertools.chain(first, lines)
        return portable.settings(self._document(*first[0])) if first else {}

    def chunks(self, next_size: NextSize, schema: Schema) -> Chunks:
        lines, count = self._lines(), 0
        while block := list(itertools.islice(lines, next_size())):
            rows = list(itertools.starmap(self._document, block))
            numbers = [number for number, _ in block]
            if not count and portable.HEADER in rows[0]:
                del rows[0], numbers[0]
            if rows:
                yield _chunk(rows, self._locator(numbers, count), count, schema)
            count += len(rows)

    def _locator(self, numbers: list[int], start: int) -> Callable[[int], str]:
        return lambda row: self._source.place(numbers[row - start])


def json_chunks(source: Source, next_size: NextSize, schema: Schema) -> Chunks:
    def locate(row: int) -> str:
        return f"item {row + 1} of {source.name}"

    items, count = _json_items(source, schema), 0
    while rows := list(itertools.islice(items, next_size())):
        for row, item in enumerate(rows, count):
            if type(item) is not dict:
                raise source.error(f"item {row + 1}: a document is an object, not {show(item)}")
        yield _chunk(rows, locate, count, schema)
        count += len(rows)


def _json_items(source: Source, schema: Schema) -> Iterator[Any]:
    """The items of an array, or the objects that follow one another."""
    from lucet.ingest.database import connected

    key = source.options.records
    with source.spooled() as copy, connected(copy, source) as database:
        result = database.execute(
            "FROM read_json_objects(?, format = 'auto', maximum_object_size = ?)",
            [str(copy), _ITEM_BYTES if key is None else min(2**30, copy.stat().st_size + 2**10)],
        )
        texts = result.fetchmany(2)
        alone = len(texts) == 1
        while texts:
            for (text,) in texts:
                try:
                    item = decode(text or "null")
                    if key is not None:
                        yield from _held(item, key)
                        continue
                    if alone:
                        _refuse_wrapper(item, schema)
                except BadValue as error:
                    raise source.error(error) from None
                yield item
            texts = result.fetchmany(256)


def _held(item: object, key: str) -> list[Any]:
    for part in [key] if isinstance(item, dict) and key in item else key.split("."):
        item = item.get(part) if isinstance(item, dict) else None
    if not isinstance(item, list):
        raise BadValue(f'it has no list under the key "{key}"')
    return item


def _refuse_wrapper(item: object, schema: Schema) -> None:
    if isinstance(item, dict) and schema.id_field not in (*item, *renames(item, schema).values()):
        for key, value in item.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                raise BadValue(
                    f'it holds one object, with no "{schema.id_field}" but a list of objects; '
                    f'if those are the documents, pass records="{key}"'
                )


def _as_document(item: object) -> dict[str, Any]:
    if type(item) is not dict:
        raise BadValue(f"a document is an object, not {show(item)}")
    return item


def _chunk(
    rows: list[dict[str, Any]], locate: Callable[[int], str], start: int, schema: Schema
) -> Chunk:
    keys = set(itertools.chain.from_iterable(rows))
    embedded = []
    if portable.NOTES in keys:
        embedded = [portable.restore(row, locate, i) for i, row in enumerate(rows, start)]
    # Row by row, as the keys of a JSON file's objects may differ.
    if any(renames([key], schema) for key in keys):
        by_keys = {names: renames(names, schema) for names in set(map(tuple, rows))}
        for i, row in enumerate(rows):
            if renamed := by_keys[tuple(row)]:
                rows[i] = {renamed.get(key, key): value for key, value in row.items()}
    return Chunk(rows, locate=locate, embedded=embedded)
