"""A request's `aggs`."""

from typing import Any

from lucet import plan
from lucet.aggregations import limits
from lucet.aggregations.registry import Body, Level, Site
from lucet.plan import Plan
from lucet.queries.remembering import remembered
from lucet.queries.scope import Scope


class Aggregations:
    __slots__ = ("_level", "_typed_keys", "plan")

    def __init__(self, bodies: object, scope: Scope, typed_keys: bool) -> None:
        self._level = remembered(_compile, bodies, scope.schema) or _compile(bodies, scope)
        self._typed_keys = typed_keys
        everything = scope.within_restriction(plan.ALL)
        self.plan: Plan = (self._level.plans, everything, *limits.ALLOWANCES)

    def results(self, answers: list[Any]) -> Body:
        results = self._level.results(answers)
        if self._typed_keys:
            self._level.add_types(results)
        return results


def _compile(bodies: object, scope: Scope) -> Level:
    return Level(bodies, Site(scope, "aggs"), "aggs")
