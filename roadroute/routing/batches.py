"""Route a table of trips."""

from collections.abc import Generator, Mapping
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from roadroute.arrays import Array, frozen
from roadroute.files.columns import Columns
from roadroute.files.inputs import read_trips
from roadroute.network.frames import WGS84
from roadroute.network.lines import to_lines
from roadroute.network.network import Network
from roadroute.routing.chunks import Routed, route_chunk
from roadroute.routing.engine import Engine
from roadroute.routing.jobs import Job, spans
from roadroute.routing.legs import STATUSES
from roadroute.routing.snapping import off_network_reasons, snap_all
from roadroute.search.nearest import DISTANCE_M
from roadroute.search.trips import INSIDE_CLOSURE, NO_ROUTE, draw

_TRIPS_AT_ONCE = 4000
_REASONS = {
    NO_ROUTE: "No legal route leads from the origin to the destination.",
    INSIDE_CLOSURE: "The origin or the destination is on a closed stretch of road.",
}


def route_table(
    engine: Engine,
    max_snap_m: float,
    source: Any,
    geometry: bool,
    columns: Columns = None,
    crs: Any = None,
    **options: Any,
) -> Generator[gpd.GeoDataFrame, None, None]:
    # A route needs no weight, so a column such as `volume` fails no row unless it is named.
    columns = {"trips": None, **(columns or {})}
    trips, job = read_trips(source, columns=columns, crs=crs), Job(**options)
    parts = spans(len(trips.table), _TRIPS_AT_ONCE)
    chunks = [(trips.origins[p], trips.destinations[p], max_snap_m, geometry) for p in parts]
    for part, (results, lines) in zip(parts, job.run(engine, _route, chunks), strict=True):
        is_bad = trips.problems[part].astype(bool)
        results["status"][is_bad], results["reason"][is_bad] = (
            "invalid",
            trips.problems[part][is_bad],
        )
        table = with_results(trips.table.iloc[part], results, "geometry")
        shapes = to_lines(*lines) if lines else np.full(len(table), None)
        yield gpd.GeoDataFrame(table, geometry=gpd.array.GeometryArray(shapes), crs=WGS84)


def _route(
    engine: Engine, origins: Array, destinations: Array, max_snap_m: float, geometry: bool
) -> tuple[dict[str, Array], tuple[Array, Array] | None]:
    network = engine.network
    starts, ends = (snap_all(network, points, max_snap_m) for points in (origins, destinations))
    routed = route_chunk(engine, starts, ends, geometry)
    results = {
        "status": np.array(STATUSES, object)[routed.status],
        "reason": _reasons(network, routed, (origins, destinations), (starts, ends), max_snap_m),
        "duration_s": routed.duration_s,
        "distance_m": routed.distance_m,
        "from_snap_m": starts[:, DISTANCE_M].round(2),
        "to_snap_m": ends[:, DISTANCE_M].round(2),
    }
    if not geometry:
        return results, None
    return results, draw(network.core.roads.shapes, frozen(routed.passes), frozen(routed.first))


def _reasons(
    network: Network,
    routed: Routed,
    points: tuple[Array, ...],
    snaps: tuple[Array, ...],
    max_snap_m: float,
) -> Array:
    reasons = np.array([_REASONS.get(code) for code in range(len(STATUSES))], object)[routed.status]
    for end, role in ((1, "the destination"), (0, "the origin")):
        far = off_network_reasons(network, points[end], snaps[end], max_snap_m, role)
        reasons = np.where(far.astype(bool), far, reasons)
    return reasons


def with_results(table: pd.DataFrame, results: Mapping[str, Any], *reserved: str) -> pd.DataFrame:
    """The user's rows beside results. A column whose name is taken gets `input_` before it."""
    if isinstance(table, gpd.GeoDataFrame):
        table = table.to_wkt(rounding_precision=7)
    taken, names = {*results, *reserved}, {}
    for name in [name for name in table.columns if str(name).lower() in taken]:
        names[name] = f"input_{name}"
        while names[name] in table.columns:
            names[name] = f"input_{names[name]}"
    typed = {
        name: pd.array(values, "str") if values.dtype == object else values
        for name, values in results.items()
    }
    return pd.DataFrame(table).rename(columns=names).assign(**typed)
