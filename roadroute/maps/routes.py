"""A route, its stops and the roads that a scenario takes, drawn the same way everywhere."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import folium
import numpy as np
import shapely

from roadroute.maps import palette
from roadroute.maps.base import Shapes, standalone_map
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Pin, areas, dots, lines, pins

Point = tuple[float, float]
"""Latitude, longitude."""

EDIT_NAMES = {
    "close": "Closed",
    "slow": "Slowed",
    "ban_turn": "Turn banned",
    "two_way": "Made two-way",
    "reverse": "Reversed",
}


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


def edit_layers(edited_roads: Any, outlines: Sequence[Any] = ()) -> list[Drawing]:
    """The stretches that a scenario takes, over the `outlines` of its areas.

    `edited_roads` is a GeoDataFrame with the columns `edit`, `name` and `action`.
    """
    actions, names = edited_roads["action"].to_numpy(), edited_roads["name"].fillna("")
    colors = np.where(actions == "close", palette.CLOSED, palette.CHANGED)
    tooltips = [
        f"{EDIT_NAMES[action]}: {name or 'unnamed road'}"
        for action, name in zip(actions, names, strict=True)
    ]
    shapes = edited_roads.geometry.to_numpy()
    # A barrier has no length, and a lone short stretch would vanish when zoomed out.
    is_alone = ~edited_roads["edit"].duplicated(keep=False).to_numpy()
    marks = shapely.centroid(shapes)
    marks[~is_alone] = None
    is_line = is_alone & (shapely.length(shapes) > 0)
    marks[is_line] = shapely.line_interpolate_point(shapes[is_line], 0.5, normalized=True)
    return [
        areas(outlines, palette.CLOSED, 0.15),
        lines(shapes, colors, 7, casing=palette.CASING, tooltips=tooltips),
        dots(marks, colors, 7, tooltips=tooltips),
    ]
