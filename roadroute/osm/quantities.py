"""Speed limits and durations, as mappers write them."""

import re

WALKING_PACE_KMH = 6.0

_MPH = 1.609344
_KMH_PER_UNIT = {"": 1, "km/h": 1, "kmh": 1, "kph": 1, "mph": _MPH, "knots": 1.852}
_BELIEVABLE_KMH = (3, 200)
_COUNTRIES_IN_MPH = ("gb", "uk", "us")
# Limits implied by a kind of road: `country:kind`, else `kind` alone.
_IMPLIED_KMH = {
    "walk": WALKING_PACE_KMH,
    "living_street": 10,
    "bicycle_road": 30,
    "urban": 50,
    "rural": 90,
    "trunk": 100,
    "motorway": 120,
    "nsl_restricted": 30 * _MPH,
    "nsl_single": 60 * _MPH,
    "nsl_dual": 70 * _MPH,
    "gb:motorway": 70 * _MPH,
    **{f"{country}:urban": 60 for country in ("ru", "by")},
    **{f"{country}:rural": 100 for country in ("de", "at")},
    **{f"{country}:rural": 80 for country in ("ch", "dk", "fi", "fr", "nl", "no")},
    **{f"{country}:motorway": 130 for country in ("at", "cz", "de", "dk", "fr", "it", "ro")},
}


def speed_limit_kmh(text: str) -> float | None:
    """The limit in a `maxspeed` value, the lowest of a list, or None if it states none."""
    parts = [_one_limit(part.strip()) for part in re.split("[;|]", text.lower())]
    low, high = _BELIEVABLE_KMH
    return min((kmh for kmh in parts if kmh and low <= kmh <= high), default=None)


def _one_limit(text: str) -> float | None:
    if number := re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*(km/h|kmh|kph|mph|knots|)", text):
        return float(number[1].replace(",", ".")) * _KMH_PER_UNIT[number[2]]
    if zone := re.fullmatch(r"([a-z-]+):(?:zone:?)?(\d+)", text):
        return float(zone[2]) * (_MPH if zone[1] in _COUNTRIES_IN_MPH else 1)
    return _IMPLIED_KMH.get(text) or _IMPLIED_KMH.get(text.partition(":")[2])


def duration_s(text: str) -> float | None:
    """Seconds in `mm`, `hh:mm`, `hh:mm:ss` or ISO 8601's `PT1H30M`, up to three days."""
    text = text.strip()
    found = (
        re.fullmatch(r"()(\d+(?:\.\d+)?)()", text)
        or re.fullmatch(r"(\d+):(\d\d?)(?::(\d\d?))?", text)
        or re.fullmatch(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?", text)
    )
    if not found:
        return None
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    total = 3600 * hours + 60 * minutes + seconds
    return total if 0 < total <= 72 * 3600 else None
