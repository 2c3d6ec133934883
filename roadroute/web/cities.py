"""The networks that a visitor can open. Only the samples and the home city are shared."""

import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

import roadroute as rr
from roadroute.errors import RoadrouteError
from roadroute.maps.base import road_layer
from roadroute.maps.drawing import Drawing
from roadroute.maps.routes import Point
from roadroute.network.sources import SAMPLES

EXAMPLE_TRIPS = {"la-serena": ((-29.9533, -71.3395), (-29.8750, -71.2400))}

_opening = threading.RLock()


@dataclass(frozen=True, eq=False)
class City:
    """A network, and how a link names it: by `sample`, by `place`, or as somebody's `upload`."""

    network: "rr.Network"
    link: Mapping[str, str]
    _profiles: dict[str, "City"] = field(default_factory=dict, repr=False)

    @cached_property
    def roads(self) -> Drawing:
        """The base map."""
        return road_layer(self.network.shapes)

    def with_profile(self, profile: str) -> "City":
        """The same city for another way of travelling, built once."""
        self._profiles.setdefault(self.network.profile, self)
        if profile not in self._profiles:
            self._profiles[profile] = City(
                self.network.with_profile(profile), self.link, self._profiles
            )
        return self._profiles[profile]

    def warmed_up(self) -> "City":
        """Compile and build what the first route needs, so that a spinner can cover the wait."""
        rr.Router(self.network).route(*self.example_trip(), algorithm="alt")
        return self

    def holds(self, point: Point) -> bool:
        """Whether a point lies within the network's bounds."""
        west, south, east, north = self.network.bounds
        return bool(south <= point[0] <= north and west <= point[1] <= east)

    def example_trip(self) -> tuple[Point, Point]:
        """Two points across town, on main roads where there are any."""
        if trip := EXAMPLE_TRIPS.get(self.link.get("sample", "")):
            return trip
        lon_lat, first, importance = self.network.shapes
        is_main = (importance == 1) | (importance == 2)
        points = lon_lat[first[:-1][is_main]] if is_main.sum() > 10 else lon_lat
        across_town = points[np.argsort(points.sum(axis=1))]
        start, end = across_town[[len(points) // 10, -1 - len(points) // 10]].round(6).tolist()
        return (start[1], start[0]), (end[1], end[0])


def sample_city(name: str) -> City:
    """One of `SAMPLES`."""
    with _opening:  # visitors who arrive together wait for one build
        return _sample_city(name)


def home_city(network: str | None) -> City:
    """What the app was started on. Never pass anything that came from a visitor."""
    if network is None or network in SAMPLES:
        return sample_city(network or next(iter(SAMPLES)))
    with _opening:
        return _file_city(network)


@cache
def _sample_city(name: str) -> City:
    return City(rr.sample(name), {"sample": name})


@cache
def _file_city(path: str) -> City:
    return City(rr.load(path), {})


def downloaded_city(place: str, profile: str, progress: Callable[[str], Any]) -> City:
    """A place, from OpenStreetMap."""
    return City(rr.download(place, profile=profile, progress=progress), {"place": place})


def uploaded_city(name: str, content: bytes, profile: str, columns: Mapping[str, str]) -> City:
    """A visitor's file, which may not refer to other files and leaves nothing on the disk."""
    with as_file(name, content) as path:
        network = rr.load(path, profile=profile, columns=columns or None, cache=False)
    return City(network, {"upload": "1"})


@contextmanager
def as_file(name: str, content: bytes) -> Iterator[Path]:
    """An upload as a file in a folder of its own, whatever path its name spells."""
    plain_name = re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "upload"
    with tempfile.TemporaryDirectory(prefix="roadroute-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, plain_name)
        path.write_bytes(content)
        try:
            yield path
        except RoadrouteError as error:
            raise RoadrouteError(str(error).replace(str(path), plain_name)) from error
