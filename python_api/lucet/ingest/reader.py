"""`lucet.read`: the documents of a file, a stream or a folder."""

import contextlib
import dataclasses
import io
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, Literal

import msgspec

from lucet.errors import DocumentError
from lucet.ingest.inputs import Chunk, Chunks, NextSize
from lucet.ingest.records import JsonLines, json_chunks
from lucet.ingest.sources import DateOrder, Format, ReadOptions, Source, renames
from lucet.schema import Schema
from lucet.validation import parse, show, unknown

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst")
_FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    **dict.fromkeys(_TEXT_SUFFIXES, "text"),
}
_DELIMITED_OPTIONS = {*ReadOptions.__struct_fields__} - {"records"}
_OPTIONS = {
    "csv": _DELIMITED_OPTIONS,
    "tsv": _DELIMITED_OPTIONS,
    "json": {"format", "encoding", "records"},
    "jsonl": {"format", "encoding"},
    "parquet": {"format"},
    "text": {"format", "encoding"},
}
_PARQUET_ROWS = 4096


def read(
    source: str | os.PathLike[str] | IO[bytes],
    *,
    format: Format | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    quote: str | None = None,
    escape: str | None = None,
    skip: int | None = None,
    columns: Sequence[str] | None = None,
    date_order: DateOrder | None = None,
    decimal: Literal[".", ","] | None = None,
    records: str | None = None,
    require_ids: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Reader:
    """The documents of a file, a binary stream or a folder of text files, for `add` or a loop.

    The file's name gives its `format`, and a stream is JSON Lines. `records` names the key of a
    JSON object that holds the documents. `progress` is told the size of each batch once it is
    taken. With `require_ids`, a document without an id is an error. The other options are for CSV
    and TSV, and an error names the one that a file needs.
    """
    options = {
        "format": format,
        "encoding": encoding,
        "delimiter": delimiter,
        "quote": quote,
        "escape": escape,
        "skip": skip,
        "columns": columns,
        "date_order": date_order,
        "decimal": decimal,
        "records": records,
    }
    return Reader(source, parse(ReadOptions, options, "read", DocumentError), progress, require_ids)


class Reader:
    """Documents that are read as they are needed. Get one from `lucet.read`."""

    def __init__(
        self,
        file: object,
        options: ReadOptions | None = None,
        progress: Callable[[int], object] | None = None,
        require_ids: bool = False,
    ) -> None:
        self._source = source = Source(_file(file), options or ReadOptions())
        self._format = _format(source)
        self._progress = progress
        self._require_ids = require_ids
        self._json_lines = JsonLines(source)
        for name, value in msgspec.structs.asdict(source.options).items():
            if value is not None and name not in _OPTIONS[self._format]:
                raise source.error(f"the option {name} is not supported for {self._format}")
        try:
            "".encode(source.options.encoding or "utf-8")
        except LookupError, ValueError:
            raise source.error(f'no text encoding "{source.options.encoding}"') from None

    @property
    def settings(self) -> dict[str, Any]:
        """For an export, `create`'s arguments and the `aliases` of its index. Otherwise empty."""
        return self._json_lines.settings() if self._format == "jsonl" else {}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for chunk in self.chunks(lambda: 512, Schema("id")):
            yield from chunk.rows

    def chunks(self, next_size: NextSize, schema: Schema) -> Chunks:
        with contextlib.closing(self._chunks(next_size, schema)) as chunks:
            count = 0
            for chunk in chunks:
                if self._require_ids:
                    _check_ids(chunk, count, schema.id_field)
                count += len(chunk.rows)
                yield chunk
                if self._progress is not None:
                    self._progress(len(chunk.rows))

    def _chunks(self, next_size: NextSize, schema: Schema) -> Chunks:
        source = self._source
        if self._format in ("csv", "tsv"):
            from lucet.ingest.delimited import delimited_chunks

            return delimited_chunks(source, self._format == "tsv", next_size, schema)
        if self._format == "jsonl":
            return self._json_lines.chunks(next_size, schema)
        read = {"json": json_chunks, "parquet": _parquet_chunks, "text": _text_chunks}
        return read[self._format](source, next_size, schema)

    def __repr__(self) -> str:
        return f"<lucet.Reader {self._source.name} as {self._format}>"


def _check_ids(chunk: Chunk, offset: int, id_field: str) -> None:
    for number, row in enumerate(chunk.rows, offset):
        if row.get(id_field) is None and chunk.locate:
            reason = "its id is empty" if id_field in row else unknown("field", id_field, row)
            raise DocumentError(f"document at {chunk.locate(number)}: {reason}")


def _file(file: Any) -> Path | IO[bytes]:
    if isinstance(file, str | os.PathLike):
        path = os.path.expanduser(os.fsdecode(file))
        if not os.path.exists(path):
            raise DocumentError(f"there is no file or folder {path[:300]!r}")
        return Path(path)
    if isinstance(file, io.TextIOBase) or not hasattr(file, "readable"):
        raise DocumentError(f"read: expected a path or a binary stream, got {show(file)}")
    stream: IO[bytes] = file
    return stream


def _format(source: Source) -> Format:
    if source.options.format is not None:
        return source.options.format
    if not isinstance(source.file, Path):
        return "jsonl"
    if source.file.is_dir():
        return "text"
    suffix = Path(source.file.name.lower().removesuffix(".gz")).suffix
    if suffix not in _FORMATS:
        others = ", ".join(list(_OPTIONS)[1:])
        raise source.error(f'its name gives no known format; pass format="csv" (or {others})')
    return _FORMATS[suffix]


def _parquet_chunks(source: Source, next_size: NextSize, schema: Schema) -> Chunks:
    import pyarrow
    import pyarrow.parquet

    from lucet.ingest.frames import arrow_chunks

    def locate(row: int) -> str:
        return f"row {row + 1} of {source.name}"

    with source.seekable() as stream:
        try:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            renamed = renames(file.schema_arrow.names, schema)
            names = [renamed.get(name, name) for name in file.schema_arrow.names]
            batches = file.iter_batches(_PARQUET_ROWS, use_threads=False)
            for chunk in arrow_chunks(batches, names, next_size, schema):
                yield dataclasses.replace(chunk, locate=locate)
        except pyarrow.ArrowException as error:
            raise source.error(error) from None


def _text_chunks(source: Source, next_size: NextSize, schema: Schema) -> Chunks:
    """A document for each file, whose id is its path within the folder."""
    root = source.file
    if isinstance(root, Path) and root.is_dir():
        files = (
            (path.relative_to(root).as_posix(), Source(path, source.options))
            for path in _text_files(root, source)
        )
    else:
        files = (each for each in [(Path(source.name).name, source)])
    empty = True
    while True:
        rows, size = [], 0
        for name, file in itertools.islice(files, next_size()):
            text = "".join(map("".join, file.lines()))
            rows.append({schema.id_field: name, "title": _title(name, text), "text": text})
            if (size := size + len(text)) > 2**22:
                break
        if not rows:
            break
        empty = False
        yield Chunk(rows)
    if empty:
        raise source.error(f"the folder has no text files ({', '.join(_TEXT_SUFFIXES)})")


def _text_files(root: Path, source: Source) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise source.error(error)

    for folder, folders, names in os.walk(root, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            path = Path(folder, name)
            # A link could lead out of the folder.
            if path.suffix.lower() in _TEXT_SUFFIXES and name[0] != "." and not path.is_symlink():
                yield path


def _title(name: str, text: str) -> str:
    first_line = text[:1000].lstrip().partition("\n")[0]
    return first_line[2:].strip() if first_line.startswith("# ") else Path(name).stem
