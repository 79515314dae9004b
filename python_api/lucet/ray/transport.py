"""Calls on Ray actors, which end in a value or in one of Lucet's errors."""

import pickle
import traceback
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self

import ray
from ray.exceptions import RayError, RayTaskError

from lucet.errors import ClosedError, LucetError, ShardUnavailableError

THREADS = 64
"""How many calls of each kind an actor runs at once."""
Threads = Literal["call", "reading", "queueing"]

_NAMESPACE = "lucet"
_DEFAULTS = {
    # As Ray does for any actor, so that shards never keep a Dataset's tasks from running.
    "num_cpus": 0,
    "scheduling_strategy": "SPREAD",
    "max_restarts": -1,
    # A call waits for a restart. The limit is for one that causes the crash.
    "max_task_retries": 3,
    "max_concurrency": THREADS,
    "enable_task_events": False,
}


class Failure:
    """An error as a return value, which Ray neither wraps nor logs."""

    def __init__(self, error: Exception) -> None:
        if not isinstance(error, LucetError):
            error.add_note("".join(traceback.format_exception(error)))
        self.error = error


class LucetShard:
    """What Ray runs. It wraps each method of an actor's class, so the work is another object's.

    Calls that wait for other calls have threads apart from those others'.
    """

    def __init__(self, service: type, *arguments: Any) -> None:
        self.service = service(*arguments)

    def call(self, message: bytes, *attached: Any) -> bytes:
        return _outcome(self.service, message, attached)

    @ray.method(concurrency_group="reading")
    def reading(self, message: bytes, *attached: Any) -> bytes:
        return _outcome(self.service, message, attached)

    @ray.method(concurrency_group="queueing")
    def queueing(self, message: bytes, *attached: Any) -> bytes:
        return _outcome(self.service, message, attached)


def _outcome(service: object, message: bytes, attached: tuple[Any, ...]) -> bytes:
    """Ray passes bytes as they are, and takes far longer than pickle over anything else."""
    method, arguments = pickle.loads(message)
    try:
        return pickle.dumps(getattr(service, method)(*arguments, *attached))
    except Exception as error:
        return pickle.dumps(Failure(error))


def _opened(value: Any) -> Any:
    return pickle.loads(value) if type(value) is bytes else value


class Reply(NamedTuple):
    ref: Any
    sender: str

    def outcome(self) -> Any:
        """The value, or a `Failure`."""
        _require_ray()
        try:
            return _opened(ray.get(self.ref))
        except RayError as error:
            return Failure(_unavailable(self.sender, error))

    def get(self) -> Any:
        return value_of(self.outcome())


class Actor:
    """One shard's actor, among those of one `group`."""

    def __init__(self, group: str, number: int) -> None:
        """Unless it is started here, this finds the actor by name, and does not keep it alive."""
        self._name = f"{group}-{number}"
        self._title = f"shard {number}"
        self._handle: Any = None

    def start(self, service: type, options: dict[str, Any], *arguments: Any) -> Self:
        groups = {"reading": THREADS, "queueing": THREADS}
        remote = ray.remote(concurrency_groups=groups)(LucetShard)  # type: ignore[call-overload]
        chosen = {**_DEFAULTS, **options, "name": self._name, "namespace": _NAMESPACE}
        self._handle = remote.options(**chosen).remote(service, *arguments)
        return self

    def send(
        self,
        method: str,
        *arguments: Any,
        attached: Iterable[Any] = (),
        threads: Threads = "call",
        once: bool = False,
    ) -> Reply:
        """`attached` are further arguments, which may be references into Ray's object store.

        Ray sends a call again if the actor seems to be down. `once` is for one that moves
        something on, such as a scan, where that could skip a step unnoticed.
        """
        message = pickle.dumps((method, arguments))
        _require_ray()
        try:
            if self._handle is None:
                self._handle = ray.get_actor(self._name, _NAMESPACE)
            entry = getattr(self._handle, threads)
            entry = entry.options(max_task_retries=0) if once else entry
            return Reply(entry.remote(message, *attached), self._title)
        except (RayError, ValueError) as error:
            raise _unavailable(self._title, error) from None

    def stop(self) -> None:
        _require_ray()
        try:
            ray.kill(self._handle)
        except RayError as error:
            raise _unavailable(self._title, error) from None


def outcomes(replies: Iterable[Reply]) -> list[Any]:
    """Waits for all of them."""
    replies = list(replies)
    _require_ray()
    try:
        return list(map(_opened, ray.get([reply.ref for reply in replies])))
    except RayError:
        return [reply.outcome() for reply in replies]


def gather(replies: Iterable[Reply]) -> list[Any]:
    """Waits for all of them, and only then raises the first one's error."""
    return list(map(value_of, outcomes(replies)))


def value_of(outcome: Any) -> Any:
    if isinstance(outcome, Failure):
        raise outcome.error
    return outcome


def _require_ray() -> None:
    """Ray's functions would start an instance with its own defaults."""
    if not ray.is_initialized():
        raise ClosedError("Ray has been shut down, and the index's actors with it")


def _unavailable(name: str, error: Exception) -> ShardUnavailableError:
    cause = error.cause if isinstance(error, RayTaskError) else error
    return ShardUnavailableError(f"{name} is unavailable: {type(cause).__name__}: {cause}")
