"""The vector data sets, with exact nearest neighbours."""

import gzip
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.sentences import embedded_sentences
from benchmarks.settings import SEED, Settings, cached, debian_data

Vectors = NDArray[np.float32]

K = 10
BUCKETS = 1000
_QUERIES = 1000
_PIXELS = 28 * 28
_HEADER_BYTES = 16


@dataclass(frozen=True)
class Dataset:
    """Nearest means by Euclidean distance, which orders unit vectors as their cosines do."""

    title: str
    similarity: str
    vectors: Vectors
    """A vector's row is its id."""
    queries: Vectors

    @property
    def buckets(self) -> NDArray[np.int64]:
        """Each vector's random bucket. A filter admits the buckets below some number."""
        return np.random.default_rng(SEED).permutation(len(self.vectors)) % BUCKETS

    def truth(self, admitted: int, queries: int) -> list[list[int]]:
        """The true neighbours of the first `queries` queries, among `admitted` buckets."""
        rows = np.flatnonzero(self.buckets < admitted)

        def compute() -> bytes:
            return rows[nearest(self.vectors[rows], self.queries[:queries], K)].tobytes()

        content = zlib.crc32(self.queries[:queries].data, zlib.crc32(self.vectors.data))
        name = f"neighbours-{content:x}-{SEED}-{admitted}of{BUCKETS}-{K}"
        ids = np.frombuffer(cached(name, compute), rows.dtype)
        return [row.tolist() for row in ids.reshape(queries, -1)]


def nearest(vectors: Vectors, queries: Vectors, k: int) -> NDArray[np.intp]:
    """By Euclidean distance, in double precision."""
    exact = vectors.astype(np.float64)
    lengths = (exact**2).sum(axis=1)
    blocks = np.array_split(queries, max(1, len(queries) // 100))
    return np.vstack([np.argsort(lengths - 2 * (block @ exact.T))[:, :k] for block in blocks])


def fashion_mnist(settings: Settings) -> Dataset:
    folder = debian_data("/usr/share/datasets/fashion-mnist", "dataset-fashion-mnist")

    def read(name: str, count: int) -> Vectors:
        content = gzip.decompress((folder / f"{name}-images-idx3-ubyte.gz").read_bytes())
        pixels = np.frombuffer(content, np.uint8, offset=_HEADER_BYTES)
        return pixels.reshape(-1, _PIXELS)[:count].astype(np.float32)

    vectors, queries = read("train", settings.scaled(60_000)), read("t10k", _queries(settings))
    return Dataset(f"{len(vectors):,} Fashion-MNIST images", "l2_norm", vectors, queries)


def sentences(settings: Settings) -> Dataset:
    queries = _queries(settings)
    everything = embedded_sentences(queries + settings.scaled(100_000))
    title = f"{len(everything) - queries:,} sentence embeddings"
    return Dataset(title, "cosine", everything[queries:], everything[:queries])


def _queries(settings: Settings) -> int:
    return min(_QUERIES, settings.scaled(_QUERIES, least=50))
