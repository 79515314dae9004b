"""Apache Lucene for Python."""

from typing import TYPE_CHECKING

from lucet.entry import info, open
from lucet.errors import (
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
from lucet_bridge import configure

if TYPE_CHECKING:
    from lucet.exporting import export
    from lucet.index import Index
    from lucet.ingest.reader import Reader, read
    from lucet.opening import create
    from lucet.results import Hit, Results
    from lucet.view import Snapshot, View
else:
    from lucet.lazy import exported as __getattr__  # noqa: F401
    from lucet.lazy import names as __dir__  # noqa: F401

__all__ = [
    "ClosedError",
    "CorruptIndexError",
    "DocumentError",
    "DocumentNotFoundError",
    "Hit",
    "Index",
    "IndexLockedError",
    "IndexNotFoundError",
    "JVMError",
    "LucetError",
    "QueryError",
    "Reader",
    "Results",
    "SchemaError",
    "SearchTimeoutError",
    "Snapshot",
    "StorageError",
    "View",
    "configure",
    "create",
    "export",
    "info",
    "open",
    "read",
]
