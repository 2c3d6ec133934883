"""Read `.osm.pbf` and `.osm` files, compressed or not.

Looping over pyosmium's objects in Python is slow. So libosmium filters the file and writes what
is left as OPL, its one-line-per-object text form, which is then parsed in bulk.
"""

import ctypes
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import osmium
from osmium.filter import EmptyTagFilter, KeyFilter

from roadroute import limits
from roadroute.arrays import Array, membership, offsets
from roadroute.errors import LimitError, RoadrouteError
from roadroute.osm.raw import MISSING, RawRoads, Restriction, Source, to_units
from roadroute.osm.tags import Tags

FORMATS = (".osm.pbf", ".pbf", ".osm", ".osm.bz2", ".osm.gz")

_BATCH_BYTES = 1 << 20
_ESCAPED = re.compile("%([0-9a-f]+)%")
_FIELD_MARKS = bytes.maketrans(b"Nnxy,", b"     ")


def read_osm(path: Path) -> RawRoads:
    """Every highway and ferry way of a file, with their tagged nodes and the restrictions."""
    form = next(form for form in FORMATS if path.name.lower().endswith(form))
    file = osmium.io.File(str(path.resolve()), form[1:])
    try:
        with tempfile.TemporaryDirectory() as folder:
            # Extracts that were joined list twice what they share.
            return _read(file, path.name, Path(folder)).in_id_order(drop_repeats=True)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise RoadrouteError(
            f"{path.name} cannot be read as OpenStreetMap data ({error}): "
            "it may be cut off or of another kind, so download or export it again."
        ) from error


def _read(file: osmium.io.File, name: str, folder: Path) -> RawRoads:
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    nodes, ways = folder / "nodes", folder / "ways"
    # Nodes get a pass of their own, since a file may list them after its ways.
    _copy(file, osmium.osm.NODE, nodes, locations, EmptyTagFilter())
    highways = KeyFilter("highway", "route", "type")
    _copy(file, osmium.osm.WAY | osmium.osm.RELATION, ways, highways, locations)
    del locations

    way_ids, way_first, way_tags, node_ids, lon_lat, restrictions = _parse_ways(ways, name)
    _locate_new_nodes(file, node_ids, lon_lat)
    with osmium.io.Reader(file, osmium.osm.NOTHING) as reader:
        date = reader.header().get("osmosis_replication_timestamp")[:10]
    return RawRoads(
        *(way_ids, way_first, way_tags, node_ids, lon_lat),
        *_parse_nodes(nodes, node_ids),
        restrictions,
        Source(name, date or None),
    )


def _copy(file: osmium.io.File, kinds: Any, path: Path, *filters: Any) -> None:
    opl = osmium.io.File(str(path), "opl,add_metadata=false,locations_on_ways=true")
    writer = osmium.SimpleWriter(opl)
    try:
        with osmium.io.Reader(file, kinds) as reader:
            osmium.apply(reader, *filters, writer)
    finally:
        try:
            writer.close()
        except RuntimeError as error:
            # A writer that has failed aborts the process when it is freed, so it never is.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))
            raise RoadrouteError(
                f"The folder {tempfile.gettempdir()} has no room to unpack the roads: "
                "free some, or name another in TMPDIR."
            ) from error


def _batches(path: Path) -> Iterator[list[list[bytes]]]:
    with path.open("rb") as text:
        while lines := text.readlines(_BATCH_BYTES):
            yield [line.split() for line in lines]


def _parse_ways(
    path: Path, name: str
) -> tuple[Array, Array, Tags, Array, Array, list[Restriction]]:
    is_road = re.compile(rb"(?:^T|,)(?:highway=|route=ferry(?:,|$))").search
    is_restriction = re.compile(rb"(?:^T|,)type=restriction(?:[,:]|$)").search
    way_ids, lengths, restrictions, tags = [], [], [], _TagParser()
    node_ids, lon_lat = [np.empty(0, np.int64)], [np.empty((0, 2), np.int32)]
    for rows in _batches(path):
        restrictions += [
            _restriction(*r) for r in rows if r[0][:1] == b"r" and is_restriction(r[1])
        ]
        rows = [row for row in rows if row[0][:1] == b"w" and is_road(row[1])]
        way_ids += [int(row[0][1:]) for row in rows]
        lengths += [row[2].count(b"n") for row in rows]
        tags.add([row[1] for row in rows])
        text = b" ".join(row[2] for row in rows).replace(b"xy", b" 999 999")
        numbers = np.fromstring(text.translate(_FIELD_MARKS).strip(), sep=" ").reshape(-1, 3)
        node_ids.append(numbers[:, 0].astype(np.int64))
        lon_lat.append(to_units(numbers[:, 1:]))
        if sum(map(len, node_ids)) > limits.WAY_NODES:
            raise LimitError(
                f"{name} has over {limits.WAY_NODES:,} road nodes: cut out a smaller region."
            )
    return (
        *(np.array(way_ids, np.int64), offsets(np.array(lengths, np.int64)), tags.result()),
        *(np.concatenate(node_ids), np.concatenate(lon_lat), restrictions),
    )


def _parse_nodes(path: Path, wanted_ids: Array) -> tuple[Array, Tags]:
    is_wanted = membership(wanted_ids)
    node_ids, tags = [np.empty(0, np.int64)], _TagParser()
    for rows in _batches(path):
        ids = np.array([int(row[0][1:]) for row in rows], np.int64)
        kept = np.flatnonzero(is_wanted(ids))
        node_ids.append(ids[kept])
        tags.add([rows[row][1] for row in kept.tolist()])
    return np.concatenate(node_ids), tags.result()


def _locate_new_nodes(file: osmium.io.File, node_ids: Array, lon_lat: Array) -> None:
    """Fill in the nodes with negative ids, as editors save them, which libosmium does not index."""
    new = np.flatnonzero((node_ids < 0) & (lon_lat[:, 0] == MISSING))
    if len(new):
        nodes: Any = osmium.FileProcessor(file, osmium.osm.NODE)
        found = {node.id: (node.location.x, node.location.y) for node in nodes if node.id < 0}
        lon_lat[new] = [found.get(node, (MISSING, MISSING)) for node in node_ids[new].tolist()]


def _restriction(id_field: bytes, tag_field: bytes, member_field: bytes) -> Restriction:
    members = (member.split(b"@") for member in member_field[1:].split(b",") if member)
    return Restriction(
        int(id_field[1:]),
        dict(_key_and_value(pair) for pair in tag_field[1:].split(b",")),
        [(chr(ref[0]), int(ref[1:]), _text(role)) for ref, role in members],
    )


def _key_and_value(pair: bytes) -> tuple[str, str]:
    key, value = pair.split(b"=")
    return _text(key), _text(value)


def _text(field: bytes) -> str:
    text = field.decode(errors="replace")
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "%" in text else text


class _TagParser:
    """Gathers OPL tag fields (`Tkey=value,key=value`), decoding each distinct pair once."""

    def __init__(self) -> None:
        self._codes: dict[bytes, int] = defaultdict(count().__next__)
        self._counts: list[int] = []
        self._pairs = [np.empty(0, np.int32)]

    def add(self, fields: list[bytes]) -> None:
        if fields:
            self._counts += [field.count(b"=") for field in fields]
            pairs = b",".join(field[1:] for field in fields).split(b",")
            self._pairs.append(np.fromiter(map(self._codes.__getitem__, pairs), np.int32))

    def result(self) -> Tags:
        pairs = [_key_and_value(pair) for pair in self._codes]
        return Tags(
            offsets(np.array(self._counts, np.int64)),
            np.concatenate(self._pairs),
            [key for key, _ in pairs],
            [value for _, value in pairs],
        )
