"""Read a road graph of the 9th DIMACS Implementation Challenge, such as New York."""

from pathlib import Path

import numpy as np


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
