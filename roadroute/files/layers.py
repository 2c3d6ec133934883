"""GIS layers, read so that a file can never send GDAL to another path or to a URL.

GDAL picks a driver by a file's contents, and some drivers (VRT, WFS, GML, even GeoJSON through a
linked CRS) follow references. So GDAL is shown only a private copy of a file that has proved to be
of a self-contained format, and GeoJSON is read without it.
"""

import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import geopandas as gpd
import orjson
import pandas as pd
import pyogrio
import shapely

from roadroute.errors import RoadrouteError
from roadroute.files.columns import listed
from roadroute.files.sheets import read_text

_SIGNATURES = {".gpkg": b"SQLite format 3\0", ".shp": b"\0\0\x27\x0a", ".fgb": b"fgb\x03fgb"}
_XML_ROOTS = {".kml": "kml", ".gpx": "gpx"}
_COMPANIONS = {".shp": (".shx", ".dbf", ".prj", ".cpg"), ".gpkg": (".gpkg-wal",)}
# QGIS keeps styles in a table, and GDAL lists a GPX line's vertices as a layer of their own.
_NOT_DATA = {"layer_styles", "qgis_projects", "track_points", "route_points"}
GDAL_EXTENSIONS = (*_SIGNATURES, *_XML_ROOTS)


def read_geojson(path: Path) -> gpd.GeoDataFrame:
    """A feature collection, a feature or a bare geometry."""
    document = orjson.loads(read_text(path))
    try:
        if document["type"] == "FeatureCollection":
            features = document["features"]
        else:
            features = [document if document["type"] == "Feature" else {"geometry": document}]
        rows = [
            ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
            for feature in features
        ]
        shapes = [feature.get("geometry") for feature in features]
        crs = named_crs(document.get("crs"))
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("it is not GeoJSON") from error
    table = pd.DataFrame(rows, dtype=object).rename(columns={"geometry": "geometry_property"})
    for header, column in table.items():
        if column.hasnans and pd.api.types.infer_dtype(column) == "integer":
            table[header] = column.astype("Int64")
    texts = [orjson.dumps(shape) if shape else None for shape in shapes]
    geometry = shapely.from_geojson(texts, on_invalid="ignore")
    for number, (text, shape) in enumerate(zip(texts, geometry, strict=True), start=1):
        if text and shape is None:
            raise ValueError(f"feature {number} has a malformed geometry")
    return gpd.GeoDataFrame(table.infer_objects(), geometry=gpd.GeoSeries(geometry), crs=crs)


def named_crs(member: Any) -> str | None:
    """The CRS that GeoJSON from before RFC 7946 may name."""
    if not member:
        return None
    name = member["properties"].get("name", "")
    if name.endswith("CRS84"):
        return "EPSG:4326"
    if code := re.search(r"(EPSG|ESRI)[:/](?:[\d.]*[:/])?(\d+)$", name.upper()):
        return f"{code[1]}:{code[2]}"
    raise ValueError("its crs is not an EPSG code")


def read_with_gdal(path: Path) -> pd.DataFrame:
    """The one layer that holds data, in a file with one of `GDAL_EXTENSIONS`."""
    extension = path.suffix.lower()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / f"layer{extension}"
        shutil.copyfile(path, copy)
        for other in path.parent.iterdir():
            if other.stem == path.stem and other.suffix.lower() in _COMPANIONS.get(extension, ()):
                shutil.copyfile(other, copy.with_suffix(other.suffix.lower()))
        _check_self_contained(copy)
        if extension == ".shp" and not all(copy.with_suffix(s).exists() for s in (".shx", ".dbf")):
            raise RoadrouteError(
                f"{path.name} lacks its .shx or .dbf file: keep a Shapefile's parts together, "
                "or put them all in one zip."
            )
        names = [name for name, _ in pyogrio.list_layers(copy) if name not in _NOT_DATA]
        filled = [name for name in names if _feature_count(copy, name)]
        if len(filled) > 1:
            raise RoadrouteError(
                f"{path.name} has several layers ({listed(filled)}): "
                "save the one to use as a file of its own."
            )
        if not names:
            raise ValueError("it has no layer")
        return pyogrio.read_dataframe(copy, layer=(filled or names)[0], on_invalid="ignore")


def _feature_count(path: Path, layer: str) -> int:
    return int(pyogrio.read_info(path, layer=layer, force_feature_count=True)["features"])


def _check_self_contained(path: Path) -> None:
    if path.suffix in _XML_ROOTS:
        content = path.read_bytes()
        root = ElementTree.fromstring(content).tag.rpartition("}")[2]
        # The GML driver claims any XML that mentions its namespace, and fetches schemas.
        genuine = root == _XML_ROOTS[path.suffix] and b"opengis.net/gml" not in content
    else:
        with path.open("rb") as file:
            genuine = file.read(16).startswith(_SIGNATURES[path.suffix])
    if not genuine:
        raise ValueError(f"its contents are not those of a {path.suffix} file")
    if path.suffix == ".gpkg":
        with closing(sqlite3.connect(path)) as database:
            virtual = "SELECT sql FROM sqlite_master WHERE type = 'table' AND NOT rootpage"
            spatial_index = r'(?i)CREATE VIRTUAL TABLE ("[^"]*"|\w+) USING rtree ?\([\w, ]*\)'
            if not all(re.fullmatch(spatial_index, sql) for (sql,) in database.execute(virtual)):
                raise ValueError("it has a virtual table, which could refer to another file")
