"""The aggregation types by name, and what all of them share: children, `meta` and the limits."""

import copy
import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lucet.aggregations import limits
from lucet.errors import QueryError
from lucet.plan import Plan
from lucet.queries.registry import compile_query
from lucet.queries.scope import Scope, reporting
from lucet.validation import mapping, only_entry, parse, unsupported, within

Body = dict[str, Any]
"""One aggregation's result for one parent bucket, or one bucket."""

_CHILDREN = ("aggs", "aggregations")
_BUCKET_KEYS = frozenset({"key", "key_as_string", "doc_count"})


@dataclass(frozen=True)
class Aggregation:
    """A compiled aggregation. Java answers it in columns, with an entry for each parent bucket."""

    plan: Plan
    shape: Callable[[Any], list[Body]]
    figures: Mapping[str | None, int] = dataclasses.field(default_factory=dict)
    """The columns that hold one number, by name; under None, the one meant by no name."""
    children: Level | None = None
    """A bucket aggregation has them, and their plans come last in its own."""
    single_bucket: bool = False
    result_type: str | None = None
    """Its name under `typed_keys`, where that is not the name of its type."""


@dataclass(frozen=True)
class Pipeline:
    """An aggregation of other aggregations' results, which Python computes alone."""

    bind: Callable[[Level], Callable[[Any], None]]
    """Checks its paths against its level, and gives the function that adds its results."""
    on_series: bool
    """Whether that function takes the parent's list of buckets, not a single one."""
    figures: Mapping[str | None, int] = dataclasses.field(default_factory=dict)
    reads: str = ""
    """A path that may start at another pipeline, which then runs first."""
    last: bool = False
    result_type: str | None = None


@dataclass
class Site:
    """Where in the request an aggregation stands."""

    scope: Scope
    path: str
    name: str = ""
    parents: tuple[str, ...] = ()
    """The types of the aggregations around it, outermost first, then its own."""
    body_path: str = ""
    subaggregations: object = None
    count: Iterator[int] = dataclasses.field(default_factory=lambda: itertools.count(1))

    def at(self, place: str) -> Site:
        return dataclasses.replace(self, path=f"{self.path}.{place}")

    def query(self, body: object, path: str) -> Plan:
        """A filter. Its `_name` is not one that hits report."""
        named, self.scope.named = self.scope.named, {}
        asked = len(self.scope.inner_hits)
        compiled = compile_query(body, self.scope, path)
        if len(self.scope.inner_hits) > asked:
            raise QueryError(f"{path}: inner_hits is not supported in a bucket's filter")
        self.scope.named = named
        return compiled

    def children(self) -> Level:
        bodies, self.subaggregations = self.subaggregations, None
        level = Level(bodies or {}, self, f"{self.body_path}.aggs")
        for name in sorted(_BUCKET_KEYS & level.members.keys()):
            raise QueryError(f'{level.path}: "{name}" is taken by the bucket itself')
        return level


Compiler = Callable[[Any, Site], Aggregation | Pipeline]
AGGREGATION_TYPES: dict[str, Compiler] = {}

type Builder[OptionsT] = Callable[[OptionsT, Site], Aggregation | Pipeline]


def aggregation[OptionsT](
    name: str, options: type[OptionsT]
) -> Callable[[Builder[OptionsT]], Builder[OptionsT]]:
    def register(build: Builder[OptionsT]) -> Builder[OptionsT]:
        AGGREGATION_TYPES[name] = lambda body, site: build(parse(options, body, site.path), site)
        return build

    return register


class Level:
    """The aggregations under one parent, or at the top of a request."""

    def __init__(self, bodies: object, parent: Site, path: str) -> None:
        self.path = path
        self.members: dict[str, Aggregation | Pipeline] = {}
        self._types: dict[str, str] = {}
        self._meta: dict[str, Mapping[str, Any]] = {}
        for name, body in mapping(bodies, path).items():
            self._compile(name, body, parent)
        self._computed = {n: a for n, a in self.members.items() if isinstance(a, Aggregation)}
        self.plans = [each.plan for each in self._computed.values()]
        self._steps: list[tuple[Pipeline, Callable[[Any], None]]] = []
        if len(self._computed) < len(self.members):
            self._bind_pipelines()

    def _compile(self, name: str, body: object, parent: Site) -> None:
        path = f"{self.path}.{name}"
        if not name or any(mark in name for mark in "[]>"):
            raise QueryError(f'{path}: a name is not empty, and has no "[", "]" or ">"')
        within(limits.AGGREGATIONS, next(parent.count), "aggs", "the aggregations in a request")
        within(limits.DEPTH, len(parent.parents) + 1, "aggs", "the nesting depth of aggregations")
        entries = dict(mapping(body, path))
        if all(key in entries for key in _CHILDREN):
            raise QueryError(f"{path}: give either aggs or aggregations")
        children = entries.pop("aggs", entries.pop("aggregations", None))
        if (meta := entries.pop("meta", None)) is not None:
            self._meta[name] = mapping(meta, f"{path}.meta")
        kind, options = only_entry(entries, path, "aggregation type")
        if kind not in AGGREGATION_TYPES:
            raise QueryError(f"{path}: {unsupported('aggregation type', kind, AGGREGATION_TYPES)}")
        site = Site(
            parent.scope,
            f"{path}.{kind}",
            name,
            (*parent.parents, kind),
            path,
            None if children is None else mapping(children, f"{path}.aggs"),
            parent.count,
        )
        with reporting(site.path):
            self.members[name] = AGGREGATION_TYPES[kind](options, site)
        self._types[name] = self.members[name].result_type or kind
        if site.subaggregations:
            raise QueryError(f"{path}.aggs: {kind} has no buckets to hold further aggregations")

    def _bind_pipelines(self) -> None:
        waiting = {n: p for n, p in self.members.items() if isinstance(p, Pipeline)}
        while waiting:
            ready = [n for n, each in waiting.items() if self.start(each.reads) not in waiting]
            if not ready:
                raise QueryError(f"{self.path}: {', '.join(waiting)} depend on each other")
            for name in ready:
                pipeline = waiting.pop(name)
                self._steps.append((pipeline, pipeline.bind(self)))
        self._steps.sort(key=lambda step: step[0].last)

    def start(self, path: str) -> str | None:
        """The name of the member that a path starts with. Names may have dots."""
        head = re.split(r"[>\[]", path, maxsplit=1)[0]
        named = [name for name in self.members if f"{head}.".startswith(f"{name}.")]
        return max(named, key=len, default=None)

    def results(self, answers: list[Any]) -> Body:
        """The results at the top of a request."""
        results: Body = {}
        for (name, each), answer in zip(self._computed.items(), answers):  # noqa: B905
            [results[name]] = each.shape(answer)
        if self._steps or self._meta:
            self._derive([[results]], [results])
        return results

    def fill(self, groups: list[list[Body]], answers: list[Any]) -> None:
        """Puts the results in the buckets, which come as a list for each parent bucket."""
        if not self.members:
            return
        buckets = [bucket for group in groups for bucket in group]
        for (name, each), answer in zip(self._computed.items(), answers, strict=True):
            for bucket, body in zip(buckets, each.shape(answer), strict=True):
                bucket[name] = body
        self._derive(groups, buckets)

    def _derive(self, groups: list[list[Body]], buckets: list[Body]) -> None:
        for pipeline, apply in self._steps:
            for target in groups if pipeline.on_series else buckets:
                apply(target)
        for name, meta in self._meta.items():
            for bucket in buckets:
                if name in bucket:
                    bucket[name] = {"meta": copy.deepcopy(meta), **bucket[name]}

    def add_types(self, bucket: Body) -> None:
        """Renames each result, at any depth, like `sterms#brands`."""
        for name, each in self.members.items():
            if name not in bucket:
                continue
            body = bucket[f"{self._types[name]}#{name}"] = bucket.pop(name)
            if isinstance(each, Aggregation) and each.children is not None:
                inner = [body] if each.single_bucket else body["buckets"]
                for child in inner.values() if isinstance(inner, dict) else inner:
                    each.children.add_types(child)
