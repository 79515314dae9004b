"""Queries on one field's analysed text."""

import math
import operator
from typing import Any, Literal

from lucet import analysis, plan
from lucet.errors import QueryError
from lucet.fields.base import Field
from lucet.fields.strings import Keyword, Text, WholeText, as_text
from lucet.plan import Plan
from lucet.queries import patterns
from lucet.queries.registry import QueryOptions, field_query
from lucet.queries.scope import Scope
from lucet.queries.should_match import should_match
from lucet.validation import FLOAT32_MAX, BadValue, Count, Positive, show

Weighted = list[tuple[Field, float]]
Operator = Literal["or", "and", "OR", "AND"]
AnalyzerSpec = str | dict[str, Any] | None

PARSED = object()
"""As `query`, stands for whichever words Lucene's parser finds in a query string."""

FUZZY_OPTIONS = ("prefix_length", "max_expansions", "fuzzy_transpositions", "fuzzy_rewrite")


class Analysed(QueryOptions, kw_only=True):
    query: Any
    analyzer: AnalyzerSpec = None
    zero_terms_query: Literal["none", "all", "NONE", "ALL"] = "none"
    lenient: bool | None = None


class Match(Analysed, kw_only=True):
    operator: Operator = "or"
    minimum_should_match: int | str | None = None
    auto_generate_synonyms_phrase_query: bool = True
    fuzziness: patterns.Fuzziness | None = None
    prefix_length: Count = 0
    max_expansions: Positive = patterns.DEFAULT_EXPANSIONS
    fuzzy_transpositions: bool = True
    fuzzy_rewrite: str | None = None


_fuzzy_options = operator.attrgetter(*FUZZY_OPTIONS)
_FUZZY_DEFAULTS = _fuzzy_options(Match(query=None))


class Phrase(Analysed, kw_only=True):
    slop: Count = 0


class PhrasePrefix(Phrase, kw_only=True):
    max_expansions: Positive = patterns.DEFAULT_EXPANSIONS


def words(field: Field, text: str, scope: Scope) -> Plan:
    """`match` with its defaults, and lenient."""
    if isinstance(field, Text):
        return ("match", field.name, field.search_analyzer, text, False, False, None, None)
    return whole_value(field, Analysed(query=text, lenient=True), scope)


@field_query("match", Match, short="query")
def match(
    field: Field, options: Match, scope: Scope, path: str, last_is_prefix: bool = False
) -> Plan:
    edits = _edits(options, scope, path)
    if not is_analysed(field, options, expands=last_is_prefix or edits is not None):
        if edits is not None or last_is_prefix:
            return unless_lenient(field, options, "be matched by prefix or with fuzziness")
        return whole_value(field, options, scope)
    extras = None
    if edits is not None or last_is_prefix or not options.auto_generate_synonyms_phrase_query:
        extras = (options.auto_generate_synonyms_phrase_query, edits, last_is_prefix)
    return ("match", field.name, *analysed(field, options, path), *required(options), extras)


@field_query("match_bool_prefix", Match, short="query")
def match_bool_prefix(field: Field, options: Match, scope: Scope, path: str) -> Plan:
    return match(field, options, scope, path, True)


@field_query("match_phrase", Phrase, short="query")
def match_phrase(field: Field, options: Phrase, scope: Scope, path: str) -> Plan:
    return phrase(field, options, options.slop, None, scope, path)


@field_query("match_phrase_prefix", PhrasePrefix, short="query")
def match_phrase_prefix(field: Field, options: PhrasePrefix, scope: Scope, path: str) -> Plan:
    return phrase(field, options, options.slop, options.max_expansions, scope, path)


def phrase(
    field: Field, options: Analysed, slop: int, expansions: int | None, scope: Scope, path: str
) -> Plan:
    """With `expansions`, the last word is a prefix of up to that many terms."""
    if expansions is not None:
        scope.reading(path)
        patterns.expansions(expansions, path)
        if not isinstance(field, Text):
            return unless_lenient(field, options, "be matched by a phrase prefix: that needs text")
    elif not isinstance(field, Text):
        if options.query is not PARSED:
            return whole_value(field, options, scope)
        return ("phrase", field.name, whole_analyzer(), None, False, 0, None)
    return ("phrase", field.name, *analysed(field, options, path), slop, expansions)


def _edits(options: Match, scope: Scope, path: str) -> Plan | None:
    if options.fuzziness is None:
        if _fuzzy_options(options) != _FUZZY_DEFAULTS:
            refuse_changed(options, FUZZY_OPTIONS, "without fuzziness")
        return None
    given = patterns.Fuzzy(
        value=None,
        fuzziness=options.fuzziness,
        prefix_length=options.prefix_length,
        max_expansions=options.max_expansions,
        transpositions=options.fuzzy_transpositions,
        rewrite=options.fuzzy_rewrite,
    )
    return patterns.edits(given, scope, path)


def refuse_changed(options: Match, names: tuple[str, ...], when: str) -> None:
    """Refuses options that would have no effect, unless they only spell out their defaults."""
    defaults = type(options)(query=None)
    for name in names:
        if _folded(getattr(options, name)) != getattr(defaults, name):
            raise BadValue(f'option "{name}" is not supported {when}')


def _folded(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def is_analysed(field: Field, options: Analysed, *, expands: bool) -> bool:
    """A keyword is analysed too, as one token, where a plain term will not do."""
    if isinstance(field, Text):
        return True
    return isinstance(field, Keyword) and (
        expands or options.analyzer is not None or options.query is PARSED
    )


def analysed(field: Field, options: Analysed, path: str) -> Plan:
    """(analyzer, text, whether a text without terms matches everything)"""
    text = options.query
    return (
        analyzer_for(field, options.analyzer, path),
        text if type(text) is str else None if text is PARSED else as_text(text),
        options.zero_terms_query in ("all", "ALL"),
    )


def required(options: Match) -> Plan:
    """(whether every term must match, minimum should match)"""
    return (options.operator in ("and", "AND"), should_match(options.minimum_should_match))


def analyzer_for(field: Field, spec: AnalyzerSpec, path: str) -> Plan:
    own = field.search_analyzer if isinstance(field, Text) else whole_analyzer()
    return own if spec is None else analysis.analyzer(spec, f"{path}.analyzer", QueryError)


def whole_analyzer() -> Plan:
    return analysis.analyzer("keyword", "analyzer", QueryError)


def whole_value(field: Field, options: Analysed, scope: Scope) -> Plan:
    if options.analyzer is not None and not isinstance(field, Keyword):
        return unless_lenient(field, options, "take an analyzer")
    try:
        return field.term(options.query, scope.clock)
    except BadValue:
        if options.lenient:
            return plan.NONE
        raise


def unless_lenient(field: Field, options: Analysed, action: str) -> Plan:
    if not options.lenient:
        field.refuse(action)
    return plan.NONE


def weighted_fields(
    names: list[str] | str | None, scope: Scope, kinds: tuple[type[Field], ...] = (Text, Keyword)
) -> Weighted:
    """Resolves names such as "title^2" and "name_*". A pattern finds only fields of `kinds`."""
    if names is None or names == []:
        names = ["*"]
    boosts: dict[Field, float] = {}
    for entry in [names] if isinstance(names, str) else names:
        name, boost = (entry, 1.0) if entry in scope.schema.fields else _split_boost(entry)
        if "*" in name and name not in scope.schema.fields:
            found = [f for f in scope.schema.matching(name) if _takes_words(f, scope, kinds)]
        else:
            found = [scope.field(name)]
        for field in found:
            boosts[field] = boosts.get(field, 1.0) * boost
    return list(boosts.items())


def _takes_words(field: Field, scope: Scope, kinds: tuple[type[Field], ...]) -> bool:
    if field.nested != scope.nested or isinstance(field, WholeText) or not isinstance(field, kinds):
        return False
    return not isinstance(field, Text) or field.searchable


def _split_boost(entry: str) -> tuple[str, float]:
    name, caret, digits = entry.rpartition("^")
    if not caret:
        return entry, 1.0
    try:
        boost = float(digits)
    except ValueError:
        boost = math.nan
    if not 0 <= boost <= FLOAT32_MAX:
        raise BadValue(f"{show(entry)} needs a non-negative number after its ^")
    return name, boost
