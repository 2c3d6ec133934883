"""D* Lite (Koenig and Likhachev, 2002): a search from the goal that is repaired, not repeated.

Each vertex has a settled cost to the goal, and the best offer that its successors make. Those
where the two differ wait in a queue, and only those that could matter to the robot are put right.
Costs are Python's integers, so equal sums compare equal and no new weight can overflow.
"""

import heapq
import math
import time
from collections.abc import Hashable
from fractions import Fraction
from numbers import Real

import numpy as np

from roadroute.errors import RoadrouteError
from roadroute.graphs.engine import Engine
from roadroute.graphs.results import GraphPath
from roadroute.search.bounds import distance_between
from roadroute.search.graph import BACKWARD, FORWARD
from roadroute.search.method import Stats

Key = tuple[float, float]

# Bounds are floats. These margins keep them consistent, and old keys too low, despite rounding.
_SHORT_OF_ONE = 1 - 1e-9
_ROUNDING = 1 << 12


class Planner:
    """One robot's plan, made by `Graph.planner`. Use it from one thread at a time."""

    def __init__(
        self, engine: Engine, start: Hashable, goal: Hashable, heuristic: str | None
    ) -> None:
        if (engine.signed <= 0).any():
            raise RoadrouteError("A planner needs every weight above zero: use shortest_path.")
        self._engine, self._bounds = engine, engine.bounds(heuristic)
        self._start, self._goal = engine.nodes.vertex(start), engine.nodes.vertex(goal)
        pace = _SHORT_OF_ONE if len(self._bounds.landmarks) else self._bounds.pace
        self._pace = math.ldexp(pace, self._bounds.shift)
        self._travelled = 0
        self._arcs: dict[tuple[int, int], dict[int, float]] = {}
        self._cost: dict[int, float] = {}
        self._offer: dict[int, float] = {self._goal: 0}
        self._keys: dict[int, Key] = {}
        self._queue: list[tuple[Key, int]] = []
        self._enqueue(self._goal)

    def path(self) -> GraphPath:
        """The shortest path from where the robot is, under the weights as they now are."""
        started = time.perf_counter()
        settled, max_queue = self._repair()
        status, vertices, cost = "no_route", [], None
        if self._start in self._cost:
            vertices = [self._start]
            while vertices[-1] != self._goal:
                vertices.append(self._best_successor(vertices[-1])[1])
            status, cost = "ok", float(self._cost[self._start] * Fraction(self._engine.precision))
        stats = Stats("d_star_lite", settled, max_queue, time.perf_counter() - started)
        return GraphPath(status, self._engine.nodes.named(np.array(vertices)), cost, stats)

    def move_to(self, node: Hashable) -> None:
        """Say where the robot is now: any node, on the path or off it."""
        vertex = self._engine.nodes.vertex(node)
        # Bounds fall by at most this much. Adding it to new keys spares sorting the queue again.
        self._travelled += self._bound_to(vertex) + _ROUNDING
        self._start = vertex

    def update(self, u: Hashable, v: Hashable, weight: float) -> None:
        """Set the weight from u to v, and back if the graph is undirected.

        Infinity blocks the edge, and an edge that did not exist is added.
        """
        tail, head = self._engine.nodes.vertex(u), self._engine.nodes.vertex(v)
        if not (isinstance(weight, Real) and weight > 0):
            raise RoadrouteError(
                f"The weight is {weight!r}: give a number above zero, or infinity to block an edge."
            )
        units = math.inf
        if weight < math.inf:
            units = math.ceil(Fraction(float(weight)) / Fraction(self._engine.precision))
        self._set_arc(tail, head, units)
        if not self._engine.is_directed:
            self._set_arc(head, tail, units)

    def _set_arc(self, tail: int, head: int, weight: float) -> None:
        self._neighbours(FORWARD, tail)[head] = self._neighbours(BACKWARD, head)[tail] = weight
        length = self._distance(tail, head)
        if weight * _SHORT_OF_ONE < self._pace * length:
            # The edge beats the heuristic, which is scaled down so that it stays a lower bound.
            self._pace = weight * _SHORT_OF_ONE / length
            self._queue.clear()
            for vertex in list(self._keys):
                self._enqueue(vertex)
        self._reconsider(tail)

    def _repair(self) -> tuple[int, int]:
        """Settle vertices until the robot's own is right. Returns the figures for `Stats`."""
        settled = max_queue = 0
        while self._queue and (
            self._start in self._keys or self._queue[0][0] < self._key(self._start)
        ):
            max_queue = max(max_queue, len(self._keys))
            key, vertex = heapq.heappop(self._queue)
            if self._keys.get(vertex) != key:
                continue
            if key >= self._key(vertex):
                self._settle(vertex)
                settled += 1
            self._enqueue(vertex)
        return settled, max_queue

    def _settle(self, vertex: int) -> None:
        """Take a better offer. After a worse one, withdraw what the vertex offered to others."""
        old, offer = self._cost.pop(vertex, math.inf), self._offer[vertex]
        if offer < old:
            self._cost[vertex] = offer
        for tail, weight in self._neighbours(BACKWARD, vertex).items():
            held = self._offer.get(tail, math.inf)
            if offer < old and offer + weight < held:
                self._offer[tail] = offer + weight
                self._enqueue(tail)
            elif offer > old and held == old + weight:
                self._reconsider(tail)

    def _reconsider(self, vertex: int) -> None:
        if vertex != self._goal:
            self._offer[vertex] = self._best_successor(vertex)[0]
            self._enqueue(vertex)

    def _enqueue(self, vertex: int) -> None:
        """A vertex waits while its cost and offer differ. Its older entries are left to lapse."""
        if self._cost.get(vertex, math.inf) == self._offer[vertex]:
            self._keys.pop(vertex, None)
        else:
            self._keys[vertex] = key = self._key(vertex)
            heapq.heappush(self._queue, (key, vertex))

    def _key(self, vertex: int) -> Key:
        least = min(self._cost.get(vertex, math.inf), self._offer.get(vertex, math.inf))
        return least + self._bound_to(vertex) + self._travelled, least

    def _best_successor(self, vertex: int) -> tuple[float, int]:
        arcs = self._neighbours(FORWARD, vertex).items()
        offers = ((weight + self._cost.get(head, math.inf), head) for head, weight in arcs)
        return min(offers, default=(math.inf, vertex))

    def _bound_to(self, vertex: int) -> int:
        return math.ceil(self._pace * self._distance(self._start, vertex))

    def _distance(self, u: int, v: int) -> float:
        """The heuristic, before it is scaled by the pace."""
        bounds = self._bounds
        if len(bounds.landmarks):
            return float((bounds.landmarks[u] - bounds.landmarks[v]).max(initial=0))
        return distance_between(bounds.xy, bounds.norm, u, v)

    def _neighbours(self, side: int, vertex: int) -> dict[int, float]:
        """The weights out of a vertex, or into it, copied from the graph when first needed."""
        if (side, vertex) not in self._arcs:
            graph, weight = self._engine.graph, self._engine.weight_by_slot
            slots = side, slice(*graph.first[side, vertex : vertex + 2].tolist())
            pairs = zip(graph.other[slots].tolist(), weight[slots].tolist(), strict=True)
            self._arcs[side, vertex] = dict(pairs)
        return self._arcs[side, vertex]
