"""`open` and `info`. Importing this is quick, so the JVM can start before the rest is imported."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lucet import folders
from lucet.folders import PathLike
from lucet_bridge import jvm

if TYPE_CHECKING:
    from lucet.index import Index


def open(
    path: PathLike,
    *,
    schema: Mapping[str, Any] | None = None,
    id_field: str | None = None,
    bm25: Mapping[str, float] | None = None,
    exact_lengths: bool = False,
    lock_timeout: float = 10.0,
) -> "Index":
    """The index in the folder `path`. It takes no write lock until a write.

    A write waits up to `lock_timeout` seconds for another writer.

    A Lucene index that Lucet did not write opens read-only. `schema`, `id_field` and `bm25` say
    what Lucene does not record about it. With `exact_lengths`, its views read each text field's
    postings once, to score exactly as a separate index would.
    """
    folder = folders.existing_index(path)
    with jvm.starting():
        from lucet import opening

    return opening.existing(folder, schema, id_field, bm25, exact_lengths, lock_timeout)


def info() -> dict[str, Any]:
    """The running `lucene` and `java` versions, whether `simd` is in use, and the `heap` limit."""
    from lucet_bridge.engine import Engine

    return dict(sorted(Engine().call(("info",)).items()))
