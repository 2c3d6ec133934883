import pyproj
import pytest

import roadroute as rr
from roadroute.routing.router import ALGORITHMS
from tests.support.scenes import scene


def metres(town, *stops):
    (distance_m,) = {town.route(*stops, algorithm=name).distance_m for name in ALGORITHMS}
    return pytest.approx(distance_m, abs=0.1)


def test_the_quicker_of_two_parallel_roads_wins_until_it_is_closed():
    drawing = """
        A--C--B
           D
    """
    town = scene(drawing, ["ACB", "ADB"], way_speeds={1: 10.8, 2: 37.947})
    assert town.junctions_passed("A", "B") == "ADB"
    assert town.route("A", "B").duration_s == pytest.approx(60, abs=0.01)
    detour = town.route("A", "B", scenario=rr.Scenario().close(way_id=2))
    assert (detour.way_ids, detour.duration_s) == ([1], pytest.approx(200, abs=0.01))


RING = """
    A---B-1-C
        3   |
        E-2-D
"""


@pytest.mark.parametrize(
    ("ways", "trip", "expected_m"),
    [
        (["AABBBCC"], "AC", 800),
        (["ABCDEB"], "A2", 800),
        (["ABCDEB"], "13", 300),
        ([("ABCDEB", {"oneway": "yes"})], "13", 900),
        (["BCDEB"], "13", 300),
        ([("BCDEB", {"oneway": "yes"})], "31", 300),
        ([("BCDEB", {"oneway": "yes"})], "21", 600),
        (["ABCBE"], "AE", 600),
    ],
)
def test_repeated_nodes_lollipops_and_rings(ways, trip, expected_m):
    assert expected_m == metres(scene(RING, ways), *trip)


def test_a_road_of_no_length_joins_its_neighbours():
    town = scene("A-1-B-2-D", ["AB", "BC", "CB", "CD"])
    town.points["C"] = town["B"]
    assert metres(town, "1", "2") == 400
    assert metres(town, "B", "2") == 200
    assert metres(town, "1", "B") == 200


def test_a_network_of_no_length_still_answers():
    town = scene("A", ["AB"])
    town.points["B"] = town["A"]
    assert metres(town, "A", "B") == 0
    assert town.network.info()["Size"] == "1 roads, 2 junctions, 0.0 km"


def test_a_missing_node_leaves_a_gap():
    town = scene("A---B     D---E", ["ABCDE"])
    assert metres(town, "A", "B") == 400
    assert metres(town, "E", "D") == 400
    assert town.route("A", "E").status == "no_route"
    assert town.network.info()["Missing nodes"] == "1"


@pytest.mark.parametrize("corner", [(0, 0), (60, 25), (-45, -70), (0, 179.9)])
def test_the_line_follows_a_horseshoe_and_is_as_long_as_the_distance(corner):
    drawing = """
        A-1---B
              |
        D-2---C
    """
    town = scene(drawing, ["ABCD"], corner=corner)
    route = town.route("2", "1")
    assert town.nodes_on(route.geometry) == "CB"
    assert route.distance_m == pytest.approx(1000, abs=0.1)
    on_the_earth = pyproj.Geod(ellps="WGS84").geometry_length(route.geometry)
    assert on_the_earth == pytest.approx(route.distance_m, rel=0.005)


def test_roads_across_longitude_180_are_refused():
    with pytest.raises(rr.RoadrouteError, match="both sides of longitude 180"):
        scene("A---------B", ["AB"], corner=(-16.8, 179.995)).router()


def test_a_road_too_slow_to_count_is_refused():
    with pytest.raises(rr.LimitError, match="over 74 hours"):
        scene("A---------B", ["AB"], way_speeds={1: 1e-9}).router()


def test_routes_too_slow_to_count_are_refused():
    ways = ["AB", "BC", "CD", "DE", "EF", "FG"]
    with pytest.raises(rr.LimitError, match="over 149 hours"):
        scene("ABCDEFG", ways, speeds={"residential": 0.0015}).router()
    town = scene("ABCDEFG", ways)
    with pytest.raises(rr.LimitError, match="over 149 hours"):
        town.router(rr.Scenario().slow(town.line("AG"), speed_kmh=0.0015))
    with pytest.raises(rr.LimitError, match="over 74 hours"):
        town.router(rr.Scenario().slow(town.line("AG"), speed_factor=1e-300))
