"""What edits do to routes."""

from itertools import pairwise

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from shapely.ops import substring

import roadroute as rr
from roadroute.routing.router import ALGORITHMS
from tests.support.scenes import lat_lon, scene

BLOCK = """
    A-1-5-6-2-B
    |         |
    C----3----D
"""
ONE_WAY = {"oneway": "yes"}
NONE = rr.Scenario()
SHUT_OUT = {"no_route", "inside_closure"}


def block(tags=None, **settings):
    return scene(BLOCK, [("AB", tags or {}), "AC", "CD", "DB"], **settings)


def passed(town, trip, scenario):
    """The nodes that every algorithm passes."""
    router = town.router(scenario)
    (nodes,) = {town.junctions_passed(*trip, router=router, algorithm=a) for a in ALGORITHMS}
    return nodes


def edited_m(town, scenario):
    return town.router(scenario).edited_roads.groupby("way_id").length_m.sum().round().to_dict()


@pytest.mark.parametrize("profile", ["car", "bike", "foot"])
@pytest.mark.parametrize("shape", ["point", "line", "polygon"])
def test_a_closure_between_two_points_on_one_road(shape, profile):
    town = block(profile=profile)
    shapes = {"point": town.point("5"), "line": town.line("56")}
    closed = NONE.close(shapes.get(shape, town.point("5").buffer(1e-5)))
    assert (passed(town, "12", closed), passed(town, "21", closed)) == ("ACDB", "BDCA")
    assert passed(scene(BLOCK, ["AB"], profile=profile), "12", closed) == "no_route"


def test_the_open_part_of_a_street_works_as_before():
    town = block(step_m=50)
    closed = NONE.close(shapely.LineString([lat_lon(450, 0)[::-1], town["B"][::-1]]))
    assert edited_m(town, closed) == {1: 50}
    for trip in ("12", "21", "2C", "C2"):
        before, after = town.route(*trip), town.route(*trip, scenario=closed)
        assert after.snaps == before.snaps
        assert (after.duration_s == before.duration_s) == (
            "B" not in town.nodes_on(before.geometry)
        )


def test_a_point_inside_a_closure_is_not_moved():
    town = block()
    for trip, role in (("53", "origin"), ("35", "destination"), ("353", "Stop 1")):
        route = town.route(*trip, scenario=NONE.close(town.line("12")))
        assert (route.status, route.snaps) == ("inside_closure", town.route(*trip).snaps)
        assert role in route.reason


def test_a_junction_is_inside_a_closure_only_if_all_its_roads_are():
    town = block()
    assert passed(town, "AB", NONE.close(way_id=1)) == "ACDB"
    assert passed(town, "AB", NONE.close(way_id=1).close(way_id=2)) == "inside_closure"


def test_a_barrier_on_a_junction_stops_every_way_through_it():
    town = block()
    assert passed(town, "1C", NONE.close(town.point("A"))) == "BDC"
    assert passed(town, "C1", NONE.close(town.point("A"))) == "CDB"


def test_cars_turn_round_where_a_closure_makes_a_dead_end():
    drawing = """
        A-1-B-C-2-E
            3     |
            D-----F
    """
    ways = ["AB", "BC", "CEFD", "BD"]
    town = scene(drawing, ways, [("no_right_turn", "AB", "B", "BD")])
    assert passed(town, "13", NONE.close(town.line("CE"))) == "BCB"


CROSSINGS = """
        N   P
        |   |
    A---B---+---C
        |   |
        S   Q
"""
CROSSING_WAYS = ["ABC", "NBS", ("PQ", {"bridge": "yes"})]


@pytest.mark.parametrize("aside_m", [0, 8])
def test_a_line_closes_only_the_street_that_it_runs_along(aside_m):
    town = scene(CROSSINGS, CROSSING_WAYS)
    line = shapely.affinity.translate(town.line("AC"), yoff=aside_m / 111_195)
    assert edited_m(town, NONE.close(line)) == {1: 1200}
    assert passed(town, "NS", NONE.close(line)) == "NBS"


@pytest.mark.parametrize("aside_m", [-8, 0, 3])
def test_a_line_that_turns_at_a_crossroads_leaves_the_other_arms_open(aside_m):
    town = scene(CROSSINGS, CROSSING_WAYS)
    line = shapely.affinity.translate(town.line("SBA"), aside_m / 111_195, aside_m / 111_195)
    assert passed(town, "NC", NONE.close(line)) == "NBC"
    assert {passed(town, trip, NONE.close(line)) for trip in ("NA", "NS")} <= SHUT_OUT


def test_a_flyover_can_be_kept_open():
    town = scene(CROSSINGS, CROSSING_WAYS)
    area = town.line("PQ").centroid.buffer(3e-4)
    assert passed(town, "PQ", NONE.close(area)) == "no_route"
    for scenario in (NONE.close(area, keep_open=[3]), NONE.close(area, way_id=1)):
        assert (passed(town, "PQ", scenario), passed(town, "AC", scenario)) == ("PQ", "no_route")


AREAS = """
      a-------b
      | e---f |
    A-+-+1-2+-+-B
      | h---g |
      d-------c
"""


def test_areas_work_as_drawn():
    town = scene(AREAS, ["AB"], corner=(45, 9))
    ring = town.polygon("abcd") - town.polygon("efgh")
    far = shapely.box(0, 0, 1, 1)
    projected = gpd.GeoDataFrame(geometry=[ring], crs=4326).to_crs(32632)
    for scenario in (
        NONE.close(shapely.MultiPolygon([ring, far])),
        NONE.close(shapely.GeometryCollection([ring, far.exterior])),
        NONE.close(shapely.force_3d(ring, 120)),
        projected,
        projected.to_geo_dict() | {"crs": {"properties": {"name": "urn:ogc:def:crs:EPSG::32632"}}},
    ):
        assert edited_m(town, scenario) == {1: 400}
        assert (passed(town, "12", scenario), passed(town, "A1", scenario)) == ("", "no_route")


def test_both_halves_of_a_polygon_that_crosses_itself_count():
    town = scene(AREAS, ["AB"])
    assert edited_m(town, NONE.close(town.polygon("adbc"))) == {1: 800}


def test_one_direction_can_be_closed():
    town = block()
    for line, direction in (("65", "forward"), ("56", "backward")):
        closed = NONE.close(town.line(line), direction=direction)
        assert (passed(town, "12", closed), passed(town, "21", closed)) == ("", "BDCA")


def test_an_edit_binds_only_its_profiles():
    closed = NONE.close(block().point("5"), profiles="car; bike")
    assert [passed(block(profile=p), "12", closed) for p in ("bike", "foot")] == ["ACDB", ""]


def test_edits_that_match_no_road_are_named():
    town = block()
    scenario = rr.Scenario(
        [
            rr.Edit(shapely.Point(3, 3), label="Far away"),
            rr.Edit(way_id=3),
            rr.Edit(way_id=999),
            rr.Edit(town.line("53")),
            rr.Edit(town.line("56"), "ban_turn"),
            rr.Edit(way_id=1, action="two_way"),
            rr.Edit(town.point("5").buffer(1e-4), keep_open=[1]),
        ]
    )
    with pytest.warns(rr.RoadrouteWarning, match=r"edit 1 \(Far away\), edit 3 \(way 999\)"):
        assert town.router(scenario).unmatched == [0, 2, 3, 4, 5, 6]


def test_slowing_counts_only_where_it_applies_and_the_slowest_holds():
    town = scene(BLOCK, ["AB"], speeds={"residential": 36})
    slowed = NONE.slow(town.line("16"), speed_factor=0.5).slow(town.line("52"), speed_kmh=9)
    seconds = [town.route(*trip, scenario=slowed).duration_s for trip in ("A1", "15", "65", "AB")]
    assert seconds == pytest.approx([20, 40, 80, 240], abs=0.05)


def test_every_algorithm_takes_a_road_made_faster():
    town = block()
    assert passed(town, "AB", NONE) == "AB"
    assert passed(town, "AB", NONE.slow(town.line("ACDB"), speed_kmh=400)) == "ACDB"


@pytest.mark.parametrize("drawn", [{"way_id": 1}, {"geometry": block().line("AB")}])
def test_a_one_way_street_made_two_way_or_reversed(drawn):
    town = block(ONE_WAY)
    for action, expected in (("two_way", ["AB", "BA"]), ("reverse", ["ACDB", "BA"])):
        scenario = rr.Scenario([rr.Edit(action=action, **drawn)])
        assert [passed(town, trip, scenario) for trip in ("AB", "BA")] == expected
    assert passed(town, "BA", NONE) == "BDCA"


def test_a_closure_holds_on_a_street_made_two_way():
    town = block(ONE_WAY)
    scenario = rr.Scenario([rr.Edit(town.point("5")), rr.Edit(action="two_way", way_id=1)])
    assert (passed(town, "26", scenario), passed(town, "21", scenario)) == ("", "BDCA")


@pytest.mark.parametrize("aside_m", [-8, 0, 8])
def test_a_banned_turn_leaves_the_others(aside_m):
    town = scene(CROSSINGS, [*CROSSING_WAYS[:2], "NC"])
    line = shapely.affinity.translate(town.line("SBA"), aside_m / 111_195, aside_m / 111_195)
    banned = rr.Scenario([rr.Edit(line, "ban_turn")])
    assert passed(town, "SA", banned) != "SBA"
    for trip in ("AS", "SN", "SC", "NA", "CA"):
        assert passed(town, trip, banned) == "B".join(trip)


def test_a_ban_drawn_over_a_real_turn_takes_no_road_beside_it():
    network = rr.sample()
    roads = rr.Router(network).route((-29.9533, -71.3395), (-29.8750, -71.2400)).roads[1:-1]
    lines = [
        shapely.LineString([*substring(a, 0.4, 1, True).coords, *substring(b, 0, 0.6, True).coords])
        for a, b in pairwise(roads.geometry)
    ]
    taken = rr.Router(
        network, rr.Scenario(rr.Edit(each, "ban_turn") for each in lines)
    ).edited_roads
    assert taken.groupby("edit").road_id.agg(set).tolist() == [*map(set, pairwise(roads.road_id))]


def test_on_a_grid_of_equal_routes_an_idle_scenario_changes_nothing():
    rows, columns = ["ABCD", "EFGH", "IJKL", "MNOP"], ["AEIM", "BFJN", "CGKO", "DHLP"]
    town = scene("\n".join(rows), rows + columns, profile="foot")
    ends = [(*a, *b) for a in town.points.values() for b in town.points.values()]
    trips = pd.DataFrame(ends, columns=["from_lat", "from_lon", "to_lat", "to_lon"])
    usual = town.router()
    for scenario in (NONE, NONE.close(way_id=2).without(0), NONE.slow(way_id=2, speed_factor=1)):
        router = town.router(scenario)
        assert router.routes(trips).equals(usual.routes(trips))
        assert router.flows(trips).equals(usual.flows(trips))
