"""A network's settings, and the forms in which it is given back."""

import math

import networkx as nx
import pandas as pd
import pytest

import roadroute as rr
from roadroute.osm.profiles import CAR, FOOT
from tests.support.scenes import random_town, scene

THREE_WAYS = {"AB": {"maxspeed": "90"}, "BC": {}, "CD": {"highway": "primary"}}


def speeds_kmh(**settings):
    return scene("A-B-C-D", THREE_WAYS, **settings).network.roads.set_index("way_id").speed_kmh


def test_a_class_speed_beats_limits_and_a_way_speed_beats_both():
    speeds = speeds_kmh(speeds={"residential": 20}, way_speeds={2: 33})
    assert speeds.to_dict() == {1: 20, 2: 33, 3: CAR.speeds_kmh["primary"]}


@pytest.mark.parametrize("way_id", [2, 2.0, "2", " 2"])
def test_a_way_id_may_be_any_kind_of_number(way_id):
    assert speeds_kmh(way_speeds={way_id: 33})[2] == 33


def test_way_speeds_from_a_table():
    table = pd.DataFrame({"way_id": [1, 2], "speed_kmh": [44, None], "speed_factor": [None, 0.5]})
    speeds = speeds_kmh(speeds={"residential": 20}, way_speeds=table)
    assert (speeds[1], speeds[2]) == (44, 10)


def test_way_speeds_that_match_no_way_are_reported():
    network = scene("A-B", ["AB"], way_speeds={1: 30, 77: 30, 78: 30}).network
    assert network.info()["Speeds by way"] == "1 applied, 2 match no road"


def test_a_real_table_of_speed_factors(test_data):
    path = test_data / "osm" / "porto-alegre.osm.pbf"
    table = test_data / "tables" / "poa_osm_congestion.csv"
    usual, slowed = rr.load(path).roads, rr.load(path, way_speeds=table).roads
    factors = pd.read_csv(table).set_index("osm_id").max_speed
    expected = usual.speed_kmh * usual.way_id.map(factors).fillna(1)
    assert slowed.speed_kmh.tolist() == pytest.approx(expected.tolist(), abs=0.02)
    assert not slowed.speed_kmh.equals(usual.speed_kmh)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"profile": "boat"}, "no profile 'boat'"),
        ({"driving_side": "middle"}, "'left' or 'right'"),
        ({"speeds": {"residental": 20}}, "no road class"),
        ({"speeds": 30}, "by road class"),
        ({"way_speeds": {"High Street": 30}}, "no way id"),
        ({"way_speeds": {1.5: 30}}, "no way id"),
        *(({"speeds": {"primary": bad}}, "above zero") for bad in (0, -1, math.nan, 1e99, "9")),
        *(({"way_speeds": {1: bad}}, "above zero") for bad in (0, None, [30])),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(rr.RoadrouteError, match=message):
        speeds_kmh(**settings)


def test_another_profile_needs_no_new_source():
    town = scene("A-B-C", ["AB", ("BC", {"highway": "footway"})], speeds={"residential": 70})
    walking = town.network.with_profile("foot")
    assert (town.network.way_ids.tolist(), sorted(walking.way_ids)) == ([1], [1, 2])
    assert walking.roads.speed_kmh.max() == pytest.approx(FOOT.speeds_kmh["footway"])


def test_info_counts_guessed_speeds_and_islands():
    info = scene("A--B--------C  D---E", [("AB", {"maxspeed": "30"}), "BC", "DE"]).network.info()
    assert info["Size"] == "3 roads, 5 junctions, 1.6 km"
    assert info["Guessed speeds"].startswith("81%")
    assert (
        info["Islands"] == "1; with one-way stubs, 25.0% of the length is outside the main network"
    )
    assert "free-flow" in info["Times"]


def test_a_one_way_road_is_listed_once_in_its_direction_of_travel():
    town = scene("A-B", {"AB": {"oneway": "-1"}})
    for table in (town.network.roads, town.network.edges):
        assert [town.nodes_on(line) for line in table.geometry] == ["BA"]
        assert table.oneway.tolist() == [True]


def test_streets_are_found_whatever_the_case_and_accents():
    names = {"AB": "Avenida Peñuelas", "BC": "Avenida Peñuelas", "CD": "Østergade"}
    names |= {"EF": "Avenida Peñuelas", "DE": "Тверская улица"}
    town = scene("A-B-C-D---------E-F", {way: {"name": name} for way, name in names.items()})
    find = town.network.find_streets
    assert [street.way_ids for street in find("PENUELAS av")] == [[1, 2], [4]]
    assert [street.name for street in find("oster") + find("ТВЕРСКАЯ")] == [
        names["CD"],
        names["DE"],
    ]
    assert find("oster")[0].point == pytest.approx(town.line("CD").centroid.coords[0][::-1])
    assert find("") == find("(.*") == find("nowhere") == []


def test_osmnx_takes_the_graph(tmp_path):
    import osmnx as ox

    network = random_town(3).network
    graph = network.to_networkx()
    assert ox.stats.basic_stats(graph)["m"] == len(network.edges)
    ox.save_graphml(graph, tmp_path / "town.graphml")
    saved = ox.load_graphml(tmp_path / "town.graphml")
    assert ox.stats.edge_length_total(saved) == pytest.approx(network.edges.length_m.sum())
    assert len(ox.convert.to_undirected(graph).edges) == len(network.roads)
    assert ox.projection.is_projected(ox.project_graph(graph).graph["crs"])
    ox.add_edge_travel_times(ox.add_edge_speeds(graph, fallback=30))
    start, *_, end = max(nx.strongly_connected_components(graph), key=len)
    path = ox.routing.route_to_gdf(graph, ox.shortest_path(graph, start, end))
    assert path["length"].sum() == pytest.approx(
        nx.shortest_path_length(graph, start, end, "length")
    )
    for tail, head, line in graph.edges(data="geometry"):
        ends = [(graph.nodes[node]["x"], graph.nodes[node]["y"]) for node in (tail, head)]
        assert [line.coords[0], line.coords[-1]] == ends


@pytest.mark.parametrize("source", [None, 7, ["a.osm"], b"a.osm"])
def test_what_is_no_source_is_refused(source):
    with pytest.raises(rr.RoadrouteError):
        rr.load(source)


def test_an_unknown_sample_lists_the_known_ones():
    with pytest.raises(rr.RoadrouteError, match="la-serena or helsinki"):
        rr.sample("atlantis")
