"""The costs of many trips among few points, and the flow that they put on each edge.

No path is unpacked. A trip's weight is put on the hub where its labels meet, runs down each label
to its seeds over the shortcuts that it uses, and at the end runs down the shortcuts just once.
Weights are integers, so the sums are exact in any order.
"""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.search.cost import INFINITE
from roadroute.search.customization import Metric, halves_of
from roadroute.search.graph import BACKWARD, FORWARD, NONE
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import i64, lean_kernel, step
from roadroute.search.labels import (
    ON_SEVERAL_BRANCHES,
    are_neighbours,
    count_shared,
    ends_of_road,
    hub_depth,
    label_seeds,
    least_sum,
    list_ancestors,
    seed_point,
)
from roadroute.search.trips import OK, Roads, Solver, end_status, solve

_NOT_YET = -3


class Pairs(NamedTuple):
    """Trips as rows of two lists of snaps, sorted by origin. With no `weight`, no flows."""

    origins: Array
    destinations: Array
    origin: Array
    destination: Array
    weight: Array


class Work(NamedTuple):
    """A label for each destination and, last, one for the current origin; and the flows so far."""

    leaf: Array
    cost: Array
    via: Array
    hub_flow: Array
    spans: Array
    shortcut_flow: Array
    edge_flow: Array

    @classmethod
    def of(cls, roads: Roads, hierarchy: Hierarchy, destinations: int, with_flows: bool) -> "Work":
        labels, height = destinations + 1, hierarchy.height
        return cls(
            np.empty(labels, np.int64),
            np.empty((labels, height), np.int64),
            np.empty((labels, height * with_flows), np.uint32),
            np.zeros((labels, height * with_flows), np.int64),
            np.empty((height, 2), np.int64),
            np.zeros(len(hierarchy.arc) * with_flows, np.int64),
            np.zeros(len(roads.layout.junction) * with_flows, np.int64),
        )


@lean_kernel
def solve_pairs(
    solver: Solver,
    pairs: Pairs,
    work: Work,
    costs: Array,
) -> None:
    """Write each trip's cost, and add the trips that have a route to `work.edge_flow`."""
    roads, hierarchy, metric, _, seeds = solver
    with_flows, own = len(pairs.weight) > 0, len(work.leaf) - 1
    for trip in range(len(costs)):
        work.leaf[pairs.destination[trip]] = _NOT_YET
    ancestors, here = 0, (-1, -1)
    for trip in range(len(costs)):
        origin, column = pairs.origins[pairs.origin[trip]], i64(pairs.destination[trip])
        destination = pairs.destinations[column]
        if trip == 0 or pairs.origin[trip] != pairs.origin[trip - 1]:
            _label(roads, hierarchy, metric, seeds, origin, i64(FORWARD), work, own)
            leaf, here = work.leaf[own], ends_of_road(roads.layout, origin)
            ancestors = list_ancestors(hierarchy, leaf, work.spans) if leaf >= 0 else 0
        if work.leaf[column] == _NOT_YET:
            _label(roads, hierarchy, metric, seeds, destination, i64(BACKWARD), work, column)

        weight = pairs.weight[trip] if with_flows else 0
        is_near = are_neighbours(here, ends_of_road(roads.layout, destination))
        if is_near or work.leaf[column] == ON_SEVERAL_BRANCHES:
            costs[trip] = _solve_alone(solver, origin, destination, weight, work)
        else:
            out, back = work.cost[own], work.cost[column]
            shared = count_shared(work.spans, ancestors, work.leaf[column])
            costs[trip] = least_sum(out, back, shared)
            if weight and costs[trip] < INFINITE:
                depth = hub_depth(out, back, shared, costs[trip])
                work.hub_flow[own, depth] += weight
                work.hub_flow[column, depth] += weight
        if with_flows and (trip + 1 == len(costs) or pairs.origin[trip + 1] != pairs.origin[trip]):
            _drain_label(roads, hierarchy, seeds, origin, i64(FORWARD), work, own)
    if with_flows:
        for column in pairs.destination:
            destination = pairs.destinations[column]
            _drain_label(roads, hierarchy, seeds, destination, i64(BACKWARD), work, i64(column))
        _drain_shortcuts(roads, hierarchy, metric, work)


@step
def _label(
    roads: Roads,
    hierarchy: Hierarchy,
    metric: Metric,
    seeds: Array,
    snap: Array,
    side: int,
    work: Work,
    slot: int,
) -> None:
    count = seed_point(roads, snap, side, seeds[0])
    cost, via = work.cost[slot], work.via[slot]
    work.leaf[slot] = label_seeds(hierarchy, metric, seeds[0, :count], side, cost, via)


@step
def _solve_alone(
    solver: Solver,
    origin: Array,
    destination: Array,
    weight: int,
    work: Work,
) -> int:
    roads, climb = solver.roads, solver.climb
    if end_status(roads.layout, roads.prices, origin, destination) != OK:
        return INFINITE
    cost, length, last_edge, _ = solve(solver, origin, destination, weight > 0)
    # A trip to the same spot costs only the bias of its two ends, and uses no edge.
    if weight and cost < INFINITE and cost != 2 * roads.prices.bias:
        for vertex in climb.path[:length]:
            work.edge_flow[roads.layout.vertex_edge[vertex]] += weight
        if last_edge >= 0:
            work.edge_flow[last_edge] += weight
    return cost


@step
def _drain_label(
    roads: Roads, hierarchy: Hierarchy, seeds: Array, snap: Array, side: int, work: Work, slot: int
) -> None:
    """Let a label's flows run down to its seeds, then credit the edge that no arc enters."""
    if work.leaf[slot] < 0:
        return
    flow, via = work.hub_flow[slot], work.via[slot]
    for depth in range(hierarchy.depth[work.leaf[slot]] + 1):
        if flow[depth] and via[depth] != NONE:
            work.shortcut_flow[via[depth]] += flow[depth]
            flow[hierarchy.depth[hierarchy.row[via[depth]] >> 1]] += flow[depth]
            flow[depth] = 0
    for row in range(seed_point(roads, snap, side, seeds[0])):
        vertex, cost, last_edge = seeds[0, row]
        depth = hierarchy.depth[hierarchy.rank[vertex]]
        if cost == work.cost[slot, depth]:
            edge = i64(roads.layout.vertex_edge[vertex]) if side == FORWARD else last_edge
            if edge >= 0:
                work.edge_flow[edge] += flow[depth]
            flow[depth] = 0
    work.leaf[slot] = _NOT_YET


@step
def _drain_shortcuts(roads: Roads, hierarchy: Hierarchy, metric: Metric, work: Work) -> None:
    flow = work.shortcut_flow
    for shortcut in range(len(flow) - 1, -1, -1):
        if flow[shortcut]:
            before, after = halves_of(hierarchy, metric, shortcut)
            if before == NONE:
                entered = roads.layout.vertex_edge[roads.graph.other[FORWARD, after]]
                work.edge_flow[entered] += flow[shortcut]
            else:
                flow[before] += flow[shortcut]
                flow[after] += flow[shortcut]
            flow[shortcut] = 0
