"""Hub labels: an end point's costs to, or from, all of its ancestors in the hierarchy.

A label is stored by depth. Two points share the ancestors down to some depth, and the best path
between them meets at one of those, so its cost is the least sum over that many slots.
"""

import numpy as np

from roadroute.arrays import Array
from roadroute.search.climbing import Climb, lowest_rank, relax, sow, unpack
from roadroute.search.cost import CLOSED, INFINITE
from roadroute.search.customization import Metric
from roadroute.search.ends import Layout, is_inside_closure, seed_destination, seed_origin
from roadroute.search.graph import BACKWARD, FORWARD, NONE
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import boolean, i64, inlined, lean_kernel, step, u32
from roadroute.search.nearest import ROAD
from roadroute.search.trips import Roads

# What stands for the lowest rank of a point that has no label.
NO_SEEDS, ON_SEVERAL_BRANCHES = -1, -2


@step
def leaf_of(hierarchy: Hierarchy, seeds: Array) -> int:
    """The lowest rank of some seeds, if all the others are its ancestors."""
    leaf = lowest_rank(hierarchy, seeds)
    for row in range(len(seeds)):
        if hierarchy.subtree_start[hierarchy.rank[seeds[row, 0]]] > leaf:
            return ON_SEVERAL_BRANCHES
    return leaf if len(seeds) else NO_SEEDS


@step
def label_seeds(
    hierarchy: Hierarchy, metric: Metric, seeds: Array, side: int, cost: Array, via: Array
) -> int:
    """Fill a label and return its leaf. `via`, unless empty, gets the last shortcuts."""
    leaf = rank = next_seed = leaf_of(hierarchy, seeds)
    if leaf < 0:
        return leaf
    cost[: hierarchy.depth[leaf] + 1] = CLOSED
    while rank != NONE:
        if rank == next_seed:
            next_seed = sow(hierarchy, seeds, rank, cost, via)
        at = u32(rank)
        if cost[hierarchy.depth[at]] < INFINITE:
            relax(hierarchy, metric, 2 * at + side, cost[hierarchy.depth[at]], cost, via)
        rank = hierarchy.parent[at]
    return leaf


@step
def seed_point(roads: Roads, snap: Array, side: int, seeds: Array) -> int:
    layout, graph, prices = roads
    if snap[ROAD] < 0 or is_inside_closure(layout, prices, snap):
        return 0
    if side == FORWARD:
        return seed_origin(layout, prices, snap, seeds)
    return seed_destination(layout, graph, prices, snap, boolean(True), seeds)


@inlined
def ends_of_road(layout: Layout, snap: Array) -> tuple[int, int]:
    """The junctions of a snap's road. Labels do not serve two points that share one."""
    if snap[ROAD] < 0:
        return -1, -1
    return i64(layout.junction[2 * int(snap[ROAD])]), i64(layout.junction[2 * int(snap[ROAD]) + 1])


@inlined
def are_neighbours(one: tuple[int, int], two: tuple[int, int]) -> bool:
    return (one[0] == two[0]) | (one[0] == two[1]) | (one[1] == two[0]) | (one[1] == two[1])


@step
def list_ancestors(hierarchy: Hierarchy, leaf: int, spans: Array) -> int:
    """Write, by depth, the first and last rank of each ancestor's subtree. Returns their number."""
    rank = leaf
    while rank != NONE:
        depth = hierarchy.depth[rank]
        spans[depth, 0], spans[depth, 1] = hierarchy.subtree_start[rank], rank
        rank = hierarchy.parent[rank]
    return i64(hierarchy.depth[leaf]) + 1


@inlined
def count_shared(spans: Array, ancestors: int, leaf: int) -> int:
    """How many of the listed ancestors are also those of `leaf`."""
    low, high = 0, ancestors
    while low < high:
        middle = (low + high) >> 1
        if spans[middle, 0] <= leaf <= spans[middle, 1]:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def least_sum(out: Array, back: Array, shared: int) -> int:
    least = INFINITE
    for depth in range(u32(shared)):
        least = min(least, out[depth] + back[depth])
    return least


@inlined
def hub_depth(out: Array, back: Array, shared: int, cost: int) -> int:
    """The deepest hub with this cost: the one that a climb would meet first."""
    depth = shared - 1
    while out[u32(depth)] + back[u32(depth)] != cost:
        depth -= 1
    return depth


@lean_kernel
def join_labels(
    hierarchy: Hierarchy,
    metric: Metric,
    climb: Climb,
    head: Array,
    sources: Array,
    targets: Array,
    labels: Array,
    spans: Array,
) -> tuple[int, int, int]:
    """One path by labels: its cost, its vertices in `climb.path`, and the hubs in both labels.

    The number of hubs is negative if labels cannot serve these seeds.
    """
    out, back = labels[FORWARD], labels[BACKWARD]
    start = label_seeds(hierarchy, metric, sources, i64(FORWARD), out, climb.via[FORWARD])
    end = label_seeds(hierarchy, metric, targets, i64(BACKWARD), back, climb.via[BACKWARD])
    if start < 0 or end < 0:
        return INFINITE, 0, -1
    for side in range(2):
        rank = end if side else start
        while rank != NONE:
            climb.came_by[side, rank] = climb.via[side, hierarchy.depth[rank]]
            rank = hierarchy.parent[rank]
    shared = count_shared(spans, list_ancestors(hierarchy, start, spans), end)
    cost, length = least_sum(out, back, shared), 0
    if cost < INFINITE:
        hub = spans[hub_depth(out, back, shared, cost), 1]
        length = unpack(hierarchy, metric, climb, head, sources, hub)
    return cost, length, i64(hierarchy.depth[start]) + hierarchy.depth[end] + 2


def label_path(
    hierarchy: Hierarchy, metric: Metric, climb: Climb, head: Array, sources: Array, targets: Array
) -> tuple[int, Array, int] | None:
    """The cost, the path and the number of hubs, or None if labels cannot serve these seeds."""
    labels, spans = np.empty_like(climb.cost), np.empty((climb.cost.shape[1], 2), np.int64)
    cost, length, hubs = join_labels(
        hierarchy, metric, climb, head, sources, targets, labels, spans
    )
    return (cost, climb.path[:length], hubs) if hubs >= 0 else None
