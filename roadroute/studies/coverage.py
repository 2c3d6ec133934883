"""Who is within some minutes of a facility, before and after a scenario."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError, RoadrouteWarning
from roadroute.files.inputs import Zones, read_places, read_zones
from roadroute.network.network import Network
from roadroute.routing.engine import Engine
from roadroute.routing.jobs import Job, spans
from roadroute.routing.matrices import SnappedPlaces, figures_of
from roadroute.routing.router import Router
from roadroute.routing.snapping import MAX_SNAP_M, snap_all
from roadroute.studies.sites import zone_layer, zone_sites

POINTS_PER_ZONE = 20
PEOPLE = (
    "people",
    "covered_before",
    "covered_after",
    "lost_cover",
    "gained_cover",
    "changed_facility",
)

_CELLS_AT_ONCE = 16_000_000


@dataclass(frozen=True)
class Cover:
    """`zones` is what `coverage` returns, and `facilities` their ids and points."""

    zones: gpd.GeoDataFrame
    facilities: gpd.GeoSeries
    minutes: float
    direction: str

    @property
    def summary(self) -> dict[str, float]:
        """The people in each column, over all zones."""
        return {column: float(self.zones[column].sum()) for column in PEOPLE}


def coverage(
    network: Network,
    facilities: Any,
    zones: Any,
    minutes: float = 4,
    *,
    scenario: Any = None,
    direction: str = "from",
    columns: Mapping[str, str] | None = None,
    crs: Any = None,
) -> gpd.GeoDataFrame:
    """Count the people within some minutes of the nearest facility, at free-flow speeds.

    Parameters
    ----------
    facilities
        A table, a layer or a list of (lat, lon).
    zones
        Polygons or points with `population`, which is split evenly among points on their roads.
    direction
        "from" the facilities, as a fire engine goes, or "to" them, as a patient does.

    Returns
    -------
    The zones, with the `people` who are `covered_before` and `covered_after`, have `lost_cover`
    or `gained_cover`, or have `changed_facility`; the mean `before_s` and `after_s`; and the
    `facility_before` and `facility_after` that serve most of each zone.
    """
    read = read_zones(zones, columns=columns, crs=crs)
    return cover_of(Router(network, scenario), facilities, read, minutes, direction, crs).zones


def cover_of(
    router: Router, facilities: Any, zones: Zones, minutes: float, direction: str, crs: Any = None
) -> Cover:
    if direction not in ("from", "to") or not 0 < minutes < np.inf:
        raise RoadrouteError("direction must be 'from' or 'to', and minutes a number above zero.")
    if zones.population is None or not len(zones.ids):
        raise RoadrouteError("The zones have no population: add that column.")
    network, usual = router.network, Router(router.network).engine
    places = SnappedPlaces.of(usual, read_places(facilities, crs=crs), MAX_SNAP_M)
    ids, is_left_out = places.places.ids, places.codes > 0
    if is_left_out.all():
        why = places.report["reason"].iloc[0] if len(ids) else "The table is empty."
        raise RoadrouteError(f"No facility is on the network. {why}")
    if is_left_out.any():
        warnings.warn(places.left_out_notice("facilities"), RoadrouteWarning, stacklevel=3)

    sites = zone_sites(network, zones, POINTS_PER_ZONE)
    snaps, zone = snap_all(network, sites.lat_lon, MAX_SNAP_M), sites.zone
    people = (zones.population / np.diff(sites.first))[zone]
    before_s, old = _nearest(usual, places.snaps, snaps, direction)
    after_s, new = _nearest(router.engine, places.snaps, snaps, direction, old)
    was_covered, is_covered = before_s <= 60 * minutes, after_s <= 60 * minutes
    counted: tuple[Any, ...] = (
        True,
        was_covered,
        is_covered,
        was_covered & ~is_covered,
        is_covered & ~was_covered,
        old != new,
    )
    results: dict[str, Any] = {
        column: np.bincount(zone, people * is_counted)
        for column, is_counted in zip(PEOPLE, counted, strict=True)
    }
    for when, seconds, nearest in (("before", before_s, old), ("after", after_s, new)):
        results[f"{when}_s"] = pd.Series(seconds).groupby(zone).mean().to_numpy().round(3)
        votes = pd.DataFrame({"zone": zone, "facility": nearest}).value_counts().reset_index()
        commonest = votes.drop_duplicates("zone").sort_values("zone")["facility"].to_numpy()
        results[f"facility_{when}"] = pd.array(ids.astype(str), "str").take(
            commonest, allow_fill=True
        )
    lat, lon = places.places.points[~is_left_out].T
    return Cover(
        zone_layer(zones, results),
        gpd.GeoSeries.from_xy(lon, lat, index=ids[~is_left_out], crs=4326),
        minutes,
        direction,
    )


def _nearest(
    engine: Engine, facilities: Array, sites: Array, direction: str, favoured: Array | None = None
) -> tuple[Array, Array]:
    """Each site's seconds and facility, or NaN and -1. A tie goes to the `favoured` facility."""
    seconds, nearest = np.empty(len(sites)), np.empty(len(sites), np.int64)
    for part in spans(len(sites), _CELLS_AT_ONCE // len(facilities) + 1):
        if direction == "from":
            table = figures_of(engine, facilities, sites[part], Job())[0].T
        else:
            table = figures_of(engine, sites[part], facilities, Job())[0]
        table, rows = np.nan_to_num(table, nan=np.inf), np.arange(len(table))
        nearest[part], seconds[part] = table.argmin(axis=1), table.min(axis=1)
        if favoured is not None:
            is_tied = (favoured[part] >= 0) & (table[rows, favoured[part]] == seconds[part])
            nearest[part] = np.where(is_tied, favoured[part], nearest[part])
    return np.where(seconds < np.inf, seconds, np.nan), np.where(seconds < np.inf, nearest, -1)
