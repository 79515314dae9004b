"""What Ray and sharding add to a search and to ingest, beside a local index on the same machine."""

import contextlib
import functools
import gc
import os
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ray

import lucet
import lucet.ray
from benchmarks import corpora
from benchmarks.corpora import Document
from benchmarks.queries import web_queries
from benchmarks.report import Table, figure, spread
from benchmarks.settings import SEED, Settings
from benchmarks.timing import Timing, batches, calling, race, stopwatch

_SCHEMA = {"body": "text", "category": "keyword", "rank": "long", "tenant": "keyword"}
_SHARD_COUNTS = (1, 2, 4)
_TENANTS = 100
_BILLION = 10**9
_NODES = 20
_BATCH = 100
_INGEST_ROUNDS = 2
_LOCAL = "local index"
# Each shard's JVM compiles for itself, and a search through Ray takes milliseconds.
_WARM_UP_ALLOWANCES = 8
_LONGER = 3


def run(settings: Settings) -> None:
    queries = [query.words for query in web_queries() if query.kind == "OR"]
    title, documents = corpora.corpus(settings)
    tenants = random.Random(SEED).choices([f"t{n}" for n in range(_TENANTS)], k=len(documents))
    documents = [{**each, "tenant": name} for each, name in zip(documents, tenants, strict=True)]
    gc.freeze()
    os.environ.pop("RAY_ADDRESS", None)
    with contextlib.ExitStack() as stack:
        lucet.ray.start(log_to_driver=False)
        stack.callback(ray.shutdown)

        def sharded(count: int, route_by: str | None = None) -> lucet.Index:
            folder = settings.folder / f"{count}-{route_by}"
            index = lucet.ray.create(folder, _SCHEMA, shards=count, route_by=route_by)
            return stack.enter_context(index)

        indexes = {_LOCAL: stack.enter_context(lucet.create(settings.folder / "local", _SCHEMA))}
        indexes |= {f"{n} shard{'s' * (n > 1)}": sharded(n) for n in _SHARD_COUNTS}
        routed = {"4 shards by tenant": sharded(4, "tenant")}
        rate = _ingest(title, indexes | routed, documents)
        times = _search(f"{title}, {len(queries)} OR queries", indexes, queries, settings)
        views = {_LOCAL: indexes[_LOCAL], **routed}
        _search(
            f"a view on one tenant of {_TENANTS}",
            {name: index.view(where={"tenant": "t0"}) for name, index in views.items()},
            queries,
            settings,
        )
        _estimate(len(documents), indexes[_LOCAL].stats()["bytes"], rate, times)


def _ingest(title: str, indexes: Mapping[str, lucet.Index], documents: list[Document]) -> float:
    """Gives one shard's documents a second."""
    table = Table(
        f"Sharded ingest: {title}",
        ["Index", "Seconds", "Documents a second", "Over 1 shard", "One document, ms"],
    )
    seconds: dict[str, list[float]] = {name: [] for name in indexes}
    for _ in range(_INGEST_ROUNDS):
        for name, index in indexes.items():
            index.delete(where={"rank": {"gte": 0}})
            seconds[name].append(stopwatch(functools.partial(index.add, documents)))
    for name, index in indexes.items():
        best = min(seconds[name])
        single = Timing.of(calling(index.add, documents[:50])(float("inf"))).median
        table.check(len(index) == len(documents), f"{name} holds {len(index):,} documents.")
        cells = (best, len(documents) / best, min(seconds["1 shard"]) / best, single * 1e3)
        table.row(name, *map(figure, cells))
        index.optimize()
    table.note(
        f"The quickest of {_INGEST_ROUNDS} durable `add`s of a list of dicts into an emptied "
        "index, and the median of 50 that each replace one document. The caller and all shards "
        "share this machine's cores."
    )
    table.finish()
    return len(documents) / min(seconds["1 shard"])


def _search(
    title: str, views: Mapping[str, lucet.View], queries: Sequence[str], settings: Settings
) -> dict[str, Timing]:
    """Gives the times of single queries."""
    table = Table(
        f"Sharded search: top 10 with documents, {title}",
        ["Index", "One query, µs", "Over local", f"Batch of {_BATCH}, ms", "Over local"],
    )
    expected = _answers(views[_LOCAL], queries)
    right = {
        name: view
        for name, view in views.items()
        if table.check(_answers(view, queries) == expected, f"{name}: other hits or scores.")
    }
    # Batches go first, as they warm the JVMs soonest.
    many = _timed(
        {n: functools.partial(_many, v) for n, v in right.items()},
        batches(queries, _BATCH),
        settings,
    )
    singles = _timed({n: functools.partial(_one, v) for n, v in right.items()}, queries, settings)
    for name in right:
        table.row(name, *_cells(singles, name, 1e-6), *_cells(many, name, 1e-3))
    table.note(
        "Every shard is optimized, every hit is read, and ids and scores equal the local index's. "
        "Over local is the difference of the medians."
    )
    table.finish()
    return singles


def _estimate(count: int, size: int, rate: float, times: Mapping[str, Timing]) -> None:
    each = _BILLION // _NODES
    local, one, four = (times[name].median * 1e3 for name in (_LOCAL, "1 shard", "4 shards"))
    mean, call, peer = times[_LOCAL].mean * 1e3, one - local, (four - one) / 3
    table = Table(
        f"An estimate, not measured: a billion such documents on {_NODES} nodes, a shard on each",
        ["Quantity", "Arithmetic", "Estimate"],
    )
    table.row(
        "Disk on each node",
        f"{size / count:,.0f} bytes x {each:,}",
        f"{figure(size / count * each / 1e9)} GB",
    )
    table.row(
        "Ingest from a Dataset",
        f"{each:,} / {rate:,.0f} a second",
        f"{figure(each / rate / 60)} min",
    )
    table.row(
        "Searching, on all shards at once",
        f"{mean:.3f} ms x {each:,} / {count:,}",
        f"{figure(mean * each / count)} ms",
    )
    table.row(
        "Calls and merging, on top of that",
        f"{figure(call)} ms + {_NODES - 1} x {figure(peer)} ms",
        f"{figure(call + (_NODES - 1) * peer)} ms",
    )
    table.note(
        "It takes search time to grow in step with a shard, which skipping usually beats, and each "
        "further shard to cost a third of the step from 1 shard to 4. It leaves out the network, "
        "reads from disk, and the merging that a large ingest needs."
    )
    table.finish()


def _answers(view: lucet.View, queries: Sequence[str]) -> list[tuple[list[str], list[float]]]:
    return [(found.ids, found.scores.tolist()) for found in view.search_many(queries)]


def _one(view: lucet.View, text: str) -> object:
    return list(view.search(text))


def _many(view: lucet.View, texts: Sequence[str]) -> object:
    return list(map(list, view.search_many(texts)))


def _timed(
    contenders: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any], settings: Settings
) -> dict[str, Timing]:
    for function in contenders.values():
        left = settings.seconds * _WARM_UP_ALLOWANCES
        while left > 0:
            left -= sum(calling(function, inputs)(left))
    return race(contenders, inputs, settings.seconds * _LONGER)


def _cells(timings: Mapping[str, Timing], name: str, unit: float) -> tuple[str, str]:
    added = (timings[name].median - timings[_LOCAL].median) / unit
    return spread(timings[name], unit), "-" if name == _LOCAL else f"+{figure(added)}"
