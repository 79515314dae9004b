"""Plans: the Lucene-level nodes that cross to Java, as tuples that start with their kind."""

from collections.abc import Sequence
from typing import Any

Plan = tuple[Any, ...]

ALL: Plan = ("all",)
NONE: Plan = ("none",)
TOP_LEVEL: Plan = ("top_level",)
"""Every document that is not nested in another."""

RESERVED_PREFIX = "lucet:"
ID_FIELD = RESERVED_PREFIX + "id"


def boolean(
    *,
    must: Sequence[Plan] = (),
    should: Sequence[Plan] = (),
    filter: Sequence[Plan] = (),
    must_not: Sequence[Plan] = (),
    should_match: Plan | None = None,
) -> Plan:
    return ("bool", must, should, filter, must_not, should_match)


def any_of(plans: Sequence[Plan]) -> Plan:
    """The union, scoring the sum."""
    return plans[0] if len(plans) == 1 else boolean(should=plans)


def all_of(plans: Sequence[Plan | None]) -> Plan | None:
    """The intersection of filters; None stands for no filter."""
    given = [plan for plan in plans if plan is not None]
    if len(given) > 1:
        return boolean(filter=given)
    return given[0] if given else None


def filtered(plan: Plan, filter: Plan | None) -> Plan:
    if filter is None:
        return plan
    return constant(filter) if plan is ALL else boolean(must=(plan,), filter=(filter,))


def needs_a_term(plan: Plan) -> bool:
    """Whether every match has a term in a field other than the id. False if in doubt."""
    match plan:
        case ("match" | "phrase", name, _, _, matches_all_if_empty, *_):
            return name != ID_FIELD and not matches_all_if_empty
        case ("term" | "terms", name, _):
            return bool(name != ID_FIELD)
        case ("boost" | "constant", inner, *_):
            return needs_a_term(inner)
        case ("bool", must, should, filter, *_):
            if must or filter:
                return any(map(needs_a_term, (*must, *filter)))
            return all(map(needs_a_term, should))
    return False


def constant(plan: Plan) -> Plan:
    return ("constant", plan)


def boosted(plan: Plan, boost: float) -> Plan:
    return plan if boost == 1 else ("boost", plan, boost)
