"""The query types by name, and what all of them share: `boost`, `_name` and the limits."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from lucet import limits, plan
from lucet.errors import QueryError
from lucet.fields.base import Field
from lucet.plan import Plan
from lucet.queries.scope import Scope
from lucet.validation import (
    BadValue,
    Options,
    Weight,
    mapping,
    only_entry,
    parse,
    unsupported,
    within,
)
from lucet.values import SEQUENCES
from lucet_bridge import lending

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class QueryOptions(Options, kw_only=True):
    boost: Weight = 1.0
    name: str | None = msgspec.field(default=None, name="_name")


Compiler = Callable[[Any, Scope, str], tuple[Plan, QueryOptions]]


QUERY_TYPES: dict[str, Compiler] = {}


type Builder[OptionsT] = Callable[[OptionsT, Scope, str], Plan]


def query[OptionsT: QueryOptions](
    name: str, options: type[OptionsT]
) -> Callable[[Builder[OptionsT]], Builder[OptionsT]]:
    """Registers a query of the form `{name: {options}}`."""

    def register(build: Builder[OptionsT]) -> Builder[OptionsT]:
        def compile_body(body: object, scope: Scope, path: str) -> tuple[Plan, QueryOptions]:
            given = parse(options, body, path)
            return build(given, scope, path), given

        QUERY_TYPES[name] = compile_body
        return build

    return register


def field_query[FieldBuilderT: Callable[[Field, Any, Scope, str], Plan]](
    name: str, options: type[QueryOptions], short: str | None = None
) -> Callable[[FieldBuilderT], FieldBuilderT]:
    """Registers `{name: {field: {options}}}`. A bare value in their place is the option `short`."""

    def register(build: FieldBuilderT) -> FieldBuilderT:
        def compile_body(body: object, scope: Scope, path: str) -> tuple[Plan, QueryOptions]:
            field_name, value = only_entry(body, path, "field")
            field = scope.field(field_name)
            path = f"{path}.{field_name}"
            if short is not None and not hasattr(value, "keys") and not hasattr(value, "to_dict"):
                value = {short: value}
            given = parse(options, value, path)
            try:
                return build(field, given, scope, path), given
            except BadValue as error:
                raise QueryError(f"{path}: {error}") from None

        QUERY_TYPES[name] = compile_body
        return build

    return register


def beside_field[OptionsT: QueryOptions](
    body: object, options: type[OptionsT], scope: Scope, path: str
) -> tuple[str, Any, OptionsT]:
    """Takes apart `{field: value, **options}`."""
    entries = mapping(body, path)
    known = options.__struct_encode_fields__
    # No option takes a list or a dict, so a field may have an option's name.
    given = {
        key: value
        for key, value in entries.items()
        if key in known and not isinstance(value, (dict, *SEQUENCES))
    }
    others = {key: value for key, value in entries.items() if key not in given}
    if len(others) > 1 and (stray := [key for key in others if key not in scope.schema.fields]):
        raise QueryError(f"{path}: {unsupported('option', stray[-1], known)}")
    return *only_entry(others, path, "field"), parse(options, given, path)


def compile_query(body: object, scope: Scope, path: str) -> Plan:
    if type(body) is not dict and lending.is_query(body):
        scope.count_clauses(1, path)
        return ("lucene", lending.give(body))
    name, options = only_entry(body, path, "query type")
    compiler = QUERY_TYPES.get(name)
    if compiler is None:
        raise QueryError(f"{path}: {unsupported('query type', name, QUERY_TYPES)}")
    return compile_with(compiler, options, scope, f"{path}.{name}")


def compile_with(compiler: Compiler, body: object, scope: Scope, path: str) -> Plan:
    scope.clauses += 1
    scope.depth += 1
    if scope.depth > limits.QUERY_DEPTH or scope.clauses > limits.QUERY_CLAUSES:
        root = path.partition(".")[0]
        within(limits.QUERY_DEPTH, scope.depth, root, "the nesting depth of a query")
        within(limits.QUERY_CLAUSES, scope.clauses, root, "the clauses in a request")
    try:
        compiled, common = compiler(body, scope, path)
    except BadValue as error:
        raise QueryError(f"{path}: {error}") from None
    finally:
        scope.depth -= 1
    if common.boost != 1:
        compiled = plan.boosted(compiled, common.boost)
    if common.name is not None:
        scope.named[common.name] = compiled
    return compiled


def compile_each(bodies: object, scope: Scope, path: str) -> list[Plan]:
    """One query, or a list of them."""
    if bodies is None:
        return []
    if not isinstance(bodies, (list, tuple)):
        return [compile_query(bodies, scope, path)]
    return [compile_query(body, scope, f"{path}[{i}]") for i, body in enumerate(bodies)]
