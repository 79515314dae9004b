"""Takes documents apart into one column for each field, and infers the fields that are new.

Work goes a column at a time, so that the common case runs in Python's built-ins.
"""

import datetime
import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lucet.errors import SchemaError
from lucet.fields.base import Field
from lucet.fields.containers import Nested, Object
from lucet.fields.vectors import Vectors
from lucet.ingest.inference import infer, infer_vectors
from lucet.plan import Plan
from lucet.schema import Schema
from lucet.validation import BadValue, show
from lucet.values import SEQUENCES, check_depth, scalar

_NEVER_NULL = frozenset({str, int, bool, bytes, dict, datetime.date, datetime.datetime})
_chained = itertools.chain.from_iterable


class BadField(Exception):
    def __init__(self, row: int, name: object, reason: object) -> None:
        super().__init__(f'field "{name}": {reason}')
        self.row = row


@dataclass
class Values:
    """The values under one name, and the row of each, in ascending order."""

    name: str
    rows: Sequence[int]
    items: list[Any]

    @functools.cached_property
    def kinds(self) -> set[type]:
        return set(map(type, self.items))

    def apply(self, convert: Callable[[list[Any]], list[Any]]) -> list[Any]:
        """Converts all at once, and only after a failure looks for the row to blame."""
        try:
            return convert(self.items)
        except BadValue as error:
            failure = BadField(self.rows[0], self.name, error)
        for row, item in zip(self.rows, self.items, strict=True):
            try:
                convert([item])
            except BadValue as error:
                raise BadField(row, self.name, error) from None
        raise failure

    def present(self, *, split_lists: bool) -> Values:
        """Without nulls and NaNs, which both mean that there is no value."""
        kinds = self.kinds
        if kinds <= _NEVER_NULL or (kinds <= {float, int} and _no_nan(self.items)):
            return self
        if kinds - {type(None)} <= _NEVER_NULL | {float}:
            there = [item is not None and item == item for item in self.items]
            return self._only(there)
        if split_lists and kinds - {type(None)} == {list}:
            lists = [item or () for item in self.items]
            owners = map(itertools.repeat, self.rows, map(len, lists), strict=True)
            flat = Values(self.name, list(_chained(owners)), list(_chained(lists)))
            if flat.kinds - {type(None)} <= _NEVER_NULL | {float}:
                return flat.present(split_lists=False)
        rows: list[int] = []
        kept = Values(self.name, rows, [])
        for row, item in zip(self.rows, self.items, strict=True):
            before = len(kept.items)
            try:
                _append(item, kept.items, split_lists, 0)
            except BadValue as error:
                raise BadField(row, self.name, error) from None
            rows.extend([row] * (len(kept.items) - before))
        return kept

    def _only(self, chosen: list[bool]) -> Values:
        rows, items = (list(itertools.compress(each, chosen)) for each in (self.rows, self.items))
        return Values(self.name, rows, items)


def _no_nan(numbers: list[Any]) -> bool:
    return all(map(operator.eq, numbers, numbers, strict=True))


def _append(item: object, items: list[Any], split_lists: bool, depth: int) -> None:
    if type(item) not in _NEVER_NULL:
        item = scalar(item)
        if item is None or (isinstance(item, float) and item != item):
            return
        if split_lists and isinstance(item, SEQUENCES):
            check_depth(depth)
            for each in item:
                _append(each, items, split_lists, depth + 1)
            return
    items.append(item)


def _uniform(objects: list[Any]) -> dict[str, list[Any]] | None:
    """The columns of plain dicts that all have the same keys."""
    if set(map(type, objects)) != {dict} or len(set(map(len, objects))) > 1:
        return None
    if not all(type(key) is str for key in objects[0]):
        return None
    try:
        return {key: list(map(operator.itemgetter(key), objects)) for key in objects[0]}
    except KeyError:
        return None


def by_key(objects: list[Any], rows: Sequence[int], prefix: str) -> Iterator[Values]:
    if (columns := _uniform(objects)) is not None:
        yield from (Values(prefix + key, rows, items) for key, items in columns.items())
        return
    keys = dict.fromkeys(_chained(objects))
    for key in keys:
        if not isinstance(key, str):
            row = next(row for row, each in zip(rows, objects, strict=True) if key in each)
            raise BadField(row, f"{prefix}{key}", f"a field's name is a string, not {show(key)}")
    if len(keys) * len(objects) <= 4 * sum(map(len, objects)):
        for key in keys:
            yield Values(prefix + key, rows, [each.get(key) for each in objects])
        return
    sparse: dict[str, tuple[list[int], list[Any]]] = {key: ([], []) for key in keys}
    for row, each in zip(rows, objects, strict=True):
        for key, item in each.items():
            sparse[key][0].append(row)
            sparse[key][1].append(item)
    for key, (owners, items) in sparse.items():
        yield Values(prefix + key, owners, items)


class TableBuilder:
    """Builds the tables of one chunk. `schema` is replaced by a copy once a field is new."""

    def __init__(self, schema: Schema, types: Mapping[str, Any]) -> None:
        self.schema = self._given = schema
        self._types = types

    def table(self, columns: list[Values], row_count: int, nested: str | None = None) -> Plan:
        """(row count, columns, nested tables)"""
        found: dict[str, list[Values]] = defaultdict(list)
        for values in columns:
            self._gather(values, found, nested)
        indexed: list[Plan] = []
        children = []
        for name, parts in found.items():
            field, values = self.schema.declared[name], _merged(parts)
            if isinstance(field, Nested):
                children.append((name, list(values.rows), self._nested_table(values)))
            else:
                for each in (field, *field.subfields.values()):
                    indexed.extend(_column(each, values, row_count))
        return (row_count, indexed, children)

    def _nested_table(self, objects: Values) -> Plan:
        count = len(objects.items)
        try:
            columns = list(by_key(objects.items, range(count), f"{objects.name}."))
            return self.table(columns, count, objects.name)
        except BadField as error:
            error.row = objects.rows[error.row]
            raise

    def _gather(self, given: Values, found: dict[str, list[Values]], nested: str | None) -> None:
        field, values = self._resolve(given)
        if field is None or not values.items:
            return
        if field.nested != nested:
            reason = f'give it inside an object of the nested field "{field.nested}"'
            raise BadField(values.rows[0], field.name, reason)
        if isinstance(field, Object):
            if not field.enabled:
                return
            values.apply(lambda items: [_as_object(field, item) for item in items])
            if not isinstance(field, Nested):
                for inner in by_key(values.items, values.rows, f"{field.name}."):
                    self._gather(inner, found, nested)
                return
        found[field.name].append(values)

    def _resolve(self, given: Values) -> tuple[Field | None, Values]:
        name = given.name
        field = self.schema.declared.get(name)
        if field is None and name == self.schema.id_field:
            return None, given
        if field is None and name in self._types:
            field = self._declare(given, self._types[name])
        if field is None or field.holds_arrays:
            whole = given.present(split_lists=False)
            if field is None and whole.items and (spec := infer_vectors(whole.items)):
                field = self._declare(whole, spec)
            if isinstance(field, Vectors):
                return self._with_width(field, whole), whole
        values = given.present(split_lists=not (field and field.holds_arrays))
        if field is None and values.items:
            field = self._declare(values, values.apply(lambda items: [infer(items)])[0])
        return field, values

    def _with_width(self, field: Vectors, values: Values) -> Field:
        if field.dims is not None or not values.items:
            return field
        first = Values(values.name, values.rows[:1], values.items[:1])
        [dims] = first.apply(lambda items: [field.width(items[0])])
        return self._declare(values, {**field.spec, "dims": dims})

    def _declare(self, values: Values, spec: object) -> Field:
        if self.schema is self._given:
            self.schema = self.schema.copy()
        try:
            return self.schema.declare(values.name, spec)
        except SchemaError as error:
            reason = str(error).removeprefix(f"schema.{values.name}").lstrip(".: ")
            raise BadField(values.rows[0], values.name, reason) from None


def _as_object(field: Field, item: object) -> object:
    if not isinstance(item, Mapping):
        raise field.mismatch(item)
    return item


def _merged(parts: list[Values]) -> Values:
    """One field can arrive both as {"a.b": 1} and as {"a": {"b": 1}}."""
    if len(parts) == 1:
        return parts[0]
    pairs = [pair for part in parts for pair in zip(part.rows, part.items, strict=True)]
    pairs.sort(key=lambda pair: pair[0])
    return Values(parts[0].name, [row for row, _ in pairs], [item for _, item in pairs])


def _column(field: Field, values: Values, row_count: int) -> Iterator[Plan]:
    rows, converted = values.rows, values.apply(field.convert)
    if field.skips_values:
        rows = [row for row, item in zip(rows, converted, strict=True) if item is not None]
        converted = [item for item in converted if item is not None]
    if isinstance(field, Vectors):
        for row, following in itertools.pairwise(rows):
            if row == following:
                raise BadField(row, field.name, "a document has one vector; use a nested field")
    if (data := field.indexed(converted)) is not None:
        yield (None if rows == range(row_count) else list(rows), data)
