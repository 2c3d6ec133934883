"""Nested dissection by edge cuts (Inertial Flow): the order that a hierarchy is built in.

A cell's nodes are sorted along a compass direction, the first and the last are made sources and
sinks, and a maximum flow finds the smallest cut between them. The best cut over several
directions and balances splits the cell, and so on until single nodes are left.
"""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, group_offsets
from roadroute.search.jit import i64, lean_kernel, step, u64

_DIRECTIONS = np.array([[1, 0], [0, 1], [1, 1], [1, -1]])
_TERMINAL_SHARES = (0.15, 0.3, 0.42)
_UNSEEN, _SOURCE, _SINK = -1, -2, -3


class _Flow(NamedTuple):
    """Half-links by node; a cut link has no capacity. The last three arrays are by node."""

    first: Array
    other: Array
    twin: Array
    capacity: Array
    residual: Array
    came_by: Array
    queue: Array
    part: Array


def dissect(xy: Array, ends: Array, capacity: Array) -> Array:
    """Give each half-link its importance: the earlier its cut, the higher.

    Link i joins the nodes `ends[2 * i]` and `ends[2 * i + 1]`. Within a cut, the half-links that
    cross it the same way rank together, which spares a directed hierarchy many shortcuts.
    """
    nodes = len(xy)
    halves = np.argsort(ends, kind="stable")
    slot_of = np.argsort(halves)
    flow = _Flow(
        group_offsets(ends, nodes).astype(np.uint32),
        ends[halves ^ 1].astype(np.uint32),
        slot_of[halves ^ 1].astype(np.uint32),
        capacity[halves >> 1].astype(np.int32),
        np.zeros(len(ends), np.int32),
        np.zeros(nodes, np.int32),
        np.zeros(nodes, np.uint32),
        np.zeros(nodes, np.int32),
    )
    sorted_nodes = np.argsort(_DIRECTIONS @ xy.T, axis=1, kind="stable").astype(np.uint32)
    importance = np.zeros(len(ends), np.int64)
    _dissect(flow, sorted_nodes, np.zeros((nodes + 1, 2), np.int64), importance)
    return importance[slot_of]


@lean_kernel
def _dissect(flow: _Flow, sorted_nodes: Array, cells: Array, importance: Array) -> None:
    """A cell is a slice that holds the same nodes in every row of `sorted_nodes`."""
    pending = _split(flow, sorted_nodes, i64(0), sorted_nodes.shape[1], cells, i64(0))
    level = 2 * len(importance) + 2
    while pending:
        pending -= 1
        start, stop = cells[pending, 0], cells[pending, 1]
        if stop - start == 1:
            continue
        best = np.inf
        for direction in range(len(sorted_nodes) if stop - start > 3 else 1):
            best = _try_cuts(flow, sorted_nodes[direction, start:stop], best)
        level -= 2
        for node in sorted_nodes[0, start:stop]:
            for slot in range(flow.first[node], flow.first[node + 1]):
                if flow.capacity[slot] and flow.part[node] != flow.part[flow.other[slot]]:
                    flow.capacity[slot], importance[slot] = 0, level + flow.part[node]
        pending = _split(flow, sorted_nodes, start, stop, cells, pending)


@step
def _try_cuts(flow: _Flow, cell: Array, best: float) -> float:
    """Look for a cut with less capacity per node cut off than `best`; note its sides in `part`."""
    for node in cell:
        for slot in range(flow.first[node], flow.first[node + 1]):
            flow.residual[slot] = flow.capacity[slot]
    total, terminals = 0, 0
    for share in _TERMINAL_SHARES:
        if max(1, int(share * len(cell))) == terminals:
            continue
        terminals = max(1, int(share * len(cell)))
        added, reached = 1, 0
        while added:
            added, reached = _augment(flow, cell, terminals)
            total += added
            if total >= best * (len(cell) // 2):
                return best
        score = total / min(reached, len(cell) - reached)
        if score < best:
            best = score
            for node in cell:
                flow.part[node] = 0
            for node in flow.queue[:reached]:
                flow.part[node] = 1
    return best


@step
def _augment(flow: _Flow, cell: Array, terminals: int) -> tuple[int, int]:
    """Grow one breadth-first forest from the sources, and push flow along its paths to sinks.

    Returns the flow added and the number of nodes reached, which `queue` lists.
    """
    came_by, queue = flow.came_by, flow.queue
    for position in range(len(cell)):
        came_by[cell[position]] = _UNSEEN if position < len(cell) - terminals else _SINK
    for position in range(terminals):
        came_by[cell[position]], queue[position] = _SOURCE, cell[position]
    added, done, reached = 0, 0, terminals
    while done < reached:
        node = queue[u64(done)]
        done += 1
        for slot in range(flow.first[node], flow.first[node + 1]):
            if flow.residual[slot] > 0:
                other = flow.other[slot]
                if came_by[other] == _UNSEEN:
                    came_by[other], queue[u64(reached)] = slot, other
                    reached += 1
                elif came_by[other] == _SINK:
                    added += _push(flow, i64(slot))
    return added, reached


@step
def _push(flow: _Flow, last_slot: int) -> int:
    amount, slot = flow.residual[last_slot], last_slot
    while slot != _SOURCE and amount:
        amount = min(amount, flow.residual[slot])
        slot = flow.came_by[flow.other[flow.twin[slot]]]
    slot = last_slot
    while slot != _SOURCE and amount:
        flow.residual[slot] -= amount
        flow.residual[flow.twin[slot]] += amount
        slot = flow.came_by[flow.other[flow.twin[slot]]]
    return i64(amount)


@step
def _split(
    flow: _Flow, sorted_nodes: Array, start: int, stop: int, cells: Array, pending: int
) -> int:
    """Add each connected part of a cell to `cells`, keeping its nodes sorted."""
    part, queue, first_new = flow.part, flow.queue, pending
    for node in sorted_nodes[0, start:stop]:
        part[node] = _UNSEEN
    done = reached = start
    for root in sorted_nodes[0, start:stop]:
        if part[root] == _UNSEEN:
            cells[pending, 0], part[root], queue[reached] = reached, pending, root
            reached += 1
            while done < reached:
                for slot in range(flow.first[queue[done]], flow.first[queue[done] + 1]):
                    if flow.capacity[slot] and part[flow.other[slot]] == _UNSEEN:
                        part[flow.other[slot]], queue[reached] = pending, flow.other[slot]
                        reached += 1
                done += 1
            pending += 1
    for direction in range(len(sorted_nodes)):
        for cell in range(first_new, pending):
            cells[cell, 1] = cells[cell, 0]
        for node in sorted_nodes[direction, start:stop]:
            queue[cells[part[node], 1]] = node
            cells[part[node], 1] += 1
        for position in range(start, stop):
            sorted_nodes[direction, position] = queue[position]
    return pending
