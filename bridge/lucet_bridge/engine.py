"""Calls the Java engine: MessagePack in, MessagePack out, and only Lucet's errors."""

import functools
import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import msgspec

from lucet_bridge import errors, jvm


class StaleCatalog(Exception):
    """A plan was made for a schema or aliases that a newer commit has replaced."""


_ERRORS: dict[str, type[Exception]] = {
    "SCHEMA": errors.SchemaError,
    "QUERY": errors.QueryError,
    "DOCUMENT": errors.DocumentError,
    "NOT_FOUND": errors.IndexNotFoundError,
    "LOCKED": errors.IndexLockedError,
    "CLOSED": errors.ClosedError,
    "TIMEOUT": errors.SearchTimeoutError,
    "CORRUPT": errors.CorruptIndexError,
    "STORAGE": errors.StorageError,
    "JVM": errors.JVMError,
    "STALE": StaleCatalog,
}

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder().decode


class Engine:
    """One index's engine. Threads may share it."""

    def __init__(self) -> None:
        jvm.start()
        import jpype

        self._main_thread = threading.main_thread().ident
        self._java_error: type[Exception] = jpype.JException
        self._call: Callable[[bytes, bool], Any] = jpype.JClass("org.lucet.engine.Engine")(
            _signal_handlers()
        ).call

    def call(self, request: object, bad_input: type[errors.LucetError] = errors.QueryError) -> Any:
        """Sends one request. `bad_input` is raised for a value that has no wire form."""
        if jvm.forked:
            jvm.refuse_if_forked()
        try:
            message = _encode(request)
        except (UnicodeEncodeError, OverflowError) as error:
            raise bad_input(f"a value cannot be stored or searched: {error}") from None
        try:
            reply = self._call(message, threading.get_ident() == self._main_thread)
        except self._java_error as error:
            raise _translate(error) from None
        try:
            return _decode(reply)
        except UnicodeDecodeError, msgspec.DecodeError:
            self.call(("check",))  # Ids and terms cross unread, and were valid when written.
            raise errors.CorruptIndexError("the index holds text that is not UTF-8") from None


@functools.cache
def _signal_handlers() -> object:
    """A Java Runnable that enters Python, which runs the handlers of any pending signals."""
    import jpype

    # Not JProxy's `dict=`: its lookup is Python code, where JPype would swallow the exception.
    return jpype.JProxy("java.lang.Runnable", inst=SimpleNamespace(run=lambda: None))


def _translate(error: Any) -> Exception:
    import jpype

    if not isinstance(error, jpype.JClass("org.lucet.engine.control.Failure")):
        # Java had no memory left for the request itself, or for a better report.
        return errors.JVMError(f"{error}; raise Java's memory with lucet.configure(heap=...)")
    message = str(error.getMessage())
    translated = _ERRORS[str(error.kind().name())](message)
    if message.startswith("internal error"):
        translated.add_note(str(error.stacktrace()))
    return translated
