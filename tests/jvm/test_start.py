import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from lucet_bridge import layout
from tests.jvm.scripts import PRELUDE, execute, run


def test_import_loads_no_jpype():
    assert run("print('jpype' in sys.modules or '_jpype' in sys.modules)") == "False"


def test_start_is_silent_and_vectorized():
    assert run("assert index_one() == 1 and simd()") == ""


def test_the_compiler_has_vector_support_on():
    """Lucene picks its vector code whether or not the JVM will compile it to vector code."""
    flags = ["EnableVectorSupport", "EnableVectorReboxing", "EnableVectorAggressiveReboxing"]
    assert run(f"print(*map(flag, {flags}))") == "true true true"


def test_many_threads_may_start_at_once():
    script = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(8) as pool:
            print(sum(pool.map(lambda _: index_one(), range(8))), index_one())
    """
    assert run(script) == "8 1"


def test_threads_that_ended_leave_no_java_thread():
    script = """
        def use():
            lucet_bridge.start()
            J("java.lang.Thread").currentThread().setName("python-worker")
        for _ in range(5):
            worker = threading.Thread(target=use)
            worker.start()
            worker.join()
        def left():
            threads = J("java.lang.Thread").getAllStackTraces().keySet()
            return sum(thread.getName() == "python-worker" for thread in threads)
        deadline = time.monotonic() + 10
        while left() and time.monotonic() < deadline:
            time.sleep(0.01)
        print(left())
    """
    assert run(script) == "0"


def test_python_keeps_its_whole_stack():
    script = """
        import json
        lucet_bridge.start()
        sys.setrecursionlimit(100_000)
        try:
            json.loads("[" * 20_000 + "]" * 20_000)
        except RecursionError:  # Python 3.12 and later have a limit of their own for C code.
            pass
    """
    assert run(script) == ""


@pytest.mark.parametrize("python_utf8", ["1", "0"])
def test_non_ascii_paths_work_in_the_c_locale(tmp_path, python_utf8):
    script = r"""
        import locale
        before = dict(os.environ), locale.setlocale(locale.LC_ALL)
        print(index_one("caf\xe9-\u7d22\u5f15"))
        assert before == (dict(os.environ), locale.setlocale(locale.LC_ALL))
    """
    assert run(script, tmp_path, LC_ALL="C", PYTHONUTF8=python_utf8) == "1"
    assert os.listdir(os.fsencode(tmp_path)) == ["café-索引".encode()]


def test_an_install_in_a_non_ascii_folder_works_in_the_c_locale(tmp_path, install_copy):
    site = tmp_path / "café 索引"
    install_copy(site)
    shutil.copytree(Path(find_spec("jpype").origin).parent, site / "jpype")
    native = Path(find_spec("_jpype").origin)
    for file in (native, native.with_name("org.jpype.jar")):
        shutil.copy(file, site)
    script = "print(index_one(), simd(), str(layout.BUNDLE).isascii())"
    assert run(script, LC_ALL="C", PYTHONPATH=site, TMPDIR=tmp_path) == "1 True False"


def test_missing_jars_are_named(tmp_path, install_copy):
    shutil.rmtree(install_copy(tmp_path) / "jars")
    assert "make jars" in run("print(refusal(lucet_bridge.start))", PYTHONPATH=tmp_path)


@pytest.mark.parametrize("when", ["import", "test"])
def test_faulthandler_under_pytest_does_not_crash_the_jvm(tmp_path, when):
    (tmp_path / "helpers.py").write_text(PRELUDE)
    (tmp_path / "conftest.py").write_text(
        "import atexit\nfrom helpers import *\natexit.register(handle_segfaults)\n"
        + ("lucet_bridge.start()" if when == "import" else "")
    )
    (tmp_path / "test_it.py").write_text(
        "from helpers import *\ndef test_it():\n    index_one()\n    handle_segfaults()"
    )
    command = [sys.executable, "-Xfaulthandler", "-m", "pytest", "-q"]
    assert "1 passed" in execute(command, tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)


def test_jars_that_were_added_to_jpype_stay_on_the_class_path(tmp_path):
    (tmp_path / "mine.txt").touch()
    script = f"""
        import jpype
        jpype.addClassPath({str(tmp_path)!r})
        lucet_bridge.start()
        print(J("java.lang.ClassLoader").getSystemResource("mine.txt") is not None)
    """
    assert run(script) == "True"


def test_the_runtime_serves_every_language_module():
    """These need data from the runtime, or are of an older release than Lucene's core."""
    script = """
        lucet_bridge.start()
        for analyzer, text in [
            ("th.ThaiAnalyzer", "ภาษาไทย"),
            ("ja.JapaneseAnalyzer", "関西国際空港"),
            ("ko.KoreanAnalyzer", "한국어 검색"),
            ("cn.smart.SmartChineseAnalyzer", "中文搜索"),
        ]:
            stream = J("org.apache.lucene.analysis." + analyzer)().tokenStream("f", text)
            stream.reset()
            print(sum(1 for _ in iter(stream.incrementToken, False)) > 1)
        compiler = J("org.apache.lucene.expressions.js.JavascriptCompiler")
        print(compiler.compile("2 * sqrt(9)").evaluate(None))
    """
    assert run(script, PYTHONUTF8=1).split() == ["True"] * 4 + ["6.0"]


def test_a_host_jvm_is_joined():
    script = """
        import jpype
        jpype.startJVM("--enable-native-access=ALL-UNNAMED", "-Dhost=yes", jvmpath=layout.LIBJVM)
        print(refusal(lucet_bridge.configure, heap="1g").split(".")[0])
        print(index_one(), J("java.lang.System").getProperty("host"))
        J("org.msgpack.core.MessagePack").newDefaultBufferPacker().packLong(1)
    """
    assert run(script) == "The JVM is already running\n1 yes"


def test_a_host_jvm_with_another_lucene_is_refused(tmp_path, install_copy):
    core = next(install_copy(tmp_path).glob("jars/lucene-core-*"))
    core.rename(core.with_name("lucene-core-99.0.0.jar"))
    script = f"""
        import jpype
        jpype.startJVM(
            "--enable-native-access=ALL-UNNAMED",
            jvmpath=layout.LIBJVM,
            classpath={str(layout.BUNDLE / "jars" / core.name)!r},
        )
        print(refusal(lucet_bridge.start))
    """
    assert "has Lucene 10." in run(script, PYTHONPATH=tmp_path)


def test_an_old_host_jvm_is_refused():
    old = sorted(Path("/usr/lib/jvm").glob("*-1[17]-*/lib/server/libjvm.so"))
    if not old:
        pytest.skip("needs Java 11 or 17 in /usr/lib/jvm")
    script = f"""
        import jpype
        jpype.startJVM(jvmpath={str(old[0])!r})
        print(refusal(lucet_bridge.start))
        print(refusal(lucet_bridge.start))
    """
    assert run(script).count("Lucet needs 25 or newer") == 2


def test_a_java_collection_starts_no_python_collection():
    script = """
        import gc, threading, time
        lucet_bridge.start()
        import jpype
        started = []
        gc.callbacks.append(lambda phase, info: started.append(threading.current_thread()))
        for _ in range(3):
            jpype.JClass("java.lang.System").gc()
            time.sleep(0.1)
        print(set(started) <= {threading.main_thread()}, len(gc.callbacks))
    """
    assert run(script) == "True 1"


def test_importing_the_package_is_light_and_every_name_still_resolves():
    script = """
        import lucet
        assert "numpy" not in sys.modules and "lucet.view" not in sys.modules
        assert set(lucet.__all__) <= set(dir(lucet)) and not hasattr(lucet, "no_such_name")
        print(all(getattr(lucet, name).__name__ == name for name in lucet.__all__))
    """
    assert run(script) == "True"
