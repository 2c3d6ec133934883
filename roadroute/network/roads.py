"""Cut a profile's ways into roads, and give each its length, access and travel time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, items_of, offsets, owners, ranges
from roadroute.errors import RoadrouteError
from roadroute.network.settings import Settings
from roadroute.osm.profiles import PROFILES, Profile
from roadroute.osm.raw import MISSING, UNITS_PER_DEGREE, RawRoads
from roadroute.osm.rules import OPEN, WayRule, is_rule_key, node_rule, way_rule
from roadroute.search.nearest import Shapes, curve_order, measure_roads

TOLL, MOTORWAY, FERRY, TUNNEL, ROUNDABOUT, LINK = (1 << bit for bit in range(6))

_BEARING_OVER_M = 12.0


class RoadTable(NamedTuple):
    """Edge `2 * road` runs along its road's way and edge `2 * road + 1` against it."""

    shapes: Shapes
    # By road. `way` is a row of the raw roads.
    way: Array
    rank: Array
    flags: Array
    # By edge. `junction` and `bearing` are those at its start. `time_s` includes what is lost at
    # signals on the way, and `passing_s` is what is lost on passing the junction at its end.
    junction: Array
    bearing: Array
    access: Array
    limit_kmh: Array
    speed_kmh: Array
    time_s: Array
    passing_s: Array
    # By junction.
    node_id: Array
    node_access: Array


def build_roads(raw: RawRoads, settings: Settings) -> RoadTable:
    profile = PROFILES[settings.profile]
    tag_sets, kind_of_way = raw.way_tags.kinds(is_rule_key)
    rules = [way_rule(tags, profile) for tags in tag_sets]
    is_used = np.array([rule is not None for rule in rules], bool)
    used_rules = [rule for rule in rules if rule]
    node_access, node_delay_s = _node_rules(raw, profile)
    starts, stops = _cut(raw, _usable_ways(raw, rules, kind_of_way), node_access != OPEN)
    if not len(starts):
        raise RoadrouteError(
            f"{raw.source.name} holds no roads for the {profile.name} profile: "
            "choose another source or profile."
        )
    order = curve_order(raw.lon_lat[starts] / 2 + raw.lon_lat[stops] / 2)
    starts, stops = starts[order], stops[order]
    shapes = _shapes(raw, starts, stops)
    way = np.searchsorted(raw.way_first, starts, "right") - 1
    kind = (np.cumsum(is_used) - 1)[kind_of_way[way]]

    def by_road(field: str, dtype: type = float) -> Array:
        return np.asarray(np.array([getattr(rule, field) for rule in used_rules], dtype)[kind])

    chosen = [settings.class_speeds_kmh.get(rule.road_class, np.nan) for rule in used_rules]
    speed_kmh = _override(by_road("speed_kmh"), np.array(chosen)[kind])
    speed_kmh = _override(speed_kmh, _timetable_kmh(raw, way, shapes, by_road("duration_s")))
    speed_kmh = _override(speed_kmh, _by_way(settings.way_speeds_kmh, raw.way_ids[way]))
    speed_kmh *= np.nan_to_num(_by_way(settings.way_speed_factors, raw.way_ids[way]), nan=1)[
        :, None
    ]

    passed_s = np.cumsum(node_delay_s, axis=0)
    time_s = 3.6 * shapes.length_m[:, None] / speed_kmh + (passed_s[stops - 1] - passed_s[starts])
    time_s += (by_road("wait_s") * _share_of_way(way, shapes))[:, None]
    ends = np.column_stack((starts, stops)).ravel()
    node_id, seen_at, junction = np.unique(raw.node_ids[ends], True, True)
    by_appearance = np.argsort(seen_at)
    return RoadTable(
        shapes,
        way.astype(np.int32),
        by_road("rank", np.uint8),
        np.array([_flags(rule) for rule in used_rules], np.uint8)[kind],
        np.argsort(by_appearance)[junction].astype(np.uint32),
        _bearings(shapes),
        by_road("access", np.uint8).ravel(),
        by_road("limit_kmh", np.float32).ravel(),
        speed_kmh.astype(np.float32).ravel(),
        time_s.ravel(),
        np.column_stack((node_delay_s[stops, 0], node_delay_s[starts, 1])).ravel(),
        node_id[by_appearance],
        node_access[ends[seen_at[by_appearance]]],
    )


def _usable_ways(raw: RawRoads, rules: list[WayRule | None], kind_of_way: Array) -> Array:
    def ways_where(holds: Callable[[WayRule], bool]) -> Array:
        is_so = np.array([rule is not None and holds(rule) for rule in rules], bool)[kind_of_way]
        return np.flatnonzero(is_so & (np.diff(raw.way_first) > 1))

    doubtful = ways_where(lambda rule: rule.needs_road_at_both_ends)
    if len(doubtful):
        on_land = items_of(raw.way_first, ways_where(lambda rule: rule.road_class != "ferry"))[0]
        ends = raw.node_ids[[raw.way_first[doubtful], raw.way_first[doubtful + 1] - 1]]
        doubtful = doubtful[~np.isin(ends, raw.node_ids[on_land]).all(axis=0)]
    return np.setdiff1d(ways_where(lambda rule: True), doubtful, assume_unique=True)


def _node_rules(raw: RawRoads, profile: Profile) -> tuple[Array, Array]:
    """The access and the delays at each entry of the raw ways."""
    tag_sets, kind = raw.node_tags.kinds(is_rule_key)
    rules = [node_rule(tags, profile) for tags in (*tag_sets, {})]
    found = np.searchsorted(raw.tagged_node_ids, raw.node_ids)
    is_tagged = np.append(raw.tagged_node_ids, 0)[found] == raw.node_ids
    kind = np.where(is_tagged, np.append(kind, -1)[found], -1)
    access = np.array([rule.access for rule in rules], np.uint8)
    delay_s = np.array([rule.delay_s for rule in rules], float)
    return access[kind], delay_s[kind]


def _cut(raw: RawRoads, ways: Array, is_barrier: Array) -> tuple[Array, Array]:
    """The first and last raw entry of each road. A missing node leaves a gap."""
    entries, way = items_of(raw.way_first, ways)
    ids, is_present = raw.node_ids[entries], raw.lon_lat[entries, 0] != MISSING
    is_new = np.ones(len(entries), bool)
    is_new[1:] = (ids[1:] != ids[:-1]) | (way[1:] != way[:-1])
    entries, way, ids, is_present = entries[is_new], way[is_new], ids[is_new], is_present[is_new]

    goes_on = np.zeros(len(entries), bool)
    goes_on[:-1] = (way[1:] == way[:-1]) & is_present[1:] & is_present[:-1]
    was_reached = np.roll(goes_on, 1)
    _, node, visits = np.unique(ids, return_inverse=True, return_counts=True)
    is_cut = (visits[node] > 1) | is_barrier[entries] | (goes_on != was_reached)
    return entries[is_cut & goes_on], entries[is_cut & was_reached]


def _shapes(raw: RawRoads, starts: Array, stops: Array) -> Shapes:
    first = offsets(stops + 1 - starts).astype(np.uint32)
    lon_lat = raw.lon_lat[ranges(starts, stops + 1)[0]] / UNITS_PER_DEGREE
    if np.ptp(lon_lat[:, 0]) > 180:
        raise RoadrouteError(
            f"The roads of {raw.source.name} lie on both sides of longitude 180, or half the globe "
            "apart, which is not supported: load one side at a time."
        )
    return Shapes(first, lon_lat, *measure_roads(first, lon_lat))


def _share_of_way(way: Array, shapes: Shapes) -> Array:
    return shapes.length_m / np.maximum(np.bincount(way, shapes.length_m)[way], 1e-9)


def _timetable_kmh(raw: RawRoads, way: Array, shapes: Shapes, duration_s: Array) -> Array:
    """A ferry's speed from its stated duration, which holds only if the whole way is there."""
    is_clipped = np.isin(way, owners(raw.way_first)[raw.lon_lat[:, 0] == MISSING])
    way_m = np.bincount(way, shapes.length_m)[way]
    return np.where(is_clipped | (way_m == 0), np.nan, 3.6 * way_m / duration_s)


def _by_way(values: dict[str, float], way_ids: Array) -> Array:
    if not values:
        return np.full(len(way_ids), np.nan)
    return np.array([values.get(str(way_id), np.nan) for way_id in way_ids.tolist()])


def _override(speed_kmh: Array, better_kmh: Array) -> Array:
    return np.where(np.isnan(better_kmh)[:, None], speed_kmh, better_kmh[:, None])


def _flags(rule: WayRule) -> int:
    return (
        TOLL * rule.is_toll
        | MOTORWAY * rule.road_class.startswith("motorway")
        | FERRY * (rule.road_class == "ferry")
        | TUNNEL * rule.is_tunnel
        | ROUNDABOUT * rule.is_roundabout
        | LINK * rule.road_class.endswith("_link")
    )


def _bearings(shapes: Shapes) -> Array:
    """Degrees clockwise from north over each edge's first metres, which kinks barely affect."""
    position = 2.0 * owners(shapes.first) + shapes.fraction
    reach = _BEARING_OVER_M / np.maximum(shapes.length_m, _BEARING_OVER_M)
    ahead = (2.0 * np.arange(len(reach))[:, None] + np.column_stack((reach, 1 - reach))).ravel()
    lon, lat = edge_starts(shapes).T
    east = (np.interp(ahead, position, shapes.lon_lat[:, 0]) - lon) * np.cos(np.radians(lat))
    north = np.interp(ahead, position, shapes.lon_lat[:, 1]) - lat
    return np.asarray((np.degrees(np.arctan2(east, north)) % 360).astype(np.float32))


def edge_starts(shapes: Shapes, edges: Array | None = None) -> Array:
    """The (lon, lat) at which each edge, or each of these, starts."""
    edges = np.arange(2 * len(shapes.length_m)) if edges is None else edges
    return np.asarray(shapes.lon_lat[shapes.first[(edges + 1) >> 1] - (edges & 1)])


def turn_angle(roads: RoadTable, edge_in: Array | int, edge_out: Array | int) -> Array:
    """Degrees from straight on: positive to the right, negative to the left."""
    return np.asarray((roads.bearing[edge_out] - roads.bearing[edge_in ^ 1]) % 360 - 180)
