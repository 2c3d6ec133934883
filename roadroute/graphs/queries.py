"""One query on a graph, by any algorithm."""

import numpy as np

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.graphs.engine import Engine
from roadroute.search.best_first import Found, grow_tree, path_through
from roadroute.search.bounds import Bounds
from roadroute.search.breadth_first import flood
from roadroute.search.climbing import climb_path
from roadroute.search.cost import INFINITE
from roadroute.search.graph import FORWARD, seeds_of
from roadroute.search.labels import label_path
from roadroute.search.method import ON_A_HIERARCHY, WITH_A_QUEUE, Method
from roadroute.search.paths import path_to
from roadroute.search.potentials import bellman_ford

GUIDED = ("astar", "alt", "bidirectional_astar")
ALGORITHMS = ("auto", *WITH_A_QUEUE, *ON_A_HIERARCHY, "bfs", "zero_one_bfs", "bellman_ford")

_NO_PATH = np.empty(0, np.uint32)


def check_fit(engine: Engine, method: Method, heuristic: str | None) -> None:
    """Refuse an algorithm that these settings or weights rule out."""
    method.check(ALGORITHMS, engine.potential is not None)
    if heuristic is not None and method.algorithm not in GUIDED:
        raise RoadrouteError(f"A heuristic needs one of the algorithms {', '.join(GUIDED)}.")
    if method.algorithm == "bfs" and not engine.is_uniform:
        raise RoadrouteError(
            "bfs needs equal weights that are not negative: use dijkstra, or build the graph "
            "with weight=None to count edges."
        )
    if method.algorithm == "zero_one_bfs" and engine.step is None:
        raise RoadrouteError(
            "zero_one_bfs needs every weight to be 0 or one positive number: use dijkstra."
        )


def find_path(
    engine: Engine, source: int, target: int, method: Method, heuristic: str | None
) -> Found:
    """Out of budget, the path is the best one so far, or a partial one."""
    if method.algorithm in WITH_A_QUEUE:
        return _search(engine, source, target, method, heuristic)
    if method.algorithm in ON_A_HIERARCHY:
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


def _search(
    engine: Engine, source: int, target: int, method: Method, heuristic: str | None
) -> Found:
    algorithm, bounds = method.algorithm, Bounds()
    if algorithm in GUIDED:
        with_landmarks = algorithm == "alt" or (algorithm != "astar" and heuristic is None)
        bounds = engine.bounds(heuristic, with_landmarks)
    ends = seeds_of([source]), seeds_of([target])
    found = method.search(engine.graph, engine.weight_by_slot, engine.space, bounds, ends)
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
