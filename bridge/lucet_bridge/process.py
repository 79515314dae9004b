"""Lets a JVM share a process with Python: locale, signals, fork and exit."""

import atexit
import ctypes
import faulthandler
import gc
import locale
import os
import signal
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import _jpype
import jpype

_exit_watch: object = None


@contextmanager
def start_up_environment() -> Iterator[None]:
    """Sets what the JVM reads from the environment as it starts, and undoes it after."""
    overrides = {}
    if sys.platform == "linux":
        # The JVM takes SIGUSR2 for itself unless it is given another signal.
        overrides["_JAVA_SR_SIGNUM"] = str(signal.SIGRTMAX - 3)
        # It names files in the locale's encoding, where Python treats the C locale as UTF-8.
        if locale.getencoding() != "UTF-8" and sys.getfilesystemencoding() in ("utf-8", "ascii"):
            overrides["LC_ALL"] = "C.UTF-8"
    replaced = {name: os.environ[name] for name in overrides if name in os.environ}
    python_locale = locale.setlocale(locale.LC_ALL)
    os.environ.update(overrides)
    try:
        yield
    finally:
        for name in overrides:
            del os.environ[name]
        os.environ.update(replaced)
        locale.setlocale(locale.LC_ALL, python_locale)


@contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """Delivers Ctrl-C after the block: JPype cannot finish or repeat a start that was cut short."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    pressed = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed.is_set():
            signal.raise_signal(signal.SIGINT)


def retire_faulthandler() -> None:
    """Turns `faulthandler` off for good.

    A JVM raises and handles SIGSEGV in its normal work. Once it runs, turning `faulthandler` on
    or off replaces that handler, and the next such signal is fatal. pytest does both.
    """
    faulthandler.disable()
    faulthandler.enable = lambda *args, **kwargs: None


def part_collectors() -> None:
    """Stops JPype from answering either language's garbage collection with a full one of the other.

    It does so to free objects that refer to each other across the bridge sooner. Searches make
    none, yet every minor Java collection would hold the GIL for a walk of all of Python's objects.
    """
    gc.callbacks[:] = [callback for callback in gc.callbacks if callback is not _jpype._collect]
    queue = jpype.JClass("org.jpype.ref.JPypeReferenceQueue").getInstance()
    # JPype learns of a collection when this reference is queued. The new one has no queue.
    sentinel = queue.getClass().getDeclaredField("sentinel")
    sentinel.setAccessible(True)
    sentinel.set(queue, jpype.JClass("java.lang.ref.PhantomReference")(queue, None))


def fork_cleanup() -> Callable[[], None]:
    """What a forked child must call, so that freeing objects and exiting never enter the JVM.

    The child has none of the JVM's threads. If it was forked during a collection, its first
    step into the JVM waits for ever.
    """
    native = ctypes.PyDLL(_jpype.__file__)
    mark_stopped = native.Java_org_jpype_JPypeContext_onShutdown
    context = ctypes.c_void_p.in_dll(native, "JPContext_global")

    def clean_up() -> None:
        jpype.config.onexit = False
        mark_stopped(None, None, context)

    return clean_up


def after_exit_handlers(action: Callable[[], None]) -> None:
    """Runs `action` last of all: `atexit` lets go of its arguments after every handler has run."""
    global _exit_watch
    token: set[None] = set()
    _exit_watch = weakref.ref(token, lambda _: action())
    atexit.register(len, token)


def prepare_for_exit() -> None:
    """Makes it safe for Python to finalize while the JVM runs on until the process ends.

    Destroying the JVM instead would wait for its threads, and fail the exit handlers and daemon
    threads that still use Lucet.
    """
    # This Java thread calls into Python to free what Java has let go of.
    jpype.JClass("org.jpype.ref.JPypeReferenceQueue").getInstance().stop()
