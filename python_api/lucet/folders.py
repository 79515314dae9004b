"""The folders that hold indexes and backups. A user's files in them are never touched."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from lucet.errors import IndexNotFoundError, LucetError, StorageError

PathLike = str | os.PathLike[str]

_COMMIT = re.compile("segments_[0-9a-z]{1,12}")
# What a `create` that was killed before its commit leaves behind.
_LEFTOVER = re.compile(r"(write|turn)\.lock|pending_segments_[0-9a-z]{1,2}")


def resolved(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or path == "":
        from lucet.validation import show  # It imports NumPy, which `open` does later.

        raise StorageError(f"expected the path of a folder, got {show(path)}")
    with file_errors(path):
        return Path(path).expanduser().resolve()


def holds_index(folder: Path) -> bool:
    with file_errors(folder):
        return folder.is_dir() and any(map(_COMMIT.fullmatch, os.listdir(folder)))


def existing_index(path: object) -> Path:
    folder = resolved(path)
    if not holds_index(folder):
        _refuse_sharded(folder, IndexNotFoundError)
        raise IndexNotFoundError(f"there is no index at {folder}; lucet.create makes one")
    return folder


def prepare(folder: Path) -> None:
    """Makes the folder for a new index, which another process may be creating too."""
    _refuse_sharded(folder, StorageError)
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        names = [name for name in os.listdir(folder) if not _LEFTOVER.fullmatch(name)]
    if not any(map(_COMMIT.fullmatch, names)):
        refuse_files(folder, names)


def _refuse_sharded(folder: Path, error: type[LucetError]) -> None:
    if os.path.exists(folder / "shards" / "manifest.json"):
        raise error(f"{folder} holds a sharded index; open it with lucet.ray.open")


def refuse_files(folder: Path, names: list[str]) -> None:
    if names:
        raise StorageError(
            f'{folder} holds other files, such as "{min(names)}"; an index needs its own folder'
        )


@contextlib.contextmanager
def file_errors(path: object) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise StorageError(f"cannot use {path} as an index's folder: {error}") from None
