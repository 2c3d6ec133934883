import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import osmnx
import pytest
import shapely

import roadroute as rr
from roadroute.cli.main import main
from roadroute.errors import DownloadError, LimitError, RoadrouteError
from roadroute.folders import DATA
from roadroute.osm import areas, servers
from roadroute.osm.download import download_roads
from roadroute.osm.pbf import read_osm
from roadroute.osm.raw import MISSING
from tests.support.overpass import StandIn, match

HELSINKI = DATA / "helsinki.osm.pbf"
CENTRE = (24.935, 60.164, 24.954, 60.179)
ONE_STREET = [
    {"type": "node", "id": 1, "lon": 24.94, "lat": 60.17},
    {"type": "node", "id": 2, "lon": 24.95, "lat": 60.17},
    {"type": "way", "id": 3, "nodes": [1, 2], "tags": {"highway": "residential"}},
]


@pytest.fixture
def serve(monkeypatch, tmp_path, request):
    """Start a stand-in, and point downloads at it and at an empty cache."""
    monkeypatch.setenv("ROADROUTE_CACHE", str(tmp_path))
    monkeypatch.setattr(servers, "RETRY_WAITS_S", (0, 0))

    def start(stand_in):
        stand_in.__enter__()
        request.addfinalizer(stand_in.__exit__)
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        return stand_in

    return start


@pytest.fixture
def server(serve):
    return serve(StandIn(ONE_STREET))


@pytest.fixture(scope="module")
def helsinki():
    return StandIn.of_extract(HELSINKI)


def contents(raw):
    """The ways with a node on the map, the tagged nodes and the restrictions, as plain values."""
    ways = {}
    for row, way_id in enumerate(raw.way_ids.tolist()):
        span = slice(*raw.way_first[row : row + 2])
        if (raw.lon_lat[span] != MISSING).any():
            ways[way_id] = (
                raw.way_tags.of(row),
                raw.node_ids[span].tolist(),
                raw.lon_lat[span].tolist(),
            )
    nodes = {node: raw.node_tags.of(row) for row, node in enumerate(raw.tagged_node_ids.tolist())}
    return ways, nodes, raw.restrictions


@pytest.mark.parametrize("split_by", [None, "tiles", "osmnx"])
def test_a_download_equals_the_extract(serve, helsinki, monkeypatch, split_by):
    server = serve(helsinki)
    if split_by == "tiles":
        monkeypatch.setattr(areas, "TILE_M", 1200)
    if split_by == "osmnx":
        monkeypatch.setattr(osmnx.settings, "max_query_area_size", 3e6)
    raw = download_roads(CENTRE, margin_m=200)
    assert contents(raw) == contents(read_osm(HELSINKI))
    assert len(raw.restrictions) == 45
    assert raw.source.date == "2019-04-01"
    assert (len(server.requests) > 3) == bool(split_by)


def test_every_restriction_on_a_downloaded_way_comes_with_it(serve, helsinki):
    serve(helsinki)
    part, whole = download_roads((24.936, 60.165, 24.937, 60.166), margin_m=0), read_osm(HELSINKI)
    ways = {("w", way) for way in part.way_ids.tolist()}
    needed = [r for r in whole.restrictions if any(member[:2] in ways for member in r.members)]
    assert 0 < len(needed) < len(whole.restrictions)
    assert all(restriction in part.restrictions for restriction in needed)


def test_recorded_replies(serve, test_data):
    def recorded(name):
        return json.loads((test_data / "osmnx" / f"{name}_seoul-nangok_2026.json").read_bytes())

    elements = recorded("overpass")["elements"]
    serve(StandIn(elements)).places["nangok-dong"] = recorded("nominatim")
    raw = download_roads("Nangok-dong")
    assert raw.source.name == "Nangok-dong, Gwanak-gu, Seoul, South Korea"
    assert {way: (tags, nodes) for way, (tags, nodes, _) in contents(raw)[0].items()} == {
        way["id"]: (way["tags"], way["nodes"]) for way in elements if way["type"] == "way"
    }


def test_the_margin_reaches_roads_outside_the_area(server):
    beside = (24.94, 60.18, 24.95, 60.19)
    assert download_roads(beside).way_ids.tolist() == [3]
    with pytest.raises(DownloadError, match="no roads"):
        download_roads(beside, margin_m=0)


def test_the_sea_between_remote_parts_is_left_out(server):
    islands = shapely.MultiPolygon([shapely.box(*CENTRE), shapely.box(28, 62, 28.1, 62.1)])
    assert download_roads(islands).way_ids.tolist() == [3]
    assert len(server.requests) == 6


def test_a_cached_place_needs_no_server(server):
    server.places["helsinki"] = [match("Helsinki, Finland", shapely.box(*CENTRE))]
    steps = []
    first = download_roads("Helsinki", progress=steps.append)
    again = download_roads(" helsinki ")
    assert (contents(again), again.source) == (contents(first), first.source)
    assert [request.path for request in server.requests] == ["/search"] + ["/api/interpreter"] * 3
    assert all(request.user_agent.startswith("roadroute") for request in server.requests)
    assert "Helsinki, Finland" in steps[1]


def test_an_unknown_place(server):
    with pytest.raises(DownloadError, match="No place called 'Atlantis'"):
        download_roads("Atlantis")


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:30] + b"?!" + b[32:]]
)
def test_a_damaged_cache_entry_is_fetched_again(server, tmp_path, damage):
    first = download_roads(CENTRE)
    (entry,) = (tmp_path / "downloads").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert contents(download_roads(CENTRE)) == contents(first)
    assert len(server.requests) == 6


def busy(handler, reply):
    handler.send(b"<html>Too many requests</html>", 429)


def forbidden(handler, reply):
    handler.send(b"", 403)


def remark(handler, reply):
    handler.send(json.dumps(reply | {"remark": "runtime error: Query timed out"}).encode())


def cut_off(handler, reply):
    handler.send(json.dumps(reply).encode()[:-2])


def dropped(handler, reply):
    handler.send(b"{", length=100)


def login_page(handler, reply):
    handler.send(b"<html>Sign in to this Wi-Fi</html>")


def other_json(handler, reply):
    handler.send(b'{"elements": [{"kind": "tree"}]}')


def silent(handler, reply):
    handler.server.stand_in.closing.wait()


def trickle(handler, reply):
    handler.send(b"{", length=10**6)
    with suppress(OSError):
        while not handler.server.stand_in.closing.wait(0.02):
            handler.wfile.write(b" ")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (busy, "busy"),
        (forbidden, "HTTP 403"),
        (remark, "Query timed out"),
        (cut_off, "cut off"),
        (dropped, "cut off"),
        (login_page, "not map data"),
        (other_json, "not map data"),
        (silent, "did not answer in time"),
        (trickle, "cut off"),
    ],
)
def test_a_fault_in_the_last_query_leaves_nothing_behind(
    server, monkeypatch, tmp_path, fault, cause
):
    monkeypatch.setattr(servers, "QUEUE_S", 0)
    monkeypatch.setattr(
        osmnx.settings, "requests_timeout", 0.5 if fault in (silent, trickle) else 30
    )
    server.faults = dict.fromkeys(range(2, 9), fault)
    before = dict(vars(osmnx.settings)), socket.getaddrinfo
    with pytest.raises(DownloadError, match=cause):
        download_roads(CENTRE)
    assert len(server.requests) == (5 if fault is busy else 3)
    assert not list((tmp_path / "downloads").iterdir())
    assert (vars(osmnx.settings), socket.getaddrinfo) == before


def test_a_server_that_is_busy_once_is_asked_again(server):
    server.faults = {1: busy}
    steps = []
    assert download_roads(CENTRE, progress=steps.append).way_ids.tolist() == [3]
    assert any("busy" in step for step in steps)


def test_a_failed_refresh_keeps_the_earlier_download(server):
    download_roads(CENTRE)
    server.faults = {3: remark}
    with pytest.raises(DownloadError):
        download_roads(CENTRE, refresh=True)
    assert download_roads(CENTRE).way_ids.tolist() == [3]
    assert len(server.requests) == 4


@pytest.mark.parametrize("area", [CENTRE, "Helsinki"])
def test_no_connection(server, area):
    server.__exit__()
    with pytest.raises(DownloadError, match="Cannot reach"):
        download_roads(area)


def test_osmnx_settings_name_the_server_and_survive_threads(server, monkeypatch):
    monkeypatch.setattr(osmnx.settings, "overpass_url", f"{server.url}/mine")
    monkeypatch.delenv("ROADROUTE_OVERPASS_URL")
    before = dict(vars(osmnx.settings))
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda margin: download_roads(CENTRE, margin_m=margin), [0, 1, 2]))
    assert [raw.way_ids.tolist() for raw in results] == [[3]] * 3
    assert {request.path for request in server.requests} == {"/mine/interpreter"}
    assert vars(osmnx.settings) == before


@pytest.mark.parametrize(
    ("area", "error", "cause"),
    [
        ((24, 60, 27, 62), LimitError, "km²"),
        ((-180, -90, 180, 90), LimitError, "km across"),
        (
            shapely.MultiPoint([(x / 2, y / 2) for x in range(9) for y in range(9)]).buffer(0.001),
            LimitError,
            "scattered",
        ),
        ((25, 60, 24, 61), RoadrouteError, "no bounding box"),
        ((24, 60, float("nan"), 61), RoadrouteError, "no bounding box"),
        ((24, 60), RoadrouteError, "An area is"),
        (None, RoadrouteError, "An area is"),
        (" ", RoadrouteError, "empty"),
        (shapely.Point(24, 60), RoadrouteError, "polygon in degrees"),
        (shapely.Polygon(), RoadrouteError, "polygon in degrees"),
        (shapely.box(385_000, 6_671_000, 386_000, 6_672_000), RoadrouteError, "polygon in degrees"),
        ((179.9, -17, 180, -16.9), RoadrouteError, "longitude 180"),
    ],
)
def test_a_bad_area_is_refused_before_any_request(server, area, error, cause):
    with pytest.raises(error, match=cause):
        download_roads(area)
    assert not server.requests


def test_a_download_routes_as_the_extract_does(serve, helsinki):
    serve(helsinki)
    downloaded, loaded = rr.download(CENTRE), rr.load(HELSINKI)
    assert downloaded.roads.equals(loaded.roads)
    routers = rr.Router(downloaded), rr.Router(loaded)
    trips = np.random.default_rng(0).uniform(CENTRE[1::-1], CENTRE[:1:-1], (50, 2, 2)).tolist()
    pairs = [[router.route(tuple(a), tuple(b)) for router in routers] for a, b in trips]
    assert sum(one.status == "ok" for one, _ in pairs) > 25
    assert all((a.duration_s, a.geometry) == (b.duration_s, b.geometry) for a, b in pairs)


@pytest.mark.parametrize("area", [("--place", "Kamppi"), ("--bbox", ",".join(map(str, CENTRE)))])
def test_the_build_command_downloads(server, tmp_path, area):
    server.places["kamppi"] = [match("Kamppi, Helsinki", shapely.box(*CENTRE))]
    assert main(["build", *area, "--profile", "bike", "-o", str(tmp_path / "city.rrn")]) == 0
    network = rr.load(tmp_path / "city.rrn")
    assert (network.profile, network.way_ids.tolist()) == ("bike", [3])
