"""The JVM's options: Lucet's defaults, the user's, and a trial of them in another process."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from typing import NamedTuple

from lucet_bridge import layout
from lucet_bridge.errors import JVMError

# Without it msgpack-core uses Unsafe, which makes the JDK print a warning.
PROPERTIES = {"msgpack.universal-buffer": "true"}
# A class archive holds its module graph only for a JVM with the same module options.
MODULE_OPTIONS = ("--enable-native-access=ALL-UNNAMED",)
# Every JVM reads these, ours too.
JAVA_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")

_DEFAULTS = (
    *MODULE_OPTIONS,
    *(f"-D{name}={value}" for name, value in PROPERTIES.items()),
    "-Xrs",  # Ctrl-C and SIGTERM stay Python's.
    "-Xss8m",  # The JVM fences the main thread's stack at this size, for Python's code too.
    "-Xlog:disable",
    "-XX:-UsePerfData",
)
# An object dies with its call or lives for long, as a writer's buffers do. So it is copied at most
# once, out of a young generation that is small enough to reuse its pages.
_PARALLEL = (
    "-XX:+UseParallelGC",
    "-XX:+AlwaysTenure",
    "-XX:NewRatio=15",
    "-XX:InitialRAMPercentage=8",
    "-Dlucet.collect=true",
)
_COLLECTOR = re.compile(r"-XX:\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC")
_TRIAL_SECONDS = 60


class Settings(NamedTuple):
    """What `configure` was given. It overrides LUCET_HEAP and follows LUCET_JVM_OPTIONS."""

    heap: str | int | None = None
    options: tuple[str, ...] = ()

    @classmethod
    def checked(cls, heap: str | int | None, options: Iterable[str]) -> Settings:
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise JVMError(f'options must be a list such as ["-Xms1g"], not {options!r}.')
        settings = cls(heap, tuple(options))
        for option in (*settings.options, f"-Xmx{heap}"):
            if not (isinstance(option, str) and option.isprintable()):
                raise JVMError(f"A JVM option must be a printable string, not {option!r}.")
        return settings

    def jvm_options(self) -> list[str]:
        """All options for the JVM. Raises `JVMError` if it would not start with them."""
        try:
            chosen = shlex.split(os.environ.get("LUCET_JVM_OPTIONS", ""))
        except ValueError as error:
            raise JVMError(f"LUCET_JVM_OPTIONS cannot be read: {error}.") from None
        if heap := os.environ.get("LUCET_HEAP"):
            chosen.append(f"-Xmx{heap}")
        chosen += self.options
        if self.heap is not None:
            chosen.append(f"-Xmx{self.heap}")

        given = [*chosen, *filter(None, map(os.environ.get, JAVA_VARIABLES))]
        collector = () if _COLLECTOR.search(" ".join(given)) else _PARALLEL
        options = [*_DEFAULTS, *collector, *chosen]
        if given or _memory_is_rationed():
            _try_out(options, " ".join(given) or "this process's memory limit (ulimit)")
        return options


def _memory_is_rationed() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    limits = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    return any(resource.getrlimit(limit)[0] != resource.RLIM_INFINITY for limit in limits)


def _try_out(options: list[str], suspects: str) -> None:
    """A JVM that cannot start ends its whole process, so another process goes first."""
    import subprocess  # Slow to import, and most starts need none.

    environment = dict(os.environ)
    environment.pop("JDK_JAVA_OPTIONS", None)
    # Unlike the launcher's command line, this variable takes just what an embedded JVM takes.
    inherited = environment.get("JAVA_TOOL_OPTIONS", "")
    environment["JAVA_TOOL_OPTIONS"] = f"{inherited} {shlex.join(options)}"
    try:
        trial = subprocess.run(
            [layout.JAVA, f"-XX:ErrorFile={os.devnull}", "--list-modules"],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_TRIAL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise JVMError(f"The JVM cannot start with {suspects}: {error}") from error
    # Some options print a report and exit with success, so the status alone proves nothing.
    if trial.returncode or "java.base@" not in trial.stdout:
        words = [line for line in trial.stdout.splitlines() if not line.startswith("Picked up ")]
        raise JVMError("\n".join([f"The JVM cannot start with {suspects}:", *words[:12]]))
