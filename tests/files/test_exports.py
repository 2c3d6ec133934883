import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import geojson_pydantic
import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roadroute.errors import RoadrouteError
from roadroute.files.exports import to_bytes, write_table
from roadroute.files.geojson import feature_collection, write_geojson
from roadroute.files.gpx import to_gpx
from roadroute.files.tables import read_table

LAYERS = ["geojson", "gpkg", "parquet"]
LINE = shapely.LineString([(9.123456789, 45), (9.2, 45.1)])


def routes(geometry=LINE, **fields):
    return gpd.GeoDataFrame(pd.DataFrame([fields], index=["key"]), geometry=[geometry], crs=4326)


def reopened(path):
    return gpd.read_parquet(path) if path.suffix == ".parquet" else pyogrio.read_dataframe(path)


def strict(content):
    collection = json.loads(content, parse_constant=pytest.fail)
    geojson_pydantic.FeatureCollection.model_validate(collection)
    return collection


def cells(frame):
    return list(csv.reader(io.StringIO(to_bytes(frame, "csv").decode(), newline="")))


@pytest.mark.parametrize("extension", LAYERS)
def test_layers_reopen_with_their_types(tmp_path, extension):
    path = tmp_path / f"rutas ñ #1!.{extension}"
    chunks = [
        routes(None, code="007", count=1, duration_s=None, reason=np.nan, way_ids=None),
        routes(code="NA", count=2, duration_s=1.5, reason="x", way_ids=[1, 2**40]),
    ]
    write_table(iter(chunks), path)
    assert list(tmp_path.iterdir()) == [path]
    found = reopened(path.rename(tmp_path / f"a.{extension}"))
    assert list(found.columns) == list(chunks[0].columns)
    assert found.code.tolist() == ["007", "NA"]
    assert (found["count"].dtype.kind, found.duration_s.dtype.kind) == ("i", "f")
    assert found.reason.isna().tolist() == [True, False]
    ways = found.way_ids[1]
    assert list(json.loads(ways) if extension == "gpkg" else ways) == [1, 2**40]
    assert found.geometry[0] is None and found.geometry[1].equals_exact(LINE, 1e-7)
    assert found.crs.equals(4326, ignore_axis_order=True)


@pytest.mark.parametrize("extension", [*LAYERS, "csv"])
def test_odd_columns_keep_their_values(tmp_path, extension):
    frame = routes(fid="a", geom="b", Name="c", name="d", Geometry="e", when=pd.Timestamp(0))
    write_table([frame, frame], tmp_path / f"a.{extension}")
    assert reopened(tmp_path / f"a.{extension}").iloc[1, :5].tolist() == list("abcde")


@pytest.mark.parametrize("extension", LAYERS)
def test_a_field_of_mixed_values_is_text(tmp_path, extension):
    frame = pd.concat([routes(code=7), routes(code="a")])
    write_table(frame, tmp_path / f"a.{extension}")
    assert reopened(tmp_path / f"a.{extension}").code.tolist() == ["7", "a"]


@pytest.mark.parametrize("extension", [*LAYERS, "csv"])
def test_no_rows_and_no_geometry(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    for frame in (routes(a=1, b=2).iloc[:0], pd.DataFrame({"a": [1, 2], "b": 3})):
        write_table(frame, path)
        assert len(read_table(path)) == len(frame)
    write_table([], path)
    assert path.exists()


def test_attribution_is_inside(tmp_path):
    for extension in LAYERS:
        write_table(routes(a=1), tmp_path / f"a.{extension}")
    for metadata in (
        strict((tmp_path / "a.geojson").read_bytes()),
        pyogrio.read_info(tmp_path / "a.gpkg")["layer_metadata"],
        pq.read_metadata(tmp_path / "a.parquet").metadata,
    ):
        assert "OpenStreetMap" in str(metadata) and "odbl" in str(metadata)


def test_geojson_follows_rfc_7946():
    clockwise = shapely.box(0, 0, 3, 3).difference(shapely.box(1, 1, 2, 2)).normalize()
    frame = pd.concat([routes(shape, a=np.inf) for shape in (LINE, clockwise, shapely.Point())])
    collection = strict(to_bytes(frame.to_crs(3857), ".geojson"))
    line, polygon, empty = (feature["geometry"] for feature in collection["features"])
    assert "crs" not in collection and empty is None
    assert line["coordinates"][0] == [9.1234568, 45]
    assert [shapely.LinearRing(ring).is_ccw for ring in polygon["coordinates"]] == [True, False]
    assert collection["features"][0]["properties"] == {"a": None}


@given(st.text(), st.floats(allow_nan=False, allow_infinity=False))
def test_any_property_survives_geojson(text, number):
    feature = strict(to_bytes(routes(text=text, number=number), "geojson"))["features"][0]
    assert feature["properties"] == {"text": text, "number": number}


def test_formulas_stay_text_and_numbers_stay_numbers():
    formulas, harmless = ["=1+1", "+A1", "-1+A1", "@x", "\t=1", " =1"], ["-71.3", "-71,3", "a=b"]
    found = cells(pd.DataFrame({"=h": formulas + harmless, "n": -1.5}))
    assert found[0] == ["'=h", "n"]
    assert found[1:] == [[text, "-1.5"] for text in [*("'" + f for f in formulas), *harmless]]


def test_csv_comes_out_as_it_went_in(tmp_path):
    rows = [["id", "a", "b", "c"], ["007", "1.10", "2.5", "4"], ["NA", "-3", "3", ""]]
    (tmp_path / "a.csv").write_text("\n".join(map(",".join, rows)))
    assert cells(read_table(tmp_path / "a.csv")) == rows


def test_standard_output(capfdbinary):
    write_table(routes(name="ñ"), "-")
    assert strict(capfdbinary.readouterr().out)["features"][0]["properties"] == {"name": "ñ"}
    write_table([pd.DataFrame({"name": ["ñ"]})] * 2, "-")
    assert capfdbinary.readouterr().out.decode().split() == ['"name"', '"ñ"', '"ñ"']


@pytest.mark.parametrize("extension", [*LAYERS, "csv"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_a_failure_leaves_the_earlier_file(tmp_path, extension, failure):
    def chunks():
        yield routes(a=1)
        raise failure

    path = tmp_path / f"a.{extension}"
    path.write_text("earlier")
    with pytest.raises(failure):
        write_table(chunks(), path)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "cause"), [("in.csv", "also an input"), ("a.shp", "format"), ("no/a.csv", "folder")]
)
def test_a_bad_output_is_refused_before_any_work(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").touch()
    with pytest.raises(RoadrouteError, match=cause):
        write_table(map(pytest.fail, ["consumed"]), name, inputs=[None, tmp_path / "in.csv"])


def test_one_collection(tmp_path):
    feature = {"type": "Feature", "geometry": None, "properties": {"a": np.float64("nan")}}
    write_geojson(feature_collection([feature]), tmp_path / "a.geojson")
    assert strict((tmp_path / "a.geojson").read_bytes())["features"][0]["properties"] == {"a": None}


def test_gpx_reopens(tmp_path):
    (tmp_path / "a.gpx").write_bytes(to_gpx(shapely.get_coordinates(LINE), "<A & ñ>\x00").encode())
    track = pyogrio.read_dataframe(tmp_path / "a.gpx", layer="tracks").iloc[0]
    assert track["name"] == "<A & ñ>"
    assert track.geometry.geoms[0].equals_exact(LINE, 1e-7)


def test_one_route_is_written_without_pandas():
    modules = ", ".join(f"roadroute.files.{name}" for name in ("geojson", "gpx", "coordinates"))
    script = f"import sys, {modules}; print('pandas' in sys.modules)"
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"False"
