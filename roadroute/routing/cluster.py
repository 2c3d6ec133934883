"""Run a job's chunks on a Dask cluster, which shares no disk with this machine."""

import uuid
import warnings
from collections.abc import Callable
from typing import Any

from roadroute.network.building import all_frozen
from roadroute.network.network import Network
from roadroute.routing.engine import Engine
from roadroute.search.prices import Prices


class Cluster:
    """The network goes to the cluster once, and an engine's prices once for each job.

    Workers fetch them from one another, and keep them until Dask drops copies that lie idle.
    Both are tasks rather than scattered data, so the scheduler can restore them if workers die.
    """

    def __init__(self, client: Any, engine: Engine) -> None:
        network, self._client = engine.network, client
        sent: list[Any] = network.kept(("cluster", client.id), list)
        if not sent or sent[0].status in ("cancelled", "error"):  # as after `client.restart()`
            sent[:] = [self._send(network)]
        self._network = sent[0]
        self._prices = self._send((uuid.uuid4().hex, engine.given_prices))

    def submit(self, work: Callable[..., Any], chunk: tuple[Any, ...]) -> Any:
        return self._client.submit(_work, work, self._network, self._prices, *chunk, pure=False)

    def _send(self, value: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_Parcel(value), key=f"roadroute-{uuid.uuid4().hex}")


class _Parcel:
    """Hides a value from Dask, which would search its tuples and lists for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __call__(self) -> "_Parcel":
        return self


def _work(work: Callable[..., Any], network: _Parcel, prices: _Parcel, *chunk: Any) -> Any:
    return work(_engine(network.value, *prices.value), *chunk)


def _engine(network: Network, job: str, prices: Prices) -> Engine:
    """A worker keeps its last job's engine, so that it customizes once."""
    last: list[tuple[str, Engine]] = network.kept("last job", list)
    kept = next((engine for name, engine in last[:] if name == job), None)
    if kept is None:
        last[:] = [(job, kept := Engine(network, all_frozen(prices)))]
    return kept
