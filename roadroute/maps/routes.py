"""A route and its stops, drawn the same way everywhere."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import folium
import numpy as np
import shapely

from roadroute.maps import palette
from roadroute.maps.base import Shapes, standalone_map
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Pin, dots, lines, pins

Point = tuple[float, float]
"""Latitude, longitude."""


def route_map(line: Any, stops: Sequence[Point], roads: Shapes) -> folium.Map:
    """A route's line (None where there is no route) and its stops, over the roads around them."""
    drawn = [line, *(shapely.Point(lon, lat) for lat, lon in stops)]
    return standalone_map([route_line(line), stop_pins(stops)], roads, shapely.total_bounds(drawn))


def route_line(line: Any, width: float = 6) -> Drawing:
    """The route that matters."""
    return lines([line], palette.ROUTE, width, casing=palette.CASING)


def stop_letter(position: int) -> str:
    """A for the origin, then B, C and so on; numbers once the letters run out."""
    return ascii_uppercase[position] if position < len(ascii_uppercase) else str(position + 1)


def stop_pins(stops: Sequence[Point | None], *, name: str | None = None) -> Drawing:
    """A lettered pin for each stop that is set."""
    lettered = [stop and Pin(stop, stop_letter(position)) for position, stop in enumerate(stops)]
    return pins(lettered, name=name)


def snap_layers(stops: Sequence[Point], on_road: Sequence[Point]) -> list[Drawing]:
    """A dotted line from each stop to where it joins the road."""
    lon_lat = np.array([stops, on_road], float).reshape(2, -1, 2)[..., ::-1]
    return [
        lines(shapely.linestrings(lon_lat.swapaxes(0, 1)), palette.ROUTE, 4, dashed=True),
        dots(shapely.points(lon_lat[1]), palette.ROUTE),
    ]
