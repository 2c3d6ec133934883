"""Resolve turn restrictions into the sequences of edges that they ban."""

from collections import Counter
from itertools import product

import numpy as np

from roadroute.arrays import Array
from roadroute.network.roads import RoadTable, turn_angle
from roadroute.osm.profiles import Profile
from roadroute.osm.raw import RawRoads
from roadroute.osm.restrictions import Skipped, TurnRule, turn_rule

Sequence = tuple[int, ...]

APPLIED = "applied"
_MOST_SEQUENCES = 64
_ALIKE_DEGREES, _OPPOSITE_DEGREES = 45.0, 135.0
_ANGLES = {"straight_on": 0, "right_turn": 90, "left_turn": -90, "u_turn": 180}


class Junctions:
    """Look-ups on the edges that may be used, for the few junctions with a restriction."""

    def __init__(self, roads: RoadTable, way_ids: Array, is_open: Array) -> None:
        self.roads, self.is_open = roads, is_open
        self._way_of_road = way_ids[roads.way]
        self._roads_by_way = np.argsort(self._way_of_road, kind="stable")
        self._sorted_ways = self._way_of_road[self._roads_by_way]
        self._edges_by_start = np.argsort(roads.junction, kind="stable")
        self._first = np.searchsorted(
            roads.junction[self._edges_by_start], np.arange(len(roads.node_id) + 1)
        )

    def edges_of(self, way_id: int) -> list[int]:
        start, stop = self._sorted_ways.searchsorted((way_id, way_id + 1))
        return [
            2 * road + back for road in self._roads_by_way[start:stop].tolist() for back in (0, 1)
        ]

    def way_of(self, edge: int) -> int:
        return int(self._way_of_road[edge >> 1])

    def end_node(self, edge: int) -> int:
        return int(self.roads.node_id[self.roads.junction[edge ^ 1]])

    def after(self, edge: int) -> list[int]:
        end = self.roads.junction[edge ^ 1]
        return list(map(int, self._edges_by_start[self._first[end] : self._first[end + 1]]))


def banned_sequences(
    raw: RawRoads, roads: RoadTable, is_open: Array, profile: Profile
) -> tuple[set[Sequence], Counter[str]]:
    """The bans, and how many restrictions were applied or skipped for each reason."""
    junctions = Junctions(roads, raw.way_ids, is_open)
    known_ways = set(raw.way_ids.tolist()) if raw.restrictions else set()
    banned: set[Sequence] = set()
    outcomes: Counter[str] = Counter()
    for restriction in raw.restrictions:
        try:
            rule = turn_rule(restriction, profile)
            if not all(known_ways.intersection(ways) for ways in _members(rule)):
                raise Skipped("a member is missing")
            sequences = _sequences(rule, junctions)
        except Skipped as reason:
            outcomes[str(reason)] += 1
        else:
            banned.update(_deviations(sequences, junctions) if rule.is_only else sequences)
            outcomes[APPLIED] += 1
    return banned, outcomes


def _members(rule: TurnRule) -> list[list[int]]:
    return [rule.from_ways, *([way] for way in rule.via_ways), rule.to_ways]


def _sequences(rule: TurnRule, junctions: Junctions) -> list[Sequence]:
    """Every way of driving the manoeuvre that a restriction names."""
    if not all(any(map(junctions.edges_of, ways)) for ways in _members(rule)):
        raise Skipped("a member is closed to this profile or lacks its nodes")
    drivable, do_meet = list[Sequence](), False
    for from_way, to_way in product(rule.from_ways, rule.to_ways):
        found = [
            (*start, edge)
            for start in _starts(rule, from_way, junctions)
            for edge in junctions.after(start[-1])
            if junctions.way_of(edge) == to_way and (len(start) == 1 or edge != start[-1] ^ 1)
        ]
        do_meet = do_meet or bool(found)
        legal = [sequence for sequence in found if junctions.is_open[list(sequence)].all()]
        drivable += _named_turns(rule, legal, junctions) if len(found) > 1 else legal
    if not drivable:
        raise Skipped("it runs against a one-way" if do_meet else "its members do not meet")
    return drivable


def _starts(rule: TurnRule, from_way: int, junctions: Junctions) -> list[Sequence]:
    """The sequences from the `from` way through all of the via member, in any order of its ways."""
    growing: list[Sequence] = [(edge,) for edge in junctions.edges_of(from_way)]
    if rule.via_node is not None:
        return [start for start in growing if junctions.end_node(start[0]) == rule.via_node]
    via, starts = set(rule.via_ways), list[Sequence]()
    while growing:
        growing = [
            (*start, edge)
            for start in growing
            for edge in junctions.after(start[-1])
            if junctions.way_of(edge) in via and edge not in start and edge ^ 1 not in start
        ]
        if len(growing) > _MOST_SEQUENCES:
            raise Skipped("its via ways do not form a line")
        starts += [start for start in growing if via == set(map(junctions.way_of, start[1:]))]
    return starts


def _named_turns(rule: TurnRule, sequences: list[Sequence], junctions: Junctions) -> list[Sequence]:
    """Where ways run on past the via member, keep the turns that look like the one named.

    If only its opposite can be driven, the restriction merely repeats a one-way sign.
    """
    if rule.turn not in _ANGLES:
        return sequences

    def error(sequence: Sequence) -> float:
        angle = float(turn_angle(junctions.roads, sequence[0], sequence[-1]))
        return abs((angle - _ANGLES[rule.turn] + 180) % 360 - 180)

    tolerance = min(max(_ALIKE_DEGREES, min(map(error, sequences), default=0)), _OPPOSITE_DEGREES)
    return [sequence for sequence in sequences if error(sequence) <= tolerance]


def _deviations(sequences: list[Sequence], junctions: Junctions) -> set[Sequence]:
    """Every way of leaving the only manoeuvres allowed, at any junction along them."""
    allowed = {
        sequence[:length] for sequence in sequences for length in range(2, len(sequence) + 1)
    }
    starts = {sequence[:-1] for sequence in allowed}
    return {(*start, edge) for start in starts for edge in junctions.after(start[-1])} - allowed
