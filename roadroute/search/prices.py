"""What any part of any edge costs, with closed and slowed stretches in force.

Edge `2 * road` runs along its road and edge `2 * road + 1` against it. Fractions run from 0 to 1
in the edge's own direction.
"""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.search.cost import CLOSED, SHIFT
from roadroute.search.jit import i64, inlined, kernel, step

USABLE, UNUSABLE, SHUT = 0, 1, 2
BY_TIME, BY_DISTANCE, BY_OWN_COST = 0, 1, 2

# The columns of `Prices.edges`.
STATE, TIME_MS, LENGTH_CM, FIRST_STRETCH = range(4)
# The columns of `Prices.stretches`.
START, STOP, PACE_MS = range(3)


class Prices(NamedTuple):
    """The costs of edges and turns under one measure and one scenario.

    An edge is `UNUSABLE` if it does not exist or is avoided, and `SHUT` if it is wholly closed.
    Its stretches end where those of the next row begin, so `edges` has a spare row. They are
    sorted and do not overlap. `PACE_MS` is how long the whole edge would take at a stretch's
    speed: infinite if that is closed. A barrier is a closed stretch of no length.

    Own costs, by edge, are scaled up to fill both fields of a cost, so that the milliseconds
    added to them only break ties. Where they are negative, the search weights are shifted by a
    `potential` for each vertex and every seed is raised by `bias`, so that neither is negative.
    Otherwise both are zero.
    """

    measure: int
    edges: Array
    stretches: Array
    own_cost: Array
    turn_ms: Array
    turn_cost: Array
    potential: Array
    bias: int


@inlined
def _stretches(prices: Prices, edge: int) -> range:
    return range(prices.edges[edge, FIRST_STRETCH], prices.edges[edge + 1, FIRST_STRETCH])


@inlined
def elapsed_ms(prices: Prices, edge: int, fraction: float) -> int:
    """The time from an edge's start. Every part is a difference of these, so parts add up."""
    usual = prices.edges[edge, TIME_MS]
    elapsed = usual * fraction
    for row in _stretches(prices, edge):
        stretch = prices.stretches[row]
        if stretch[START] < fraction and stretch[PACE_MS] < np.inf:
            elapsed += (min(fraction, stretch[STOP]) - stretch[START]) * (stretch[PACE_MS] - usual)
    return int(elapsed + 0.5)


@inlined
def share_of(whole: int, start: float, stop: float) -> int:
    return int(np.rint(whole * stop) - np.rint(whole * start))


@step
def part_cost(prices: Prices, edge: int, start: float, stop: float) -> int:
    if prices.edges[edge, STATE] != USABLE:
        return CLOSED
    for row in _stretches(prices, edge):
        stretch = prices.stretches[row]
        if stretch[PACE_MS] == np.inf and stretch[START] < stop and start < stretch[STOP]:
            return CLOSED
    time_ms = elapsed_ms(prices, edge, stop) - elapsed_ms(prices, edge, start)
    length_cm = share_of(prices.edges[edge, LENGTH_CM], start, stop)
    if prices.measure == BY_TIME:
        return (time_ms << SHIFT) + length_cm
    if prices.measure == BY_DISTANCE:
        return (length_cm << SHIFT) + time_ms
    return share_of(prices.own_cost[edge], start, stop) + time_ms


@step
def is_closed_at(prices: Prices, edge: int, fraction: float) -> bool:
    for row in _stretches(prices, edge):
        stretch = prices.stretches[row]
        if stretch[PACE_MS] == np.inf and stretch[START] <= fraction <= stretch[STOP]:
            return True
    return bool(prices.edges[edge, STATE] == SHUT)


@kernel
def arc_weights(prices: Prices, vertex_edge: Array, head: Array) -> Array:
    """An arc costs its turn plus the whole edge that it enters."""
    whole, weight = np.empty(len(vertex_edge), np.int64), np.empty(len(head), np.int64)
    for vertex in range(len(whole)):
        whole[vertex] = part_cost(prices, i64(vertex_edge[vertex]), 0.0, 1.0)
    for arc in range(len(head)):
        turn, edge = prices.turn_cost[arc], whole[head[arc]]
        weight[arc] = CLOSED if turn == CLOSED or edge == CLOSED else turn + edge
    return weight
