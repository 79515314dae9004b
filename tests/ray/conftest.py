"""One private Ray instance, and a few indexes that tests share, as each actor starts a JVM."""

import pytest
import ray

import lucet.ray
from tests.ray.support import TENANTS_SCHEMA, emptied


@pytest.fixture(scope="session", autouse=True)
def instance():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RAY_ADDRESS", raising=False)
        # These JVMs end before the optimizing compiler could repay its time.
        patch.setenv("LUCET_JVM_OPTIONS", "-XX:TieredStopAtLevel=1")
        # A busy machine must not look like a dead node.
        patient = {"health_check_timeout_ms": 60_000, "worker_register_timeout_seconds": 600}
        lucet.ray.start(num_cpus=2, object_store_memory=2**28, _system_config=patient)
    yield
    ray.shutdown()


@pytest.fixture(scope="session")
def shared_by_id(instance, tmp_path_factory):
    with lucet.ray.create(tmp_path_factory.mktemp("by_id"), shards=2) as index:
        yield index


@pytest.fixture(scope="session")
def shared_routed(instance, tmp_path_factory):
    folder = tmp_path_factory.mktemp("routed")
    with lucet.ray.create(folder, TENANTS_SCHEMA, shards=3, route_by="tenant") as index:
        yield index


@pytest.fixture
def by_id(shared_by_id):
    """Two shards and no declared schema. It keeps the fields that earlier tests inferred."""
    return emptied(shared_by_id)


@pytest.fixture
def routed(shared_routed):
    """Three shards, routed by tenant."""
    return emptied(shared_routed)
