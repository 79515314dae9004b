"""How one shard's actor reaches the others, so that it can merge a read of them all."""

import collections
import copyreg
import functools
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lucet.analysis import defined
from lucet.plan import Plan
from lucet.ray.crossing import pickled
from lucet.ray.transport import Actor
from lucet.ray.writer import agreed
from lucet.sharding.store import ShardedStore
from lucet.store import Store

_LONG_CALLS = frozenset({"read", "shard_read", "shard_resume"})
_STEPS = frozenset({"shard_resume", "scan_page"})
_KEPT_CHAINS = 256

_received_chains: collections.deque[Plan] = collections.deque(maxlen=_KEPT_CHAINS)


class Own:
    """The merging actor's own shard."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def start(self, request: Plan) -> Callable[[], Any]:
        if request[0] in _LONG_CALLS:  # It runs once the other shards have their requests.
            return functools.partial(self._store.call, request)
        answer = self._store.call(request)
        return lambda: answer


class Peer:
    """Another actor's shard."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor

    def start(self, request: Plan) -> Callable[[], Any]:
        kind = request[-1][0] if request[0] == "read" else request[0]
        send = functools.partial(self._actor.send, "answer", once=kind in _STEPS)
        reply = send(pickled(request, _BY_DIGEST))

        def wait() -> Any:
            try:
                return pickle.loads(reply.get())
            except UnknownChain:
                return pickle.loads(send(pickled(request, _IN_FULL)).get())

        return wait


def answer(store: Store, request: bytes) -> bytes:
    """The other end of `Peer`."""
    return pickle.dumps(store.call(pickle.loads(request)), pickle.HIGHEST_PROTOCOL)


class MergedStore(ShardedStore):
    def __init__(
        self, own: Store, number: int, actors: Sequence[Actor], asked: frozenset[int], folder: Path
    ) -> None:
        """`own` is the store of shard `number`, which merges if it is among those `asked`."""
        self._actors = [actors[each] for each in asked]
        shards = [Own(own) if n == number else Peer(actor) for n, actor in enumerate(actors)]
        super().__init__(shards, folder, numbers=sorted(asked, key=lambda n: (n != number, n)))

    def agreed_user_data(self) -> dict[str, str]:
        """Finishes a change that has reached only some shards, as its writer may have died."""
        while True:
            first, *others = self.call(("catalog",))
            if all(other["lucet.revision"] == first["lucet.revision"] for other in others):
                return dict(first)
            agreed(self._actors)


class UnknownChain(Exception):
    """A plan names an analyzer that only its request defines, so it must be sent whole."""


def _chain(digest: bytes, description: Plan | None) -> Plan:
    """A plan names an analyzer by a number, which is its own in each process."""
    plan = defined.with_digest(digest)
    if plan is None:
        if description is None:
            raise UnknownChain
        plan = defined.define(description)
        _received_chains.append(plan)  # The read may outlast this call.
    return plan


def _reducers(in_full: bool) -> dict[type, Callable[[Any], Any]]:
    def reduce_chain(plan: defined.Defined) -> tuple[Any, ...]:
        return _chain, (plan.lease.digest, plan.lease.description if in_full else None)

    return {
        **copyreg.dispatch_table,
        defined.Defined: reduce_chain,
        memoryview: lambda data: (bytes, (data.tobytes(),)),
    }


_BY_DIGEST, _IN_FULL = _reducers(False), _reducers(True)
