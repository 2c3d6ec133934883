"""Every cost between two sets of points, by hub labels.

With points sorted by their leaf, each vertex of the hierarchy is an ancestor of one run of them.
So with labels stored by depth and then by point, both relaxing a shortcut for all the points and
joining an origin's hub to all the destinations are one vectorised pass of addition and minimum.
"""

from collections.abc import Iterator

import numpy as np

from roadroute.arrays import Array
from roadroute.search.cost import CLOSED, FIELD, INFINITE, SHIFT
from roadroute.search.customization import Metric
from roadroute.search.graph import BACKWARD, FORWARD, NONE
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import inlined, lean_kernel, u64
from roadroute.search.labels import (
    ON_SEVERAL_BRANCHES,
    are_neighbours,
    ends_of_road,
    leaf_of,
    list_ancestors,
    seed_point,
)
from roadroute.search.trips import Roads, Solver, trip_cost

Labelled = tuple[Array, Array, Array]

_POINTS_IN_CACHE = 512


def cost_table(
    solver: Solver,
    origins: Array,
    destinations: Array,
) -> Array:
    """Costs by origin and destination, `INFINITE` or more where there is no route."""
    roads, hierarchy, metric, climb, seeds = solver

    def labelled(snaps: Array, side: int) -> Iterator[Labelled]:
        """Some of the points, sorted by leaf, with those leaves and their labels."""
        leaves = all_leaves[side]
        _seed_all(roads, hierarchy, seeds[0], snaps, side, leaves, np.empty((0, 0), np.int64))
        by_leaf = np.argsort(leaves)
        for start in range(0, len(snaps), _POINTS_IN_CACHE):
            points = by_leaf[start : start + _POINTS_IN_CACHE]
            sorted_leaves, labels = leaves[points], np.full((height, len(points)), CLOSED)
            _seed_all(roads, hierarchy, seeds[0], snaps[points], side, sorted_leaves, labels)
            _climb_together(hierarchy, metric, side, sorted_leaves, labels)
            yield points, sorted_leaves, labels

    height = climb.cost.shape[1]
    all_leaves = np.empty(len(origins), np.int64), np.empty(len(destinations), np.int64)
    table, spans = (
        np.empty((len(origins), len(destinations)), np.int64),
        np.empty((height, 2), np.int64),
    )
    rows = list(labelled(origins, FORWARD))
    for columns in labelled(destinations, BACKWARD):
        for some_rows in rows:
            _join(hierarchy, some_rows, columns, spans, np.empty(len(columns[0]), np.int64), table)
    ends = np.empty((2, len(destinations)), np.int64)
    _redo_neighbours(
        solver,
        origins,
        destinations,
        all_leaves[BACKWARD],
        ends,
        table,
    )
    return table


@lean_kernel
def _seed_all(
    roads: Roads,
    hierarchy: Hierarchy,
    seeds: Array,
    snaps: Array,
    side: int,
    leaves: Array,
    labels: Array,
) -> None:
    """Find each point's leaf and, unless `labels` is empty, enter its seeds there."""
    for point in range(len(snaps)):
        count = seed_point(roads, snaps[point], side, seeds)
        leaves[point] = leaf_of(hierarchy, seeds[:count])
        for row in range(count if len(labels) else 0):
            depth = hierarchy.depth[hierarchy.rank[seeds[row, 0]]]
            labels[depth, point] = min(labels[depth, point], seeds[row, 1])


@lean_kernel
def _climb_together(
    hierarchy: Hierarchy, metric: Metric, side: int, leaves: Array, labels: Array
) -> None:
    """Relax each ancestor once, on reaching the last point of its run."""
    for last in range(len(leaves)):
        start, rank = last, leaves[last]
        next_leaf = leaves[last + 1] if last + 1 < len(leaves) else NONE
        while 0 <= rank < next_leaf:
            while start and leaves[start - 1] >= hierarchy.subtree_start[rank]:
                start -= 1
            so_far, row = labels[hierarchy.depth[rank], start : last + 1], 2 * rank + side
            for shortcut in range(hierarchy.first[row], hierarchy.first[row + 1]):
                onward = labels[hierarchy.top_depth[shortcut], start : last + 1]
                _lower(onward, metric.cost[shortcut], so_far)
            rank = hierarchy.parent[rank]


@lean_kernel
def _join(
    hierarchy: Hierarchy, rows: Labelled, columns: Labelled, spans: Array, best: Array, table: Array
) -> None:
    (row_points, row_leaves, out), (points, leaves, back) = rows, columns
    for row in range(len(row_points)):
        best[:] = INFINITE
        ancestors = list_ancestors(hierarchy, row_leaves[row], spans) if row_leaves[row] >= 0 else 0
        start, stop = 0, len(leaves)
        for depth in range(ancestors):
            while start < stop and leaves[start] < spans[depth, 0]:
                start += 1
            while start < stop and leaves[stop - 1] > spans[depth, 1]:
                stop -= 1
            if start == stop:
                break
            if out[depth, row] < INFINITE:
                _lower(best[start:stop], out[depth, row], back[depth, start:stop])
        cells = table[row_points[row]]
        for position in range(len(points)):
            cells[u64(points[position])] = best[position]


@inlined
def _lower(best: Array, added: int, costs: Array) -> None:
    for point in range(len(best)):
        best[point] = min(best[point], added + costs[point])


@lean_kernel
def _redo_neighbours(
    solver: Solver,
    origins: Array,
    destinations: Array,
    leaves: Array,
    ends: Array,
    table: Array,
) -> None:
    """Query, one by one, the few pairs that labels do not serve."""
    roads = solver.roads
    for column in range(len(destinations)):
        ends[0, column], ends[1, column] = ends_of_road(roads.layout, destinations[column])
    for row in range(len(origins)):
        here = ends_of_road(roads.layout, origins[row])
        for column in range(len(destinations)):
            is_near = are_neighbours(here, (ends[0, column], ends[1, column]))
            if is_near | (leaves[column] == ON_SEVERAL_BRANCHES):
                table[row, column] = trip_cost(solver, origins[row], destinations[column])


@lean_kernel
def split_costs(costs: Array, per_primary: float, secondary: Array, per_secondary: float) -> None:
    """Write both fields as floats in larger units, or NaN. The primary's bits replace `costs`."""
    for cell in range(len(costs)):
        cost = costs[cell]
        has_route = cost < INFINITE
        primary = (cost >> SHIFT) / per_primary if has_route else np.nan
        secondary[cell] = (cost & FIELD) / per_secondary if has_route else np.nan
        costs[cell] = np.float64(primary).view(np.int64)
