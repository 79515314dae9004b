"""Whatever is given, the answer is a result or one of Lucet's own errors.

Inputs are valid ones with random parts replaced, which reach far deeper than noise.
LUCET_FUZZ_SCALE multiplies their number.
"""

import contextlib
import datetime
import decimal
import os
import random
import traceback
import uuid

import numpy as np
import pytest

import lucet
from lucet.fields.registry import FIELD_TYPES
from lucet.queries.registry import QUERY_TYPES
from lucet.search.request import SEARCH_OPTIONS
from tests.fixtures.format_1 import DOCUMENTS, SCHEMA

SCALE = int(os.environ.get("LUCET_FUZZ_SCALE", "1"))

WORDS = [*SCHEMA, *sorted(QUERY_TYPES), *sorted(SEARCH_OPTIONS), *FIELD_TYPES]
ODDITIES = [
    *(None, True, 0, 1, -1, 2, 2**31, 2**63, -(2**63) - 1, 10**400, 0.5, -0.0, 1e39, 1e308),
    *(float("nan"), float("inf"), 1j, decimal.Decimal("NaN"), decimal.Decimal("1e999")),
    *("", " ", ".", "a..b", "*", "(", "\0", "\ud800", "é𝄞", "x" * 40_000, "1", "now-1d/d", "50%"),
    *("_id", "_score", "lucet:id", b"", b"\xff", [], {}, [[]], [None], (1, "a"), {1}, {1: 2}),
    *(datetime.datetime.min, datetime.date.max, datetime.timedelta(1), uuid.UUID(int=1), object),
    *(
        np.float16(1),
        np.zeros(0),
        np.ones(4),
        np.ones((2, 2)),
        np.array(["a"]),
        np.datetime64("NaT", "s"),
    ),
]

MATCH = {"match": {"text": {"query": "red fox", "operator": "and", "boost": 2}}}
KNN = {"field": "dense_vector", "query_vector": [1, 2, 3, 4], "k": 2, "num_candidates": 5}
REQUESTS = [
    {"text": "red", "fields": ["text^2"], "size": 2, "from_": 1, "explain": True, "timeout": "9s"},
    {"vector": [1, 2, 3, 4], "k": 20, "where": {"keyword": ["a"], "long": {"gte": 1}}},
    {"query": {"bool": {"must": [MATCH], "should": {"term": {"keyword": "a"}}}}, "min_score": 0.1},
    {"filter": {"range": {"date": {"gt": "2020-01-01", "time_zone": "+01:00"}}}, "source": ["ip*"]},
    {"query": {"terms": {"double": [1.5]}}, "post_filter": {"exists": {"field": "text"}}},
    {"query": {"match_phrase": {"text": {"query": "red fox", "slop": 1}}}, "highlight": True},
    {"query": {"multi_match": {"query": "fox", "fields": ["text", "keyword"]}}},
    {"query": {"nested": {"path": "nested", "query": {"term": {"nested.n": 1}}}}},
    {"query": {"fuzzy": {"text": "fix"}}, "filter": {"wildcard": {"keyword": "a*"}}},
    {"query": {"query_string": {"query": "red AND long:[1 TO 5]"}}},
    {"query": MATCH, "knn": {**KNN, "filter": MATCH, "similarity": 0.1}, "track_total_hits": True},
    {"sort": [{"long": {"order": "desc", "missing": "_first"}}], "search_after": [3, "1"]},
    {"text": "red", "collapse": {"field": "keyword"}, "source": {"excludes": ["text"]}},
    {"text": "red", "rescore": {"window_size": 3, "query": {"rescore_query": MATCH}}},
    {"query": {"rescore_top_n": {"query": MATCH, "n": 2, "by": {"expression": "_score + long"}}}},
    {"retriever": {"rrf": {"retrievers": [{"standard": {"query": MATCH}}, {"knn": KNN}]}}},
    {"filter": {"geo_distance": {"distance": "9km", "geo_point": {"lat": 10, "lon": -20.5}}}},
    {"query": {"function_score": {"query": MATCH, "field_value_factor": {"field": "long"}}}},
    {"aggs": {"a": {"terms": {"field": "keyword"}, "aggs": {"b": {"avg": {"field": "long"}}}}}},
    {"aggs": {"a": {"date_histogram": {"field": "date", "calendar_interval": "month"}}}},
]


def mutated(value, rng):
    """A copy with one part replaced, renamed, wrapped or dropped."""
    if isinstance(value, dict) and value and rng.random() < 0.85:
        key, copy, roll = rng.choice(list(value)), dict(value), rng.random()
        if roll < 0.8:
            copy[key] = mutated(value[key], rng)
        elif roll < 0.95:
            copy[rng.choice([*WORDS, "", "\ud800", "a.", "text.x"])] = copy.pop(key)
        else:
            del copy[key]
        return copy
    if isinstance(value, list) and value and rng.random() < 0.7:
        at = rng.randrange(len(value))
        return [*value[:at], mutated(value[at], rng), *value[at + 1 :]]
    roll = rng.random()
    return rng.choice(ODDITIES) if roll < 0.7 else rng.choice(WORDS) if roll < 0.9 else [value]


def fuzz(count, seeds, action):
    """Fails with an example of each kind of error that is not a refusal of the input."""
    rng, faults, accepted = random.Random(0), {}, 0
    for _ in range(count * SCALE):
        given = mutated(rng.choice(seeds), rng)
        if rng.random() < 0.3:
            given = mutated(given, rng)
        try:
            action(given)
            accepted += 1
        except lucet.QueryError, lucet.DocumentError, lucet.SchemaError:
            pass
        except lucet.SearchTimeoutError:
            assert "timeout" in given
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            file = os.path.basename(last.filename)
            faults.setdefault(f"{file}:{last.lineno} {error!a}"[:120], f"{given!a}"[:500])
    assert not faults, "\n".join(f"{error}\n    {given}" for error, given in faults.items())
    assert accepted > count // 50


def test_random_requests(make):
    index = make(SCHEMA, DOCUMENTS[:2], DOCUMENTS[2:])
    view = index.view(where={"keyword": "a"})

    def search(request):
        for searched in (index, view):
            searched.search_many([request])[0].to_dict()

    fuzz(2500, REQUESTS, search)


def test_random_filters_for_views_counts_and_scans(make):
    index = make(SCHEMA, DOCUMENTS)
    seeds = [{"where": {"keyword": "a", "long": [1, 2]}}, {"filter": {"bool": {"must": MATCH}}}]

    def use(given):
        given = given if isinstance(given, dict) else {"where": given}
        selectors = {name: given.get(name) for name in ("where", "filter")}
        index.count(**selectors)
        list(index.view(**selectors).scan())

    fuzz(600, seeds, use)


class Undo(Exception):
    pass


@pytest.mark.parametrize("schema", [SCHEMA, None], ids=["declared", "inferred"])
def test_random_documents(make, schema):
    index = make(schema)
    seeds = [{"id": "x", name: value} for name, value in DOCUMENTS[0].items()]

    def add(document):
        with contextlib.suppress(Undo), index.transaction():
            count = index.add([document])
            assert len(list(index.scan())) == count
            raise Undo

    fuzz(500, seeds, add)
    assert len(index) == 0


def test_random_schemas():
    seeds = [{name: spec} for name, spec in SCHEMA.items()]
    fuzz(500, seeds, lambda schema: lucet.create(schema=schema).close())
