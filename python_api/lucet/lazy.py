"""The package's names whose modules are slow to import, NumPy above all."""

import importlib
import sys

_MODULES = {
    "Hit": "results",
    "Index": "index",
    "Reader": "ingest.reader",
    "Results": "results",
    "Snapshot": "view",
    "View": "view",
    "create": "opening",
    "export": "exporting",
    "read": "ingest.reader",
}


def exported(name: str) -> object:
    if name == "ray":
        return importlib.import_module("lucet.ray")
    if name not in _MODULES:
        raise AttributeError(f"module 'lucet' has no attribute {name!r}", name=name)
    value = getattr(importlib.import_module(f"lucet.{_MODULES[name]}"), name)
    setattr(sys.modules["lucet"], name, value)
    return value


def names() -> list[str]:
    return sorted({*vars(sys.modules["lucet"]), *_MODULES})
