"""Turn snapped points into the seeds of a search on the turn graph.

A vertex's cost is that of reaching the end of its edge. So an origin seeds its edges with the
part still ahead, and a destination seeds the vertices that turn into its edges with the turn and
the part behind it. A seed's third column is the edge that the trip then ends on, or -1.
"""

from typing import NamedTuple

from roadroute.arrays import Array
from roadroute.search.cost import INFINITE
from roadroute.search.graph import BACKWARD, Adjacency
from roadroute.search.jit import boolean, i64, inlined, lean_kernel, step
from roadroute.search.nearest import FRACTION, ROAD
from roadroute.search.prices import Prices, is_closed_at, part_cost


class Layout(NamedTuple):
    """How junctions, edges and vertices relate.

    An edge starts at `junction[edge]` and ends at `junction[edge ^ 1]`. Junction j starts the
    edges `leaving[leaving_first[j]:leaving_first[j + 1]]`, usable or not. An edge's vertices are
    `vertex_first[edge]:vertex_first[edge + 1]`: none against a one-way, else itself and then its
    copies for via-way restrictions. An edge that is not public has all of those twice: for trips
    that started on restricted roads, and then for trips that have entered them.
    """

    junction: Array
    leaving_first: Array
    leaving: Array
    vertex_first: Array
    vertex_edge: Array
    is_public: Array
    starts_in_public: Array


@inlined
def exists(layout: Layout, edge: int) -> bool:
    return bool(layout.vertex_first[edge] < layout.vertex_first[edge + 1])


@inlined
def junction_at(layout: Layout, snap: Array) -> int:
    """The junction that a snap is on, or -1 in mid-road."""
    if 0 < snap[FRACTION] < 1:
        return -1
    return i64(layout.junction[2 * int(snap[ROAD]) + int(snap[FRACTION])])


@inlined
def count_exits(layout: Layout, snap: Array) -> int:
    junction = junction_at(layout, snap)
    if junction < 0:
        return 2
    return i64(i64(layout.leaving_first[junction + 1]) - layout.leaving_first[junction])


@step
def exit_of(layout: Layout, snap: Array, number: int) -> tuple[int, float]:
    """An edge that leads away from a snap, and the snap's fraction of it.

    The edge and fraction that lead to the snap are `edge ^ 1` and `1 - fraction`.
    """
    junction = junction_at(layout, snap)
    if junction < 0:
        return 2 * int(snap[ROAD]) + number, 1 - snap[FRACTION] if number else snap[FRACTION]
    return i64(layout.leaving[layout.leaving_first[junction] + number]), 0.0


@inlined
def fraction_on(snap: Array, edge: int, at_junction: float) -> float:
    if 0 < snap[FRACTION] < 1:
        return float(1 - snap[FRACTION] if edge & 1 else snap[FRACTION])
    return at_junction


@step
def _vertices(layout: Layout, snap: Array, edge: int, is_origin: bool) -> tuple[int, int]:
    """The vertices of an edge that a trip may start from (the first of them) or end on.

    A trip that leaves a public junction by a restricted road has entered those roads, and one that
    reaches it by such a road must have started on them.
    """
    start, stop = i64(layout.vertex_first[edge]), i64(layout.vertex_first[edge + 1])
    is_in_public = (
        junction_at(layout, snap) >= 0 and layout.starts_in_public[edge ^ (not is_origin)]
    )
    if layout.is_public[edge] or not is_in_public:
        return start, stop
    middle = (start + stop) // 2
    return (middle, stop) if is_origin else (start, middle)


@lean_kernel
def is_inside_closure(layout: Layout, prices: Prices, snap: Array) -> bool:
    for number in range(count_exits(layout, snap)):
        out, fraction = exit_of(layout, snap, number)
        if exists(layout, out) and not is_closed_at(prices, out, fraction):
            return False
        back = out ^ 1
        if exists(layout, back) and not is_closed_at(prices, back, fraction_on(snap, back, 1.0)):
            return False
    return True


@inlined
def _add(seeds: Array, count: int, vertex: int, cost: int, last_edge: int) -> int:
    seeds[count, 0], seeds[count, 1], seeds[count, 2] = vertex, cost, last_edge
    return count + (cost < INFINITE)


@lean_kernel
def seed_origin(layout: Layout, prices: Prices, snap: Array, seeds: Array) -> int:
    """Write an origin's seeds and return their number."""
    count = 0
    for number in range(count_exits(layout, snap)):
        edge, fraction = exit_of(layout, snap, number)
        if exists(layout, edge):
            vertex = _vertices(layout, snap, edge, boolean(True))[0]
            cost = part_cost(prices, edge, fraction, 1.0)
            count = _add(seeds, count, vertex, cost + prices.bias - prices.potential[vertex], -1)
    return count


@lean_kernel
def seed_destination(
    layout: Layout, graph: Adjacency, prices: Prices, snap: Array, for_label: bool, seeds: Array
) -> int:
    """Write a destination's seeds and return their number.

    For a label, a wholly open edge is itself the seed, with a refund for the part not used. That
    keeps the seeds on one branch of the hierarchy, but is wrong for an origin on the same road.
    """
    count = 0
    for number in range(count_exits(layout, snap)):
        edge = exit_of(layout, snap, number)[0] ^ 1
        fraction = fraction_on(snap, edge, 1.0)
        used, whole = part_cost(prices, edge, 0.0, fraction), part_cost(prices, edge, 0.0, 1.0)
        for vertex in range(*_vertices(layout, snap, edge, boolean(False))):
            if fraction == 1 or (for_label and whole < INFINITE):
                cost = used - whole + prices.bias + prices.potential[vertex]
                count = _add(seeds, count, vertex, cost, -1)
                continue
            for slot in range(graph.first[BACKWARD, vertex], graph.first[BACKWARD, vertex + 1]):
                before, turn = graph.other[BACKWARD, slot], prices.turn_cost[graph.arc_into[slot]]
                cost = turn + used + prices.bias + prices.potential[before]
                count = _add(seeds, count, before, cost, edge)
    return count


@lean_kernel
def direct_trip(
    layout: Layout, prices: Prices, origin: Array, destination: Array
) -> tuple[int, int]:
    """The cost and the edge of a trip that takes no turn, which no seed stands for."""
    best, best_edge = INFINITE, -1
    junction = junction_at(layout, destination)
    for number in range(count_exits(layout, origin)):
        edge, start = exit_of(layout, origin, number)
        if junction >= 0 and junction == junction_at(layout, origin):
            return 2 * prices.bias, edge
        if junction < 0 and edge >> 1 == destination[ROAD]:
            stop = fraction_on(destination, edge, 1.0)
            cost = part_cost(prices, edge, start, stop)
            if start <= stop and cost + 2 * prices.bias < best:
                best, best_edge = cost + 2 * prices.bias, edge
    return best, best_edge
