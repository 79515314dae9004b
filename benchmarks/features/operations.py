"""Everything on an index but its searches: other reads, writes and upkeep."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas
import polars
import pyarrow

import lucet
from benchmarks.features.shop import COMMON, WORDS, Action, Case, Shop, prose
from benchmarks.settings import SEED

_MISSPELT = " ".join(f"{word[:-1]}e" for word in WORDS[20:23])


def _ids(count: int) -> list[str]:
    return [f"p{i}" for i in range(count)]


def reads(shop: Shop) -> Iterator[Case]:
    yield shop.by_documents("`get`", lambda index: index.get("p77"), 1)
    yield shop.by_length("`get`", lambda index: index.get("b7"))
    yield shop.by_documents("`scan`", lambda index: sum(1 for _ in index.scan()))
    yield shop.by_documents("`scan`, first hit", lambda index: next(index.scan(COMMON)))
    yield shop.by_documents("`suggest`", lambda index: index.suggest(_MISSPELT, "body"))
    yield shop.by_documents("`complete`", lambda index: index.complete(f"{WORDS[0]} b", "body"))
    yield shop.by_documents("`complete`, keywords", lambda index: index.complete("s1", "seller"))
    yield shop.by_length("`complete`", lambda index: index.complete(f"{WORDS[0]} b", "body"))
    yield shop.by_documents("`terms`", lambda index: len(index.terms("seller")["term"]))
    yield shop.by_documents(
        "`postings`", lambda index: len(index.postings("body", WORDS[:3], positions=True)["id"])
    )
    yield shop.by_amount(
        "`term_vectors`",
        "ids",
        200,
        lambda index, n: len(index.term_vectors("body", _ids(n))["id"]),
    )

    def analyze(words: int) -> Action:
        text = prose(np.random.default_rng(SEED), words)
        return lambda: shop.index(shop.small).analyze(text, "body", details=True)

    yield Case("`analyze`", "words", 2000, 10, analyze)

    bounds = itertools.count(5000)

    def new_view(index: lucet.Index) -> object:
        below = {"range": {"stock": {"lt": 5000, "gte": -next(bounds)}}}
        return index.view(filter=below).search(COMMON)

    def snapshot(index: lucet.Index) -> object:
        with index.snapshot() as fixed:
            return fixed.get("p77")

    yield shop.by_documents("a new view's first search", new_view)
    yield shop.by_documents(
        "`suggest` in a view", lambda i: i.view(where={"tenant": "t3"}).suggest(_MISSPELT, "body")
    )
    yield shop.by_documents("`snapshot`", snapshot, 1)
    yield shop.by_documents("`stats`", lucet.Index.stats, 1)


def writes(shop: Shop) -> Iterator[Case]:
    def change(write: Callable[[lucet.Index, int], object]) -> Callable[[int], Action]:
        """Each run gets another number."""

        def prepare(count: int) -> Action:
            index, numbers = shop.writable(count), itertools.count()
            write(index, next(numbers))  # The first write opens the writer.
            return lambda: (write(index, next(numbers)),)

        return prepare

    for name, write in {
        "`update`": lambda index, i: index.update(f"p{i % shop.small}", {"stock": i}),
        "`put_alias`": lambda index, i: index.put_alias("a", where={"stock": i}),
    }.items():
        yield Case(name, "documents", shop.small, 1, change(write))

    def update_many(count: int) -> Action:
        index = shop.writable(shop.small)

        def update() -> int:
            with index.transaction():
                for id in _ids(count):
                    index.update(id, {"stock": 1})
            return count

        return update

    yield Case("`update` in a transaction", "ids", shop.small // 100, 10, update_many)

    def delete_ids(count: int) -> Action:
        return functools.partial(shop.writable(shop.large).delete, _ids(count))

    def delete_tenant(count: int) -> Action:
        return functools.partial(shop.writable(count).delete, where={"tenant": "t3"})

    yield Case("`delete`", "ids", shop.small // 5, 10, delete_ids, repeatable=False)
    yield Case("`delete(where=)`", "documents", shop.small, 10, delete_tenant, repeatable=False)

    def add(frame: Callable[[Any], object], count: int) -> Action:
        return functools.partial(_add, frame(shop.rows(count)))

    for name, frame in {
        "pandas": pandas.DataFrame,
        "Polars": polars.DataFrame,
        "Arrow": pyarrow.Table.from_pylist,
    }.items():
        yield Case(f"`add` from {name}", "rows", shop.small, 10, functools.partial(add, frame))


def _add(frame: object) -> int:
    with lucet.create() as index:
        return index.add(frame)


def upkeep(shop: Shop) -> Iterator[Case]:
    def reopen(count: int) -> Action:
        def first_read() -> object:
            with lucet.open(folder) as index:
                return index.get("p77")

        folder = shop.copy(count)
        return first_read

    def backup(index: lucet.Index) -> object:
        index.backup(folder := shop.new_path())
        return list(folder.iterdir())

    yield Case("`open`", "documents", shop.small, 1, reopen)
    yield shop.by_documents("`backup`", backup)
    yield shop.by_documents("`check`", lucet.Index.check)
