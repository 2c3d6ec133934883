"""What every page shares: the look, the visit, the choice of city and the list of pages."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from roadroute.errors import RoadrouteError, RoadrouteWarning
from roadroute.web.city_panel import city_panel
from roadroute.web.link import visit_from
from roadroute.web.pages import closures, compare, coverage, critical, isochrones, route, tables
from roadroute.web.visit import Visit
from roadroute.web.widgets import say

# Title, Material icon, and the function that shows the page. The first is the home page.
PAGES: list[tuple[str, str, Callable[[Visit], None]]] = [
    ("Route", "route", route.show),
    ("Closures", "block", closures.show),
    ("Critical roads", "priority_high", critical.show),
    ("Coverage", "local_hospital", coverage.show),
    ("Isochrones", "radar", isochrones.show),
    ("Tables", "table", tables.show),
    ("Compare", "query_stats", compare.show),
]

OPENING = (
    "Opening the map. The very first start also compiles the routing kernels, "
    "which takes up to half a minute."
)

# The panel shows these to the visitor. Their labels do not belong in the server's log.
warnings.filterwarnings("ignore", category=RoadrouteWarning)


def run(home: str | None) -> None:
    """Show the app once. `home` is the network that it was started on, if any."""
    # An emoji or a Material icon in the browser's tab would be fetched from the internet.
    st.set_page_config("roadroute", Path(__file__).with_name("icon.svg"), "wide", 350)
    st.html(Path(__file__).with_suffix(".css"))
    try:
        visit = _visit(home)
        pages = [
            st.Page(
                partial(show, visit),
                title=title,
                icon=f":material/{icon}:",
                url_path=title.lower().replace(" ", "-"),
            )
            for title, icon, show in PAGES
        ]
        page = st.navigation(pages, position="top")
        with st.sidebar:
            city_panel(visit)
        page.run()
    except RoadrouteError as error:
        with st.sidebar:
            say(str(error), "problem")


def _visit(home: str | None) -> Visit:
    placeholder = st.empty()
    if "visit" not in st.session_state:
        with placeholder.container(key="opening"), st.spinner(OPENING, show_time=True):
            opened = visit_from(st.query_params.to_dict(), home)
            opened.city.warmed_up()
        placeholder.empty()
        st.session_state["visit"] = opened
    visit: Visit = st.session_state["visit"]
    return visit
