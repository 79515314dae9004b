"""What Python and the bridge add to a search that is timed inside Java."""

import contextlib
import functools
import gc
import math
from collections.abc import Callable
from typing import Any

import jpype
import numpy as np

import lucet
from benchmarks import corpora, jvm
from benchmarks.agreement import Best, agreement
from benchmarks.engines.text import LucetText
from benchmarks.queries import web_queries
from benchmarks.report import Table, figure
from benchmarks.settings import Settings
from benchmarks.timing import Pass, calling, race_passes

_LEAST_OVERLAP = 0.99
# Two JIT-compiled paths are compared to a microsecond, so they get longer than other rows.
_LONGER = 8


def _as_sent(index: lucet.Index, search: Callable[[str], object], texts: list[str]) -> Any:
    """An index's Java engine, and the message that each search sends it."""
    bridge: Any = index._store._engine
    call, messages = bridge._call, []

    def record(message: bytes, on_main_thread: bool) -> Any:
        messages.append(message)
        return call(message, on_main_thread)

    bridge._call = record
    for text in texts:
        search(text)
    bridge._call = call
    return call.__self__, jpype.JArray(jpype.JByte, 2)(messages)


def run(settings: Settings) -> None:
    stock_index = jvm.java_class("StockIndex")
    loop = jvm.java_class("EngineLoop")
    texts = [query.words for query in web_queries() if query.kind == "OR"]
    title, documents = corpora.corpus(settings)
    gc.freeze()
    folder = settings.folder / "lucet"
    engine = LucetText(folder)
    engine.load(documents)
    table = Table(
        f"Overhead: top 10 ids, {title}, {len(texts)} OR queries, µs per query",
        ["Index", "Queries", "`search`", "Inside Java", "Difference", "Stock Lucene"],
    )

    def ids(text: str) -> list[str]:
        return engine.index.search(text, source=False).ids

    def best(text: str) -> Best:
        return Best.of(functools.partial(engine.index.search, text))

    def measure(state: str) -> None:
        with contextlib.closing(stock_index(str(folder))) as stock:
            share = agreement(best, lambda text: list(stock.topIds(text)), texts, Best.share, 10)
            if not table.check(share >= _LEAST_OVERLAP, f"{state}: hits overlap by {share:.1%}."):
                return
            java_engine, messages = _as_sent(engine.index, ids, texts)
            strings = jpype.JArray(jpype.JString)(texts)
            # No pass is cut short, since each query is compared with itself.
            passes: dict[str, Pass] = {
                "ids": lambda limit: calling(ids, texts)(math.inf),
                "java": lambda limit: np.array(loop.time(java_engine, messages)).tolist(),
                "stock": lambda limit: np.array(stock.timeTopIds(strings)).tolist(),
            }
            timings = race_passes(passes, len(texts), settings.seconds * _LONGER)
        ours, java, plain = (np.median(each.samples, axis=0) * 1e6 for each in timings.values())
        order = np.argsort(java)
        quarter = max(1, len(order) // 4)
        groups = {"quickest quarter": order[:quarter], "slowest quarter": order[-quarter:]}
        for name, chosen in {**groups, "all": order}.items():
            python, inside, lucene = (each[chosen].mean() for each in (ours, java, plain))
            cells = map(figure, (python, inside, python - inside, lucene))
            table.row(f"{state}, {engine.layout()}", name, *cells)

    measure("as added")
    engine.optimize(documents)
    measure("optimized")
    table.note(
        "Each figure is the mean of the queries' own medians. `search` is `search(text, "
        "source=False).ids`. Inside Java, a loop in the same JVM sends Lucet's engine the same "
        "messages. Stock Lucene is a loop that analyses the text, takes the top 10 from an "
        "`IndexSearcher` without counting, and reads the ids from doc values."
    )
    table.finish()
