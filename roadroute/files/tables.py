"""The one reader of users' tables and layers."""

import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias
from xml.etree.ElementTree import ParseError

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from roadroute import limits
from roadroute.errors import LimitError, RoadrouteError
from roadroute.files.columns import listed
from roadroute.files.layers import GDAL_EXTENSIONS, read_geojson, read_with_gdal
from roadroute.files.sheets import read_delimited, read_workbook

Source: TypeAlias = "pd.DataFrame | str | os.PathLike[str]"
WGS84 = "EPSG:4326"

_DAMAGE = (
    ValueError,
    ParseError,
    DataLayerError,
    DataSourceError,
    pa.ArrowException,
    pyproj.exceptions.CRSError,
    shapely.errors.GEOSException,
    sqlite3.Error,
    zipfile.BadZipFile,
    zlib.error,
)


def read_table(source: Source, *, crs: Any = None) -> pd.DataFrame:
    """Read a table or a layer.

    Parameters
    ----------
    source
        A DataFrame, a GeoDataFrame, or the path of a file with one of `EXTENSIONS`.
    crs
        The coordinate system of a layer that does not state its own.

    Returns
    -------
    DataFrame or GeoDataFrame
        The user's rows and columns. Geometry is in WGS 84, without heights.
    """
    if isinstance(source, pd.DataFrame):
        table = source.copy(deep=False)
    elif isinstance(source, str | os.PathLike):
        table = _read_file(_local_path(source))
    else:
        raise RoadrouteError(f"A {type(source).__name__} is no table: give a DataFrame or a path.")
    _check_rows(len(table))
    if not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise RoadrouteError(f"Several columns are called {listed(repeated)}: rename them.")
    return _in_wgs84(table, crs) if has_geometry(table) else table


def read_layer(source: Source, *, crs: Any = None) -> gpd.GeoDataFrame:
    """Like `read_table`, for a source that must have geometry."""
    table = read_table(source, crs=crs)
    if not has_geometry(table):
        name = "The table" if isinstance(source, pd.DataFrame) else Path(source).name
        raise RoadrouteError(f"{name} has no geometry: give a layer, such as a GeoJSON file.")
    return table


def has_geometry(table: pd.DataFrame) -> bool:
    """Whether the table is a layer."""
    return isinstance(table, gpd.GeoDataFrame) and table.active_geometry_name in table.columns


def parse_crs(crs: Any) -> pyproj.CRS:
    """The coordinate system that a user named."""
    try:
        return pyproj.CRS.from_user_input(crs)
    except pyproj.exceptions.CRSError as error:
        raise RoadrouteError(
            f"{crs!r} is not a coordinate system: give a code such as EPSG:32719."
        ) from error


def _in_wgs84(layer: gpd.GeoDataFrame, crs: Any) -> gpd.GeoDataFrame:
    # A GeoPackage saved without a CRS has a placeholder that is tied to no place on Earth.
    if layer.crs is None or layer.crs.is_engineering:
        layer = layer.set_crs(parse_crs(WGS84 if crs is None else crs), allow_override=True)
    if layer.crs != WGS84:
        layer = layer.to_crs(WGS84)
    reach = np.abs(shapely.bounds(layer.geometry.to_numpy()))
    outside = (reach > 360).any(axis=1)
    if outside.any() and outside.sum() == (~np.isnan(reach[:, 0])).sum():
        raise RoadrouteError(
            "The layer's coordinates are not degrees, and it states no CRS that fits them: "
            "name its CRS, such as EPSG:32719, or save it in WGS 84."
        )
    if layer.has_z.any() or shapely.has_m(layer.geometry.to_numpy()).any():
        layer[layer.active_geometry_name] = layer.force_2d()
    return layer


def _local_path(source: str | os.PathLike[str]) -> Path:
    if re.match(r"[/\\]vsi|[a-zA-Z][\w+.-]+:[/\\]", os.fspath(source)):
        raise RoadrouteError(f"{source} is not a local file: download it, and give its path.")
    return Path(source)


def _read_file(path: Path) -> pd.DataFrame:
    try:
        if not path.is_file():
            raise RoadrouteError(f"There is no file {path}: check the path.")
        if path.suffix.lower() not in _READERS:
            raise RoadrouteError(
                f"{path.name} is not a kind of table that can be read: "
                f"save it as one of {', '.join(EXTENSIONS)}."
            )
        return _READERS[path.suffix.lower()](path)
    except (OSError, *_DAMAGE) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200].rstrip(".")
        raise RoadrouteError(
            f"Cannot read {path.name} ({cause}): check the file, or save it again."
        ) from error


def _check_rows(count: int) -> None:
    if count > limits.TABLE_ROWS:
        raise LimitError(f"The table has over {limits.TABLE_ROWS:,} rows: split it.")


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.UNPACKED_MB * 1e6:
        raise LimitError(f"{path.name} unpacks to over {limits.UNPACKED_MB:,} MB: split it.")


def _read_workbook(path: Path) -> pd.DataFrame:
    if zipfile.is_zipfile(path):
        _check_unpacked_size(path)
    return read_workbook(path)


def _read_parquet(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:
        footer = pq.read_metadata(file)
        _check_rows(footer.num_rows)
        is_layer = b"geo" in (footer.metadata or {})
        return gpd.read_parquet(file) if is_layer else pd.read_parquet(file)


def _read_zip(path: Path) -> pd.DataFrame:
    """The one layer in an archive or, if it has none, the one table."""
    _check_unpacked_size(path)
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        members = {
            name: member
            for member in archive.infolist()
            if not (name := PurePosixPath(member.filename)).name.startswith(".")
        }
        kinds = {name: name.suffix.lower() for name in members}
        found = [name for name in members if kinds[name] in (*GDAL_EXTENSIONS, ".geojson")] or [
            name for name in members if kinds[name] in _READERS and kinds[name] not in _ARCHIVES
        ]
        if len(found) != 1:
            holds = f"several tables ({listed(found)})" if found else "no table or layer"
            raise RoadrouteError(f"{path.name} holds {holds}: zip just the one to use.")
        for name, member in members.items():
            if name.parent == found[0].parent and name.stem == found[0].stem:
                try:
                    packed = archive.open(member)
                except RuntimeError as error:
                    raise ValueError("it has a password, or an unusual compression") from error
                with packed, (Path(folder) / _safe_name(name)).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        return _read_file(Path(folder) / _safe_name(found[0]))


def _safe_name(member: PurePosixPath) -> str:
    return re.sub(r"[^\w. -]", "_", member.name)


_ARCHIVES = (".zip", ".kmz")
_READERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _read_workbook),
    **dict.fromkeys((".parquet", ".geoparquet"), _read_parquet),
    **dict.fromkeys((".geojson", ".json"), read_geojson),
    **dict.fromkeys(GDAL_EXTENSIONS, read_with_gdal),
    **dict.fromkeys(_ARCHIVES, _read_zip),
}
EXTENSIONS = tuple(_READERS)
