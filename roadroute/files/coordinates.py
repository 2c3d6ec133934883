"""Coordinates as people type or paste them."""

import re

from roadroute.errors import RoadrouteError

MINUS_SIGNS = "\u2212\u2012\u2013"

_NUMBER = r"\d+(?:[.,]\d+)?"
_MINUTES = rf"(?:\s*({_NUMBER})\s*['\u2032\u2019](?:\s*({_NUMBER})\s*(?:[\"\u2033\u201d]|''))?)?"
_ANGLE = re.compile(rf"([NSEW]?)\s*([+-]?)({_NUMBER})(?:\s*[°º]{_MINUTES})?\s*([NSEW]?)")
_LONGEST_TEXT = 100


def parse_point(text: str) -> tuple[float, float]:
    """Read `(lat, lon)` from text such as ``-29.95,-71.33`` or ``29°57'S 71°20'W``.

    Latitude comes first, unless compass letters say otherwise.
    """
    bare = re.sub(f"[{MINUS_SIGNS}]", "-", " ".join(text.upper().split())).strip("()[]{} ")
    readings = _readings(bare) if len(bare) <= _LONGEST_TEXT else set()
    if len(readings) != 1:
        cause = "can be read in several ways" if readings else "is not a pair of coordinates"
        raise RoadrouteError(
            f"{text[:_LONGEST_TEXT]!r} {cause}: write latitude,longitude, such as -29.95,-71.33."
        )
    lat, lon = readings.pop()
    if abs(lat) > 90 or abs(lon) > 180:
        raise RoadrouteError(f"The point {text!r} {range_problem(lat, lon)}.")
    return lat, lon


def range_problem(lat: float, lon: float) -> str:
    """What is wrong with a point that is out of range, as the rest of a sentence."""
    if abs(lon) <= 90 and abs(lat) <= 180:
        return "seems to have latitude and longitude swapped: exchange them"
    return "is out of range: latitude runs from -90 to 90 and longitude from -180 to 180"


def _readings(text: str) -> set[tuple[float, float]]:
    """Every point that the text can mean, trying each place where it might divide in two."""
    readings = set()
    for gap in re.finditer(r" ?[,;/] ?| |(?<=[NSEW])(?=\d)", text):
        first, second = _angle(text[: gap.start()]), _angle(text[gap.end() :])
        if first is None or second is None:
            continue
        if first[1] == "lon" or second[1] == "lat":
            first, second = second, first
        if first[1] != "lon" and second[1] != "lat" and bool(first[1]) == bool(second[1]):
            readings.add((first[0], second[0]))
    return readings


def _angle(text: str) -> tuple[float, str] | None:
    """Signed degrees, and the axis that a compass letter names, if there is one."""
    match = _ANGLE.fullmatch(text)
    if not match:
        return None
    before, sign, *parts, after = match.groups(default="0")
    degrees, minutes, seconds = (float(part.replace(",", ".")) for part in parts)
    letter = before + after
    if len(letter) > 1 or max(minutes, seconds) >= 60 or (sign == "-" and letter in ("N", "E")):
        return None
    size = degrees + minutes / 60 + seconds / 3600
    axis = {"N": "lat", "S": "lat", "E": "lon", "W": "lon", "": ""}[letter]
    return (-size if sign == "-" or letter in ("S", "W") else size), axis
