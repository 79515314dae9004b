"""Varied whole requests, for the schema of `comparison`."""

from tests.support.query_samples import clause, some, tag, vector, words

FIELDS = ["tags", "brand", "stock", "price", "added", "active", "address", "_id"]


def matching(rng):
    return rng.choice([{}, {"text": words(rng)}, {"text": words(rng)}, {"query": clause(rng)}])


def page(rng):
    return some(rng, size=[0, 1, 4, 90], from_=[2, 70], track_total_hits=[True])


def sort(rng):
    def key():
        field = rng.choice([*FIELDS, "_score"])
        options = some(rng, order=["asc", "desc"])
        if field == "stock":
            options |= some(rng, mode=["max", "avg", "median"], missing=["_first", 20])
        elif field != "_score":
            options |= some(rng, missing=["_first"])
        return {field: options}

    return [key() for _ in range(rng.randint(1, 2))]


def _sorted(rng):
    options = some(rng, track_scores=[True], explain=[True])
    return {**matching(rng), **page(rng), "sort": sort(rng), **options}


def _collapsed(rng):
    def members(name):
        options = some(rng, sort=[sort(rng)], size=[1, 5], collapse=[{"field": "tenant"}])
        return {"name": name, **options, **some(rng, highlight=[True], **{"from": [1]})}

    collapse = {
        "field": rng.choice(["brand", "active", "price"]),
        "inner_hits": [members(f"m{i}") for i in range(rng.randrange(3))],
    }
    return {**matching(rng), **page(rng), "collapse": collapse, **some(rng, sort=[sort(rng)])}


def _rescored(rng):
    def step():
        options = some(rng, score_mode=["multiply", "min"], query_weight=[0.5])
        query = {"rescore_query": clause(rng), **options}
        return {"window_size": rng.choice([0, 3, 8, 100]), "query": query}

    steps = [step() for _ in range(rng.randint(1, 2))]
    return {**matching(rng), **page(rng), "rescore": steps, **some(rng, explain=[True])}


def _filtered(rng):
    options = some(rng, min_score=[0.5, 2], post_filter=[clause(rng)], where=[{"tags": tag(rng)}])
    return {**matching(rng), **page(rng), **options}


def _named(rng):
    scoring, filtering = ({"match": {"body": {"query": words(rng), "_name": n}}} for n in "ab")
    query = {"bool": {"should": scoring, "filter": filtering}}
    return {"query": query, **some(rng, sort=[sort(rng)])}


def _knn(rng, field="embedding"):
    return {"field": field, "query_vector": vector(rng), "k": rng.randint(1, 12)}


def _inner_hits(rng):
    inner = rng.choice(
        [
            {"match": {"parts.note": {"query": words(rng), "_name": "note"}}},
            {"match": {"parts.note": {"query": words(rng), "fuzziness": 1, "max_expansions": 3}}},
            {"match_phrase_prefix": {"parts.note": {"query": "w1", "max_expansions": 3}}},
            {"knn": _knn(rng, "parts.vector")},
        ]
    )
    listing = some(rng, highlight=[True], explain=[True], sort=["parts.weight", "_score"], size=[1])
    nested = {"nested": {"path": "parts", "query": inner, "inner_hits": listing}}
    query = rng.choice([nested, {"bool": {"filter": nested}}])
    return {"query": query, **some(rng, sort=[sort(rng)], size=[1])}


def _hybrid(rng):
    short = {"text": words(rng), "vector": vector(rng), "k": rng.randint(1, 12)}
    summed = {"query": clause(rng), "knn": [_knn(rng), _knn(rng, "parts.vector")]}
    return {**rng.choice([short, short, summed]), **some(rng, where=[{"active": True}])}


def _fused(rng):
    def leg():
        standard = {"query": {"match": {"body": words(rng)}}, **some(rng, min_score=[0.4])}
        return rng.choice([{"standard": standard}, {"standard": standard}, {"knn": _knn(rng)}])

    def weighed():
        return {"retriever": leg(), **some(rng, normalizer=["minmax", "l2_norm"], weight=[3])}

    kind, draw = rng.choice([("rrf", leg), ("linear", weighed)])
    fusion = {"retrievers": [draw(), draw()], **some(rng, rank_window_size=[3, 15])}
    return {"retriever": {kind: fusion}, **some(rng, track_total_hits=[True])}


def _calling_back(rng):
    def rerank(ids, scores):
        return ids[::2], [len(ids) + int(each[1:]) for each in ids[::2]]

    def rescore(ids, scores):
        return [int(each[1:]) % 7 + len(ids) for each in ids]

    top = {"query": {"match": {"title": words(rng)}}, "n": 6, "by": rescore}
    return rng.choice([{"knn": {**_knn(rng), "rerank": rerank}}, {"query": {"rescore_top_n": top}}])


SAMPLES = {
    "sorted": _sorted,
    "collapsed": _collapsed,
    "rescored": _rescored,
    "filtered": _filtered,
    "named": _named,
    "inner_hits": _inner_hits,
    "hybrid": _hybrid,
    "fused": _fused,
    "calling_back": _calling_back,
}
