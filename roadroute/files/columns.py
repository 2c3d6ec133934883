"""Finding columns by their usual headers, and reading numbers from them."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roadroute.arrays import Array
from roadroute.errors import RoadrouteError
from roadroute.files.coordinates import MINUS_SIGNS

Columns = Mapping[str, str | None] | None
"""The user's header for a role. None for a header says that no column has that role."""

THOUSANDS_POINTS = "roadroute_thousands_points"
"""Set in `DataFrame.attrs` for a file from a locale where 1.234 may be over a thousand."""

_LAT = ["lat", "latitude", "latitud", "y", "ycoord", "northing"]
_LON = ["lon", "lng", "long", "longitude", "longitud", "x", "xcoord", "easting"]
_FROM = ["from", "origin", "orig", "o", "start", "source", "src", "pickup"]
_TO = ["to", "destination", "dest", "d", "end", "target", "dst", "dropoff"]
_ZONE = ["zone", "zoneid", "id", "taz"]


def _joined(ends: list[str], names: list[str]) -> list[str]:
    return [word for end, name in product(ends, names) for word in (end + name, name + end)]


_SPELLINGS = {
    "lat": [*_LAT, "pointy", "stoplat"],
    "lon": [*_LON, "pointx", "stoplon"],
    "from_lat": _joined([*_FROM, "1"], _LAT),
    "from_lon": _joined([*_FROM, "1"], _LON),
    "to_lat": _joined([*_TO, "2"], _LAT),
    "to_lon": _joined([*_TO, "2"], _LON),
    "id": ["id", "tripid", "zoneid", "placeid", "pointid", "facilityid", "geoid", "zone", "taz"],
    "trips": ["trips", "tripcount", "ntrips", "numtrips", "flow", "volume", "demand"],
    "population": ["population", "pop", "totalpopulation", "residents", "inhabitants"],
    "jobs": ["jobs", "employment", "employees", "totaljobs"],
    "from_zone": [*_joined(_FROM, _ZONE), "from", "origin", "orig", "o", "source"],
    "to_zone": [*_joined(_TO, _ZONE), "to", "destination", "dest", "d", "target"],
    "way_id": ["wayid", "osmid", "osmwayid", "way"],
    "speed_kmh": ["speedkmh", "speedkph", "kmh", "kph", "speed", "maxspeed"],
    "speed_factor": ["speedfactor", "factor"],
}
_ROLE_OF = {word: role for role, words in _SPELLINGS.items() for word in words}
ROLES = tuple(_SPELLINGS)


def plain(header: Any) -> str:
    """A header without case, spacing, punctuation or a note that it holds degrees."""
    return re.sub(r"\((deg|degrees|°|wgs ?84)\)|[\W_]", "", str(header).casefold())


def role_of(header: Any) -> str | None:
    """The role for which this is a usual header."""
    return _ROLE_OF.get(plain(header))


def find_column(table: pd.DataFrame, role: str, columns: Columns = None) -> str | None:
    """The header of the column that has this role, or None.

    Parameters
    ----------
    table
        The user's table.
    role
        One of `ROLES`.
    columns
        Headers named by the user, by role. They go before the usual ones.
    """
    columns = columns or {}
    for name in (role, *columns):
        if name not in ROLES:
            raise RoadrouteError(f"{name!r} is not a column's role: use {', '.join(ROLES)}.")
    if role not in columns:
        found = [header for header in _fitting(table, role) if header not in columns.values()]
    elif (named := columns[role]) is None:
        return None
    else:
        found = [header for header in table.columns if header == named] or [
            header for header in table.columns if plain(header) == plain(named)
        ]
        if not found:
            raise RoadrouteError(f"No column is called {named!r}: use {listed(table.columns)}.")
    if len(found) > 1:
        raise RoadrouteError(
            f"The columns {listed(found)} could each be {role}: name the one to use, or rename it."
        )
    return found[0] if found else None


def require_column(table: pd.DataFrame, role: str, columns: Columns = None) -> str:
    """Like `find_column`, for a column that must be there."""
    header = find_column(table, role, columns)
    if header is None:
        raise RoadrouteError(
            f"The table has no {role} column, only {listed(table.columns) or 'no columns'}: "
            f"give one the header {role}, or name the column to use."
        )
    return header


def guess_columns(table: pd.DataFrame, roles: Iterable[str]) -> dict[str, str | None]:
    """A header for each role, for the user to confirm: None where none fits, or several do."""
    found = {role: _fitting(table, role) for role in roles}
    return {role: headers[0] if len(headers) == 1 else None for role, headers in found.items()}


def _fitting(table: pd.DataFrame, role: str) -> list[str]:
    headers = [header for header in table.columns if role_of(header) == role]
    return (
        [header for header in headers if header == role]
        or [header for header in headers if plain(header) == plain(role)]
        or headers
    )


def listed(values: Iterable[Any], most: int = 12) -> str:
    """The first few values, quoted, for a message."""
    names = [repr(str(value)[:40]) for value in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def numbers(series: pd.Series) -> Array:
    """A column as float64, with decimal points or commas; NaN for what is not a finite number."""
    if pd.api.types.is_numeric_dtype(series):
        values = series.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        text = pc.replace_substring(pa.array(_stripped(series)), ",", ".")
        try:
            parsed = text.cast(pa.float64())
        except pa.ArrowInvalid:
            # Only full-width forms: NFKC would also turn 10² into 102.
            is_wide = pc.match_substring_regex(text, r"^[\x{FF0B}\x{FF0D}-\x{FF19}+.\d-]+$")
            text = pc.if_else(is_wide, pc.utf8_normalize(text, "NFKC"), text)
            text = pc.replace_substring_regex(text, f"^[{MINUS_SIGNS}]", "-")
            text = pc.replace_substring_regex(text, r"\p{Zs}(\d{3})\b", r"\1")
            valid = pc.match_substring_regex(text, r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$")
            parsed = pc.if_else(valid, text, None).cast(pa.float64())
        values = parsed.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def amounts(table: pd.DataFrame, header: Any) -> Array:
    """Like `numbers`, for counts, in which 1,234 may be one or a thousand: that is refused."""
    series = table[header]
    marks = "" if pd.api.types.is_numeric_dtype(series) else ","
    for mark in marks + ("." if table.attrs.get(THOUSANDS_POINTS) else ""):
        # In a column of floats, a whole number has gained a decimal that the user never typed.
        text = _stripped(series).str.removesuffix("" if marks else ".0")
        marked = text[text.str.fullmatch(rf"\d*[{mark}]\d+")]
        if len(marked) and marked.str.fullmatch(rf"[1-9]\d{{0,2}}[{mark}]\d{{3}}").all():
            raise RoadrouteError(
                f"In the column {header!r}, {marked.iloc[0]!r} may have a decimal mark or a "
                "thousands separator: save it without separators, or with other than 3 decimals."
            )
    return numbers(series)


def counts(table: pd.DataFrame, header: Any) -> Array:
    """A column of numbers from 0 up, in which an empty cell counts 0."""
    values = np.where(blanks(table[header]), 0.0, amounts(table, header))
    refuse_cells(table[header], ~(values >= 0), "a number from 0 up, without separators")
    return values


def refuse_cells(column: pd.Series, bad: Array, wanted: str) -> None:
    """Name the first bad cell of a column, if it has any."""
    for row in np.flatnonzero(bad)[:1]:
        cell = column.iloc[row]
        raise RoadrouteError(
            f"Data row {row + 1} has {'nothing' if pd.isna(cell) else repr(str(cell)[:40])} "
            f"in the column {column.name!r}: write {wanted}."
        )


def blanks(series: pd.Series) -> Array:
    """Which cells hold nothing."""
    if pd.api.types.is_numeric_dtype(series):
        return np.asarray(series.isna())
    return np.asarray(_stripped(series).fillna("") == "")


def _stripped(series: pd.Series) -> pd.Series:
    return series.astype("str").str.strip()
