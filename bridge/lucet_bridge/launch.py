"""Brings up a JVM with Lucet's jars: the bundled one, or one that the host already started."""

import os
import threading
from pathlib import Path
from typing import Any

import jpype
import jpype.config

from lucet_bridge import layout, process
from lucet_bridge.archive import ClassArchive
from lucet_bridge.errors import JVMError
from lucet_bridge.options import PROPERTIES

OLDEST_JAVA = 25


def start_bundled(options: list[str]) -> None:
    # JPype appends its own jar. Naming it here keeps the archive valid beside a user's jars.
    class_path = [*layout.jars(), Path(jpype.__file__).resolve().parents[1] / "org.jpype.jar"]
    archive = ClassArchive(class_path)
    process.retire_faulthandler()
    jpype.config.onexit = False
    with process.start_up_environment():
        jpype.startJVM(
            *archive.jvm_options(),
            *options,
            jvmpath=layout.LIBJVM,
            classpath=[*class_path, *jpype.getClassPath(env=False).split(os.pathsep)],
            interrupt=False,
        )
    if threading.current_thread() is not threading.main_thread():
        # JPype detaches a thread when it ends, except the one that started the JVM.
        jpype.JClass("java.lang.Thread").detach()
    archive.write_in_background()


def join_host() -> None:
    java = jpype.getJVMVersion()[0]
    if java < OLDEST_JAVA:
        raise JVMError(
            f"This process already runs Java {java}, and Lucet needs {OLDEST_JAVA} or newer. "
            "Start a newer JVM, or use Lucet first, so that its own is the process's JVM."
        )
    _refuse_other_lucene()
    for name, value in PROPERTIES.items():
        jpype.JClass("java.lang.System").setProperty(name, value)
    for jar in layout.jars():
        jpype.addClassPath(jar)


def _refuse_other_lucene() -> None:
    try:
        theirs = jpype.JClass("org.apache.lucene.util.Version").LATEST
    except TypeError:  # JPype's error for a class that is not there.
        return
    if f"lucene-core-{theirs}.jar" not in {jar.name for jar in layout.jars()}:
        raise JVMError(
            f"This process's JVM has Lucene {theirs} on its class path, which would hide the "
            "release that Lucet needs. Use Lucet in a process of its own."
        )


def boot() -> Any:
    return jpype.JClass("org.lucet.engine.Boot")
