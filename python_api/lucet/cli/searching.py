"""`lucet search` and `lucet eval`"""

import contextlib
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import lucet
from lucet.cli import judging, terminal
from lucet.cli.arguments import (
    Alias,
    AsJson,
    Filter,
    Folder,
    Where,
    conditions,
    json_object,
    opened,
)
from lucet.errors import QueryError
from lucet.search.listing import options_given
from lucet.search.request import SEARCH_OPTIONS

Fields = Annotated[
    list[str] | None,
    Option("--field", "-f", metavar="FIELD", help="Search this field, as in title^2, not all."),
]
Body = Annotated[
    str | None, Option(metavar="JSON", help="Elasticsearch's search body, @FILE, or @- for stdin.")
]
Size = Annotated[int | None, Option("--size", "-n", help="How many hits.")]

_RUN_SIZE = 100
_PLAIN = str.maketrans("[]>", "()_")  # An aggregation's name cannot hold these.


def search(
    folder: Folder,
    words: Annotated[list[str] | None, Argument(metavar="[WORDS]...", help="Plain words.")] = None,
    where: Where = None,
    filter: Filter = None,
    alias: Alias = None,
    fields: Fields = None,
    facet: Annotated[
        list[str] | None, Option(metavar="FIELD", help="Count the matches by this field.")
    ] = None,
    sort: Annotated[
        list[str] | None, Option(metavar="FIELD[:desc]", help="Order by this field.")
    ] = None,
    size: Size = None,
    show: Annotated[list[str] | None, Option(metavar="FIELD", help="Show this field.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show how each score came about.")] = False,
    body: Body = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="Run each query in it, and write a TREC run.")
    ] = None,
    run: Annotated[
        Path | None, Option(metavar="FILE", help="Write the run here, not to standard output.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Search an index."""
    request = _request(
        body,
        text=" ".join(words) if words else None,
        where=conditions(where),
        filter=json_object(filter, "--filter"),
        fields=fields,
        aggs={name.translate(_PLAIN): {"terms": {"field": name}} for name in facet}
        if facet
        else None,
        sort=list(map(_sort_key, sort)) if sort else None,
        size=size,
        source=show,
        explain=explain or None,
    )
    if queries is not None and "text" in request:
        raise QueryError("give either words or --queries")
    if run is not None and (queries is None or as_json):
        raise QueryError("--run: it is supported only beside --queries, and without --json")
    if queries is not None and (facet or explain or show) and not as_json:
        raise QueryError("a TREC run has no facets, explanations or fields; use --json")
    with opened(folder, alias) as view:
        if queries is not None:
            _search_file(view, judging.read_queries(queries), request, run, as_json)
            return
        if not as_json:
            request.setdefault("track_total_hits", True)
            if sys.stdout.isatty():
                request.setdefault("highlight", True)
        results = view.search(**request)
        if as_json:
            terminal.print_json(results.to_dict())
        else:
            terminal.print_results(results)


def _request(body: str | None, **given: Any) -> dict[str, Any]:
    request = dict(options_given(json_object(body, "--body") or {}, SEARCH_OPTIONS, "--body"))
    for name, value in given.items():
        if value is not None and request.setdefault(name, value) is not value:
            raise QueryError(f'"{name}" is given both in --body and as an option')
    return request


def _sort_key(text: str) -> object:
    name, _, order = text.rpartition(":")
    return {name: order} if order in ("asc", "desc") and name else text


def _search_file(
    view: lucet.View,
    queries: dict[str, str],
    request: dict[str, Any],
    run: Path | None,
    as_json: bool,
) -> None:
    if as_json:
        for id, results in judging.search_all(view, queries, request):
            terminal.print_json({"query": id, **results.to_dict()}, one_line=True)
        return
    with contextlib.ExitStack() as stack:
        if run is None:
            found = judging.search_all(view, queries, _for_run(request))
            out = sys.stdout
        else:
            advance = stack.enter_context(terminal.progress("Searching", "queries", len(queries)))
            found = judging.search_all(view, queries, _for_run(request), advance)
            out = stack.enter_context(run.open("w", encoding="utf-8"))
        for id, results in found:
            out.writelines(judging.trec_lines(id, results))


def _for_run(request: dict[str, Any]) -> dict[str, Any]:
    return {"size": _RUN_SIZE, **request, "source": False}


def evaluate(
    folder: Folder,
    queries: Annotated[Path, Argument(metavar="QUERIES", help="As for search --queries.")],
    judgments: Annotated[Path, Argument(metavar="JUDGMENTS", help="BEIR's or TREC's qrels.")],
    measure: Annotated[
        list[str] | None, Option(metavar="NAME", help="Such as P@5 or AP, in ir_measures' names.")
    ] = None,
    where: Where = None,
    alias: Alias = None,
    fields: Fields = None,
    size: Size = None,
    body: Body = None,
    as_json: AsJson = False,
) -> None:
    """Measure nDCG, recall and MRR against relevance judgments."""
    request = _for_run(_request(body, where=conditions(where), fields=fields, size=size))
    names = measure or judging.MEASURES
    texts, grades = judging.read_queries(queries), judging.read_judgments(judgments)
    judged = {id: text for id, text in texts.items() if id in grades}
    if not judged:
        raise QueryError(f"no query of {queries} has a judgment in {judgments}")
    grades = {id: grades[id] for id in judged}
    judging.measure(names, grades, {})  # A misspelt measure should not cost a whole run.
    with (
        opened(folder, alias) as view,
        terminal.progress("Searching", "queries", len(judged)) as advance,
    ):
        found = judging.search_all(view, judged, request, advance)
        run = {id: judging.ranking(results) for id, results in found}
    figures = judging.measure(names, grades, run)
    if as_json:
        terminal.print_json({"queries": len(judged), **figures})
        return
    print(f"queries\t{len(judged)}")
    for name, value in figures.items():
        print(f"{name}\t{value:.4f}")
