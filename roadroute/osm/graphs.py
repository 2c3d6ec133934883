"""An OSMnx graph, in memory or saved as GraphML, read into the raw form."""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from math import dist
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer
from pyproj.exceptions import ProjError

from roadroute import limits
from roadroute.arrays import Array, offsets
from roadroute.errors import LimitError, RoadrouteError
from roadroute.osm.columns import KEYS, match_columns, read_tags, read_way_ids
from roadroute.osm.raw import MISSING, RawRoads, Source, to_units
from roadroute.osm.tags import Tags
from roadroute.osm.values import ACCESS_KEYS, strictest_access, texts_of, whole_number

NODE_KEYS = KEYS | {"crossing", "direction", "kerb", "locked", "stop", "traffic_signals"}

Point = tuple[float, float]


class _Edge(NamedTuple):
    tail: Hashable
    head: Hashable
    bends: tuple[Point, ...]
    attributes: dict[str, Any]


def read_graphml(path: Path) -> RawRoads:
    """Read a graph that any version of OSMnx saved."""
    try:
        graph = nx.read_graphml(path, force_multigraph=True)
    except (OSError, ParseError, nx.NetworkXError, LookupError, ValueError) as error:
        raise RoadrouteError(
            f"{path.name} cannot be read as GraphML ({error}): "
            "it may be cut off or of another kind, so save it again with osmnx.save_graphml."
        ) from error
    return read_graph(graph, name=path.name)


def read_graph(graph: nx.Graph, *, name: str = "the graph") -> RawRoads:
    """Read an OSMnx graph, whether or not it is simplified, projected or consolidated.

    Two edges that mirror each other become one two-way road, and any other edge a one-way road.
    """
    if not isinstance(graph, nx.Graph) or not graph.number_of_edges():
        raise RoadrouteError(f"No edges in {name}: give a street network as OSMnx makes it.")
    places = _places(graph, name)
    edges = [
        _oriented(u, v, data, places, graph.is_directed(), name)
        for u, v, data in graph.edges(data=True)
    ]
    if sum(len(edge.bends) + 2 for edge in edges) > limits.WAY_NODES:
        raise LimitError(f"Over {limits.WAY_NODES:,} road nodes in {name}: cut out a smaller area.")

    table = pd.DataFrame([edge.attributes for edge in edges], dtype=object)
    if graph.is_directed():
        one_way = _merge_mirrored(edges, table.drop(columns="oneway", errors="ignore"), name)
        edges = [edges[row] for row in one_way]
        table = table.iloc[list(one_way)].assign(oneway=list(one_way.values()))
    columns = match_columns(table, {}, name)

    ids = _node_ids(graph)
    new_ids = count(max(ids.values()) + 1)
    node_ids = [
        n for e in edges for n in (ids[e.tail], *(next(new_ids) for _ in e.bends), ids[e.head])
    ]
    points = [point for e in edges for point in (places[e.tail], *e.bends, places[e.head])]
    tagged = {
        ids[node]: tags for node, data in graph.nodes(data=True) if (tags := _node_tags(data))
    }
    return RawRoads(
        way_ids=read_way_ids(table, columns),
        way_first=offsets(np.array([len(edge.bends) + 2 for edge in edges])),
        way_tags=read_tags(table, columns, name),
        node_ids=np.array(node_ids, np.int64),
        lon_lat=_lon_lat(np.array(points), graph.graph.get("crs"), name),
        tagged_node_ids=np.array(list(tagged), np.int64),
        node_tags=Tags.from_dicts(tagged.values()),
        restrictions=[],
        source=Source(name, str(graph.graph.get("created_date", ""))[:10] or None, False),
    ).in_id_order()


def _places(graph: nx.Graph, name: str) -> dict[Hashable, Point]:
    try:
        return {node: (float(data["x"]), float(data["y"])) for node, data in graph.nodes(data=True)}
    except (KeyError, TypeError, ValueError) as error:
        raise RoadrouteError(
            f"A node of {name} has no place: give every node a numeric x and y, as OSMnx does."
        ) from error


def _oriented(
    tail: Hashable,
    head: Hashable,
    data: dict[str, Any],
    places: dict[Hashable, Point],
    directed: bool,
    name: str,
) -> _Edge:
    """The edge, with the bends of its geometry in order from tail to head."""
    if not directed and str(data.get("from")) == str(head):
        tail, head = head, tail
    line = data.get("geometry")
    try:
        shape = shapely.from_wkt(line or None) if isinstance(line, str) else line
        points = [(x, y) for x, y in shapely.get_coordinates(shape).tolist()]
    except (shapely.errors.ShapelyError, TypeError) as error:
        raise RoadrouteError(
            f"The geometry of the edge from {tail} to {head} in {name} is no line: "
            "repair or remove it."
        ) from error
    start, end = places[tail], places[head]
    if points and dist(points[-1], start) + dist(points[0], end) < dist(points[0], start) + dist(
        points[-1], end
    ):
        points.reverse()
    return _Edge(tail, head, tuple(p for p in points if p not in (start, end)), data)


def _merge_mirrored(edges: list[_Edge], table: pd.DataFrame, name: str) -> dict[int, bool]:
    """The rows to keep, and whether each is one-way. Of a pair, the one along the OSM way stays."""
    columns = match_columns(table, {}, name)
    _, kinds = read_tags(table, columns, name).kinds(lambda key: True)
    way_ids = read_way_ids(table, columns).clip(0) * ("way_id" in columns)
    unpaired: dict[Hashable, list[int]] = defaultdict(list)
    one_way: dict[int, bool] = {}
    for row in sorted(range(len(edges)), key=lambda row: _is_reversed(edges[row])):
        tail, head, bends, _ = edges[row]
        road = (way_ids[row], kinds[row])
        if mirrors := unpaired.get((head, tail, bends[::-1], road)):
            one_way[mirrors.pop()] = False
        else:
            unpaired[tail, head, bends, road].append(row)
            one_way[row] = True
    return one_way


def _is_reversed(edge: _Edge) -> bool:
    return str(edge.attributes.get("reversed")) == "True"


def _node_ids(nodes: Iterable[Hashable]) -> dict[Hashable, int]:
    """The nodes' own numbers where they have them, so that OSM ids survive."""
    own = {node: number for node in nodes if (number := whole_number(str(node))) is not None}
    numbered = {node: number for number, node in enumerate(nodes, 1)}
    return own if len(set(own.values())) == len(numbered) else numbered


def _node_tags(data: dict[str, Any]) -> dict[str, str]:
    tags = {}
    for key, cell in data.items():
        if str(key).partition(":")[0] in NODE_KEYS and (texts := texts_of(cell)):
            # A consolidated junction lists the values of all its nodes.
            main = "traffic_signals" if "traffic_signals" in texts else texts[0]
            tags[key] = strictest_access(texts) if key in ACCESS_KEYS else main
    return tags


def _lon_lat(points: Array, crs: Any, name: str) -> Array:
    try:
        if isinstance(crs, str) and crs.startswith("{'"):  # as OSMnx 0.x wrote it
            crs = ast.literal_eval(crs)
        if isinstance(crs, dict):
            crs = crs.get("init", crs)
        to_degrees = Transformer.from_crs(crs, 4326, always_xy=True)
    except (ProjError, SyntaxError, ValueError) as error:
        raise RoadrouteError(
            f"No known coordinate system in {name}: set its crs attribute, "
            "to 'epsg:4326' for longitude and latitude."
        ) from error
    lon_lat = to_units(np.column_stack(to_degrees.transform(*points.T)))
    if (lon_lat == MISSING).any():
        raise RoadrouteError(
            f"The x and y in {name} do not fit its crs attribute: set the right one."
        )
    return lon_lat
