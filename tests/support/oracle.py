"""Best routes by NetworkX, slowly and with none of the engine's seeds, prices or twin vertices.

It takes the legal turns, the snaps and the stretches that each edit matched as given. Each edge is
cut at the points on it, so a trip is a plain path between two nodes.
"""

import math
from collections import defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np

from roadroute.network.turns import build_turns
from roadroute.osm.profiles import PROFILES
from roadroute.osm.rules import CLOSED, OPEN
from roadroute.routing.snapping import snap_all

# A trip may start among restricted roads and end among them, but not pass through them.
STARTING, IN_PUBLIC, ENDING = range(3)


def _turns_with_nothing_private(network):
    def opened(access):
        return np.where(access == CLOSED, CLOSED, OPEN)

    roads = network.core.roads
    roads = roads._replace(access=opened(roads.access), node_access=opened(roads.node_access))
    return build_turns(network.raw, roads, PROFILES[network.profile], network.core.driving_side)[0]


class Oracle:
    """`own_cost` maps an edge id to its cost, for a router that was given such costs."""

    def __init__(self, router, points, own_cost=None):
        self.router, self.own_cost = router, own_cost
        network = router.engine.network
        self.roads, self.is_public = network.core.roads, network.core.turns.layout.is_public
        self.starts_in_public = network.core.turns.layout.starts_in_public
        self.turns = _turns_with_nothing_private(network)
        self.vertices = defaultdict(list)
        for vertex, edge in enumerate(self.turns.layout.vertex_edge.tolist()):
            self.vertices[edge].append(vertex)
        self._read_edits()
        snaps = snap_all(router.network, np.array(points), router.max_snap_m)[:, :2].tolist()
        self.places = [self._place(int(road), fraction) for road, fraction in snaps]
        self.graph = nx.DiGraph()
        self._add_edges()
        self._add_turns()
        self._add_points()

    def status(self, origin, destination, cost):
        places = self.places[origin], self.places[destination]
        if not all(places):
            return "off_network"
        if any(map(self._is_shut_in, places)):
            return "inside_closure"
        return "no_route" if math.isnan(cost) else "ok"

    def costs(self):
        """By origin and destination, NaN where there is no route."""
        search = nx.single_source_dijkstra_path_length
        if self.own_cost is not None:
            search = nx.single_source_bellman_ford_path_length
        table = np.full((len(self.places),) * 2, np.nan)
        usable = [n for n, place in enumerate(self.places) if place and not self._is_shut_in(place)]
        for origin in usable:
            found = search(self.graph, ("from", origin))
            for end in usable:
                cost = found.get(("to", end), np.nan)
                table[origin, end] = 0 if self.places[origin] == self.places[end] else cost
        return table

    def _read_edits(self):
        self.closed, self.slowed, self.banned = defaultdict(list), defaultdict(list), set()
        for _, edit, stretches in self.router.effects:
            if edit.action == "ban_turn":
                self.banned.add(tuple(stretches.edge.tolist()))
            for edge, start, stop in zip(*(part.tolist() for part in stretches), strict=True):
                if edit.action == "close":
                    self.closed[edge].append((start, stop))
                elif edit.action == "reverse":
                    self.closed[edge ^ 1].append((1 - stop, 1 - start))
                elif edit.action == "slow":
                    kmh = edit.speed_kmh or edit.speed_factor * float(self.roads.speed_kmh[edge])
                    self.slowed[edge].append((start, stop, kmh))

    def _place(self, road, fraction):
        """The (edge, fraction) pairs that are this very spot."""
        if road < 0:
            return []
        if 0 < fraction < 1:
            spots = [(2 * road, fraction), (2 * road + 1, 1 - fraction)]
        else:
            junction = self.roads.junction[2 * road + int(fraction)]
            leaving = np.flatnonzero(self.roads.junction == junction).tolist()
            spots = [(edge, 0) for edge in leaving] + [(edge ^ 1, 1) for edge in leaving]
        return [(edge, fraction) for edge, fraction in spots if edge in self.vertices]

    def _is_shut_in(self, place):
        return all(any(a <= at <= b for a, b in self.closed[edge]) for edge, at in place)

    def _phases(self, edge):
        return [IN_PUBLIC] if self.is_public[edge] else [STARTING, ENDING]

    def _cost(self, edge, start, stop):
        length_m = float(self.roads.shapes.length_m[edge >> 1])
        if self.own_cost is not None:
            return self.own_cost[edge] * (stop - start)
        if self.router.cost != "time":
            return length_m * (stop - start) * (self.router.cost == "distance")
        usual_kmh, slowed = float(self.roads.speed_kmh[edge]), self.slowed[edge]
        kmh = min((kmh for a, b, kmh in slowed if a <= start and stop <= b), default=usual_kmh)
        added_s = 3.6 * length_m * (1 / kmh - 1 / usual_kmh)
        return (float(self.roads.time_s[edge]) + added_s) * (stop - start)

    def _add_edges(self):
        cuts = defaultdict(set)
        for edge, fraction in (spot for place in self.places for spot in place):
            cuts[edge].add(fraction)
        for edge, vertices in self.vertices.items():
            marks = {0, 1, *cuts[edge], *(at for row in self.slowed[edge] for at in row[:2])}
            for start, stop in pairwise(sorted(marks)):
                if not any(a < stop and start < b for a, b in self.closed[edge]):
                    cost = self._cost(edge, start, stop)
                    self.graph.add_weighted_edges_from(
                        ((vertex, phase, start), (vertex, phase, stop), cost)
                        for vertex in vertices
                        for phase in self._phases(edge)
                    )

    def _add_turns(self):
        graph, edge_of = self.turns.graph, self.turns.layout.vertex_edge.tolist()
        tails = np.repeat(np.arange(graph.vertex_count), np.diff(graph.first[0])).tolist()
        costs = np.zeros(len(tails))
        if self.own_cost is None and self.router.cost != "distance":
            costs = self.turns.is_turn if self.router.cost == "turns" else self.turns.turn_ms / 1000
        for tail, head, cost in zip(tails, graph.head.tolist(), costs.tolist(), strict=True):
            before, after = edge_of[tail], edge_of[head]
            if (before, after) in self.banned:
                continue
            is_gated = self.roads.node_access[self.roads.junction[after]] != OPEN
            for phase in self._phases(before):
                if not self.is_public[after]:
                    onward = STARTING if phase == STARTING else ENDING
                elif phase == ENDING or (phase == IN_PUBLIC and is_gated and after != before ^ 1):
                    continue
                else:
                    onward = IN_PUBLIC
                self.graph.add_edge((tail, phase, 1), (head, onward, 0), weight=cost)

    def _add_points(self):
        for number, place in enumerate(self.places):
            self.graph.add_node(("from", number))
            for edge, fraction in place:
                is_street = fraction in (0, 1) and self.starts_in_public[edge ^ int(fraction)]
                phases = self._phases(edge)
                if fraction < 1:
                    start = self.vertices[edge][0], phases[-1 if is_street else 0], fraction
                    self.graph.add_edge(("from", number), start, weight=0)
                for phase in phases if fraction > 0 else []:
                    if not (is_street and phase == ENDING):
                        for vertex in self.vertices[edge]:
                            self.graph.add_edge((vertex, phase, fraction), ("to", number), weight=0)
