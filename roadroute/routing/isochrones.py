"""What lies within a time limit of some points: the roads, and the areas round them."""

import re
import warnings
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from roadroute.arrays import Array, items_of
from roadroute.errors import RoadrouteError, RoadrouteWarning
from roadroute.files.inputs import read_places
from roadroute.network.frames import WGS84
from roadroute.routing.areas import areas_round
from roadroute.routing.engine import Engine
from roadroute.routing.matching import Stretches
from roadroute.routing.matrices import SnappedPlaces
from roadroute.routing.picking import stretch_frame
from roadroute.routing.snapping import as_lat_lon
from roadroute.search.best_first import grow_tree
from roadroute.search.cost import FIELD, SHIFT
from roadroute.search.ends import seed_destination, seed_origin
from roadroute.search.graph import BACKWARD, FORWARD
from roadroute.search.nearest import FRACTION, ROAD
from roadroute.search.reach import note_anchors, passes_within
from roadroute.search.trips import EDGE, FROM, TO

MOST_LIMITS = 100
MOST_MINUTES = 24 * 60

_SIDES = {"from": FORWARD, "to": BACKWARD}


def isochrones(
    engine: Engine,
    max_snap_m: float,
    points: Any,
    minutes: Any,
    direction: str,
    kind: str,
    **reading: Any,
) -> gpd.GeoDataFrame:
    if direction not in _SIDES or kind not in ("areas", "roads"):
        raise RoadrouteError("direction must be 'from' or 'to', and kind 'areas' or 'roads'.")
    limits = _checked(minutes)
    places = SnappedPlaces.of(engine, read_places(_as_places(points), **reading), max_snap_m)
    is_usable = places.codes == 0
    if not len(is_usable):
        raise RoadrouteError("There are no points to start from: give at least one.")
    status, reason = "ok", None
    if not is_usable.any():
        status, reason = places.report[["status", "reason"]].iloc[0]
    elif not is_usable.all():
        warnings.warn(places.left_out_notice("points"), RoadrouteWarning, stacklevel=3)

    reached = passes_by_limit(engine, places.snaps[is_usable], limits, _SIDES[direction])
    if kind == "roads":
        if not len(reached[-1]):
            warnings.warn(reason or "No road is reached.", RoadrouteWarning, stacklevel=3)
        return pd.concat(
            map(_road_frame, [engine] * len(limits), limits, reached), ignore_index=True
        )
    areas, area_km2 = areas_round(engine.network, reached)
    results = {
        "minutes": limits,
        "status": status,
        "reason": pd.array([reason] * len(limits), "str"),
    }
    return gpd.GeoDataFrame(results | {"area_km2": area_km2}, geometry=areas, crs=WGS84)


def _as_places(source: Any) -> Any:
    """Points may come in any form that a route takes. Text that ends like a file's name is one."""
    if isinstance(source, list | tuple):
        return [_as_places(point) for point in source]
    is_typed = isinstance(source, str) and not re.search(r"\.[a-z]{2,}$", source.lower())
    return as_lat_lon(source) if is_typed or isinstance(source, shapely.Geometry) else source


def _checked(minutes: Any) -> Array:
    try:
        limits = np.unique(np.asarray(minutes, float))
    except (TypeError, ValueError):
        limits = np.empty(0)
    if not (0 < len(limits) <= MOST_LIMITS and limits[0] > 0 and limits[-1] <= MOST_MINUTES):
        raise RoadrouteError(
            f"minutes is {minutes!r}: give up to {MOST_LIMITS} numbers "
            f"above 0 and at most {MOST_MINUTES:,}."
        )
    return limits


def passes_by_limit(engine: Engine, snaps: Array, minutes: Array, side: int) -> list[Array]:
    """For each limit, the passes that lie within it. `engine` minimises time."""
    limits_ms = np.rint(60_000 * minutes).astype(np.int64)
    anchor_ms, space = np.full(len(engine.roads.layout.junction), FIELD), engine.scratch.space
    seeds, limit = _all_seeds(engine, snaps, side), (int(limits_ms[-1]) << SHIFT) + FIELD
    tree = grow_tree(engine.roads.graph, engine.weight_by_slot, space, seeds, side, limit)
    note_anchors(engine.roads, tree, space.settled()[0], side, anchor_ms)

    # A search reaches edges at one end. Those that the points lie on are also reached there.
    layout, is_mid_road = engine.roads.layout, snaps[:, FRACTION] % 1 > 0
    if side == FORWARD:
        junctions = layout.junction[(snaps[~is_mid_road][:, [ROAD, FRACTION]] @ (2, 1)).astype(int)]
        anchor_ms[layout.leaving[items_of(layout.leaving_first, junctions)[0]]] = 0
    snaps = snaps[is_mid_road]
    own = 2 * snaps[:, ROAD].astype(np.int64)
    edges = np.flatnonzero(anchor_ms <= limits_ms[-1])
    fractions = np.concatenate(
        (np.full(len(edges), float(side)), snaps[:, FRACTION], 1 - snaps[:, FRACTION])
    )
    spent_ms = np.concatenate((anchor_ms[edges], np.zeros(2 * len(own), np.int64)))
    edges = np.concatenate((edges, own, own + 1))
    by_limit = []
    for limit_ms in limits_ms:
        rows = spent_ms <= limit_ms
        passes = passes_within(
            engine.roads.prices, edges[rows], fractions[rows], limit_ms - spent_ms[rows], side
        )
        by_limit.append(passes[passes[:, FROM] < passes[:, TO]])
    return by_limit


def _all_seeds(engine: Engine, snaps: Array, side: int) -> Array:
    """Each vertex that any of the points seeds, at its least cost."""
    layout, graph, prices = engine.roads
    room = engine.scratch.seeds[0]
    parts = [room[:0]]
    for snap in snaps:
        if side == FORWARD:
            count = seed_origin(layout, prices, snap, room)
        else:
            count = seed_destination(layout, graph, prices, snap, False, room)
        parts.append(room[:count].copy())
    seeds = np.concatenate(parts)
    seeds = seeds[np.lexsort((seeds[:, 1], seeds[:, 0]))]
    return seeds[np.diff(seeds[:, 0], prepend=-1) > 0]


def _road_frame(engine: Engine, minutes: float, passes: Array) -> gpd.GeoDataFrame:
    stretches = Stretches(passes[:, EDGE].astype(np.int64), passes[:, FROM], passes[:, TO])
    frame = stretch_frame(engine.network, stretches.along_roads().merged())
    frame.insert(0, "minutes", minutes)
    return frame
