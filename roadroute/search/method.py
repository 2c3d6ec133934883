"""What a caller asks of a search, and what the search reports: on roads and on any graph."""

import logging
import math
from typing import NamedTuple

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.search.best_first import Found, Plan, Space, shortest_path
from roadroute.search.bounds import Bounds
from roadroute.search.cost import INFINITE
from roadroute.search.graph import FORWARD, Adjacency

WITH_A_QUEUE = ("dijkstra", "astar", "alt", "bidirectional_dijkstra", "bidirectional_astar")
ON_A_HIERARCHY = ("ch", "hub_labels")

_log = logging.getLogger("roadroute")


class Method(NamedTuple):
    """An algorithm, and what only searches with a queue can do."""

    algorithm: str
    epsilon: float = 1.0
    max_seconds: float = math.inf
    max_settled: float = math.inf

    def check(self, algorithms: tuple[str, ...], has_negative_costs: bool) -> None:
        algorithm, epsilon, max_seconds, max_settled = self
        if algorithm not in algorithms:
            raise RoadrouteError(
                f"There is no algorithm {algorithm!r}: use {', '.join(algorithms)}."
            )
        if not (1 <= epsilon < math.inf and max_seconds > 0 and max_settled >= 1):
            raise RoadrouteError("epsilon must be at least 1, and a budget must be above zero.")
        if epsilon > 1 and (algorithm not in ("astar", "alt") or has_negative_costs):
            raise RoadrouteError("epsilon needs the algorithm astar or alt, and no negative costs.")
        if algorithm not in WITH_A_QUEUE and min(max_seconds, max_settled) < math.inf:
            raise RoadrouteError(f"A budget needs one of the algorithms {', '.join(WITH_A_QUEUE)}.")

    def less(self, seconds: float, settled: int) -> "Method":
        """With what is left of the budget."""
        left = max(self.max_settled - settled, 1)
        return self._replace(max_seconds=self.max_seconds - seconds, max_settled=left)

    def search(
        self,
        graph: Adjacency,
        weight: Array,
        space: Space,
        bounds: Bounds,
        ends: tuple[Array, Array],
        to_beat: int = INFINITE,
    ) -> Found:
        """Run one of the algorithms `WITH_A_QUEUE`."""
        plan = Plan(FORWARD, self.algorithm.startswith("bidirectional"), float(self.epsilon))
        budget = self.max_settled, self.max_seconds
        return shortest_path(graph, weight, space, *ends, bounds, plan, to_beat, *budget)


class Stats(NamedTuple):
    """What a search did. `epsilon` is the factor by which its path may cost more than the best."""

    algorithm: str
    settled: int
    max_queue: int
    seconds: float
    epsilon: float = 1.0

    def log(self, status: str) -> None:
        """One line of figures, which says nothing of where anyone went."""
        line = "algorithm=%s status=%s settled=%d max_queue=%d seconds=%.6f"
        _log.debug(line, self.algorithm, status, self.settled, self.max_queue, self.seconds)
