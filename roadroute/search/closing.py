"""Close roads one at a time, and requery only the trips that used each."""

from typing import NamedTuple

from roadroute.arrays import Array
from roadroute.search.cost import CLOSED, INFINITE, SHIFT
from roadroute.search.customization import Metric
from roadroute.search.graph import BACKWARD
from roadroute.search.jit import i64, lean_kernel
from roadroute.search.pairs import Pairs, Work, solve_pairs
from roadroute.search.prices import SHUT, STATE
from roadroute.search.repricing import reprice
from roadroute.search.trips import Solver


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
    solver: Solver,
    room: Pairs,
    work: Work,
    usage: Usage,
    sandbox: Sandbox,
    harm: Array,
) -> None:
    """For each road, write the weighted milliseconds added, the weight cut off and the flow."""
    roads, hierarchy, metric, climb, _ = solver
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
        changes = reprice(hierarchy, metric, climb, ends[:count], sandbox.changed)

        for row in range(len(trips)):
            room.origin[row] = usage.origin[trips[row]]
            room.destination[row] = usage.destination[trips[row]]
        rows = room.origin[: len(trips)], room.destination[: len(trips)]
        pairs = Pairs(room.origins, room.destinations, rows[0], rows[1], room.weight)
        solve_pairs(solver, pairs, work, sandbox.costs[: len(trips)])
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
