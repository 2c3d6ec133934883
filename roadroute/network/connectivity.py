"""Which parts of a turn graph hang together, and which are open to through trips."""

from typing import Any

import numpy as np

from roadroute.arrays import Array


def strong_parts(tail: Array, head: Array, length_m: Array) -> Array:
    """Number each vertex's strongly connected part, from the longest down."""
    part = components(tail, head, len(length_m), "strong")
    longest_first = np.argsort(-np.bincount(part, length_m), kind="stable")
    return np.argsort(longest_first).astype(np.int32)[part]


def public_edges(
    tail: Array, head: Array, vertex_edge: Array, length_m: Array, is_open: Array, is_gated: Array
) -> Array:
    """The open edges, less the pockets that only restricted roads or gates lead to or from.

    Pockets are judged from the core of their landmass: its longest strongly connected public part.
    """
    is_free = is_open[vertex_edge[tail]] & is_open[vertex_edge[head]] & ~is_gated
    if is_free.all():
        return is_open
    count = len(vertex_edge)
    landmass = components(tail, head, count, "weak")
    part = strong_parts(tail[is_free], head[is_free], np.where(is_open[vertex_edge], length_m, -1))
    by_part = np.argsort(part, kind="stable")
    cores = by_part[np.unique(landmass[by_part], return_index=True)[1]]

    def edges_reached(start: Array, end: Array) -> Array:
        from scipy.sparse.csgraph import breadth_first_order

        # One more vertex leads to every core.
        start, end = np.append(start, np.full(len(cores), count)), np.append(end, cores)
        found = breadth_first_order(_matrix(start, end, count + 1), count, True, False)
        return np.bincount(vertex_edge[found[1:]], minlength=len(is_open)) > 0

    is_public = is_open.copy()
    for start, end in ((tail, head), (head, tail)):
        is_public &= edges_reached(start[is_free], end[is_free]) | ~edges_reached(start, end)
    return is_public


def components(tail: Array, head: Array, count: int, connection: str) -> Array:
    """Label the vertices by their "weak" or "strong" component."""
    from scipy.sparse.csgraph import connected_components

    return np.asarray(connected_components(_matrix(tail, head, count), connection=connection)[1])


def _matrix(tail: Array, head: Array, count: int) -> Any:
    from scipy.sparse import csr_array

    ends = tail.astype(np.int32), head.astype(np.int32)
    return csr_array((np.ones(len(tail)), ends), shape=(count, count))
