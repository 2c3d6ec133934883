"""The columns of a table of roads, read as OSM tags and way ids."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from roadroute.arrays import Array, offsets
from roadroute.errors import RoadrouteError
from roadroute.osm.tags import Tags
from roadroute.osm.values import ACCESS_KEYS, road_class, strictest_access, texts_of, whole_number

YES_NO_KEYS = ACCESS_KEYS | {"area", "bridge", "motorroad", "toll", "tunnel"}
# A line with one of these and no class is something other than a road.
OTHER_FEATURES = {"aerialway", "barrier", "man_made", "railway", "route", "waterway"}
KEYS = YES_NO_KEYS | OTHER_FEATURES | {
    "cycleway", "destination", "duration", "highway", "junction", "lanes", "layer", "maxspeed",
    "name", "oneway", "ref", "service", "sidewalk", "smoothness", "surface", "tracktype", "way_id",
}  # fmt: skip
# A shapefile cuts names to ten letters.
ALIASES = {key[:10]: key for key in KEYS} | {
    "osmid": "way_id", "osm_id": "way_id", "fclass": "highway", "one_way": "oneway",
}  # fmt: skip

YES_NO = dict.fromkeys(("yes", "y", "true", "t", "1"), "yes") | dict.fromkeys(
    ("no", "n", "false", "f", "0"), "no"
)
ONE_WAY = YES_NO | {
    "f": "yes", "ft": "yes", "forward": "yes",
    "t": "-1", "tf": "-1", "backward": "-1", "reverse": "-1", "-1": "-1",
    "b": "no", "both": "no",
    "reversible": "reversible", "alternating": "alternating",
}  # fmt: skip


def match_columns(table: pd.DataFrame, chosen: Mapping[str, str], name: str) -> dict[str, Any]:
    """The column for each OSM key: the user's choice, else one named so, else a usual alias."""
    for key, column in chosen.items():
        if column not in table.columns:
            raise RoadrouteError(
                f"{name} has no column {column!r} to read as {key}: "
                f"choose one of {', '.join(map(str, table.columns))}."
            )
    free = {str(c).strip().lower(): c for c in table.columns if c not in chosen.values()}
    aliased = {ALIASES[title]: column for title, column in free.items() if title in ALIASES}
    named = {title: column for title, column in free.items() if title.split(":")[0] in KEYS}
    return aliased | named | dict(chosen)


def read_way_ids(table: pd.DataFrame, columns: Mapping[str, Any]) -> Array:
    """Each row's way id. A row without one gets minus its number, which no OSM way has."""
    numbers = np.arange(1, len(table) + 1)
    if "way_id" not in columns:
        return numbers
    cells = table[columns["way_id"]]
    if cells.dtype == np.int64:
        return np.array(cells)
    codes, distinct = _distinct(cells)
    ids = [whole_number(texts[0].removeprefix("way/")) if texts else None for texts in distinct]
    known = np.array([way_id is not None for way_id in ids], bool)[codes]
    return np.where(known, np.array([way_id or 0 for way_id in ids], np.int64)[codes], -numbers)


def read_tags(table: pd.DataFrame, columns: Mapping[str, Any], name: str) -> Tags:
    """Each row's tags. Each distinct cell is read once, however many rows hold it."""
    tags = {}
    for key, column in columns.items():
        if key != "way_id":
            codes, distinct = _distinct(table[column])
            if key == "oneway":
                _check_one_ways(distinct, column, name, columns.get("highway") == "fclass")
            tags[key] = np.array([_tag_value(key, texts) for texts in distinct], object)[codes]
    is_other = np.any([pd.notna(tags[key]) for key in OTHER_FEATURES & set(tags)], axis=0)
    classes = tags.setdefault("highway", np.full(len(table), None, object))
    classes[pd.isna(classes) & ~is_other] = "road"
    return _from_columns(tags)


def _distinct(cells: pd.Series) -> tuple[Array, list[list[str]]]:
    if cells.dtype == object:  # may hold lists, which cannot be hashed
        cells = cells.map(lambda cell: tuple(texts_of(cell)))
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return codes, [texts_of(cell) for cell in distinct.tolist()]


def _tag_value(key: str, texts: list[str]) -> str | None:
    if not texts:
        return None
    if key == "highway":
        return road_class(texts)
    if key == "oneway":
        return ONE_WAY[texts[0].lower()]
    if key in YES_NO_KEYS or key.startswith("oneway:"):
        texts = [YES_NO.get(text.lower(), text.lower()) for text in texts]
    return strictest_access(texts) if key in ACCESS_KEYS else ";".join(texts)


def _check_one_ways(distinct: list[list[str]], column: str, name: str, is_geofabrik: bool) -> None:
    spelled = {text.lower(): text for texts in distinct for text in texts}
    cure = "write yes (along the line), -1 (against it) or no."
    if unknown := sorted(spelled.keys() - ONE_WAY.keys()):
        raise RoadrouteError(
            f"Column {column!r} of {name} holds the one-way value {spelled[unknown[0]]!r}: {cure}"
        )
    if spelled.keys() & {"t", "f"} and not (is_geofabrik or "b" in spelled):
        raise RoadrouteError(
            f"T and F in column {column!r} of {name} may mean true and false, or to and from: "
            + cure
        )


def _from_columns(columns: Mapping[str, Array]) -> Tags:
    keys: list[str] = []
    values: list[str] = []
    pairs = []
    for key, column in columns.items():
        codes, distinct = pd.factorize(column)
        pairs.append(np.where(codes < 0, -1, codes + len(keys)))
        keys += [key] * len(distinct)
        values += distinct.tolist()
    grid = np.column_stack(pairs).astype(np.int32)
    return Tags(offsets((grid >= 0).sum(axis=1)), grid[grid >= 0], keys, values)
