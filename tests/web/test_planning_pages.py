"""The Closures, Critical roads and Coverage pages in Chromium, checked against the library."""

import io
import json
import zipfile
from urllib.parse import urlencode

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect

import roadroute as rr
from roadroute.maps import palette
from roadroute.maps import studies as colors
from roadroute.routing.picking import road_edit
from roadroute.studies import wording
from roadroute.web.cities import sample_city
from roadroute.web.link import packed_scenario
from roadroute.web.visit import Visit
from tests.support.browser import MAP

HOSTILE = "<img src=x onerror=alert(1)> **b** {{7*7}} =1+1"
ZONES = rr.DATA / "la-serena-zones.geojson"
TRIPS = rr.DATA / "la-serena-invented-trips.csv"
BRIDGE = rr.DATA / "la-serena-bridge-closed.geojson"
ON_THE_BRIDGE = (-29.8943, -71.25587)


@pytest.fixture(scope="module")
def network():
    return rr.sample()


@pytest.fixture(scope="module", autouse=True)
def demand(network):
    """Used once here, so that the app finds the kernels compiled."""
    demand = rr.Demand.from_zones(ZONES)
    rr.impact(network, BRIDGE, demand).report()
    return demand


def link(app, page, scenario=None, sample="la-serena"):
    visit = Visit(sample_city(sample), history=[rr.Scenario.of(scenario)])
    return f"{app}{page}?{urlencode({'sample': sample, 'edits': packed_scenario(visit)})}"


def zoom(visitor, point, level=17):
    visitor.page.evaluate(f"void {MAP}.setView({list(point)}, {level}, {{animate: false}})")
    return visitor


def along(line, share):
    return line.interpolate(share, normalized=True).coords[0][::-1]


def choose(visitor, box, option):
    visitor.page.get_by_role("combobox", name=box).click()
    visitor.page.get_by_role("option", name=option).first.click()
    return visitor


def tab(visitor, name):
    visitor.page.get_by_role("tab", name=name).click()
    return visitor


def give(visitor, label, name, content):
    """Upload to the box with this label."""
    box = visitor.page.get_by_test_id("stFileUploader").filter(has_text=label)
    with visitor.page.expect_response("**/upload_file/**"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        box.locator("input").set_input_files(file)
    return visitor.settle()


def saved(visitor):
    return rr.Scenario.from_geojson(json.loads(visitor.settle().download("Save")))


def shows(visitor, study):
    names = "delayed", "cut_off", "added_vehicle_hours", "added_vehicle_km"
    figures = [wording.number(study.summary[name]) for name in names]
    expect(visitor.page.locator(".rr-card b")).to_have_text(figures)
    visitor.sees(wording.verdict(study.summary)).settle()


def test_draw_a_closure_read_the_result_and_open_its_report_offline(
    new_visitor, app, network, demand, tmp_path
):
    visitor = new_visitor().open(f"{app}closures").sees("What happens if a road closes?")
    zoom(visitor, ON_THE_BRIDGE).click(ON_THE_BRIDGE)
    visitor.page.locator(".st-key-open_edit_0 button:visible").click()
    visitor.type("Label", HOSTILE)
    visitor.sees(f"Closed: {HOSTILE}")
    study = rr.impact(network, saved(visitor), demand, cost_per_hour=12)
    assert study.summary["delayed"] > 1000
    shows(visitor, study)
    assert visitor.lines(colors.GAINED) and visitor.lines(palette.CLOSED)
    expect(visitor.page.locator(".rr-results td").first).to_have_text(study.top_streets["name"][0])
    visitor.press("Costs").type("Cost per hour", "12")
    visitor.sees(f"this costs {wording.number(study.summary['cost'])}").page.keyboard.press(
        "Escape"
    )

    (report := tmp_path / "report.html").write_bytes(visitor.settle().download("Download report"))
    reader = new_visitor(offline=True)
    reader.page.goto(report.as_uri())
    expect(reader.page.locator("h1")).to_have_text(HOSTILE)
    reader.sees(wording.verdict(study.summary)).sees("12 for each hour").sees("Invented station")
    expect(reader.page.frame_locator("iframe").first.locator(".rr-legend")).to_be_visible()
    assert reader.blocked == []


def test_the_bridge_study_opens_in_one_click_and_compares_with_another_option(
    new_visitor, app, network, demand
):
    visitor = new_visitor().open(f"{app}closures").press("close the Elqui bridge")
    both = rr.impact(network, BRIDGE, demand)
    shows(visitor, both)
    tab(visitor, "Delays").sees("Average delay").sees(wording.number(both.histogram["trips"][0]))
    tab(visitor, "Cut off").sees("cannot be")
    tab(visitor, "Diversions").sees(both.diversions["via"][0])

    tab(visitor, "Compare options").type("Name of the option", HOSTILE)
    visitor.sees("the next option").page.locator(".st-key-remove_edit_1 button:visible").click()
    one = rr.impact(network, both.router.scenario.without(1), demand)
    shows(visitor, one)
    visitor.press("Keep as an option").sees("Least harm: Option 1")
    hours = [wording.number(study.summary["added_vehicle_hours"]) for study in (both, one)]
    expect(visitor.page.locator("tr", has_text="Extra hours").locator(".rr-number")).to_have_text(
        hours
    )
    expect(visitor.page.locator(".rr-results th")).to_have_text(
        ["Sample zones", HOSTILE, "Option 1"]
    )
    assert b"2 options compared" in visitor.download("Report on all")
    shows(visitor.press("Show"), both)


def test_each_tool_makes_its_edit(new_visitor, app):
    network = rr.sample("helsinki")
    roads, router = network.roads, rr.Router(network)
    one_way = roads[roads["backward_speed_kmh"].isna() & (roads["highway"] == "residential")]
    road = one_way.loc[one_way["length_m"].idxmax()]
    start, middle, end = (along(road.geometry, share) for share in (0.25, 0.5, 0.75))
    visitor = new_visitor().open(link(app, "closures", sample="helsinki"))

    def made(words):
        """The edit that the list describes so, and what it takes. It is then undone."""
        expect(visitor.page.locator(".st-key-scenario").first).to_contain_text(words)
        scenario = saved(visitor)
        visitor.press("Undo").sees("None yet").settle()
        return scenario.edits[0], rr.Router(network, scenario).edited_roads

    def use(action, hint):
        return zoom(choose(visitor, "What to do", action).sees(hint).settle(), middle)

    zoom(visitor.press("Stretch").sees("stretch starts"), middle).click(start).click(end)
    visitor.sees("synthetic trips")
    _, taken = made("Closed: ")
    assert taken["length_m"].sum() == pytest.approx(router.route(start, end).distance_m, abs=3)

    use("Reverse", "stretch starts").click(start).click(end)
    _, taken = made("One-way reversed")
    assert taken["length_m"].sum() == pytest.approx(road["length_m"], abs=0.1)

    use("Close one direction", "would enter").click(end).click(start).sees("in the other order")
    visitor.click(start).click(end)
    assert made("Closed in one direction")[0].direction == "forward"

    onward = roads[roads.touches(shapely.Point(road.geometry.coords[-1]))].drop(road.name)
    after = min(
        (along(line, 0.5) for line in onward.geometry),
        key=lambda point: router.route(end, point).duration_s or 1e9,
    )
    use("Ban a turn", "leads into").click(end).click(after)
    ban, _ = made("Turn banned")
    banned = rr.Router(network, rr.Scenario([ban])).route(end, after)
    assert (banned.duration_s or 1e9) > router.route(end, after).duration_s

    use("Make two-way", "stretch starts").press("Road").sees("change it").click(middle)
    assert list(made("Made two-way")[1]["road_id"]) == [road["road_id"]]

    use("Slow down", "change it").press("By name").type("Street name", "nowhere at all")
    visitor.sees("No street here").type("Street name", "katu")
    choose(choose(visitor, "New speed", "to 10 km/h"), "Matching streets", "1. ")
    slow, taken = made("Speed set to 10 km/h")
    assert slow.speed_kmh == 10
    assert set(taken["name"]) == {network.find_streets("katu")[0].name}


def test_an_area_is_drawn_spares_a_road_and_is_opened_again(new_visitor, app, network):
    visitor = new_visitor().open(f"{app}closures").press("Area").sees("each corner")
    lat, lon = ON_THE_BRIDGE
    corners = [(lat - 6e-4, lon - 5e-4), (lat - 6e-4, lon + 5e-4), (lat - 9e-4, lon + 5e-4)]
    zoom(visitor, ON_THE_BRIDGE)
    for corner in (*corners, (lat - 9e-4, lon - 5e-4), corners[0]):
        visitor.click(corner)

    def ways():
        return set(rr.Router(network, saved(visitor)).edited_roads["way_id"])

    visitor.sees("Untick one")
    assert ways() == {381559211, 381815880}
    address = visitor.page.evaluate("location.search")
    visitor.page.get_by_role("checkbox", name="Way 381559211").press("Space")
    visitor.page.wait_for_function("old => location.search !== old", arg=address)
    assert ways() == {381815880}

    file = visitor.download("Save")
    visitor.press("Open file").page.get_by_text("Add it to the present changes").click()
    visitor.settle().upload("again.geojson", file).sees("Road changes (2)")


def test_own_trips_and_zones_take_the_place_of_the_sample(new_visitor, app, network):
    visitor = new_visitor().open(link(app, "closures", BRIDGE))
    tab(visitor.press("Change trips"), "Your trips")
    give(visitor, "from_lat", "bad.csv", b"a,b\n1,2\n").press("Use these trips").sees(
        "no from_lat column"
    )
    give(visitor, "from_lat", "survey.csv", TRIPS.read_bytes()).press("Use these trips")
    study = rr.impact(network, BRIDGE, TRIPS)
    shows(visitor, study)
    with zipfile.ZipFile(io.BytesIO(visitor.download("All data"))) as folder:
        assert {"report.html", "scenario.geojson", "roads.geojson"} <= set(folder.namelist())
        assert list(pd.read_csv(folder.open("trips.csv"))["status"]) == list(study.trips["status"])

    between = pd.DataFrame({"from_zone": [91, 1], "to_zone": [1, 97], "trips": [70, 30]})
    give(visitor.press("Change trips"), "population", "zones.geojson", ZONES.read_bytes())
    give(visitor, "between the zones", "od.csv", between.to_csv(index=False).encode())
    shows(
        visitor.press("Use these zones"),
        rr.impact(network, BRIDGE, rr.Demand.from_zones(ZONES, between)),
    )
    tab(visitor.press("Change trips"), "No data").press("Synthetic trips")
    shows(visitor, rr.impact(network, BRIDGE))


def test_a_ranked_road_becomes_the_scenario(new_visitor, app):
    network = rr.sample("helsinki")
    ranking = rr.critical_roads(network)
    visitor = new_visitor().open(link(app, "critical-roads", sample="helsinki"))
    visitor.press("Rank the roads").sees("roads are ranked").sees("(synthetic trips)").settle()
    table = pd.read_csv(io.BytesIO(visitor.download("CSV")))
    assert list(table["road_id"]) == list(ranking["road_id"])

    expect(visitor.page.get_by_test_id("glide-cell-0-0")).to_have_text(ranking["name"][0])
    visitor.click_first_row()
    visitor.sees("Open the full study")
    assert saved(visitor) == rr.Scenario([road_edit(network, int(ranking["road_id"][0]))])

    road = ranking.loc[ranking["length_m"][1:30].idxmax()]
    zoom(visitor, along(road.geometry, 0.5), 18).click(along(road.geometry, 0.5))
    study = rr.impact(network, saved(visitor))
    assert study.summary["added_vehicle_hours"] == pytest.approx(road["added_hours"])
    shows(visitor.press("Open the full study").sees("Download report"), study)


def test_cover_before_and_after_with_invented_clicked_and_uploaded_facilities(
    new_visitor, app, network
):
    def counts(facilities, minutes, direction="from"):
        zones = rr.coverage(
            network, facilities, ZONES, minutes, scenario=BRIDGE, direction=direction
        )
        names = "covered_before", "covered_after", "lost_cover", "changed_facility"
        figures = [wording.number(zones[name].sum()) for name in names]
        expect(visitor.page.locator(".rr-card b")).to_have_text(figures)
        visitor.settle()
        return zones

    visitor = new_visitor().open(link(app, "coverage", BRIDGE)).sees("facilities are invented")
    zones = counts(rr.DATA / "la-serena-invented-facilities.csv", 4)
    downloaded = gpd.read_file(io.BytesIO(visitor.download("GeoJSON")))
    assert list(downloaded["lost_cover"]) == pytest.approx(list(zones["lost_cover"]), abs=0.1)
    tab(visitor, "Nearest changes").sees("People whose nearest changes").settle()

    centre = (-29.9022, -71.2530)
    zoom(visitor, centre, 15).click(centre).sees("Facilities (1)")
    expect(visitor.page.get_by_text("invented")).to_have_count(0)
    visitor.click(centre).sees("Facilities (0)")

    own = pd.DataFrame({"id": [HOSTILE, "At sea"], "lat": [centre[0], 0], "lon": [centre[1], -9]})
    give(
        visitor.press("Upload facilities"), "lat, lon", "own.csv", own.to_csv(index=False).encode()
    )
    visitor.press("Use these facilities").sees("near a road: At sea").type("Within minutes", "6")
    tab(choose(visitor, "Travelling", "To a facility"), "Not covered")
    counts([centre], 6, "to")
    visitor.sees(HOSTILE).sees("Streets within 6 min")


def test_eight_visitors_at_once_each_get_their_own_answer(new_visitor, app):
    network, demand = rr.sample("helsinki"), rr.Demand.synthetic()
    roads = rr.critical_roads(network, demand).drop_duplicates("added_hours")["road_id"][:8]
    scenarios = [rr.Scenario([road_edit(network, int(road))]) for road in roads]
    visitors = [new_visitor(900, 600) for _ in scenarios]
    for visitor, scenario in zip(visitors, scenarios, strict=True):
        visitor.page.goto(link(app, "closures", scenario, "helsinki"), wait_until="commit")
    for visitor, scenario in zip(visitors, scenarios, strict=True):
        visitor.page.wait_for_selector(".rr-card", timeout=90_000)
        shows(visitor, rr.impact(network, scenario, demand))
