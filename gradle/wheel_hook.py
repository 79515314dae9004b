"""Hatchling's build hook: puts the jars and the Java runtime into the wheel."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# Hatchling loads this file by its path, which leaves its neighbours off the module path.
sys.path.insert(0, str(Path(__file__).parent))

from bundle import BUNDLE, assemble, record_classes
from toolchain import ROOT, BuildError


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            assemble(daemon=False)
            _record_classes(required=version != "editable")
        except BuildError as error:
            sys.exit(f"error: {error}")
        if version != "editable":  # An editable install uses the bundle where it lies.
            build_data["artifacts"].append(f"/{BUNDLE.relative_to(ROOT).as_posix()}")
            build_data["pure_python"] = False
            build_data["tag"] = f"py3-none-{_platform()}"


def _record_classes(*, required: bool) -> None:
    """A checkout whose code is broken must still install, or nobody could mend it."""
    try:
        record_classes()
    except BuildError as error:
        if required:
            raise
        print(f"warning: starts will be slower. {error}", file=sys.stderr)


def _platform() -> str:
    """This machine's own tag. Only an audit of the wheel may promise manylinux or musllinux."""
    return next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
