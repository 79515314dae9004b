"""An index's fields, by their dotted names."""

import copy
import fnmatch
from functools import cached_property
from typing import Any

from lucet import limits, plan
from lucet.errors import SchemaError
from lucet.fields.base import Field
from lucet.fields.containers import Alias, Nested, Object
from lucet.fields.registry import FIELD_TYPES
from lucet.fields.strings import Id, Text
from lucet.fields.vectors import DenseVector, Vectors
from lucet.validation import BadValue, mapping, unknown, unsupported

ID = Id()


class Schema:
    """Once shared it never changes: `declare` is for a new schema or a `copy`."""

    id: Field = ID

    def __init__(self, id_field: str) -> None:
        self.id_field = id_field
        self.declared: dict[str, Field] = {}
        """The fields that a document can name."""
        self.fields: dict[str, Field] = {}
        """Those and their subfields."""

    @classmethod
    def parse(cls, properties: object, id_field: str) -> Schema:
        schema = cls(id_field)
        schema.declare_all(properties)
        for field in schema.declared.values():
            if isinstance(field, Alias):
                schema._check_alias(field)
        return schema

    def _check_alias(self, alias: Alias) -> None:
        path = f"schema.{alias.name}.path"
        target = self.fields.get(alias.path)
        if target is None:
            raise SchemaError(f"{path}: {unknown('field', alias.path, self.fields)}")
        if isinstance(target, Alias | Object) or target.nested != alias.nested:
            raise SchemaError(
                f"{path}: an alias names a field with values, at its own level of nesting"
            )

    def copy(self) -> Schema:
        schema = Schema(self.id_field)
        schema.declared, schema.fields = dict(self.declared), dict(self.fields)
        return schema

    def declare_all(self, properties: object, prefix: str = "") -> None:
        specs = mapping(properties, f"schema.{prefix}".rstrip("."), SchemaError)
        # Sorted, so that a nested field is known before a dotted name inside it.
        for name in sorted(specs) if any("." in name for name in specs) else specs:
            if prefix + name in self.declared:
                raise SchemaError(f'schema: "{prefix}{name}" is declared twice')
            self.declare(prefix + name, specs[name])

    def declare(self, name: str, spec: object) -> Field:
        path = f"schema.{name}"
        if name.startswith(plan.RESERVED_PREFIX):
            raise SchemaError(
                f'{path}: names that start with "{plan.RESERVED_PREFIX}" are reserved'
            )
        if name.count(".") >= limits.DOCUMENT_DEPTH:
            raise SchemaError(f"{path}: deeper than the limit of {limits.DOCUMENT_DEPTH} levels")
        if name not in self.declared and len(self.declared) >= limits.FIELDS:
            raise SchemaError(f"{path}: an index is limited to {limits.FIELDS:,} fields")
        full_spec = spelled_out(spec, path)
        field = _build(name, full_spec, self._enclosing_nested(name))
        for each in (field, *field.subfields.values()):
            if each.name in self.fields and name not in self.declared:
                raise SchemaError(f'{path}: the name "{each.name}" belongs to another field')
            self.fields[each.name] = each
        self.declared[name] = field
        if isinstance(field, Object):
            self.declare_all(full_spec.get("properties") or {}, f"{name}.")
        return field

    def _enclosing_nested(self, name: str) -> str | None:
        while name := name.rpartition(".")[0]:
            if isinstance(self.declared.get(name), Nested):
                return name
        return None

    def field(self, name: object) -> Field:
        field = self.fields.get(name) if isinstance(name, str) else None
        if field is not None:
            return self.field(field.path) if type(field) is Alias else field
        if isinstance(name, str) and name in ("_id", self.id_field):
            return self.id
        raise BadValue(unknown("field", name, [*self.fields, self.id_field]))

    def matching(self, pattern: str) -> list[Field]:
        """The fields whose names fit a pattern with `*`."""
        return list(dict.fromkeys(self.field(name) for name in self.fields if fits(name, pattern)))

    def require_stored(self, field: Field) -> None:
        """Raises if documents come back without the field, as only another's index can."""

    def source_path(self, field: Field) -> str:
        """Where a document holds a field's values. A subfield has its parent's."""
        self.require_stored(field)
        return field.name if field.name in self.declared else field.name.rpartition(".")[0]

    @cached_property
    def text_fields(self) -> list[Text]:
        """The fields that plain words search."""
        return [
            field
            for _, field in sorted(self.fields.items())
            if isinstance(field, Text) and field.searchable and field.nested is None
        ]

    @cached_property
    def vector_fields(self) -> list[Vectors]:
        return [field for field in self.declared.values() if isinstance(field, Vectors)]

    @cached_property
    def embedded_fields(self) -> list[DenseVector]:
        """The vector fields that a model fills."""
        return [f for f in self.vector_fields if isinstance(f, DenseVector) and f.model]

    @cached_property
    def has_nested(self) -> bool:
        return any(isinstance(field, Nested) for field in self.declared.values())

    def to_dict(self) -> dict[str, Any]:
        """Elasticsearch's `properties`, with every default written out."""
        specs = {name: copy.deepcopy(field.spec) for name, field in self.declared.items()}
        properties: dict[str, Any] = {}
        for name, spec in specs.items():
            parent, _, key = name.rpartition(".")
            if "." in name and isinstance(self.declared.get(parent), Object):
                specs[parent].setdefault("properties", {})[key] = spec
            else:
                properties[name] = spec
        return properties


def fits(name: str, pattern: str) -> bool:
    """Only `*` is special, as in Elasticsearch."""
    return fnmatch.fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))


def spelled_out(spec: object, path: str) -> dict[str, Any]:
    if isinstance(spec, str):
        return {"type": spec}
    options = mapping(spec, path, SchemaError)
    if "properties" in options or "enabled" in options:
        return {"type": "object", **options}
    return options


def _build(name: str, spec: dict[str, Any], nested: str | None) -> Field:
    kind = spec.get("type")
    if kind is None:
        raise SchemaError(f'schema.{name}: "type" is required')
    if not isinstance(kind, str) or kind not in FIELD_TYPES:
        raise SchemaError(f"schema.{name}: {unsupported('type', kind, FIELD_TYPES)}")
    field = FIELD_TYPES[kind](name, spec, nested)
    subfields = field.spec.pop("fields", {})
    for key, subspec in subfields.items():
        path = f"schema.{name}.fields.{key}"
        subspec = spelled_out(subspec, path)
        if "fields" in subspec or key in field.subfields:
            raise SchemaError(f"{path}: a subfield needs its own name, and has no subfields")
        subfield = _build(f"{name}.{key}", subspec, nested)
        if isinstance(subfield, Alias | Object | Vectors) or subfield.subfields:
            raise SchemaError(f"{path}: a subfield indexes its parent's values in one other way")
        field.subfields[key] = subfield
        field.spec.setdefault("fields", {})[key] = subfield.spec
    return field
