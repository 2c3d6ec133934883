"""Ragged arrays: `first[i]:first[i + 1]` is the slice of a flat array that belongs to row i."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets(counts: Array) -> Array:
    """The `first` array of rows with these lengths."""
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def group_offsets(rows: Array, row_count: int) -> Array:
    """The `first` array of items that are sorted by their row."""
    return offsets(np.bincount(rows, minlength=row_count))


def owners(first: Array) -> Array:
    """The row of each item."""
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), np.diff(first))


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Every number of every `range(start, stop)`, and the range that each came from."""
    first = offsets(stops.astype(np.int64) - starts)
    which = owners(first)
    return np.arange(first[-1]) + (starts - first[:-1])[which], which


def items_of(first: Array, rows: Array) -> tuple[Array, Array]:
    """The items of these rows, and the position in `rows` that each came from."""
    return ranges(first[rows], first[rows + 1])


def membership(ids: Array) -> Callable[[Array], Array]:
    """A test of which values are among `ids`. It sorts them once: `np.isin` is far slower."""
    among = np.append(np.sort(ids), np.iinfo(np.int64).max)
    return lambda values: among[np.searchsorted(among, values)] == values


def frozen(values: Any, dtype: Any = None) -> Array:
    """A contiguous read-only array: Numba would compile a kernel again for a writable one."""
    array: Array = np.ascontiguousarray(values, dtype=dtype).view()
    array.flags.writeable = False
    return array
