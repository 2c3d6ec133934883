import json
import pickle

import geopandas as gpd
import pytest
import shapely
from geojson_pydantic import FeatureCollection
from hypothesis import given, settings
from hypothesis import strategies as st

import roadroute as rr
from roadroute import limits
from tests.support.scenes import random_scenario, random_town, scene

POINT = {"type": "Point", "coordinates": [10.001, 0]}
LINE = {"type": "LineString", "coordinates": [[10, 0], [10.001, 0]]}


def feature(geometry=POINT, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(*features):
    return {"type": "FeatureCollection", "features": list(features)}


@pytest.mark.filterwarnings("ignore::roadroute.errors.RoadrouteWarning")
def test_a_scenario_survives_saving(tmp_path):
    town, path = random_town(1), tmp_path / "obras en Peñuelas.geojson"
    scenario = random_scenario(town, 1, count=40).close(way_id=1, keep_open=[2], profiles=["car"])
    scenario.save(path)
    FeatureCollection.model_validate_json(path.read_bytes())
    again = rr.Scenario.read(path)
    assert again.to_geojson() == scenario.to_geojson()
    assert town.router(str(path)).edited_roads.length_m.equals(
        town.router(scenario).edited_roads.length_m
    )
    assert pickle.loads(pickle.dumps(scenario)) == scenario


def test_other_properties_are_kept(tmp_path):
    others = {"Permit": 12, "crew": {"née": [1, None]}, "others": "x"}
    rr.Scenario.of(collection(feature(**others))).save(tmp_path / "works.geojson")
    (saved,) = json.loads((tmp_path / "works.geojson").read_bytes())["features"]
    assert saved["properties"] == {"action": "close", **others}


def test_a_scenario_is_saved_only_under_a_name_that_opens_again(tmp_path):
    with pytest.raises(rr.RoadrouteError, match=r"\.geojson"):
        rr.Scenario().close(way_id=1).save(tmp_path / "works.gpkg")


@pytest.mark.parametrize("name", ["works.gpkg", "works.shp", "works.geojson"])
@pytest.mark.filterwarnings("ignore:Column names longer", "ignore:Normalized/laundered")
def test_a_layer_from_a_gis_with_blank_cells_is_a_scenario(tmp_path, name):
    columns = {"ACTION": ["Slow", None], "speed_factor": [0.5, None], "way_id": [None, 7]}
    layer = gpd.GeoDataFrame(columns, geometry=[shapely.geometry.shape(LINE)] * 2, crs=4326)
    layer.to_crs(3857).to_file(tmp_path / name)
    slow, close = rr.Scenario.read(tmp_path / name).edits
    assert (slow.action, slow.speed_factor, slow.way_id) == ("slow", 0.5, None)
    assert (close.action, close.speed_factor, close.way_id) == ("close", None, 7)
    assert close.geometry.equals_exact(layer.geometry[1], 1e-9)


def test_a_table_of_way_ids_is_a_scenario(tmp_path):
    (path := tmp_path / "works.csv").write_text("way_id,label\n12,Bridge\nway/13,\n")
    edits = rr.Scenario.read(path).edits
    assert [(edit.way_id, edit.label) for edit in edits] == [(12, "Bridge"), (13, None)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("content", [POINT, feature(), collection(feature())])
def test_any_geojson_as_windows_saves_it(tmp_path, content, encoding):
    (path := tmp_path / "works.json").write_text(json.dumps(content), encoding)
    assert rr.Scenario.read(path).edits == (rr.Edit(shapely.Point(10.001, 0)),)


def test_closures_as_a_city_draws_them(test_data):
    path = test_data / "tables" / "road_closures_chattanooga_2024.geojson"
    features, scenario = json.loads(path.read_bytes())["features"], rr.Scenario.read(path)
    for given_, saved in zip(features, scenario.to_geojson()["features"], strict=True):
        assert saved["properties"].items() >= given_["properties"].items()
    with pytest.warns(rr.RoadrouteWarning, match="1511 Mercer"):
        assert len(scene("A-B", ["AB"]).router(scenario).unmatched) == len(features)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (feature(action="explode"), "use close, slow"),
        (feature(None), "neither a geometry nor a way_id"),
        (feature(LINE, action="slow"), "either speed_kmh or speed_factor"),
        (feature(LINE, action="slow", speed_kmh=0), "above 0"),
        (feature(LINE, action="slow", speed_factor="NaN"), "above 0"),
        (feature(LINE, speed_kmh=20), "set action to 'slow'"),
        (feature(LINE, action="two_way", speed_kmh=20), "set action to 'slow'"),
        (feature(action="ban_turn"), "draw a line"),
        (feature(direction="forward"), "needs a line"),
        (feature(LINE, width_m=1e9), "at most"),
        (feature(way_id="High Street"), "no way id"),
        (feature(profiles=["lorry"]), "car, bike, foot"),
        (feature({"type": "Point", "coordinates": [500_000, 4_000_000]}), "CRS"),
        (feature({"type": "LineString", "coordinates": [[1, 1]]}), "not valid GeoJSON"),
    ],
)
def test_a_bad_edit_is_named(bad, message):
    with pytest.raises(rr.RoadrouteError, match=rf"(Edit|feature) 2\b.*{message}|{message} at.* 2"):
        rr.Scenario.of(collection(feature(), bad))


@pytest.mark.parametrize("content", [None, b"", b'{"type": "Feat', b"\x89PNG", b"[" * 99_999])
def test_a_file_that_is_no_scenario_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "works.geojson").write_bytes(content)
    with pytest.raises(rr.RoadrouteError, match=r"works\.geojson"):
        rr.Scenario.read(tmp_path / "works.geojson")


def test_settings_left_as_none_take_their_defaults():
    nothing = dict.fromkeys(["action", "direction", "width_m", "keep_open", "profiles"])
    assert rr.Edit(way_id=1, **nothing) == rr.Edit(way_id=1)


@pytest.mark.parametrize("edits", [[shapely.Point(0, 0)], ["close"]])
def test_a_scenario_holds_only_edits(edits):
    with pytest.raises(rr.RoadrouteError, match="not an Edit"):
        rr.Scenario(edits)


def test_too_many_edits_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "SCENARIO_EDITS", 2)
    with pytest.raises(rr.LimitError):
        rr.Scenario.of(collection(*[feature()] * 3))


WORDS = st.sampled_from(["slow", "ban_turn", "reverse", "two_way", "forward", "car", "", "1"])
KEYS = st.sampled_from(["type", "features", "geometry", "properties", "coordinates", "crs", "name"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
SETTINGS = st.sampled_from(["action", "direction", "way_id", "width_m", "speed_kmh", "keep_open"])
POSITION = st.tuples(st.sampled_from([10, 10.001, 10.002, -180]), st.sampled_from([0, -0.001, 90]))
PATH = st.lists(POSITION, max_size=5)
NESTING = {"Point": POSITION, "LineString": PATH, "MultiPoint": PATH}
NESTING |= dict.fromkeys(["Polygon", "MultiLineString"], st.lists(PATH, max_size=2))
GEOMETRY = st.one_of(
    st.fixed_dictionaries({"type": st.just(kind), "coordinates": positions})
    for kind, positions in NESTING.items()
)
FEATURES = st.builds(
    lambda geometry, properties: feature(geometry, **properties),
    GEOMETRY | JSON,
    st.dictionaries(SETTINGS, WORDS | JSON, max_size=2),
)
TOWN = scene("ABC\nDEF", [("ABC", {"oneway": "yes"}), "DEF", "AD", "BE"], step_m=111.195)


@settings(max_examples=400)
@given(st.dictionaries(KEYS, JSON) | FEATURES | st.builds(feature, GEOMETRY))
@pytest.mark.filterwarnings("ignore::roadroute.errors.RoadrouteWarning", "error::RuntimeWarning")
def test_any_json_is_refused_or_can_be_routed_on_and_saved(content):
    try:
        scenario = rr.Scenario.from_geojson(content)
    except rr.RoadrouteError:
        return
    assert TOWN.route("A", "F", scenario=scenario).status in ("ok", "no_route", "inside_closure")
    saved = json.loads(json.dumps(scenario.to_geojson(), allow_nan=False))
    assert len(rr.Scenario.from_geojson(saved)) == len(scenario)
