"""Full-text search beside tantivy, bm25s and LanceDB."""

import functools
import gc
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from benchmarks import corpora
from benchmarks.agreement import Best, Measure, agreement, equal
from benchmarks.corpora import Document
from benchmarks.engines import lance
from benchmarks.engines.bm25 import Bm25sText
from benchmarks.engines.text import LanceText, LucetText, TantivyText, TextEngine
from benchmarks.queries import KINDS, Query, web_queries
from benchmarks.report import LUCET, Table, compared, figure
from benchmarks.settings import CORES, SEED, Settings
from benchmarks.timing import PATIENCE, Timing, batches, calling, exercise, race, threaded

# Engines round lengths differently, and only Lucet's statistics forget deleted documents, so
# rankings may differ a little. Whatever is not ranked must be equal.
_LEAST_OVERLAP = 0.8
_BATCH = 321
_WORKS = 6
_HISTOGRAM_BUCKETS = 50

Contenders = Mapping[str, Callable[[Query], Any]]


def run(settings: Settings) -> None:
    queries = web_queries()
    title, documents = corpora.corpus(settings)
    gc.freeze()
    suite = _Suite(settings, title, queries, documents)
    for engine in suite.engines:
        engine.load(documents)
    suite.bm25s.load(documents)
    suite.cold()
    suite.measure("as added")

    changed = _replace_a_tenth(documents)
    for engine in suite.engines:
        engine.replace(changed)
    suite.bm25s.load(documents)
    suite.measure("10% replaced")

    for engine in suite.engines:
        engine.optimize(documents)
    suite.measure("optimized")
    suite.finish()


def _replace_a_tenth(documents: list[Document]) -> list[Document]:
    chosen = random.Random(SEED).sample(documents, len(documents) // 10)
    bodies = [document["body"] for document in chosen]
    for document, body in zip(chosen, reversed(bodies), strict=True):
        document["body"] = body
    return chosen


def _same_order(ours: Sequence[object], theirs: Sequence[object]) -> float:
    return equal(list(ours), list(map(str, theirs)))


def _same_counts(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> float:
    """Terms with equal counts may come in either order."""
    return equal(*([bucket["doc_count"] for bucket in buckets] for buckets in (ours, theirs)))


class _Suite:
    def __init__(
        self, settings: Settings, title: str, queries: list[Query], documents: list[Document]
    ) -> None:
        self._seconds = settings.seconds
        self._queries = queries
        self._documents = documents
        self._lucet = LucetText(settings.folder / "lucet")
        self._tantivy = TantivyText(settings.folder / "tantivy")
        self.bm25s = Bm25sText()
        self.engines: list[TextEngine] = [self._lucet, self._tantivy]
        # It is never the fastest peer here, and would take most of a large run's time.
        self._lance = None if settings.large else LanceText(settings.folder / "lance")
        if self._lance:
            self.engines.append(self._lance)
        self._names = [*(engine.name for engine in self.engines), self.bm25s.name]
        self._aggregations = {
            "terms": {"field": "category", "size": 10},
            "histogram": {"field": "rank", "interval": len(documents) // _HISTOGRAM_BUCKETS},
        }
        self._least_overlap = 1.0
        self._table = Table(
            f"Text: {title}, {len(queries)} queries, µs per query",
            ["Index", "Work", *self._names, "Speed-up"],
        )

    def _each(self, method: str) -> Contenders:
        return {engine.name: getattr(engine, method) for engine in self.engines}

    def cold(self) -> None:
        """Each engine's first searches in this process, and then its first of other queries."""
        self._first_pass("cold", self._queries[::2])
        self._lucet.index.warm()
        self._first_pass("after `warm()`", self._queries[1::2])

    def _first_pass(self, when: str, queries: list[Query]) -> None:
        timings = {}
        for name, search in self._each("top_ids").items():
            seconds = calling(search, queries)(self._seconds * PATIENCE * 2)
            timings[name] = Timing.of(seconds, length=len(queries))
        self._table.row("as added", f"top 10 ids, {when}", *compared(timings, self._names))

    def _every_work(self, query: Query) -> None:
        engine = self._lucet
        for work in (engine.top_ids, engine.top_documents, engine.count, engine.sorted_ids):
            work(query)
        for kind, options in self._aggregations.items():
            engine.buckets({kind: options}, query)

    def measure(self, state: str) -> None:
        if self._lance:
            lance.prewarm(self._lance.table)
        row = functools.partial(self._row, state)
        top_ids = self._each("top_ids")
        for batch_work in (threaded(self._every_work, 2), self._lucet.many_top_ids):
            batch_work(self._queries)
        exercise(self._every_work, self._queries, self._seconds * _WORKS)
        for kind in KINDS:
            chosen = [query for query in self._queries if query.kind == kind]
            unions = {self.bm25s.name: self.bm25s.top_ids} if kind == "OR" else {}
            row(f"top 10 ids, {kind}", {**top_ids, **unions}, Best.share, chosen, ranked=True)
        alone = row("top 10 ids, all", top_ids, Best.share, self._queries, ranked=True)
        row(
            "top 10 documents",
            self._each("top_documents"),
            self._whole_hits,
            self._queries,
            ranked=True,
        )
        row("count", self._each("count"), equal, self._queries)
        row("sort by field", self._each("sorted_ids"), _same_order, self._queries)
        for kind, options in self._aggregations.items():
            contenders = {
                engine.name: functools.partial(engine.buckets, {kind: options})
                for engine in (self._lucet, self._tantivy)
            }
            row(f"{kind} aggregation", contenders, _same_counts, self._queries)

        agreed = {name: top_ids[name] for name in alone}
        two = self._batch_row(state, "two threads", {n: threaded(f, 2) for n, f in agreed.items()})
        pooled = {name: threaded(search, CORES) for name, search in agreed.items()}
        many = self._batch_row(state, "`search_many`", {**pooled, LUCET: self._lucet.many_top_ids})
        layouts = ", ".join(f"{engine.name} {engine.layout()}" for engine in self.engines)
        self._table.note(
            f"{state.capitalize()}: {layouts}. Against one thread, Lucet does "
            f"{figure(alone[LUCET].mean / two.mean)}x on two and "
            f"{figure(alone[LUCET].mean / many.mean)}x through `search_many`."
        )

    def _best(self, query: Query) -> Best:
        return Best.of(functools.partial(self._lucet.index.search, **query.request))

    def _whole_hits(self, best: Best, hits: list[Document]) -> float:
        ids = []
        for hit in hits:
            # tantivy gives each field as a list.
            id, body = (np.ravel(hit[name]).item() for name in ("id", "body"))
            ids.append(id if body == self._documents[id]["body"] else None)
        return best.share(ids)

    def _row(
        self,
        state: str,
        work: str,
        contenders: Contenders,
        measure: Measure,
        queries: list[Query],
        ranked: bool = False,
    ) -> dict[str, Timing]:
        reference = self._best if ranked else contenders[LUCET]
        agreed = {}
        for name, contender in contenders.items():
            if contender is not reference:
                share = agreement(reference, contender, queries, measure, self._seconds)
                least = _LEAST_OVERLAP if ranked and name != LUCET else 1
                failure = f"{state}, {work}: {name} agrees on only {share:.1%}."
                if not self._table.check(share >= least, failure):
                    continue
                self._least_overlap = min(self._least_overlap, share)
            agreed[name] = contender
        timings = race(agreed, queries, self._seconds)
        self._table.row(state, work, *compared(timings, self._names))
        return timings

    def _batch_row(
        self, state: str, work: str, contenders: Mapping[str, Callable[[Sequence[Query]], Any]]
    ) -> Timing:
        inputs = batches(self._queries, _BATCH)
        singly = [self._lucet.top_ids(query) for query in inputs[0]]
        self._table.check(contenders[LUCET](inputs[0]) == singly, f"{state}, {work}: other hits.")
        timings = {n: t.per(_BATCH) for n, t in race(contenders, inputs, self._seconds).items()}
        self._table.row(state, f"top 10 ids, {work}", *compared(timings, self._names))
        return timings[LUCET]

    def finish(self) -> None:
        self._table.note(
            "Counts, sorted ids and bucket counts must be equal. In every row, top tens overlapped "
            f"by {self._least_overlap:.0%} or more, ties allowed. Lucene's query cache is off. "
            "Cold is the first pass after indexing, over half of the queries; the other half then "
            f"follow `warm()`. Beside `search_many`, peers run on {CORES} Python threads."
        )
        self._table.note(
            "bm25s answers only OR queries, and is built anew when documents change. LanceDB has "
            "no aggregations, and indexes replaced rows by its `optimize`. For the optimized rows "
            "it and tantivy are built anew, tantivy as one segment."
        )
        self._table.finish()
