import contextlib
import itertools
import os
import signal
import time

import ray

import lucet

SYNONYMS = {"tokenizer": "whitespace", "filter": [{"type": "synonym", "synonyms": ["tv, telly"]}]}
TENANTS_SCHEMA = {
    "text": "text",
    "said": {"type": "text", "analyzer": SYNONYMS},
    "vector": {"type": "dense_vector", "dims": 2, "similarity": "l2_norm"},
}


def emptied(index):
    index.delete(filter={"match_all": {}})
    for name in index.aliases:
        index.delete_alias(name)
    return index


def on_shard(index, shard, prefix="t"):
    """Ids or tenants that belong to a shard."""
    names = (f"{prefix}{n}" for n in itertools.count())
    return (name for name in names if index.shard_of(name) == shard)


def one_per_shard(index, prefix="t"):
    return [next(on_shard(index, shard, prefix)) for shard in range(index.shards)]


def inside(index, shard, function):
    """Runs `function(shard)` in a shard's actor."""
    handle = index._cluster.actors[shard]._handle
    return ray.get(handle.__ray_call__.remote(lambda actor: function(actor.service)))


def kill(index, shard):
    os.kill(inside(index, shard, lambda _: os.getpid()), signal.SIGKILL)


def folder_of(index, shard):
    return index._cluster.folder / "shards" / str(shard)


def on_disk(index, read):
    """What `read` finds in each shard's folder, opened as an ordinary index."""
    with contextlib.ExitStack() as stack:
        folders = [folder_of(index, shard) for shard in range(index.shards)]
        return [read(stack.enter_context(lucet.open(folder))) for folder in folders]


def ids(view):
    return sorted(str(document["id"]) for document in view.scan())


def eventually(holds):
    """For what an actor does after it is told, with no one waiting."""
    give_up = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < give_up
        time.sleep(0.05)
