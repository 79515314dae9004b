import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import lucet

pytest.register_assert_rewrite("tests.support.comparison")

settings.register_profile(
    "ci", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("explore", settings.get_profile("ci"), derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "ci"))


@pytest.fixture
def make():
    """Creates an index in memory with a segment for each batch, and closes it after the test."""
    opened = []

    def create(schema=None, *batches, **options):
        index = lucet.create(schema=schema, **options)
        opened.append(index)
        for batch in batches:
            index.add(batch)
        return index

    yield create
    for index in opened:
        index.close()


@pytest.fixture(scope="session")
def outside_data():
    """Finds a folder of the outside test data, or skips the test."""
    root = Path(os.environ.get("LUCET_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))

    def folder(name):
        if not (root / name).is_dir():
            pytest.skip(f"{root / name} is absent; set LUCET_TEST_DATA")
        return root / name

    return folder
