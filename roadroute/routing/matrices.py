"""Durations and distances between every origin and every destination."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from roadroute import limits
from roadroute.arrays import Array
from roadroute.errors import LimitError
from roadroute.files.inputs import Places, read_places
from roadroute.routing.batches import with_results
from roadroute.routing.chunks import route_chunk, seconds_and_metres
from roadroute.routing.engine import Engine
from roadroute.routing.jobs import Job, spans
from roadroute.routing.snapping import off_network_reasons, snap_all
from roadroute.search.ends import is_inside_closure
from roadroute.search.nearest import DISTANCE_M, ROAD
from roadroute.search.prices import BY_OWN_COST
from roadroute.search.tables import cost_table

_TILE = 1024, 4096
_TILE_OF_PATHS = 8, 512
_CELLS_AT_ONCE = 16_000_000
# Of a trip's two ends, the one with the later status here names the trip's.
_STATUSES = np.array(["ok", "no_route", "inside_closure", "off_network", "invalid"], object)


@dataclass(frozen=True)
class SnappedPlaces:
    engine: Engine
    places: Places
    snaps: Array
    max_snap_m: float

    @classmethod
    def of(cls, engine: Engine, places: Places, max_snap_m: float) -> "SnappedPlaces":
        return cls(engine, places, snap_all(engine.network, places.points, max_snap_m), max_snap_m)

    @cached_property
    def codes(self) -> Array:
        layout, _, prices = self.engine.roads
        codes = [3 if s[ROAD] < 0 else 2 * is_inside_closure(layout, prices, s) for s in self.snaps]
        return np.where(self.places.problems.astype(bool), 4, np.array(codes, np.int8))

    @cached_property
    def report(self) -> pd.DataFrame:
        network, points = self.engine.network, self.places.points
        reasons = off_network_reasons(network, points, self.snaps, self.max_snap_m, "the point")
        reasons[self.codes == 2] = "The point is on a closed stretch of road."
        results = {
            "status": _STATUSES[self.codes],
            "reason": np.where(self.codes == 4, self.places.problems, reasons),
            "snap_m": self.snaps[:, DISTANCE_M].round(2),
        }
        return with_results(self.places.table, results)

    def left_out_notice(self, noun: str) -> str:
        """A sentence that names the places which cannot be used."""
        rows = np.flatnonzero(self.codes)
        ids, reason = (
            ", ".join(map(str, self.places.ids[rows[:20]])),
            self.report["reason"].iloc[rows[0]],
        )
        return f"{len(rows):,} of the {noun} were left out ({ids}). {reason}"


class Matrix:
    """Free-flow figures by origin (rows) and destination (columns).

    Attributes
    ----------
    duration_s, distance_m
        DataFrames labelled by the places' ids, with NaN where there is no route.
    """

    def __init__(
        self, origins: SnappedPlaces, destinations: SnappedPlaces, rows: slice, figures: list[Array]
    ) -> None:
        self._origins, self._destinations, self._rows = origins, destinations, rows
        labels = origins.places.ids[rows], destinations.places.ids
        self.duration_s, self.distance_m = (pd.DataFrame(f, *labels, copy=False) for f in figures)

    @property
    def origins(self) -> pd.DataFrame:
        """The rows given, with `status`, `reason` and `snap_m`."""
        return self._origins.report.iloc[self._rows]

    @property
    def destinations(self) -> pd.DataFrame:
        """The rows given, with `status`, `reason` and `snap_m`."""
        return self._destinations.report

    def status_counts(self) -> dict[str, int]:
        """How many pairs have each status."""
        counts = np.bincount(self._codes(), minlength=len(_STATUSES))
        return dict(zip(_STATUSES, counts.tolist(), strict=True))

    def _codes(self) -> Array:
        codes = np.maximum.outer(self._origins.codes[self._rows], self._destinations.codes)
        return np.asarray(np.maximum(codes, self.duration_s.isna().to_numpy(bool)).ravel())

    def to_long(self) -> pd.DataFrame:
        """A row for each pair: `from_id`, `to_id`, `status`, `duration_s` and `distance_m`."""
        rows, columns = self.duration_s.shape
        long = {
            "from_id": self.duration_s.index.repeat(columns),
            "to_id": self.duration_s.columns.take(np.tile(np.arange(columns), rows)),
            "status": pd.array(_STATUSES, "str").take(self._codes()),
            "duration_s": self.duration_s.to_numpy().ravel(),
            "distance_m": self.distance_m.to_numpy().ravel(),
        }
        return pd.DataFrame(long, copy=False)

    def to_wide(self, figure: str = "duration_s") -> pd.DataFrame:
        """A row for each origin: `from_id`, then a column for each destination."""
        wide = getattr(self, figure).rename(columns=str).reset_index(drop=True)
        wide.insert(0, "from_id", self.duration_s.index, allow_duplicates=True)
        return wide


def _snapped(
    engine: Engine,
    max_snap_m: float,
    origins: Any,
    destinations: Any,
    columns: Mapping[str, str] | None = None,
    crs: Any = None,
    **options: Any,
) -> tuple[SnappedPlaces, SnappedPlaces, Job]:
    sources = [origins] if destinations is None else [origins, destinations]
    places = [read_places(source, columns=columns, crs=crs) for source in sources]
    snapped = [SnappedPlaces.of(engine, side, max_snap_m) for side in places]
    return snapped[0], snapped[-1], Job(**options)


def whole_matrix(engine: Engine, *arguments: Any, **options: Any) -> Matrix:
    origins, destinations, job = _snapped(engine, *arguments, **options)
    shape = len(origins.snaps), len(destinations.snaps)
    if shape[0] * shape[1] > limits.MATRIX_CELLS_IN_MEMORY:
        raise LimitError(
            f"A matrix of {shape[0]:,} by {shape[1]:,} has over {limits.MATRIX_CELLS_IN_MEMORY:,} "
            "cells: stream it with iter_matrix, or to a file with the matrix command."
        )
    return Matrix(
        origins,
        destinations,
        slice(None),
        figures_of(engine, origins.snaps, destinations.snaps, job),
    )


def matrix_rows(engine: Engine, *arguments: Any, **options: Any) -> Iterator[Matrix]:
    origins, destinations, job = _snapped(engine, *arguments, **options)
    for rows, figures in _row_blocks(engine, origins.snaps, destinations.snaps, job):
        yield Matrix(origins, destinations, rows, figures)


def figures_of(engine: Engine, origins: Array, destinations: Array, job: Job) -> list[Array]:
    """Seconds and metres between two lists of snaps."""
    whole: list[Array] = []
    for rows, figures in _row_blocks(engine, origins, destinations, job):
        if len(figures[0]) == len(origins):
            return figures
        whole = whole or [np.empty((len(origins), len(destinations))) for _ in figures]
        whole[0][rows], whole[1][rows] = figures
    return whole


def _row_blocks(
    engine: Engine, origins: Array, destinations: Array, job: Job
) -> Iterator[tuple[slice, list[Array]]]:
    # Under an own cost, labels do not carry time and distance: each path must be followed.
    height, width = _TILE_OF_PATHS if engine.roads.prices.measure == BY_OWN_COST else _TILE
    height = min(
        height, _CELLS_AT_ONCE // max(len(destinations), 1), len(origins) // job.workers + 1
    )
    row_spans, column_spans = spans(len(origins), max(height, 8)), spans(len(destinations), width)
    chunks = [
        (origins[rows], destinations[columns]) for rows in row_spans for columns in column_spans
    ]
    tiles = job.run(engine, _tile, chunks)
    for rows in row_spans:
        parts = zip(*islice(tiles, len(column_spans)), strict=True)
        yield rows, [np.hstack(part) if len(part) > 1 else part[0] for part in parts]
    next(tiles, None)  # let the job report that it is done


def _tile(engine: Engine, origins: Array, destinations: Array) -> tuple[Array, Array]:
    origins, destinations = origins.copy(), destinations.copy()
    if engine.roads.prices.measure != BY_OWN_COST:
        return seconds_and_metres(engine, cost_table(engine.solver(), origins, destinations))
    shape = len(origins), len(destinations)
    pairs = np.repeat(origins, shape[1], axis=0), np.tile(destinations, (shape[0], 1))
    routed = route_chunk(engine, *pairs, False)
    return routed.duration_s.reshape(shape), routed.distance_m.reshape(shape)
