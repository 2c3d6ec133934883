"""What a route minimises: time, distance, turns or the user's own cost."""

from typing import Any

import numpy as np

from roadroute.arrays import Array, frozen, owners
from roadroute.errors import RoadrouteError
from roadroute.network.network import Network
from roadroute.network.roads import FERRY, MOTORWAY, TOLL
from roadroute.network.weights import plain_prices, weights_of
from roadroute.osm.rules import CLOSED as NO_ACCESS
from roadroute.search.cost import INFINITE
from roadroute.search.graph import FORWARD
from roadroute.search.potentials import NegativeCycle, potentials
from roadroute.search.prices import BY_DISTANCE, BY_OWN_COST, STATE, UNUSABLE, Prices

COSTS = ("time", "distance", "turns")
AVOIDABLE = {"tolls": TOLL, "motorways": MOTORWAY, "ferries": FERRY}

ONE_TURN = 1 << 42
# All own costs together come to at most this, so no path can overflow, even with its bias.
_OWN_COST_BITS = 56


def named_prices(network: Network, cost: str) -> Prices:
    roads, turns = network.core.roads, network.core.turns
    if cost not in COSTS:
        raise RoadrouteError(
            f"There is no cost {cost!r}: use {', '.join(COSTS)}, or a number for each edge."
        )
    if cost == "turns":
        prices = own_prices(network, np.zeros(len(roads.access)))
        return prices._replace(turn_cost=frozen(prices.turn_cost + ONE_TURN * turns.is_turn))
    return network.prices if cost == "time" else plain_prices(roads, turns, BY_DISTANCE)


def own_costs(network: Network, cost: Any) -> Array:
    """The user's cost by edge id, from numbers for the rows of `network.edges` or a function."""
    edges = np.flatnonzero(network.core.roads.access != NO_ACCESS)
    given = cost(network.edges) if callable(cost) else cost
    if hasattr(given, "reindex") and given.index.name == "edge_id":
        given = given.reindex(edges)
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise RoadrouteError(f"The costs are not numbers ({error}).") from error
    if numbers.shape != edges.shape:
        raise RoadrouteError(
            f"There are {numbers.size:,} costs for {len(edges):,} edges: give one for each row of "
            "network.edges, or a function of that table."
        )
    if not np.isfinite(numbers).all():
        unknown = _name_roads(network, edges[~np.isfinite(numbers)])
        raise RoadrouteError(f"The cost is NaN or infinite on {unknown}: give finite numbers.")
    by_edge = np.zeros(len(network.core.roads.access))
    by_edge[edges] = numbers
    return by_edge


def own_prices(network: Network, by_edge: Array) -> Prices:
    prices = plain_prices(network.core.roads, network.core.turns, BY_OWN_COST)
    by_edge = np.ldexp(by_edge, -np.frexp(np.abs(by_edge).max())[1])  # so the sum is finite
    total = np.abs(by_edge[network.core.turns.layout.vertex_edge]).sum()
    scaled = np.rint(np.ldexp(by_edge, _OWN_COST_BITS - np.frexp(total)[1]))
    return prices._replace(own_cost=frozen(scaled))


def avoiding(network: Network, prices: Prices, avoid: tuple[str, ...]) -> Prices:
    for name in avoid:
        if name not in AVOIDABLE:
            raise RoadrouteError(f"Cannot avoid {name!r}: use {', '.join(AVOIDABLE)}.")
    if not avoid:
        return prices
    edges, flags = prices.edges.copy(), sum(AVOIDABLE[name] for name in set(avoid))
    edges[:-1][np.repeat(network.core.roads.flags & flags > 0, 2), STATE] = UNUSABLE
    return prices._replace(edges=frozen(edges))


def without_negative_weights(network: Network, prices: Prices) -> tuple[Prices, Array]:
    """The prices with their potentials, and the arcs' weights after Johnson's reweighting."""
    turns = network.core.turns
    weight = weights_of(turns, prices)
    if not (prices.own_cost < 0).any():
        return prices, weight
    is_open = weight < INFINITE
    try:
        potential = potentials(turns.graph, weight)
    except NegativeCycle as cycle:
        roads = _name_roads(network, turns.layout.vertex_edge[cycle.vertices])
        raise RoadrouteError(
            f"Going round {roads} has a negative cost, so no route is the cheapest: "
            "raise those costs."
        ) from None
    shift = potential[owners(turns.graph.first[FORWARD])] - potential[turns.graph.head]
    bias = int(np.abs(prices.own_cost).max() - potential.min())
    return prices._replace(potential=frozen(potential), bias=bias), frozen(weight + shift * is_open)


def _name_roads(network: Network, edges: Array) -> str:
    names = dict.fromkeys(
        f"{network.names[road] or 'an unnamed road'} (way {network.way_ids[road]})"
        for road in edges[:1000] >> 1
    )
    return ", ".join(list(names)[:10]) + (" and others" if len(names) > 10 else "")
