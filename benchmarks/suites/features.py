"""Every feature that no other suite times, on one input and on one ten times as large."""

import statistics
import time
from collections.abc import Iterator

from benchmarks.features import commands, operations, searches
from benchmarks.features.shop import Case, Shop
from benchmarks.report import Table, figure
from benchmarks.settings import Settings

_FAMILIES = (
    searches.queries,
    searches.aggregations,
    searches.pages,
    operations.reads,
    operations.writes,
    operations.upkeep,
    commands.commands,
)
_TURNS = 2
_NOISE = 1.5
"""Sorting and the processor's caches alone can make growth this much steeper than the job's."""


def cases(shop: Shop) -> Iterator[Case]:
    for family in _FAMILIES:
        yield from family(shop)


def run(settings: Settings) -> None:
    shop = Shop(settings)
    columns = ["Work", "What grows", "1x, ms", "10x, ms", "Growth", "The job's"]
    table = Table(f"Features: {shop.small:,} and {shop.large:,} made-up products", columns)
    for case in cases(shop):
        # The first turn of each input warms the JIT and the caches.
        *_, small, large = [_seconds(case, n * case.small, shop, table) for n in (1, 10) * _TURNS]
        growth = f"{figure(large / small)}x"
        table.row(
            case.name,
            f"{case.small:,} {case.grows}",
            figure(small * 1000),
            figure(large * 1000),
            f"**{growth}**" if large / small > _NOISE * case.implied else growth,
            f"{case.implied}x",
        )
    table.note(
        "Each time is the median of the runs of a second turn. A row of queries or aggregations "
        "is the sum of several of that family. Unless documents grow, the index is the larger one. "
        "Commands run in this process. Growth well above the job's is bold."
    )
    table.finish()


def _seconds(case: Case, amount: int, shop: Shop, table: Table) -> float:
    action = case.prepare(amount)
    end = time.perf_counter() + shop.settings.seconds / _TURNS
    runs: list[float] = []
    while True:
        start = time.perf_counter()
        found = action()
        runs.append(time.perf_counter() - start)
        if not table.check(bool(found), f"{case.name} on {amount:,} {case.grows} gave nothing."):
            break
        if time.perf_counter() > end:
            break
        if not case.repeatable:
            shop.clear()
            action = case.prepare(amount)
    shop.clear()
    return statistics.median(runs)
