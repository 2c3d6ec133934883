"""Rank every road by what its closure alone would cost."""

from typing import Any

import geopandas as gpd
import numpy as np
from scipy.sparse import csr_array

from roadroute.arrays import Array, frozen, offsets
from roadroute.network.network import Network
from roadroute.routing.assignment import Journeys, pairs_of, split_by_labels, whole_roads
from roadroute.routing.chunks import route_chunk
from roadroute.routing.engine import Engine
from roadroute.routing.jobs import Job, spans
from roadroute.routing.router import Router
from roadroute.search.closing import Sandbox, Usage, close_each
from roadroute.search.customization import Metric
from roadroute.search.pairs import Pairs, Work
from roadroute.search.trips import EDGE, Solver
from roadroute.studies.demand import Demand

_PATHS_AT_ONCE = 4000
# A chunk of this much effort takes about a tenth of a second. A trip is 1, and a road 1,000.
_EFFORT_AT_ONCE, _EFFORT_PER_ROAD = 300_000, 1000


def critical_roads(
    network: Network, demand: Any = None, *, scenario: Any = None, **options: Any
) -> gpd.GeoDataFrame:
    """Every road, worst first, by the exact free-flow hours added if it alone closed.

    Parameters
    ----------
    demand
        A `Demand` or a table of trips. Without it, seeded synthetic trips are used.
    scenario
        Edits that are in force already.
    **options
        `threads`, `progress` and `client`, as for `Router.routes`.

    Returns
    -------
    The roads with their `rank`, their `flow`, `added_hours` for the trips that find another way,
    and `cut_off_trips` for those that do not, which include trips that start or end on the road.
    """
    demand, engine, job = Demand.of(demand), Router(network, scenario).engine, Job(**options)
    journeys = demand.on(network).journeys
    totals = np.zeros((len(network.way_ids), 3))
    groups = split_by_labels(journeys, 1)
    for number, rows in enumerate(groups):
        _add_harm(engine, journeys.take(rows), job.part(number, len(groups)), totals)
    added_ms, cut_off, flow = totals.T
    worst_first = np.lexsort((-flow, -cut_off, -added_ms))
    ranking = whole_roads(network, worst_first).assign(
        added_hours=added_ms[worst_first] / 3_600_000,
        cut_off_trips=cut_off[worst_first],
        flow=flow[worst_first],
    )
    ranking.insert(0, "rank", np.arange(1, len(ranking) + 1))
    return demand.label(ranking)


def _add_harm(engine: Engine, journeys: Journeys, job: Job, totals: Array) -> None:
    origins, destinations, origin, destination, _ = pairs_of(journeys, None)
    chunks = [
        (origins[origin[part]], destinations[destination[part]])
        for part in spans(len(origin), _PATHS_AT_ONCE)
    ]
    time_ms, counts, roads = map(
        np.concatenate, zip(*job.quiet().run(engine, _roads_used, chunks), strict=True)
    )
    shape = len(origin), len(totals)
    by_road = csr_array((np.ones(len(roads), bool), roads, offsets(counts)), shape).tocsc()
    by_road.sum_duplicates()
    first, users = by_road.indptr.astype(np.int64), by_road.indices.astype(np.int32)
    used = np.flatnonzero(np.diff(first))
    effort = np.cumsum(np.diff(first)[used] + _EFFORT_PER_ROAD) // _EFFORT_AT_ONCE

    def chunk_for(roads: Array) -> tuple[Array, ...]:
        trips = users[first[roads[0]] : first[roads[-1] + 1]]
        usage = roads, offsets(first[roads + 1] - first[roads]), trips
        return origins, destinations, *usage, origin, destination, journeys.weight, time_ms

    parts = np.split(used, np.flatnonzero(np.diff(effort)) + 1) if len(used) else []
    for part, harm in zip(
        parts, job.run(engine, _close_each, [chunk_for(part) for part in parts]), strict=True
    ):
        totals[part] += harm


def _roads_used(engine: Engine, origins: Array, destinations: Array) -> tuple[Array, Array, Array]:
    """Each trip's milliseconds and number of roads, and all of those roads."""
    routed = route_chunk(engine, origins.copy(), destinations.copy(), True)
    roads = routed.passes[:, EDGE].astype(np.int32) >> 1
    return np.rint(1000 * np.nan_to_num(routed.duration_s)), np.diff(routed.first), roads


def _close_each(engine: Engine, origins: Array, destinations: Array, *arrays: Array) -> Array:
    roads, hierarchy, usual, climb, seeds = engine.solver()
    usage = Usage(*map(frozen, arrays))
    most = int(np.diff(usage.first).max())
    sandbox = Sandbox(
        *(roads.prices.edges.copy(), usual.weight.copy(), usual),
        *(
            np.zeros((len(seeds[0]), 3), np.int64),
            np.empty(len(usual.cost), np.uint32),
            np.empty(most, np.int64),
        ),
    )
    roads = roads._replace(prices=roads.prices._replace(edges=frozen(sandbox.edges)))
    metric = Metric(frozen(sandbox.weight), usual.cost.copy(), usual.halves)
    rows = np.empty((2, most), np.int32)
    room = Pairs(origins.copy(), destinations.copy(), rows[0], rows[1], np.empty(0, np.int64))
    work, harm = (
        Work.of(roads, hierarchy, len(destinations), False),
        np.zeros((len(usage.roads), 3)),
    )
    close_each(Solver(roads, hierarchy, metric, climb, seeds), room, work, usage, sandbox, harm)
    return harm
