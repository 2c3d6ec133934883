"""The installed package works away from the checkout."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.browser import ROOT, Visitor, chromium, free_port, wait_until_listening

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
TRIP = ["--from", "-29.9533,-71.3395", "--to", "-29.8750,-71.2400"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_routes_and_serves_the_app(source, tmp_path):
    site = tmp_path / "site é"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source(tmp_path)], check=True)
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = [sys.executable, "-c", "import roadroute; print(ascii(str(roadroute.DATA)))"]
    assert subprocess.check_output(where, text=True, **elsewhere).strip() == ascii(
        str(site / "roadroute" / "data")
    )

    command = next(site.glob("*/roadroute.exe" if os.name == "nt" else "bin/roadroute"))
    done = subprocess.run(
        [command, "route", "la-serena", *TRIP, "-o", "-"],
        capture_output=True,
        check=True,
        **elsewhere,
    )
    assert 15_000 < json.loads(done.stdout)["features"][0]["properties"]["distance_m"] < 20_000
    assert b"Compiling" in done.stderr

    port = free_port()
    with (
        chromium() as browser,
        subprocess.Popen([command, "app", "--no-browser", f"--port={port}"], **elsewhere) as server,
    ):
        try:
            wait_until_listening(port, server)
            visitor = Visitor(browser).open(f"http://127.0.0.1:{port}/")
            visitor.page.get_by_text("free-flow").first.wait_for()
            assert not visitor.errors
        finally:
            server.kill()
