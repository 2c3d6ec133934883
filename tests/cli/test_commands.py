import io
import json
import subprocess
import sys
from typing import NamedTuple

import geopandas as gpd
import pandas as pd
import pytest
from geojson_pydantic import FeatureCollection

import roadroute as rr
from roadroute.cli.main import main
from roadroute.folders import PACKAGE
from tests.support.scenes import scene

DRAWING = """
    A-1-B-3-C-2-D     G-5-H                  9
        |   |
        E---F
"""
WAYS = ["AB", ("BC", {"name": "Peñuelas\x9b2J", "toll": "yes"}), "CD", "BEFC", "GH"]
TOWN = scene(DRAWING, WAYS, corner=(-29.9, -71.3))
AT = {name: "{},{}".format(*point) for name, point in TOWN.points.items()}
TRIP = "--from", AT["1"], "--to", AT["2"]

NETWORK, TRIPS, PLACES, WORKS = "Viña del Mar.osm", "mis viajes.csv", "años.csv", "obras ñ.geojson"
COMMANDS = {
    "info": ("info", NETWORK),
    "route": ("route", NETWORK, *TRIP, "--scenario", WORKS),
    "routes": ("routes", NETWORK, TRIPS, "--scenario", WORKS),
    "matrix": ("matrix", NETWORK, PLACES, "--scenario", WORKS),
    "isochrones": ("isochrones", NETWORK, "--from", PLACES, "--scenario", WORKS),
}


class Outcome(NamedTuple):
    status: int
    output: str
    messages: list[str]

    def properties(self):
        features = FeatureCollection.model_validate_json(self.output).features
        return pd.DataFrame([feature.properties for feature in features])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TOWN.write(NETWORK)
    rr.Scenario().close(TOWN.point("3")).save(WORKS)
    rows = [f"{AT[a]},{AT[b]}" for a, b in ("12", "15", "19")]
    (tmp_path / TRIPS).write_text("\n".join(["from_lat,from_lon,to_lat,to_lon", *rows]))
    (tmp_path / PLACES).write_text("\n".join(["id,lat,lon", *(f"0{n},{AT[n]}" for n in "125")]))


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as exit_:
            status = exit_.code
        output, messages = capsys.readouterr()
        return Outcome(status, output, [m for m in messages.splitlines() if "Compiling" not in m])

    return run


def assert_refused(outcome, cause, status=2):
    assert (outcome.status, outcome.output, len(outcome.messages)) == (status, "", 1), outcome
    assert cause in outcome.messages[0]


def test_build_then_info_then_route(run):
    assert run("build", NETWORK, "-o", "a b.rrn", "--speed", "residential=36").status == 0
    assert "5 roads" in run("info", "a b.rrn").output
    outcome = run("route", "a b.rrn", *TRIP, "-o", "-")
    assert outcome.properties().duration_s[0] == pytest.approx(80, abs=0.01)
    assert (outcome.status, outcome.messages) == (0, ["1.3 min free-flow, 0.80 km"])


def test_directions_are_printed_without_control_characters(run):
    assert "Continue onto Peñuelas 2J" in run("route", NETWORK, *TRIP).output


@pytest.mark.parametrize(
    ("options", "metres"),
    [
        (("--algorithm", "astar", "--epsilon", "1.1"), [800]),
        (("--cost", "distance", "--profile", "foot"), [800]),
        (("--avoid", "tolls,ferries"), [1200]),
        (("--scenario", WORKS), [1200]),
        (("--via", AT["E"], "--via", AT["F"]), [1200]),
        (("--heading", "-90"), [1200]),
        (("--by-road",), [200, 400, 200]),
    ],
)
def test_options_of_a_route(run, options, metres):
    assert (
        run("route", NETWORK, *TRIP, *options, "-o", "-").properties().distance_m.round().tolist()
        == metres
    )


@pytest.mark.parametrize("option", [("--via", AT["E"]), ("--epsilon", "2"), ("--max-settled", "9")])
def test_options_that_alternatives_would_ignore_are_refused(run, option):
    assert run("route", NETWORK, *TRIP, "--alternatives").status == 0
    assert_refused(run("route", NETWORK, *TRIP, "--alternatives", *option), option[0])


@pytest.mark.parametrize("name", ["ruta ñ.geojson", "ruta ñ.gpkg", "ruta ñ.gpx"])
def test_the_extension_picks_the_format(run, name):
    assert run("route", NETWORK, *TRIP, "-o", name).status == 0
    layer = gpd.read_file(name, layer="tracks" if name.endswith("gpx") else 0)
    assert layer.length.sum() == pytest.approx(TOWN.line("12").length, rel=1e-4)


@pytest.mark.parametrize(
    ("end", "cause"), [("5", "No legal route"), ("9", "from the nearest road")]
)
def test_no_route_is_status_1_and_one_sentence(run, tmp_path, end, cause):
    trip = "--from", AT["1"], "--to", AT[end]
    assert_refused(run("route", NETWORK, *trip), cause, 1)
    assert_refused(run("compare", NETWORK, *trip), cause, 1)
    assert_refused(run("route", NETWORK, *trip, "-o", "route.gpx"), cause, 1)
    assert cause in run("route", NETWORK, *trip, "-o", "-").properties().reason[0]
    assert run("route", NETWORK, *trip, "--by-road", "-o", "-").properties().empty


@pytest.mark.parametrize("kind", [(), ("--roads",)])
def test_an_isochrone_off_the_network_is_status_1_and_one_sentence(run, kind):
    outcome = run("isochrones", NETWORK, "--from", AT["9"], *kind, "-o", "-")
    assert_refused(outcome, "from the nearest road", 1)


def test_a_table_of_trips(run):
    outcome = run(*COMMANDS["routes"], "--threads", "2", "-o", "-")
    assert outcome.properties().status.tolist() == ["ok", "no_route", "off_network"]
    assert outcome.properties().distance_m[0] == pytest.approx(1200, abs=0.1)
    assert outcome.status == 0 and "1 ok, 1 no_route, 1 off_network" in outcome.messages[0]


def test_a_matrix_long_and_wide(run):
    long, wide = (
        pd.read_csv(io.StringIO(run(*COMMANDS["matrix"], *form, "-o", "-").output), dtype=str)
        for form in ((), ("--wide", "distance_m"))
    )
    assert long.status.tolist()[:3] == ["ok", "ok", "no_route"]
    assert wide.from_id.tolist() == ["01", "02", "05"]
    assert wide["02"][0] == long.distance_m[1]


def test_isochrones_and_the_comparison(run):
    areas = run(*COMMANDS["isochrones"], "--minutes", "2,0.5", "-o", "-").properties()
    assert areas.minutes.tolist() == [0.5, 2] and areas.area_km2.is_monotonic_increasing
    roads = run("isochrones", NETWORK, "--to", AT["5"], "--roads", "--minutes", "9", "-o", "-")
    assert roads.properties().way_id.tolist() == [5]
    assert len(run("compare", NETWORK, *TRIP).output.splitlines()) == 8


def test_an_edit_that_matches_no_road_is_named(run):
    rr.Scenario().close(way_id=404).save(WORKS)
    outcome = run(*COMMANDS["route"])
    assert outcome.status == 0 and "edit 1 (way 404)" in outcome.messages[0]


@pytest.mark.parametrize("damage", ["missing", "empty", "cut off", "another kind", "a folder"])
@pytest.mark.parametrize(
    ("command", "name"),
    [("info", NETWORK), ("route", WORKS), ("routes", TRIPS), ("matrix", PLACES)]
    + [("info", f"city.{form}") for form in ("rrn", "osm.pbf", "graphml", "gpkg", "txt")],
)
def test_a_bad_file_gets_one_sentence_and_no_output(run, tmp_path, command, name, damage):
    path = tmp_path / name
    whole = path.read_bytes() if path.exists() else b"PK\x03\x04 and so on"
    path.unlink(missing_ok=True)
    contents = {
        "empty": b"",
        "cut off": whole[:5],
        "another kind": b"\x89PNG\r\n\x1a\n" + bytes(99),
    }
    if damage in contents:
        path.write_bytes(contents[damage])
    elif damage == "a folder":
        path.mkdir()
    arguments = ("info", name) if command == "info" else COMMANDS[command]
    is_header_cut = damage == "cut off" and name.endswith((".csv", ".txt"))
    assert_refused(run(*arguments, "-o", "out.csv"), "" if is_header_cut else name)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("route", NETWORK, "--from", "here", "--to", AT["2"]), "here"),
        (("route", NETWORK, *TRIP, "--algorithm", "magic"), "dijkstra"),
        (("route", NETWORK, *TRIP, "--avoid", "hills"), "tolls"),
        (("route", NETWORK, *TRIP, "--speed", "residential=fast"), "CLASS=KMH"),
        (("route", NETWORK, *TRIP, "-o", "route.doc"), ".geojson"),
        (("route", NETWORK, *TRIP, "-o", "nowhere/route.geojson"), "nowhere"),
        (("routes", NETWORK, PLACES, "-o", "-"), "from_lat"),
        (("routes", NETWORK, TRIPS, "--threads", "0", "-o", "-"), "threads"),
        (("isochrones", NETWORK, "--from", AT["1"], "--minutes", "-5", "-o", "-"), "minutes"),
        (("build", NETWORK, "-o", "-"), ".rrn"),
        (("build", NETWORK, "-o", "city.gpkg"), ".rrn"),
        (("info", "la-serana"), "la-serena"),
        (("info", TRIPS), "no geometry"),
    ],
)
def test_bad_arguments_get_one_sentence(run, arguments, cause):
    assert_refused(run(*arguments), cause)


@pytest.mark.parametrize("command", COMMANDS)
def test_an_output_never_replaces_an_input(run, tmp_path, command):
    TOWN.network.roads.to_file("roads.geojson")
    arguments = [each.replace(NETWORK, "roads.geojson") for each in COMMANDS[command]]
    for path in (tmp_path / each for each in arguments if (tmp_path / each).exists()):
        before = path.read_bytes()
        assert_refused(run(*arguments, "-o", str(path)), "also an input")
        assert path.read_bytes() == before


def test_help_and_usage(run):
    assert "free-flow" in run().output
    for command in (*COMMANDS, "app", "build", "impact", "critical", "coverage", "compare"):
        assert run(command, "--help").output.startswith(f"usage: roadroute {command}")
    assert run("route", NETWORK).status == 2


def test_ctrl_c_leaves_the_old_output(run, tmp_path, monkeypatch):
    def stopped_midway(router, *arguments, **options):
        yield from iter_routes(router, *arguments, **options)
        raise KeyboardInterrupt

    iter_routes = rr.Router.iter_routes
    monkeypatch.setattr(rr.Router, "iter_routes", stopped_midway)
    (tmp_path / "out.csv").write_text("old")
    assert_refused(run(*COMMANDS["routes"], "-o", "out.csv"), "Stopped.", 130)
    assert (tmp_path / "out.csv").read_text() == "old"


def test_one_route_on_a_saved_network_imports_nothing_heavy(tmp_path):
    TOWN.network.save("town.rrn")
    arguments = "route", tmp_path / "town.rrn", *TRIP, "--scenario", tmp_path / WORKS, "-o", "-"
    command = [sys.executable, "-X", "importtime", "-m", "roadroute", *arguments]
    done = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True, check=True)
    assert json.loads(done.stdout)["features"][0]["properties"]["status"] == "ok"
    imported = {line.split(b"|")[-1].strip().decode() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pandas", "geopandas", "osmnx", "folium", "streamlit", "networkx"}
