"""A Ray Dataset as pieces. Tasks split its blocks where they are, so no row visits the caller."""

import collections
import dataclasses
import sys
from collections.abc import Generator, Iterator
from typing import Any

import ray

from lucet.errors import LucetError
from lucet.lens import Lens
from lucet.ray.definitions import Definition
from lucet.ray.routing import Router
from lucet.ray.splitting import Piece, Splitter
from lucet.ray.transport import Failure, Reply


def is_dataset(value: object) -> bool:
    module = sys.modules.get("ray.data")
    return module is not None and isinstance(value, module.Dataset)


def pieces(dataset: Any, definition: Definition, lens: Lens, router: Router) -> Generator[Piece]:
    """In the Dataset's order, which decides between duplicates and what a new field becomes."""
    split: Any = ray.remote(num_cpus=0)(_split)

    def begin(block: Any, position: int) -> Reply:
        ref = split.remote(block, position, definition, lens, router)
        return Reply(ref, "the task that splits a block")

    blocks = _blocks(dataset)
    running: collections.deque[tuple[Any, int, Definition, Reply]] = collections.deque()
    while True:
        # One block alone at first, since that is where most fields are new.
        while len(running) < (router.shards + 1 if definition.fields else 1):
            if (found := next(blocks, None)) is None:
                break
            running.append((*found, definition, begin(*found)))
        if not running:
            return
        block, position, assumed, reply = running.popleft()
        outcome = reply.outcome()
        if assumed is not definition and (
            isinstance(outcome, Failure) or any(piece.fields for piece in outcome)
        ):
            outcome = begin(block, position).outcome()
        if isinstance(outcome, Failure):
            raise outcome.error
        for piece in outcome:
            if piece.fields:
                fields = definition.fields | piece.fields
                definition = dataclasses.replace(definition, fields=fields)
            yield piece


def _blocks(dataset: Any) -> Iterator[tuple[Any, int]]:
    """References to the blocks, each with the number of rows before it."""
    ordered = type(dataset).copy(dataset, _deep_copy=True)
    ordered.context.execution_options.preserve_order = True
    position = 0
    for bundle in ordered.iter_internal_ref_bundles():
        for block, metadata in zip(bundle.block_refs, bundle.metadata, strict=True):
            if metadata.num_rows != 0:
                yield block, position
            position += metadata.num_rows or 0


def _split(
    block: Any, position: int, definition: Definition, lens: Lens, router: Router
) -> list[Piece] | Failure:
    try:
        splitter = Splitter(definition.outline(), lens, router, position)
        return [_stored(splitter.split(chunk)) for chunk in splitter.chunks(_table(block))]
    except LucetError as error:
        return Failure(error)


def _stored(piece: Piece) -> Piece:
    parts = {shard: ray.put(part) for shard, part in piece.parts.items()}
    return Piece(piece.fields, parts, piece.claims and ray.put(piece.claims))


def _table(block: Any) -> Any:
    """Ray keeps arrays and Python objects in column types of its own, which become the objects."""
    import pyarrow

    table = block if isinstance(block, pyarrow.Table) else _accessor(block).to_arrow()
    own = [
        field.name
        for field in table.schema
        if isinstance(field.type, pyarrow.BaseExtensionType)
        and field.type.extension_name.startswith("ray.")
    ]
    if not own:
        return table
    import pandas

    frame = table.drop_columns(own).to_pandas(types_mapper=pandas.ArrowDtype, ignore_metadata=True)
    for name, values in _accessor(table).to_numpy(own).items():
        frame[name] = pandas.Series(list(values), dtype=object)
    return frame[table.column_names]


def _accessor(block: Any) -> Any:
    from ray.data.block import BlockAccessor  # It takes seconds, and most blocks need none.

    return BlockAccessor.for_block(block)
