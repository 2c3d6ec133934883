"""Links, uploads and undo, without a browser."""

import base64
import zlib
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

import roadroute as rr
from roadroute.folders import DATA
from roadroute.routing.picking import toggle_road
from roadroute.web import link
from roadroute.web.cities import as_file, sample_city
from roadroute.web.link import query_of, visit_from
from roadroute.web.map_view import MapEvent
from roadroute.web.pointing import toggled
from roadroute.web.trip import Trip
from roadroute.web.units import distance, duration

FIELDS = ["sample", "profile", "stops", "cost", "avoid", "algorithm", "alternatives", "units"]
FIELDS += ["edits", "place", "upload", "network"]


def restored(visit):
    return visit_from(dict(parse_qsl(query_of(visit)[1:])), None)


def with_closure(visit):
    visit.edit(toggle_road(visit.network, visit.scenario, visit.trip.points[0], 500))
    assert visit.scenario.edits
    return visit


def test_a_link_holds_every_choice():
    visit = visit_from({"sample": "helsinki", "profile": "foot", "units": "mi"}, None)
    trip = Trip(cost="turns", avoid=("tolls", "ferries"), algorithm="astar", alternatives=True)
    visit.trip = trip.through(*visit.trip.points, (60.171234, 24.941234))
    copy = restored(with_closure(visit))
    assert (copy.city, copy.trip, copy.units) == (visit.city, visit.trip, "mi")
    assert (copy.network.profile, copy.scenario, copy.notice) == ("foot", visit.scenario, "")


def test_a_link_says_when_it_could_not_hold_the_scenario(monkeypatch):
    monkeypatch.setattr(link, "LONGEST_SCENARIO", 10)
    assert "too many" in restored(with_closure(visit_from({}, None))).notice


@pytest.mark.parametrize("field", FIELDS)
def test_a_link_cannot_name_a_file(field):
    visit = visit_from({field: str(DATA / "helsinki.osm.pbf")}, None)
    assert visit.city is sample_city("la-serena")
    assert not visit.scenario.edits


@given(st.dictionaries(st.sampled_from(FIELDS), st.text()))
def test_any_link_opens(query):
    assert visit_from(query, None).trip.points


@pytest.mark.parametrize(
    "content", [b"<OGRVRTDataSource/>", b"[1]", b"7", b" " * 50_000_000 + b"{}"], ids=len
)
def test_edits_that_are_no_scenario_get_a_notice(content):
    visit = visit_from({"edits": base64.urlsafe_b64encode(zlib.compress(content)).decode()}, None)
    assert visit.notice and not visit.scenario.edits


@pytest.mark.parametrize(
    "name", ["../../a.osm", "/a.osm", "C:\\a.osm", "..", "", "é" * 300 + ".osm"]
)
def test_an_upload_stays_in_its_own_folder_and_is_removed(name):
    with as_file(name, b"roads") as path:
        assert path.resolve().parent.name.startswith("roadroute-")
        assert path.read_bytes() == b"roads"
        assert path.name.endswith(".osm") == name.endswith(".osm")
    assert not path.parent.exists()


def test_a_scenario_left_behind_in_another_city_can_be_had_back():
    visit = with_closure(visit_from({}, None))
    closed = visit.scenario
    visit.move_to(sample_city("helsinki"))
    assert visit.scenario == rr.Scenario()
    assert visit.router().route(*visit.trip.points).status == "ok"
    visit.undo()
    assert visit.scenario == closed
    with pytest.warns(rr.RoadrouteWarning):
        assert visit.router().unmatched == [0]


def test_the_unedited_router_has_no_edits_however_long_the_history(monkeypatch):
    monkeypatch.setattr("roadroute.web.visit.UNDO_STEPS", 1)
    visit = with_closure(with_closure(with_closure(with_closure_at_end(visit_from({}, None)))))
    assert visit.router(edited=False).edited_roads.empty


def with_closure_at_end(visit):
    visit.edit(toggle_road(visit.network, visit.scenario, visit.trip.points[-1], 500))
    return visit


def test_times_and_distances_round_as_people_say_them():
    times = {
        0: "0 s",
        59.6: "1 min",
        200: "3 min 20 s",
        599.7: "10 min",
        3590: "1 h",
        3900: "1 h 5 min",
    }
    assert {seconds: duration(seconds) for seconds in times} == times
    assert [distance(m, "km") for m in (850, 999.6, 12_345)] == ["850 m", "1.0 km", "12.3 km"]
    assert [distance(m, "mi") for m in (30.48, 16_093)] == ["100 ft", "10.0 mi"]


def test_a_click_beside_the_route_closes_the_road_that_it_uses_and_another_reopens_it():
    visit = visit_from({}, None)
    route = visit.router().route(*visit.trip.points)
    for along in (0.2, 0.35, 0.5, 0.65):  # a dual carriageway, for the most part
        lon, lat = route.geometry.interpolate(along, normalized=True).coords[0]
        click = MapEvent("click", (lat + 0.0003, lon - 0.0003), 16, None, None)
        visit.edit(toggled(visit, click, route))
        detour = visit.router().route(*visit.trip.points)
        assert detour.duration_s > route.duration_s
        visit.edit(toggled(visit, click, detour))
        assert visit.scenario == rr.Scenario()
