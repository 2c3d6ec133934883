"""A GIS layer of road lines, read into the raw form."""

from collections.abc import Mapping

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj.exceptions import ProjError

from roadroute import limits
from roadroute.arrays import Array, group_offsets
from roadroute.errors import LimitError, RoadrouteError
from roadroute.osm.columns import match_columns, read_tags, read_way_ids
from roadroute.osm.raw import MISSING, RawRoads, Source, to_units
from roadroute.osm.tags import Tags


def read_lines(
    layer: gpd.GeoDataFrame, *, name: str, columns: Mapping[str, str] | None = None
) -> RawRoads:
    """Read a layer of lines as roads.

    Lines join wherever they share a vertex, unless the `layer`, `bridge` or `tunnel` column
    shows that one passes over the other there.

    Parameters
    ----------
    layer
        Lines in any CRS. Rows that hold no line are passed over.
    name
        What to call the layer in messages and in the network's description.
    columns
        The layer's column for an OSM key or for `way_id`, where it is not named so already.
    """
    lines, rows = _lines_of(layer, name)
    points, line_of = shapely.get_coordinates(lines, return_index=True)
    lon_lat = to_units(points)
    if (lon_lat == MISSING).any():
        raise RoadrouteError(
            f"The coordinates of {name} do not fit its coordinate system: set the right one."
        )
    matched = match_columns(layer, columns or {}, name)
    tags = read_tags(layer, matched, name).take(rows)
    first = group_offsets(line_of, len(lines))
    return RawRoads(
        way_ids=read_way_ids(layer, matched)[rows],
        way_first=first,
        way_tags=tags,
        node_ids=_node_ids(lon_lat, first, _levels(tags)[line_of]),
        lon_lat=lon_lat,
        tagged_node_ids=np.empty(0, np.int64),
        node_tags=Tags.from_dicts([]),
        restrictions=[],
        source=Source(name, holds_restrictions=False),
    ).in_id_order()


def _lines_of(layer: gpd.GeoDataFrame, name: str) -> tuple[Array, Array]:
    """Every single line in longitude and latitude, and the row that holds it."""
    has_geometry = getattr(layer, "active_geometry_name", None) is not None
    shapes = np.asarray(layer.geometry if has_geometry else [], object)
    if shapely.get_num_coordinates(shapes).sum() > limits.WAY_NODES:
        raise LimitError(f"{name} has over {limits.WAY_NODES:,} vertices: clip it to your area.")
    members, rows = shapely.get_parts(shapes, return_index=True)
    parts, member_of = shapely.get_parts(members, return_index=True)  # a collection's multi-lines
    is_line = shapely.get_num_points(parts) >= 2
    if not is_line.any():
        raise RoadrouteError(f"{name} holds no lines: choose a layer of road centre lines.")
    if layer.crs is None:
        raise RoadrouteError(
            f"{name} has no coordinate system: set one, or keep a shapefile's .prj file beside it."
        )
    try:
        lines = gpd.array.from_shapely(parts[is_line], layer.crs).to_crs(4326)
    except ProjError as error:
        raise RoadrouteError(
            f"The coordinate system of {name} is not tied to the Earth: set one that is."
        ) from error
    return np.asarray(lines), rows[member_of[is_line]]


def _levels(tags: Tags) -> Array:
    """Each line's height: its `layer`, or else 1 for a bridge and -1 for a tunnel."""
    bridge, tunnel = (
        pd.Series(tags.column(key)).fillna("no").ne("no").to_numpy(int)
        for key in ("bridge", "tunnel")
    )
    layers = np.nan_to_num(pd.to_numeric(tags.column("layer"), errors="coerce"))
    return np.asarray(np.where(layers != 0, layers.clip(-99, 99), bridge - tunnel).astype(np.int64))


def _node_ids(lon_lat: Array, first: Array, levels: Array) -> Array:
    """Number the vertices, so that those which join share a number.

    A spot has one node for each level that passes through it. An end whose own level does not
    pass, such as a bridge coming down onto a street, joins the level nearest the ground.
    """
    lon, lat = lon_lat.astype(np.int64).T
    _, spots = np.unique((lon << 32) + lat, return_inverse=True)
    ranks = 2 * np.abs(levels) - (levels > 0)  # the ground first
    span = ranks.max() + 1
    floors, floor_of, counts = np.unique(
        spots * span + ranks, return_inverse=True, return_counts=True
    )
    is_inner = np.ones(len(spots), bool)
    is_inner[first[:-1]] = is_inner[first[1:] - 1] = False
    passes = np.bincount(floor_of, is_inner) > 0
    passes |= (floors % span == 0) & (counts > 1)  # a street may be cut under a bridge
    lowest = np.full(spots.max() + 1, span)
    np.minimum.at(lowest, floors[passes] // span, floors[passes] % span)
    joined = np.where(passes[floor_of], ranks, lowest[spots])
    return np.unique(spots * (span + 1) + joined, return_inverse=True)[1] + 1
