"""Joins Ray, or starts a private instance that stays on this machine."""

import contextlib
import os
import secrets
import site
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ray
from ray._private import ray_constants

_HOME = "USERPROFILE" if os.name == "nt" else "HOME"
_starting = threading.Lock()


def start(**options: Any) -> None:
    """Does nothing if this process has Ray already, and joins `RAY_ADDRESS` if that is set.

    Otherwise it starts a local instance that listens on loopback alone, asks no other host
    anything, and has no dashboard or usage reporting. `options` go to `ray.init`.
    """
    with _starting:
        if ray.is_initialized():
            return
        # Ray's crash handler would take the signals that a JVM in this process needs.
        ray_constants.RAY_DISABLE_FAILURE_SIGNAL_HANDLER = True
        if os.environ.get("RAY_ADDRESS"):
            ray.init(**options)
            return
        runtime_env = dict(options.pop("runtime_env", None) or {})
        runtime_env["env_vars"] = {_HOME: str(Path.home()), **runtime_env.get("env_vars", {})}
        # Ray asks a metadata server about any TPU that it finds.
        resources = {"TPU": 0, **(options.pop("resources", None) or {})}
        # It stays set, as Ray's libraries read it in this process whenever they run.
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        with _private_settings():
            ray.init(
                "local",
                include_dashboard=False,
                resources=resources,
                runtime_env=runtime_env,
                **options,
            )


@contextlib.contextmanager
def _private_settings() -> Iterator[None]:
    """What Ray's processes inherit as they start."""
    settings = {
        # Whatever its name says, it holds on Linux too. With clusters on, Ray finds its address
        # by way of a public DNS server, and listens on every interface.
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",
        _HOME: str(Path(__file__).with_name("home")),  # See the file in it.
        "PYTHONUSERBASE": site.getuserbase(),
    }
    if os.environ.keys().isdisjoint({"RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"}):
        settings["RAY_AUTH_TOKEN"] = secrets.token_hex(32)  # Or Ray would write one to its home.
    replaced = {name: os.environ[name] for name in settings if name in os.environ}
    clusters = ray_constants.ENABLE_RAY_CLUSTER
    os.environ.update(settings)
    ray_constants.ENABLE_RAY_CLUSTER = False  # Importing Ray has read the variable already.
    try:
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = clusters
        for name in settings:
            del os.environ[name]
        os.environ.update(replaced)
