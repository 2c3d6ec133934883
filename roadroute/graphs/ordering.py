"""The order in which a graph's own vertices are contracted into a hierarchy."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from roadroute.arrays import Array, owners
from roadroute.search.best_first import Space, grow_tree
from roadroute.search.dissection import dissect
from roadroute.search.graph import FORWARD, Adjacency, seeds_of


def components(graph: Adjacency) -> Array:
    """The strongly connected part that each vertex is in."""
    arcs = np.ones(len(graph.head)), graph.head.astype(int), graph.first[FORWARD].astype(int)
    matrix = csr_array(arcs, shape=(graph.vertex_count,) * 2)
    return np.asarray(connected_components(matrix, connection="strong")[1])


def importance_of(graph: Adjacency, xy: Array | None) -> Array:
    """Dissect the graph by edge cuts. The side of a cut with fewer vertices is its separator."""
    count, tail, head = graph.vertex_count, owners(graph.first[FORWARD]), graph.head
    keys = np.minimum(tail, head).astype(np.int64) * count + np.maximum(tail, head)
    ends = np.column_stack(np.divmod(np.unique(keys[tail != head]), count)).ravel()
    if xy is None:
        xy = _stand_in_positions(count, ends)
    side = dissect(xy, ends, np.ones(len(ends) // 2))
    side_size = np.bincount(np.unique(side * count + ends) // count)
    pairs = (2 * side_size[side] + side % 2).reshape(-1, 2)
    chosen = 2 * np.arange(len(pairs)) + pairs.argmin(axis=1)
    importance = np.zeros(count, np.int64)
    np.maximum.at(importance, ends[chosen], side[chosen])
    return importance


def _stand_in_positions(count: int, ends: Array) -> Array:
    """Hops from four landmarks on the rim of each connected part. Two make an axis."""
    halves = np.argsort(ends, kind="stable")
    graph = Adjacency.of(count, ends[halves], ends[halves ^ 1])
    weight, space, part = graph.by_slot(np.ones(len(ends))), Space.of(graph), components(graph)
    last_of_part = np.cumsum(np.bincount(part)) - 1

    def hops_from_highest(score: Array) -> Array:
        seeds = seeds_of(np.lexsort((score, part))[last_of_part])
        return grow_tree(graph, weight, space, seeds).copy()

    west = hops_from_highest(hops_from_highest(np.zeros(count)))
    east = hops_from_highest(west)
    south = hops_from_highest(hops_from_highest(np.minimum(west, east)) + np.minimum(west, east))
    north = hops_from_highest(south + np.minimum(west, east))
    return np.column_stack((west - east, south - north)).astype(float)
