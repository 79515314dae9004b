"""What a search returns."""

import gc
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import msgspec
import numpy as np
from numpy.typing import NDArray

from lucet.values import plain

if TYPE_CHECKING:
    import pandas
    import pyarrow

    from lucet.search.listing import Listing

_LARGE_PAGE = 500


class Hit(msgspec.Struct, repr_omit_defaults=True):
    """One document of a result."""

    id: str
    score: float | None
    """None when the hits are sorted by fields, unless `track_scores` is set."""
    source: dict[str, Any]
    highlight: dict[str, list[str]] = {}
    sort: list[Any] | None = None
    cursor: list[Any] = []
    """Pass it as `search_after` for the hits that follow. JSON can carry it."""
    explanation: dict[str, Any] | None = None
    inner_hits: "dict[str, Results]" = {}
    matched_queries: dict[str, float] = {}
    """The score of each named query that matches."""
    fields: dict[str, list[Any]] = {}
    """The value that `collapse` grouped by."""
    offsets: dict[str, list[tuple[int, int, int]]] = {}
    """Each match in a highlighted field, as `(start, end, n)`: a slice of its nth value."""

    def to_dict(self) -> dict[str, Any]:
        """The hit as Elasticsearch writes it."""
        optional = {
            "_source": self.source,
            "fields": self.fields,
            "highlight": self.highlight,
            "sort": self.sort,
            "matched_queries": list(self.matched_queries),
            "_explanation": self.explanation,
            "inner_hits": {
                name: {"hits": r.to_dict()["hits"]} for name, r in self.inner_hits.items()
            },
        }
        given = {key: plain(value) for key, value in optional.items() if value}
        return {"_id": self.id, "_score": self.score, **given}


class Results(Sequence[Hit]):
    """A page of hits. `ids` and `scores` cost nothing more; documents are decoded on first use."""

    __slots__ = ("_answer", "_hits", "_listing", "aggregations", "ranked")

    def __init__(
        self,
        listing: "Listing",
        answer: list[Any],
        ranked: bool = True,
        aggregations: dict[str, Any] | None = None,
    ) -> None:
        self._listing = listing
        self._answer = answer
        self._hits: list[Hit] | None = None
        self.ranked = ranked
        """False if the view was past its `max_visible_docs`, so that every score is the same."""
        self.aggregations = aggregations or {}

    @property
    def ids(self) -> list[str]:
        return list(self._answer[0])

    @property
    def scores(self) -> NDArray[np.float32]:
        """NaN where a hit has no score."""
        return np.frombuffer(self._answer[1], np.float32).copy()

    @property
    def total(self) -> int | None:
        """The exact number of matches, with `track_total_hits` or aggregations; otherwise None."""
        total: int | None = self._answer[4]
        return total

    def _all(self) -> list[Hit]:
        if self._hits is None:
            # The collector would walk a large page again and again as it grows, and free nothing.
            pause = len(self) > _LARGE_PAGE and gc.isenabled()
            try:
                if pause:
                    gc.disable()
                self._hits = self._listing.hits(self._answer)
            finally:
                if pause:
                    gc.enable()
        return self._hits

    def __len__(self) -> int:
        return len(self._answer[0])

    def __iter__(self) -> Iterator[Hit]:
        return iter(self._all())

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        return self._all()[index]

    def to_dict(self) -> dict[str, Any]:
        """Elasticsearch's response, with values that `json.dumps` takes."""
        hits: dict[str, Any] = {}
        if self.total is not None:
            hits["total"] = {"value": self.total, "relation": "eq"}
        hits["max_score"] = max((hit.score for hit in self if hit.score is not None), default=None)
        hits["hits"] = [hit.to_dict() for hit in self]
        response = {"timed_out": False, "hits": hits}
        if self.aggregations:
            response["aggregations"] = plain(self.aggregations)
        return response

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each hit: `id`, `score` and the document's fields."""
        import pandas

        return pandas.DataFrame(self._columns())

    def to_arrow(self) -> "pyarrow.Table":
        """A row for each hit: `id`, `score` and the document's fields."""
        import pyarrow

        return pyarrow.table(self._columns())

    def _columns(self) -> dict[str, Any]:
        columns: dict[str, Any] = {"id": self.ids, "score": self.scores}
        for name in dict.fromkeys(name for hit in self for name in hit.source):
            values = [hit.source.get(name) for hit in self]
            if name != "id" or list(map(str, values)) != columns["id"]:
                columns[f"source.{name}" if name in ("id", "score") else name] = values
        return columns

    def _repr_html_(self) -> str:
        from lucet.notebook import draw

        return draw(self)

    def __repr__(self) -> str:
        total = "" if self.total is None else f" of {self.total:,}"
        shown = ", ".join(map(repr, self.ids[:5])) + (", ..." if len(self) > 5 else "")
        return f"<Results: {len(self)}{total} hits [{shown}]>"
