"""Demand: who travels where."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from roadroute import limits
from roadroute.arrays import Array, ranges
from roadroute.errors import LimitError, RoadrouteError
from roadroute.files.inputs import Zones, read_trips, read_zone_trips, read_zones
from roadroute.network.network import Network
from roadroute.routing.assignment import Journeys, distinct_points
from roadroute.routing.jobs import Job
from roadroute.routing.matrices import figures_of
from roadroute.routing.router import Router
from roadroute.routing.snapping import MAX_SNAP_M, snap_all
from roadroute.studies.sites import Sites, frontages, spread, zone_sites

Columns = Mapping[str, str] | None

SYNTHETIC = "synthetic"


@dataclass
class Placed:
    """Demand on one network. `table` makes the rows that results are listed beside."""

    journeys: Journeys
    table: Callable[[], pd.DataFrame]
    problems: Array | None = None
    zone_of_origin: Array | None = None
    # What the trips do under no scenario: every study of this demand starts from it.
    before: tuple[Array, Array] | None = None


@dataclass(frozen=True, eq=False)
class Demand:
    """Weighted trips for a study. Make one with `from_trips`, `from_zones` or `synthetic`."""

    kind: str
    description: str
    _place: Callable[[Network], Placed] = field(repr=False)
    zones: Zones | None = field(default=None, repr=False)
    sources: tuple[Any, ...] = field(default=(), repr=False)
    _placed: WeakKeyDictionary[Network, Placed] = field(
        default_factory=WeakKeyDictionary, repr=False
    )

    @classmethod
    def of(cls, source: Any) -> "Demand":
        """From a Demand, a table of trips, or None for synthetic trips."""
        if source is None:
            return cls.synthetic()
        return source if isinstance(source, Demand) else cls.from_trips(source)

    @classmethod
    def from_trips(cls, trips: Any, *, columns: Columns = None, crs: Any = None) -> "Demand":
        """From a table with `from_lat`, `from_lon`, `to_lat`, `to_lon` and perhaps `trips`."""
        table, origins, destinations, weights, problems = read_trips(
            trips, columns=columns, crs=crs
        )
        (starts, origin), (ends, destination) = (
            distinct_points(origins),
            distinct_points(destinations),
        )

        def place(network: Network) -> Placed:
            snaps = snap_all(network, starts, MAX_SNAP_M), snap_all(network, ends, MAX_SNAP_M)
            return Placed(Journeys(*snaps, origin, destination, weights), lambda: table, problems)

        return cls("trips", f"a table of {len(table):,} rows of trips", place, sources=(trips,))

    @classmethod
    def from_zones(
        cls,
        zones: Any,
        trips: Any = None,
        *,
        trips_per_person: float = 1.0,
        decay_minutes: float = 10.0,
        points_per_zone: int | None = None,
        columns: Columns = None,
        crs: Any = None,
    ) -> "Demand":
        """Trips between zones, each zone's split evenly among several points on its roads.

        Parameters
        ----------
        zones
            Polygons or points with an `id`, and for the model `population` and perhaps `jobs`.
        trips
            An origin-destination table, long or wide. Without it, a gravity model sends
            `trips_per_person` for each resident to zones in proportion to their jobs (or else
            their population) times `exp(-minutes away / decay_minutes)`.
        points_per_zone
            The default is 5 for up to 200 zones, and fewer for more.
        """
        read = read_zones(zones, columns=columns, crs=crs)
        count = len(read.ids)
        per_zone = (
            max(min(1000 // max(count, 1), 5), 3) if points_per_zone is None else points_per_zone
        )
        if not (count and per_zone >= 1 and 0 < trips_per_person < math.inf and decay_minutes > 0):
            raise RoadrouteError(
                "Give at least one zone, and numbers above zero for the model's settings."
            )
        if trips is not None:
            given = read_zone_trips(trips, read.ids, columns=columns, crs=crs)
            description = f"a table of trips between {count:,} zones"
        elif read.population is None or not read.population.any():
            raise RoadrouteError(
                "The zones have no population: add that column, or give the trips between them."
            )
        else:
            description = (
                f"a gravity model of {count:,} zones: {trips_per_person:g} "
                f"trip{'s' * (trips_per_person != 1)} for each resident, "
                f"drawn to {'jobs' if _has_jobs(read) else 'population'}, less so from far away"
            )

        def place(network: Network) -> Placed:
            sites = zone_sites(network, read, per_zone)
            snaps = snap_all(network, sites.lat_lon, MAX_SNAP_M)
            if trips is not None:
                return _between_zones(read, sites, snaps, *given)
            _refuse_too_many(len(snaps) ** 2)
            by_pair = trips_per_person * _gravity(network, read, sites, snaps, 60 * decay_minutes)
            start, end = np.nonzero(by_pair)
            return _between_zones(read, sites, snaps, start, end, by_pair[start, end])

        return cls(
            "zones" if trips is not None else "gravity", description, place, read, (zones, trips)
        )

    @classmethod
    def synthetic(cls, *, points: int = 200, seed: int = 0) -> "Demand":
        """One invented trip between each two of some points, spread at random along the roads."""
        if points < 2:
            raise RoadrouteError(f"points is {points}: give at least 2.")
        _refuse_too_many(points**2)

        def place(network: Network) -> Placed:
            lon_lat, length_m, _ = frontages(network)
            lat_lon = lon_lat[
                spread(length_m, points, np.random.default_rng(seed).random(points)), ::-1
            ]
            origin, destination = np.nonzero(~np.eye(len(lat_lon), dtype=bool))
            snaps = snap_all(network, lat_lon, MAX_SNAP_M)
            journeys = Journeys(snaps, snaps, origin, destination, np.ones(len(origin)))
            return Placed(journeys, lambda: pd.DataFrame(_site_columns(lat_lon, journeys)))

        return cls(SYNTHETIC, "synthetic trips between random points, not real travel", place)

    def on(self, network: Network) -> Placed:
        if network not in self._placed:
            self._placed[network] = self._place(network)
        return self._placed[network]

    def label(self, frame: pd.DataFrame) -> Any:
        """Mark a result that rests on synthetic trips."""
        return frame.assign(demand=SYNTHETIC) if self.kind == SYNTHETIC else frame


def _has_jobs(zones: Zones) -> bool:
    return zones.jobs is not None and bool(zones.jobs.any())


def _refuse_too_many(trips: int) -> None:
    if trips > limits.STUDY_TRIPS:
        raise LimitError(
            f"That makes {trips:,} pairs of points, and the limit is {limits.STUDY_TRIPS:,}: "
            "use fewer zones or fewer points in each."
        )


def _gravity(network: Network, zones: Zones, sites: Sites, snaps: Array, decay_s: float) -> Array:
    """Residents by home zone and destination zone."""
    seconds = figures_of(Router(network).engine, snaps, snaps, Job())[0]

    def by_zones(by_site: Array) -> Array:
        return np.add.reduceat(np.add.reduceat(by_site, sites.first[:-1], 0), sites.first[:-1], 1)

    routes = by_zones(np.isfinite(seconds).astype(np.int32))
    nearness = np.exp(-by_zones(np.nan_to_num(seconds)) / np.maximum(routes, 1) / decay_s) * (
        routes > 0
    )
    # A zone that is one point has no trips within itself to route.
    single = np.flatnonzero(np.diff(sites.first) == 1)
    nearness[single, single] = 0
    attraction: Any = zones.jobs if _has_jobs(zones) else zones.population
    pull = nearness * attraction
    # Residents who can get nowhere still count: their trips come out as invalid.
    pull[~pull.any(axis=1)] = attraction
    return np.asarray((pull.T / pull.sum(axis=1) * zones.population).T)


def _between_zones(
    zones: Zones, sites: Sites, snaps: Array, start: Array, end: Array, trips: Array
) -> Placed:
    counts = np.diff(sites.first)
    pairs = counts[start] * counts[end]
    _refuse_too_many(int(pairs.sum()))
    number, row = ranges(np.zeros(len(pairs), np.int64), pairs)
    within_start, within_end = np.divmod(number, counts[end][row])
    origin, destination = sites.first[start][row] + within_start, sites.first[end][row] + within_end
    journeys = Journeys(
        snaps, snaps, origin.astype(np.int32), destination.astype(np.int32), (trips / pairs)[row]
    )

    def table() -> pd.DataFrame:
        zone_ids = zones.ids[sites.zone]
        ends = {"from_zone": zone_ids[journeys.origin], "to_zone": zone_ids[journeys.destination]}
        return pd.DataFrame(ends | _site_columns(sites.lat_lon, journeys))

    return Placed(journeys, table, zone_of_origin=sites.zone)


def _site_columns(lat_lon: Array, journeys: Journeys) -> dict[str, Array]:
    lat, lon = lat_lon.round(7).T
    return {
        "from_lat": lat[journeys.origin],
        "from_lon": lon[journeys.origin],
        "to_lat": lat[journeys.destination],
        "to_lon": lon[journeys.destination],
        "trips": journeys.weight,
    }
