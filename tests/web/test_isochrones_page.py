"""The Isochrones page in Chromium."""

import io

import geopandas as gpd
from playwright.sync_api import expect

import roadroute as rr
from roadroute.files.exports import to_bytes
from roadroute.maps import palette
from roadroute.maps.reach import BANDS

COQUIMBO, LA_SERENA, SEA = (-29.9500, -71.3380), (-29.9050, -71.2480), (-29.9000, -71.3200)


def pins(visitor):
    return visitor.page.evaluate(
        """Object.values(document.querySelector('.rr-map').map._layers)
            .filter(layer => layer instanceof L.Marker)
            .map(pin => [pin.getLatLng().lat, pin.getLatLng().lng])"""
    )


def test_several_points_typed_minutes_roads_and_a_closure(new_visitor, app, tmp_path):
    visitor, network = new_visitor().open(app + "isochrones"), rr.sample()
    visitor.click(SEA).sees("A is left out. The point is")
    visitor.click(COQUIMBO).press("Add points").sees("Click to add").click(LA_SERENA)
    points = pins(visitor)
    assert len(points) == 2
    areas = rr.Router(network).isochrones(points)
    assert visitor.download("GeoJSON") == to_bytes(areas, "geojson")
    visitor.sees(f"{areas['area_km2'][2]:.1f} km²")

    for typed, answer in (("<b>x</b>", "“<b>x</b>” is not a time limit"), ("2.5", "Within 2.5")):
        visitor.page.get_by_role("combobox", name="Minutes").fill(typed)
        visitor.page.get_by_role("option").last.click()
        visitor.sees(answer).settle().page.keyboard.press("Escape")
    legend = visitor.page.locator(".rr-legend .rr-key")
    expect(legend).to_have_text([f"Within {limit} min" for limit in (2.5, 5, 10, 15)])

    visitor.press("To here").page.get_by_text("Roads", exact=True).click()
    visitor.sees("km of road").settle()
    [nearest] = visitor.lines(BANDS[0], wider_than=0)
    visitor.press("Close roads").sees("Click a road").click(nearest[len(nearest) // 2])
    assert visitor.lines(palette.CLOSED)
    (tmp_path / "saved.geojson").write_bytes(visitor.download("Save"))
    roads = rr.Router(network, tmp_path / "saved.geojson").isochrones(
        points, [2.5, 5, 10, 15], direction="to", kind="roads"
    )
    assert gpd.read_parquet(io.BytesIO(visitor.download("Parquet"))).geometry.equals(roads.geometry)
