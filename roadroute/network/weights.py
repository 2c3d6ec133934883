"""Integer prices and weights for a turn graph, before any scenario."""

import numpy as np

from roadroute.arrays import Array, frozen
from roadroute.errors import LimitError
from roadroute.network.roads import RoadTable
from roadroute.network.turns import TurnGraph
from roadroute.search import prices as columns
from roadroute.search.best_first import Space, grow_tree
from roadroute.search.cost import FIELD, INFINITE, SHIFT
from roadroute.search.graph import BACKWARD, FORWARD, seeds_of
from roadroute.search.prices import BY_TIME, UNUSABLE, USABLE, Prices, arc_weights

LONGEST_EDGE = FIELD // 4


def plain_prices(roads: RoadTable, turns: TurnGraph, measure: int = BY_TIME) -> Prices:
    """Time in milliseconds, rounded up so that no edge is free, and length in centimetres."""
    length_cm = np.repeat(np.rint(100 * roads.shapes.length_m), 2)
    time_ms = np.maximum(np.ceil(np.round(1000 * roads.time_s, 3)), 1)
    refuse_long_edges(np.maximum(time_ms, length_cm))
    edges = np.zeros((len(time_ms) + 1, 4), np.int32)
    edges[:-1, columns.STATE] = np.where(np.diff(turns.layout.vertex_first), USABLE, UNUSABLE)
    edges[:-1, columns.TIME_MS], edges[:-1, columns.LENGTH_CM] = time_ms, length_cm
    turn_cost = turns.turn_ms.astype(np.int64) << (SHIFT if measure == BY_TIME else 0)
    return Prices(
        measure,
        frozen(edges),
        frozen(np.empty((0, 3))),
        frozen(np.empty(0)),
        turns.turn_ms,
        frozen(turn_cost),
        frozen(np.zeros(turns.graph.vertex_count, np.int64)),
        0,
    )


def weights_of(turns: TurnGraph, prices: Prices) -> Array:
    """The weight of each arc."""
    return frozen(arc_weights(prices, turns.layout.vertex_edge, turns.graph.head))


def refuse_long_edges(units: Array) -> None:
    if (units > LONGEST_EDGE).any():
        raise LimitError(
            "A road would take over 74 hours or be over 2,600 km long, which is more than costs "
            "can hold: check the speeds and the coordinates."
        )


def refuse_overflow(turns: TurnGraph, weight: Array) -> None:
    """Make sure that going by way of one central vertex fits both fields, whatever the trip."""
    space, centre = Space.of(turns.graph), seeds_of([turns.centre])
    for field in (weight >> SHIFT, weight & FIELD):
        if field[weight < INFINITE].sum() > FIELD // 2:
            by_slot = turns.graph.by_slot(np.where(weight < INFINITE, field, INFINITE))
            trees = (grow_tree(turns.graph, by_slot, space, centre, s) for s in (FORWARD, BACKWARD))
            if sum(tree[tree < INFINITE].max() for tree in trees) > FIELD // 2:
                raise LimitError(
                    "A route could take over 149 hours or be over 5,300 km long, which is more "
                    "than costs can hold: use a smaller region or higher speeds."
                )
