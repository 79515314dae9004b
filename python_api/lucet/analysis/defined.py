"""Chains that Java has built, which plans name by number so that no word list crosses twice."""

import hashlib
import itertools
import os
import queue
import weakref
from typing import Any

import msgspec

from lucet.plan import Plan
from lucet_bridge.engine import Engine

# So that one process's number means nothing to another, rather than some other chain.
_numbers = itertools.count(int.from_bytes(os.urandom(5)))
_unused: queue.SimpleQueue[int] = queue.SimpleQueue()


class _Lease:
    """Lives as long as a schema, a request or the cache of recent chains holds its plan."""

    def __init__(self, description: Plan) -> None:
        self.number = next(_numbers)
        self.description = description
        self.digest = b""
        """Names the chain in every process."""


class Defined(tuple[Any, ...]):
    lease: _Lease


_leases: weakref.WeakValueDictionary[bytes, _Lease] = weakref.WeakValueDictionary()


def define(description: Plan) -> Plan:
    """Builds the analyzer, which checks it, and has Java drop those that nothing uses any more."""
    lease = _Lease(description)
    weakref.finalize(lease, _unused.put, lease.number)
    Engine().call(("define_analyzer", lease.number, description, _take_unused()))
    lease.digest = hashlib.blake2b(msgspec.msgpack.encode(description), digest_size=16).digest()
    _leases.setdefault(lease.digest, lease)
    return _plan(lease)


def with_digest(digest: bytes) -> Plan | None:
    """The plan of a chain that another process names, if this one has it too."""
    lease = _leases.get(digest)
    return None if lease is None else _plan(lease)


def _plan(lease: _Lease) -> Plan:
    plan = Defined(("defined", lease.number))
    plan.lease = lease
    return plan


def _take_unused() -> list[int]:
    numbers = []
    try:
        while True:
            numbers.append(_unused.get_nowait())
    except queue.Empty:
        return numbers
