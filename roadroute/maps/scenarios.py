"""The roads that a scenario takes, drawn the same way on every page and in reports."""

from typing import Any

import numpy as np
import shapely

from roadroute.maps import palette
from roadroute.maps.layers import Drawn, Key, areas, dots, lines

_DONE = {
    "close": "Closed",
    "slow": "Slowed",
    "ban_turn": "Turn banned",
    "two_way": "Made two-way",
    "reverse": "Reversed",
}
_KEYS = Key("Closed", palette.CLOSED), Key("Changed", palette.CHANGED)
_SHORT_M = 300
_MANY_STRETCHES = 40


def scenario_taken(router: Any) -> Drawn:
    """The stretches that a router's scenario takes, over the outlines of its areas."""
    if not router.scenario.edits:
        return [], []
    stretches = router.edited_roads
    colors = np.where(stretches["action"] == "close", palette.CLOSED, palette.CHANGED)
    names = stretches["name"].fillna("unnamed road")
    tooltips = np.array(
        [f"{_DONE[a]}: {name}" for a, name in zip(stretches["action"], names, strict=True)], object
    )
    of_edit = stretches.groupby("edit")["length_m"]
    # A barrier has no length, and a short edit would vanish when zoomed out.
    has_dot = (of_edit.transform("sum") < _SHORT_M) & ~stretches["edit"].duplicated()
    # Wide lines would merge into a blot where an area takes a whole grid of streets.
    width = np.where(of_edit.transform("size") > _MANY_STRETCHES, 2.5, 6)
    shapes = [edit.geometry for edit in router.scenario.edits]
    layers = [
        areas([shape for shape in shapes if shape is not None and shape.area], palette.OTHER, 0.25),
        lines(stretches.geometry, colors, width, casing=palette.CASING, tooltips=tooltips),
        dots(_middles(stretches.geometry[has_dot]), colors[has_dot], 7, tooltips=tooltips[has_dot]),
    ]
    return layers, [key for key in _KEYS if key.color in colors]


def _middles(stretches: Any) -> Any:
    """On each line itself, where a click reopens it. A bend's centroid lies beside it."""
    shapes = stretches.to_numpy()
    middles, is_line = shapely.centroid(shapes), shapely.length(shapes) > 0
    middles[is_line] = shapely.line_interpolate_point(shapes[is_line], 0.5, normalized=True)
    return middles
