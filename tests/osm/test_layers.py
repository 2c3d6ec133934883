import geopandas as gpd
import numpy as np
import pytest
import shapely
from shapely import LineString

from roadroute import limits
from roadroute.errors import LimitError, RoadrouteError
from roadroute.folders import DATA
from roadroute.osm.layers import read_lines

ACROSS = [(0, 1), (1, 1), (2, 1)]
UP = [(1, 0), (1, 1), (1, 2)]


def layer_of(*lines, crs=4326, **columns):
    shapes = [LineString(line) if isinstance(line, list) else line for line in lines]
    return gpd.GeoDataFrame(columns, geometry=shapes, crs=crs)


def read(*lines, **columns):
    return read_lines(layer_of(*lines, **columns), name="roads")


def values(key, cells, **others):
    return read(*[ACROSS] * len(cells), **{key: cells}, **others).way_tags.column(key).tolist()


def meet(raw, one=0, other=1):
    nodes = np.split(raw.node_ids, raw.way_first[1:-1])
    return bool(set(nodes[one]) & set(nodes[other]))


def test_the_sample_keeps_every_line_and_joins_them_where_they_touch():
    layer = gpd.read_parquet(DATA / "la-serena-roads.parquet")
    raw = read_lines(layer, name="La Serena")
    assert raw.way_ids.tolist() == sorted(layer.osmid)
    assert len(set(raw.node_ids)) == len(np.unique(layer.get_coordinates(), axis=0))
    assert (raw.way_tags.column("oneway") == "yes").sum() == layer.oneway.sum()
    assert not raw.source.holds_restrictions

    projected = read_lines(layer.to_crs(32719), name="La Serena")
    assert np.abs(projected.lon_lat - raw.lon_lat).max() <= 1
    assert len(set(projected.node_ids)) == len(set(raw.node_ids))


def test_lines_join_at_shared_vertices_but_not_where_they_merely_cross():
    assert meet(read(ACROSS, [(2, 1), (3, 1)]))
    assert meet(read(ACROSS, UP[:2]))
    assert meet(read(ACROSS, UP))
    assert not meet(read(ACROSS, UP[::2]))


@pytest.mark.parametrize(
    "level", [{"bridge": ["F", "T"]}, {"tunnel": [False, True]}, {"layer": [None, 2.0]}]
)
def test_a_line_on_another_level_passes_a_street_but_may_end_on_it(level):
    assert not meet(read(ACROSS, UP, **level))
    assert meet(read(ACROSS, UP[:2], **level))
    assert meet(read(ACROSS[:2], UP[:2], **level))


def test_a_street_cut_under_a_bridge_stays_under_it():
    raw = read(ACROSS[:2], ACROSS[1:], UP, bridge=[0, 0, 1])
    assert meet(raw, 0, 1)
    assert not meet(raw, 0, 2)


def test_parts_heights_and_rows_without_a_line():
    parts = shapely.MultiLineString([ACROSS, UP])
    high = LineString([(2, 1, 30), (3, 1, 35)])
    raw = read(None, parts, shapely.Point(0, 0), LineString(), high, name=list("abcde"))
    assert raw.way_ids.tolist() == [2, 2, 5]
    assert raw.way_tags.column("name").tolist() == ["b", "b", "e"]
    assert meet(raw, 0, 2)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([True, False], ["yes", "no"]),
        ([1.0, -1.0, 0.0, np.nan], ["yes", "-1", "no", None]),
        (["Y", " n ", ""], ["yes", "no", None]),
        (["F", "T", "B"], ["yes", "-1", "no"]),
        (["FT", "TF", None], ["yes", "-1", None]),
        ([True, "-1", None], ["yes", "-1", None]),
    ],
)
def test_one_way_spellings(cells, expected):
    assert values("oneway", cells) == expected


def test_numbers_lists_and_classes():
    assert values("maxspeed", [50.0, 48.5, np.nan]) == ["50", "48.5", None]
    assert values("maxspeed", [["70", "50"], "['30', '40']"]) == ["50;70", "30;40"]
    assert values("highway", ["Living Street", "track_grade2", "Arterial", None]) == [
        "living_street", "track", "road", "road",
    ]  # fmt: skip
    assert values("highway", [None, None], waterway=["river", None]) == [None, "road"]
    assert read(ACROSS).way_tags.of(0) == {"highway": "road"}


def test_columns_are_found_by_name_or_chosen():
    layer = layer_of(
        ACROSS, UP, OSM_ID=["7", None], fclass=["primary"] * 2, NAME=["a", "b"], LABEL=["c", "d"]
    )
    raw = read_lines(layer, name="roads")
    assert raw.way_ids.tolist() == [-2, 7]
    assert raw.way_tags.of(1) == {"highway": "primary", "name": "a"}
    assert read_lines(layer, name="roads", columns={"name": "LABEL"}).way_tags.of(1)["name"] == "c"
    with pytest.raises(RoadrouteError, match=r"no column 'KMH'.*LABEL"):
        read_lines(layer, name="roads", columns={"maxspeed": "KMH"})


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (layer_of(ACROSS, crs=None), "no coordinate system"),
        (layer_of([(500_000, 0), (500_100, 0)]), "do not fit"),
        (layer_of(ACROSS, crs='LOCAL_CS["site",UNIT["metre",1]]'), "not tied to the Earth"),
        (layer_of(shapely.box(0, 0, 1, 1)), "holds no lines"),
        (layer_of(), "holds no lines"),
        (layer_of(ACROSS, oneway=["northbound"]), "'northbound'"),
        (layer_of(ACROSS, UP, oneway=["T", "F"]), "true and false, or to and from"),
    ],
)
def test_a_layer_that_cannot_be_read_says_why(layer, cause):
    with pytest.raises(RoadrouteError, match=cause):
        read_lines(layer, name="roads")


def test_too_many_vertices(monkeypatch):
    monkeypatch.setattr(limits, "WAY_NODES", 5)
    with pytest.raises(LimitError):
        read(ACROSS, UP)
