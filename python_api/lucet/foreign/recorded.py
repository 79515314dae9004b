"""What Lucene records about a field, and what follows from that."""

from typing import Any

import msgspec

from lucet.fields.vectors import LUCENE_SIMILARITIES

_NUMERIC_VALUES = ("NUMERIC", "SORTED_NUMERIC")
_TYPES_BY_POINTS = {
    (1, 8): ["long", "double", "date"],
    (1, 4): ["integer", "float", "short", "byte"],
    (2, 4): ["geo_point"],
}


class Recorded(msgspec.Struct, frozen=True):
    """Enum values have Lucene's names."""

    name: str
    postings: str
    norms: bool
    term_vectors: bool
    doc_values: str
    points: tuple[int, int]
    """Dimensions, and bytes in each."""
    dims: int
    element: str
    similarity: str
    vector_formats: list[str]
    stored: bool
    """Judged by one document with the field in each segment."""

    @property
    def has_terms(self) -> bool:
        return self.postings != "NONE"

    @property
    def has_whole_terms(self) -> bool:
        """Indexed as Lucene's StringField and KeywordField are."""
        return self.postings == "DOCS" and not self.norms

    @property
    def has_points(self) -> bool:
        return self.points[0] > 0

    @property
    def has_numeric_values(self) -> bool:
        return self.doc_values in _NUMERIC_VALUES

    @property
    def has_sorted_values(self) -> bool:
        return self.doc_values in ("SORTED", "SORTED_SET")

    @property
    def is_numeric(self) -> bool:
        return self.has_points or self.has_numeric_values

    def without_terms(self) -> Recorded:
        return msgspec.structs.replace(self, postings="NONE")

    def types(self) -> list[str]:
        """Those that the field can be read as."""
        if self.dims:
            return ["dense_vector"]
        types = []
        if self.has_points:
            types += _TYPES_BY_POINTS.get(self.points, [])
        elif self.has_numeric_values:
            types += [name for names in _TYPES_BY_POINTS.values() for name in names]
        if self.has_terms:
            return [*types, "keyword", "text"]
        return types if self.is_numeric else ["keyword"]

    def certain_type(self) -> str:
        """The type if only one is likely, and otherwise "unknown" or "stored"."""
        if self.dims:
            return "dense_vector"
        if self.has_terms and not self.has_whole_terms:
            return "text"
        if self.is_numeric:
            return "unknown"
        if self.has_terms or self.has_sorted_values:
            return "keyword"
        return "stored" if self.doc_values == "NONE" else "unknown"

    def vector_spec(self) -> dict[str, Any]:
        names = {lucene: name for name, lucene in LUCENE_SIMILARITIES.items()}
        return {
            "type": "dense_vector",
            "dims": self.dims,
            "similarity": names[self.similarity],
            "element_type": "byte" if self.element == "BYTE" else "float",
        }
