"""Hybrid search against its own two legs, and against LanceDB's."""

import functools
import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

import lucet
from benchmarks.agreement import Tuner, recall
from benchmarks.engines import lance
from benchmarks.engines.hybrid import DIMS, WORD, HybridCorpus
from benchmarks.neighbours import Vectors, nearest
from benchmarks.report import LUCET, Table, counted, figure, speed_up, spread
from benchmarks.settings import SEED, Settings
from benchmarks.timing import Pass, calling, exercise, race_passes

_NEIGHBOURS = (10, 100, 1000, 10_000)
_LEAST_RECALL = 0.9
_MATCH = {"match": {"body": WORD}}
_AGGS = {"categories": {"terms": {"field": "category", "size": 100}}}

Search = Callable[[Vectors], object]


def run(settings: Settings) -> None:
    corpus = HybridCorpus.generate(settings)
    suite = _Suite(settings, corpus)
    exercise(suite.every_shape, list(corpus.vectors[:100]), 2 * settings.seconds)
    for k in (k for k in _NEIGHBOURS if k <= len(corpus.bodies)):
        if not suite.check(k):
            continue
        suite.row(k, "`query` + `knn`", versus_lance=k == 10)
        suite.row(k, "`query` + `knn`, terms aggregation", versus_lance=k == 10, aggs=_AGGS)
        suite.row(k, "`text` + `vector`", short=True, versus_lance=k == 10)
        suite.row(
            k, "`text` + `vector`, terms aggregation", short=True, versus_lance=k == 10, aggs=_AGGS
        )
        if k > 10:
            suite.row(k, "`query` + `knn`, k hits", versus_lance=True, size=k)
    segments = counted(suite.index.stats()["segments"], "segment")
    suite.table.note(
        f"Lucet's index is as `add` left it, in {segments}. Each "
        "request draws a new vector and returns ids: ten, unless it says k hits. Legs carry the "
        "same aggregation."
    )
    suite.table.note(
        "LanceDB fuses ranks and returns as many hits as its legs find. It has no aggregations, so "
        "it is timed without. It shows the faster of IVF_HNSW_SQ and a scan. Both engines' vector "
        f"legs are held to a recall of {_LEAST_RECALL}, and Lucet's scores and buckets to the sum "
        "of its legs."
    )
    suite.table.finish()


def _knn(vector: Vectors, k: int) -> dict[str, Any]:
    return {"field": "vector", "query_vector": vector, "k": k}


def _scores(results: lucet.Results) -> Counter[str]:
    return Counter(dict(zip(results.ids, results.scores.tolist(), strict=True)))


class _Suite:
    def __init__(self, settings: Settings, corpus: HybridCorpus) -> None:
        self._seconds = settings.seconds
        self._corpus = corpus
        self._fresh: Callable[[], Any] = functools.partial(
            np.random.default_rng(SEED + 1).standard_normal, DIMS, np.float32
        )
        self._matches = {str(id) for id, body in enumerate(corpus.bodies) if WORD in body}
        self.index = corpus.in_lucet(settings.folder / "lucet")
        self._lance = corpus.in_lance(settings.folder / "lance")
        self._lance_beam: int | None = None
        self.table = Table(
            f"Hybrid: {len(corpus.bodies):,} documents, {DIMS} dimensions, 10% match the text, µs",
            [
                *("k", "Request", LUCET, "Text leg", "Vector leg", "Cost over legs"),
                *(lance.LANCEDB, "Speed-up"),
            ],
        )

    def every_shape(self, vector: Vectors) -> None:
        """A request of a shape that is new to the JIT makes it compile the search path again."""
        search = functools.partial(self.index.search, source=False)
        for aggs in (None, _AGGS):
            search(WORD, vector=vector, k=10, aggs=aggs)
            search(query=_MATCH, knn=_knn(vector, 10), aggs=aggs)
            search(query=_MATCH, aggs=aggs)
            search(knn=_knn(vector, 10), aggs=aggs)

    def check(self, k: int) -> bool:
        """Also tunes LanceDB for the rows of this `k`."""
        vectors = np.array([self._fresh() for _ in range(max(2, 500 // k))])
        truth = nearest(self._corpus.vectors, vectors, k).tolist()
        legs = [self.index.search(knn=_knn(v, k), size=k, source=False) for v in vectors]

        def lance_recall(beam: int) -> float:
            searches = (self._lance.search(v).distance_type("cosine").ef(beam) for v in vectors)
            return recall([lance.ids(search, "_distance", k) for search in searches], truth)

        beams = [k * 3 // 2, k * 2, k * 4, k * 8]  # From its default.
        self._lance_beam = Tuner(beams, lance_recall).least_effort(_LEAST_RECALL)
        lexical = self.index.search(query=_MATCH, size=min(len(self._matches), 10_000))
        both = self.index.search(query=_MATCH, knn=_knn(vectors[0], k), aggs=_AGGS)
        sums = (_scores(lexical) + _scores(legs[0])).most_common(10)
        union = Counter(self._corpus.categories[int(id)] for id in {*self._matches, *legs[0].ids})
        buckets = both.aggregations["categories"]["buckets"]
        checks = {
            "Lucet's recall is low": recall([leg.ids for leg in legs], truth) >= _LEAST_RECALL,
            "the text legs differ": self.index.count(WORD)
            == self._lance.search(WORD, query_type="fts").count_rows(),
            "scores are not the sum of the legs": all(
                math.isclose(score, total, rel_tol=1e-5)
                for score, (_, total) in zip(both.scores, sums, strict=True)
            ),
            "buckets are not the union's": union == {b["key"]: b["doc_count"] for b in buckets},
        }
        passed = [self.table.check(ok, f"k={k}: {failure}.") for failure, ok in checks.items()]
        return all(passed)

    def _lance_hybrid(self, k: int, beam: int | None, vector: Vectors) -> object:
        search = self._lance.search(query_type="hybrid").vector(vector).text(WORD)
        search = search.distance_type("cosine").select(["id"]).limit(k)
        return (
            (search.ef(beam) if beam else search.bypass_vector_index()).to_arrow()["id"].to_pylist()
        )

    def row(
        self, k: int, request: str, *, short: bool = False, versus_lance: bool = False, **body: Any
    ) -> None:
        search: Callable[..., lucet.Results] = functools.partial(
            self.index.search, source=False, **body
        )
        contenders: dict[str, Search] = {
            LUCET: lambda v: search(query=_MATCH, knn=_knn(v, k)).ids,
            "text": lambda v: search(query=_MATCH).ids,
            "vector": lambda v: search(knn=_knn(v, k)).ids,
        }
        if short:
            contenders = {
                LUCET: lambda v: search(WORD, vector=v, k=k).ids,
                "text": lambda v: search(WORD).ids,
                "vector": lambda v: search(vector=v, k=k).ids,
            }
        if versus_lance:
            for beam in {self._lance_beam, None}:
                contenders[f"beam {beam}"] = functools.partial(self._lance_hybrid, k, beam)
        passes = {name: self._on_new_vectors(each) for name, each in contenders.items()}
        timings = race_passes(passes, 1, self._seconds)
        ours, text, vector, *theirs = timings.values()
        best = min(theirs, key=lambda timing: timing.mean, default=None)
        self.table.row(
            f"{k:,}",
            request,
            spread(ours),
            figure(text.mean * 1e6),
            figure(vector.mean * 1e6),
            f"{figure(ours.mean / (text.mean + vector.mean))}x",
            spread(best),
            speed_up({LUCET: ours.mean} | ({lance.LANCEDB: best.mean} if best else {})),
        )

    def _on_new_vectors(self, search: Search) -> Pass:
        return lambda limit: calling(search, [self._fresh()])(limit)
