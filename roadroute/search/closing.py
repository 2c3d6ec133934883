"""Close roads one at a time, and requery only the trips that used each.

Closing a road can change only the shortcuts of its vertices' ancestors. Those are priced again
from the bottom up for as long as something changes, and restored afterwards.
"""

from typing import NamedTuple

from roadroute.arrays import Array
from roadroute.search.climbing import Climb, lowest_rank, sow
from roadroute.search.cost import CLOSED, INFINITE, SHIFT
from roadroute.search.customization import Metric, price_row
from roadroute.search.graph import BACKWARD, NONE
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import i64, lean_kernel, step, u64
from roadroute.search.pairs import Pairs, Work, solve_pairs
from roadroute.search.prices import SHUT, STATE
from roadroute.search.trips import Roads


class Usage(NamedTuple):
    """`roads[i]` is used by `trips[first[i]:first[i + 1]]`, which are rows of the other arrays."""

    roads: Array
    first: Array
    trips: Array
    origin: Array
    destination: Array
    weight: Array
    time_ms: Array


class Sandbox(NamedTuple):
    """Writable views of the edges and the arc weights in use, and the metric to go back to."""

    edges: Array
    weight: Array
    usual: Metric
    lower_ends: Array
    changed: Array
    costs: Array


@lean_kernel
def close_each(
    roads: Roads,
    hierarchy: Hierarchy,
    metric: Metric,
    climb: Climb,
    seeds: Array,
    room: Pairs,
    work: Work,
    usage: Usage,
    sandbox: Sandbox,
    harm: Array,
) -> None:
    """For each road, write the weighted milliseconds added, the weight cut off and the flow."""
    layout, graph, _ = roads
    for number in range(len(usage.roads)):
        edge, trips = (
            2 * usage.roads[number],
            usage.trips[usage.first[number] : usage.first[number + 1]],
        )
        vertices = range(i64(layout.vertex_first[edge]), i64(layout.vertex_first[edge + 2]))
        states = sandbox.edges[edge, STATE], sandbox.edges[edge + 1, STATE]
        sandbox.edges[edge : edge + 2, STATE] = SHUT
        ends, count = sandbox.lower_ends, 0
        for vertex in vertices:
            for slot in range(graph.first[BACKWARD, vertex], graph.first[BACKWARD, vertex + 1]):
                sandbox.weight[graph.arc_into[slot]] = CLOSED
                before = i64(graph.other[BACKWARD, slot])
                ends[count, 0] = (
                    before if hierarchy.rank[before] < hierarchy.rank[vertex] else vertex
                )
                count += 1
        changes = _reprice(hierarchy, metric, climb, ends[:count], sandbox.changed)

        for row in range(len(trips)):
            room.origin[row] = usage.origin[trips[row]]
            room.destination[row] = usage.destination[trips[row]]
        rows = room.origin[: len(trips)], room.destination[: len(trips)]
        pairs = Pairs(room.origins, room.destinations, rows[0], rows[1], room.weight)
        solve_pairs(
            roads, hierarchy, metric, climb, seeds, pairs, work, sandbox.costs[: len(trips)]
        )
        for row in range(len(trips)):
            trip, cost = trips[row], sandbox.costs[row]
            harm[number, 2] += usage.weight[trip]
            if cost < INFINITE:
                harm[number, 0] += usage.weight[trip] * ((cost >> SHIFT) - usage.time_ms[trip])
            else:
                harm[number, 1] += usage.weight[trip]

        sandbox.edges[edge, STATE], sandbox.edges[edge + 1, STATE] = states
        for vertex in vertices:
            for arc in graph.arc_into[
                graph.first[BACKWARD, vertex] : graph.first[BACKWARD, vertex + 1]
            ]:
                sandbox.weight[arc] = sandbox.usual.weight[arc]
        for shortcut in sandbox.changed[:changes]:
            metric.cost[shortcut] = sandbox.usual.cost[shortcut]


@step
def _reprice(
    hierarchy: Hierarchy, metric: Metric, climb: Climb, lower_ends: Array, changed: Array
) -> int:
    """Update the shortcuts above the lower ends of changed arcs. Returns how many changed.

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
