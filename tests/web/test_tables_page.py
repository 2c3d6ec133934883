"""The Tables page in Chromium."""

import io

import geopandas as gpd
import pandas as pd
import pyproj
import pytest
from playwright.sync_api import expect

import roadroute as rr
from roadroute.files.exports import to_bytes
from roadroute.maps import palette
from tests.support.browser import MAP

TRIPS = rr.DATA / "la-serena-invented-trips.csv"
BRIDGE = rr.DATA / "la-serena-bridge-closed.geojson"
HOSTILE = "<img src=x onerror=alert(1)> **{{7*7}}**"
MESSY = f"""\ufeffSurvey of March;;;;

ID;{HOSTILE};Origin Lng;dest_lat;DEST_LON
007;-29,9600;-71,3350;-29,9050;-71,2480
;;;;
=1+1;-71,3350;-29,9600;-29,9050;-71,2480
{HOSTILE};<b>north</b>;-71,3350;-29,9050;-71,2480
"""


@pytest.fixture
def analyst(new_visitor, app):
    return new_visitor().open(app + "tables")


def listed(visitor):
    rows = visitor.page.locator(".rr-grid:visible tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


@pytest.mark.filterwarnings("ignore:.*non conformant file extension")
def test_sample_trips_are_routed_under_the_scenario_and_download_in_every_format(analyst):
    router = rr.Router(rr.sample(), BRIDGE)
    routes, flows = router.routes(TRIPS), router.flows(TRIPS)
    failed = routes[routes["status"] != "ok"]
    analyst.sees("invented").press("Sample trips").sees("of 200 trips routed").settle()
    analyst.press("Open file").upload("bridge.geojson", BRIDGE.read_bytes())
    analyst.sees("Road changes (").settle().page.locator(
        ".rr-title"
    ).first.click()  # shuts the menu

    expect(analyst.page.locator(".rr-figure")).to_have_text([str(200 - len(failed))])
    for status, count in routes["status"].value_counts().items():
        expect(analyst.page.locator(".rr-rows tr", has_text=status).first).to_contain_text(
            str(count)
        )
    assert [row[1:4] for row in listed(analyst)[1:]] == (
        failed[["status", "reason", "id"]].to_numpy().tolist()
    )
    assert len(analyst.lines(wider_than=0)) == len(flows)
    assert analyst.lines(palette.CLOSED)

    assert analyst.download("CSV") == to_bytes(routes, "csv")
    assert analyst.download("GeoJSON") == to_bytes(routes, "geojson")
    assert gpd.read_parquet(io.BytesIO(analyst.download("Parquet"))).geometry.equals(
        routes.geometry
    )
    analyst.press("Flows").page.wait_for_selector("[class*=st-key-download-flows]")
    saved = gpd.read_file(io.BytesIO(analyst.settle().download("GeoPackage")))
    assert saved["flow"].tolist() == flows["flow"].tolist()

    analyst.page.get_by_label("On the map").get_by_text("Routes").click()
    expect(analyst.page.locator(".rr-legend")).to_contain_text("Routes")
    assert len(analyst.settle().lines(wider_than=0)) == 200 - len(failed)


def test_a_messy_upload_with_hostile_text(analyst):
    analyst.upload("notes.docx", b"PK").sees("notes.docx is not a kind of table")
    analyst.press("Another table").sees("Sample trips").settle()
    analyst.upload("**encuesta** ñ.csv", MESSY.encode()).sees("**encuesta** ñ.csv")
    analyst.press("Route 3 trips").sees("The table has no from_lat column").settle()
    analyst.choose("From: latitude or y", HOSTILE).press("Route 3 trips").sees("of 3 trips routed")

    header, swapped, unreadable = listed(analyst.settle())
    assert header[3:5] == ["ID", HOSTILE]
    assert "swapped" in swapped[2]
    assert unreadable[:2] + unreadable[3:5] == ["3", "invalid", HOSTILE, "<b>north</b>"]
    assert analyst.page.locator("img[src=x]").count() == 0
    saved = pd.read_csv(io.BytesIO(analyst.download("CSV")), dtype={"ID": str})
    assert saved["ID"].tolist() == ["007", "'=1+1", HOSTILE]
    route = rr.Router(rr.sample()).route((-29.96, -71.335), (-29.905, -71.248))
    assert saved["duration_s"][0] == pytest.approx(route.duration_s)

    analyst.go_to("Route").sees("Directions").go_to("Tables").sees("of 3 trips routed")


def test_projected_places_give_a_matrix_long_and_wide(analyst):
    points = [(-29.96, -71.335), (-29.905, -71.248), (-29.88, -71.24)]
    x, y = pyproj.Transformer.from_crs(4326, 32719).transform(*zip(*points, strict=True))
    places = pd.DataFrame({"id": [HOSTILE, "b", "c"], "X": x, "Y": y})
    analyst.upload("places.parquet", places.to_parquet()).press("Make a matrix of 3 places")
    analyst.sees("name their CRS").press("Columns").sees("Make a matrix").settle()
    analyst.type("CRS, if x and y are projected", "nonsense")
    analyst.press("Make a matrix").sees("'nonsense' is not a coordinate system").settle()
    analyst.type("CRS, if x and y are projected", "EPSG:32719")
    analyst.press("Make a matrix").sees("of 9 pairs routed").settle()

    seconds = rr.Router(rr.sample()).matrix(points).duration_s.to_numpy()
    assert listed(analyst)[1] == [HOSTILE, *(f"{time / 60:.1f}" for time in seconds[0])]
    long = pd.read_parquet(io.BytesIO(analyst.download("Parquet")))
    assert long["duration_s"].to_numpy() == pytest.approx(seconds.ravel(), abs=0.01)
    analyst.press("Wide, seconds").page.wait_for_selector("[class*=st-key-download-duration]")
    wide = pd.read_csv(io.BytesIO(analyst.settle().download("CSV")), index_col=0)
    assert wide.to_numpy() == pytest.approx(seconds, abs=0.01)

    analyst.page.evaluate(f"at => void {MAP}.setView(at, 15, {{animate: false}})", points[0])
    analyst.page.mouse.move(*analyst.pixel(points[0]))
    expect(analyst.page.locator(".leaflet-tooltip")).to_have_text(HOSTILE)
