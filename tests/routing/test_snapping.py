import json

import numpy as np
import pytest
import shapely
from geojson_pydantic import FeatureCollection

import roadroute as rr
from roadroute.routing.router import ALGORITHMS
from tests.support.scenes import METRES_PER_DEGREE, lat_lon, scene

ONE_WAY = {"oneway": "yes"}


def test_a_click_halfway_along_a_long_road_pays_for_half():
    town = scene("A---------1---------B", ["AB", "BCD"])
    town.points |= {"C": lat_lon(2000, 60), "D": lat_lon(1000, 60), "1": lat_lon(1000, 5)}
    route = town.route("1", "A")
    assert route.way_ids == [1]
    assert route.duration_s == pytest.approx(town.route("B", "A").duration_s / 2, abs=0.01)
    assert route.snaps[0].distance_m == pytest.approx(5, abs=0.02)


def test_far_north_the_nearest_road_is_nearest_in_metres():
    town = scene("A", ["ABC"])
    offsets = {"A": (-200, 22), "B": (17, 22), "C": (17, -200), "1": (0, 0)}
    town.points |= {name: lat_lon(*metres, (60, 25)) for name, metres in offsets.items()}
    assert town.route("1", "A").snaps[0].distance_m == pytest.approx(17, abs=0.02)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_two_points_on_one_one_way_road(algorithm):
    drawing = """
        A-1-----2-B
        D---------C
    """
    block, alone = scene(drawing, [("AB", ONE_WAY), "BCDA"]), scene(drawing, [("AB", ONE_WAY)])
    assert block.route("1", "2", algorithm=algorithm).distance_m == pytest.approx(600, abs=0.1)
    assert block.junctions_passed("2", "1", algorithm=algorithm) == "BCDA"
    assert alone.junctions_passed("2", "1", algorithm=algorithm) == "no_route"


@pytest.mark.parametrize("tags", [{}, ONE_WAY, {"oneway": "-1"}, {"access": "private"}])
@pytest.mark.parametrize("point", "A1B")
def test_a_trip_to_the_same_point(point, tags):
    town = scene("A-1-B", {"AB": tags})
    for algorithm in ALGORITHMS:
        route = town.route(point, point, algorithm=algorithm)
        assert (route.duration_s, route.distance_m, route.way_ids) == (0, 0, [])
        assert {(round(y, 7), round(x, 7)) for x, y in route.geometry.coords} == {town[point]}
    FeatureCollection.model_validate_json(json.dumps(route.to_geojson(), allow_nan=False))
    assert route.steps[-1].instruction == "Arrive at the destination"


@pytest.mark.parametrize(
    ("ways", "street_m", "snap_m"),
    [
        (["ABCD", ("AED", {"tunnel": "yes"})], 15, 15),
        (["ABCD", ("AED", {"tunnel": "yes"})], 150, 3),
        (["ABCD", ("AED", {"bridge": "yes"})], 15, 3),
        (["ABCD", ("AE", ONE_WAY)], 15, 15),
        (["ABCD", ("EA", ONE_WAY)], 15, 15),
        (["ABCD", "EFGE"], 15, 15),
    ],
)
def test_a_point_passes_over_a_tunnel_or_a_scrap_for_a_street_nearby(ways, street_m, snap_m):
    town = scene("A", ways)
    offsets = {"A": (-900, -3), "B": (-900, street_m), "C": (900, street_m), "D": (900, -3)}
    offsets |= {"E": (0, -3), "F": (0, -30), "G": (30, -30), "1": (0, 0)}
    town.points |= {name: lat_lon(*metres) for name, metres in offsets.items()}
    route = town.route("1", "C")
    assert (route.status, route.snaps[0].distance_m) == ("ok", pytest.approx(snap_m, abs=0.02))


def test_an_island_routes_within_itself_only():
    town = scene("A-----1------------------------B    C-2-3-D", ["AB", "CD"])
    assert town.route("2", "3").distance_m == pytest.approx(200, abs=0.1)
    route = town.route("2", "1")
    assert (route.status, route.duration_s, route.geometry) == ("no_route", None, None)
    assert route.to_geojson()["features"][0]["geometry"] is None


@pytest.mark.parametrize("corner", [(45, 9), (-33.9, 151.2)])
def test_swapped_coordinates_get_a_hint(corner):
    town = scene("A-1-2-B", ["AB"], corner=corner)
    route = town.router().route(town["1"][::-1], town["2"][::-1])
    assert (route.status, route.distance_m) == ("off_network", None)
    assert "seem to be swapped" in route.reason
    json.dumps(route.to_geojson(), allow_nan=False)


def test_a_far_point_is_off_the_network_until_the_limit_is_raised():
    town = scene("A-B            1", ["AB"])
    route = town.route("A", "1")
    assert route.status == "off_network"
    assert route.reason.startswith("The destination is 1,300 m from the nearest road")
    assert "swapped" not in route.reason
    assert town.junctions_passed("A", "1", router=town.router(max_snap_m=1400)) == "AB"


@pytest.mark.parametrize("point", [None, 5, (1,), (1, 2, 3), (np.nan, 0), (0, 999), "here", {}])
def test_what_is_no_point_is_refused(point):
    with pytest.raises(rr.RoadrouteError):
        scene("A-B", ["AB"]).router().route(point, (0, 10))


def test_a_point_may_be_a_pair_or_text_or_a_geometry():
    town = scene("A-1-B", ["AB"])
    forms = town["1"], np.array(town["1"]), "{}, {}".format(*town["1"]), town.point("1")
    assert {round(town.router().route(form, town["A"]).distance_m) for form in forms} == {200}


@pytest.mark.kernels
def test_snaps_are_as_near_as_shapely_finds():
    network = rr.sample("helsinki", profile="foot")
    west, south, east, north = network.bounds
    points = np.random.default_rng(0).uniform((south, west), (north, east), (300, 2))
    scale = METRES_PER_DEGREE * np.array([np.cos(np.radians(south)), 1])
    roads = shapely.transform(network.roads.geometry.to_numpy(), lambda xy: xy * scale)
    spots = shapely.points(points[:, ::-1] * scale)
    _, nearest_m = shapely.STRtree(roads).query_nearest(spots, None, True, all_matches=False)
    snap_m = rr.Router(network).matrix(points, points[:1]).origins.snap_m.to_numpy()
    is_nearest = np.isclose(snap_m, nearest_m, rtol=1e-3, atol=0.06)
    assert is_nearest.mean() > 0.8
    assert ((nearest_m < snap_m) & (snap_m <= 100))[~is_nearest].all()
