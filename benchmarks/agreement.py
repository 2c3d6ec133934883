"""How closely routes agree with OSRM's, under its stock profiles, on the same points.

python -m benchmarks.agreement EXTRACT... [--profiles car bike foot] [--worst 5]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import roadroute as rr
from benchmarks import peers
from benchmarks.measuring import print_header, print_row, street_points
from roadroute.search.nearest import BETTER_ROAD_WITHIN_M

PAIRS = 1000
COLUMNS = (
    "Extract",
    "Routes found",
    "Found, where OSRM keeps the points",
    "Median duration ratio",
    "Length within 15%",
)


def compare(extract, profile, folder, worst):
    engine = peers.open_osrm(peers.osrm_files(extract, folder, "MLD", profile), "MLD")
    router = rr.Router(rr.load(extract, profile=profile))
    points = list(map(tuple, street_points(extract, 2 * PAIRS).round(6).tolist()))
    ratios, moved, pairs = [], [], []
    for pair in zip(points[::2], points[1::2], strict=True):
        theirs, ours = peers.osrm_route(engine, *pair, "false"), router.route(*pair)
        if theirs is not None and theirs["distance"] > 0:
            figures = np.array([ours.duration_s, ours.distance_m], float)
            ratios.append(figures / (theirs["duration"], theirs["distance"]))
            moved.append(peers.osrm_snap_m(engine, *pair))
            pairs.append(pair)
    duration, length = np.array(ratios).T
    found = ~np.isnan(duration)
    print_row(
        extract.name.split(".")[0],
        f"{found.mean():.1%}",
        f"{found[np.array(moved) <= BETTER_ROAD_WITHIN_M].mean():.1%}",
        f"{np.median(duration[found]):.2f}",
        f"{(np.abs(length[found] - 1) <= 0.15).mean():.1%}",
    )
    for row in [*np.flatnonzero(~found)[:worst], *np.argsort(-np.abs(np.log(length)))[:worst]]:
        print(f"    {pairs[row]}: duration x {duration[row]:.2f}, length x {length[row]:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extracts", nargs="+", type=Path)
    parser.add_argument("--profiles", nargs="+", default=["car", "bike", "foot"])
    parser.add_argument("--worst", type=int, default=0, help="list this many disagreements")
    parser.add_argument("--folder", type=Path, help="keep OSRM's files here between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for profile in options.profiles:
            print_header(profile, *COLUMNS)
            for extract in options.extracts:
                compare(extract, profile, options.folder or temporary, options.worst)


if __name__ == "__main__":
    main()
