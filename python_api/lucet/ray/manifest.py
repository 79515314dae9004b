"""A sharded index on disk: `shards/manifest.json`, and an ordinary index in `shards/0` and on."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec

from lucet import folders
from lucet.errors import CorruptIndexError, IndexNotFoundError, StorageError

FORMAT = 1
MAX_SHARDS = 1024

ShardCount = Annotated[int, msgspec.Meta(ge=1, le=MAX_SHARDS)]

_SHARDS = "shards"
_MANIFEST = "manifest.json"
_STAGING = ".lucet-shards-"


class _Versioned(msgspec.Struct, frozen=True):
    format: int


class Manifest(_Versioned, frozen=True):
    """What never changes about a sharded index."""

    id: str
    shards: ShardCount
    route_by: str | None
    route_spec: dict[str, Any] | None
    """As much of that field's schema entry as tells which values are equal."""

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        if not exists(folder):
            ordinary = folders.holds_index(folder)
            advice = "lucet.open opens the one there" if ordinary else "lucet.ray.create makes one"
            raise IndexNotFoundError(f"there is no sharded index at {folder}; {advice}")
        file = folder / _SHARDS / _MANIFEST
        with folders.file_errors(folder):
            text = file.read_bytes()
        try:
            version = msgspec.json.decode(text, type=_Versioned).format
            if version == FORMAT:
                return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise CorruptIndexError(f"{file} is damaged: {error}") from None
        raise StorageError(
            f"{file} has format {version} and this Lucet reads format {FORMAT}: upgrade Lucet"
        )


def exists(folder: Path) -> bool:
    with folders.file_errors(folder):
        return (folder / _SHARDS / _MANIFEST).is_file()


def shard_folder(folder: Path, number: int) -> Path:
    return folder / _SHARDS / str(number)


@contextlib.contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A place inside a new or empty folder to put shards together, gone unless it is published."""
    staging = folder / f"{_STAGING}{os.urandom(6).hex()}"
    with folders.file_errors(folder):
        is_new = not folder.exists()
        names = [] if is_new else os.listdir(folder)
        folders.refuse_files(folder, [name for name in names if not name.startswith(_STAGING)])
        staging.mkdir(parents=True)
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if is_new:
            with contextlib.suppress(OSError):
                folder.rmdir()  # Only if it is empty.


def publish(staging: Path, manifest: Manifest) -> None:
    """Makes the index appear in one step, which fails if another has appeared first."""
    folder = staging.parent
    with folders.file_errors(folder):
        with (staging / _MANIFEST).open("xb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        _sync(staging)
        staging.rename(folder / _SHARDS)
        _sync(folder)
        _sync(folder.parent)


def _sync(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
