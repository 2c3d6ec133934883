"""Which of Nominatim's matches a place name means."""

from typing import Any, NamedTuple

from shapely import make_valid
from shapely.errors import ShapelyError
from shapely.geometry import shape

from roadroute.errors import DownloadError

# Nominatim ranks places from 0 to 1. A namesake within this of the best may be the one meant.
CLEAR_LEAD = 0.1
SETTLEMENTS = {"boundary", "place"}
NAMED_CANDIDATES = 5


class Place(NamedTuple):
    """A match, with its full name and its outline in longitude and latitude."""

    name: str
    outline: Any
    importance: float
    is_settlement: bool


def choose_place(text: str, matches: list[Any]) -> Place:
    """The most important match, unless a namesake elsewhere comes close to it."""
    try:
        places = sorted(map(_place, matches), key=lambda place: -place.importance)
    except (AttributeError, LookupError, TypeError, ValueError, ShapelyError) as error:
        raise DownloadError(
            f"The Nominatim server's reply for {text!r} holds no outlines: give a bounding box."
        ) from error
    if not places:
        raise DownloadError(
            f"No place called {text!r} was found: check the spelling, or give a bounding box."
        )
    leaders = [place for place in places if place.importance > places[0].importance - CLEAR_LEAD]
    # A station may rank as high as the town that it is named after.
    leaders = [place for place in leaders if place.is_settlement] or leaders
    distinct: list[Place] = []
    for place in leaders:
        if not any(_nested(place, other) for other in distinct):
            distinct.append(place)
    if len(distinct) > 1:
        names = "; ".join(place.name for place in distinct[:NAMED_CANDIDATES])
        raise DownloadError(
            f"{text!r} may mean several places ({names}): add the region or country."
        )

    best = leaders[0]
    for place in (best, *(place for place in places if place.is_settlement)):
        if place.outline.area and _nested(place, best):
            return place
    raise DownloadError(
        f"OpenStreetMap has no boundary for {best.name}: "
        "name the district around it, or give a bounding box."
    )


def _place(match: dict[str, Any]) -> Place:
    return Place(
        str(match["display_name"]),
        make_valid(shape(match["geojson"])),
        float(match.get("importance") or 0),
        match.get("class") in SETTLEMENTS,
    )


def _nested(one: Place, other: Place) -> bool:
    """Whether one lies within the other, as a city does in the province of the same name."""
    inner, outer = sorted((one.outline, other.outline), key=lambda outline: outline.area)
    return bool(outer.intersects(inner.representative_point()))
