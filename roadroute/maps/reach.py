"""Isochrones as layers."""

from typing import Any

import numpy as np
import shapely

from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Key, areas, lines

# From near to far. Lightness alone tells them apart, and none is the orange of a closure.
BANDS = ("#7b3fa0", "#4a62c4", "#2490b5", "#25b08f", "#7fc857", "#d3cf2c")


def reach_areas(isochrones: Any) -> tuple[Drawing, list[Key]]:
    """Nested polygons with `minutes`, as rings, so that each shows its own colour."""
    keys = _keys(isochrones["minutes"], "area")
    whole = isochrones.geometry.to_numpy()
    inner = np.roll(whole, 1)
    inner[:1] = None
    rings = np.where(shapely.is_missing(inner), whole, shapely.difference(whole, inner))
    colors, labels = [key.color for key in keys], [key.label for key in keys]
    return areas(rings, colors, 0.45, tooltips=labels), keys


def reach_roads(stretches: Any, minutes: Any) -> tuple[Drawing, list[Key]]:
    """Lines with `minutes`, the nearer over the farther. One shape for each limit draws quickly."""
    keys, is_line = _keys(minutes, "line"), stretches.geom_type == "LineString"
    shapes = [
        shapely.MultiLineString(list(stretches.geometry[is_line & (stretches["minutes"] == limit)]))
        for limit in minutes
    ]
    return lines(shapes[::-1], [key.color for key in keys[::-1]], 2), keys


def _keys(minutes: Any, symbol: Any) -> list[Key]:
    bands = np.linspace(0, len(BANDS) - 2 + (len(minutes) > 5), len(minutes)).round().astype(int)
    return [
        Key(f"Within {limit:g} min", BANDS[band], symbol)
        for limit, band in zip(minutes, bands, strict=True)
    ]
