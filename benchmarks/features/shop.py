"""A made-up shop with a field of every kind, in words that no other suite uses."""

import datetime
import functools
import gc
import itertools
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import lucet
from benchmarks.corpora import Document
from benchmarks.settings import SEED, Settings

DIMS = 16
SCHEMA = {
    "title": "text",
    "body": {"type": "text", "analyzer": "english"},
    "tenant": "keyword",
    "brand": "keyword",
    "seller": "keyword",
    "tags": "keyword",
    "price": "double",
    "stock": "long",
    "added": "date",
    "place": "geo_point",
    "address": "ip",
    "embedding": {"type": "dense_vector", "dims": DIMS},
    "parts": {"type": "nested", "properties": {"note": "text", "weight": "double"}},
}

_SYLLABLES = [c + v for c in "bdfgklmnprtvz" for v in "aiou"]
WORDS: list[str] = (
    np.random.default_rng(SEED)
    .permutation(list(map("".join, itertools.product(_SYLLABLES, repeat=3))))
    .tolist()
)
"""The commonest first."""
COMMON = " ".join(WORDS[3:6])

_DOCUMENTS = 10_000
_LONG_DOCUMENTS = 20
_START = datetime.datetime(2020, 1, 1)

Action = Callable[[], object]
"""Returns what it found or did, which must not be empty."""


@dataclass(frozen=True)
class Case:
    name: str
    grows: str
    """What the larger input has ten times as much of."""
    small: int
    """How many of those the smaller input has."""
    implied: int
    """By how much the job itself grows."""
    prepare: Callable[[int], Action]
    repeatable: bool = True
    """If not, it is prepared anew for each run."""


def prose(random: np.random.Generator, words: int) -> str:
    """Word frequencies fall with rank, as in a language. A sentence has twelve."""
    ranks = (len(WORDS) ** random.random(words)).astype(int) - 1
    drawn = [WORDS[rank] for rank in ranks.tolist()]
    return ". ".join(" ".join(drawn[i : i + 12]).capitalize() for i in range(0, words, 12))


def _product(random: np.random.Generator, number: int, count: int) -> Document:
    a, b, c, d, e, f, g = random.random(7).tolist()
    return {
        "id": f"p{number}",
        "title": prose(random, 5),
        "body": prose(random, 40),
        "tenant": f"t{number % 10}",
        "brand": WORDS[int(200**a)],
        "seller": f"s{int(b * count / 4)}",
        "tags": [WORDS[int(50**x)] for x in (c, d)],
        "price": round(1000**e, 2),
        "stock": int(f * 10_000),
        "added": _START + datetime.timedelta(days=g * 1500),
        "place": {"lat": 120 * c - 60, "lon": 360 * f - 180},
        "address": f"10.{int(d * 256)}.{int(g * 256)}.1",
        "embedding": random.normal(size=DIMS).astype(np.float32),
        "parts": [{"note": prose(random, 4), "weight": x} for x in (a, b)[: number % 3]],
    }


class Shop:
    """Makes each input when it is first asked for."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.small = settings.scaled(_DOCUMENTS, 200)
        self.large = 10 * self.small
        self._numbers = itertools.count()
        self._scratch: list[lucet.Index] = []
        self.products = functools.cache(self._products)
        self.index = functools.cache(self._index)
        self.books = functools.cache(self._books)

    def _products(self, count: int) -> list[Document]:
        random = np.random.default_rng(SEED)
        products = [_product(random, number, count) for number in range(count)]
        gc.freeze()  # Or Python's collector would walk them in the middle of other work.
        return products

    def rows(self, count: int) -> list[Document]:
        """The columns that any table can hold."""
        names = ("id", "title", "brand", "price", "stock", "added")
        return [{name: each[name] for name in names} for each in self.products(count)]

    def folder(self, count: int) -> Path:
        self.index(count)
        return self.settings.folder / f"shop-{count}"

    def _index(self, count: int) -> lucet.Index:
        folder = self.settings.folder / f"shop-{count}"
        with lucet.create(folder, SCHEMA) as index:
            index.add(self.products(count))
        return lucet.open(folder)

    def _books(self, words: int) -> lucet.Index:
        """A few documents of this length, each with a part for every twenty words."""
        random = np.random.default_rng(SEED)
        index = lucet.create(schema=SCHEMA)
        index.add(
            {
                "id": f"b{number}",
                "body": prose(random, words),
                "parts": [{"note": prose(random, 4)} for _ in range(words // 20)],
            }
            for number in range(_LONG_DOCUMENTS)
        )
        return index

    def new_path(self, suffix: str = "") -> Path:
        """It is deleted by the next `clear`."""
        folder = self.settings.folder / "scratch"
        folder.mkdir(exist_ok=True)
        return folder / f"{next(self._numbers)}{suffix}"

    def copy(self, count: int) -> Path:
        return shutil.copytree(self.folder(count), self.new_path())

    def writable(self, count: int) -> lucet.Index:
        self._scratch.append(lucet.open(self.copy(count)))
        return self._scratch[-1]

    def clear(self) -> None:
        while self._scratch:
            self._scratch.pop().close()
        shutil.rmtree(self.new_path().parent)

    def by_documents(self, name: str, use: Callable[[lucet.Index], Any], implied: int = 10) -> Case:
        return Case(
            name, "documents", self.small, implied, lambda n: functools.partial(use, self.index(n))
        )

    def by_amount(
        self, name: str, grows: str, small: int, use: Callable[[lucet.Index, int], Any]
    ) -> Case:
        """On the larger index. The amount is scaled as that is."""
        return Case(
            name,
            grows,
            self.settings.scaled(small, 2),
            10,
            lambda n: functools.partial(use, self.index(self.large), n),
        )

    def by_length(self, name: str, use: Callable[[lucet.Index], Any], implied: int = 10) -> Case:
        small = self.settings.scaled(5000, 100)
        return Case(
            name,
            "words a document",
            small,
            implied,
            lambda n: functools.partial(use, self.books(n)),
        )
