"""roadroute beside what a Python user would write instead. Each function prints rows."""

import logging
import sys

import networkx as nx
import osmnx as ox

from benchmarks.measuring import as_time, print_race, print_row, race, run_processes

_ONE_KERNEL = """
import numpy
from roadroute.search.nearest import curve_order
curve_order(numpy.ones((2, 2)))
"""
_OSRM_SCRIPT = """
import csv, json, sys, osrm
engine = osrm.OSRM(storage_config=sys.argv[1], algorithm="CH", use_shared_memory=False)
with open(sys.argv[2], newline="") as trips, open(sys.argv[3], "w") as output:
    output.write('{"type":"FeatureCollection","features":[')
    for number, row in enumerate(csv.DictReader(trips)):
        ends = [(float(row[end + "_lon"]), float(row[end + "_lat"])) for end in ("from", "to")]
        query = osrm.RouteParameters(
            coordinates=ends, overview="full", geometries="geojson", generate_hints=False
        )
        try:
            route = engine.Route(query)["routes"][0]
        except RuntimeError:
            line = None
        else:
            row.update(duration_s=route["duration"], distance_m=route["distance"])
            points = [[point[0], point[1]] for point in route["geometry"]["coordinates"]]
            line = {"type": "LineString", "coordinates": points}
        feature = {"type": "Feature", "properties": row, "geometry": line}
        output.write("," * bool(number) + json.dumps(feature))
    output.write("]}")
"""


def osmnx(case):
    """The peers get the same roads, with no turns, and their nodes for free; they draw no line."""
    graph, pairs = case.network.to_networkx(), case.pairs(500)
    lat, lon = case.points[:200].T
    nodes = ox.nearest_nodes(graph, lon, lat).reshape(-1, 2).tolist()

    def with_networkx():
        for source, target in nodes:
            try:
                nx.shortest_path(graph, source, target, "travel_time")
            except nx.NetworkXNoPath:
                continue

    logging.disable(logging.WARNING)
    theirs = race(
        lambda: [ox.shortest_path(graph, *pair, weight="travel_time") for pair in nodes],
        with_networkx,
        rounds=1,
    )
    pairs = pairs[: len(nodes)]
    for algorithm in ("astar", "alt", "auto"):
        (ours,) = race(
            lambda a=algorithm: [case.router.route(*p, algorithm=a).geometry for p in pairs]
        )
        for peer, seconds in zip(("osmnx", "networkx"), theirs, strict=True):
            print_race(
                f"One route by `{algorithm}`",
                f"`{peer}.shortest_path`",
                seconds / len(nodes),
                ours / len(nodes),
            )


def start(case):
    origin, destination = (f"{lat},{lon}" for lat, lon in case.pairs(1)[0])
    command = [
        sys.executable,
        "-m",
        "roadroute",
        "route",
        case.saved,
        "--from",
        origin,
        "--to",
        destination,
    ]
    jobs = [sys.executable, "-c", _ONE_KERNEL], [*command, "-o", "-"], [*command[:3], "--help"]
    floor, ours, helping = race(*(lambda job=job: run_processes(job) for job in jobs))
    print_race("`roadroute route` on a saved network", "Calling one cached kernel", floor, ours)
    print_row("`roadroute --help`", "", "", as_time(helping), "", "")


def pipeline(case):
    trips, output = case.folder / "trips.csv", case.folder / "routes.geojson"

    def ours(count, *options):
        case.trips(count).round(6).to_csv(trips, index_label="id")
        output.unlink(missing_ok=True)
        return run_processes(
            [sys.executable, "-m", "roadroute", "routes", case.saved, trips, "-o", output, *options]
        )

    ours(100)
    (one, _), (two, _) = ours(100_000, "--threads", 1), ours(100_000)
    theirs, _ = run_processes([sys.executable, "-c", _OSRM_SCRIPT, case.osrm_files, trips, output])
    print_race(
        "100,000 trips, CSV to GeoJSON, whole process", "A script round OSRM", theirs, one, two
    )
    seconds, peak = ours(1_000_000)
    print_row(f"A million trips, in {peak:,.0f} MB", "", "", "", "", as_time(seconds))
    output.unlink()


ROWS = (osmnx, start, pipeline)
