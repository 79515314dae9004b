"""An id that is given again replaces its document, whichever way the writer learns of it."""

import random

import pytest

import lucet


def versions(index):
    found = [(document["id"], document["version"]) for document in index.scan()]
    assert len(found) == len(dict(found))
    return dict(found)


@pytest.mark.parametrize("distinct", [300, 6000, 60_000])
def test_the_last_of_each_id_wins_across_the_batches_of_one_add(make, distinct):
    rng = random.Random(distinct)
    rows = [{"id": rng.randrange(distinct), "version": n} for n in range(30_000)]
    index = make({"version": "long"}, rows)
    assert versions(index) == {row["id"]: row["version"] for row in rows}


def test_small_and_large_adds_replace_each_other_across_writers(folder):
    rng, model = random.Random(0), {}
    with lucet.create(folder, {"version": "long"}) as first, lucet.open(folder) as second:
        for version in range(40):
            ids = rng.sample(range(3000), rng.choice([1, 20, 20, 400]))
            writer = first if version % 10 < 7 else second
            writer.add([{"id": id, "version": version} for id in ids])
            model |= dict.fromkeys(ids, version)
        assert versions(first) == model
