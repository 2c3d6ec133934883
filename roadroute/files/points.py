"""Points from a table's columns or geometry, with a reason for each row that has none."""

from typing import Any

import numpy as np
import pandas as pd
import pyproj
import shapely

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.files.columns import Columns, blanks, numbers, require_column
from roadroute.files.coordinates import range_problem
from roadroute.files.tables import WGS84, parse_crs

Located = tuple[Array, Array]
"""(lat, lon) rows, NaN where bad, and for each row None or what is wrong with it."""


def from_columns(table: pd.DataFrame, prefix: str, columns: Columns, crs: Any) -> Located:
    """The points in the columns whose roles are `prefix` + lat and `prefix` + lon."""
    headers = [require_column(table, prefix + axis, columns) for axis in ("lat", "lon")]
    values = np.column_stack([numbers(table[header]) for header in headers])
    subject = {"": "the point", "from_": "the origin", "to_": "the destination"}[prefix]
    points, problems = checked(values if crs is None else unprojected(values, crs), subject)
    for axis in (1, 0):
        bad = np.flatnonzero(np.isnan(values[:, axis]))
        if len(bad):
            problems[bad] = not_numbers(table[headers[axis]].iloc[bad])
    return points, problems


def not_numbers(cells: pd.Series) -> list[str]:
    """Why each of these cells gives no number."""
    return [
        f"{cells.name} is empty" if blank else f"{cells.name} is not a number: {str(cell)[:40]!r}"
        for cell, blank in zip(cells, blanks(cells), strict=True)
    ]


def from_geometry(shapes: Array, subject: str = "the point") -> Located:
    """A point on each shape."""
    spots = shapely.point_on_surface(shapes)
    # A point's bounds are its coordinates, and NaN if it is missing or empty.
    return checked(shapely.bounds(spots)[:, [1, 0]], subject)


def line_ends(shapes: Array) -> tuple[Located, Located]:
    """The first and the last vertex of each line."""
    lines = np.where(shapely.get_dimensions(shapes) == 1, shapes, np.array(None))
    first = shapely.get_point(shapely.get_geometry(lines, 0), 0)
    last = shapely.get_point(shapely.get_geometry(lines, -1), -1)
    origins = from_geometry(first, "the origin")
    origins[1][shapely.is_missing(first)] = "the geometry is not a line"
    return origins, from_geometry(last, "the destination")


def checked(points: Array, subject: str = "the point") -> Located:
    """Blank out the (lat, lon) rows that are missing or out of range, in a copy."""
    points = np.array(points, dtype=np.float64, order="C")
    problems = np.full(len(points), None, dtype=object)
    bad = np.flatnonzero(~((np.abs(points[:, 0]) <= 90) & (np.abs(points[:, 1]) <= 180)))
    problems[bad] = [f"{subject} {_problem(lat, lon)}" for lat, lon in points[bad].tolist()]
    points[bad] = np.nan
    return points, problems


def _problem(lat: float, lon: float) -> str:
    if np.isnan(lat + lon):
        return "is missing"
    if min(abs(lat), abs(lon)) > 360:
        return "is out of range for degrees: if x and y are projected, name their CRS"
    return range_problem(lat, lon)


def unprojected(y_x: Array, crs: Any) -> Array:
    """(lat, lon) rows from (y, x) rows in another coordinate system."""
    system = parse_crs(crs)
    sizes = np.abs(y_x[~np.isnan(y_x)])
    if system.is_projected and len(sizes) and sizes.max() <= 180:
        raise RoadrouteError(
            f"The coordinates look like degrees, not {system.name}: "
            "leave the CRS out, or name the x and y columns."
        )
    transformer = pyproj.Transformer.from_crs(system, WGS84, always_xy=True)
    lon, lat = transformer.transform(y_x[:, 1].tolist(), y_x[:, 0].tolist())
    return np.column_stack((lat, lon))
