"""Frames as Arrow tables and shapes: the one form that every export is written from."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from roadroute.arrays import Array
from roadroute.files.geojson import to_json
from roadroute.files.tables import WGS84, has_geometry


class Batch(NamedTuple):
    """Rows to write. `shapes` is in WGS 84, and None for a table without geometry."""

    fields: pa.Table
    shapes: Array | None


def to_batch(frame: pd.DataFrame) -> Batch:
    """Split a frame into its fields and its geometry, and drop its index."""
    shapes = None
    if has_geometry(frame):
        geometry = frame.geometry if frame.crs in (None, WGS84) else frame.geometry.to_crs(WGS84)
        shapes = geometry.to_numpy()
        shapes = np.where(np.isfinite(shapely.bounds(shapes)).all(axis=1), shapes, np.array(None))
        frame = frame.drop(columns=frame.active_geometry_name)
    # A matrix has thousands of float columns, and pandas is slow to hand them over one by one.
    is_float = np.array([kind == np.float64 for kind in frame.dtypes], dtype=bool)
    floats = iter(np.ascontiguousarray(frame.iloc[:, is_float].to_numpy(np.float64).T))
    columns = [
        pa.array(next(floats), from_pandas=True) if floating else _column(frame.iloc[:, place])
        for place, floating in enumerate(is_float)
    ]
    return Batch(pa.table(columns, names=distinct(map(str, frame.columns))), shapes)


def _column(series: pd.Series) -> pa.Array:
    try:
        column = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return _text(series.astype(object).where(series.notna(), None))
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if isinstance(column.type, pa.BaseExtensionType):
        return _text(series.astype(object).where(series.notna(), None))
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64())
    return column.cast(pa.string()) if pa.types.is_large_string(column.type) else column


def _text(cells: Iterable[Any]) -> pa.Array:
    def spelled(cell: Any) -> str:
        nested = isinstance(cell, list | tuple | dict | np.ndarray)
        return to_json(cell).decode() if nested else str(cell)

    return pa.array([None if cell is None else spelled(cell) for cell in cells], pa.string())


def as_text(column: pa.Array) -> pa.Array:
    """Any column as text; lists and dicts as JSON."""
    return column.cast(pa.string()) if is_flat(column.type) else _text(column.to_pylist())


def is_flat(kind: pa.DataType) -> bool:
    """Whether every format has a type for such a column."""
    types = pa.types
    checks = (types.is_floating, types.is_integer, types.is_string, types.is_boolean)
    return any(check(kind) for check in (*checks, types.is_timestamp, types.is_date))


def distinct(names: Iterable[str], fold: Callable[[str], str] = str) -> list[str]:
    """The names, with a number after each that `fold` makes the same as an earlier one."""
    names = list(names)
    taken, seen = set(map(fold, names)), set()
    for place, name in enumerate(names):
        if fold(name) in seen:
            number = 2
            while fold(f"{name}_{number}") in taken:
                number += 1
            names[place] = f"{name}_{number}"
            taken.add(fold(names[place]))
        seen.add(fold(name))
    return names
