"""Origin-destination tables: trips between zones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.files.columns import (
    Columns,
    counts,
    find_column,
    listed,
    numbers,
    require_column,
)
from roadroute.files.tables import Source, read_table


def read_zone_trips(
    source: Source, zone_ids: Any, *, columns: Columns = None, crs: Any = None
) -> tuple[Array, Array, Array]:
    """Read an origin-destination table, long or wide.

    A long table has from_zone, to_zone and trips. A wide one has a column for each destination,
    and the origins in its first column or its index.

    Returns
    -------
    from_index, to_index, trips
        Positions in `zone_ids`, and the trips between them. Pairs without trips are left out.
    """
    table = read_table(source, crs=crs)
    zones = _ZoneFinder(pd.Index(zone_ids))
    if all(find_column(table, role, columns) for role in ("from_zone", "to_zone")):
        starts, ends = (
            zones.find(table[require_column(table, role, columns)])
            for role in ("from_zone", "to_zone")
        )
        trips = counts(table, require_column(table, "trips", columns))
        return starts[trips > 0], ends[trips > 0], trips[trips > 0]
    if not (zones.positions(table.columns) >= 0).any():
        raise RoadrouteError(
            f"The columns {listed(table.columns)} are not an origin-destination table: "
            "give from_zone, to_zone and trips, or a column for each zone."
        )
    corner = table.columns[:1]
    corner_is_zone = zones.positions(corner)[0] >= 0 or np.isfinite(numbers(corner.to_series())[0])
    if not (isinstance(source, pd.DataFrame) and corner_is_zone):
        table = table.set_index(table.columns[0])
    starts, ends = zones.find(table.index), zones.find(table.columns)
    grid = np.column_stack([counts(table, header) for header in table.columns])
    rows, places = np.nonzero(grid)
    return starts[rows], ends[places], grid[rows, places]


@dataclass
class _ZoneFinder:
    """Matches ids as text and, failing that, as numbers, since spreadsheets turn 007 into 7."""

    ids: pd.Index

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {str(zone).strip(): place for place, zone in enumerate(self.ids)}

    @cached_property
    def _by_number(self) -> dict[float, int]:
        values = pd.Series(numbers(self.ids.to_series()))
        unique = values[values.abs() < 2**53].drop_duplicates(keep=False)
        return dict(zip(unique, unique.index, strict=True))

    def positions(self, names: Any) -> Array:
        codes, distinct = pd.factorize(pd.Series(names), use_na_sentinel=False)
        found = [
            self._by_text.get(str(name).strip(), self._by_number.get(value, -1))
            for name, value in zip(distinct, numbers(pd.Series(distinct)), strict=True)
        ]
        return np.asarray(np.array(found, dtype=np.int64)[codes])

    def find(self, names: Any) -> Array:
        found = self.positions(names)
        if (found < 0).any():
            raise RoadrouteError(
                f"The trips name zones that are not among the zones "
                f"({listed(pd.Index(names)[found < 0].unique())}): correct or remove them."
            )
        return found
