"""Tables and layers out: streamed, atomic, and in the format that the extension names."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from roadroute.arrays import Array
from roadroute.files.atomic import replacing
from roadroute.files.batches import Batch, as_text, is_flat, to_batch
from roadroute.files.geojson import stream_features
from roadroute.files.outputs import GEOJSON_EXTENSIONS, STANDARD_OUTPUT, check_output, opened
from roadroute.files.typed_formats import write_geopackage, write_parquet
from roadroute.interrupts import heeding_ctrl_c

__all__ = ["check_output", "to_bytes", "write_table"]

_FEATURES_AT_ONCE = 500
_LAYER_ROWS_AT_ONCE = 20_000


def write_table(
    chunks: pd.DataFrame | Iterable[pd.DataFrame], path: str | Path, *, inputs: Iterable[Any] = ()
) -> None:
    """Write a table or a layer, without its index. A failure leaves any earlier file whole.

    Parameters
    ----------
    chunks
        A DataFrame or GeoDataFrame, or several with the same columns, taken one at a time.
    path
        Ends in .geojson, .gpkg, .parquet or .csv (which drops the geometry). ``-`` is standard
        output: GeoJSON if there is geometry, or else CSV.
    inputs
        The paths that the job reads, none of which may be replaced.
    """
    check_output(path, inputs)
    frames = [chunks] if isinstance(chunks, pd.DataFrame) else chunks
    with heeding_ctrl_c() as stop_if_pressed:
        _write(_checked(_batches(frames), stop_if_pressed), path)


def _checked(batches: Iterable[Batch], check: Callable[[], None]) -> Iterator[Batch]:
    """Check before each batch is written, and before the file takes its place."""
    for batch in batches:
        check()
        yield batch
    check()


def _write(batches: Iterator[Batch], path: str | Path) -> None:
    extension = Path(path).suffix.lower()
    if str(path) == STANDARD_OUTPUT:
        first = next(batches)
        extension = ".csv" if first.shapes is None else ".geojson"
        batches = chain([first], batches)
    if extension == ".csv":
        with opened(path) as file:
            _write_csv(batches, file)
    elif extension in GEOJSON_EXTENSIONS:
        with opened(path) as file:
            stream_features(_features(batches), file)
    else:
        with replacing(path) as draft:
            (write_geopackage if extension == ".gpkg" else write_parquet)(batches, draft)


def to_bytes(frame: pd.DataFrame | Iterable[pd.DataFrame], extension: str) -> bytes:
    """The file that `write_table` would write, for an extension such as ``.csv`` or ``csv``."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"roadroute.{extension.removeprefix('.')}"
        write_table(frame, path)
        return path.read_bytes()


def _batches(frames: Iterable[pd.DataFrame]) -> Iterator[Batch]:
    """At least one batch, so that a job with no rows still gives a valid file."""
    headers = None
    for frame in frames:
        if headers is not None and not frame.columns.equals(headers):
            raise ValueError("Every chunk must have the same columns, in the same order.")
        headers = frame.columns
        batch = to_batch(frame)
        if batch.shapes is None or not len(frame):
            yield batch
            continue
        # One Arrow array holds at most 2 GB of geometry.
        for start in range(0, len(frame), _LAYER_ROWS_AT_ONCE):
            rows = slice(start, start + _LAYER_ROWS_AT_ONCE)
            yield Batch(batch.fields[rows], batch.shapes[rows])
    if headers is None:
        yield Batch(pa.table({}), None)


def _features(batches: Iterable[Batch]) -> Iterator[tuple[list[dict[str, Any]], Array]]:
    """Properties and shapes, few enough at a time to stay in the processor's cache."""
    for fields, shapes in batches:
        if shapes is None:
            shapes = np.full(len(fields), None, dtype=object)
        for start in range(0, len(shapes), _FEATURES_AT_ONCE):
            rows = slice(start, start + _FEATURES_AT_ONCE)
            yield fields[rows].to_pylist() or [{}] * len(shapes[rows]), shapes[rows]


def _write_csv(batches: Iterable[Batch], file: BinaryIO) -> None:
    for number, (fields, _) in enumerate(batches):
        if fields.num_columns:
            names = _defused(pa.array(fields.column_names)).to_pylist()
            table = pa.table(list(map(_cells, fields.columns)), names=names)
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=not number))


def _cells(column: pa.Array) -> pa.Array:
    if column.type != pa.string() and is_flat(column.type):
        return column
    return _defused(as_text(column))


def _defused(text: pa.Array) -> pa.Array:
    """Put an apostrophe before what a spreadsheet would run as a formula, but not a number."""
    formula = pc.match_substring_regex(text, r"^(\s*[=+\-@＝＋－＠]|[\t\r])")  # noqa: RUF001
    if not pc.any(formula).as_py():
        return text
    number = pc.match_substring_regex(text, r"^ *-[\d.,]*\d[.,]?([eE][+-]?\d+)? *$")
    marked = pc.binary_join_element_wise("'", text, "")
    return pc.if_else(pc.and_not(formula, number), marked, text)
