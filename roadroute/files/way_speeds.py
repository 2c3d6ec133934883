"""Tables of speeds by OSM way."""

from typing import Any

import numpy as np
import pandas as pd

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.files.columns import (
    Columns,
    blanks,
    find_column,
    listed,
    numbers,
    plain,
    refuse_cells,
    require_column,
)
from roadroute.files.tables import Source, read_table


def read_way_speeds(
    source: Source, *, columns: Columns = None, crs: Any = None
) -> tuple[dict[int, float], dict[int, float]]:
    """Read speeds by OSM way: way_id with speed_kmh or speed_factor, or r5r's layout.

    Returns
    -------
    speed_kmh, speed_factor
        Each by way id. A way is in at most one of them.
    """
    table = read_table(source, crs=crs)
    id_column = table[require_column(table, "way_id", columns)]
    ways = numbers(id_column)
    refuse_cells(id_column, ~(np.abs(ways) < 2**53) | (ways % 1 != 0), "an OSM way's number")
    headers = [find_column(table, role, columns) for role in ("speed_kmh", "speed_factor")]
    if not any(headers):
        require_column(table, "speed_kmh", columns)
    kmh, factor = (_speeds(table, header) for header in headers)
    for header in table.columns:
        if plain(header) == "speedtype":
            kinds = table[header].astype("str").str.strip().str.lower()
            refuse_cells(table[header], ~kinds.isin(["scale", "km/h"]), "scale or km/h")
            scaled = np.asarray(kinds == "scale") & ~np.isnan(kmh)
            kmh, factor = np.where(scaled, np.nan, kmh), np.where(scaled, kmh, factor)
    rows = pd.DataFrame({"way": ways.astype(np.int64), "kmh": kmh, "factor": factor})
    rows = rows.dropna(subset=["kmh", "factor"], how="all").drop_duplicates()
    clashing = rows.way[rows.way.duplicated() | (rows.kmh.notna() & rows.factor.notna())]
    if len(clashing):
        raise RoadrouteError(
            f"Some ways have more than one speed or factor ({listed(clashing.unique())}): keep one."
        )
    by_way = rows.set_index("way")
    return by_way.kmh.dropna().to_dict(), by_way.factor.dropna().to_dict()


def _speeds(table: pd.DataFrame, header: str | None) -> Array:
    if header is None:
        return np.full(len(table), np.nan)
    values = numbers(table[header])
    refuse_cells(table[header], ~(values >= 0) & ~blanks(table[header]), "a number from 0 up")
    return values
