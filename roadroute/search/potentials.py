"""Bellman-Ford potentials, with which Johnson's reweighting rids a graph of negative weights."""

import numpy as np

from roadroute.arrays import Array
from roadroute.search.cost import INFINITE
from roadroute.search.graph import FORWARD, NONE, Adjacency
from roadroute.search.jit import lean_kernel


class NegativeCycle(Exception):
    def __init__(self, vertices: list[int]) -> None:
        super().__init__(vertices)
        self.vertices = vertices


def potentials(graph: Adjacency, weight: Array) -> Array:
    """The least cost of any path that ends at each vertex, or raise `NegativeCycle`.

    Then `weight + potential[tail] - potential[head]` is never negative. Arcs that weigh
    `INFINITE` or more are left out.
    """
    potential = np.zeros(graph.vertex_count, np.int64)
    bellman_ford(graph, weight, potential)
    return potential


def bellman_ford(graph: Adjacency, weight: Array, potential: Array) -> Array:
    """Lower `potential`, `INFINITE` where no path starts, to the least costs. Returns parents."""
    count = graph.vertex_count
    parent, is_waiting = np.full(count, NONE, np.uint32), potential < INFINITE
    while is_waiting.any():
        _sweep(graph, weight, potential, parent, is_waiting)
        # A cycle of parents is always negative, and every negative cycle makes one in the end.
        start = _on_a_cycle(parent, np.full(count, NONE, np.uint32))
        if start != NONE:
            cycle = [start]
            while parent[cycle[-1]] != start:
                cycle.append(int(parent[cycle[-1]]))
            raise NegativeCycle(cycle[::-1])
    return parent


@lean_kernel
def _sweep(
    graph: Adjacency, weight: Array, potential: Array, parent: Array, is_waiting: Array
) -> None:
    """Relax the arcs of every waiting vertex, going up the numbers and then down."""
    count = len(potential)
    for turn in range(2 * count):
        vertex = turn if turn < count else 2 * count - 1 - turn
        if is_waiting[vertex]:
            is_waiting[vertex] = False
            for arc in range(graph.first[FORWARD, vertex], graph.first[FORWARD, vertex + 1]):
                head, cost = graph.other[FORWARD, arc], potential[vertex] + weight[arc]
                if weight[arc] < INFINITE and cost < potential[head]:
                    potential[head], parent[head], is_waiting[head] = cost, vertex, True


@lean_kernel
def _on_a_cycle(parent: Array, walked_from: Array) -> int:
    for start in range(len(parent)):
        vertex = start
        while vertex != NONE and walked_from[vertex] == NONE:
            walked_from[vertex], vertex = start, parent[vertex]
        if vertex != NONE and walked_from[vertex] == start:
            return vertex
    return NONE
