"""A network under one set of weights, with what each kind of search needs, made on first use."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.network.network import Network
from roadroute.network.weights import refuse_overflow
from roadroute.routing import costs
from roadroute.routing.effects import Effect, edited_network, edited_prices
from roadroute.search.best_first import Space
from roadroute.search.bounds import Bounds, straight_line
from roadroute.search.climbing import Climb
from roadroute.search.cost import FIELD
from roadroute.search.customization import Metric, customize
from roadroute.search.jit import bound
from roadroute.search.prices import PACE_MS, TIME_MS, Prices
from roadroute.search.repricing import customize_from
from roadroute.search.trips import Roads, Solver, route_trips


class Scratch(threading.local):
    """Each thread's own working arrays for one network."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def __getattr__(self, name: str) -> Any:
        """Make an array when this thread first asks for it."""
        setattr(self, name, getattr(type(self), f"_new_{name}")(self))
        return getattr(self, name)

    def _new_space(self) -> Space:
        return Space.of(self._network.core.turns.graph)

    def _new_climb(self) -> Climb:
        return Climb.of(self._network.hierarchy)

    def _new_seeds(self) -> Array:
        """Room for the vertices that reach, or the edges that leave, both ends of a road."""
        layout = self._network.core.turns.layout
        most = np.bincount(layout.junction[layout.vertex_edge ^ 1]).max()
        return np.empty((2, 2 * max(most, np.diff(layout.leaving_first).max()) + 3, 3), np.int64)

    def _new_passes(self) -> Array:
        """Room for the longest path. Pages that are never written cost no memory."""
        return np.empty((2 * self._network.core.turns.graph.vertex_count + (1 << 17), 5))


class Engine:
    """`floor` is an engine of the same network that is nowhere dearer, so its landmarks hold."""

    def __init__(self, network: Network, prices: Prices, floor: "Engine | None" = None) -> None:
        self.network, self.given_prices = network, prices
        prices, self.weight = costs.without_negative_weights(network, prices)
        self.roads = Roads(network.core.turns.layout, network.core.turns.graph, prices)
        self.scratch = network.kept("scratch", lambda: Scratch(network))
        self._by_thread = threading.local()
        self.floor = floor if floor and (self.weight >= floor.weight).all() else None

    @cached_property
    def weight_by_slot(self) -> Array:
        return self.roads.graph.by_slot(self.weight)

    @cached_property
    def metric(self) -> Metric:
        hierarchy = self.network.hierarchy
        if not self.floor:
            return customize(hierarchy, self.weight)
        graph, climb = self.roads.graph, self.scratch.climb
        return customize_from(hierarchy, graph, self.floor.metric, climb, self.weight)

    @cached_property
    def straight_line(self) -> Bounds:
        if self.roads.prices.bias:
            return Bounds()
        if self.floor:
            return self.floor.straight_line
        return straight_line(self.roads.graph, self.weight_by_slot, self.network.vertex_xy)

    @cached_property
    def with_landmarks(self) -> Bounds:
        if self.floor:
            return self.floor.with_landmarks
        network = self.network
        is_usual = self.roads.prices is network.prices
        table = network.landmarks if is_usual else network.landmarks_under(self.weight)
        return self.straight_line._replace(landmarks=table)

    @property
    def one_trip(self) -> tuple[Callable[..., int], Array, Array]:
        """This thread's `route_trips` with its first arguments given, and room for its results."""
        if not hasattr(self._by_thread, "one_trip"):
            snaps, room = np.empty((1, 5)), (np.empty((1, 6), np.int64), self.scratch.passes)
            self._by_thread.one_trip = (
                bound(route_trips, (self.solver(),), snaps, snaps, *room),
                *room,
            )
        return self._by_thread.one_trip  # type: ignore[no-any-return]

    def solver(self) -> Solver:
        """For this thread alone."""
        scratch = self.scratch
        return Solver(self.roads, self.network.hierarchy, self.metric, scratch.climb, scratch.seeds)


def engine_for(
    network: Network, effects: list[Effect], cost: Any, avoid: tuple[str, ...]
) -> tuple[Engine, Array | None]:
    """Also returns the user's own costs by edge, if `cost` is not a name."""
    given, network, plain, own = network, edited_network(network, effects), None, None
    if network is not given and not (isinstance(cost, str) or callable(cost)):
        raise RoadrouteError(
            "The scenario opens directions that network.edges does not list: "
            "give the cost as a function of that table."
        )
    if isinstance(cost, str):
        plain = network.kept(cost, lambda: Engine(network, costs.named_prices(network, cost)))
        if not effects and not avoid:
            return plain, None
        usual = plain.roads.prices
    else:
        own = costs.own_costs(network, cost)
        usual = costs.own_prices(network, own)
    prices = costs.avoiding(network, edited_prices(network, usual, effects), avoid)
    paces = prices.stretches[:, PACE_MS]
    added_ms = (prices.edges[:, TIME_MS] - usual.edges[:, TIME_MS]).sum() + paces[
        paces < np.inf
    ].sum()
    if added_ms > FIELD // 4:
        timed = edited_prices(network, network.prices, effects)
        refuse_overflow(network.core.turns, Engine(network, timed).weight)
    return Engine(network, prices, plain), own
