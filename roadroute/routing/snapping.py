"""Put points on roads, and say why where that fails."""

from typing import Any, NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.files.coordinates import parse_point
from roadroute.network.network import Network
from roadroute.search.nearest import DISTANCE_M, ROAD, snap_points

MAX_SNAP_M = 1000.0


class Snap(NamedTuple):
    """The (lat, lon) on the nearest road, and how far the point that was given lies from it."""

    point: tuple[float, float]
    distance_m: float


def as_lat_lon(point: Any) -> tuple[float, float]:
    """From a (lat, lon) pair, typed text or a Shapely point."""
    if isinstance(point, str):
        return parse_point(point)
    try:
        lat, lon = (point.y, point.x) if hasattr(point, "geom_type") else map(float, point)
    except (AttributeError, TypeError, ValueError):
        lat = lon = np.nan
    if not (abs(lat) <= 180 and abs(lon) <= 180):
        raise RoadrouteError(f"{point!r} is not a point: give (latitude, longitude) in degrees.")
    return lat, lon


def snap(network: Network, lat_lon: Array, max_snap_m: float) -> Array:
    """Rows as in `search.nearest`. A point too far away keeps its distance but has no road."""
    return snap_points(network.core.roads.shapes, network.core.segments, lat_lon, max_snap_m)


def snap_all(network: Network, lat_lon: Array, max_snap_m: float) -> Array:
    """`snap`, for an array of any layout."""
    return snap(network, np.array(lat_lon, float, order="C").reshape(-1, 2), float(max_snap_m))


def off_network_reasons(
    network: Network, lat_lon: Array, snaps: Array, max_snap_m: float, role: str
) -> Array:
    """A sentence for each point that has no road, and None for the others."""
    reasons, rows = np.full(len(snaps), None, object), np.flatnonzero(snaps[:, ROAD] < 0)
    fits_swapped = snap_all(network, lat_lon[rows, ::-1], max_snap_m)[:, ROAD] >= 0
    for row, away_m, is_swapped in zip(rows, snaps[rows, DISTANCE_M], fits_swapped, strict=True):
        where = "not on the globe"
        if not np.isnan(away_m):
            far = f"{away_m:,.0f} m" if away_m < 10_000 else f"{away_m / 1000:,.0f} km"
            where = f"{far} from the nearest road"
        cure = f"choose a point within {max_snap_m:,.0f} m of one"
        if is_swapped:
            cure = "its latitude and longitude seem to be swapped"
        reasons[row] = f"{role.capitalize()} is {where}: {cure}."
    return reasons
