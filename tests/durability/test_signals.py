"""Signal handlers run during long calls. Each call here would outlast the signal by far."""

import contextlib
import itertools
import os
import signal
import sys
import threading
import time

import jpype
import numpy as np
import pytest

import lucet
from tests.durability.support import ids, running

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@contextlib.contextmanager
def signalled_inside(request_kind, handler=signal.default_int_handler, repeat=False):
    """Runs `handler` for a signal, provided that Java is still serving that kind of request.

    A signal that had to wait for the call to return finds no callback from Java on the stack.
    """
    handled, done, main = [], threading.Event(), threading.get_ident()

    def on_signal(number, frame):
        from_java = frame.f_code.co_name == "<lambda>" and frame.f_back.f_code.co_name == "call"
        if from_java and not handled and frame.f_back.f_locals["request"][0] == request_kind:
            handled.append(True)
            handler(number, frame)
            if repeat:
                handled.clear()

    def send():
        while not done.wait(0.005):
            signal.pthread_kill(main, signal.SIGUSR1)

    before = signal.signal(signal.SIGUSR1, on_signal)
    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()
        signal.signal(signal.SIGUSR1, before)
    assert handled


def vectors(count, dims, seed=0):
    return np.random.default_rng(seed).standard_normal((count, dims), np.float32)


@pytest.fixture(scope="module")
def searchable():
    with lucet.create(schema={"n": "long"}) as index:
        index.add({"id": i, "n": i} for i in range(30_000))
        index.add({"v": vector} for vector in vectors(500, 1024))
        yield index


SLOW_SUM = "+".join(f"sin(tan(n*{i}.1e20))" for i in range(150))
SLOW = {"rescore_top_n": {"query": {"match_all": {}}, "by": {"expression": f"abs({SLOW_SUM})"}}}


@pytest.mark.parametrize("kind", ["expression", "exact_knn", "many"])
def test_ctrl_c_ends_a_long_search(searchable, kind):
    knn = [{"field": "v", "query_vector": each, "k": 500} for each in vectors(1500, 1024)]
    search = {
        "expression": lambda: searchable.search(query=SLOW),
        "exact_knn": lambda: searchable.search(knn=knn),
        "many": lambda: searchable.search_many([{"query": SLOW}] * 100),
    }[kind]
    with pytest.raises(KeyboardInterrupt), signalled_inside("read"):
        search()
    assert searchable.count(where={"n": 7}) == 1


def test_ctrl_c_ends_a_wildcard_while_it_walks_the_terms(make):
    index = make({"text": "text"}, ({"text": os.urandom(8000).hex(" ", 16)} for _ in range(100)))
    index.optimize()
    patterns = [{"wildcard": {"text": f"*{i}*z*"}} for i in range(150)]
    query = {"bool": {"should": patterns}}
    index.search(query=patterns[0])

    def handler(*_):
        threads = jpype.JClass("java.lang.Thread").getAllStackTraces().values()
        walking.append(any("IntersectTermsEnum" in str(at) for stack in threads for at in stack))
        if walking[-1]:
            raise KeyboardInterrupt

    walking = []
    with pytest.raises(KeyboardInterrupt), signalled_inside("read", handler, repeat=True):
        index.search(query=query)


@pytest.mark.parametrize(
    ("graph", "built_in", "count"), [("int8_hnsw", "add", 100_000), ("hnsw", "commit", 10_000)]
)
def test_ctrl_c_ends_an_ingest(make, graph, built_in, count):
    options = {"type": graph, "m": 128, "ef_construction": 3200}  # Minutes of work.
    index = make({"v": {"type": "dense_vector", "index_options": options}}, [{"id": "first"}])
    endless = ({"v": each} for seed in itertools.count() for each in vectors(512, 512, seed))
    calls = itertools.count()

    def once_under_way(*_):
        if built_in == "add" or next(calls) > 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), signalled_inside(built_in, once_under_way, repeat=True):
        index.add(itertools.islice(endless, count))
    index.add([{"id": "next"}])
    assert ids(index) == ["first", "next"]


def test_ctrl_c_ends_an_optimize(make):
    graph = {"m": 48, "ef_construction": 1000}
    index = make({"v": {"type": "dense_vector", "dims": 512, "index_options": graph}})
    for seed in range(6):  # Too small for graphs of their own, so the merge does all the work.
        index.add({"v": each} for each in vectors(250, 512, seed))
    with pytest.raises(KeyboardInterrupt), signalled_inside("optimize"):
        index.optimize()
    assert index.stats()["segments"] == 6
    index.add([{}])
    assert len(index) == 1501


def test_ctrl_c_ends_a_flush_and_keeps_nothing(index):
    with pytest.raises(KeyboardInterrupt), signalled_inside("commit"):
        index.add({"text": os.urandom(4000).hex(" ", 8)} for _ in range(1000))
    index.add([{"id": "next"}])
    assert ids(index) == ["first", "next"]


def test_ctrl_c_ends_a_wait_for_the_lock(index, folder):
    with lucet.open(folder, lock_timeout=60) as second:
        with index.transaction(), pytest.raises(KeyboardInterrupt), signalled_inside("begin"):
            second.add([{"id": "interrupted"}])
        second.add([{"id": "next"}])
    assert ids(index) == ["first", "next"]


@pytest.mark.parametrize("kind", ["check", "backup"])
def test_ctrl_c_ends_a_check_and_a_backup(index, folder, tmp_path, kind):
    index.close()
    with lucet.open(folder) as opened:
        # A sparse file takes long to read, with a footer that lets the reading begin.
        with open(folder / "_0.cfs", "r+b") as file:
            footer = file.read()[-16:]
            file.seek(2**33)
            file.write(footer)
        with pytest.raises(KeyboardInterrupt), signalled_inside(kind):
            opened.check() if kind == "check" else opened.backup(tmp_path / "copy")
    assert os.listdir(tmp_path) == ["index"]


def test_a_handler_may_search_but_not_write_inside_a_write(index, folder):
    def handler(*_):
        assert ids(second) == ["first"]
        with pytest.raises(lucet.IndexLockedError, match="signal handler"):
            second.add([{"id": "handler's"}])
        second.close()

    second = lucet.open(folder, lock_timeout=60)
    with index.transaction(), pytest.raises(lucet.ClosedError), signalled_inside("begin", handler):
        second.add([{"id": "interrupted"}])
    assert ids(index) == ["first"]


def test_a_sigterm_handler_may_exit_in_the_middle_of_a_call(index, folder):
    script = """
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(3))
        with lucet.open(os.environ["FOLDER"], lock_timeout=600) as index:
            print("waiting")
            index.add([{"id": "never"}])
    """
    with index.transaction(), running(script, FOLDER=folder) as process:
        process.stdout.readline()
        time.sleep(0.2)
        process.terminate()
        assert process.wait(30) == 3
    assert ids(index) == ["first"]
