import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from roadroute.errors import RoadrouteError
from roadroute.files.inputs import (
    read_places,
    read_trips,
    read_way_speeds,
    read_zone_trips,
    read_zones,
)

TRIP = "from_lat,from_lon,to_lat,to_lon,trips\n"


@pytest.fixture
def csv(tmp_path):
    def save(text):
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return tmp_path / "a.csv"

    return save


def shapes(*wkt):
    return gpd.GeoDataFrame(geometry=shapely.from_wkt(wkt), crs=4326)


def test_trips_with_decimal_commas(csv):
    trips = read_trips(
        csv("From:;May;To:;June\nOrigin Lat;origin_lng;END_LAT;end lon;Flow\n1,5;2,5;3;4;0,5\n")
    )
    assert trips.origins.tolist() == [[1.5, 2.5]]
    assert trips.destinations.tolist() == [[3, 4]]
    assert trips.weights.tolist() == [0.5]


def test_bad_trips_get_a_reason_and_stay(csv):
    rows = ["1,2,3,4,5", ",2,3,4,1", "1,2,x,4,1", "151,-33,3,4,1", "1,2,3,4,-1", "1,2,3,4,many"]
    trips = read_trips(csv(TRIP + "\n".join(rows)))
    causes = ["from_lat is empty", "to_lat is not a number", "swapped", "negative", "'many'"]
    assert trips.problems[0] is None
    assert all(cause in problem for cause, problem in zip(causes, trips.problems[1:], strict=True))
    assert np.isnan(trips.origins[1:]).all() and np.isnan(trips.destinations[1:]).all()
    assert trips.weights.tolist() == [5, 1, 1, 1, 0, 0]


def test_a_header_alone_is_no_trips(csv):
    assert read_trips(csv(TRIP)).origins.shape == (0, 2)


def test_the_callers_frame_is_kept():
    frame = pd.DataFrame({"a": [99.0], "b": 2.0, "to_lat": 3.0, "to_lon": 4.0}).set_axis(["k"])
    before = frame.copy()
    trips = read_trips(frame, columns={"from_lat": "a", "from_lon": "b"})
    pd.testing.assert_frame_equal(trips.table, before)
    trips.table["status"] = "invalid"
    pd.testing.assert_frame_equal(frame, before)


def test_lines_are_trips():
    trips = read_trips(
        shapes("LINESTRING (1 2, 0 0, 3 4)", "MULTILINESTRING ((1 2, 0 0), (0 0, 3 4))", None)
    )
    assert trips.origins[:2].tolist() == [[2, 1]] * 2
    assert trips.destinations[:2].tolist() == [[4, 3]] * 2
    assert trips.problems.tolist() == [None, None, "the geometry is not a line"]


def test_projected_columns(csv):
    path = csv("x,y\n500000,10000000\n")
    assert "CRS" in read_places(path).problems[0]
    assert read_places(path, crs="EPSG:32719").points[0] == pytest.approx((0, -69), abs=1e-9)
    with pytest.raises(RoadrouteError, match="look like degrees"):
        read_places(csv("x,y\n-71,-29\n"), crs="EPSG:32719")


def test_places_in_every_form(csv):
    for source in [(1, 2), [(1, 2)], np.array([[1.0, 2.0]]), shapes("POINT (2 1)")]:
        places = read_places(source)
        assert (places.points.tolist(), list(places.ids)) == ([[1, 2]], [0])
    assert list(read_places(csv("ID,lat,lon\n007,1,2\n")).ids) == ["007"]
    with pytest.raises(RoadrouteError, match="pairs"):
        read_places([(1, 2, 3)])


def test_a_place_lies_on_its_polygon():
    horseshoe = shapes("POLYGON ((0 0, 9 0, 9 9, 8 9, 8 1, 1 1, 1 9, 0 9, 0 0))", "POINT EMPTY")
    places = read_places(horseshoe)
    assert horseshoe.geometry[0].contains(shapely.Point(places.points[0, ::-1]))
    assert places.problems.tolist() == [None, "the point is missing"]


def test_zones(csv):
    zones = read_zones(csv("id,lat,lon,pop\na,1,2,10\nb,3,4,\n"))
    assert (list(zones.ids), zones.population.tolist(), zones.jobs) == (["a", "b"], [10, 0], None)
    assert zones.table.geometry[0] == shapely.Point(2, 1)


def test_a_workbooks_number_is_certain_but_its_text_is_not(tmp_path):
    path, zone = tmp_path / "a.xlsx", pd.DataFrame({"lat": [1], "lon": [2]})
    zone.assign(jobs=1.234).to_excel(path, index=False)
    assert read_zones(path).jobs.tolist() == [1.234]
    zone.assign(jobs="1.234").to_excel(path, index=False)
    with pytest.raises(RoadrouteError, match="thousands"):
        read_zones(path)


def test_a_zone_layer_keeps_its_columns():
    layer = shapes("POINT (2 1)").rename_geometry("geom")
    assert list(read_zones(layer).table.columns) == ["geom"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a;1;2;1\na;1;2;1", "repeated"),
        (";1;2;1", "no id"),
        ("a;1;2;lots", "'lots'"),
        ("a;1;2;-1", "'-1'"),
        ("a;;2;1", "zone a: lat is empty"),
        ("a;1;2;1,234", "thousands"),
        ("a;1;2;1.234\nb;1;2;12", "thousands"),
    ],
)
def test_bad_zones(csv, rows, cause):
    with pytest.raises(RoadrouteError, match=cause):
        read_zones(csv("id;lat;lon;population\n" + rows))


@pytest.mark.parametrize("zone_ids", [[8, 7], ["8", "7"], ["008", "007"], [8.0, 7.0]])
def test_long_and_wide_zone_trips_agree(csv, zone_ids):
    for source in [
        "origin,destination,trips\n7,8,5\n8,7,2\n8,8,0\n",
        ",7,8\n7,,5\n8,2,0\n",
        "Morning peak\nfrom;7;8\n7;0;5\n8;2;0\n",
        pd.DataFrame([[0, 5], [2, 0]], index=[7, 8], columns=[7, 8]),
    ]:
        found = read_zone_trips(csv(source) if isinstance(source, str) else source, zone_ids)
        assert [part.tolist() for part in found] == [[1, 0], [0, 1], [5, 2]]


def test_unknown_zones_are_named(csv):
    with pytest.raises(RoadrouteError, match="'99'"):
        read_zone_trips(csv("from_zone,to_zone,trips\n7,99,1\n"), [7])


def test_way_speeds(csv):
    own = "way_id,speed_kmh,speed_factor\n1,30,\n2,,0.5\n"
    r5r = "osm_id,max_speed,speed_type\n1,30,km/h\n2,0.5,scale\n"
    assert read_way_speeds(csv(own)) == read_way_speeds(csv(r5r)) == ({1: 30}, {2: 0.5})
    for rows, cause in [("1,30\n1,40", "more than one"), ("x,30", "'x'"), ("1,fast", "'fast'")]:
        with pytest.raises(RoadrouteError, match=cause):
            read_way_speeds(csv("way_id,speed\n" + rows))


def test_r5rs_own_tables(test_data):
    path = test_data / "tables" / "poa_hexgrid.csv"
    assert read_zones(path).jobs.sum() == pd.read_csv(path).jobs.sum()
    assert read_way_speeds(test_data / "tables" / "poa_osm_congestion.csv")[1][27184648] == 0.5
