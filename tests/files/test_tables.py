import csv
import json
import sqlite3
import zipfile
from contextlib import closing

import geopandas as gpd
import openpyxl
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roadroute import limits
from roadroute.errors import LimitError, RoadrouteError
from roadroute.files.tables import EXTENSIONS, read_layer, read_table

CLEAN = "code,note,count\n007,NA,1\n010,Peñuelas,2\n"
ROWS = {"code": ["007", "010"], "note": ["NA", "Peñuelas"], "count": [1, 2]}


def saved(folder, text, name="table.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def layer():
    return gpd.GeoDataFrame(ROWS, geometry=shapely.points([(-71.3, -29.9, 5)] * 2), crs=4326)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Survey, March\n\n" + CLEAN,
        "Survey,,\nMade:,today,\n,,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,\n \n"),
        CLEAN.replace("\n", ",,\n"),
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    assert read_table(saved(tmp_path, text)).to_dict("list") == ROWS


def test_only_numbers_that_would_be_written_back_the_same_become_numbers(tmp_path):
    table = read_table(saved(tmp_path, "a,b,c,d,e\n1.10,9007199254740993,1.5,nan,3\n1.1,1,2,1,\n"))
    assert table.iloc[0].tolist() == ["1.10", "9007199254740993", 1.5, "nan", 3]


def test_a_short_row_is_kept(tmp_path):
    assert read_table(saved(tmp_path, CLEAN + "011\n")).code.tolist() == ["007", "010", "011"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("\n\n", "empty"),
        ("lat,lon\n1,2\n1,5,2,5\n", "Line 3"),
        ('lat,lon\n1,"2\n3,4\n', "quote"),
        ("lat,lon,lat\n1,2,3\n", "two columns"),
    ],
)
def test_ambiguous_csv_names_its_cause(tmp_path, text, cause):
    with pytest.raises(RoadrouteError, match=cause):
        read_table(saved(tmp_path, text))


@given(st.lists(st.text('ab,;\t|"\né ').map("x{}".format), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives_csv(tmp_path_factory, notes, delimiter):
    path = tmp_path_factory.getbasetemp() / "notes.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [["lat", "note", "lon"], *([1, note, 2] for note in notes)]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert read_table(path).note.tolist() == notes


@given(st.binary() | st.text('a1,;"\n\r{}[]').map(str.encode), st.sampled_from(EXTENSIONS))
def test_any_bytes_are_a_table_or_refused(tmp_path_factory, content, extension):
    try:
        table = read_table(saved(tmp_path_factory.getbasetemp(), content, f"any{extension}"))
    except RoadrouteError:
        return
    assert isinstance(table, pd.DataFrame)


def test_workbook_with_a_title_and_then_with_a_second_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Survey"],
        [],
        [None, *ROWS],
        [None, "007", "NA", 1],
        [],
        [None, "010", "Peñuelas", 2],
    ]:
        book.active.append(row)
    other = book.create_sheet("Other")
    other.append(["Collected in March"])
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").to_dict("list") == ROWS
    other.append(["lat", "lon"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(RoadrouteError, match="'Sheet', 'Other'"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("extension", ["geojson", "gpkg", "shp", "fgb", "parquet", "zip"])
def test_layers_come_back_flat_and_in_degrees(tmp_path, extension):
    path, projected = tmp_path / f"zonas ñ.{extension}", layer().to_crs(32719)
    if extension == "parquet":
        projected.to_parquet(path)
    elif extension == "zip":
        projected.to_file(tmp_path / "a.shp")
        with zipfile.ZipFile(path, "w") as archive:
            for part in tmp_path.glob("a.*"):
                archive.write(part, f"folder/{part.name}")
                archive.writestr(f"__MACOSX/folder/._{part.name}", "")
    else:
        projected.to_file(path)
    found = read_layer(path).sort_values("code")
    assert found.drop(columns="geometry").to_dict("list") == ROWS
    assert found.geometry[0].coords[0] == pytest.approx((-71.3, -29.9))


def test_a_malformed_geometry_is_named(tmp_path):
    with pytest.raises(RoadrouteError, match="feature 1"):
        read_table(saved(tmp_path, '{"type": "Point", "coordinates": ["a", 1]}', "a.geojson"))


def test_kml(tmp_path):
    layer().to_file(tmp_path / "a.kml", driver="KML")
    assert read_layer(tmp_path / "a.kml").geometry[0].coords[0] == pytest.approx((-71.3, -29.9))


def test_a_projected_layer_needs_a_crs_and_is_not_changed():
    bare = layer().to_crs(32719).set_crs(None, allow_override=True)
    with pytest.raises(RoadrouteError, match="name its CRS"):
        read_table(bare)
    assert read_table(bare, crs="EPSG:32719").geometry[0].x == pytest.approx(-71.3)
    assert bare.crs is None and bare.has_z.all()


def test_several_layers(tmp_path):
    for name in ("roads", "zones"):
        layer().to_file(tmp_path / "a.gpkg", layer=name)
    with pytest.raises(RoadrouteError, match="'roads', 'zones'"):
        read_table(tmp_path / "a.gpkg")


def test_a_table_is_no_layer(tmp_path):
    with pytest.raises(RoadrouteError, match="no geometry"):
        read_layer(saved(tmp_path, CLEAN))


@pytest.mark.parametrize("extension", [".vrt", ".geojson", ".gpkg", ".shp", ".fgb", ".kml", ".zip"])
def test_a_file_cannot_point_at_another(tmp_path, extension):
    vrt = (
        '<OGRVRTDataSource><OGRVRTLayer name="table">'
        f"<SrcDataSource>{saved(tmp_path, CLEAN)}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    )
    path = saved(tmp_path, vrt, f"upload{extension}")
    if extension == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("upload.shp", vrt)
    with pytest.raises(RoadrouteError, match="upload"):
        read_table(path)


def test_a_geopackage_with_a_virtual_table_is_refused(tmp_path):
    layer().to_file(tmp_path / "a.gpkg")
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        database.execute("CREATE VIRTUAL TABLE other USING fts5(note)")
    with pytest.raises(RoadrouteError, match="virtual table"):
        read_table(tmp_path / "a.gpkg")


def test_a_linked_crs_is_not_followed(tmp_path):
    crs = {"type": "link", "properties": {"href": str(saved(tmp_path, "", "a.prj"))}}
    text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": []})
    with pytest.raises(RoadrouteError, match="EPSG"):
        read_table(saved(tmp_path, text, "a.geojson"))


@pytest.mark.parametrize("prefix", ["file://", "zip://", "/vsizip/"])
def test_only_plain_paths_are_read(tmp_path, prefix):
    with pytest.raises(RoadrouteError, match="not a local file"):
        read_table(f"{prefix}{saved(tmp_path, CLEAN)}")


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 1)
    monkeypatch.setattr(limits, "UNPACKED_MB", 0)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", CLEAN)
    with pytest.raises(LimitError, match="rows"):
        read_table(saved(tmp_path, CLEAN))
    with pytest.raises(LimitError, match="unpacks"):
        read_table(tmp_path / "a.zip")


def test_a_space_after_each_comma_is_not_part_of_the_cells(tmp_path):
    (tmp_path / "typed.csv").write_text("lat, lon, id\n-29.5, -71.25, 007\n")
    assert read_table(tmp_path / "typed.csv").to_numpy().tolist() == [[-29.5, -71.25, "007"]]
