"""Shards in this process, read through the same driver as remote ones."""

import zlib

import lucet
from lucet.index import Index
from lucet.sharding.store import ShardedStore
from lucet.store import Store


class LocalShard:
    """Records each request, and the answer if there is one."""

    def __init__(self, catalog):
        store = Store(None, 10)
        store.create(catalog)
        store.open()
        self.index = Index(store)
        self.requests = []
        self.answers = []

    def start(self, request):
        self.requests.append(request)
        try:
            answer = self.index._store.call(request)
        except Exception as error:
            return lambda error=error: _raise(error)
        self.answers.append(answer)
        return lambda: answer


def _raise(error):
    raise error


class LocalShards(Index):
    """An id goes to one of `spread`, which lists shard numbers. It infers no fields."""

    def __init__(self, schema, count=3, spread=(0, 1, 2), patience=30, **options):
        with lucet.create(schema=schema, **options) as model:
            self.shards = [LocalShard(model._store.catalog) for _ in range(count)]
        self._spread = spread
        super().__init__(ShardedStore(self.shards, patience=patience))

    def home(self, id):
        return self.shards[self._spread[zlib.crc32(str(id).encode()) % len(self._spread)]].index

    def add(self, docs):
        for shard in self.shards:
            shard.index.add([each for each in docs if self.home(each["id"]) is shard.index])

    def update(self, id, fields):
        self.home(id).update(id, fields)

    def delete(self, ids):
        for shard in self.shards:
            shard.index.delete(ids)

    def close(self):
        super().close()
        for shard in self.shards:
            shard.index.close()
