"""Cells of a table and attributes of a graph, written as OSM tag values."""

import ast
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

# From the greatest road to the least.
HIGHWAYS = (
    "motorway", "motorway_link", "trunk", "trunk_link", "primary", "primary_link", "secondary",
    "secondary_link", "tertiary", "tertiary_link", "unclassified", "residential", "living_street",
    "service", "road", "track", "busway", "bus_guideway", "pedestrian", "footway", "cycleway",
    "bridleway", "path", "steps", "corridor", "platform", "elevator", "escape", "raceway",
    "via_ferrata", "construction", "proposed", "planned", "abandoned", "disused", "razed", "no",
    "rest_area", "services", "bus_stop", "emergency_bay",
)  # fmt: skip
ACCESS_KEYS = {"access", "bicycle", "foot", "motor_vehicle", "motorcar", "vehicle"}
RESTRICTED_ACCESS = ("no", "private", "customers", "delivery", "destination")


def texts_of(cell: Any) -> list[str]:
    """A cell's tag values: none for a null, several for a list such as OSMnx makes."""
    if isinstance(cell, str):
        text = cell.strip()
        if text.startswith("[") and text.endswith("]"):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return texts_of(ast.literal_eval(text))
        return [text] if text else []
    if isinstance(cell, list | tuple | set | np.ndarray):
        return sorted({text for item in cell for text in texts_of(item)})
    if isinstance(cell, bool | np.bool_):
        return ["yes" if cell else "no"]
    if pd.isna(cell):
        return []
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return [str(int(cell))]
    return [str(cell)]


def road_class(texts: list[str]) -> str:
    """The least `highway` value among these, or else OSM's word for an unknown class."""
    classes = {text.lower().replace(" ", "_").partition("_grade")[0] for text in texts}
    return next((name for name in reversed(HIGHWAYS) if name in classes), "road")


def strictest_access(texts: list[str]) -> str:
    """A line merged from several ways is only as open as the strictest of them."""
    return next((value for value in RESTRICTED_ACCESS if value in texts), texts[0])


def whole_number(text: str) -> int | None:
    """The id that this text spells, if it spells one."""
    digits = text.removesuffix(".0")
    is_id = digits.removeprefix("-").isdecimal() and len(digits) <= 18
    return int(digits) if is_id else None
