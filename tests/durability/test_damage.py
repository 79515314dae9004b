"""Damage is reported as such, with the name of the file."""

import os
import random
import shutil

import pytest

import lucet
from lucet import catalog
from tests.durability.support import flip, index_files, merge_into_separate_files, run

SCALE = int(os.environ.get("LUCET_FUZZ_SCALE", "1"))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A merged segment in separate files, a compound one, and deletions."""
    folder = tmp_path_factory.mktemp("sound")
    schema = {"n": "long", "tag": "keyword", "v": {"type": "dense_vector", "dims": 4}}
    rng = random.Random(1)
    rows = [
        {
            "id": f"doc{i}",
            "n": i,
            "tag": f"t{i % 5}",
            "text": " ".join(f"w{rng.randrange(30)}" for _ in range(8)),
            "v": [rng.random() for _ in range(4)],
        }
        for i in range(300)
    ]
    with lucet.create(folder, schema) as index:
        index.add(rows[:140])
        index.add(rows[140:280])
    merge_into_separate_files(folder)
    with lucet.open(folder) as index:
        index.add(rows[270:])
    assert {".liv", ".cfs", ".tim", ".vec"} <= {path.suffix for path in index_files(folder)}
    return folder


@pytest.fixture
def copy(sound, folder):
    return shutil.copytree(sound, folder)


def open_and_check(folder):
    with lucet.open(folder) as index:
        return index.check()


def test_check_reports_on_a_sound_index_without_the_write_lock(copy):
    files = index_files(copy)
    with lucet.open(copy) as writer, writer.transaction():
        assert open_and_check(copy) == {
            "segments": 2,
            "files": len(files),
            "bytes": sum(path.stat().st_size for path in files),
        }


def test_a_flipped_byte_in_any_file_is_found_and_named(copy):
    with lucet.open(copy) as opened:
        for path in index_files(copy):
            size = path.stat().st_size
            version = 4 + 1 + path.read_bytes()[4] + 2  # After the magic and the codec's name.
            for offset in (0, 6, version, size // 2, size - 12, size - 1):
                flip(path, offset)
                for check in (opened.check, lambda: open_and_check(copy)):
                    with pytest.raises(lucet.CorruptIndexError, match=path.name):
                        check()
                flip(path, offset)


def test_a_truncated_or_missing_file_is_found_and_named(copy):
    for path in index_files(copy):
        whole = path.read_bytes()
        for size in (len(whole) - 1, len(whole) // 2, 0, None):
            if size is not None:
                path.write_bytes(whole[:size])
            elif not path.name.startswith("segments"):
                path.unlink()
            with pytest.raises(lucet.CorruptIndexError, match=path.name):
                open_and_check(copy)
        path.write_bytes(whole)


def test_a_damaged_commit_does_not_bring_back_the_one_before(copy):
    [old] = copy.glob("segments_*")
    kept = old.read_bytes()
    with lucet.open(copy) as index:
        index.add([{"id": "acknowledged"}])
    [new] = copy.glob("segments_*")
    old.write_bytes(kept)
    flip(new, 0)
    with pytest.raises(lucet.CorruptIndexError, match=new.name):
        lucet.open(copy)


def search_in_every_way(index):
    for searched in (index, index.view(where={"tag": "t1"})):
        searched.search("w1 w2 w17", size=300, source=False)
        searched.search(where={"n": {"gte": 7, "lt": 290}}, sort=["tag", "n"], source=False)
        searched.search(vector=[1, 2, 3, 4], source=False)
        searched.count(where={"id": ["doc3", "doc299"]})


def test_damage_met_during_a_search_is_reported_as_damage(copy):
    rng, met = random.Random(2), 0
    files = [path for path in index_files(copy) if path.stat().st_size > 400]
    for _ in range(250 * SCALE):
        path = rng.choice(files)
        offset, mask = rng.randrange(path.stat().st_size), rng.choice([0x01, 0x80, 0xFF])
        flip(path, offset, mask)
        try:
            with lucet.open(copy) as index:
                search_in_every_way(index)
        except lucet.CorruptIndexError as error:
            assert path.name in str(error), (offset, mask)
            met += 1
        flip(path, offset, mask)
    assert met > 25


def test_a_damaged_document_is_neither_returned_nor_stored_anew(index, folder):
    index.add([{"id": "victim", "text": "Pay 100 Euros"}])
    [path] = [path for path in index_files(folder) if b"Pay 100" in path.read_bytes()]
    flip(path, path.read_bytes().index(b"100 Euros"), 0x08)
    for use in (
        lambda: index.get("victim"),
        lambda: index.search("euros")[0].source,
        lambda: list(index.scan()),
        lambda: index.update("victim", {"n": 1}),
    ):
        with pytest.raises(lucet.CorruptIndexError, match=path.name):
            use()


def test_a_file_truncated_under_an_open_index_does_not_crash_it(tmp_path):
    script = """
        import numpy as np
        folder = Path(os.environ["FOLDER"])
        vectors = np.random.default_rng(0).random((1500, 64), np.float32)
        with lucet.create(folder) as index:
            for part in (range(700), range(700, 1500)):
                index.add({"id": i, "text": f"all w{i}", "v": vectors[i]} for i in part)
        merge_into_separate_files(folder)
        for suffix, request in [
            (".vec", {"vector": vectors[0]}), (".dvd", {"text": "all"}), (".tim", {"text": "w9"})
        ]:
            [path] = folder.glob("*" + suffix)
            whole = path.read_bytes()
            with lucet.open(folder) as index:
                for _ in range(1500):  # Compiled code meets a missing page in another way.
                    index.search(**request)
                os.truncate(path, 0)
                if suffix != ".dvd":  # A search may find its word without the file.
                    time.sleep(0.1)  # The longest that lengths go unchecked.
                for _ in range(3):
                    error = raised(index.search, **request)
                    assert type(error) is lucet.CorruptIndexError and path.name in str(error), error
            path.write_bytes(whole)
    """
    run(script, FOLDER=tmp_path / "index", cwd=tmp_path)


def test_a_newer_format_is_refused_by_readers_and_writers(index, folder, monkeypatch):
    with monkeypatch.context() as newer, lucet.open(folder) as upgraded:
        newer.setattr(catalog, "FORMAT", catalog.FORMAT + 1)
        upgraded.put_alias("a", where={"tenant": "a"})
    for use in (lambda: lucet.open(folder), index.search, lambda: index.add([{}])):
        with pytest.raises(lucet.StorageError, match=r"format 2 .* upgrade Lucet"):
            use()
