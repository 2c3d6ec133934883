"""Every cost between two sets of points, by hub labels.

With destinations sorted by rank, each ancestor of an origin covers one run of them. So a row of
the table is a few vectorised passes of minimum and addition.
"""

import numpy as np

from roadroute.arrays import Array
from roadroute.search.climbing import Climb
from roadroute.search.cost import FIELD, INFINITE, SHIFT
from roadroute.search.customization import Metric
from roadroute.search.graph import BACKWARD, FORWARD
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import i64, inlined, lean_kernel, step, u64
from roadroute.search.labels import (
    ON_SEVERAL_BRANCHES,
    are_neighbours,
    ends_of_road,
    label_point,
    list_ancestors,
)
from roadroute.search.trips import Roads, trip_cost

_COLUMNS_IN_CACHE = 512


def cost_table(
    roads: Roads,
    hierarchy: Hierarchy,
    metric: Metric,
    climb: Climb,
    seeds: Array,
    origins: Array,
    destinations: Array,
) -> Array:
    """Costs by origin and destination, `INFINITE` or more where there is no route."""
    leaves, labels, height = [], [], climb.cost.shape[1]
    for side, snaps in ((FORWARD, origins), (BACKWARD, destinations)):
        leaves.append(np.empty(len(snaps), np.int64))
        labels.append(np.empty((len(snaps), height), np.int64))
        _label_all(roads, hierarchy, metric, climb, seeds, snaps, side, leaves[side], labels[side])
    table = np.empty((len(origins), len(destinations)), np.int64)
    rows, by_rank = np.argsort(leaves[FORWARD]), np.argsort(leaves[BACKWARD])
    spans = np.empty((height, 2), np.int64)
    for start in range(0, len(by_rank), _COLUMNS_IN_CACHE):
        columns = by_rank[start : start + _COLUMNS_IN_CACHE]
        by_depth = np.ascontiguousarray(labels[BACKWARD][columns].T)
        _fill_columns(
            *(hierarchy, leaves[FORWARD], labels[FORWARD], rows),
            *(leaves[BACKWARD][columns], by_depth, columns),
            *(spans, np.empty(len(columns), np.int64), table),
        )
    ends = np.empty((2, len(destinations)), np.int64)
    _redo_neighbours(
        roads, hierarchy, metric, climb, seeds, origins, destinations, leaves[BACKWARD], ends, table
    )
    return table


@lean_kernel
def _label_all(
    roads: Roads,
    hierarchy: Hierarchy,
    metric: Metric,
    climb: Climb,
    seeds: Array,
    snaps: Array,
    side: int,
    leaves: Array,
    labels: Array,
) -> None:
    no_via = climb.via[0, :0]
    for point in range(len(snaps)):
        leaves[point] = label_point(
            roads, hierarchy, metric, seeds[0], snaps[point], side, labels[point], no_via
        )


@lean_kernel
def _fill_columns(
    hierarchy: Hierarchy,
    row_leaves: Array,
    row_labels: Array,
    rows: Array,
    leaves: Array,
    by_depth: Array,
    columns: Array,
    spans: Array,
    best: Array,
    table: Array,
) -> None:
    for row in rows:
        best[:] = INFINITE
        if row_leaves[row] >= 0:
            ancestors = list_ancestors(hierarchy, row_leaves[row], spans)
            _join_row(row_labels[row, :ancestors], spans, leaves, by_depth, best)
        for position in range(len(columns)):
            table[row, u64(columns[position])] = best[position]


@step
def _join_row(label: Array, spans: Array, leaves: Array, by_depth: Array, best: Array) -> None:
    start, stop = 0, len(leaves)
    for depth in range(len(label)):
        while start < stop and leaves[start] < spans[depth, 0]:
            start += 1
        while start < stop and leaves[stop - 1] > spans[depth, 1]:
            stop -= 1
        if start == stop:
            break
        if label[depth] < INFINITE:
            _lower(best[start:stop], label[depth], by_depth[depth, start:stop])


@inlined
def _lower(best: Array, to_hub: int, from_hub: Array) -> None:
    for column in range(len(best)):
        best[column] = min(best[column], to_hub + from_hub[column])


@lean_kernel
def _redo_neighbours(
    roads: Roads,
    hierarchy: Hierarchy,
    metric: Metric,
    climb: Climb,
    seeds: Array,
    origins: Array,
    destinations: Array,
    leaves: Array,
    ends: Array,
    table: Array,
) -> None:
    """Query, one by one, the few pairs that labels do not serve."""
    for column in range(len(destinations)):
        ends[0, column], ends[1, column] = ends_of_road(roads.layout, destinations[column])
    for row in range(len(origins)):
        here = ends_of_road(roads.layout, origins[row])
        for column in range(len(destinations)):
            is_near = are_neighbours(here, (ends[0, column], ends[1, column]))
            if is_near | (leaves[column] == ON_SEVERAL_BRANCHES):
                table[row, column] = trip_cost(
                    roads, hierarchy, metric, climb, seeds, origins[row], destinations[column]
                )


@lean_kernel
def split_costs(
    costs: Array, primary: Array, per_primary: float, secondary: Array, per_secondary: float
) -> None:
    """Write the two fields of each cost in larger units, or NaN where there is no route."""
    for cell in range(len(costs)):
        cost = i64(costs[cell])
        has_route = cost < INFINITE
        primary[cell] = (cost >> SHIFT) / per_primary if has_route else np.nan
        secondary[cell] = (cost & FIELD) / per_secondary if has_route else np.nan
