"""Roads, and stretches of them, as Shapely lines."""

import numpy as np
import shapely

from roadroute.arrays import Array, frozen
from roadroute.search import trips
from roadroute.search.nearest import Shapes


def pass_lines(shapes: Shapes, passes: Array, first: Array | None = None) -> Array:
    """A line for each pass or, given `first`, for each run of them. An empty run gives None."""
    if first is None:
        first = np.arange(len(passes) + 1)
    return to_lines(*trips.draw(shapes, frozen(passes), frozen(first, np.int64)))


def to_lines(lon_lat: Array, first: Array) -> Array:
    lines, has_points = np.full(len(first) - 1, None), first[1:] > first[:-1]
    if has_points.any():
        nesting = (np.append(0, first[1:][has_points]),)
        lines[has_points] = shapely.from_ragged_array(
            shapely.GeometryType.LINESTRING, lon_lat, nesting
        )
    return lines


def edge_lines(
    shapes: Shapes, edges: Array, start: Array | float = 0.0, stop: Array | float = 1.0
) -> Array:
    """A line for each edge, in its direction, between two fractions of it."""
    passes = np.zeros((len(edges), 5))
    passes[:, trips.EDGE], passes[:, trips.FROM], passes[:, trips.TO] = edges, start, stop
    return pass_lines(shapes, passes)
