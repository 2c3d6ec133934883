"""The Route page in Chromium, with every outside request blocked."""

import io
import json
from xml.etree import ElementTree

import geopandas as gpd
import pytest
import shapely
from playwright.sync_api import expect

import roadroute as rr
from roadroute.maps import palette
from roadroute.web.units import distance, duration

COQUIMBO, LA_SERENA, LAS_COMPANIAS = (
    (-29.9600, -71.3350),
    (-29.9050, -71.2480),
    (-29.8800, -71.2400),
)
A_PIXEL = 3e-4  # in degrees, at the opening zoom


@pytest.fixture(scope="module")
def network():
    return rr.sample()


def near(*points):
    return [pytest.approx(point, abs=A_PIXEL) for point in points]


def shows(visitor, route):
    """The map and the card show the route that the library gives."""
    expect(visitor.page.locator(".rr-figure")).to_have_text([duration(route.duration_s)])
    [line] = visitor.lines()
    drawn = shapely.LineString([(lon, lat) for lat, lon in line])
    return drawn.equals_exact(route.geometry, 1e-6)


def test_two_clicks_a_drag_a_closure_and_a_download(visitor, network, tmp_path):
    router, view = rr.Router(network), visitor.view
    assert shows(visitor, router.route(*visitor.stops))
    visitor.sees("Free-flow")

    visitor.click(COQUIMBO).sees("choose where to go")
    assert visitor.lines() == []
    visitor.click(LA_SERENA).drag("B", LAS_COMPANIAS)
    assert visitor.stops == near(COQUIMBO, LAS_COMPANIAS)
    before = router.route(*visitor.stops)
    assert shows(visitor, before)

    [old_line] = visitor.lines()
    on_route = before.geometry.interpolate(0.5, normalized=True).coords[0][::-1]
    visitor.press("Close roads").sees("Click a road").click(on_route)
    (tmp_path / "saved.geojson").write_bytes(visitor.download("Save"))
    scenario = rr.Scenario.read(tmp_path / "saved.geojson")
    detour = rr.Router(network, scenario=scenario).route(*visitor.stops)
    assert detour.duration_s > before.duration_s
    assert shows(visitor, detour)
    assert visitor.lines(palette.BEFORE) == [old_line]
    assert visitor.lines(palette.CLOSED)
    visitor.sees(f"+{duration(detour.duration_s - before.duration_s)}")

    saved = gpd.read_file(io.BytesIO(visitor.download("GeoJSON")))
    assert saved.geometry[0].equals_exact(detour.geometry, 1e-6)
    assert saved["duration_s"][0] == pytest.approx(detour.duration_s, abs=0.1)
    assert ElementTree.fromstring(visitor.download("GPX")).tag.endswith("gpx")

    visitor.click(on_route)
    assert shows(visitor, before)
    assert visitor.lines(palette.CLOSED) == []
    visitor.press("Undo")
    expect(visitor.page.locator(".rr-change").first).to_be_visible()
    assert shows(visitor.settle(), detour)
    assert visitor.view == view


def test_no_quick_or_repeated_click_is_lost(visitor):
    view = visitor.view
    for count in range(3, 8):
        visitor.press("Add stop")
        expect(visitor.page.locator(".rr-letter")).to_have_count(count)
    points = [COQUIMBO, LA_SERENA, LA_SERENA, LA_SERENA, LAS_COMPANIAS]
    for pixel in [visitor.pixel(point) for point in points]:
        visitor.page.mouse.click(*pixel)
    assert visitor.settle().stops[1:-1] == near(*points)

    visitor.page.get_by_text("Directions", exact=True).click()
    arrivals = visitor.page.locator(".rr-rows td", has_text="Arrive at")
    expect(arrivals).to_have_text([f"Arrive at {stop}" for stop in (*"BCDEF", "the destination")])

    visitor.page.mouse.dblclick(*visitor.pixel(COQUIMBO))
    assert visitor.settle().stops == near(COQUIMBO, COQUIMBO)
    assert visitor.view == view


def test_a_lagging_browser_does_not_undo_its_own_clicks(new_visitor, app):
    """Each click is sent with the boxes' old text, since no answer has arrived yet."""
    visitor, held, is_lagging = new_visitor(), [], False

    def delay_answers(browser_end):
        browser_end.connect_to_server().on_message(
            lambda m: held.append((browser_end, m)) if is_lagging else browser_end.send(m)
        )

    visitor.page.route_web_socket("**/stream", delay_answers)
    visitor.open(app)
    is_lagging = True
    for point in (COQUIMBO, LA_SERENA):
        visitor.page.mouse.click(*visitor.pixel(point))
        visitor.page.wait_for_timeout(500)
    is_lagging = False
    for browser_end, message in held:
        browser_end.send(message)
    assert visitor.settle().stops == near(COQUIMBO, LA_SERENA)
    box = visitor.page.get_by_label("Stop B", exact=True).first
    expect(box).to_have_value("{:.5f}, {:.5f}".format(*visitor.stops[1]))


def test_a_link_restores_the_route_and_other_visitors_are_untouched(visitor, new_visitor, app):
    other = new_visitor(800, 700).open(app)
    [example] = other.lines()
    visitor.press("Bike").page.wait_for_url("**profile=bike**")
    visitor.click(COQUIMBO).click(LA_SERENA).press("Options").press("Shortest").press("Miles")
    visitor.page.wait_for_url("**units=mi**")
    stops = visitor.stops
    assert visitor.click(LAS_COMPANIAS).stops == stops  # that click only shuts the menu
    visitor.press("Close roads").sees("Click a road")
    [line] = visitor.lines()
    visitor.click(line[len(line) // 2])
    card = visitor.page.inner_text(".rr-card")
    assert "Shortest" in card and " mi" in card and "changes" in card

    other.press("Swap").page.wait_for_url("**stops=-29.875**")
    assert other.settle().lines(palette.CLOSED) == []
    assert other.lines()[0][0] == pytest.approx(example[-1])

    other.open(visitor.page.url)
    assert other.lines() == visitor.lines()
    assert other.page.inner_text(".rr-card") == card


def test_typed_stops_directions_and_alternatives(visitor, network):
    visitor.type("Stop A", "29°57'36\"S 71°20'06\"W")
    visitor.page.wait_for_url("**stops=-29.960000,-71.335000**")
    visitor.type("Stop B", "ALVAREZ zorrilla")
    expect(visitor.page.get_by_label("Stop B", exact=True).first).to_have_value("Álvarez Zorrilla")
    routes = rr.Router(network).alternatives(*visitor.settle().stops)
    assert shows(visitor, routes[0])

    visitor.page.get_by_text("Directions", exact=True).click()
    steps = visitor.page.locator(".rr-rows td:first-child")
    expect(steps).to_have_text([step.instruction for step in routes[0].steps])

    visitor.press("Options").page.get_by_text("Show alternatives").click()
    visitor.sees("Route 2").press("Options").settle()
    assert len(visitor.lines(palette.ALTERNATIVE)) == len(routes) - 1 > 0
    others = shapely.union_all([route.geometry for route in routes if route is not routes[1]])
    visitor.click(
        max(routes[1].geometry.coords, key=lambda at: others.distance(shapely.Point(at)))[::-1]
    )
    visitor.sees(distance(routes[1].distance_m, "km"))
    assert shows(visitor, routes[1])

    visitor.type("Stop A", "Nowhere Lane")
    visitor.sees("No street here is called")
    visitor.type("Stop A", "-29.9, -71.5")
    visitor.sees(rr.Router(network).route((-29.9, -71.5), visitor.stops[1]).reason)


def test_pages_share_the_view_and_the_scenario_and_roads_can_be_clicked(visitor, network):
    [line] = visitor.lines()
    visitor.press("Close roads").sees("Click a road").click(line[len(line) // 2])
    roads = network.roads[:10_000].dropna(subset="name")
    road = roads.iloc[shapely.length(roads.geometry.to_numpy()).argsort()[-100]]
    middle = road.geometry.interpolate(0.5, normalized=True).coords[0][::-1]
    visitor.page.evaluate(
        "at => void document.querySelector('.rr-map').map.setView(at, 17, {animate: false})", middle
    )
    pixel = visitor.pixel(middle)

    visitor.page.get_by_text("All roads").first.click()
    assert visitor.sees("1 edits").settle().pixel(middle) == pixel
    visitor.click(middle).sees(f"clicked {[road['name']]}")


def test_tiles_show_when_they_can_be_had(new_visitor, app):
    visitor, referers = new_visitor(800, 700, color_scheme="dark"), set()

    def serve_tile(route):
        referers.add(route.request.headers["referer"])
        tile = '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"/>'
        route.fulfill(body=tile, content_type="image/svg+xml")

    visitor.context.route("https://tile.openstreetmap.org/**", serve_tile)
    page = visitor.open(app).page
    expect(page.locator("img.leaflet-tile-loaded").first).to_be_visible()
    expect(page.locator(".rr-dark .leaflet-control-attribution")).to_contain_text("OpenStreetMap")
    assert referers == {app}
    box = page.locator(".rr-map").bounding_box()
    assert (box["x"] + box["width"], box["y"] + box["height"]) == (800, 700)


def test_a_scenario_file_opens(visitor):
    flood = shapely.geometry.mapping(shapely.box(-71.30, -29.96, -71.29, -29.94))
    feature = {"type": "Feature", "geometry": flood, "properties": {"label": "**Flood** <b>x</b>"}}
    layer = json.dumps({"type": "FeatureCollection", "features": [feature]})
    visitor.press("Open file").upload("flood.geojson", layer.encode())
    visitor.sees("Closed: **Flood** <b>x</b>").settle()
    assert visitor.lines(palette.CLOSED, wider_than=2)
