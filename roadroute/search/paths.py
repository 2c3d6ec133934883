"""Read a path off a tree of parents, and weigh it."""

import numpy as np

from roadroute.arrays import Array
from roadroute.search.graph import FORWARD, NONE, Adjacency
from roadroute.search.jit import lean_kernel


def path_to(parent: Array, vertex: int) -> Array:
    """The vertices from the tree's root to `vertex`."""
    path = [vertex]
    while (vertex := parent.item(vertex)) != NONE:
        path.append(vertex)
    return np.array(path[::-1], np.uint32)


@lean_kernel
def weigh_path(graph: Adjacency, weight: Array, path: Array) -> float:
    """The sum of the weights along a path, in a graph that has no parallel arcs."""
    total = 0.0
    for position in range(len(path) - 1):
        arc = graph.first[FORWARD, path[position]]
        while graph.other[FORWARD, arc] != path[position + 1]:
            arc += 1
        total += weight[arc]
    return total
