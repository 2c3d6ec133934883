"""Read a road graph of the 9th DIMACS Implementation Challenge, such as New York.

python -m benchmarks.dimacs FOLDER OUTPUT.osm.pbf
"""

import sys
from pathlib import Path

import numpy as np
import osmium


def read_dimacs(folder):
    """The tails, heads, weights and (lon, lat) in a folder's one .gr.gz and one .co.gz file.

    Nodes are numbered from 0.
    """
    tail, head, weight = _rows(folder, "*.gr.gz").T
    places = _rows(folder, "*.co.gz")
    return tail - 1, head - 1, weight, places[places[:, 0].argsort(), 1:] / 1e6


def _rows(folder, pattern):
    paths = list(Path(folder).glob(pattern))
    if len(paths) != 1:
        raise SystemExit(f"{folder} has {len(paths)} files named {pattern}: it needs exactly one.")
    return np.loadtxt(paths[0], np.int64, comments=("c", "p"), usecols=(1, 2, 3))


def write_extract(folder, path):
    """The graph as two-way streets, so that every engine can build it. The median goes 50 km/h."""
    tail, head, weight, lon_lat = read_dimacs(folder)
    _, rows = np.unique(np.column_stack((tail, head))[tail < head], axis=0, return_index=True)
    tail, head, weight = (column[tail < head][rows] for column in (tail, head, weight))
    squeeze = np.cos(np.radians(lon_lat[:, 1].mean()))
    speed = np.hypot(*((lon_lat[head] - lon_lat[tail]) * (squeeze, 1)).T) / weight
    limits = np.clip(np.rint(50 * speed / np.median(speed)), 5, 130).astype(int)
    with osmium.SimpleWriter(path, overwrite=True) as writer:
        for node, place in enumerate(lon_lat.tolist(), 1):
            writer.add(osmium.osm.mutable.Node(id=node, location=place))
        for way, (a, b, limit) in enumerate(
            np.column_stack((tail + 1, head + 1, limits)).tolist(), 1
        ):
            tags = {"highway": "tertiary", "maxspeed": str(limit)}
            writer.add(osmium.osm.mutable.Way(id=way, nodes=[a, b], tags=tags))


if __name__ == "__main__":
    write_extract(*sys.argv[1:])
