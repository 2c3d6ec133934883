"""Make a large network by laying copies of a real extract side by side, and joining them.

python -m benchmarks.tiling EXTRACT.osm.pbf OUTPUT.osm.pbf [--columns 5] [--rows 2]
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from osmium import SimpleWriter
from osmium.osm.mutable import Node, Relation, Way

import roadroute as rr
from roadroute.network.roads import edge_starts
from roadroute.osm.raw import MISSING, UNITS_PER_DEGREE

ID_STEP = 10**11
LINKS_PER_SIDE = 20


def write_tiled(extract, output, columns, rows):
    network = rr.load(extract)
    raw, size = network.raw, np.subtract(network.bounds[2:], network.bounds[:2])
    present = np.flatnonzero(raw.lon_lat[:, 0] != MISSING)
    node_ids, first = np.unique(raw.node_ids[present], return_index=True)
    lon_lat = raw.lon_lat[present[first]] / UNITS_PER_DEGREE
    node_tags = {
        node: raw.node_tags.of(row) for row, node in enumerate(raw.tagged_node_ids.tolist())
    }
    shifts = {tile: ID_STEP * n for n, tile in enumerate(product(range(columns), range(rows)))}
    with SimpleWriter(output, overwrite=True) as writer:
        for tile, shift in shifts.items():
            for node, place in zip(
                node_ids.tolist(), (lon_lat + size * tile).tolist(), strict=True
            ):
                writer.add(Node(id=node + shift, location=place, tags=node_tags.get(node)))
        for shift in shifts.values():
            for row, nodes in enumerate(np.split(raw.node_ids + shift, raw.way_first[1:-1])):
                way_id = int(raw.way_ids[row]) + shift
                writer.add(Way(id=way_id, nodes=nodes.tolist(), tags=raw.way_tags.of(row)))
        for way_id, nodes in enumerate(_links(network, shifts), ID_STEP * len(shifts)):
            writer.add(Way(id=way_id, nodes=nodes, tags={"highway": "primary"}))
        for shift, (number, tags, members) in product(shifts.values(), raw.restrictions):
            moved = [(kind, ref + shift, role) for kind, ref, role in members]
            writer.add(Relation(id=number + shift, members=moved, tags=tags))


def _links(network, shifts):
    """In each of some strips, a road from a tile's last junction to the next tile's first."""
    roads, turns = network.core.roads, network.core.turns
    edges = np.flatnonzero((turns.part == 0) & turns.layout.is_public)
    places, nodes = edge_starts(roads.shapes)[edges], roads.node_id[roads.junction[edges]].tolist()
    for axis, step in enumerate([(1, 0), (0, 1)]):
        for strip in np.array_split(np.argsort(places[:, 1 - axis]), LINKS_PER_SIDE):
            last, first = strip[places[strip, axis].argmax()], strip[places[strip, axis].argmin()]
            for (column, row), shift in shifts.items():
                if (beside := (column + step[0], row + step[1])) in shifts:
                    yield [nodes[last] + shift, nodes[first] + shifts[beside]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extract", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--columns", type=int, default=5)
    parser.add_argument("--rows", type=int, default=2)
    write_tiled(**vars(parser.parse_args()))
