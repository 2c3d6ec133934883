"""The user's choices that shape a network."""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from roadroute.errors import RoadrouteError
from roadroute.osm.profiles import PROFILES

_MOST_KMH = 1000


class Settings(NamedTuple):
    """Plain data, saved as JSON. Way ids are text for that reason."""

    profile: str
    class_speeds_kmh: dict[str, float]
    way_speeds_kmh: dict[str, float]
    way_speed_factors: dict[str, float]
    driving_side: str | None

    @classmethod
    def of(
        cls,
        profile: str = "car",
        speeds: Mapping[str, float] | None = None,
        way_speeds: Any = None,
        driving_side: str | None = None,
    ) -> "Settings":
        """From the arguments that every source takes."""
        if not (speeds is None or hasattr(speeds, "keys")):
            raise RoadrouteError(f"speeds is {speeds!r}: give km/h by road class, as a dict.")
        by_way: Any = {} if way_speeds is None else way_speeds
        factors: dict[Any, float] = {}
        if not isinstance(by_way, Mapping):
            from roadroute.files.inputs import read_way_speeds

            by_way, factors = read_way_speeds(way_speeds)
        by_class = {} if speeds is None else dict(speeds)
        return cls(profile, by_class, dict(by_way), factors, driving_side).checked()

    def checked(self) -> "Settings":
        profile, speeds, by_way, factors, side = self
        if profile not in PROFILES:
            raise RoadrouteError(f"There is no profile {profile!r}: use {', '.join(PROFILES)}.")
        if side not in (None, "left", "right"):
            raise RoadrouteError(f"driving_side is {side!r}: use 'left' or 'right'.")
        classes = PROFILES[profile].speeds_kmh | PROFILES[profile].speeds_if_signed_kmh
        for name in speeds:
            if name not in classes:
                raise RoadrouteError(
                    f"{name!r} is no road class of the {profile} profile: "
                    f"use {', '.join(sorted(classes))}."
                )
        by_way, factors = ({str(as_way_id(k)): v for k, v in d.items()} for d in (by_way, factors))
        return Settings(profile, _positive(speeds), _positive(by_way), _positive(factors), side)


def as_way_id(value: Any) -> int:
    """From a number, or from text such as `123`, `w123` or `way/123`."""
    found = re.fullmatch(r"(?:way/|w)?(-?\d{1,18})(?:\.0)?", str(value).strip())
    if not found:
        raise RoadrouteError(f"{value!r} is no way id: give OpenStreetMap's number for the way.")
    return int(found[1])


def _positive(numbers: Mapping[Any, Any]) -> dict[str, float]:
    for key, number in numbers.items():
        if not (isinstance(number, Real) and 0 < float(number) <= _MOST_KMH):
            raise RoadrouteError(
                f"The speed for {key} is {number!r}: give a number above zero, up to {_MOST_KMH}."
            )
    return {str(key): float(number) for key, number in numbers.items()}
