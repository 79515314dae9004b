"""Checks that contenders give the same answers, without which their times mean nothing."""

import bisect
import functools
import math
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import lucet

_TIES = 1000
_FEWEST_CHECKED = 20

Measure = Callable[[Any, Any], float]
"""How alike two answers are, from 0 to 1."""


def equal(ours: object, theirs: object) -> float:
    return float(ours == theirs)


@dataclass(frozen=True)
class Best:
    """What a top ten may hold. Engines break ties differently, so any tied hit will do."""

    length: int
    ids: frozenset[str]

    @classmethod
    def of(cls, search: Callable[..., lucet.Results]) -> Best:
        results = search(size=_TIES, source=False)
        scores = results.scores
        cut = min(scores[:10], default=0)
        return cls(len(scores[:10]), frozenset(results.ids[: int((scores >= cut).sum())]))

    def __len__(self) -> int:
        return self.length

    def share(self, found: Collection[object]) -> float:
        """How much of `found` belongs. Nothing does, if its length is wrong."""
        if len(found) != self.length:
            return 0
        return len(self.ids & set(map(str, found))) / self.length if self.length else 1


def agreement[T](
    ours: Callable[[T], Any],
    theirs: Callable[[T], Any],
    inputs: Sequence[T],
    measure: Measure,
    seconds: float,
) -> float:
    """The mean likeness over as many inputs as fit in the time.

    Inputs that neither side has an answer to are left out, unless there are no others.
    """
    deadline = time.perf_counter() + seconds
    scores = []
    for each in inputs:
        left, right = ours(each), theirs(each)
        if left or right:
            scores.append(measure(left, right))
        if len(scores) >= _FEWEST_CHECKED and time.perf_counter() > deadline:
            break
    return sum(scores) / len(scores) if scores else 1


def recall(found: Sequence[Collection[Any]], truth: Sequence[Collection[int]]) -> float:
    pairs = zip(found, truth, strict=True)
    return sum(len(set(map(int, ids)) & set(true)) for ids, true in pairs) / sum(map(len, truth))


class Tuner:
    """Finds the least effort that reaches a recall, given that more effort never lowers it."""

    def __init__(self, efforts: Sequence[int], recall_at: Callable[[int], float]) -> None:
        self._efforts = efforts
        self.recall_at = functools.cache(recall_at)

    def least_effort(self, target: float) -> int | None:
        place = bisect.bisect_left(self._efforts, target, key=self.recall_at)
        return self._efforts[place] if place < len(self._efforts) else None


def ndcg(ranking: Sequence[str], gains: Mapping[str, int], depth: int) -> float:
    def discounted(values: Sequence[int]) -> float:
        return sum(gain / math.log2(rank) for rank, gain in enumerate(values[:depth], 2))

    ideal = discounted(sorted(gains.values(), reverse=True))
    return discounted([gains.get(id, 0) for id in ranking]) / ideal
