"""Streets that a scenario leaves open, but with no way in or no way out."""

import geopandas as gpd
import numpy as np
import pandas as pd

from roadroute.arrays import Array, owners
from roadroute.network.connectivity import strong_parts
from roadroute.network.network import Network
from roadroute.routing.effects import closed_stretches
from roadroute.routing.engine import Engine
from roadroute.routing.isochrones import passes_by_limit
from roadroute.routing.matching import Stretches
from roadroute.routing.picking import stretch_frame
from roadroute.routing.router import Router
from roadroute.search.cost import FIELD, INFINITE
from roadroute.search.graph import BACKWARD, FORWARD
from roadroute.search.nearest import FRACTION, ROAD
from roadroute.search.trips import EDGE, FROM, TO

_ANY_TIME_MINUTES = np.array([FIELD // 60_000])
_SHORTEST_M = 0.5


def stranded_streets(router: Router) -> gpd.GeoDataFrame:
    """Judged from the main network: the longest part that still hangs together."""
    network, after = router.network, router.engine
    along = 2 * np.arange(len(network.way_ids))
    centre, shut = _centre(after), _closed_both_ways(router)
    lost = []
    for side in (FORWARD, BACKWARD):
        never = _never_reached(network, along, centre, side)
        lost.append(Stretches.joined([_reached(after, centre, side), shut, never]).rest_of(along))
    stranded = Stretches.joined(lost).merged()
    length_m = (stranded.stop - stranded.start) * network.core.roads.shapes.length_m[
        stranded.edge >> 1
    ]
    stranded = stranded.take(length_m > _SHORTEST_M)
    no_way_in, no_way_out = (np.isin(stranded.edge, side.edge) for side in lost)
    problems = pd.array(["cannot be reached", "cannot be left", "cannot be reached or left"], "str")
    columns = {"can_reach": ~no_way_in, "can_leave": ~no_way_out}
    return stretch_frame(network, stranded).assign(
        **columns, problem=problems.take(no_way_in + 2 * no_way_out - 1)
    )


def _centre(engine: Engine) -> Array:
    """A snap in the middle of a public road of the main network."""
    layout, graph, _ = engine.roads
    is_open, edge = engine.weight < INFINITE, layout.vertex_edge
    tail, head = owners(graph.first[FORWARD])[is_open], graph.head[is_open]
    is_entered = np.bincount(head, minlength=len(edge)) > 0
    length_m = engine.network.core.roads.shapes.length_m[edge >> 1]
    length_m = length_m * (is_entered & layout.is_public[edge])
    snap = np.zeros((1, 5))
    is_main = strong_parts(tail, head, length_m) == 0
    snap[0, ROAD], snap[0, FRACTION] = edge[(length_m * is_main).argmax()] >> 1, 0.5
    return snap


def _reached(engine: Engine, centre: Array, side: int) -> Stretches:
    passes = passes_by_limit(engine, centre, _ANY_TIME_MINUTES, side)[0]
    return Stretches(passes[:, EDGE].astype(np.int64), passes[:, FROM], passes[:, TO]).along_roads()


def _never_reached(network: Network, along: Array, centre: Array, side: int) -> Stretches:
    """What is cut off with no scenario. Most scenarios have the same centre, so it is kept."""
    return network.kept(
        ("never reached", centre[0, ROAD], side),
        lambda: _reached(Router(network).engine, centre, side).rest_of(along),
    )


def _closed_both_ways(router: Router) -> Stretches:
    closed = closed_stretches(router.effects)
    along = np.unique(closed.edge & ~1)
    edges = np.append(along, along + 1)
    still_open = closed.rest_of(edges[np.diff(router.engine.roads.layout.vertex_first)[edges] > 0])
    return still_open.along_roads().rest_of(along)
