"""Partial customization: after a few arcs change, price again only what lies above them."""

import numpy as np

from roadroute.arrays import Array
from roadroute.search.climbing import Climb, lowest_rank, sow
from roadroute.search.cost import CLOSED
from roadroute.search.customization import Metric, customize, price_row
from roadroute.search.graph import FORWARD, NONE, Adjacency, seeds_of
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import lean_kernel, u64

# Past this many, most of the hierarchy is above a changed arc.
_MOST_ARCS = 500


def customize_from(
    hierarchy: Hierarchy, graph: Adjacency, usual: Metric, climb: Climb, weight: Array
) -> Metric:
    """The same as `customize`, but quicker where few weights differ from the usual ones."""
    arcs = np.flatnonzero(weight != usual.weight)
    if len(arcs) > _MOST_ARCS:
        return customize(hierarchy, weight)
    tail, head = (
        graph.first[FORWARD].searchsorted(arcs.astype(np.uint32), "right") - 1,
        graph.head[arcs],
    )
    lower_ends = np.unique(np.where(hierarchy.rank[tail] < hierarchy.rank[head], tail, head))
    metric = Metric(weight, usual.cost.copy(), np.zeros(len(usual.cost), np.int64))
    reprice(hierarchy, metric, climb, seeds_of(lower_ends), np.empty(len(usual.cost), np.uint32))
    return metric


@lean_kernel
def reprice(
    hierarchy: Hierarchy, metric: Metric, climb: Climb, lower_ends: Array, changed: Array
) -> int:
    """Update the shortcuts above changed arcs. Returns how many it lists in `changed`.

    A vertex is due if its slot in `due` is not `CLOSED`. The walk is that of a query.
    """
    due, by_depth, no_via = climb.cost[0], climb.cost[1], climb.via[0, :0]
    rank = next_end = lowest_rank(hierarchy, lower_ends)
    changes = 0
    while rank != NONE:
        if rank == next_end:
            next_end = sow(hierarchy, lower_ends, rank, due, no_via)
        if due[hierarchy.depth[rank]] != CLOSED:
            due[hierarchy.depth[rank]], so_far = CLOSED, changes
            for row in range(u64(2 * rank), u64(2 * rank + 2)):
                price_row(hierarchy, metric, row, by_depth)
                for shortcut in range(hierarchy.first[row], hierarchy.first[row + u64(1)]):
                    cost = by_depth[hierarchy.top_depth[shortcut]]
                    if cost != metric.cost[shortcut]:
                        metric.cost[shortcut], changed[changes] = cost, shortcut
                        changes += 1
            if changes > so_far:
                for shortcut in range(hierarchy.first[2 * rank], hierarchy.first[2 * rank + 2]):
                    due[hierarchy.top_depth[shortcut]] = 0
        rank = min(hierarchy.parent[rank], next_end)
    by_depth[:] = CLOSED
    return changes
