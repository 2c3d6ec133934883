"""GeoJSON as RFC 7946 has it. Imports no pandas, so that one route is quick to write."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
import shapely

from roadroute.arrays import Array, offsets
from roadroute.files.outputs import ATTRIBUTION, check_output, opened

DECIMALS = 7


def feature_collection(features: list[dict[str, Any]]) -> dict[str, Any]:
    """These features as a collection, with OpenStreetMap's attribution and licence."""
    return {"type": "FeatureCollection", **ATTRIBUTION, "features": features}


def write_geojson(collection: dict[str, Any], path: str | Path) -> None:
    """Write a collection as it is, atomically; to standard output if `path` is ``-``."""
    check_output(path, extensions=None)
    with opened(path) as file:
        file.write(to_json(collection) + b"\n")


def to_json(value: Any) -> bytes:
    """Strict JSON: NaN and infinity become null, and what JSON has no type for becomes text."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, default=_jsonable, option=options)


def _jsonable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if str(value) in ("<NA>", "NaT"):
        return None
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def stream_features(batches: Iterable[tuple[list[dict[str, Any]], Array]], file: BinaryIO) -> None:
    """Write one collection, a feature to a line, from batches of properties and shapes."""
    file.write(to_json(feature_collection([])).removesuffix(b"]}"))
    separator = b"\n"
    for rows, shapes in batches:
        for row, geometry in zip(rows, geometries(shapes), strict=True):
            file.write(separator)
            file.write(to_json({"type": "Feature", "properties": row, "geometry": geometry}))
            separator = b",\n"
    file.write(b"\n]}\n")


def geometries(shapes: Array) -> list[Any]:
    """Shapely geometries for `to_json`: rounded, with rings wound by the right-hand rule."""
    is_line = shapely.get_type_id(shapes) == shapely.GeometryType.LINESTRING
    lines = np.where(is_line, shapes, np.array(None))
    first = offsets(shapely.get_num_coordinates(lines)).tolist()
    vertices = shapely.get_coordinates(lines).round(DECIMALS)
    return [
        {"type": "LineString", "coordinates": vertices[start:stop]}
        if stop > start
        else _geometry(shape)
        for shape, start, stop in zip(shapes, first[:-1], first[1:], strict=True)
    ]


def _geometry(shape: Any) -> Any:
    if shape is None or shape.is_empty:
        return None
    rounded = shapely.transform(shape, lambda vertices: vertices.round(DECIMALS))
    return shapely.orient_polygons(rounded).__geo_interface__
