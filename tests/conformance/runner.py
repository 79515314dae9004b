"""Plays OpenSearch's YAML REST tests. FORMAT.md, beside the cases, describes them.

A step that expects an error passes if Lucet refuses the request for a cause of its own; the
wording is not compared. A refusal that says "not supported" never counts as a pass.
"""

import math
import re
from dataclasses import dataclass

import yaml

import lucet
from tests.conformance.adapter import Adapter, NotSupported


class _Loader(yaml.SafeLoader):
    """Leaves dates as the text that a REST client would send."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_yaml_str)
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), "-+0123456789"
)


@dataclass(frozen=True)
class Outcome:
    kind: str  # passed, unsupported, skipped or different
    detail: str = ""


_ERROR = object()
"""In place of a response: Lucet's errors have no body to compare."""


class _Different(Exception):
    pass


def cases(folder):
    """The steps of each case, its file's setup included, by name."""
    for path in sorted(folder.glob("*/*.yml")):
        sections = {}
        for document in yaml.load_all(path.read_text(), _Loader):
            for title, steps in (document or {}).items():
                sections[title if title not in sections else f"{title} (2)"] = steps
        setup = sections.pop("setup", [])
        sections.pop("teardown", None)
        for title, steps in sections.items():
            yield f"{path.parent.name}/{path.stem}: {title}", setup + steps


def play(steps, folder):
    """`folder` is empty, and takes the case's indexes."""
    player = _Player(folder)
    try:
        for step in steps:
            [(operator, argument)] = step.items()
            if operator != "skip":
                getattr(player, operator)(player.unstashed(argument))
            elif _skips_every_current_version(str(argument.get("version", ""))):
                return Outcome("skipped", argument.get("reason", ""))
    except (NotSupported, lucet.LucetError) as error:
        return Outcome("unsupported" if "not supported" in str(error) else "different", str(error))
    except _Different as difference:
        return Outcome("different", str(difference))
    finally:
        player.adapter.close()
    return Outcome("passed")


def _skips_every_current_version(versions):
    return versions.strip() == "all" or versions.strip().endswith("-")


class _Player:
    def __init__(self, folder):
        self.adapter = Adapter(folder)
        self._response = None
        self._stash = {}

    def unstashed(self, value):
        if isinstance(value, dict):
            return {key: self.unstashed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.unstashed(item) for item in value]
        return self._stash.get(value, value) if isinstance(value, str) else value

    def do(self, step):
        expected_error = step.pop("catch", None)
        for transport in ("node_selector", "allowed_warnings", "warnings", "headers"):
            step.pop(transport, None)
        [(api, parameters)] = step.items()
        try:
            self._response = self.adapter.call(api, parameters)
        except lucet.LucetError as error:
            if expected_error is None or "not supported" in str(error):
                raise
            self._response = _ERROR
        else:
            if expected_error is not None:
                raise _Different(f"expected the error {expected_error}")

    def _at(self, path):
        value = self._response
        for key in re.split(r"(?<!\\)\.", path) if path not in ("", "$body") else ():
            key = key.replace("\\.", ".")
            if isinstance(value, list):
                value = value[int(key)] if key.isdigit() and int(key) < len(value) else None
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value

    def _expect(self, check, holds):
        [(path, expected)] = check.items()
        if self._response is not _ERROR and not holds(found := self._at(path), expected):
            raise _Different(f"{path} is {found!r}, not {expected!r}")

    def set(self, check):
        self._stash |= {f"${name}": self._at(path) for path, name in check.items()}

    def match(self, check):
        self._expect(check, _equal)

    def length(self, check):
        self._expect(check, lambda found, expected: found is not None and len(found) == expected)

    def is_true(self, path):
        self._expect({path: "true"}, lambda found, _: found not in (None, False, "", "false"))

    def is_false(self, path):
        self._expect({path: "false"}, lambda found, _: found in (None, False, "", "false"))

    def gt(self, check):
        self._expect(check, lambda found, bound: found is not None and found > bound)

    def gte(self, check):
        self._expect(check, lambda found, bound: found is not None and found >= bound)

    def lt(self, check):
        self._expect(check, lambda found, bound: found is not None and found < bound)

    def lte(self, check):
        self._expect(check, lambda found, bound: found is not None and found <= bound)


def _equal(found, expected):
    if isinstance(expected, str) and re.fullmatch(r"/.*/", expected.strip(), re.DOTALL):
        return isinstance(found, str) and bool(re.search(expected.strip()[1:-1], found, re.VERBOSE))
    if isinstance(expected, dict) and isinstance(found, dict):
        return found.keys() == expected.keys() and all(_equal(found[k], expected[k]) for k in found)
    if isinstance(expected, list) and isinstance(found, list):
        return len(found) == len(expected) and all(map(_equal, found, expected, strict=True))
    if isinstance(expected, float) and isinstance(found, float):
        return math.isclose(found, expected, rel_tol=1e-7)  # Scores are float32.
    return found == expected
