"""The commands, and how their errors end the process."""

import io
import os
import re
import sys
from collections.abc import Sequence

import typer

from lucet.cli import indexing, managing, searching
from lucet.display import visible
from lucet.errors import LucetError
from lucet.ingest.sources import ReadOptions

# The library's messages spell options as Python does.
_KEYWORD = re.compile(rf"\b({'|'.join(ReadOptions.__struct_fields__)})=(?=[\"N])")
_ADVICE = {"overwrite=True": "--overwrite", "lucet.create makes": "lucet index makes"}


def application() -> typer.Typer:
    app = typer.Typer(
        help="Apache Lucene, from a file to a search in two commands.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.command()(indexing.index)
    app.command()(searching.search)
    for command in managing.COMMANDS:
        app.command()(command)
    app.command("eval")(searching.evaluate)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe gets UTF-8 whatever the locale, and a terminal what it can show.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        status = application()(arguments or ["--help"], prog_name="lucet", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except typer.TyperException as error:
        return _fail(error.format_message(), error.exit_code)
    except typer.Abort, KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would complain of the pipe again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (LucetError, OSError) as error:
        message = _KEYWORD.sub(lambda found: f"--{found[1].replace('_', '-')} ", str(error))
        for python, shell in _ADVICE.items():
            message = message.replace(python, shell)
        return _fail(message, 1)


def _fail(message: str, status: int) -> int:
    print(f"lucet: {visible(message)}", file=sys.stderr)
    return status
