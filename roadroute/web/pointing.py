"""Which road a click means.

Zoomed out, both sides of an avenue lie under one pixel. So what is drawn near the click comes
before the road that happens to be nearest: first a closure, then the route.
"""

import math
from typing import Any

import numpy as np
import shapely

import roadroute as rr
from roadroute.routing.picking import road_edit, toggle_road
from roadroute.search.nearest import METRES_PER_DEGREE
from roadroute.web.map_view import MapEvent
from roadroute.web.visit import Visit

DRAWN_REACH_PIXELS = 8
ROAD_REACH_PIXELS = 14


def toggled(visit: Visit, click: MapEvent, route: "rr.Route | None" = None) -> "rr.Scenario":
    """The scenario with the clicked road closed or, if it is closed, reopened."""
    network, scenario, point = visit.network, visit.scenario, click.point
    if scenario.edits:
        edited = visit.router().edited_roads
        closed = edited[edited["action"] == "close"]
        if (stretch := _row_under(click, closed)) is not None:
            if (closed["edit"] == stretch["edit"]).sum() == 1:
                return scenario.without(stretch["edit"])
            lon, lat = stretch.geometry.interpolate(0.5, normalized=True).coords[0]
            return toggle_road(network, scenario, (lat, lon))
    if route and (used := _row_under(click, route.roads)) is not None:
        return scenario.with_edit(road_edit(network, int(used["road_id"])))
    return toggle_road(network, scenario, point, ROAD_REACH_PIXELS * click.metres_per_pixel)


def _row_under(click: MapEvent, layer: Any) -> Any:
    """The row of a GeoDataFrame that is nearest to a click, if any is within reach."""
    lat, lon = click.point
    pixels_per_degree = np.array([math.cos(math.radians(lat)), 1]) * (
        METRES_PER_DEGREE / click.metres_per_pixel
    )
    on_screen = shapely.transform(
        layer.geometry.to_numpy(), lambda lon_lat: (lon_lat - (lon, lat)) * pixels_per_degree
    )
    gaps = shapely.distance(on_screen, shapely.Point(0, 0))
    return layer.iloc[np.nanargmin(gaps)] if (gaps <= DRAWN_REACH_PIXELS).any() else None


def look_at_layer(visit: Visit, layer: Any, *, only_if_hidden: bool = False) -> None:
    """Move the map to a GeoDataFrame, unless it is empty."""
    if len(layer):
        west, south, east, north = map(float, layer.total_bounds)
        visit.look_at([(south, west), (north, east)], only_if_hidden=only_if_hidden)
