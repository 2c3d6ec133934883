"""Lines, areas, dots, pins and legends as Folium layers, quick enough for tens of thousands.

Geometries are any sequence of shapely geometries in WGS 84, such as a GeoSeries; missing and
empty ones are passed over. A style is one value, or one for each geometry. Tooltips are plain
text. In the app, a click on a layer with a `name` reports that name and the item's position.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from roadroute.arrays import Array, group_offsets
from roadroute.maps import palette
from roadroute.maps.drawing import Drawing, packed, packed_degrees

Tooltips = Iterable[object] | None


class Pin(NamedTuple):
    """A lettered marker at (lat, lon)."""

    point: tuple[float, float]
    letter: str
    color: str = palette.STOP
    tooltip: str = ""


class Key(NamedTuple):
    """One row of a legend."""

    label: str
    color: str
    symbol: Literal["line", "dashed", "area", "dot"] = "line"


Drawn = tuple[Sequence[Drawing], Sequence[Key]]
"""Some layers, and their rows of the legend."""


def lines(
    geometries: Any,
    color: Any,
    width: Any = 3,
    *,
    dashed: bool = False,
    casing: str | None = None,
    tooltips: Tooltips = None,
    name: str | None = None,
) -> Drawing:
    """Lines `width` pixels wide, outlined in the colour `casing`."""
    parts, item = _parts(geometries)
    style = {"color": color, "weight": width, "dashArray": "0.1 8" if dashed else ""}
    return _shapes("lines", parts, item, style, tooltips, name=name, casing=casing)


def areas(
    geometries: Any,
    color: Any,
    opacity: Any = 0.35,
    *,
    tooltips: Tooltips = None,
    name: str | None = None,
) -> Drawing:
    """Filled polygons, with their holes."""
    parts, item = _parts(geometries)
    rings, part = shapely.get_rings(parts, return_index=True)
    style = {"color": color, "weight": 1, "fillOpacity": opacity}
    return _shapes("areas", rings, item[part], style, tooltips, name=name)


def dots(
    geometries: Any,
    color: Any,
    radius: Any = 5,
    *,
    tooltips: Tooltips = None,
    name: str | None = None,
) -> Drawing:
    """Points, as discs of `radius` pixels."""
    parts, item = _parts(geometries)
    style = {
        "fillColor": color,
        "radius": radius,
        "color": palette.CASING,
        "weight": 1.5,
        "fillOpacity": 1,
    }
    return _shapes("dots", parts, item, style, tooltips, name=name)


def pins(items: Sequence[Pin | None], *, name: str | None = None) -> Drawing:
    """Markers. In the app, those of a layer with a `name` can be dragged."""
    return Drawing("pins", pins=[pin and pin._asdict() for pin in items], name=name)


def legend(keys: Iterable[Key], title: str = "") -> Drawing:
    """A box in the map's corner that says what the colours mean."""
    return Drawing("legend", keys=[key._asdict() for key in keys], title=title)


def stacked(parts: Sequence[Drawn], title: str = "") -> list[Drawing]:
    """The layers of all the parts, lowest first, and one legend."""
    keys = [key for _, keys in parts for key in keys]
    return [layer for layers, _ in parts for layer in layers] + [legend(keys, title)] * bool(keys)


def _parts(geometries: Any) -> tuple[Array, Array]:
    parts, item = shapely.get_parts(np.array(geometries, dtype=object), return_index=True)
    drawable = ~shapely.is_empty(parts)
    return parts[drawable], item[drawable]


def packed_paths(paths: Array) -> dict[str, str]:
    """The corners of these shapes, and where each shape starts among them."""
    lon_lat, path = shapely.get_coordinates(paths, return_index=True)
    return {"points": packed_degrees(lon_lat), "first": packed(group_offsets(path, len(paths)))}


def _shapes(
    kind: str, paths: Array, item: Array, style: dict[str, Any], tooltips: Tooltips, **options: Any
) -> Drawing:
    return Drawing(
        kind,
        **packed_paths(paths),
        item=packed(item),
        style={option: np.asarray(value).tolist() for option, value in style.items()},
        tooltips=None if tooltips is None else [_as_text(tooltip) for tooltip in tooltips],
        **options,
    )


def _as_text(value: object) -> str:
    """A table's missing text is None or NaN."""
    return "" if value is None or (isinstance(value, float) and np.isnan(value)) else str(value)
