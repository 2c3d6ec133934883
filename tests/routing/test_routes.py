"""The options of one route."""

import logging
import math
import re
from itertools import combinations, product

import numpy as np
import pyogrio
import pytest

import roadroute as rr
from roadroute.routing.comparison import compare_algorithms
from roadroute.routing.router import ALGORITHMS
from roadroute.search.method import WITH_A_QUEUE
from tests.support.scenes import random_points, random_scenario, random_town, scene

TWO_ROADS = """
    A-1-B-3-X-4-C-2-D
        |       |
        E-------F
"""
ACROSS_LA_SERENA = (-29.9533, -71.3395), (-29.8750, -71.2400)


def two_roads(direct=None, **settings):
    ways = ["AB", ("BXC", {"name": "Direct", **(direct or {})}), "CD", ("BEFC", {"name": "Bypass"})]
    return scene(TWO_ROADS, ways, **settings)


@pytest.fixture(scope="module")
def city():
    return rr.Router(rr.sample())


def test_stops_are_visited_in_order():
    town = two_roads()
    route, legs = town.route("1", "E", "3", "2"), [town.route(*leg) for leg in ("1E", "E3", "32")]
    assert town.nodes_on(route.geometry) == "BEBXC"
    assert route.duration_s == pytest.approx(sum(leg.duration_s for leg in legs))
    arrivals = [step.instruction for step in route.steps if step.instruction.startswith("Arrive")]
    assert arrivals == ["Arrive at stop 1", "Arrive at stop 2", "Arrive at the destination"]


def test_a_stop_that_cannot_be_reached_is_named():
    route = scene("A-1-2-B   C-3-D", ["AB", "CD"]).route("1", "2", "3", "1")
    assert (route.status, route.geometry, route.steps) == ("no_route", None, [])
    assert "from stop 1 to stop 2" in route.reason


def test_the_shortest_route_and_that_of_fewest_turns_report_their_true_time():
    town = two_roads(way_speeds={2: 5})
    assert town.junctions_passed("1", "2") == "BEFC"
    for cost, least in (("distance", 1200), ("turns", 0)):
        route = town.route("1", "2", router=town.router(cost=cost))
        assert (town.nodes_on(route.geometry), round(route.cost)) == ("BXC", least)
        assert route.duration_s == pytest.approx(town.route("1", "X", "2").duration_s, abs=0.01)


@pytest.mark.parametrize(
    ("avoid", "tags"),
    [
        ("tolls", {"toll": "yes"}),
        ("tolls", {"toll:motorcar": "yes"}),
        ("motorways", {"highway": "motorway"}),
        ("motorways", {"highway": "motorway_link"}),
        ("ferries", {"route": "ferry", "duration": "1"}),
    ],
)
def test_avoided_roads_are_never_used(avoid, tags):
    town = two_roads(tags)
    others = {"tolls", "motorways", "ferries"} - {avoid}
    assert town.junctions_passed("1", "2", router=town.router(avoid=others)) == "BXC"
    for algorithm in ALGORITHMS:
        router = town.router(avoid=avoid)
        assert town.junctions_passed("1", "2", router=router, algorithm=algorithm) == "BEFC"
    route = town.route("1", "2", router=town.router(rr.Scenario().close(way_id=4), avoid=avoid))
    assert route.status == "no_route"
    assert route.reason.endswith(f"without {avoid}.")


def test_own_costs_may_be_numbers_or_a_column_in_any_order_or_a_function():
    town = two_roads()

    def risk(edges):
        return edges.length_m * np.where(edges.name == "Direct", 10, 1)

    column = risk(town.network.edges)
    for cost in (risk, column, column[::-1], column.tolist(), column * 1e-300, column * 1e300):
        assert town.junctions_passed("1", "2", router=town.router(cost=cost)) == "BEFC"
    assert town.route("1", "2", router=town.router(cost=risk)).cost == pytest.approx(1600, abs=0.1)


def test_costs_for_the_usual_edges_do_not_cover_a_street_made_two_way():
    town, opened = two_roads({"oneway": "yes"}), rr.Scenario([rr.Edit(None, "two_way", way_id=2)])
    with pytest.raises(rr.RoadrouteError, match="function"):
        town.router(opened, cost=town.network.edges.length_m)
    router = town.router(opened, cost=lambda edges: edges.length_m)
    assert town.junctions_passed("2", "1", router=router) == "CXB"


@pytest.mark.parametrize(
    ("on_direct", "message"),
    [(-1, r"Going round Direct \(way 2\)"), (math.nan, "NaN.*Direct"), (math.inf, "infinite")],
)
def test_a_negative_cycle_and_nan_are_refused_by_road(on_direct, message):
    with pytest.raises(rr.RoadrouteError, match=message):
        two_roads().router(cost=lambda edges: np.where(edges.name == "Direct", on_direct, 9))


@pytest.mark.parametrize(
    "options",
    [
        *({"cost": bad} for bad in ("money", [1, 2], None, lambda edges: edges.name)),
        *({"avoid": bad} for bad in ("hills", [None])),
        *({"max_snap_m": bad} for bad in (0, math.nan)),
        *({"scenario": bad} for bad in (5, ["a"], {"a": 1})),
    ],
)
def test_bad_settings_of_a_router_are_refused(options):
    with pytest.raises(rr.RoadrouteError):
        two_roads().router(**options)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "magic"},
        {"heading": math.nan},
        *({"epsilon": bad} for bad in (0.5, math.nan, math.inf)),
        *({"max_seconds": bad} for bad in (0, math.nan)),
        {"max_settled": 0},
        {"epsilon": 2, "algorithm": "ch"},
        {"max_settled": 9, "algorithm": "hub_labels"},
    ],
)
def test_bad_settings_of_a_route_are_refused(options):
    with pytest.raises(rr.RoadrouteError):
        two_roads().route("1", "2", **options)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_moving_vehicle_does_not_turn_on_the_spot(algorithm):
    town = two_roads()

    def nodes(trip, heading, scenario=None):
        return town.junctions_passed(*trip, heading=heading, algorithm=algorithm, scenario=scenario)

    assert [nodes("43", heading) for heading in (270, -80, 620)] == ["X"] * 3
    assert nodes("43", 90)[0] == nodes("41", 100)[0] == "C"
    assert nodes("44", 90) == nodes("44", 270) == ""
    assert nodes("C3", 270) == "CX"
    turning_s = town.route("C", "3", heading=90, algorithm=algorithm).duration_s
    assert turning_s > town.route("C", "3").duration_s + 10
    assert nodes("C2", 90, rr.Scenario().close(way_id=2)) == "C"


@pytest.mark.kernels
@pytest.mark.filterwarnings("ignore::roadroute.errors.RoadrouteWarning")
@pytest.mark.parametrize("seed", range(4))
def test_every_algorithm_agrees_under_a_heading(seed):
    town = random_town(seed, private=False)
    router = town.router(random_scenario(town, seed))
    for number, trip in enumerate(product(random_points(town, seed, 8), repeat=2)):
        (cost,) = {router.route(*trip, algorithm=a, heading=37 * number).cost for a in ALGORITHMS}
        assert cost is None or cost >= router.route(*trip).cost


def test_a_vehicle_that_faces_a_closure_on_its_road_has_no_legal_route():
    town = two_roads()
    closed = rr.Scenario().close(town.point("X"))
    assert town.junctions_passed("3", "2", heading=270, scenario=closed) == "BEFC"
    assert town.junctions_passed("3", "2", heading=90, scenario=closed) == "no_route"


@pytest.mark.parametrize("algorithm", ["astar", "alt"])
def test_weighted_a_star_keeps_its_bound_and_says_so(city, algorithm):
    ends = city.network.roads.representative_point().sample(40, random_state=0).tolist()
    settled = np.zeros(2)
    for trip in zip(ends[::2], ends[1::2], strict=True):
        best, quick = (city.route(*trip, algorithm=algorithm, epsilon=e) for e in (1, 1.3))
        assert quick.status == best.status
        assert best.status != "ok" or best.cost <= quick.cost <= 1.3 * best.cost
        settled += best.stats.settled, quick.stats.settled
    assert settled[1] < settled[0]
    assert quick.to_feature()["properties"]["epsilon"] == 1.3


@pytest.mark.parametrize("algorithm", WITH_A_QUEUE)
@pytest.mark.parametrize("budget", [1, 2, 30, 30.5])
def test_a_search_out_of_budget_gives_a_partial_path(city, algorithm, budget):
    route = city.route(*ACROSS_LA_SERENA, algorithm=algorithm, max_settled=budget)
    assert (route.status, route.partial, route.duration_s) == ("out_of_budget", True, None)
    assert route.stats.settled <= budget
    assert route.geometry.coords[0][::-1] == pytest.approx(route.snaps[0].point)
    assert "Arrive" not in route.steps[-1].instruction


def test_a_budget_of_time(city):
    hurried = city.route(*ACROSS_LA_SERENA, algorithm="dijkstra", max_seconds=1e-9)
    assert hurried.status == "out_of_budget"
    assert city.route(*ACROSS_LA_SERENA, max_seconds=60).cost == city.route(*ACROSS_LA_SERENA).cost


@pytest.mark.kernels
def test_no_budget_gives_a_wrong_answer():
    town = random_town(2)
    router, points = town.router(), random_points(town, 2, 8)
    for stops, algorithm, budget in product(combinations(points, 3), WITH_A_QUEUE, [1, 3, 20]):
        origin, via, destination = stops
        route = router.route(origin, destination, [via], algorithm, max_settled=budget)
        if route.partial:
            assert route.geometry.coords[0][::-1] == pytest.approx(route.snaps[0].point)
        else:
            assert route.cost == router.route(origin, destination, [via]).cost


def test_each_query_logs_one_line_with_no_coordinates(city, caplog):
    with caplog.at_level(logging.DEBUG, "roadroute"):
        route = city.route(*ACROSS_LA_SERENA, algorithm="dijkstra")
    (record,) = [record for record in caplog.records if record.levelno == logging.DEBUG]
    figures = rf"settled={route.stats.settled} max_queue={route.stats.max_queue} seconds=\d\.\d+"
    assert re.fullmatch(f"algorithm=dijkstra status=ok {figures}", record.getMessage())


def test_alternatives_really_differ(city):
    routes = city.alternatives(*ACROSS_LA_SERENA)
    assert 2 <= len(routes) <= 3
    assert routes[0].cost == city.route(*ACROSS_LA_SERENA).cost
    for better, worse in combinations(routes, 2):
        assert better.cost <= worse.cost <= 1.4 * routes[0].cost
        assert better.geometry.intersection(worse.geometry).length < 0.75 * better.geometry.length
    assert len(city.alternatives(*ACROSS_LA_SERENA, count=1)) == 1


def test_alternatives_obey_closures_and_are_not_made_up():
    town = two_roads(way_speeds={2: 20, 4: 28})

    def found(trip, scenario=None):
        routes = town.router(scenario).alternatives(*map(town.points.get, trip))
        return [town.nodes_on(r.geometry) if r.status == "ok" else r.status for r in routes]

    assert found("12") == ["BXC", "BEFC"]
    assert found("12", rr.Scenario().close(way_id=2)) == ["BEFC"]
    assert found("12", rr.Scenario().close(way_id=2).close(way_id=4)) == ["no_route"]
    assert found("34", rr.Scenario().close(town.point("B")).close(town.point("C"))) == ["X"]
    assert found("11") == [""]
    assert found("BB") == ["B"]


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(4))
def test_alternatives_in_awkward_towns_run_from_end_to_end(seed):
    town = random_town(seed)
    router = town.router()
    for trip in product(random_points(town, seed, 9), repeat=2):
        best = router.route(*trip)
        routes = router.alternatives(*trip)
        assert routes[0].cost == best.cost
        for route in routes[1:]:
            assert best.cost <= route.cost <= 1.4 * best.cost
            assert route.geometry.boundary.equals_exact(best.geometry.boundary, 1e-9)


def test_the_comparison_runs_every_algorithm(city):
    comparison = compare_algorithms(city, *ACROSS_LA_SERENA)
    table = comparison.table.set_index("algorithm")
    assert (table.index.tolist(), table.cost.nunique()) == (list(ALGORITHMS[1:]), 1)
    assert table.settled["dijkstra"] > table.settled["astar"] > table.settled["alt"]
    for algorithm in table.index:
        explored = comparison.explored(algorithm)
        assert explored.step.is_monotonic_increasing and explored.road_id.is_unique
        assert explored.side.nunique() == (1 if algorithm in ("dijkstra", "astar", "alt") else 2)


@pytest.mark.parametrize("name", ["route.geojson", "route.gpkg"])
def test_a_route_over_unlike_ways_opens_in_gdal(tmp_path, name):
    town = two_roads({"maxspeed": "50;70", "name": "66"})
    route = town.route("1", "2")
    route.save(tmp_path / name, by_road=True)
    layer = pyogrio.read_dataframe(tmp_path / name)
    assert layer.name.fillna("").tolist() == ["", "66", ""]
    assert layer.maxspeed_kmh.fillna(0).tolist() == [0, 50, 0]
    assert layer.duration_s.sum() == pytest.approx(route.duration_s)
    route.save(tmp_path / name)
    assert pyogrio.read_dataframe(tmp_path / name).distance_m.tolist() == [route.distance_m]
