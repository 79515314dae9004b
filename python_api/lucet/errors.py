"""The error family."""

from lucet_bridge.errors import (
    ClosedError,
    CorruptIndexError,
    DocumentError,
    DocumentNotFoundError,
    IndexLockedError,
    IndexNotFoundError,
    JVMError,
    LucetError,
    QueryError,
    SchemaError,
    SearchTimeoutError,
    StorageError,
)

__all__ = [
    "ClosedError",
    "CorruptIndexError",
    "DocumentError",
    "DocumentNotFoundError",
    "IndexLockedError",
    "IndexNotFoundError",
    "JVMError",
    "LucetError",
    "PartialWriteError",
    "QueryError",
    "SchemaError",
    "SearchTimeoutError",
    "ShardUnavailableError",
    "StorageError",
]


class ShardUnavailableError(LucetError):
    """A shard, or the actor that merges, cannot be reached or has lost what it held for a call."""


class PartialWriteError(ShardUnavailableError):
    """Some shards failed as a write was being committed. Repeating the write is safe."""

    stored: dict[int, int]
    """The shards that have all of their part, and how many documents that is."""
    unknown: dict[int, int]
    """The same for the shards that have either all of their part or none."""
