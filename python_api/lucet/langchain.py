"""A LangChain vector store over an index or a view. It needs `lucet[langchain]`."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import VectorStore
from langchain_core.vectorstores.utils import maximal_marginal_relevance

from lucet import embeddings
from lucet.errors import DocumentError, QueryError
from lucet.fields.vectors import DenseVector
from lucet.ingest.confinement import wanted_values
from lucet.opening import create
from lucet.queries.knn import DEFAULT_K
from lucet.queries.scope import reporting
from lucet.results import Hit, Results
from lucet.view import View

Where = Mapping[str, Any]


class LucetVectorStore(VectorStore):
    """Each metadata key is a field, and `filter` is Lucet's `where`.

    Over a view, the store reads, writes and deletes only that view's documents. Without
    `embedding`, the vector field's own model embeds. With `hybrid`, words count as well.
    """

    def __init__(
        self,
        view: View,
        embedding: Embeddings | None = None,
        *,
        text_field: str = "text",
        vector_field: str = "embedding",
        hybrid: bool = False,
    ) -> None:
        self.view = view
        self._embedding = embedding
        self._text_field = text_field
        self._vector_field = vector_field
        self._hybrid = hybrid
        catalog = view._catalog()
        self._id_field = catalog.schema.id_field
        # Metadata often has an "id" of its own.
        own = (self._id_field, text_field, vector_field)
        self._stored_as = {name: f"metadata:{name}" for name in own}
        # The view fills these in, so they are no part of what was given.
        wanted = wanted_values(view._lens.conditions(catalog), catalog.schema)
        self._fixed = [each.path for each in wanted if len(each.values) == 1]
        field = self._field()
        self._model = field and field.model
        if (embedding is None) == (self._model is None):
            raise QueryError(
                f'give either an embedding, or a model in the schema of "{vector_field}"'
            )

    @property
    def embeddings(self) -> Embeddings | None:
        return self._embedding

    @classmethod
    def from_texts(
        cls,
        texts: list[str],
        embedding: Embeddings,
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: list[str] | None = None,
        view: View | None = None,
        **options: Any,
    ) -> Self:
        """Without `view`, the store is in memory."""
        store = cls(create() if view is None else view, embedding, **options)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    def add_texts(
        self,
        texts: Iterable[str],
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: list[str] | None = None,
        batch_size: int | None = None,
        **options: Any,
    ) -> list[str]:
        """LangChain's indexing passes `batch_size`. One `add` takes any number, atomically."""
        _refuse(options)
        texts = list(texts)
        for name, given in (("ids", ids), ("metadatas", metadatas)):
            if given is not None and len(given) != len(texts):
                raise DocumentError(f"{len(given)} {name} were given for {len(texts)} texts")
        ids = [each or str(uuid.uuid4()) for each in ids or [""] * len(texts)]
        rows = list(map(self._row, ids, texts, metadatas or [{}] * len(texts), strict=True))
        if self._embedding is not None and rows:
            for row, vector in zip(rows, self._embedding.embed_documents(texts), strict=True):
                row[self._vector_field] = np.asarray(vector, np.float32)
        self.view.add(rows)
        return ids

    def _row(self, id: str, text: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
        return {self._id_field: id, self._text_field: text, **self._as_fields(metadata)}

    def _as_fields(self, metadata: Mapping[str, Any]) -> dict[str, Any]:
        return {self._stored_as.get(key, key): value for key, value in metadata.items()}

    def _document(self, source: Mapping[str, Any]) -> Document:
        keys = {name: key for key, name in self._stored_as.items()}
        hidden = {*self._stored_as, *self._fixed}
        return Document(
            source.get(self._text_field) or "",
            id=str(source[self._id_field]),
            metadata={
                keys.get(name, name): each for name, each in source.items() if name not in hidden
            },
        )

    def delete(
        self, ids: list[str] | None = None, filter: Where | None = None, **options: Any
    ) -> bool:
        """Needs `ids` or `filter`: it never deletes everything."""
        _refuse(options)
        self.view.delete(ids, where=filter and self._as_fields(filter))
        return True

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        with self.view.snapshot() as snapshot:
            found = map(snapshot.get, dict.fromkeys(ids))
            return [self._document(each) for each in found if each is not None]

    def similarity_search(self, query: str, k: int = 4, **options: Any) -> list[Document]:
        return [each for each, _ in self.similarity_search_with_score(query, k, **options)]

    def similarity_search_with_score(
        self, query: str, k: int = 4, filter: Where | None = None, **body: Any
    ) -> list[tuple[Document, float]]:
        """Higher scores are better. Further options go to `search`."""
        hits = self._search(self._query_vector(query), query, k, filter, body)
        return [(self._document(hit.source), hit.score or 0.0) for hit in hits]

    def similarity_search_by_vector(
        self, embedding: list[float], k: int = 4, filter: Where | None = None, **body: Any
    ) -> list[Document]:
        return [
            self._document(hit.source) for hit in self._search(embedding, None, k, filter, body)
        ]

    def max_marginal_relevance_search(
        self, query: str, k: int = 4, fetch_k: int = 20, lambda_mult: float = 0.5, **options: Any
    ) -> list[Document]:
        vector = self._query_vector(query)
        return self.max_marginal_relevance_search_by_vector(
            vector, k, fetch_k, lambda_mult, **options
        )

    def max_marginal_relevance_search_by_vector(
        self,
        embedding: list[float],
        k: int = 4,
        fetch_k: int = 20,
        lambda_mult: float = 0.5,
        filter: Where | None = None,
        **body: Any,
    ) -> list[Document]:
        hits = self._search(embedding, None, max(k, fetch_k), filter, {**body, "source": True})
        vectors = [hit.source[self._vector_field] for hit in hits]
        chosen = maximal_marginal_relevance(np.asarray(embedding), vectors, lambda_mult, k)
        return [self._document(hits[rank].source) for rank in chosen]

    def _select_relevance_score_fn(self) -> Callable[[float], float]:
        """Each of a hybrid's two legs scores up to 1."""
        field = self._field()
        if self._hybrid:
            return lambda score: min(1.0, score / 2)
        if field is not None and field.similarity == "max_inner_product":
            return lambda score: score / (1 + score)
        return lambda score: min(1.0, score)

    def _field(self) -> DenseVector | None:
        field = self.view._catalog().schema.declared.get(self._vector_field)
        if field is not None and not isinstance(field, DenseVector):
            raise QueryError(f'vector_field: "{field.name}" is of type {field.type}')
        return field

    def _query_vector(self, query: str) -> Any:
        if self._embedding is not None:
            return self._embedding.embed_query(query)
        with reporting("query"):
            return embeddings.load(str(self._model)).query(query)

    def _search(
        self, vector: Any, text: str | None, k: int, where: Where | None, body: dict[str, Any]
    ) -> Results | list[Hit]:
        if self._field() is None and not len(self.view):
            return []  # The first document declares the field.
        where = where and self._as_fields(where)
        if self._hybrid and text is not None:
            body = {"fields": [self._text_field], "vector": vector, "k": max(k, DEFAULT_K), **body}
            return self.view.search(text, where=where, size=k, **body)
        knn = {"field": self._vector_field, "query_vector": vector, "k": max(k, 1)}
        return self.view.search(knn=knn, where=where, size=k, **body)


def _refuse(options: Mapping[str, Any]) -> None:
    for name in options:
        raise QueryError(f'option "{name}" is not supported')
