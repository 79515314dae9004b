"""The class-data archive that shortens the JVM's start.

An archive is valid only for the files it was made from, down to their times, so none can be
shipped. The first start leaves a process behind that writes one into the user's cache.
"""

import hashlib
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from lucet_bridge import layout
from lucet_bridge.options import JAVA_VARIABLES, MODULE_OPTIONS

KEPT_ARCHIVES = 8
RETRY_SECONDS = 600

# A shell does the rename, as the Python process may be gone by then.
_DUMP_THEN_RENAME = 'part=$1 archive=$2; shift 2; nice "$@" && mv -f "$part" "$archive"'


class ClassArchive:
    """The archive for one class path. A cache that cannot be used only makes starts slower."""

    def __init__(self, class_path: list[Path]) -> None:
        self._class_path = os.pathsep.join(map(str, class_path))
        self._installation = _digest(self._class_path)
        self._path: Path | None = None
        # JPype turns class sharing off for a class path that is not ASCII.
        if os.name == "posix" and self._class_path.isascii():
            with suppress(OSError, RuntimeError):
                self._path = self._locate([*class_path, layout.LIBJVM, layout.CLASS_LIST])

    def _locate(self, sources: list[Path]) -> Path | None:
        # The JVM compares size and mtime, which a rebuilt jar can keep. It cannot keep its ctime.
        state = _digest([(stat.st_size, stat.st_ctime_ns) for stat in map(os.stat, sources)])
        if chosen := os.environ.get("LUCET_CACHE"):
            cache = Path(chosen).absolute()
        elif Path.home().is_dir():
            cache = user_cache_path("lucet")
        else:
            return None
        return cache / "archives" / f"{self._installation}-{state}.jsa"

    def jvm_options(self) -> list[str]:
        if self._path is None or not os.access(self._path, os.R_OK):
            return []
        with suppress(OSError):
            os.utime(self._path)  # Pruning spares the archives that were used last.
        # Unverified, a damaged archive crashes the process.
        return [f"-XX:SharedArchiveFile={self._path}", "-XX:+VerifySharedSpaces"]

    def write_in_background(self) -> None:
        """Does nothing if the archive exists, or another process is writing it."""
        with suppress(OSError, RuntimeError):
            if self._path is not None and not self._path.exists():
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._prune(self._path)
                self._dump(self._path)

    def _prune(self, archive: Path) -> None:
        files = sorted(archive.parent.iterdir(), key=os.path.getmtime, reverse=True)
        kept = 0
        for file in files:
            if file.suffix != ".jsa":
                unwanted = time.time() - file.stat().st_mtime > RETRY_SECONDS
            elif file.name.startswith(self._installation):
                unwanted = file != archive
            else:
                kept += 1
                unwanted = kept >= KEPT_ARCHIVES
            if unwanted:
                file.unlink(missing_ok=True)

    def _dump(self, archive: Path) -> None:
        import subprocess  # Slow to import, and most starts need none.

        # The claim outlives a failed dump, so that not every start tries again.
        archive.with_suffix(".claim").touch(exist_ok=False)
        part = archive.with_suffix(f".{os.getpid()}.part")
        java: list[str | Path] = [
            layout.JAVA,
            *MODULE_OPTIONS,
            "-Xshare:dump",
            "-XX:-UsePerfData",
            f"-XX:ErrorFile={os.devnull}",
            f"-XX:SharedClassListFile={layout.CLASS_LIST}",
            f"-XX:SharedArchiveFile={part}",
            f"-Djava.class.path={self._class_path}",
        ]
        ignored = {*JAVA_VARIABLES, "JDK_JAVA_OPTIONS", "PATH"}
        environment = {name: value for name, value in os.environ.items() if name not in ignored}
        process = subprocess.Popen(
            ["/bin/sh", "-c", _DUMP_THEN_RENAME, "lucet-archive", part, archive, *java],
            cwd=archive.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, name="lucet-archive", daemon=True).start()


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
