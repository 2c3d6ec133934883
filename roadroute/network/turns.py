"""Build the turn graph: its vertices are edges, and its arcs the legal turns between them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, group_offsets, items_of, offsets, owners
from roadroute.network import connectivity
from roadroute.network.bans import Sequence, banned_sequences
from roadroute.network.restricted import split_restricted, starts_in_public
from roadroute.network.roads import FERRY, ROUNDABOUT, RoadTable, turn_angle
from roadroute.osm.profiles import Profile
from roadroute.osm.raw import RawRoads
from roadroute.osm.rules import CLOSED, OPEN
from roadroute.search.ends import Layout
from roadroute.search.graph import Adjacency

STRAIGHT_DEGREES = 20
TURN_DEGREES = 40


class TurnGraph(NamedTuple):
    layout: Layout
    graph: Adjacency
    # By arc.
    turn_ms: Array
    is_turn: Array
    # By edge: its strongly connected part, the longest being 0, were all roads public.
    part: Array
    # A public vertex of part 0.
    centre: int


def build_turns(
    raw: RawRoads, roads: RoadTable, profile: Profile, driving_side: str | None
) -> tuple[TurnGraph, Counter[str]]:
    """Also returns what became of the restrictions."""
    is_open = roads.access != CLOSED
    leaving = np.argsort(roads.junction, kind="stable")
    leaving_first = group_offsets(roads.junction, len(roads.node_id))

    edges = np.flatnonzero(is_open)
    slots, which = items_of(leaving_first, roads.junction[edges ^ 1])
    edge_in, edge_out = edges[which], leaving[slots]
    is_passable = roads.node_access[roads.junction[edge_out]] != CLOSED
    is_legal = is_open[edge_out] & (is_passable | (edge_out == edge_in ^ 1))
    banned, outcomes = banned_sequences(raw, roads, is_open, profile)
    vertex_first, tail, head = _apply_bans(is_open, edge_in[is_legal], edge_out[is_legal], banned)

    vertex_edge = owners(vertex_first)
    edge_in, edge_out = vertex_edge[tail], vertex_edge[head]
    is_u_turn = edge_out == edge_in ^ 1
    is_dead_end = np.bincount(tail, minlength=len(vertex_edge))[tail] == 1
    seconds, is_turn = _turn_delays(roads, edge_in, edge_out, profile, driving_side)
    seconds[is_u_turn] = np.where(is_dead_end, profile.dead_end_u_turn_s, profile.u_turn_s)[
        is_u_turn
    ]

    is_gated = (roads.node_access[roads.junction[edge_out]] != OPEN) & ~is_u_turn
    length_m = roads.shapes.length_m[vertex_edge >> 1]
    is_public = connectivity.public_edges(
        tail, head, vertex_edge, length_m, roads.access == OPEN, is_gated
    )
    part = np.full(len(is_open), len(vertex_edge), np.int32)
    np.minimum.at(part, vertex_edge, connectivity.strong_parts(tail, head, length_m))

    in_public = starts_in_public(roads.junction, is_public, part)

    vertex_first, tail, head, arc = split_restricted(vertex_first, tail, head, is_public, is_gated)
    arrays = (roads.junction, leaving_first, leaving, vertex_first, owners(vertex_first))
    turns = TurnGraph(
        Layout._make((*(array.astype(np.uint32) for array in arrays), is_public, in_public)),
        Adjacency.of(vertex_first[-1], tail, head),
        np.rint(1000 * seconds[arc]).astype(np.int32),
        (is_turn | is_u_turn)[arc],
        part,
        int(vertex_first[(2 * part + ~is_public).argmin()]),
    )
    return turns, outcomes


def _apply_bans(
    is_open: Array, edge_in: Array, edge_out: Array, banned: set[Sequence]
) -> tuple[Array, Array, Array]:
    """Number the vertices and list the arcs, by tail, so that no path spells a banned sequence.

    This is Aho and Corasick's automaton. Each start of a banned sequence is a state, and gets a
    copy of its last edge. A turn leads to the longest state that the path so far ends with, so
    bans that overlap all hold.
    """
    states = sorted({ban[:length] for ban in banned for length in range(1, len(ban))})
    copies = is_open.astype(np.int64)
    copy_number = {}
    for state in states:
        copy_number[state] = int(copies[state[-1]]) if len(state) > 1 else 0
        copies[state[-1]] += len(state) > 1
    vertex_first = offsets(copies)

    turn_first = group_offsets(edge_in, len(is_open))
    arcs = []
    for state in states:
        tail = vertex_first[state[-1]] + copy_number[state]
        for edge in edge_out[turn_first[state[-1]] : turn_first[state[-1] + 1]].tolist():
            endings = [(*state[start:], edge) for start in range(len(state))]
            if banned.isdisjoint(endings):
                copy = next((copy_number[end] for end in endings if end in copy_number), 0)
                arcs.append((tail, vertex_first[edge] + copy))

    is_plain = ~np.isin(edge_in, [state[0] for state in states])
    plain = np.column_stack((vertex_first[edge_in[is_plain]], vertex_first[edge_out[is_plain]]))
    every = np.concatenate((plain, np.array(arcs, np.int64).reshape(-1, 2)))
    tails, heads = every[np.argsort(every[:, 0], kind="stable")].T
    return vertex_first, tails, heads


def _turn_delays(
    roads: RoadTable, edge_in: Array, edge_out: Array, profile: Profile, driving_side: str | None
) -> tuple[Array, Array]:
    """The seconds that each turn takes, and whether a driver would call it a turn."""
    junction, angle = roads.junction[edge_out], turn_angle(roads, edge_in, edge_out)
    flags_in, flags_out = roads.flags[edge_in >> 1], roads.flags[edge_out >> 1]
    is_fork = (np.bincount(roads.junction)[junction] > 2) & (flags_in & flags_out & FERRY == 0)
    is_fork &= flags_in & flags_out & ROUNDABOUT == 0

    crosses = {"right": angle < 0, "left": angle > 0, None: 0.5}[driving_side]
    crosses = crosses * ((flags_in | flags_out) & ROUNDABOUT == 0)
    right_angle_s = profile.kerb_turn_s + crosses * (profile.crossing_turn_s - profile.kerb_turn_s)
    sharpness = np.maximum(np.abs(angle) - STRAIGHT_DEGREES, 0) / (90 - STRAIGHT_DEGREES)

    top_rank = np.zeros(len(roads.node_id), np.uint8)
    np.maximum.at(top_rank, roads.junction, np.repeat(roads.rank, 2))
    gives_way = roads.rank[edge_in >> 1] < top_rank[junction]
    seconds = is_fork * (sharpness * right_angle_s + gives_way * profile.give_way_s)
    return seconds + roads.passing_s[edge_in], is_fork & (np.abs(angle) > TURN_DEGREES)


def driving_side_of(raw: RawRoads, roads: RoadTable) -> str | None:
    """Left or right, from tags on most ways or else from the way that roundabouts turn."""
    tagged = raw.way_tags.column("driving_side")
    for side in ("left", "right"):
        if 2 * np.count_nonzero(tagged == side) > len(tagged):
            return side
    points, road = items_of(roads.shapes.first, np.flatnonzero(roads.flags & ROUNDABOUT))
    is_backward = roads.access[::2][roads.flags & ROUNDABOUT > 0] == CLOSED
    east, north = np.diff(roads.shapes.lon_lat[points], axis=0).T
    bends = np.sign(east[:-1] * north[1:] - north[:-1] * east[1:]) * (1 - 2 * is_backward[road[2:]])
    anticlockwise = bends[road[2:] == road[:-2]].sum()
    return "right" if anticlockwise > 0 else "left" if anticlockwise < 0 else None
