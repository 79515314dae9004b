"""The command line, run in this process: the `ingest` suite times the start of a new one."""

import contextlib
import functools
import io
from collections.abc import Callable, Iterator, Sequence

import pandas

from benchmarks.features.shop import COMMON, WORDS, Action, Case, Shop
from lucet.cli.main import main

Arguments = Sequence[object]


def _run(arguments: Arguments) -> bool:
    with contextlib.redirect_stdout(io.StringIO()):
        return main(list(map(str, arguments))) == 0


def commands(shop: Shop) -> Iterator[Case]:
    def case(
        name: str, grows: str, small: int, implied: int, arguments: Callable[[int], Arguments]
    ) -> Case:
        def prepare(amount: int) -> Action:
            return functools.partial(_run, [name.split()[0], *arguments(amount)])

        return Case(f"`lucet {name}`", grows, small, implied, prepare, repeatable=False)

    def over_documents(name: str, implied: int, arguments: Callable[[int], Arguments]) -> Case:
        return case(name, "documents", shop.small, implied, arguments)

    def table(count: int) -> Arguments:
        pandas.DataFrame(shop.rows(count)).to_csv(file := shop.new_path(".csv"), index=False)
        return shop.new_path(), file

    def judged(count: int) -> Arguments:
        queries, judgments = shop.new_path(".txt"), shop.new_path(".txt")
        queries.write_text("".join(f"q{i}\t{WORDS[i]} {WORDS[2 * i]}\n" for i in range(count)))
        judgments.write_text("".join(f"q{i} 0 p{i} 1\n" for i in range(count)))
        return shop.folder(shop.large), queries, judgments

    def batch(count: int) -> Arguments:
        folder, queries, _ = judged(count)
        return folder, "--queries", queries

    def fragmented(count: int) -> Arguments:
        _run(["delete", folder := shop.copy(count), "p1"])
        return [folder]

    def hits(*options: str) -> Callable[[int], Arguments]:
        return lambda n: [shop.folder(shop.large), COMMON, "--facet", "brand", "-n", n, *options]

    few = shop.small // 100
    yield case("index", "rows", shop.small, 10, table)
    yield case("search", "hits", few, 10, hits())
    yield case("search --json", "hits", few, 10, hits("--json"))
    yield case("search --queries", "queries", few, 10, batch)
    yield case("eval", "queries", few, 10, judged)
    yield case(
        "get", "ids", few, 10, lambda n: [shop.folder(shop.large), *(f"p{i}" for i in range(n))]
    )
    yield over_documents("delete", 10, lambda n: [shop.copy(n), "--where", "tenant=t3"])
    yield over_documents("alias", 1, lambda n: [shop.copy(n), "a", "--where", "tenant=t3"])
    yield over_documents("info", 1, lambda n: [shop.folder(n)])
    yield over_documents("check", 10, lambda n: [shop.folder(n)])
    yield over_documents("optimize", 10, fragmented)
    yield over_documents("backup", 10, lambda n: [shop.folder(n), shop.new_path()])
    yield over_documents("export", 10, lambda n: [shop.folder(n), shop.new_path(".jsonl")])
    yield over_documents(
        "export --format csv", 10, lambda n: [shop.folder(n), shop.new_path(), "--format", "csv"]
    )
