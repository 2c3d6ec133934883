"""Trips, places, zones and speeds, from any source that `read_table` takes.

Every reader takes `columns`, the user's header for each role whose header is not a usual one, and
`crs`, the coordinate system of projected x and y columns or of a layer that states none.
"""

import os
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.files import points
from roadroute.files.columns import (
    Columns,
    amounts,
    blanks,
    counts,
    find_column,
    listed,
)
from roadroute.files.tables import WGS84, Source, has_geometry, read_table
from roadroute.files.way_speeds import read_way_speeds
from roadroute.files.zone_trips import read_zone_trips

__all__ = [
    "TRIP_ROLES",
    "Places",
    "Trips",
    "Zones",
    "read_places",
    "read_trips",
    "read_way_speeds",
    "read_zone_trips",
    "read_zones",
]

TRIP_ROLES = ("from_lat", "from_lon", "to_lat", "to_lon")


class Trips(NamedTuple):
    """The user's rows. A bad one has NaN ends and its reason in `problems`. A bad weight is 0."""

    table: pd.DataFrame
    origins: Array
    destinations: Array
    weights: Array
    problems: Array


class Places(NamedTuple):
    """The user's rows. A bad one has a NaN point and has its reason in `problems`."""

    table: pd.DataFrame
    points: Array
    ids: pd.Index
    problems: Array


class Zones(NamedTuple):
    """Polygons or points. A count is None if the table has no such column."""

    table: gpd.GeoDataFrame
    ids: pd.Index
    population: Array | None
    jobs: Array | None


def read_trips(source: Source, *, columns: Columns = None, crs: Any = None) -> Trips:
    """Read trips from four coordinate columns, or from the two ends of each line of a layer."""
    table = read_table(source, crs=crs)
    if has_geometry(table) and not all(find_column(table, role, columns) for role in TRIP_ROLES):
        shapes = table.geometry.to_numpy()
        if len(shapes) and not (shapely.get_dimensions(shapes) == 1).any():
            raise RoadrouteError(
                f"The layer has no lines: draw each trip as one, or add {', '.join(TRIP_ROLES)}."
            )
        start, end = points.line_ends(shapes)
    else:
        start, end = (points.from_columns(table, side, columns, crs) for side in ("from_", "to_"))
    (origins, start_problems), (destinations, end_problems) = start, end
    weights, problems = _weights(table, find_column(table, "trips", columns))
    for graver in (end_problems, start_problems):
        problems = np.where(graver.astype(bool), graver, problems)
    bad = problems.astype(bool)
    origins[bad] = destinations[bad] = np.nan
    weights[~(weights > 0)] = 0
    return Trips(table, origins, destinations, weights, problems)


def _weights(table: pd.DataFrame, header: str | None) -> tuple[Array, Array]:
    problems = np.full(len(table), None, dtype=object)
    if header is None:
        return np.ones(len(table)), problems
    weights = amounts(table, header)
    problems[weights < 0] = f"{header} is negative"
    problems[np.isnan(weights)] = points.not_numbers(table[header][np.isnan(weights)])
    return weights, problems


def read_places(source: Any, *, columns: Columns = None, crs: Any = None) -> Places:
    """Read places from a table, a layer, a sequence of `(lat, lon)` or one `(lat, lon)`.

    A layer gives a point on each geometry, unless `columns` names its lat and lon.
    """
    if isinstance(source, gpd.GeoSeries):
        source = source.to_frame("geometry")
    if not isinstance(source, pd.DataFrame | str | os.PathLike):
        pairs = _pairs(source)
        spots, problems = points.checked(pairs if crs is None else points.unprojected(pairs, crs))
        table = pd.DataFrame(pairs, columns=_LAT_LON.copy())
        return Places(table, spots, table.index, problems)
    table = read_table(source, crs=crs)
    if _uses_geometry(table, columns):
        spots, problems = points.from_geometry(table.geometry.to_numpy())
    else:
        spots, problems = points.from_columns(table, "", columns, crs)
    return Places(table, spots, _ids(table, columns), problems)


_LAT_LON = pd.Index(["lat", "lon"])


def _pairs(source: Any) -> Array:
    try:
        pairs = np.asarray(source, dtype=np.float64)
        if pairs.shape in ((0,), (2,)) or pairs.shape[1:] == (2,):
            return pairs.reshape(-1, 2)
    except (TypeError, ValueError):
        pass
    raise RoadrouteError("These are not places: give (lat, lon) pairs, a table or a file's path.")


def _uses_geometry(table: pd.DataFrame, columns: Columns) -> bool:
    return has_geometry(table) and not any((columns or {}).get(role) for role in ("lat", "lon"))


def _ids(table: pd.DataFrame, columns: Columns) -> pd.Index:
    header = find_column(table, "id", columns)
    return table.index if header is None else pd.Index(table[header])


def read_zones(source: Source, *, columns: Columns = None, crs: Any = None) -> Zones:
    """Read zones from a layer, or as points from a table with lat and lon."""
    table = read_table(source, crs=crs)
    ids = _ids(table, columns)
    if blanks(ids.to_series()).any():
        raise RoadrouteError(f"A zone has no {ids.name or 'id'}: give each zone one.")
    if not ids.is_unique:
        repeated = listed(ids[ids.duplicated()].unique())
        raise RoadrouteError(f"Zone ids are repeated ({repeated}): give each zone its own.")
    if _uses_geometry(table, columns):
        layer = table
        _, problems = points.from_geometry(table.geometry.to_numpy(), "its geometry")
    else:
        spots, problems = points.from_columns(table, "", columns, crs)
        layer = gpd.GeoDataFrame(table, geometry=shapely.points(spots[:, ::-1]), crs=WGS84)
    for row in np.flatnonzero(problems)[:1]:
        raise RoadrouteError(f"Correct or remove zone {ids[row]}: {problems[row]}.")
    headers = (find_column(table, role, columns) for role in ("population", "jobs"))
    population, jobs = (None if header is None else counts(table, header) for header in headers)
    return Zones(layer, ids, population, jobs)
