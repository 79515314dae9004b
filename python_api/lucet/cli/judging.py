"""Files of queries, TREC runs, and relevance judgments."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import lucet
from lucet.cli.arguments import lines
from lucet.errors import QueryError

Judgments = dict[str, dict[str, int]]

MEASURES = ("nDCG@10", "R@100", "RR@10")

_BATCH = 64
_NOT_A_MEASURE = "is no measure; they look like AP, P@5 or RR(rel=2)@10"
_ID_HEADINGS = ("id", "_id", "qid", "query-id", "query_id")


def read_queries(path: Path) -> dict[str, str]:
    """Each query's text, by its id."""
    queries: dict[str, str] = {}
    for id, text in _queries(path):
        if id in queries:
            raise QueryError(f'{path}: two queries have the id "{id}"')
        queries[id] = text
    return queries


def _queries(path: Path) -> Iterator[tuple[str, str]]:
    if path.name.lower().removesuffix(".gz").endswith((".json", "jsonl", ".csv", ".parquet")):
        for number, row in enumerate(lucet.read(path), 1):
            text = row.get("text", row.get("query"))
            if text is None:
                raise QueryError(f'{path}: query {number} has no "text"')
            yield str(next((row[key] for key in _ID_HEADINGS if key in row), number)), str(text)
        return
    for number, line in enumerate(lines(path), 1):
        id, tab, text = line.strip().partition("\t")
        if id and not (number == 1 and tab and id.lower() in _ID_HEADINGS):
            yield (id, text) if tab else (str(number), id)


def read_judgments(path: Path) -> Judgments:
    """BEIR's lines are query, document and grade. TREC's have a further second column."""
    judgments: Judgments = {}
    for number, line in enumerate(lines(path), 1):
        cells = line.strip().split("\t" if "\t" in line else None)
        graded = bool(cells) and cells[-1].removeprefix("-").isdecimal()
        if len(cells) in (3, 4) and graded:
            judgments.setdefault(cells[0], {})[cells[-2]] = int(cells[-1])
        elif line.strip() and (judgments or number > 1):
            raise QueryError(f"line {number} of {path}: expected a query, a document and a grade")
    return judgments


def search_all(
    view: lucet.View,
    queries: Mapping[str, str],
    request: Mapping[str, Any],
    advance: Callable[[int], object] = lambda count: None,
) -> Iterator[tuple[str, lucet.Results]]:
    ids = list(queries)
    with view.snapshot() as snapshot:
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            found = snapshot.search_many([{**request, "text": queries[id]} for id in batch])
            yield from zip(batch, found, strict=True)
            advance(len(batch))


def ranking(results: lucet.Results) -> dict[str, float]:
    """Evaluation orders hits by score, so where scores are not the order, ranks stand in."""
    scores = results.scores.tolist()
    if any(map(math.isnan, scores)) or scores != sorted(scores, reverse=True):
        scores = list(range(len(scores), 0, -1))
    return dict(zip(results.ids, scores, strict=True))


def trec_lines(query: str, results: lucet.Results) -> Iterator[str]:
    for rank, (id, score) in enumerate(ranking(results).items(), 1):
        for name in (query, id):
            if " " in name or not name.isprintable():
                raise QueryError(f'a TREC run cannot hold the id "{name}"; use --json')
        yield f"{query} Q0 {id} {rank} {score:.9g} lucet\n"


def measure(
    names: Sequence[str], judgments: Judgments, run: Mapping[str, Mapping[str, float]]
) -> dict[str, float]:
    """The mean over the judged queries. One without hits counts as zero."""
    try:
        import ir_measures
    except ImportError:
        raise QueryError('evaluation needs: pip install "lucet[eval]"') from None
    try:
        kinds = ir_measures.measures.registry
        measures = [_parsed(ast.parse(name, mode="eval").body, kinds) for name in names]
        found = ir_measures.calc_aggregate(measures, judgments, run)
    except SyntaxError as error:
        raise QueryError(f'--measure: "{error.text}" {_NOT_A_MEASURE}') from None
    except (ValueError, TypeError, KeyError, AssertionError) as error:
        raise QueryError(f"--measure: {error}") from None
    return {name: float(found[each]) for name, each in zip(names, measures, strict=True)}


def _parsed(node: ast.expr, kinds: Mapping[str, Any]) -> Any:
    """In place of `ir_measures.parse_measure`, which uses parts of `ast` that Python 3.14 lacks."""
    match node:
        case ast.Name(name) if name in kinds:
            return kinds[name]
        case ast.Call(kind, [], options):
            values = {str(option.arg): ast.literal_eval(option.value) for option in options}
            return _parsed(kind, kinds)(**values)
        case ast.BinOp(kind, ast.MatMult(), cutoff):
            return _parsed(kind, kinds) @ ast.literal_eval(cutoff)
    raise ValueError(f'"{ast.unparse(node)}" {_NOT_A_MEASURE}')
