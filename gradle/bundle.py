"""Assembles the folder of jars, licences and Java runtime that `lucet_bridge` starts."""

import filecmp
import os
import shlex
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from runtime import cached_runtime
from toolchain import ROOT, find_jdk, run, run_gradle

BUNDLE = ROOT / "bridge/lucet_bridge/bundle"

# PYTHONPATH will not do: pip's build isolation drops the folders of an editable install from it.
_RUN_FROM_SOURCE = """
import runpy, sys
sys.path[:0] = sys.argv[2:]
del sys.argv[2:]
runpy.run_path(sys.argv.pop(), run_name="__main__")
"""


def assemble(*, daemon: bool) -> None:
    run_gradle(":engine:collectJars", daemon=daemon)
    _mirror(ROOT / "java_ext/engine/build/jars", BUNDLE / "jars")
    _mirror(cached_runtime(find_jdk()), BUNDLE / "runtime")
    with zipfile.ZipFile(next(BUNDLE.glob("jars/lucene-core-*.jar"))) as lucene:
        (BUNDLE / "licenses").mkdir(exist_ok=True)
        for name in ("LICENSE.txt", "NOTICE.txt"):
            (BUNDLE / f"licenses/lucene-{name}").write_bytes(lucene.read(f"META-INF/{name}"))


def record_classes() -> None:
    """Lists the classes that a typical process loads. Each install archives those for itself."""
    target = BUNDLE / "classes.txt"
    target.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        recorded = Path(scratch, target.name)
        option = shlex.quote(f"-XX:DumpLoadedClassList={recorded}")
        paths = [ROOT / name for name in ("gradle/rehearsal.py", "python_api", "bridge")]
        environment = os.environ | {"LUCET_JVM_OPTIONS": option}
        run("The trial run", sys.executable, "-c", _RUN_FROM_SOURCE, *paths, env=environment)
        shutil.move(recorded, target)


def _mirror(source: Path, target: Path) -> None:
    """Copies what changed, as new files: a running JVM may have the old ones mapped."""
    wanted = {path.relative_to(source) for path in source.rglob("*") if path.is_file()}
    for path in list(target.rglob("*")):
        name = path.relative_to(target)
        if path.is_file() and not (name in wanted and filecmp.cmp(source / name, path)):
            path.unlink()
    for name in wanted:
        if not (target / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / name, target / name)
