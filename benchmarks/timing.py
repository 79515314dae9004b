"""Times contenders in turns, on the same inputs, within a bound of time."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pass = Callable[[float], Sequence[float]]
"""Runs each input once, or as many as fit in so many seconds, and returns each one's seconds."""

TURNS = 5
PATIENCE = 4
"""One pass may take this many times a contender's whole allowance before it is cut short."""
_WARM_UP_TURNS = 40
_STEADY_TURNS = 5
_JIT_ALLOWANCES = 10
_PROGRESS = 0.98


@dataclass(frozen=True)
class Timing:
    samples: NDArray[np.float64]
    """Seconds, with a row for each pass and a column for each input; NaN past a pass's cut."""

    @classmethod
    def of(cls, *passes: Sequence[float], length: int | None = None) -> Timing:
        samples = np.full((len(passes), length or len(passes[0])), np.nan)
        for row, seconds in zip(samples, passes, strict=True):
            row[: len(seconds)] = seconds
        return cls(samples)

    @property
    def partial(self) -> bool:
        return bool(np.isnan(self.samples).any())

    @property
    def median(self) -> float:
        return float(np.nanmedian(self.samples))

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.samples))

    @property
    def p99(self) -> float:
        return float(np.nanpercentile(self.samples, 99))

    def per(self, count: int) -> Timing:
        return Timing(self.samples / count)


def stopwatch(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def calling[T](function: Callable[[T], object], inputs: Sequence[T]) -> Pass:
    def run(limit: float) -> list[float]:
        clock = time.perf_counter
        deadline = clock() + limit
        seconds = []
        for each in inputs:
            start = clock()
            function(each)
            end = clock()
            seconds.append(end - start)
            if end > deadline:
                break
        return seconds

    return run


def race[K, T](
    contenders: Mapping[K, Callable[[T], object]], inputs: Sequence[T], seconds: float
) -> dict[K, Timing]:
    """Shuffle `inputs` first, so that a pass that is cut short is a fair sample of them."""
    passes = {name: calling(function, inputs) for name, function in contenders.items()}
    return race_passes(passes, len(inputs), seconds)


def race_passes[K](passes: Mapping[K, Pass], length: int, seconds: float) -> dict[K, Timing]:
    """Warms each contender up, then gives each about `seconds`, in turns of whole passes."""
    for run in passes.values():
        _warm_up(run, seconds / TURNS)
    rows: dict[K, list[Sequence[float]]] = {name: [] for name in passes}
    spent = dict.fromkeys(passes, 0.0)
    order = list(passes)
    for turn in range(1, TURNS + 1):
        for name in order:
            while spent[name] < seconds * turn / TURNS:
                start = time.perf_counter()
                rows[name].append(passes[name](seconds * PATIENCE))
                spent[name] += time.perf_counter() - start
        order.append(order.pop(0))
    return {name: Timing.of(*each, length=length) for name, each in rows.items()}


def _warm_up(run: Pass, turn: float) -> None:
    """Runs until the contender stops getting faster, as it does when the JIT has finished."""
    best, steady = math.inf, 0
    for _ in range(_WARM_UP_TURNS):
        deadline = time.perf_counter() + turn
        seconds = list(run(turn))
        while (left := deadline - time.perf_counter()) > 0:
            seconds += run(left)
        mean = sum(seconds) / len(seconds)
        steady = 0 if mean < best * _PROGRESS else steady + 1
        best = min(best, mean)
        if steady == _STEADY_TURNS:
            return


def exercise[T](function: Callable[[T], object], inputs: Sequence[T], seconds: float) -> None:
    """Runs the JIT in. It works in spurts at first, and a race could take a pause for the end."""
    deadline = time.perf_counter() + seconds * _JIT_ALLOWANCES
    while (left := deadline - time.perf_counter()) > 0:
        calling(function, inputs)(left)


def batches[T](inputs: Sequence[T], size: int) -> list[Sequence[T]]:
    """Equal batches; the last is filled up from the start."""
    starts = range(0, len(inputs), size)
    return [[inputs[i % len(inputs)] for i in range(start, start + size)] for start in starts]


def threaded[T](function: Callable[[T], Any], threads: int) -> Callable[[Sequence[T]], list[Any]]:
    """Splits a batch evenly over Python threads."""
    pool = ThreadPoolExecutor(threads)

    def run(batch: Sequence[T]) -> list[Any]:
        answers: list[Any] = [None] * len(batch)

        def share(first: int) -> None:
            answers[first::threads] = [function(each) for each in batch[first::threads]]

        list(pool.map(share, range(threads)))
        return answers

    return run
