"""The results of studies as layers, for the app, notebooks and reports alike."""

from typing import Any

import numpy as np

from roadroute.arrays import Array
from roadroute.maps import palette
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Key, areas, dots, lines

# Orange against blue, with purple and black, stay apart under every kind of colour blindness.
GAINED, LOST, RAT_RUN, STRANDED, SHUT, DIVERSION = (
    "#e08214",
    "#4393c3",
    "#9c3d00",
    "#8e44ad",
    "#111111",
    "#009e73",
)
SHADES = ("#fee8c8", "#fdbb84", "#ef6548", "#990000")

_FAINTEST_SHARE = 0.02
_MOST_LINES = 8000

Drawn = tuple[list[Drawing], list[Key]]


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


def edits_taken(stretches: Any) -> Drawn:
    """Stretches with `name` and `action`. Short ones get a dot, so as to be seen."""
    is_closed = (stretches["action"] == "close").to_numpy()
    colors = np.where(is_closed, SHUT, DIVERSION)
    tooltips = stretches["name"].fillna("Unnamed road") + np.where(
        is_closed, ": closed", ": changed"
    )
    is_short = (stretches.groupby("edit")["length_m"].transform("sum") < 60).to_numpy()
    layers = [
        lines(stretches.geometry, colors, 6, casing=palette.CASING, tooltips=tooltips),
        dots(
            stretches.geometry[is_short].representative_point(),
            colors[is_short],
            6,
            tooltips=tooltips[is_short],
        ),
    ]
    return layers, [
        key for key in (Key("Closed", SHUT), Key("Changed", DIVERSION)) if key.color in colors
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


def shaded_zones(zones: Any, values: Array, unit: str) -> Drawn:
    """Zones whose value is above zero, in up to four even bands with round limits."""
    is_shown = values > 0
    if not is_shown.any():
        return [], []
    rough = values[is_shown].max() / len(SHADES)
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 2.5, 5, 10])
    step = steps[steps >= rough][0]
    band = np.clip(np.ceil(values[is_shown] / step).astype(int) - 1, 0, len(SHADES) - 1)
    shapes, colors = zones.geometry[is_shown], np.array(SHADES)[band]
    tooltips = np.array(
        [f"{value:,.1f}".removesuffix(".0") + f" {unit}" for value in values[is_shown]]
    )
    is_point = (shapes.geom_type == "Point").to_numpy()
    layers = [
        areas(shapes[~is_point], colors[~is_point], 0.6, tooltips=tooltips[~is_point]),
        dots(shapes[is_point], colors[is_point], 6, tooltips=tooltips[is_point]),
    ]
    keys = [
        Key(f"{n * step:,g} to {(n + 1) * step:,g} {unit}", SHADES[n], "area")
        for n in range(band.max() + 1)
    ]
    return layers, keys


def facility_dots(points: Any) -> Drawn:
    return [dots(points, palette.ROUTE, 7, tooltips=points.index)], [
        Key("Facility", palette.ROUTE, "dot")
    ]
