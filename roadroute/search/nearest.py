"""Snap points onto roads, through a packed tree of boxes round the roads' segments."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, frozen, offsets
from roadroute.search.jit import kernel, step, u64

EARTH_RADIUS_M = 6_371_008.8
METRES_PER_DEGREE = EARTH_RADIUS_M * np.pi / 180
BETTER_ROAD_WITHIN_M = 100.0
ON_JUNCTION_WITHIN_M = 0.05

# The columns of a snap. A fraction of exactly 0 or 1 is a junction; road -1 is no snap.
ROAD, FRACTION, LAT, LON, DISTANCE_M = range(5)

_FANOUT = 6


class Shapes(NamedTuple):
    """Road r has the points `first[r]:first[r + 1]`, each at a `fraction` of its length."""

    first: Array
    lon_lat: Array
    fraction: Array
    length_m: Array


class SegmentTree(NamedTuple):
    """`segments` is rows of (first point, road), and `boxes` of (west, south, east, north).

    Level k has the boxes `level_first[k]:level_first[k + 1]`. Its box i bounds group i of the
    level below, or of the segments. Points would rather not snap onto `is_poor` roads.
    """

    segments: Array
    boxes: Array
    level_first: Array
    is_poor: Array


def curve_order(lon_lat: Array) -> Array:
    """Sort points along a Hilbert curve, so that neighbours in space are neighbours in memory."""
    low = lon_lat.min(axis=0)
    cells = (lon_lat - low) * (65535 / max((lon_lat - low).max(), 1e-9))
    return np.argsort(_hilbert(cells.astype(np.int64)))


@kernel
def _hilbert(cells: Array) -> Array:
    keys = np.empty(len(cells), np.int64)
    for row in range(len(cells)):
        x, y, key = cells[row, 0], cells[row, 1], 0
        for bit in range(15, -1, -1):
            right, up = (x >> bit) & 1, (y >> bit) & 1
            key = 4 * key + ((3 * right) ^ up)
            flip, swap = -(right & (1 - up)), (x ^ y) & (up - 1)
            x, y = x ^ swap ^ flip, y ^ swap ^ flip
        keys[row] = key << 30 | row  # the row makes the order the same on every machine
    return keys


def index_segments(shapes: Shapes, road_of_point: Array, is_poor: Array) -> SegmentTree:
    starts = np.flatnonzero(road_of_point[1:] == road_of_point[:-1])
    starts = starts[curve_order(shapes.lon_lat[starts] + shapes.lon_lat[starts + 1])]
    one, two = shapes.lon_lat[starts], shapes.lon_lat[starts + 1]
    low, high, levels = np.minimum(one, two), np.maximum(one, two), list[Array]()
    while not levels or len(low) > 1:
        groups = np.arange(0, len(low), _FANOUT)
        low, high = np.minimum.reduceat(low, groups), np.maximum.reduceat(high, groups)
        levels.append(np.hstack((low, high)))
    return SegmentTree(
        frozen(np.column_stack((starts, road_of_point[starts])), np.uint32),
        frozen(np.concatenate(levels)),
        frozen(offsets(np.array([len(level) for level in levels]))),
        frozen(is_poor),
    )


@kernel
def snap_points(shapes: Shapes, tree: SegmentTree, lat_lon: Array, within_m: float) -> Array:
    """A row for each point: the nearest road or, if that is a poor one, a better road nearby.

    A point that is too far away gets its distance, but no road.
    """
    snaps = np.empty((len(lat_lon), 5))
    stack = np.empty((_FANOUT * len(tree.level_first), 3))
    for row in range(len(lat_lon)):
        lat, lon, snap = lat_lon[row, 0], lat_lon[row, 1], snaps[row]
        snap[:], snap[ROAD] = np.nan, -1
        if abs(lat) <= 90 and abs(lon) <= 180:
            _nearest(shapes, tree, lat, lon, np.inf, stack, snap)
            if tree.is_poor[int(snap[ROAD])]:
                _nearest(shapes, tree, lat, lon, min(within_m, BETTER_ROAD_WITHIN_M), stack, snap)
            if snap[DISTANCE_M] > within_m:
                snap[ROAD] = -1
    return snaps


@step
def _nearest(
    shapes: Shapes,
    tree: SegmentTree,
    lat: float,
    lon: float,
    within_m: float,
    stack: Array,
    snap: Array,
) -> None:
    """Branch and bound, nearest box first. A finite `within_m` passes over poor roads."""
    squeeze, points = np.cos(np.radians(lat)), shapes.lon_lat
    best, best_segment, best_share = (within_m / METRES_PER_DEGREE) ** 2, -1, 0.0
    stack[0, 0], stack[0, 1], stack[0, 2], pending = 0, len(tree.level_first) - 2, 0, 1
    while pending:
        pending -= 1
        if stack[pending, 0] >= best:
            continue
        level, start = int(stack[pending, 1]), int(stack[pending, 2]) * _FANOUT
        if level == 0:
            for segment in range(start, min(start + _FANOUT, len(tree.segments))):
                point = tree.segments[u64(segment), 0]
                x, y = (points[point, 0] - lon) * squeeze, points[point, 1] - lat
                dx = (points[point + 1, 0] - points[point, 0]) * squeeze
                dy = points[point + 1, 1] - points[point, 1]
                share = min(max(-(x * dx + y * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
                away = (x + share * dx) ** 2 + (y + share * dy) ** 2
                if away < best and (
                    within_m == np.inf or not tree.is_poor[tree.segments[segment, 1]]
                ):
                    best, best_segment, best_share = away, segment, share
            continue
        base, floor = tree.level_first[level - 1], pending
        for child in range(start, min(start + _FANOUT, tree.level_first[level] - base)):
            box = tree.boxes[u64(base + child)]
            away = (max(box[0] - lon, lon - box[2], 0.0) * squeeze) ** 2
            away += max(box[1] - lat, lat - box[3], 0.0) ** 2
            if away < best:
                slot = pending
                while slot > floor and stack[slot - 1, 0] < away:
                    stack[slot, 0], stack[slot, 2] = stack[slot - 1, 0], stack[slot - 1, 2]
                    slot -= 1
                stack[slot, 0], stack[slot, 2], stack[pending, 1] = away, child, level - 1
                pending += 1
    if best_segment >= 0:
        point, road = tree.segments[best_segment, 0], tree.segments[best_segment, 1]
        _describe(shapes, road, point, best_share, snap)
        snap[DISTANCE_M] = great_circle_m(lon, lat, snap[LON], snap[LAT])


@step
def _describe(shapes: Shapes, road: int, point: int, share: float, snap: Array) -> None:
    fraction = (1 - share) * shapes.fraction[point] + share * shapes.fraction[point + 1]
    if min(fraction, 1 - fraction) * shapes.length_m[road] <= ON_JUNCTION_WITHIN_M:
        fraction = share = 0.0 if fraction < 0.5 else 1.0
        point = shapes.first[road + 1] - 2 if share else shapes.first[road]
    snap[ROAD], snap[FRACTION] = road, fraction
    snap[LON] = (1 - share) * shapes.lon_lat[point, 0] + share * shapes.lon_lat[point + 1, 0]
    snap[LAT] = (1 - share) * shapes.lon_lat[point, 1] + share * shapes.lon_lat[point + 1, 1]


@step
def great_circle_m(lon1: float, lat1: float, lon2: float, lat2: float) -> float:
    north, east = np.sin(np.radians(lat2 - lat1) / 2), np.sin(np.radians(lon2 - lon1) / 2)
    half_chord = north**2 + np.cos(np.radians(lat1)) * np.cos(np.radians(lat2)) * east**2
    return float(2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(min(half_chord, 1.0))))


@kernel
def measure_roads(first: Array, lon_lat: Array) -> tuple[Array, Array]:
    """Each point's fraction of its road, and each road's length in metres."""
    fraction, length_m = np.empty(len(lon_lat)), np.empty(len(first) - 1)
    for road in range(len(length_m)):
        start, stop = first[road], first[road + 1]
        length = fraction[start] = 0.0
        for p in range(start + 1, stop):
            length += great_circle_m(
                lon_lat[p - 1, 0], lon_lat[p - 1, 1], lon_lat[p, 0], lon_lat[p, 1]
            )
            fraction[p] = length
        for p in range(start, stop):
            fraction[p] = fraction[p] / length if length else 0.0
        fraction[stop - 1], length_m[road] = 1.0, length
    return fraction, length_m
