"""Other processes, and what is asked of a folder from outside."""

import contextlib
import os
import subprocess
import time
from pathlib import Path
from textwrap import dedent

import jpype

from lucet_bridge import layout
from tests.jvm import scripts

PRELUDE = "import lucet\nfrom tests.durability.support import *\n"
ROOT = Path(__file__).parents[2]


def run(script, **variables):
    """The output of a script in a new process, which must succeed and leave stderr empty."""
    return scripts.run(PRELUDE + dedent(script), PYTHONPATH=ROOT, **variables)


@contextlib.contextmanager
def running(script, **variables):
    """A process to talk to by lines. It is killed if it outlives the block."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    with subprocess.Popen(
        scripts.python("import lucet\n" + dedent(script)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        bufsize=1,
        env=environment | {"PYTHONUNBUFFERED": "1"},
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def ids(view):
    return sorted(str(document["id"]) for document in view.scan())


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.005)


def raised(action, *args, **kwargs):
    try:
        action(*args, **kwargs)
    except BaseException as error:
        return error
    raise AssertionError("nothing was raised")


def index_files(folder):
    return sorted(path for path in Path(folder).iterdir() if path.suffix != ".lock")


def flip(path, offset, mask=0xFF):
    with open(path, "r+b") as file:
        file.seek(offset)
        [byte] = file.read(1)
        file.seek(offset)
        file.write(bytes([byte ^ mask]))


def stock_check_index(folder):
    """Lucene's own CheckIndex at its deepest level, with no jar of Lucet's."""
    [core] = (jar for jar in layout.jars() if jar.name.startswith("lucene-core-"))
    command = [layout.JAVA, "-ea", "-cp", core, "org.apache.lucene.index.CheckIndex"]
    done = subprocess.run([*command, folder, "-level", "3"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "No problems were detected" in done.stdout


def merge_into_separate_files(folder):
    """Leaves one segment that is not compound, as a large one is not."""
    lucene = jpype.JPackage("org").apache.lucene
    config = lucene.index.IndexWriterConfig().setParentField("lucet:parent")
    config.getMergePolicy().setNoCFSRatio(0)
    with (
        lucene.store.FSDirectory.open(folder) as directory,
        lucene.index.IndexWriter(directory, config) as writer,
    ):
        writer.forceMerge(1)
