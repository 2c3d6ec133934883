"""Batches, matrices and isochrones."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import shapely

import roadroute as rr
from roadroute import limits
from tests.support.scenes import random_points, random_town, scene

COLUMNS = ["from_lat", "from_lon", "to_lat", "to_lon"]


@pytest.fixture(scope="module")
def town():
    return scene("A-1-3-2-4-B    C-5-D" + " " * 20 + "9", ["AB", "CD"])


def test_a_weight_matters_only_where_it_is_used(town):
    trips = pd.DataFrame([(*town["1"], *town["2"])] * 2, columns=COLUMNS).assign(volume=[3, None])
    router = town.router()
    assert router.routes(trips).status.tolist() == ["ok", "ok"]
    assert router.routes(trips, columns={"trips": "volume"}).status.tolist() == ["ok", "invalid"]
    with pytest.warns(rr.RoadrouteWarning, match="1 of 2 rows are in no flow"):
        assert router.flows(trips).flow.tolist() == [3]


def test_every_row_comes_back_with_a_status(town):
    rows = [(*town[a], *town[b]) for a, b in ("12", "15", "19", "14", "12")]
    trips = pd.DataFrame(rows, [7, 7, 5, 3, 1], COLUMNS).assign(status="mine", id="007")
    trips.iloc[-1, 0] = np.nan
    table = town.router(rr.Scenario().close(town.point("4").buffer(1e-4))).routes(trips)
    assert table.status.tolist() == ["ok", "no_route", "off_network", "inside_closure", "invalid"]
    for column in (table.duration_s, table.distance_m, table.geometry):
        assert column.notna().tolist() == table.reason.isna().tolist() == [True] + [False] * 4
    assert table[[*COLUMNS, "id"]].equals(trips[[*COLUMNS, "id"]])
    assert (table.input_status == "mine").all()


def test_tables_with_no_rows(town):
    router, trips = town.router(), pd.DataFrame(columns=COLUMNS)
    assert len(router.routes(trips)) == len(router.flows(trips)) == 0
    assert router.matrix([], [town["1"]]).duration_s.shape == (0, 1)
    assert router.matrix([town["1"]], []).duration_s.shape == (1, 0)
    assert len(router.matrix([]).to_long()) == 0


def test_flows_leave_out_trips_with_no_route_and_tell_directions_apart(town):
    rows = [(*town[a], *town[b]) for a, b in ("12", "21", "15", "19", "11", "12")]
    trips = pd.DataFrame(rows, columns=COLUMNS).assign(trips=[2, 0.5, 9, 9, 9, -1])
    flows = town.router().flows(trips)
    assert flows[["way_id", "flow_forward", "flow_backward"]].values.tolist() == [[1, 2, 0.5]]


def test_streets_that_do_not_connect_are_null_in_a_matrix(town):
    matrix = town.router().matrix([town[name] for name in "1259"] + [(np.nan, 0)])
    assert matrix.to_long().status[:5].tolist() == [
        "ok",
        "ok",
        "no_route",
        "off_network",
        "invalid",
    ]
    assert matrix.distance_m.iloc[0].mean() == pytest.approx(200, abs=0.1)
    assert matrix.destinations.reason.notna().tolist() == [False] * 3 + [True] * 2
    assert sum(matrix.status_counts().values()) == 25


def test_a_place_added_between_two_others_changes_nothing(town):
    router, seconds = town.router(), town.route("1", "2").duration_s
    for names in ("12", "132"):
        assert router.matrix([town[name] for name in names]).duration_s.iloc[0, -1] == seconds


@pytest.mark.kernels
def test_a_matrix_of_many_tiles_is_the_same_in_any_order():
    town = random_town(9)
    router, points = town.router(), np.array(random_points(town, 9, 30))
    rows, columns = (np.random.default_rng(0).integers(30, size=count) for count in (40, 4200))
    small = router.matrix(points).duration_s.to_numpy()
    large = router.matrix(points[rows], points[columns], threads=3).duration_s
    np.testing.assert_array_equal(large, small[np.ix_(rows, columns)])
    blocks = router.iter_matrix(points[rows], points[columns], threads=2)
    assert pd.concat(block.duration_s for block in blocks).equals(large)


def test_a_matrix_too_large_for_memory_is_refused_but_streams(town, monkeypatch):
    monkeypatch.setattr(limits, "MATRIX_CELLS_IN_MEMORY", 8)
    with pytest.raises(rr.LimitError, match="iter_matrix"):
        town.router().matrix([town["1"]] * 3)
    assert sum(block.duration_s.size for block in town.router().iter_matrix([town["1"]] * 3)) == 9


def test_an_isochrone_leaves_out_the_far_bank():
    river = "-" * 69
    town = scene(f"A-1{river}B\n\nD-2{river}C", ["ABCD"])
    near, far = town.router().isochrones(town["1"], [5, 120]).geometry
    assert near.contains(town.point("1")) and not near.intersects(town.line("DC"))
    assert far.contains(town.line("ABCD"))


@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize("centre", "1B")
def test_roads_are_cut_where_the_time_runs_out(centre, direction):
    town = scene("A-------1-B---------C", ["AB", "BC"], speeds={"residential": 36})
    for cost in ("time", "distance"):
        roads = town.router(cost=cost).isochrones(
            town[centre], [1, 0.1], direction=direction, kind="roads"
        )
        assert roads.groupby("minutes").length_m.sum().round().to_dict() == {0.1: 120, 1: 1200}


def test_each_area_holds_its_roads_and_the_smaller_areas():
    router, centres = rr.Router(rr.sample()), [(-29.905, -71.25), (-29.96, -71.34)]
    areas = router.isochrones(centres, [6, 0.5, 3])
    roads = router.isochrones(centres, [6, 0.5, 3], kind="roads")
    assert areas.minutes.tolist() == [0.5, 3, 6] and areas.is_valid.all()
    assert all(large.buffer(1e-9).covers(small) for small, large in pairwise(areas.geometry))
    for minutes, area in zip(areas.minutes, areas.geometry, strict=True):
        shapely.prepare(area)
        assert area.covers(roads.geometry[roads.minutes == minutes].to_numpy()).all()
    assert areas.area_km2.tolist() == pytest.approx((areas.to_crs(32719).area / 1e6), rel=0.02)


def test_an_area_has_a_hole_where_no_road_goes():
    town = scene("A---------B" + "\n" * 10 + "D---------C", ["ABCDA"])
    (area,) = town.router().isochrones(town["A"], 60).geometry
    assert area.contains(town.line("ABCDA")) and not area.contains(town.line("AC").centroid)


def test_points_off_the_network_are_named_in_isochrones(town):
    areas = town.router().isochrones(town["9"], 5)
    assert (areas.status.tolist(), areas.geometry.tolist()) == (["off_network"], [None])
    with pytest.warns(rr.RoadrouteWarning, match="1 of the points were left out"):
        assert town.router().isochrones([town["9"], town["1"]], 5).status.tolist() == ["ok"]


def test_an_isochrone_takes_a_point_in_any_form_that_a_route_takes(town):
    forms = town["1"], "{}, {}".format(*town["1"]), town.point("1"), [town.point("1")]
    assert len({town.router().isochrones(form, 1).geometry[0] for form in forms}) == 1


@pytest.mark.parametrize("minutes", [0, -1, [], [5, np.nan], np.inf, "soon", range(1, 999)])
def test_bad_time_limits_are_refused(town, minutes):
    with pytest.raises(rr.RoadrouteError, match="minutes"):
        town.router().isochrones(town["1"], minutes)
