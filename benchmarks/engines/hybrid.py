"""The hybrid benchmark's documents, in Lucet and in LanceDB."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow

import lucet
from benchmarks.engines import lance
from benchmarks.neighbours import Vectors
from benchmarks.settings import SEED, Settings

DIMS = 8
WORD = "needle"
"""One document in ten has it."""
TABLE = "documents"
_VOCABULARY = 5000
_CATEGORIES = 20


@dataclass(frozen=True)
class HybridCorpus:
    bodies: list[str]
    categories: list[str]
    vectors: Vectors
    """Of length 1."""

    @classmethod
    def generate(cls, settings: Settings) -> HybridCorpus:
        count = settings.scaled(100_000)
        random = np.random.default_rng(SEED)
        bodies = []
        for place in random.permutation(count):
            words = [f"w{n}" for n in random.integers(_VOCABULARY, size=random.integers(5, 30))]
            bodies.append(" ".join([WORD, *words] if place % 10 == 0 else words))
        vectors = random.standard_normal((count, DIMS), np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return cls(bodies, [f"c{n}" for n in random.integers(_CATEGORIES, size=count)], vectors)

    def in_lucet(self, folder: Path) -> lucet.Index:
        vector = {"type": "dense_vector", "dims": DIMS, "similarity": "cosine"}
        rows = enumerate(zip(self.bodies, self.categories, self.vectors, strict=True))
        schema = {"body": "text", "category": "keyword", "vector": vector}
        with lucet.create(folder, schema) as index:
            index.add([{"id": id, "body": b, "category": c, "vector": v} for id, (b, c, v) in rows])
        return lucet.open(folder)

    def in_lance(self, folder: Path) -> Any:
        database = lance.connect(folder)
        from lancedb.index import HnswSq

        columns = {
            "id": np.arange(len(self.bodies)),
            "body": self.bodies,
            "category": self.categories,
            "vector": lance.vector_column(self.vectors),
        }
        table = database.create_table(TABLE, pyarrow.table(columns))
        lance.index_text(table)
        graph = HnswSq("cosine", num_partitions=1, m=16, ef_construction=100)
        table.create_index("vector", config=graph)
        lance.prewarm(table)
        return table
