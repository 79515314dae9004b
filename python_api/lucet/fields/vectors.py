"""Dense vector fields, and fields with a matrix of token vectors for late interaction."""

import math
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from lucet import embeddings, limits
from lucet.errors import SchemaError
from lucet.fields.base import Field, FieldOptions
from lucet.plan import Plan
from lucet.validation import BadValue, Options, listed, parse, show

Similarity = Literal["cosine", "dot_product", "l2_norm", "max_inner_product"]

LUCENE_SIMILARITIES = {
    "cosine": "COSINE",
    "dot_product": "DOT_PRODUCT",
    "l2_norm": "EUCLIDEAN",
    "max_inner_product": "MAXIMUM_INNER_PRODUCT",
}
# Lucene's encoding, and how many more candidates its coarser scores call for.
_QUANTIZATIONS = {
    "hnsw": (None, 1),
    "int8_hnsw": ("UNSIGNED_BYTE", 1),
    "int4_hnsw": ("PACKED_NIBBLE", 2),
    "bbq_hnsw": ("SINGLE_BIT_QUERY_NIBBLE", 4),
}
_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
_UNIT_TOLERANCE = 5e-3  # On the squared length; lets a unit vector pass through float16.
# Squared lengths outside this range overflow or vanish in Lucene's float32 arithmetic.
_MIN_SQUARED_LENGTH, _MAX_SQUARED_LENGTH = 1e-30, 1e37


class MatrixOptions(FieldOptions, kw_only=True):
    dims: Annotated[int, msgspec.Meta(ge=1, le=limits.VECTOR_DIMS)] | None = None
    similarity: Similarity = "cosine"


class VectorOptions(MatrixOptions, kw_only=True):
    element_type: Literal["float", "byte"] = "float"
    index: Literal[True] | None = None
    index_options: dict[str, Any] | None = None
    model: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    from_: str | list[str] | None = msgspec.field(default=None, name="from")


class GraphOptions(Options, kw_only=True):
    type: Literal["hnsw", "int8_hnsw", "int4_hnsw", "bbq_hnsw"] = "hnsw"
    m: Annotated[int, msgspec.Meta(ge=2, le=512)] = 16
    ef_construction: Annotated[int, msgspec.Meta(ge=1, le=3200)] = 100


class Vectors(Field):
    """What vectors and matrices of them share. Without `dims`, the first document decides."""

    holds_arrays = True
    element: str
    """How Java knows the values: "floats", "bytes" or "matrix"."""
    dims: int | None
    similarity: str

    @property
    def lucene_similarity(self) -> str:
        return LUCENE_SIMILARITIES[self.similarity]

    def width(self, value: object) -> int:
        return int(self._numbers(value).shape[-1])

    def restore(self, raw: bytes) -> NDArray[Any]:
        raise NotImplementedError

    def _numbers(self, value: object) -> NDArray[Any]:
        try:
            array = np.asarray(value)
        except ValueError, TypeError:
            raise BadValue(f"expected rows of equal length, got {show(value)}") from None
        if array.dtype.kind not in "fiu" or array.ndim == 0:
            raise BadValue(f"expected a vector of numbers, got {show(value)}")
        return array

    def _checked_rows(self, value: object, shape: str) -> NDArray[Any]:
        """`value` as a matrix of valid vectors, in the form that Lucene stores."""
        rows = self._numbers(value)
        if rows.ndim != 2 or not len(rows):
            raise BadValue(f"expected {shape}")
        if self.dims is not None and rows.shape[1] != self.dims:
            raise BadValue(f"the vector has {rows.shape[1]} dimensions, not {self.dims}")
        with np.errstate(over="ignore", invalid="ignore"):
            floats = np.ascontiguousarray(rows, "<f4")
            squared = np.einsum("ij,ij->i", floats, floats)
        self._check_lengths(rows, float(squared.min()), float(squared.max()))
        if self.element != "bytes":
            return floats
        if (np.clip(rows, -128, 127).astype(np.int8) != rows).any():
            raise BadValue("a byte vector holds whole numbers from -128 to 127")
        return np.ascontiguousarray(rows, np.int8)

    def _check_lengths(self, values: NDArray[Any], shortest: float, longest: float) -> None:
        """Takes the least and greatest squared length."""
        if not longest <= _MAX_SQUARED_LENGTH:
            if np.isfinite(values).all():
                raise BadValue("the vector's values are too large for float32 arithmetic")
            raise BadValue("the vector has a NaN or an infinite value")
        if self.similarity == "cosine" and shortest < _MIN_SQUARED_LENGTH:
            raise BadValue("a zero vector has no direction, so cosine similarity cannot score it")
        if (
            self.similarity == "dot_product"
            and self.element != "bytes"
            and max(1 - shortest, longest - 1) > _UNIT_TOLERANCE
        ):
            raise BadValue(
                "dot_product needs vectors of length 1; normalise them, or use the similarity "
                "cosine or max_inner_product"
            )


class DenseVector(Vectors):
    def configure(self) -> None:
        options = self.options(VectorOptions)
        path = f"schema.{self.name}.index_options"
        graph = parse(GraphOptions, options.index_options or {}, path, SchemaError)
        self.spec.pop("index", None)
        self.spec["index_options"] = msgspec.structs.asdict(graph)
        self.dims, self.similarity = options.dims, options.similarity
        self.element = "bytes" if options.element_type == "byte" else "floats"
        encoding, self.oversample = _QUANTIZATIONS[graph.type]
        self.quantized = encoding is not None
        if self.quantized and self.element == "bytes":
            raise SchemaError(f"{path}: only float vectors can be quantized")
        self.graph: Plan = (self.name, encoding, graph.m, graph.ef_construction, self.element)
        self.model = options.model
        self.text_names: list[str] = listed(self.spec.pop("from_", None))
        """The fields whose text `model` embeds."""
        if self.model is not None or self.text_names:
            self._configure_model()

    def _configure_model(self) -> None:
        path = f"schema.{self.name}"
        if self.model is None or not self.text_names:
            raise SchemaError(f'{path}: "model" and "from" go together')
        if "." in self.name or self.element != "floats":
            raise SchemaError(f"{path}: a model is supported only on a top-level float vector")
        if self.name in self.text_names:
            raise SchemaError(f"{path}.from: name the fields that hold the text")
        self.model = self.spec["model"] = embeddings.lasting_name(self.model)
        self.spec["from"] = self.text_names[0] if len(self.text_names) == 1 else self.text_names

    def convert(self, values: list[Any]) -> list[Any]:
        return [row.data for row in self._checked_rows(values, "one flat vector")]

    def convert_one(self, value: object) -> bytes:
        vector = self._numbers(value)
        if self.element != "floats" or vector.shape != (self.dims,) or vector.dtype not in _FLOATS:
            return self._checked_rows(vector[np.newaxis], "one flat vector").tobytes()
        # Unlike `dot`, this gives no warning on overflow, so it needs no slow `errstate`.
        squared = float(np.vdot(vector, vector))
        self._check_lengths(vector, squared, squared)
        return vector.astype("<f4", copy=False).tobytes()

    def indexed(self, converted: list[Any]) -> Plan:
        return (self.element, self.name, converted, self.lucene_similarity)

    def restore(self, raw: bytes) -> NDArray[Any]:
        return np.frombuffer(raw, np.int8 if self.element == "bytes" else "<f4").copy()

    def score_at(self, similarity: float) -> float:
        """Lucene's score for a raw similarity, or for a distance under l2_norm."""
        if self.similarity == "l2_norm":
            return 1 / (1 + similarity**2) if similarity >= 0 else math.inf
        if self.similarity == "max_inner_product":
            return 1 / (1 - similarity) if similarity < 0 else similarity + 1
        if self.similarity == "dot_product" and self.element == "bytes":
            return 0.5 + similarity / ((self.dims or 1) * 2**15)
        return (1 + similarity) / 2


class RankVectors(Vectors):
    element = "matrix"

    def configure(self) -> None:
        options = self.options(MatrixOptions)
        self.dims, self.similarity = options.dims, options.similarity

    def convert_one(self, value: object) -> bytes:
        return self._checked_rows(value, "a list of one or more vectors").tobytes()

    def indexed(self, converted: list[Any]) -> Plan:
        return (self.element, self.name, converted, self.dims)

    def restore(self, raw: bytes) -> NDArray[Any]:
        # Lucene's encoding starts with the width, as an int.
        return np.frombuffer(raw, "<f4", offset=4).reshape(-1, self.dims or 1).copy()
