"""What every field type has. A type that cannot do something says so with `BadValue`."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NoReturn

import msgspec

from lucet import dates, plan
from lucet.errors import SchemaError
from lucet.plan import Plan
from lucet.validation import BadValue, Options, parse, show


class FieldOptions(Options, kw_only=True):
    type: str


class ScalarOptions(FieldOptions, kw_only=True):
    fields: dict[str, Any] | None = None
    store: bool | None = None
    doc_values: Literal[True] | None = None
    eager_global_ordinals: bool | None = None


# They ask Elasticsearch for speed, or for what every field has here, and change no answer.
_HINTS = frozenset(
    {
        "store",
        "doc_values",
        "eager_global_ordinals",
        "term_vector",
        "index_prefixes",
        "index_phrases",
    }
)


@dataclass(frozen=True, kw_only=True)
class Bounds:
    gt: object = None
    gte: object = None
    lt: object = None
    lte: object = None
    tz: datetime.tzinfo = datetime.UTC
    clock: dates.Clock | None = None
    format: str | None = None


class Field:
    """A field of a schema. It never changes once the schema is built."""

    holds_arrays: ClassVar[bool] = False
    """Whether a list is one value, not several."""

    skips_values = False
    """Whether `convert` gives None for some values, which are then not indexed."""

    def __init__(self, name: str, spec: dict[str, Any], nested: str | None) -> None:
        self.name = name
        self.nested = nested
        """The path of the nested field that this one is inside."""
        self.spec = spec
        self.subfields: dict[str, Field] = {}
        self.configure()

    def configure(self) -> None:
        self.options(ScalarOptions)

    def options[OptionsT: FieldOptions](self, kind: type[OptionsT]) -> OptionsT:
        """Checks the spec, and writes its defaults out, so that a stored schema keeps them."""
        options = parse(kind, self.spec, f"schema.{self.name}", SchemaError)
        given = msgspec.structs.asdict(options)
        self.spec = {k: v for k, v in given.items() if v is not None and k not in _HINTS}
        return options

    @property
    def type(self) -> str:
        return str(self.spec["type"])

    def convert(self, values: list[Any]) -> list[Any]:
        """The values as Java indexes them."""
        return [self.convert_one(value) for value in values]

    def convert_one(self, value: object) -> object:
        self.refuse("be indexed")

    def indexed(self, converted: list[Any]) -> Plan | None:
        """The column that carries converted values to Java; None if the field is only stored."""
        return None

    @property
    def exact(self) -> Field:
        """The field that holds this one's whole values, for `where`, sorting and buckets."""
        return self

    def equals(self, value: object) -> Plan:
        self.refuse("be compared with a value")

    def term(self, value: object, clock: dates.Clock) -> Plan:
        """Elasticsearch's `term`, where that differs from equality."""
        return self.equals(value)

    def any_of(self, values: Sequence[object]) -> Plan:
        return plan.constant(plan.any_of([self.equals(value) for value in values]))

    def terms(self, values: Sequence[object], clock: dates.Clock) -> Plan:
        """Elasticsearch's `terms`, where that differs from membership."""
        return self.any_of(values)

    def range(self, bounds: Bounds) -> Plan:
        self.refuse("be searched by range")

    def term_range(self, bounds: Bounds) -> Plan:
        """`range`, for a type whose terms sort as its values do."""
        lower = bounds.gte if bounds.gt is None else bounds.gt
        upper = bounds.lte if bounds.lt is None else bounds.lt
        ends = [None if end is None else self.encode(end) for end in (lower, upper)]
        return ("term_range", self.name, *ends, bounds.gt is None, bounds.lt is None)

    def exists(self) -> Plan:
        return ("exists", self.name)

    @property
    def column(self) -> Plan:
        """The doc values that sorting, collapsing and aggregations read: (encoding, field)."""
        self.refuse("be sorted, collapsed or aggregated")

    @property
    def numbers(self) -> Plan:
        """`column`, for arithmetic."""
        self.refuse("be used as a number")

    def encode(self, value: object) -> object:
        """A value as `column` stores it."""
        return self.convert_one(value)

    def decode(self, stored: Any) -> Any:
        """A stored value as Elasticsearch reports it."""
        return stored

    def cursor(self, stored: Any) -> Any:
        """A stored value in a form that JSON keeps and `encode` restores exactly."""
        return self.decode(stored)

    def refuse(self, action: str) -> NoReturn:
        raise BadValue(f'"{self.name}" is of type {self.type}, which cannot {action}')

    def mismatch(self, value: object) -> BadValue:
        return BadValue(f"{show(value)} does not fit a field of type {self.type}")
