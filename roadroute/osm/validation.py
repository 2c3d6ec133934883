"""Check raw roads that come from a file which anyone could have written."""

from typing import Any

import numpy as np

from roadroute.arrays import Array
from roadroute.osm.raw import MISSING, UNITS_PER_DEGREE, RawRoads
from roadroute.osm.tags import Tags


def check_raw(raw: RawRoads) -> None:
    """Raise ValueError unless every type, length and index is as `RawRoads` describes."""
    for ids in (raw.way_ids, raw.node_ids, raw.tagged_node_ids):
        _require(ids.dtype == np.int64 and ids.ndim == 1)
    _require((np.diff(raw.tagged_node_ids) > 0).all())
    _check_first(raw.way_first, len(raw.way_ids), len(raw.node_ids))
    _check_tags(raw.way_tags, len(raw.way_ids))
    _check_tags(raw.node_tags, len(raw.tagged_node_ids))
    _require(raw.lon_lat.dtype == np.int32 and raw.lon_lat.shape == (len(raw.node_ids), 2))
    present = raw.lon_lat[raw.lon_lat[:, 0] != MISSING]
    _require((np.abs(present / UNITS_PER_DEGREE) <= (180, 90)).all())
    _require_text([raw.source.name, raw.source.date or ""])
    for _, tags, members in raw.restrictions:
        _require_text([*tags.keys(), *tags.values()])
        _require(all(isinstance(ref, int) and abs(ref) < 2**62 for _, ref, _ in members))


def _check_tags(tags: Tags, objects: int) -> None:
    _check_first(tags.first, objects, len(tags.pairs))
    _require(tags.pairs.dtype == np.int32 and tags.pairs.ndim == 1)
    _require(len(tags.keys) == len(tags.values))
    _require(((tags.pairs >= 0) & (tags.pairs < len(tags.keys))).all())
    _require_text(tags.keys + tags.values)


def _check_first(first: Array, rows: int, items: int) -> None:
    _require(first.dtype == np.int64 and first.shape == (rows + 1,))
    _require(first[0] == 0 and first[-1] == items and (first[1:] >= first[:-1]).all())


def _require_text(values: list[Any]) -> None:
    _require(all(isinstance(value, str) for value in values))


def _require(holds: Any) -> None:
    if not holds:
        raise ValueError("the raw roads are not consistent")
