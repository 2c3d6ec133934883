"""The Network: one source's roads under one profile. It never changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from roadroute.arrays import Array, frozen
from roadroute.errors import RoadrouteError
from roadroute.network import storage
from roadroute.network.building import (
    Core,
    all_frozen,
    build_core,
    build_hierarchy,
    build_landmarks,
    edge_xy,
    open_edges,
)
from roadroute.network.settings import Settings
from roadroute.network.streets import Street, StreetIndex
from roadroute.network.summary import summarise
from roadroute.network.weights import plain_prices, weights_of
from roadroute.osm.raw import RawRoads
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.prices import Prices

if TYPE_CHECKING:
    import geopandas as gpd
    import networkx as nx

Kept = TypeVar("Kept")

_IMPORTANCE_OF_RANK = np.array([0, 0, 0, 1, 2, 2, 3, 3], np.uint8)


class Network:
    """A road network, ready to route on.

    Make one with `load`, `download`, `sample` or `from_networkx`, and route on it with a
    `Router`. The tables that speed up searches are built when first needed.
    """

    def __init__(self, raw: RawRoads, settings: Settings, core: Core | None = None) -> None:
        self.raw, self.settings = raw, settings
        self.core = core or build_core(raw, settings)
        self.with_edges_open = lru_cache(maxsize=4)(self._with_edges_open)
        self._kept: dict[Hashable, Any] = {}

    @classmethod
    def restore(cls, raw: RawRoads, settings: Settings, derived: storage.Derived) -> Network:
        network = cls(raw, settings, derived.core)
        network.landmarks, network.hierarchy = derived.landmarks, derived.hierarchy
        return network

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.raw, self.settings, self.prepare())

    def __repr__(self) -> str:
        return f"<Network {self.name!r}, {self.profile}, {len(self.way_ids):,} roads>"

    @property
    def name(self) -> str:
        return self.raw.source.name

    @property
    def profile(self) -> str:
        return self.settings.profile

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        lon, lat = self.core.roads.shapes.lon_lat.T
        return float(lon.min()), float(lat.min()), float(lon.max()), float(lat.max())

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the raw roads and the settings."""
        return storage.content_hash(self.raw, self.settings)

    def with_profile(self, profile: str) -> Network:
        """The same source for "car", "bike" or "foot". Speeds set for this profile are dropped."""
        if profile == self.profile:
            return self
        return Network(self.raw, Settings.of(profile, driving_side=self.settings.driving_side))

    def save(self, path: str | Path) -> None:
        """Write a `.rrn` file, which `load` opens in a fraction of a second."""
        if Path(path).suffix.lower() != ".rrn":
            raise RoadrouteError(f"{path} would not open as a saved network: end its name in .rrn.")
        storage.write(Path(path), self.raw, self.settings, self.prepare())

    def prepare(self) -> storage.Derived:
        """Build now whatever a query could need."""
        with ThreadPoolExecutor(1) as pool:
            landmarks = pool.submit(lambda: self.landmarks)
            hierarchy = self.hierarchy
            return storage.Derived(self.core, landmarks.result(), hierarchy)

    def info(self) -> dict[str, str]:
        """A report on the data, as label and text."""
        return summarise(self.raw, self.settings, self.core)

    def find_streets(self, text: str, *, limit: int = 10) -> list[Street]:
        """The streets whose names hold every word of `text`, ignoring case and accents."""
        return self._streets.find(text, limit)

    @property
    def roads(self) -> gpd.GeoDataFrame:
        """One row for each road, from junction to junction, with its speeds."""
        from roadroute.network.frames import road_frame

        return road_frame(self.raw, self.core)

    @property
    def edges(self) -> gpd.GeoDataFrame:
        """One row for each road in each direction that it may be travelled."""
        from roadroute.network.frames import edge_frame

        return edge_frame(self.raw, self.core)

    def describe_roads(self, roads: Array) -> dict[str, Any]:
        """The columns that tell a reader which roads these are."""
        from roadroute.network.frames import describe_roads

        every = self.kept(
            "labels", lambda: describe_roads(self.raw, self.core, np.arange(len(self.way_ids)))
        )
        return {name: column[roads] for name, column in every.items()}

    def to_networkx(self) -> nx.MultiDiGraph:
        """A graph in OSMnx's form. It has travel times, but cannot hold turn restrictions."""
        from roadroute.network.frames import osmnx_graph

        return osmnx_graph(self.raw, self.core)

    @cached_property
    def shapes(self) -> tuple[Array, Array, Array]:
        """For drawing: all (lon, lat), where each road's start, and its importance from 0 to 3."""
        roads = self.core.roads
        return roads.shapes.lon_lat, roads.shapes.first, _IMPORTANCE_OF_RANK[roads.rank]

    @cached_property
    def way_ids(self) -> Array:
        """Each road's OSM way id."""
        return frozen(self.raw.way_ids[self.core.roads.way])

    @cached_property
    def names(self) -> Array:
        """Each road's name, else its number, else None."""
        return frozen(self.raw.way_tags.names()[self.core.roads.way])

    @cached_property
    def prices(self) -> Prices:
        return plain_prices(self.core.roads, self.core.turns)

    @cached_property
    def weight(self) -> Array:
        return weights_of(self.core.turns, self.prices)

    @cached_property
    def vertex_xy(self) -> Array:
        return frozen(edge_xy(self.core.roads)[self.core.turns.layout.vertex_edge ^ 1])

    @cached_property
    def landmarks(self) -> Array:
        return self.landmarks_under(self.weight)

    def landmarks_under(self, weight: Array) -> Array:
        return build_landmarks(self.core, weight)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return build_hierarchy(self.core)

    def kept(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Something that routing derives from this network alone, made once and freed with it."""
        if key not in self._kept:
            self._kept.setdefault(key, make())
        return cast(Kept, self._kept[key])

    def forget(self, key: Hashable) -> None:
        self._kept.pop(key, None)

    @cached_property
    def _streets(self) -> StreetIndex:
        return StreetIndex(self.names, self.way_ids, self.core.roads)

    def _with_edges_open(self, edges: frozenset[int]) -> Network:
        core = open_edges(self.core, self.raw, self.settings, sorted(edges))
        return Network(self.raw, self.settings, core)


def _unpickle(raw: RawRoads, settings: Settings, derived: storage.Derived) -> Network:
    return Network.restore(raw, settings, all_frozen(derived))
