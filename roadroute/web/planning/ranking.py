"""A ranking of roads that runs in the background, so that a click does not start it again."""

import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any
from weakref import ref

import roadroute as rr


class Ranking:
    """The critical roads of a network under a scenario. The work stops if this is let go of."""

    def __init__(self, network: "rr.Network", demand: "rr.Demand", scenario: "rr.Scenario") -> None:
        self.network, self.demand, self.scenario = network, demand, scenario
        self.share_done = 0.0
        wanted = ref(self)

        def note(done: int, total: int) -> None:
            if (ranking := wanted()) is None or not threading.main_thread().is_alive():
                raise CancelledError
            ranking.share_done = done / total

        pool = ThreadPoolExecutor(1)
        self.roads: Future[Any] = pool.submit(
            rr.critical_roads, network, demand, scenario=scenario, progress=note
        )
        pool.shutdown(wait=False)
