"""Rehearses searches made from an index's own documents, so that Java compiles their code."""

import contextlib
import functools
import itertools
import random
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lucet.errors import QueryError
from lucet.fields.numbers import Numeric
from lucet.fields.strings import Keyword
from lucet.fields.vectors import DenseVector
from lucet.schema import Schema
from lucet.values import values_at
from lucet.view import View

_DOCUMENTS = 256
_MOST_WORDS = 4
_MOST_CHARACTERS = 2000


def rehearse(view: View, schema: Schema, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    with contextlib.closing(view.scan()) as scan:  # type: ignore[type-var]
        documents = list(itertools.islice(scan, _DOCUMENTS if seconds else 0))
    searches = [search for each in documents for search in _searches(view, schema, each)]
    # Code that was compiled for the main thread alone would be compiled again for a server's.
    with ThreadPoolExecutor(1) as other:
        beside = other.submit(_run, searches, deadline)
        _run(itertools.cycle(searches), deadline)
        beside.result()


def _run(searches: Iterable[Callable[[], object]], deadline: float) -> None:
    for search in searches:
        if time.monotonic() >= deadline:
            return
        # Such as a phrase, in a field that another program indexed without positions.
        with contextlib.suppress(QueryError):
            search()


def _searches(
    view: View, schema: Schema, document: dict[str, Any]
) -> Iterator[Callable[[], object]]:
    search = functools.partial(functools.partial, view.search)
    for field in schema.vector_fields:
        vector = document.get(field.name)
        if isinstance(field, DenseVector) and vector is not None:
            yield search(knn={"field": field.name, "query_vector": vector, "k": 10})
    extras = _sort_and_facet(schema)
    for query in _text_queries(schema, document):
        yield search(query=query)
        yield functools.partial(view.count, query=query)
        yield from (search(query=query, source=False, **extra) for extra in extras)


def _sort_and_facet(schema: Schema) -> list[dict[str, Any]]:
    fields = [field for field in schema.declared.values() if field.nested is None]
    sorts = [{"sort": {f.name: "desc"}} for f in fields if isinstance(f, Numeric)]
    facets = [{"aggs": {"a": {"terms": {"field": f.name}}}} for f in fields if type(f) is Keyword]
    return [{}, *sorts[:1], *facets[:1]]


def _text_queries(schema: Schema, document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    texts = [
        (field.name, words)
        for field in schema.text_fields
        for value in values_at(document, field.name)
        if (words := str(value)[:_MOST_CHARACTERS].split())
    ]
    if not texts:
        return
    # Its own generator leaves the program's seeded one alone.
    draw = random.Random()
    name, words = draw.choice(texts)
    start = draw.randrange(len(words))
    phrase = " ".join(words[start : start + draw.randint(2, _MOST_WORDS)])
    text = " ".join(draw.choices(words, k=draw.randint(1, _MOST_WORDS)))
    yield {"match": {name: text}}
    yield {"match": {name: {"query": text, "operator": "and"}}}
    yield {"match_phrase": {name: phrase}}
    occurs = ("must", "should", "must_not")
    yield {"bool": {occur: {"match": {name: draw.choice(words)}} for occur in occurs}}
