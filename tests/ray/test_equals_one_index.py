"""Whatever the request, three shards on Ray answer as one index does."""

import pytest

import lucet.ray
from tests.ray.support import emptied
from tests.support.comparison import SCHEMA, Comparisons, Pair


class Moving(lucet.ray.Index):
    """The comparison moves documents between tenants, which under `route_by` takes a delete."""

    def add(self, docs):
        latest = {document["id"]: document for document in docs}
        self.delete(list(latest))
        return super().add(latest.values())

    def update(self, id, fields):
        self.add([{**self.get(id), **fields}])


# By id: the whole index, and a view on one tenant. By tenant: a view on two.
@pytest.fixture(scope="module", params=[(None, 7), (None, 0), ("tenant", 3)], ids=str)
def pair(request, indexes):
    route_by, seed = request.param
    pair = Pair(seed, lambda **_: emptied(indexes(route_by)), one_jvm=False)
    with pair.copy:
        yield pair


@pytest.fixture(scope="module")
def indexes(instance, tmp_path_factory):
    opened = {}

    def index(route_by):
        if route_by not in opened:
            folder = tmp_path_factory.mktemp("compared")
            opened[route_by] = lucet.ray.create(folder, SCHEMA, shards=3, route_by=route_by)
        return Moving(opened[route_by]._cluster) if route_by else opened[route_by]

    yield index
    for each in opened.values():
        each.close()


class TestThreeShards(Comparisons):
    pass
