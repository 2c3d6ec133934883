"""A directed graph as arrays, and the end points of a search on it."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, frozen, group_offsets

FORWARD, BACKWARD = 0, 1
NONE = 2**32 - 1


class Adjacency(NamedTuple):
    """Both ways of reading a graph whose arcs are sorted by tail.

    On side `FORWARD`, the slots `first[side, v]:first[side, v + 1]` are the arcs out of v, and
    slot and arc are the same number. On side `BACKWARD` they are the arcs into v, and
    `arc_into[slot]` is the arc. `other[side, slot]` is the vertex at the far end.
    """

    first: Array
    other: Array
    arc_into: Array

    @classmethod
    def of(cls, vertex_count: int, tail: Array, head: Array) -> "Adjacency":
        arc_into = np.argsort(head, kind="stable")
        first = [group_offsets(tail, vertex_count), group_offsets(head, vertex_count)]
        return cls(*(frozen(a, np.uint32) for a in (first, [head, tail[arc_into]], arc_into)))

    @property
    def vertex_count(self) -> int:
        return int(self.first.shape[1]) - 1

    @property
    def head(self) -> Array:
        return self.other[FORWARD, :]

    def by_slot(self, weight: Array) -> Array:
        """Weights in the layout of `other`."""
        return frozen([weight, weight[self.arc_into]], np.int64)


def seeds_of(vertices: Array | list[int], costs: Array | int = 0) -> Array:
    """An end point: int64 rows that start with (vertex, cost). A third column is the caller's."""
    seeds = np.zeros((len(vertices), 3), np.int64)
    seeds[:, 0], seeds[:, 1] = vertices, costs
    return seeds
