"""Turns what a field or a query says of its analyzer into a plan."""

import functools
from typing import Any

import msgspec

from lucet.analysis import steps
from lucet.analysis.builtin import CLASSES, NAMED
from lucet.analysis.defined import define
from lucet.errors import LucetError, QueryError
from lucet.plan import Plan
from lucet.validation import Options, listed, parse, show, unknown, within

CHAIN_STEPS = 64
_RECENT_CHAINS = 64


class Chain(Options, kw_only=True):
    type: str = "custom"
    char_filter: Any = None
    tokenizer: Any = None
    filter: Any = None
    stopwords: Any = None
    stem_exclusion: list[str] | None = None
    synonyms: Any = None


def analyzer(spec: object, path: str, error: type[LucetError], *, indexing: bool = False) -> Plan:
    """`spec` is a name or a chain."""
    if isinstance(spec, str):
        if spec not in NAMED:
            raise error(f"{path}: {unknown('analyzer', spec, NAMED)}")
        return NAMED[spec]
    try:
        text = msgspec.json.encode(spec)
    except TypeError, ValueError, RecursionError:
        raise error(f"{path}: expected a name or plain JSON data, got {show(spec)}") from None
    try:
        return _built(text, indexing)
    except QueryError as failure:
        raise error(f"{path}{failure}") from None


@functools.lru_cache(_RECENT_CHAINS)
def _built(text: bytes, indexing: bool) -> Plan:
    """Its errors name a path from the chain down, so that one chain serves many fields."""
    chain = parse(Chain, msgspec.json.decode(text), "")
    count = len(listed(chain.char_filter)) + len(listed(chain.filter))
    within(CHAIN_STEPS, count, "", "the filters of a chain")
    # Java wraps each step around those before it, so the last char filter there runs first.
    nodes = _steps("char_filter", chain.char_filter, indexing)[::-1]
    source = _source(chain)
    nodes += _steps("filter", chain.filter, indexing)
    if chain.synonyms is not None:
        nodes.append(steps.synonyms({"synonyms": chain.synonyms}, "", indexing))
    return define(("chain", source, nodes))


def _steps(role: str, specs: object, indexing: bool) -> list[Plan]:
    return [
        node
        for i, spec in enumerate(listed(specs))
        for node in steps.step(role, spec, f".{role}[{i}]", indexing)
    ]


def _source(chain: Chain) -> Plan:
    """What yields the first tokens: a tokenizer, or a whole named analyzer."""
    if chain.type != "custom" and chain.type not in NAMED:
        raise QueryError(f".type: {unknown('analyzer', chain.type, [*NAMED, 'custom'])}")
    if (chain.type == "custom") == (chain.tokenizer is None):
        raise QueryError(': give either a "tokenizer", or the name of an analyzer as "type"')
    if chain.stopwords is None and chain.stem_exclusion is None:
        if chain.type in NAMED:
            return NAMED[chain.type]
        return steps.step("tokenizer", chain.tokenizer, ".tokenizer", False)[0]
    if chain.type not in CLASSES:
        raise QueryError(
            f': "stopwords" and "stem_exclusion" are not supported on a {chain.type} analyzer; '
            "use the filters stop and keywordMarker"
        )
    java_class = CLASSES[chain.type]
    stop = (
        java_class if chain.stopwords is None else steps.stop_words(chain.stopwords, ".stopwords")
    )
    exclusions = () if chain.stem_exclusion is None else (chain.stem_exclusion,)
    return ("class", java_class, stop, *exclusions)
