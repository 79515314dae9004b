"""The embedded vector databases. Each is given a local folder, and connects to nothing."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import chromadb
import numpy as np
import pyarrow
import zvec

from benchmarks.engines import lance
from benchmarks.engines.vectors import BEAM, BEAMS, LINKS, Method, Search
from benchmarks.neighbours import BUCKETS, Dataset, K, Vectors
from benchmarks.settings import CORES
from benchmarks.timing import threaded

# For engines whose time hardly depends on the beam, and whose tuning is slow.
_FEW_BEAMS = (10, 14, 20, 28, 40, 56, 80, 112, 160, 256, 512)
_PROBES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256)
_REFINE = 4
_ZVEC_BATCH = 1024


def _batches(ids: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))


def _on_threads(one: Callable[[int], Search]) -> Callable[[int], Search]:
    return lambda beam: threaded(one(beam), CORES)


@functools.cache
def _start_zvec() -> None:
    zvec.init(query_threads=CORES, optimize_threads=CORES)


class ZvecVectors:
    """Its fastest settings: uniform 7-bit codes in contiguous memory, in a read-only collection.

    Only such a collection has `query_internal_ids`, its shortcut past the usual `query`.
    """

    name = "zvec"

    def __init__(self, folder: Path) -> None:
        self._path = str(folder)
        _start_zvec()

    def load(self, data: Dataset) -> None:
        self._data = data
        graph = zvec.HnswIndexParam(
            zvec.MetricType.L2,
            m=LINKS,
            ef_construction=BEAM,
            quantize_type=zvec.QuantizeType.UNIFORM_UINT7,
            use_contiguous_memory=True,
        )
        ranges = zvec.InvertIndexParam(enable_range_optimization=True)
        dims = data.vectors.shape[1]
        schema = zvec.CollectionSchema(
            "vectors",
            zvec.FieldSchema("bucket", zvec.DataType.INT32, index_param=ranges),
            zvec.VectorSchema("vector", zvec.DataType.VECTOR_FP32, dims, index_param=graph),
        )
        collection = zvec.create_and_open(self._path, schema)
        self._write(collection, collection.insert, range(len(data.vectors)))

    def _write(self, collection: Any, write: Callable[[Any], Any], ids: Sequence[int]) -> None:
        vectors, buckets = self._data.vectors, self._data.buckets.tolist()
        for batch in _batches(ids, _ZVEC_BATCH):
            write(
                [
                    zvec.Doc(
                        str(id), vectors={"vector": vectors[id]}, fields={"bucket": buckets[id]}
                    )
                    for id in batch
                ]
            )
        collection.optimize()
        collection.flush()
        collection.close()

    def open(self) -> None:
        self.collection = zvec.open(self._path, zvec.CollectionOption(read_only=True))

    def replace(self, ids: list[int]) -> None:
        self.collection.close()
        collection = zvec.open(self._path)
        self._write(collection, collection.upsert, ids)
        self.open()

    def _shortcut(self, query: Any, filter: str | None) -> Any:
        found = self.collection.query_internal_ids(query, topk=K, filter=filter)
        return [id for id in self.collection.resolve_internal_ids(found) if id is not None]

    def methods(self, admitted: int) -> list[Method]:
        return _zvec_methods(self._shortcut, admitted)


class ZvecQuery:
    """The same collection, asked in the usual way."""

    name = "zvec `query`"

    def __init__(self, engine: ZvecVectors) -> None:
        self._engine = engine

    def _ask(self, query: Any, filter: str | None) -> Any:
        found = self._engine.collection.query(query, topk=K, filter=filter, output_fields=[])
        return [document.id for document in found]

    def methods(self, admitted: int) -> list[Method]:
        return [replace(method, many=()) for method in _zvec_methods(self._ask, admitted)]


def _zvec_methods(ask: Callable[[Any, str | None], Any], admitted: int) -> list[Method]:
    filter = f"bucket < {admitted}" if admitted < BUCKETS else None

    def one(refined: bool, beam: int) -> Search:
        options = zvec.HnswQueryParam(ef=beam, is_using_refiner=refined)
        return lambda vector: ask(zvec.Query("vector", vector=vector, param=options), filter)

    ways = {"beam": functools.partial(one, False), "refined": functools.partial(one, True)}
    return [Method(name, BEAMS, way, [_on_threads(way)]) for name, way in ways.items()]


class ChromaVectors:
    """Its beam is a setting of the collection, which takes effect when that is next loaded."""

    name = "Chroma"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._beam = _FEW_BEAMS[0]

    def _connect(self) -> Any:
        return chromadb.PersistentClient(
            self._folder, chromadb.Settings(anonymized_telemetry=False)
        )

    def load(self, data: Dataset) -> None:
        self._data = data
        self._client = self._connect()
        # Writes then end on a sync. Each later opening would otherwise index the rest again.
        self._batch = min(len(data.vectors) // 20, self._client.get_max_batch_size())
        graph: Any = {
            "space": "l2",
            "max_neighbors": LINKS,
            "ef_construction": BEAM,
            "ef_search": self._beam,
            "num_threads": CORES,
            "sync_threshold": 2 * self._batch,
        }
        self._collection = self._client.create_collection(
            "vectors", configuration={"hnsw": graph}, embedding_function=None
        )
        self._write(self._collection.add, range(len(data.vectors)))

    def _write(self, write: Callable[..., None], ids: Sequence[int]) -> None:
        buckets = self._data.buckets.tolist()
        for batch in _batches(ids, self._batch):
            fields = [{"bucket": buckets[id]} for id in batch]
            write(list(map(str, batch)), self._data.vectors[batch], fields)

    def open(self) -> None:
        self._client.close()
        self._client = self._connect()
        self._collection = self._client.get_collection("vectors", embedding_function=None)

    def replace(self, ids: list[int]) -> None:
        self._write(self._collection.upsert, ids)

    def methods(self, admitted: int) -> list[Method]:
        where = {"bucket": {"$lt": admitted}} if admitted < BUCKETS else None

        def search(beam: int, vectors: Vectors) -> Any:
            if beam != self._beam:
                self._collection.modify(configuration={"hnsw": {"ef_search": beam}})
                self._beam = beam
                self.open()
            return self._collection.query(vectors, n_results=K, where=where, include=[])["ids"]

        def one(beam: int) -> Search:
            return lambda vector: search(beam, vector[None])[0]

        return [Method("beam", _FEW_BEAMS, one, [lambda beam: functools.partial(search, beam)])]


class LanceVectors:
    """Its manual advises IVF_HNSW_SQ for recall and latency, and IVF_RQ beside filters."""

    name = lance.LANCEDB

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._database = lance.connect(folder, durable=True)

    def _rows(self, ids: Any) -> Any:
        vectors = lance.vector_column(self._data.vectors[ids])
        all_ids = np.arange(len(self._data.vectors))
        return pyarrow.table(
            {"id": all_ids[ids], "vector": vectors, "bucket": self._data.buckets[ids]}
        )

    def _write(self, name: str, config: Any) -> None:
        from lancedb.index import BTree

        table = self._database.create_table(name, self._rows(slice(None)))
        table.create_index("vector", config=config)
        table.create_index("bucket", config=BTree())

    def load(self, data: Dataset) -> None:
        from lancedb.index import HnswSq

        self._data = data
        config = HnswSq(num_partitions=1, m=LINKS, ef_construction=BEAM)
        self._write("graph", config)

    def open(self) -> None:
        from lancedb.index import IvfRq

        self._write("lists", IvfRq())
        self._graph, self._lists = map(lance.connect(self._folder).open_table, ("graph", "lists"))
        lance.prewarm(self._graph)
        lance.prewarm(self._lists)

    def replace(self, ids: list[int]) -> None:
        for table in (self._graph, self._lists):
            table.merge_insert("id").when_matched_update_all().execute(self._rows(ids))
            table.optimize()
            lance.prewarm(table)

    def methods(self, admitted: int) -> list[Method]:
        def start(table: Any, vector: Any) -> Any:
            search = table.search(vector, vector_column_name="vector")
            return search.where(f"bucket < {admitted}") if admitted < BUCKETS else search

        def one(beam: int) -> Search:
            return lambda vector: lance.ids(start(self._graph, vector).ef(beam), "_distance")

        def many(beam: int) -> Search:
            def search(vectors: Vectors) -> list[list[int]]:
                query = start(self._graph, list(vectors)).ef(beam).limit(K)
                found = query.select(["id", "_distance"]).to_arrow()
                ids: list[list[int]] = [[] for _ in vectors]
                places = found["query_index"].to_pylist()
                for place, id in zip(places, found["id"].to_pylist(), strict=True):
                    ids[place].append(id)
                return ids

            return search

        def probing(probes: int) -> Search:
            return lambda vector: lance.ids(
                start(self._lists, vector).nprobes(probes).refine_factor(_REFINE), "_distance"
            )

        def scan(effort: int) -> Search:
            return lambda v: lance.ids(start(self._graph, v).bypass_vector_index(), "_distance")

        methods = [Method("beam", _FEW_BEAMS, one, [many, _on_threads(one)])]
        if admitted < BUCKETS:
            methods.append(Method("probes", _PROBES, probing))
        if admitted <= BUCKETS // 100:
            methods.append(Method("scan", [0], scan))
        return methods
