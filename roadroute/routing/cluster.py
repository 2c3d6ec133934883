"""Run a job's chunks on a Dask cluster, which shares no disk with this machine."""

import hashlib
import uuid
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from distributed import WorkerPlugin, get_worker

from roadroute.network.building import all_frozen
from roadroute.network.network import Network
from roadroute.network.storage import product_hash
from roadroute.routing.engine import Engine
from roadroute.search.prices import Prices

NETWORKS_KEPT = 4

_PREFIX = "roadroute-"


class Cluster:
    """The network goes to each worker once, and an engine's prices once for each job.

    The network is a plugin, which the scheduler also hands to any worker that joins later. Dask
    would drop plain data from a worker that is idle for a moment, and send it again.
    """

    def __init__(self, client: Any, engine: Engine) -> None:
        network, self._client = engine.network, client
        content = (
            network.fingerprint + product_hash()
        ).encode() + network.core.roads.access.tobytes()
        self._name = _PREFIX + hashlib.sha256(content).hexdigest()
        names = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
        if self._name not in names:
            for old in [name for name in names if name.startswith(_PREFIX)][: 1 - NETWORKS_KEPT]:
                client.unregister_worker_plugin(old)
            client.register_plugin(_Holder(network), self._name)
        # A task rather than scattered data, so that the scheduler can restore it if workers die.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._job = client.submit(_Job(uuid.uuid4().hex, engine.given_prices), pure=False)

    def submit(self, work: Callable[..., Any], chunk: tuple[Any, ...]) -> Any:
        return self._client.submit(_work, work, self._name, self._job, *chunk, pure=False)


@dataclass(eq=False)
class _Job:
    name: str
    prices: Prices

    def __call__(self) -> "_Job":
        return self


class _Holder(WorkerPlugin):  # type: ignore[misc]
    """A worker's network, and its last job's engine, so that it customizes once."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._last: tuple[str, Engine] | None = None

    def engine_for(self, job: _Job) -> Engine:
        last = self._last
        if last is None or last[0] != job.name:
            last = self._last = job.name, Engine(self._network, all_frozen(job.prices))
        return last[1]


def _work(work: Callable[..., Any], name: str, job: _Job, *chunk: Any) -> Any:
    return work(get_worker().plugins[name].engine_for(job), *chunk)
