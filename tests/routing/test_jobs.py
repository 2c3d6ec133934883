"""Results depend on no thread, worker or order, and long jobs can be stopped."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
import pytest

import roadroute as rr
from roadroute.cli.main import main
from roadroute.routing.router import ALGORITHMS
from tests.support.scenes import random_points, random_scenario, random_town

pytestmark = pytest.mark.filterwarnings("ignore::roadroute.errors.RoadrouteWarning")


@pytest.fixture(scope="module")
def town():
    return random_town(11)


@pytest.fixture(scope="module")
def router(town):
    return town.router(random_scenario(town, 11, actions=["close", "slow"]))


def trips_in(town, count):
    rng, points = np.random.default_rng(0), np.array(random_points(town, 0, 700))
    ends = points[rng.integers(len(points), size=(count, 2))].reshape(-1, 4)
    trips = pd.DataFrame(ends, columns=["from_lat", "from_lon", "to_lat", "to_lon"])
    return trips.assign(trips=rng.random(count))


def results(router, trips, **job):
    places = trips[["from_lat", "from_lon"]].to_numpy()[:60]
    routes = router.routes(trips, **job).to_wkb()
    return routes, router.flows(trips, **job), router.matrix(places, **job).to_long()


def assert_same(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_neither_threads_nor_order_nor_other_rows_matter(town, router):
    trips = trips_in(town, 9000)
    routes, flows, _ = alone = results(router, trips, threads=1)
    assert_same(alone, results(router, trips, threads=5))
    shuffled = trips.sample(frac=1, random_state=0)
    assert_same([routes.loc[shuffled.index], flows], results(router, shuffled)[:2])
    assert_same([routes.iloc[77:80]], results(router, trips[77:80])[:1])


def test_threads_share_routers_from_their_first_query():
    def ask(routers, query):
        number, origin, destination, algorithm = query
        route = routers[number].route(origin, destination, algorithm=algorithm)
        return route.cost, route.geometry

    towns = random_town(12), random_town(12)
    shared, own = ([town.router(), town.router(random_scenario(town, 12))] for town in towns)
    points = random_points(towns[0], 12, 9)
    queries = list(product([0, 1], points, points, ALGORITHMS))
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda query: ask(shared, query), queries))
    assert together == [ask(own, query) for query in queries]


@pytest.mark.parametrize("threads", [1, 3])
def test_progress_counts_up_to_the_end(town, router, threads):
    calls = []
    router.routes(trips_in(town, 9000), threads=threads, progress=lambda *call: calls.append(call))
    assert len(calls) > 1
    assert calls == [(done + 1, len(calls)) for done in range(len(calls))]


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_long_job_and_leaves_the_router_sound(town, router, threads):
    trips, calls, threads_before = trips_in(town, 300_000), [], set(threading.enumerate())
    expected = router.routes(trips[:50])
    keyboard = threading.Thread(target=signal.raise_signal, args=[signal.SIGINT])

    def press_ctrl_c(done, total):
        calls.append(total - done)
        if done == 1:
            keyboard.start()

    with pytest.raises(KeyboardInterrupt):
        router.routes(trips, threads=threads, progress=press_ctrl_c)
    assert calls[-1] > len(calls)
    for thread in set(threading.enumerate()) - threads_before:
        thread.join(10)  # the pool cannot wait for one that it was still starting
        assert not thread.is_alive()
    assert router.routes(trips[:50]).equals(expected)


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    loopback["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_results_and_gets_the_network_once(town, router, client):
    def held(dask_worker):
        return {name: id(p) for name, p in dask_worker.plugins.items() if "roadroute" in name}

    trips, kept = trips_in(town, 17_000), []
    for each in (router, town.router(cost=lambda edges: edges.length_m, avoid="tolls")):
        assert_same(results(each, trips, client=client), results(each, trips))
        kept.append(client.run(held))
    assert kept[0] == kept[1]
    assert [len(networks) for networks in kept[0].values()] == [1, 1]


def test_roads_are_ranked_alike_on_a_cluster_which_keeps_few_networks(client):
    for seed in range(6):
        network, demand = random_town(seed).network, rr.Demand.synthetic(points=15)
        ranking = rr.critical_roads(network, demand, client=client)
        assert ranking.equals(rr.critical_roads(network, demand)) and ranking["added_hours"].any()
    names = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
    assert sum("roadroute" in name for name in names) == 4


def test_a_command_runs_on_a_cluster(town, client, tmp_path):
    trips_in(town, 100).to_csv(trips := tmp_path / "trips.csv")
    command = ["routes", str(town.write(tmp_path / "town.osm")), str(trips), "-o"]
    main([*command, str(tmp_path / "here.csv")])
    main([*command, str(tmp_path / "there.csv"), "--scheduler", client.scheduler.address])
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()


def test_a_job_outlives_a_worker(town, router, client):
    trips, victim = trips_in(town, 40_000), min(client.run(os.getpid).values())

    def kill_a_worker(done, total):
        if done == 2:
            os.kill(victim, signal.SIGTERM)

    survived = router.routes(trips, geometry=False, client=client, progress=kill_a_worker)
    assert survived.equals(router.routes(trips, geometry=False))
    assert victim not in client.run(os.getpid, on_error="ignore").values()


def test_a_router_outlives_a_restart_of_the_cluster(town, router, client):
    trips = trips_in(town, 100)
    before = router.routes(trips, client=client)
    client.wait_for_workers(2)
    client.restart()
    assert router.routes(trips, client=client).equals(before)
