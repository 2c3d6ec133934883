"""Which way a moving vehicle is going on the road that it snapped to."""

import math

import numpy as np

from roadroute.arrays import Array, items_of
from roadroute.errors import RoadrouteError
from roadroute.osm.rules import CLOSED
from roadroute.routing.engine import Engine
from roadroute.search.ends import is_inside_closure
from roadroute.search.nearest import FRACTION, ROAD

_JUST_BEFORE = 1e-9


def face(engine: Engine, snap: Array, heading: float) -> int | None:
    """The edge that best fits a heading, in degrees clockwise from north.

    A snap on a junction is moved to just before it, so that the next turn is a real turn. It is
    never moved into a closure.
    """
    if not math.isfinite(heading):
        raise RoadrouteError(f"The heading is {heading}: give degrees clockwise from north.")
    roads, (layout, _, prices), road = engine.network.core.roads, engine.roads, int(snap[ROAD])
    if road < 0:
        return None
    is_on_junction = snap[FRACTION] in (0, 1)
    if is_on_junction:
        junction = layout.junction[[2 * road + int(snap[FRACTION])]]
        edges = layout.leaving[items_of(layout.leaving_first, junction)[0]] ^ 1
        edges = edges[[not is_inside_closure(layout, prices, _at_end_of(e, snap)) for e in edges]]
        bearings = roads.bearing[edges ^ 1] + 180
    else:
        start, stop = roads.shapes.first[road : road + 2]
        point = start + roads.shapes.fraction[start:stop].searchsorted(snap[FRACTION]) - 1
        (lon, lat), (next_lon, next_lat) = roads.shapes.lon_lat[point : point + 2]
        along = math.atan2((next_lon - lon) * math.cos(math.radians(lat)), next_lat - lat)
        edges, bearings = 2 * road + np.arange(2), math.degrees(along) + np.array([0, 180])
    error = np.where(
        roads.access[edges] != CLOSED, np.abs((bearings - heading + 180) % 360 - 180), 360
    )
    if error.min(initial=360) > 90:
        return None  # nothing arrives that way, so there is no turn to be spared
    edge = int(edges[error.argmin()])
    if is_on_junction:
        snap[:] = _at_end_of(edge, snap)
    return edge


def _at_end_of(edge: int, snap: Array) -> Array:
    moved = snap.copy()
    moved[ROAD], moved[FRACTION] = edge >> 1, _JUST_BEFORE if edge & 1 else 1 - _JUST_BEFORE
    return moved
