"""Maps saved to a file, opened in a browser with no connection."""

import folium
import geopandas as gpd
import numpy as np
import pytest
import shapely

from roadroute.maps import palette
from roadroute.maps.base import roads_near, standalone_map
from roadroute.maps.drawing import layer_script
from roadroute.maps.layers import Key, Pin, areas, dots, legend, lines, pins
from roadroute.maps.routes import route_map
from roadroute.maps.studies import shaded_zones
from tests.support.browser import Visitor, chromium

HOSTILE = "{{7*7}} {% x <b>x</b> </script><img src=x onerror=alert(1)> `${1}` \\ ' \" \u2028é"
# One street through the middle of the view, and one far away.
ROADS = np.array([(9, 45), (9.01, 45), (12, 48), (12.1, 48)]), np.array([0, 2, 4]), np.uint8([3, 0])
BOUNDS = 9, 44.995, 9.01, 45.005
STREET = shapely.LineString([(9, 45), (9.01, 45)])


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser, tmp_path):
    visitor = Visitor(browser, 800, 600)

    def open_(page):
        path = tmp_path / "mapa de José.html"
        page.save(path)
        visitor.page.goto(path.as_uri())
        visitor.page.evaluate(f"window.shown = {page.get_name()}; null")
        return visitor.page

    yield open_
    assert (visitor.errors, visitor.blocked) == ([], [])
    visitor.context.close()


def pixel(page, lat, lon):
    at = page.evaluate("at => shown.latLngToContainerPoint(at)", [lat, lon])
    return at["x"], at["y"]


def color_at(page, lat, lon):
    """The colour of the topmost canvas that is painted there."""
    rgb = page.evaluate(
        """async ([x, y]) => {
            await new Promise(requestAnimationFrame);
            return [...document.querySelectorAll("canvas")].map(canvas => {
                const box = canvas.getBoundingClientRect(), scale = canvas.width / box.width;
                const pen = canvas.getContext("2d");
                return [...pen.getImageData((x - box.x) * scale, (y - box.y) * scale, 1, 1).data];
            }).findLast(rgba => rgba[3])?.slice(0, 3);
        }""",
        pixel(page, lat, lon),
    )
    return rgb and "#" + bytes(rgb).hex()


def test_a_saved_route_is_painted_offline(opened):
    page = opened(route_map(STREET, [(45, 9), (45, 9.01)], ROADS))
    assert color_at(page, 45, 9.005) == palette.ROUTE
    assert page.locator(".rr-pin").all_inner_texts() == ["A", "B"]
    assert "OpenStreetMap" in page.inner_text(".leaflet-control-attribution")


def test_without_a_route_the_stops_show_over_the_roads(opened):
    page = opened(route_map(None, [(45, 9), (45, 9.01)], ROADS))
    assert color_at(page, 45, 9.005) not in (None, palette.ROUTE)
    assert color_at(page, 45.001, 9.005) is None
    assert page.locator(".rr-pin").count() == 2


def test_text_stays_text(opened):
    layers = [
        lines([None, shapely.LineString(), STREET], "red", tooltips=["a", np.nan, HOSTILE]),
        legend([Key(HOSTILE, "red")], title=HOSTILE),
        pins([Pin((45.003, 9.002), HOSTILE)]),
    ]
    page = opened(standalone_map(layers, ROADS, BOUNDS))
    page.mouse.move(*pixel(page, 45, 9.005))
    for selector in (".leaflet-tooltip", ".rr-legend-title", ".rr-key", ".rr-pin"):
        assert page.text_content(selector) == HOSTILE


def test_each_shape_has_its_own_style_and_areas_keep_their_holes(opened):
    ring = shapely.box(9, 45.001, 9.004, 45.004) - shapely.box(9.001, 45.002, 9.003, 45.003)
    two_parts = shapely.MultiPolygon([ring, shapely.box(9.008, 45.001, 9.01, 45.004)])
    layers = [
        areas([two_parts, shapely.box(9, 44.996, 9.004, 44.999)], ["#ff0000", "#00ff00"], 1),
        dots(shapely.points([(9.008, 44.997)]), "#0000ff"),
    ]
    page = opened(standalone_map(layers, ROADS, BOUNDS))
    assert color_at(page, 45.0015, 9.002) == color_at(page, 45.002, 9.009) == "#ff0000"
    assert color_at(page, 45.0025, 9.002) is None
    assert color_at(page, 44.997, 9.002) == "#00ff00"
    assert color_at(page, 44.997, 9.008) == "#0000ff"


def test_a_page_holds_only_the_roads_near_it():
    lon_lat, first, importance = roads_near(ROADS, BOUNDS)
    assert lon_lat.tolist() == [[9, 45], [9.01, 45]]
    assert (first.tolist(), importance.tolist()) == ([0, 2], [3])


def test_whole_values_get_whole_bands():
    zones = gpd.GeoDataFrame(geometry=[shapely.box(*BOUNDS)] * 2)
    _, keys = shaded_zones(zones, np.array([1.0, 2.0]), "people")
    assert [key.label for key in keys] == ["0 to 1 people", "1 to 2 people"]


def test_equal_layers_have_equal_scripts():
    assert layer_script(lines([STREET], "red")) == layer_script(lines([STREET], "red"))
    assert layer_script(lines([STREET], "red")) != layer_script(lines([STREET], "blue"))


def test_foliums_own_layers_have_scripts_too(opened):
    page = opened(standalone_map([], ROADS, BOUNDS))
    layer = folium.FeatureGroup().add_child(folium.PolyLine([(45, 9), (45, 9.01)], color="#ff0000"))
    page.evaluate("script => void new Function('group', script)(shown)", layer_script(layer))
    assert color_at(page, 45, 9.005) == "#ff0000"
