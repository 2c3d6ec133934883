"""GeoPackage and Parquet, which must know each column's type before the first row.

A later chunk can settle or widen a type, so the chunks wait on disk until all have been seen.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from roadroute.files.batches import Batch, as_text, distinct, is_flat
from roadroute.files.outputs import ATTRIBUTION
from roadroute.files.tables import WGS84

_SHAPE_NAMES = {
    0: "Point",
    1: "LineString",
    2: "LineString",
    3: "Polygon",
    4: "MultiPoint",
    5: "MultiLineString",
    6: "MultiPolygon",
    7: "GeometryCollection",
}


class _Spool:
    """Batches kept in a folder, with any geometry as a last column of WKB."""

    def __init__(self, batches: Iterable[Batch], folder: Path) -> None:
        self.files: list[Path] = []
        self.shape_names: set[str] = set()
        kinds: dict[str, pa.DataType] = {}
        settled: set[str] = set()
        for table, shapes in batches:
            for name, column in zip(table.column_names, table.columns, strict=True):
                kinds[name] = kinds.get(name, column.type)
                if column.null_count < len(column):
                    kinds[name] = (
                        _wider(kinds[name], column.type) if name in settled else column.type
                    )
                    settled.add(name)
            self.is_layer = shapes is not None
            if shapes is not None:
                ids = set(shapely.get_type_id(shapes).tolist()) - {-1}
                self.shape_names |= {_SHAPE_NAMES[number] for number in ids}
                wkb = pa.array(shapely.to_wkb(shapes, output_dimension=2), pa.binary())
                table = pa.table([*table.columns, wkb], names=[*table.column_names, ""])
            self.files.append(folder / f"{len(self.files)}.arrow")
            with self.files[-1].open("wb") as file, pa.ipc.new_stream(file, table.schema) as stream:
                stream.write_table(table)
        self.names = list(kinds)
        self.kinds = [pa.string() if kind == pa.null() else kind for kind in kinds.values()]

    def replay(self, schema: pa.Schema) -> Iterator[pa.Table]:
        for path in self.files:
            with path.open("rb") as file:
                table = pa.ipc.open_stream(file).read_all()
            path.unlink()
            yield pa.table(list(map(_cast, table.columns, schema.types)), schema=schema)


def _wider(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if one == other:
        return one
    schemas = [pa.schema({"column": kind}) for kind in (one, other)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()


def _cast(column: pa.Array, kind: pa.DataType) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    return as_text(column) if kind == pa.string() else column.cast(kind, safe=False)


def write_parquet(batches: Iterable[Batch], draft: Path) -> None:
    """Write Parquet, or GeoParquet 1.1 if there is geometry, in a folder of its own."""
    spool = _Spool(batches, draft.parent)
    fields = list(zip(spool.names, spool.kinds, strict=True))
    metadata = dict(ATTRIBUTION)
    if spool.is_layer:
        geometry = distinct([*spool.names, "geometry"])[-1]
        fields.append((geometry, pa.binary()))
        # With no `crs`, GeoParquet is in WGS 84.
        column = {"encoding": "WKB", "geometry_types": sorted(spool.shape_names)}
        geo = {"version": "1.1.0", "primary_column": geometry, "columns": {geometry: column}}
        metadata["geo"] = orjson.dumps(geo).decode()
    schema = pa.schema(fields, metadata)
    with draft.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for table in spool.replay(schema):
            writer.write_table(table)


def write_geopackage(batches: Iterable[Batch], draft: Path) -> None:
    """Write a GeoPackage of one layer, named as the file, in a folder of its own."""
    spool = _Spool(batches, draft.parent)
    # SQLite ignores case, and the row number and the geometry are columns too.
    *names, fid, geometry = distinct(
        [*(name or "column" for name in spool.names), "fid", "geom"], str.casefold
    )
    kinds = [kind if is_flat(kind) else pa.string() for kind in spool.kinds]
    schema = pa.schema(list(zip(names, kinds, strict=True)))
    options = {}
    if spool.is_layer:
        schema = schema.append(pa.field(geometry, pa.binary()))
        shape = next(iter(spool.shape_names)) if len(spool.shape_names) == 1 else "Unknown"
        options = {"geometry_name": geometry, "geometry_type": shape, "crs": WGS84}
    # pyogrio reads a name as a URL, so GDAL gets a plain one.
    plain = draft.with_name("layer.gpkg")
    reserved = not draft.stem[:1].isalnum() or draft.stem.lower().startswith(("gpkg", "sqlite_"))
    interruptions: list[BaseException] = []

    def record_batches() -> Iterator[pa.RecordBatch]:
        # An exception cannot cross GDAL's C interface, so it is carried round it.
        try:
            for table in spool.replay(schema):
                yield from table.to_batches()
        except (Exception, KeyboardInterrupt) as error:
            interruptions.append(error)

    try:
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(schema, record_batches()),
            plain,
            layer=f"layer_{draft.stem}" if reserved else draft.stem,
            driver="GPKG",
            layer_metadata=ATTRIBUTION,
            layer_options={"FID": fid, "GEOMETRY_NAME": geometry},
            **options,
        )
    except (DataLayerError, DataSourceError) as error:
        raise OSError(str(error)[:200]) from error
    if interruptions:
        raise interruptions[0]
    plain.replace(draft)
