"""bm25s with its numba backend. It ranks by OR alone, in memory, and cannot be updated."""

import re
from collections.abc import Sequence

import bm25s

from benchmarks.corpora import Document
from benchmarks.queries import Query

_WORD = r"[a-z0-9]+"


class Bm25sText:
    name = "bm25s"

    def load(self, documents: Sequence[Document]) -> None:
        """Starts anew. A document's id must be its place in the list."""
        bodies = [document["body"] for document in documents]
        tokens = bm25s.tokenize(bodies, token_pattern=_WORD, stopwords=None, show_progress=False)
        self._index = bm25s.BM25(k1=1.2, b=0.75, backend="numba")
        self._index.index(tokens, show_progress=False)
        self._words = re.compile(_WORD).findall

    def top_ids(self, query: Query) -> list[int]:
        words = self._words(query.words.lower())
        [ids], [scores] = self._index.retrieve([words], k=10, show_progress=False)
        return list(ids[scores > 0].tolist())
