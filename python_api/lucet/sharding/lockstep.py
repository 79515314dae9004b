"""Carries the states of one read between its shards, which Java keeps in step."""

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from lucet.errors import JVMError
from lucet.plan import Plan
from lucet_bridge.engine import StaleCatalog


class Shard(Protocol):
    """The way to one shard's `Store`. Threads may share it."""

    def start(self, request: Plan) -> Callable[[], Any]:
        """Starts `Store.call(request)`. The result waits for it, and returns or raises as it did.

        The call must be made even if no one waits for it. In another process, each `Defined`
        analyzer in the request must become that process's own.
        """


def outcomes(shards: Sequence[Shard], requests: Iterable[Plan]) -> list[Any]:
    """One round: each shard's answer, or its exception."""
    waits = [shard.start(request) for shard, request in zip(shards, requests, strict=True)]
    results = []
    for wait in waits:
        try:
            results.append(wait())
        except Exception as error:
            results.append(error)
    return results


def answers(results: list[Any]) -> list[Any]:
    """Raises the first failure. A stale catalog comes first, as it may have caused the others."""
    errors = [each for each in results if isinstance(each, Exception)]
    if errors:
        raise next((each for each in errors if isinstance(each, StaleCatalog)), errors[0])
    return results


def tell(shard: Shard, request: Plan) -> None:
    """Sends a request that frees something, which a shard that is gone has done already."""
    with contextlib.suppress(Exception):
        shard.start(request)


def converse(shards: Sequence[Shard], reads: Sequence[Plan], patience: float) -> list[Any]:
    """Runs a read to its end, and returns each shard's outcome, or the first's if that merged all.

    A shard that is not resumed within `patience` seconds gives the read up.
    """
    name = os.urandom(12).hex()
    nanos = int(patience * 1e9)
    requests: list[Plan] = [
        ("shard_read", name, place, len(shards), nanos, read) for place, read in enumerate(reads)
    ]
    asked = shards
    kinds: set[str] = set()
    try:
        while True:
            replies = outcomes(asked, requests)
            kinds = {"failed" if isinstance(each, Exception) else each[0] for each in replies}
            if kinds <= {"done", "failed"}:
                return [each if isinstance(each, Exception) else each[1] for each in replies]
            answers(replies)
            if len(kinds) > 1:
                raise JVMError(f"internal error: the shards fell out of step: {sorted(kinds)}")
            asked = shards if kinds == {"gather"} else shards[:1]
            requests = [("shard_resume", name, [state for _, state in replies])] * len(asked)
    finally:
        if kinds != {"done"}:
            for shard in shards:
                tell(shard, ("shard_abandon", name))
