"""Points on roads that stand for a zone, or for a whole network."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from roadroute.arrays import Array, group_offsets, owners
from roadroute.files.inputs import Zones
from roadroute.network.frames import WGS84
from roadroute.network.network import Network
from roadroute.network.roads import LINK, MOTORWAY
from roadroute.routing.batches import with_results


class Sites(NamedTuple):
    """Zone z has the (lat, lon) rows `first[z]:first[z + 1]`, and at least one."""

    lat_lon: Array
    first: Array

    @property
    def zone(self) -> Array:
        return owners(self.first)


def frontages(network: Network) -> tuple[Array, Array]:
    """The middle (lon, lat) and the length of each segment of road that could have an address.

    They come in an order that keeps neighbours together.
    """
    roads, tree = network.core.roads, network.core.segments
    is_public = network.core.turns.is_public.reshape(-1, 2).any(axis=1)
    has_addresses = is_public & ~tree.is_poor & (roads.flags & (MOTORWAY | LINK) == 0)
    point, road = tree.segments[has_addresses[tree.segments[:, 1]] | ~has_addresses.any()].T
    shapes = roads.shapes
    length_m = (shapes.fraction[point + 1] - shapes.fraction[point]) * shapes.length_m[road]
    return (shapes.lon_lat[point] + shapes.lon_lat[point + 1]) / 2, length_m + 1e-9


def spread(length_m: Array, count: int, offset: Array | float = 0.5) -> Array:
    """Pick distinct rows at even steps of the total length, and so all over the area."""
    reached = np.cumsum(length_m)
    return np.unique(reached.searchsorted((np.arange(count) + offset) / count * reached[-1]))


def zone_sites(network: Network, zones: Zones, per_zone: int) -> Sites:
    """Several points on roads inside each zone. A point, or a zone with no road, has one."""
    lon_lat, length_m = frontages(network)
    shapes = zones.table.geometry.to_numpy()
    areas = shapely.make_valid(
        np.where(shapely.get_dimensions(shapes) == 2, shapes, np.array(None))
    )
    zone = row = np.empty(0, np.int64)
    if not shapely.is_missing(areas).all():
        zone, row = shapely.STRtree(shapely.points(lon_lat)).query(areas, "intersects")
    inside, middles = (
        group_offsets(zone, len(shapes)),
        shapely.get_coordinates(shapely.point_on_surface(shapes)),
    )
    chosen = []
    for number in range(len(shapes)):
        rows = np.sort(row[inside[number] : inside[number + 1]])
        chosen.append(
            lon_lat[rows[spread(length_m[rows], per_zone)]] if len(rows) else middles[[number]]
        )
    first = np.cumsum([0, *map(len, chosen)])
    return Sites(np.concatenate([np.empty((0, 2)), *chosen])[:, ::-1], first)


def zone_layer(zones: Zones, results: Mapping[str, Any]) -> gpd.GeoDataFrame:
    """The user's zones, with results beside their own columns."""
    own = pd.DataFrame(zones.table.drop(columns=zones.table.active_geometry_name))
    table = with_results(own, results, "geometry")
    return gpd.GeoDataFrame(table, geometry=zones.table.geometry.to_numpy(), crs=WGS84)
