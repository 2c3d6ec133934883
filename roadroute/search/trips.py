"""Whole trips between snapped points: their edges, their totals and their lines."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.search.climbing import Climb, meet, unpack
from roadroute.search.cost import INFINITE
from roadroute.search.customization import Metric
from roadroute.search.ends import (
    Layout,
    direct_trip,
    fraction_on,
    is_inside_closure,
    junction_at,
    seed_destination,
    seed_origin,
)
from roadroute.search.graph import FORWARD, NONE, Adjacency
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import boolean, i64, inlined, kernel, lean_kernel, step, u32, u64
from roadroute.search.nearest import ROAD, Shapes
from roadroute.search.prices import LENGTH_CM, Prices, elapsed_ms, share_of

OK, NO_ROUTE, OFF_NETWORK, INSIDE_CLOSURE = range(4)

# The columns of a pass: a trip's use of one edge. The time includes the turn into it.
EDGE, FROM, TO, PASS_MS, PASS_CM = range(5)
# The columns of a trip's totals.
STATUS, COST, TOTAL_MS, TOTAL_CM, SETTLED, LAST_PASS = range(6)


class Roads(NamedTuple):
    """All that trips need to know of a network under a scenario."""

    layout: Layout
    graph: Adjacency
    prices: Prices


class Solver(NamedTuple):
    """All that one thread needs to find trips on the hierarchy. `seeds` has room for two ends."""

    roads: Roads
    hierarchy: Hierarchy
    metric: Metric
    climb: Climb
    seeds: Array


@lean_kernel
def end_status(layout: Layout, prices: Prices, origin: Array, destination: Array) -> int:
    if origin[ROAD] < 0 or destination[ROAD] < 0:
        return OFF_NETWORK
    if is_inside_closure(layout, prices, origin) or is_inside_closure(layout, prices, destination):
        return INSIDE_CLOSURE
    return OK


@step
def solve(
    solver: Solver,
    origin: Array,
    destination: Array,
    with_path: bool,
) -> tuple[int, int, int, int]:
    """A trip's cost, the vertices in `climb.path`, the edge after them or -1, and those settled."""
    roads, hierarchy, metric, climb, seeds = solver
    layout, graph, prices = roads
    sources = seeds[0, : seed_origin(layout, prices, origin, seeds[0])]
    count = seed_destination(layout, graph, prices, destination, boolean(False), seeds[1])
    targets = seeds[1, :count]
    cost, last_edge = direct_trip(layout, prices, origin, destination)
    cost, hub, settled = meet(hierarchy, metric, climb, sources, targets, cost, with_path)
    if hub == NONE or not with_path:
        return cost, 0, last_edge, settled
    length = unpack(hierarchy, metric, climb, graph.other[FORWARD], sources, hub)
    return cost, length, edge_after(targets, climb.path[length - 1]), settled


@step
def trip_cost(
    solver: Solver,
    origin: Array,
    destination: Array,
) -> int:
    roads = solver.roads
    if end_status(roads.layout, roads.prices, origin, destination) != OK:
        return INFINITE
    return solve(solver, origin, destination, boolean(False))[0]


@lean_kernel
def edge_after(targets: Array, vertex: int) -> int:
    """The edge that a trip ends on, if its path ends at this seed."""
    least, edge = INFINITE, -1
    for row in range(len(targets)):
        if targets[row, 0] == vertex and targets[row, 1] < least:
            least, edge = targets[row, 1], targets[row, 2]
    return edge


@lean_kernel
def list_passes(
    roads: Roads, origin: Array, destination: Array, path: Array, last_edge: int, passes: Array
) -> tuple[int, int, int]:
    """Write a trip's passes. Returns their number, and the trip's milliseconds and centimetres."""
    layout, graph, prices = roads
    count, total_ms, total_cm = len(path) + (last_edge >= 0), 0, 0
    for number in range(count):
        edge = layout.vertex_edge[path[number]] if number < len(path) else u32(last_edge)
        start, stop, time_ms = 0.0, 1.0, 0
        if number == 0:
            start = fraction_on(origin, edge, 0.0)
        else:
            arc = graph.first[FORWARD, path[number - 1]]
            while layout.vertex_edge[graph.other[FORWARD, arc]] != edge:
                arc = u32(arc + 1)
            time_ms = prices.turn_ms[arc]
        if number == count - 1:
            goes_nowhere = len(path) == 0 and junction_at(layout, destination) >= 0
            stop = 0.0 if goes_nowhere else fraction_on(destination, edge, 1.0)
        time_ms += elapsed_ms(prices, edge, stop) - elapsed_ms(prices, edge, start)
        length_cm = share_of(prices.edges[edge, LENGTH_CM], start, stop)
        row = passes[number]
        row[EDGE], row[FROM], row[TO] = edge, start, stop
        row[PASS_MS], row[PASS_CM] = time_ms, length_cm
        total_ms, total_cm = total_ms + time_ms, total_cm + length_cm
    return count, total_ms, total_cm


@lean_kernel
def route_trips(
    solver: Solver,
    origins: Array,
    destinations: Array,
    totals: Array,
    passes: Array,
) -> int:
    """Route trips for as long as `passes` has room, and return how many were done.

    A trip's passes end at its `LAST_PASS` and start at that of the trip before. If `passes` is
    empty, only the status and the cost are found.
    """
    roads, climb = solver.roads, solver.climb
    used = 0
    for trip in range(len(origins)):
        origin, destination, total = origins[trip], destinations[trip], totals[trip]
        total[:] = 0
        total[STATUS] = end_status(roads.layout, roads.prices, origin, destination)
        if total[STATUS] == OK:
            total[COST], length, last_edge, total[SETTLED] = solve(
                solver, origin, destination, len(passes) > 0
            )
            if total[COST] >= INFINITE:
                total[STATUS] = NO_ROUTE
            elif len(passes):
                if used + length >= len(passes):
                    return trip
                count, total[TOTAL_MS], total[TOTAL_CM] = list_passes(
                    roads, origin, destination, climb.path[:length], last_edge, passes[used:]
                )
                used += count
        total[LAST_PASS] = used
    return len(origins)


@kernel
def draw(shapes: Shapes, passes: Array, first: Array) -> tuple[Array, Array]:
    """One line for each run `first[i]:first[i + 1]` of passes, as (lon, lat) and their `first`."""
    room = 2 * len(first)
    for row in range(first[-1]):
        road = u32(passes[row, EDGE]) >> 1
        room += shapes.first[road + 1] - shapes.first[road]
    line, line_first = np.empty((room, 2)), np.zeros(len(first), np.int64)
    count = 0
    for number in range(len(first) - 1):
        for row in range(first[number], first[number + 1]):
            edge = i64(passes[row, EDGE])
            start, stop = passes[row, FROM], passes[row, TO]
            count = _draw_pass(shapes, edge, start, stop, row == first[number], line, count)
        line_first[number + 1] = count
    return line[:count], line_first


@inlined
def _draw_pass(
    shapes: Shapes, edge: int, start: float, stop: float, is_first: bool, line: Array, count: int
) -> int:
    low, high = i64(shapes.first[edge >> 1]), i64(shapes.first[(edge >> 1) + 1]) - 1
    point, last, stride = (high, low, -1) if edge & 1 else (low, high, 1)
    if edge & 1:
        start, stop = 1 - start, 1 - stop
    while point + stride != last and stride * (shapes.fraction[point + stride] - start) <= 1e-12:
        point += stride
    if is_first:
        count = _put(shapes, point, point + stride, start, line, count)
    while point + stride != last and stride * (shapes.fraction[point + stride] - stop) < -1e-12:
        point += stride
        to, at = u64(count), u64(point)
        line[to, 0], line[to, 1] = shapes.lon_lat[at, 0], shapes.lon_lat[at, 1]
        count += 1
    return _put(shapes, point, point + stride, stop, line, count)


@inlined
def _put(shapes: Shapes, one: int, two: int, fraction: float, line: Array, count: int) -> int:
    """Add the point at this fraction of the road, which lies between two of its points."""
    share = 1.0
    if fraction != shapes.fraction[two]:
        span = shapes.fraction[two] - shapes.fraction[one]
        share = (fraction - shapes.fraction[one]) / span if span else 0.0
    for axis in range(2):
        line[count, axis] = (1 - share) * shapes.lon_lat[one, axis] + share * shapes.lon_lat[
            two, axis
        ]
    return count + 1
