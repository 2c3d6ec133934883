"""roadroute beside OSRM, RoutingKit and Valhalla. Each function prints a row."""

import statistics
import sys

import numpy as np
import routingkit_cch

import roadroute as rr
from benchmarks import peers
from benchmarks.measuring import print_race, print_row, race, run_processes, seconds_of
from roadroute.search.climbing import cost_between
from roadroute.search.cost import FIELD, INFINITE, SHIFT
from roadroute.search.customization import customize


def _our_build(case):
    """The whole command, with the kernels compiled."""
    command = ["-m", "roadroute", "build", case.extract, "-o", case.folder / "built.rrn"]
    return run_processes([sys.executable, *command])


def build(case):
    commands, _ = peers.osrm_commands(case.extract, case.folder / "timed", "MLD")
    times = race(lambda: run_processes(*commands), lambda: _our_build(case), rounds=3)
    print_race("Build, whole process, both cores", "OSRM MLD", *times)


def route(case):
    pairs, engine, router = case.pairs(2000), case.osrm, case.router
    times = race(
        lambda: [(r := peers.osrm_route(engine, *pair)) and r["geometry"] for pair in pairs],
        lambda: [router.route(*pair).geometry for pair in pairs],
    )
    print_race("One route, coordinates to geometry", "OSRM CH", *(t / len(pairs) for t in times))


def query(case):
    kit, hierarchy = case.routingkit, case.network.hierarchy
    pairs = list(
        zip(*(kit.vertex_on(case.roads_at(side)) for side in case.places(10_000)), strict=True)
    )
    metric, climb = customize(hierarchy, case.network.weight), case.router.engine.scratch.climb
    ask = cost_between(hierarchy, metric, climb)

    def ours():
        return [ask(source, target) for source, target in pairs]

    assert [c >> SHIFT & FIELD if c < INFINITE else None for c in ours()] == kit.times(pairs)
    times = race(lambda: kit.times(pairs), ours)
    print_race(
        "One query on the graph, cost only", "RoutingKit CCH", *(t / len(pairs) for t in times)
    )


def customization(case):
    kit, network = case.routingkit, case.network
    metric = routingkit_cch.CCHMetric(kit.cch, kit.weights)
    times = race(
        lambda: metric.reset(kit.weights),
        lambda: customize(network.hierarchy, network.weight),
        rounds=15,
    )
    print_race("Full customization", "RoutingKit CCH", *times)


def matrix(case):
    places, engine, router = case.places(1000), case.osrm, case.router
    times = race(
        lambda: peers.osrm_table(engine, *places),
        lambda: router.matrix(*places, threads=1),
        lambda: router.matrix(*places, threads=2),
    )
    print_race("1,000 x 1,000 matrix", "OSRM CH", *times)


def closure(case):
    places, kit = case.places(1000), case.routingkit
    vertices = [kit.vertex_on(case.roads_at(side)) for side in places]
    rounds = []
    for roads, scenario in case.closures(20, 6):
        arcs = kit.arcs_into(roads)
        rounds.append(
            [
                seconds_of(lambda arcs=arcs: (kit.close(arcs), kit.table(*vertices))),
                *(_close_and_tabulate(case, scenario, places, threads) for threads in (1, 2)),
            ]
        )
        kit.reopen(arcs)
    kit_s, ours, on_two = map(statistics.median, zip(*rounds[1:], strict=True))
    # OSRM is spared its reload and its list of closed segments: this is a floor on its time.
    base = peers.osrm_files(case.extract, case.folder, "MLD")
    osrm_s = run_processes(peers.osrm_tool("customize", base))[0]
    engine = peers.open_osrm(base, "MLD")
    osrm_s += seconds_of(lambda: peers.osrm_table(engine, *places))
    peer = min((kit_s, "RoutingKit CCH"), (osrm_s, "OSRM MLD"))
    print_race("Close 20 roads, then that matrix", peer[1], peer[0], ours, on_two)


def _close_and_tabulate(case, scenario, places, threads):
    case.network.forget("matches")  # making the edits has matched them once already
    return seconds_of(lambda: rr.Router(case.network, scenario).matrix(*places, threads=threads))


def batch(case):
    trips, pairs, engine = case.trips(100_000), case.pairs(100_000), case.osrm
    ours = race(*(lambda n=n: case.router.routes(trips, threads=n) for n in (1, 2)), rounds=3)
    theirs = seconds_of(
        lambda: [(r := peers.osrm_route(engine, *pair)) and r["geometry"] for pair in pairs]
    )
    print_race("100,000 trips with geometry", "OSRM CH", theirs, *ours)


def isochrone(case):
    actor, router = peers.open_valhalla(case.extract, case.folder), case.router
    points = case.places(20)[0]
    times = race(
        lambda: [peers.valhalla_isochrone(actor, point, 15) for point in points],
        lambda: [router.isochrones(point, 15) for point in points],
        rounds=3,
    )
    print_race("A 15-minute isochrone polygon", "Valhalla", *(t / len(points) for t in times))


_OUR_IMPORTS = """
import sys, numpy, scipy.sparse.csgraph, roadroute.cli.networks, roadroute.osm.pbf
from roadroute.search.nearest import curve_order
curve_order(numpy.ones((2, 2)))
"""
_OUR_SERVING_IMPORTS = _OUR_IMPORTS + "import roadroute.routing.matrices\n"
_OUR_SERVING = """
router, points = roadroute.Router(roadroute.load(sys.argv[1])), numpy.load(sys.argv[2])
for origin, destination in zip(points[:1000], points[1000:]):
    router.route(origin, destination).geometry
router.matrix(points[:1000], points[1000:])
"""
_OSRM_IMPORTS = "import sys, numpy\nfrom benchmarks import peers\n"
_OSRM_SERVING = """
engine, points = peers.open_osrm(sys.argv[1], "CH"), numpy.load(sys.argv[2]).tolist()
for origin, destination in zip(points[:1000], points[1000:]):
    peers.osrm_route(engine, tuple(origin), tuple(destination))
peers.osrm_table(engine, points[:1000], points[1000:])
"""


def memory(case):
    """Peak memory, less that of a process which only imports the same modules."""
    np.save(points := case.folder / "points.npy", case.points[:2000])

    def peak(code, path=""):
        return run_processes([sys.executable, "-c", code, path, points])[1]

    commands, _ = peers.osrm_commands(case.extract, case.folder / "timed", "MLD")
    building = run_processes(*commands)[1], _our_build(case)[1] - peak(_OUR_IMPORTS)
    serving = (
        peak(_OSRM_IMPORTS + _OSRM_SERVING, case.osrm_files) - peak(_OSRM_IMPORTS),
        peak(_OUR_SERVING_IMPORTS + _OUR_SERVING, case.saved) - peak(_OUR_SERVING_IMPORTS),
    )
    for job, peer, (theirs, ours) in (("building", "MLD", building), ("serving", "CH", serving)):
        sizes = f"{theirs:.0f} MB", f"{ours:.0f} MB"
        print_row(f"Peak memory, {job}", f"OSRM {peer}", *sizes, f"{theirs / ours:.1f}", "")


ROWS = (build, route, query, customization, matrix, closure, batch, isochrone, memory)
