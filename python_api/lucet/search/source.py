"""Which parts of a document come back, and putting them together again."""

from collections.abc import Iterator, Sequence
from typing import Any

from lucet.errors import QueryError
from lucet.fields.vectors import Vectors
from lucet.plan import Plan
from lucet.schema import Schema, fits
from lucet.validation import Options, listed, parse, unknown
from lucet.values import decode_source, values_at

_SOURCE: Plan = ("source",)


class SourceOptions(Options, kw_only=True):
    includes: list[str] | str | None = None
    excludes: list[str] | str | None = None
    exclude_vectors: bool | None = None


class SourceShape:
    """The columns to fetch, and how a row of them becomes a document."""

    def __init__(
        self,
        vectors: Sequence[Vectors] = (),
        includes: Sequence[str] = (),
        excludes: Sequence[str] = (),
    ) -> None:
        self._vectors = vectors
        self._includes = includes
        self._excludes = excludes
        self.columns = [_SOURCE, *((field.element, field.name) for field in vectors)]

    def build(self, source: bytes, *vectors: bytes | None) -> dict[str, Any]:
        document: dict[str, Any] = decode_source(source)
        for field, raw in zip(self._vectors, vectors, strict=True):
            # A vector that was given inside an object is kept in the source too.
            if raw is not None and not _holds(document, field.name):
                document[field.name] = field.restore(raw)
        if self._includes or self._excludes:
            return self._filtered(document, "", not self._includes)
        return document

    def build_all(self, columns: list[list[Any]]) -> Iterator[dict[str, Any]]:
        """Its own columns come first."""
        if self is _AS_STORED:
            return map(decode_source, columns[0])
        return map(self.build, *columns[: len(self.columns)], strict=True)

    def _filtered(self, document: dict[str, Any], prefix: str, included: bool) -> dict[str, Any]:
        kept = {}
        for key, value in document.items():
            path = f"{prefix}{key}"
            if not _covered(path, self._excludes):
                wanted = included or _covered(path, self._includes)
                value = self._inside(value, f"{path}.", wanted)
                if wanted or value:
                    kept[key] = value
        return kept

    def _inside(self, value: object, prefix: str, wanted: bool) -> Any:
        if isinstance(value, dict):
            return self._filtered(value, prefix, wanted)
        if isinstance(value, list):
            items = [self._inside(item, prefix, wanted) for item in value]
            return items if wanted else [item for item in items if item]
        return value if wanted else None


_AS_STORED = SourceShape()


def whole(schema: Schema) -> SourceShape:
    return SourceShape([field for field in schema.vector_fields if field.nested is None])


def source_shape(spec: object, schema: Schema, path: str = "source") -> SourceShape | None:
    """None if no source is wanted. Vectors come back only where they are asked for."""
    if isinstance(spec, bool):
        return whole(schema) if spec else None
    if spec is None:
        inner = [field.name for field in schema.vector_fields if "." in field.name]
        return SourceShape(excludes=inner) if inner else _AS_STORED
    if isinstance(spec, str | list | tuple):
        spec = {"includes": listed(spec)}
    options = parse(SourceOptions, spec, path)
    includes, excludes = listed(options.includes), listed(options.excludes)
    for name in (*includes, *excludes):
        _check_known(name, schema, path)
    for name in schema.declared.keys() & includes:
        schema.require_stored(schema.declared[name])
    vectors = []
    for field in schema.vector_fields:
        named = any(fits(field.name, pattern) for pattern in includes)
        if options.exclude_vectors or (options.exclude_vectors is None and not named):
            excludes.append(field.name)
        elif field.nested is None:
            vectors.append(field)
    return SourceShape(vectors, includes, excludes)


def _check_known(name: str, schema: Schema, path: str) -> None:
    known = [*schema.declared, schema.id_field]
    if "*" not in name and not any(
        f"{each}.".startswith(f"{name}.") or name.startswith(f"{each}.") for each in known
    ):
        raise QueryError(f"{path}: {unknown('field', name, known)}")


def _covered(path: str, patterns: Sequence[str]) -> bool:
    return any(fits(path, pattern) or path.startswith(f"{pattern}.") for pattern in patterns)


def _holds(document: dict[str, Any], name: str) -> bool:
    return "." in name and any(value is not None for value in values_at(document, name))
