"""Every kind of query gives what NetworkX gives."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
import shapely
from numpy.testing import assert_allclose

import roadroute as rr
from roadroute.routing.router import ALGORITHMS
from tests.support.oracle import Oracle
from tests.support.scenes import random_points, random_scenario, random_town

pytestmark = [
    pytest.mark.kernels,
    pytest.mark.filterwarnings("ignore::roadroute.errors.RoadrouteWarning"),
]

# The engine rounds each edge to whole milliseconds and centimetres.
ROUNDING = {"atol": 0.03, "rtol": 2e-4}


def all_trips(points):
    rows = [(*origin, *destination) for origin, destination in product(points, repeat=2)]
    return pd.DataFrame(rows, columns=["from_lat", "from_lon", "to_lat", "to_lon"])


def check_every_query(router, points, own_cost=None):
    oracle, count = Oracle(router, points, own_cost), len(points)
    expected, pairs = oracle.costs(), list(product(range(count), repeat=2))
    statuses = [oracle.status(a, b, expected[a, b]) for a, b in pairs]
    costs = {}
    for algorithm in ALGORITHMS[1:]:
        routes = [router.route(points[a], points[b], algorithm=algorithm) for a, b in pairs]
        assert [route.status for route in routes] == statuses, algorithm
        costs[algorithm] = np.array([route.cost for route in routes], float)
        assert_allclose(costs[algorithm], expected.ravel(), **ROUNDING, err_msg=algorithm)
        assert_allclose(costs[algorithm], costs["dijkstra"], atol=1e-6, err_msg=algorithm)

    routes = [router.route(points[a], points[b]) for a, b in pairs]
    figures = np.array([(route.duration_s, route.distance_m) for route in routes], float)
    trips = all_trips(points)
    tables = router.routes(trips), router.routes(trips, geometry=False)
    for table in (*tables, router.matrix(points).to_long()):
        assert table.status.tolist() == statuses
        np.testing.assert_array_equal(table[["duration_s", "distance_m"]], figures)
    assert tables[0].geometry.tolist() == [route.geometry for route in routes]
    check_flows(router, trips, routes)
    return statuses


def check_flows(router, trips, routes):
    weights, expected = np.arange(len(trips)) % 7 + 0.5, Counter()
    for route, weight in zip(routes, weights, strict=True):
        if route.duration_s:
            for road in route.passes[:, 0] // 2:
                expected[int(road)] += weight
    flows = router.flows(trips.assign(trips=weights))
    assert dict(zip(flows.road_id, flows.flow, strict=True)) == expected


@pytest.mark.parametrize("seed", range(24))
def test_random_towns_under_random_scenarios(seed):
    town = random_town(seed, profile=["car", "car", "bike", "foot"][seed % 4])
    scenario = random_scenario(town, seed, count=[0, 6, 16][seed % 3])
    statuses = check_every_query(town.router(scenario), random_points(town, seed, 12))
    assert "ok" in statuses


@pytest.mark.parametrize("cost", ["distance", "turns"])
@pytest.mark.parametrize("seed", range(100, 104))
def test_the_other_named_costs(cost, seed):
    town = random_town(seed)
    router = town.router(random_scenario(town, seed), cost=cost)
    assert "ok" in check_every_query(router, random_points(town, seed, 10))


@pytest.mark.parametrize("seed", range(200, 208))
def test_own_costs_that_are_zero_or_negative(seed):
    """Energy: a loss on some roads, plus the climb, which comes back on the way down."""
    town, rng = random_town(seed), random.Random(seed)
    height = {node: rng.uniform(0, 500) * (seed % 4 > 0) for node in town.node_ids.values()}
    loss = {way_id: rng.choice([0, 0.1, 1]) for way_id in range(len(town.ways) + 1)}

    def energy(edges):
        climb = edges.to_node.map(height) - edges.from_node.map(height)
        return climb + edges.length_m * edges.way_id.map(loss) + 1e-6

    router = town.router(random_scenario(town, seed), cost=energy)
    own_cost = energy(router.engine.network.edges).to_dict()
    assert "ok" in check_every_query(router, random_points(town, seed, 10), own_cost)


@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize("seed", range(300, 308))
def test_isochrone_roads_hold_just_the_points_within_the_limit(direction, seed):
    town = random_town(seed)
    router = town.router(random_scenario(town, seed, count=10))
    points = random_points(town, seed, 60)
    snapped = [router.route(point, point).snaps[0].point for point in points]
    oracle = Oracle(router, points)
    seconds = oracle.costs() if direction == "from" else oracle.costs().T
    centres = np.flatnonzero(np.isfinite(seconds).sum(axis=1) > 1)[: 1 + seed % 3]
    nearest_s = np.nan_to_num(seconds[centres], nan=np.inf).min(axis=0)
    places = [points[centre] for centre in centres]
    reached = router.isochrones(places, [1, 2, 4], direction=direction, kind="roads")
    for minutes in (1, 2, 4):
        roads = reached[reached.minutes == minutes]
        for number, (lat, lon) in enumerate(snapped):
            edge, fraction = oracle.places[number][0]
            if 0 < fraction < 1 and abs(nearest_s[number] - 60 * minutes) > 0.1:
                lines = roads.geometry[roads.road_id == edge >> 1].to_numpy()
                is_held = shapely.dwithin(lines, shapely.Point(lon, lat), 1e-8).any()
                assert is_held == (nearest_s[number] < 60 * minutes), (minutes, number)


@pytest.mark.parametrize("seed", range(400, 406))
def test_a_closure_never_makes_a_trip_cheaper(seed):
    town = random_town(seed)
    points, closures = random_points(town, seed, 40), random_scenario(town, seed, actions=["close"])
    before, after = (town.router(s).matrix(points).duration_s.to_numpy() for s in (None, closures))
    assert not (after < before).any()
    assert np.isnan(after[np.isnan(before)]).all()
    assert not np.array_equal(before, after, equal_nan=True)


def check_real_trips(network, count):
    rng, roads = np.random.default_rng(1), network.roads
    lines = roads.geometry.sample(count, random_state=1)
    spots = lines.to_numpy(), rng.choice([0, 0.2, 0.5, 0.9], count)
    points = shapely.get_coordinates(shapely.line_interpolate_point(*spots, normalized=True))
    points = [(lat, lon) for lon, lat in points.tolist()]
    router = rr.Router(network)
    assert check_every_query(router, points).count("ok") > count * count / 2

    busy = router.flows(all_trips(points)).sample(12, random_state=1)
    scenario = rr.Scenario(rr.Edit(way_id=way_id) for way_id in busy.way_id[:4])
    for line in busy.geometry[4:8]:
        scenario = scenario.close(line.interpolate(0.4, normalized=True))
    for line in busy.geometry[8:]:
        scenario = scenario.slow(line.centroid.buffer(0.001), speed_factor=0.4)
    assert "ok" in check_every_query(rr.Router(network, scenario), points)


@pytest.mark.parametrize("profile", ["car", "bike"])
def test_helsinki(profile):
    check_real_trips(rr.sample("helsinki", profile=profile), 10)


@pytest.mark.parametrize("name", ["moscow", "liechtenstein"])
def test_real_extracts(test_data, name):
    check_real_trips(rr.load(test_data / "osm" / f"{name}.osm.pbf"), 8)
