"""Whole processes that are stopped midway, or that run out of room."""

import os
import subprocess
import sys
import time

import pandas as pd
import pytest

import roadroute as rr

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and limits on files")

TRIPS = rr.DATA / "la-serena-invented-trips.csv"


@pytest.fixture(scope="module", autouse=True)
def compiled():
    rr.impact(rr.sample(), rr.DATA / "la-serena-bridge-closed.geojson", TRIPS).report()
    rr.Router(rr.sample()).routes(TRIPS)


def with_files_of_at_most(size, *words, **environment):
    code = (
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
        "import roadroute.__main__"
    )
    command = [sys.executable, "-B", "-c", code, *words]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize(("stop", "drafts"), [("terminate", 0), ("kill", 1)])
def test_a_stopped_export_leaves_the_old_file(tmp_path, stop, drafts):
    trips, output = tmp_path / "trips.parquet", tmp_path / "routes.geojson"
    pd.concat([pd.read_csv(TRIPS)] * 5000).to_parquet(trips)
    output.write_text("old")
    command = [sys.executable, "-m", "roadroute", "routes", "la-serena", trips, "-o", output]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not any(tmp_path.glob(".roadroute-*/*")):
            time.sleep(0.05)
        getattr(process, stop)()
    assert output.read_text() == "old"
    assert len(list(tmp_path.glob(".roadroute-*"))) == drafts


def test_no_room_to_unpack_an_extract_is_one_sentence(tmp_path):
    done = with_files_of_at_most(
        50_000, "build", rr.DATA / "helsinki.osm.pbf", "-o", tmp_path / "city.rrn"
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "no room to unpack" in done.stderr


def test_no_room_for_a_study_names_its_file_and_leaves_none(tmp_path):
    scenario = rr.DATA / "la-serena-bridge-closed.geojson"
    done = with_files_of_at_most(
        6_000_000,
        "impact",
        "la-serena",
        scenario,
        "-o",
        tmp_path,
        "--zones",
        rr.DATA / "la-serena-zones.geojson",
    )
    assert done.returncode == 2
    assert f"Cannot write {tmp_path / 'trips.csv'} (" in done.stderr
    assert not any(tmp_path.iterdir())


def test_no_room_for_the_compiled_kernels_is_no_traceback(tmp_path):
    done = with_files_of_at_most(1000, "info", "la-serena", ROADROUTE_CACHE=str(tmp_path))
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
