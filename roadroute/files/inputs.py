"""Trips, places, zones and speeds, from any source that `read_table` takes.

Every reader takes `columns`, the user's header for each role whose header is not a usual one, and
`crs`, the coordinate system of projected x and y columns or of a layer that states none.
"""

import os
from dataclasses import dataclass
from functools import cached_property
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
    find_column,
    listed,
    numbers,
    plain,
    require_column,
)
from roadroute.files.tables import WGS84, Source, has_geometry, read_table

TRIP_ROLES = ("from_lat", "from_lon", "to_lat", "to_lon")


class Trips(NamedTuple):
    """The user's rows. A bad one has NaN ends, weighs 0 and has its reason in `problems`."""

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
    weights[bad] = 0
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
        _, problems = points.from_geometry(table.geometry.to_numpy(), "its geometry")
    else:
        spots, problems = points.from_columns(table, "", columns, crs)
        table = gpd.GeoDataFrame(table, geometry=shapely.points(spots[:, ::-1]), crs=WGS84)
    for row in np.flatnonzero(problems)[:1]:
        raise RoadrouteError(f"Correct or remove zone {ids[row]}: {problems[row]}.")
    headers = (find_column(table, role, columns) for role in ("population", "jobs"))
    population, jobs = (None if header is None else counts(table, header) for header in headers)
    return Zones(table, ids, population, jobs)


def counts(table: pd.DataFrame, header: Any) -> Array:
    """A column of numbers from 0 up, in which an empty cell counts 0."""
    values = np.where(blanks(table[header]), 0.0, amounts(table, header))
    refuse_cells(table[header], ~(values >= 0), "a number from 0 up, without separators")
    return values


def refuse_cells(column: pd.Series, bad: Array, wanted: str) -> None:
    """Name the first bad cell of a column, if it has any."""
    for row in np.flatnonzero(bad)[:1]:
        cell = column.iloc[row]
        raise RoadrouteError(
            f"Data row {row + 1} has {'nothing' if pd.isna(cell) else repr(str(cell)[:40])} "
            f"in the column {column.name!r}: write {wanted}."
        )


def read_zone_trips(
    source: Source, zone_ids: Any, *, columns: Columns = None, crs: Any = None
) -> tuple[Array, Array, Array]:
    """Read an origin-destination table, long or wide.

    A long table has from_zone, to_zone and trips. A wide one has a column for each destination,
    and the origins in its first column or its index.

    Returns
    -------
    from_index, to_index, trips
        Positions in `zone_ids`, and the trips between them. Pairs without trips are left out.
    """
    table = read_table(source, crs=crs)
    zones = _ZoneFinder(pd.Index(zone_ids))
    if all(find_column(table, role, columns) for role in ("from_zone", "to_zone")):
        starts, ends = (
            zones.find(table[require_column(table, role, columns)])
            for role in ("from_zone", "to_zone")
        )
        trips = counts(table, require_column(table, "trips", columns))
        return starts[trips > 0], ends[trips > 0], trips[trips > 0]
    if not (zones.positions(table.columns) >= 0).any():
        raise RoadrouteError(
            f"The columns {listed(table.columns)} are not an origin-destination table: "
            "give from_zone, to_zone and trips, or a column for each zone."
        )
    corner_is_zone = zones.positions(table.columns[:1])[0] >= 0
    if not (isinstance(source, pd.DataFrame) and corner_is_zone):
        table = table.set_index(table.columns[0])
    starts, ends = zones.find(table.index), zones.find(table.columns)
    grid = np.column_stack([counts(table, header) for header in table.columns])
    rows, places = np.nonzero(grid)
    return starts[rows], ends[places], grid[rows, places]


@dataclass
class _ZoneFinder:
    """Matches ids as text and, failing that, as numbers, since spreadsheets turn 007 into 7."""

    ids: pd.Index

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {str(zone).strip(): place for place, zone in enumerate(self.ids)}

    @cached_property
    def _by_number(self) -> dict[float, int]:
        values = pd.Series(numbers(self.ids.to_series()))
        unique = values[values.abs() < 2**53].drop_duplicates(keep=False)
        return dict(zip(unique, unique.index, strict=True))

    def positions(self, names: Any) -> Array:
        codes, distinct = pd.factorize(pd.Series(names), use_na_sentinel=False)
        found = [
            self._by_text.get(str(name).strip(), self._by_number.get(value, -1))
            for name, value in zip(distinct, numbers(pd.Series(distinct)), strict=True)
        ]
        return np.asarray(np.array(found, dtype=np.int64)[codes])

    def find(self, names: Any) -> Array:
        found = self.positions(names)
        if (found < 0).any():
            raise RoadrouteError(
                f"The trips name zones that are not among the zones "
                f"({listed(pd.Index(names)[found < 0].unique())}): correct or remove them."
            )
        return found


def read_way_speeds(
    source: Source, *, columns: Columns = None, crs: Any = None
) -> tuple[dict[int, float], dict[int, float]]:
    """Read speeds by OSM way: way_id with speed_kmh or speed_factor, or r5r's layout.

    Returns
    -------
    speed_kmh, speed_factor
        Each by way id. A way is in at most one of them.
    """
    table = read_table(source, crs=crs)
    id_column = table[require_column(table, "way_id", columns)]
    ways = numbers(id_column)
    refuse_cells(id_column, ~(np.abs(ways) < 2**53) | (ways % 1 != 0), "an OSM way's number")
    headers = [find_column(table, role, columns) for role in ("speed_kmh", "speed_factor")]
    if not any(headers):
        require_column(table, "speed_kmh", columns)
    kmh, factor = (_speeds(table, header) for header in headers)
    for header in table.columns:
        if plain(header) == "speedtype":
            kinds = table[header].astype("str").str.strip().str.lower()
            refuse_cells(table[header], ~kinds.isin(["scale", "km/h"]), "scale or km/h")
            scaled = np.asarray(kinds == "scale") & ~np.isnan(kmh)
            kmh, factor = np.where(scaled, np.nan, kmh), np.where(scaled, kmh, factor)
    rows = pd.DataFrame({"way": ways.astype(np.int64), "kmh": kmh, "factor": factor})
    rows = rows.dropna(subset=["kmh", "factor"], how="all").drop_duplicates()
    clashing = rows.way[rows.way.duplicated() | (rows.kmh.notna() & rows.factor.notna())]
    if len(clashing):
        raise RoadrouteError(
            f"Some ways have more than one speed or factor ({listed(clashing.unique())}): keep one."
        )
    by_way = rows.set_index("way")
    return by_way.kmh.dropna().to_dict(), by_way.factor.dropna().to_dict()


def _speeds(table: pd.DataFrame, header: str | None) -> Array:
    if header is None:
        return np.full(len(table), np.nan)
    values = numbers(table[header])
    refuse_cells(table[header], ~(values >= 0) & ~blanks(table[header]), "a number from 0 up")
    return values
