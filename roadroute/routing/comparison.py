"""Run every algorithm on one trip, and keep what each explored."""

from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from roadroute.arrays import Array
from roadroute.network.frames import WGS84
from roadroute.network.lines import edge_lines
from roadroute.network.network import Network
from roadroute.routing.engine import Engine
from roadroute.routing.legs import ALGORITHMS, ends_of
from roadroute.routing.route import Route
from roadroute.routing.router import Router
from roadroute.routing.snapping import as_lat_lon, snap_all
from roadroute.search.graph import NONE
from roadroute.search.method import WITH_A_QUEUE

_RUNS = 4


@dataclass(frozen=True)
class Comparison:
    """`table` has a row for each algorithm: cost, vertices settled, largest queue and time."""

    route: Route
    table: pd.DataFrame
    _network: Network
    _explored: dict[str, tuple[Array, Array]]

    def explored(self, algorithm: str) -> gpd.GeoDataFrame:
        """The roads that an algorithm reached, in order.

        `step` counts the vertices visited by then, and `side` says which end the search came from.
        """
        edges, sides = self._explored[algorithm]
        steps = np.sort(np.unique(edges >> 1, return_index=True)[1])
        columns = {
            "road_id": edges[steps] >> 1,
            "step": steps + 1,
            "side": np.where(sides[steps], "destination", "origin"),
        }
        lines = edge_lines(self._network.core.roads.shapes, edges[steps])
        return gpd.GeoDataFrame(columns, geometry=lines, crs=WGS84)


def compare_algorithms(router: Router, origin: Any, destination: Any) -> Comparison:
    """Each time is the best of a few runs, so that no table built on first use counts."""
    rows, explored, engine = [], {}, router.engine
    snaps = snap_all(
        router.network, np.array([as_lat_lon(origin), as_lat_lon(destination)]), router.max_snap_m
    )
    for algorithm in ALGORITHMS[1:]:
        runs = [router.route(origin, destination, algorithm=algorithm) for _ in range(_RUNS)]
        route = min(runs, key=lambda run: run.stats.seconds)
        _, settled, max_queue, seconds, _ = route.stats
        rows.append(
            (algorithm, route.status, route.cost, settled, max_queue, round(1000 * seconds, 3))
        )
        vertices, sides = np.empty((2, 0), np.int64)
        if settled:
            is_queued = algorithm in WITH_A_QUEUE
            vertices, sides = (
                engine.scratch.space.settled() if is_queued else _ancestors(engine, snaps)
            )
        explored[algorithm] = (
            engine.roads.layout.vertex_edge[vertices].astype(np.int64),
            sides.copy(),
        )
    names = ["algorithm", "status", "cost", "settled", "max_queue", "milliseconds"]
    return Comparison(route, pd.DataFrame(rows, columns=names), engine.network, explored)


def _ancestors(engine: Engine, snaps: Array) -> tuple[Array, Array]:
    """What a hierarchy visits: every ancestor of either end's seeds, from the bottom up."""
    hierarchy, visited = engine.network.hierarchy, set()
    for side, seeds in enumerate(ends_of(engine, snaps[0], snaps[1])[:2]):
        for rank in hierarchy.rank[np.asarray(seeds)[:, 0]].tolist():
            while rank != NONE and (rank, side) not in visited:
                visited.add((rank, side))
                rank = int(hierarchy.parent[rank])
    ranks, sides = np.array(sorted(visited, key=lambda item: -int(hierarchy.depth[item[0]]))).T
    return np.argsort(hierarchy.rank)[ranks], sides
