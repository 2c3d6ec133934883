"""The area of a download, checked, widened by its margin and cut into tiles."""

from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import shapely
from pyproj import Proj

from roadroute import limits
from roadroute.errors import LimitError, RoadrouteError

TILE_M = 30_000
# OSMnx widens a query for ways by 500 m, but not one for relations.
RESTRICTION_REACH_M = 550
CURE = "choose a smaller area, or open an .osm.pbf extract of it."


class Tile(NamedTuple):
    """One convex piece of an area, as the polygons to ask for its ways and its restrictions."""

    ways: shapely.Polygon
    restrictions: shapely.Polygon


def outline_of(area: Any) -> Any:
    """A (west, south, east, north) box or a polygon, as valid geometry on the globe."""
    if not isinstance(area, shapely.Geometry):
        try:
            west, south, east, north = map(float, area)
        except (TypeError, ValueError) as error:
            raise RoadrouteError(
                "An area is a place name, a (west, south, east, north) box or a shapely polygon."
            ) from error
        if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
            raise RoadrouteError(
                f"{(west, south, east, north)} is no bounding box: give (west, south, east, north) "
                "in degrees, with west < east and south < north."
            )
        area = shapely.box(west, south, east, north)
    if not (np.abs(area.bounds) <= (180, 90, 180, 90)).all() or not shapely.make_valid(area).area:
        raise RoadrouteError("The area must be a polygon in degrees of longitude and latitude.")
    return shapely.make_valid(area)


def tiles_of(outline: Any, margin_m: float, name: str) -> list[Tile]:
    """Tiles that cover an outline and its margin, leaving out the sea between remote islands."""
    west, south, east, north = outline.bounds
    flat = Proj(proj="aeqd", lon_0=(west + east) / 2, lat_0=(south + north) / 2, ellps="WGS84")
    shape = shapely.transform(shapely.segmentize(outline, 0.1), flat, interleaved=False)
    if not np.abs(shape.bounds).max() + margin_m <= limits.DOWNLOAD_SPAN_KM * 1000 / 2:
        raise LimitError(
            f"With its margin, {name} is over {limits.DOWNLOAD_SPAN_KM:,} km across: {CURE}"
        )
    shape = shape.simplify(10).buffer(margin_m + 10, quad_segs=8)

    left, bottom, right, top = shape.bounds
    cells = [
        shapely.box(x0, y0, x1, y1)
        for x0, x1 in _cuts(left, right)
        for y0, y1 in _cuts(bottom, top)
    ]
    hulls = [hull for hull in shapely.convex_hull(shapely.intersection(shape, cells)) if hull.area]
    km2 = sum(hull.area for hull in hulls) / 1e6
    if km2 > limits.DOWNLOAD_KM2:
        raise LimitError(
            f"With its margin, {name} covers {km2:,.0f} km², "
            f"and a download may cover {limits.DOWNLOAD_KM2:,}: {CURE}"
        )
    if len(hulls) > limits.DOWNLOAD_TILES:
        raise LimitError(f"The parts of {name} are too scattered to download: {CURE}")

    def in_degrees(hull: Any) -> Any:
        polygon = shapely.transform(hull, lambda x, y: flat(x, y, inverse=True), interleaved=False)
        if polygon.bounds[2] - polygon.bounds[0] > 180:
            raise RoadrouteError(
                f"With its margin, {name} crosses longitude 180: keep to one side of it."
            )
        return polygon

    return [
        Tile(in_degrees(hull), in_degrees(hull.buffer(RESTRICTION_REACH_M, quad_segs=4)))
        for hull in hulls
    ]


def _cuts(low: float, high: float) -> list[tuple[float, float]]:
    return list(pairwise(np.linspace(low, high, ceil((high - low) / TILE_M) + 1).tolist()))
