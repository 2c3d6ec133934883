"""One query on a graph, by any algorithm."""

import math
from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.graphs.engine import Engine
from roadroute.search.best_first import Found, Plan, grow_tree, path_through, shortest_path
from roadroute.search.bounds import Bounds
from roadroute.search.breadth_first import flood
from roadroute.search.climbing import climb_path
from roadroute.search.cost import INFINITE
from roadroute.search.graph import FORWARD, seeds_of
from roadroute.search.labels import label_path
from roadroute.search.paths import path_to
from roadroute.search.potentials import bellman_ford

GUIDED = ("astar", "alt", "bidirectional_astar")
WITH_A_HEAP = ("dijkstra", "bidirectional_dijkstra", *GUIDED)
ALGORITHMS = ("auto", *WITH_A_HEAP, "ch", "hub_labels", "bfs", "zero_one_bfs", "bellman_ford")

_NO_PATH = np.empty(0, np.uint32)


class Method(NamedTuple):
    """An algorithm, and what only searches with a heap can do."""

    algorithm: str
    heuristic: str | None
    epsilon: float
    max_seconds: float
    max_settled: float

    def resolved(self, engine: Engine) -> "Method":
        """With `auto` replaced, and the settings checked."""
        algorithm, heuristic, epsilon, max_seconds, max_settled = self
        if algorithm not in ALGORITHMS:
            raise RoadrouteError(
                f"There is no algorithm {algorithm!r}: use {', '.join(ALGORITHMS)}."
            )
        if not (1 <= epsilon < math.inf and max_seconds > 0 and max_settled >= 1):
            raise RoadrouteError("epsilon must be at least 1, and a budget must be above zero.")
        if algorithm == "auto":
            algorithm = "bidirectional_dijkstra" if heuristic is None and epsilon == 1 else "astar"
        if heuristic is not None and algorithm not in GUIDED:
            raise RoadrouteError(f"A heuristic needs one of the algorithms {', '.join(GUIDED)}.")
        if epsilon > 1 and (algorithm not in ("astar", "alt") or engine.potential is not None):
            raise RoadrouteError(
                "epsilon needs the algorithm astar or alt, and no negative weights."
            )
        if algorithm not in WITH_A_HEAP and min(max_seconds, max_settled) < math.inf:
            raise RoadrouteError(f"A budget needs one of the algorithms {', '.join(WITH_A_HEAP)}.")
        if algorithm == "bfs" and not engine.is_uniform:
            raise RoadrouteError(
                "bfs needs equal weights that are not negative: use dijkstra, or build the graph "
                "with weight=None to count edges."
            )
        if algorithm == "zero_one_bfs" and engine.step is None:
            raise RoadrouteError(
                "zero_one_bfs needs every weight to be 0 or one positive number: use dijkstra."
            )
        return Method(algorithm, *self[1:])


def find_path(engine: Engine, source: int, target: int, method: Method) -> Found:
    """Out of budget, the path is the best one so far, or a partial one."""
    if method.algorithm in WITH_A_HEAP:
        return _search(engine, source, target, method)
    if method.algorithm in ("ch", "hub_labels"):
        parts = engine.hierarchy, engine.metric, engine.climb, engine.graph.head
        ends = seeds_of([source]), seeds_of([target])
        labelled = label_path(*parts, *ends) if method.algorithm == "hub_labels" else None
        return Found(*(labelled or climb_path(*parts, *ends, INFINITE)), 0)
    if method.algorithm == "bellman_ford":
        cost = np.full(engine.graph.vertex_count, INFINITE)
        cost[source] = 0
        parent = bellman_ford(engine.graph, engine.signed, cost)
        path = path_to(parent, target) if cost[target] < INFINITE else _NO_PATH
        return Found(int(cost[target]), path, int((cost < INFINITE).sum()), 0)
    level, parent, settled, max_queue = flood(engine.graph, engine.weight, source, target)
    if not level[target]:
        return Found(INFINITE, _NO_PATH, settled, max_queue)
    return Found(int(level[target]) - 1, path_to(parent, target), settled, max_queue)


def fill_distances(engine: Engine, source: int, row: Array) -> None:
    """Write the distance to each vertex, in the user's units. Infinity means no path."""
    if engine.step is not None:
        level = flood(engine.graph, engine.weight, source).level
        np.multiply(level - 1.0, engine.step, out=row)
        row[level == 0] = np.inf
        return
    cost = grow_tree(engine.graph, engine.weight_by_slot, engine.space, seeds_of([source]))
    potential = engine.potential
    signed = cost if potential is None else cost + potential - potential[source]
    np.multiply(signed, engine.precision, out=row)
    row[cost >= INFINITE] = np.inf


def _search(engine: Engine, source: int, target: int, method: Method) -> Found:
    algorithm, heuristic, epsilon, max_seconds, max_settled = method
    bounds = Bounds()
    if algorithm in GUIDED:
        with_landmarks = algorithm == "alt" or (algorithm != "astar" and heuristic is None)
        bounds = engine.bounds(heuristic, with_landmarks)
    plan = Plan(FORWARD, algorithm.startswith("bidirectional"), float(epsilon))
    graph = engine.graph, engine.weight_by_slot, engine.space
    ends = seeds_of([source]), seeds_of([target])
    found = shortest_path(*graph, *ends, bounds, plan, INFINITE, max_settled, max_seconds)
    if found.is_complete or len(found.path):
        return found
    return found._replace(path=_partial_path(engine, target))


def _partial_path(engine: Engine, target: int) -> Array:
    """The path to the settled vertex nearest the target or, without positions, to the last."""
    vertices, sides = engine.space.settled()
    vertices = vertices[sides == FORWARD]
    nearest = -1
    if engine.xy is not None:
        nearest = int(np.hypot(*(engine.xy[vertices] - engine.xy[target]).T).argmin())
    return path_through(engine.space, int(vertices[nearest]))
