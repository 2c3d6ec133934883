"""Saved networks and the cache of builds."""

import json
import os
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import roadroute as rr
from roadroute.folders import PACKAGE
from roadroute.network import network as network_module
from roadroute.network import storage
from roadroute.routing.router import ALGORITHMS
from tests.support.scenes import random_points, random_town, scene

SETTINGS = {"speeds": {"primary": 77}, "way_speeds": {3: 11}, "driving_side": "left"}


@pytest.fixture(scope="module")
def town():
    return random_town(5, size=3, **SETTINGS)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROADROUTE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def builds(monkeypatch):
    """The profile of each network that is built from now on."""
    made, build = [], network_module.build_core

    def counted(raw, settings):
        made.append(settings.profile)
        return build(raw, settings)

    monkeypatch.setattr(network_module, "build_core", counted)
    return made


@pytest.fixture
def saved(town, cache, tmp_path):
    town.network.save(path := tmp_path / "Viña del Mar.rrn")
    return path


def answers(network, town):
    router, points = rr.Router(network), random_points(town, 1, 6)
    costs = [router.route(points[0], p, algorithm=a).cost for p in points for a in ALGORITHMS]
    return costs, network.info(), network.edges.to_csv()


def rewrite(path, change):
    """Alter the members of a saved network, leaving a sound archive."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in change(members).items():
            archive.writestr(name, content)


def with_manifest(members, **changes):
    return members | {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | changes)}


def test_a_saved_network_opens_as_it_was_with_no_build(town, saved, builds):
    assert answers(rr.load(saved), town) == answers(town.network, town)
    assert not builds


def test_a_pickled_network_is_the_same(town):
    assert answers(pickle.loads(pickle.dumps(town.network)), town) == answers(town.network, town)


def test_a_saved_network_takes_new_settings(town, saved):
    assert rr.load(saved, profile="foot").edges.equals(town.network.with_profile("foot").edges)
    faster = rr.load(saved, speeds={"primary": 99})
    assert faster.settings == town.network.settings._replace(class_speeds_kmh={"primary": 99})


def test_another_users_file_is_rebuilt_once(town, saved, builds, tmp_path, monkeypatch):
    monkeypatch.setenv("ROADROUTE_CACHE", str(tmp_path / "another user"))
    assert answers(rr.load(saved), town) == answers(rr.load(saved), town)
    assert answers(rr.load(saved), town) == answers(town.network, town)
    assert builds == ["car"]


def test_altered_indices_in_the_derived_arrays_are_never_used(town, saved, builds):
    name = "derived/core/turns/graph/other"
    rewrite(saved, lambda members: members | {name: b"\x7f" * len(members[name])})
    network = rr.load(saved)
    assert builds == ["car"]
    assert answers(network, town) == answers(town.network, town)


def test_derived_arrays_under_each_others_names_are_never_used(saved, builds):
    one, two = "derived/hierarchy/rank", "derived/hierarchy/parent"
    rewrite(saved, lambda members: {{one: two, two: one}.get(k, k): v for k, v in members.items()})
    rr.load(saved)
    assert builds == ["car"]


@pytest.mark.parametrize(
    "name",
    ["way_first", "lon_lat", "way_tags/pairs", "way_tags/first", "restrictions", "source/name"],
)
def test_altered_raw_roads_are_refused(saved, name):
    rewrite(saved, lambda members: members | {f"raw/{name}": b"7" * len(members[f"raw/{name}"])})
    with pytest.raises(rr.RoadrouteError, match="damaged"):
        rr.load(saved)


def test_a_file_from_a_newer_release_says_so(saved):
    rewrite(saved, lambda members: with_manifest(members, format=storage.FORMAT_VERSION + 1))
    with pytest.raises(rr.RoadrouteError, match="upgrade"):
        rr.load(saved)


@pytest.mark.parametrize("share", [0.001, 0.5, 0.9999])
def test_a_file_that_is_cut_off_is_refused(saved, share):
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(rr.RoadrouteError, match=r"Viña del Mar\.rrn is damaged"):
        rr.load(saved)


def test_a_changed_byte_is_refused_or_harmless(town, saved):
    whole, expected, refused = saved.read_bytes(), town.network.edges, 0
    directory = whole.index(b"PK\x01\x02")
    places = [*np.linspace(0, len(whole) - 1, 100, dtype=int), *range(directory, directory + 60)]
    for place in places:
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 14]) + whole[place + 1 :])
        try:
            assert rr.load(saved, cache=False).edges.equals(expected)
        except rr.RoadrouteError:
            refused += 1
    assert refused > 80


JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=5,
)


def test_any_manifest_is_refused_or_harmless(town, saved):
    whole = saved.read_bytes()

    @given(st.sampled_from(["format", "settings", "arrays", "seal"]), JSON)
    def check(key, value):
        saved.write_bytes(whole)
        rewrite(saved, lambda members: with_manifest(members, **{key: value}))
        try:
            network = rr.load(saved, cache=False)
        except rr.RoadrouteError as error:
            assert saved.name in str(error)
        else:
            assert network.fingerprint == town.network.fingerprint

    check()


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), rr.RoadrouteError)],
)
def test_an_interrupted_save_leaves_the_old_file(saved, monkeypatch, failure, raised):
    before, write = saved.read_bytes(), zipfile.ZipFile.writestr

    def fail_midway(archive, name, content):
        if name.startswith("derived"):
            raise failure
        write(archive, name, content)

    monkeypatch.setattr(zipfile.ZipFile, "writestr", fail_midway)
    with pytest.raises(raised):
        scene("A-B", ["AB"]).network.save(saved)
    assert saved.read_bytes() == before
    assert {path.name for path in saved.parent.iterdir()} == {saved.name, "cache"}


def test_a_network_is_saved_only_under_a_name_that_opens_again(town, tmp_path):
    source = town.write(tmp_path / "town.osm")
    with pytest.raises(rr.RoadrouteError, match=r"\.rrn"):
        town.network.save(source)
    assert source.read_bytes() == town.xml()


def test_a_cached_build_is_remade_when_anything_changes(cache, builds, tmp_path, monkeypatch):
    path = scene("A-B", {"AB": {"maxspeed": "30"}}).write(tmp_path / "town.osm")

    def is_rebuilt(**settings):
        builds.clear()
        rr.load(path, **settings)
        return bool(builds)

    assert [is_rebuilt(), is_rebuilt()] == [True, False]
    for settings in (*({key: value} for key, value in SETTINGS.items()), {"profile": "bike"}):
        assert [is_rebuilt(**settings), is_rebuilt(**settings)] == [True, False]
    written = path.stat()
    path.write_bytes(path.read_bytes().replace(b'"30"', b'"50"'))
    os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert rr.load(path).roads.maxspeed_kmh.tolist() == [50]
    monkeypatch.setattr(storage, "product_hash", lambda: "the next release")
    assert [is_rebuilt(), is_rebuilt()] == [True, False]
    for kept in cache.glob("networks/*"):
        kept.write_bytes(kept.read_bytes()[:100])
    assert [is_rebuilt(), is_rebuilt()] == [True, False]


def test_a_cache_that_cannot_be_written_does_no_harm(town, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("ROADROUTE_CACHE", str(tmp_path / "a file" / "cache"))
    rr.load(town.write(tmp_path / "town.osm"), **SETTINGS).save(tmp_path / "town.rrn")
    assert answers(rr.load(tmp_path / "town.rrn"), town) == answers(town.network, town)


EVERY_QUERY = """
import sys
from numba.core import event
import roadroute as rr
from roadroute.routing.router import ALGORITHMS

with event.install_recorder("numba:compile") as compiled:
    network = rr.load(sys.argv[1], cache=False)
    router = rr.Router(network, rr.Scenario().slow(way_id=1, speed_factor=0.5))
    points = [point.coords[0][::-1] for point in network.roads.representative_point()[:4]]
    for algorithm in ALGORITHMS:
        router.route(*points[:2], algorithm=algorithm).geometry
    router.matrix(points), router.isochrones(points[0])
print(*{item.data["dispatcher"].__name__ for _, item in compiled.buffer})
"""


def test_a_second_process_compiles_nothing(town, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", str(town.write(tmp_path / "town.osm"))])
    exec(EVERY_QUERY, {})
    town.network.save(tmp_path / "town.rrn")
    for name in ("town.osm", "town.rrn"):
        command = [sys.executable, "-c", EVERY_QUERY, tmp_path / name]
        assert subprocess.check_output(command, cwd=PACKAGE.parent).split() == []
