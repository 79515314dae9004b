"""Markdown tables, printed a row at a time."""

import importlib.metadata
import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from benchmarks.settings import CORES
from benchmarks.timing import Timing

LUCET = "Lucet"
ABSENT = "-"
LEGEND = (
    "Times are median / mean / p99. Speed-up is the fastest peer's mean over Lucet's; losses are "
    "bold. `~` marks a contender that had time for only a random sample of the inputs."
)
_PACKAGES = (
    "lucet",
    "tantivy",
    "bm25s",
    "lancedb",
    "faiss-cpu",
    "zvec",
    "chromadb",
    "numpy",
    "jpype1",
)


class WrongAnswers(Exception):
    """A check failed. The table was printed all the same, without the times that it voids."""


class Table:
    def __init__(self, title: str, columns: Sequence[str]) -> None:
        self._notes: list[str] = []
        self._failures: list[str] = []
        print(f"### {title}\n")
        self.row(*columns)
        self.row(*["---"] * len(columns))

    def row(self, *cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    def note(self, text: str) -> None:
        self._notes.append(text)

    def check(self, passed: bool, failure: str) -> bool:
        if not passed:
            self._failures.append(failure)
        return passed

    def finish(self) -> None:
        lines = [*self._notes, *(f"**Check failed:** {each}" for each in self._failures)]
        print("", *(f"- {line}" for line in lines), "", sep="\n", flush=True)
        if self._failures:
            raise WrongAnswers(f"{len(self._failures)} checks failed")


def figure(value: float) -> str:
    """Three significant digits, and no exponent."""
    size = abs(value)
    return f"{value:,.{0 if size >= 99.95 else 1 if size >= 9.995 else 2}f}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def spread(timing: Timing | None, unit: float = 1e-6) -> str:
    if timing is None:
        return ABSENT
    figures = (figure(value / unit) for value in (timing.median, timing.mean, timing.p99))
    return "~" * timing.partial + " / ".join(figures)


def speed_up(seconds: Mapping[str, float]) -> str:
    peers = [value for name, value in seconds.items() if name != LUCET]
    if LUCET not in seconds or not peers:
        return ABSENT
    ratio = min(peers) / seconds[LUCET]
    return f"**{figure(ratio)}x**" if ratio < 1 else f"{figure(ratio)}x"


def compared(timings: Mapping[str, Timing], names: Iterable[str], unit: float = 1e-6) -> list[str]:
    """A cell for each contender, then the speed-up."""
    means = {name: timing.mean for name, timing in timings.items()}
    return [*(spread(timings.get(name), unit) for name in names), speed_up(means)]


def machine() -> str:
    import lucet

    info = lucet.info()
    hardware = [f"{_processor()}, {CORES} cores"]
    if hasattr(os, "sysconf"):
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        hardware += [f"{memory / 2**30:.0f} GiB", f"load {os.getloadavg()[0]:.1f} at the start"]
    versions = [
        f"Python {platform.python_version()}",
        f"Java {info['java']} (SIMD {'on' if info['simd'] else 'off'})",
        f"Lucene {info['lucene']}",
        *(f"{name} {importlib.metadata.version(name)}" for name in _PACKAGES),
    ]
    system = f"{platform.system()} {platform.machine()}"
    return f"{', '.join(hardware)}; {system}. {', '.join(versions)}."


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    found = listing.exists() and re.search(r"model name\s*: (.+)", listing.read_text())
    return found[1] if found else platform.processor()
