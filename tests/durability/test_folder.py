"""The index's folder, the user's files in it, and backups."""

import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import lucet
from tests.durability.support import flip, ids, index_files, raised

USERS_FILES = [
    *("_notes.txt", "_0.txt", "_notes.doc", "_draft.fdx", "_draft_1.tmp", "_0.cfs.bak"),
    *("segments", "segments.txt", "segments.gen", "segments_old", "segments_1.bak"),
    *("segments_of_customers.csv", "pending_segments.txt"),
]


def test_a_users_files_are_neither_deleted_nor_in_the_way(index, folder):
    for name in USERS_FILES:
        (folder / name).write_text(f"the words of {name}")
    shutil.copy(max(folder.glob("segments_?")), folder / "segments_copy")
    (folder / "segments_dir").mkdir()
    (folder / "_1.d").mkdir()
    index.close()
    with lucet.open(folder) as reopened:
        reopened.add([{"id": "second"}])
        with pytest.raises(ZeroDivisionError), reopened.transaction():
            reopened.delete("first")
            _ = 1 / 0
        reopened.optimize()
        assert reopened.check()["segments"] == 1
        assert ids(reopened) == ["first", "second"]
    assert [(folder / name).read_text() for name in USERS_FILES] == [
        f"the words of {name}" for name in USERS_FILES
    ]
    assert {"segments_copy", "segments_dir", "_1.d"} <= set(os.listdir(folder))


def test_a_killed_writers_files_are_deleted(index, folder):
    index.close()
    debris = [folder / "_5.fdt", folder / "_5_Lucene104_0.doc", folder / "_5_x_lucet_0.tmp"]
    for path in debris:
        path.write_bytes(b"" if path.suffix == ".fdt" else (folder / "_0.si").read_bytes()[:20])
    with lucet.open(folder) as reopened:
        reopened.add([{}])
    assert not any(path.exists() for path in debris)


@pytest.mark.parametrize("name", ["notes.txt", "_0.cfs", "segments_old", ".hidden"])
def test_create_refuses_a_folder_with_other_files(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(lucet.StorageError):
        lucet.create(tmp_path)
    assert os.listdir(tmp_path) == [name]


def test_create_takes_over_from_one_that_was_killed(tmp_path):
    for name in ("write.lock", "turn.lock", "pending_segments_1", "pending_segments_2"):
        (tmp_path / name).touch()
    with lucet.create(tmp_path) as index:
        assert index.add([{}]) == 1


def test_of_simultaneous_creates_one_wins(folder):
    barrier = threading.Barrier(4)

    def create(name):
        barrier.wait()
        with lucet.create(folder, exist_ok=True) as index:
            index.add([{"id": name}])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create, "abcd"))
    with lucet.open(folder) as index:
        assert ids(index) == list("abcd")


def test_a_deleted_folder_is_reported_and_not_made_again(index, folder):
    shutil.rmtree(folder)
    for use in (index.refresh, index.check, lambda: index.add([{}])):
        with pytest.raises(lucet.StorageError, match="deleted or moved"):
            use()
    index.close()
    assert not folder.exists()


def test_an_idle_writer_puts_no_file_back_into_a_folder_that_is_being_deleted(tmp_path):
    with lucet.create(tmp_path) as index:
        index.add([{"id": "a"}])
        for file in tmp_path.iterdir():
            file.unlink()
        time.sleep(0.5)  # The writer watches for rivals until it has been idle for 0.2 s.
        assert list(tmp_path.iterdir()) == []


def test_a_replaced_folder_is_reported_and_left_alone(folder):
    with lucet.create(folder) as index:
        with pytest.raises(lucet.StorageError, match="replaced"), index.transaction():
            index.add([{"id": "old"}])
            other = folder.with_name("other")
            with lucet.create(other) as replacement:
                replacement.add([{"id": "new"}])
            shutil.rmtree(folder)
            other.rename(folder)
        for use in (index.refresh, lambda: index.add([{}])):
            with pytest.raises(lucet.StorageError, match="replaced"):
                use()
    with lucet.open(folder) as index:
        assert index.check()["segments"] == 1
        assert ids(index) == ["new"]


def test_files_swapped_inside_the_folder_are_followed(index, folder, tmp_path):
    with lucet.create(tmp_path / "other") as other:
        other.add([{"id": "new"}])
    assert ids(index) == ["first"]
    for path in folder.iterdir():
        path.unlink()
    shutil.copytree(tmp_path / "other", folder, dirs_exist_ok=True)
    index.refresh()
    index.add([{"id": "next"}])
    assert ids(index) == ["new", "next"]


def test_a_lost_commit_file_does_not_make_a_write_delete_the_rest(index, folder):
    index.close()
    with lucet.open(folder) as reopened:
        max(folder.glob("segments_*")).unlink()
        left = index_files(folder)
        with pytest.raises(lucet.CorruptIndexError, match="segments_N"):
            reopened.add([{}])
    assert index_files(folder) == left


def test_backups_taken_during_writes_each_hold_whole_transactions(index, folder, tmp_path):
    done = threading.Event()

    def write():
        with lucet.open(folder) as writer:
            for n in range(1, 10**6):
                writer.add({"id": i, "n": n} for i in range(n % 7, 40, 7))
                writer.add([{"id": "a", "n": -n}, {"id": "b", "n": -n}])
                if done.is_set():
                    return

    with ThreadPoolExecutor(1) as pool:
        index.add([{"id": "a", "n": 0}, {"id": "b", "n": 0}])
        writing = pool.submit(write)
        try:
            for i in range(15):
                index.check()
                index.backup(tmp_path / f"copy{i}")
                with lucet.open(tmp_path / f"copy{i}") as copy:
                    copy.check()
                    assert copy.get("a")["n"] == copy.get("b")["n"]
        finally:
            done.set()
        writing.result()


def test_an_index_in_memory_backs_up_without_its_open_transaction(make, tmp_path):
    index = make({"tenant": "keyword"}, [{"id": 1, "tenant": "a"}, {"id": 2, "tenant": "b"}])
    index.put_alias("a", where={"tenant": "a"})
    with index.transaction():
        index.delete(1)
        index.backup(tmp_path / "new" / "copy")
    with lucet.open(tmp_path / "new" / "copy") as copy:
        copy.add([{"id": 3, "tenant": "a"}])
        assert ids(copy.view("a")) == ["1", "3"]
    assert os.listdir(tmp_path / "new") == ["copy"]


def test_backup_keeps_an_empty_folders_permissions(index, tmp_path):
    (target := tmp_path / "private").mkdir(mode=0o700)
    index.backup(target)
    assert target.stat().st_mode & 0o777 == 0o700
    with lucet.open(target) as copy:
        assert copy.check() == index.check()


def test_backup_refuses_what_is_not_an_empty_folder(index, folder, tmp_path):
    (tmp_path / "file").write_text("mine")
    targets = [tmp_path, folder, tmp_path / "file", tmp_path / "file" / "in", "", None, "a\0b"]
    assert {type(raised(index.backup, target)) for target in targets} == {lucet.StorageError}
    assert sorted(os.listdir(tmp_path)) == ["file", "index"]


@pytest.mark.parametrize("exists", [False, True])
def test_a_backup_that_meets_damage_leaves_nothing(index, folder, tmp_path, exists):
    (backups := tmp_path / "backups").mkdir()
    flip(folder / "_0.cfs", 300)
    with pytest.raises(lucet.CorruptIndexError, match=r"_0\.cfs"):
        index.backup(backups if exists else backups / "copy")
    assert os.listdir(backups) == []
