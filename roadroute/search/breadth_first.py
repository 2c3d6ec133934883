"""Breadth-first search, and its 0-1 form: a double-ended queue in place of a heap."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.search.graph import FORWARD, NONE, Adjacency
from roadroute.search.jit import lean_kernel, u32, u64


class Flood(NamedTuple):
    """`level` is 0 where the search never came, and else 1 + the paid arcs on the way there."""

    level: Array
    parent: Array
    settled: int
    max_queue: int


def flood(graph: Adjacency, weight: Array, source: int, target: int = NONE) -> Flood:
    """Search until the target is settled. Every arc is free or has one common weight."""
    count = graph.vertex_count
    level, parent = np.zeros(count, np.uint32), np.empty(count, np.uint32)
    queue, is_settled = np.empty(2 * count + 1, np.uint32), np.zeros(count, np.bool_)
    figures = _flood(graph, weight, source, target, level, parent, queue, is_settled)
    return Flood(level, parent, *figures)


@lean_kernel
def _flood(
    graph: Adjacency,
    weight: Array,
    source: int,
    target: int,
    level: Array,
    parent: Array,
    queue: Array,
    is_settled: Array,
) -> tuple[int, int]:
    """Free arcs join the front and paid arcs the back, so the queue stays sorted by level.

    A vertex joins each end at most once, so the queue cannot outgrow its array from the middle.
    """
    front, back = len(level), len(level) + 1
    queue[front], level[source], parent[source] = source, 1, NONE
    settled = max_queue = 0
    while front < back and not (target != NONE and is_settled[target]):
        max_queue = max(max_queue, back - front)
        vertex = queue[u64(front)]
        front += 1
        if is_settled[vertex]:
            continue
        is_settled[vertex] = True
        settled += 1
        for arc in range(graph.first[FORWARD, vertex], graph.first[FORWARD, vertex + 1]):
            head, onward = graph.other[FORWARD, arc], u32(level[vertex] + (weight[arc] > 0))
            if level[head] == 0 or onward < level[head]:
                level[head], parent[head] = onward, vertex
                if weight[arc]:
                    queue[u64(back)] = head
                    back += 1
                else:
                    front -= 1
                    queue[u64(front)] = head
    return settled, max_queue
