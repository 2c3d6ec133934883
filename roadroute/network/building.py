"""The one builder: from raw roads and settings to the arrays that routing needs."""

from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from roadroute.arrays import Array, frozen, owners
from roadroute.network.restricted import twins
from roadroute.network.roads import FERRY, TUNNEL, RoadTable, build_roads, edge_starts
from roadroute.network.settings import Settings
from roadroute.network.turns import TurnGraph, build_turns, driving_side_of
from roadroute.network.weights import plain_prices, refuse_overflow, weights_of
from roadroute.osm.profiles import PROFILES
from roadroute.osm.raw import RawRoads
from roadroute.search.dissection import dissect
from roadroute.search.graph import FORWARD, Adjacency
from roadroute.search.hierarchy import Hierarchy, contract
from roadroute.search.landmarks import landmark_table
from roadroute.search.nearest import SegmentTree, index_segments

TINY_PART_M = 3000

Nested = TypeVar("Nested")


class Core(NamedTuple):
    """What every query needs. `restrictions` counts those applied, and those skipped by reason."""

    roads: RoadTable
    turns: TurnGraph
    segments: SegmentTree
    driving_side: str | None
    restrictions: dict[str, int]


def build_core(raw: RawRoads, settings: Settings) -> Core:
    roads = build_roads(raw, settings)
    side = settings.driving_side or driving_side_of(raw, roads)
    turns, restrictions = build_turns(raw, roads, PROFILES[settings.profile], side)
    is_poor = (roads.flags & (TUNNEL | FERRY) > 0) | ~_is_well_connected(roads, turns)
    segments = index_segments(roads.shapes, owners(roads.shapes.first), is_poor)
    core = all_frozen(Core(roads, turns, segments, side, dict(restrictions)))
    refuse_overflow(core.turns, weights_of(core.turns, plain_prices(core.roads, core.turns)))
    return core


def open_edges(core: Core, raw: RawRoads, settings: Settings, edges: list[int]) -> Core:
    """The same roads and snaps, with these edges as open as their opposites."""
    access = core.roads.access.copy()
    access[edges] = access[np.array(edges) ^ 1]
    roads = core.roads._replace(access=access)
    turns, _ = build_turns(raw, roads, PROFILES[settings.profile], core.driving_side)
    return all_frozen(core._replace(roads=roads, turns=turns))


def part_lengths_m(roads: RoadTable, turns: TurnGraph) -> tuple[Array, Array]:
    """Each road's best strongly connected part, and the length of the roads in each part."""
    part = turns.part.reshape(-1, 2).min(axis=1)
    has_a_circuit = np.bincount(turns.part)[: part.max() + 1] > 1
    return part, np.bincount(part, roads.shapes.length_m) * has_a_circuit


def _is_well_connected(roads: RoadTable, turns: TurnGraph) -> Array:
    part, lengths = part_lengths_m(roads, turns)
    return np.asarray(lengths[part] >= min(TINY_PART_M, lengths.max() / 2))


def edge_xy(roads: RoadTable) -> Array:
    """Where each edge starts, on a plane that keeps the network's shape."""
    lon_lat = edge_starts(roads.shapes)
    return np.asarray(lon_lat * np.array([np.cos(np.radians(np.median(lon_lat[:, 1]))), 1]))


def build_hierarchy(core: Core) -> Hierarchy:
    """A cut between junctions is a separator of the turn graph, and far quicker to find."""
    layout = core.turns.layout
    xy = np.empty((len(core.roads.node_id), 2))
    xy[layout.junction] = edge_xy(core.roads)
    importance = dissect(xy, layout.junction, np.diff(layout.vertex_first[::2]))
    edge, vertex = layout.vertex_edge, np.arange(len(layout.vertex_edge))
    at_junctions = np.column_stack(
        (np.append(layout.junction[edge], layout.junction[edge ^ 1]), np.tile(vertex, 2))
    )
    return contract(core.turns.graph, importance[edge], at_junctions)


def build_landmarks(core: Core, weight: Array) -> Array:
    """Twins are joined for free, so that landmarks can both reach and be reached from each."""
    graph, (one, two) = core.turns.graph, twins(core.turns.layout)
    tail = np.concatenate((owners(graph.first[FORWARD]), one, two))
    order = np.argsort(tail, kind="stable")
    joined = Adjacency.of(
        graph.vertex_count, tail[order], np.concatenate((graph.head, two, one))[order]
    )
    weight = np.pad(weight, (0, 2 * len(one)))[order]
    return landmark_table(joined, joined.by_slot(weight), core.turns.centre)


def all_frozen(value: Nested) -> Nested:
    """Freeze every array in a nest of named tuples."""
    if isinstance(value, np.ndarray):
        return cast(Nested, frozen(value))
    if isinstance(value, tuple):
        return cast(Nested, cast(Any, value)._make(map(all_frozen, value)))
    return value
