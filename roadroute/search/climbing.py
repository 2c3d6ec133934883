"""One query on a hierarchy: climb the elimination tree from both ends, with no queue."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.search.cost import CLOSED, INFINITE
from roadroute.search.customization import Metric, halves_of
from roadroute.search.graph import BACKWARD, FORWARD, NONE
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import boolean, bound, i64, inlined, lean_kernel, step, u32, u64


class Climb(NamedTuple):
    """One thread's scratch space.

    `cost[side]` and `via[side]` are by depth, and `cost` is `CLOSED` between queries.
    `came_by[side, rank]` is the shortcut that a visited vertex was reached by, or `NONE`.
    """

    cost: Array
    via: Array
    came_by: Array
    stack: Array
    path: Array

    @classmethod
    def of(cls, hierarchy: Hierarchy) -> "Climb":
        height, vertices = hierarchy.height, len(hierarchy.rank)
        return cls(
            np.full((2, height), CLOSED),
            np.empty((2, height), np.uint32),
            np.empty((2, vertices), np.uint32),
            np.empty(3 * height, np.uint32),
            np.empty(2 * vertices + 2, np.uint32),
        )


@inlined
def relax(
    hierarchy: Hierarchy, metric: Metric, row: int, so_far: int, cost: Array, via: Array
) -> None:
    """Extend a path over a row's shortcuts, into arrays by depth. `via` may be empty."""
    shortcuts = range(hierarchy.first[row], hierarchy.first[row + 1])
    if len(via):
        for shortcut in shortcuts:
            top, onward = hierarchy.top_depth[shortcut], so_far + metric.cost[shortcut]
            old, old_via = cost[top], via[top]
            cost[top], via[top] = min(old, onward), u32(shortcut) if onward < old else old_via
    else:
        for shortcut in shortcuts:
            top = hierarchy.top_depth[shortcut]
            cost[top] = min(cost[top], so_far + metric.cost[shortcut])


@inlined
def sow(hierarchy: Hierarchy, seeds: Array, rank: int, cost: Array, via: Array) -> int:
    """Enter the seeds that are on this rank, and return the next rank that has one."""
    upcoming, depth = NONE, hierarchy.depth[rank]
    for row in range(len(seeds)):
        seed_rank = hierarchy.rank[seeds[row, 0]]
        if seed_rank > rank:
            upcoming = min(upcoming, seed_rank)
        elif seed_rank == rank and seeds[row, 1] <= cost[depth]:
            cost[depth] = seeds[row, 1]
            if len(via):
                via[depth] = NONE
    return upcoming


@inlined
def lowest_rank(hierarchy: Hierarchy, seeds: Array) -> int:
    lowest = NONE
    for row in range(len(seeds)):
        lowest = min(lowest, hierarchy.rank[seeds[row, 0]])
    return lowest


@lean_kernel
def meet(
    hierarchy: Hierarchy,
    metric: Metric,
    climb: Climb,
    sources: Array,
    targets: Array,
    best: int,
    with_path: bool,
) -> tuple[int, int, int]:
    """The least cost below `best`, the rank where its halves meet, and the vertices settled.

    All ancestors of all seeds are visited in rank order. In that order, whatever is still pending
    lies above the current vertex, so one slot per depth is enough for every branch.
    """
    height = climb.via.shape[1] if with_path else 0
    out, back = climb.cost[FORWARD], climb.cost[BACKWARD]
    via_out, via_back = climb.via[FORWARD, :height], climb.via[BACKWARD, :height]
    rank = next_seed = min(lowest_rank(hierarchy, sources), lowest_rank(hierarchy, targets))
    hub, settled = NONE, 0
    while rank != NONE:
        if rank == next_seed:
            next_seed = min(
                sow(hierarchy, sources, rank, out, via_out),
                sow(hierarchy, targets, rank, back, via_back),
            )
        at = u32(rank)
        depth = hierarchy.depth[at]
        ahead, behind = out[depth], back[depth]
        out[depth] = back[depth] = CLOSED
        if with_path:
            climb.came_by[FORWARD, at], climb.came_by[BACKWARD, at] = (
                via_out[depth],
                via_back[depth],
            )
        if ahead + behind < best:
            best, hub = ahead + behind, rank
        if ahead < best:
            relax(hierarchy, metric, 2 * at + FORWARD, ahead, out, via_out)
            settled += 1
        if behind < best:
            relax(hierarchy, metric, 2 * at + BACKWARD, behind, back, via_back)
            settled += 1
        rank = min(hierarchy.parent[at], next_seed)
    return best, hub, settled


@lean_kernel
def unpack(
    hierarchy: Hierarchy, metric: Metric, climb: Climb, head: Array, sources: Array, hub: int
) -> int:
    """Write the vertices of the path through `hub` into `climb.path`, and return their number."""
    rank, pending = hub, 0
    while climb.came_by[FORWARD, rank] != NONE:
        shortcut = climb.came_by[FORWARD, rank]
        climb.stack[pending], rank = shortcut, i64(hierarchy.row[shortcut] >> 1)
        pending += 1
    for row in range(len(sources)):
        if hierarchy.rank[sources[row, 0]] == rank:
            climb.path[0] = sources[row, 0]
    length, rank = _unpack_stack(hierarchy, metric, climb, head, pending, i64(1)), hub
    while climb.came_by[BACKWARD, rank] != NONE:
        shortcut = climb.came_by[BACKWARD, rank]
        climb.stack[0], rank = shortcut, i64(hierarchy.row[shortcut] >> 1)
        length = _unpack_stack(hierarchy, metric, climb, head, i64(1), length)
    return length


@step
def _unpack_stack(
    hierarchy: Hierarchy, metric: Metric, climb: Climb, head: Array, pending: int, length: int
) -> int:
    while pending:
        pending -= 1
        before, after = halves_of(hierarchy, metric, climb.stack[u64(pending)])
        while before != NONE:
            climb.stack[u64(pending)] = after
            pending += 1
            before, after = halves_of(hierarchy, metric, u32(before))
        climb.path[u64(length)] = head[u32(after)]
        length += 1
    return length


def climb_path(
    hierarchy: Hierarchy,
    metric: Metric,
    climb: Climb,
    head: Array,
    sources: Array,
    targets: Array,
    to_beat: int,
) -> tuple[int, Array, int]:
    """The cost, the path (a view of `climb`; empty if none is cheaper) and the vertices settled."""
    cost, hub, settled = meet(hierarchy, metric, climb, sources, targets, to_beat, True)
    length = 0 if hub == NONE else unpack(hierarchy, metric, climb, head, sources, hub)
    return cost, climb.path[:length], settled


def cost_between(hierarchy: Hierarchy, metric: Metric, climb: Climb) -> Callable[[int, int], int]:
    """A function for one thread, from two vertices to the cost between them."""
    return bound(_cost_between, (hierarchy, metric, climb, np.zeros((2, 3), np.int64)), 0, 0)


@lean_kernel
def _cost_between(
    hierarchy: Hierarchy, metric: Metric, climb: Climb, seeds: Array, source: int, target: int
) -> int:
    seeds[0, 0], seeds[1, 0] = source, target
    return meet(hierarchy, metric, climb, seeds[:1], seeds[1:], i64(INFINITE), boolean(False))[0]
