"""Lower bounds on the cost still to go, which turn Dijkstra's search into A*."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, frozen, owners
from roadroute.search.cost import INFINITE, SHIFT
from roadroute.search.graph import FORWARD, Adjacency
from roadroute.search.jit import i32, i64, inlined, kernel, step, u32

EUCLIDEAN, MANHATTAN, OCTILE = 0, 1, 2
LANDMARKS = 16
COLUMNS = 2 * LANDMARKS
FAR = (1 << 29) - 1

NO_POSITIONS = frozen(np.empty((0, 2)))
NO_LANDMARKS = frozen(np.empty((0, COLUMNS), np.int32))


class Bounds(NamedTuple):
    """What a search may estimate from, in units of `1 << shift`. The default is nothing.

    No arc costs less than `pace` times the distance between its ends' `xy`. `landmarks[v]` holds,
    for each landmark, the cost to it and the negated cost from it, both capped at `FAR`. Either
    way, cost(u, v) >= landmarks[u, k] - landmarks[v, k] by the triangle inequality.
    """

    xy: Array = NO_POSITIONS
    pace: float = 0.0
    norm: int = EUCLIDEAN
    landmarks: Array = NO_LANDMARKS
    shift: int = SHIFT


def straight_line(graph: Adjacency, weight: Array, xy: Array, norm: int = EUCLIDEAN) -> Bounds:
    """The pace comes from the weights in force, so the bound can never overestimate."""
    primary = weight[FORWARD] >> SHIFT
    is_open = weight[FORWARD] < INFINITE
    tail = owners(graph.first[FORWARD])
    pace = _least_pace(xy, norm, tail[is_open], graph.head[is_open], primary[is_open])
    return Bounds(xy, pace * (1 - 1e-9) if np.isfinite(pace) else 0.0, norm)


@kernel
def _least_pace(xy: Array, norm: int, tail: Array, head: Array, cost: Array) -> float:
    pace = np.inf
    for arc in range(len(tail)):
        length = _distance(xy, norm, tail[arc], u32(head[arc]))
        if length > 0:
            pace = min(pace, cost[arc] / length)
    return pace


@kernel
def distance_between(xy: Array, norm: int, u: int, v: int) -> float:
    return _distance(xy, norm, u, v)


@inlined
def _distance(xy: Array, norm: int, u: int, v: int) -> float:
    across: float = abs(xy[u, 0] - xy[v, 0])
    along: float = abs(xy[u, 1] - xy[v, 1])
    if norm == EUCLIDEAN:
        return float(np.sqrt(across * across + along * along))
    if norm == MANHATTAN:
        return across + along
    return max(across, along) + 0.41421356237309515 * min(across, along)


@step
def aim(bounds: Bounds, seeds: Array, floor: int, sign: int, goal: Array) -> None:
    """Sum up an end point for `estimate`: `sign` is 1 for a target and -1 for a source.

    `goal` gets a term for each landmark column, then a vertex to measure distances to and a
    term for those. Each term is the least over the seeds, whose costs count from `floor`.
    """
    goal[:] = FAR
    goal[COLUMNS] = centre = u32(seeds[0, 0])
    for row in range(len(seeds)):
        vertex, extra = u32(seeds[row, 0]), min((seeds[row, 1] - floor) >> bounds.shift, FAR)
        if len(bounds.landmarks):
            for k in range(COLUMNS):
                goal[k] = min(goal[k], extra - sign * bounds.landmarks[vertex, k])
        if bounds.pace:
            away = min(bounds.pace * _distance(bounds.xy, bounds.norm, vertex, centre), FAR)
            goal[COLUMNS + 1] = min(goal[COLUMNS + 1], extra - int(np.ceil(away)))


@inlined
def estimate(bounds: Bounds, goal: Array, sign: int, vertex: int) -> int:
    """A consistent lower bound between a vertex and the end point summed up in `goal`."""
    best = 0
    if len(bounds.landmarks):
        most = i32(0)
        for k in range(COLUMNS):
            most = max(most, i32(sign * bounds.landmarks[vertex, k] + goal[k]))
        best = i64(most)
    if bounds.pace:
        away = bounds.pace * _distance(bounds.xy, bounds.norm, vertex, u32(goal[COLUMNS]))
        # Rounded up, it is exact across an open grid, where A* can then follow one path of many.
        best = max(best, int(np.ceil(min(away, FAR))) + goal[COLUMNS + 1])
    return best
