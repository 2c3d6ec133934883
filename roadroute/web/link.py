"""A visit as the query of a URL, and back. A link picks from fixed lists, and names no file."""

import base64
import zlib
from collections.abc import Collection, Mapping
from urllib.parse import urlencode

import orjson

import roadroute as rr
from roadroute.errors import RoadrouteError
from roadroute.files.coordinates import parse_point
from roadroute.network.sources import SAMPLES
from roadroute.osm.profiles import PROFILES
from roadroute.routing.router import ALGORITHMS
from roadroute.web.cities import home_city, sample_city
from roadroute.web.trip import AVOIDABLE, COSTS, MOST_STOPS, Trip
from roadroute.web.units import UNITS
from roadroute.web.visit import Visit

# Servers refuse much longer addresses.
LONGEST_SCENARIO = 6000
LONGEST_UNPACKED_SCENARIO = 1_000_000
TOO_LONG = "long"


def query_of(visit: Visit) -> str:
    """The end of the address that restores this visit, from its `?`."""
    trip, usual = visit.trip, Trip()
    fields = {
        **visit.city.link,
        "profile": visit.network.profile,
        "stops": "_".join(f"{lat:.6f},{lon:.6f}" for lat, lon in trip.points),
        "cost": trip.cost != usual.cost and trip.cost,
        "avoid": ",".join(trip.avoid),
        "algorithm": trip.algorithm != usual.algorithm and trip.algorithm,
        "alternatives": trip.alternatives and str(trip.chosen + 1),
        "units": visit.units != "km" and visit.units,
        "edits": packed_scenario(visit),
    }
    return "?" + urlencode({name: value for name, value in fields.items() if value}, safe=",")


def packed_scenario(visit: Visit) -> str:
    """The scenario as a link holds it, or `TOO_LONG`."""

    def pack() -> str:
        geojson = orjson.dumps(visit.scenario.to_geojson()["features"])
        text = base64.urlsafe_b64encode(zlib.compress(geojson)).decode()
        fits = len(text) <= LONGEST_SCENARIO and len(geojson) <= LONGEST_UNPACKED_SCENARIO
        return text if fits else TOO_LONG

    return visit.remember("link", visit.scenario, pack) if visit.scenario.edits else ""


def visit_from(query: Mapping[str, str], home: str | None) -> Visit:
    """A new visit, as its link describes it. What cannot be restored is said in its notice."""

    def choice(name: str, choices: Collection[str], usual: str) -> str:
        return query[name] if query.get(name) in choices else usual

    sample = choice("sample", SAMPLES, "")
    visit = Visit(sample_city(sample) if sample else home_city(home))
    visit.units = choice("units", UNITS, visit.units)
    visit.trip = Trip(
        cost=choice("cost", COSTS, Trip.cost),
        avoid=tuple(kind for kind in AVOIDABLE if kind in query.get("avoid", "").split(",")),
        algorithm=choice("algorithm", ALGORITHMS, Trip.algorithm),
        alternatives="alternatives" in query,
        chosen=int(choice("alternatives", ("2", "3"), "1")) - 1,
    )
    with visit.reporting():
        visit.city = visit.city.with_profile(choice("profile", PROFILES, visit.network.profile))
    with visit.reporting():
        stops = query["stops"].split("_")[:MOST_STOPS] if query.get("stops") else []
        visit.trip = visit.trip.through(*map(parse_point, stops))
    with visit.reporting():
        if query.get("edits"):
            visit.edit(_unpacked_scenario(query["edits"]))
    if "place" in query or "upload" in query:
        visit.linked_place = query.get("place", "")
        cure = "download the place" if visit.linked_place else "upload the file"
        visit.notice = f"This link was made on another network: {cure} again under Change city."
    if not visit.trip.points:
        visit.trip = visit.trip.through(*visit.city.example_trip())
    visit.look_at(visit.trip.points)
    return visit


def _unpacked_scenario(text: str) -> "rr.Scenario":
    if text == TOO_LONG:
        raise RoadrouteError("The road changes were too many for this link: open their file.")
    try:
        packed = base64.urlsafe_b64decode(text)
        geojson = zlib.decompressobj().decompress(packed, LONGEST_UNPACKED_SCENARIO)
        features = list(orjson.loads(geojson))
    except (ValueError, TypeError, zlib.error) as error:
        raise RoadrouteError(
            "The road changes in this link are damaged: copy all of it."
        ) from error
    return rr.Scenario.from_geojson({"features": features})
