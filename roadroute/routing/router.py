"""The Router: a network under one cost and one scenario."""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError, RoadrouteWarning
from roadroute.interrupts import interruptible
from roadroute.network.network import Network
from roadroute.routing.alternatives import other_legs
from roadroute.routing.effects import effects_of
from roadroute.routing.engine import engine_for
from roadroute.routing.heading import face
from roadroute.routing.legs import ALGORITHMS, OUT_OF_BUDGET, Leg, find_leg
from roadroute.routing.route import Route
from roadroute.routing.scenario import Scenario
from roadroute.routing.snapping import MAX_SNAP_M, as_lat_lon, off_network_reasons, snap
from roadroute.search.ends import is_inside_closure
from roadroute.search.graph import FORWARD
from roadroute.search.method import Method, Stats
from roadroute.search.trips import EDGE, FROM, INSIDE_CLOSURE, OFF_NETWORK, OK, TO

if TYPE_CHECKING:
    import geopandas as gpd

    from roadroute.routing.matrices import Matrix

__all__ = ["ALGORITHMS", "Router"]


class Router:
    """Answers queries on a network. It is cheap to make, and safe to share between threads.

    Parameters
    ----------
    network
        The roads.
    scenario
        Closures and other edits: a `Scenario`, or a path or a layer to read one from. An edit
        that matches no road raises a `RoadrouteWarning` and is listed in `unmatched`.
    cost
        What to minimise: "time", "distance", "turns", a number for each row of `network.edges`,
        or a function from that table to such numbers. Numbers may be negative.
    avoid
        Any of "tolls", "motorways" and "ferries". Those roads are not used at all.
    max_snap_m
        How far from a road a point may be.
    """

    def __init__(
        self,
        network: Network,
        scenario: Any = None,
        *,
        cost: Any = "time",
        avoid: str | Iterable[str] = (),
        max_snap_m: float = MAX_SNAP_M,
    ) -> None:
        if not isinstance(network, Network):
            raise RoadrouteError(f"{network!r} is not a Network: open it with roadroute.load.")
        if not max_snap_m > 0:
            raise RoadrouteError(f"max_snap_m is {max_snap_m}: give a distance above zero.")
        self.network, self.scenario, self.cost = network, Scenario.of(scenario), cost
        self.avoid = (avoid,) if isinstance(avoid, str) else tuple(avoid)
        self.max_snap_m = float(max_snap_m)
        self.effects = effects_of(network, self.scenario) if self.scenario else []
        self.engine, self._own_costs = engine_for(network, self.effects, cost, self.avoid)
        self.unmatched = [e.number for e in self.effects if not len(e.stretches.edge)]
        if self.unmatched:
            warnings.warn(self.unmatched_notice, RoadrouteWarning, stacklevel=2)

    @property
    def unmatched_notice(self) -> str:
        """A sentence that names the edits which match no road."""
        titles = [self.scenario.edits[number].title(number) for number in self.unmatched]
        more = f" and {len(titles) - 20:,} more" if len(titles) > 20 else ""
        return (
            f"No road that it could change matches {', '.join(titles[:20])}{more} of the scenario."
        )

    @cached_property
    def edited_roads(self) -> gpd.GeoDataFrame:
        """The stretches of road that each edit takes."""
        from roadroute.routing.picking import edited_roads

        return edited_roads(self.network, self.effects)

    def route(
        self,
        origin: Any,
        destination: Any,
        via: Iterable[Any] = (),
        algorithm: str = "auto",
        *,
        heading: float | None = None,
        epsilon: float = 1.0,
        max_seconds: float = math.inf,
        max_settled: float = math.inf,
    ) -> Route:
        """The best route between two (lat, lon) points.

        Parameters
        ----------
        via
            Stops on the way, in order.
        algorithm
            One of `ALGORITHMS`. All give the same cost, and "auto" is the fastest.
        heading
            Degrees clockwise from north in which the vehicle is already moving.
        epsilon
            Above 1, weighted A*: quicker, but the route may cost up to this many times the best.
        max_seconds, max_settled
            A budget for the search. When it runs out, the status is "out_of_budget".
        """
        started, engine = time.perf_counter(), self.engine
        stops = np.array([as_lat_lon(stop) for stop in (origin, *via, destination)])
        snaps = snap(self.network, stops, self.max_snap_m)
        if algorithm == "auto":
            algorithm = "ch" if epsilon == 1 and max_seconds == max_settled == math.inf else "alt"
        method = Method(algorithm, epsilon, max_seconds, max_settled)
        method.check(ALGORITHMS, engine.roads.prices.bias > 0)
        first_edge = None if heading is None else face(engine, snaps[0], heading)
        legs = [find_leg(engine, snaps[0], snaps[1], method, first_edge)]
        while legs[-1].status == OK and len(legs) < len(snaps) - 1:
            left = method.less(time.perf_counter() - started, sum(leg.settled for leg in legs))
            legs.append(find_leg(engine, snaps[len(legs)], snaps[len(legs) + 1], left))
        return self._route(stops, snaps, legs, method, started)

    def alternatives(self, origin: Any, destination: Any, *, count: int = 3) -> list[Route]:
        """The best route, then others that really differ: at most `count` in all."""
        started, method = time.perf_counter(), Method("bidirectional_dijkstra")
        stops = np.array([as_lat_lon(origin), as_lat_lon(destination)])
        snaps = snap(self.network, stops, self.max_snap_m)
        legs = [find_leg(self.engine, snaps[0], snaps[1], method)]
        if legs[0].status == OK:
            others = other_legs(self.engine, snaps[0], snaps[1], legs[0], count - 1)
            legs += sorted(others, key=lambda leg: self._cost_of([leg]))
        return [self._route(stops, snaps, [leg], method, started) for leg in legs]

    def routes(self, trips: Any, *, geometry: bool = True, **options: Any) -> gpd.GeoDataFrame:
        """Route a table of trips: every row and column of it, in order, plus the results.

        Parameters
        ----------
        trips
            A table or a path, with `from_lat`, `from_lon`, `to_lat` and `to_lon`.
        geometry
            Without it the lines are left out, which is quicker.
        **options
            `columns` names your headers by role, and `crs` that of projected x and y. `threads`,
            `progress` and `client` are as for `roadroute.routing.jobs.Job`.
        """
        import pandas as pd

        return pd.concat(self.iter_routes(trips, geometry=geometry, **options))

    def iter_routes(
        self, trips: Any, *, geometry: bool = True, **options: Any
    ) -> Iterator[gpd.GeoDataFrame]:
        """As `routes`, in pieces, for tables whose lines would not fit in memory."""
        from roadroute.routing.batches import route_table

        return interruptible(route_table(self.engine, self.max_snap_m, trips, geometry, **options))

    def flows(self, trips: Any, **options: Any) -> gpd.GeoDataFrame:
        """The roads that a table of trips uses, with the sum of their weights on each."""
        from roadroute.routing.assignment import flow_table

        return flow_table(self.engine, self.max_snap_m, trips, **options)

    def matrix(self, origins: Any, destinations: Any = None, **options: Any) -> Matrix:
        """The duration and distance from every origin to every destination, or to every origin.

        Places are a table, a path or a list of (lat, lon). Options are as for `routes`.
        """
        from roadroute.routing.matrices import whole_matrix

        return whole_matrix(self.engine, self.max_snap_m, origins, destinations, **options)

    def iter_matrix(
        self, origins: Any, destinations: Any = None, **options: Any
    ) -> Iterator[Matrix]:
        """As `matrix`, some rows at a time, for one of any size."""
        from roadroute.routing.matrices import matrix_rows

        return matrix_rows(self.engine, self.max_snap_m, origins, destinations, **options)

    def isochrones(
        self,
        origin: Any,
        minutes: float | Sequence[float] = (5, 10, 15),
        *,
        direction: str = "from",
        kind: str = "areas",
        columns: Mapping[str, str] | None = None,
        crs: Any = None,
    ) -> gpd.GeoDataFrame:
        """What lies within each time limit of a point, or of the nearest of several.

        Parameters
        ----------
        direction
            "from" the points, or "to" them.
        kind
            "areas": a polygon for each limit, which holds the smaller ones. "roads": the
            stretches within each limit, cut where the time runs out.
        """
        from roadroute.routing.isochrones import isochrones

        engine, _ = engine_for(self.network, self.effects, "time", self.avoid)
        query = origin, minutes, direction, kind
        return isochrones(engine, self.max_snap_m, *query, columns=columns, crs=crs)

    def _route(
        self, stops: Array, snaps: Array, legs: list[Leg], method: Method, started: float
    ) -> Route:
        settled, max_queue = (
            sum([leg.settled for leg in legs]),
            max([leg.max_queue for leg in legs]),
        )
        seconds = time.perf_counter() - started
        stats = Stats(method.algorithm, settled, max_queue, seconds, method.epsilon)
        is_ok = legs[-1].status == OK
        reason = None if is_ok else self._reason(stops, snaps, legs)
        cost = self._cost_of(legs) if is_ok else None
        route = Route(self.engine.network, stops, snaps, legs, stats, reason, cost)
        stats.log(route.status)
        return route

    def _cost_of(self, legs: list[Leg]) -> float:
        if self._own_costs is not None:
            edge, start, stop = np.concatenate([leg.passes for leg in legs])[:, [EDGE, FROM, TO]].T
            return float(self._own_costs[edge.astype(int)] @ (stop - start))
        if self.cost == "turns":
            return float(sum(count_turns(self.engine.network, leg.passes) for leg in legs))
        if self.cost == "distance":
            return sum([leg.length_cm for leg in legs]) / 100
        return sum([leg.time_ms for leg in legs]) / 1000

    def _reason(self, stops: Array, snaps: Array, legs: list[Leg]) -> str:
        roles = ["the origin", *(f"stop {n}" for n in range(1, len(stops) - 1)), "the destination"]
        status, ends = legs[-1].status, (len(legs) - 1, len(legs))
        layout, _, prices = self.engine.roads
        for end in ends:
            if status == OFF_NETWORK:
                one = slice(end, end + 1)
                reasons = off_network_reasons(
                    self.network, stops[one], snaps[one], self.max_snap_m, roles[end]
                )
                if reasons[0]:
                    return str(reasons[0])
            elif status == INSIDE_CLOSURE and is_inside_closure(layout, prices, snaps[end]):
                return f"{roles[end].capitalize()} is on a closed stretch of road."
        if status == OUT_OF_BUDGET:
            return (
                "The search ran out of its budget, so this path is partial or may not be the best."
            )
        avoided = f" without {' or '.join(self.avoid)}" if self.avoid else ""
        return f"No legal route leads from {roles[ends[0]]} to {roles[ends[1]]}{avoided}."


def count_turns(network: Network, passes: Array) -> int:
    layout, graph = network.core.turns.layout, network.core.turns.graph
    edges, count = passes[:, EDGE].astype(int), 0
    vertex = layout.vertex_first[edges[0]]
    for edge in edges[1:]:
        arcs = np.arange(*graph.first[FORWARD, vertex : vertex + 2])
        arc = arcs[layout.vertex_edge[graph.head[arcs]] == edge][0]
        vertex, count = graph.head[arc], count + int(network.core.turns.is_turn[arc])
    return count
