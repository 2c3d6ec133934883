"""Make edits from what a person points at on a map, and show what edits take."""

from dataclasses import replace
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.network.frames import WGS84
from roadroute.network.lines import edge_lines
from roadroute.network.network import Network
from roadroute.network.streets import Street
from roadroute.routing.edits import Edit
from roadroute.routing.effects import Effect, effects_of
from roadroute.routing.matching import Stretches, nearest_on, run_along
from roadroute.routing.scenario import Scenario
from roadroute.routing.snapping import as_lat_lon, snap_all
from roadroute.search.nearest import ROAD

# A line drawn from the network's own roads needs no slack, and so spares the roads beside it.
EXACT_WIDTH_M = 0.1


def road_at(network: Network, point: Any, within_m: float = 30) -> int | None:
    """The id of the road that a (lat, lon) snaps to, if it is near enough."""
    road = int(snap_all(network, np.array(as_lat_lon(point)), within_m)[0, ROAD])
    return road if road >= 0 else None


def road_edit(network: Network, road: int, **settings: Any) -> Edit:
    """An edit of one road from junction to junction, saved as its line and its way."""
    line = edge_lines(network.core.roads.shapes, np.array([2 * road]))[0]
    settings.setdefault("label", network.names[road])
    edit = Edit(
        line if line.length else line.centroid, way_id=int(network.way_ids[road]), **settings
    )
    takes_others = line.length and (run_along(network, edit, line, True).edge >> 1 != road).any()
    return replace(edit, width_m=EXACT_WIDTH_M) if takes_others else edit


def toggle_road(network: Network, scenario: Scenario, point: Any, within_m: float = 30) -> Scenario:
    """Close the road at a point or, if it is closed, reopen it. Far from any road, do nothing."""
    road = road_at(network, point, within_m)
    if road is None:
        return scenario
    closing = [
        effect
        for effect in effects_of(network, scenario)
        if effect.edit.action == "close" and road in effect.stretches.edge >> 1
    ]
    if not closing:
        return scenario.with_edit(road_edit(network, road))
    way_id = int(network.way_ids[road])
    for number, edit, stretches in reversed(closing):
        if (network.way_ids[stretches.edge >> 1] == way_id).all():
            scenario = scenario.without(number)
        else:
            scenario = scenario.replacing(
                number, replace(edit, keep_open=(*edit.keep_open, way_id))
            )
    return scenario


def street_edit(street: Street, **settings: Any) -> Edit:
    """An edit of a whole street, as found by `Network.find_streets`."""
    settings.setdefault("label", street.name)
    return line_edit(street.geometry, **settings)


def line_edit(line: shapely.Geometry, **settings: Any) -> Edit:
    """An edit of exactly the roads that a line was traced from."""
    return Edit(line, width_m=EXACT_WIDTH_M, **settings)


def trace_between(
    network: Network, one: Any, two: Any, within_m: float = 30, *, to_junctions: bool = False
) -> tuple[Any, Any]:
    """The line along the roads from one point to another, whatever their one-ways, and its name.

    Where both points are on the same street, the line keeps to it. With `to_junctions`, it takes
    the whole of the first road and of the last.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    roads, ends = network.core.roads, []
    for lat, lon in map(as_lat_lon, (one, two)):
        road = road_at(network, (lat, lon), within_m)
        if road is None:
            raise RoadrouteError("That point is not on a road: click nearer to one.")
        ends.append(nearest_on(network, np.array([road]), shapely.Point(lon, lat))[:2])
    (first, start), (last, stop) = ends
    name = network.names[first]
    if first == last:
        edges, start, stop = (
            ([2 * first], start, stop) if start <= stop else ([2 * first + 1], 1 - start, 1 - stop)
        )
        return _joined(network, np.array(edges), (0, 1) if to_junctions else (start, stop)), name

    # Each half of each road is an arc between a junction and a vertex for the road itself.
    count, junctions = len(roads.way), len(roads.node_id)
    is_street = network.names == name if name and name == network.names[last] else False
    halves = np.repeat(roads.shapes.length_m * np.where(is_street, 0.5, 2), 2) + 1e-6
    for road, fraction in ends:
        halves[2 * road : 2 * road + 2] *= 2 * np.array([fraction, 1 - fraction]) + 1e-9
    middles = junctions + np.arange(2 * count, dtype=np.int32) // 2
    graph = csr_array(
        (halves, (roads.junction.astype(np.int32), middles)), (junctions + count,) * 2
    )
    _, onward = dijkstra(graph, False, junctions + last, return_predecessors=True)
    path = [junctions + first]
    while onward[path[-1]] >= 0:
        path.append(onward[path[-1]])
    if len(path) == 1:
        raise RoadrouteError("No road joins those two points: choose two on one street.")
    passed, towards = np.array(path[::2]) - junctions, np.array(path[1::2])
    is_back = np.append(
        roads.junction[2 * passed[:-1] + 1] != towards, roads.junction[2 * last] != towards[-1]
    )
    start, stop = 1 - start if is_back[0] else start, 1 - stop if is_back[-1] else stop
    return _joined(network, 2 * passed + is_back, (0, 1) if to_junctions else (start, stop)), name


def _joined(network: Network, edges: Array, tips: tuple[float, float]) -> shapely.LineString:
    starts, stops = np.zeros(len(edges)), np.ones(len(edges))
    starts[0], stops[-1] = tips
    lines = edge_lines(network.core.roads.shapes, edges, starts, stops)
    return shapely.remove_repeated_points(shapely.LineString(shapely.get_coordinates(lines)))


def stretch_frame(network: Network, stretches: Stretches) -> gpd.GeoDataFrame:
    """Stretches as lines, with the roads that they are on."""
    shapes, roads = network.core.roads.shapes, stretches.edge >> 1
    columns = network.describe_roads(roads)
    columns["length_m"] = (shapes.length_m[roads] * (stretches.stop - stretches.start)).round(2)
    return gpd.GeoDataFrame(columns, geometry=edge_lines(shapes, *stretches), crs=WGS84)


def edited_roads(network: Network, effects: list[Effect]) -> gpd.GeoDataFrame:
    """A row for each stretch that each edit takes. `edit` is its index in the scenario."""
    taken = [effect.stretches.along_roads().merged() for effect in effects]
    frame, counts = stretch_frame(network, Stretches.joined(taken)), [len(s.edge) for s in taken]
    frame.insert(0, "edit", np.repeat([effect.number for effect in effects], counts).astype(int))
    actions = np.repeat([effect.edit.action for effect in effects], counts)
    frame.insert(1, "action", pd.array(actions, "str"))
    return frame


def ways_under(network: Network, edit: Edit) -> pd.DataFrame:
    """The ways that an edit takes or spares, by `way_id`: bridges and tunnels, then main roads."""
    whole = effects_of(network, Scenario([replace(edit, keep_open=())]))
    roads = pd.DataFrame(edited_roads(network, whole))
    ids, tags = roads["road_id"].to_numpy(), network.raw.way_tags
    roads["rank"], roads["structure"] = network.core.roads.rank[ids], ""
    for key in ("tunnel", "bridge"):
        values = tags.column(key)[network.core.roads.way[ids]]
        roads.loc[values.astype(bool) & (values != "no"), "structure"] = key
    firsts = dict.fromkeys(("name", "highway", "structure", "rank"), "first")
    ways = roads.groupby("way_id").agg(firsts | {"length_m": "sum"})
    return ways.sort_values(["structure", "rank", "length_m"], ascending=False).drop(columns="rank")


def sparing(edit: Edit, way_id: int, is_spared: bool) -> Edit:
    """The edit with a way left alone, or taken again."""
    others = [way for way in edit.keep_open if way != way_id]
    return replace(edit, keep_open=(*others, way_id) if is_spared else tuple(others))
