from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import osmium
import osmnx
import pytest
from shapely import LineString

from roadroute.errors import RoadrouteError
from roadroute.folders import DATA
from roadroute.osm.graphs import read_graph, read_graphml


@pytest.fixture(scope="module")
def helsinki(tmp_path_factory):
    """Central Helsinki's streets as OSMnx reads them, unsimplified."""
    path, source = tmp_path_factory.mktemp("graphs") / "streets.osm", DATA / "helsinki.osm.pbf"
    with osmium.BackReferenceWriter(path, source, remove_tags=False) as writer:
        for way in osmium.FileProcessor(source).with_locations():
            is_street = way.tags.get("highway") in ("primary", "secondary", "residential")
            if way.is_way() and is_street and all(node.location.valid() for node in way.nodes):
                writer.add(way)
    return osmnx.graph_from_xml(path, simplify=False, retain_all=True)


def steps_of_raw(raw):
    """Every step that may be driven, as a pair of points."""
    steps = Counter()
    for row, line in enumerate(np.split(raw.lon_lat, raw.way_first[1:-1])):
        points = list(map(tuple, line.tolist()))
        steps.update(pairwise(points))
        if raw.way_tags.of(row)["oneway"] == "no":
            steps.update(pairwise(points[::-1]))
    return steps


def steps_of_graph(graph):
    lines = osmnx.graph_to_gdfs(graph, nodes=False).geometry.to_crs(4326)
    units = ([(round(x * 1e7), round(y * 1e7)) for x, y in line.coords] for line in lines)
    return Counter(step for points in units for step in pairwise(points))


def graph_of(*edges):
    graph = nx.MultiDiGraph(crs="epsg:4326")
    graph.add_nodes_from([("A", {"x": 0, "y": 0}), ("B", {"x": 1, "y": 0})])
    graph.add_edges_from(edges)
    return graph


@pytest.mark.parametrize(
    "change",
    [
        lambda graph: graph,
        osmnx.simplify_graph,
        lambda graph: osmnx.project_graph(osmnx.simplify_graph(graph)),
        osmnx.convert.to_undirected,
    ],
    ids=["unsimplified", "simplified", "projected", "undirected"],
)
def test_every_form_of_a_graph_allows_the_same_steps(helsinki, change, tmp_path):
    graph = change(helsinki.copy())
    osmnx.save_graphml(graph, tmp_path / "città.graphml")
    expected = steps_of_graph(
        osmnx.simplify_graph(helsinki) if graph.graph.get("simplified") else helsinki
    )
    for raw in read_graph(graph), read_graphml(tmp_path / "città.graphml"):
        assert steps_of_raw(raw) == expected
        assert not raw.source.holds_restrictions


def test_signals_and_osm_ids_are_kept(helsinki):
    raw = read_graph(helsinki)
    signals = {node for node, kind in helsinki.nodes(data="highway") if kind == "traffic_signals"}
    assert set(raw.tagged_node_ids[raw.node_tags.column("highway") == "traffic_signals"]) == signals
    assert set(raw.way_ids) == {way for *_, way in helsinki.edges(data="osmid")}
    assert len(signals) > 10


def test_a_consolidated_graph_keeps_its_connections(helsinki):
    graph = osmnx.consolidate_intersections(osmnx.project_graph(osmnx.simplify_graph(helsinki)))
    raw = read_graph(graph)
    ends = np.column_stack((raw.node_ids[raw.way_first[:-1]], raw.node_ids[raw.way_first[1:] - 1]))
    back = ends[raw.way_tags.column("oneway") == "no", ::-1]
    assert sorted(map(tuple, np.vstack((ends, back)).tolist())) == sorted(graph.edges())
    assert len(back) == sum(not one_way for *_, one_way in graph.edges(data="oneway")) / 2


@pytest.mark.parametrize("name", ["lower-manhattan_osmnx-0.x", "seoul-nangok_osmnx-2.1.0"])
def test_files_that_users_saved(test_data, name):
    path = test_data / "osmnx" / f"{name}.graphml"
    raw, text = read_graphml(path), path.read_text("utf-8")
    two_way = (raw.way_tags.column("oneway") == "no").sum()
    assert len(raw.way_ids) + two_way == text.count("<edge ")
    graph = osmnx.load_graphml(path)
    graph.graph["crs"] = "epsg:4326"
    assert steps_of_raw(raw) == steps_of_graph(graph)
    assert 2 * two_way == sum(not one_way for *_, one_way in graph.edges(data="oneway"))


def test_direction_comes_from_the_edges_that_exist():
    bend = LineString([(0, 0), (0.5, 1), (1, 0)])
    loop = LineString([(0, 0), (-1, 1), (-1, 0), (0, 0)])
    raw = read_graph(
        graph_of(
            ("A", "B", {"osmid": 1, "oneway": True}),
            ("B", "A", {"osmid": 1, "oneway": True}),
            ("B", "A", {"osmid": 2, "oneway": False, "geometry": bend}),
            ("A", "A", {"osmid": 3, "geometry": loop}),
            ("A", "A", {"osmid": 3, "geometry": loop.reverse()}),
        )
    )
    assert raw.way_ids.tolist() == [1, 2, 3]
    assert raw.way_tags.column("oneway").tolist() == ["no", "yes", "no"]
    assert (raw.lon_lat[2:5, 0] / 1e7).tolist() == [1, 0.5, 0]


def test_edges_without_attributes_are_roads():
    raw = read_graph(graph_of(("A", "B"), ("B", "A")))
    assert len(raw.way_ids) == 1
    assert raw.way_tags.of(0) == {"highway": "road", "oneway": "no"}


def test_a_merged_edge_is_as_strict_as_its_strictest_way():
    merged = {"osmid": [8, 7], "highway": ["primary", "steps"], "access": ["yes", "private"]}
    raw = read_graph(graph_of(("A", "B", merged | {"maxspeed": ["50", "30"]})))
    assert raw.way_ids.tolist() == [7]
    assert raw.way_tags.of(0) == {
        "highway": "steps",
        "access": "private",
        "maxspeed": "30;50",
        "oneway": "yes",
    }


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda graph: graph.nodes["A"].clear(), "numeric x and y"),
        (lambda graph: graph.nodes["A"].update(x=385_000), "do not fit"),
        (lambda graph: graph.graph.clear(), "coordinate system"),
        (lambda graph: graph.clear_edges(), "No edges"),
        (lambda graph: graph.add_edge("A", "B", geometry="LINESTRING (0"), "is no line"),
    ],
)
def test_a_graph_that_cannot_be_read_says_why(spoil, cause):
    graph = graph_of(("A", "B"))
    spoil(graph)
    with pytest.raises(RoadrouteError, match=cause):
        read_graph(graph)


@pytest.mark.parametrize("content", [b"", b"<graphml><graph><node id=", b"<html/>", b"\x89PNG"])
def test_a_damaged_file(tmp_path, content):
    (tmp_path / "city.graphml").write_bytes(content)
    with pytest.raises(RoadrouteError, match=r"city\.graphml cannot be read"):
        read_graphml(tmp_path / "city.graphml")
