"""The one raw form that every source is read into."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, items_of, membership, offsets
from roadroute.osm.tags import Tags

UNITS_PER_DEGREE = 10_000_000
MISSING = np.iinfo(np.int32).max


class Source(NamedTuple):
    """Where the roads came from. `name` is a file's or a place's name, never a whole path."""

    name: str
    date: str | None = None
    holds_restrictions: bool = True


class Restriction(NamedTuple):
    """A turn restriction relation. A member is (`"n"`, `"w"` or `"r"`, id, role)."""

    id: int
    tags: dict[str, str]
    members: list[tuple[str, int, str]]


class RawRoads(NamedTuple):
    """Every highway and ferry way, tagged node and restriction of a source, for any profile.

    Way i passes the nodes `node_ids[way_first[i]:way_first[i + 1]]`, and ways meet where they
    share a node id. `lon_lat` holds one int32 row for each entry of `node_ids`, in
    `UNITS_PER_DEGREE`, with `MISSING` for a node that the source lacks. A way id repeats where
    a source holds a way in pieces.
    """

    way_ids: Array
    way_first: Array
    way_tags: Tags
    node_ids: Array
    lon_lat: Array
    tagged_node_ids: Array
    node_tags: Tags
    restrictions: list[Restriction]
    source: Source

    @classmethod
    def from_elements(
        cls,
        locations: Mapping[int, tuple[float, float]],
        node_tags: Mapping[int, Mapping[str, str]],
        ways: Sequence[tuple[int, Sequence[int], Mapping[str, str]]],
        restrictions: Sequence[Restriction],
        source: Source,
    ) -> "RawRoads":
        """Gather (lon, lat) and tags by node id, and ways as (id, node ids, tags)."""
        node_ids = [node for _, nodes, _ in ways for node in nodes]
        degrees = np.array([locations.get(node, (np.nan, np.nan)) for node in node_ids])
        return cls(
            np.array([way_id for way_id, _, _ in ways], np.int64),
            offsets(np.array([len(nodes) for _, nodes, _ in ways], np.int64)),
            Tags.from_dicts(tags for _, _, tags in ways),
            np.array(node_ids, np.int64),
            to_units(degrees.reshape(-1, 2)),
            np.array(list(node_tags), np.int64),
            Tags.from_dicts(node_tags.values()),
            list(restrictions),
            source,
        ).in_id_order()

    def in_id_order(self, *, drop_repeats: bool = False) -> "RawRoads":
        """The same roads whatever their order in the source, less tagged nodes on no way."""
        ways, restrictions = np.argsort(self.way_ids, kind="stable"), self.restrictions
        if drop_repeats:
            ways = np.unique(self.way_ids, return_index=True)[1]
            restrictions = list({each.id: each for each in restrictions}.values())
        entries, _ = items_of(self.way_first, ways)
        tagged_ids, tagged = np.unique(self.tagged_node_ids, return_index=True)
        on_a_way = membership(self.node_ids)(tagged_ids)
        return RawRoads(
            self.way_ids[ways],
            offsets(np.diff(self.way_first)[ways]),
            self.way_tags.take(ways),
            self.node_ids[entries],
            self.lon_lat[entries],
            tagged_ids[on_a_way],
            self.node_tags.take(tagged[on_a_way]),
            sorted(restrictions, key=lambda restriction: restriction.id),
            self.source,
        )


def to_units(degrees: Array) -> Array:
    """Rows of (lon, lat) as stored. A row that is not on the globe becomes `MISSING`."""
    on_globe = (np.abs(degrees) <= (180, 90)).all(axis=1, keepdims=True)
    return np.where(on_globe, np.rint(degrees * UNITS_PER_DEGREE), MISSING).astype(np.int32)
