"""One leg of a route, by any algorithm."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.network.roads import edge_starts
from roadroute.routing.engine import Engine
from roadroute.search import trips
from roadroute.search.best_first import Found, path_through
from roadroute.search.bounds import Bounds
from roadroute.search.climbing import climb_path
from roadroute.search.cost import INFINITE
from roadroute.search.ends import direct_trip, seed_destination, seed_origin
from roadroute.search.graph import FORWARD
from roadroute.search.labels import label_path
from roadroute.search.method import ON_A_HIERARCHY, WITH_A_QUEUE, Method
from roadroute.search.nearest import FRACTION, LAT, LON, ROAD
from roadroute.search.trips import NO_ROUTE, OK

OUT_OF_BUDGET = 4
STATUSES = ("ok", "no_route", "off_network", "inside_closure", "out_of_budget")

ALGORITHMS = ("auto", *WITH_A_QUEUE, *ON_A_HIERARCHY)

NO_PASSES = np.empty((0, 5))


class Leg(NamedTuple):
    status: int
    passes: Array = NO_PASSES
    time_ms: int = 0
    length_cm: int = 0
    settled: int = 0
    max_queue: int = 0


class Ends(NamedTuple):
    """The seeds of a leg, and the trip that needs no search."""

    sources: Array
    targets: Array
    direct_cost: int
    direct_edge: int


def ends_of(engine: Engine, origin: Array, destination: Array, for_label: bool = False) -> Ends:
    layout, graph, prices = engine.roads
    out, back = engine.scratch.seeds
    return Ends(
        out[: seed_origin(layout, prices, origin, out)],
        back[: seed_destination(layout, graph, prices, destination, for_label, back)],
        *direct_trip(layout, prices, origin, destination),
    )


def find_leg(
    engine: Engine,
    origin: Array,
    destination: Array,
    method: Method,
    first_edge: int | None = None,
    timed_by: Engine | None = None,
) -> Leg:
    if method.algorithm == "ch" and first_edge is None and timed_by is None:
        return _leg_in_one_call(engine, origin, destination)
    layout, _, prices = engine.roads
    if status := trips.end_status(layout, prices, origin, destination):
        return Leg(status)
    for_label = method.algorithm == "hub_labels" and not _are_near(engine, origin, destination)
    ends = ends_of(engine, origin, destination, for_label)
    if first_edge is not None:
        is_there = (origin[[ROAD, FRACTION]] == destination[[ROAD, FRACTION]]).all()
        ends = ends if is_there else _only_by(engine, ends, first_edge)
    if method.algorithm in WITH_A_QUEUE:
        found = _search(engine, ends, method)
    else:
        found = _climb(engine, ends, for_label)

    if not found.is_complete and found.cost >= INFINITE:
        return _partial_leg(engine, origin, destination, ends, found)
    if found.cost >= INFINITE:
        return Leg(NO_ROUTE, settled=found.settled, max_queue=found.max_queue)
    leg = leg_along(timed_by or engine, origin, destination, ends, found.path)
    return Leg(
        OK if found.is_complete else OUT_OF_BUDGET, *leg[1:4], found.settled, found.max_queue
    )


def _leg_in_one_call(engine: Engine, origin: Array, destination: Array) -> Leg:
    """As a batch of one, which spares the quickest search several calls into kernels."""
    route_trips, totals, room = engine.one_trip
    route_trips(origin[None], destination[None], totals, room)
    status, _, time_ms, length_cm, settled, count = totals.tolist()[0]
    return Leg(status, room[:count].copy(), time_ms, length_cm, settled)


def leg_along(engine: Engine, origin: Array, destination: Array, ends: Ends, path: Array) -> Leg:
    """The leg that follows these vertices, or the direct trip if there are none."""
    last_edge = trips.edge_after(ends.targets, int(path[-1])) if len(path) else ends.direct_edge
    passes = np.empty((len(path) + 1, 5))
    count, ms, cm = trips.list_passes(engine.roads, origin, destination, path, last_edge, passes)
    return Leg(OK, passes[:count], ms, cm)


def _are_near(engine: Engine, origin: Array, destination: Array) -> bool:
    by_road = engine.roads.layout.junction.reshape(-1, 2)
    return not {*by_road[int(origin[ROAD])]}.isdisjoint(by_road[int(destination[ROAD])])


def _only_by(engine: Engine, ends: Ends, edge: int) -> Ends:
    sources = ends.sources[engine.roads.layout.vertex_edge[ends.sources[:, 0]] == edge]
    return ends._replace(
        sources=sources, direct_cost=INFINITE if ends.direct_edge != edge else ends.direct_cost
    )


def _search(engine: Engine, ends: Ends, method: Method) -> Found:
    bounds = Bounds()
    if method.algorithm == "astar":
        bounds = engine.straight_line
    elif method.algorithm in ("alt", "bidirectional_astar"):
        bounds = engine.with_landmarks
    if not (len(ends.sources) and len(ends.targets)):
        return Found(ends.direct_cost, np.empty(0, np.uint32), 0, 0)
    graph, space = engine.roads.graph, engine.scratch.space
    return method.search(graph, engine.weight_by_slot, space, bounds, ends[:2], ends.direct_cost)


def _climb(engine: Engine, ends: Ends, by_labels: bool) -> Found:
    parts = engine.network.hierarchy, engine.metric, engine.scratch.climb, engine.roads.graph.head
    labelled = label_path(*parts, ends.sources, ends.targets) if by_labels else None
    cost, path, settled = labelled or climb_path(
        *parts, ends.sources, ends.targets, ends.direct_cost
    )
    return Found(cost, path, settled, 0)


def _partial_leg(
    engine: Engine, origin: Array, destination: Array, ends: Ends, found: Found
) -> Leg:
    """The path to the settled vertex that ends nearest to the destination."""
    vertices, sides = engine.scratch.space.settled()
    vertices = vertices[sides == FORWARD] if FORWARD in sides else ends.sources[:, 0]
    lon, lat = edge_starts(
        engine.network.core.roads.shapes, engine.roads.layout.vertex_edge[vertices] ^ 1
    ).T
    away = np.hypot((lon - destination[LON]) * np.cos(np.radians(lat)), lat - destination[LAT])
    path = path_through(engine.scratch.space, int(vertices[away.argmin()]))
    junction = destination.copy()
    junction[FRACTION] = 1  # so that the last edge is followed to its end
    passes = np.empty((len(path), 5))
    trips.list_passes(engine.roads, origin, junction, path, -1, passes)
    return Leg(OUT_OF_BUDGET, passes, 0, 0, found.settled, found.max_queue)
