import bz2
import gzip

import osmium
import pytest
from hypothesis import given
from hypothesis import strategies as st

import roadroute as rr
from roadroute import limits
from roadroute.folders import DATA
from roadroute.osm.pbf import read_osm
from roadroute.osm.raw import MISSING
from tests.support.scenes import random_points, random_town, scene

FORMATS = [".osm", ".osm.gz", ".osm.bz2", ".osm.pbf"]


@pytest.fixture(scope="module")
def town():
    return random_town(7)


def written(town, path):
    if path.suffix.lower() == ".pbf":
        with osmium.SimpleWriter(osmium.io.File(str(path), "pbf")) as writer:
            osmium.apply(town.write(path.with_name("source.osm")), writer)
    else:
        pack = {".gz": gzip.compress, ".bz2": bz2.compress}.get(path.suffix.lower(), bytes)
        path.write_bytes(pack(town.xml()))
    return path


def assert_routes_alike(network, town):
    points = random_points(town, 0, 25)
    assert (
        rr.Router(network).matrix(points).duration_s.equals(town.router().matrix(points).duration_s)
    )


@pytest.mark.parametrize("form", [*FORMATS, ".OSM.PBF"])
def test_every_format_gives_the_same_network(town, tmp_path, form):
    network = rr.load(written(town, tmp_path / f"São João 100%{form}"), cache=False)
    assert network.edges.equals(town.network.edges)
    assert_routes_alike(network, town)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("ways_first", [False, True])
def test_neither_order_nor_negative_ids_matter(town, tmp_path, sign, ways_first):
    path = town.write(tmp_path / "josm.osm", sign=sign, ways_first=ways_first)
    network = rr.load(path, cache=False)
    assert network.info()["Turn restrictions"] == town.network.info()["Turn restrictions"]
    assert_routes_alike(network, town)


def test_a_new_node_is_not_taken_for_the_old_one_of_the_same_number(tmp_path):
    path = tmp_path / "edited.osm"
    path.write_bytes(scene("A--B----C", ["ABC"]).xml().replace(b'="3"', b'="-1"'))
    assert rr.load(path, cache=False).roads.length_m.sum() == pytest.approx(800, abs=0.1)


@pytest.mark.parametrize("mark", [b'action="delete"', b'visible="false"'])
def test_a_way_deleted_in_an_editor_is_gone(tmp_path, mark):
    """Editors keep such a way in the file, with its tags but without its nodes."""
    deleted = b'<way id="9" ' + mark + b'><tag k="highway" v="primary"/></way></osm>'
    path = tmp_path / "edited.osm"
    path.write_bytes(scene("A--B", ["AB"]).xml().replace(b"</osm>", deleted))
    assert rr.load(path, cache=False).way_ids.tolist() == [1]


def test_objects_listed_twice_count_once(town, tmp_path):
    """As when two extracts that overlap are joined."""
    start, _, objects = town.xml().removesuffix(b"</osm>").partition(b'version="0.6">')
    path = tmp_path / "joined.osm"
    path.write_bytes(start + b'version="0.6">' + 2 * objects + b"</osm>")
    assert rr.load(path, cache=False).edges.equals(town.network.edges)


@given(
    st.text(
        st.characters(exclude_categories=["Cs", "Cc", "Cn", "Co"]) | st.sampled_from("%,=@ nxy")
    )
)
def test_names_come_through_as_they_are(name):
    network = scene("A-B", {"AB": {"name": f"<{name}%20%>"}}).network
    assert network.names.tolist() == [f"<{name}%20%>"]


def test_a_real_extract_reads_as_pyosmium_reads_it():
    path, ways = DATA / "helsinki.osm.pbf", {}
    for way in osmium.FileProcessor(path).with_locations():
        if way.is_way() and ("highway" in way.tags or way.tags.get("route") == "ferry"):
            nodes = [(n.ref, n.x if n.location.valid() else MISSING) for n in way.nodes]
            ways[way.id] = nodes, dict(way.tags)
    raw = read_osm(path)
    tag_sets, kind = raw.way_tags.kinds(lambda key: True)
    nodes = list(zip(raw.node_ids.tolist(), raw.lon_lat[:, 0].tolist(), strict=True))
    assert ways == {
        way_id: (nodes[raw.way_first[row] : raw.way_first[row + 1]], tag_sets[kind[row]])
        for row, way_id in enumerate(raw.way_ids.tolist())
    }
    assert len(raw.restrictions) == 45


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("share", [0.001, 0.02, 0.5, 0.995])
def test_a_file_that_is_cut_off_is_refused(town, tmp_path, form, share):
    path = written(town, tmp_path / f"town{form}")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size) + 1])
    with pytest.raises(rr.RoadrouteError, match=r"town\.osm.*(cut off|no roads)"):
        rr.load(path, cache=False)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("content", [b"<html>Not found</html>", b"\x89PNG\r\n\x1a\n" + bytes(99)])
def test_a_file_of_another_kind_is_refused(tmp_path, form, content):
    (path := tmp_path / f"town{form}").write_bytes(content)
    with pytest.raises(rr.RoadrouteError, match="cannot be read as OpenStreetMap data"):
        rr.load(path, cache=False)


@pytest.mark.parametrize("ways", [[], [""], ["A"], ["AA"], ["YZ"], [("AB", {"highway": "steps"})]])
def test_a_file_with_no_road_says_so(ways):
    with pytest.raises(rr.RoadrouteError, match="holds no roads for the car profile"):
        scene("A-B", ways).router()


def test_a_file_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "WAY_NODES", 2)
    with pytest.raises(rr.LimitError, match="smaller region"):
        scene("A-B-C", ["ABC"]).router()
