"""Runs each chosen suite in a process of its own, so that none inherits another's JIT or heap."""

import argparse
import importlib
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import jvm, report
from benchmarks.settings import Settings, Unavailable

SUITES = ("text", "overhead", "knn", "ingest", "hybrid", "views", "features", "scifact", "scaling")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description="Times Lucet beside its peers, and prints Markdown. Indexes go into TMPDIR.",
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="suite", help=f"any of {', '.join(SUITES)}; by default all")
    add("--scale", type=float, default=Settings.scale, help="multiplies the number of documents")
    add("--seconds", type=float, default=Settings.seconds, help="for each contender in each row")
    add(
        "--large",
        action="store_true",
        help="text and ingest: 2M recombined documents; views: 10M, short ones only",
    )
    add(
        "--quantized",
        choices=("int8_hnsw", "int4_hnsw", "bbq_hnsw"),
        help="knn: how Lucet stores vectors; by default as floats",
    )
    arguments = parser.parse_args()
    for name in arguments.suites:
        if name not in SUITES:
            parser.error(f"no suite {name!r}; choose from {', '.join(SUITES)}")
    if not (arguments.scale > 0 and arguments.seconds > 0):
        parser.error("--scale and --seconds must be positive")
    return arguments


def run_suite(name: str, settings: Settings) -> None:
    jvm.disable_query_cache()
    try:
        importlib.import_module(f"benchmarks.suites.{name}").run(settings)
    except Unavailable as reason:
        print(f"Skipped `{name}`: {reason}.\n")
    except report.WrongAnswers as failure:
        sys.exit(f"{name}: {failure}")


def main() -> None:
    arguments = _arguments()
    print(f"`python -m benchmarks {' '.join(sys.argv[1:])}".strip() + "`\n")
    print(report.machine(), report.LEGEND, "", sep="\n\n", end="", flush=True)
    failed = []
    for name in arguments.suites or SUITES:
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="lucet-bench-") as folder:
            options = (arguments.scale, arguments.seconds, arguments.large, arguments.quantized)
            process = multiprocessing.get_context("spawn").Process(
                target=run_suite, args=(name, Settings(Path(folder), *options))
            )
            process.start()
            process.join()
        print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
        if process.exitcode:
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")
