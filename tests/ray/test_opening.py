import contextlib
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import huggingface_hub
import psutil
import pytest
from ray._common.usage import usage_lib

import lucet
import lucet.ray
from lucet.ray import cluster
from lucet.ray.routing import shard_of
from tests.ray.support import eventually, folder_of, ids, inside


def test_the_routing_hash_never_changes():
    keys = ["a", "acme", "7", "日本語", "x" * 500]
    assert [shard_of(key, 1000) for key in keys] == [343, 185, 890, 464, 544]


def test_a_backup_opens_and_a_second_opening_shares_the_folder(by_id, tmp_path):
    by_id.add({"id": n, "words": "saved"} for n in range(10))
    by_id.put_alias("saved", where={"words": "saved"})
    copy = tmp_path / "copy"
    by_id.backup(copy)
    with pytest.raises(lucet.StorageError, match="holds other files"):
        by_id.backup(copy)
    by_id.delete(0)
    with lucet.ray.open(copy, heap="200m") as restored:
        assert (len(restored.view("saved")), restored.shards, restored.route_by) == (10, 2, None)
        assert inside(restored, 0, lambda _: lucet.info()["heap"]) <= 200 * 2**20
        with lucet.ray.create(copy, {"more": "ip"}, shards=2, exist_ok=True) as second:
            second.add({"id": 10, "more": "10.0.0.1"})
            restored.add({"id": 11})
            second.refresh()
            assert len(second) == len(restored.search(size=20)) == 12
            assert restored.schema["more"] == {"type": "ip"}
    with pytest.raises(lucet.ClosedError):
        len(restored)
    restored.close()


def test_a_folder_that_is_not_the_shard_is_refused(by_id, tmp_path):
    by_id.backup(tmp_path)
    shutil.rmtree(tmp_path / "shards" / "0")
    lucet.create(tmp_path / "shards" / "0").close()
    with pytest.raises(lucet.CorruptIndexError, match="is not a shard of this index"):
        lucet.ray.open(tmp_path)


def test_one_shard_routed_by_a_number_and_a_pickle_from_another_instance(tmp_path, monkeypatch):
    with lucet.ray.create(tmp_path, {"org": "long"}, shards=1, route_by="org") as index:
        index.add([{"id": "a", "org": 7}, {"id": "b", "org": "7"}, {"id": "c", "org": 8}])
        with pytest.raises(lucet.DocumentError, match="in use under another"):
            index.add({"id": "a", "org": 8})
        assert len(index.view(where={"org": 7.5})) == 0
        with monkeypatch.context() as patch:
            patch.setattr(cluster, "_ray_instance", lambda: "another")
            pickled = pickle.dumps(index.view(where={"org": 7.0}))
    view = pickle.loads(pickled)
    assert ids(view) == ["a", "b"]
    pid = inside(view, 0, lambda _: __import__("os").getpid())
    del view  # An index that is dropped takes its actors along.
    eventually(lambda: not psutil.pid_exists(pid))


def test_a_create_that_fails_leaves_nothing(tmp_path):
    with pytest.raises(lucet.SchemaError, match='route_by: "price" must be a keyword'):
        lucet.ray.create(tmp_path / "new", {"price": "double"}, shards=1, route_by="price")
    for bad in ({"shards": 0}, {"shards": 1025}, {"shards": 1, "actor_options": {"cpus": 1}}):
        with pytest.raises(lucet.SchemaError, match=list(bad)[-1]):
            lucet.ray.create(tmp_path / "new", **bad)
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_overwritten_or_mistaken(by_id, tmp_path):
    folder = by_id._cluster.folder
    with pytest.raises(lucet.StorageError, match="already exists"):
        lucet.ray.create(folder, shards=2)
    with pytest.raises(lucet.SchemaError, match="shards: the existing index has 2, not 3"):
        lucet.ray.create(folder, shards=3, exist_ok=True)
    for local in (lucet.open, lucet.create):
        with pytest.raises(lucet.LucetError, match=r"open it with lucet\.ray\.open"):
            local(folder)
    with pytest.raises(lucet.IndexNotFoundError, match=r"lucet\.open opens the one there"):
        lucet.ray.open(folder_of(by_id, 0))
    with pytest.raises(lucet.IndexNotFoundError, match=r"lucet\.ray\.create makes one"):
        lucet.ray.open(tmp_path)
    (tmp_path / "shards").mkdir()
    with pytest.raises(lucet.StorageError, match="holds other files"):
        lucet.ray.create(tmp_path, shards=2)
    for text, message in (("{", "is damaged"), ('{"format": 2}', "upgrade Lucet")):
        (tmp_path / "shards" / "manifest.json").write_text(text)
        with pytest.raises(lucet.LucetError, match=message):
            lucet.ray.open(tmp_path)


def test_the_shards_of_a_node_share_half_its_memory(routed):
    heaps = [inside(routed, shard, lambda _: lucet.info()["heap"]) for shard in range(3)]
    assert sum(heaps) <= 0.51 * psutil.virtual_memory().total


def test_without_ray_the_import_says_what_to_install():
    code = "import sys; sys.modules['ray'] = None; import lucet.ray"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'lucet[ray]'" in done.stderr


def own_processes():
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def test_the_private_instance_listens_on_loopback_alone(routed):
    huggingface_hub.close_session()  # Earlier tests' downloads leave connections in its pool.
    addresses = set()
    for process in own_processes():
        with contextlib.suppress(psutil.NoSuchProcess):
            addresses |= {each.laddr.ip for each in process.net_connections()}
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def test_the_private_instance_reports_nothing_and_asks_no_metadata_server(routed, monkeypatch):
    asked = []
    monkeypatch.setattr(usage_lib, "get_cloud_from_metadata_requests", lambda: asked.append(1))
    [reporter] = [
        each for each in psutil.Process().children() if "dashboard.py" in str(each.cmdline())
    ]
    settings = reporter.environ()
    usage_lib.get_cluster_config_to_report(f"{settings['HOME']}/ray_bootstrap_config.yaml")
    assert not asked
    assert settings["RAY_USAGE_STATS_ENABLED"] == "0"
    assert not usage_lib.usage_stats_enabled()
    assert inside(routed, 0, lambda _: Path.home()) == Path.home()
