"""The life of the process's one JVM: configured, started once, and unusable after a fork."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from lucet_bridge import layout
from lucet_bridge.errors import JVMError
from lucet_bridge.options import Settings

forked = False
"""True in a child that was forked after the JVM started."""

_lock = threading.RLock()
_settings = Settings()
_watching_forks = False
_jvm_in_process = False  # From the moment that a start can no longer be undone.
_running = False
_failure: str | None = None
_after_fork: Callable[[], None] | None = None


def configure(*, heap: str | int | None = None, options: Iterable[str] = ()) -> None:
    """Sets the largest heap (`"2g"`, or bytes) and further JVM options, before Lucet's first use.

    A call replaces the one before. If the JVM refuses a value, the first use raises `JVMError`,
    and `configure` may be called again.
    """
    global _settings
    _watch_forks()
    with _lock:
        if _jvm_in_process or ("jpype" in sys.modules and sys.modules["jpype"].isJVMStarted()):
            raise JVMError("The JVM is already running. Call configure() before its first use.")
        _settings = Settings.checked(heap, options)


def start() -> None:
    """Starts the JVM with Lucene on its class path, unless it runs. Any thread may call it."""
    _start_once(preload=False)


@contextmanager
def starting() -> Iterator[None]:
    """As `start`. During the block, a new JVM loads the classes that opening an index takes."""
    _start_once(preload=True)
    from lucet_bridge import launch

    try:
        yield
    finally:
        launch.boot().awaitPreload()


def _start_once(*, preload: bool) -> None:
    refuse_if_forked()
    if _running:
        return
    _watch_forks()
    with _lock:
        if _failure:
            raise JVMError(_failure)
        if not _running:
            _start(preload)


def refuse_if_forked() -> None:
    """Raises in a forked child, which has the JVM's memory but none of its threads."""
    if forked:
        raise JVMError(
            "This process was forked after Lucet started its JVM, and a JVM does not survive a "
            'fork. Start workers with multiprocessing.get_context("spawn"), or fork before the '
            "first use of Lucet."
        )


def _start(preload: bool) -> None:
    global _jvm_in_process, _running, _failure, _after_fork
    import jpype

    from lucet_bridge import launch, process

    layout.jars()
    hosted = jpype.isJVMStarted()
    options = [] if hosted else _settings.jvm_options()
    with process.ctrl_c_deferred():
        _jvm_in_process = True
        try:
            if hasattr(os, "fork"):
                _after_fork = process.fork_cleanup()
            if hosted:
                launch.join_host()
            else:
                process.after_exit_handlers(_at_exit)
                launch.start_bundled(options)
            launch.boot().quietenLucene()
            if preload:
                launch.boot().preload()
            if not hosted:
                process.part_collectors()
        except Exception as error:
            known = isinstance(error, JVMError)
            _failure = str(error) if known else f"The JVM failed to start: {error}"
            raise JVMError(_failure) from None
        _running = True


def _at_exit() -> None:
    from lucet_bridge import process

    with _lock:  # A daemon thread may be half way through the start.
        if _running and not forked:
            process.prepare_for_exit()


def _watch_forks() -> None:
    global _watching_forks
    if not _watching_forks and hasattr(os, "fork"):
        os.register_at_fork(after_in_child=_in_forked_child)
        _watching_forks = True


def _in_forked_child() -> None:
    global forked, _lock
    _lock = threading.RLock()  # The thread that held the old one is gone.
    forked = _jvm_in_process
    if _after_fork:
        _after_fork()
