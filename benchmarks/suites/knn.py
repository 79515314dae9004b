"""Nearest neighbours beside FAISS, zvec, LanceDB and Chroma, at equal recall."""

import functools
import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.agreement import Tuner, recall
from benchmarks.engines.vector_stores import ChromaVectors, LanceVectors, ZvecQuery, ZvecVectors
from benchmarks.engines.vectors import (
    BEAM,
    LINKS,
    FaissVectors,
    LucetVectors,
    Method,
    Search,
    Searchable,
    VectorEngine,
)
from benchmarks.neighbours import BUCKETS, Dataset, Vectors, fashion_mnist, sentences
from benchmarks.report import ABSENT, LUCET, Table, counted, figure, speed_up, spread
from benchmarks.settings import CORES, SEED, Settings
from benchmarks.timing import Timing, calling, exercise, race, stopwatch

_TARGETS = (0.95, 0.99)
_FILTERED_TARGET = 0.95
_ADMITTED = (1, 10, 100, 500)
_FILTERED_QUERIES = 200
_BATCH = 250
_TRIAL_QUERIES = 30
_HOPELESS_SECONDS = 0.005


@dataclass(frozen=True, eq=False)
class _Entry:
    """An engine, tuned."""

    engine: str
    setting: str
    recall: float
    search: Search


def run(settings: Settings) -> None:
    for load in (fashion_mnist, sentences):
        _Suite(settings, load(settings)).run()
        gc.collect()


class _Suite:
    def __init__(self, settings: Settings, data: Dataset) -> None:
        folder = settings.folder / data.similarity
        folder.mkdir()
        self._seconds = settings.seconds
        self._data = data
        self._ours = LucetVectors(folder / "lucet", settings.quantized)
        faiss, zvec = FaissVectors(folder / "faiss"), ZvecVectors(folder / "zvec")
        slow: list[VectorEngine] = [
            LanceVectors(folder / "lance"),
            ChromaVectors(folder / "chroma"),
        ]
        self._engines: list[VectorEngine] = [self._ours, faiss, zvec, *slow]
        self._fast: list[Searchable] = [self._ours, faiss, zvec]
        self._all: list[Searchable] = [*self._fast, ZvecQuery(zvec), *slow]
        self._tuners: dict[tuple[str, int], list[tuple[Method, Tuner]]] = {}
        self._truth = functools.cache(lambda n: data.truth(n, len(self._queries(n))))
        stored = f", Lucet as {settings.quantized}" if settings.quantized else ""
        self._table = Table(
            f"kNN: {data.title}, {data.similarity}, top 10{stored}, µs per query",
            ["Index", "Work", *(each.name for each in self._all), "Over FAISS", "Over the rest"],
        )

    def run(self) -> None:
        self._load()
        self._defaults()
        self._measure("as added", self._all, self._all)
        count = len(self._data.vectors)
        replaced = np.random.default_rng(SEED).permutation(count)[: count // 10].tolist()
        for engine in self._engines:
            engine.replace(replaced)
        self._forget(lambda name: name != FaissVectors.name)
        self._measure("10% replaced", self._all, self._fast)
        self._seconds_row(
            "optimized", "`optimize()`", {LUCET: stopwatch(self._ours.index.optimize)}
        )
        self._forget(lambda name: name == LUCET)
        self._measure("optimized", self._fast, self._fast)
        self._ours.index.close()
        self._explain()
        self._table.finish()

    def _explain(self) -> None:
        self._table.note(
            "In brackets: the recall@10 reached, and the least beam or other setting that reaches "
            "the target. Each engine shows the fastest of its methods. Beside Lucet's defaults, "
            "peers are tuned to the recall that those reach, up to 0.999. An engine that takes "
            f"over {_HOPELESS_SECONDS * 1000:.0f} ms at its least setting is not tuned, and the "
            "slower engines are left out of some later rows."
        )
        self._table.note(
            f"Graphs have {LINKS} links and a build beam of {BEAM}. Builds and batches use {CORES} "
            "threads. FAISS gets each filter as a ready bitmap, does not sync its file and cannot "
            "replace vectors. zvec has 7-bit codes in contiguous memory, and is asked through its "
            "shortcut for read-only collections, and through `query`. LanceDB has IVF_HNSW_SQ and, "
            "for filters, IVF_RQ (probes). zvec and LanceDB run their `optimize` after the "
            "replacement. Lucene's query cache is off."
        )

    def _forget(self, changed: Callable[[str], bool]) -> None:
        self._tuners = {key: each for key, each in self._tuners.items() if not changed(key[0])}

    def _load(self) -> None:
        seconds = {e.name: stopwatch(functools.partial(e.load, self._data)) for e in self._engines}
        self._seconds_row("as added", "build", seconds)
        for engine in self._engines:
            engine.open()

    def _seconds_row(self, state: str, work: str, seconds: Mapping[str, float]) -> None:
        cells = {name: figure(each) for name, each in seconds.items()}
        self._row(state, f"{work}, s", cells, seconds)

    def _defaults(self) -> None:
        queries = self._queries(BUCKETS)
        cold = Timing.of(calling(self._ours.default_knn, queries)(np.inf))
        self._row("as added", "default `knn`, cold", {LUCET: spread(cold)}, {})
        exercise(self._every_shape, queries, 2 * self._seconds)
        defaults = {"`vector=`": self._ours.short_form, "`knn`, k=10": self._ours.default_knn}
        for work, search in defaults.items():
            ours = _Entry(LUCET, "", self._recall(search, BUCKETS), search)
            target = min(ours.recall, 0.999)
            self._singly("as added", f"default {work}", target, BUCKETS, self._fast[1:], ours)

    def _every_shape(self, vector: Vectors) -> None:
        """A request of a shape that is new to the JIT makes it compile the search path again."""
        self._ours.default_knn(vector)
        for admitted in (BUCKETS, *_ADMITTED):
            [method] = self._ours.methods(admitted)
            method.one(method.efforts[0])(vector)

    def _measure(self, state: str, plainly: list[Searchable], engines: list[Searchable]) -> None:
        segments = counted(self._ours.index.stats()["segments"], "segment")
        self._table.note(f"{state.capitalize()}: Lucet has {segments}.")
        exercise(self._every_shape, self._queries(BUCKETS), self._seconds)
        for target in _TARGETS:
            self._singly(state, f"recall {target}", target, BUCKETS, plainly)
            self._in_batches(state, target, engines)
        for admitted in _ADMITTED:
            work = f"{admitted / BUCKETS:.1%} admitted, recall {_FILTERED_TARGET}"
            self._singly(state, work, _FILTERED_TARGET, admitted, engines)

    def _queries(self, admitted: int) -> list[Vectors]:
        return list(self._data.queries[: _FILTERED_QUERIES if admitted < BUCKETS else None])

    def _recall(self, search: Search, admitted: int) -> float:
        return recall(list(map(search, self._queries(admitted))), self._truth(admitted))

    def _tuner(self, method: Method, admitted: int) -> Tuner:
        def reached(effort: int) -> float:
            if admitted < BUCKETS or not method.many:
                return self._recall(method.one(effort), admitted)
            return recall(method.many[0](effort)(self._data.queries), self._truth(BUCKETS))

        return Tuner(method.efforts, reached)

    def _tuned(
        self, engine: Searchable, target: float, admitted: int
    ) -> Iterator[tuple[Method, int, float]]:
        key = (engine.name, admitted)
        if key not in self._tuners:
            self._tuners[key] = [(m, self._tuner(m, admitted)) for m in engine.methods(admitted)]
        for method, tuner in self._tuners[key]:
            least = method.efforts[0]
            enough = admitted < BUCKETS and tuner.recall_at(least) >= target
            if (effort := least if enough else tuner.least_effort(target)) is not None:
                yield method, effort, tuner.recall_at(effort)

    def _trial(self, search: Search, inputs: Sequence[object]) -> float:
        """A rough time, after one call that may have had to load something."""
        search(inputs[0])
        return Timing.of(calling(search, inputs[:_TRIAL_QUERIES])(self._seconds)).median

    def _fastest(self, entries: list[_Entry], inputs: Sequence[object]) -> list[_Entry]:
        if len(entries) < 2:
            return entries
        return [min(entries, key=lambda entry: self._trial(entry.search, inputs))]

    def _singly(
        self,
        state: str,
        work: str,
        target: float,
        admitted: int,
        engines: list[Searchable],
        *given: _Entry,
    ) -> None:
        queries = self._queries(admitted)
        entries = list(given)
        cells = dict.fromkeys((engine.name for engine in engines), "recall not reached")
        for engine in engines:
            if admitted < BUCKETS and engine not in self._fast:
                quickest = (method.one(method.efforts[0]) for method in engine.methods(admitted))
                least = min(self._trial(search, queries) for search in quickest)
                if least > _HOPELESS_SECONDS:
                    cells[engine.name] = f"~{figure(least * 1e6)}"
                    continue
            tuned = [
                _Entry(engine.name, method.setting(effort), reached, method.one(effort))
                for method, effort, reached in self._tuned(engine, target, admitted)
            ]
            entries += self._fastest(tuned, queries)
        for entry in entries:
            if entry.engine == LUCET:
                failure = f"{state}, {work}: Lucet's recall is lower one by one than in a batch."
                self._table.check(self._recall(entry.search, admitted) >= entry.recall, failure)
        timings = race({entry: entry.search for entry in entries}, queries, self._seconds)
        self._timings_row(state, work, cells, timings)

    def _in_batches(self, state: str, target: float, engines: list[Searchable]) -> None:
        queries = self._data.queries
        size = min(_BATCH, len(queries))
        inputs = [queries[end - size : end] for end in range(size, len(queries) + 1, size)]
        entries = []
        for engine in engines:
            tuned = [
                _Entry(engine.name, method.setting(effort), reached, many(effort))
                for method, effort, reached in self._tuned(engine, target, BUCKETS)
                for many in method.many
            ]
            entries += self._fastest(tuned, inputs)
        timings = race({entry: entry.search for entry in entries}, inputs, self._seconds)
        each = {entry: timing.per(size) for entry, timing in timings.items()}
        self._timings_row(state, f"recall {target}, `search_many`", {}, each)

    def _timings_row(
        self, state: str, work: str, cells: dict[str, str], timings: Mapping[_Entry, Timing]
    ) -> None:
        for entry, timing in timings.items():
            details = ", ".join(filter(None, [f"{entry.recall:.3f}", entry.setting]))
            cells[entry.engine] = f"{spread(timing)} ({details})"
        self._row(state, work, cells, {e.engine: timing.mean for e, timing in timings.items()})

    def _row(
        self, state: str, work: str, cells: Mapping[str, str], seconds: Mapping[str, float]
    ) -> None:
        faiss = FaissVectors.name
        self._table.row(
            state,
            work,
            *(cells.get(engine.name, ABSENT) for engine in self._all),
            speed_up({name: each for name, each in seconds.items() if name in (LUCET, faiss)}),
            speed_up({name: each for name, each in seconds.items() if name != faiss}),
        )
