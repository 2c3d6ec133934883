"""A network as GeoDataFrames, and as a graph for OSMnx."""

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd

from roadroute.arrays import Array
from roadroute.network.building import Core
from roadroute.network.lines import edge_lines
from roadroute.network.roads import edge_starts
from roadroute.osm.raw import RawRoads
from roadroute.osm.rules import CLOSED, RESTRICTED, is_rule_key

WGS84 = "EPSG:4326"


def describe_roads(raw: RawRoads, core: Core, roads: Array) -> dict[str, Array]:
    way, tags = core.roads.way[roads], raw.way_tags
    highway = tags.column("highway")[way]
    return {
        "road_id": roads.astype(np.int64),
        "way_id": raw.way_ids[way],
        "name": pd.array(tags.names()[way], "str"),
        "highway": pd.array(np.where(highway.astype(bool), highway, "ferry"), "str"),
    }


def road_frame(raw: RawRoads, core: Core) -> gpd.GeoDataFrame:
    """A one-way road is drawn in its direction of travel, and has no figures for the way back."""
    is_open = core.roads.access != CLOSED
    roads = np.arange(len(core.roads.way))
    edges = 2 * roads + ~is_open[::2]
    frame = _frame(raw, core, edges)
    backward = np.where(is_open[edges ^ 1], core.roads.speed_kmh[edges ^ 1], np.nan)
    frame.insert(len(frame.columns) - 1, "backward_speed_kmh", backward.astype(float).round(2))
    return frame


def edge_frame(raw: RawRoads, core: Core) -> gpd.GeoDataFrame:
    edges = np.flatnonzero(core.roads.access != CLOSED)
    frame = _frame(raw, core, edges).set_index(pd.Index(edges, name="edge_id"))
    frame.insert(2, "from_node", core.roads.node_id[core.roads.junction[edges]])
    frame.insert(3, "to_node", core.roads.node_id[core.roads.junction[edges ^ 1]])
    return frame


def _frame(raw: RawRoads, core: Core, edges: Array) -> gpd.GeoDataFrame:
    roads = core.roads
    columns = describe_roads(raw, core, edges >> 1) | {
        "oneway": roads.access[edges ^ 1] == CLOSED,
        "access": np.where(roads.access[edges] == RESTRICTED, "destination", "yes"),
        "length_m": roads.shapes.length_m[edges >> 1].round(2),
        "duration_s": roads.time_s[edges].round(3),
        "maxspeed_kmh": roads.limit_kmh[edges].astype(float).round(2),
        "speed_kmh": roads.speed_kmh[edges].astype(float).round(2),
    }
    return gpd.GeoDataFrame(columns, geometry=edge_lines(roads.shapes, edges), crs=WGS84)


def osmnx_graph(raw: RawRoads, core: Core) -> nx.MultiDiGraph:
    """Nodes and edges also carry the tags that the rules read, so the graph can be read back."""
    roads, edges = core.roads, edge_frame(raw, core)
    graph = nx.MultiDiGraph(crs="epsg:4326", simplified=True, name=raw.source.name)
    lon_lat = np.empty((len(roads.node_id), 2))
    lon_lat[roads.junction] = edge_starts(roads.shapes)
    counts = np.bincount(roads.junction).tolist()
    for node, (x, y), count in zip(roads.node_id.tolist(), lon_lat.tolist(), counts, strict=True):
        graph.add_node(node, x=x, y=y, street_count=count)
    tag_sets, kind = raw.node_tags.kinds(is_rule_key)
    for node, number in zip(raw.tagged_node_ids.tolist(), kind.tolist(), strict=True):
        if node in graph:
            graph.nodes[node].update(tag_sets[number])
    tag_sets, kind = raw.way_tags.kinds(lambda key: is_rule_key(key) and ":" not in key)
    for row in edges.itertuples():
        attributes = tag_sets[kind[roads.way[row.road_id]]] | {
            "osmid": row.way_id,
            "oneway": row.oneway,
            "reversed": bool(row.Index & 1),
            "length": row.length_m,
            "speed_kph": row.speed_kmh,
            "travel_time": row.duration_s,
            "geometry": row.geometry,
        }
        attributes.setdefault("highway", row.highway)
        if pd.notna(row.name):
            attributes["name"] = row.name
        if pd.notna(row.maxspeed_kmh):
            attributes["maxspeed"] = f"{row.maxspeed_kmh:g}"
        graph.add_edges_from([(row.from_node, row.to_node, attributes)])
    return graph
