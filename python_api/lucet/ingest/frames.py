"""pandas, Polars and Arrow data as chunks. Typed columns keep their types."""

import collections
import datetime
import itertools
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import types as kinds

from lucet import dates
from lucet.errors import DocumentError
from lucet.fields.vectors import Vectors
from lucet.ingest.inference import MIN_LIST_DIMS, STRING
from lucet.ingest.inputs import Chunk, Chunks, NextSize
from lucet.schema import Schema

_SCALAR_TYPES = {
    pa.bool_(): "boolean",
    pa.int8(): "byte",
    pa.int16(): "short",
    pa.int32(): "integer",
    pa.int64(): "long",
    pa.uint8(): "short",
    pa.uint16(): "integer",
    pa.uint32(): "long",
    pa.uint64(): "unsigned_long",
    pa.float16(): "half_float",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.date32(): "date",
    pa.date64(): "date",
    pa.string(): STRING,
    pa.large_string(): STRING,
    pa.string_view(): STRING,
}
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType)
_POLARS_ROWS = 65_536


def table_chunks(table: Any, next_size: NextSize, schema: Schema) -> Chunks:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(table, pandas.DataFrame):
        yield from _pandas_chunks(table, next_size, schema)
        return
    parts = [table]
    if polars and isinstance(table, polars.LazyFrame):
        parts = table.collect_batches(chunk_size=_POLARS_ROWS)
    elif polars and isinstance(table, polars.DataFrame):
        parts = table.iter_slices(_POLARS_ROWS)
    try:
        for part in parts:
            batches = pa.RecordBatchReader.from_stream(part)
            yield from arrow_chunks(batches, batches.schema.names, next_size, schema)
    except (pa.ArrowException, TypeError) as error:
        raise DocumentError(f"add: cannot read the {type(table).__name__}: {error}") from None


def arrow_chunks(
    batches: Iterable[Any], names: Sequence[str], next_size: NextSize, schema: Schema
) -> Chunks:
    check_distinct(names)
    for batch in batches:
        start = 0
        while start < len(batch) and names:
            part, columns = batch.slice(start, next_size()), Columns(schema)
            values = list(map(columns.values, names, part.columns, strict=True))
            yield Chunk(as_rows(names, values), columns.types)
            start += len(part)


def as_rows(names: Sequence[str], columns: Sequence[list[Any]]) -> list[dict[str, Any]]:
    return list(map(dict, map(zip, itertools.repeat(names), zip(*columns, strict=True))))


def check_distinct(names: Sequence[object]) -> None:
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise DocumentError(f'{count} columns are named "{name}"')


def _pandas_chunks(frame: Any, next_size: NextSize, schema: Schema) -> Chunks:
    """A named index is data, such as the ids. An unnamed one only numbers the rows."""
    levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
    names = [*levels, *frame.columns]
    check_distinct(names)
    start = 0
    while start < len(frame) and names:
        part, columns = frame.iloc[start : start + next_size()], Columns(schema)
        series = [*map(part.index.get_level_values, levels), *(each for _, each in part.items())]
        yield Chunk(
            as_rows(names, list(map(columns.of_pandas, names, series, strict=True))), columns.types
        )
        start += len(part)


class Columns:
    """Turns the columns of one chunk into Python values, and gathers the types they call for."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self.types: dict[str, Any] = {}

    def of_pandas(self, name: str, series: Any) -> list[Any]:
        if series.dtype != object:
            try:
                return self.values(name, pa.array(series, from_pandas=True))
            except pa.ArrowException, TypeError:
                pass  # Such as categories of mixed types, which Python objects can hold.
        missing = np.asarray(series.isna()).tolist()
        return [None if gap else each for each, gap in zip(series.tolist(), missing, strict=True)]

    def values(self, name: str, array: Any) -> list[Any]:
        array = _plain(array)
        kind = array.type
        try:
            if isinstance(kind, _LISTS):
                return self._lists(name, array)
            if kinds.is_struct(kind) and kind.num_fields:
                keys = [field.name for field in kind]
                inner = list(
                    map(
                        self.values, [f"{name}.{key}" for key in keys], array.flatten(), strict=True
                    )
                )
                return _with_nulls(as_rows(keys, inner), array)
            spec = "date" if kinds.is_timestamp(kind) else _SCALAR_TYPES.get(kind)
            if spec is not None:
                self.types[name] = spec
            return python_values(array)
        except (ValueError, OverflowError, KeyError, pa.ArrowException) as error:
            if isinstance(error, DocumentError):
                raise
            raise DocumentError(f'column "{name}" of type {kind}: {error}') from None

    def _lists(self, name: str, array: Any) -> list[Any]:
        items = _plain(array.flatten())
        lengths = array.value_lengths().fill_null(0).to_numpy()
        flat: Any
        if self._holds_vectors(name, array, items, lengths):
            flat = _numbers(items)
        else:
            flat = self.values(name, items)
        ends = [0, *np.cumsum(lengths).tolist()]
        return _with_nulls([flat[start:end] for start, end in itertools.pairwise(ends)], array)

    def _holds_vectors(self, name: str, array: Any, items: Any, lengths: Any) -> bool:
        matrices = isinstance(items.type, _LISTS)
        element = items.type.value_type if matrices else items.type
        if not (kinds.is_floating(element) or kinds.is_integer(element)):
            return False
        if name in self._schema.declared:
            return isinstance(self._schema.declared[name], Vectors)
        if matrices:
            array, lengths = items, items.value_lengths().fill_null(0).to_numpy()
        if kinds.is_fixed_size_list(array.type):
            return bool(kinds.is_floating(element) or element == pa.int8())
        # Rows of another length then raise, rather than turn the vectors into lists of numbers.
        present = lengths[lengths > 0]
        usual = len(present) == 0 or (
            (median := np.sort(present)[len(present) // 2]) >= MIN_LIST_DIMS
            and (present == median).mean() > 0.5
        )
        return bool(kinds.is_floating(element) and usual and (len(present) or array.null_count))


def python_values(array: Any) -> list[Any]:
    """`to_pylist`, which is many times slower than NumPy for dates."""
    kind = array.type
    if kinds.is_timestamp(kind):
        values: list[Any] = array.to_numpy(zero_copy_only=False).astype("datetime64[us]").tolist()
        if kind.tz is None:
            return values
        zone, utc = dates.zone(kind.tz), datetime.UTC
        return [each and each.replace(tzinfo=utc).astimezone(zone) for each in values]
    if kinds.is_date(kind):
        values = array.to_numpy(zero_copy_only=False).astype("datetime64[D]").tolist()
    elif kinds.is_time(kind):
        values = [None if each is None else each.isoformat() for each in array.to_pylist()]
    elif kinds.is_nested(kind):
        values = array.to_pylist(maps_as_pydicts="strict")
    else:
        values = array.to_pylist()
    return values


def _plain(array: Any) -> Any:
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if kinds.is_dictionary(array.type):
        labels = array.dictionary
        if kinds.is_string_view(labels.type):
            labels = labels.cast(pa.large_string())
        return labels.take(array.indices)
    if isinstance(array.type, pa.FixedShapeTensorType) and len(array.type.shape) == 1:
        return array.storage
    return array


def _numbers(items: Any) -> Any:
    """A flat array of numbers, or a matrix with a row for each list. A null becomes NaN."""
    if not isinstance(items.type, _LISTS):
        return items.to_numpy(zero_copy_only=False)
    if len(items.value_lengths().unique()) > 1:
        raise ValueError("its vectors differ in length")
    return _numbers(items.flatten()).reshape(len(items), -1) if len(items) else np.empty(0)


def _with_nulls(values: list[Any], array: Any) -> list[Any]:
    if array.null_count:
        for row in np.flatnonzero(array.is_null().to_numpy(zero_copy_only=False)).tolist():
            values[row] = None
    return values
