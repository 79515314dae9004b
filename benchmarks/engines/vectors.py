"""Lucet and FAISS as nearest-neighbour engines. Every graph has Lucet's default settings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import faiss
import numpy as np

import lucet
from benchmarks.neighbours import BUCKETS, Dataset, K, Vectors
from benchmarks.report import LUCET
from benchmarks.settings import CORES

LINKS, BEAM = 16, 100
BEAMS = (*range(10, 32, 2), *range(32, 64, 4), *range(64, 200, 8), 224, 256, 384, 512)

Search = Callable[[Any], Any]
"""From one vector to its neighbours' ids, or from a matrix to a list of those."""


@dataclass(frozen=True)
class Method:
    """One way in which an engine can search, with the efforts that it can be tuned to."""

    name: str
    efforts: Sequence[int]
    one: Callable[[int], Search]
    many: Sequence[Callable[[int], Search]] = ()

    def setting(self, effort: int) -> str:
        return f"{self.name.removeprefix('beam')} {effort or ''}".strip()


class Searchable(Protocol):
    name: str

    def methods(self, admitted: int) -> list[Method]: ...


class VectorEngine(Searchable, Protocol):
    def load(self, data: Dataset) -> None:
        """Ends when the graph is built and written, and no merge runs."""

    def open(self) -> None:
        """Gets ready for searches, after the timed load."""

    def replace(self, ids: list[int]) -> None:
        """Writes these vectors again, and leaves them indexed."""


class LucetVectors:
    name = LUCET

    def __init__(self, folder: Path, quantized: str | None) -> None:
        self._folder = folder
        self._options = {"index_options": {"type": quantized}} if quantized else {}

    def _rows(self, ids: Iterable[int]) -> list[dict[str, Any]]:
        vectors, buckets = self._data.vectors, self._data.buckets.tolist()
        return [{"id": id, "vector": vectors[id], "bucket": buckets[id]} for id in ids]

    def load(self, data: Dataset) -> None:
        self._data = data
        field = {"type": "dense_vector", "similarity": data.similarity, **self._options}
        with lucet.create(self._folder, {"vector": field, "bucket": "integer"}) as index:
            index.add(self._rows(range(len(data.vectors))))

    def open(self) -> None:
        self.index = lucet.open(self._folder)

    def replace(self, ids: list[int]) -> None:
        with self.index:
            self.index.add(self._rows(ids))
        self.open()

    def short_form(self, vector: Vectors) -> list[str]:
        return self.index.search(vector=vector, source=False).ids

    def default_knn(self, vector: Vectors) -> list[str]:
        knn = {"field": "vector", "query_vector": vector, "k": K}
        return self.index.search(knn=knn, source=False).ids

    def methods(self, admitted: int) -> list[Method]:
        where = {"bucket": {"lt": admitted}} if admitted < BUCKETS else None

        def knn(vector: Vectors, beam: int) -> dict[str, Any]:
            return {"field": "vector", "query_vector": vector, "k": K, "num_candidates": beam}

        def one(beam: int) -> Search:
            return lambda v: self.index.search(knn=knn(v, beam), where=where, source=False).ids

        def many(beam: int) -> Search:
            def search(vectors: Vectors) -> list[list[str]]:
                requests = [{"knn": knn(v, beam), "where": where, "source": False} for v in vectors]
                return [results.ids for results in self.index.search_many(requests)]

            return search

        return [Method("beam", BEAMS, one, [many])]


class FaissVectors:
    """FAISS has no fields, so its filter is a bitmap that is made before the timing."""

    name = "FAISS"

    def __init__(self, folder: Path) -> None:
        self._path = folder
        faiss.omp_set_num_threads(CORES)

    def load(self, data: Dataset) -> None:
        self._buckets = data.buckets
        self._index = faiss.IndexHNSWFlat(data.vectors.shape[1], LINKS)
        self._index.hnsw.efConstruction = BEAM
        self._index.add(data.vectors)
        faiss.write_index(self._index, str(self._path))

    def open(self) -> None:
        pass

    def replace(self, ids: list[int]) -> None:
        """Its graph cannot delete, so it stays as it was built."""

    def methods(self, admitted: int) -> list[Method]:
        only = {}
        if admitted < BUCKETS:
            bits = np.packbits(self._buckets < admitted, bitorder="little")
            only["sel"] = faiss.IDSelectorBitmap(bits)

        def one(beam: int) -> Search:
            options = faiss.SearchParametersHNSW(efSearch=beam, **only)
            return lambda vector: self._index.search(vector[None], K, params=options)[1][0]

        def many(beam: int) -> Search:
            options = faiss.SearchParametersHNSW(efSearch=beam, **only)
            return lambda vectors: self._index.search(vectors, K, params=options)[1]

        def scan(effort: int) -> Search:
            options = faiss.SearchParameters(**only)
            storage = faiss.downcast_index(self._index.storage)
            return lambda vector: storage.search(vector[None], K, params=options)[1][0]

        graph = Method("beam", BEAMS, one, [many])
        return [graph, Method("scan", [0], scan)] if only else [graph]
