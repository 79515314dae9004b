"""One index over several shards, on Ray. Needs `pip install 'lucet[ray]'`."""

from lucet.errors import PartialWriteError, ShardUnavailableError

try:
    from lucet.ray.instance import start
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"lucet.ray needs Ray ({error}): pip install 'lucet[ray]'", name=error.name
    ) from None

from lucet.ray.index import Index
from lucet.ray.opening import create, open
from lucet.ray.view import Snapshot, View

__all__ = [
    "Index",
    "PartialWriteError",
    "ShardUnavailableError",
    "Snapshot",
    "View",
    "create",
    "open",
    "start",
]
