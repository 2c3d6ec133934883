"""How far along each edge a time limit lets one get, and the cells of a grid that this covers."""

import numpy as np

from roadroute.arrays import Array
from roadroute.search.cost import SHIFT
from roadroute.search.graph import FORWARD
from roadroute.search.jit import i64, kernel, lean_kernel, u64
from roadroute.search.prices import Prices, part_cost
from roadroute.search.trips import EDGE, FROM, TO, Roads


@lean_kernel
def note_anchors(roads: Roads, tree: Array, settled: Array, side: int, anchor_ms: Array) -> None:
    """Lower each edge's time to its start (`FORWARD`) or from its end, given a search's costs."""
    layout, graph, prices = roads
    for vertex in settled:
        if side == FORWARD:
            for arc in range(graph.first[FORWARD, vertex], graph.first[FORWARD, vertex + 1]):
                edge = layout.vertex_edge[graph.other[FORWARD, arc]]
                anchor_ms[edge] = min(
                    anchor_ms[edge], (tree[vertex] + prices.turn_cost[arc]) >> SHIFT
                )
        elif vertex == layout.vertex_first[layout.vertex_edge[vertex]]:
            anchor_ms[layout.vertex_edge[vertex]] = tree[vertex] >> SHIFT


@kernel
def passes_within(
    prices: Prices, edges: Array, fractions: Array, left_ms: Array, side: int
) -> Array:
    """The part of each edge that lies within the time left, after or before a fraction of it."""
    passes = np.zeros((len(edges), 5))
    for row in range(len(edges)):
        anchor = near = fractions[row]
        far = probe = 1.0 if side == FORWARD else 0.0
        for _ in range(24):
            cost = part_cost(prices, i64(edges[row]), min(anchor, probe), max(anchor, probe))
            if cost >> SHIFT <= left_ms[row]:
                near = probe
            else:
                far = probe
            if near == far:
                break
            probe = (near + far) / 2
        passes[row, EDGE] = edges[row]
        passes[row, FROM], passes[row, TO] = min(anchor, near), max(anchor, near)
    return passes


@lean_kernel
def paint(lon_lat: Array, first: Array, corner: Array, cell: Array, grid: Array) -> None:
    """Mark the cells under lines. `corner` is the middle of the first cell."""
    per_lon, per_lat = 1 / cell[0], 1 / cell[1]
    for line in range(len(first) - 1):
        for point in range(u64(first[line]), u64(first[line + 1] - 1)):
            here, onward = lon_lat[point], lon_lat[point + u64(1)]
            x, y = (here[0] - corner[0]) * per_lon + 0.5, (here[1] - corner[1]) * per_lat + 0.5
            dx, dy = (onward[0] - here[0]) * per_lon, (onward[1] - here[1]) * per_lat
            steps = int(max(abs(dx), abs(dy))) + 1
            for taken in range(steps + 1):
                grid[u64(y + dy * taken / steps), u64(x + dx * taken / steps)] = True
