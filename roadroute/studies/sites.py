"""Points on roads that stand for a zone, or for a whole network."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from roadroute.arrays import Array, offsets, owners
from roadroute.files.inputs import Zones
from roadroute.network.building import part_lengths_m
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


def frontages(network: Network) -> tuple[Array, Array, Array]:
    """The middle (lon, lat), length and connected part of each segment that could have an address.

    They come in an order that keeps neighbours together.
    """
    roads, tree = network.core.roads, network.core.segments
    is_public = network.core.turns.layout.is_public.reshape(-1, 2).any(axis=1)
    has_addresses = is_public & ~tree.is_poor & (roads.flags & (MOTORWAY | LINK) == 0)
    point, road = tree.segments[has_addresses[tree.segments[:, 1]] | ~has_addresses.any()].T
    shapes = roads.shapes
    length_m = (shapes.fraction[point + 1] - shapes.fraction[point]) * shapes.length_m[road]
    return (
        (shapes.lon_lat[point] + shapes.lon_lat[point + 1]) / 2,
        length_m + 1e-9,
        part_lengths_m(roads, network.core.turns)[0][road],
    )


def spread(length_m: Array, count: int, offset: Array | float = 0.5) -> Array:
    """Pick distinct rows at even steps of the total length, and so all over the area."""
    reached = np.cumsum(length_m)
    return np.unique(reached.searchsorted((np.arange(count) + offset) / count * reached[-1]))


def zone_sites(network: Network, zones: Zones, per_zone: int) -> Sites:
    """Several points on the roads inside each zone, on the connected part that has most of them.

    A zone that is a point keeps it. One with no road inside gets its point nearest to a road.
    """
    lon_lat, length_m, part = frontages(network)
    shapes = shapely.make_valid(zones.table.geometry.to_numpy())
    is_area = shapely.get_dimensions(shapes) == 2
    index = shapely.STRtree(shapely.points(lon_lat) if is_area.any() else [])
    chosen = []
    for shape, has_area in zip(shapes, is_area, strict=True):
        if not has_area:
            chosen.append(shapely.get_coordinates(shape.representative_point()))
        elif len(rows := np.sort(index.query(shape, "intersects"))):
            rows = rows[part[rows] == np.bincount(part[rows], length_m[rows]).argmax()]
            chosen.append(lon_lat[rows[spread(length_m[rows], per_zone)]])
        else:
            gap = shapely.shortest_line(shape, index.geometries[index.nearest(shape)])
            chosen.append(shapely.get_coordinates(gap)[:1])
    return Sites(np.concatenate(chosen)[:, ::-1], offsets(np.array([len(c) for c in chosen])))


def zone_layer(zones: Zones, results: Mapping[str, Any]) -> gpd.GeoDataFrame:
    """The user's zones, with results beside their own columns."""
    own = pd.DataFrame(zones.table.drop(columns=zones.table.active_geometry_name))
    table = with_results(own, results, "geometry")
    return gpd.GeoDataFrame(table, geometry=zones.table.geometry.to_numpy(), crs=WGS84)
