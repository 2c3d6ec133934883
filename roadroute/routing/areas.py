"""Wrap reached roads in polygons, by painting them on a grid and tracing its outline."""

from typing import Any

import contourpy
import numpy as np
import shapely

from roadroute.arrays import Array, frozen, offsets, owners
from roadroute.network.network import Network
from roadroute.network.roads import FERRY
from roadroute.search.nearest import METRES_PER_DEGREE
from roadroute.search.reach import paint
from roadroute.search.trips import EDGE, draw

CELL_M = 30.0
MOST_CELLS_ACROSS = 2000
# Growing by more than is shrunk again fills the blocks between streets and leaves a narrow rim.
GROWN_CELLS, SHRUNK_CELLS = 4, 3


def areas_round(
    network: Network, passes_by_limit: list[Array]
) -> tuple[list[shapely.Geometry], Array]:
    """An area and its km² for each set of passes. On one grid, nested sets stay nested."""
    roads, lines = network.core.roads, []
    for passes in passes_by_limit:
        on_land = passes[roads.flags[passes[:, EDGE].astype(np.int64) >> 1] & FERRY == 0]
        lines.append(
            draw(roads.shapes, frozen(on_land), frozen(np.arange(len(on_land) + 1), np.int64))
        )
    lon, lat = lines[-1][0].T
    if not len(lon):
        return [None] * len(lines), np.full(len(lines), np.nan)
    low, high = np.array([lon.min(), lat.min()]), np.array([lon.max(), lat.max()])
    scale = METRES_PER_DEGREE * np.array([np.cos(np.radians(low[1] + high[1]) / 2), 1])
    cell_m = max(CELL_M, ((high - low) * scale).max() / MOST_CELLS_ACROSS)
    cell, rim = cell_m / scale, GROWN_CELLS + 3
    corner, (columns, rows) = low - rim * cell, ((high - low) / cell).astype(int) + 2 * rim + 1

    areas, grid = [], np.zeros((rows, columns), bool)
    for lon_lat, first in lines:
        paint(lon_lat, first, corner, cell, grid)
        areas.append(_outline(~_grown(~_grown(grid, GROWN_CELLS), SHRUNK_CELLS), corner, cell))
    return areas, (shapely.area(areas) * scale.prod() / 1e6).round(3)


def _grown(grid: Array, cells: int) -> Array:
    grid = grid.copy()
    for side in (grid, grid.T) * cells:
        side[1:] |= side[:-1]
        side[:-1] |= side[1:]
    return grid


def _outline(grid: Array, corner: Array, cell: Array) -> shapely.Geometry | None:
    """Tracing below one half joins cells that touch at a corner, so no two rings touch."""
    tracer: Any = contourpy.contour_generator(z=grid, fill_type="ChunkCombinedOffsetOffset")
    (points,), (ring_first,), (polygon_first,) = tracer.filled(0.45, np.inf)
    if points is None:
        return None
    steps = np.diff(points, axis=0)
    is_kept = np.pad(np.abs(steps[1:] - steps[:-1]).sum(axis=1) > 1e-9, 1)
    is_kept[ring_first[:-1]] = is_kept[ring_first[1:] - 1] = True
    ring_first = offsets(np.bincount(owners(ring_first)[is_kept]))
    nesting = ring_first, polygon_first.astype(np.int64), np.array([0, len(polygon_first) - 1])
    kind = shapely.GeometryType.MULTIPOLYGON
    return shapely.from_ragged_array(kind, corner + points[is_kept] * cell, nesting)[0]
