import pytest
import shapely

from roadroute.folders import DATA
from tests.support.browser import Visitor, chromium, running_app
from tests.support.overpass import StandIn, match

# A second page, as quick to add as any other, with many roads to click on.
ROADS_PAGE = """
import streamlit as st
from roadroute.maps.layers import lines
from roadroute.web import frame, map_view

def show(visit):
    roads = visit.network.roads[:10_000]
    clicked = [roads["name"].iloc[event.item] for event in map_view.map_events() if event.layer]
    map_view.show_map(visit, [lines(roads.geometry, "red", tooltips=roads["name"], name="roads")])
    map_view.drawer().text(f"{len(visit.scenario.edits)} edits, clicked {clicked}")

frame.PAGES.append(("All roads", "map", show))
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """The app's address. It downloads from a stand-in that knows one place, Kamppi."""
    own_downloads = (
        "import pathlib, roadroute.osm.download as download\n"
        f"download.cache_folder = lambda _: pathlib.Path({str(tmp_path_factory.mktemp('osm'))!r})"
    )
    with StandIn.of_extract(DATA / "helsinki.osm.pbf") as osm:
        osm.places["kamppi"] = [match("Kamppi, Helsinki", shapely.box(24.93, 60.16, 24.95, 60.175))]
        with running_app(prelude=ROADS_PAGE + own_downloads, **osm.environment) as address:
            yield address


@pytest.fixture
def new_visitor(browser):
    visitors = []

    def arrive(*size, **options):
        visitors.append(Visitor(browser, *size, **options))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.context.close()
        assert visitor.errors == []
        assert all(url.startswith("https://tile.openstreetmap.org/") for url in visitor.blocked)


@pytest.fixture
def visitor(new_visitor, app):
    return new_visitor().open(app)
