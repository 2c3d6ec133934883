"""Find the stretches of road that an edit's geometry covers."""

from typing import NamedTuple

import numpy as np
import shapely

from roadroute.arrays import Array, items_of, ranges
from roadroute.network.lines import edge_lines
from roadroute.network.network import Network
from roadroute.routing.edits import Edit
from roadroute.search.nearest import METRES_PER_DEGREE, ON_JUNCTION_WITHIN_M

BARRIER_WITHIN_M = 30.0
ALONG_WITHIN_DEGREES = 30.0
# A line that overshoots a junction by less than this does not take the road beyond.
SLIVER_M = 5.0


class Stretches(NamedTuple):
    """Parts of edges, in fractions of each edge's own direction."""

    edge: Array
    start: Array
    stop: Array

    @classmethod
    def joined(cls, parts: "list[Stretches]") -> "Stretches":
        if len(parts) == 1:
            return parts[0]
        none = cls(np.empty(0, np.int64), np.empty(0), np.empty(0))
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def take(self, rows: Array) -> "Stretches":
        return Stretches(self.edge[rows], self.start[rows], self.stop[rows])

    def opposite(self) -> "Stretches":
        return Stretches(self.edge ^ 1, 1 - self.stop, 1 - self.start)

    def along_roads(self) -> "Stretches":
        is_back = self.edge & 1 == 1
        return Stretches.joined([self.take(~is_back), self.take(is_back).opposite()])

    def rest_of(self, edges: Array) -> "Stretches":
        """What these stretches leave of some edges."""
        tips = [Stretches(edges, *np.full((2, len(edges)), tip)) for tip in (0.0, 1.0)]
        edge, start, stop = Stretches.joined([self.take(np.isin(self.edge, edges)), *tips]).merged()
        return Stretches(edge[1:], stop[:-1], start[1:]).take(edge[1:] == edge[:-1])

    def merged(self, gap: Array | float = 1e-9) -> "Stretches":
        """Join the stretches of an edge that overlap, or whose gap is at most this fraction."""
        if (self.edge[1:] > self.edge[:-1]).all():
            return self
        order = np.lexsort((self.start, self.edge))
        edge, start, stop = self.take(order)
        shift = 4.0 * np.cumsum(np.diff(edge, prepend=-1) > 0)
        reached = np.maximum.accumulate(stop + shift)
        slack = np.broadcast_to(np.minimum(gap, 1), order.shape)[order]
        firsts = np.flatnonzero(start + shift - slack > np.append(-1, reached[:-1]))
        return Stretches(edge[firsts], start[firsts], np.maximum.reduceat(stop, firsts))


def match(network: Network, edit: Edit) -> Stretches:
    """The stretches that an edit covers, in the directions that it names, open or not."""
    found, is_drawn_way = [], edit.way_id is not None
    if edit.geometry is None:
        edges = 2 * roads_of_way(network, edit.way_id or 0)
        found.append(Stretches(edges, np.zeros(len(edges)), np.ones(len(edges))))
    for part in _single_parts(edit.geometry):
        if part.geom_type == "Point":
            found.append(
                _barrier(network, _candidates(network, edit, part, BARRIER_WITHIN_M), part)
            )
        elif part.geom_type == "Polygon":
            found.append(_inside(network, _candidates(network, edit, part, 0), part))
        elif (edge := _edge_drawn_as(network, edit, part)) is not None:
            found.append(Stretches(np.array([edge]), np.zeros(1), np.ones(1)))
        else:
            found.append(run_along(network, edit, part, is_drawn_way))
    forward = Stretches.joined(found)
    sides = {"forward": [forward], "backward": [forward.opposite()]}
    return Stretches.joined(sides.get(edit.direction, [forward, forward.opposite()])).merged()


def _edge_drawn_as(network: Network, edit: Edit, line: shapely.LineString) -> int | None:
    """The edge whose very line this is, as when a clicked road is saved and the map is the same."""
    if edit.way_id is not None and edit.way_id not in edit.keep_open:
        shapes, drawn = network.core.roads.shapes, shapely.get_coordinates(line).tobytes()
        for road in roads_of_way(network, edit.way_id).tolist():
            if shapes.lon_lat[shapes.first[road] : shapes.first[road + 1]].tobytes() == drawn:
                return int(2 * road)
    return None


def roads_of_way(network: Network, way_id: int) -> Array:
    order = network.kept("roads by way", lambda: np.argsort(network.way_ids, kind="stable"))
    start, stop = network.way_ids.searchsorted((way_id, way_id + 1), sorter=order)
    return order[start:stop]


def road_index(network: Network) -> shapely.STRtree:
    shapes, count = network.core.roads.shapes, len(network.way_ids)
    return network.kept("lines", lambda: shapely.STRtree(edge_lines(shapes, 2 * np.arange(count))))


def metres_per_degree(geometry: shapely.Geometry) -> Array:
    """The scale of longitude and of latitude at a geometry."""
    _, south, _, north = geometry.bounds
    squeeze = max(np.cos(np.radians((south + north) / 2)), 1e-3)
    return np.asarray(METRES_PER_DEGREE * np.array([squeeze, 1]))


def _single_parts(geometry: shapely.Geometry | None) -> list[shapely.Geometry]:
    if geometry is None or geometry.is_empty:
        return []
    if hasattr(geometry, "geoms"):
        return [part for member in geometry.geoms for part in _single_parts(member)]
    if geometry.geom_type == "Polygon" and not geometry.is_valid:
        return _single_parts(shapely.make_valid(geometry, method="structure", keep_collapsed=False))
    return [geometry]


def _candidates(network: Network, edit: Edit, part: shapely.Geometry, within_m: float) -> Array:
    if edit.way_id is not None:
        roads = roads_of_way(network, edit.way_id)
    elif within_m:
        roads = road_index(network).query(part, "dwithin", within_m / metres_per_degree(part)[0])
    else:
        roads = road_index(network).query(part, "intersects")
    return np.sort(roads[~np.isin(network.way_ids[roads], edit.keep_open)])


def _segments(network: Network, roads: Array) -> tuple[Array, Array]:
    """The first point and the road of each segment of these roads."""
    first = network.core.roads.shapes.first
    points, which = ranges(first[roads], first[roads + 1] - 1)
    return points, roads[which]


def _stretches(network: Network, points: Array, roads: Array, low: Array, high: Array) -> Stretches:
    """Stretches from shares of segments."""
    before, after = (network.core.roads.shapes.fraction[points + step] for step in (0, 1))
    return Stretches(2 * roads, *((1 - share) * before + share * after for share in (low, high)))


def _share_nearest(start: Array, step: Array, point: Array) -> Array:
    """Where along each segment a point is nearest."""
    share = ((point - start) * step).sum(axis=1) / np.maximum((step**2).sum(axis=1), 1e-30)
    return np.asarray(np.clip(share, 0, 1))


def nearest_on(network: Network, roads: Array, point: shapely.Point) -> tuple[int, float, float]:
    """The nearest of these roads, the fraction along it, and the distance in metres."""
    points, owner = _segments(network, roads)
    lon_lat, scale = network.core.roads.shapes.lon_lat, metres_per_degree(point)
    start = (lon_lat[points] - point.coords[0]) * scale
    step = (lon_lat[points + 1] - lon_lat[points]) * scale
    share = _share_nearest(start, step, np.zeros(2))
    away_m = np.hypot(*(start + step * share[:, None]).T)
    best = away_m.argmin()
    fraction = _stretches(network, points, owner, share, share).start[best]
    return int(owner[best]), float(fraction), float(away_m[best])


def _barrier(network: Network, roads: Array, point: shapely.Point) -> Stretches:
    """A barrier on a junction closes every candidate road there."""
    road, fraction, away_m = nearest_on(network, roads, point) if len(roads) else (0, 0, np.inf)
    if away_m > BARRIER_WITHIN_M:
        return Stretches.joined([])
    if (
        min(fraction, 1 - fraction) * network.core.roads.shapes.length_m[road]
        > ON_JUNCTION_WITHIN_M
    ):
        return Stretches(np.array([2 * road]), np.array([fraction]), np.array([fraction]))
    layout = network.core.turns.layout
    junction = layout.junction[[2 * road + round(fraction)]]
    edges = layout.leaving[items_of(layout.leaving_first, junction)[0]].astype(np.int64)
    edges = edges[np.isin(edges >> 1, roads)]
    return Stretches(edges, np.zeros(len(edges)), np.full(len(edges), 1e-7)).along_roads()


def _inside(network: Network, roads: Array, polygon: shapely.Polygon) -> Stretches:
    shapes = network.core.roads.shapes
    shapely.prepare(polygon := shapely.Polygon(polygon.exterior, polygon.interiors))  # our own copy
    is_whole = shapely.covers(polygon, road_index(network).geometries[roads])
    points, owner = _segments(network, roads[~is_whole])
    start, end = shapes.lon_lat[points], shapes.lon_lat[points + 1]
    cuts = shapely.linestrings(np.stack((start, end), axis=1))
    is_crossing = shapely.intersects(polygon, cuts)
    cuts[~is_crossing] = None
    is_crossing &= ~shapely.covers(polygon, cuts)
    cuts[is_crossing] = shapely.intersection(cuts[is_crossing], polygon)
    pieces, row = shapely.get_parts(cuts, return_index=True)
    pieces, row = pieces[shapely.length(pieces) > 0], row[shapely.length(pieces) > 0]
    tips = (shapely.get_coordinates(shapely.get_point(pieces, tip)) for tip in (0, -1))
    low, high = np.sort([_share_nearest(start[row], (end - start)[row], t) for t in tips], axis=0)
    whole = Stretches(2 * roads[is_whole], np.zeros(is_whole.sum()), np.ones(is_whole.sum()))
    return Stretches.joined([whole, _stretches(network, points[row], owner[row], low, high)])


def run_along(network: Network, edit: Edit, line: shapely.LineString, is_exact: bool) -> Stretches:
    """The stretches that a line runs along, each in the line's direction."""
    shapes, scale = network.core.roads.shapes, metres_per_degree(line)
    corners = shapely.get_coordinates(shapely.remove_repeated_points(line)) * scale
    points, roads = _segments(network, _candidates(network, edit, line, edit.width_m))
    if not len(points) or not line.length:
        return Stretches.joined([])
    start, end = shapes.lon_lat[points] * scale, shapes.lon_lat[points + 1] * scale
    legs = shapely.STRtree(shapely.linestrings(np.stack((corners[:-1], corners[1:]), axis=1)))
    segments = shapely.linestrings(np.stack((start, end), axis=1))
    segment, leg = legs.query(segments, "dwithin", edit.width_m)
    low, high, is_against, beside_m = _in_band(
        corners, leg, start[segment], end[segment], edit.width_m
    )

    found = _stretches(network, points[segment], roads[segment], low, high)
    is_kept = low < high
    found = Stretches.joined(
        [found.take(is_kept & ~is_against), found.take(is_kept & is_against).opposite()]
    )
    length_m = np.maximum(shapes.length_m, 1e-9)
    edge, begin, finish = found.merged(edit.width_m / length_m[found.edge >> 1])
    length_m, line_m = length_m[edge >> 1], np.hypot(*np.diff(corners, axis=0).T).sum()
    sliver_m = ON_JUNCTION_WITHIN_M if is_exact else SLIVER_M
    # Where a line turns at a crossroads, the overlap of its bands must not take the other arms.
    beside_m = np.bincount(roads[segment], beside_m * is_kept)[edge >> 1]
    taken_m = np.minimum((finish - begin) * length_m, beside_m)
    is_kept = taken_m >= np.minimum(length_m / 2, min(sliver_m, line_m / 2))
    # A change of direction is of no use unless it reaches the junctions.
    reach_m = ON_JUNCTION_WITHIN_M if edit.action in ("close", "slow") else edit.width_m
    begin[begin * length_m <= reach_m], finish[(1 - finish) * length_m <= reach_m] = 0, 1
    return Stretches(edge, begin, finish).take(is_kept)


def _in_band(
    corners: Array, leg: Array, start: Array, end: Array, width_m: float
) -> tuple[Array, Array, Array, Array]:
    """Clip segments to the band round a leg of the line, if they are about parallel to it.

    Bands end square at the line's ends, and overlap at its corners so as to leave no wedge.
    Also returns which segments run against their leg, and the metres of it that they lie beside.
    """
    steps = np.diff(corners, axis=0) @ (1, 1j)
    length, heading = np.abs(steps), steps / np.abs(steps)
    bend = np.abs(np.angle(heading[1:] / heading[:-1]))
    overlap = np.pad(width_m * np.tan(np.minimum(bend, np.pi / 2) / 2), 1)
    # As complex numbers in the leg's own frame: real along it, imaginary across.
    origin = (start - corners[leg]) @ (1, 1j) / heading[leg]
    step = (end - start) @ (1, 1j) / heading[leg]
    low, high = np.zeros(len(leg)), np.ones(len(leg))
    for at, by, least, most in (
        (origin.real, step.real, -overlap[leg], length[leg] + overlap[leg + 1]),
        (origin.imag, step.imag, -width_m, width_m),
    ):
        by = np.where(by == 0, 1e-30, by)
        one, two = (least - at) / by, (most - at) / by
        low, high = np.maximum(low, np.minimum(one, two)), np.minimum(high, np.maximum(one, two))
    is_parallel = np.abs(step.real) > np.abs(step) * np.cos(np.radians(ALONG_WITHIN_DEGREES))
    low, high = low.clip(0, 1), high.clip(0, 1) * is_parallel
    one, two = ((origin.real + share * step.real).clip(0, length[leg]) for share in (low, high))
    return low, high, step.real < 0, np.abs(two - one)
