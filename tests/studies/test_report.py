import re

import geopandas as gpd
import pandas as pd
import pytest

import roadroute as rr
from roadroute.cli.main import main
from tests.support.browser import Visitor, chromium
from tests.support.trips import trips_between

HOSTILE = "=1+1 <b>x</b> {{7*7}} </script>"


@pytest.fixture
def trips(river_town):
    return trips_between([river_town["1"]], [river_town["2"], river_town["4"]], [30, 5])


def test_the_folder_holds_the_report_the_tables_and_the_scenario(river_town, trips, tmp_path):
    scenario = rr.Scenario().close(way_id=river_town.way_id("BC"), label="Bridge works")
    study, folder = rr.impact(river_town.network, scenario, trips), tmp_path / "étude 1"
    study.save(folder)
    assert rr.Scenario.read(folder / "scenario.geojson") == scenario
    assert pd.read_csv(folder / "summary.csv")["delayed"].tolist() == [35]
    assert pd.read_csv(folder / "trips.csv")["delay_s"].tolist() == study.trips["delay_s"].tolist()
    assert gpd.read_file(folder / "roads.geojson")["flow_change"].abs().max() == 35
    assert len(gpd.read_file(folder / "diversions.geojson")) == 2
    report = (folder / "report.html").read_text(encoding="utf-8")
    for words in ("Bridge works", "free-flow, with no congestion", "Back Lane", "OpenStreetMap"):
        assert words in report
    assert not re.search(r"(<|&lt;)(script|link|img)[^>;]* (src|href)=", report)


def test_names_and_labels_stay_text(river_town, trips, tmp_path):
    river_town.ways[river_town.way_id("BEFC") - 1][1]["name"] = HOSTILE
    scenario = rr.Scenario().close(way_id=river_town.way_id("BC"), label=HOSTILE)
    rr.compare_scenarios(river_town.network, [scenario, rr.Scenario()], trips).save(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>x</b>" not in report and "&lt;b&gt;x&lt;/b&gt; {{7*7}}" in report
    assert pd.read_csv(tmp_path / "summary.csv")["scenario"][0] == f"'{HOSTILE}"
    assert sorted(p.name for p in tmp_path.iterdir() if p.is_dir()) == [
        "1-1-1-b-x-b-7-7-script",
        "2-scenario",
    ]


def test_options_stand_side_by_side_and_the_least_bad_is_named(river_town, trips):
    close = {way: rr.Scenario().close(way_id=river_town.way_id(way)) for way in ("BC", "DK")}
    slow = rr.Scenario().slow(way_id=river_town.way_id("BC"), speed_factor=0.9)
    options = rr.compare_scenarios(river_town.network, close | {"Narrow it": slow}, trips)
    assert options.summary["scenario"].tolist() == ["BC", "DK", "Narrow it"]
    assert options.summary["cut_off"].tolist() == [0, 5, 0]
    assert "Least harm: Narrow it (" in options.report()


def test_every_map_is_painted_before_it_is_scrolled_to(river_town, trips, tmp_path):
    closures = [rr.Scenario().close(way_id=river_town.way_id(way)) for way in ("BC", "DK")]
    rr.compare_scenarios(river_town.network, closures, trips).save(tmp_path)
    is_painted = """() => [...document.querySelectorAll(".leaflet-overlay-pane canvas")].some(
        canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
            .data.some(Boolean))"""
    with chromium() as browser:
        reader = Visitor(browser, 800, 300)
        reader.page.goto((tmp_path / "report.html").as_uri())
        maps = reader.page.main_frame.child_frames
        assert len(maps) >= 3
        for frame in maps:
            frame.wait_for_function(is_painted, polling=100)
        assert (reader.errors, reader.blocked) == ([], [])


def test_an_edit_that_matches_nothing_is_named_in_the_report(river_town, trips):
    with pytest.warns(rr.RoadrouteWarning):
        study = rr.impact(river_town.network, rr.Scenario().close(way_id=999, label="Gone"), trips)
    assert "edit 1 (Gone)" in study.report()


def test_saving_never_replaces_an_input_and_a_failure_keeps_the_old_files(
    river_town, trips, tmp_path, monkeypatch
):
    trips.to_csv(source := tmp_path / "trips.csv", index=False)
    given = source.read_bytes()
    with pytest.raises(rr.RoadrouteError, match="also an input"):
        rr.impact(river_town.network, None, source).save(tmp_path)
    assert source.read_bytes() == given

    rr.impact(river_town.network, None, trips).save(tmp_path / "out")
    old = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    monkeypatch.setattr(rr.Scenario, "save", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        rr.impact(river_town.network, rr.Scenario().close(way_id=2), trips).save(tmp_path / "out")
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == old


def test_a_later_study_leaves_no_table_of_an_earlier_one(river_town, trips, tmp_path):
    zones = pd.DataFrame([(*river_town[p], 9) for p in "124"], columns=["lat", "lon", "population"])
    rr.impact(river_town.network, None, rr.Demand.from_zones(zones)).save(tmp_path)
    assert len(pd.read_csv(tmp_path / "zones.csv")) == 3
    rr.impact(river_town.network, None, trips).save(tmp_path)
    assert gpd.read_file(tmp_path / "zones.geojson").empty


def test_the_three_commands(tmp_path, capsys):
    names = (
        "bridge-closed.geojson",
        "invented-trips.csv",
        "zones.geojson",
        "invented-facilities.csv",
    )
    scenario, trips, zones, facilities = (str(rr.DATA / f"la-serena-{name}") for name in names)
    study = rr.impact(rr.sample(), scenario, trips)
    assert main(["impact", "la-serena", scenario, "--trips", trips, "-o", str(tmp_path)]) == 0
    assert pd.read_csv(tmp_path / "summary.csv")["delayed"][0] == study.summary["delayed"] > 0
    assert "take longer" in capsys.readouterr().out

    assert (
        main(["critical", "la-serena", "--trips", trips, "-o", str(tmp_path / "ranked.csv")]) == 0
    )
    assert pd.read_csv(tmp_path / "ranked.csv")["added_hours"][0] > 0

    cover = str(tmp_path / "people.geojson")
    assert (
        main(
            [
                "coverage",
                "la-serena",
                facilities,
                "--zones",
                zones,
                "--scenario",
                scenario,
                "-o",
                cover,
            ]
        )
        == 0
    )
    assert gpd.read_file(cover)["lost_cover"].sum() > 0
    assert "People who lose cover" in capsys.readouterr().err
