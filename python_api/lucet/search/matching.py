"""What a request matches and how that scores: the short forms, `query` and `knn`."""

from collections.abc import Mapping
from typing import Any

from lucet import embeddings, plan
from lucet.errors import QueryError
from lucet.fields.vectors import DenseVector
from lucet.plan import Plan
from lucet.queries.knn import DEFAULT_K, neighbours
from lucet.queries.registry import QUERY_TYPES, compile_each, compile_query, compile_with
from lucet.queries.scope import Scope, reporting
from lucet.queries.text import weighted_fields, words
from lucet.queries.where import compile_where
from lucet.validation import Finite, Positive, listed, mapping, parse, show

MATCHING_OPTIONS = frozenset({"text", "fields", "vector", "k", "where", "filter", "query", "knn"})
_BEYOND_ONE_LEG = MATCHING_OPTIONS - {"text", "query"}
_RIVALS = (("text", "query"), ("vector", "knn"))
_COMPANIONS = (("fields", "text"), ("k", "vector"))


def restrict(request: Mapping[str, Any], scope: Scope) -> None:
    """Applies `where` and `filter` to everything that is compiled in `scope` from here on."""
    if "where" in request or "filter" in request:
        where = compile_where(request["where"], scope) if "where" in request else None
        filters = compile_each(request.get("filter"), scope, "filter")
        scope.restriction = plan.all_of([where, *filters])


def compile_matching(request: Mapping[str, Any], scope: Scope) -> Plan:
    """The union of the lexical leg and each vector leg, scoring their sum."""
    if (
        _BEYOND_ONE_LEG.isdisjoint(request)
        and ("text" in request) != ("query" in request)
        and not scope.schema.embedded_fields
    ):
        return _lexical(request, scope)
    for short, full in _RIVALS:
        if short in request and full in request:
            raise QueryError(f"{short}: give either {short} or {full}; it is short for that")
    embedded = _embedded_fields(request, scope)
    for option, needed in _COMPANIONS:
        if option in request and needed not in request and not embedded:
            raise QueryError(f"{option}: it is supported only beside {needed}")
    restrict(request, scope)
    if embedded or ("text" in request and "vector" in request):
        return _balanced(request, embedded, scope)
    legs = [_lexical(request, scope)] if "text" in request or "query" in request else []
    if "vector" in request:
        field = _only_vector_field(scope)
        legs.append(_nearest(field, request["vector"], request, scope.restriction))
    elif "knn" in request:
        clauses = listed(request["knn"])
        for i, clause in enumerate(clauses):
            path = f"knn[{i}]" if len(clauses) > 1 else "knn"
            legs.append(compile_with(QUERY_TYPES["knn"], clause, scope, path))
    return plan.any_of(legs) if legs else scope.within_restriction(plan.ALL)


def _lexical(request: Mapping[str, Any], scope: Scope) -> Plan:
    if "text" in request:
        return scope.within_restriction(compile_text(request, scope))
    return scope.within_restriction(compile_query(request["query"], scope, "query"))


def scored(query: Plan, request: Mapping[str, Any]) -> Plan:
    """`query` under the view's guardrail, and then the request's `min_score`."""
    ranked = ("ranked", query)
    if "min_score" not in request:
        return ranked
    return ("min_score", ranked, parse(Finite, request["min_score"], "min_score"))


def check_page_within_default_k(request: Mapping[str, Any], end: int, scope: Scope) -> None:
    """A short page would look like the end of the index, when it is only the end of the default."""
    if end <= DEFAULT_K or "query" in request:
        return
    if "text" in request:
        embedded = {field.name for field in _embedded_fields(request, scope)}
        by_vector = "fields" in request and embedded.issuperset(_field_names(request))
        defaulted = by_vector and "k" not in request
    elif "vector" in request:
        defaulted = "k" not in request
    else:
        defaulted = any(
            mapping(each, "knn").get("k") is None for each in listed(request.get("knn"))
        )
    if defaulted:
        raise QueryError(
            f"k: the page ends at hit {end}, past the default of k={DEFAULT_K} neighbours; "
            f"pass k={end} or more"
        )


def compile_text(request: Mapping[str, Any], scope: Scope) -> Plan:
    """The words of the short form, without its vector legs or the restriction."""
    text = request["text"]
    if not isinstance(text, str):
        raise QueryError(f"text: expected a string, got {show(text)}. Pass a query as query=...")
    if "fields" not in request:
        return plan.any_of([words(field, text, scope) for field in scope.schema.text_fields])
    names = _field_names(request)
    if not names:
        raise QueryError("fields: name at least one field, or leave the option out")
    embedded = {field.name for field in _embedded_fields(request, scope)}
    names = [name for name in names if name not in embedded]
    with reporting("fields"):
        fields = weighted_fields(names, scope) if names else []
        return plan.any_of([plan.boosted(words(f, text, scope), boost) for f, boost in fields])


def _field_names(request: Mapping[str, Any]) -> list[str]:
    return parse(list[str], listed(request["fields"]), "fields")


def _embedded_fields(request: Mapping[str, Any], scope: Scope) -> list[DenseVector]:
    """The fields with a model that `text` searches: all, or those that `fields` names."""
    fields = scope.schema.embedded_fields
    if not fields or "text" not in request or "vector" in request or "knn" in request:
        return []
    if "fields" in request:
        names = _field_names(request)
        return [field for field in fields if field.name in names]
    return fields


def _only_vector_field(scope: Scope) -> DenseVector:
    fields = [
        field
        for field in scope.schema.vector_fields
        if isinstance(field, DenseVector) and field.nested is None
    ]
    if not fields:
        raise QueryError("vector: the index has no dense_vector field")
    if len(fields) > 1:
        names = ", ".join(field.name for field in fields)
        raise QueryError(
            f"vector: the index has several vector fields ({names}); choose one with "
            "knn={'field': ..., 'query_vector': ...}"
        )
    return fields[0]


def _nearest(
    field: DenseVector, vector: object, request: Mapping[str, Any], filter: Plan | None
) -> Plan:
    k = parse(Positive, request["k"], "k") if "k" in request else DEFAULT_K
    with reporting("vector"):
        return neighbours(field, vector, k, filter, "vector")


def _balanced(request: Mapping[str, Any], embedded: list[DenseVector], scope: Scope) -> Plan:
    """Weights each leg so that its best hit scores 1. Several vector legs share that weight.

    The weights come from the legs without the restriction, which therefore changes no score.
    """
    text = compile_text(request, scope)
    targets: list[tuple[DenseVector, object]] = []
    if "vector" in request:
        targets.append((_only_vector_field(scope), request["vector"]))
    elif request["text"].strip():
        with reporting("text"):
            targets += [(f, embeddings.load(str(f.model)).query(request["text"])) for f in embedded]
    legs: list[Plan] = [("relative", scope.within_restriction(text), text)]
    for field, vector in targets:
        restricted = nearest = _nearest(field, vector, request, None)
        if scope.restriction is not None:
            restricted = _nearest(field, vector, request, scope.restriction)
        legs.append(plan.boosted(("relative", restricted, nearest), 1 / len(targets)))
    return plan.any_of(legs)
