"""Indexing text, one durable write, and the time from a new process to its first result."""

import compileall
import functools
import gc
import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow

from benchmarks import corpora
from benchmarks.corpora import Document
from benchmarks.engines import hybrid, lance
from benchmarks.engines.text import ENGINES, TextEngine
from benchmarks.report import LUCET, Table, compared, figure, speed_up
from benchmarks.settings import CHECKOUT, CORES, Settings
from benchmarks.timing import Timing, calling, race, stopwatch

_NAMES = [engine.name for engine in ENGINES]
_MOST_ROUNDS = 3
_FIRST_ADDS = 100
_ADDS_BEFORE_RACE = 500
_MILLISECONDS = 1e-3

_VECTOR = [1.0] * hybrid.DIMS
_FIRST_RESULT = {
    LUCET: f"""
import sys, lucet
print(len(lucet.open(sys.argv[1]).search({hybrid.WORD!r}, vector={_VECTOR}, k=10, source=False)))
""",
    lance.LANCEDB: f"""
import sys, lancedb
table = lancedb.connect(sys.argv[1]).open_table({hybrid.TABLE!r})
search = table.search(query_type="hybrid").vector({_VECTOR}).text({hybrid.WORD!r})
print(len(search.distance_type("cosine").select(["id"]).limit(10).to_arrow()))
""",
}


def run(settings: Settings) -> None:
    title, documents = corpora.corpus(settings)
    arrow = pyarrow.Table.from_pylist(documents)
    gc.freeze()
    table = Table(f"Ingest: {title}, {CORES} threads", ["Work", *_NAMES, "Speed-up"])
    bulk = _Bulk(settings, table, len(documents))

    def from_dicts(engine: TextEngine) -> None:
        engine.load(documents)

    bulk.row("from dicts, first in the process, s", from_dicts, rounds=1)
    bulk.row("from dicts, s", from_dicts, _MOST_ROUNDS)
    bulk.row("from Arrow, s", lambda engine: engine.load_arrow(arrow), _MOST_ROUNDS)
    _single_adds(settings, table, bulk.engines, documents)
    _first_result(settings, table)
    table.note(
        "A bulk load ends when its commit is synced and its merges are done; the figure is the "
        f"median of up to {_MOST_ROUNDS} rounds. Lucet replaces by id; the peers only append. "
        "tantivy reads Arrow through `to_pylist`. LanceDB is set to sync, and leaves a "
        "single added row out of its text index."
    )
    table.note(
        "A new process imports, opens the hybrid suite's index, and prints ten hits' count; the "
        "clock stops at that line. Files are in the page cache, and Lucet's class archive exists."
    )
    table.finish()


class _Bulk:
    def __init__(self, settings: Settings, table: Table, size: int) -> None:
        self._settings = settings
        self._table = table
        self._size = size
        self.engines: list[TextEngine] = []
        """The latest round's, loaded."""

    def _empty_engines(self) -> list[TextEngine]:
        folder = Path(tempfile.mkdtemp(dir=self._settings.folder))
        return [create(folder / create.name) for create in ENGINES]

    def row(self, work: str, load: Callable[[TextEngine], None], rounds: int) -> None:
        samples: dict[str, list[float]] = {name: [] for name in _NAMES}
        for turn in range(rounds):
            self.engines = self._empty_engines()
            for engine in self.engines[turn:] + self.engines[:turn]:
                samples[engine.name].append(stopwatch(functools.partial(load, engine)))
                failure = f"{work}: {engine.name} holds {engine.size():,} documents."
                self._table.check(engine.size() == self._size, failure)
            if sum(map(sum, samples.values())) > self._settings.seconds * 60:
                break
        seconds = {name: statistics.median(each) for name, each in samples.items()}
        self._table.row(work, *map(figure, seconds.values()), speed_up(seconds))


def _single_adds(
    settings: Settings, table: Table, engines: list[TextEngine], documents: list[Document]
) -> None:
    next_ids = {engine.name: itertools.count(len(documents)) for engine in engines}

    def add(engine: TextEngine, ids: Iterator[int], document: Document) -> None:
        engine.add_one({**document, "id": next(ids)})

    contenders = {e.name: functools.partial(add, e, next_ids[e.name]) for e in engines}
    samples = {
        name: calling(contender, documents[:_ADDS_BEFORE_RACE])(math.inf)
        for name, contender in contenders.items()
    }
    first = {name: Timing.of(seconds[:_FIRST_ADDS]) for name, seconds in samples.items()}
    timings = race(contenders, documents[:: len(documents) // 20], settings.seconds * 4)
    for engine in engines:
        engine.settle()
        table.check(engine.size() == next(next_ids[engine.name]), f"{engine.name} lost an add.")
    for when, row in ((f"the first {_FIRST_ADDS}", first), (f"after {_ADDS_BEFORE_RACE}", timings)):
        table.row(f"one durable document, {when}, ms", *compared(row, _NAMES, _MILLISECONDS))


def _first_result(settings: Settings, table: Table) -> None:
    for package in ("python_api", "bridge"):  # As pip does for all but an editable install.
        compileall.compile_dir(CHECKOUT / package, quiet=1)
    corpus = hybrid.HybridCorpus.generate(settings)
    corpus.in_lucet(settings.folder / LUCET).close()
    corpus.in_lance(settings.folder / lance.LANCEDB)

    def start(name: str, folder: Path) -> float:
        began = time.perf_counter()
        command = [sys.executable, "-c", _FIRST_RESULT[name], str(folder)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            line = next(iter(process.stdout or ()), b"")
            seconds = time.perf_counter() - began
        table.check(line.strip() == b"10", f"a new process with {name} printed {line!r}.")
        return seconds

    environment = {**os.environ, **lance.ENVIRONMENT, "PYTHONUNBUFFERED": "1"}
    samples: dict[str, list[float]] = {name: [] for name in _FIRST_RESULT}
    for _ in range(1 + max(1, round(settings.seconds * 10))):
        for name, seconds in samples.items():
            seconds.append(start(name, settings.folder / name))
    timings = {name: Timing.of(seconds[1:]) for name, seconds in samples.items()}
    table.row("new process to first hybrid result, ms", *compared(timings, _NAMES, _MILLISECONDS))
