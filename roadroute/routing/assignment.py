"""Send many weighted trips over the network: what each costs, and the flow on each edge."""

import math
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd

from roadroute.arrays import Array
from roadroute.errors import RoadrouteWarning
from roadroute.files.inputs import read_trips
from roadroute.network.network import Network
from roadroute.routing.engine import Engine
from roadroute.routing.jobs import Job, spans
from roadroute.routing.matching import Stretches
from roadroute.routing.picking import stretch_frame
from roadroute.routing.snapping import snap_all
from roadroute.search.cost import INFINITE
from roadroute.search.pairs import Pairs, Work, solve_pairs

_DESTINATIONS_AT_ONCE = 2048
_TRIPS_AT_ONCE = 500_000
# A label takes as long as this many trips between labels that are there.
_TRIPS_PER_LABEL = 100


class Journeys(NamedTuple):
    """Trip i goes from `origins[origin[i]]` to `destinations[destination[i]]`, which are snaps."""

    origins: Array
    destinations: Array
    origin: Array
    destination: Array
    weight: Array

    def take(self, rows: Array) -> "Journeys":
        return self._replace(
            origin=self.origin[rows], destination=self.destination[rows], weight=self.weight[rows]
        )

    @property
    def unit(self) -> float:
        """Flows are summed as whole numbers of this power of two, so that order cannot matter."""
        return math.ldexp(1, math.frexp(self.weight.sum())[1] - 58)


def distinct_points(lat_lon: Array) -> tuple[Array, Array]:
    """Each point once, and the row of each of the given points among those."""
    row, points = pd.factorize(
        np.ascontiguousarray(lat_lon).view(complex).ravel(), use_na_sentinel=False
    )
    return points.view(float).reshape(-1, 2), row.astype(np.int32)


def assign(engine: Engine, journeys: Journeys, job: Job, unit: float | None) -> tuple[Array, Array]:
    """Each trip's cost and, given a `unit`, each edge's flow in those units."""
    rows = split_by_labels(journeys, job.workers)
    chunks = [pairs_of(journeys.take(part), unit) for part in rows]
    costs = np.empty(len(journeys.origin), np.int64)
    flow = np.zeros(len(engine.roads.layout.junction) if unit else 0, np.int64)
    for part, (part_costs, part_flow) in zip(rows, job.run(engine, _solve, chunks), strict=True):
        costs[part] = part_costs
        flow[: len(part_flow)] += part_flow
    return costs, flow


def split_by_labels(journeys: Journeys, workers: int) -> list[Array]:
    """Rows sorted by origin, in chunks that have few destinations and take about equally long."""
    block = journeys.destination // _DESTINATIONS_AT_ONCE
    order = np.argsort(block.astype(np.int64) << 32 | journeys.origin, kind="stable")
    chunks = []
    for rows in np.split(order, np.flatnonzero(np.diff(block[order])) + 1):
        effort = len(rows) + _TRIPS_PER_LABEL * int(
            np.count_nonzero(np.diff(journeys.origin[rows]))
        )
        parts = max(-(-effort // _TRIPS_AT_ONCE), workers if effort > 50_000 else 1)
        chunks += [rows[span] for span in spans(len(rows), len(rows) // parts + 1)]
    return chunks


def pairs_of(journeys: Journeys, unit: float | None) -> Pairs:
    """The kernel's form of one chunk, holding only the points that it uses."""
    (origin, origins), (destination, destinations) = map(pd.factorize, journeys[2:4])
    return Pairs(
        *(journeys.origins[origins], journeys.destinations[destinations]),
        *(origin.astype(np.int32), destination.astype(np.int32)),
        np.rint(journeys.weight / unit).astype(np.int64) if unit else np.empty(0, np.int64),
    )


def _solve(engine: Engine, *arrays: Array) -> tuple[Array, Array]:
    pairs = Pairs(*(np.require(array, requirements="W") for array in arrays))
    hierarchy, costs = engine.network.hierarchy, np.empty(len(pairs.origin), np.int64)
    work = Work.of(engine.roads, hierarchy, len(pairs.destinations), len(pairs.weight) > 0)
    solve_pairs(engine.solver(), pairs, work, costs)
    return costs, work.edge_flow


def whole_roads(network: Network, roads: Array) -> gpd.GeoDataFrame:
    return stretch_frame(network, Stretches(2 * roads, np.zeros(len(roads)), np.ones(len(roads))))


def flow_table(
    engine: Engine,
    max_snap_m: float,
    source: Any,
    columns: Mapping[str, str] | None = None,
    crs: Any = None,
    **options: Any,
) -> gpd.GeoDataFrame:
    trips = read_trips(source, columns=columns, crs=crs)
    (origins, origin), (destinations, destination) = map(distinct_points, trips[1:3])
    snaps = (snap_all(engine.network, points, max_snap_m) for points in (origins, destinations))
    journeys = Journeys(*snaps, origin, destination, trips.weights)  # type: ignore[call-arg]
    costs, flow = assign(engine, journeys, Job(**options), journeys.unit)
    if left_out := int((costs >= INFINITE).sum()):
        warnings.warn(
            f"{left_out:,} of {len(costs):,} rows are in no flow: they have no route, or bad "
            "coordinates or weights.",
            RoadrouteWarning,
            stacklevel=3,
        )
    by_edge = flow.reshape(-1, 2)
    roads = np.flatnonzero(by_edge.any(axis=1))
    forward, backward = (by_edge[roads] * journeys.unit).T
    flows = {"flow": forward + backward, "flow_forward": forward, "flow_backward": backward}
    return whole_roads(engine.network, roads).assign(**flows)
