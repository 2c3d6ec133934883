"""Download the roads of an area whole, and keep them in the user's cache."""

import gzip
import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import orjson

from roadroute import limits
from roadroute.errors import DownloadError, LimitError, RoadrouteError
from roadroute.files.atomic import replacing
from roadroute.folders import cache_folder
from roadroute.osm.areas import CURE, outline_of, tiles_of
from roadroute.osm.places import choose_place
from roadroute.osm.raw import RawRoads, Restriction, Source

# Raise this when the queries or the cached form change.
CACHE_VERSION = 1


def download_roads(
    area: Any,
    *,
    margin_m: float = 2000,
    refresh: bool = False,
    progress: Callable[[str], None] | None = None,
) -> RawRoads:
    """Every highway, ferry and turn restriction of an area, from OpenStreetMap.

    Parameters
    ----------
    area
        A place name, a (west, south, east, north) box, or a shapely polygon in (lon, lat).
    margin_m
        How far beyond the area to reach, since detours leave it.
    refresh
        Download again, even if the area is in the cache.
    progress
        Called with a short sentence before each step.

    Raises
    ------
    DownloadError
        If the place is unknown or ambiguous, or any part of the download fails.
    LimitError
        If the area is too large.
    """
    if not (isinstance(margin_m, int | float) and margin_m >= 0):
        raise RoadrouteError(f"margin_m must be a number of metres, 0 or more, not {margin_m!r}.")
    area = " ".join(area.split()) if isinstance(area, str) else outline_of(area)
    if not area:
        raise RoadrouteError("The place name is empty: give one such as 'Piedmont, California'.")
    key = (CACHE_VERSION, area.casefold() if isinstance(area, str) else area.wkb, float(margin_m))
    entry = (
        cache_folder("downloads") / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.json.gz"
    )
    if not refresh:
        with suppress(OSError, EOFError, zlib.error, LookupError, TypeError, ValueError):
            return _raw_roads(orjson.loads(gzip.decompress(entry.read_bytes())))

    extract = _download(area, margin_m, progress or (lambda message: None))
    roads = _raw_roads(extract)
    with replacing(entry) as draft:
        draft.write_bytes(gzip.compress(orjson.dumps(extract), compresslevel=3))
    return roads


def _download(area: Any, margin_m: float, progress: Callable[[str], None]) -> dict[str, Any]:
    from roadroute.osm import servers  # OSMnx takes seconds to import, and a cached area needs none

    if isinstance(area, str):
        progress(f"Looking up {area}")
        name, outline, *_ = choose_place(area, servers.find_places(area, progress))
    else:
        name, outline = "the area {:.4f}, {:.4f}, {:.4f}, {:.4f}".format(*area.bounds), area
    tiles = tiles_of(outline, margin_m, name)

    found = _Elements()
    for number, tile in enumerate(tiles, 1):
        part = f" (part {number} of {len(tiles)})" if len(tiles) > 1 else ""
        progress(f"Downloading the roads of {name}{part}")
        found.add(servers.fetch_ways(tile.ways, progress), {"node", "way"})
        if len(found.nodes) > limits.WAY_NODES:
            raise LimitError(f"Over {limits.WAY_NODES:,} road nodes lie in {name}: {CURE}")
        progress(f"Downloading the turn restrictions of {name}{part}")
        found.add(servers.fetch_restrictions(tile.restrictions, progress), {"relation"})
    if not found.ways:
        raise DownloadError(
            f"OpenStreetMap has no roads in {name}: check the area, and that longitude comes first."
        )
    return {
        "name": name,
        "date": min(found.dates, default=None),
        "nodes": list(found.nodes.values()),
        "ways": list(found.ways.values()),
        "relations": list(found.relations.values()),
    }


class _Elements:
    """The elements of many replies, once each, as compact rows."""

    def __init__(self) -> None:
        self.nodes: dict[int, Any] = {}
        self.ways: dict[int, Any] = {}
        self.relations: dict[int, Any] = {}
        self.dates: set[str] = set()

    def add(self, replies: Iterable[dict[str, Any]], kinds: set[str]) -> None:
        for reply in replies:
            try:
                if stamp := reply.get("osm3s", {}).get("timestamp_osm_base"):
                    self.dates.add(stamp[:10])
                for element in reply["elements"]:
                    if element["type"] in kinds:
                        self._add(element, int(element["id"]), element.get("tags"))
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                raise DownloadError(
                    "The Overpass server's reply is not map data: try again later."
                ) from error

    def _add(self, element: dict[str, Any], osm_id: int, tags: dict[str, str] | None) -> None:
        if element["type"] == "node":
            self.nodes[osm_id] = (osm_id, float(element["lon"]), float(element["lat"]), tags)
        elif element["type"] == "way":
            self.ways[osm_id] = (osm_id, element["nodes"], element["tags"])
        elif tags and tags.get("type", "").partition(":")[0] == "restriction":
            members = [(m["type"][0], m["ref"], m["role"]) for m in element["members"]]
            self.relations[osm_id] = (osm_id, tags, members)


def _raw_roads(extract: dict[str, Any]) -> RawRoads:
    return RawRoads.from_elements(
        {node: (lon, lat) for node, lon, lat, _ in extract["nodes"]},
        {node: tags for node, _, _, tags in extract["nodes"] if tags},
        extract["ways"],
        [
            Restriction(relation, tags, [tuple(member) for member in members])
            for relation, tags, members in extract["relations"]
        ],
        Source(extract["name"], extract["date"]),
    )
