"""The Makefile's way to Gradle: `run.py bundle`, `run.py record`, or `run.py <its arguments>`."""

import os
import sys

from bundle import assemble, record_classes
from toolchain import BuildError, run_gradle


def main(arguments: list[str]) -> None:
    daemon = not os.environ.get("CI")
    try:
        if arguments == ["bundle"]:
            assemble(daemon=daemon)
        elif arguments == ["record"]:
            record_classes()
        else:
            run_gradle(*arguments, daemon=daemon)
    except BuildError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
