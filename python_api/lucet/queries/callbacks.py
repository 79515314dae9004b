"""Shows a query's hits to a user's function, once, and pins what it returns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lucet.errors import QueryError
from lucet.fields.strings import as_id
from lucet.plan import Plan
from lucet.reading import Reading
from lucet.validation import show

_EVERY_HIT = (0, 2**31 - 1, None, [("doc",)])

Callback = Callable[[list[str], NDArray[np.float32]], Any]


def rerank(query: Plan, callback: Callback, reading: Reading, path: str) -> Plan:
    """`callback` returns any of the ids, in any order, and their scores."""
    docs, answer = _ask(query, callback, reading)
    if not docs:
        return _pinned([], [], path)
    try:
        given_ids, scores = answer
        ids = [as_id(each) for each in given_ids]
    except TypeError, ValueError:
        raise QueryError(
            f"{path}: expected it to return (ids, scores), got {show(answer)}"
        ) from None
    if stranger := next((each for each in ids if each not in docs), None):
        raise QueryError(f'{path}: it returned the id "{stranger}", which it was not given')
    if len(set(ids)) < len(ids):
        raise QueryError(f"{path}: it returned an id twice")
    return _pinned([docs[each] for each in ids], scores, path)


def rescore(query: Plan, callback: Callback, reading: Reading, path: str) -> Plan:
    """`callback` returns a score for each id."""
    docs, scores = _ask(query, callback, reading)
    return _pinned(list(docs.values()), scores if docs else [], path)


def _ask(query: Plan, callback: Callback, reading: Reading) -> tuple[dict[str, int], Any]:
    reading.fix_state()
    _, [(listing, _)] = reading.call(("search", [(query, _EVERY_HIT, None, None)]))
    ids, scores, _, [docs], _ = listing
    by_id = dict(zip(ids, docs, strict=True))
    return by_id, callback(ids, np.frombuffer(scores, "<f4").copy()) if ids else None


def _pinned(docs: list[int], scores: object, path: str) -> Plan:
    try:
        with np.errstate(over="ignore"):
            floats = np.asarray(scores, "<f4")
    except TypeError, ValueError, OverflowError:
        raise QueryError(f"{path}: expected numbers as scores, got {show(scores)}") from None
    if floats.shape != (len(docs),):
        raise QueryError(f"{path}: expected {len(docs)} scores, got the shape {floats.shape}")
    if (wrong := floats[~(np.isfinite(floats) & (floats >= 0))]).size:
        raise QueryError(f"{path}: a score must be finite and not negative, but one is {wrong[0]}")
    return ("pinned", docs, (floats + 0).tobytes(), f"score given by {path}")
