"""What a scenario does to one network: stretches closed or slowed, turns banned, edges opened."""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from roadroute.arrays import Array, frozen, group_offsets, items_of
from roadroute.network.lines import edge_lines
from roadroute.network.network import Network
from roadroute.network.roads import edge_starts, turn_angle
from roadroute.network.weights import refuse_long_edges
from roadroute.osm.rules import CLOSED as NO_ACCESS
from roadroute.routing.edits import Edit
from roadroute.routing.matching import Stretches, match, metres_per_degree, run_along
from roadroute.routing.scenario import Scenario
from roadroute.search import prices as columns
from roadroute.search.cost import CLOSED
from roadroute.search.graph import FORWARD
from roadroute.search.prices import SHUT, USABLE, Prices

_VOTERS = 200


class Effect(NamedTuple):
    """An edit and the stretches that it takes. For a banned turn: the edge in, and the edge out."""

    number: int
    edit: Edit
    stretches: Stretches


def effects_of(network: Network, scenario: Scenario) -> list[Effect]:
    """The effects of the edits that concern this network's profile."""
    taken = network.kept("matches", lambda: lru_cache(4096)(partial(_stretches_taken, network)))
    effects = [
        Effect(number, edit, taken(edit))
        for number, edit in enumerate(scenario.edits)
        if not edit.profiles or network.profile in edit.profiles
    ]
    is_open = network.core.roads.access != NO_ACCESS
    is_open[_opened(effects).edge] = True

    def on_open_edges(effect: Effect) -> Effect:
        is_kept = is_open[effect.stretches.edge]
        if effect.edit.action == "ban_turn":
            is_kept &= is_kept.all()
        return effect._replace(stretches=effect.stretches.take(is_kept))

    return [on_open_edges(effect) for effect in effects]


def _stretches_taken(network: Network, edit: Edit) -> Stretches:
    if edit.action == "ban_turn":
        return _turn(network, edit)
    stretches = match(network, edit)
    if edit.action in ("close", "slow"):
        return stretches
    both = Stretches.joined([stretches, stretches.opposite()]).merged()
    return both.take(network.core.roads.access[both.edge] == NO_ACCESS)


def _turn(network: Network, edit: Edit) -> Stretches:
    """Of the junctions that a line runs through, the one where it turns most, else the middle."""
    roads, turns = network.core.roads, []
    line = shapely.line_merge(edit.geometry) if hasattr(edit.geometry, "geoms") else edit.geometry
    if line is None or line.geom_type != "LineString":
        return Stretches.joined([])
    edge, start, stop = along = run_along(network, edit, line, False)
    if not len(edge):
        return along
    tips, scale = shapely.get_coordinates(line)[[0, -1]], metres_per_degree(line)
    votes = _votes(network, along, line, edit.width_m)
    arrives_at = np.where((stop == 1) & (votes > 0), roads.junction[edge ^ 1].astype(int), -1)
    leaves = np.where((start == 0) & (votes > 0), roads.junction[edge].astype(int), -2)
    for junction in np.intersect1d(arrives_at, leaves):
        edge_in, edge_out = (edge[(votes * (j == junction)).argmax()] for j in (arrives_at, leaves))
        from_tips_m = np.hypot(*((tips - edge_starts(roads.shapes, edge_out)) * scale).T).min()
        bend = abs(turn_angle(roads, edge_in, edge_out)) // 30
        turns.append((bend, from_tips_m, edge_in, edge_out))
    if not turns:
        return Stretches.joined([])
    return Stretches(np.array(max(turns)[2:]), np.zeros(2), np.ones(2))


def _votes(network: Network, along: Stretches, line: shapely.LineString, width_m: float) -> Array:
    """For how many points of a line each stretch is the nearest, those against a one-way last.

    So the other carriageway, a slip road or another arm is not taken for the road that was meant.
    """
    roads, scale = network.core.roads, metres_per_degree(line)
    lines = shapely.transform(
        np.append(edge_lines(roads.shapes, *along), line), lambda lon_lat: lon_lat * scale
    )
    points = shapely.line_interpolate_point(lines[-1], np.linspace(0, 1, _VOTERS), normalized=True)
    away_m = shapely.distance(points[:, None], lines[:-1])
    away_m += width_m * (roads.access[along.edge] == NO_ACCESS)
    return np.bincount(away_m.argmin(axis=1), minlength=len(along.edge))


def _opened(effects: list[Effect]) -> Stretches:
    return _of_actions(effects, "two_way", "reverse").merged()


def _of_actions(effects: list[Effect], *actions: str) -> Stretches:
    return Stretches.joined([e.stretches for e in effects if e.edit.action in actions])


def edited_network(network: Network, effects: list[Effect]) -> Network:
    """The network itself, or one with the same roads in which more directions exist."""
    edges = frozenset(_opened(effects).edge.tolist())
    return network.with_edges_open(edges) if edges else network


def closed_stretches(effects: list[Effect]) -> Stretches:
    """Those closed outright, and the old direction of those reversed."""
    reversed_ = _of_actions(effects, "reverse").opposite()
    return Stretches.joined([_of_actions(effects, "close"), reversed_]).merged()


def edited_prices(network: Network, prices: Prices, effects: list[Effect]) -> Prices:
    """`network` is the `edited_network`. Where edits overlap, the slowest holds."""
    opened = _opened(effects)
    closed = Stretches.joined([closed_stretches(effects), opened.rest_of(np.unique(opened.edge))])
    slowed = [effect for effect in effects if effect.edit.action == "slow"]
    edge, start, stop = Stretches.joined([closed, *(effect.stretches for effect in slowed)])
    paces = [_pace_ms(network, effect) for effect in slowed]
    pace = np.concatenate([np.full(len(closed.edge), np.inf), *paces])

    # Edges that are edited only as a whole need no stretches.
    edges = prices.edges.copy()
    is_partial = np.isin(edge, edge[(start > 0) | (stop < 1)])
    is_slowed = ~is_partial & (pace < np.inf)
    edges[edge[is_slowed], columns.TIME_MS] = 0
    np.maximum.at(edges[:, columns.TIME_MS], edge[is_slowed], pace[is_slowed].astype(np.int32))
    shut = edge[(start == 0) & (stop == 1) & (pace == np.inf)]
    edges[shut[edges[shut, columns.STATE] == USABLE], columns.STATE] = SHUT

    by_edge: dict[int, list[tuple[float, float, float]]] = {}
    for number, *stretch in zip(
        *(a[is_partial].tolist() for a in (edge, start, stop, pace)), strict=True
    ):
        by_edge.setdefault(number, []).append(tuple(stretch))
    rows = [(number, *row) for number in sorted(by_edge) for row in _slowest(by_edge[number])]
    table = np.array(rows).reshape(-1, 4)
    if rows:
        edges[:, columns.FIRST_STRETCH] = group_offsets(table[:, 0].astype(int), len(edges) - 1)
    return prices._replace(
        edges=frozen(edges),
        stretches=frozen(table[:, 1:]),
        turn_cost=_with_bans(network, prices.turn_cost, _of_actions(effects, "ban_turn").edge),
    )


def only_harms(network: Network, effects: list[Effect]) -> list[Effect]:
    """The effects on the unedited network, less whatever could make a trip quicker."""
    kept = []
    for number, edit, stretches in effects:
        if edit.action == "reverse":
            edit, stretches = replace(edit, action="close"), stretches.opposite()
        is_kept = network.core.roads.access[stretches.edge] != NO_ACCESS
        if edit.action == "slow":
            usual_ms = network.prices.edges[stretches.edge, columns.TIME_MS]
            is_kept &= _pace_ms(network, Effect(number, edit, stretches)) >= usual_ms
        elif edit.action == "ban_turn":
            is_kept &= is_kept.all()
        kept.append(Effect(number, edit, stretches.take(is_kept)))
    return kept


def _pace_ms(network: Network, effect: Effect) -> Array:
    """The time of each whole edge at the edit's speed. Waits at signals stay as they were."""
    roads, edge, edit = network.core.roads, effect.stretches.edge, effect.edit
    usual_kmh = roads.speed_kmh[edge].astype(float)
    new_kmh = edit.speed_kmh or usual_kmh * (edit.speed_factor or 1)
    added_ms = 3600 * roads.shapes.length_m[edge >> 1] * (1 / new_kmh - 1 / usual_kmh)
    pace = np.maximum(np.rint(network.prices.edges[edge, columns.TIME_MS] + added_ms), 1)
    refuse_long_edges(pace)
    return np.asarray(pace)


def _slowest(stretches: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    """Cut overlapping (start, stop, pace) into pieces that do not overlap."""
    cuts = sorted({fraction for start, stop, _ in stretches for fraction in (start, stop)})
    pieces = [stretch for stretch in stretches if stretch[0] == stretch[1]]
    for low, high in pairwise(cuts):
        if paces := [pace for start, stop, pace in stretches if start <= low and high <= stop]:
            pieces.append((low, high, max(paces)))
    return sorted(pieces)


def _with_bans(network: Network, turn_cost: Array, edges_in_and_out: Array) -> Array:
    if not len(edges_in_and_out):
        return turn_cost
    layout, graph = network.core.turns.layout, network.core.turns.graph
    vertices, ban = items_of(layout.vertex_first, edges_in_and_out[::2])
    arcs, which = items_of(graph.first[FORWARD], vertices)
    turn_cost = turn_cost.copy()
    turn_cost[arcs[layout.vertex_edge[graph.head[arcs]] == edges_in_and_out[1::2][ban[which]]]] = (
        CLOSED
    )
    return frozen(turn_cost)
