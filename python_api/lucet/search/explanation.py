"""Lucene's explanation of a score, in Elasticsearch's shape."""

import re
from typing import Any

# Document numbers change with every merge, and would tell a view about hidden documents.
_WEIGHT_IN_DOCUMENT = re.compile(r" in \d+\)(?: \[\w*\])?, result of:$")
_CHILD_RANGE = re.compile(r"^(Score based on \d+ child docs) in range from \d+ to \d+")


def explanation(tree: list[Any]) -> dict[str, Any]:
    value, description, details = tree
    description = _CHILD_RANGE.sub(r"\1", _WEIGHT_IN_DOCUMENT.sub("), result of:", description))
    parts = list(map(explanation, details))
    if description.startswith("max "):  # Lucene lists these in the order of their hashes.
        parts.sort(key=lambda part: (-part["value"], str(part)))
    return {"value": value, "description": description, "details": parts}
