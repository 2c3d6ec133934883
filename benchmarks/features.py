"""Time every feature through Python and the command line, on networks of different sizes.

python -m benchmarks.features EXTRACT...
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import roadroute as rr
from benchmarks.measuring import (
    as_time,
    print_header,
    print_row,
    run_processes,
    seconds_of,
    street_points,
)
from roadroute.routing.picking import road_edit

ENDS = ["from_lat", "from_lon", "to_lat", "to_lon"]


def jobs(extract, folder):
    """By name: the job in Python, and the words of its command."""
    saved, out = folder / "city.rrn", folder / "out.geojson"
    network, points = rr.load(extract), street_points(extract, 20_000)
    network.save(saved)
    router, trips = rr.Router(network), pd.DataFrame(points.reshape(-1, 4), columns=ENDS)
    places = pd.DataFrame(points[:1000], columns=["lat", "lon"]).assign(population=100)
    tables = {"trips": trips, "places": places, "zones": places[:200], "stations": places[-10:]}
    csv = {name: folder / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        table.to_csv(csv[name], index=False)
    a, b = trips.iloc[np.nanargmax(router.routes(trips[:5]).distance_m)].to_numpy().reshape(2, 2)
    trip = "--from", "{},{}".format(*a), "--to", "{},{}".format(*b)
    busiest = router.flows(trips).nlargest(1, "flow")["road_id"].item()
    rr.Scenario([road_edit(network, busiest)]).save(closure := folder / "closure.geojson")

    def demand():
        return rr.Demand.from_zones(csv["zones"])

    zones = "--zones", csv["zones"]
    return {
        "Build": (lambda: rr.load(extract, cache=False).prepare(), None),
        "Open a saved network": (lambda: rr.load(saved), ("info", saved)),
        "One route, with directions": (lambda: router.route(a, b).steps, ("route", saved, *trip)),
        "Close a road, and route": (
            lambda: rr.Router(network, closure).route(a, b).geometry,
            ("route", saved, *trip, "--scenario", closure, "-o", out),
        ),
        "Alternatives": (
            lambda: router.alternatives(a, b),
            ("route", saved, *trip, "--alternatives"),
        ),
        "10,000 trips with geometry": (
            lambda: router.routes(trips),
            ("routes", saved, csv["trips"], "-o", out),
        ),
        "1,000 x 1,000 matrix": (
            lambda: router.matrix(places),
            ("matrix", saved, csv["places"], "-o", folder / "out.csv"),
        ),
        "Isochrones of 5, 10 and 15 minutes": (
            lambda: router.isochrones(a),
            ("isochrones", saved, *trip[:2], "-o", out),
        ),
        "Study of 200 zones, with its report": (
            lambda: rr.impact(network, closure, demand()).save(folder / "study"),
            ("impact", saved, closure, *zones, "-o", folder / "study"),
        ),
        "Critical roads for 200 zones": (
            lambda: rr.critical_roads(network, demand()),
            ("critical", saved, *zones, "-o", out),
        ),
        "Coverage of 200 zones": (
            lambda: rr.coverage(network, csv["stations"], csv["zones"], scenario=closure),
            ("coverage", saved, csv["stations"], *zones, "--scenario", closure, "-o", out),
        ),
    }


def main(extracts):
    """Each cell is a job's second run in Python, then its whole command and peak memory."""
    cells = {}
    for extract in extracts:
        with tempfile.TemporaryDirectory() as folder:
            for name, (job, words) in jobs(extract, Path(folder)).items():
                first = seconds_of(job)
                cell = as_time(first if first > 10 else seconds_of(job))
                if words:
                    seconds, peak = run_processes([sys.executable, "-m", "roadroute", *words])
                    cell += f" / {as_time(seconds)}, {peak:,.0f} MB"
                cells.setdefault(name, []).append(cell)
    print_header("Python / command", "Job", *(extract.name.split(".")[0] for extract in extracts))
    for name, row in cells.items():
        print_row(name, *row)


if __name__ == "__main__":
    main([Path(word) for word in sys.argv[1:]])
