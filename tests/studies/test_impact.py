import numpy as np
import pandas as pd
import pytest

import roadroute as rr
from tests.support.scenes import random_points, random_scenario, random_town, scene
from tests.support.trips import one_by_one, trips_between

pytestmark = pytest.mark.filterwarnings("ignore::roadroute.RoadrouteWarning")

OUTCOMES = ["unchanged", "delayed", "faster", "cut_off", "invalid"]


def closing(town, *ways):
    return rr.Scenario(rr.Edit(way_id=town.way_id(way)) for way in ways)


def seconds(routes):
    return np.array([route.duration_s for route in routes], float)


def flows_of(routes, weights, roads):
    flow = np.zeros(2 * roads)
    for route, weight in zip(routes, weights, strict=True):
        if route.duration_s:
            np.add.at(flow, route.passes[:, 0].astype(int), weight)
    return flow.reshape(-1, 2)


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(25))
def test_every_figure_equals_routing_each_trip_by_dijkstra(seed):
    town = random_town(seed)
    points, scenario = random_points(town, seed, 14), random_scenario(town, seed)
    weights = np.random.default_rng(seed).integers(0, 5, len(points) ** 2)
    trips = trips_between(points, points, weights)
    study = rr.impact(town.network, scenario, trips, cost_per_hour=10, cost_per_km=0.5)

    before, after = one_by_one(town.router(), trips), one_by_one(town.router(scenario), trips)
    delay = seconds(after) - seconds(before)
    status = np.select(
        [np.isnan(seconds(before)), np.isnan(delay), delay > 0, delay < 0],
        ["invalid", "cut_off", "delayed", "faster"],
        "unchanged",
    )
    np.testing.assert_array_equal(study.trips["before_s"], seconds(before))
    np.testing.assert_array_equal(study.trips["after_s"], seconds(after))
    assert study.trips["status"].tolist() == status.tolist()

    summary = study.summary
    assert {name: summary[name] for name in OUTCOMES} == {
        n: weights[status == n].sum() for n in OUTCOMES
    }
    assert summary["trips"] == weights.sum()
    metres = np.array([[route.distance_m for route in side] for side in (before, after)], float)
    hours, km = (
        np.nansum(delay * weights) / 3600,
        np.nansum(np.diff(metres, axis=0) * weights) / 1000,
    )
    assert (summary["added_vehicle_hours"], summary["added_vehicle_km"]) == pytest.approx(
        (hours, km)
    )
    assert summary["cost"] == pytest.approx(10 * hours + 0.5 * km)
    delays = np.sort(np.repeat(delay, weights * (status == "delayed")))
    for name, share in (("median", 0.5), ("p90", 0.9), ("worst", 1)):
        expected = (
            pytest.approx(delays[int(np.ceil(share * len(delays) - 1e-9)) - 1])
            if len(delays)
            else None
        )
        assert summary[f"{name}_delay_s"] == expected
    assert study.histogram["trips"].sum() == summary["delayed"]

    # Roads of no length allow ties, in which Dijkstra may choose otherwise.
    roads = study.roads
    is_long, valid = (roads["length_m"] > 0).to_numpy(), weights * (status != "invalid")
    for when, routes in (("before", before), ("after", after)):
        flows = roads[[f"forward_{when}", f"backward_{when}"]].to_numpy()
        np.testing.assert_array_equal(flows[is_long], flows_of(routes, valid, len(roads))[is_long])


@pytest.mark.parametrize("seed", range(5))
def test_flow_is_conserved_at_junctions(seed):
    town = random_town(seed)
    table = town.network.core.roads
    corners = table.shapes.lon_lat[table.shapes.first[:-1]][::7, ::-1]
    study = rr.impact(town.network, random_scenario(town, seed), trips_between(corners, corners))
    journeys = study.demand.on(town.network).journeys
    start, end = (
        table.junction[(2 * snaps[rows, 0] + snaps[rows, 1]).astype(int)]
        for snaps, rows in (journeys[0:4:2], journeys[1:4:2])
    )
    for when in ("before", "after"):
        flow = study.roads[[f"forward_{when}", f"backward_{when}"]].to_numpy()
        leaving = np.bincount(table.junction, (flow - flow[:, ::-1]).ravel())
        made = study.trips[[f"{when}_s", "before_s"]].notna().all(axis=1)
        expected = np.bincount(start, made, len(leaving)) - np.bincount(end, made, len(leaving))
        np.testing.assert_array_equal(leaving, expected)


def equal_grid(**tags):
    rows = ["ABCD", "EFGH", "IJKL", "MNOP"]
    ways = {way: {} for way in (*rows, *map("".join, zip(*rows, strict=True)))}
    return scene("\n".join(rows), ways | {"MNOP": tags}, corner=(0, 0), profile="foot")


def test_an_empty_scenario_changes_nothing_among_equal_routes():
    town = equal_grid()
    points = list(town.points.values())
    study = rr.impact(town.network, rr.Scenario(), trips_between(points, points, 0.1))
    assert set(study.trips["status"]) == {"unchanged"}
    assert study.changed_roads.empty and study.stranded_streets.empty and study.diversions.empty
    assert study.summary["added_vehicle_hours"] == study.summary["added_vehicle_km"] == 0


@pytest.mark.parametrize(
    "action", [{}, {"action": "slow", "speed_factor": 0.5}, {"action": "two_way"}]
)
def test_a_trip_that_is_no_better_or_worse_off_keeps_its_path(action):
    town = equal_grid(**{"oneway:foot": "yes"})
    scenario = rr.Scenario([rr.Edit(way_id=town.way_id("MNOP"), **action)])
    kept = 0
    for origin in "ADEH":
        for destination in "IJKLMP":
            trip = trips_between([town[origin]], [town[destination]])
            study = rr.impact(town.network, scenario, trip)
            used = study.roads.query("flow_before > 0")["way_id"].tolist()
            if town.way_id("MNOP") not in used and study.summary["unchanged"]:
                assert study.changed_roads.empty
                kept += 1
    assert kept > 10


def test_traffic_moves_to_the_back_street_but_the_diversion_keeps_to_main_roads(river_town):
    town = river_town
    study = rr.impact(
        town.network, closing(town, "BC"), trips_between([town["1"]], [town["2"]], 40)
    )
    change = study.changed_roads.set_index("name")
    assert change["flow_change"].to_dict() == {"The Bridge": -40, "Back Lane": 40}
    assert change["residential_gain"].to_dict() == {"The Bridge": False, "Back Lane": True}
    assert study.top_streets["name"].tolist() == ["Back Lane"]
    diversions = study.diversions.set_index("direction")
    assert {way: town.nodes_on(line) for way, line in diversions.geometry.items()} == {
        "east": "BAGHDC",
        "west": "CDHGAB",
    }
    assert diversions["added_m"].tolist() == pytest.approx([2000, 2000], abs=1)
    assert (
        diversions["duration_s"]["east"]
        == town.route("B", "C", scenario=closing(town, "BC", "BEFC")).duration_s
    )


def test_a_diversion_starts_back_at_the_last_exit_of_a_one_way_road():
    one_way = {"highway": "trunk", "oneway": "yes"}
    town = scene(
        """
        A-B-C-D-E-F-G
          |       |
          H-------I
        """,
        ways={**dict.fromkeys(["AB", "BC", "CD", "DE", "EF", "FG"], one_way), "BHIF": one_way},
    )
    study = rr.impact(
        town.network, closing(town, "CD", "DE"), trips_between([town["A"]], [town["G"]])
    )
    assert [town.nodes_on(line) for line in study.diversions.geometry] == ["BHIF"]


def test_streets_behind_a_barrier_are_stranded_and_their_trips_cut_off(river_town):
    town = river_town
    barrier = rr.Scenario().close(town.line("DK").interpolate(0.25, normalized=True))
    study = rr.impact(town.network, barrier, trips_between([town["1"]], [town["4"], town["2"]]))
    assert study.trips["status"].tolist() == ["cut_off", "unchanged"]
    assert study.summary["added_vehicle_hours"] == 0
    stranded = study.stranded_streets
    assert sorted(stranded["length_m"]) == pytest.approx([300, 400], abs=1)
    assert set(stranded["problem"]) == {"cannot be reached or left"}
    assert study.diversions["status"].tolist() == ["no_route"] * 2


def test_closing_one_direction_leaves_a_street_that_cannot_be_left(river_town):
    town = river_town
    scenario = rr.Scenario().close(town.line("KD"), direction="forward")
    stranded = rr.impact(town.network, scenario).stranded_streets
    assert stranded["problem"].tolist() == ["cannot be left"] * 2


def test_a_private_yard_does_not_save_a_trip():
    town = scene("A-1-B-C-2-D\n    E F", ways=["AB", "BC", "CD", ("BEFC", {"access": "private"})])
    study = rr.impact(town.network, closing(town, "BC"), trips_between([town["1"]], [town["2"]]))
    assert study.trips["status"].tolist() == ["cut_off"]


def test_bad_rows_are_invalid_and_still_add_up(river_town):
    town = river_town
    trips = trips_between([town["1"], (None, 10), (50, 50)], [town["5"]], [2, 3, 4]).assign(
        id=["007", "8", "9"]
    )
    study = rr.impact(town.network, closing(town, "BC"), trips)
    assert study.trips["id"].tolist() == ["007", "8", "9"]
    assert study.trips["status"].tolist() == ["cut_off", "invalid", "invalid"]
    assert "from_lat" in study.trips["reason"][1] and "too far" in study.trips["reason"][2]
    assert (study.summary["cut_off"], study.summary["invalid"], study.summary["trips"]) == (2, 7, 9)


def test_results_depend_neither_on_threads_nor_on_the_order_of_rows():
    network, trips = rr.sample(), pd.read_csv(rr.DATA / "la-serena-invented-trips.csv")
    points = trips[["from_lat", "from_lon"]].to_numpy()
    table = trips_between(points, points + 0.001, np.random.default_rng(0).random(len(points) ** 2))
    scenario = rr.DATA / "la-serena-bridge-closed.geojson"
    one, two = (
        rr.impact(network, scenario, table, threads=1),
        rr.impact(network, scenario, table[::-1], threads=3),
    )
    assert one.summary["delayed"] > 0
    pd.testing.assert_frame_equal(one.trips, two.trips[::-1])
    pd.testing.assert_frame_equal(one.roads, two.roads, check_exact=True)
