"""The base map: tiles over the network's own roads, which show wherever tiles do not."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import folium
import numpy as np
from folium.map import Layer
from xstatic.pkg import leaflet

from roadroute.arrays import Array, items_of, offsets
from roadroute.maps.drawing import Drawing, Verbatim, packed, packed_degrees

Bounds = tuple[float, float, float, float]
"""West, south, east, north."""
Shapes = tuple[Array, Array, Array]
"""Every road's (lon, lat) rows, where each road starts in them, and its importance (0 to 3)."""

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


@cache
def library(suffix: str) -> str:
    """Leaflet's and our own `js` or `css`: all that a page needs, with no connection."""
    own = (Path(__file__).with_name(f"{name}.{suffix}") for name in ("layers", "replay"))
    files = Path(leaflet.BASE_DIR, f"leaflet.{suffix}"), *own
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def road_layer(roads: Shapes) -> Drawing:
    """A whole network, painted tile by tile under everything else."""
    lon_lat, first, importance = roads
    return Drawing(
        "roads", points=packed_degrees(lon_lat), first=packed(first), importance=packed(importance)
    )


def tile_layer() -> Drawing:
    """OpenStreetMap's tiles, or those at `ROADROUTE_TILES` (`none` for no tiles at all)."""
    url = os.environ.get("ROADROUTE_TILES") or OSM_TILES
    credit = os.environ.get("ROADROUTE_TILES_CREDIT", "")
    return Drawing("tiles", url=None if url == "none" else url, credit=credit)


def roads_near(roads: Shapes, bounds: Bounds) -> Shapes:
    """The roads in and around `bounds`, so that a page about one street need not hold a region."""
    lon_lat, first, importance = roads
    low, high = np.array(bounds[:2]), np.array(bounds[2:])
    margin = max((high - low).max(), 0.02)
    points_inside = offsets(((lon_lat >= low - margin) & (lon_lat <= high + margin)).all(axis=1))
    kept = np.flatnonzero(np.diff(points_inside[first]))
    points, _ = items_of(first, kept)
    return lon_lat[points], offsets(np.diff(first)[kept]), importance[kept]


def standalone_map(
    layers: Iterable[Layer], roads: Shapes, bounds: Bounds, *, tiles: bool = True
) -> folium.Map:
    """A map of `layers` for a notebook or a file. It holds all that it needs to open offline."""
    page = folium.Map(
        tiles=None, prefer_canvas=True, control_scale=True, max_zoom=19, zoom_snap=0.5
    )
    page.default_js, page.default_css, page.glyphicons_css = [], [], ""
    head = f"<style>{library('css')}</style><script>{library('js')}</script>"
    page.get_root().header.add_child(Verbatim(head), name="library")
    west, south, east, north = map(float, bounds)
    page.fit_bounds([(south, west), (north, east)], padding=(40, 40), max_zoom=17)
    page.add_child(road_layer(roads_near(roads, bounds)))
    if tiles:
        page.add_child(tile_layer())
    for layer in layers:
        page.add_child(layer)
    return page
