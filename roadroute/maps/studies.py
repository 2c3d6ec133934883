"""The results of studies as layers, for the app, notebooks and reports alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from roadroute.arrays import Array
from roadroute.maps import palette
from roadroute.maps.layers import Drawn, Key, areas, dots, lines

# These stay apart from one another, and from a closure's black, under colour blindness.
GAINED, LOST, RAT_RUN, STRANDED, DIVERSION = "#e08214", "#4393c3", "#9c3d00", "#8e44ad", "#009e73"
FACILITY = "#0b4a8f"
SHADES = ("#fee8c8", "#fdbb84", "#ef6548", "#990000")
LINE_SHADES = ("#f2b14c", "#ec7a2c", "#d7301f", "#a3125f")

_FAINTEST_SHARE = 0.02
_MOST_LINES = 8000


def widths(amounts: Array) -> Array:
    """Pixels by the square root of the amount, so that small flows show beside large ones."""
    return np.asarray((1 + 8 * np.sqrt(amounts / amounts.max(initial=1e-300))).round(1))


def traffic_change(roads: Any) -> Drawn:
    """Roads with `flow_before`, `flow_after`, `flow_change` and `residential_gain`."""
    size = roads["flow_change"].abs()
    shown = roads.loc[size[size > _FAINTEST_SHARE * size.max()].nlargest(_MOST_LINES).index[::-1]]
    change, is_rat_run = shown["flow_change"].to_numpy(), shown["residential_gain"].to_numpy()
    tooltips = [
        f"{name}: {before:,.0f} trips before, {after:,.0f} after"
        for name, before, after in zip(
            shown["name"].fillna("Unnamed road"),
            shown["flow_before"],
            shown["flow_after"],
            strict=True,
        )
    ]
    colors = np.select([is_rat_run, change > 0], [RAT_RUN, GAINED], LOST)
    keys = [
        Key("More traffic", GAINED),
        Key("More traffic, residential", RAT_RUN),
        Key("Less traffic", LOST),
    ]
    return [lines(shown.geometry, colors, widths(np.abs(change)), tooltips=tooltips)], [
        key for key in keys if key.color in colors
    ]


def stranded(streets: Any) -> Drawn:
    tooltips = streets["name"].fillna("Unnamed road") + ": " + streets["problem"]
    keys = [Key("No way in or out", STRANDED)] if len(streets) else []
    return [lines(streets.geometry, STRANDED, 3, tooltips=tooltips)], keys


def diversion_routes(routes: Any) -> Drawn:
    tooltips = (
        "Diversion for "
        + routes["name"].fillna("an unnamed road")
        + ", going "
        + routes["direction"]
    )
    layer = lines(routes.geometry, DIVERSION, 4, casing=palette.CASING, tooltips=tooltips)
    return [layer], [Key("Diversion", DIVERSION)] if routes.geometry.notna().any() else []


def _bands(values: Array, shades: Sequence[str], unit: str, symbol: Any) -> tuple[Array, list[Key]]:
    """A shade for each positive value, in even bands: round, and whole if the values are."""
    rough = max(values.max() / len(shades), float((values % 1 == 0).all()))
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 2.5, 5, 10])
    step = steps[steps >= rough][0]
    band = np.clip(np.ceil(values / step).astype(int) - 1, 0, len(shades) - 1)
    keys = [
        Key(f"{n * step:,g} to {(n + 1) * step:,g} {unit}", shades[n], symbol)
        for n in range(band.max() + 1)
    ]
    return np.array(shades)[band], keys


def _amounts(values: Array, unit: str) -> Array:
    return np.array([f"{value:,.1f}".removesuffix(".0") + f" {unit}" for value in values])


def shaded_zones(zones: Any, values: Array, unit: str) -> Drawn:
    """Zones whose value is above zero, in up to four bands."""
    is_shown = values > 0
    if not is_shown.any():
        return [], []
    colors, keys = _bands(values[is_shown], SHADES, unit, "area")
    shapes, tooltips = zones.geometry[is_shown], _amounts(values[is_shown], unit)
    is_point = (shapes.geom_type == "Point").to_numpy()
    layers = [
        areas(shapes[~is_point], colors[~is_point], 0.6, tooltips=tooltips[~is_point]),
        dots(shapes[is_point], colors[is_point], 6, tooltips=tooltips[is_point]),
    ]
    return layers, keys


def ranked_roads(roads: Any, values: Array, unit: str, name: str | None = None) -> Drawn:
    """Roads with a `name`, worst first, shaded and sized by their positive values."""
    if not len(roads):
        return [], []
    colors, keys = _bands(values, LINE_SHADES, unit, "line")
    tooltips = roads["name"].fillna("Unnamed road") + ": " + _amounts(values, unit)
    return [lines(roads.geometry, colors, 1 + widths(values), tooltips=tooltips, name=name)], keys


def facility_dots(points: Any, label: str = "Facility", name: str | None = None) -> Drawn:
    """A series of points, by their ids."""
    layer = dots(points, FACILITY, 8, tooltips=points.index, name=name)
    return [layer], [Key(label, FACILITY, "dot")]


def covered_streets(streets: Any, minutes: float) -> Drawn:
    whole = shapely.multilinestrings(shapely.get_parts(streets.geometry.to_numpy()))
    return [lines([whole], LOST, 1.2)], [Key(f"Streets within {minutes:g} min", LOST)]


def most_changed(roads: Any) -> Any:
    """The roads on which to frame a map of `flow_change`."""
    size = roads["flow_change"].abs()
    return roads[size >= size.max() / 4]
