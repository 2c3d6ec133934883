"""One change to the roads, as a value and as a GeoJSON feature."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import shapely
from shapely.geometry import mapping, shape

from roadroute.errors import RoadrouteError
from roadroute.network.settings import as_way_id
from roadroute.osm.profiles import PROFILES

ACTIONS = ("close", "slow", "ban_turn", "two_way", "reverse")
DIRECTIONS = ("both", "forward", "backward")

_MOST_WIDTH_M = 1000
# Shapefiles cut names to ten letters.
_CUT_NAMES = {"speed_fact": "speed_factor"}


@dataclass(frozen=True)
class Edit:
    """One change to the roads that a geometry covers.

    Attributes
    ----------
    geometry
        In (lon, lat). A polygon covers the road inside it, a line the stretch that it runs along,
        and a point is a barrier on the nearest road. None, with `way_id`, is the whole way.
    action
        "close", "slow", "ban_turn", "two_way" or "reverse".
    direction
        "both", or "forward" or "backward" along the line as drawn (without a line, along the way).
    way_id
        Touch only this OSM way.
    width_m
        How far from a line a road may lie.
    speed_kmh, speed_factor
        For "slow": the new speed, or what the usual one is multiplied by.
    keep_open
        Ways to leave alone.
    profiles
        Whom it affects. Empty means everyone.
    others
        The feature's other properties, as JSON.
    """

    geometry: shapely.Geometry | None = None
    action: str = "close"
    direction: str = "both"
    way_id: int | None = None
    width_m: float = 15.0
    speed_kmh: float | None = None
    speed_factor: float | None = None
    keep_open: tuple[int, ...] = ()
    profiles: tuple[str, ...] = ()
    label: str | None = None
    others: str = "{}"

    def __post_init__(self) -> None:
        readers: dict[str, Any] = {
            "geometry": _geometry,
            "action": lambda value: _choice("action", value, ACTIONS),
            "direction": lambda value: _choice("direction", value, DIRECTIONS),
            "way_id": as_way_id,
            "width_m": lambda value: _positive("width_m", value, _MOST_WIDTH_M),
            "speed_kmh": lambda value: _positive("speed_kmh", value, 1000),
            "speed_factor": lambda value: _positive("speed_factor", value, 100),
            "keep_open": lambda value: tuple(map(as_way_id, _items(value))),
            "profiles": lambda value: tuple(_choice("profile", v, PROFILES) for v in _items(value)),
            "label": str,
        }
        for name, read in readers.items():
            value = getattr(self, name)
            object.__setattr__(self, name, getattr(Edit, name) if value is None else read(value))
        if problem := self._problem():
            raise RoadrouteError(problem)

    def _problem(self) -> str | None:
        dimension = None if self.geometry is None else shapely.get_dimensions(self.geometry)
        speeds = (self.speed_kmh is not None) + (self.speed_factor is not None)
        if dimension is None and self.way_id is None:
            return "It has neither a geometry nor a way_id: give it one."
        if self.action == "slow" and speeds != 1:
            return "To slow a road, give either speed_kmh or speed_factor."
        if self.action != "slow" and speeds:
            return "It has a speed but slows no road: set action to 'slow', or remove the speed."
        if self.action == "ban_turn" and dimension != 1:
            return "To ban a turn, draw a line through the junction, from one road to the other."
        if dimension == 0 and self.action != "close":
            return f"A point can only close a road: draw a line or an area for '{self.action}'."
        if self.direction != "both" and dimension != 1 and self.way_id is None:
            return "A direction needs a line or a way_id to go by: give one, or use 'both'."
        return None

    @classmethod
    def from_feature(cls, feature: Mapping[str, Any]) -> "Edit":
        known, others = {field.name for field in fields(cls)} - {"geometry", "others"}, {}
        settings = {}
        for key, value in (feature.get("properties") or {}).items():
            name = _CUT_NAMES.get(key.strip().lower(), key.strip().lower())
            if name not in known:
                others[key] = value
            elif value is not None and value != "":
                settings[name] = value
        geometry = feature.get("geometry")
        return cls(geometry and shape(geometry), **settings, others=json.dumps(others, default=str))

    def to_feature(self) -> dict[str, Any]:
        properties: dict[str, Any] = {"action": self.action}
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name not in ("geometry", "others") and value != field.default:
                properties[field.name] = list(value) if isinstance(value, tuple) else value
        geometry = (
            None if self.geometry is None else mapping(shapely.orient_polygons(self.geometry))
        )
        others = json.loads(self.others, parse_constant=lambda _: None)
        return {"type": "Feature", "properties": properties | others, "geometry": geometry}

    def title(self, index: int) -> str:
        """How to name this edit to the user."""
        others = {key.lower(): value for key, value in json.loads(self.others).items()}
        name = self.label or others.get("name") or (self.way_id and f"way {self.way_id}")
        return f"edit {index + 1} ({name})" if name else f"edit {index + 1}"


def _geometry(value: Any) -> shapely.Geometry | None:
    if not isinstance(value, shapely.Geometry):
        raise RoadrouteError(f"The geometry is {value!r}: give a Shapely geometry in (lon, lat).")
    if not (abs(shapely.get_coordinates(value)) <= (180, 90)).all():
        raise RoadrouteError(
            "Its coordinates are not longitude and latitude: save the layer with its CRS."
        )
    return None if value.is_empty else shapely.force_2d(value)


def _choice(name: str, value: Any, choices: Any) -> str:
    text = re.sub("[ -]", "_", str(value).strip().lower())
    if text not in choices:
        raise RoadrouteError(f"The {name} is {value!r}: use {', '.join(choices)}.")
    return text


def _positive(name: str, value: Any, most: float) -> float:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 < number <= most:
        raise RoadrouteError(f"{name} is {value!r}: give a number above 0 and at most {most}.")
    return number


def _items(value: Any) -> list[Any]:
    """A list, or one typed into a single cell."""
    if isinstance(value, str):
        return re.findall(r"""[^\s,;\[\]"']+""", value)
    return list(value) if hasattr(value, "__iter__") else [value]
